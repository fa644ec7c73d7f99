"""Find in one file the lists that hold some given members.

Invariant: words count as one list only if they have the same position on lines near each other, or share a line.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from .entries import WORD, entries_of, inline_lists, key_of

_WIDEST_GAP = 60  # lines between two members
_MOST_LINES_OF_KEY = 40  # a word that a file has more often is no member of a list there


class Match(NamedTuple):
    """A list that holds some of the members that were sought."""

    lines: dict[str, int]  # of each such member, by key
    position: tuple[int, str] | None  # the indentation and shape of its entries, or None if it stands within a line

    @property
    def start(self) -> int:
        return min(self.lines.values())

    @property
    def end(self) -> int:
        return max(self.lines.values())


class ListedFile:
    """A file's text, in which lists can be sought."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self._folded = key_of(text)
        self._numbers: dict[str, list[int]] = {}

    def lines_with(self, key: str) -> list[int]:
        """Returns the numbers of the first lines that have a word with this key."""
        if key not in self._numbers:
            numbers = self._numbers[key] = []
            number, counted_to = 1, 0
            start = self._folded.find(key)
            while start >= 0 and len(numbers) < _MOST_LINES_OF_KEY:
                number += self._folded.count("\n", counted_to, start)
                counted_to = start
                if key in map(key_of, WORD.findall(self.lines[number - 1])):
                    numbers.append(number)
                line_end = self._folded.find("\n", start)
                start = self._folded.find(key, line_end + 1) if line_end >= 0 else -1
        return self._numbers[key]

    def matches(self, keys: Collection[str]) -> list[Match]:
        """Returns the lists with two or more of `keys`, those with the most first."""
        numbers = sorted({number for key in keys for number in self.lines_with(key)})
        found = [*self._within_lines(numbers, keys), *self._across_lines(numbers, keys)]
        return sorted((match for match in found if len(match.lines) > 1), key=lambda match: -len(match.lines))

    def size_of(self, match: Match) -> int:
        """Counts the members of a list, from the first that was sought to the last."""
        if match.position is None:
            return max(map(len, inline_lists(self.lines[match.start - 1])))
        entries = (entry for line in self.lines[match.start - 1 : match.end] for entry in entries_of(line))
        return len({entry.key for entry in entries if (entry.indent, entry.shape) == match.position})

    def _within_lines(self, numbers: list[int], keys: Collection[str]) -> Iterator[Match]:
        for number in numbers:
            for words in inline_lists(self.lines[number - 1]):
                yield Match({key: number for key in map(key_of, words) if key in keys}, position=None)

    def _across_lines(self, numbers: list[int], keys: Collection[str]) -> Iterator[Match]:
        """Yields the runs of members in one position. A gap, or a member that comes again, starts another list."""
        runs_by_position: defaultdict[tuple[int, str], list[dict[str, int]]] = defaultdict(list)
        for number in numbers:
            for entry in entries_of(self.lines[number - 1]):
                if entry.key in keys:
                    runs = runs_by_position[entry.indent, entry.shape]
                    if not runs or _starts_another_list(runs[-1], entry.key, number):
                        runs.append({})
                    runs[-1][entry.key] = number
        for position, runs in runs_by_position.items():
            yield from (Match(run, position) for run in runs)


def _starts_another_list(run: dict[str, int], key: str, number: int) -> bool:
    first_key = next(iter(run))
    return number - max(run.values()) > _WIDEST_GAP or (key == first_key and len(run) > 1)
