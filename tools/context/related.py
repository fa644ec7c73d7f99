"""Follow the identifiers in the best matches to other code, which may share no word with the query.

A query's words find a few right places. Those places hold the project's own
names, and the names find the rest. The index's postings are enough for this, in any case or separator style.
"""

import functools
import math
import re
from collections import defaultdict
from collections.abc import Mapping

from ...indexer.storage.view import Chunk, View
from ...indexer.text.words import terms
from ..packing.quote import lines_of
from .bm25 import file_of

_IDENTIFIER = re.compile(r"[^\W\d]\w{3,79}")
_MOST_ROWS = 150  # a name in more chunks than this ties nothing together
_MOST_NAMES = 100
_LINES_READ = 80


def find_related(view: View, seeds: Mapping[Chunk, float], worth: Mapping[str, float]) -> dict[int, float]:
    """Return how strongly each search row is tied to the seeds, the best chunks. `worth` is that of the query's terms.

    A row is tied to a seed if it defines a name that the seed uses, or has one that the seed has beside a query word.
    """
    look_up = functools.cache(functools.partial(_rows_with, view))
    related: dict[int, float] = defaultdict(float)
    for seed, weight in seeds.items():
        squares: dict[int, float] = defaultdict(float)  # so the strongest name counts most, and each other a little
        for name, telling in _compound_names(view, seed, worth).items():
            holding, defining = look_up(name)
            for rows, strength in (defining, (1 + telling) / 2), (holding, telling):
                files = len({file_of(row) for row in rows})
                for row in rows if strength else ():
                    squares[row] += strength**2 / files
        for row, square in squares.items():
            if file_of(row) != file_of(seed.row):
                related[row] += weight * math.sqrt(square)
    return related


def _rows_with(view: View, name: str) -> tuple[list[int], list[int]]:
    """Return the rows that hold a rare name, and those that define it."""
    rows, _ = view.frequency(name)
    holding, defining = view.postings(name) if 0 < rows <= _MOST_ROWS else ([], set[int]())
    return sorted(set(holding)), sorted(defining)


def _compound_names(view: View, chunk: Chunk, worth: Mapping[str, float]) -> dict[str, float]:
    """Return a chunk's names of several words as terms, each with how much of the query its best line says, up to 1."""
    lines = [line[:300] for line in lines_of(view, chunk.path)[chunk.start - 1 : chunk.end][:_LINES_READ]]
    said = [sum(worth.get(term, 0) for term in dict.fromkeys(terms(line))) for line in lines]
    best = max(said, default=0) or 1
    names: dict[str, float] = {}
    for line, score in zip(lines, said, strict=True):
        for identifier in _IDENTIFIER.findall(line):
            *parts, joined = terms(identifier) or [""]
            if parts and len(names) < _MOST_NAMES:
                names[joined] = max(names.get(joined, 0), score / best)
    return names
