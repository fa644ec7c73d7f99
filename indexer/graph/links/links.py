"""Answer the graph's questions about links, from the joins of requests and of keys.

Invariant: a link is an edge of the kind "calls" whose `link` says what joins its two ends.
"""

from collections.abc import Iterator

from ...facts import Symbol
from ...frameworks.rows import target_key
from ..binding.edges import Edge
from ..names import Names
from ..routes import Routes
from .http import Http
from .keyed import Crowded, Keyed

_ALL_LINES = range(1 << 40)


class Links:
    """These are the links of one snapshot."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self.routes = Routes(names)
        self._keyed = Keyed(names)
        self._http = Http(names, self.routes, self._keyed)

    def out_of(self, symbol: Symbol) -> list[Edge]:
        """Return the links that are written inside a definition or a file."""
        lines = _ALL_LINES if symbol.kind == "file" else range(symbol.start, symbol.end + 1)
        return [*self._http.out_of(symbol.path, lines), *self._keyed.out_of(symbol.path, lines)]

    def into(self, symbol: Symbol) -> list[Edge]:
        """Return the links that lead to a definition, or to a file as a whole."""
        return [edge for edge in (*self._http.into(symbol), *self._keyed.into(symbol)) if edge.target == symbol]

    def into_file(self, path: str) -> list[Edge]:
        """Return the links that lead to a file or to any of its definitions."""
        return [edge for edge in self._towards_file(path) if edge.target.path == path]

    def _towards_file(self, path: str) -> Iterator[Edge]:
        snapshot = self._names.snapshot
        yield from self._keyed.into_file(path)
        routes = list(self.routes.served_in(path))
        for symbol in snapshot.facts(path).symbols:
            if symbol.kind in ("function", "method", "class"):
                yield from self._keyed.into(symbol)
                if snapshot.defining(target_key(symbol.name)):
                    routes += self.routes.leading_to(symbol)
        yield from self._http.asking_for(routes)

    def crowded(self, symbol: Symbol) -> list[Crowded]:
        """Return the keys of a definition that have too many uses or offers to be joined."""
        return self._keyed.crowded(symbol)
