"""Find the lines on which nodes, signatures and comments start and end.

Invariant: lines count from 1, whereas tree-sitter's rows count from 0.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

# A shebang and an inner doc comment describe the file, not the definition below them. `# %%` starts a cell.
_FILE_COMMENTS = ("#!", "//!", "# %%")


def first_line(node: Node) -> int:
    """Return the line on which a node starts."""
    row, _ = node.start_point
    return row + 1


def last_line(node: Node) -> int:
    """Return the last line that holds text of a node. A line end that closes the node starts no further line."""
    row, column = node.end_point
    if column == 0 and row >= first_line(node):
        return row
    return row + 1


def spans_lines(node: Node) -> bool:
    """Return whether a node holds a line end."""
    start_row, _ = node.start_point
    end_row, _ = node.end_point
    return start_row < end_row


def signature_end(body: Node, source: bytes) -> int:
    """Return the last line of the signature before a body: that of the opening brace, or of the last code before it."""
    if source.startswith(b"{", body.start_byte):
        return first_line(body)
    before = body.prev_sibling
    while before and before.is_extra:
        before = before.prev_sibling
    return last_line(before) if before else first_line(body)


def comment_start(lines: list[str], start: int, markers: tuple[str, ...]) -> int:
    """Return the first line of the comment that ends just above line `start`, or `start` if there is none."""
    while start > 1:
        above = lines[start - 2].strip()
        if above.startswith(markers) and not above.startswith(_FILE_COMMENTS):
            start -= 1
        elif above.endswith("*/") and "//" in markers:
            return _block_comment_start(lines, start - 1) or start
        else:
            break
    return start


def _block_comment_start(lines: list[str], end: int) -> int | None:
    """Return the first line of the `/* */` comment that ends on line `end`, or None if code stands before it."""
    opening = end
    while opening > 1 and "/*" not in lines[opening - 1]:
        opening -= 1
    return opening if lines[opening - 1].lstrip().startswith("/*") else None
