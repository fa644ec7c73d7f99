"""Translate a person's words into the code's own, through texts that use both.

Documents, tests, templates and locale files describe the product as people do, and name its parts as the code does.
The words that stand out in their best matches are searched for in the code, beside the query's own.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from ...indexer.storage.view import Chunk, View
from ...indexer.text.words import terms
from . import bm25

_LINES_READ = 80  # of one chunk
_WORDS_CONSIDERED = 200
_WORDS_TAKEN = 25
_FEWEST_ROWS = 4  # a rarer word is most likely in no code
_COMMON = 1 / 15  # a word in a larger share of all chunks tells nothing
_WEIGHT = 0.9  # below that of a query's word, so that no synonyms are added to it


def bridge_words(view: View, seeds: Mapping[Chunk, float], known: Collection[str]) -> dict[str, float]:
    """Return the terms that are frequent in these weighted chunks and rare elsewhere, each with its weight."""
    frequency: dict[str, float] = defaultdict(float)
    for chunk, weight in seeds.items():
        last = min(chunk.end, chunk.start + _LINES_READ)
        counts = Counter(bm25.terms_in(view, chunk.path, chunk.start, last) + 2 * terms(chunk.path))
        length = counts.total() + 30
        for word, count in counts.items():
            if word not in known and not word.isdigit():
                frequency[word] += weight * math.sqrt(count / length)
    telling: dict[str, float] = {}
    for word in heapq.nlargest(_WORDS_CONSIDERED, frequency, key=lambda word: frequency[word]):
        rows, _ = view.frequency(word)
        if _FEWEST_ROWS <= rows <= max(_FEWEST_ROWS, view.total_chunks * _COMMON):
            telling[word] = frequency[word] * bm25.rarity_of(rows, view.total_chunks) ** 2
    best = heapq.nlargest(_WORDS_TAKEN, telling, key=lambda word: telling[word])
    most = max((frequency[word] for word in best), default=1)
    return {word: _WEIGHT * frequency[word] / most for word in best}
