"""Work out what a local variable or a parameter holds.

Invariant: a declared type comes first. Without one, a variable goes by its value, and the parameter of an anonymous
function by the type that is expected where the function stands.
"""

from collections.abc import Iterator

from ...languages.shared.scopes import FUNCTIONS, Local, Scope, ScopedFile, Variable
from ...languages.shared.tokens import Parameter, cut
from . import library
from .definitions import has_mark, takes_receiver
from .expressions import Expressions
from .meanings import NULL, Foreign, Instance, Named, Signature, Value, either
from .memo import memoized

_INFERRED_TYPE_WORDS = ("var", "auto", "val")


class Variables(Expressions):
    """This layer knows local variables and parameters."""

    def variable(self, file: ScopedFile, variable: Variable) -> Value:
        return self._variable(file, variable)

    @memoized
    def _variable(self, file: ScopedFile, variable: Variable) -> Value:
        local = variable.local
        scope = file.scope_at(local.start)
        if local.type and local.type not in _INFERRED_TYPE_WORDS:
            value = self._typed_local(local, scope)
        else:
            # The value is read from just before the declaration, so that it does not see the new variable.
            opens_block = scope.kind == "block" and scope.start == local.start
            outer = scope.parent if opens_block and scope.parent else scope
            value = self.contents(self.evaluate(file.tokens(local.value), outer, local.start - 1))
            if local.how == "guard":
                return self._guarded_type(value) or self.lookup(local.pattern, outer, local.start - 1, "value")
            if local.role == "local" and value in (None, NULL):
                assignments = file.assigned.get(local.pattern, ())
                later = [assignment for assignment in assignments if local.start < assignment.start < scope.end]
                return self.assigned_value(file, later) if later else None
            if local.how == "entered":
                value = self._entered(value)
            elif local.how != "value":
                value = self._loop_item(value, local.how, is_unpacked=bool(variable.steps))
        for step in variable.steps:
            value = self.unpack(value, step, scope)
        return value

    def _typed_local(self, local: Local, scope: Scope) -> Value:
        """Return a value of a local's declared type. In `except (A, B)` and the like, a tuple lists alternatives."""
        value = self.type_of(scope.file.tokens(local.type), scope)
        tuple_lists_alternatives = not local.value and scope.file.rules.quoted_types
        if tuple_lists_alternatives and isinstance(value, Foreign) and value.name == "tuple":
            return either(value.arguments)
        return value

    def _guarded_type(self, guard: Value) -> Value:
        """Return a value of the type that a function declared to return `x is Type` vouches for."""
        for signature in self.signatures(guard):
            if "is" in signature.returns:
                _, claimed = cut(signature.returns, "is")
                return self.type_of(claimed, next(self.signatures(guard)).scope)
        return None

    def _entered(self, manager: Value) -> Value:
        """Return what `with manager as name` gives to the name."""
        if isinstance(manager, Foreign) and manager.arguments:
            return library.element(manager)
        enter = self.member(manager, "__enter__", "call") if isinstance(manager, Instance) else None
        return self.call_result(enter, None) if isinstance(enter, Named) else manager

    def _loop_item(self, iterable: Value, how: str, is_unpacked: bool) -> Value:
        """Return what a loop takes from a value. `how` is "pairs" if the loop gives keys with their values."""
        if how == "pairs" or (how == "each" and is_unpacked):
            container = self.underlying(iterable)
            if isinstance(container, Foreign) and library.is_mapping(container):
                key, value = container.arguments
                return library.tuple_of(key, value) if is_unpacked else key
            is_channel = isinstance(container, Foreign) and container.name == "chan"
            if how == "pairs" and not is_channel:
                return library.tuple_of(library.INTEGER, self.element(iterable))
        return self.element(iterable, in_loop=True)

    def parameter(self, function: Scope, name: str) -> Value:
        return self._parameter(function, name)

    @memoized
    def _parameter(self, function: Scope, name: str) -> Value:
        position, steps = function.parameter_names[name]
        if position == 0 and takes_receiver(function):
            owner = self.owner(function)
            receives_class = has_mark(function, function.file.rules.class_marks) or name == "cls"
            return Named((owner.type,)) if receives_class and isinstance(owner, Instance) else owner
        parameter = function.parameters[position]
        if parameter.type:
            value = self._typed_parameter(parameter, function)
        elif parameter.rest:
            value = library.list_of(None)
        elif function.symbol:
            value = self._injected_parameter(function, name)
        else:
            value = self._expected_parameter(function, position)
        for step in steps:
            value = self.unpack(value, step, function)
        return value

    def _injected_parameter(self, function: Scope, name: str) -> Value:
        """Return the value that a framework passes for a parameter without a type, or None if none does."""
        calls = function.file.calls_with_role("injected")
        if not any(call.name == name and function.file.scope_at(call.start) is function for call in calls):
            return None
        result = self.call_result(self.provider(function, name), None)
        is_yielded = isinstance(result, Foreign) and library.short_name(result).endswith(("Generator", "Iterator"))
        return self.element(result) if is_yielded else result

    def _typed_parameter(self, parameter: Parameter, function: Scope) -> Value:
        """Return a value of a parameter's declared type. A rest parameter holds a collection of such values."""
        is_extended = function.is_extension and parameter is function.parameters[0]  # a word marks it so
        value = self.type_of(parameter.type[1:] if is_extended else parameter.type, function)
        is_container = isinstance(value, Foreign) and bool(value.arguments)
        if not parameter.rest or is_container:
            return value
        return library.list_of(value) if parameter.rest == "*" else Foreign("dict", (None, value))

    def _expected_parameter(self, function: Scope, position: int) -> Value:
        """Return the value of an anonymous function's parameter, by the type that the function is expected to have."""
        for expected in self._expected_types(function):
            if isinstance(expected, Foreign) and library.is_callback(expected):
                return expected.arguments[position] if position < len(expected.arguments) else None
            for signature in self.signatures(expected):
                if found := self._argument_type(signature, position):
                    return found
        return None

    def _expected_types(self, function: Scope) -> Iterator[Value]:
        """Yield the types that an anonymous function may have, by where it is passed, assigned or returned."""
        file, around = function.file, function.parent
        statement = file.holders.get(f"¶{function.start}")
        if function.value:
            yield from self._expected_as_argument(function)
        elif around and around.type and around.function is function:
            yield self.declared_type(around)
        elif statement and statement.type:
            yield self.type_of(file.tokens(statement.type), function)
        elif statement and statement.role == "return" and around:
            outer_functions = (
                outer for outer in around.outwards() if outer.kind in FUNCTIONS and outer.start < function.start
            )
            returning = next(outer_functions, file.root)
            yield library.unwrapped(self.declared_type(returning) or self._expected_result(returning))

    def _expected_as_argument(self, function: Scope) -> Iterator[Value]:
        """Yield the types that a call expects of an anonymous function among its arguments."""
        file = function.file
        call_start, position = map(int, function.value.split())
        callee = self.contents(self.callee(file, file.calls[call_start]))
        if isinstance(callee, Foreign) and isinstance(callee.receiver, Foreign) and "reduce" not in callee.name:
            # A container's method, such as `forEach`, passes the elements to its callback.
            yield Foreign("Consumer", (library.element(callee.receiver),))
        for signature in self.signatures(callee):
            yield self._argument_type(signature, position)

    def _expected_result(self, function: Scope) -> Value:
        """Return the result of an anonymous function, by the declared type of the variable that holds it."""
        holder = function.parent
        if holder and holder.type and holder.function is function:
            return self.function_result(holder, Named((holder,)), None)
        return None

    def _argument_type(self, signature: Signature, position: int) -> Value:
        """Return a value of the type that a signature expects for the argument at a position."""
        parameters = signature.parameters
        if takes_receiver(signature.scope):
            parameters = parameters[1:]
        if position < len(parameters):
            parameter = parameters[position]
        elif parameters and parameters[-1].rest:
            parameter = parameters[-1]
        else:
            return None
        value = self.type_of(parameter.type, signature.scope, signature.type_bindings)
        return self.element(value) if parameter.rest and isinstance(value, Foreign) else value
