"""Reasons to look at a file, gathered as named signals. Both the search for tests and for related files use these.

Invariant: a lead's reason states a fact that can be checked. Its strength only orders the leads.
"""

import functools
import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...indexer.facts import Snapshot
from ...indexer.graph.graph import Edge
from ...indexer.revisions.history import Commit
from ...indexer.text.words import terms

COMMON = 1000  # files; binding a name that stands in more would take seconds
_HALF_LIFE = 400  # commits
_DOUBT = 0.5  # commits added to each file's count, so that one in one is no certainty
_RARE = 12  # files
_NAMED_BY_FOLDER = frozenset({"index", "mod", "__init__", "lib", "main", "tests", "test"})
_TEST_WORDS = frozenset(terms("test spec"))


class Signal(NamedTuple):
    strength: float  # from 0 to about 1
    reason: str  # "" if it is not worth saying
    line: int = 0  # that the reason is about


@dataclass
class Lead:
    path: str
    signals: dict[str, Signal] = field(default_factory=dict[str, Signal])
    edges: list[Edge] = field(default_factory=list[Edge])  # its own uses of what was asked about
    score: float = 0.0

    def reasons(self, most: int, *but: str) -> list[Signal]:
        return [signal for name, signal in self.signals.items() if signal.reason and name not in but][:most]

    def told(self, most: int, *but: str) -> str:
        """`path:line (reason; reason)`"""
        signals = self.reasons(most, *but)
        line = f":{signals[0].line}" * bool(signals[0].line)
        rest = [s.reason + f" at line {s.line}" * bool(s.line) for s in signals[1:]]
        return f"{self.path}{line} ({'; '.join([signals[0].reason, *rest])})"


class Leads:
    def __init__(self, snapshot: Snapshot, wanted: Callable[[str], bool]) -> None:
        self.snapshot = snapshot
        self.wanted: Callable[[str], bool] = wanted
        self.found: dict[str, Lead] = {}

    def add(self, path: str, name: str, signal: Signal, edges: Iterable[Edge] = ()) -> None:
        """Of the signals of one name, the strongest counts."""
        if path in self.snapshot.paths and self.wanted(path):
            lead = self.found.setdefault(path, Lead(path))
            lead.edges += edges
            lead.signals[name] = max(lead.signals.get(name, signal), signal, key=lambda signal: signal.strength)

    def add_history(self, commits: Sequence[Commit], paths: Collection[str]) -> None:
        """The share of a file's commits that another file is in. Recent and small commits weigh most."""
        weights: defaultdict[str, list[tuple[float, Commit]]] = defaultdict(list)
        for age, commit in enumerate(commits):
            for path in filter(paths.__contains__, commit.paths):
                weights[path].append((0.5 ** (age / _HALF_LIFE) / max(1, len(commit.paths) / 6), commit))
        for path, own in weights.items():
            shared: defaultdict[str, list[float]] = defaultdict(list)
            for weight, other in ((w, other) for w, commit in own for other in commit.paths if other != path):
                shared[other].append(weight)
            whole = _DOUBT + sum(weight for weight, _ in own)
            for other, both in shared.items():
                reason = f"changed with {it(path, paths)} in {len(both)} of {len(own)} commits"
                notable = len(both) > max(1, len(own) / 12)
                self.add(other, "history", Signal(math.sqrt(sum(both) / whole), reason * notable))

    def add_names(self, signal: str, reasons: Mapping[str, str], candidates: Iterable[str]) -> None:
        """Files named like one of `reasons`; among equals, those in like folders. The reason is given for the same
        words, or nearby for a part of them."""
        by_word: defaultdict[str, list[str]] = defaultdict(list)
        for other in candidates if reasons else ():
            for word in _name_words(other):
                by_word[word].append(other)

        def mass(words: Iterable[str]) -> float:
            return sum((1 + len(by_word[word])) ** -0.5 for word in sorted(words))  # a rare word says more

        for path, reason in reasons.items():
            own, folders = _name_words(path), _folder_words(path)
            for other in {other for word in own for other in by_word[word]}:
                words, near = _name_words(other), _overlap(folders, _folder_words(other))
                strength = mass(own & words) ** 2 / mass(own | words) / mass(words) * (0.5 + near / 2)
                if strength > 0.1:
                    alike = words == own or (near >= 0.5 and (words < own or own < words))
                    self.add(other, signal, Signal(strength, reason * alike))

    def add_words(self, words: Iterable[str]) -> None:
        """Files that hold the same rare identifiers."""
        held: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
        for word in words:
            if len(paths := self.snapshot.mentioning(word)) <= _RARE:
                for path in filter(self.wanted, paths):
                    held[path] += [(1 / max(1, len(paths) - 1), word)] * (word in self.snapshot.text(path))
        for path, found in held.items():
            # A library's name is a weak hint, and no reason.
            own = [(weight, word) for weight, word in found if "_" in word or self.snapshot.defining(word)]
            strength = min(1.0, math.sqrt(sum(weight for weight, _ in found) / 2))
            self.add(path, "words", Signal(strength, f"has {max(own)[1]}" if own else ""))

    def ranked(self, weights: Mapping[str, float]) -> list[Lead]:
        """Each lead's signals come in the order of `weights`. Those with no reason to give are left out."""
        for lead in self.found.values():
            lead.score = sum(weights[name] * signal.strength for name, signal in lead.signals.items())
            lead.signals = {name: lead.signals[name] for name in weights if name in lead.signals}
        return sorted((lead for lead in self.found.values() if lead.reasons(1)), key=lambda x: (-x.score, x.path))


def by_file(edges: Iterable[Edge]) -> dict[str, list[Edge]]:
    files: dict[str, list[Edge]] = {}
    for edge in edges:
        files.setdefault(edge.origin.path, []).append(edge)
    return files


def it(path: str, among: Collection[str]) -> str:
    return "it" if len(among) == 1 else posixpath.basename(path)


@functools.lru_cache(maxsize=50_000)
def _name_words(path: str) -> set[str]:
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    if stem in _NAMED_BY_FOLDER:
        stem = next((folder for folder in reversed(folders) if folder not in {*_NAMED_BY_FOLDER, "src"}), stem)
    return {word for part in re.findall(r"[A-Z]*[^\W_A-Z]+|[A-Z]+", stem) for word in terms(part)[-1:]} - _TEST_WORDS


def _folder_words(path: str) -> set[str]:
    return {part.strip("_") for part in path.split("/")[:-1]} - {"src", "main", "lib", "test", "tests", "testing"}


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0
