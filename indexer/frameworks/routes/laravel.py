"""Find the routes of Laravel, Lumen and Slim."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..rows import Group, Mount, RouteRow, Row
from ..source import Call, Source
from ..terms import NOTHING, THIS_FILE, Term, member, path_join, text
from .common import VERBS, Action, chosen, method_of, methods_in, registered, singular

_ROUTERS = ("Route", "Volt", "$router", "$app", "$group")
_LOADED_FILE = re.compile(rb"""\b(?:group\(|require|include)[^;{]*?["'][./]*([\w./-]+\.php)["']""")
_ACTIONS = (
    Action("index", ("GET",), is_member=False),
    Action("create", ("GET",), is_member=False, suffix="create"),
    Action("store", ("POST",), is_member=False),
    Action("show", ("GET",), is_member=True),
    Action("edit", ("GET",), is_member=True, suffix="edit"),
    Action("update", ("PUT", "PATCH"), is_member=True),
    Action("destroy", ("DELETE",), is_member=True),
)


class _Context(NamedTuple):
    """This is what the groups around a route give to it."""

    start: int
    end: int
    prefix: tuple[Term, ...] = ()
    name: str = ""
    controller: Term = NOTHING


def find(source: Source) -> Iterator[Row]:
    """Yield the routes of a PHP file, and the mounts of the files of routes that it loads."""
    if re.search(r"(^|/)routes/api\.php$", source.path):  # unless a mount says otherwise
        yield Group(THIS_FILE.start, text("api"))
    contexts = [_Context(0, len(source.data))]
    for call in source.calls((*VERBS, "any", "match", "view", "route", "group", "resource", "apiResource")):
        chain = [*call.earlier()]
        if (chain[-1] if chain else call).site.receiver.rpartition("\\")[2] not in _ROUTERS:
            continue
        context = _within(_context_at(contexts, call.start), chain[::-1])
        if call.name == "group":
            contexts.append(_group(context, call))
        elif call.name in ("resource", "apiResource"):
            yield from _resource(source, call, context)
        elif len(call.term.items) > 1:
            yield _route(source, call, context)
    for found in _LOADED_FILE.finditer(source.data):
        context = _context_at(contexts, found.start(1))
        file = Term("module", found[1].decode(), found.start(1))
        yield Mount(THIS_FILE, file, path_join(context.prefix), context.name, replaces=True)


def _context_at(contexts: list[_Context], offset: int) -> _Context:
    return next(context for context in reversed(contexts) if context.start <= offset <= context.end)


def _within(context: _Context, chain: list[Call]) -> _Context:
    """Apply calls such as `Route::prefix("admin")->name("admin.")`."""
    for call in chain:
        if call.name == "prefix":
            context = context._replace(prefix=(*context.prefix, call.term.at(0)))
        elif call.name in ("name", "as"):
            context = context._replace(name=context.name + call.term.at(0).literal)
        elif call.name == "controller":
            context = context._replace(controller=call.term.at(0))
    return context


def _group(context: _Context, call: Call) -> _Context:
    prefix = call.term.option("prefix") or text(call.term.at(0).literal if len(call.term.items) > 1 else "")
    name = context.name + call.term.option_text("as")
    controller = call.term.option("controller") or context.controller
    return _Context(call.start, call.end, (*context.prefix, prefix), name, controller)


def _route(source: Source, call: Call, context: _Context) -> RouteRow:
    arguments, methods = call.term.positional, method_of(call.name)
    if call.name == "match":
        methods, arguments = methods_in(source, arguments[0]), arguments[1:]
    if call.name in ("view", "route"):  # the second is Volt's
        folder = "views" if call.name == "view" else "livewire"
        handler = Term("module", f"{folder}/{call.term.at(1).literal.replace('.', '/')}.blade.php")
        methods = ("GET",)
    else:
        handler = _handler(arguments[-1], context)
    row = registered(source, call, methods, path_join([*context.prefix, arguments[0]]), handler)
    names = [later.term.at(0).literal for later in call.later() if later.name in ("name", "setName")]
    name = "".join(names) or call.term.option_text("as")
    return row._replace(name=context.name + name if name else "")


def _handler(action: Term, context: _Context) -> Term:
    """Return the handler in `[Books::class, "show"]`, "Books@show", "show", `Books::class` or a closure."""
    action = action.option("uses") or action
    if action.kind == "list":
        return member(action.at(0), action.at(1).literal or "__invoke")
    if "@" in action.literal:
        controller, _, method = action.text.partition("@")
        return member(Term("name", controller, action.start), method)
    return member(context.controller, action.text) if action.kind == "text" else action


def _resource(source: Source, call: Call, context: _Context) -> Iterator[RouteRow]:
    options = {later.name: Term("list", parts=later.term.items) for later in call.later()}
    name, controller = call.term.at(0).literal, call.term.at(1)
    if controller.kind == "text":
        controller = controller._replace(kind="name")
    *parents, last = name.split(".")
    base = "/".join([*(f"{parent}/{{{singular(parent)}}}" for parent in parents), last])
    stem = options.get("names", NOTHING).at(0).literal or name.rpartition("/")[2]
    only, left_out = (
        options.get("only") or call.term.option("only"),
        options.get("except") or call.term.option("except"),
    )
    for action in chosen(_ACTIONS, only, left_out):
        if call.name == "resource" or not action.suffix:
            parameter = f"{{{singular(last.rpartition('/')[2])}}}" if action.is_member else ""
            path = path_join([*context.prefix, text(base), text(parameter), text(action.suffix)])
            row = registered(source, call, action.methods, path, member(controller, action.name))
            yield row._replace(name=f"{context.name}{stem}.{action.name}", needs="handler")
