"""What the finders of routes share: HTTP methods, the row of a registering call, and the routes of a resource."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...facts import Symbol
from ..rows import METHODS, RouteRow
from ..source import Call, Source
from ..terms import Term

VERBS = tuple(method.lower() for method in METHODS)


class Action(NamedTuple):
    """This is one of the routes that a resource expands to."""

    name: str
    methods: tuple[str, ...]
    is_member: bool  # its path holds the resource's id
    suffix: str = ""


def methods_in(source: Source, term: Term | None) -> tuple[str, ...]:
    """Return the HTTP methods that a term names, as in `["GET"]`, `:post`, `http.MethodPut` or a file's constant."""
    written = list(term.walk()) if term else []
    values = [inner for part in written if part.kind == "name" for inner in source.followed(part).walk()]
    words = [part.literal or part.last_name for part in (*written, *values)]
    named = {word.upper().removeprefix("METHOD").removeprefix("_") for word in words}
    return tuple(method for method in METHODS if method in named)


def methods_option(source: Source, call: Term, default: tuple[str, ...]) -> tuple[str, ...]:
    """Return the methods in a call's `methods` option. If it cannot be read, the route may serve any method."""
    option = call.option("methods")
    return default if option is None else methods_in(source, option)


def method_of(name: str) -> tuple[str, ...]:
    """Return the HTTP method that a function is called after, or none."""
    return (name.upper(),) if name.upper() in METHODS else ()


def registered(source: Source, call: Call, methods: tuple[str, ...], path: Term, handler: Term) -> RouteRow:
    """Return the row of a call that registers a handler."""
    end = source.function_ends.get(handler.start, call.end) if handler.kind == "function" else call.end
    return RouteRow(call.line, source.line_at(max(end, call.end) - 1), methods, path, handler)


def decorated(source: Source, annotation: Term, symbol: Symbol, methods: tuple[str, ...], path: Term) -> RouteRow:
    """Return the row of an annotation that makes a definition a handler."""
    line = source.line_at(annotation.start)
    return RouteRow(line, line, methods, path, source.place(symbol))


def chosen(actions: Iterable[Action], only: Term | None, left_out: Term | None) -> Iterator[Action]:
    """Yield the actions that a resource's options keep."""
    for action in actions:
        is_wanted = only is None or action.name in [item.literal for item in only.walk()]
        if is_wanted and (left_out is None or action.name not in [item.literal for item in left_out.walk()]):
            yield action


def singular(word: str) -> str:
    """Return the singular of an English noun by the regular rules."""
    if word.endswith("ies"):
        return word[:-3] + "y"
    return re.sub(r"(?<=ss|ch|sh|us)es$|(?<=x)es$|(?<!s)s$", "", word)


def plural(word: str) -> str:
    """Return the plural of an English noun by the regular rules."""
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    if re.search("(ss|ch|sh|us|x)$", word):
        return word + "es"
    return word if word.endswith("s") else word + "s"


def path_of_regex(pattern: str) -> str:
    """Write a regular expression as a path with parameters. The project's own expression is never run."""

    def parameter(group: re.Match[str]) -> str:
        name, inner, optional = group[1] or "arg", group[2] or group[0], group[3]
        if optional or re.search(r"(?<![\\\[])\.[*+]|(?<!\^)/", inner):
            return f"{{*{name}}}"
        return f"<int:{name}>" if re.fullmatch(r"(\\d|\[0-9\])(\+|\{[\d,]+\})", inner) else f"<{name}>"

    group = r"\((?:\?P<(\w+)>)?((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+)\)(\??)|(?:\.|\\[dw]|\[[^\]]*+\])[*+]"
    return re.sub(r"^\^|(\$|\\Z)$|\\|(?<=/)\?", "", re.sub(group, parameter, pattern))
