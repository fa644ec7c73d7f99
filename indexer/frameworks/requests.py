"""Find the HTTP requests in code: calls that are given a URL or a route's name, whatever client or wrapper they use.

Invariant: a request is known by its shape, not by its library. It becomes a link only if a route matches it.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ..languages.shared.scopes import Scope
from .rows import METHODS, Group, Mount, Request, RouteRow, Row
from .source import Call, Source
from .terms import HOLE, NOTHING, Term, last_piece, written

_VERB = re.compile(
    r"(?i)[_$]*(?:http_?|api_?|do_?|use|auth(?:ed)?_?|send_?|safe|json_?)?(get|post|put|patch|delete|del|head)"
    r"_?(?:(?:from|as)?json|string|for(?:object|entity)|form|data|request|api|blob|with\w+|(?-i:As(?:[A-Z]\w*)?))?(?:async)?"
)
_REQUESTER = re.compile(
    r"(?i).*(fetch|request|ajax).*|[_$]*(use|call|do|send)?_?(api|http)(_?(call|client|json|url))?|axios|ky|got|client|req"
    r"|useSWR\w*|use\w*(Query|Mutation)|sendBeacon|EventSource|WebSocket|websocket_connect|uri|json|call"
    r"|inject|visit|goto|redirect(_to)?|(?-i:open|url)"
)
_PAGE_CALLS = ("visit", "goto", "redirect", "redirect_to", "url")
_NOT_A_CLIENT = re.compile(
    r"(?i)cache|redis|params|headers|mock|nock|responses|respx|\bmap\b|Map$|environ|^Route$|storage|^fs$|config$"
)
_CLIENT = re.compile(r"(?i)(axios|http|client|api|requests|\bky|\bdio)\w*(\(\))?$|^\$$")
_CHANGING_HOOK = re.compile(r"use(?:(Delete)|Create|Update)\w*")
_MAY_HOLD_URL = re.compile(rb"(?i)/|url|uri\b|path|route|endpoint|reverse|href")
_STRING_FIRST = re.compile(rb"""(?:<[^()]*>)?\(\s*[$f]?["'`]""")
_PATH_NAME = re.compile(r"(?i)(path|endpoint|ur[li]|route|suffix)$")
_URL_NAME = re.compile(r"(?i)url|uri|path|route|endpoint|api")
_API_LITERAL = re.compile(rb"""["'`}]/?api/\w""")
_NOT_SENDING = re.compile(
    r"(?i)^(to|assert|expect|mock|is|has|on|it$|test|describe|log|print)|with$|includes|contains|match|replace|equal"
    r"|route|intercept|prefix|join|format|error|warn|info|debug|mapping|handle|wait|strip|split|use$|mount|path|created|exception"
)
_OPEN_CALL = re.compile(rb"([\w$]+)(?:<[^()]*>)?\([^()]*$")
_SCRIPTS = ("javascript", "typescript", "tsx", "vue", "svelte")
# The functions that give the URL of a named route.
_URL_MAKERS = {
    "python": ("reverse", "reverse_lazy", "resolve_url", "redirect", "url_for", "url_path_for"),
    "php": ("route", "to_route", "signedRoute", "temporarySignedRoute", "generateUrl", "redirectToRoute", "generate"),
    "csharp": ("RedirectToAction", "RedirectToPage", "Action"),
    **dict.fromkeys(_SCRIPTS, ("route",)),
}
_RAILS_HELPER = re.compile(r"(\w+)_(?:path|url)")
_HOLDS_ROUTE_HELPERS = re.compile(r"(?i)helpers|routes|app|context|engine|^(h|self|controller)$")
_CONTINUED_URL = re.compile(rb"""\w+(?:\}| ?%>| \+ ["'])[\w/~]""")
_METHOD_OPTION = re.compile(rb"""(?i)(?:method\W{1,6}|\bhx-|@|[\s(\[]:)(get|post|put|patch|delete)\b""")
_LEADING_VERB = re.compile(rb"(?i)\b(get|post|put|patch|delete)(?:json)?[ (]\s*$")


def find(source: Source) -> Iterator[Request]:
    """Yield the requests of a file of code."""
    if source.holds(b"'msw'", b'"msw"', b"routes.draw"):  # what looks like a request registers a route or a mock
        return
    for call in source.calls_matching(_may_request):
        if _MAY_HOLD_URL.search(call.written_arguments) or _is_client(source, call):
            yield from _requests_of_call(source, call)
    if source.holds(b"/api/", b"'api/", b'"api/'):
        yield from _through_any_call(source)
    yield from _named(source)


@lru_cache(maxsize=20_000)
def _may_request(name: str) -> bool:
    if not (_VERB.fullmatch(name) or _REQUESTER.fullmatch(name)):
        return False
    return not re.search("^(mock|stub|assert|expect|wait)|(Matchers?|Mapping|Handler|Exception|Error)$", name)


def _is_client(source: Source, call: Call) -> bool:
    """Tell whether a call looks like a client's, so that even a word without a slash is a URL."""
    if call.name in ("fetch", "$fetch", "useFetch", "axios", "ky"):
        return call.site.receiver in ("", "window")  # `fetch` also reads a key of a map
    is_verb = _VERB.fullmatch(call.name) is not None
    is_client = _CLIENT.search(call.site.receiver[-30:]) or (source.is_test and call.site.receiver == "$this")
    return is_verb and bool(is_client) and _STRING_FIRST.match(call.written_arguments) is not None


def _requests_of_call(source: Source, call: Call) -> Iterator[Request]:
    receiver = call.site.receiver
    is_decorator = bool(receiver) and source.data.endswith(b"@", 0, max(0, call.start - len(receiver) - 1))
    if is_decorator or _NOT_A_CLIENT.search(re.sub("[mM]ockMvc", "", receiver)):
        return
    if receiver in ("http", "rest") and source.is_test and call.term.at(-1).kind == "function":  # a mock server
        return
    term = call.term
    method = method_of_call(source, term)
    if call.name in ("open", "call", "json", "Json") and method not in METHODS:
        return
    if call.name in ("uri", "url") and call.previous:
        method = _method_of_builder(call)
    for request in requests_in(source, term, method, is_client=_is_client(source, call)):
        is_written_here = call.start <= source.offset_of(request.line + 1) and request.line <= source.line_at(call.end)
        is_page = call.name in _PAGE_CALLS and not call.previous
        may_have_base = source.language in _SCRIPTS and not source.is_test and not is_page and call.name != "fetch"
        line = request.line if is_written_here else call.line
        # A unit test makes a request for "/" when the path does not matter.
        if not (source.is_test and call.name.endswith(("Request", "WithContext")) and request.url.literal == "/"):
            # `new URI(…)` and RSpec's `redirect_to` only name a URL.
            is_only_named = call.name in ("URI", "Uri") or (source.is_test and call.name == "redirect_to")
            sure = request.sure and not is_only_named
            yield request._replace(line=line, sure=sure, is_page=is_page, may_have_base=may_have_base)


def _method_of_builder(call: Call) -> str:
    """Return the method in a chain such as `client.post().uri(…)` or `builder().uri(…).method("POST")`."""
    for other in (*call.earlier(), *call.later()):
        word = other.term.at(0).literal or other.term.at(0).last_name if other.name == "method" else other.name
        if word.upper() in METHODS:
            return word.upper()
    return "GET?"


def method_of_call(source: Source, call: Term) -> str:
    """Return the method that a call's name, arguments or options give."""
    if verb := _VERB.fullmatch(call.text):
        return "DELETE" if verb[1].lower() == "del" else verb[1].upper()
    if call.text.startswith("useSWR") and "Mutation" not in call.text:
        return "GET"
    if hook := _CHANGING_HOOK.fullmatch(call.text):
        return "DELETE" if hook[1] else "WRITE"
    arguments = [
        source.followed(item) if item.kind == "name" and item is not call.at(0) else item for item in call.items
    ]
    labels = ("method", "type") if "ajax" in call.text.lower() else ("method", "Method")
    option = call._replace(parts=(NOTHING, *arguments)).option(*labels)
    for term in (*call.positional[:4], option or NOTHING):
        is_constant = term.kind == "name" and "method" in term.text.lower()
        word = (term.last_name if is_constant else term.literal).upper().removeprefix("METHOD").lstrip("_")
        if word in METHODS:
            return word
    unlabelled = [*arguments[1:], *(inner for item in arguments[1:] for inner in item.positional)]
    has_unread_options = option is not None or any(_may_give_method(item, arguments) for item in unlabelled)
    return "" if has_unread_options else "GET?"


def _may_give_method(item: Term, arguments: Sequence[Term]) -> bool:
    """Tell whether an argument that cannot be read, or a spread or shorthand in one, may hold a method."""
    if item.kind == "name" and item not in arguments:
        return item.text == "method"
    return item.kind in ("name", "call", "other", "choice")


def requests_in(source: Source, call: Term, method: str, *, is_client: bool) -> Iterator[Request]:
    """Yield the request for the first argument of a call that is a URL, or one for each of its alternatives."""
    labelled = call.option("url", "uri")
    is_of_the_body = labelled and "/" in written(source.inlined(call.at(0)))
    for position, argument in enumerate([labelled] if labelled and not is_of_the_body else call.positional[:4]):
        url = source.inlined(_unwrapped(source, argument))
        line = source.line_at(argument.start if argument.start >= 0 else call.start)
        taker = NOTHING if argument is labelled else call._replace(parts=())
        found = [
            request._replace(line=line, call=taker, position=position)
            for option in (url.parts if url.kind == "choice" else (url,))
            if (request := request_for(source, source.inlined(option), method, is_client))
        ]
        if found:
            yield from found
            return
        is_client = False  # only the first argument can be a bare word


def _unwrapped(source: Source, argument: Term) -> Term:
    """Return the URL inside a call that only completes it, such as `new URL(path, base)` or `apiUrl(path)`."""
    value = source.followed(argument)
    if value.kind == "function" and source.language == "vue":  # Nuxt takes a function that returns the URL
        return source.returned(source.scoped.scope_at(value.start)) or argument
    is_maker = value.kind == "call" and re.search("(?i)ur[li]|endpoint|^(parse|create|route)$", value.text)
    if is_maker and not _route_name(source, value):
        inner = [item for item in value.positional if "/" in written(source.inlined(item))]
        if inner and value.receiver.kind == "name" and value.receiver.text[:1] != "U":
            return Term("join", start=inner[0].start, parts=(NOTHING, inner[0]))  # the object adds its own path
        return inner[0] if inner else argument
    return argument


def request_for(source: Source, url: Term, method: str, is_client: bool) -> Request | None:
    """Return the request for a term that is a URL or makes one. Its line is left to the caller."""
    first = source.followed(url.parts[0]) if url.kind == "join" and url.parts else url
    if name := _route_name(source, first):
        return Request(0, method, NOTHING, name)
    if url.kind in ("name", "call"):
        full_name = f"{url.receiver.text}.{url.text}"
        first_name = url._replace(text=re.split(r"\W", url.receiver.text or url.text.lstrip("$"))[0])
        is_variable = full_name.lstrip(".").startswith("$") or isinstance(source.declaration(first_name), Scope)
        is_constant = url.kind == "call" or "." in url.text or url.text.isupper()
        return Request(0, method, url) if is_constant and _URL_NAME.search(full_name) and not is_variable else None
    path, _, _ = written(url).partition("?")
    is_path = "/" in path or is_client or (path.startswith(HOLE) and len(path) > 3)
    is_readable = url.kind in ("text", "join") and re.fullmatch(r"[^\s*<>\\]+", path)
    is_media_type = path.startswith(("application/", "text/", "image/", "./", "../"))
    if not is_path or not is_readable or is_media_type:
        return None
    return Request(0, method, url, sure=not _ends_with_a_given_path(source, url))


def _ends_with_a_given_path(source: Source, url: Term) -> bool:
    """Tell whether a URL is that of a wrapper, such as `/api/users/${path}`, whose callers say where it leads."""
    last = next((part for part in reversed(url.parts) if part.kind != "text" or part.text), NOTHING)
    return last.kind == "name" and bool(_PATH_NAME.search(last.text)) and isinstance(source.declaration(last), Scope)


def _through_any_call(source: Source) -> Iterator[Request]:
    """Yield the requests of a project's own wrappers, which are known only by being given a path below `/api`."""
    for found in _API_LITERAL.finditer(source.data):
        start = max(0, found.start() - 200)
        opening = _OPEN_CALL.search(source.data, start, found.start())
        name = opening[1].decode() if opening else ""
        if opening and not _may_request(name) and not _NOT_SENDING.search(name):
            call = source.reader.expression(opening.start())
            method = method_of_call(source, call)
            for request in requests_in(source, call, method, is_client=False):
                is_sent = method in METHODS and name != "create"  # `Request::create(…)` only makes an object
                yield request._replace(method=method if method in METHODS else "", sure=request.sure and is_sent)


def _named(source: Source) -> Iterator[Request]:
    """Yield a request for each call that makes the URL of a named route."""
    is_ruby = source.language == "ruby"
    calls = (
        source.calls_matching(_RAILS_HELPER.fullmatch)
        if is_ruby
        else source.calls(_URL_MAKERS.get(source.language, ()))
    )
    for call in calls:
        if (name := _route_name(source, call.term)) and not is_only_a_base(source, name, call.start):
            # A test also makes URLs to compare them. If it sends one later, that call is a request of its own.
            sure = not source.is_test or bool(_LEADING_VERB.search(source.data, max(0, call.start - 40), call.start))
            if is_ruby and not _may_be_route_helper(source, call):
                sure = False
            method = "GET" if call.name.lower().startswith("redirect") else method_near(source.data, call.start)
            yield Request(call.line, method, NOTHING, name, sure)


def _may_be_route_helper(source: Source, call: Call) -> bool:
    """Tell whether Ruby's `books_path` is Rails's own, and not a method of a record or of the file that calls it."""
    if call.site.receiver:
        return _HOLDS_ROUTE_HELPERS.search(call.site.receiver) is not None
    return all(symbol.name != call.name for symbol in source.symbols)


def is_only_a_base(source: Source, name: str, start: int) -> bool:
    """Tell whether the URL of a named route is only the start of another, as in `root_url + "logo.png"`."""
    return name == "root" and _CONTINUED_URL.match(source.data, start) is not None


def _route_name(source: Source, term: Term) -> str:
    """Return the name of the route whose URL a call makes, or ""."""
    if source.language == "ruby":
        helper = _RAILS_HELPER.fullmatch(term.text) if term.kind in ("name", "call") else None
        return helper[1] if helper else ""
    if term.kind != "call" or term.text not in _URL_MAKERS.get(source.language, ()):
        return ""
    if source.language == "csharp":
        return _action_name(source, term)
    reads_parameter = term.text == "route" and "request" in term.receiver.text.lower()
    name = term.at(0).literal or term.option_text("viewname", "endpoint")
    return name if re.fullmatch(r"[\w:.-]+", name) and not reads_parameter else ""


def _action_name(source: Source, call: Term) -> str:
    """Return "Books.Edit" for ASP.NET's `RedirectToAction(nameof(Edit))` in `BooksController`, or a page's path."""
    first = call.at(0)
    action = first.at(0).last_name if first.text == "nameof" else first.literal
    if call.text == "RedirectToPage":
        return razor_page(source.path, action) if action else ""
    around = source.symbol_at(call.start)
    own = source.owner(around) if around else None
    controller = call.at(1).literal or (own.name.removesuffix("Controller") if own else "")
    return f"{controller}.{action}" if action else ""


def razor_page(path: str, name: str) -> str:
    """Return the whole path of a Razor page, which a file may name from its own folder, as in `./Index`."""
    _, pages, own = f"/{path}".rpartition("/Pages/")
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(own), name)) if pages else name


def method_near(data: bytes, offset: int) -> str:
    """Return the method that the text around a URL tells, as in `post users_path` or `<form method="post" …>`."""
    line_start = data.rfind(b"\n", max(0, offset - 300), offset) + 1 or max(0, offset - 300)
    before, after = data[line_start:offset], data[offset : offset + 300]
    if verb := _LEADING_VERB.search(data, max(0, offset - 40), offset):
        return verb[1].decode().upper()
    if b"button_to" in before:  # its method may follow a long list of classes
        after, _, _ = data[offset : offset + 2000].partition(b"%>")
    statement = before + re.split(rb"(?<![,({])\n", after, maxsplit=1)[0]
    if option := _METHOD_OPTION.search(statement):
        return option[1].decode().upper()
    is_url_of_form = re.search(rb"\burl: $", before) and b"form" in data[max(0, offset - 200) : offset]
    if is_url_of_form or re.search(rb"button_to|form_(with|for|tag)", before):
        return "" if b"method:" in statement else "WRITE"
    return "GET" if re.search(rb"(?i)link|redirect|visit|href", before) else ""


def without_registrations(rows: Sequence[Row]) -> list[Row]:
    """Drop each request whose URL is the path of a route or mount, and each that repeats a better one on its line."""
    paths = [
        row.path
        for row in rows
        if isinstance(row, RouteRow) and (row.needs != "evidence" or row.handler.kind == "function")
    ]
    paths += [row.prefix for row in rows if isinstance(row, Group | Mount)]
    registered = {last_piece(path) for path in paths} - {-1}
    requests = [row for row in rows if isinstance(row, Request)]
    with_method = {_identity(row) for row in requests if row.method in METHODS}

    def is_kept(request: Request) -> bool:
        is_repeated = request.method not in METHODS and _identity(request) in with_method
        return not is_repeated and last_piece(request.url) not in registered

    return [row for row in rows if not isinstance(row, Request) or is_kept(row)]


def _identity(request: Request) -> tuple[int, str, int]:
    """Return what is the same for two requests that are made of one written URL."""
    return request.line, request.name, last_piece(request.url)
