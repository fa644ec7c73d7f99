"""Answer the tools' questions about the call graph of a snapshot, binding names on demand.

Invariant: an answer depends only on the snapshot, never on what was asked before, and no question loads more files
than those that mention a name. A Graph remembers what it has bound, so its owner drops it when any file changes.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from .. import languages
from ..facts import Snapshot, Symbol, file_symbol
from ..frameworks.handlers import is_inline_handler
from ..languages.shared.base import LIBRARY
from ..languages.shared.scopes import TYPES, Imported, Scope
from ..languages.shared.tokens import Parameter
from .binding import arguments, gaps
from .binding.attributes import AttributeUse, has_attribute, uses_of_missing_attribute
from .binding.construction import Parameters, Verdict, construction_verdict, signatures_of
from .binding.edges import Edge, Link
from .binding.meanings import Foreign, Module
from .binding.search import Binder
from .binding.spelled import Meaning, meanings_in
from .library_names import LibraryCalls, LibraryName, library_calls, library_meanings
from .schemas import Schemas

if TYPE_CHECKING:
    from .links.keyed import Crowded
    from .links.links import Links
    from .routes import Routes

__all__ = ["Edge", "Graph", "Link", "Meaning"]


class Graph:
    """This is the call graph of one snapshot. Its lists of edges are sorted by place, and hold no edge twice."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._binder = Binder(snapshot)
        self._schemas = Schemas(self._binder.project)
        self._certain_callees: dict[Symbol, list[Edge]] = {}

    def __del__(self) -> None:
        self._binder.release()

    @cached_property
    def _links(self) -> Links:
        from .links.links import Links  # here, so that a command that needs no links does not load them
        from .names import BoundNames

        return Links(BoundNames(self._binder))

    @cached_property
    def _guessed_links(self) -> Links:
        from .links.links import Links
        from .names import Names

        return Links(Names(self._binder.snapshot))

    def callees(self, symbol: Symbol) -> list[Edge]:
        """Return the calls and links written inside a definition, including those in nested definitions."""
        scope = self._scope(symbol)
        edges = [*(self._binder.call_edges(scope) if scope else ()), *self._links.out_of(symbol)]
        edges += self._inside_schema(symbol)
        return _sorted_unique(edge for edge in edges if edge.kind == "calls")

    def certain_callees(self, symbol: Symbol) -> Sequence[Edge]:
        """Return the certain calls inside a definition. It is cheaper than `callees`: no guesses and no links."""
        if symbol not in self._certain_callees:
            scope = self._scope(symbol)
            edges = self._binder.call_edges(scope, with_guesses=False) if scope else ()
            certain = [edge for edge in edges if edge.kind == "calls" and edge.certain]
            self._certain_callees[symbol] = _sorted_unique(certain)
        return self._certain_callees[symbol]

    def library_calls(self, symbol: Symbol, built_in_methods: Collection[str]) -> LibraryCalls:
        """Return the calls inside a definition that lead to a library, and those that may."""
        scope = self._scope(symbol)
        return library_calls(self._binder, scope, built_in_methods) if scope else LibraryCalls([], [])

    def library_meanings(self, path: str, name: str) -> list[LibraryName]:
        """Return the places where a file takes a name from a library."""
        file = self._binder.file(path)
        return sorted(set(library_meanings(self._binder, file, name))) if file else []

    def callers(self, symbol: Symbol) -> list[Edge]:
        """Return the calls of a definition: certain ones, those `via` an interface or base, and possible ones.

        The callers of a constructor include the calls of its class. Those of a handler include its links.
        """
        scope = None if is_inline_handler(symbol) else self._scope(symbol)
        edges = [*(self._binder.calls_to(scope) if scope else ()), *self._links.into(symbol)]
        edges += self._schemas.into(symbol)
        return _sorted_unique(edge for edge in edges if edge.kind == "calls")

    def references(self, symbol: Symbol) -> list[Edge]:
        """Return every use of a definition that renaming it would touch, or might touch, and the links to it."""
        links = [*self._links.into(symbol), *self._schemas.into(symbol)]
        if symbol.kind == "file":
            return _sorted_unique([*self.importers(symbol.path), *links])
        if is_inline_handler(symbol):
            return _sorted_unique([self._registration(symbol), *links])
        scope = self._scope(symbol)
        return _sorted_unique([*(self._binder.references(scope) if scope else ()), *links])

    def _registration(self, handler: Symbol) -> Edge:
        """Return the edge to a handler that is written in place, from the definition or file that registers it."""
        symbols = self._binder.snapshot.facts(handler.path).symbols
        around = symbols[handler.parent] if handler.parent >= 0 else file_symbol(handler.path)
        return Edge("passes", around, handler.start, handler, certain=True)

    def linked(self, path: str) -> Sequence[Edge]:
        """Return the links out of and into a file, for ranking. This is quick because it binds no name.

        Handlers are guessed by their names and mounts are not followed, so some links are missing and none is certain.
        """
        links = self._guessed_links
        edges = [*links.out_of(file_symbol(path)), *links.into_file(path)]
        return _sorted_unique(edge._replace(certain=False) for edge in edges)

    def withdrawn_links(self, path: str, newer: Graph, new_path: str) -> list[Edge]:
        """Return the links to the routes and keys that a file provides here, and no longer does in a later snapshot."""
        if not self._binder.snapshot.facts(path).links:
            return []
        return _sorted_unique(self._links.withdrawn(path, newer._links, new_path))

    def crowded(self, symbol: Symbol) -> list[Crowded]:
        """Return the keys of a definition that are not joined, because they have too many uses or offers."""
        return self._links.crowded(symbol)

    def uses(self, symbol: Symbol) -> list[Edge]:
        """Return the edges written inside a definition that are neither calls nor imports."""
        scope = self._scope(symbol)
        edges = self._binder.use_edges(scope) if scope else self._inside_schema(symbol)
        return _sorted_unique(edge for edge in edges if scope or edge.kind != "calls")

    def _inside_schema(self, symbol: Symbol) -> list[Edge]:
        return list(self._schemas.out_of(symbol)) if self._schemas.has_file(symbol.path) else []

    def implementations(self, symbol: Symbol) -> list[Edge]:
        """Return the edges from the subtypes of a type, or from the overrides of a method, at any distance."""
        scope = self._scope(symbol)
        return _sorted_unique(self._binder.implementations(scope)) if scope else []

    def bases(self, symbol: Symbol) -> list[Edge]:
        """Return the edges to the supertypes of a type, or to the methods that a method overrides, at any distance."""
        scope = self._scope(symbol)
        if scope is None:
            return []
        if scope.kind in TYPES:
            return _sorted_unique(self._binder.supertype_edges(scope))
        return _sorted_unique(self._binder.override_edges(scope))

    def imports(self, path: str) -> list[Edge]:
        """Return the edges from a file to the definitions and files of the project that it imports."""
        file = self._binder.file(path)
        return _sorted_unique(self._binder.import_edges(file)) if file else []

    def importers(self, path: str) -> list[Edge]:
        """Return the imports of a file or of its definitions, also through files that export them again."""
        return _sorted_unique(self._binder.importers(path))

    def edges(self, path: str, *, with_guesses: bool = True) -> list[Edge]:
        """Return all the edges that are written in a file. Guessing at calls costs more the larger the tree is."""
        binder = self._binder
        file = binder.file(path)
        edges = [*self._links.out_of(file_symbol(path)), *self._schemas.out_of(file_symbol(path))]
        if file:
            calls = binder.call_edges(file.root, with_guesses=with_guesses)
            edges += [*calls, *binder.import_edges(file), *binder.use_edges(file.root)]
        return _sorted_unique(edges)

    def meanings(self, path: str, name: str) -> list[Meaning]:
        """Return what a name means at each place where a file spells it, as far as it is code or names a schema."""
        file = self._binder.file(path)
        in_code = list(meanings_in(self._binder, file, name)) if file else []
        by_schemas = self._schemas.meanings(path, name)
        return [
            *(meaning for meaning in in_code if meaning.targets or meaning.line not in by_schemas),
            *by_schemas.values(),
        ]

    def written_imports(self, path: str) -> Sequence[Imported]:
        """Return the names that a file imports and exports, as they are written."""
        file = self._binder.file(path)
        return file.imports if file else ()

    def imported_place(self, path: str, item: Imported) -> str | None:
        """Return the file or package that one of a file's imports names, `LIBRARY`, or None if it is not found."""
        file = self._binder.file(path)
        module = gaps.module_of(self._binder, file, item) if file else None
        if isinstance(module, Foreign):
            return LIBRARY
        return module.place if isinstance(module, Module) else None

    def offers(self, path: str, name: str) -> bool:
        """Tell whether other files can import a name from a file."""
        file = self._binder.file(path)
        return file is not None and gaps.offers(self._binder, Module(path, file), name)

    def undeclared_uses(self, path: str, name: str) -> list[gaps.UndeclaredUse]:
        """Return the places where a file uses a bare name that it neither declares nor imports."""
        file = self._binder.file(path)
        return sorted(set(gaps.undeclared_uses(self._binder, file, name))) if file else []

    def missing_members(self, path: str, name: str) -> list[gaps.MissingMember]:
        """Return the places where a file asks a type or a module of the project for a name that it lacks."""
        file = self._binder.file(path)
        return sorted(set(gaps.missing_members(self._binder, file, name))) if file else []

    def routes(self) -> Routes:
        """Return the HTTP routes."""
        return self._links.routes

    def problems(self) -> list[tuple[str, str]]:
        """Return the paths of the manifests that cannot be read, each with the reason."""
        for name in languages.NAMES:
            languages.rules(name).check(self._binder.project)
        return sorted(self._binder.project.problems.items())

    def fits(self, edge: Edge) -> bool | None:
        """Tell whether the arguments of a certain call fit what it calls. Return None if that cannot be told."""
        file = self._binder.file(edge.origin.path)
        target = self._scope(edge.via or edge.target)
        if file is None or target is None or edge.kind != "calls" or edge.link:
            return None
        return arguments.line_fits(self._binder, file, edge.line, target)

    def constructs(self, edge: Edge, type_: Symbol) -> Verdict:
        """Tell whether the arguments of a call can construct a type."""
        file, scope = self._binder.file(edge.origin.path), self._scope(type_)
        return construction_verdict(self._binder, file, edge.line, scope) if file and scope else "unknown"

    def ways_to_construct(self, type_: Symbol) -> list[Parameters]:
        """Return the parameters of each constructor of a type, written or not. It is empty if they are unknown."""
        scope = self._scope(type_)
        return signatures_of(self._binder, scope) if scope else []

    def parameters(self, function: Symbol) -> Sequence[Parameter]:
        """Return the parameters of a function."""
        scope = self._scope(function)
        return scope.function.parameters if scope else ()

    def argument_names(self, edge: Edge) -> set[str]:
        """Return the names under which a call passes arguments."""
        file, target = self._binder.file(edge.origin.path), self._scope(edge.target)
        return arguments.names_passed(self._binder, file, edge.line, target) if file and target else set()

    def attributes(self, type_: Symbol) -> set[str]:
        """Return the names of the attributes that a type's own methods assign."""
        scope = self._scope(type_)
        return set(scope.attributes) if scope else set()

    def has_attribute(self, type_: Symbol, name: str) -> bool:
        """Tell whether a type, or one of its bases in the project, assigns or defines a name."""
        scope = self._scope(type_)
        return scope is not None and has_attribute(self._binder, scope, name)

    def uses_of_missing_attribute(self, type_: Symbol, name: str) -> list[AttributeUse]:
        """Return the places that use a name as an attribute of a type which lacks it, or of an unknown receiver."""
        scope = self._scope(type_)
        return list(uses_of_missing_attribute(self._binder, scope, name)) if scope else []

    def _scope(self, symbol: Symbol) -> Scope | None:
        """Return the scope of a definition or of a whole file, or None if the snapshot has no such code."""
        file = self._binder.file(symbol.path)
        if file is None or symbol.number >= len(file.definitions):
            return None
        return file.root if symbol.number < 0 else file.definitions[symbol.number]


def _sorted_unique(edges: Iterable[Edge]) -> list[Edge]:
    """Sort edges by place. Of those with the same line, ends and kind, only the surest is kept."""
    surest: dict[tuple[str, int, int, str, int, str], Edge] = {}
    for edge in sorted(edges, key=_surest_first):
        origin, target = edge.origin, edge.target
        surest.setdefault((origin.path, edge.line, origin.number, target.path, target.number, edge.kind), edge)
    return [surest[key] for key in sorted(surest)]


def _surest_first(edge: Edge) -> tuple[bool, bool, Symbol | tuple[()], Link | tuple[()]]:
    """Return a sort key that puts certain edges first, then those `via` a method, then possible ones."""
    return not edge.certain, edge.via is None, edge.via or (), edge.link or ()
