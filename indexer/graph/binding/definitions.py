"""Answer simple questions about definitions.

Invariant: nothing here binds a name or loads a file.
"""

import re
from collections.abc import Sequence

from ...facts import CALLABLE_KINDS, VALUE_KINDS
from ...languages.shared.scopes import TYPES, CallSite, Scope
from .meanings import Want

# No name refers to these: an `impl` block only holds members, and a `test` is an unnamed test case.
# A `key` is a table or column that the code declares by a string, and a `section` is a part of a document.
UNNAMEABLE_KINDS = ("impl", "test", "key", "section")
# The members of a type are written in one of these.
MEMBER_HOLDERS = TYPES | {"impl"}


def has_mark(scope: Scope, pattern: str) -> bool:
    """Tell whether one of a definition's decorators or annotations matches a pattern. An empty pattern never does."""
    return bool(pattern) and any(re.match(pattern, mark) for mark in scope.marks)


def is_accessor(scope: Scope) -> bool:
    """Tell whether a definition is a method that is read like a field."""
    return "accessor" in scope.marks or has_mark(scope, scope.file.rules.accessor_marks)


def is_typed_function_variable(scope: Scope) -> bool:
    """Tell whether a function is assigned to a variable with a declared type, as in `const f: Handler = () => 1`."""
    return bool(scope.type) and scope.function is not scope


def takes_receiver(function: Scope) -> bool:
    """Tell whether a function's first parameter is the object that it is called on."""
    if function.kind not in CALLABLE_KINDS or not function.parameters:
        return False
    rules, first = function.file.rules, function.parameters[0]
    if first.rest:
        return False
    is_method = function.kind != "function" and not has_mark(function, rules.static_marks)
    return first.name in rules.self_words or (rules.receiver_parameter and is_method)


def members_written_in(variable: Scope, name: str) -> tuple[Scope, ...]:
    """Return the definitions of a name in a variable's value, at any depth of objects and anonymous functions."""
    number = variable.origin.number
    return tuple(scope for scope in variable.file.by_name.get(name, ()) if scope.origin.parent == number)


def first_call(variable: Scope) -> CallSite | None:
    """Return the call whose name comes first in a variable's value, or None if the value holds no call."""
    calls = variable.file.calls_between(variable.named, variable.end)
    return min(calls, key=lambda call: call.start, default=None)


def holds_definitions(variable: Scope) -> bool:
    """Tell whether any definition is written in a variable's value."""
    definitions, number = variable.file.definitions, variable.origin.number
    return number + 1 < len(definitions) and definitions[number + 1].origin.parent == number


def in_several_files(scopes: Sequence[Scope]) -> bool:
    """Tell whether the definitions lie in more than one file."""
    return any(scope.file is not scopes[0].file for scope in scopes)


def suitable(scopes: Sequence[Scope], want: Want) -> tuple[Scope, ...]:
    """Return those definitions of one name that can stand in the position where the name is used."""
    if not scopes:
        return ()
    if want == "macro":
        return tuple(scope for scope in scopes if scope.kind == "macro")
    rules = scopes[0].file.rules
    found = [scope for scope in scopes if scope.kind not in UNNAMEABLE_KINDS]
    if rules.separate_methods:
        found = [scope for scope in found if _suits_with_separate_methods(scope, want)]
    elif rules.implicit_self:
        # A member can have the name of a type: a constructor does, and so does the property `Color Color`.
        found = [scope for scope in found if scope.kind != "constructor" or scope.name in rules.constructors]
        if want == "type":
            found = [scope for scope in found if scope.kind not in ("field", "method")]
    if len(found) > 1:
        found = _preferred(found, want) or found
    return tuple(found)


def _suits_with_separate_methods(scope: Scope, want: Want) -> bool:
    """Tell whether a definition suits a position, in a language that keeps methods and variables apart."""
    if scope.kind in TYPES:
        return True
    if scope.kind in CALLABLE_KINDS:
        is_named_like_its_type = scope.kind == "constructor" and scope.name not in scope.file.rules.constructors
        return want == "call" and not is_named_like_its_type
    if want == "type":
        return scope.kind not in VALUE_KINDS
    return want != "call"


def _preferred(scopes: list[Scope], want: Want) -> list[Scope]:
    """Return the definitions whose kind is the likeliest for a position. There may be none."""
    if want == "type":
        return [scope for scope in scopes if scope.kind in TYPES or scope.kind == "module"]
    at_run_time = [scope for scope in scopes if scope.kind not in ("interface", "type", "module", "macro")]
    if want == "call":
        return [scope for scope in at_run_time if scope.kind not in VALUE_KINDS] or at_run_time
    return [scope for scope in at_run_time if scope.kind in VALUE_KINDS] or at_run_time
