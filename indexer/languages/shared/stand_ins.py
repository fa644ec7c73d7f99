"""Ranges of text that pose as nodes, for what a grammar has no node for.

Invariant: a stand-in has the attributes that the parser reads of a node, and no others.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from tree_sitter import Node

    from .base import Captures, Match

_Point = tuple[int, int]  # a row and a column
_LONGEST_TEXT = 1000  # bytes that a stand-in keeps of its own text
_FIRST_NUMBER = 2000


class _TextRange:
    type = ""
    child_count = 0
    parent = None
    prev_sibling = None
    is_extra = False

    def __init__(self, start: int, end: int, start_point: _Point, end_point: _Point) -> None:
        self.start_byte = start
        self.end_byte = end
        self.byte_range = (start, end)
        self.start_point = start_point
        self.end_point = end_point
        self.id = hash(self.byte_range)
        self.named_children: Sequence[Node] = ()
        self.text = b""


def stretch(first: Node, last: Node) -> Node:
    """Return a stand-in node for the text from one node to another."""
    if first is last:
        return first
    return cast("Node", _TextRange(first.start_byte, last.end_byte, first.start_point, last.end_point))


def argument_list(first: Node, last: Node, arguments: Sequence[Node]) -> Node:
    """Return a stand-in for the text from one node to another, to capture as the `@args` with these arguments."""
    node = _TextRange(first.start_byte, last.end_byte, first.start_point, last.end_point)
    node.named_children = arguments
    return cast("Node", node)


def pieces(node: Node, pattern: bytes) -> Iterator[Node]:
    """Yield a stand-in node for each match of a pattern, within one line, in a node that has no children."""
    line_start = node.start_byte
    first_row, _ = node.start_point
    for row, line in enumerate((node.text or b"").split(b"\n"), first_row):
        point = (row, 1)  # of a column, the parser only asks whether it is 0
        for found in re.finditer(pattern, line):
            yield cast("Node", _TextRange(line_start + found.start(), line_start + found.end(), point, point))
        line_start += len(line) + 1


class Ranges:
    """Makes stand-in nodes for any range of one file."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self._line_starts = [0, *(found.end() for found in re.finditer(rb"\n", source))]

    def node(self, start: int, end: int) -> Node:
        """Return a stand-in for the bytes between two offsets."""
        node = _TextRange(start, end, self._point(start), self._point(end))
        node.text = self.source[start : min(end, start + _LONGEST_TEXT)]
        return cast("Node", node)

    def captures(self, spans: dict[str, tuple[int, int]]) -> Captures:
        """Return a capture for each range that is not empty, such as that of a group that did not match."""
        return {name: [self.node(start, end)] for name, (start, end) in spans.items() if start < end}

    def named(self, kind: str, name: str, start: int, end: int) -> Captures:
        """Return the captures of a definition whose name is not written in the parsed text."""
        given = _TextRange(start, start, self._point(start), self._point(start))
        given.text = name.encode(errors="replace")
        node = cast("Node", given)
        return {f"def.{kind}": [self.node(start, end)], "name": [node], "given_name": [node]}

    def _point(self, offset: int) -> _Point:
        row = bisect_right(self._line_starts, offset) - 1
        return row, offset - self._line_starts[row]


def numbered(found: Iterable[Captures]) -> list[Match]:
    """Return matches that no query made. Those with the same captures get one number, which no pattern has."""
    numbers: dict[frozenset[str], int] = {}
    return [(numbers.setdefault(frozenset(captures), _FIRST_NUMBER + len(numbers)), captures) for captures in found]
