"""Choose which lines of a definition to show. Structure is read from indentation, alike in every language."""

import functools
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from ...indexer.facts import Symbol
from ...indexer.languages import is_code
from ...indexer.parsing.chunks import prose_lines
from ...indexer.storage.view import Chunk, View
from ...indexer.text.words import terms
from ..packing.quote import lines_of
from .search import Matches

_STATEMENT_LINES = 3
_CONDITIONS = 2
_SENTENCE = re.compile(r"""["'`][^"'` ]*+ [^"'` ]*+ [^"'`]*+["'`]""")
_CALL = re.compile(r"\((?<=\w\()")
_METHOD_CALL = re.compile(r"[.:>]\w+\(")


def code_lines(view: View, chunk: Chunk, owner: Symbol | None) -> list[int]:
    """A chunk without its comments: they are matched on, but seldom worth their tokens."""
    # A chunk may begin inside a comment, and only the whole definition tells.
    first = owner.comment if owner and chunk.start - owner.comment < 200 else chunk.start
    lines = lines_of(view, chunk.path)[first - 1 : chunk.end]
    hidden = prose_lines(lines) if is_code(view.files[chunk.path].language) else [not line.strip() for line in lines]
    return [number for number, prose in enumerate(hidden, first) if not prose and number >= chunk.start]


def weigh_lines(
    lines: Sequence[str], code: Sequence[int], matches: Matches, leads: Mapping[int, float]
) -> dict[int, float]:
    """Each line's share of what they all tell, the greatest first. `leads` is the likelihood of what a line calls."""
    near = {*code, *(number - 1 for number in code if number > 1)}
    said = {number: math.sqrt(matches.share(_read(lines[number - 1][:400])[0])) for number in near}
    odds: dict[int, float] = {}
    for number in code:
        nearby = max(said.get(number - 1, 0), said.get(number + 1, 0))  # a comment above may say it better
        lead = (1 + 100 * leads.get(number, 0)) ** 0.4
        odds[number] = _read(lines[number - 1][:400])[1] * math.exp(2 * said[number] + nearby) * lead
    total = sum(odds.values())
    return {number: odds[number] / total for number in sorted(odds, key=lambda number: -odds[number])}


@functools.lru_cache(maxsize=30_000)
def _read(line: str) -> tuple[list[str], float]:
    """Its terms, and its odds whatever the question. Logging and the wording of errors tell little."""
    text = line.strip()
    acts = bool(_CALL.search(text)) + bool(_METHOD_CALL.search(text)) + ("= " in text)
    return terms(text), min(80, len(text) + 1) ** 1.5 * math.exp(0.5 * acts - 2.5 * bool(_SENTENCE.search(text)))


def in_context(lines: Sequence[str], wanted: Iterable[int], owner: Symbol | None, code: Collection[int]) -> set[int]:
    """These lines, each with the rest of its statement and the conditions around it, under the signature."""
    top, end = (owner.head, owner.end) if owner else (0, len(lines))
    outermost = next((_indent(line) for line in lines[top : top + 5] if line.strip()), 0) if owner else 0
    keep: set[int] = set()
    for number in wanted:
        keep.update(_statement(lines, number, end))
        depth, left = _indent(lines[number - 1]), _CONDITIONS
        for above in range(number - 1, max(top, number - 300), -1):
            line = lines[above - 1]
            if not left or depth <= outermost:
                break
            if _indent(line) < depth and line.strip():
                keep.add(above)
                # The end of a condition that runs over several lines: its beginning has the same depth.
                depth, left = _indent(line) + line.lstrip().startswith((")", "]")), left - 1
    return {number for number in keep if number in code}.union(signature_lines(owner)[:1])


def signature_lines(owner: Symbol | None) -> range:
    return range(owner.line, min(owner.head, owner.line + 5) + 1) if owner else range(0)


def _statement(lines: Sequence[str], number: int, end: int) -> range:
    """A line with those that continue it; if it opens a short block, with that too."""
    depth, last = _indent(lines[number - 1]), number
    while last < end and lines[last].strip() and _indent(lines[last]) > depth:
        last += 1
        if last - number > _STATEMENT_LINES:
            return range(number, number + 1)
    return range(number, last + 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
