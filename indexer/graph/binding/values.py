"""Works out what a variable or parameter holds: by its type, its value, or the place where its function stands."""

from collections.abc import Iterator

from ...languages.shared.scopes import FUNCTIONS, Scope, ScopedFile, Variable
from ...languages.shared.tokens import cut
from . import library
from .expressions import Expressions, takes_receiver
from .meanings import NULL, Foreign, Instance, Named, Signature, Value, either
from .memo import settled
from .names import marked


class Binder(Expressions):
    def variable(self, file: ScopedFile, variable: Variable) -> Value:
        return self._variable(file, variable)

    @settled
    def _variable(self, file: ScopedFile, variable: Variable) -> Value:
        local, steps = variable
        scope = file.scope_at(local.start)
        if local.type and local.type not in ("var", "auto", "val"):
            value = self.type_of(file.tokens(local.type), scope)
            if not local.value and isinstance(value, Foreign) and value.name == "tuple" and file.rules.quoted_types:
                value = either(value.arguments)  # `except (A, B)`, `isinstance(x, (A, B))`
        else:
            # The value is read from just before the declaration, which it must not see.
            outer = scope.parent if scope.parent and scope.start == local.start and scope.kind == "block" else scope
            value = self.held(self.evaluate(file.tokens(local.value), outer, local.start - 1))
            if local.how == "guard":
                claim = next((cut(s.returns, "is")[1] for s in self.signatures(value) if "is" in s.returns), ())
                home = next(self.signatures(value)).scope if claim else outer
                return self.type_of(claim, home) or self.lookup(local.pattern, outer, local.start - 1, "value")
            if local.role == "local" and value in (None, NULL):
                later = [a for a in file.assigned.get(local.pattern, ()) if local.start < a.start < scope.end]
                return self._assigned(file, later) if later else None
            value = self._taken(value, local.how, bool(steps))
        for step in steps:
            value = self._step(value, step, scope)
        return value

    def _taken(self, value: Value, how: str, unpacked: bool) -> Value:
        """What a loop or `with` takes out of a value."""
        if how == "entered":
            enter = self.member(value, "__enter__", "call") if isinstance(value, Instance) else None
            if isinstance(value, Foreign) and value.arguments:
                return library.element(value)
            return self.returned(enter, None) if isinstance(enter, Named) else value
        if how == "pairs" or (how == "each" and unpacked):
            inner = self.underlying(value)
            if isinstance(inner, Foreign) and library.is_mapping(inner):
                return Foreign("tuple", inner.arguments) if unpacked else inner.arguments[0]
            if how == "pairs" and not (isinstance(inner, Foreign) and inner.name == "chan"):
                return Foreign("tuple", (Foreign("int"), self.element(value)))
        return value if how == "value" else self.element(value, each=True)

    def parameter(self, function: Scope, name: str) -> Value:
        return self._parameter(function, name)

    @settled
    def _parameter(self, function: Scope, name: str) -> Value:
        place, steps = function.parameter_names[name]
        parameter, rules = function.parameters[place], function.file.rules
        if place == 0 and takes_receiver(function):
            own = self.owner(function)
            is_class = marked(function, rules.class_marks) or name == "cls"
            return Named((own.type,)) if is_class and isinstance(own, Instance) else own
        if parameter.type:
            value = self.type_of(parameter.type, function)
            if parameter.rest and not (isinstance(value, Foreign) and value.arguments):
                value = library.listing(value) if parameter.rest == "*" else Foreign("dict", (None, value))
        elif parameter.rest:
            value = library.listing(None)
        else:
            value = None if function.symbol else self._expected_parameter(function, place)
        for step in steps:
            value = self._step(value, step, function)
        return value

    def _expected_parameter(self, function: Scope, place: int) -> Value:
        """The type of an anonymous function's parameter, by the place where the function stands."""
        for expected in self._expected(function):
            if isinstance(expected, Foreign) and library.is_callback(expected):
                return expected.arguments[place] if place < len(expected.arguments) else None
            for signature in self.signatures(expected):
                if found := self._parameter_type(signature, place):
                    return found
        return None

    def _expected_result(self, function: Scope) -> Value:
        holder = function.parent
        return (
            self._returns(holder, Named((holder,)), None)
            if holder and holder.type and holder.function is function
            else None
        )

    def _expected(self, function: Scope) -> Iterator[Value]:
        file, around = function.file, function.parent
        holder = file.holders.get(f"¶{function.start}")
        if function.value:
            start, place = map(int, function.value.split())
            callee = self.held(self.callee(file, file.calls[start]))
            if isinstance(callee, Foreign) and isinstance(callee.receiver, Foreign) and "reduce" not in callee.name:
                yield Foreign("Consumer", (library.element(callee.receiver),))
            for signature in self.signatures(callee):
                yield self._parameter_type(signature, place)
        elif around and around.type and around.function is function:
            yield self.declared(around)
        elif holder and holder.type:
            yield self.type_of(file.tokens(holder.type), function)
        elif holder and holder.role == "return" and around:
            outer = next(
                s for s in around.outwards() if s.parent is None or (s.kind in FUNCTIONS and s.start < function.start)
            )
            yield library.unwrapped(self.declared(outer) or self._expected_result(outer))

    def _parameter_type(self, signature: Signature, place: int) -> Value:
        listed = signature.parameters[takes_receiver(signature.scope) and signature.scope.params is not None :]
        parameter = listed[min(place, len(listed) - 1)] if listed else None
        if parameter is None or (place >= len(listed) and not parameter.rest):
            return None
        value = self.type_of(parameter.type, signature.scope, signature.bound)
        return self.element(value) if parameter.rest and isinstance(value, Foreign) else value
