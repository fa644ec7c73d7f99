"""Find the files and chunks whose words match a query's, by BM25F over the whole index."""

import functools
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ...indexer.languages import is_code
from ...indexer.parsing.record import CHUNK_BITS
from ...indexer.storage.view import Chunk, View, per_file
from ...indexer.text.roles import role_of
from ...indexer.text.words import terms
from ..packing.quote import lines_of
from ..request import Request
from .query import Query
from .vocabulary import alternatives

_NAME_WEIGHT = 3.0  # a word of a definition's name, against one of its body or path
_PATH_WEIGHT = 1.0
_K1, _B = 1.2, 0.6
_SHORTEST = 0.5  # of the average; a shorter text is not the better match for being shorter still
_MAX_TERMS = 60
_MAX_POSTINGS = 60_000  # the commonest terms past this are counted only in the best chunks
_FILES, _CHUNKS_READ = 40, 80
_ASIDE = 0.3  # tests, examples, docs and other files that are not the product's own code


@dataclass
class Term:
    """A word of the query, with its other spellings."""

    weight: float
    rarity: float
    spellings: dict[str, float]
    rows: dict[int, float] = field(default_factory=dict[int, float])  # how often, by search row
    names: dict[int, float] = field(default_factory=dict[int, float])
    files: dict[int, float] = field(default_factory=dict[int, float])
    file_rarity: float = 0.0

    def add(self, rows: Sequence[int], named: Collection[int], share: float) -> None:
        """`rows` has a row once for each time that the spelling stands in it."""
        for totals, keys in (self.rows, rows), (self.files, map(CHUNK_BITS.__rrshift__, rows)):
            if share == 1 and not totals:
                totals.update(Counter(keys))
            else:
                totals.update({key: totals.get(key, 0) + count * share for key, count in Counter(keys).items()})
        for row in named:
            self.rows[row] -= share
            self.names[row] = max(self.names.get(row, 0), share)
            self.files[row >> CHUNK_BITS] += (_NAME_WEIGHT - 1) * share


@dataclass
class Matches:
    """Scores are not scaled."""

    files: dict[str, float]
    chunks: dict[Chunk, float]
    terms: dict[str, Term]
    rarity: dict[str, float]  # weight times inverse frequency, of each term and spelling that was searched for
    unknown: float  # the rarity of a word that is nowhere

    def share(self, words: Collection[str]) -> float:
        """How much of the query these terms say, from 0 to 1."""
        said = self.rarity.keys() & words
        return min(1, math.fsum(map(self.rarity.__getitem__, said)) / self.total) if said else 0.0

    @functools.cached_property
    def total(self) -> float:
        return sum(term.weight * term.rarity for term in self.terms.values()) or 1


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
    found, unread = _read_postings(view, query)
    rough = _first_cut(view, found.values())
    paths = {*_best(request, query, rough, favoured), *also}.difference(exclude)
    chunks = [chunk for path in sorted(paths) for chunk in view.chunks(path)]
    if unread:
        early = score_chunks(view, chunks, found.values())
        chosen = heapq.nlargest(_CHUNKS_READ, early, key=lambda c: early[c] * prior(view, c.path, query.wishes))
        _count_in_text(view, chosen, unread)
    whole = _score_files(view, found.values(), {view.files[path].id for path in paths})
    rarity: dict[str, float] = {}
    for term in found.values():
        for word, share in term.spellings.items():
            rarity[word] = max(rarity.get(word, 0), term.weight * term.rarity * share)
    files = {path: whole.get(view.files[path].id, 0.0) for path in sorted(paths)}
    scores = score_chunks(view, chunks, found.values())
    return Matches(files, scores, found, rarity, _idf(0, view.total_chunks))


def _best(request: Request, query: Query, rough: Mapping[str, float], favoured: Collection[str]) -> list[str]:
    best: list[tuple[float, str]] = []
    for path in filter(request.covers, sorted(sorted(rough), key=rough.__getitem__, reverse=True)):
        if len(best) == _FILES and rough[path] * (2 if favoured else 1) < best[0][0]:
            break
        score = rough[path] * prior(request.view, path, query.wishes) * (2 if path in favoured else 1)
        (heapq.heappush if len(best) < _FILES else heapq.heappushpop)(best, (score, path))
    return [path for _, path in best]


def _read_postings(view: View, query: Query) -> tuple[dict[str, Term], list[tuple[Term, str]]]:
    """The terms, and those of their spellings that are too common to look up."""
    found: dict[str, Term] = {}
    counts: dict[str, tuple[int, int]] = {}
    for word, weight in query.weights.items():
        others = alternatives(word) if weight >= 1 else {}
        spellings = {word: 1.0} | {other: share for other, share in others.items() if other not in query.weights}
        counts |= {each: view.frequency(each) for each in spellings if each not in counts}
        if rows := sum(counts[each][0] * share for each, share in spellings.items()):
            spellings = {each: share for each, share in spellings.items() if counts[each][0]}
            found[word] = Term(weight, _idf(rows, view.total_chunks + len(view.files)), spellings)
    found = dict(sorted(found.items(), key=lambda pair: -pair[1].weight * pair[1].rarity)[:_MAX_TERMS])
    wanted = [(term, word) for term in found.values() for word in term.spellings]
    unread: list[tuple[Term, str]] = []
    read = 0
    for term, word in sorted(wanted, key=lambda pair: -pair[0].spellings[pair[1]]):
        if read and read + counts[word][1] > _MAX_POSTINGS:
            unread.append((term, word))
        else:
            read += counts[word][1]
            term.add(*view.postings(word), term.spellings[word])
    for term in found.values():
        files = sum([count if count < 1 else 1 for count in term.files.values()])
        term.file_rarity = _idf(files or len(view.files) / 2, len(view.files))
    return found, unread


def _count_in_text(view: View, chunks: Sequence[Chunk], unread: Sequence[tuple[Term, str]]) -> None:
    texts = {row_of_path(chunk.row): (list[str](), terms(chunk.path)) for chunk in chunks}
    for chunk in chunks:
        name = view.facts(chunk.path).symbols[chunk.owner].name if chunk.owner >= 0 else ""
        texts[chunk.row] = terms_in(view, chunk.path, chunk.start, chunk.end), terms(name)
    counts = {row: Counter(body + name) for row, (body, name) in texts.items()}
    for term, word in unread:
        rows = [row for row, count in counts.items() for _ in range(count.get(word, 0))]
        term.add(rows, [row for row, (_, name) in texts.items() if word in name], term.spellings[word])


@per_file
def terms_in(view: View, path: str, start: int, end: int) -> list[str]:
    return terms(" ".join(lines_of(view, path)[start - 1 : end]))


def _first_cut(view: View, found: Collection[Term]) -> dict[str, float]:
    """Before the chunks' lengths are known: by a file's best row, its path, and the file as a whole."""
    rows: dict[int, float] = defaultdict(float)
    for term in found:
        gain, names = term.weight * term.rarity * (_K1 + 1), term.names
        for row, count in term.rows.items():
            if row in names:
                count += _NAME_WEIGHT * names[row]
            rows[row] += gain * count / (count + _K1)
    best: dict[int, float] = {}
    for row, score in rows.items():
        if score > best.get(file := row >> CHUNK_BITS, 0):
            best[file] = score
    whole = _score_files(view, found, view.by_id.keys())
    return {view.by_id[file].path: best[file] + rows.get(file << CHUNK_BITS, 0) + whole[file] for file in whole}


def _score_files(view: View, found: Collection[Term], files: Collection[int]) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    average = max(1, view.total_words / max(1, len(view.files)))
    holding = {file for term in found for file in term.files.keys() & files}
    halves = {file: _K1 * _norm(view.by_id[file].words, average) for file in holding}
    for term in found:
        gain, counts = term.weight * term.file_rarity * (_K1 + 1), term.files
        for file in counts.keys() & holding:
            scores[file] += gain * counts[file] / (counts[file] + halves[file])
    return scores


def score_chunks(view: View, chunks: Sequence[Chunk], found: Collection[Term]) -> dict[Chunk, float]:
    average = max(1, view.total_words / max(1, view.total_chunks))
    lengths = {chunk.row: chunk.words for chunk in chunks}
    by_path = {file << CHUNK_BITS: [*rows] for file, rows in groupby(sorted(lengths), CHUNK_BITS.__rrshift__)}
    scores: dict[int, float] = defaultdict(float)
    for term in found:
        gain, rows, names = term.weight * term.rarity * (_K1 + 1), term.rows, term.names
        counts = {row: _PATH_WEIGHT * names[path] for path in names.keys() & by_path.keys() for row in by_path[path]}
        for row in rows.keys() & lengths.keys():
            own = rows[row] / _norm(lengths[row], average) + _NAME_WEIGHT * names.get(row, 0)
            counts[row] = own + counts.get(row, 0)
        for row, count in counts.items():
            scores[row] += gain * count / (count + _K1)
    return {chunk: scores.get(chunk.row, 0.0) for chunk in chunks}


def row_of_path(row: int) -> int:
    return row >> CHUNK_BITS << CHUNK_BITS


def _idf(holding: float, total: int) -> float:
    return math.log(1 + (max(total - holding, 0) + 0.5) / (holding + 0.5))


def _norm(length: int, average: float) -> float:
    return 1 - _B + _B * (length / average if length > _SHORTEST * average else _SHORTEST)
