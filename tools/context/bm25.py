"""Score chunks and files for a query's words, by BM25F over the index's postings.

A search row is a chunk of a file, or the file's path. Its id is the file's id followed by `CHUNK_BITS` bits.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ...indexer.parsing.record import CHUNK_BITS
from ...indexer.storage.view import Chunk, View, per_file
from ...indexer.text.words import terms
from ..packing.quote import lines_of
from .vocabulary import alternatives

_NAME_WEIGHT = 3.0  # a word of a definition's name, against one of its body or path
_K1, _B = 1.2, 0.6
_SHORTEST = 0.5  # of the average; a shorter text is not the better match for being shorter still
_MAX_TERMS = 60
_MAX_POSTINGS = 60_000  # the commonest terms past this are counted only in the best chunks


@dataclass
class Term:
    """A word of the query with its other spellings, and where they stand."""

    weight: float
    rarity: float  # among chunks
    spellings: dict[str, float]  # each with how much one use of it counts
    in_bodies: dict[int, float] = field(default_factory=dict[int, float])  # how often, by search row
    in_names: dict[int, float] = field(default_factory=dict[int, float])  # whether, by search row
    in_files: dict[int, float] = field(default_factory=dict[int, float])  # how often, by file id
    file_rarity: float = 0.0
    unread: list[str] = field(default_factory=list[str])  # spellings that were too common to look up

    @property
    def worth(self) -> float:
        return self.weight * self.rarity

    def count(self, spelling: str, rows: Sequence[int], named: Collection[int]) -> None:
        """Add the uses of a spelling. `rows` has a row once for each time that the spelling stands in it."""
        share = self.spellings[spelling]
        # This is the hottest loop of a search, so `Counter` does the counting and `file_of` is written out.
        for totals, keys in (self.in_bodies, rows), (self.in_files, [row >> CHUNK_BITS for row in rows]):
            counts = Counter(keys)
            if share == 1 and not totals:
                totals.update(counts)
            else:
                totals.update({key: totals.get(key, 0) + times * share for key, times in counts.items()})
        for row in named:
            self.in_bodies[row] -= share
            self.in_names[row] = max(self.in_names.get(row, 0), share)
            self.in_files[file_of(row)] += (_NAME_WEIGHT - 1) * share


def file_of(row: int) -> int:
    return row >> CHUNK_BITS


def path_row(file: int) -> int:
    return file << CHUNK_BITS


def rarity_of(holding: float, total: int) -> float:
    """Return the inverse document frequency of a word that `holding` of `total` texts have."""
    return math.log(1 + (max(total - holding, 0) + 0.5) / (holding + 0.5))


def look_up_terms(view: View, weights: Mapping[str, float], most_postings: int = _MAX_POSTINGS) -> dict[str, Term]:
    """Return the query's words that occur at all, the most telling first, with their postings."""
    found: dict[str, Term] = {}
    for word, weight in weights.items():
        others = alternatives(word) if weight >= 1 else {}
        spellings = {word: 1.0} | {other: share for other, share in others.items() if other not in weights}
        spellings = {each: share for each, share in spellings.items() if view.frequency(each).rows}
        if rows := sum(view.frequency(each).rows * share for each, share in spellings.items()):
            found[word] = Term(weight, rarity_of(rows, view.total_chunks + len(view.files)), spellings)
    found = dict(sorted(found.items(), key=lambda pair: -pair[1].worth)[:_MAX_TERMS])
    wanted = [(share, term, spelling) for term in found.values() for spelling, share in term.spellings.items()]
    read = 0
    for _, term, spelling in sorted(wanted, key=lambda each: -each[0]):
        _, postings = view.frequency(spelling)
        if read and read + postings > most_postings:
            term.unread.append(spelling)
        else:
            read += postings
            term.count(spelling, *view.postings(spelling))
    for term in found.values():
        files = sum(min(count, 1) for count in term.in_files.values())
        term.file_rarity = rarity_of(files or len(view.files) / 2, len(view.files))
    return found


def count_unread_terms(view: View, chunks: Sequence[Chunk], found: Collection[Term]) -> None:
    """Count the words that were too common to look up in the text of these chunks, and in their paths."""
    names = {path_row(file_of(chunk.row)): terms(chunk.path) for chunk in chunks}
    counts = {row: Counter(words) for row, words in names.items()}
    for chunk in chunks:
        names[chunk.row] = terms(view.facts(chunk.path).symbols[chunk.owner].name) if chunk.owner >= 0 else []
        counts[chunk.row] = Counter(terms_in(view, chunk.path, chunk.start, chunk.end) + names[chunk.row])
    for term in found:
        for spelling in term.unread:
            rows = [row for row, count in counts.items() for _ in range(count.get(spelling, 0))]
            term.count(spelling, rows, [row for row, words in names.items() if spelling in words])


@per_file
def terms_in(view: View, path: str, start: int, end: int) -> list[str]:
    return terms(" ".join(lines_of(view, path)[start - 1 : end]))


def rough_file_scores(view: View, found: Collection[Term]) -> dict[str, float]:
    """Score every file before the lengths of its chunks are known: by its best row, its path, and its whole text."""
    rows: dict[int, float] = defaultdict(float)
    for term in found:
        gain, names = term.worth * (_K1 + 1), term.in_names
        for row, count in term.in_bodies.items():
            if row in names:
                count += _NAME_WEIGHT * names[row]
            rows[row] += gain * count / (count + _K1)
    best_row: dict[int, float] = defaultdict(float)
    for row, score in rows.items():
        if score > best_row[file := row >> CHUNK_BITS]:
            best_row[file] = score
    whole = score_files(view, found, view.by_id.keys())
    return {view.by_id[file].path: best_row[file] + rows.get(path_row(file), 0) + whole[file] for file in whole}


def score_files(view: View, found: Collection[Term], files: Collection[int]) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    average = max(1, view.total_words / max(1, len(view.files)))
    holding = {file for term in found for file in term.in_files.keys() & files}
    lengths = {file: _relative_length(view.by_id[file].words, average) for file in holding}
    for term in found:
        gain, counts = term.weight * term.file_rarity * (_K1 + 1), term.in_files
        for file in counts.keys() & holding:
            scores[file] += gain * counts[file] / (counts[file] + _K1 * lengths[file])
    return scores


def score_chunks(view: View, chunks: Sequence[Chunk], found: Collection[Term]) -> dict[Chunk, float]:
    """A word of a file's path counts once in each of its chunks."""
    average = max(1, view.total_words / max(1, view.total_chunks))
    lengths = {chunk.row: _relative_length(chunk.words, average) for chunk in chunks}
    rows_by_path: dict[int, list[int]] = defaultdict(list)
    for row in lengths:
        rows_by_path[path_row(file_of(row))].append(row)
    scores: dict[int, float] = defaultdict(float)
    for term in found:
        names = term.in_names
        counts = {row: names[path] for path in names.keys() & rows_by_path.keys() for row in rows_by_path[path]}
        for row in term.in_bodies.keys() & lengths.keys():
            counts[row] = counts.get(row, 0) + term.in_bodies[row] / lengths[row] + _NAME_WEIGHT * names.get(row, 0)
        gain = term.worth * (_K1 + 1)
        for row, count in counts.items():
            scores[row] += gain * count / (count + _K1)
    return {chunk: scores.get(chunk.row, 0.0) for chunk in chunks}


def _relative_length(length: int, average: float) -> float:
    return 1 - _B + _B * max(length / average, _SHORTEST)
