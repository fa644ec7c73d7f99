"""Turn evidence into an order. Every function here is pure, and every signal is scaled to 0–1 before it is weighted."""

import functools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from ...indexer.facts import CALLABLE_KINDS
from ...indexer.storage.view import Chunk
from ...indexer.text.words import terms
from .evidence import Evidence

K = TypeVar("K")

CHUNK_WEIGHTS = {
    "words": 1.0,
    "named": 0.5,  # the query names its definition exactly
    "name said": 0.2,  # the query has all the words of that name
    "side by side": 0.2,  # words that follow each other in the query do so here
    "message": 0.5,  # quoted text stands in its string literals
    "frame": 0.5,  # a traceback passes through it
    "called": 0.2,  # one of the best chunks calls it
}
FILE_WEIGHTS = {
    "best chunk": 1.0,
    "three chunks": 1.0,
    "whole file": 0.5,
    "stem": 1.0,  # the query says the file's name, and that is much of the query
    "stem first": 1.0,  # it says so early: a topic tends to open with its subject
    "folder": 0.5,
    "scope": 2.0,  # its path has the scope of `fix(client):`
    "mentioned": 2.0,  # the query or its task gives its path
    "frame": 2.0,
    "called": 0.5,
    "history": 0.7,  # a commit with a similar subject changed it
    "logic": 0.7,  # it holds functions, not only declarations and exports
}
_TEST_CODE = 0.3
_FOLDER_STEMS = ("index", "mod", "__init__", "lib")
# How scores become odds. A long chunk is likelier to hold the place, but not quite by as much as it costs more.
_FILE_POWER, _CHUNK_STEEPNESS, _SIZE_POWER, _FUNCTION = 4, 2, -0.2, 2


class Scored(NamedTuple):
    score: float
    signals: dict[str, float]


class Ranking(NamedTuple):
    files: dict[str, Scored]  # the best first
    chunks: dict[Chunk, Scored]
    values: dict[Chunk, float]  # the best first, and it has 1


def rank(evidence: Evidence) -> Ranking:
    signals = _chunk_signals(evidence)
    likely = dict.fromkeys(chunk for values in signals.values() for chunk, value in values.items() if value)
    chunks = _combine(signals, CHUNK_WEIGHTS, {chunk: _chunk_prior(evidence, chunk) for chunk in likely})
    by_file: dict[str, list[float]] = defaultdict(list)
    for chunk, scored in chunks.items():
        by_file[chunk.path].append(scored.score)
    priors = {path: prior for path, prior in evidence.priors.items() if path in by_file}
    files = _combine(_file_signals(evidence, by_file, signals), FILE_WEIGHTS, priors)
    return Ranking(files, chunks, _values(evidence, files, chunks))


def _values(evidence: Evidence, files: Mapping[str, Scored], chunks: Mapping[Chunk, Scored]) -> dict[Chunk, float]:
    """The odds that a chunk is the place, for its size. A file's odds are shared among its chunks."""
    values: dict[Chunk, float] = {}
    ahead = Counter[str]()
    for chunk, (score, _) in chunks.items():
        ahead[chunk.path] += 1
        owner = evidence.owners.get(chunk)
        values[chunk] = (
            files[chunk.path].score ** _FILE_POWER
            * math.exp(_CHUNK_STEEPNESS * score)
            * (_FUNCTION if owner and owner.kind in CALLABLE_KINDS and not owner.abstract else 1)
            * (chunk.words + 5) ** _SIZE_POWER
            / math.sqrt(ahead[chunk.path] * len(evidence.by_file[chunk.path]))
        )
    return dict(sorted(scaled(values).items(), key=lambda pair: -pair[1]))


def _combine(
    signals: Mapping[str, Mapping[K, float]], weights: Mapping[str, float], priors: Mapping[K, float]
) -> dict[K, Scored]:
    parts: dict[K, dict[str, float]] = {key: {} for key in priors}
    for name, values in signals.items():
        for key, value in values.items():
            if value and key in parts and weights[name]:
                parts[key][name] = weights[name] * value
    scored = {key: Scored(priors[key] * sum(each.values()), each) for key, each in parts.items() if each}
    return dict(sorted(scored.items(), key=lambda pair: -pair[1].score))


def scaled(values: Mapping[K, float]) -> dict[K, float]:
    top = max(values.values(), default=0) or 1
    return {key: value / top for key, value in values.items()}


def _chunk_prior(evidence: Evidence, chunk: Chunk) -> float:
    """Test code inside a source file counts as a test file does."""
    owner = evidence.owners.get(chunk)
    inline_test = owner and owner.test and evidence.priors[chunk.path] == 1 and "test" not in evidence.query.wishes
    return _TEST_CODE if inline_test else 1.0


def _chunk_signals(evidence: Evidence) -> dict[str, dict[Chunk, float]]:
    chunks, owners, pieces = evidence.matches.chunks, evidence.owners, evidence.pieces
    return {
        "words": scaled({chunk: score for chunk, score in chunks.items() if score}),
        "named": {chunk: weight for symbol, weight in evidence.named.items() for chunk in pieces(symbol)},
        "name said": scaled(
            {chunk: _said(evidence, owners[chunk].name) for chunk in evidence.pairs if chunk in owners}
        ),
        "side by side": scaled(evidence.pairs),
        "message": {chunk: found.share * min(1, found.words / 5) for chunk, found in evidence.messages.items()},
        "frame": {
            chunk: weight
            for (path, line), weight in reversed(evidence.frames.items())
            for chunk in evidence.by_file.get(path, ())
            if chunk.start <= line <= chunk.end
        },
        "called": {chunk: weight for symbol, weight in evidence.called.items() for chunk in pieces(symbol)},
    }


def _file_signals(
    evidence: Evidence, scores: Mapping[str, list[float]], chunk_signals: Mapping[str, Mapping[Chunk, float]]
) -> dict[str, dict[str, float]]:
    def among_likely(values: Mapping[str, float]) -> dict[str, float]:
        """Tests often match best, and would press the differences between source files flat."""
        top = max((value * evidence.priors.get(path, 0) for path, value in values.items()), default=0) or 1
        return {path: min(value / top, 1.5) for path, value in values.items()}

    return {
        "best chunk": among_likely({path: each[0] for path, each in scores.items()}),
        "three chunks": among_likely({path: sum(each[:3]) for path, each in scores.items()}),
        "whole file": among_likely(evidence.matches.files),
        "stem": {path: _stem_said(evidence, _stem(path)) for path in scores},
        "stem first": {
            path: _stem_first(evidence.query.phrase, _stem(path)) for path in scores if evidence.query.is_topic
        },
        "folder": {path: _share(terms("".join(path.split("/")[-2:-1])), evidence.query.phrase) for path in scores},
        "scope": {path: _share(evidence.query.scope, terms(path)) for path in scores},
        "mentioned": dict.fromkeys(evidence.mentioned, 1.0),
        "frame": _best_by_path(chunk_signals["frame"].items()),
        "called": _best_by_path(chunk_signals["called"].items()),
        "history": among_likely(evidence.history),
        "logic": {path: min(1, math.log(1 + lines / 10, 100)) for path, lines in evidence.logic.items()},
    }


def _best_by_path(values: Iterable[tuple[Chunk, float]]) -> dict[str, float]:
    return {
        chunk.path: value for chunk, value in sorted((pair for pair in values if pair[1]), key=lambda pair: pair[1])
    }


@functools.lru_cache(maxsize=20_000)
def parts_of(name: str) -> list[str]:
    """A name's terms, without the one that joins them all."""
    words = terms(name)
    return words[:-1] or words


def _said(evidence: Evidence, name: str) -> float:
    rarity, parts = evidence.matches.rarity, parts_of(name)
    return sum(rarity[word] for word in parts) if all(word in rarity for word in parts) else 0.0


def _share(words: Sequence[str], among: Sequence[str]) -> float:
    return sum(word in among for word in words) / max(1, len(words))


@functools.lru_cache(maxsize=2000)
def _stem(path: str) -> str:
    """As one identifier. A file that only opens its folder goes by the folder's name."""
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0] or name
    if stem in _FOLDER_STEMS:
        stem = next((folder for folder in reversed(folders) if folder != "src"), stem)
    return re.sub(r"[.+-]", "_", stem)


def _stem_said(evidence: Evidence, stem: str) -> float:
    parts, weights, rarity = parts_of(stem), evidence.query.weights, evidence.matches.rarity
    if not parts:
        return 0.0
    said = max(weights.get(terms(stem)[-1], 0), (sum(min(1, weights.get(word, 0)) for word in parts) / len(parts)) ** 2)
    whole = sum(rarity.get(word, 0) for word in dict.fromkeys(evidence.query.phrase)) or 1
    return min(1, said) * math.sqrt(min(1, sum(rarity.get(word, 0) for word in dict.fromkeys(terms(stem))) / whole))


def _stem_first(phrase: list[str], stem: str) -> float:
    parts, joined = parts_of(stem), terms(stem)[-1:]
    places = (
        at for at in range(len(phrase)) if parts and (phrase[at : at + len(parts)] == parts or [phrase[at]] == joined)
    )
    return next((1 / (1 + at / 2) for at in places), 0.0)
