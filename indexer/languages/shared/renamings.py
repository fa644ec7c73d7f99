"""Find the variables that give a name another name, as in `alias = module.name` or `{ name: alias } = module`.

Invariant: only the written text is compared, so a renaming is a lead for binding to check, not a proven alias.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...facts import Symbol
from .rows import CALL_SIGN, Local, PackedRows, ScopeRow
from .tokens import Notation, bindings, tokenize


class Renaming(NamedTuple):
    """A variable whose value is written as another name."""

    alias: str  # the variable's name
    value: str
    start: int
    is_shared: bool  # whether other files can use it, because it is a symbol or an attribute


def renaming_symbols(symbols: list[Symbol], scopes: PackedRows[ScopeRow]) -> Iterator[tuple[str, Renaming]]:
    """Yield the symbols whose value ends in a name other than their own, each after that name."""
    for symbol, (start, value) in zip(symbols, scopes.select("start", "value"), strict=False):
        if value and symbol.name != (name := _last_name(value)):
            yield name, Renaming(symbol.name, value, start, is_shared=True)


def renaming_locals(locals_: PackedRows[Local], notation: Notation) -> Iterator[tuple[str, Renaming]]:
    """Yield the local variables and attributes whose value ends in a name, each after that name."""
    for start, role, pattern, value in locals_.select("start", "role", "pattern", "value"):
        if pattern.startswith("{"):  # `{ name: alias } = value`
            for alias, steps in bindings(tokenize(pattern, notation)):
                if len(steps) == 1:
                    name = str(steps[0])
                    yield name, Renaming(alias, f"{value}.{name}", start, is_shared=False)
        elif value and value[-1] not in ")]}" and pattern.isidentifier():
            yield _last_name(value), Renaming(pattern, value, start, is_shared=role == "attribute")


def wrappings(
    name: str, symbols: list[Symbol], scopes: PackedRows[ScopeRow], locals_: PackedRows[Local], default_export: str
) -> list[Renaming]:
    """Return the variables whose value is a call with an argument that ends in a name, or that loads a module."""
    is_default = name == default_export
    word = "import(" if is_default else name
    argument = re.compile(r"\bimport\(" if is_default else rf"[(.]\s*{re.escape(name)}\s*[,)}}]")
    found: list[Renaming] = []
    for symbol, (start, value) in zip(symbols, scopes.select("start", "value"), strict=False):
        hides_its_arguments = bool(default_export) and value.startswith(CALL_SIGN)
        if symbol.kind != "field" and (hides_its_arguments or (word in value and argument.search(value))):
            found.append(Renaming(symbol.name, value, start, is_shared=True))
    for start, pattern, value in locals_.select("start", "pattern", "value"):
        if word in value and pattern.isidentifier() and argument.search(value):
            found.append(Renaming(pattern, value, start, is_shared=False))
    return found


def _last_name(expression: str) -> str:
    """Return what follows the last `.` or `::` of an expression."""
    return expression.rsplit(".", 1)[-1].rsplit("::", 1)[-1]
