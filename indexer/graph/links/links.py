"""Answer the graph's questions about links, from the joins of requests and of keys.

Invariant: a link is an edge of the kind "calls" whose `link` says what joins its two ends.
"""

from collections.abc import Iterator

from ...facts import Symbol, file_symbol
from ...frameworks.rows import LinkRows, spelling, target_key
from ...frameworks.terms import written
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
        edges = [edge for edge in (*self._http.into(symbol), *self._keyed.into(symbol)) if edge.target == symbol]
        is_whole_view = symbol.kind == "class" and symbol.name == symbol.path.rpartition("/")[2]  # as in Razor
        return edges + self.into(file_symbol(symbol.path)) if is_whole_view else edges

    def into_file(self, path: str) -> list[Edge]:
        """Return the links that lead to a file or to any of its definitions."""
        return [edge for edge in self._towards_file(path) if edge.target.path == path]

    def _towards_file(self, path: str) -> Iterator[Edge]:
        snapshot = self._names.snapshot
        yield from self._keyed.asking_for(path, self._names.rows(path).offers)
        routes = list(self.routes.served_in(path))
        for symbol in snapshot.facts(path).symbols:
            if symbol.kind in ("function", "method", "class"):
                yield from self._keyed.into(symbol)
                if snapshot.defining(target_key(symbol.name)):
                    routes += self.routes.leading_to(symbol)
        yield from self._http.asking_for(routes)

    def withdrawn(self, path: str, newer: "Links", new_path: str) -> Iterator[Edge]:
        """Yield the links to the routes and keys that a file provides here, and no longer does in a later snapshot."""
        old, new = self._names.rows(path), newer._names.rows(new_path)
        if _prefixes_in(old) == _prefixes_in(new):
            old_routes, new_routes = self.routes.served_in(path), newer.routes.served_in(new_path)
        else:  # a prefix also applies to the routes of other files
            old_routes, new_routes = self.routes.served(), newer.routes.served()
        kept_routes = {(str(served), served.name) for served in new_routes}
        yield from self._http.asking_for([route for route in old_routes if (str(route), route.name) not in kept_routes])
        kept_keys = {(offer.space, spelling(offer.key)) for offer in new.offers}
        offers = [offer for offer in old.offers if (offer.space, spelling(offer.key)) not in kept_keys]
        yield from (edge for edge in self._keyed.asking_for(path, offers) if edge.link and edge.link.kind != "setting")

    def crowded(self, symbol: Symbol) -> list[Crowded]:
        """Return the keys of a definition that have too many uses or offers to be joined."""
        return self._keyed.crowded(symbol)


def _prefixes_in(rows: LinkRows) -> list[str]:
    """Return the prefixes of a file's routers and what it mounts, without their places."""
    mounted = [mount.mounted.text for mount in rows.mounts]
    return [*mounted, *(written(row.prefix) for row in (*rows.groups, *rows.mounts))]
