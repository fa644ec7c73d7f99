"""Work out what a library's function returns when it is handed a class, function or object of the project.

Invariant: only a function that `library` lists gives a definite value. From any other, a value that may be the
project's comes back as unknown, so that its members stay `possible`.
"""

from typing import NamedTuple

from ...facts import CALLABLE_KINDS
from ...languages.shared.rows import CALL_SIGN
from ...languages.shared.scopes import FUNCTIONS, CallSite, Scope, ScopedFile
from ...languages.shared.tokens import Group, Tokens, cut, is_group, is_name, is_string, split
from . import library
from .meanings import SOME_LIBRARY_VALUE, Foreign, Instance, Module, Named, Signature, Store, Unbound, Value
from .results import Results

_READ_BYTES = 300  # only the start of a long call is read again from the source


class WrittenArguments(NamedTuple):
    """These are the arguments and the type arguments of a call, with the place where they are written."""

    values: list[Tokens]
    types: list[Tokens]
    scope: Scope
    offset: int


class LibraryCalls(Results):
    """This layer knows what passes through a library."""

    def library_result(self, function: Foreign, arguments: WrittenArguments) -> Value:
        """Return the result of a library's function, which for some of them depends on the arguments."""
        name = library.short_name(function)
        if name in library.REFERENCE_MAKERS and arguments.scope.file.rules.functions_rebind_self:
            return Foreign("Ref", (self._first_type(arguments) or self._first_value(arguments),))
        if name in library.LOCATORS and function.name != "make" and (arguments.values or arguments.types):
            return self.located(arguments)
        result = (
            self._result_by_first_argument(function, arguments) if arguments.values else library.call_result(function)
        )
        is_library_value = isinstance(result, Foreign) and not result.arguments
        if is_library_value and isinstance(handed := self._first_type(arguments), Instance):
            is_constructor = result != SOME_LIBRARY_VALUE and not arguments.scope.file.rules.extension_word
            return Foreign(function.name, (handed,)) if is_constructor else None
        if result == SOME_LIBRARY_VALUE and self._instance_of_class(arguments):
            return None
        return result

    def located(self, arguments: WrittenArguments) -> Instance | None:
        """Return an instance of the project's class that a locator such as `inject` is asked for."""
        found = self._first_type(arguments) or self._instance_of_class(arguments)
        return found if isinstance(found, Instance) else None

    def _result_by_first_argument(self, function: Foreign, arguments: WrittenArguments) -> Value:
        name, receiver = library.short_name(function), function.receiver
        first, scope, offset = arguments.values[0], arguments.scope, arguments.offset
        if name == "cast" or function.name in ("new", "make"):
            return self.type_of(first, scope)
        only_wraps = isinstance(receiver, Foreign) and library.short_name(receiver) in scope.file.rules.transparent
        if only_wraps or library.returns_first_argument(function):
            return self._first_value(arguments)
        if name == "new" and isinstance(receiver, Foreign) and library.short_name(receiver) in library.CELL_TYPES:
            return Foreign(receiver.name, (self._first_value(arguments),))
        if function.name == "type":
            return self.member(self.evaluate(first, scope, offset), "__class__", "value")
        if name in ("enumerate", "next"):
            item = self.element(self.evaluate(first, scope, offset), in_loop=True)
            return item if name == "next" else library.list_of(library.tuple_of(None, item))
        if function.name == "Promise.all" and is_group(first[0], "["):
            items = [self.awaited(self.evaluate(part, scope, offset)) for part in split(first[0].items, ",")]
            return Foreign("Promise", (library.tuple_of(*items),)) if "..." not in first[0].items else None
        if name in library.FUNCTION_WRAPPERS and scope.file.rules.functions_rebind_self:
            return self._function_argument(first, scope, offset) or library.call_result(function)
        return library.call_result(function)

    def _first_type(self, arguments: WrittenArguments) -> Value:
        return self.type_of(arguments.types[0], arguments.scope) if arguments.types else None

    def _first_value(self, arguments: WrittenArguments) -> Value:
        if not arguments.values:
            return None
        return self.contents(self.evaluate(arguments.values[0], arguments.scope, arguments.offset))

    def _instance_of_class(self, arguments: WrittenArguments) -> Instance | None:
        """Return an instance of the project's class that is the first argument: `Cart`, `Cart::class` or `to=Cart`."""
        first = arguments.values[0] if arguments.values else ()
        label, labelled = cut(first, "=")
        written, _ = cut(labelled if label == ("to",) else first, "class")
        written = written[:-1] if written[-1:] in (("::",), (".",)) else written
        last = written[-1] if written else None
        if not is_name(last) or not last[0].isupper():
            return None
        found = self.evaluate(written, arguments.scope, arguments.offset, "type")
        is_class = isinstance(found, Named) and found.scopes[0].kind in ("class", "interface")
        instance = self.instance(found) if is_class else None
        return instance if isinstance(instance, Instance) else None

    def selected(self, store: Store, arguments: WrittenArguments) -> Value:
        """Return what calling a store gives: the store itself, or the member in `useStore((state) => state.name)`."""
        if not arguments.values:
            return store
        _, body = cut(arguments.values[0], "=>")
        selects_member = len(body) == 3 and body[1] == "."
        return self.member(store, body[2], "value") if selects_member and is_name(body[2]) else None

    def loaded_module(self, arguments: Group, file: ScopedFile) -> Value:
        """Return the module that `import("name")` or `require("name")` loads."""
        if len(arguments.items) == 1 and is_string(written := arguments.items[0]):
            return self.module(file, written[1:-1])
        return None

    def _function_argument(self, tokens: Tokens, scope: Scope, offset: int) -> Named | None:
        """Return the function or class that an argument names, or that it loads, as `() => import("./Page")` does."""
        _, body = cut(tokens, "=>")
        if body[:1] == ("import",) and len(body) > 1 and is_group(body[1], "("):
            module = self.loaded_module(body[1], scope.file)
            name = _chosen_export(body[2:]) if body[2:] else scope.file.rules.default_export
            value = self.contents(self.exported(module, name, "call")) if isinstance(module, Module) else None
        else:
            value = self.contents(self.evaluate(tokens, scope, offset))
        if not isinstance(value, Named) or value.scopes[0].symbol is None:
            return None
        function = value.scopes[0]
        # A function that another one returns is that wrapper's own, and says nothing about what was wrapped.
        is_returned = is_group(tokens[-1], "(") and function.parent is not None and function.parent.kind in FUNCTIONS
        return value if function.kind in CALLABLE_KINDS | {"class"} and not is_returned else None

    def wrapped_functions(self, expression: str, file: ScopedFile, offset: int) -> tuple[Scope, ...]:
        """Return the function that an unknown wrapper is given, as `Page` in `connect(props)(withRouter(Page))`."""
        value = self.contents(self.evaluate_text(expression, file, offset))
        is_anonymous = isinstance(value, Named) and value.scopes[0].symbol is None
        if not (is_anonymous or value in (None, SOME_LIBRARY_VALUE) or isinstance(value, Signature | Unbound)):
            return ()
        tokens = file.tokens(expression)
        is_long_call = expression.startswith(CALL_SIGN) and expression[1:].isdigit()
        if is_long_call and (call := file.calls.get(int(expression[1:]))):
            tokens = self._head_of(file, call)
        while len(tokens) > 1 and is_group(last := tokens[-1], "("):
            tokens, _ = cut(last.items, ",")
            if found := self._function_argument(tokens, file.scope_at(offset), offset):
                return found.scopes
            if "=>" in tokens:
                break
        return ()

    def arguments_in_source(self, file: ScopedFile, call: CallSite) -> WrittenArguments:
        """Read the first arguments of a call that is too long for the facts to keep."""
        groups = {token.bracket: token.items for token in self._head_of(file, call) if isinstance(token, Group)}
        values, types = split(groups.get("(", ()), ","), split(groups.get("<", ()), ",")
        return WrittenArguments(values, types, file.scope_at(call.start), call.start)

    def _head_of(self, file: ScopedFile, call: CallSite) -> Tokens:
        """Return the tokens of a call from its name on, as far as they are read."""
        end = min(call.opens + call.length, call.start + _READ_BYTES)
        return file.tokens(self.source(file)[call.start : end].decode(errors="replace"))


def _chosen_export(tokens: Tokens) -> str:
    """Return `Page` for `.then((module) => ({ default: module.Page }))` or `.then((module) => module.Page)`."""
    while tokens and isinstance(last := tokens[-1], Group):
        tokens = tuple(token for token in last.items if token != ",")
    name = tokens[-1] if tokens[-2:-1] == (".",) else None
    return name if is_name(name) else ""
