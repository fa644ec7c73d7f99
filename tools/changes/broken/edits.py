"""What the checks for broken uses share: the record of a break, and the questions that they ask about a change.

Invariant: a `Place` and a `Break` are lines of the new revision.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ....indexer.facts import TYPE_KINDS, Snapshot, Symbol, file_symbol
from ....indexer.graph.graph import Edge
from ...packing.quote import lines_of, owner_of, title
from ..file_version import FileVersion
from ..model import ChangedFile, Comparison, Line

# Code that expects a failure or guards against one, on or just above a line.
_EXPECTS_FAILURE = re.compile(r"[Rr]aises|@ts-(expect-error|ignore)|type: ignore|hasattr|suppress\(|#\[cfg\(")
_CATCHES_FAILURE = re.compile(r"except\b.*\b(Import|ModuleNotFound|Attribute|Name|Type)Error")
_LINES_ABOVE, _LINES_BELOW = 2, 4


class Break(NamedTuple):
    """A line that a change has broken, or may have."""

    cause: Symbol
    what: str  # what happened to the cause
    path: str
    line: int
    sure: bool
    edge: Edge

    @property
    def reason(self) -> str:
        """Names the cause and what happened to it, as in "Cart.total removed"."""
        return f"{title(self.cause) or self.cause.path} {self.what}"


class Place(NamedTuple):
    """Where a line of the old revision stands in the new one."""

    path: str
    line: int
    unchanged: bool  # the change did not touch the line


class Edits:
    """Both revisions, with the lines that were added to and removed from each file."""

    def __init__(self, sides: Comparison, files: Sequence[ChangedFile]) -> None:
        self.old, self.new = sides.old, sides.new
        self.new_graph, self.old_graph = sides.graph, sides.old_graph
        self.added = {file.path: file.lines("+") for file in files}
        self._removed = {file.path: file.lines("-") for file in files}
        self._new_paths = {pair.old: pair.new for pair in sides.pairs if pair.old}
        self._old_paths = {pair.new: pair.old for pair in sides.pairs if pair.new}
        self._new_edges = cache(sides.graph.edges)

    def added_to(self, path: str | None) -> list[Line]:
        return self.added.get(path or "", [])

    def type_before(self, type_: Symbol) -> Symbol | None:
        """Returns a type as the old revision had it, or None if it is new."""
        symbols = self.old.facts(self._old_paths.get(type_.path, type_.path) or "").symbols
        return next((old for old in symbols if old.qualified == type_.qualified and old.kind in TYPE_KINDS), None)

    def new_edges_on(self, place: Place) -> list[Edge]:
        return [edge for edge in self._new_edges(place.path) if edge.line == place.line]

    def places_now(self, edge: Edge, name_pattern: re.Pattern[str] | None = None) -> list[Place]:
        """Returns where the line of an old edge stands in the new revision.

        If a call's line was edited, the added lines of the same definition that call `name_pattern` stand in for it.
        """
        old_path = edge.origin.path
        if old_path not in self._new_paths:
            return [Place(old_path, edge.line, unchanged=True)]
        path = self._new_paths[old_path]
        if path is None:
            return []
        old_text = text_of_line(self.old, old_path, edge.line)
        lines = lines_of(self.new, path)
        numbers = self._lines_to_search(edge.origin, path, old_text)
        added = {line.number for line in self.added_to(path)}
        was_compared = path in self.added
        same = [
            Place(path, number, unchanged=was_compared and number not in added)
            for number in numbers
            if lines[number - 1].strip() == old_text.strip()
        ]
        if same or not name_pattern or edge.kind != "calls":
            return same
        call = re.compile(rf"{name_pattern.pattern}\(")
        edited = [number for number in numbers if number in added and call.search(lines[number - 1])]
        return [Place(path, number, unchanged=False) for number in edited]

    def _lines_to_search(self, user: Symbol, path: str, old_text: str) -> list[int]:
        """Returns the lines that a user of the old revision has now. For the top level, only exact copies count."""
        if user.number < 0:
            lines = enumerate(lines_of(self.new, path), 1)
            return [number for number, text in lines if text == old_text and not owner_of(self.new, path, number)]
        successors = [symbol for symbol in self.new.facts(path).symbols if symbol.qualified == user.qualified]
        # In a half-written file, a definition that is never closed may end past the last line.
        last = len(lines_of(self.new, path))
        return sorted({number for symbol in successors for number in range(symbol.start, min(symbol.end, last) + 1)})

    def receiver_may_have_changed(self, member: Symbol, path: str) -> bool:
        """Tells whether another file lost a line that named a member's type, so that it may use another type now."""
        owners = member.qualified.split(".")[:-1]
        if not owners or not owners[-1] or path == member.path:
            return False
        return any(owners[-1] in line.text for line in self._removed.get(path, ()))

    def break_at(self, path: str, line: int, cause: Symbol, what: str, *, sure: bool, kind: str = "uses") -> Break:
        """Returns the break of a line that has no edge. It is not sure if the code there expects to fail."""
        edge = Edge(kind, owner_of(self.new, path, line) or file_symbol(path), line, cause, certain=True)
        return Break(cause, what, path, line, sure and not self.expects_failure(path, line), edge)

    def has_syntax_error(self, path: str) -> bool:
        """Tells whether the parser may have missed some of what a file now holds."""
        version = FileVersion(self.new, path, as_text=False)
        return bool(version.language) and version.syntax_root.has_error

    def expects_failure(self, path: str, line: int) -> bool:
        """Tells whether the code around a line expects it to fail, or catches the failure."""
        lines = lines_of(self.new, path)
        up_to_it = lines[max(0, line - 1 - _LINES_ABOVE) : line]
        below = lines[line : line + _LINES_BELOW]
        is_announced = any(_EXPECTS_FAILURE.search(text) for text in up_to_it)
        return is_announced or any(_CATCHES_FAILURE.search(text) for text in below)


def text_of_line(snapshot: Snapshot, path: str, number: int) -> str:
    """Returns a line of a file, or "" past its end, which the parser may name in a half-written file."""
    lines = lines_of(snapshot, path)
    return lines[number - 1] if number <= len(lines) else ""
