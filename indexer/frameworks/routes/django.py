"""Find the routes of Django and Django REST framework."""

import re
from collections.abc import Iterator

from ...facts import Symbol
from ..rows import Mount, RouteRow, Row
from ..source import Call, Source
from ..terms import THIS_FILE, Term, text
from .common import Action, decorated, methods_option, path_of_regex, registered

# Each action comes with the words of the base classes that provide it.
_VIEW_SET_ACTIONS = {
    Action("list", ("GET",), is_member=False): r"ListModel|[(,]\s*(?!Generic)[A-Z]\w+ViewSet|ModelViewSet",
    Action("create", ("POST",), is_member=False): "CreateModel|(?<!ReadOnly)ModelViewSet",
    Action("retrieve", ("GET",), is_member=True): r"RetrieveModel|[(,]\s*(?!Generic)[A-Z]\w+ViewSet|ModelViewSet",
    Action("update", ("PUT",), is_member=True): "UpdateModel|(?<!ReadOnly)ModelViewSet",
    Action("partial_update", ("PATCH",), is_member=True): "UpdateModel|(?<!ReadOnly)ModelViewSet",
    Action("destroy", ("DELETE",), is_member=True): "DestroyModel|(?<!ReadOnly)ModelViewSet",
}


def find(source: Source) -> Iterator[Row]:
    """Yield the routes and mounts of a URL configuration, and the routes of view sets."""
    if source.holds(b"urlpatterns", b"urls import"):
        yield from _patterns(source)
    for call in source.calls(("register",)):
        if call.term.at(0).kind == "text" and "router" in call.site.receiver.lower():
            view_set = call.term.at(1)
            default_name = view_set.last_name.removesuffix("ViewSet").lower()
            name = call.term.option_text("basename") or call.term.at(2).literal or default_name
            yield Mount(call.receiver, view_set, text(path_of_regex(call.term.at(0).text)), name + "-")
    for symbol in source.symbols if source.holds(b"ViewSet") else ():
        if symbol.kind == "class" and "ViewSet" in source.head(symbol):
            yield from _view_set(source, symbol)


def _patterns(source: Source) -> Iterator[Row]:
    """Yield the rows of `path(…)` calls. One inside the `include([…])` of another is mounted by that one."""
    including: list[Call] = []
    for call in source.calls(("path", "re_path", "url")):
        term = call.term
        view = _view(call)
        if call.site.receiver not in ("", "urls") or view.kind not in ("name", "call", "function", "member"):
            continue
        including = [outer for outer in including if outer.end > call.start]
        router = Term("call", "include", _view(including[-1]).start) if including else _list_around(source, call)
        path = term.option("route", "regex") or term.at(0)
        path = path.at(0) if path.kind == "call" else path  # it may be translated
        if call.name != "path" and path.kind == "text":
            path = text(path_of_regex(path.text))
        if view.last_name in ("include", "urls"):
            including.append(call)
            yield Mount(router, _included(view), path)
        else:
            yield registered(source, call, (), path, view)._replace(router=router, name=term.option_text("name"))


def _view(pattern: Call) -> Term:
    return pattern.term.option("view") or pattern.term.at(1)


def _list_around(source: Source, call: Call) -> Term:
    """Return the variable whose list holds a pattern. `urlpatterns` stands for its module."""
    symbol = source.symbol_at(call.start)
    is_other_list = symbol and symbol.kind in ("variable", "constant") and symbol.name != "urlpatterns"
    return source.place(symbol) if is_other_list else THIS_FILE


def _included(view: Term) -> Term:
    """Return the module, list or router that `include(…)` or `router.urls` names."""
    inner = view.at(0) if view.kind == "call" else view
    if inner.kind == "list" and inner.at(0).kind != "call":  # it is a pair of the patterns and a namespace
        inner = inner.at(0)
    if inner.kind == "text":
        return Term("module", inner.text, inner.start)
    if inner.kind == "name":
        return inner._replace(text=re.sub(r"(?i)(router\w*|api\w*)\.urls$", r"\1", inner.text))
    return Term("call", "include", view.start)


def _view_set(source: Source, view_set: Symbol) -> Iterator[RouteRow]:
    """Yield the routes that a view set has once a router registers it. The class handles those that it inherits."""
    place, bases = source.place(view_set), source.head(view_set)
    members = {member.name: member for member in source.members(view_set)}
    for action, providers in _VIEW_SET_ACTIONS.items():
        handler = members.get(action.name) or (view_set if re.search(providers, bases) else None)
        if handler:
            path, name = ("{pk}/", "detail") if action.is_member else ("/", "list")
            row = RouteRow(handler.line, handler.line, action.methods, text(path), source.place(handler))
            yield row._replace(router=place, name=name, needs="mount")
    for member in members.values():
        for term in source.annotations(member):
            if term.text == "action":
                is_member = (term.option("detail") or term.at(0)).text == "True"
                path = ("{pk}/" if is_member else "") + path_of_regex(term.option_text("url_path") or member.name) + "/"
                name = term.option_text("url_name") or member.name.replace("_", "-")
                row = decorated(source, term, member, methods_option(source, term, default=("GET",)), text(path))
                yield row._replace(router=place, name=name, needs="mount")
