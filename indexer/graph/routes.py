"""List the HTTP routes of a snapshot: the stored registrations, each below the prefixes of its router.

Invariant: a part of a path that cannot be read is written `{*name}`, never left out.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..facts import CALLABLE_KINDS, VALUE_KINDS, Symbol
from ..frameworks.rows import HAS_ROUTES, METHODS, RouteRow, file_stem, target_key, target_names
from ..frameworks.terms import NOTHING, Term
from .names import UNKNOWN, BoundNames, Found, Names
from .prefixes import Prefix, Prefixes, joined

__all__ = ["METHODS", "Route", "Routes", "Served"]


class Route(NamedTuple):
    """This is a route as the tools show it."""

    methods: tuple[str, ...]  # none for any
    url: str  # with every prefix, its parameters as the framework writes them
    path: str
    start: int  # the lines that register it
    end: int
    handler: Symbol | None  # None if it lies outside the project

    def __str__(self) -> str:
        return f"{'|'.join(self.methods) or 'ANY'} {self.url}"


class Served(NamedTuple):
    """This is a registration under one of its prefixes. Its handler is not bound yet."""

    path: str
    row: RouteRow
    url: str
    name: str

    def __str__(self) -> str:
        return f"{'|'.join(self.row.methods) or 'ANY'} {self.url}"


class Routes:
    """These are the routes of one snapshot. Without a binder, mounts are not followed and every prefix is unknown."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._snapshot = names.snapshot
        self._prefixes = Prefixes(names) if isinstance(names, BoundNames) else None
        self._served: dict[str, list[Served]] = {}
        self._handlers: dict[tuple[str, RouteRow], list[Found]] = {}

    def all(self) -> list[Route]:
        """Return every route, by the place of its registration."""
        return [route for path in self._snapshot.defining(HAS_ROUTES) for route in self.registered_in(path)]

    def handled_by(self, symbol: Symbol) -> list[Route]:
        """Return the routes that lead to a definition, or to a view class through its method such as `get`."""
        routes = [self._route(served) for served in self.leading_to(symbol)]
        method = symbol.name.upper()
        through_class = [route._replace(methods=(method,)) for route in routes if route.handler != symbol]
        return [route for route in routes if route.handler == symbol] + (through_class if method in METHODS else [])

    def registered_in(self, path: str, handlers: Collection[Symbol] = (), lines: Collection[int] = ()) -> list[Route]:
        """Return the routes of one file. With `handlers`, return only theirs and those that are written on `lines`."""
        routes = dict.fromkeys(self._route(served) for served in self.served_in(path))
        return [
            route
            for route in routes
            if not handlers or route.handler in handlers or any(route.start <= line <= route.end for line in lines)
        ]

    def leading_to(self, symbol: Symbol) -> list[Served]:
        """Return the registrations whose handler is a definition or its class."""
        owner = self._names.owner(symbol)
        wanted = {symbol, owner} if owner and owner.kind == "class" else {symbol}
        spellings = spellings_of(symbol) | {other.name for other in wanted}
        paths = {symbol.path, *(path for name in spellings for path in self._snapshot.defining(target_key(name)))}
        found: list[Served] = []
        for path in sorted(paths):
            rows = [
                row
                for row in self._names.rows(path).routes
                if (path == symbol.path or not spellings.isdisjoint(target_names(row.handler)))
                and any(handler.symbol in wanted for handler in self.handlers(path, row))
            ]
            found += [served for served in self.served_in(path) if served.row in rows] if rows else []
        return found

    def served(self) -> list[Served]:
        """Return the registrations of all files."""
        return [served for path in self._snapshot.defining(HAS_ROUTES) for served in self.served_in(path)]

    def served_in(self, path: str) -> list[Served]:
        """Return the registrations of one file."""
        if path not in self._served:
            rows = self._names.rows(path).routes if self._snapshot.check_deadline() else ()
            served = [served for row in sorted(rows, key=lambda row: row.line) for served in self._serve(path, row)]
            self._served[path] = served
        return self._served[path]

    def handlers(self, path: str, row: RouteRow) -> list[Found]:
        """Return the definitions that handle a registration."""
        if (path, row) not in self._handlers:
            handlers = self._names.handlers(path, row.handler)
            is_exported = row.handler.kind == "place" and handlers and handlers[0].symbol.kind in VALUE_KINDS
            self._handlers[path, row] = handlers + self._inside(path, row.handler) if is_exported else handlers
        return self._handlers[path, row]

    def _inside(self, path: str, variable: Term) -> list[Found]:
        """Return the function of the same file that a variable wraps, as in `export const POST = guarded(create)`."""
        if not self._names.binds:
            return []
        source = self._names.source(path)
        value = source.value_at(variable.start) or source.reader.expression(variable.start + len(variable.text))
        found = self._names.wrapped(path, value)
        return [found] if found and found.symbol.path == path else []

    def _serve(self, path: str, row: RouteRow) -> Iterator[Served]:
        own = re.sub("//+", "/", self._own_path(path, row.path))
        if self._prefixes is None:
            prefixes = [Prefix(UNKNOWN + "}")]
        elif self._is_route(self._prefixes, path, row, own):
            prefixes = self._prefixes.of(path, row.router)
        else:
            return
        for prefix in prefixes:
            url = "/" + joined(prefix.url, own).lstrip("/")
            yield Served(path, row, url, prefix.name + row.name if row.name else "")

    def _own_path(self, path: str, term: Term) -> str:
        """Return the path of a registration. A call such as `scoped("/login")` is taken to put a prefix before it."""
        if term.kind == "call" and len(term.items) == 1 and term.at(0).literal.startswith("/"):
            return UNKNOWN + term.text + "}" + term.at(0).literal
        return self._names.string(path, term)

    def _is_route(self, prefixes: Prefixes, path: str, row: RouteRow, own_path: str) -> bool:
        """Tell whether a row has what it `needs` to count as a route."""
        if row.needs == "mount":
            return prefixes.is_mounted(path, row.router)
        if row.needs == "handler":
            return bool(self.handlers(path, row))
        if row.needs != "evidence":
            return True
        if prefixes.is_made(path, row.router):
            return own_path.startswith(("/", "*", UNKNOWN)) or not own_path
        handlers = [found for found in self.handlers(path, row) if found.certain or row.handler.kind == "name"]
        is_function = row.handler.kind == "function" or any(found.symbol.kind in CALLABLE_KINDS for found in handlers)
        return own_path[:1] in ("/", "*", "") and (is_function or self._is_wrapped_function(path, row.handler))

    def _is_wrapped_function(self, path: str, handler: Term) -> bool:
        """Tell whether a name holds a function inside a wrapper, as after `const show = guarded(async () => …)`."""
        value = self._names.value(path, handler) if handler.kind == "name" else None
        return value is not None and value.term.kind == "call" and _wraps_a_function(value.term)

    def _route(self, served: Served) -> Route:
        row = served.row
        handlers = self.handlers(served.path, row)
        handler = handlers[0].symbol if handlers else None
        if handler and handler.kind == "class":
            handler = self._names.own_member(handler, "__invoke") or handler  # PHP's invokable controller
        return Route(row.methods, served.url, served.path, row.line, row.end_line, handler)


def _wraps_a_function(call: Term) -> bool:
    """Tell whether a call is given a function first. A method, such as `items.map(…)`, rather makes data."""
    return call.receiver == NOTHING and call.at(0).kind == "function" and not call.text.startswith(("use", "computed"))


def spellings_of(symbol: Symbol) -> set[str]:
    """Return the names by which rows may lead to a definition. A default export is often named after its file."""
    is_named_by_file = symbol.name == "default" or symbol.kind == "file"
    return {symbol.name, file_stem(symbol.path)} if is_named_by_file else {symbol.name}
