"""Find what a template or a component's markup uses: routes, other templates, helpers, methods and elements.

Invariant: markup is searched with patterns, never parsed, and its comments are left out.
"""

import re
from collections.abc import Iterator

from . import requests
from .clients import navigation
from .components import name_in_nuxt, output_listeners, shown_component
from .rows import NAMED_TEMPLATE, Offer, Request, Row, Use, file_stem
from .source import Source
from .terms import HOLE, NOTHING, THIS_FILE, Term, text, written

TEMPLATE_ENDINGS = (
    "html?|erb|haml|slim|jbuilder|cshtml|jsp|j2|jinja2?|twig|ejs|hbs|handlebars|tmpl|gohtml|tera|pug|njk|ftl"
)
_TEMPLATE_PATH = re.compile(rf"\.(?:{TEMPLATE_ENDINGS}|blade\.php|vue|svelte)$|(?:^|/)templates/.*\.txt$")
_LONGEST_TEMPLATE = 300_000  # bytes; a longer page is a program's output
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)|\{\{--.*?(?:--\}\}|\Z)|\{#\s.*?(?:#\}|\Z)|<%#.*?(?:%>|\Z)", re.DOTALL)
_SCRIPT_OR_STYLE = re.compile(rb"<(script|style)\b.*?(?:</\1|\Z)", re.DOTALL)

_CODE = re.compile(
    rb"\{\{[^\0]{0,1000}?\}\}|\{%[^\0]{0,1000}?%\}|<%[^\0]{0,1000}?%>|\{!!.{0,1000}?!!\}|@(?:if|elseif|foreach|unless)\b.*"
)
_NAMED_ROUTE = re.compile(rb"""(?:\{%\s*url\s+|(?<![\w>$])(?:url_for|route)\(\s*)["']([\w:.-]+)["']""")
_TWIG_ROUTE = re.compile(rb"""(?<![\w.])(?:path|url)\(\s*["']([\w:.-]+)["']""")
_RAILS_ROUTE = re.compile(rb"(?<![\w.@:'\"/])(\w+)_(?:path|url)\b(?!:| =)")
_RAZOR_TAG = re.compile(rb'<(a|form|button)\b[^<>]*?\sasp-(action|page)="([\w./]+)"[^<>]*+')
_GO_HELPER_WITH_PATH = re.compile(r'\{\{\s*\w+ "(/[^"]*)"')
_URL_ATTRIBUTE = re.compile(
    rb"""\s(?:th:)?(action|formaction|href|data-url|hx-(?:get|post|put|patch|delete))="((?:\{\{.{0,300}?\}\}|\{%.{0,300}?%\}|[^"\n])*+)\""""
)
_EMBEDDED = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|\$?\{[^{}]*\}")
_SCRIPT_REQUEST = re.compile(
    rb"(?<![\w.])(?:\$?fetch|(?:axios|\$|\$http)\.(?:get|post|put|patch|delete|ajax|getJSON))\("
)
_INCLUDE = re.compile(
    rb"""(?:\{%-?\s*(?:include|extends|embed|import|from)\s+|(?<![\w.])(?:include|extends|each|component|includeIf)\(\s*"""
    rb"""|\b(?:render|json\.partial!)[ (]\s*(?:(?:partial|layout|template): )?|<partial name="""
    rb"""|\bHtml\.(?:Render)?Partial(?:Async)?\()["']([\w@./:-]+)["']"""
    rb"""|\{\{#?>\s*([\w/-]+)|th:(?:replace|insert|include)="(?:~\{)?([\w/-]+)|<x-([\w.-]+)|<livewire:([\w.-]+)"""
)
_GO_TEMPLATE = re.compile(rb'\{\{-?\s*(define|template|block)\s+"([\w./-]+)"')
_HELPER = re.compile(
    rb"(?:\{%-?\s*|\{\{[{#~-]?\s*|(?<!\|)\|\s*|\()([a-zA-Z_]\w+)(?![\w.])|(?<![\w.>$:])([a-zA-Z_]\w+)\("
)
_BARE_RUBY_NAME = re.compile(rb""""[^"#\n]*"|'[^'\n]*'|(?<![\w.@:])([a-z_]\w+[?!]?)(?![\w:])""")
_RUBY_LOCALS = re.compile(rb"(?:do|\{) \|([\w, ()]+)\||\b(\w+) (?:\|\|)?= ")
_ARGUMENT_FOLLOWS = re.compile(rb"""\(| +(?!(?:if|unless|and|or|in)\b)[\w"'@:.$(]""")
_HANDLER_ATTRIBUTE = re.compile(rb"""\s(?:@|v-on:|on:?)[\w:.|-]++=["{]([A-Za-z_$][\w$]*+)["}]""")
_DIRECTIVE = re.compile(rb"(?<![\w@])@([a-z]\w+)\(")
_ATTRIBUTE = re.compile(rb""""[^"\n]*"|'[^'\n]*'|[\w)](?:\.|->)([a-z]+(?:_[a-z]|[A-Z])\w*[?]?)""")
_ELEMENT = re.compile(rb"<([a-z]\w*-[\w-]+|[A-Z]\w+)[\s/>]")
_STIMULUS_ACTION = re.compile(rb"""(?:->|["' ])([a-z][\w-]*)#([a-z]\w*)""")
_BOUND_ATTRIBUTE = re.compile(
    rb"""\s(?:@|:|v-|\(|\[|\*ng|wire:(?!key|model|target))[\w:.()\[\]-]*+="([^"]*+)"|\{\{([^{}]*+)\}\}"""
    rb"|@(?:if|else if|for|switch) \((.*)\) \{"
)
_ANGULAR_BINDING = re.compile(rb'\s\(\w+\)="|\s\[\w+\]="|\*ng|@(?:if|for) \(.*\{')
_INLINE_TEMPLATE = re.compile(rb"\btemplate:\s*`([^`]*+)`")
_JSX_URL = re.compile(rb"""\s(action|href)=\{?(?=["'`]/\w)""")
_VUE_URL = re.compile(rb"""\s(?::(href|action|to)="(?=[`']/)|to=(?="/))""")
_FORM_WITHOUT_ACTION = re.compile(rb"""(?i)<form\b(?![^<>]*\baction\b)[^<>]*method="post\"""")
_NAME_IN_EXPRESSION = re.compile(rb"""'[^'\n]*'|(?<![\w$.>])(?:\$wire\.|this\.)?([A-Za-z_$][\w$]*+)(?!:)""")


def template_use(name: str, line: int, *, is_partial: bool = True) -> Use:
    """Return the use of a template that is named by the end of its path. A partial's file starts with `_`."""
    path = name.lstrip("./") if is_partial else f"/{name}"
    return Use("template", text(file_stem(path)), line, "template", path)


def go_template_use(name: Term, line: int) -> Use:
    """Return the use of a template of Go, which is named by its path or by its `{{define}}`."""
    if "/" in name.literal or _TEMPLATE_PATH.search(name.literal):
        return template_use(name.literal, line)
    return Use(NAMED_TEMPLATE, name, line, "template")


def find(source: Source) -> Iterator[Row]:
    """Yield the rows of a template or component, or nothing for any other file."""
    if not _TEMPLATE_PATH.search(source.path) or len(source.data) > _LONGEST_TEMPLATE:
        return
    if source.is_test and "templates/" not in source.path:  # it is a saved page
        return
    yield Offer("template", text(file_stem(source.path)), 1, THIS_FILE)
    markup = _COMMENT.sub(_blank, source.data)
    if source.path.endswith((".vue", ".svelte")):
        markup = _SCRIPT_OR_STYLE.sub(_blank, markup)
        yield from _components(source, markup)
        yield from _vue_links(source, markup)
        yield from (_use(source, "member", found, 1) for found in _HANDLER_ATTRIBUTE.finditer(markup))
    else:
        yield from _includes(source, markup)
        yield from _go_templates(source, markup)
        yield from _names_in_code(source, markup)
        yield from _bound_names(source, markup)
    yield from _script_requests(source, markup)
    yield from _links(source, markup)
    yield from _elements(source, markup)


def find_in_script(source: Source) -> Iterator[Row]:
    """Yield the rows of the markup in a script: Angular's inline templates, and the forms and links of JSX."""
    for found in _INLINE_TEMPLATE.finditer(source.data) if source.holds(b"@Component") else ():
        markup = re.sub(rb"[^\n]", b" ", source.data[: found.start(1)]) + found[1]
        yield from _bound_names(source, markup)
        yield from _elements(source, markup)
    for found in _JSX_URL.finditer(source.data) if source.holds(b" action=", b" href=") else ():
        url = source.reader.expression(found.end())
        # In most applications, a link leads to a page of a router in the browser, which has no route here.
        if found[1] == b"action" or written(url).startswith("/api/") or source.holds(b"next/link"):
            method = _method_at(source.data, found.end() + 1)
            yield Request(source.line_at(found.end()), method, url, is_page=True)


def _elements(source: Source, markup: bytes) -> Iterator[Use]:
    for found in _ELEMENT.finditer(markup):
        if b"-" in found[1] and not found[1].startswith((b"x-", b"v-")):
            yield _use(source, "element", found, 1)


def _blank(found: re.Match[bytes]) -> bytes:
    return re.sub(rb"[^\n]", b" ", found[0])


def _use(source: Source, space: str, found: re.Match[bytes], group: int, detail: str = "") -> Use:
    return Use(space, text(found[group].decode()), source.line_at(found.start(group)), "template", detail)


# Requests


def _links(source: Source, markup: bytes) -> Iterator[Request]:
    """Yield the requests of links and forms, by a route's name or by a URL."""
    is_rails = source.path.endswith((".erb", ".haml", ".slim", ".jbuilder"))
    named_route = _RAILS_ROUTE if is_rails else _TWIG_ROUTE if source.path.endswith(".twig") else _NAMED_ROUTE
    for found in named_route.finditer(markup):
        if not requests.is_only_a_base(source, found[1].decode(), found.start()):
            yield Request(source.line_at(found.start()), _method_at(markup, found.start()), NOTHING, found[1].decode())
    for found in _URL_ATTRIBUTE.finditer(markup):
        if found[2].startswith(b"?/") and _svelte_page(source.path) is None:  # an action of whichever page shows it
            action = re.split(rb"[&{]", found[2])[0].decode(errors="replace")
            yield Request(source.line_at(found.start(2)), "POST", NOTHING, action)
        elif not markup.endswith(b"<base", 0, found.start()) and (url := _attribute_url(source, found)):
            method = "" if found[1] == b"data-url" else _method_at(markup, found.start(2))  # a script sends it
            yield Request(source.line_at(found.start(2)), method, url, is_page=True)
    if (page := _svelte_page(source.path)) is not None:
        for found in _FORM_WITHOUT_ACTION.finditer(markup):
            yield Request(source.line_at(found.start()), "POST", text(page), is_page=True)
    for found in _RAZOR_TAG.finditer(markup) if source.path.endswith(".cshtml") else ():
        yield _razor_request(source, found)


def _vue_links(source: Source, markup: bytes) -> Iterator[Request]:
    """Yield the requests of bound attributes such as `:href`, and of the `to` of a router's link."""
    for found in _VUE_URL.finditer(markup):
        line, url = source.line_at(found.end()), source.reader.expression(found.end())
        if found[1] in (b"href", b"action"):
            yield Request(line, _method_at(markup, found.end()), url, is_page=True)
        else:
            yield from navigation(line, url)


def _razor_request(source: Source, tag: re.Match[bytes]) -> Request:
    """Return the request of a tag with `asp-action` or `asp-page`. A view's folder is its controller's name."""
    attributes = dict(re.findall(r'([\w-]+)="([^"]*)"', tag[0].decode(errors="replace")))
    name = tag[3].decode()
    if tag[2] == b"action":
        folder = source.path.rpartition("/")[0].rpartition("/")[2]
        name = f"{attributes.get('asp-controller', folder)}.{name}"
    else:
        handler = attributes.get("asp-page-handler")
        name = requests.razor_page(source.path, name) + (f"?handler={handler}" if handler else "")
    method = "GET" if tag[1] == b"a" else attributes.get("method", "POST").upper()
    return Request(source.line_at(tag.start(2)), method, NOTHING, name)


def _attribute_url(source: Source, attribute: re.Match[bytes]) -> Term | None:
    value = attribute[2].decode(errors="replace")
    if helper := re.match(r"\{\{\s*(?=url\()", value):
        url = source.reader.expression(attribute.start(2) + helper.end()).at(0)
        return url if "/" in "".join(part.literal for part in url.walk()) else None
    if helper := _GO_HELPER_WITH_PATH.match(value):
        value = re.sub("%[sdv]", HOLE, helper[1])
    if value.startswith("@{"):  # Thymeleaf gives the parameters in brackets after the path
        value = re.sub(r"\s*\(.*", "", value[2:-1]).replace("__", "").strip("|'")
    if value.startswith("?/") and (page := _svelte_page(source.path)):
        value = page + value
    url = _EMBEDDED.sub(HOLE, value)
    is_own = re.match(rf"{HOLE}?/(?!/)", url) and not re.search(r"\.(css|js|png|svg|ico)\b", url)
    return text(url) if is_own else None


def _svelte_page(path: str) -> str | None:
    """Return the URL of a page of SvelteKit, or None for any other file."""
    page = re.search(r"routes/(.*?)/?\+page(?:@[^/]*)?\.svelte$", path)
    return "/" + re.sub(r"\([^/]*\)/?", "", re.sub(r"\[[^/]*\]", HOLE, page[1])) if page else None


def _method_at(markup: bytes, offset: int) -> str:
    """Return the method of the URL at an offset. A form gives it in its own tag, or in a hidden field after it."""
    tag = markup.rfind(b"<form", max(0, offset - 300), offset)
    if tag < 0 or not re.search(rb'action=\{?["`][^"`]*$', markup[tag:offset]):
        return requests.method_near(markup, offset)
    form, _, _ = markup[tag : tag + 3000].partition(b"</form")
    hidden = re.search(rb"""(?i)(?:@method\(|method_field\(|"_method" value=)["'](\w+)""", form)
    own = re.search(rb"""(?i)method=["'](\w+)""", form[: offset - tag + 400])
    found = hidden or own
    return found[1].decode().upper() if found else ""


def _script_requests(source: Source, markup: bytes) -> Iterator[Request]:
    """Yield the requests of the scripts in a template."""
    calls = list(_SCRIPT_REQUEST.finditer(markup))
    script = source.as_plain_text() if calls and source.language else source
    for found in calls:
        call = script.reader.expression(found.start())
        while call.receiver.kind == "call":  # as in `fetch(…).then(…)`
            call = call.receiver
        url = script.inlined(call.option("url") or call.at(0))
        spelt = _EMBEDDED.sub(HOLE, written(url))
        if "/" in spelt and " " not in spelt:
            yield Request(source.line_at(found.start()), requests.method_of_call(script, call), text(spelt))


# Templates, helpers and methods


def _includes(source: Source, markup: bytes) -> Iterator[Use]:
    for found in _INCLUDE.finditer(markup):
        name = found[found.lastindex or 0].decode().rpartition("::")[2]
        if source.path.endswith(".blade.php"):
            folder = "components/" if found[4] else "livewire/" if found[5] else ""
            name = folder + name.replace(".", "/")
        yield template_use(name, source.line_at(found.start()))


def _go_templates(source: Source, markup: bytes) -> Iterator[Row]:
    """Yield the names that a template of Go defines, and those that it includes."""
    for found in _GO_TEMPLATE.finditer(markup) if b"{{" in markup else ():
        name, line = text(found[2].decode()), source.line_at(found.start())
        yield Offer(NAMED_TEMPLATE, name, line, THIS_FILE) if found[1] == b"define" else go_template_use(name, line)


def _names_in_code(source: Source, markup: bytes) -> Iterator[Use]:
    """Yield the helpers that the code in a template calls, and the attributes that it reads."""
    helper = _BARE_RUBY_NAME if source.path.endswith(".erb") else _HELPER
    declarations = _RUBY_LOCALS.finditer(markup) if helper is _BARE_RUBY_NAME else ()
    variables = {name for found in declarations for name in re.findall(rb"\w+", found[1] or found[2])}
    for code in _CODE.finditer(markup):
        for found in helper.finditer(markup, *code.span()):
            if not found.lastindex:
                continue
            is_called = found[0].startswith((b"|", b"{%")) or _ARGUMENT_FOLLOWS.match(
                markup, found.end(found.lastindex)
            )
            if is_called or found[found.lastindex] not in variables:
                yield _use(source, "helper", found, found.lastindex, "" if is_called else "bare")
        for found in _ATTRIBUTE.finditer(markup, *code.span()):
            if found[1]:
                yield _use(source, "attribute", found, 1)
    for found in _DIRECTIVE.finditer(markup) if source.path.endswith(".blade.php") else ():
        yield _use(source, "helper", found, 1)
    for found in _STIMULUS_ACTION.finditer(markup) if b"action" in markup else ():
        controller = found[1].decode().replace("--", "/").replace("-", "_")
        yield _use(source, "member", found, 2, f"/{controller}_controller.")


def _bound_names(source: Source, markup: bytes) -> Iterator[Row]:
    """Yield the names in the bindings of Angular and Livewire, which mean methods of the template's component."""
    is_blade = source.path.endswith(".blade.php")
    if not (b"wire:" in markup if is_blade else _ANGULAR_BINDING.search(markup)):
        return
    yield from output_listeners(source, markup)
    for binding in _BOUND_ATTRIBUTE.finditer(markup):
        if not is_blade or re.search(rb"wire[:.]", binding[0]):
            for found in _NAME_IN_EXPRESSION.finditer(markup, *binding.span(binding.lastindex or 0)):
                if found[1]:
                    yield _use(source, "member", found, 1)


def _components(source: Source, markup: bytes) -> Iterator[Row]:
    """Yield the components that markup shows. One that the script imports is named by the path of that import."""
    if (own_name := name_in_nuxt(source.path)) and own_name != file_stem(source.path):
        yield Offer("nuxt component", text(own_name), 1, THIS_FILE)
    for found in _ELEMENT.finditer(markup):
        name, file = shown_component(source, found[1].decode())
        if not file and source.path.endswith(".vue"):
            yield Use("nuxt component", text(name.removeprefix("Lazy")), source.line_at(found.start()), "template")
        file = file or name + source.path[source.path.rfind(".") :]
        if file.endswith((".vue", ".svelte")):
            yield template_use(file, source.line_at(found.start()))
