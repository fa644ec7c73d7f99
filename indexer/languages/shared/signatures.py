"""Compare a function's parameters with those of another function, or with the arguments of a call."""

from .scopes import Scope


def same_shape(method: Scope, other: Scope) -> bool:
    """Return whether a method's parameters let it override another method."""
    rules = method.file.rules
    if not (rules.overloads or rules.structural):
        return True
    if len(method.erasure) != len(other.erasure):
        return False
    open_types = {name for scope in other.outwards() for name in scope.generics} | {"any", "interface"}
    for own_type, other_type in zip(method.erasure, other.erasure, strict=True):
        if own_type != other_type and other_type not in open_types:
            return False
    return rules.overloads or bool(method.type) == bool(other.type)


def takes(scope: Scope, count: int) -> bool:
    """Return whether a function can be called with this many arguments, not counting its receiver."""
    listed = scope.function.parameters
    if scope.file.rules.receiver_parameter and scope.kind != "function":
        count += 1
    required = [parameter for parameter in listed if not (parameter.optional or parameter.rest)]
    if count < len(required):
        return False
    return count <= len(listed) or any(parameter.rest for parameter in listed)
