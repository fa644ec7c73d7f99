"""Gather what is known about each candidate beyond its score for words. Ranking itself reads nothing."""

import heapq
import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from ...indexer.facts import Symbol
from ...indexer.view import Chunk, View
from ...indexer.words import terms
from ..explore.targets import find_symbols
from ..quote import lines_of
from ..request import Request
from .frames import Frame, local_files
from .messages import Found, find_message, words_of
from .query import Query
from .search import Matches, prior, search

_CHUNKS_READ = 120
_MAX_NAMESAKES = 30


@dataclass
class Evidence:
    query: Query
    matches: Matches
    priors: dict[str, float] = field(default_factory=dict[str, float])
    sizes: dict[str, int] = field(default_factory=dict[str, int])  # in words
    owners: dict[Chunk, Symbol] = field(default_factory=dict[Chunk, Symbol])
    named: dict[Symbol, float] = field(default_factory=dict[Symbol, float])  # definitions that the query names
    frames: dict[tuple[str, int], float] = field(default_factory=dict[tuple[str, int], float])  # by path and line
    pairs: dict[Chunk, float] = field(default_factory=dict[Chunk, float])  # query words that stand side by side
    messages: dict[Chunk, Found] = field(default_factory=dict[Chunk, Found])
    mentioned: set[str] = field(default_factory=set[str])  # files that the query or its task names

    def is_relevant(self, best: Iterable[Chunk]) -> bool:
        """Whether the best match is more than a chance word in common."""
        total = sum(self.matches.rarity.get(word, self.matches.unknown) for word in set(self.query.phrase))
        return any(c.path in self.mentioned or self.matches.chunks[c] > total / 4 for c in itertools.islice(best, 5))


def gather(request: Request, query: Query, favoured: Collection[str] = (), exclude: Collection[str] = ()) -> Evidence:
    view = request.view
    named, frames = _named(request, query), dict(_frames(request, query))
    mentioned = {*_mentioned(request, query), *filter(request.covers, favoured)}
    wanted = {*(symbol.path for symbol in named), *(path for path, _ in frames)}
    matches = search(
        request, query, wanted | (mentioned if len(mentioned) <= _MAX_NAMESAKES else set()), mentioned, exclude
    )
    evidence = Evidence(query, matches, named=named, frames=frames, mentioned=mentioned)
    evidence.priors = {path: prior(view, path, query.wishes) for path in matches.files}
    evidence.sizes = {path: view.files[path].words for path in matches.files}
    evidence.owners = {c: view.facts(c.path).symbols[c.owner] for c in matches.chunks if c.owner >= 0}
    scores = matches.chunks
    messages = [words for message in query.messages if len(words := words_of(message)) > 1]
    for chunk in heapq.nlargest(_CHUNKS_READ, scores, key=lambda chunk: scores[chunk] * evidence.priors[chunk.path]):
        lines = lines_of(view, chunk.path)[chunk.start - 1 : chunk.end]
        evidence.pairs[chunk] = _pairs(evidence, terms(" ".join(lines)))
        if found := list(filter(None, (find_message(message, lines) for message in messages))):
            evidence.messages[chunk] = max(found, key=lambda each: each.words * each.share)
    return evidence


def _named(request: Request, query: Query) -> dict[Symbol, float]:
    named: dict[Symbol, float] = {}
    for name, weight in query.names.items():
        last = re.split(r"\.|::|#", name)[-1]
        if len(request.view.defining(last)) > 10 * _MAX_NAMESAKES and last == name:
            continue
        symbols = find_symbols(request, name)
        if not symbols and last != name and len(request.view.defining(last)) <= _MAX_NAMESAKES:
            symbols, weight = find_symbols(request, last), weight / 2  # `cart.total` names no type, only a variable
        symbols = [symbol for symbol in symbols if request.covers(symbol.path)]
        for symbol in symbols[:_MAX_NAMESAKES]:
            share = weight / len({s.path for s in symbols if not s.test}) ** 0.5 if not symbol.test else weight / 3
            named[symbol] = max(named.get(symbol, 0), share * (0.5 if symbol.kind in ("field", "key") else 1))
    return named


def _mentioned(request: Request, query: Query) -> set[str]:
    tails = tuple("/" + word.strip("./").replace("\\", "/") for word in re.findall(r"[\w./\\-]+\.\w+", query.title))
    found = {path for path in request.view.paths if f"/{path}".endswith(tails)} if tails else set[str]()
    return set(filter(request.covers, found)) if len(found) <= _MAX_NAMESAKES else set()


def _frames(request: Request, query: Query) -> Iterator[tuple[tuple[str, int], float]]:
    """Each frame of ours with its weight, falling outwards."""
    view, depth = request.view, 0
    stems = tuple({frame.path.rpartition("/")[2].partition(".")[0] for frame in query.frames})
    paths = (
        [path for path in view.paths if path.rpartition("/")[2].startswith(stems) and request.covers(path)]
        if stems
        else []
    )
    for frame in query.frames:
        places = [(path, line) for path in local_files(frame, paths)[:10] if (line := _line_now(view, path, frame))]
        yield from ((place, 1 / (1 + depth / 2) / len(places)) for place in places)
        depth += bool(places)


def _line_now(view: View, path: str, frame: Frame) -> int:
    """The other machine may have run another version: where line and function disagree, the function is right."""
    symbols = [symbol for symbol in view.facts(path).symbols if symbol.name == frame.name]
    if symbols and not any(symbol.start <= frame.line <= symbol.end for symbol in symbols):
        return min(symbols, key=lambda symbol: abs(symbol.start - frame.line)).line
    return frame.line if frame.line <= len(lines_of(view, path)) else 0


def _pairs(evidence: Evidence, words: list[str]) -> float:
    rarity = evidence.matches.rarity
    wanted = set(itertools.pairwise(evidence.query.phrase))
    return sum(
        min(rarity.get(a, 0), rarity.get(b, 0)) for a, b in sorted(wanted.intersection(itertools.pairwise(words)))
    )
