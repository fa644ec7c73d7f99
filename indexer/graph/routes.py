"""Finds HTTP routes when they are asked for: the index keeps nothing about them.

A framework's query marks routes, groups and mounts. A router is known by the expression that makes it.
Invariant: a part of a path that cannot be read is written `{*name}`, never left out.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from .. import languages
from ..facts import CALLABLE_KINDS, Snapshot, Symbol
from ..frameworks import FRAMEWORKS, Framework
from ..languages.shared.base import text_of
from ..languages.shared.scopes import ScopedFile
from ..parsing import syntax
from ..text.roles import role_of
from .binding.definitions import takes_receiver
from .binding.edges import Edge, Edges
from .binding.origins import MAX_DEPTH, UNKNOWN, Origins, Place, holds_function

if TYPE_CHECKING:
    from tree_sitter import Node

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD")
_MOST_PATHS = 50  # of one registration


class Route(NamedTuple):
    methods: tuple[str, ...]  # none for any
    url: str  # with every prefix, its parameters as the framework writes them
    path: str
    start: int  # the lines that register it
    end: int
    handler: Symbol | None  # None if it is written in place or lies outside the project

    def __str__(self) -> str:
        return f"{'|'.join(self.methods) or 'ANY'} {self.url}"


class _Mark(NamedTuple):
    """All that a query says about one node."""

    captures: dict[str, Node]
    settings: dict[str, str | None]


class Routes:
    def __init__(self, binder: Edges, callers: Callable[[Symbol], list[Edge]]) -> None:
        self._binder, self._snapshot, self._callers, self._origins = binder, binder.snapshot, callers, Origins(binder)
        self._is_used = cache(partial(_is_used, binder.snapshot))
        self._marked: dict[ScopedFile, dict[str, dict[Node, _Mark]]] = {}
        self._registrations: dict[str, list[tuple[Place, _Mark, Symbol | None]]] = {}
        self._prefixes: dict[Place, list[str]] = {}

    def all(self) -> list[Route]:
        return [route for file in self._candidates for route in self.registered_in(file.path)]

    def handled_by(self, symbol: Symbol) -> list[Route]:
        """The routes that lead to a definition, or to a view class through its method such as `get`."""
        if not self._frameworks(symbol.path):
            return []
        method = symbol.name.upper()
        handlers: dict[Symbol, tuple[str, ...]] = {symbol: ()}
        if method in METHODS and symbol.parent >= 0:
            handlers[self._snapshot.facts(symbol.path).symbols[symbol.parent]] = (method,)
        # A default export can have any name where it is imported.
        rules = languages.rules(self._snapshot.language(symbol.path))
        spelt = rules.spellings(self._binder.project, symbol.path) if rules.default_export else ()
        names = [*spelt, *(handler.name for handler in handlers)]
        paths = sorted({path for name in names for path in self._snapshot.mentioning(name)})
        routes = [route for path in paths for route in self.registered_in(path, handlers.keys())]
        return [route._replace(methods=handlers[route.handler] or route.methods) for route in routes if route.handler]

    def registered_in(self, path: str, handlers: Collection[Symbol] = (), lines: Collection[int] = ()) -> list[Route]:
        """Those of one file. With `handlers`, only theirs and those on `lines`: a prefix is dear to work out."""
        found: list[Route] = []
        if path not in self._registrations:
            self._registrations[path] = [*self._read_registrations(path)]
        for place, mark, handler in self._registrations[path]:
            if not handlers or handler in handlers or any(line in _lines(place.node) for line in lines):
                found += self._routes(place, mark, handler)
        return sorted(dict.fromkeys(found), key=lambda route: route.start)

    def _read_registrations(self, path: str) -> Iterator[tuple[Place, _Mark, Symbol | None]]:
        if file := self._file(path):
            for node, mark in self._marks(file)["route"].items():
                if "handler" in mark.captures:
                    scope = self._origins.function(Place(file, mark.captures["handler"]))
                    yield Place(file, node), mark, scope.symbol if scope else None

    def _frameworks(self, path: str) -> list[Framework]:
        language = self._snapshot.language(path)
        return [known for known in FRAMEWORKS if language in known.languages.split() and self._is_used(known)]

    def _file(self, path: str) -> ScopedFile | None:
        """None unless it looks as if it held routes or mounts."""
        frameworks = self._frameworks(path) if self._snapshot.check_deadline() else ()
        holds = any(re.search(known.pattern, self._snapshot.text(path)) for known in frameworks)
        return self._binder.file(path) if holds else None

    @cached_property
    def _candidates(self) -> list[ScopedFile]:
        words = {word for known in FRAMEWORKS if self._is_used(known) for word in known.words.split()}
        return [*filter(None, map(self._file, sorted({path for w in words for path in self._snapshot.mentioning(w)})))]

    def _marks(self, file: ScopedFile) -> dict[str, dict[Node, _Mark]]:
        """By role. `@perhaps` is a route that needs evidence, and `@more` only adds captures to a route."""
        if file in self._marked:
            return self._marked[file]
        marks = self._marked[file] = {role: {} for role in ("route", "group", "mount", "module", "exported")}
        queries = tuple(framework.query for framework in self._frameworks(file.path))
        matches = syntax.framework_matches(self._origins.root(file).node, file.rules, queries) if queries else []
        for settings, captures in sorted(matches, key=lambda match: "more" in match[1]):
            role = next(role for role in (*marks, "perhaps", "more") if role in captures)
            table, node = marks.get(role, marks["route"]), captures[role][0]
            if role != "more" or node in table:
                mark = table.setdefault(node, _Mark({}, {}))
                mark.captures.update((name, nodes[0]) for name, nodes in captures.items())
                mark.settings.update(settings)
        return marks

    def _mark(self, place: Place, role: str) -> _Mark | None:
        return self._marks(place.file)[role].get(place.node)

    def _routes(self, place: Place, mark: _Mark, handler: Symbol | None) -> list[Route]:
        router, paths = self._holder(place, mark), self._paths(place, mark, "path")
        if "route" not in mark.captures and not self._is_evident(place, mark, router, paths):
            return []
        written = text_of(mark.captures.get("method")).upper()
        methods = [method for method in METHODS if method in written] or filter(None, [mark.settings.get("method")])
        lines = _lines(place.node)
        route = Route(tuple(methods), "", place.file.path, lines[0], lines[-1], handler)
        return [route._replace(url=url or "/") for url in _joined(self._prefixes_of(router), paths)]

    def _is_evident(self, place: Place, mark: _Mark, router: Place, paths: list[str]) -> bool:
        """Whether a call such as `x.get("/a", b)` is made on a router, or at least hands a function to one."""
        if self._mark(router, "group"):
            return all(path.startswith(("/", "*", UNKNOWN)) for path in paths if path)
        handler = place.to(mark.captures["handler"])
        named = self._origins.definition(handler)
        is_function = holds_function(handler.node) or bool(named and named.kind in CALLABLE_KINDS)
        return (
            is_function and all(path.startswith(("/", "*")) for path in paths) and not self._origins.is_library(router)
        )

    def _paths(self, place: Place, mark: _Mark | None, capture: str) -> list[str]:
        if mark is None or capture not in mark.captures or "pathless" in mark.settings:
            return [""]
        node = mark.captures[capture]
        listed = node.named_children if re.search("array|list", node.type) else [node]
        texts = [self._origins.string(place.to(item)) for item in listed if not item.is_extra]
        return [_from_regex(text) if "regex" in mark.settings else text for text in texts]

    def _holder(self, place: Place, mark: _Mark) -> Place:
        """The router that a route, group or mount is added to: the one named, else the group or file around it."""
        if "router" in mark.captures:
            return self._router(place.to(mark.captures["router"]))
        around = place.node if "handler" in mark.captures else place.node.parent or place.node
        while around.parent and not self._mark(place.to(around), "group"):
            around = around.parent
        return place.to(around)

    def _router(self, place: Place) -> Place:
        """The expression that makes the router which an expression gives."""
        seen: set[Place] = set()
        while place not in seen and not self._mark(place, "group"):
            seen.add(place)
            if module := self._mark(place, "module"):
                source = self._origins.module(self._binder.module(place.file, text_of(module.captures["name"])[1:-1]))
            elif place.node.parent:
                source = self._origins.source(place)
            else:
                source = next(map(place.to, self._marks(place.file)["exported"]), None)
            place = source or place
        return place

    @cached_property
    def _mounts(self) -> dict[Place, list[tuple[Place, _Mark]]]:
        found: dict[Place, list[tuple[Place, _Mark]]] = {}
        for file in self._candidates:
            for node, mark in self._marks(file)["mount"].items():
                router = self._router(Place(file, node))
                if _counts_for(file.path, router):
                    found.setdefault(router, []).append((Place(file, node), mark))
        return found

    def _prefixes_of(self, router: Place, depth: int = 0) -> list[str]:
        if router in self._prefixes or depth > MAX_DEPTH:
            return self._prefixes.get(router, [UNKNOWN + "}"])
        self._prefixes[router] = []  # a router that is mounted in itself adds nothing
        group, mounts = self._mark(router, "group"), self._mounts.get(router, ())
        own = self._paths(router, group, "prefix")
        if group and ("router" in group.captures or ("nested" in group.settings and not mounts)):
            own = _joined(self._prefixes_of(self._holder(router, group), depth + 1), own)
        found = [prefix for passed in self._passed(router) for prefix in self._prefixes_of(passed, depth + 1)]
        for place, mark in mounts:
            outer = _joined(self._prefixes_of(self._holder(place, mark), depth + 1), self._paths(place, mark, "prefix"))
            found += outer if "replaces" in mark.settings else _joined(outer, own)
        self._prefixes[router] = list(dict.fromkeys(found))[:_MOST_PATHS] or own
        return self._prefixes[router]

    def _passed(self, router: Place) -> Iterator[Place]:
        """The routers that callers pass, if this one is a parameter."""
        around = router.file.scope_at(router.node.start_byte)
        parameter = around.parameter_names.get("" if router.node.children else text_of(router.node))
        if parameter is None:
            return
        position = parameter[0] - 1 if takes_receiver(around) else parameter[0]
        for edge in self._callers(around.origin) if around.origin.kind in CALLABLE_KINDS else ():
            file = self._binder.file(edge.origin.path)
            if file and (edge.certain or edge.via) and _counts_for(file.path, router):
                for call in file.calls.values():
                    if call.line == edge.line and (edge.via or edge.target) in [
                        t.symbol for t in self._binder.call_targets(file, call)
                    ]:
                        listed = self._origins.at(file, call.opens, call.length)
                        yield from (
                            self._router(listed.to(n)) for n in file.rules.arguments(listed.node)[position:][:1]
                        )


def _lines(node: Node) -> range:
    """A call in a chain starts where the whole chain does, so its own line is that of its arguments."""
    return range((node.child_by_field_name("arguments") or node).start_point[0] + 1, node.end_point[0] + 2)


def _is_used(snapshot: Snapshot, framework: Framework) -> bool:
    paths = (path for word in framework.packages.split() for path in snapshot.mentioning(word))
    return any(snapshot.language(path) in framework.languages.split() for path in paths)


def _counts_for(path: str, router: Place) -> bool:
    """Where a test mounts a router of the product says nothing about its real paths."""
    return role_of(path) != "test" or role_of(router.file.path) == "test"


def _joined(prefixes: Iterable[str], paths: list[str]) -> list[str]:
    urls = [f"{prefix.rstrip('/')}/{path.lstrip('/')}" if path else prefix for prefix in prefixes for path in paths]
    return urls[:_MOST_PATHS]


def _from_regex(pattern: str) -> str:
    """A regular expression as a path with parameters. The project's own expression is never run."""

    def parameter(group: re.Match[str]) -> str:
        name, inner, optional = group[1] or "arg", group[2] or group[0], group[3]
        if optional or re.search(r"(?<![\\\[])\.[*+]|(?<!\^)/", inner):
            return f"{{*{name}}}"
        return f"<int:{name}>" if re.fullmatch(r"(\\d|\[0-9\])(\+|\{[\d,]+\})", inner) else f"<{name}>"

    group = r"\((?:\?P<(\w+)>)?((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+)\)(\??)|(?:\.|\\[dw]|\[[^\]]*+\])[*+]"
    return re.sub(r"^\^|(\$|\\Z)$|\\|(?<=/)\?", "", re.sub(group, parameter, pattern))
