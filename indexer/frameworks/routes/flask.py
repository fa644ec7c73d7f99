"""Find the routes of Flask, FastAPI, Django Ninja, Sanic, Starlette and aiohttp."""

import re
from collections.abc import Iterator

from ..rows import Group, Mount, RouteRow, Row
from ..source import Call, Source
from ..terms import NOTHING, Term, text, written
from .common import VERBS, decorated, method_of, methods_option, registered

_DECORATORS = re.compile("|".join((*VERBS, "route", "api_route", "websocket")))
_ADDERS = ("add_url_rule", "add_api_route", "add_route", *(f"add_{verb}" for verb in VERBS))
_RESOURCE_ADDER = re.compile(r"(add|register)_\w*resource")
_MAKER = re.compile(r"\w*(Blueprint|Router|Namespace)")


def find(source: Source) -> Iterator[Row]:
    """Yield the routes, groups and mounts of a Python file."""
    for term, symbol in source.annotated(_DECORATORS):
        path = term.option("path", "rule") or term.at(0)
        if term.receiver.kind == "name" and term.receiver.last_name != "mock" and path != NOTHING:
            methods = methods_option(source, term, default=method_of(term.text) or ("GET",))
            name = term.option_text("endpoint", "name", "url_name") or symbol.name
            row = decorated(source, term, symbol, () if symbol.kind == "class" else methods, path)
            yield row._replace(router=term.receiver, name=name)
    for call in source.calls(_ADDERS):
        yield from _added(source, call)
    for call in source.calls_matching(_RESOURCE_ADDER.fullmatch):
        yield from _resource(source, call)
    for call in source.calls_matching(_MAKER.fullmatch):
        name = call.term.at(0).literal + "." if call.name.endswith("Blueprint") else ""
        yield Group(call.start, _own_prefix(call), name=name)
    for call in source.calls(("register_blueprint", "include_router")):
        prefix = call.term.option("url_prefix", "prefix")
        # A blueprint's own prefix gives way to the one that it is registered with. A FastAPI router keeps both.
        replaces = prefix is not None and call.name == "register_blueprint"
        yield Mount(call.receiver, call.term.option("router") or call.term.at(0), prefix or text(""), replaces=replaces)
    for call in source.calls(("add_namespace",)):
        path = call.term.option("path") or call.term.at(1)
        has_path = path != NOTHING
        yield Mount(call.receiver, call.term.at(0), path if has_path else text(""), replaces=has_path)
    for call in source.calls(("mount", "add_router")):
        yield Mount(call.receiver, _imported(call.term.at(1)), call.term.at(0))


def _own_prefix(call: Call) -> Term:
    """Return the prefix that a router is made with. A namespace of Flask-RESTX is served below its name."""
    if call.name.endswith("Namespace"):
        return call.term.option("path") or text(f"/{call.term.at(0).literal}".rstrip("/"))
    return call.term.option("url_prefix", "prefix") or text("")


def _added(source: Source, call: Call) -> Iterator[RouteRow]:
    """Yield the route of a call such as `app.add_url_rule(path, view_func=show)`."""
    term = call.term
    path, handler = term.at(0), term.option("view_func", "endpoint") or term.at(-1)
    if handler.kind == "text":
        handler = term.option("view_func") or term.at(-1)
    if handler is not path and handler.kind in ("name", "call", "function"):
        methods = methods_option(source, term, default=method_of(call.name.removeprefix("add_")))
        yield registered(source, call, methods, path, handler)._replace(router=call.receiver)


def _resource(source: Source, call: Call) -> Iterator[RouteRow]:
    """Yield the routes of `api.add_resource(Books, "/books", "/shelf")`, or of a project's own variant of it."""
    resource = call.term.at(0)
    name = call.term.option_text("endpoint") or resource.last_name.lower()
    for path in call.term.positional[1:] if resource.kind in ("name", "call") else ():
        is_path = "/" in written(source.inlined(path)) or path.last_name.isupper()
        if is_path or (path.kind == "call" and "/" in path.at(0).literal):
            yield registered(source, call, (), path, resource)._replace(router=call.receiver, name=name)


def _imported(router: Term) -> Term:
    """Return a router that is named by a string such as "shop.api.router" as a member of its module."""
    module, _, name = router.literal.rpartition(".")
    return Term("member", name, router.start, (Term("module", module, router.start),)) if module else router
