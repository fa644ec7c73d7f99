"""Choose which lines of a definition to show. Structure is read from indentation and brackets, alike in every language."""

from collections.abc import Iterable, Sequence

from ...indexer.chunks import prose_lines
from ...indexer.facts import Symbol
from ...indexer.languages import is_code
from ...indexer.view import Chunk, View
from ..quote import lines_of

_STATEMENT_LINES = 6
_SIGNATURE_LINES = 6


def code_lines(view: View, chunk: Chunk, owner: Symbol | None) -> list[int]:
    """A chunk without its comments: they are matched on, but seldom worth their tokens."""
    # A chunk may begin inside a comment, and only the whole definition tells.
    first = owner.comment if owner and chunk.start - owner.comment < 200 else chunk.start
    lines = lines_of(view, chunk.path)[first - 1 : chunk.end]
    if is_code(view.files[chunk.path].language):
        hidden = prose_lines(lines)
    else:
        hidden = [not line.strip() for line in lines]
    return [number for number, prose in enumerate(hidden, first) if not prose and number >= chunk.start]


def in_context(lines: Sequence[str], wanted: Iterable[int], owner: Symbol | None) -> set[int]:
    """These lines, each with the rest of its statement and the conditions around it, under the signature."""
    top, end = (owner.head, owner.end) if owner else (0, len(lines))
    keep = set(signature_lines(owner))
    for number in wanted:
        keep.update(_statement(lines, number, end))
        depth = _indent(lines[number - 1])
        for above in range(number - 1, max(top, number - 300), -1):
            line = lines[above - 1]
            if depth and line.strip() and _indent(line) < depth:
                keep.add(above)
                # The end of a condition that runs over several lines: its beginning has the same depth.
                depth = _indent(line) + line.lstrip().startswith((")", "]"))
    return keep


def signature_lines(owner: Symbol | None) -> range:
    return range(owner.line, min(owner.head, owner.line + _SIGNATURE_LINES - 1) + 1) if owner else range(0)


def _statement(lines: Sequence[str], number: int, end: int) -> range:
    """A line with those that continue it; if it opens a short block, with that too."""
    depth, last = _indent(lines[number - 1]), number
    while last < end and lines[last].strip() and _indent(lines[last]) > depth:
        last += 1
        if last - number >= _STATEMENT_LINES:
            return range(number, number + 2)
    return range(number, last + 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
