"""Keep track of values that come out of a library, without reading that library.

The usual binder only knows that such a value is none of the project's. This one names it by its trail, the steps that
led to it: after `parser = Builder::new().build()`, `parser.parse` is `lexer.Builder.new().build().parse`. The
library's own index can later follow those steps.

Invariant: no edge of the call graph is made from a trail.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple, TypeGuard

from ..facts import Snapshot
from ..languages.shared.scopes import CallSite, Scope, ScopedFile
from ..languages.shared.tokens import Tokens, cut
from .binding import library
from .binding.definitions import takes_receiver
from .binding.library_calls import WrittenArguments
from .binding.meanings import NULL, Foreign, Instance, Named, Value, Want, options
from .binding.memo import memoized
from .binding.search import Binder

CALL_MARK = "()"  # follows each step of a trail that is called
_LAST_CALLS_KEPT = 2  # beside the first; those between them mostly return their own receiver, as a builder's do
_CALLERS_READ = 4


class Libraries(NamedTuple):
    """What tracing has to know about the installed libraries of one language."""

    provide: Callable[[str], bool]  # tells whether a dotted name starts with a module of one of them
    built_in_methods: Collection[str]  # these are taken for the language's own, whatever they are called on


class Tracer(Binder):
    """A binder that also follows results, inherited members and the parameters of callbacks into libraries."""

    def __init__(self, snapshot: Snapshot, libraries: Libraries) -> None:
        super().__init__(snapshot)
        self._libraries = libraries

    def is_traced(self, value: Value) -> TypeGuard[Foreign]:
        """Tell whether a value comes from an installed library."""
        return isinstance(value, Foreign) and self._libraries.provide(value.name.partition(CALL_MARK)[0])

    def is_built_in(self, method: Foreign) -> bool:
        """Tell whether a method on a library's value is likely the language's own, as `unwrap` or `then` is."""
        return library.short_name(method) in self._libraries.built_in_methods

    def trails(self, path: str, calls: Iterable[CallSite]) -> Iterator[str]:
        """Yield the trail of each of a file's calls that may lead into a library."""
        if file := self.file(path):
            for call in calls:
                for callee in options(self.contents(self.callee(file, call))):
                    if self.is_traced(callee) and not self.is_built_in(callee):
                        # A function that a library has made is written inside the one that made it.
                        yield callee.name.removesuffix(CALL_MARK)

    def library_result(self, function: Foreign, arguments: WrittenArguments) -> Value:
        return self._traced_result(function, super().library_result(function, arguments))

    def _held_function_result(self, function: Value, arguments: Sequence[Value] | None) -> Value:
        return self._traced_result(function, super()._held_function_result(function, arguments))

    def _traced_result(self, function: Value, usual_result: Value) -> Value:
        """Return the result of a call as a trail, if it is a library's and holds nothing of the project."""
        if not self.is_traced(function) or isinstance(usual_result, Instance | Named):
            return usual_result
        if self.is_built_in(function):
            return function.receiver if library.short_name(function) in library.SAME_TYPE_METHODS else None
        first, *later = (step for step, _ in groupby(function.name.split(CALL_MARK)) if step)  # a repeat counts once
        return Foreign("".join(step + CALL_MARK for step in (first, *later[-_LAST_CALLS_KEPT:])))

    def function_result(self, overload: Scope, function: Named, arguments: Sequence[Value] | None) -> Value:
        """Take an unknown result of a static method, such as `Server.getInstance()`, for an instance of its class."""
        result = super().function_result(overload, function, arguments)
        is_unknown = result in (None, NULL) and not overload.function.type
        return self.instance(function.receiver) if is_unknown and isinstance(function.receiver, Named) else result

    def evaluate(self, tokens: Tokens, scope: Scope, offset: int, want: Want = "value") -> Value:
        """Take an assignment, as in `io = (exports.io = server.io)`, for its value."""
        _, assigned = cut(tokens, "=")
        return super().evaluate(assigned or tokens, scope, offset, want)

    def element(self, value: Value, *, in_loop: bool = False) -> Value:
        held = self.contents(value)
        return held if self.is_traced(held) and not held.arguments else super().element(value, in_loop=in_loop)

    def _missing_member(self, value: Instance, name: str, want: Want, other_bases: list[Value]) -> Value:
        """Take a member that a type lacks for one that it inherits from its first base in a library."""
        base = next(filter(self.is_traced, other_bases), None)
        if base is None:
            return super()._missing_member(value, name, want, other_bases)
        return Foreign(f"{base.name}.{name}", (), value)

    def assigned_attribute(self, value: Instance, name: str) -> Value:
        """Also look at what the methods of a base assign to a field."""
        types = (base for base in self.lookup_order(value) if isinstance(base, Instance))
        holder = next((base for base in types if name in base.type.attributes), value)
        return super().assigned_attribute(holder, name)

    def parameter(self, function: Scope, name: str) -> Value:
        value = super().parameter(function, name)
        position, steps = function.parameter_names[name]
        if value or steps or function.parameters[position].type:
            return value
        return (
            self._passed_by_callers(function, position) if function.symbol else self._passed_by_library(function, name)
        )

    def _passed_by_library(self, callback: Scope, name: str) -> Value:
        """Return what a library's function passes to a callback. The parameter's name becomes the next step."""
        if not callback.value:
            return None
        call_start, _ = map(int, callback.value.split())
        callee = self.contents(self.callee(callback.file, callback.file.calls[call_start]))
        if not self.is_traced(callee):
            return None
        if self.is_built_in(callee):  # `map` or `then`
            return callee.receiver if CALL_MARK in callee.name else None
        return Foreign(f"{callee.name.partition(CALL_MARK)[0]}{CALL_MARK}.{name}{CALL_MARK}")

    @memoized
    def _passed_by_callers(self, function: Scope, position: int) -> Value:
        """Return the first value from a library that a caller passes for a parameter without a type."""
        keyword = (function.parameters[position].name, "=")
        position -= 1 if takes_receiver(function) else 0
        for file, call in islice(self._calls_running(function), _CALLERS_READ):
            arguments = self.arguments_in_source(file, call)
            for index, written in enumerate(arguments.values):
                if written[:2] == keyword or (index == position and "=" not in written):
                    value = self.contents(self.evaluate(written, arguments.scope, arguments.offset))
                    if self.is_traced(value):
                        return value
        return None

    def _calls_running(self, function: Scope) -> Iterator[tuple[ScopedFile, CallSite]]:
        for file, names in self.mentions(function):
            yield from ((file, call) for call in file.calls_of(names) if self.call_targets(file, call).get(function))
