"""The rows that say what a file provides and consumes, how they are packed, and the keys that find their files.

Invariant: rows are unbound. A name in them is written as in the file, and means something only once it is joined.
"""

import marshal
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, cast

from .terms import NOTHING, THIS_FILE, Term, text, written

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD")
_DEEPEST_STORED = 6  # levels of a term
_LONGEST_STORED = 400  # characters of a string
_EMPTY = text("")

# Keys of `Snapshot.defining`. None is an identifier, and each ends with a word of its file or with a colon.
HAS_ROUTES = "routes:"
HAS_INDIRECT_REQUESTS = "requests:"  # the file has a request whose URL is spelt in another file
NAMED_TEMPLATE = "named template"  # the space of Go's `{{define "name"}}`
ANY_CONSTANT = ""  # the word under which the uses that name such a template by a constant are also indexed


class RouteRow(NamedTuple):
    """A handler is registered for a path, below the prefixes of its router."""

    line: int
    end_line: int
    methods: tuple[str, ...]  # none for any
    path: Term
    handler: Term
    router: Term = THIS_FILE
    name: str = ""  # by which code and templates ask for its URL
    needs: str = ""  # "evidence" that the call is made on a router, a "mount", or a "handler" that exists
    is_page: bool = False  # only a browser goes there


class Group(NamedTuple):
    """The call at `start` makes a router, perhaps with a prefix and perhaps inside another router."""

    start: int
    prefix: Term = _EMPTY
    parent: Term = NOTHING
    name: str = ""  # it is put before the names of its routes


class Mount(NamedTuple):
    """A router, or a function, class or file that holds routes, is added to another router."""

    router: Term
    mounted: Term
    prefix: Term = _EMPTY
    name: str = ""  # it is put before the names of the mounted routes
    replaces: bool = False  # the prefix takes the place of the mounted router's own


class Request(NamedTuple):
    """A line asks for a URL, or for the route of a name."""

    line: int
    method: str  # "" if it is not known; `GET?` if nothing says otherwise; `WRITE` for POST, PUT or PATCH
    url: Term
    name: str = ""
    sure: bool = True  # False if it may be no request at all
    is_page: bool = False  # a browser goes there, so no client puts a base before the URL
    may_have_base: bool = False  # it goes through a client that may have been given a base URL
    call: Term = NOTHING  # the call that is given the URL, without its arguments; it may be a wrapper of the project
    position: int = 0  # of the URL among that call's arguments
    stays_in_browser: bool = False  # a router in the browser follows it, so only a page can be meant


class Offer(NamedTuple):
    """A definition answers to a key: a listener, a worker, a resolver, a helper, a template or a setting."""

    space: str  # keys are compared within one space, such as "message" or "helper"
    key: Term
    line: int
    target: Term  # `NOTHING` for the definition around its line; a string for whatever offers that key
    detail: str = ""  # what else its space needs to know


class Use(NamedTuple):
    """A line sends or names a key."""

    space: str
    key: Term
    line: int
    kind: str  # of the link: "event", "job", "rpc", "template", "context" or "setting"
    detail: str = ""


Row = RouteRow | Group | Mount | Request | Offer | Use
_KINDS = (RouteRow, Group, Mount, Request, Offer, Use)


class LinkRows(NamedTuple):
    """These are all the rows of one file."""

    routes: Sequence[RouteRow] = ()
    groups: Sequence[Group] = ()
    mounts: Sequence[Mount] = ()
    requests: Sequence[Request] = ()
    offers: Sequence[Offer] = ()
    uses: Sequence[Use] = ()


def pack(rows: Sequence[Row]) -> bytes:
    """Return the value of `Facts.links`."""
    if not rows:
        return b""
    return marshal.dumps([[[*map(_packed_field, row)] for row in rows if type(row) is kind] for kind in _KINDS])


def unpack(packed: bytes) -> LinkRows:
    """Return the rows in `Facts.links`."""
    if not packed:
        return LinkRows()
    tables: list[Any] = [
        [kind._make(map(_unpacked_field, row)) for row in rows]
        for kind, rows in zip(_KINDS, marshal.loads(packed), strict=True)
    ]
    return LinkRows(*tables)


def _packed_field(value: object, depth: int = 0) -> object:
    """Write a term as a list, which no other field is."""
    if not isinstance(value, Term):
        return value
    parts = [_packed_field(part, depth + 1) for part in value.parts] if depth < _DEEPEST_STORED else []
    return [value.kind, value.text[:_LONGEST_STORED], value.start, parts]


def _unpacked_field(value: Any) -> Any:
    return _unpacked_term(cast(Any, value)) if type(value) is list else value


def _unpacked_term(packed: Any) -> Term:
    kind, content, start, parts = packed
    return Term(kind, content, start, tuple(map(_unpacked_term, parts)))


def spelling(key: Term) -> str:
    """Return the word under which a key is indexed: a string's content, or the last part of a name."""
    return key.literal or key.last_name.strip("_$")


def offer_key(space: str, word: str) -> str:
    """Return the key of the files that offer a word."""
    return f"offers:{space}:{word}"


def use_key(space: str, word: str) -> str:
    """Return the key of the files that use a word. The spaces "url" and "route" hold segments and route names."""
    return f"uses:{space}:{word}"


def target_key(name: str) -> str:
    """Return the key of the files whose routes or offers may lead to a definition of this name."""
    return f"target:{name}"


def url_words(url: str) -> list[str]:
    """Return the words of a URL's path."""
    path, _, _ = url.replace("?/", "/").partition("?")
    return re.findall(r"[^\W\d]\w*", path.lower())


def route_word(name: str) -> str:
    """Return the last word of a route's name."""
    return re.split(r"[:.-]", name)[-1]


def file_stem(path: str) -> str:
    """Return a file's name without its folder, its extensions and the underscore of a partial template."""
    return path.rpartition("/")[2].partition(".")[0].lstrip("_")


def target_names(target: Term) -> set[str]:
    """Return the names of which the definition that a term leads to has one, unless an import renames it."""
    if target.kind == "module":
        return {file_stem(target.text)}
    if target.kind == "text":
        return {target.text}
    named = [term for term in target.walk() if term.kind in ("name", "call", "member", "place")]
    owners = {term.text.split(".")[-2] for term in named if term.kind == "name" and "." in term.text}
    return {term.last_name or term.text for term in named if term.text} | owners


def index_keys(rows: Iterable[Row]) -> set[str]:
    """Return the keys under which `Snapshot.defining` finds a file with these rows."""
    return {key for row in rows for key in _keys_of(row)}


def _keys_of(row: Row) -> Iterator[str]:
    if isinstance(row, RouteRow | Group | Mount):
        yield HAS_ROUTES
    if isinstance(row, RouteRow):
        yield from map(target_key, target_names(row.handler))
    elif isinstance(row, Offer):
        yield offer_key(row.space, spelling(row.key))
        yield from map(target_key, target_names(row.target))
    elif isinstance(row, Use):
        yield use_key(row.space, spelling(row.key))
        if row.space == NAMED_TEMPLATE and not row.key.literal:
            yield use_key(row.space, ANY_CONSTANT)
    elif isinstance(row, Request) and row.name:
        yield use_key("route", route_word(row.name))
    elif isinstance(row, Request):
        words = url_words(written(row.url))
        yield from (use_key("url", word) for word in words)
        if not words:
            yield HAS_INDIRECT_REQUESTS
