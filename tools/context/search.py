"""Find the files and chunks whose words match a query's, by BM25F over the whole index."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ...indexer.languages import is_code
from ...indexer.record import CHUNK_BITS
from ...indexer.roles import role_of
from ...indexer.view import Chunk, View
from ...indexer.words import terms
from ..quote import lines_of
from ..request import Request
from .query import Query

_NAME_WEIGHT = 3.0  # a word of a definition's name, against one of its body or path
_K1, _B = 1.2, 0.75
_MAX_TERMS = 60
_MAX_POSTINGS = 120_000  # the commonest terms past this are counted only in the best chunks
_FILES, _CHUNKS_READ = 60, 150
_ASIDE = 0.3  # tests, examples, docs and other files that are not the product's own code


@dataclass
class Matches:
    """Scores are not scaled."""

    files: dict[str, float]
    chunks: dict[Chunk, float]
    rarity: dict[str, float]  # each searched term's weight times its inverse frequency
    unknown: float  # the rarity of a word that is nowhere


@dataclass
class _Term:
    weight: float
    rarity: float
    rows: Counter[int]
    named: set[int]
    in_files: int = 0  # an estimate, for a term whose postings were not read
    files: dict[int, float] | None = None


def prior(view: View, path: str, wishes: Collection[str]) -> float:
    file = view.files[path]
    role = "generated" if file.generated else role_of(path)
    role = "config" if role == "source" and not is_code(file.language) else role
    if role in wishes:
        return 1.0
    return (0.5 if wishes else 1.0) if role == "source" else _ASIDE


def search(
    request: Request, query: Query, also: Collection[str], favoured: Collection[str], exclude: Collection[str]
) -> Matches:
    """`also` are files to score whatever their words."""
    view = request.view
    found, common = _read_postings(view, query.weights)
    rough = {
        path: score * prior(view, path, query.wishes) * (2 if path in favoured else 1)
        for path, score in _first_cut(view, found).items()
        if request.covers(path)
    }
    paths = {*heapq.nsmallest(_FILES, rough, key=lambda path: (-rough[path], path)), *also}.difference(exclude)
    chunks = [chunk for path in sorted(paths) for chunk in view.chunks(path)]
    if common:
        early = _score_chunks(view, chunks, found)
        for chunk in heapq.nlargest(_CHUNKS_READ, early, key=lambda c: early[c] * prior(view, c.path, query.wishes)):
            _count_in_text(view, chunk, common)
        found |= common
    whole = _score_files(view, found, {view.files[path].id for path in paths})
    files = {path: whole.get(view.files[path].id, 0.0) for path in sorted(paths)}
    rarity = {word: term.weight * term.rarity for word, term in found.items()}
    return Matches(files, _score_chunks(view, chunks, found), rarity, _idf(0, view.total_chunks))


def _read_postings(view: View, weights: Mapping[str, float]) -> tuple[dict[str, _Term], dict[str, _Term]]:
    counts = {word: count for word in weights if (count := view.frequency(word))[0]}
    rarity = {word: _idf(rows, view.total_chunks + len(view.files)) for word, (rows, _) in counts.items()}
    found: dict[str, _Term] = {}
    common: dict[str, _Term] = {}
    read = 0
    for word in sorted(counts, key=lambda word: -weights[word] * rarity[word])[:_MAX_TERMS]:
        if found and read + counts[word][1] > _MAX_POSTINGS:
            common[word] = _Term(
                weights[word], rarity[word], Counter(), set(), min(counts[word][0], len(view.files) // 2)
            )
        else:
            read += counts[word][1]
            found[word] = _Term(weights[word], rarity[word], *view.postings(word))
    return found, common


def _count_in_text(view: View, chunk: Chunk, common: Mapping[str, _Term]) -> None:
    counts = Counter(terms(" ".join(lines_of(view, chunk.path)[chunk.start - 1 : chunk.end])))
    name = terms(view.facts(chunk.path).symbols[chunk.owner].name) if chunk.owner >= 0 else []
    path = terms(chunk.path)
    for word, term in common.items():
        if word in counts:
            term.rows[chunk.row] = counts[word]
        if word in name:
            term.named.add(chunk.row)
        if word in path:
            term.rows[_path_row(chunk.row)] = 1
            term.named.add(_path_row(chunk.row))


def _first_cut(view: View, found: Mapping[str, _Term]) -> dict[str, float]:
    """Before the chunks' lengths are known: by a file's best row, its path, and the file as a whole."""
    rows: dict[int, float] = defaultdict(float)
    for term in found.values():
        gain = [term.weight * term.rarity * _saturate(count) for count in range(12)]
        for row, count in term.rows.items():
            rows[row] += gain[min(count + 2 * (row in term.named), 11)]
    best: dict[int, float] = {}
    for row, score in rows.items():
        if score > best.get(file := row >> CHUNK_BITS, 0):
            best[file] = score
    whole = _score_files(view, found)
    return {view.by_id[file].path: best[file] + rows.get(file << CHUNK_BITS, 0) + whole[file] for file in whole}


def _score_files(view: View, found: Mapping[str, _Term], only: Collection[int] | None = None) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    average = max(1, view.total_words / max(1, len(view.files)))
    for term in found.values():
        if term.files is None:
            term.files = defaultdict(float)
            for row, count in term.rows.items():
                term.files[row >> CHUNK_BITS] += count
            for row in term.named:
                term.files[row >> CHUNK_BITS] += _NAME_WEIGHT - 1
        weight = term.weight * _idf(term.in_files or len(term.files), len(view.files))
        for file in term.files if only is None else only:
            if file in view.by_id and file in term.files:
                scores[file] += weight * _saturate(term.files[file] / _norm(view.by_id[file].words, average))
    return scores


def _score_chunks(view: View, chunks: list[Chunk], found: Mapping[str, _Term]) -> dict[Chunk, float]:
    by_row = {chunk.row: chunk for chunk in chunks}
    average = max(1, view.total_words / max(1, view.total_chunks))
    scores: dict[int, float] = defaultdict(float)
    for term in found.values():
        in_path = (chunk.row for chunk in chunks if _path_row(chunk.row) in term.rows)
        for row in (term.rows.keys() & by_row.keys()).union(in_path):
            named = row in term.named
            count = (term.rows[row] - named) / _norm(by_row[row].words, average)
            count += _NAME_WEIGHT * named + (_path_row(row) in term.rows)
            scores[row] += term.weight * term.rarity * _saturate(count)
    return {chunk: scores.get(chunk.row, 0.0) for chunk in chunks}


def _path_row(row: int) -> int:
    return row >> CHUNK_BITS << CHUNK_BITS


def _idf(holding: int, total: int) -> float:
    return math.log(1 + (max(total - holding, 0) + 0.5) / (holding + 0.5))


def _norm(length: int, average: float) -> float:
    return 1 - _B + _B * length / average


def _saturate(count: float) -> float:
    return count * (_K1 + 1) / (count + _K1)
