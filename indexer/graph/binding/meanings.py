"""The values that a name or expression can have.

Invariant: they are plain and hashable, so that answers about them can be remembered.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ...languages.shared.scopes import Scope, ScopedFile
from ...languages.shared.tokens import Parameter, Tokens


class Instance(NamedTuple):
    """A value of a type of the project."""

    type: Scope
    arguments: tuple[Value, ...] = ()
    inherited: bool = False  # `super`: only the members of its bases


class Named(NamedTuple):
    """Definitions of one name: several if they are overloads or alternatives."""

    scopes: tuple[Scope, ...]
    receiver: Value = None  # what it was reached through
    bound: Bound = ()


class Foreign(NamedTuple):
    """Something that a library or the language defines."""

    name: str
    arguments: tuple[Value, ...] = ()
    receiver: Value = None


class Module(NamedTuple):
    place: str
    file: ScopedFile  # any file of the same language


class Signature(NamedTuple):
    """A function type, with the scope that its types are written in."""

    parameters: tuple[Parameter, ...]
    returns: Tokens
    scope: Scope
    bound: Bound


class Shape(NamedTuple):
    """An object type without a name: `{ router: Router }`."""

    members: Tokens
    scope: Scope


class Either(NamedTuple):
    options: tuple[Value, ...]


class Unbound(NamedTuple):
    """A name that the project may define, though nothing shows where."""

    name: str
    member: bool
    below: Scope | None = None  # the receiver's type lacks it, so only a subtype's member can be meant


Value = Instance | Named | Foreign | Module | Signature | Shape | Either | Unbound | None  # None: nothing is known
Bound = tuple[tuple[str, Value], ...]  # type parameters and their values

NULL = Foreign("null")


def options(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Either) else (value,)


def either(values: Iterable[Value]) -> Value:
    """One of several values. Null and unknown ones say nothing about members, so they are dropped."""
    known = dict.fromkeys(option for value in values for option in options(value))
    kept = [value for value in known if value and value != NULL and not isinstance(value, Unbound)]
    if len(kept) > 1:
        return Either(tuple(kept)) if len(kept) <= 12 else None
    return kept[0] if kept else next((value for value in known if isinstance(value, Unbound)), None)
