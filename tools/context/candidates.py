"""Find the files and chunks that could answer a query. Ordering them is left to `features` and `ranking`."""

import functools
import heapq
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ...indexer.storage.view import Chunk, View
from ..lookup.kinds import BULK_KINDS, kind_of
from ..request import Request
from . import bm25
from .bridge import bridge_words
from .links import follow_links, strongest_by_file
from .pointers import MOST_MEANINGS, Line, Pointers, find_pointers
from .query import Query
from .related import find_related

_FILES_BY_WORDS = 60
_FILES_BY_TIES = 20
_CHUNKS_READ = 80
_CODE_SEEDS, _PROSE_SEEDS, _SEEDS_IN_A_FILE = 10, 6, 3
_PROSE_KINDS = ("docs", "locale", "test", "template")
_PROSE_FILES = 15
_BRIDGE_POSTINGS = 25_000
_ASIDE = 0.3  # the chance of a test, a document or a setting to be a candidate, against the product's code


@dataclass
class Candidates:
    """Scores are not scaled."""

    query: Query
    pointers: Pointers
    terms: dict[str, bm25.Term]
    kinds: dict[str, str]  # the candidate files
    chunks: dict[Chunk, float]  # all their chunks, with the score for the query's words
    related: dict[int, float]  # by search row, how strongly names tie it to the best chunks
    linked: dict[Line, float]  # the far ends of the best files' requests, events and jobs
    bridge: dict[str, bm25.Term]  # the code's words for the query's
    unknown_worth: float  # what a word that is nowhere would have told

    @functools.cached_property
    def worth(self) -> dict[str, float]:
        """What each term and each other spelling tells: its weight times its rarity."""
        return _worth(self.terms.values())

    def coverage(self, words: Collection[str]) -> float:
        """Return how much of the query's title these terms say, from 0 to 1. Words that are nowhere count too."""
        said = total = 0.0
        for word in dict.fromkeys(self.query.phrase):
            term = self.terms.get(word)
            total += term.worth if term else self.query.weights[word] * self.unknown_worth
            if term:
                said += term.worth * max((share for each, share in term.spellings.items() if each in words), default=0)
        return said / total if total else 0.0


def find_candidates(
    request: Request, query: Query, favoured: Collection[str] = (), exclude: Collection[str] = ()
) -> Candidates:
    """Take the files that the query points at, those with its words, and those that are tied to the best."""
    view = request.view
    pointers = find_pointers(request, query, favoured)
    terms = bm25.look_up_terms(view, query.weights)
    rough = bm25.rough_file_scores(view, terms.values())
    rough = {path: 2 * score if path in pointers.mentioned else score for path, score in rough.items()}
    paths = {*_best_files(request, query, rough, _FILES_BY_WORDS), *_pointed_at(pointers)}.difference(exclude)
    scores = _score(view, query, paths, terms.values())
    worth = _worth(terms.values())
    seeds = _seeds(view, scores, ("source", *query.wishes), _CODE_SEEDS)
    related = find_related(view, seeds, worth)
    linked = follow_links(request, seeds, scores) if query.style != "report" else {}
    bridge = bm25.look_up_terms(
        view, bridge_words(view, _best_prose(view, rough, terms.values()), worth), _BRIDGE_POSTINGS
    )
    by_id = bm25.score_files(view, bridge.values(), view.by_id.keys())
    bridged = {view.by_id[file].path: score for file, score in by_id.items()}
    far_files = strongest_by_file((end.path, strength) for end, strength in linked.items())
    more: set[str] = set()
    for ties in strongest_by_path(view, related), bridged, far_files:
        new = {path: tie for path, tie in ties.items() if path not in paths}
        more.update(_best_files(request, query, new, _FILES_BY_TIES))
    more.difference_update(exclude)
    scores |= bm25.score_chunks(view, [chunk for path in sorted(more) for chunk in view.chunks(path)], terms.values())
    kinds = {path: kind_of(view, path) for path in sorted(paths | more)}
    return Candidates(
        query, pointers, terms, kinds, scores, related, linked, bridge, bm25.rarity_of(0, view.total_chunks)
    )


def chance_of_kind(kind: str, wishes: Collection[str]) -> float:
    if kind in wishes:
        return 1.0
    if kind in ("source", "template"):
        return 0.5 if wishes else 1.0
    return _ASIDE / 2 if kind in BULK_KINDS else _ASIDE


def _pointed_at(pointers: Pointers) -> set[str]:
    paths = {*(symbol.path for symbol in pointers.named), *(line.path for line in pointers.frames)}
    return paths | pointers.mentioned if len(pointers.mentioned) <= MOST_MEANINGS else paths


def _best_files(request: Request, query: Query, scores: Mapping[str, float], count: int) -> list[str]:
    """Return the files with the best scores once their kind is allowed for. The kind of most is never worked out."""
    best: list[tuple[float, str]] = []
    for path in filter(request.covers, sorted(scores, key=lambda path: (-scores[path], path))):
        if len(best) == count and scores[path] < best[0][0]:
            break
        heapq.heappush(best, (scores[path] * chance_of_kind(kind_of(request.view, path), query.wishes), path))
        if len(best) > count:
            heapq.heappop(best)
    return [path for _, path in best]


def _score(view: View, query: Query, paths: Collection[str], terms: Collection[bm25.Term]) -> dict[Chunk, float]:
    chunks = [chunk for path in sorted(paths) for chunk in view.chunks(path)]
    scores = bm25.score_chunks(view, chunks, terms)
    if not any(term.unread for term in terms):
        return scores
    chances = {path: chance_of_kind(kind_of(view, path), query.wishes) for path in paths}
    bm25.count_unread_terms(
        view, heapq.nlargest(_CHUNKS_READ, chunks, key=lambda c: scores[c] * chances[c.path]), terms
    )
    return bm25.score_chunks(view, chunks, terms)


def _seeds(view: View, scores: Mapping[Chunk, float], kinds: Collection[str], count: int) -> dict[Chunk, float]:
    """Return the best chunks in files of these kinds, a few from each file. The best has the weight 1."""
    paths = {path for path in {chunk.path for chunk in scores} if kind_of(view, path) in kinds}
    ranked = heapq.nlargest(8 * count, (c for c in scores if c.path in paths and scores[c]), key=lambda c: scores[c])
    seeds: dict[Chunk, float] = {}
    for chunk in ranked:
        if len(seeds) < count and sum(seed.path == chunk.path for seed in seeds) < _SEEDS_IN_A_FILE:
            seeds[chunk] = (scores[chunk] / scores[ranked[0]]) ** 3
    return seeds


def _best_prose(view: View, rough: Mapping[str, float], terms: Collection[bm25.Term]) -> dict[Chunk, float]:
    """Return the best chunks of the files that speak as people do."""
    likely = heapq.nlargest(200, sorted(rough), key=lambda path: rough[path])
    paths = [path for path in likely if kind_of(view, path) in _PROSE_KINDS][:_PROSE_FILES]
    scores = bm25.score_chunks(view, [chunk for path in paths for chunk in view.chunks(path)], terms)
    return _seeds(view, scores, _PROSE_KINDS, _PROSE_SEEDS)


def strongest_by_path(view: View, rows: Mapping[int, float]) -> dict[str, float]:
    files = ((view.by_id.get(bm25.file_of(row)), strength) for row, strength in rows.items())
    return strongest_by_file((file.path, strength) for file, strength in files if file)


def _worth(terms: Collection[bm25.Term]) -> dict[str, float]:
    worth: dict[str, float] = {}
    for term in terms:
        for spelling, share in term.spellings.items():
            worth[spelling] = max(worth.get(spelling, 0), term.worth * share)
    return worth
