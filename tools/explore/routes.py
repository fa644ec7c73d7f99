"""Answer `route:GET /users/42` with the registration and the handler that serve the request.

Invariant: a route that matches is shown, listed or counted.
"""

import re

from ...indexer.errors import DaypackError
from ...indexer.facts import Symbol
from ...indexer.frameworks.handlers import is_inline_handler
from ...indexer.graph.routes import METHODS, Route
from ...indexer.text.roles import role_of
from ..packing.pack import Draft, Form, Item, Shown, Span, echo, listing, plural
from ..packing.quote import header, locate, quote, span_of
from ..request import Request
from .url_patterns import LONGEST_URL, fixed_length, likeness, matches

_MOST_SHOWN = 8  # routes that are quoted, or offered as the nearest
_MOST_ALSO_NAMED = 3
_LONG_VIEW_CLASS = 40  # lines
_QUOTE_LENGTHS = (12, 40, 10_000)  # lines, from the leanest form to the fullest
_ORIGIN_OR_QUERY = re.compile(r"^\w+://[^/]*|[?#].*")


def find_route(request: Request, text: str, offset: int) -> tuple[Draft, list[Symbol]]:
    """Returns the answer for the text after `route:`, and the handlers of the routes that match best."""
    method, url = _method_and_url(text)
    routes = [route for route in request.graph.routes().all() if _is_in_scope(request, route)]
    routes.sort(key=lambda route: role_of(route.path) != "source")
    if not routes:
        return Draft(f"Found no routes{request.where}. Try text: with a part of the path."), []
    allowed = [route for route in routes if not method or not route.methods or method in route.methods]
    if not url:
        return listing(plural(len(allowed), "route") + request.where, allowed, offset, render=_line_item), []

    matching = sorted((route for route in allowed if matches(route.url, url)), key=_rank)
    if not matching:
        routes.sort(key=lambda route: (not matches(route.url, url), -likeness(route.url, url)))
        head = f"No route serves {echo(f'{method} {url}')}. The nearest of {len(routes)} (`route:` lists all):"
        return listing(head, routes[:_MOST_SHOWN], offset, render=_line_item), []

    best = [route for route in matching if _rank(route) == _rank(matching[0])]
    handlers = [handler for route in best if (handler := _handler(request, route, method))]
    if offset or len(best) > _MOST_SHOWN:
        return listing(plural(len(matching), "matching route"), matching, offset, render=_line_item), handlers
    return _quote_routes(request, best, matching, method), handlers


def _is_in_scope(request: Request, route: Route) -> bool:
    return request.covers(route.path) or (route.handler is not None and request.covers(route.handler.path))


def _method_and_url(text: str) -> tuple[str, str]:
    """Returns the method and the path, either of which may be empty. Of `GET|POST`, the first method counts."""
    first_word, _, rest = text.strip().partition(" ")
    method, _, _ = first_word.upper().partition("|")
    has_method = method in METHODS or method == "ANY"
    if len(text) > LONGEST_URL or (rest and not has_method):
        raise DaypackError(f"Give a route as route:GET /users/42, in at most {LONGEST_URL} characters.")
    url = rest.strip() if has_method else first_word
    if url:
        url = "/" + _ORIGIN_OR_QUERY.sub("", url).lstrip("/")
    return (method if method in METHODS else ""), url


def _rank(route: Route) -> tuple[bool, bool, int]:
    """Sorts catch-all routes last, the product's routes first, and among equals those that spell out most."""
    fixed = fixed_length(route.url)
    catches_all = fixed == 0 and "*" in route.url
    return catches_all, role_of(route.path) != "source", -fixed


def _handler(request: Request, route: Route, method: str) -> Symbol | None:
    """Returns a route's handler, or of a long view class the method for this request if it has one."""
    handler = route.handler
    if handler is None or handler.end - handler.start < _LONG_VIEW_CLASS:
        return handler
    for member in request.view.facts(handler.path).symbols:
        if member.parent == handler.number and member.name.upper() == method:
            return member
    return handler


def _quote_routes(request: Request, best: list[Route], matching: list[Route], method: str) -> Draft:
    """Quotes the best routes, and names or counts the other matching ones at the end."""
    items = {route: _source_item(request, route, _handler(request, route, method)) for route in best}

    def ending(shown: Shown) -> list[str]:
        left = [route for route in matching if items.get(route) not in shown]
        if not left:
            return [""]
        named = [f"{route} {header(route.path, route.start, route.end)}" for route in left[:_MOST_ALSO_NAMED]]
        brief = f"… {len(left)} more match: offset={len(matching) - len(left)}"
        full = f"\nalso match: {'; '.join(named)}"
        if len(left) > _MOST_ALSO_NAMED:
            full += f"\n{brief}"
        return [full, brief]

    return Draft("", list(items.values()), ending, reserve=15, in_order=True)


def _line_item(route: Route) -> Item:
    is_named = route.handler is not None and not is_inline_handler(route.handler)
    place = locate(route.handler) if route.handler and is_named else header(route.path, route.start, route.end)
    return Item([Form(f"{route}: {place}")], path=route.path)


def _source_item(request: Request, route: Route, handler: Symbol | None) -> Item:
    """Offers a route as one line, and with more and more of its registration and handler."""
    spans = _spans_to_quote(route, handler)
    forms = list(_line_item(route).forms)
    for length in _QUOTE_LENGTHS:
        quotes = [
            quote(request.view, span, range(span.start, min(span.end + 1, span.start + length))) for span in spans
        ]
        text = f"\n{route}" + "".join(part.text for part in quotes)
        forms.append(Form(text, spans=tuple(span for part in quotes for span in part.spans)))
    return Item(forms, path=route.path)


def _spans_to_quote(route: Route, handler: Symbol | None) -> list[Span]:
    registration = Span(route.path, route.start, route.end, "")
    if handler is None or is_inline_handler(handler):
        return [registration]
    is_decorator = handler.path == route.path and handler.start <= route.start <= handler.line
    if is_decorator:  # it is quoted as a part of its function
        return [span_of(handler)]
    return [registration, span_of(handler)]
