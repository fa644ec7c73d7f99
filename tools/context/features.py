"""Measure the candidates. Each feature is named, lies between 0 and 1 (a few reach 1.5), and carries no weight.

To add a ranking signal, add its feature here and its weight in `weights.py`.
"""

import heapq
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from ...indexer.facts import CALLABLE_KINDS, Symbol
from ...indexer.revisions.history import recent_commits
from ...indexer.storage.view import Chunk, View, per_file
from ...indexer.text.words import terms
from ..lookup.kinds import BULK_KINDS
from ..packing.quote import lines_of
from ..request import Request
from . import bm25, history
from .candidates import Candidates, chance_of_kind, strongest_by_path
from .messages import Found, find_message, words_of
from .pointers import Line
from .query import Query

Key = TypeVar("Key")

_CHUNKS_READ = 60  # the best chunks, whose text is searched for phrases and messages
_SEED_FILES = 8
_CALLERS = 6
_FOLDER_STEMS = ("index", "mod", "__init__", "lib", "main", "page", "route", "+page")


class Features(NamedTuple):
    """By a feature's name, its value for each file or chunk. A missing value is 0."""

    of_files: dict[str, Mapping[str, float]]
    of_chunks: dict[str, Mapping[Chunk, float]]
    owners: dict[Chunk, Symbol]  # the definition that each chunk is part of
    messages: dict[Chunk, Found]  # where a quoted message is written


def measure(request: Request, found: Candidates, *, follow_calls: bool) -> Features:
    """Return every feature. Following calls needs name binding, which is too slow for a prompt's map."""
    view = request.view
    chances = {path: chance_of_kind(kind, found.query.wishes) for path, kind in found.kinds.items()}
    matching = [chunk for chunk, score in found.chunks.items() if score]
    best = heapq.nlargest(_CHUNKS_READ, matching, key=lambda chunk: found.chunks[chunk] * chances[chunk.path])
    symbols = {path: view.facts(path).symbols for path in found.kinds}
    owners = {chunk: symbols[chunk.path][chunk.owner] for chunk in found.chunks if chunk.owner >= 0}
    messages = _messages(view, found.query, best)
    bridged = bm25.score_chunks(view, list(found.chunks), [*found.terms.values(), *found.bridge.values()])
    phrases = {chunk: _phrase_worth(view, found, chunk) for chunk in best}
    of_chunks: dict[str, Mapping[Chunk, float]] = {
        "words": _scaled(found.chunks),
        "bridged words": _scaled(bridged),
        "phrase": _scaled(phrases),
        "shared names": _scaled({chunk: found.related.get(chunk.row, 0) for chunk in found.chunks}),
        "named": {chunk: found.pointers.named.get(owner, 0) for chunk, owner in owners.items()},
        "message": {chunk: message.share * min(1, message.words / 5) for chunk, message in messages.items()},
        "frame": _at_lines(view, found, found.pointers.frames),
        "linked": _at_lines(view, found, found.linked),
        "called": _called(request, found, best[:_CALLERS] if follow_calls else [], owners),
        "function": {
            chunk: 1 for chunk, owner in owners.items() if owner.kind in CALLABLE_KINDS and not owner.abstract
        },
        "inline test": {
            chunk: 1
            for chunk, owner in owners.items()
            if owner.test and found.kinds[chunk.path] == "source" and "test" not in found.query.wishes
        },
    }
    # These features of files count in comparison with those of the likely files. All others count as they are.
    relative = _text_features(view, found, bridged) | {"phrase": _best_by_file(phrases)}
    relative |= _history_features(view, found, _among_likely(relative["three chunks"], chances), chances)
    of_files: dict[str, Mapping[str, float]] = {name: _among_likely(each, chances) for name, each in relative.items()}
    of_files |= {name: _best_by_file(of_chunks[name]) for name in ("named", "message", "frame", "linked")}
    return Features(of_files | _path_features(found) | _shape_features(view, found), of_chunks, owners, messages)


def _text_features(view: View, found: Candidates, bridged: Mapping[Chunk, float]) -> dict[str, Mapping[str, float]]:
    ids = {path: view.files[path].id for path in found.kinds}
    words = found.terms.values()
    whole = bm25.score_files(view, words, set(ids.values()))
    whole_bridged = bm25.score_files(view, found.bridge.values(), set(ids.values()))
    return {
        "best chunk": _best_by_file(found.chunks),
        "three chunks": _best_by_file(bridged, 3),
        "whole file": {path: whole.get(file, 0) for path, file in ids.items()},
        "every word": {
            path: sum(term.weight * term.file_rarity * min(1, term.in_files.get(file, 0)) for term in words)
            for path, file in ids.items()
        },
        "path": {
            path: sum(term.worth * term.in_names.get(bm25.path_row(file), 0) for term in words)
            for path, file in ids.items()
        },
        "bridge": {path: whole_bridged.get(file, 0) for path, file in ids.items()},
        "shared names": {path: math.sqrt(tie) for path, tie in strongest_by_path(view, found.related).items()},
    }


def _history_features(
    view: View, found: Candidates, scores: Mapping[str, float], chances: Mapping[str, float]
) -> dict[str, Mapping[str, float]]:
    commits = recent_commits(view.root)
    likely = {path: score * chances[path] for path, score in scores.items()}
    seeds = {path: likely[path] ** 3 for path in heapq.nlargest(_SEED_FILES, likely, key=lambda path: likely[path])}
    return {
        "like commit": history.like_subjects(commits, found.query.weights, found.kinds),
        "changed together": history.changed_together(commits, seeds, found.kinds),
    }


def _path_features(found: Candidates) -> dict[str, Mapping[str, float]]:
    query, paths = found.query, found.kinds
    return {
        "stem": {path: _stem_said(found, stem_terms(path)) for path in paths},
        "stem first": {path: _stem_said_first(query.phrase, stem_terms(path)) for path in paths},
        "folder": {path: _share(terms("".join(path.split("/")[-2:-1])), query.phrase) for path in paths},
        "scope": {path: _share(query.scope, terms(path)) for path in paths},
        "mentioned": dict.fromkeys(found.pointers.mentioned, 1),
    }


def _shape_features(view: View, found: Candidates) -> dict[str, Mapping[str, float]]:
    """Return what a file is, whatever the query's words."""
    features: dict[str, dict[str, float]] = defaultdict(dict)
    for path, kind in found.kinds.items():
        features["logic"][path] = min(1, math.log(1 + _lines_of_functions(view, path) / 10, 100))
        rows, _ = view.frequency("".join(stem_terms(path)[-1:]))
        features["well known"][path] = min(1, math.log(1 + rows, 500))
        if kind in found.query.wishes:
            features["wished"][path] = 1
        elif kind in ("config", "template"):
            features["no code"][path] = 1
        elif kind != "source":
            features["bulk" if kind in BULK_KINDS else "aside"][path] = 1
    return dict(features)


def stem_terms(path: str) -> list[str]:
    """Return the terms of a file's name, the joined one last. A file that only opens its folder has the folder's."""
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0] or name
    if stem in _FOLDER_STEMS:
        stem = next((folder for folder in reversed(folders) if folder != "src"), stem)
    return terms(re.sub(r"[.+-]", "_", stem))


def _stem_said(found: Candidates, stem: Sequence[str]) -> float:
    """Return how fully the query says a file's name, and how much of the query that is."""
    if not stem:
        return 0
    parts, weights = stem[:-1] or stem, found.query.weights
    said = max(weights.get(stem[-1], 0), (sum(min(1, weights.get(word, 0)) for word in parts) / len(parts)) ** 2)
    whole = sum(found.worth.get(word, 0) for word in dict.fromkeys(found.query.phrase)) or 1
    return min(1, said) * math.sqrt(min(1, sum(found.worth.get(word, 0) for word in dict.fromkeys(stem)) / whole))


def _stem_said_first(phrase: list[str], stem: list[str]) -> float:
    parts = stem[:-1] or stem
    for at, word in enumerate(phrase):
        if stem and (word == stem[-1] or phrase[at : at + len(parts)] == parts):
            return 1 / (1 + at / 2)
    return 0


def _share(words: Sequence[str], among: Sequence[str]) -> float:
    return sum(word in among for word in words) / max(1, len(words))


def _phrase_worth(view: View, found: Candidates, chunk: Chunk) -> float:
    """Add up the words that follow each other both in the query and in the chunk."""
    written = itertools.pairwise(bm25.terms_in(view, chunk.path, chunk.start, chunk.end))
    pairs = sorted(set(itertools.pairwise(found.query.phrase)).intersection(written))
    return sum(min(found.worth.get(first, 0), found.worth.get(second, 0)) for first, second in pairs)


def _messages(view: View, query: Query, chunks: Sequence[Chunk]) -> dict[Chunk, Found]:
    messages = [words for message in query.messages if len(words := words_of(message)) > 1]
    written: dict[Chunk, Found] = {}
    for chunk in chunks if messages else ():
        lines = lines_of(view, chunk.path)[chunk.start - 1 : chunk.end]
        if matches := [match for message in messages if (match := find_message(message, lines))]:
            written[chunk] = max(matches, key=lambda match: match.words * match.share)
    return written


def _at_lines(view: View, found: Candidates, lines: Mapping[Line, float]) -> dict[Chunk, float]:
    """Give each chunk the greatest weight among these lines that it holds."""
    weights: dict[Chunk, float] = {}
    for line, weight in lines.items():
        for chunk in view.chunks(line.path) if line.path in found.kinds else ():
            if chunk.start <= line.number <= chunk.end:
                weights[chunk] = max(weights.get(chunk, 0), weight)
    return weights


def _called(
    request: Request, found: Candidates, callers: Sequence[Chunk], owners: Mapping[Chunk, Symbol]
) -> dict[Chunk, float]:
    """A query names the public function or the symptom, and the answer is often in a helper that it calls."""
    called: dict[Symbol, float] = {}
    for chunk in callers:
        owner = owners.get(chunk)
        for edge in request.graph.certain_callees(owner) if owner and owner.kind in CALLABLE_KINDS else ():
            if chunk.start <= edge.line <= chunk.end and edge.target != owner:
                called.setdefault(edge.target, min(1, found.chunks[chunk] / found.chunks[callers[0]]))
    return {chunk: called[owner] for chunk, owner in owners.items() if owner in called} if called else {}


@per_file
def _lines_of_functions(view: View, path: str) -> int:
    symbols = view.facts(path).symbols
    return sum(s.end - s.start + 1 for s in symbols if s.kind in CALLABLE_KINDS and not s.test and not s.abstract)


def _best_by_file(values: Mapping[Chunk, float], count: int = 1) -> dict[str, float]:
    """Add up the `count` greatest values of each file."""
    by_file: dict[str, list[float]] = defaultdict(list)
    for chunk, value in values.items():
        by_file[chunk.path].append(value)
    return {path: sum(heapq.nlargest(count, each)) for path, each in by_file.items()}


def _scaled(values: Mapping[Key, float]) -> dict[Key, float]:
    top = max(values.values(), default=0) or 1
    return {key: value / top for key, value in values.items()}


def _among_likely(values: Mapping[str, float], chances: Mapping[str, float]) -> dict[str, float]:
    """Scale by the best of the product's files. Tests often match better, and would press the differences flat."""
    top = max((value * chances.get(path, 0) for path, value in values.items()), default=0) or 1
    return {path: min(value / top, 1.5) for path, value in values.items() if path in chances}
