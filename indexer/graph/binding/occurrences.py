"""Find where names occur in a file, and what stands before them. The index keeps only calls, so this reads the source.

Invariant: a word in a comment, or in the prose of a string, is never an occurrence.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from ...languages.shared.base import Language, text_of
from .types import SEPARATORS

if TYPE_CHECKING:
    from tree_sitter import Node

UNREADABLE = "?"  # stands for a receiver that is missing or too long

_NAME = re.compile(rb"(?<![\w$\x80-\xff])#?[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
_END_OF_NAME = rb"(?![\w$\x80-\xff])"
_ACCESS_OR_ASSIGNMENT = re.compile(rb" *([.\[]|=[^=>])")
_ASSIGNMENT = re.compile(rb" *=[^=>]")
_QUOTED_PATH = re.compile(r"(\\*\w+(::|\\+))*")
_QUOTED_TYPE = re.compile(r"[\w.]+(\[.*\])?( \| [\w.]+)*")  # also matches a name in a list of exports
_MAX_RECEIVER_BYTES = 1000
_MAX_SEPARATOR_BYTES = max(map(len, SEPARATORS))


class Occurrence(NamedTuple):
    """This is one place where a name is written."""

    name: str
    start: int
    line: int
    receiver: str = ""  # the expression before the dot; for a label, what is constructed or called
    is_label: bool = False  # it names a field or parameter that is given a value
    is_quoted: bool = False
    is_type: bool = False
    is_shorthand: bool = False  # it is a field and a variable at once: `{ size }`
    quoted_path: str = ""  # for a quoted name, the module or type that is written before it
    is_assigned: bool = False
    is_used_as_data: bool = False  # a member or index of it follows, or it is given a value


def word_spans(source: bytes, names: set[str], start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each place between two offsets where one of the names stands as a whole word."""
    wanted = {name.encode(errors="replace") for name in names}
    pattern = _NAME
    if len(wanted) == 1:  # searching for the name itself is faster
        (only,) = wanted
        pattern = re.compile(re.escape(only) + _END_OF_NAME)
    for found in pattern.finditer(source, max(start, 0), min(end, len(source))):
        if found.group() in wanted and _NAME.match(source, found.start()):
            yield found.span()


def occurrences(source: bytes, root: Node, rules: Language, spans: list[tuple[int, int]]) -> Iterator[Occurrence]:
    """Yield an occurrence for each of the spans that is a name in the code."""
    for start, end in spans:
        node = root.descendant_for_byte_range(start, end)
        if node is None or not node.is_named or "comment" in node.type:
            continue
        name = source[start:end].decode(errors="replace")
        row, _ = node.start_point
        is_text = "string" in node.type or node.type.endswith(("_text", "_literal"))
        if is_text:
            path = _quoted_path(node, source[node.start_byte : start].decode(errors="replace"), end, rules)
            if path is not None:
                yield Occurrence(name, start, line=row + 1, is_quoted=True, quoted_path=path)
        elif node.byte_range == (start, end):
            receiver, is_label = _receiver_of(node, rules)
            yield Occurrence(
                name,
                start,
                line=row + 1,
                receiver=receiver,
                is_label=is_label,
                is_type="type" in node.type,
                is_shorthand="shorthand" in node.type,
                is_assigned=_ASSIGNMENT.match(source, end) is not None,
                is_used_as_data=is_label or _ACCESS_OR_ASSIGNMENT.match(source, end) is not None,
            )


def _quoted_path(text: Node, before: str, end: int, rules: Language) -> str | None:
    """Return the module or type that stands before a name in a string, or None if that string names no code."""
    if rules.quoted_types:
        if not _QUOTED_TYPE.fullmatch(text_of(text)):
            return None
        return before.removesuffix(".") if before.endswith(".") else ""
    holder = text.parent.parent if text.parent else None
    if holder is None or holder.type not in rules.names_in_strings:
        return None
    if end != text.end_byte or not _QUOTED_PATH.fullmatch(before):
        return None
    if holder.type == "token_tree" and (holder.parent is None or holder.parent.type != "attribute"):
        return None  # the arguments of a macro, not of `#[serde(default = "name")]`
    if "\\" in before:  # such a path starts at the root
        return "\\" + before.strip("\\")
    first = holder.prev_named_sibling
    if "array" in holder.type:  # `[$this, "name"]` or `[Cart::class, "name"]`
        is_pair = first is not None and holder.parent is not None and holder.parent.named_child_count == 2
        return _receiver_text(first) if is_pair else None
    return before.removesuffix("::")


def _receiver_of(node: Node, rules: Language) -> tuple[str, bool]:
    """Return the expression that a name belongs to, or "" for a bare name, and whether the name is a label."""
    parent = node.parent
    while parent and parent.byte_range == node.byte_range and parent.type not in rules.labels:
        node, parent = parent, parent.parent
    opens_labelled = parent and parent.type in rules.labels and parent.start_byte == node.start_byte
    if parent and opens_labelled and parent.child_by_field_name("value") != node:
        argument_list = parent.parent
        return _receiver_text(argument_list.prev_named_sibling if argument_list else None), True
    block = parent.parent if parent and rules.initializers and parent.child_by_field_name("left") == node else None
    if block and block.parent and block.type in rules.initializers:  # `new Item { Done = false }`
        return _receiver_text(block.parent.child_by_field_name("type")), True
    if parent and parent.parent and parent.type in rules.flat_members:
        before = (parent.parent.text or b"")[: parent.start_byte - parent.parent.start_byte]
        return before.decode(errors="replace") if len(before) <= _MAX_RECEIVER_BYTES else UNREADABLE, False
    separator = _previous_sibling(node)
    if separator and _separates_member(separator, rules):
        is_suffix = parent is not None and parent.type.endswith("_suffix")  # a node for the sign and the name together
        receiver = _receiver_text(_previous_sibling(parent if parent and is_suffix else separator))
        is_path = text_of(separator) == rules.static_separator
        return receiver + rules.static_separator if is_path else receiver, False
    return "", False


def _separates_member(node: Node, rules: Language) -> bool:
    """Tell whether a node is a dot or another sign that a member follows."""
    if node.end_byte - node.start_byte > _MAX_SEPARATOR_BYTES:
        return False
    text = text_of(node)
    precedes_return_type = text == "->" and rules.parameter_style == "name: type"
    return text in SEPARATORS and not precedes_return_type


def _previous_sibling(node: Node) -> Node | None:
    """Return the node before this one, skipping comments."""
    before = node.prev_sibling
    while before and before.is_extra:
        before = before.prev_sibling
    return before


def _receiver_text(node: Node | None) -> str:
    return text_of(node) if node and node.end_byte - node.start_byte <= _MAX_RECEIVER_BYTES else UNREADABLE
