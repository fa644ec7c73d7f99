"""Reasons to look at a file, gathered as named signals. The searches for tests and for related files both use these.

Invariant: a lead's reason states a fact that can be checked. Its strength only orders the leads.
"""

import posixpath
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ...indexer.facts import Snapshot
from ...indexer.graph.graph import Edge


class Signal(NamedTuple):
    """One piece of evidence that a file matters."""

    strength: float  # from 0 to about 1
    reason: str = ""  # empty if it is not worth saying
    line: int = 0  # that the reason is about, if any


@dataclass
class Lead:
    """A file that may matter, with the evidence for it."""

    path: str
    signals: dict[str, Signal] = field(default_factory=dict[str, Signal])
    edges: list[Edge] = field(default_factory=list[Edge])  # its own uses of what was asked about
    score: float = 0.0

    def reasons(self, without: Collection[str] = ()) -> list[Signal]:
        """Returns the signals that have a reason to give, except those named in `without`."""
        return [signal for name, signal in self.signals.items() if signal.reason and name not in without]

    def describe(self, most_reasons: int, without: Collection[str] = ()) -> str:
        """Returns `path:line (reason; reason)`. The lead must have a reason to give."""
        first, *others = self.reasons(without)[:most_reasons]
        place = f"{self.path}:{first.line}" if first.line else self.path
        reasons = [first.reason]
        reasons += [f"{other.reason} at line {other.line}" if other.line else other.reason for other in others]
        return f"{place} ({'; '.join(reasons)})"


class Leads:
    """Collects signals by file. Only files that `accepts` lets through get any, and a search may change it midway."""

    def __init__(self, snapshot: Snapshot, accepts: Callable[[str], bool]) -> None:
        self.snapshot = snapshot
        self.accepts: Callable[[str], bool] = accepts
        self.found: dict[str, Lead] = {}

    def add(self, path: str, name: str, signal: Signal, edges: Iterable[Edge] = ()) -> None:
        """Gives a file a signal. Of its signals with one name, the strongest counts."""
        if path not in self.snapshot.paths or not self.accepts(path):
            return
        lead = self.found.setdefault(path, Lead(path))
        lead.edges += edges
        if name not in lead.signals or signal.strength > lead.signals[name].strength:
            lead.signals[name] = signal

    def ranked(self, weights: Mapping[str, float]) -> list[Lead]:
        """Scores all leads, and returns those with a reason to give, the best first.

        Each lead's signals are put in the order of `weights`, which is the order in which its reasons are given.
        """
        for lead in self.found.values():
            lead.score = sum(weights[name] * signal.strength for name, signal in lead.signals.items())
            lead.signals = {name: lead.signals[name] for name in weights if name in lead.signals}
        return best_first(lead for lead in self.found.values() if lead.reasons())


def best_first(leads: Iterable[Lead]) -> list[Lead]:
    return sorted(leads, key=lambda lead: (-lead.score, lead.path))


def short_name(path: str, among: Collection[str]) -> str:
    """Returns what a reason calls one of the files in question: "it" if it is the only one, else its base name."""
    return "it" if len(among) == 1 else posixpath.basename(path)
