"""Find the routes that annotations declare: Spring, JAX-RS, Micronaut, NestJS and Symfony.

The same annotations on a client's interface (Feign, Retrofit, Refit) declare requests, not routes.
"""

import re
from collections.abc import Iterator, Sequence

from ...facts import CALLABLE_KINDS, Symbol
from ..reader import Reader
from ..rows import METHODS, Mount, Request, RouteRow, Row
from ..source import Source
from ..terms import NOTHING, THIS_FILE, Term, path_join, text
from .common import decorated, method_of, methods_in

WORDS = (
    b"Mapping",
    b"Controller",
    b"Route",
    b"@Path",
    b"@GET",
    b"@POST",
    b"Exchange",
    b"[Get",
    b"[Post",
    b"GlobalPrefix",
    b"enableVersioning",
)
_VERB = "|".join((*METHODS, *(method.title() for method in METHODS)))
_MAPPINGS = re.compile(rf"({_VERB}|Request)(Mapping|Exchange)?|Route|All")
_PREFIXES = ("RequestMapping", "Controller", "JsonController", "Path", "Route", "HttpExchange", "FeignClient")
_NEST_APPLICATION = Term("global", "nestjs")
_LEADING_AT = re.compile(rb"(?:^|[ \t])@(?=[A-Z])", re.MULTILINE)
_NEST_DEFAULT_VERSION = Term("global", "nestjs default version")
_LEADING_STAR = re.compile(rb"^[ \t]*\*", re.MULTILINE)
_DOC_ROUTE = re.compile(rb"@Route\(")
_LAST_PARAMETER = re.compile(r"[/.]\{(\w+)\}$")
_CLIENTS = ("FeignClient", "RegisterRestClient", "Client", "HttpExchange", "RestApi")


def find(source: Source) -> Iterator[Row]:
    """Yield the routes and requests that a file's annotations declare."""
    for term, symbol in source.annotated(_MAPPINGS):
        is_invokable = symbol.kind == "class" and any(member.name == "__invoke" for member in source.members(symbol))
        is_of_asp_net = source.language == "csharp" and term.text == "Route"
        if (symbol.kind in CALLABLE_KINDS or is_invokable) and term.text != "Request" and not is_of_asp_net:
            yield from _mapping(source, term, symbol)
    if source.language == "php" and source.holds(b"@Route("):
        for symbol in source.symbols:
            for term in _in_doc_comment(source, symbol) if symbol.kind == "method" else ():
                yield from _mapping(source, term, symbol)
    if source.holds(b"setGlobalPrefix", b"enableVersioning"):
        yield from _nest_prefixes(source)
    for owner in source.symbols if source.holds(b"Controller") else ():
        if owner.kind == "class" and "implements" in source.head(owner):
            yield from _implemented(source, owner)


def _in_doc_comment(source: Source, symbol: Symbol | None) -> list[Term]:
    """Return Symfony's `@Route(…)` annotations in the comment of a definition."""
    if symbol is None:
        return []
    start, end = source.offset_of(symbol.comment), source.offset_of(symbol.line)
    # The stars that start its lines are blanked, and the offsets stay those of the file.
    comment = b" " * start + _LEADING_STAR.sub(lambda star: b" " * len(star[0]), source.data[start:end])
    reader = Reader(comment, source.language, {})
    return [reader.expression(found.start() + 1) for found in _DOC_ROUTE.finditer(comment, start)]


def _with_defaults(path: Term, route: Term) -> Iterator[Term]:
    """Yield a path, and then its shorter forms: Symfony lets a URL leave out the last parameters that have defaults."""
    yield path
    defaults = {pair.text for pair in (route.option("defaults") or NOTHING).items}
    while (last := _LAST_PARAMETER.search(path.literal)) and last[1] in defaults:
        path = path._replace(text=path.text[: last.start()])
        yield path


def _paths(annotation: Term | None) -> Sequence[Term]:
    if annotation is None:
        return [text("")]
    if annotation.text == "FeignClient":
        return [annotation.option("path") or text("")]
    path = annotation.option("value", "path", "uri") or (annotation.at(0) if annotation.positional else text(""))
    if path.option("version", "host"):  # NestJS's options, without a path
        return [text("")]
    return [item.parts[0] if item.kind == "pair" else item for item in path.each()] or [text("")]


def _named(annotations: Sequence[Term], *names: str) -> Term | None:
    """Return the first annotation that has one of these names, preferring one with arguments."""
    found = [term for name in names for term in annotations if term.text == name]
    return next((term for term in found if term.items), found[0] if found else None)


def _class_annotations(source: Source, owner: Symbol | None) -> list[Term]:
    """Return a class's annotations. Kotlin's grammar takes some of them for a statement before the class."""
    if source.language == "php":
        return source.annotations(owner) or _in_doc_comment(source, owner)
    if owner is None or source.language != "kotlin":
        return source.annotations(owner)
    before = [symbol.end for symbol in source.symbols if symbol.end < owner.start]
    start, end = source.offset_of(max(before, default=0) + 1), source.place(owner).start
    terms = [source.reader.expression(found.end()) for found in _LEADING_AT.finditer(source.data, start, end)]
    return [term._replace(kind="call") for term in terms]


def _mapping(source: Source, term: Term, symbol: Symbol) -> Iterator[Row]:
    owner = source.owner(symbol)
    around = _class_annotations(source, owner)
    prefix = _named(around, *_PREFIXES)
    verb = re.sub("Mapping|Exchange", "", term.text)
    methods = method_of(verb) or methods_in(source, term.option("method", "methods"))
    own = _named(source.annotations(symbol), "Path") or term
    name = (prefix.option_text("name") if prefix else "") + term.option_text("name")
    is_retrofit = term.text == verb and own is term and symbol.abstract
    for start in _paths(prefix):
        for path in (form for written in _paths(own) for form in _with_defaults(written, own)):
            url = path_join([start, path])
            if is_retrofit or term.text.endswith("Exchange") or _named(around, *_CLIENTS):
                yield Request(source.line_at(term.start), methods[0] if methods else "", source.inlined(url))
            elif source.holds(b"@nestjs/"):
                yield from _in_nest_versions(source, decorated(source, term, symbol, methods, url), symbol, prefix)
            else:
                yield decorated(source, term, symbol, methods, url)._replace(router=source.place(owner), name=name)


def _nest_prefixes(source: Source) -> Iterator[Mount]:
    """Mount all the routes of NestJS under the global prefix, and those without a version under the default one."""
    for call in source.calls(("setGlobalPrefix",)):
        yield Mount(NOTHING, _NEST_APPLICATION, call.term.at(0))
    defaults: list[Term] = []
    for call in source.calls(("enableVersioning",)):
        kind, default = call.term.option("type"), call.term.option("defaultVersion")
        if default and (kind is None or kind.last_name == "URI"):
            defaults += default.each()
    for version in defaults or [NOTHING]:
        yield Mount(_NEST_APPLICATION, _NEST_DEFAULT_VERSION, _version_segment(version))


def _in_nest_versions(source: Source, route: RouteRow, handler: Symbol, controller: Term | None) -> Iterator[RouteRow]:
    """Yield a route of NestJS under each version that its handler or its controller names."""
    own = _named(source.annotations(handler), "Version")
    versions = own.at(0) if own else controller and controller.option("version")
    if versions is None:
        yield route._replace(router=_NEST_DEFAULT_VERSION)
        return
    for version in versions.each():
        yield route._replace(router=_NEST_APPLICATION, path=path_join([_version_segment(version), route.path]))


def _version_segment(version: Term) -> Term:
    return text(f"v{version.literal}" if version.literal else "")


def _implemented(source: Source, controller: Symbol) -> Iterator[Mount]:
    """Mount the interfaces of a controller, whose mappings it serves, under the controller's own prefix."""
    annotations = source.annotations(controller)
    if _named(annotations, "RestController", "Controller") and source.language == "java":
        start = source.data.find(b"implements", source.place(controller).start) + len(b"implements")
        for interface in source.reader.arguments(start, source.data.find(b"{", start) - start):
            for prefix in _paths(_named(annotations, "RequestMapping")):
                yield Mount(THIS_FILE, interface, prefix)
