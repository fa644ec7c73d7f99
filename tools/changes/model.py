"""The records that the steps of `detect_changes` hand to each other.

Invariant: line numbers are those of the new revision, even for removed lines.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, Symbol, file_symbol
from ...indexer.graph.graph import Graph
from ...indexer.revisions.overlay import Revision

MOST_RENAME_PAIRS = 2500  # of a removed and an added file or definition, compared to find a rename
COSMETIC = "comments or formatting"
KINDS_WITHOUT_USERS = ("file", "impl", "test", "module")
_BY_SEVERITY = ("signature", "renamed", "removed", "body", "value", "added", COSMETIC)
_INTERFACE_CHANGES = ("signature", "renamed", "removed")


class Pair(NamedTuple):
    """The old and new path of a file that differs. One of them is None if the file was added or deleted."""

    old: str | None
    new: str | None
    note: str = ""  # why its text is not compared

    @property
    def path(self) -> str:
        return self.new or self.old or ""


@dataclass
class Comparison:
    """The two states of the tree that are compared, and the files in which they differ."""

    label: str  # how the reply names the comparison
    old: Revision
    new: Revision
    graph: Graph  # of `new`
    pairs: list[Pair]
    history: str = "HEAD"  # the last commit before the change

    @cached_property
    def old_graph(self) -> Graph:
        return Graph(self.old)


class Line(NamedTuple):
    """One line of a diff."""

    sign: str  # " ", "+" or "-"
    number: int  # in the new file; for "-", that of the line which now stands in its place
    text: str


class Change(NamedTuple):
    """What happened to one definition, or to a file's top level."""

    what: str  # one of _BY_SEVERITY
    old: Symbol | None
    new: Symbol | None
    lines: list[Line]  # its own: without those of the definitions inside it

    @property
    def symbol(self) -> Symbol:
        return self.new or self.old or file_symbol("")

    @property
    def alters_interface(self) -> bool:
        """Tells whether the definition's users may have to be edited too."""
        return self.what in _INTERFACE_CHANGES

    @property
    def fate(self) -> str:
        """Says what became of the old name of a definition that was removed or renamed."""
        return f"renamed to {self.new.name}" if self.new else "removed"

    @property
    def rank(self) -> tuple[bool, bool, bool, int]:
        """Sorts the most important change first: a function before a type or value, and those before the top level."""
        kind = self.symbol.kind
        return self.what == COSMETIC, kind not in CALLABLE_KINDS, kind == "file", _BY_SEVERITY.index(self.what)


@dataclass
class ChangedFile:
    """A file that differs, with what happened to its definitions."""

    pair: Pair
    changes: list[Change] = field(default_factory=list[Change])
    minor: str = ""  # why it gets only one line in the reply, such as "generated"
    unparsed: bool = False  # it is code, but was compared as text
    nested_changes: list[Change] = field(default_factory=list[Change])  # to the interfaces of functions in functions
    conflict: int = 0  # the line of its first unresolved merge conflict, if any
    syntax_error: bool = False  # it parsed without an error before the change, and no longer does

    @property
    def path(self) -> str:
        return self.pair.path

    @property
    def real_changes(self) -> list[Change]:
        """Returns the changes to more than comments and formatting."""
        return [change for change in self.changes if change.what != COSMETIC]

    def lines(self, sign: str) -> list[Line]:
        """Returns the added ("+") or removed ("-") lines of the changes that are not cosmetic."""
        return [line for change in self.real_changes for line in change.lines if line.sign == sign]

    def outermost_changes(self) -> list[Change]:
        """Returns the real changes, without the members of what was added or removed whole."""
        changes = self.real_changes
        whole = {(change.what, change.symbol.number) for change in changes if change.what in ("added", "removed")}
        return [change for change in changes if (change.what, change.symbol.parent) not in whole]
