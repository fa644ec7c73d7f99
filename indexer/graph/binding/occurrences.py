"""Finds the places where names stand in a file, with what stands before them. The index keeps only calls.

Invariant: comments and prose in strings are never occurrences.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ...languages.shared.base import Language, text_of
from .types import SEPARATORS

if TYPE_CHECKING:
    from tree_sitter import Node

_NAME = re.compile(rb"(?<![\w$\x80-\xff])#?[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
_OPENS = re.compile(rb" *([.\[]|=[^=>])")
_LONGEST_RECEIVER = 1000


class Occurrence(NamedTuple):
    name: str
    start: int
    line: int
    receiver: str = ""  # the expression before the dot; for a label, what is constructed or called
    label: bool = False  # it names a field or parameter that is given a value
    quoted: bool = False
    is_type: bool = False
    shorthand: bool = False  # it is a field and a variable at once: `{ size }`
    opened: bool = False  # a member or index of it follows, or it is given a value


def places(source: bytes, names: set[str], start: int, end: int) -> Iterator[tuple[int, int]]:
    """Where these names stand as whole words between two offsets."""
    wanted = {name.encode(errors="replace") for name in names}
    pattern = _NAME if len(wanted) != 1 else re.compile(re.escape(min(wanted)) + rb"(?![\w$\x80-\xff])")
    for found in pattern.finditer(source, max(start, 0), min(end, len(source))):
        if found[0] in wanted and _NAME.match(source, found.start()):
            yield found.span()


def occurrences(source: bytes, root: Node, rules: Language, spans: list[tuple[int, int]]) -> Iterator[Occurrence]:
    for start, end in spans:
        name, node = source[start:end].decode(errors="replace"), root.descendant_for_byte_range(start, end)
        if node is None or not node.is_named or "comment" in node.type:
            continue
        line = node.start_point[0] + 1
        if "string" in node.type or node.type.endswith(("_text", "_literal", "_pattern_text")):
            # A quoted type, or a name in a list of exports; never a sentence.
            if rules.quoted_types and re.fullmatch(r"[\w.]+(\[.*\])?( \| [\w.]+)*", text_of(node)):
                yield Occurrence(name, start, line, quoted=True)
        elif node.byte_range == (start, end):
            receiver, label = _before(node, rules)
            shorthand, opened = "shorthand" in node.type, label or _OPENS.match(source, end) is not None
            yield Occurrence(name, start, line, receiver, label, False, "type" in node.type, shorthand, opened)


def _before(node: Node, rules: Language) -> tuple[str, bool]:
    while (parent := node.parent) and parent.byte_range == node.byte_range and parent.type not in rules.labels:
        node = parent
    if parent and parent.type in rules.labels and parent.start_byte == node.start_byte:
        holder = parent.parent
        return _expression(holder.prev_named_sibling if holder else None), True
    dot = _previous(node)
    if dot is None or dot.end_byte - dot.start_byte > 2 or text_of(dot) not in SEPARATORS:
        return "", False
    if text_of(dot) == "->" and rules.parameter_style == "name: type":  # a return type follows
        return "", False
    return _expression(_previous(dot)), False


def _previous(node: Node) -> Node | None:
    before = node.prev_sibling
    while before and before.is_extra:
        before = before.prev_sibling
    return before


def _expression(node: Node | None) -> str:
    return text_of(node) if node and node.end_byte - node.start_byte <= _LONGEST_RECEIVER else "?"
