"""Work out under which prefixes a router is served, by following it through variables, imports, calls and mounts.

A router is known by the place that makes it. One that nothing mounts is served wherever the function or the file that
makes it is mounted.
Invariant: a router that is mounted in itself adds nothing, and every walk is bounded.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..facts import CALLABLE_KINDS
from ..frameworks.rows import HAS_ROUTES, Group, Mount
from ..frameworks.terms import NOTHING, Term
from ..languages.shared.scopes import FUNCTIONS, Scope
from ..text.roles import role_of
from .binding.definitions import takes_receiver
from .binding.meanings import Module
from .names import UNKNOWN, BoundNames, Written, nearest

MOST_PATHS = 50  # of one registration
_DEEPEST = 24  # mounts inside mounts
_MOST_STEPS = 500  # from an expression to its router; each call of a chain is one


class Router(NamedTuple):
    """This is the call, variable, parameter, function or file that a router comes from."""

    path: str  # or the name of a framework that has only one router
    start: int = -1  # -1 for a whole file
    parameter: str = ""  # of the function at `start`


class Prefix(NamedTuple):
    """This is what is put before the path and the name of a route."""

    url: str = ""
    name: str = ""


def joined(prefix: str, path: str) -> str:
    """Return a path below a prefix, with one slash between them."""
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}" if path else prefix


class Prefixes:
    """This finds the prefixes of the routers of one snapshot."""

    def __init__(self, names: BoundNames) -> None:
        self._names = names
        self._binder = names.binder
        self._prefixes: dict[Router, list[Prefix]] = {}
        self._routers: dict[Written, Router] = {}

    def of(self, path: str, router: Term) -> list[Prefix]:
        """Return the prefixes of the router that an expression gives."""
        return self._of(self._router(path, router), depth=0)

    def is_made(self, path: str, router: Term) -> bool:
        """Tell whether an expression leads to a call that makes a router."""
        return self._group(self._router(path, router)) is not None

    def is_mounted(self, path: str, router: Term) -> bool:
        """Tell whether the router that an expression gives is added to another."""
        return self._router(path, router) in self._mounts

    # From an expression to its router

    def _group(self, router: Router) -> Group | None:
        return next((group for group in self._names.rows(router.path).groups if group.start == router.start), None)

    def _router(self, path: str, term: Term) -> Router:
        first = step = Written(path, term)
        if first not in self._routers:
            for _ in range(_MOST_STEPS):
                step = self._step(*step)
                if isinstance(step, Router):
                    break
            self._routers[first] = step if isinstance(step, Router) else Router(path, term.start)
        return self._routers[first]

    def _step(self, path: str, term: Term) -> Written | Router:
        """Return the router that an expression is, or the expression that it comes from."""
        if term.kind == "call":
            return self._from_call(path, term)
        if term.kind == "name":
            return self._from_name(path, term)
        if term.kind in ("place", "member") and term.start >= 0:
            return self._from_definition(path, term) or Router(path, term.start)
        if term.kind == "module":
            return self._from_module(path, term) or Router(path, term.start)
        return Router(term.text) if term.kind == "global" else Router(path, term.start)

    def _from_call(self, path: str, call: Term) -> Written | Router:
        """Follow a function of the project to itself. A library's method is taken to return its receiver."""
        own = Router(path, call.start)
        if self._group(own):
            return own
        if call.text in ("require", "import") and call.at(0).literal:
            return Written(path, Term("module", call.at(0).text, call.start))
        found = self._names.definition(path, call)
        if found and found.symbol.kind in CALLABLE_KINDS and (scope := self._names.scope(found.symbol)):
            returned = self._names.source(scope.file.path).returned(scope)
            if returned and returned.kind == "name" and returned.last_name != returned.text:  # as in `this.router`
                return Written(scope.file.path, returned)
            return Router(scope.file.path, scope.function.start)
        receiver = call.receiver
        if receiver.kind == "call" or (receiver.kind == "name" and self._is_declared(path, receiver)):
            return Written(path, receiver)
        wrapped = call.at(0)  # as in `fastifyPlugin(routes)`
        return Written(path, wrapped) if wrapped.kind in ("name", "function") and receiver == NOTHING else own

    def _is_declared(self, path: str, name: Term) -> bool:
        source = self._names.source(path)
        is_local = source.declaration(name) is not None or source.value_of(name) is not None
        return is_local or self._names.definition(path, name) is not None

    def _from_name(self, path: str, name: Term) -> Written | Router:
        source = self._names.source(path)
        declaration = source.declaration(name)
        if isinstance(declaration, Scope):
            return Router(path, declaration.start, name.text)
        value = source.value_of(name)
        if value and value.kind in ("call", "name", "member", "function"):
            return Written(path, value)
        if declaration is not None:
            return Router(path, declaration)
        defined = self._from_definition(path, name) or self._names.field_value(path, name)
        return defined or self._from_module(path, name) or self._imported(path, name)

    def _from_definition(self, path: str, term: Term) -> Written | Router | None:
        found = self._names.definition(path, term)
        scope = self._names.scope(found.symbol) if found and found.certain else None
        if scope is None:
            return None
        path = scope.file.path
        if scope.function.kind in FUNCTIONS:
            return Router(path, scope.function.start)
        source = self._names.source(path)
        is_default_export = scope.name == scope.file.rules.default_export
        value = (
            source.reader.expression(scope.named + len(scope.name))
            if is_default_export
            else source.value_at(scope.named)
        )
        if value and value.kind in ("call", "name", "member") and scope.kind != "class":
            return Written(path, value)
        return Router(path) if scope.name == "urlpatterns" else Router(path, scope.named)

    def _from_module(self, path: str, term: Term) -> Router | None:
        if term.kind == "module" and term.text.endswith(".php"):  # it is named by the end of its path
            files = [other for other in self._binder.snapshot.defining(HAS_ROUTES) if other != path]
            near = nearest(path, [other for other in files if f"/{other}".endswith(f"/{term.text}")])
            return Router(min(near, key=len)) if near else None
        value = self._names.meaning(path, term)
        return Router(value.place) if isinstance(value, Module) and value.place in self._binder.snapshot.paths else None

    def _imported(self, path: str, name: Term) -> Written | Router:
        """Follow a default import that names no definition to its file."""
        file = self._binder.file(path)
        for item in file.root.imported.get(name.text, ()) if file else ():
            if router := self._from_module(path, Term("module", item.module)):
                return router
        return Router(path, name.start)

    # From a router to its prefixes

    @cached_property
    def _mounts(self) -> dict[Router, list[tuple[str, Mount]]]:
        mounts: dict[Router, list[tuple[str, Mount]]] = {}
        for path in self._binder.snapshot.defining(HAS_ROUTES):
            for mount in self._names.rows(path).mounts if self._binder.snapshot.check_deadline() else ():
                router = self._router(path, mount.mounted)
                if _counts_for(path, router):
                    mounts.setdefault(router, []).append((path, mount))
        return mounts

    def _of(self, router: Router, depth: int) -> list[Prefix]:
        if router in self._prefixes or depth > _DEEPEST:
            return self._prefixes.get(router, [Prefix(UNKNOWN + "}")])
        self._prefixes[router] = []
        group = self._group(router)
        own = Prefix(self._names.string(router.path, group.prefix), group.name) if group else Prefix()
        inside = [own]
        has_parent = group is not None and group.parent != NOTHING
        if group and has_parent:
            inside = _below(self._of(self._router(router.path, group.parent), depth + 1), inside)
        found = [prefix for passed in self._passed(router) for prefix in self._of(passed, depth + 1)]
        for path, mount in self._mounts.get(router, ()):
            outer = self._mounted_at(path, mount, depth)
            found += _below(outer, [Prefix(name=own.name)] if mount.replaces else inside)
        if not found and not has_parent and (around := self._around(router)):
            found = _below(self._of(around, depth + 1), inside)
        self._prefixes[router] = list(dict.fromkeys(found))[:MOST_PATHS] or inside
        return self._prefixes[router]

    def _mounted_at(self, path: str, mount: Mount, depth: int) -> list[Prefix]:
        own = [Prefix(self._names.string(path, mount.prefix), mount.name)]
        return own if mount.router == NOTHING else _below(self._of(self._router(path, mount.router), depth + 1), own)

    def _around(self, router: Router) -> Router | None:
        """Return the function whose parameter a router is, or else the function or file in which it is made."""
        file = self._binder.file(router.path)
        if router.parameter:
            return router._replace(parameter="")
        if router.start < 0 or file is None:
            return None
        for scope in file.scope_at(router.start).outwards():
            if scope.kind in FUNCTIONS and scope.start < router.start:
                return Router(router.path, scope.start)
        return Router(router.path)

    def _passed(self, router: Router) -> Iterator[Router]:
        """Yield the routers that callers pass, if this one is a parameter."""
        file = self._binder.file(router.path)
        function = file.scope_at(router.start) if file and router.parameter else None
        parameter = function.parameter_names.get(router.parameter) if function else None
        named = self._names.scope(function.origin) if function else None
        if not function or not parameter or not named or named.function is not function:
            return
        position = parameter.position - 1 if takes_receiver(function) else parameter.position
        for edge in self._binder.calls_to(named):
            if (edge.certain or edge.via) and _counts_for(edge.origin.path, router):
                for call in self._names.source(edge.origin.path).calls((named.name,)):
                    if call.line == edge.line and call.term.at(position) != NOTHING:
                        yield self._router(edge.origin.path, call.term.at(position))


def _below(outer: Iterable[Prefix], inner: list[Prefix]) -> list[Prefix]:
    found = [Prefix(joined(first.url, second.url), first.name + second.name) for first in outer for second in inner]
    return found[:MOST_PATHS]


def _counts_for(path: str, router: Router) -> bool:
    """Tell whether a mount in a file counts. Where a test mounts a product's router says nothing about its paths."""
    return role_of(path) != "test" or role_of(router.path) == "test"
