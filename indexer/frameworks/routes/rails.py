"""Find the routes of Rails, with the names of their helpers, and those of Sinatra."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..rows import RouteRow
from ..source import Call, Source
from ..terms import NOTHING, Term, member, text
from .common import VERBS, Action, chosen, method_of, methods_in, plural, registered, singular

_ACTIONS = (
    Action("index", ("GET",), is_member=False),
    Action("new", ("GET",), is_member=False, suffix="new"),
    Action("create", ("POST",), is_member=False),
    Action("show", ("GET",), is_member=True),
    Action("edit", ("GET",), is_member=True, suffix="edit"),
    Action("update", ("PATCH", "PUT"), is_member=True),
    Action("destroy", ("DELETE",), is_member=True),
)
_BLOCKS = ("namespace", "scope", "resources", "resource", "member", "collection", "controller")


class _Position(NamedTuple):
    """This is a path, with the words of the helper that makes it."""

    path: str = ""
    name: str = ""

    def below(self, path: str, name: str) -> "_Position":
        return _Position(f"{self.path}/{path.strip('/')}".rstrip("/"), _helper(self.name, name))


class _Context(NamedTuple):
    """This is what the blocks around a route give to it."""

    end: int
    position: _Position = _Position()
    module: str = ""  # the folder of the controllers
    controller: str = ""
    member: _Position = _Position()  # of the nearest resource
    collection: _Position = _Position()
    names_first: bool = False  # a route's name stands before the resource's, as in `preview_photo`


def find(source: Source) -> Iterator[RouteRow]:
    """Yield the routes of a Ruby file."""
    if re.search(r"(^|/)config/routes(/.*)?\.rb$", source.path) or source.holds(b"routes.draw"):
        yield from _drawn(source)
    elif source.holds(b"Sinatra", b"sinatra") and not source.is_test:
        for call in source.calls(VERBS):
            if call.term.at(0).literal.startswith("/") and call.term.at(-1).kind == "function":
                yield registered(source, call, method_of(call.name), call.term.at(0), call.term.at(-1))


def _drawn(source: Source) -> Iterator[RouteRow]:
    contexts = [_Context(len(source.data))]
    for call in source.calls((*VERBS, "match", "root", *_BLOCKS)):
        while contexts[-1].end < call.start:
            contexts.pop()
        inner = context = _on(contexts[-1], call.term.option_text("on"))
        if call.name in ("resources", "resource"):
            for name in (item.literal for item in call.term.positional if item.literal):
                inner = _resource(context, call, name)
                yield from (row for route in _resource_routes(call, inner) for row in _with_optional_parts(route))
        elif call.name in _BLOCKS:
            inner = _scope(context, call)
        elif not call.site.receiver:
            yield from _with_optional_parts(_route(source, call, context))
        block = call.term.at(-1)
        if block.kind == "function":
            contexts.append(inner._replace(end=source.function_ends[block.start]))


def _helper(*words: str) -> str:
    return "_".join(word for word in words if word)


def _on(context: _Context, where: str) -> _Context:
    if where not in ("member", "collection"):
        return context
    return context._replace(position=context.member if where == "member" else context.collection, names_first=True)


def _scope(context: _Context, call: Call) -> _Context:
    term = call.term
    first = term.at(0).literal
    if call.name == "controller":
        return context._replace(controller=first)
    default = first if call.name == "namespace" else ""
    position = context.position.below((term.option("path") or text(first)).literal, term.option_text("as") or default)
    module = f"{context.module}/{term.option_text('module') or default}".strip("/")
    controller = term.option_text("controller") or context.controller
    return _on(context._replace(position=position, module=module, controller=controller), call.name)


def _resource(context: _Context, call: Call, name: str) -> _Context:
    """Return the context inside the block of `resources :name` or `resource :name`."""
    term = call.term
    path, helper = (term.option("path") or text(name)).literal, term.option_text("as") or name
    nested = own = collection = context.position.below(path, helper)
    if call.name == "resources":
        own = context.position.below(f"{path}/:{term.option_text('param') or 'id'}", singular(helper))
        nested = context.position.below(f"{path}/:{singular(name)}_id", singular(helper))
    controller = term.option_text("controller") or (name if call.name == "resources" else plural(name))
    module = f"{context.module}/{term.option_text('module')}".strip("/")
    return _Context(context.end, nested, module, controller, own, collection)


def _resource_routes(call: Call, resource: _Context) -> Iterator[RouteRow]:
    for action in chosen(_ACTIONS, call.term.option("only"), call.term.option("except")):
        if action.name == "index" and call.name == "resource":
            continue
        position = resource.member if action.is_member else resource.collection
        name = _helper(action.suffix, resource.member.name) if action.suffix else position.name
        if call.name == "resources" and not action.suffix and not action.is_member and name == resource.member.name:
            name += "_index"
        path = text(position.below(action.suffix, "").path)
        handler = _action(resource, resource.controller, action.name)
        yield RouteRow(call.line, call.line, action.methods, path, handler, name=name, needs="handler")


def _route(source: Source, call: Call, context: _Context) -> RouteRow:
    """Return the route of `get "path", to: "books#show"`, `get "path" => "books#show"`, `get :preview` or `root`."""
    term = call.term
    first = term.items[0] if term.items else NOTHING
    path, target = first.text, term.option_text("to")
    if call.name == "root":
        path, target = "", target or first.literal
    elif first.kind == "pair":
        target = first.parts[0].literal
    implied_controller, _, implied_action = path.strip("/").rpartition("/")
    controller, _, action = target.rpartition("#")
    controller = controller or term.option_text("controller") or context.controller or implied_controller
    action = action or term.option_text("action") or implied_action.replace("-", "_")
    word = term.option_text("as") or ("root" if call.name == "root" else _word_of(path))
    words = (word, context.position.name) if context.names_first else (context.position.name, word)
    methods = ("GET",) if call.name == "root" else method_of(call.name) or methods_in(source, term.option("via"))
    url = context.position.below(path, "").path
    handler = _action(context, controller, action)
    return RouteRow(call.line, call.line, methods, text(url), handler, name=_helper(*words) if word else "")


def _with_optional_parts(route: RouteRow) -> Iterator[RouteRow]:
    """Yield a route without and with the parts of its path that stand in brackets. One at the end gets a `?`."""
    url = re.sub(r"(?:\(/|/\():(\w+)\)$", r"/:\1?", route.path.text.replace("(.:format)", ""))
    for form in dict.fromkeys([re.sub(r"\((?:[^()]|\([^()]*\))*\)", "", url), re.sub("[()]", "", url)]):
        yield route._replace(path=text(form))


def _word_of(path: str) -> str:
    """Return the name that Rails gives to a route with this path. One with a parameter gets none."""
    return "" if re.search("[:*]", path) else re.sub(r"\W+", "_", path.strip("/"))


def _action(context: _Context, controller: str, action: str) -> Term:
    """Return the term of an action, in the file in which Rails looks for its controller."""
    folder = "" if controller.startswith("/") else context.module
    name = f"{folder}/{controller.lstrip('/')}".strip("/")  # a namespace is also the controller of its bare routes
    return member(Term("module", f"controllers/{name}_controller.rb"), action)
