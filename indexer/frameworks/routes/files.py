"""Find the routes that a file's path declares, in Next.js, SvelteKit, Nuxt, Astro and Remix."""

import re
from collections.abc import Iterator

from ...facts import Symbol
from ..rows import METHODS, RouteRow
from ..source import Source
from ..terms import NOTHING, THIS_FILE, Term, text
from .common import method_of

# Each captures the part of the path that becomes the URL.
_EXPORTS_METHODS = re.compile(
    r"(?:^|.*/)app/(.*?)/?route\.[jt]sx?|(?:^|.*/)routes/(.*?)/?\+server\.[jt]s|(?:^|.*/)pages/(.*)\.[jt]s"
)
_EXPORTS_DEFAULT = re.compile(
    r"(?:^|.*/)pages/(api/.*)\.[jt]sx?|(?:^|.*/)server/(api/.*)\.[jt]s|(?:^|.*/)server/routes/(.*)\.[jt]s"
)
_PAGE_SERVER = re.compile(r"(?:^|.*/)routes/(.*?)/?\+page\.server\.[jt]s")
# A folder `pages` is common in other frameworks too, whose components start with a capital letter.
_PAGE = re.compile(
    r"(?:^|.*/)app/(.*?)/?page\.[jt]sx|(?:^|.*/)routes/(.*?)/?\+page(?:@[^/]*)?\.svelte"
    r"|(?:^|.*/)pages/((?!_)[^A-Z]*(?:\[\w+\][^A-Z]*)*)\.(?:vue|[jt]sx)"
)
_REMIX = re.compile(r"(?:^|.*/)app/routes/([^/]*?)(?:/route)?\.[jt]sx?")
_DEFAULT_EXPORT = re.compile(rb"^export default\s+(?:async\s+)?", re.MULTILINE)


def find(source: Source) -> Iterator[RouteRow]:
    """Yield the routes of a file that lies where a framework looks for them."""
    if source.is_test or not re.search("route|page|server/", source.path):
        return
    if found := _EXPORTS_METHODS.fullmatch(source.path):
        yield from _exported(source, _url(found), {method: (method,) for method in METHODS})
    if found := _EXPORTS_DEFAULT.fullmatch(source.path):
        yield from _default_export(source, found)
    elif found := _PAGE_SERVER.fullmatch(source.path):
        yield from (row._replace(is_page=True) for row in _exported(source, _url(found), {"load": ("GET",)}))
        yield from _form_actions(source, _url(found))
    elif found := _PAGE.fullmatch(source.path):
        yield from _page(source, _url(found))
    elif found := _REMIX.fullmatch(source.path):
        segments = [part.replace("$", ":").rstrip("_") for part in found[1].split(".") if not part.startswith("_")]
        yield from _exported(source, "/" + "/".join(segments), {"loader": ("GET",), "action": ()})


def _url(found: re.Match[str]) -> str:
    """Return the URL of a file. Groups in brackets and `index` are left out, and `[id]` is a parameter."""
    segments = [part for part in found[found.lastindex or 0].split("/") if not re.fullmatch(r"\(.*\)|@.*|", part)]
    url = re.sub(r"/index(?=$|\.)", "", "/" + "/".join(segments))
    url = re.sub(r"/_(\w+)", r"/{\1}", url) if found.string.endswith(".vue") else url  # Nuxt 2's `_id`
    url = re.sub(r"\[\[?\.\.\.(\w*)\]\]?", r"{*\1}", url)
    url = re.sub(r"\[\[(\w+)(=\w+)?\]\]", r":\1?", url)
    return re.sub(r"\[([\w-]+)(=\w+)?\]", r"{\1}", url) or "/"


def _row(source: Source, symbol: Symbol, methods: tuple[str, ...], url: str) -> RouteRow:
    return RouteRow(symbol.line, symbol.line, methods, text(url), source.place(symbol))


def _exported(source: Source, url: str, methods_by_name: dict[str, tuple[str, ...]]) -> Iterator[RouteRow]:
    """Yield a route for each of these names that the file defines or exports."""
    defined = {symbol.name: symbol for symbol in source.symbols if symbol.parent < 0}
    for name, methods in methods_by_name.items():
        if name in defined:
            yield _row(source, defined[name], methods, url)
        elif alias := re.search(rb"\b(\w+) as %b\b" % name.encode(), source.data):
            line = source.line_at(alias.start())
            yield RouteRow(line, line, methods, text(url), Term("name", alias[1].decode(), alias.start()))


def _default_export(source: Source, found: re.Match[str]) -> Iterator[RouteRow]:
    """Yield the route of a file's default export. Nuxt writes the method before the extension: `users.get.ts`."""
    export = _DEFAULT_EXPORT.search(source.data)
    if export is None or ("pages/" not in source.path and not source.holds(b"ventHandler")):
        return
    url = _url(found)
    stem, _, suffix = url.rpartition(".")
    methods = method_of(suffix) if stem else ()
    yield _exported_by_default(source, export, methods, stem if methods else url)


def _exported_by_default(source: Source, export: re.Match[bytes], methods: tuple[str, ...], url: str) -> RouteRow:
    line = source.line_at(export.start())
    symbol = next((symbol for symbol in source.symbols if symbol.line == line), None)
    handler = source.place(symbol) if symbol else source.reader.expression(export.end())
    return RouteRow(line, line, methods, text(url), handler)


def _page(source: Source, url: str) -> Iterator[RouteRow]:
    """Yield the route of a page. Its handler is its default export, or the whole file if that is a component."""
    if source.path.endswith((".vue", ".svelte")):
        yield RouteRow(1, 1, ("GET",), text(url), THIS_FILE, is_page=True)
        return
    is_of_next = "/pages/" not in f"/{source.path}" or source.holds(b"next/", b"getServerSideProps", b"getStaticProps")
    if is_of_next and (export := _DEFAULT_EXPORT.search(source.data)):
        yield _exported_by_default(source, export, ("GET",), url)._replace(is_page=True)


def _form_actions(source: Source, url: str) -> Iterator[RouteRow]:
    """Yield the routes of SvelteKit's `actions`. A named one is asked for as `?/name`."""
    for actions in (symbol for symbol in source.symbols if symbol.name == "actions" and symbol.parent < 0):
        methods = [member for member in source.members(actions) if member.kind == "method"]
        handlers = {method.name: source.place(method) for method in methods}
        for item in (source.value_at(source.place(actions).start) or NOTHING).items:
            value = item.parts[0] if item.kind == "pair" else item
            if value.kind in ("name", "call"):
                handlers.setdefault(item.text, value)
        for name, handler in handlers.items():
            suffix, line = "" if name == "default" else f"?/{name}", source.line_at(handler.start)
            yield RouteRow(line, line, ("POST",), text(url + suffix), handler, name=suffix)
