"""Gather what is known about each candidate beyond its score for words. Ranking itself reads nothing."""

import functools
import heapq
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ...indexer.facts import CALLABLE_KINDS, Symbol
from ...indexer.revisions.history import recent_commits
from ...indexer.storage.view import Chunk, View, per_file
from ...indexer.text.roles import role_of
from ...indexer.text.words import terms
from ..lookup.names import find_symbols
from ..packing.quote import lines_of
from ..request import Request
from .frames import Frame, local_files
from .messages import Found, find_message, words_of
from .query import Query
from .search import Matches, prior, search, terms_in

_CHUNKS_READ = 80
_MAX_NAMESAKES = 30
_CALLERS = 6


@dataclass
class Evidence:
    query: Query
    matches: Matches
    priors: dict[str, float] = field(default_factory=dict[str, float])
    logic: dict[str, int] = field(default_factory=dict[str, int])  # lines in functions
    history: dict[str, float] = field(default_factory=dict[str, float])  # how like the query its commits are
    called: dict[Symbol, float] = field(default_factory=dict[Symbol, float])  # by one of the best chunks
    by_file: dict[str, list[Chunk]] = field(default_factory=dict[str, list[Chunk]])
    owners: dict[Chunk, Symbol] = field(default_factory=dict[Chunk, Symbol])
    named: dict[Symbol, float] = field(default_factory=dict[Symbol, float])  # definitions that the query names
    frames: dict[tuple[str, int], float] = field(default_factory=dict[tuple[str, int], float])  # by path and line
    pairs: dict[Chunk, float] = field(default_factory=dict[Chunk, float])  # query words that stand side by side
    messages: dict[Chunk, Found] = field(default_factory=dict[Chunk, Found])
    product: set[Chunk] = field(default_factory=set[Chunk])  # those of `messages` that are no test or document
    mentioned: set[str] = field(default_factory=set[str])  # files that the query or its task names

    def pieces(self, symbol: Symbol) -> list[Chunk]:
        return [chunk for chunk in self.by_file.get(symbol.path, ()) if chunk.owner == symbol.number]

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
    evidence.logic = {path: _logic(view, path) for path in matches.files}
    evidence.history = _history(view, query, matches.files) if query.mode != "question" else {}
    for path, chunks in itertools.groupby(matches.chunks, key=lambda chunk: chunk.path):
        evidence.by_file[path], symbols = list(chunks), view.facts(path).symbols
        evidence.owners |= {chunk: symbols[chunk.owner] for chunk in evidence.by_file[path] if chunk.owner >= 0}
    scores = {chunk: score for chunk, score in matches.chunks.items() if score}
    messages = [words for message in query.messages if len(words := words_of(message)) > 1]
    count = _CHUNKS_READ // 2 if query.mode == "question" and not messages else _CHUNKS_READ
    for chunk in heapq.nlargest(count, scores, key=lambda chunk: scores[chunk] * evidence.priors[chunk.path]):
        evidence.pairs[chunk] = _pairs(evidence, terms_in(view, chunk.path, chunk.start, chunk.end))
        lines = lines_of(view, chunk.path)[chunk.start - 1 : chunk.end] if messages else ()
        if found := list(filter(None, (find_message(message, lines) for message in messages))):
            evidence.messages[chunk] = max(found, key=lambda each: each.words * each.share)
            owner = evidence.owners.get(chunk)
            if role_of(chunk.path) == "source" and not (owner and owner.test):
                evidence.product.add(chunk)
    return evidence


def follow_calls(request: Request, evidence: Evidence, values: Mapping[Chunk, float]) -> None:
    """A query names the public function or the symptom, and the fault is often in a helper that it calls."""
    for chunk, value in itertools.islice(values.items(), _CALLERS):
        owner = evidence.owners.get(chunk)
        for edge in request.graph.certain_callees(owner) if owner and owner.kind in CALLABLE_KINDS else ():
            if chunk.start <= edge.line <= chunk.end and edge.target != owner:
                evidence.called.setdefault(edge.target, math.sqrt(value))


@per_file
def _logic(view: View, path: str) -> int:
    symbols = view.facts(path).symbols
    return sum(s.end - s.start + 1 for s in symbols if s.kind in CALLABLE_KINDS and not s.test and not s.abstract)


def _history(view: View, query: Query, paths: Collection[str]) -> dict[str, float]:
    commits = recent_commits(view.root)
    subjects = _subjects(tuple(commit.subject for commit in commits))
    likeness: dict[int, float] = defaultdict(float)
    for word, weight in query.weights.items():
        for number, share in subjects.get(word, ()):
            likeness[number] += weight * share * math.log(1 + len(commits) / len(subjects[word]))
    best: dict[str, float] = {}
    for number, score in likeness.items():
        for path in filter(paths.__contains__, commits[number].paths):
            best[path] = max(best.get(path, 0), score / len(commits[number].paths) ** 0.25)
    return best


@functools.lru_cache(maxsize=4)
def _subjects(subjects: tuple[str, ...]) -> dict[str, list[tuple[int, float]]]:
    """Each term's commits. A term is less of a long subject."""
    found: dict[str, list[tuple[int, float]]] = {}
    for number, subject in enumerate(subjects):
        words = set(terms(subject))
        for word in words:
            found.setdefault(word, []).append((number, 1 / math.sqrt(1 + len(words) / 10)))
    return found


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
