"""Decide which definition of a file's old revision became which definition of its new one.

Invariant: each definition of either revision is in exactly one pair.
"""

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...indexer.facts import Symbol
from .file_version import FileVersion
from .model import MOST_RENAME_PAIRS

_LEAST_LIKENESS = 0.7
_FEW_WORDS = 12
_MOST_WITH_SAME_NAME = 20
# Only the opening of a long definition is compared.
_COMPARED_LINES, _COMPARED_CHARACTERS, _COMPARED_WORDS = 60, 4000, 150
_WORD_OR_OPERATOR = re.compile(r"\w+|[^\w\s(){},;:]")


class _Candidate(NamedTuple):
    score: float
    before: Symbol
    after: Symbol


def pair_definitions(old: FileVersion, new: FileVersion) -> Iterator[tuple[Symbol | None, Symbol | None]]:
    """Yields each old definition with its new one, and None in place of one that was added or removed.

    Definitions are matched by name and text first, then by name, and what is left by likeness.
    """
    predecessors = _match_unchanged(old, new)
    taken = set(predecessors.values())
    old_left = [symbol for symbol in old.definitions if symbol not in taken]
    new_left = [symbol for symbol in new.definitions if symbol not in predecessors]
    for _, before, after in sorted(_candidates(old, new, old_left, new_left), key=lambda found: -found.score):
        if before not in taken and after not in predecessors:
            predecessors[after] = before
            taken.add(before)

    yield old.top_level, new.top_level
    for symbol in new.definitions:
        yield predecessors.get(symbol), symbol
    for symbol in old_left:
        if symbol not in taken:
            yield symbol, None


def _match_unchanged(old: FileVersion, new: FileVersion) -> dict[Symbol, Symbol]:
    """Maps new definitions to the old ones with the same name and text. Exact copies are matched in their order."""
    by_content: dict[tuple[str, ...], list[Symbol]] = {}
    for symbol in reversed(old.definitions):
        by_content.setdefault((symbol.qualified, *old.own_lines(symbol)), []).append(symbol)
    predecessors: dict[Symbol, Symbol] = {}
    for symbol in new.definitions:
        if copies := by_content.get((symbol.qualified, *new.own_lines(symbol))):
            predecessors[symbol] = copies.pop()
    return predecessors


def _candidates(
    old: FileVersion, new: FileVersion, old_left: Sequence[Symbol], new_left: Sequence[Symbol]
) -> Iterator[_Candidate]:
    """Yields the possible pairs. Their score is their likeness, plus 1 each for the same qualified and bare name."""
    old_by_name: dict[str, list[Symbol]] = {}
    for symbol in old_left:
        old_by_name.setdefault(symbol.qualified, []).append(symbol)
    seeks_renames = len(old_left) * len(new_left) <= MOST_RENAME_PAIRS
    for after in new_left:
        if same_name := old_by_name.get(after.qualified):
            for before in same_name[:_MOST_WITH_SAME_NAME]:
                likeness = 1.0 if len(same_name) == 1 else _likeness(_words(old, before), _words(new, after))
                yield _candidate(likeness + 1, before, after)
        elif seeks_renames:
            yield from _rename_candidates(old, new, old_left, after)


def _rename_candidates(
    old: FileVersion, new: FileVersion, old_left: Sequence[Symbol], after: Symbol
) -> Iterator[_Candidate]:
    new_words = _words(new, after)
    for before in old_left:
        if before.kind != after.kind:
            continue
        old_words = _words(old, before)
        # A definition of a few words is like any other, so it must also keep its bare name or its position.
        is_short = min(len(old_words), len(new_words)) < _FEW_WORDS
        if is_short and before.name != after.name and before.number != after.number:
            continue
        likeness = _likeness(old_words, new_words)
        if likeness >= _LEAST_LIKENESS:
            yield _candidate(likeness, before, after)


def _candidate(score: float, before: Symbol, after: Symbol) -> _Candidate:
    return _Candidate(score + 1 if before.name == after.name else score, before, after)


def _words(version: FileVersion, symbol: Symbol) -> list[str]:
    """Returns the words and operators at the start of a definition, without its own name."""
    lines = version.lines[symbol.line - 1 : min(symbol.end, symbol.line + _COMPARED_LINES)]
    text = " ".join(lines)[:_COMPARED_CHARACTERS]
    return [word for word in _WORD_OR_OPERATOR.findall(text) if word != symbol.name]


def _likeness(one: list[str], other: list[str]) -> float:
    """Returns how alike two lists of words are, from 0 to 1. It is 0 if a quick bound shows that they are far apart."""
    matcher = difflib.SequenceMatcher(None, one[:_COMPARED_WORDS], other[:_COMPARED_WORDS], autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= _LEAST_LIKENESS else 0.0
