"""Find the templates that code renders, and the helpers and elements that it offers to them."""

import re
from collections.abc import Iterator

from ..facts import Symbol
from ..languages.shared.scopes import Scope
from .inertia import rendered_page
from .markup import TEMPLATE_ENDINGS, go_template_use, template_use
from .rows import Offer, Row, Use
from .source import Call, Source
from .terms import NOTHING, Term, member, text

_TEMPLATE_FILE = re.compile(rb"""\.(?:%b)["'`]""" % TEMPLATE_ENDINGS.encode())
_QUOTED_PATH = re.compile(rb"""["'`]([\w@./-]+)$""")
_RENDERERS = (
    "render",
    "Render",
    "view",
    "View",
    "PartialView",
    "ModelAndView",
    "render_to_string",
    "markdown",
    "render_template",
    "inertia",
)
_HELPER_ANNOTATION = re.compile(
    r"filter|simple_tag|inclusion_tag|simple_block_tag|tag|(app_)?template_(filter|global|test)|AsTwig(Filter|Function)"
    r"|Component|Pipe|customElement"
)
_HELPER_REGISTRARS = (
    *("registerHelper", "register_helper", "addFilter", "addGlobal", "register_filter", "register_function"),
    *("directive", "TwigFilter", "TwigFunction", "TwigTest", "add_template_filter"),
)
_RETURNED_NAME = re.compile(rb'\breturn "([\w/-]+)(?: ?::[^"]*)?"')
_DEFAULT_ENDINGS = {"List": "list", "Detail": "detail", "Create": "form", "Update": "form", "Delete": "confirm_delete"}
_GENERIC_VIEW = re.compile(rf"({'|'.join(_DEFAULT_ENDINGS)})View\b")
_RAILS_FILE = re.compile(r"(?:^|/)app/(?:controllers/(.+)_controller|mailers/(.+))\.rb$")


def find(source: Source) -> Iterator[Row]:
    """Yield the templates that a file of code renders, and what it offers to templates."""
    if source.is_test:
        return
    for ending in _TEMPLATE_FILE.finditer(source.data):
        if path := _QUOTED_PATH.search(source.data, max(0, ending.start() - 200), ending.end() - 1):
            yield template_use(path[1].decode(), source.line_at(ending.start()))
    for call in source.calls(_RENDERERS):
        page = rendered_page(call)
        yield from [page] if page else _rendered(source, call)
    if source.holds(b"@Controller") and source.language in ("java", "kotlin"):
        for found in _RETURNED_NAME.finditer(source.data):
            yield template_use(found[1].decode(), source.line_at(found.start()))
    if source.language == "python" and source.holds(b"django"):
        yield from _generic_views(source)
    elif source.language == "ruby":
        yield from _rails(source)
    elif source.language == "go":
        yield from _function_maps(source)
        yield from _executed(source)
    yield from _helpers(source)


def _rendered(source: Source, call: Call) -> Iterator[Use]:
    """Yield the template that a call names without an extension, as `view("books.show")` and `render :new` do."""
    if call.name in ("View", "PartialView") and source.language == "csharp":
        action = source.symbol_at(call.start)
        if action and (controller := source.owner(action)):
            name = call.term.at(0).literal or action.name
            yield template_use(f"{controller.name.removesuffix('Controller')}/{name}", call.line)
        return
    if not re.search(rb"[\"':]", call.written_arguments):
        return
    term = call.term
    name = term.option_text("partial", "template", "action", "view") or term.at(0).literal
    name = term.at(1).literal if call.site.receiver == "Route" else name
    if re.fullmatch(r"[\w./:-]+", name) and not re.search(rf"\.({TEMPLATE_ENDINGS})$", name):
        if "/" not in name and (rails := _RAILS_FILE.search(source.path)):
            name = f"{rails[1] or rails[2]}/{name}"
        name = name.rpartition("::")[2]
        yield template_use(name if name.endswith(".txt") else name.replace(".", "/"), call.line)


def _generic_views(source: Source) -> Iterator[Use]:
    """Yield the template that a generic view of Django names after its model, such as `book_list.html`."""
    for model in (symbol for symbol in source.symbols if symbol.name == "model"):
        view = source.owner(model)
        base = _GENERIC_VIEW.search(source.head(view).partition("(")[2]) if view else None
        if view and base and not any("template_name" in other.name for other in source.members(view)):
            value = source.value_at(source.place(model).start)
            if value and value.kind == "name":
                name = value.last_name.lower()
                yield template_use(f"{name}_{_DEFAULT_ENDINGS[base[1]]}.html", model.line)


def _rails(source: Source) -> Iterator[Row]:
    """Yield the template that each action renders without saying so, and the methods that views may call."""
    methods = [symbol for symbol in source.symbols if symbol.kind in ("method", "function")]
    if rails := _RAILS_FILE.search(source.path):
        yield from (
            template_use(f"{rails[1] or rails[2]}/{action.name}", action.line, is_partial=False) for action in methods
        )
    exposed = {item.literal for call in source.calls(("helper_method",)) for item in call.term.items}
    for method in methods:
        if "app/helpers/" in source.path or method.name in exposed:
            yield Offer("helper", text(method.name), method.line, source.place(method))


def _helpers(source: Source) -> Iterator[Offer]:
    if source.holds(b"register", b"template_", b"AsTwig", b"@Component", b"@Pipe", b"@customElement"):
        for term, symbol in source.annotated(_HELPER_ANNOTATION):
            yield from _annotated_helper(source, term, symbol)
    for call in source.calls(_HELPER_REGISTRARS):
        if (name := call.term.at(0)).literal:
            function = call.term.at(1)
            if function.kind == "list":
                function = member(function.at(0), function.at(1).literal)
            yield Offer("helper", name, call.line, function)
    for call in source.calls(("define", "component")):
        if "-" in call.term.at(0).literal and call.term.at(1).kind == "name":
            yield Offer("element", call.term.at(0), call.line, call.term.at(1))


def _executed(source: Source) -> Iterator[Use]:
    """Yield the templates that Go names after a writer or a status, as in `c.Render(200, "home", data)`."""
    for call in source.calls(("ExecuteTemplate", "Render", "HTML")):
        name = call.term.at(1)
        is_constant = name.kind == "name" and not isinstance(source.declaration(name), Scope)
        if len(call.term.items) > 2 and (name.literal or is_constant):
            yield go_template_use(name, call.line)


def _function_maps(source: Source) -> Iterator[Offer]:
    """Yield the helpers of Go's templates."""
    for found in re.finditer(rb"FuncMap\{", source.data):
        for pair in source.reader.expression(found.start()).items:
            if pair.kind == "pair":
                yield Offer("helper", text(pair.text), source.line_at(pair.start), pair.parts[0])


def _annotated_helper(source: Source, term: Term, symbol: Symbol) -> Iterator[Offer]:
    place = source.place(symbol)
    if term.text in ("Component", "customElement"):
        selector = term.option("selector") or term.at(0)
        if "-" in selector.literal:
            yield Offer("element", selector, symbol.line, place)
    elif term.text == "Pipe":
        yield Offer("helper", term.option("name") or NOTHING, symbol.line, member(place, "transform"))
    else:
        given = "" if term.text == "inclusion_tag" else term.at(0).literal
        yield Offer("helper", text(term.option_text("name") or given or symbol.name), symbol.line, place)
