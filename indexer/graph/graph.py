"""The call graph of a snapshot, bound on demand.

Invariant: an answer depends only on the snapshot, never on what was asked before, and no question loads more files
than those that mention a name. A Graph remembers what it has bound, so its owner drops it when any file changes.
"""

from collections.abc import Iterable, Sequence

from .. import languages
from ..facts import Snapshot, Symbol
from ..languages.shared.scopes import TYPES, Scope
from .binding import arguments
from .binding.edges import Edge
from .binding.search import Search
from .routes import Routes

__all__ = ["Edge", "Graph"]


class Graph:
    """Every list of edges is sorted by place, and has an edge once for each line."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._binder = Search(snapshot)
        self._certain: dict[Symbol, list[Edge]] = {}

    def __del__(self) -> None:
        self._binder.release()

    def callees(self, symbol: Symbol) -> list[Edge]:
        """The calls written inside a definition, nested definitions included."""
        scope = self._scope(symbol)
        edges = self._binder.call_edges(scope.file, scope.start, scope.end) if scope else ()
        return _sorted(edge for edge in edges if edge.kind == "calls")

    def certain_callees(self, symbol: Symbol) -> Sequence[Edge]:
        """Cheaper than `callees`, since no file is loaded for a guess."""
        if symbol not in self._certain:
            scope = self._scope(symbol)
            edges = self._binder.call_edges(scope.file, scope.start, scope.end, guessing=False) if scope else ()
            self._certain[symbol] = _sorted(edge for edge in edges if edge.kind == "calls" and edge.certain)
        return self._certain[symbol]

    def callers(self, symbol: Symbol) -> list[Edge]:
        """Certain calls, calls `via` an interface or base, and possible ones. A constructor's include `Class(…)`."""
        scope = self._scope(symbol)
        return _sorted(edge for edge in self._binder.calls_to(scope) if edge.kind == "calls") if scope else []

    def references(self, symbol: Symbol) -> list[Edge]:
        """Every use that a rename would touch, or might."""
        if symbol.kind == "file":
            return self.importers(symbol.path)
        scope = self._scope(symbol)
        return _sorted(self._binder.references(scope)) if scope else []

    def uses(self, symbol: Symbol) -> list[Edge]:
        """The edges written inside a definition that are neither calls nor imports."""
        scope = self._scope(symbol)
        return _sorted(self._binder.use_edges(scope)) if scope else []

    def implementations(self, symbol: Symbol) -> list[Edge]:
        """From the subtypes of a type, or the overriders of a method, at any distance."""
        scope = self._scope(symbol)
        return _sorted(self._binder.implementations(scope)) if scope else []

    def bases(self, symbol: Symbol) -> list[Edge]:
        """To the supertypes of a type, or the methods that a method overrides, at any distance."""
        scope, binder = self._scope(symbol), self._binder
        if scope is None or scope.kind not in TYPES:
            return _sorted(binder.override_edges(scope)) if scope else []
        holders = [scope, *(binder.parts(scope) or ())]
        edges = {base: edge for holder in holders for _, base, edge in binder.base_edges(holder)}
        added = [s for file in binder.defining(scope.name + ".") for s in file.definitions if s.owner]
        for base in binder.supertypes(scope, [method.name for method in added if binder.owner_scope(method) is scope]):
            kind = "implements" if base.kind in ("interface", "trait") and base.kind != scope.kind else "extends"
            edges.setdefault(base, Edge(kind, symbol, symbol.line, base.origin, True))
        return _sorted(edges.values())

    def imports(self, path: str) -> list[Edge]:
        file = self._binder.file(path)
        return _sorted(self._binder.import_edges(file)) if file else []

    def importers(self, path: str) -> list[Edge]:
        """The imports of a file or of its definitions, also those that go through a file that exports them again."""
        return _sorted(self._binder.importers(path))

    def edges(self, path: str) -> list[Edge]:
        """All the edges written in a file."""
        file = self._binder.file(path)
        if file is None:
            return []
        calls = self._binder.call_edges(file, file.root.start, file.root.end)
        return _sorted([*calls, *self._binder.import_edges(file), *self._binder.use_edges(file.root)])

    def routes(self) -> Routes:
        """The HTTP routes. Keep the result for the length of one call, since it remembers what it has read."""
        return Routes(self._binder, self.callers)

    def problems(self) -> list[tuple[str, str]]:
        """The manifests that cannot be read, each with the reason."""
        for name in languages.NAMES:
            languages.rules(name).check(self._binder.project)
        return sorted(self._binder.project.problems.items())

    def fits(self, edge: Edge) -> bool | None:
        """Whether the arguments of a certain call fit what it calls. None if that cannot be told."""
        file, target = self._binder.file(edge.origin.path), self._scope(edge.via or edge.target)
        if file is None or target is None or edge.kind != "calls":
            return None
        return arguments.line_fits(self._binder, file, edge.line, target)

    def _scope(self, symbol: Symbol) -> Scope | None:
        file = self._binder.file(symbol.path)
        if file is None or symbol.number >= len(file.definitions):
            return None
        return file.root if symbol.number < 0 else file.definitions[symbol.number]


def _sorted(edges: Iterable[Edge]) -> list[Edge]:
    """Of the same tie on one line, the surest stays."""
    best: dict[tuple[str, int, int, str, int, str], Edge] = {}
    for edge in sorted(edges, key=lambda edge: (not edge.certain, edge.via is None, edge.via or ())):
        origin, target = edge.origin, edge.target
        best.setdefault((origin.path, edge.line, origin.number, target.path, target.number, edge.kind), edge)
    return [best[key] for key in sorted(best)]
