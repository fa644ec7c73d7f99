"""Find where a message is written, although it was pasted with run-time values or is split over several literals."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

_LITERAL = re.compile(r'"(?:[^"\\]|\\.)*(?:"|\\?$)|\'(?:[^\'\\]|\\.)*\'|`[^`]*`?')
_PLACEHOLDER = re.compile(r"\$?\{[^{}]*\}|%[-+#\d.]*(?:\(\w+\))?[a-zA-Z]|\\[nrt]")
_WORD = re.compile(r"[^\W\d]+")
_FEWEST_WORDS = 3


class Found(NamedTuple):
    share: float  # of the message's words
    words: int
    written: int  # how many words the literals on its lines have
    lines: list[int]  # counted from 0

    def is_sure(self, *, quoted: bool) -> bool:
        """Run-time values may be much of a message, but then the rest must be long.

        A few words with no quotation marks may be a topic, unless they are a whole literal.
        """
        if self.words < 5 and not quoted and self.words < self.written:
            return False
        return self.share >= 0.75 or (self.words >= 4 and self.share >= 0.5) or (self.words >= 7 and self.share >= 0.3)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def find_message(message: Sequence[str], lines: Sequence[str]) -> Found | None:
    """Counts the message's words that stand next to each other in the string literals of these lines."""
    written = [
        (word, number)
        for number, line in enumerate(lines)
        for literal in _literals(line[:2000])
        for word in words_of(_PLACEHOLDER.sub(" ", literal))
    ]
    places: dict[tuple[str, str], list[int]] = {}
    for at, pair in enumerate(itertools.pairwise(message)):
        places.setdefault(pair, []).append(at)
    hits = [(number, places[a, b]) for (a, _), (b, number) in itertools.pairwise(written) if (a, b) in places]
    best: Found | None = None
    for start in sorted({number for number, _ in hits}):
        near = [(number, ats) for number, ats in hits if start <= number < start + 12]
        count = len({at + step for _, ats in near for at in ats for step in (0, 1)})
        if count >= min(_FEWEST_WORDS, len(message)) and (best is None or count >= best.words):
            numbers = sorted({number for number, _ in near})
            best = Found(count / len(message), count, sum(number in numbers for _, number in written), numbers)
    return best


def _literals(line: str) -> list[str]:
    """A comment has none. A lone backtick may as well end a template that began on an earlier line."""
    if line.lstrip().startswith(("//", "# ", "* ")):
        return []
    return [line] if line.count("`") % 2 else _LITERAL.findall(line)
