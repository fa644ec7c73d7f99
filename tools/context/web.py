"""The definitions near a question, and what ties them together: calls, names used, and rare names shared."""

import math
import weakref
from collections import defaultdict
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, Symbol
from ...indexer.view import Chunk, View
from ...indexer.words import blank_punctuation
from ..request import Request
from .slices import code_lines

_RARE = 8  # definitions; a name in more of them ties none to another
_MOST_USERS = 40
_KEPT_FILES = 150
_BOUND_ELSEWHERE = 0.3  # what is left for its namesakes, once a call is known to mean one definition


class Node(NamedTuple):
    chunks: list[Chunk]
    code: list[int]  # its own lines, without comments and the definitions inside it
    names: dict[bytes, list[int]]  # each identifier, with its lines


class Tie(NamedTuple):
    kind: str  # calls, uses, used by, shares
    other: Symbol
    strength: float
    line: int  # in the definition that the tie starts from


class _File(NamedTuple):
    nodes: dict[Symbol, Node]
    users: dict[bytes, list[Symbol]]
    named: dict[bytes, list[Symbol]]


_kept: weakref.WeakKeyDictionary[View, dict[str, _File]] = weakref.WeakKeyDictionary()


class Web:
    """Grows by whole files as calls lead into them."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.nodes: dict[Symbol, Node] = {}
        self._files: dict[str, _File] = {}
        self._found: dict[bytes, tuple[list[Symbol], list[Symbol]]] = {}

    def add(self, path: str) -> None:
        if path not in self._files and self._request.covers(path):
            kept = _kept.setdefault(self._request.view, {})
            self._files[path] = kept[path] = kept.pop(path, None) or _read(self._request.view, path)
            if len(kept) > _KEPT_FILES:
                del kept[next(iter(kept))]
            self.nodes |= self._files[path].nodes
            self._found.clear()

    def calls(self, symbol: Symbol) -> list[Tie]:
        """Certain ones only."""
        own = set(self.nodes[symbol].code)
        edges = self._request.graph.callees(symbol) if symbol.kind in CALLABLE_KINDS else ()
        ties = [Tie("calls", edge.target, 1.0, edge.line) for edge in edges if edge.line in own and edge.certain]
        for tie in ties:
            self.add(tie.other.path)
        return [tie for tie in ties if tie.other in self.nodes and tie.other != symbol]

    def names(self, symbol: Symbol, calls: list[Tie]) -> list[Tie]:
        """Ties by name alone. They are guesses, good for finding and never shown as calls."""
        ties: list[Tie] = []
        bound = {_key(tie.other) for tie in calls if not tie.other.abstract}
        own = _key(symbol)
        for name, lines in self.nodes[symbol].names.items():
            users, named = self._find(name)
            if lines := [line for line in lines if name != own or line != symbol.line]:
                share = _BOUND_ELSEWHERE if name in bound else 1
                ties += (Tie("uses", other, share / len(named), lines[0]) for other in named)
                if 1 < len(users) <= _RARE and len(name) > 3:
                    ties += (Tie("shares", other, 1 / (len(users) - 1), lines[0]) for other in users)
        users, named = self._find(own)
        for other in users if len(users) <= _MOST_USERS else ():
            if other.name != symbol.name or self.nodes[other].names[own] != [other.line]:
                ties.append(Tie("used by", other, 1 / len(named) / math.sqrt(len(users)), symbol.line))
        return [tie for tie in ties if tie.other != symbol]

    def _find(self, name: bytes) -> tuple[list[Symbol], list[Symbol]]:
        """The definitions that use a name, and those that have it."""
        if name not in self._found:
            files = [file for file in self._files.values() if name in file.users or name in file.named]
            self._found[name] = (
                [symbol for file in files for symbol in file.users.get(name, ())],
                [symbol for file in files for symbol in file.named.get(name, ())],
            )
        return self._found[name]


def _read(view: View, path: str) -> _File:
    file = _File({}, defaultdict(list), defaultdict(list))
    symbols, lines = view.facts(path).symbols, blank_punctuation(view.text(path)).split(b"\n")
    for chunk in view.chunks(path):
        if chunk.owner < 0 or (symbol := symbols[chunk.owner]).test:
            continue
        if symbol not in file.nodes:
            file.nodes[symbol] = Node([], [], {})
            file.named[_key(symbol)].append(symbol)
        node, code = file.nodes[symbol], code_lines(view, chunk, symbol)
        node.chunks.append(chunk)
        node.code.extend(code)
        for number in code:
            for name in lines[number - 1].split():
                if name in node.names:
                    node.names[name].append(number)
                else:
                    node.names[name] = [number]
                    file.users[name].append(symbol)
    return file


def _key(symbol: Symbol) -> bytes:
    return symbol.name.strip("#$?!").encode()
