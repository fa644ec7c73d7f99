"""Find the routes of Axum, actix-web, Rocket and utoipa."""

import re
from collections.abc import Iterator

from ..rows import Group, Mount, Row
from ..source import Call, Source
from ..terms import NOTHING, Term, text
from .common import VERBS, decorated, method_of, methods_in, registered

_ATTRIBUTES = re.compile("|".join((*VERBS, "route", "path")))
_GROUPS = ("scope", "resource")
_LISTS = re.compile(rb"\broutes!\s*[\[(]")


def find(source: Source) -> Iterator[Row]:
    """Yield the routes, groups and mounts of a Rust file."""
    for term, symbol in source.annotated(_ATTRIBUTES):
        path = term.option("path") or term.at(0)
        if path.kind == "text" and symbol.kind in ("function", "method"):
            methods = method_of(term.text) or methods_in(source, term._replace(parts=term.items))
            url, _, _ = path.text.partition("?")
            row = decorated(source, term, symbol, methods, text(re.sub(r"<(\w+)\.\.>", r"{*\1}", url)))
            # utoipa's attribute only documents a handler, unless `routes!` registers it.
            yield row._replace(router=row.handler, needs="mount" if term.text == "path" else "")
    for call in source.calls(("route", "to", *_GROUPS)):
        yield from _routes(source, call)
    for call in source.calls(("nest", "nest_service", "mount", "merge", "service", "configure")):
        if len(call.term.items) == 2:
            yield Mount(call.router(_GROUPS), call.term.at(1), call.term.at(0))
        elif call.site.receiver:
            yield from (Mount(call.router(_GROUPS), mounted) for mounted in _services(call.term.at(0)))
    yield from _listed(source)


def _services(argument: Term) -> tuple[Term, ...]:
    return argument.parts if argument.kind == "list" else (argument,)


def _routes(source: Source, call: Call) -> Iterator[Row]:
    """Yield the rows of `.route(path, get(show).post(save))`, `.route(web::get().to(show))` and `web::scope(path)`."""
    term = call.term
    if call.name in _GROUPS:
        if len(term.items) == 1 and call.site.receiver in ("", "web", "actix_web::web"):
            yield Group(call.start, term.at(0))
    elif call.name == "to":
        if call.previous and call.previous.name == "resource":
            yield registered(source, call, (), text(""), term.at(0))._replace(router=call.router(_GROUPS))
    else:
        path = term.at(0) if len(term.items) == 2 else text("")
        for methods, handler in _method_handlers(term.at(-1)):
            yield registered(source, call, methods, path, handler)._replace(router=call.router(_GROUPS))


def _method_handlers(chain: Term) -> Iterator[tuple[tuple[str, ...], Term]]:
    while chain.kind == "call":
        if chain.text == "to":
            yield method_of(chain.receiver.text), chain.at(0)
        elif (chain.text in VERBS or chain.text == "any") and chain.at(0) != NOTHING:
            handler = chain.at(0)
            yield method_of(chain.text), handler.receiver if handler.text == "layer" else handler
        chain = chain.receiver


def _listed(source: Source) -> Iterator[Mount]:
    """Mount the handlers of `routes![…]`, and the lists that are appended to it, on the function that holds it."""
    lists = [source.reader.expression(found.start()) for found in _LISTS.finditer(source.data)]
    for listed in lists:
        for handler in listed.items:
            yield Mount(Term("call", listed.text, listed.start), handler)
    for call in source.calls(("append", "extend")):
        if "route" in call.site.receiver:
            yield Mount(source.place(source.symbol_at(call.start)), call.term.at(0))
    for call in source.calls(("routes",)):
        if call.term.at(0).text == "routes!":
            yield Mount(call.router(), call.term.at(0))
