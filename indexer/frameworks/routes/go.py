"""Find the routes of `net/http`, Gin, Echo, chi, Fiber and gorilla/mux, and those in a table of route records."""

import re
from collections.abc import Iterator

from ..rows import METHODS, Group, Mount, RouteRow, Row
from ..source import Call, Source
from ..terms import HOLE, NOTHING, Term, text, written
from .common import method_of, methods_in, registered

_VERBS = (*METHODS, *(method.title() for method in METHODS), "Any", "All")
_HANDLES = ("Handle", "HandleFunc", "Method", "MethodFunc", "Match", "Add")
_GROUPS = ("Group", "PathPrefix", "Path")
_PATH_FIRST = re.compile(rb'\(\s*(?:[\w.]+\s*\+\s*)?["`](?:/|["`],|[A-Z]{3,7}[ "])|\(\s*http\.Method')
_MIDDLEWARE = re.compile(r"(?i:middleware)|\bmws?(\b|[A-Z])|[a-z](MW|Mw)s?\b")
_RECORD = re.compile(rb'\{\s*(?:Name:\s*"[^"\n]*",\s*)?Method:')


def find(source: Source) -> Iterator[Row]:
    """Yield the routes, groups and mounts of a Go file."""
    for call in source.calls((*_VERBS, *_HANDLES)):
        is_plain = call.name in METHODS or call.name == "HandleFunc"
        if call.site.receiver and (is_plain or _PATH_FIRST.match(call.written_arguments)):
            yield from _registration(source, call)
    if source.holds(b"gorilla/mux"):
        yield from _chains(source)
    for call in source.calls(("Group", "PathPrefix", "Route", "Mount")):
        term = call.term
        if call.name in ("Route", "Mount") and len(term.items) == 2:
            yield Mount(call.router(_GROUPS), term.at(1), term.at(0))
        elif term.at(0).kind == "function":
            yield Mount(call.router(_GROUPS), term.at(0))
        elif call.name in _GROUPS and term.items:
            yield Group(call.start, term.at(0), call.router(_GROUPS))
    if source.holds(b"Method:") and not source.is_test:
        for found in _RECORD.finditer(source.data):
            yield from _record(source, source.reader.expression(found.start()))


def _registration(source: Source, call: Call) -> Iterator[Row]:
    arguments, methods = call.term.positional, method_of(call.name)
    if call.name in _HANDLES and len(arguments) > 2:
        methods, arguments = methods_in(source, arguments[0]), arguments[1:]
    if len(arguments) < 2:
        return
    path, router = source.inlined(arguments[0]), call.router(_GROUPS)
    # Echo puts the handler before its middleware, and the others after.
    handler = arguments[1] if source.holds(b"labstack/echo") else arguments[-1]
    if handler.kind == "call" and handler.text == "StripPrefix":
        yield Mount(router, handler.at(1), handler.at(0))
        return
    if call.name in ("Handle", "HandleFunc") and not methods:
        methods, path = _pattern(path)
        for later in call.later():
            if later.name == "Methods":
                methods = methods_in(source, later.term._replace(parts=later.term.items))
        if written(path)[:1] not in ("/", HOLE):
            return
    needs = "" if call.name in METHODS or call.name == "HandleFunc" else "evidence"
    yield registered(source, call, methods, path, _unwrapped(handler))._replace(router=router, needs=needs)


def _chains(source: Source) -> Iterator[Row]:
    """Yield the rows of gorilla's chains, in which `Path` is a group that has one route or several."""
    for call in source.calls(("Path",)):
        yield Group(call.start, call.term.at(0), call.router(_GROUPS))
    for call in source.calls(("HandlerFunc", "Handler")):
        yield from _chained(source, call)


def _chained(source: Source, call: Call) -> Iterator[RouteRow]:
    """Yield the route of gorilla's `router.Path("/books").HandlerFunc(list).Methods("GET")`, in any order."""
    chain = {other.name: other for other in (*call.earlier(), *call.later())}
    if call.previous and ("Path" in chain or "Methods" in chain) and len(call.term.items) == 1:
        methods = methods_in(source, Term("list", parts=chain["Methods"].term.items)) if "Methods" in chain else ()
        path = text("/*" if "PathPrefix" in chain and "Path" not in chain else "")
        yield registered(source, call, methods, path, _unwrapped(call.term.at(0)))._replace(router=call.router(_GROUPS))


def _pattern(path: Term) -> tuple[tuple[str, ...], Term]:
    """Split a pattern of `net/http`, such as "GET /books/{id}", into its method and its path."""
    first, *rest = path.parts if path.kind == "join" else (path,)
    method, space, remainder = first.literal.partition(" ")
    if space and method in METHODS:
        return (method,), Term("join", parts=(text(remainder.strip()), *rest))
    return (), path


def _unwrapped(handler: Term) -> Term:
    """Return the function that is written inside wrappers, or a wrapper without the middleware after its handler."""
    first, *others = handler.positional or [NOTHING]
    # A spread, such as `guards...`, cannot be read.
    has_middleware = others and all(other.kind == "other" or _MIDDLEWARE.search(other.text) for other in others)
    if has_middleware and first.kind in ("name", "call", "function"):
        handler = handler._replace(parts=(handler.receiver, first))
    inner = handler
    while inner.kind == "call" and inner.items:
        inner = inner.at(-1)
    return inner if inner.kind == "function" else handler


def _record(source: Source, record: Term) -> Iterator[RouteRow]:
    """Yield the route of `{Method: …, Path: …, Handler: …}`. A gateway names a queue in the place of a handler."""
    path = record.option("Path", "Pattern", "Route", "URI") or NOTHING
    handler = record.option("Handler", "HandlerFunc", "Handle", "Queue", "Subject", "Topic")
    if handler and written(path).startswith("/"):
        line = source.line_at(record.start)
        yield RouteRow(line, line, methods_in(source, record.option("Method")), path, handler)
