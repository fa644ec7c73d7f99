"""Find what a call runs when its text does not name the callee in the usual way.

Invariant: each kind of call here is one role of a language's query, and gives None unless declarations decide it.
"""

from abc import abstractmethod

from ...facts import CALLABLE_KINDS, VALUE_KINDS
from ...languages.shared.scopes import FUNCTIONS, TYPES, CallSite, Scope, ScopedFile
from . import library
from .library_calls import LibraryCalls
from .meanings import Foreign, Instance, Named, Unbound, Value, options, type_scope
from .memo import memoized


class ImplicitCalls(LibraryCalls):
    """This layer knows the calls that a language or a framework makes on the writer's behalf."""

    @abstractmethod
    def callee(self, file: ScopedFile, call: CallSite) -> Value:
        """Return what the name in a call means."""

    def implied_type(self, file: ScopedFile, call: CallSite) -> Value:
        """Return the type that `new(…)` or an initializer `member(…)` constructs. The receiver stands for the type."""
        if call.receiver:
            found = self.evaluate_text(call.receiver, file, call.start)
            if isinstance(found, Named) and found.scopes[0].kind in VALUE_KINDS:
                value = None if self._is_pointer(found.scopes[0]) else self.contents(found)
            elif isinstance(found, Instance):
                value = found
            else:
                value = library.unwrapped(self.type_of(file.tokens(call.receiver), file.scope_at(call.start)))
        else:
            value = self._type_expected_of_argument(file, call)
        return Named((value.type,)) if isinstance(value, Instance) else None

    def _is_pointer(self, field: Scope) -> bool:
        """Tell whether a field is declared as a pointer or reference, which the facts leave out of its type."""
        return self.source(field.file)[field.start : field.named].rstrip().endswith((b"*", b"&", b"const"))

    def _type_expected_of_argument(self, file: ScopedFile, argument: CallSite) -> Value:
        """Return a value of the parameter's type, for the only `new(…)` among the arguments of the call around it."""
        around = [call for call in file.calls.values() if call.opens < argument.start < call.opens + call.length]
        outer = max(around, key=lambda call: call.opens, default=None)
        if outer is None:
            return None
        written = [text.replace(" ", "") for text in outer.arguments or ()]
        positions = [position for position, text in enumerate(written) if text.startswith("new(")]
        callee = self.callee(file, outer)
        if len(positions) != 1 or not isinstance(callee, Named) or len(callee.scopes) != 1:
            return None
        function, position = callee.scopes[0], positions[0]
        if function.is_extension or position >= len(function.parameters):
            return None
        return self.type_of(function.parameters[position].type, function)

    def inherited_method(self, file: ScopedFile, call: CallSite) -> Value:
        """Return what a bare `super` runs: the base's method with the name of the one that it stands in."""
        scope = file.scope_at(call.start)
        this = self.self_value(scope)
        found = (
            self.member(this._replace(is_super=True), scope.origin.name, "call") if isinstance(this, Instance) else None
        )
        return found if isinstance(found, Named) else None

    def provider(self, receiver: Scope, name: str) -> Named | None:
        """Return the function whose result a framework passes as a parameter of this name, as pytest does a fixture."""
        file, rules = receiver.file, receiver.file.rules
        homes = [scope for scope in receiver.outwards() if scope.kind in TYPES or scope.kind == "file"]
        homes += [other.root for path in rules.providers(self.project, file.path) if (other := self.file(path))]
        for home in homes:
            if home.kind in TYPES:
                found = self.member(Instance(home), name, "call")
            else:
                found = self.lookup(name, home, home.end - 1, "call")
            if (
                isinstance(found, Named)
                and found.scopes[0] is not receiver
                and rules.provides(found.scopes[0], receiver)
            ):
                return Named(found.scopes[-1:])
        return None

    def annotation_class(self, file: ScopedFile, call: CallSite) -> Value:
        """Return the class that an annotation constructs, whose name may have a suffix that is not written."""
        for name in (call.name + file.rules.annotation_suffix, call.name):
            if call.receiver:
                found = self.member(self.evaluate_text(call.receiver, file, call.start, "type"), name, "type")
            else:
                found = self.lookup(name, file.scope_at(call.start), call.start, "type")
            if isinstance(found, Named) and (name != call.name or found.scopes[0].having("extends")):
                return found
        return None

    def blanket_method(self, receiver: Value, file: ScopedFile, call: CallSite) -> Value:
        """Return the method that `impl<T> Trait for T` gives to a receiver, if that trait is in scope at the call."""
        if call.receiver.endswith(file.rules.static_separator):
            return None
        scope = file.scope_at(call.start)
        methods = [
            method
            for trait, method in self._blanket_methods(call.name) or ()
            if self.lookup(trait.name, scope, call.start, "type") == Named((trait,))
        ]
        if not methods:
            return None
        is_function = isinstance(receiver, Named) and receiver.scopes[0].kind in FUNCTIONS
        # A library's type may have a method of that name itself, which would come first.
        return Named(tuple(methods), receiver) if is_function else Unbound(call.name, is_member=True)

    @memoized
    def _blanket_methods(self, name: str) -> list[tuple[Scope, Scope]]:
        """Return each trait that every type has and that declares a method, with the definition that runs."""
        found: list[tuple[Scope, Scope]] = []
        for declared in self.definitions_named(name):
            trait = declared.parent
            if trait is None or trait.kind != "trait":
                continue
            for block in trait.file.definitions:
                is_blanket = block.kind == "impl" and block.name in block.generics
                if is_blanket and any(
                    type_scope(self.written_base(block, base)) is trait for base in block.having("implements")
                ):
                    found.append((trait, block.definitions.get(name, [declared])[0]))
        return list(dict.fromkeys(found))

    def function_or_nothing(self, value: Value) -> Value:
        """Return the `name` of `name.call(…)` if it may be a function. An object's own `call` is another call."""
        if isinstance(held := self.contents(value), Named):
            return held if held.scopes[0].kind in CALLABLE_KINDS else None
        return None if isinstance(value, Named) else value

    def object_call_methods(self, callee: Value) -> list[tuple[Scope, ...]]:
        """Return the method that calling an object runs, such as `__call__`, for each type that the object may have."""
        methods: list[tuple[Scope, ...]] = []
        for value in options(self.contents(callee)):
            if isinstance(value, Instance) and not value.is_super:
                for name in sorted(value.type.file.rules.call_methods):
                    found = self.member(value, name, "call")
                    if isinstance(found, Named) and (name != "forward" or self._is_network_layer(value)):
                        methods.append(found.scopes)
                        break
        return methods

    def _is_network_layer(self, value: Instance) -> bool:
        """Tell whether a type extends a library's `Module`, whose `__call__` runs `forward` in PyTorch and its like."""
        return any(isinstance(base, Foreign) and base.name.endswith("Module") for base in self.lookup_order(value))
