"""Follow the requests, events and jobs of the best matches to their other ends.

A question about a button is often answered by a handler or a worker in another process, which shares few words with it.
"""

import heapq
import math
from collections.abc import Iterable, Mapping

from ...indexer.storage.view import Chunk
from ..request import Request
from .pointers import Line

_FILES_FOLLOWED = 6
_ANYWHERE_IN_THE_FILE = 0.3  # of a link's strength; the rest depends on how well its own place matches


def follow_links(request: Request, seeds: Mapping[Chunk, float], scores: Mapping[Chunk, float]) -> dict[Line, float]:
    """Return the far end of each link of the seeds' files, with how strongly it is tied to the query.

    `seeds` are the best chunks with their weights, and `scores` says how well any chunk matches the query's words.
    """
    weights = strongest_by_file((seed.path, math.sqrt(weight)) for seed, weight in seeds.items())
    ends: dict[Line, float] = {}
    for path in heapq.nlargest(_FILES_FOLLOWED, sorted(weights), key=lambda path: weights[path]):
        for end, strength in _far_ends(request, path, scores).items():
            ends[end] = max(ends.get(end, 0), weights[path] * strength)
    return ends


def strongest_by_file(strengths: Iterable[tuple[str, float]]) -> dict[str, float]:
    strongest: dict[str, float] = {}
    for path, strength in strengths:
        strongest[path] = max(strongest.get(path, 0), strength)
    return strongest


def _far_ends(request: Request, path: str, scores: Mapping[Chunk, float]) -> dict[Line, float]:
    """Return the far ends of one file's links. The more files they lead to, the less each is worth."""
    matching = {chunk: score for chunk in request.view.chunks(path) if (score := scores.get(chunk))}
    best = max(matching.values(), default=1)
    strengths: dict[Line, float] = {}
    for edge in request.graph.linked(path):
        near, far = Line(edge.origin.path, edge.line), Line(edge.target.path, max(1, edge.target.line))
        if near.path != path:
            near, far = far, near
        if far.path != path:
            here = max(
                (score for chunk, score in matching.items() if chunk.start <= near.number <= chunk.end), default=0
            )
            strength = _ANYWHERE_IN_THE_FILE + (1 - _ANYWHERE_IN_THE_FILE) * here / best
            strengths[far] = max(strengths.get(far, 0), strength)
    by_file = strongest_by_file((end.path, strength) for end, strength in strengths.items())
    crowd = max(1, math.hypot(*by_file.values()))
    return {end: strength / crowd for end, strength in strengths.items()}
