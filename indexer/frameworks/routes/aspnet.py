"""Find the routes of ASP.NET: controllers with attributes or by convention, Razor Pages and minimal APIs."""

import re
from collections.abc import Iterator

from ...facts import Symbol
from ..rows import METHODS, Group, RouteRow, Row
from ..source import Source
from ..terms import Term, text
from .common import method_of, registered

_MAPS = tuple(f"Map{method.title()}" for method in METHODS)
_VERB_ATTRIBUTE = re.compile("|".join(f"Http{method.title()}" for method in METHODS))
_BY_CONVENTION = "[controller]/[action]/{id?}"
_PAGE_MODEL = re.compile(r"(?:^|/)(?:Areas(/\w+)/)?Pages(/.+)\.cshtml\.cs$")
_PAGE_HANDLER = re.compile(r"On(Get|Post|Put|Delete)(\w*?)(?:Async)?")


def find(source: Source) -> Iterator[Row]:
    """Yield the routes and groups of a C# file."""
    with_verbs = {source.owner(action) for _, action in source.annotated(_VERB_ATTRIBUTE)}
    for controller in source.symbols:
        if controller.kind == "class" and (controller.name.endswith("Controller") or controller in with_verbs):
            for action in source.members(controller):
                if action.kind == "method" and "public" in source.head(action):
                    yield from _action(source, controller, action)
    if page := _PAGE_MODEL.search(source.path):
        yield from _page_handlers(source, area=page[1] or "", page=page[2])
    for call in source.calls(("MapGroup",)):
        yield Group(call.start, call.term.at(0), call.router(("MapGroup",)))
    for call in source.calls(_MAPS):
        path, handler = call.term.at(0), call.term.at(-1)
        if path.kind == "name" and (handler is path or handler.kind == "text"):  # a common helper turns them around
            path, handler = text(handler.literal), path
        row = registered(source, call, method_of(call.name.removeprefix("Map")), path, handler)
        yield row._replace(router=call.router(("MapGroup",)))


def _page_handlers(source: Source, area: str, page: str) -> Iterator[RouteRow]:
    """Yield the routes of a Razor page's `OnGet` and the like. `OnPostSave` is asked for as `?handler=Save`."""
    for symbol in source.symbols:
        if found := _PAGE_HANDLER.fullmatch(symbol.name):
            query = f"?handler={found[2]}" if found[2] else ""
            for url in dict.fromkeys([page, page.removesuffix("/Index") or "/"]):
                path, handler = text(area + url + query), source.place(symbol)
                yield RouteRow(symbol.line, symbol.line, method_of(found[1]), path, handler, name=page + query)


def _action(source: Source, controller: Symbol, action: Symbol) -> Iterator[RouteRow]:
    attributes, own_class = source.annotations(action), source.annotations(controller)
    verbs = [term for term in attributes if method_of(term.text.removeprefix("Http"))]
    own_paths = _templates([term for term in attributes if term.text == "Route"])
    prefixes = _templates([term for term in own_class if term.text in ("Route", "RoutePrefix")])
    if not verbs and not own_paths and not re.search(r"Result\b", source.head(action)):
        return
    short_name, action_name = controller.name.removesuffix("Controller"), action.name.removesuffix("Async")
    is_api = "Api" in source.head(controller).partition(":")[2] or any(
        term.text == "ApiController" for term in own_class
    )
    for verb in verbs or [None]:
        methods = method_of(verb.text.removeprefix("Http")) if verb else ()
        for path in _templates([verb] if verb else []) or own_paths or [""]:
            for url in _urls(prefixes, path, is_api):
                is_default = action_name == "Index" and url == f"/{_BY_CONVENTION}"
                url = url.replace("[controller]", short_name).replace("[action]", action_name)
                row = RouteRow(action.start, action.line, methods, text(url), source.place(action))
                yield row._replace(name=f"{short_name}.{action_name}")
                if is_default:
                    yield row._replace(path=text(f"/{short_name}"))


def _templates(attributes: list[Term]) -> list[str]:
    return [term.at(0).text for term in attributes if term.at(0).kind == "text"]


def _urls(prefixes: list[str], path: str, is_api: bool) -> list[str]:
    """Return the URLs of an action. Without a prefix of its own, a controller has the one that is usual."""
    if path.startswith(("/", "~/")):
        return [path.removeprefix("~")]
    if not prefixes and is_api and not path.startswith("api/"):
        prefixes = ["api/[controller]"]
    if not prefixes:
        return ["/" + (path or _BY_CONVENTION)]
    return [f"/{prefix.strip('/')}/{path}".rstrip("/") for prefix in prefixes]
