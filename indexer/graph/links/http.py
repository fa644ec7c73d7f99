"""Join requests with the routes that serve them.

Invariant: the requests of a handler are found by joining each candidate as it is joined from its own side, so both
directions agree. A link is certain only if one handler fits best, and fits well.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ...facts import Symbol
from ...frameworks.rows import (
    HAS_INDIRECT_REQUESTS,
    METHODS,
    Request,
    route_word,
    target_key,
    url_words,
    use_key,
)
from ...frameworks.terms import THIS_FILE, last_piece, written
from ...text.roles import role_of
from ..binding.edges import Edge, Link
from ..names import Found, Names, nearest
from ..routes import Routes, Served
from .keyed import Keyed
from .urls import Fit, Pattern, fit, request_pattern, route_pattern
from .views import lacks_method, with_methods
from .wrappers import whole_url

_MOST_POSSIBLE = 4  # a request that fits more routes equally well says nothing
_BROWSER_LANGUAGES = ("javascript", "typescript", "tsx", "vue", "svelte", "astro", "html", "")


class _Match(NamedTuple):
    """This holds the routes that fit a request best."""

    routes: list[Served]
    is_likely: bool


class Http:
    """This joins the requests and routes of one snapshot."""

    def __init__(self, names: Names, routes: Routes, keyed: Keyed) -> None:
        self._names, self._routes, self._keyed = names, routes, keyed
        self._snapshot = names.snapshot
        self._edges: dict[tuple[str, Request], list[Edge]] = {}
        self._matches: dict[tuple[str, Request], _Match] = {}
        self._mostly_unserved: dict[str, bool] = {}

    def out_of(self, path: str, lines: range) -> Iterator[Edge]:
        """Yield the links of the requests on some lines of a file."""
        for request in self._names.rows(path).requests:
            if request.line in lines:
                yield from self._edges_of(path, request)

    def into(self, symbol: Symbol) -> Iterator[Edge]:
        """Yield the links from the requests that a definition handles, and perhaps some others."""
        routes = self._routes.leading_to(symbol)
        for key in self._keyed.strings_leading_to(symbol):  # a gateway passes a request on to a queue
            for path in self._snapshot.defining(target_key(key)):
                routes += [served for served in self._routes.served_in(path) if served.row.handler.literal == key]
        return self.asking_for(routes)

    def asking_for(self, routes: list[Served]) -> Iterator[Edge]:
        """Yield the links of the requests that some routes serve."""
        words = {word for served in routes if (word := self._rarest_word(served))}
        names = {route_word(other.name) for served in routes for other in self._with_same_url(served) if other.name}
        keys = [*(use_key("url", word) for word in words), *(use_key("route", name) for name in names)]
        if routes and self._names.binds:
            keys.append(HAS_INDIRECT_REQUESTS)
        for path in sorted({path for key in keys for path in self._snapshot.defining(key)}):
            for request in self._names.rows(path).requests if self._snapshot.check_deadline() else ():
                if _may_ask_for(request, words, names) and any(
                    served in routes for served in self._match(path, request).routes
                ):
                    yield from self._edges_of(path, request)

    def _rarest_word(self, served: Served) -> str:
        """Return the last word of a route's URL, which every request for it spells."""
        words = url_words("/".join(route_pattern(served.url).words).replace("?", ""))
        return words[-1] if words else ""

    def _with_same_url(self, served: Served) -> list[Served]:
        """Return the routes of a file that share one URL, and so can be asked for by each other's names."""
        return [other for other in self._routes.served_in(served.path) if other.url == served.url]

    # The table of routes

    @cached_property
    def _by_last_word(self) -> dict[str, list[tuple[Served, Pattern]]]:
        table: dict[str, list[tuple[Served, Pattern]]] = {}
        for served in self._routes.served():
            pattern = route_pattern(served.url)
            table.setdefault(pattern.words[-1] if pattern.words else "", []).append((served, pattern))
        return table

    @cached_property
    def _first_segments(self) -> set[tuple[str, ...]]:
        return {pattern.segments[:1] for routes in self._by_last_word.values() for _, pattern in routes}

    @cached_property
    def _by_name(self) -> dict[str, list[Served]]:
        table: dict[str, list[Served]] = {}
        for served in self._routes.served():
            table.setdefault(served.name, []).append(served)
        return table

    # One request

    def _match(self, path: str, request: Request) -> _Match:
        if (path, request) not in self._matches:
            self._matches[path, request] = self._named(path, request) if request.name else self._by_url(path, request)
        return self._matches[path, request]

    def _named(self, path: str, request: Request) -> _Match:
        """Match a route's name. Its namespace is not known, but is usually the name of the route's folder."""
        namespace, _, name = request.name.rpartition(":")
        routes = [served for served in self._by_name.get(name, ()) if _is_visible(served, path)]
        if name.startswith("."):  # Flask's name for a route of the same blueprint
            routes = [served for served in self._routes.served_in(path) if served.name.endswith(name)]
        folder = f"/{namespace.rpartition(':')[2]}/"
        routes = [served for served in routes if folder in f"/{served.path}"] or routes
        routes = [served for served in routes if served.path == path] or routes
        is_of_library = namespace == "admin" and not any(folder in f"/{served.path}" for served in routes)
        accepting = [] if is_of_library else _with_method(routes, request.method or "GET?")
        if not accepting and not is_of_library:  # often only the route that shows a form has a name
            others = dict.fromkeys(other for served in routes for other in self._with_same_url(served))
            accepting = _with_method(others, request.method)
        return _Match(accepting, is_likely=bool(request.method) or len(accepting) == len(routes))

    def _by_url(self, path: str, request: Request) -> _Match:
        fits = self._fits(path, request)
        routes = sorted(fits, key=lambda served: (served.path, served.row.line, served.url))
        allowed = _with_method(routes, request.method, prefers_get=False)
        if not allowed:
            return _Match([], is_likely=False)
        best = max(fits[served] for served in allowed)
        # If the path is that of a route with another method, a vaguer route is hardly what is meant.
        is_likely = best.is_likely and best.words == max(found.words for found in fits.values())
        if best.is_shorter and not self._may_lose_its_start(path, request):
            is_likely = False
        tied = [served for served in allowed if _is_as_good(fits[served], best, request)]
        return _Match(_with_method(tied, request.method), is_likely)

    def _may_lose_its_start(self, path: str, request: Request) -> bool:
        """Tell whether a proxy may take `/api` off a URL. None does if other routes start so, or in a server's test."""
        if role_of(path) == "test" and self._snapshot.language(path) not in _BROWSER_LANGUAGES:
            return False
        asked = self._asked(path, request)
        return asked is not None and asked.segments[:1] not in self._first_segments

    def _fits(self, path: str, request: Request) -> dict[Served, Fit]:
        """Return the routes whose path a request's URL matches, each with how well it does."""
        is_request = self._by_last_word and not self._is_registration(path, request)
        asked = self._asked(path, request) if is_request else None
        if asked is None:
            return {}
        fits: dict[Served, Fit] = {}
        for word in {"", *asked.words, *(word.removesuffix(".json") for word in asked.words)}:
            for served, pattern in self._by_last_word.get(word, ()):
                is_of_its_kind = request.is_page if served.row.is_page else not request.stays_in_browser
                is_reachable = is_of_its_kind and _is_visible(served, path)
                found = fit(asked, pattern) if is_reachable else None
                if found and (found.is_whole or pattern.is_open or not request.is_page):
                    fits[served] = found
        return fits

    def _asked(self, path: str, request: Request) -> Pattern | None:
        asked = request_pattern(whole_url(self._names, path, request))
        return self._behind_gateway(asked) if asked and asked.segments else asked

    def _behind_gateway(self, asked: Pattern) -> Pattern:
        """Return the path that a service sees, if a gateway takes a prefix off it."""
        for _, offer, _ in self._keyed.offers_for("gateway", asked.segments[0]):
            prefix, kept = (tuple(filter(None, part.split("/"))) for part in offer.detail.lower().split(" "))
            if asked.segments[: len(prefix)] == prefix:
                return asked._replace(segments=kept + asked.segments[len(prefix) :])
        return asked

    def _is_registration(self, path: str, request: Request) -> bool:
        piece = last_piece(request.url)
        return piece >= 0 and any(last_piece(served.row.path) == piece for served in self._routes.served_in(path))

    def _edges_of(self, path: str, request: Request) -> list[Edge]:
        if (path, request) not in self._edges:
            self._edges[path, request] = list(self._join(path, request))
        return self._edges[path, request]

    def _join(self, path: str, request: Request) -> Iterator[Edge]:
        routes, is_likely = self._match(path, request)
        in_product = [served for served in routes if role_of(served.path) == "source"]
        if role_of(path) == "source" and in_product:
            routes = in_product
        elif len(in_product) < len(routes):  # examples and tests each have their own application
            near = nearest(path, [served.path for served in routes])
            routes = [served for served in routes if served.path in near]
        # A queue or a page beside a function is the same route, seen from elsewhere.
        routes = [
            served for served in routes if not served.row.handler.literal and served.row.handler != THIS_FILE
        ] or routes
        handlers = {served: self._handlers(served) for served in routes}
        distinct = {tuple(found) or served.row for served, found in handlers.items()}
        if not routes or len(distinct) > _MOST_POSSIBLE:
            return
        origin = self._names.symbol_on(path, request.line)
        is_likely = is_likely and not self._may_go_elsewhere(path, request, routes)
        for served, found in handlers.items():
            method = request.method.rstrip("?")
            has_other_method = request.method == "GET?" and served.row.methods and method not in served.row.methods
            is_certain = is_likely and request.sure and len(distinct) == 1 and not has_other_method
            is_certain = is_certain and _is_in_reach_of_test(path, [served.path, *(each.symbol.path for each in found)])
            link = Link("http", _key(served, request.method))
            for handler in found:
                is_refused = not served.row.methods and lacks_method(self._names, handler.symbol, request.method)
                certain = is_certain and handler.certain and not is_refused
                for target in with_methods(self._names, handler.symbol, request.method):
                    yield Edge("calls", origin, request.line, target, certain, link=link)

    def _may_go_elsewhere(self, path: str, request: Request, routes: list[Served]) -> bool:
        """Tell whether a request that fits some routes may be meant for another server all the same."""
        if role_of(path) == "source" and any(role_of(served.path) != "source" for served in routes):
            return True
        asked = None if request.name or request.is_page else self._asked(path, request)
        if asked is None or role_of(path) == "test":
            return False
        language = self._snapshot.language(path)
        is_on_server = language not in _BROWSER_LANGUAGES
        if is_on_server and len(asked.words) < 2 and self._snapshot.language(routes[0].path) == language:
            return asked.is_open or self._is_mostly_unserved(path)
        return (is_on_server or asked.is_open or request.may_have_base) and self._is_mostly_unserved(path)

    def _is_mostly_unserved(self, path: str) -> bool:
        """Tell whether no route fits most of a file's URLs, as in the client of another party's service."""
        if path not in self._mostly_unserved:
            rows = self._names.rows(path).requests
            requests = [row for row in rows if row.sure and not row.is_page and "/" in written(row.url)]
            unserved = [request for request in requests if not self._match(path, request).routes]
            self._mostly_unserved[path] = 2 * len(unserved) > len(requests)
        return self._mostly_unserved[path]

    def _handlers(self, served: Served) -> list[Found]:
        if queue := served.row.handler.literal:
            return self._keyed.listening_to(served.path, queue)
        return self._routes.handlers(served.path, served.row)


def _is_as_good(found: Fit, best: Fit, request: Request) -> bool:
    """Tell whether a route may as well be meant as the one that fits best."""
    if found == best or found.words != best.words:
        return found == best
    # Without a good fit, it says nothing that one route leaves less over than another. With a base URL that is not
    # known, `/users` may as well be `/api/users`.
    return not best.is_likely or (request.may_have_base and best.is_whole and found.is_likely and not found.is_whole)


def _key(served: Served, method: str) -> str:
    url = re.sub(r"^/?\{\*[\w.]*\}(?=/)", "", served.url)
    return f"{method if method in METHODS else '|'.join(served.row.methods) or 'ANY'} {url}"


def _may_ask_for(request: Request, words: set[str], names: set[str]) -> bool:
    if request.name:
        return route_word(request.name) in names
    spelt = url_words("/".join(part.literal for part in request.url.walk()))
    return not spelt or not words.isdisjoint(spelt)


def _is_in_reach_of_test(path: str, serving: list[str]) -> bool:
    """Tell whether a request may reach some files. A unit test of Go hands its requests to its own package."""
    folder = path.rpartition("/")[0]
    is_unit_test = path.endswith("_test.go") and folder and role_of(folder + "/") != "test"
    return not is_unit_test or any(other.startswith(folder + "/") for other in serving)


def _is_visible(served: Served, path: str) -> bool:
    """Tell whether a request in a file can reach a route. One that a test registers serves only the tests beside it."""
    return role_of(served.path) != "test" or served.path.rpartition("/")[0] == path.rpartition("/")[0]


def _with_method(routes: Iterable[Served], method: str, *, prefers_get: bool = True) -> list[Served]:
    """Return the routes that accept a request's method."""
    if method == "WRITE":
        writing = [served for served in routes if served.row.methods != ("GET",)]
        return [served for served in writing if served.row.methods != ("DELETE",)] or writing
    routes = list(routes)
    wanted = {"HEAD": "GET", "GET?": "GET"}.get(method, method)
    accepting = [served for served in routes if not served.row.methods or {method, wanted} & {*served.row.methods}]
    if method in METHODS:
        return accepting
    return accepting if method and accepting and prefers_get else routes
