"""Find the routes of Express, Hono, Koa, Fastify, Hapi, Elysia and the routers that are written like them.

An HTTP client's calls look the same, so a route counts only with evidence that it is registered on a router.
"""

import re
from collections.abc import Iterator

from ...languages.shared.scopes import Scope
from ..rows import Group, Mount, RouteRow, Row
from ..source import Call, Source
from ..terms import HOLE, NOTHING, Term, text, written
from .common import VERBS, method_of, methods_in, registered

_MAKER = re.compile(r"(?i:express|fastify|koa|polka)|\w*(Hono|Router|Elysia)")
_GROUPS = ("route", "basePath")
_PATH_AND_MORE = re.compile(rb"""\(\s*(\[|['"`][/*$]|['"`]{2}|[\w.]+( \+.*)?,)""")
_NAME_AND_PATH = re.compile(rb"""\(\s*['"][\w.-]+['"],\s*['"]/""")
_CLIENT = re.compile(r"(?i)axios|http|client|request|agent|cache|\bky\b|\bcy\b|^\$$|mock")


def find(source: Source) -> Iterator[Row]:
    """Yield the routes, groups and mounts of a script."""
    for call in source.calls_matching(_MAKER.fullmatch):
        yield Group(call.start, call.term.option("prefix") or text(""))
    for call in source.calls((*VERBS, "all", "del")):
        if call.site.receiver and not _CLIENT.search(call.site.receiver[:40].partition("(")[0]):
            yield from _routes(source, call)
    for call in source.calls(("on", "route", "basePath", "prefix", "use", "register", "group")):
        if call.site.receiver:
            yield from _other_call(source, call)


def _router(call: Call) -> Term:
    """Return the router that a call is made on. With a second argument, `route` mounts and makes no group."""
    return call.router(_GROUPS, most_arguments=1)


def _routes(source: Source, call: Call) -> Iterator[RouteRow]:
    """Yield the routes of `x.get(path, …, handler)`, and of `.get(handler)` after a call that names the path."""
    methods = ("DELETE",) if call.name == "del" else method_of(call.name)
    has_path = _PATH_AND_MORE.match(call.written_arguments)
    before = next((other for other in call.earlier() if other.term.at(0).kind in ("text", "join")), None)
    if before and before.name == "route" and len(before.term.items) == 1:
        paths = [text("")]
    elif _NAME_AND_PATH.match(call.written_arguments) and len(call.term.items) > 2:  # Koa lets a name come first
        paths = [call.term.at(1)]
    elif has_path and len(call.term.items) > 1:
        paths = list(call.term.at(0).each())
    elif before and before.name in VERBS and len(before.term.items) > 1 and len(call.term.items) == 1:
        paths = [before.term.at(0)]
    else:
        return
    handler = _handler(call.term)
    for path in paths if _may_be_function(source, call, handler) else ():
        if written(path)[:1] in ("/", "*", HOLE, "") and (handler.kind != "function" or _is_readable(source, path)):
            row = registered(source, call, methods, source.inlined(path), handler)
            yield row._replace(router=_router(call), needs="evidence")


def _may_be_function(source: Source, call: Call, argument: Term) -> bool:
    """Tell whether a call's last argument may be a handler, unlike the data that a client sends and waits for."""
    if argument.kind not in ("name", "call", "member"):
        return argument.kind == "function"
    before = source.data[max(0, call.start - 80) : call.start]
    if re.search(rb"await [\w.$]+$", before):
        return False
    declaration = source.declaration(argument) if argument.kind == "name" else None
    return not isinstance(declaration, Scope) and source.followed(argument).kind not in ("text", "join", "list")


def _is_readable(source: Source, path: Term) -> bool:
    """Tell whether a path is spelt here or by a constant, unlike the first argument of `db.get(key, callback)`."""
    spelt = written(source.inlined(path))
    return spelt[:1] in ("/", "*", "") or "/" in spelt or bool(re.search(r"[A-Z]{3}|(?i:route|path)s?\.", path.text))


def _handler(call: Term) -> Term:
    """Return the last argument that is no object of options, or the function that it wraps."""
    handler = call.option("handler") or next((item for item in call.positional[::-1] if item.kind != "list"), NOTHING)
    if handler is call.at(0) and len(call.items) > 1:
        return NOTHING
    inner = handler
    while inner.kind == "call" and inner.items:
        inner = inner.at(-1)
    return inner if inner.kind == "function" else handler


def _other_call(source: Source, call: Call) -> Iterator[Row]:
    if call.name == "on":
        if re.match(rb"\(\s*\W+[A-Z]{3}", call.written_arguments) and (methods := methods_in(source, call.term.at(0))):
            for path in call.term.at(1).each():
                row = registered(source, call, methods, path, _handler(call.term))
                yield row._replace(router=_router(call), needs="evidence")
    elif call.name == "route" and call.term.at(0).kind == "list":
        yield from _route_records(source, call)
    elif call.name in _GROUPS and len(call.term.items) == 1:
        yield Group(call.start, call.term.at(0), _router(call))
    elif call.name == "prefix":
        yield Mount(NOTHING, call.router(), call.term.at(0))
    elif not re.search(r"(?i)interceptors|mock|i18n|server$", call.site.receiver) or call.term.at(0).literal:
        yield from _mounts(source, call)


def _route_records(source: Source, call: Call) -> Iterator[RouteRow]:
    """Yield the routes of `x.route({method, url, handler})`, or of a list of such objects."""
    first = call.term.at(0)
    for record in [item for item in first.items if item.kind == "list"] or [first]:
        path, handler = (
            record.option("url", "path"),
            record.option("handler") or _handler_method(source, record, call.end),
        )
        if path and handler:
            row = registered(source, call, methods_in(source, record.option("method")), path, handler)
            line = source.line_at(record.start)
            yield row._replace(line=line, router=_router(call))


def _handler_method(source: Source, record: Term, end: int) -> Term | None:
    """Return the place of an object's method `handler(request) {…}`, which stands before the offset `end`."""
    places = (source.place(symbol) for symbol in source.symbols if symbol.name == "handler")
    return next((place for place in places if record.start < place.start < end), None)


def _mounts(source: Source, call: Call) -> Iterator[Mount]:
    """Yield the mounts of `x.use(prefix, …, router)` and `x.register(plugin, {prefix})`."""
    arguments = call.term.positional
    prefixes = [call.term.option("prefix") or text("")]
    if call.name == "register":
        arguments = arguments[:1]
    elif len(arguments) > 1 and _is_prefix(source, arguments[0]):
        prefixes, arguments = list(arguments[0].each()), arguments[1:]
    for mounted in arguments:
        is_middleware = mounted.kind == "function" and call.name == "use"
        for router in _routers_made_in(source, mounted) if is_middleware else [mounted]:
            if router.kind in ("name", "call", "function", "member"):
                yield from (Mount(_router(call), router, prefix) for prefix in prefixes)


def _routers_made_in(source: Source, middleware: Term) -> list[Term]:
    """Return the calls in a middleware that make a router for each request."""
    inside = range(middleware.start, source.function_ends[middleware.start])
    calls = source.calls_matching(lambda name: name.endswith(("Router", "Routes")))
    return [call.term for call in calls if call.start in inside]


def _is_prefix(source: Source, argument: Term) -> bool:
    """Tell whether the first argument of `use` is a path rather than a middleware."""
    if source.inlined(argument).kind in ("text", "join", "list"):
        return True
    return argument.kind == "name" and bool(re.search(r"[A-Z]{3}|(?i:prefix|path|base|url)$", argument.text))
