"""The rows that the parser writes about a file and that name binding reads, and how they are packed.

Invariant: a row holds only plain values (numbers, text, None and tuples of them), and offsets count bytes of UTF-8.

To add a kind of row, define a NamedTuple here, list it in `ROW_KINDS`, and hand its rows to `pack_rows` in
`parsing/parse.py`. `PackedRows(Kind, facts.binding)` then reads them. Existing indexes rebuild themselves.

Rows are packed with `marshal`, because importing a faster serializer costs a command more time than it saves.
"""

import marshal
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

# A long expression names its parts by a sign and their offset: `§120` is a call, `¶88` an anonymous function or object.
CALL_SIGN = "§"
LITERAL_SIGN = "¶"


class Package(NamedTuple):
    """The namespace that a file's top level shares with other files. A file has at most one."""

    name: str


class Imported(NamedTuple):
    """One name that an import or export statement brings in. `base.Import` explains the fields that both have."""

    local: str
    module: str
    name: str
    start: int
    line: int
    visible: bool


class ScopeRow(NamedTuple):
    """A definition, anonymous function or object literal.

    A file's first rows belong to its symbols, in the same order. The anonymous ones follow.
    """

    start: int
    end: int
    kind: str
    named: int  # the offset of its name, or its start if it has none
    params: str | None = None  # its parameter list as written
    type: str = ""  # the type that it is declared with, or returns
    value: str = ""  # its value; for a function passed to a call, that call's offset and the argument's position
    owner: str = ""  # the type that it is a member of, if that is defined elsewhere
    receiver: str = ""  # the name that a method gives to its receiver
    marks: tuple[str, ...] = ()  # its decorators as written, and the flags "accessor", "underlying", "wrapped"


class Block(NamedTuple):
    """A range in which names can be declared that do not hold outside it."""

    start: int
    end: int


class Branch(NamedTuple):
    """A range that may not run, but is no scope of its own."""

    start: int
    end: int


class Local(NamedTuple):
    """A declaration that is no symbol: a variable, an assignment, a returned value, a base type or type parameters."""

    start: int
    role: str  # the capture that found it, such as "local", "attribute", "return" or "extends"
    pattern: str  # the name, destructuring pattern or base type as written
    type: str = ""  # the type that it is declared with
    how: str = ""  # the capture of its value, such as "value" or "each"; it means nothing if `value` is empty
    value: str = ""
    delay: int = 0  # it holds from `start + delay` on


class CallSite(NamedTuple):
    """A call as it is written, not yet bound to a definition."""

    start: int  # the offset of the called name
    name: str
    line: int
    receiver: str  # the expression before the name; "" for a bare call
    role: str  # the capture that found it, such as "call", "new" or "macro"
    opens: int  # where its arguments start; 0 if it has no list of them
    length: int  # the length of that list
    arguments: tuple[str, ...] | None  # kept only in languages where they choose among overloads


ROW_KINDS: tuple[type[NamedTuple], ...] = (Package, Imported, ScopeRow, Block, Branch, Local, CallSite)

Row = TypeVar("Row", bound=NamedTuple)


def pack_rows(rows: Mapping[type[NamedTuple], Sequence[NamedTuple]]) -> tuple[bytes, ...]:
    """Return the value of `Facts.binding` for a file's rows of every kind.

    Each kind is packed apart and column by column, since most questions need only a few rows of one kind.
    """
    return tuple(marshal.dumps(tuple(zip(*rows[kind], strict=True))) for kind in ROW_KINDS)


class PackedRows(Generic[Row]):
    """A file's rows of one kind. Only the rows that are asked for are built."""

    def __init__(self, kind: type[Row], binding: tuple[bytes, ...]) -> None:
        self._kind = kind
        self._columns: tuple[tuple[Any, ...], ...] = marshal.loads(binding[ROW_KINDS.index(kind)])

    def __iter__(self) -> Iterator[Row]:
        return map(self._kind._make, zip(*self._columns, strict=True))

    def column(self, field: str) -> Sequence[Any]:
        """Return the value of one field for each row."""
        return self._columns[self._kind._fields.index(field)] if self._columns else ()

    def select(self, *fields: str) -> Iterator[tuple[Any, ...]]:
        """Yield the values of some fields for each row, which is much faster than building the rows."""
        return zip(*map(self.column, fields), strict=True)

    def where(self, field: str, values: Container[Any]) -> list[Row]:
        """Return the rows in which a field has one of these values."""
        positions = [position for position, value in enumerate(self.column(field)) if value in values]
        return [self._kind._make([column[position] for column in self._columns]) for position in positions]
