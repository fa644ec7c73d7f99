"""Find the requests of scripts that no sending call shows: those that an object describes, and moves to a page."""

import re
from collections.abc import Iterator

from .requests import request_for
from .rows import METHODS, Request
from .source import Source
from .terms import NOTHING, Term, written

_URL_FIELD = re.compile(rb"\b(?:url|endpoint|path)\s*:\s*[\"'`A-Z]")
_QUERY_WITH_URL = re.compile(rb"""\bquery:\s*(?:\([^()]*\)|\w+)\s*=>\s*(?=["'`A-Z])""")
_ROUTER = re.compile(r"(?i)router(\(\))?$")


def find_described(source: Source) -> Iterator[Request]:
    """Yield the requests of objects such as `{ method: "POST", url: "/items" }`, and of the endpoints of RTK Query."""
    has_endpoints = source.holds(b"injectEndpoints", b"createApi")
    for found in _URL_FIELD.finditer(source.data):
        scopes = source.scoped.scope_at(found.start()).outwards()
        scope = next((scope for scope in scopes if scope.kind == "object"), None)
        record = source.reader.expression(scope.start) if scope else NOTHING
        method, url = record.option_text("method").upper(), record.option("url", "endpoint", "path")
        if has_endpoints and record.option("url") and not any(item.text == "method" for item in record.items):
            method = "GET"
        is_route = record.option("handler", "responses", "summary") is not None
        request = request_for(source, source.inlined(url), method, is_client=True) if url else None
        if request and method in METHODS and not is_route:
            line, sure = source.line_at(found.start()), not found[0].startswith(b"path")
            yield request._replace(line=line, sure=sure, may_have_base=has_endpoints)
    for found in _QUERY_WITH_URL.finditer(source.data) if has_endpoints else ():
        url = source.inlined(source.reader.expression(found.end()))
        if request := request_for(source, url, "GET", is_client=True):
            yield request._replace(line=source.line_at(found.end()), may_have_base=True)


def find_navigation(source: Source) -> Iterator[Request]:
    """Yield the moves of a router in the browser, such as `router.push("/cart")` and `navigateTo("/cart")`."""
    for call in source.calls(("push", "replace", "navigateTo")):
        if call.name == "navigateTo" or _ROUTER.search(call.site.receiver):
            yield from navigation(call.line, source.inlined(call.term.option("path", "pathname") or call.term.at(0)))


def navigation(line: int, url: Term) -> Iterator[Request]:
    """Yield the request of a move inside the browser, unless its path is relative. No handler of an API sees it."""
    if written(url).startswith("/"):
        yield Request(line, "GET", url, is_page=True, stays_in_browser=True)
