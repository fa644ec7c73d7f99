"""Add a file's link rows to its facts, by running the finders that its language and its text call for.

Invariant: the result depends only on the path, the text and the facts. No finder runs unless a cheap test of the text
passes, and none parses the file again.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..facts import Facts
from ..languages.shared.rows import ROW_KINDS, ScopeRow, pack_rows
from ..text.roles import role_of
from . import clients, components, inertia, markup, messages, records, requests, rpc, settings, templates
from .handlers import with_inline_handlers
from .routes import annotated, aspnet, django, express, files, flask, gateway, go, javalin, ktor, laravel, rails, rust
from .rows import Offer, RouteRow, Row, index_keys, pack
from .source import Source

_SCRIPTS = ("javascript", "typescript", "tsx", "vue", "svelte")


class Finder(NamedTuple):
    """This finds the rows of one framework or of one general shape."""

    find: Callable[[Source], Iterable[Row]]
    languages: tuple[str, ...] = ()  # none for all code
    # It runs only if the file holds one of these, or always if there are none. A word may lack its first letter, so
    # that it matches in either case.
    words: tuple[bytes, ...] = ()


_CODE_FINDERS = (
    Finder(express.find, _SCRIPTS),
    Finder(files.find, _SCRIPTS),
    Finder(
        flask.find, ("python",), (b"oute", b"lueprint", b"@app.", b"api", b"add_url_rule", b"@bp.", b"_bp.", b"lask")
    ),
    Finder(django.find, ("python",), (b"urlpatterns", b"ViewSet", b"django.urls", b"conf.urls", b"Router(")),
    Finder(go.find, ("go",), (b"http", b"gin", b"echo", b"fiber", b"chi.", b"mux", b"oute")),
    Finder(rust.find, ("rust",), (b"oute", b"actix", b"rocket", b"#[get", b"#[post", b"utoipa", b"web::")),
    Finder(annotated.find, ("java", "kotlin", "php", "typescript", "csharp", "dart"), annotated.WORDS),
    Finder(javalin.find, ("java", "kotlin"), (b"io.javalin",)),
    Finder(ktor.find, ("kotlin",), (b"io.ktor.server.routing",)),
    Finder(aspnet.find, ("csharp",), (b"Controller", b"[Http", b".Map", b"PageModel")),
    Finder(laravel.find, ("php",), (b"Route::", b"$router->", b"$app->", b"$group->")),
    Finder(rails.find, ("ruby",)),
    Finder(requests.find),
    Finder(clients.find_described, _SCRIPTS, (b"method:", b"injectEndpoints", b"createApi")),
    Finder(clients.find_navigation, _SCRIPTS, (b"router", b"Router", b"navigateTo")),
    Finder(messages.find),
    Finder(components.find_events, ("vue", "svelte")),
    Finder(components.find_globals, ("javascript", "typescript", "vue")),
    Finder(components.find_contexts, ("javascript", "typescript", "tsx"), (b"} = use", b"Context", b".Provider")),
    Finder(components.find_outputs, ("typescript",), (b"@Component",)),
    Finder(markup.find_in_script, ("javascript", "typescript", "tsx")),
    Finder(rpc.find),
    Finder(templates.find),
    Finder(settings.find_in_code),
)
# These decide by a file's path, whatever its language.
_FILE_FINDERS = (markup.find, inertia.find_pages, records.find, rpc.find_in_schema, settings.find_in_data, gateway.find)


def with_links(path: str, text: str, facts: Facts) -> Facts:
    """Return a file's facts with its link rows, their keys, and symbols for the handlers that are written in place."""
    if role_of(path) in ("vendored", "generated"):
        return facts
    source = Source(path, text, facts)
    rows = [row for find in _FILE_FINDERS for row in find(source)]
    for finder in _CODE_FINDERS if facts.binding else ():
        if (not finder.languages or facts.language in finder.languages) and (
            not finder.words or source.holds(*finder.words)
        ):
            rows += finder.find(source)
    rows = _without_test_doubles(source, requests.without_registrations(list(dict.fromkeys(rows))))
    if rows:
        facts = facts._replace(links=pack(rows), keys=(*facts.keys, *sorted(index_keys(rows))))
    if definitions := with_inline_handlers(source, rows):
        symbols, scope_rows = definitions
        position = ROW_KINDS.index(ScopeRow)
        binding = list(facts.binding)
        binding[position] = pack_rows({**dict.fromkeys(ROW_KINDS, ()), ScopeRow: scope_rows})[position]
        facts = facts._replace(symbols=symbols, binding=tuple(binding))
    source.release()
    return facts


def _without_test_doubles(source: Source, rows: list[Row]) -> list[Row]:
    """Drop the routes and offers of the tests that stand in a file of the product, as they do in Rust."""
    if not rows or source.is_test:
        return rows
    tests = [range(symbol.start, symbol.end + 1) for symbol in source.symbols if symbol.test]
    return [
        row for row in rows if not isinstance(row, RouteRow | Offer) or not any(row.line in lines for lines in tests)
    ]
