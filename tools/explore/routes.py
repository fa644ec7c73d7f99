"""`route:GET /users/42`: the registration and the handler that serve a request."""

import difflib
import re

from ...indexer.errors import DaypackError
from ...indexer.facts import Symbol
from ...indexer.graph.routes import METHODS, Route
from ...indexer.text.roles import role_of
from ..packing.pack import Draft, Form, Item, Shown, Span, echo, listing, plural
from ..packing.quote import header, locate, quote, span_of
from ..request import Request

_LONGEST_URL = 300
_NEAREST = 8
_SHORT_VIEW = 40  # lines
# `:id`, `:id{\d+}`, `{id}`, `{id:\d+}`, `<int:id>`, `*`, `*rest`, `{*rest}`
_PARAMETER = re.compile(r"(/?(?::\w++(?:\{[^/]*\}|\([^/]*\))?[?*+]?|\{(?:[^{}]|\{[^{}]*+\})*+\}|<[^<>]*+>|\*++\w*+))")


def find_route(request: Request, text: str, offset: int) -> tuple[Draft, list[Symbol]]:
    """The answer, and the handlers of the routes that match best."""
    method, url = _read(text)
    routes = [
        r for r in request.graph.routes().all() if request.covers(r.path) or request.covers((r.handler or r).path)
    ]
    routes.sort(key=lambda route: role_of(route.path) != "source")
    if not routes:
        known = "Express, Hono, Flask, FastAPI, Django, Gin, Axum or Spring"
        return Draft(f"Found no routes of {known}{request.where}. Try text: with a part of the path."), []
    allowed = [route for route in routes if not method or not route.methods or method in route.methods]
    if not url:
        return listing(plural(len(allowed), "route") + request.where, allowed, offset, render=_line), []
    matching = sorted((route for route in allowed if _serves(route, url)), key=_rank)
    if not matching:
        routes.sort(key=lambda route: (not _serves(route, url), -_likeness(route, url)))
        head = f"No route serves {echo(f'{method} {url}')}. The nearest of {len(routes)} (`route:` lists all):"
        return listing(head, routes[:_NEAREST], offset, render=_line), []
    best = [route for route in matching if _rank(route) == _rank(matching[0])]
    handlers = [handler for route in best if (handler := _handler(request, route, method))]
    if offset or len(best) > _NEAREST:
        return listing(plural(len(matching), "matching route"), matching, offset, render=_line), handlers
    items = {route: _shown(request, route, _handler(request, route, method)) for route in best}

    def ending(shown: Shown) -> list[str]:
        left = [route for route in matching if items.get(route) not in shown]
        listed = "; ".join(f"{route} {header(route.path, route.start, route.end)}" for route in left[:3])
        more = f"… {len(left)} more match: offset={len(matching) - len(left)}"
        return [f"\nalso match: {listed}" + f"\n{more}" * (len(left) > 3), more] if left else [""]

    return Draft("", list(items.values()), ending, reserve=15, in_order=True), handlers


def _read(text: str) -> tuple[str, str]:
    """The method and the path; either may be empty. Of `GET|POST`, as routes are listed, the first counts."""
    first, _, rest = text.strip().partition(" ")
    method = first.upper().partition("|")[0]
    if len(text) > _LONGEST_URL or (rest and method not in (*METHODS, "ANY")):
        raise DaypackError(f"Give a route as route:GET /users/42, in at most {_LONGEST_URL} characters.")
    method, url = (method, rest.strip()) if method in (*METHODS, "ANY") else ("", first)
    return method.replace("ANY", ""), url and "/" + re.sub(r"^\w+://[^/]*|[?#].*", "", url).lstrip("/")


def _serves(route: Route, url: str) -> bool:
    """Follows all the ways at once in which the parts can match, so that no pattern takes long."""
    url, ends = url.rstrip("/"), {0}
    for place, part in enumerate(_PARAMETER.split(route.url.rstrip("/"))):
        slash = "/" * part.startswith("/")
        if place % 2 == 0:
            ends = {end + len(part) for end in ends if url.startswith(part, end)}
        elif re.search(r"^/?\{?\*|^/?:\w+[*+]$|<path:|:path\}", part):
            ends = {
                at for end in ends if end == len(url) or url.startswith(slash, end) for at in range(end, len(url) + 1)
            }
        else:
            value = r"(\d+|[:{<][^/]*)" if re.search(r"<int:|:int\}|[:({](\\+d|\[0-9\])\+", part) else "[^/]+"
            runs = [run for end in ends if (run := re.compile(slash + value).match(url, end))]
            ends = {at for run in runs for at in range(run.start() + len(slash) + 1, run.end() + 1)} | (
                ends if part.endswith("?") else set()
            )
    return len(url) in ends


def _rank(route: Route) -> tuple[bool, bool, int]:
    """The product's routes first, and of those the ones that spell out most."""
    fixed = len(_PARAMETER.sub("", route.url).strip("/"))
    return not fixed and "*" in route.url, role_of(route.path) != "source", -fixed


def _likeness(route: Route, url: str) -> float:
    return difflib.SequenceMatcher(
        None, _PARAMETER.sub("/", route.url[:_LONGEST_URL]), re.sub(r"/\d+", "/", url)
    ).ratio()


def _handler(request: Request, route: Route, method: str) -> Symbol | None:
    """Of a long view class, the method for this request if it has one."""
    view = route.handler
    if view is None or view.end - view.start < _SHORT_VIEW:
        return view
    members = request.view.facts(view.path).symbols
    return next((s for s in members if s.parent == view.number and s.name.upper() == method), view)


def _line(route: Route) -> Item:
    place = locate(route.handler) if route.handler else header(route.path, route.start, route.end)
    return Item([Form(f"{route}: {place}")], path=route.path)


def _shown(request: Request, route: Route, handler: Symbol | None) -> Item:
    spans = [Span(route.path, route.start, route.end, "")]
    if handler:  # a decorator is part of its function
        spans = spans * (not (handler.path == route.path and handler.start <= route.start <= handler.line)) + [
            span_of(handler)
        ]
    forms = [*_line(route).forms]
    for lines in (12, 40, 10_000):
        quotes = [quote(request.view, span, range(span.start, min(span.end + 1, span.start + lines))) for span in spans]
        text = f"\n{route}" + "".join(part.text for part in quotes)
        forms.append(Form(text, spans=tuple(span for part in quotes for span in part.spans)))
    return Item(forms, path=route.path)
