"""Chooses among the definitions of one name by a call's arguments."""

from collections.abc import Sequence

from ...languages.shared.base import words
from ...languages.shared.scopes import Scope, takes
from . import library
from .meanings import NULL, Foreign, Instance, Named, Value
from .types import Types

# Library types that no other kind of value converts to, by kind.
_SCALARS = {
    **dict.fromkeys(words("int long short byte float double Integer Long Short Byte Float Double"), "number"),
    **dict.fromkeys(words("boolean Boolean bool"), "truth"),
    **dict.fromkeys(words("String string str"), "text"),
    **dict.fromkeys(words("list"), "array"),
    **dict.fromkeys(words("Class"), "class"),
    **dict.fromkeys(words("Iterable Collection List ArrayList LinkedList Set HashSet LinkedHashSet"), "collection"),
}
_EXACT, _SUBTYPE, _PERHAPS, _NEVER = 3, 2, 1, -1000


def choose(types: Types, scopes: Sequence[Scope], arguments: Sequence[Value] | None) -> Sequence[Scope]:
    """The definitions that fit best; all of them if none fits or nothing is known."""
    if len(scopes) == 1 or arguments is None:
        return scopes
    # A body takes the default values that its prototype declares.
    taking = {s.erasure for s in scopes if s.origin.abstract and s.file.rules.overloads and takes(s, len(arguments))}
    fitting = [s for s in scopes if takes(s, len(arguments)) or s.erasure in taking] or scopes
    if len(fitting) == 1 or not fitting[0].file.rules.overloads:
        return fitting
    alike: dict[tuple[str, ...], list[Scope]] = {}
    for scope in fitting:
        alike.setdefault(scope.erasure, []).append(scope)
    # A body hides its prototype.
    distinct = [scope for group in alike.values() for scope in [s for s in group if not s.origin.abstract] or group[:1]]
    scores = {scope: _score(types, scope, arguments) for scope in distinct}
    best = max(scores.values())
    return [scope for scope, score in scores.items() if score == best]


def _score(types: Types, scope: Scope, arguments: Sequence[Value]) -> float:
    pairs = zip(scope.parameters, arguments, strict=False)
    total = sum(_PERHAPS if p.rest else _match(types, types.type_of(p.type, scope), value) for p, value in pairs)
    defaults = any(parameter.optional for parameter in scope.parameters[len(arguments) :])
    return total - 0.5 * any(parameter.rest for parameter in scope.parameters) - 0.25 * defaults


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
            found, wanted = (
                [base.type.identity for base in lineage if isinstance(base, Instance)],
                expected.type.identity,
            )
            return _EXACT - found.index(wanted) / 100 if wanted in found else _NEVER
        names = [library.base_name(base) for base in lineage if isinstance(base, Foreign)]
        named = isinstance(expected, Foreign) and library.base_name(expected) in names
        return _SUBTYPE if named else _PERHAPS if names and kind in (None, "collection") else _NEVER
    if not isinstance(expected, Foreign):
        return _PERHAPS if given.receiver else _NEVER
    name, given_name = library.base_name(expected), library.base_name(given)
    if name == given_name:
        return _EXACT
    if (given_name, name) == ("Class", "Type"):
        return _SUBTYPE
    if kind and not given.receiver and (kind != "collection" or given_name in _SCALARS):
        return _SUBTYPE if kind == _SCALARS.get(given_name) else _NEVER
    return _SUBTYPE if given_name.endswith(name) else _PERHAPS
