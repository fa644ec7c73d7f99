"""Chooses among the definitions of one name by a call's arguments."""

from collections.abc import Sequence

from ..languages.base import words
from . import library
from .model import NULL, Foreign, Instance, Named, Scope, Value
from .types import Types

# Library types that no other kind of value converts to, by kind.
_SCALARS = {
    **dict.fromkeys(words("int long short byte float double Integer Long Short Byte Float Double"), "number"),
    **dict.fromkeys(words("boolean Boolean bool"), "truth"),
    **dict.fromkeys(words("String string str"), "text"),
    **dict.fromkeys(words("list"), "array"),
    **dict.fromkeys(words("Class"), "class"),
}
_EXACT, _SUBTYPE, _PERHAPS, _NEVER = 3, 2, 1, -1000


def choose(types: Types, scopes: Sequence[Scope], arguments: Sequence[Value] | None) -> Sequence[Scope]:
    """The definitions that fit best; all of them if none fits or nothing is known."""
    if len(scopes) == 1 or arguments is None:
        return scopes
    # A body takes the default values that its prototype declares.
    taking = {erasure(s) for s in scopes if s.origin.abstract and s.file.rules.overloads and takes(s, len(arguments))}
    fitting = [s for s in scopes if takes(s, len(arguments)) or erasure(s) in taking] or scopes
    if len(fitting) == 1 or not fitting[0].file.rules.overloads:
        return fitting
    alike: dict[tuple[str, ...], list[Scope]] = {}
    for scope in fitting:
        alike.setdefault(erasure(scope), []).append(scope)
    distinct: list[Scope] = []
    for group in alike.values():  # an override hides what it overrides, and a body its prototype
        own = [scope for scope in group if types.owner(scope) == types.owner(group[0])]
        distinct += [scope for scope in own if not scope.origin.abstract] or own[:1]
    nearest = types.owner(fitting[0])
    scores = {
        scope: _score(types, scope, arguments) + 0.25 * (types.owner(scope) == nearest) for scope in distinct
    }
    best = max(scores.values())
    return [scope for scope, score in scores.items() if score == best]


def erasure(scope: Scope) -> tuple[str, ...]:
    """The bare names of its parameters' types."""
    return tuple(next((t for t in reversed(p.type) if isinstance(t, str)), "") for p in scope.parameters)


def takes(scope: Scope, count: int) -> bool:
    listed = scope.function.parameters
    skipped = scope.file.rules.receiver_parameter and scope.kind != "function"
    required = sum(not (parameter.optional or parameter.rest) for parameter in listed)
    return required <= count + skipped and (count + skipped <= len(listed) or any(p.rest for p in listed))


def _score(types: Types, scope: Scope, arguments: Sequence[Value]) -> float:
    pairs = zip(scope.parameters, arguments, strict=False)
    total = sum(_PERHAPS if p.rest else _match(types, types.type_of(p.type, scope), value) for p, value in pairs)
    return total - 0.5 * any(parameter.rest for parameter in scope.parameters)


def _match(types: Types, expected: Value, given: Value) -> float:
    if not isinstance(given, Instance | Foreign | Named) or given in (NULL, Foreign("")):
        return _PERHAPS
    if expected is None:
        return _PERHAPS - 0.5
    kind = _SCALARS.get(library.base_name(expected)) if isinstance(expected, Foreign) else None
    if isinstance(given, Named):  # an anonymous function
        return _NEVER if kind else _PERHAPS
    if isinstance(given, Instance):
        lineage = list(types.lineage(given))
        if isinstance(expected, Instance):
            found, wanted = [base.type.identity for base in lineage if isinstance(base, Instance)], expected.type.identity
            return _EXACT - found.index(wanted) / 100 if wanted in found else _NEVER
        names = [library.base_name(base) for base in lineage if isinstance(base, Foreign)]
        named = isinstance(expected, Foreign) and library.base_name(expected) in names
        return _SUBTYPE if named else _PERHAPS if names and not kind else _NEVER
    if not isinstance(expected, Foreign):
        return _PERHAPS if given.receiver else _NEVER
    name, given_name = library.base_name(expected), library.base_name(given)
    if name == given_name:
        return _EXACT
    if (given_name, name) == ("Class", "Type"):
        return _SUBTYPE
    if kind and not given.receiver:
        return _SUBTYPE if kind == _SCALARS.get(given_name) else _NEVER
    return _SUBTYPE if given_name.endswith(name) else _PERHAPS
