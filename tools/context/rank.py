"""Turn evidence into an order. Every function here is pure, and every signal is scaled to 0–1 before it is weighted."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from ...indexer.view import Chunk
from ...indexer.words import terms
from .evidence import Evidence

K = TypeVar("K")

CHUNK_WEIGHTS = {"words": 1.0, "named": 0.5, "frame": 0.5, "side by side": 0.3, "name said": 0.3}
FILE_WEIGHTS = {"best chunk": 1.0, "stem": 1.0, "scope": 0.5, "whole file": 0.5, "mentioned": 1.0, "size": 0.3}
_TEST_CODE = 0.3
_FOLDER_STEMS = ("index", "mod", "__init__", "lib", "main")


class Scored(NamedTuple):
    score: float
    signals: dict[str, float]


class Ranking(NamedTuple):
    files: dict[str, Scored]  # the best first
    chunks: dict[Chunk, Scored]
    values: dict[Chunk, float]  # the best first, and it has 1


def rank(evidence: Evidence) -> Ranking:
    chunks = _combine(_chunk_signals(evidence), CHUNK_WEIGHTS, _chunk_priors(evidence))
    best: dict[str, float] = defaultdict(float)
    for chunk, scored in chunks.items():
        best[chunk.path] = max(best[chunk.path], scored.score)
    files = _combine(_file_signals(evidence, best), FILE_WEIGHTS, evidence.priors)
    values = {
        chunk: files[chunk.path].score ** 3 * (scored.score / best[chunk.path]) ** 2 for chunk, scored in chunks.items()
    }
    return Ranking(files, chunks, dict(sorted(scaled(values).items(), key=lambda pair: -pair[1])))


def _combine(
    signals: Mapping[str, Mapping[K, float]], weights: Mapping[str, float], priors: Mapping[K, float]
) -> dict[K, Scored]:
    scored: dict[K, Scored] = {}
    for key, prior in priors.items():
        parts = {name: weights[name] * values[key] for name, values in signals.items() if values.get(key)}
        if parts:
            scored[key] = Scored(prior * sum(parts.values()), parts)
    return dict(sorted(scored.items(), key=lambda pair: -pair[1].score))


def scaled(values: Mapping[K, float]) -> dict[K, float]:
    top = max(values.values(), default=0) or 1
    return {key: value / top for key, value in values.items()}


def _chunk_priors(evidence: Evidence) -> dict[Chunk, float]:
    """Test code inside a source file counts as a test file does."""

    def prior(chunk: Chunk) -> float:
        owner = evidence.owners.get(chunk)
        inline_test = owner and owner.test and evidence.priors[chunk.path] == 1 and "test" not in evidence.query.wishes
        return _TEST_CODE if inline_test else 1.0

    return {chunk: prior(chunk) for chunk in evidence.matches.chunks}


def _chunk_signals(evidence: Evidence) -> dict[str, dict[Chunk, float]]:
    chunks, owners = evidence.matches.chunks, evidence.owners
    framed = {path for path, _ in evidence.frames}
    return {
        "words": scaled(chunks),
        "named": {chunk: evidence.named.get(owner, 0) for chunk, owner in owners.items()},
        "frame": {
            chunk: max(w * (p == chunk.path and chunk.start <= n <= chunk.end) for (p, n), w in evidence.frames.items())
            for chunk in chunks
            if chunk.path in framed
        },
        "side by side": scaled(evidence.pairs),
        "name said": scaled(
            {chunk: _said(evidence, owner.name, whole=True) for chunk, owner in owners.items() if chunks[chunk]}
        ),
    }


def _file_signals(evidence: Evidence, best: Mapping[str, float]) -> dict[str, dict[str, float]]:
    paths, scope = evidence.matches.files, set(evidence.query.scope)
    return {
        "best chunk": scaled(best),
        "stem": {path: _stem_said(evidence, path) for path in paths},
        "scope": {path: len(scope.intersection(terms(path))) / len(scope) for path in paths if scope},
        "whole file": scaled(paths),
        "mentioned": dict.fromkeys(evidence.mentioned, 1.0),
        "size": scaled({path: math.log(1 + size) for path, size in evidence.sizes.items()}),
    }


def _said(evidence: Evidence, name: str, whole: bool) -> float:
    """How rare the words of a name are, if the query has them all."""
    words = terms(name)
    rarity = evidence.matches.rarity
    parts = words[:-1] if len(words) > 1 else words
    return sum(rarity[word] for word in parts) if all(word in rarity for word in parts) else 0.0


def _stem_said(evidence: Evidence, path: str) -> float:
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0] or name
    if stem in _FOLDER_STEMS:
        stem = next((folder for folder in reversed(folders) if folder != "src"), stem)
    words = terms(re.sub(r"[.-]", "_", stem))
    weights = evidence.query.weights
    if not words:
        return 0.0
    parts = words[:-1] if len(words) > 1 else words
    return min(
        1.0, max(weights.get(words[-1], 0), (sum(min(1, weights.get(word, 0)) for word in parts) / len(parts)) ** 2)
    )
