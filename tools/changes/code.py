"""Read lines as code, so that two versions can be compared without their comments and layout.

Invariant: versions with equal tokens have equal syntax trees on those lines.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from tree_sitter import Node

from ...indexer.facts import Symbol

_BODY = ("{body}", "", 0)


def tokens(root: Node, numbers: Sequence[int]) -> list[tuple[str, str, int]]:
    """The code on these lines, each token with its place in the tree, which is what indentation can change."""
    found: list[tuple[str, str, int]] = []
    stack = [(root, "", 0, False)]
    while stack:
        node, around, depth, is_body = stack.pop()
        at = bisect_left(numbers, _first_line(node))
        if at == len(numbers) or numbers[at] > _last_line(node) or "comment" in node.type:
            continue
        found += [_BODY] * (is_body and numbers[at] == _first_line(node))
        if node.child_count and not ("string" in node.type or "literal" in node.type):
            children, body = node.children, node.child_by_field_name("body")
            first = bisect_left(children, numbers[at], key=_last_line)
            end = bisect_right(children, numbers[-1], key=_first_line)
            stack += (
                (children[n], node.type, depth + 1, children[n] == body)
                for n in reversed(range(first, end))
                if not _is_trailing_comma(node, *children[n : n + 2])
            )
        elif not _is_layout(text := (node.text or b"").decode(errors="replace"), around):
            found.append((re.sub(r"^'(.*)'$", r'"\1"', text), f"{node.type} {around}", depth))
    return found


def opening(root: Node, symbol: Symbol) -> list[str]:
    """A definition's tokens up to its body."""
    texts = [token[0] for token in tokens(root, range(symbol.start, symbol.head + 1))]
    named = texts.index(symbol.name) if symbol.name in texts else 0
    return texts[: texts.index(_BODY[0], named)] if _BODY[0] in texts[named:] else texts


def _first_line(node: Node) -> int:
    return node.start_point[0] + 1


def _last_line(node: Node) -> int:
    return node.end_point[0] + 1


def _is_trailing_comma(parent: Node, node: Node, following: Node | None = None) -> bool:
    return node.type == "," and parent.type != "subscript" and (not following or following.type in (")", "]", "}", ">"))


def _is_layout(text: str, around: str) -> bool:
    """A semicolon that ends a statement, or a docstring."""
    if text == ";":
        return not around.startswith("for")
    return text.lstrip("r").startswith(('"""', "'''")) and around in ("expression_statement", "block", "module")
