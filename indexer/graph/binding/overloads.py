"""Choose among the definitions of one name by a call's arguments.

Invariant: the choice is never empty. Definitions that fit equally well are all kept.
"""

from collections.abc import Sequence

from ...languages.shared.base import words
from ...languages.shared.scopes import Scope
from ...languages.shared.signatures import takes
from . import library
from .bases import Bases
from .meanings import NULL, SOME_LIBRARY_VALUE, Foreign, Instance, Named, Value

# These library types are grouped into families. A value of one family does not convert to another.
_FAMILY_OF = {
    **dict.fromkeys(words("int long short byte float double Integer Long Short Byte Float Double"), "number"),
    **dict.fromkeys(words("boolean Boolean bool"), "boolean"),
    **dict.fromkeys(words("String string str"), "text"),
    **dict.fromkeys(words("list"), "array"),
    **dict.fromkeys(words("Class"), "class"),
    **dict.fromkeys(words("Iterable Collection List ArrayList LinkedList Set HashSet LinkedHashSet"), "collection"),
}

# These scores say how well one argument fits its parameter.
_EXACT = 3
_SUBTYPE = 2
_PERHAPS = 1
_UNTYPED_PARAMETER = 0.5
_NEVER = -1000

# An overload that needs a rest parameter or default values loses to one that does not.
_REST_PENALTY = 0.5
_DEFAULTS_PENALTY = 0.25


def choose_overloads(binder: Bases, scopes: Sequence[Scope], arguments: Sequence[Value] | None) -> Sequence[Scope]:
    """Return the definitions that fit the arguments best, or all of them if the arguments are unknown."""
    if len(scopes) == 1 or arguments is None:
        return scopes
    fitting = _taking_count(scopes, len(arguments)) or scopes
    if len(fitting) == 1 or not fitting[0].file.rules.overloads:
        return fitting
    scores = {scope: _score(binder, scope, arguments) for scope in _without_prototypes(fitting)}
    best = max(scores.values())
    return [scope for scope, score in scores.items() if score == best]


def _taking_count(scopes: Sequence[Scope], count: int) -> list[Scope]:
    """Return the definitions that take this many arguments. A body has the default values of its prototype."""
    prototypes = [scope for scope in scopes if scope.origin.abstract and scope.file.rules.overloads]
    fitting_types = {prototype.erasure for prototype in prototypes if takes(prototype, count)}
    return [scope for scope in scopes if takes(scope, count) or scope.erasure in fitting_types]


def _without_prototypes(scopes: Sequence[Scope]) -> list[Scope]:
    """For each list of parameter types, keep the bodies, or the first prototype if there is no body."""
    by_types: dict[tuple[str, ...], list[Scope]] = {}
    for scope in scopes:
        by_types.setdefault(scope.erasure, []).append(scope)
    kept: list[Scope] = []
    for group in by_types.values():
        bodies = [scope for scope in group if not scope.origin.abstract]
        kept += bodies or group[:1]
    return kept


def _score(binder: Bases, function: Scope, arguments: Sequence[Value]) -> float:
    """Return how well the arguments fit one overload. Higher is better."""
    score = sum(
        _PERHAPS if parameter.rest else _argument_score(binder, binder.type_of(parameter.type, function), argument)
        for parameter, argument in zip(function.parameters, arguments, strict=False)
    )
    if any(parameter.rest for parameter in function.parameters):
        score -= _REST_PENALTY
    if any(parameter.optional for parameter in function.parameters[len(arguments) :]):
        score -= _DEFAULTS_PENALTY
    return score


def _argument_score(binder: Bases, expected: Value, given: Value) -> float:
    """Return how well one argument fits the type of its parameter."""
    if not isinstance(given, Instance | Foreign | Named) or given in (NULL, SOME_LIBRARY_VALUE):
        return _PERHAPS
    if expected is None:
        return _UNTYPED_PARAMETER
    if isinstance(given, Named):  # an anonymous function
        return _NEVER if _family(expected) else _PERHAPS
    if isinstance(given, Instance):
        return _instance_score(expected, list(binder.lookup_order(given)))
    return _library_value_score(expected, given)


def _instance_score(expected: Value, given_types: list[Value]) -> float:
    """Score an argument of one of the project's types, given that type followed by its bases."""
    if isinstance(expected, Instance):
        identities = [base.type.identity for base in given_types if isinstance(base, Instance)]
        if expected.type.identity not in identities:
            return _NEVER
        distance = identities.index(expected.type.identity)
        return _EXACT - distance / 100
    library_bases = [library.short_name(base) for base in given_types if isinstance(base, Foreign)]
    if isinstance(expected, Foreign) and library.short_name(expected) in library_bases:
        return _SUBTYPE
    # A library's base has bases of its own, which are unknown.
    return _PERHAPS if library_bases and _family(expected) in (None, "collection") else _NEVER


def _library_value_score(expected: Value, given: Foreign) -> float:
    """Score an argument that comes from a library."""
    is_member = given.receiver is not None  # then its name is not that of its type
    if not isinstance(expected, Foreign):
        return _PERHAPS if is_member else _NEVER
    expected_name, given_name = library.short_name(expected), library.short_name(given)
    if expected_name == given_name:
        return _EXACT
    if given_name == "Class" and expected_name == "Type":
        return _SUBTYPE
    expected_family, given_family = _family(expected), _family(given)
    may_be_other_collection = expected_family == "collection" and given_family is None
    if expected_family and not is_member and not may_be_other_collection:
        return _SUBTYPE if expected_family == given_family else _NEVER
    return _SUBTYPE if given_name.endswith(expected_name) else _PERHAPS


def _family(value: Value) -> str | None:
    return _FAMILY_OF.get(library.short_name(value)) if isinstance(value, Foreign) else None
