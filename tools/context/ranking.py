"""Turn features into an order of files, and of the definitions in each. Every function here is pure."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from ...indexer.facts import Symbol
from ...indexer.storage.view import Chunk
from .features import Features
from .weights import CHUNK_WEIGHTS, NO_MATCH_BY_THEMSELVES, file_weights

Key = TypeVar("Key")


class Entry(NamedTuple):
    """A definition, or a piece of a file that belongs to none."""

    symbol: Symbol | None
    chunks: dict[Chunk, float]  # those that match, the best first, each with its odds against the file's best
    signals: dict[str, float]  # of the best chunk

    @property
    def best(self) -> Chunk:
        return next(iter(self.chunks))

    @property
    def odds(self) -> float:
        return self.chunks[self.best]


class RankedFile(NamedTuple):
    path: str
    odds: float  # against the best file
    signals: dict[str, float]
    entries: list[Entry]  # the best first


def rank(features: Features, style: str) -> list[RankedFile]:
    """Return the files that have a matching chunk, the best first. A score is the logarithm of the odds."""
    chunk_signals = _weighted(features.of_chunks, CHUNK_WEIGHTS)
    by_file: dict[str, dict[Chunk, dict[str, float]]] = defaultdict(dict)
    for chunk, signals in chunk_signals.items():
        if signals.keys() - NO_MATCH_BY_THEMSELVES:
            by_file[chunk.path][chunk] = signals
    file_signals = _weighted(features.of_files, file_weights(style))
    odds = _odds({path: file_signals.get(path, {}) for path in sorted(by_file)})
    return [
        RankedFile(path, odds[path], file_signals.get(path, {}), _entries(by_file[path], features.owners))
        for path in odds
    ]


def _entries(signals: Mapping[Chunk, dict[str, float]], owners: Mapping[Chunk, Symbol]) -> list[Entry]:
    entries: dict[Symbol | Chunk, Entry] = {}
    for chunk, odds in _odds(dict(sorted(signals.items()))).items():
        owner = owners.get(chunk)
        entries.setdefault(owner or chunk, Entry(owner, {}, signals[chunk])).chunks[chunk] = odds
    return list(entries.values())


def _weighted(features: Mapping[str, Mapping[Key, float]], weights: Mapping[str, float]) -> dict[Key, dict[str, float]]:
    """Return each candidate's signals: its features that are not 0, times their weights."""
    signals: dict[Key, dict[str, float]] = defaultdict(dict)
    for name, weight in weights.items():
        for key, value in features.get(name, {}).items():
            if value and weight:
                signals[key][name] = weight * value
    return signals


def _odds(signals: Mapping[Key, Mapping[str, float]]) -> dict[Key, float]:
    """Return the odds of each against the best, the best first."""
    scores = {key: sum(each.values()) for key, each in signals.items()}
    best = max(scores.values(), default=0)
    return {key: math.exp(scores[key] - best) for key in sorted(scores, key=lambda key: -scores[key])}
