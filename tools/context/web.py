"""The definitions near a question, and what ties them together: calls, names used, and rare names shared."""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, Symbol
from ...indexer.graph.graph import Edge
from ...indexer.storage.view import Chunk, View, per_file
from ...indexer.text.words import blank_punctuation
from ..packing.quote import lines_of
from ..request import Request
from .slices import code_lines

_RARE = 8  # definitions; a name in more of them ties none to another
_MOST_USERS = 40
_BOUND_ELSEWHERE = 0.3  # what is left for its namesakes, once a call is known to mean one definition
_BRANCHES = {b"if", b"for", b"while", b"match", b"switch", b"try"}
_COMMENT_LINE = re.compile(r"\n[ \t]*+(?://|# |/?\*+ ).*")


class WebNode(NamedTuple):
    chunks: list[Chunk]
    key: bytes  # its name, as others write it
    names: set[bytes]  # the identifiers in its own lines, without those of the definitions inside it
    branches: int


class Ties(NamedTuple):
    strengths: Mapping[str, Mapping[Symbol, float]]  # by kind: calls, uses, used by, shares
    leads: Sequence[tuple[int, Symbol, float]]  # its own lines, with what each calls or uses and how surely


class Web:
    """Starts from whole files, and grows by the definitions that calls lead to."""

    def __init__(self, request: Request, paths: Iterable[str]) -> None:
        self._request = request
        self.nodes: dict[Symbol, WebNode] = {}
        self._named: dict[bytes, list[Symbol]] = defaultdict(list)
        for path in paths:
            for symbol, node in _nodes(request.view, path).items():
                self._add(symbol, node)
        self._uses = Counter(itertools.chain.from_iterable(node.names for node in self.nodes.values()))

    def code(self, symbol: Symbol) -> list[int]:
        return _code(self._request.view, symbol.path, symbol.number)

    def calls(self, symbol: Symbol) -> list[Edge]:
        """Certain ones only."""
        view, own = self._request.view, set(self.code(symbol))
        edges = self._request.graph.certain_callees(symbol) if symbol.kind in CALLABLE_KINDS else ()
        edges = [edge for edge in edges if edge.line in own and edge.target != symbol]
        for target in (edge.target for edge in edges if edge.target not in self.nodes):
            if not target.test and self._request.covers(target.path) and target.number in _owned(view, target.path):
                self._add(target, _node(view, target.path, target.number))
        return [edge for edge in edges if edge.target in self.nodes]

    def with_names(self, calls: Mapping[Symbol, Sequence[Edge]]) -> dict[Symbol, Ties]:
        """Add the ties by name alone. They are guesses, good for finding and never shown as calls."""
        nodes, uses = [self.nodes[symbol] for symbol in calls], self._uses
        wanted = {name for node in nodes for name in node.names if uses.get(name, 0) <= _RARE and len(name) > 3}
        wanted.update(node.key for node in nodes if uses[node.key] <= _MOST_USERS)
        users: dict[bytes, list[Symbol]] = defaultdict(list)
        for symbol, node in self.nodes.items() if wanted else ():
            for name in node.names & wanted:
                users[name].append(symbol)
        return {symbol: self._ties(symbol, edges, users) for symbol, edges in calls.items()}

    def _ties(self, symbol: Symbol, calls: Sequence[Edge], users: Mapping[bytes, Sequence[Symbol]]) -> Ties:
        own, leads = self.nodes[symbol].key, [(edge.line, edge.target, 1.0) for edge in calls]
        bound = {self.nodes[edge.target].key for edge in calls if not edge.target.abstract}
        uses: dict[Symbol, float] = {}
        shares: dict[Symbol, float] = {}
        for name, line in _first_lines(self._request.view, symbol.path, symbol.number).items():
            for other in self._named.get(name, ()):
                uses[other] = (_BOUND_ELSEWHERE if name in bound else 1) / len(self._named[name])
                leads += [(line, other, uses[other])] * (other != symbol)
            if 1 < len(sharing := users.get(name, ())) <= _RARE and len(name) > 3:
                for other in sharing:
                    shares[other] = min(1, shares.get(other, 0) + 1 / (len(sharing) - 1))
        using = users.get(own, ())
        used_by = dict.fromkeys(using, 1 / len(self._named[own]) / math.sqrt(len(using) or 1))
        for others in uses, shares, used_by:
            others.pop(symbol, None)
        called = dict.fromkeys((edge.target for edge in calls), 1.0)
        return Ties({"calls": called, "uses": uses, "shares": shares, "used by": used_by}, leads)

    def _add(self, symbol: Symbol, node: WebNode) -> None:
        self.nodes[symbol] = node
        self._named[node.key].append(symbol)


@per_file
def _owned(view: View, path: str) -> dict[int, list[Chunk]]:
    owned: dict[int, list[Chunk]] = {}
    for chunk in view.chunks(path):
        if chunk.owner >= 0:
            owned.setdefault(chunk.owner, []).append(chunk)
    return owned


@per_file
def _nodes(view: View, path: str) -> dict[Symbol, WebNode]:
    symbols, lines = view.facts(path).symbols, lines_of(view, path)
    return {s: _read(s, chunks, lines) for n, chunks in _owned(view, path).items() if not (s := symbols[n]).test}


@per_file
def _node(view: View, path: str, number: int) -> WebNode:
    return _read(view.facts(path).symbols[number], _owned(view, path)[number], lines_of(view, path))


def _read(symbol: Symbol, chunks: list[Chunk], lines: Sequence[str]) -> WebNode:
    text = ""
    for chunk in chunks:
        text += "\n" + "\n".join(lines[chunk.start - 1 : chunk.end])
    key, words = _key(symbol), blank_punctuation(_COMMENT_LINE.sub("", text)).split()
    if key in words:
        words.remove(key)  # its own name counts only if it uses it
    names = set(words)
    return WebNode(chunks, key, names, sum(map(words.count, names & _BRANCHES)))


@per_file
def _code(view: View, path: str, number: int) -> list[int]:
    symbol = view.facts(path).symbols[number]
    return [line for chunk in _owned(view, path)[number] for line in code_lines(view, chunk, symbol)]


@per_file
def _first_lines(view: View, path: str, number: int) -> dict[bytes, int]:
    """Each identifier in a definition's code, with the first line that has it."""
    symbol, lines = view.facts(path).symbols[number], lines_of(view, path)
    first: dict[bytes, int] = {}
    for line in _code(view, path, number):
        for name in blank_punctuation(lines[line - 1]).split():
            if name not in first and (line != symbol.line or name != _key(symbol)):
                first[name] = line
    return first


def _key(symbol: Symbol) -> bytes:
    return symbol.name.strip("#$?!").encode()
