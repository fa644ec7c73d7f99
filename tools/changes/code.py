"""Read lines as code, so that two versions can be compared without their comments and layout.

Invariant: versions with equal tokens have equal syntax trees on those lines.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from ...indexer.facts import Symbol

_SINGLE_QUOTED = re.compile(r"^'(.*)'$")
_CLOSING_BRACKETS = (")", "]", "}", ">")


class Token(NamedTuple):
    """A piece of code with its place in the syntax tree, which is what a change of indentation can alter."""

    text: str
    node_type: str
    parent_type: str
    depth: int


_BODY_START = Token(text="{body}", node_type="", parent_type="", depth=0)


def tokens(root: Node, line_numbers: Sequence[int]) -> list[Token]:
    """Returns the code on these lines, which must be sorted, without comments, docstrings and optional punctuation."""
    found: list[Token] = []
    stack = [(root, "", 0, False)]
    while stack:
        node, parent_type, depth, is_body = stack.pop()
        index = bisect_left(line_numbers, _first_line(node))
        is_on_the_lines = index < len(line_numbers) and line_numbers[index] <= _last_line(node)
        if not is_on_the_lines or "comment" in node.type:
            continue
        if is_body and line_numbers[index] == _first_line(node):
            found.append(_BODY_START)
        is_literal = "string" in node.type or "literal" in node.type
        if node.child_count and not is_literal:
            body = node.child_by_field_name("body")
            for child in _children_backwards(node, line_numbers[index], line_numbers[-1]):
                stack.append((child, node.type, depth + 1, child == body))
            continue
        text = (node.text or b"").decode(errors="replace")
        if not _is_layout(text, parent_type):
            found.append(Token(_SINGLE_QUOTED.sub(r'"\1"', text), node.type, parent_type, depth))
    return found


def signature_tokens(root: Node, symbol: Symbol) -> list[str]:
    """Returns the text of a definition's tokens up to its body."""
    texts = [token.text for token in tokens(root, range(symbol.start, symbol.head + 1))]
    # A decorator's arguments may hold a body of their own, so the search starts at the name.
    name_index = texts.index(symbol.name) if symbol.name in texts else 0
    if _BODY_START.text in texts[name_index:]:
        return texts[: texts.index(_BODY_START.text, name_index)]
    return texts


def _children_backwards(node: Node, first_line: int, last_line: int) -> Iterator[Node]:
    """Yields the children that touch a range of lines, from last to first, without a trailing comma."""
    children = node.children
    start = bisect_left(children, first_line, key=_last_line)
    end = bisect_right(children, last_line, key=_first_line)
    for index in reversed(range(start, end)):
        if not _is_trailing_comma(node, children, index):
            yield children[index]


def _first_line(node: Node) -> int:
    row, _ = node.start_point
    return row + 1


def _last_line(node: Node) -> int:
    row, _ = node.end_point
    return row + 1


def _is_trailing_comma(parent: Node, children: Sequence[Node], index: int) -> bool:
    # In a subscript the comma has a meaning: `a[1,]` is not `a[1]`.
    if children[index].type != "," or parent.type == "subscript":
        return False
    return index + 1 == len(children) or children[index + 1].type in _CLOSING_BRACKETS


def _is_layout(text: str, parent_type: str) -> bool:
    """Tells whether a token is a semicolon that ends a statement, or a docstring."""
    if text == ";":
        return not parent_type.startswith("for")
    is_triple_quoted = text.lstrip("r").startswith(('"""', "'''"))
    return is_triple_quoted and parent_type in ("expression_statement", "block", "module")
