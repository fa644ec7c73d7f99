"""Find the routes of Ktor. A call has no router of its own: it belongs to the block or function around it."""

import re
from collections.abc import Iterator

from ..rows import Mount, Row
from ..source import Call, Source
from ..terms import Term, text
from .common import VERBS, method_of, registered

_HOLDS_ROUTES = re.compile(r"[a-z]\w*(Routes?|Routing|Api)")


def find(source: Source) -> Iterator[Row]:
    """Yield the routes and mounts of a Kotlin file."""
    for call in source.calls((*VERBS, "route")):
        block = call.term.at(-1)
        is_typed = source.data.startswith(b"<", call.start + len(call.name))  # a class holds the path
        if call.site.receiver or block.kind != "function" or (is_typed and len(call.term.items) == 1):
            continue
        path = call.term.at(0) if len(call.term.items) > 1 else text("")
        if call.name == "route":
            yield Mount(_position(call), block, path)
        else:
            yield registered(source, call, method_of(call.name), path, block)._replace(router=_position(call))
    for call in source.calls_matching(_HOLDS_ROUTES.fullmatch):
        yield Mount(_position(call), call.term)


def _position(call: Call) -> Term:
    """Return a router that nothing mounts, and that is therefore served wherever the code around a call is."""
    return Term("other", start=call.start)
