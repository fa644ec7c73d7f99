"""Define the values that a name or an expression can have.

Invariant: values are plain and hashable, so that answers about them can be remembered.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from ...languages.shared.scopes import Scope, ScopedFile
from ...languages.shared.tokens import Parameter, Tokens

# The kind of definition that the position of a name asks for. Modules count as types.
Want = Literal["value", "call", "type", "macro"]

_MAX_OPTIONS = 12  # a value that may be more things than this counts as unknown


class Instance(NamedTuple):
    """This is a value whose type the project defines."""

    type: Scope
    arguments: tuple[Value, ...] = ()  # the type arguments
    is_super: bool = False  # it is written `super`, so only the members of its bases count


class Named(NamedTuple):
    """This is a definition itself, such as a function or class. Overloads and alternatives give it several scopes."""

    scopes: tuple[Scope, ...]
    receiver: Value = None  # the value that it was reached through
    type_bindings: TypeBindings = ()
    written_name: str = ""  # the name that it was reached by, if that is one of its `written_names`


class Foreign(NamedTuple):
    """This is something that a library or the language defines."""

    name: str
    arguments: tuple[Value, ...] = ()  # the type arguments
    receiver: Value = None  # the value that it was reached through


class Module(NamedTuple):
    """This is a file, package or namespace of the project."""

    place: str  # a file's path, a folder's path, or the key of a namespace
    file: ScopedFile  # any file of the same language


class Signature(NamedTuple):
    """This is a function type."""

    parameters: tuple[Parameter, ...]
    returns: Tokens
    scope: Scope  # where its types are written
    type_bindings: TypeBindings


class Shape(NamedTuple):
    """This is an object type without a name, such as `{ router: Router }`."""

    members: Tokens
    scope: Scope  # where it is written


class Store(NamedTuple):
    """This is an object that a library made from the members written in a variable, as `defineStore({…})` does."""

    variable: Scope


class Either(NamedTuple):
    """This is one of several values, and nothing shows which."""

    options: tuple[Value, ...]


class Unbound(NamedTuple):
    """This is a name that the project may define, though nothing shows where."""

    name: str
    is_member: bool
    lacking_type: Scope | None = None  # the receiver's type lacks the member, so only a subtype's can be meant


Value = Instance | Named | Foreign | Module | Signature | Shape | Store | Either | Unbound | None  # None: unknown
TypeBindings = tuple[tuple[str, Value], ...]  # the names of type parameters, each with its value

NULL = Foreign("null")
SOME_LIBRARY_VALUE = Foreign("")  # its type is unknown, but is none of the project's


def options(value: Value) -> tuple[Value, ...]:
    """Return the alternatives of an `Either`, or any other value alone."""
    return value.options if isinstance(value, Either) else (value,)


def either(values: Iterable[Value]) -> Value:
    """Merge alternatives into one value. Null and unknown ones say nothing about members, so they are dropped."""
    distinct = dict.fromkeys(option for value in values for option in options(value))
    known = [value for value in distinct if value and value != NULL and not isinstance(value, Unbound)]
    if not known:
        return next((value for value in distinct if isinstance(value, Unbound)), None)
    if len(known) == 1:
        return known[0]
    return Either(tuple(known)) if len(known) <= _MAX_OPTIONS else None


def type_scope(value: Value) -> Scope | None:
    """Return the definition of a value's type, or None if the value is no `Instance`."""
    return value.type if isinstance(value, Instance) else None
