"""Give a symbol such as `GET /users/:id` or `on saved` to each handler written in place, so that links can end there.

Invariant: such a name holds a space, so no identifier is ever bound to it, and its scope declares nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..facts import Symbol
from ..languages.shared.rows import ScopeRow
from .rows import Offer, RouteRow, Row, spelling
from .terms import HOLE, Term, written

if TYPE_CHECKING:
    from .source import Source

_LONGEST_NAME = 120
_SCOPE_KIND = "handler"


def is_inline_handler(symbol: Symbol) -> bool:
    """Tell whether a symbol stands for an anonymous function that handles a route or a message."""
    first_word, space, _ = symbol.name.partition(" ")
    return symbol.kind == "function" and bool(space) and (first_word == "on" or first_word.isupper())


def with_inline_handlers(source: Source, rows: Sequence[Row]) -> tuple[list[Symbol], list[ScopeRow]] | None:
    """Return the file's symbols and scope rows with those of its inline handlers, or None if it has no such handler."""
    added: dict[int, tuple[Symbol, ScopeRow]] = {}
    for name, line, function in () if source.is_test else _handlers(rows):
        around = source.scoped.scope_at(function.start).origin
        is_named = around.number >= 0 and source.scope_rows[around.number].start >= function.start
        if not is_named and not around.test and function.start not in added:
            added[function.start] = _definition(source, name, line, function.start, around.number)
    if not added:
        return None
    count = len(source.symbols)
    definitions = list(zip(source.symbols, source.scope_rows, strict=False))
    for number, (symbol, row) in enumerate(added.values(), count):
        definitions.append((symbol._replace(number=number), row))
    definitions.sort(key=lambda definition: (definition[1].start, -definition[1].end))
    return _renumbered(definitions), [*(row for _, row in definitions), *source.scope_rows[count:]]


def _handlers(rows: Sequence[Row]) -> Iterator[tuple[str, int, Term]]:
    """Yield the name, the line of the registration and the function of each inline handler."""
    for row in rows:
        if isinstance(row, RouteRow) and row.handler.kind == "function":
            path = written(row.path).replace(HOLE, "*").replace("//", "/")
            yield f"{'|'.join(row.methods) or 'ANY'} {path or '/'}", row.line, row.handler
        elif isinstance(row, Offer) and row.target.kind == "function":
            yield f"on {spelling(row.key)}", row.line, row.target


def _definition(source: Source, name: str, line: int, start: int, parent: int) -> tuple[Symbol, ScopeRow]:
    """Return the symbol and the scope of the function at `start`. The symbol begins with its registration."""
    end = source.function_ends[start]
    own_line = source.line_at(start)
    first_line = min(line, own_line)
    symbol = Symbol(
        path=source.path,
        number=-1,
        name=name[:_LONGEST_NAME],
        qualified=name[:_LONGEST_NAME],
        kind="function",
        parent=parent,
        comment=first_line,
        start=first_line,
        line=own_line,
        head=own_line,
        end=source.line_at(end - 1),
        abstract=False,
        test=False,
    )
    return symbol, ScopeRow(start - 1, end, _SCOPE_KIND, named=start - 1)


def _renumbered(definitions: Sequence[tuple[Symbol, ScopeRow]]) -> list[Symbol]:
    """Number sorted symbols anew. What stood in the definition around a handler's text now stands in the handler."""
    numbers = {symbol.number: number for number, (symbol, _) in enumerate(definitions)}
    symbols: list[Symbol] = []
    open_handlers: list[int] = []
    for number, (symbol, row) in enumerate(definitions):
        while open_handlers and definitions[open_handlers[-1]][1].end <= row.start:
            open_handlers.pop()
        parent = max([numbers.get(symbol.parent, -1), *open_handlers[-1:]])
        symbols.append(symbol._replace(number=number, parent=parent))
        if row.kind == _SCOPE_KIND:
            open_handlers.append(number)
    return symbols
