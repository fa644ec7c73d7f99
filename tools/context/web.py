"""The definitions near a question, and what ties them together: calls, names used, and rare names shared."""

import functools
import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, Symbol
from ...indexer.view import Chunk
from ...indexer.words import blank_punctuation
from ..request import Request
from .slices import code_lines

_RARE = 8  # definitions; a name in more of them ties none to another
_MOST_USERS = 40
_BOUND_ELSEWHERE = 0.3  # what is left for its namesakes, once a call is known to mean one definition
_BRANCHES = (b" if ", b" for ", b" while ", b" match ", b" switch ", b" try ")
_COMMENT_LINE = re.compile(r"\n[ \t]*(?://|# |/?\*+ ).*")


class Node(NamedTuple):
    chunks: list[Chunk]
    names: set[bytes]  # the identifiers in its own lines, without those of the definitions inside it
    branches: int


class Tie(NamedTuple):
    kind: str  # calls, uses, used by, shares
    other: Symbol
    strength: float
    line: int  # in the definition that the tie starts from


class Web:
    """Starts from whole files, and grows by the definitions that calls lead to."""

    def __init__(self, request: Request, paths: Iterable[str]) -> None:
        self._request = request
        self.nodes: dict[Symbol, Node] = {}
        self._named: dict[bytes, list[Symbol]] = defaultdict(list)
        self._chunks = functools.cache(self._chunks_by_owner)
        self._words = functools.cache(self._words_by_line)
        self.code = functools.cache(self._code)
        for path in paths:
            symbols = request.view.facts(path).symbols
            for owner in self._chunks(path):
                self._add(symbols[owner])
        self._uses = Counter(itertools.chain.from_iterable(node.names for node in self.nodes.values()))

    def calls(self, symbol: Symbol) -> list[Tie]:
        """Certain ones only."""
        own = set(self.code(symbol))
        edges = self._request.graph.callees(symbol) if symbol.kind in CALLABLE_KINDS else ()
        ties = [Tie("calls", edge.target, 1.0, edge.line) for edge in edges if edge.line in own and edge.certain]
        return [tie for tie in ties if tie.other != symbol and self._add(tie.other)]

    def with_names(self, calls: dict[Symbol, list[Tie]]) -> dict[Symbol, list[Tie]]:
        """Add the ties by name alone. They are guesses, good for finding and never shown as calls."""
        wanted = {name for s in calls for name in self.nodes[s].names if self._uses[name] <= _RARE and len(name) > 3}
        wanted.update(_key(symbol) for symbol in calls if self._uses[_key(symbol)] <= _MOST_USERS)
        users: dict[bytes, list[Symbol]] = defaultdict(list)
        for symbol, node in self.nodes.items():
            for name in node.names & wanted:
                users[name].append(symbol)
        return {symbol: ties + self._by_name(symbol, ties, users) for symbol, ties in calls.items()}

    def _by_name(self, symbol: Symbol, calls: Sequence[Tie], users: dict[bytes, list[Symbol]]) -> list[Tie]:
        own, words = _key(symbol), self._words(symbol.path)
        bound = {_key(tie.other) for tie in calls if not tie.other.abstract}
        first: dict[bytes, int] = {}
        for line in self.code(symbol):
            for name in words[line - 1].split():
                if name != own or line != symbol.line:
                    first.setdefault(name, line)
        ties: list[Tie] = []
        for name, line in first.items():
            if named := self._named.get(name):
                share = (_BOUND_ELSEWHERE if name in bound else 1) / len(named)
                ties += (Tie("uses", other, share, line) for other in named)
            if 1 < len(sharing := users.get(name, ())) <= _RARE and len(name) > 3:
                ties += (Tie("shares", other, 1 / (len(sharing) - 1), line) for other in sharing)
        using = users.get(own, ())
        ties += (
            Tie("used by", other, 1 / len(self._named[own]) / math.sqrt(len(using)), symbol.line) for other in using
        )
        return [tie for tie in ties if tie.other != symbol]

    def _add(self, symbol: Symbol) -> bool:
        if symbol not in self.nodes and not symbol.test and self._request.covers(symbol.path):
            chunks, words = self._chunks(symbol.path).get(symbol.number), self._words(symbol.path)
            if not chunks:
                return False
            text = b" ".join([b"", *(b" ".join(words[chunk.start - 1 : chunk.end]) for chunk in chunks), b""])
            names = set(text.replace(b" %b " % _key(symbol), b" ", 1).split())  # its own name counts only if it uses it
            self.nodes[symbol] = Node(chunks, names, sum(map(text.count, _BRANCHES)))
            self._named[_key(symbol)].append(symbol)
        return symbol in self.nodes

    def _code(self, symbol: Symbol) -> list[int]:
        return [line for chunk in self.nodes[symbol].chunks for line in code_lines(self._request.view, chunk, symbol)]

    def _chunks_by_owner(self, path: str) -> dict[int, list[Chunk]]:
        owned: dict[int, list[Chunk]] = {}
        for chunk in self._request.view.chunks(path):
            if chunk.owner >= 0:
                owned.setdefault(chunk.owner, []).append(chunk)
        return owned

    def _words_by_line(self, path: str) -> list[bytes]:
        return blank_punctuation(_COMMENT_LINE.sub("\n", self._request.view.text(path))).split(b"\n")


def _key(symbol: Symbol) -> bytes:
    return symbol.name.strip("#$?!").encode()
