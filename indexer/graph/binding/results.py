"""Work out what comes of reading, calling, indexing or unpacking a value.

Invariant: what no declaration tells is None, never a guess.
"""

from collections.abc import Iterator, Sequence

from ...facts import VALUE_KINDS
from ...languages.shared.scopes import FUNCTIONS, TYPES, Scope
from ...languages.shared.tokens import Step, Tokens, is_group, is_name
from . import library
from .definitions import first_call, holds_definitions, is_accessor, is_typed_function_variable, takes_receiver
from .meanings import (
    NULL,
    SOME_LIBRARY_VALUE,
    Either,
    Foreign,
    Instance,
    Module,
    Named,
    Signature,
    Store,
    TypeBindings,
    Unbound,
    Value,
    either,
    options,
)
from .members import MAX_ASSIGNMENTS, Members
from .memo import memoized
from .overloads import choose_overloads
from .types import type_bindings_of

# These annotations say nothing about a variable's type.
_QUALIFIERS = (Foreign("typing.Final"), Foreign("typing.TypeAlias"))
# A type with one of these methods decides for itself what awaiting it gives.
_FUTURE_METHODS = ("then", "__await__", "poll", "into_future")
# A value of one of these types is the class of its type argument.
_CLASS_TYPES = ("Type", "Class", "Constructor", "Ctor", "Newable")


class Results(Members):
    """This layer knows the operations on values."""

    def contents(self, value: Value) -> Value:
        if isinstance(value, Either):
            return either(map(self.contents, value.options))
        if isinstance(value, Named):
            scope = value.scopes[0]
            if scope.kind in VALUE_KINDS or is_accessor(scope):
                return self._stored_value(value)
        return value

    @memoized
    def _stored_value(self, variable: Named) -> Value:
        scope = variable.scopes[0]
        if scope.kind not in VALUE_KINDS:  # an accessor
            return self.function_result(scope, variable, None)
        if typed := next((other for other in variable.scopes if other.type), None):
            declared = self.declared_type(typed, variable.type_bindings)
            if declared not in _QUALIFIERS:
                return declared
        if scope.parent and scope.parent.kind == "enum":
            return Instance(scope.parent)
        initial = either(
            self.contents(self.evaluate_text(definition.value, definition.file, definition.named))
            for definition in variable.scopes[:MAX_ASSIGNMENTS]
            if definition.value
        )
        if initial in (None, SOME_LIBRARY_VALUE) and holds_definitions(scope):
            return Store(scope) if self._is_store(scope) else None
        if initial:
            return initial
        if isinstance(variable.receiver, Instance):
            return self.assigned_attribute(variable.receiver, scope.name)
        return self.assigned_value(scope.file, scope.file.assigned.get(scope.name, []))

    def _is_store(self, variable: Scope) -> bool:
        """Tell whether a variable's value starts with a call of a library's function that makes a store."""
        first = first_call(variable)
        if first is None or first.receiver or first.name not in library.STORE_MAKERS:
            return False
        return isinstance(self.lookup(first.name, variable, first.start, "call"), Foreign | Unbound)

    def call_result(self, function: Value, arguments: Sequence[Value] | None) -> Value:
        """Return the result of calling a value. `arguments` is None if they are unknown."""
        if isinstance(function, Named) and function.written_name and function.scopes[0].kind in VALUE_KINDS:
            is_setter = function.written_name.startswith(("set", "with"))
            return function.receiver if is_setter else self.contents(function)
        return self._held_function_result(self.contents(function), arguments)

    def _held_function_result(self, function: Value, arguments: Sequence[Value] | None) -> Value:
        match function:
            case Store():
                return function
            case Either():
                return either(self.call_result(option, arguments) for option in function.options)
            case Foreign():
                return library.call_result(function)
            case Module() if function.file.rules.default_export:
                default = self.contents(self.exported(function, function.file.rules.default_export, "call"))
                return self.call_result(default, arguments) if isinstance(default, Named) else None
            case Module():
                return SOME_LIBRARY_VALUE
            case Named() if function.scopes[0].kind in TYPES:
                return self.instance(function)
            case Named():
                overloads = choose_overloads(self, function.scopes, arguments)
                return self.function_result(overloads[0], function, arguments)
            case Instance() if function.type.kind == "enum":
                return function  # a variant that is given its data
            case _:
                return self._signature_result(function)

    def _signature_result(self, function: Value) -> Value:
        """Return the declared result of the first way in which a value can be called."""
        first = next(self.signatures(function), None)
        return self.type_of(first.returns, first.scope, first.type_bindings) if first else None

    def function_result(self, overload: Scope, function: Named, arguments: Sequence[Value] | None) -> Value:
        """Return the result of calling one definition of a function."""
        if is_typed_function_variable(overload):
            return self._signature_result(self.declared_type(overload, function.type_bindings))
        scope = overload.function
        if not scope.type:
            return self._inferred_result(scope)
        type_bindings = function.type_bindings + _infer_type_bindings(scope, arguments or ())
        receiver = function.receiver
        if isinstance(receiver, Named):
            receiver = self.instance(receiver)
        elif isinstance(receiver, Instance):
            receiver = receiver._replace(is_super=False)
        if "Self" in scope.type or "this" in scope.type:
            type_bindings = (*type_bindings, ("Self", receiver))
        return self.declared_type(scope, type_bindings)

    @memoized
    def _inferred_result(self, function: Scope) -> Value:
        """Return the result of a function without a declared one, by its `yield` or `return` statements."""
        if yields := function.having("yield"):
            return Foreign("Generator", (self.assigned_value(function.file, yields),))
        return self.assigned_value(function.file, function.having("return"))

    def signatures(self, value: Value) -> Iterator[Signature]:
        """Yield the ways in which a value can be called."""
        for option in options(self.underlying(self.contents(value))):
            if isinstance(option, Signature):
                yield option
            elif isinstance(option, Named):
                yield from self._function_signatures(option)
            elif isinstance(option, Instance):
                yield from self._instance_signatures(option)

    def _function_signatures(self, function: Named) -> Iterator[Signature]:
        for scope in function.scopes:
            if is_typed_function_variable(scope):
                declared = self.declared_type(scope, function.type_bindings)
                if not isinstance(declared, Named):
                    yield from self.signatures(declared)
            elif scope.kind in FUNCTIONS:
                yield _signature_of(scope.function, function.type_bindings)

    def _instance_signatures(self, value: Instance) -> Iterator[Signature]:
        for base in self.lookup_order(value):
            if isinstance(base, Instance):
                for method in _call_methods(base.type):
                    yield _signature_of(method, type_bindings_of(base))

    def awaited(self, value: Value) -> Value:
        """Return what awaiting a value gives. The result of an `async` function already stands for that."""
        value = self.contents(value)
        if isinstance(value, Instance):
            methods = (self.member(value, name, "call") for name in _FUTURE_METHODS)
            if any(isinstance(method, Named) for method in methods):
                return None
        return either(map(library.unwrapped, options(value)))

    def element(self, value: Value, *, in_loop: bool = False) -> Value:
        """Return what indexing a value gives, or with `in_loop` what a loop over it gives."""
        value = self.underlying(self.contents(value))
        if isinstance(value, Either):
            return either(self.element(option, in_loop=in_loop) for option in value.options)
        if isinstance(value, Instance):
            method = self.member(value, "__iter__" if in_loop else "__getitem__", "call")
            if isinstance(method, Named):
                result = self.call_result(method, None)
                if not in_loop:
                    return result
                return library.element(result) if isinstance(result, Foreign) else None
            containers = (base for base in self.lookup_order(value) if isinstance(base, Foreign) and base.arguments)
            value = next(containers, None)
        if not isinstance(value, Foreign):
            return None
        if in_loop and library.is_mapping(value):
            key, _ = value.arguments
            return key
        return library.element(value)

    def unpack(self, value: Value, step: Step, scope: Scope) -> Value:
        """Return the part of a value that one step of a pattern selects: a field, a variant or a position."""
        if step is None:  # the rest of the value
            return None
        if isinstance(step, str):
            is_enum_variant = isinstance(value, Named) and value.scopes[0].kind == "constant"
            return None if is_enum_variant else self.contents(self.member(value, step, "value"))
        if isinstance(step, tuple):
            return self._unpack_variant(value, step, scope)
        if isinstance(value, Foreign) and library.is_tuple(value):
            return value.arguments[step] if step < len(value.arguments) else None
        if scope.file.rules.parameter_style == "name type" or not isinstance(value, Foreign):
            # In `value, ok := …` the first name gets the whole value.
            return value if step == 0 or value == SOME_LIBRARY_VALUE else None
        return self.element(value)

    def _unpack_variant(self, value: Value, variant_name: Tokens, scope: Scope) -> Value:
        """Return the data that a pattern such as `Some(x)` or `Shape::Circle(radius)` takes its names from."""
        if variant_name[-1] in ("Some", "Ok"):
            return library.tuple_of(library.unwrapped(value))
        found = self.evaluate(variant_name, scope, scope.start, "type")
        if isinstance(found, Foreign) and variant_name[-1] in scope.file.rules.transparent:  # `Json(body)`
            return library.tuple_of(value)
        if not isinstance(found, Named):
            return None
        variant = found.scopes[0]
        if variant.params and variant.params.startswith("("):
            return self.type_of(variant.file.tokens(variant.params), variant)
        return self.instance(found) if variant.kind in TYPES else None


def _call_methods(type_: Scope) -> list[Scope]:
    """Return the members that say how a value of a type is called."""
    if type_.kind == "interface" and type_.file.rules.separate_methods:
        return [member for member in type_.children if member.origin.abstract]  # a lambda can stand for these
    names = type_.file.rules.call_methods
    return [member for member in type_.children if member.kind == "signature" or member.name in names]


def _signature_of(function: Scope, type_bindings: TypeBindings) -> Signature:
    return Signature(function.parameters, function.file.tokens(function.type), function, type_bindings)


def _infer_type_bindings(function: Scope, arguments: Sequence[Value]) -> TypeBindings:
    """Return the type parameters that the arguments determine, such as `T` in `item: T` and in `Class<T> kind`."""
    parameters = function.parameters[1:] if takes_receiver(function) else function.parameters
    found: list[tuple[str, Value]] = []
    for parameter, value in zip(parameters, arguments, strict=False):
        written = parameter.type[-1] if parameter.type else None
        if is_group(written, "<[") and isinstance(value, Foreign | Instance):
            have_one_argument = len(written.items) == 1 and len(value.arguments) == 1
            if have_one_argument:
                written, value = written.items[0], value.arguments[0]
        elif is_group(written, "<") and parameter.type[0] in _CLASS_TYPES and isinstance(value, Named):
            is_class = value.scopes[0].kind == "class" and len(written.items) == 1
            written, value = (written.items[0], Instance(value.scopes[0])) if is_class else (None, None)
        says_something = not isinstance(value, Unbound) and value != NULL
        if is_name(written) and written in function.generics and says_something:
            found.append((written, value))
    return tuple(found)
