"""Find the routes of Javalin, such as `app.get("/users/{id}", Users::show)`."""

from collections.abc import Iterator

from ..rows import RouteRow
from ..source import Source
from .common import VERBS, method_of, registered


def find(source: Source) -> Iterator[RouteRow]:
    """Yield the routes of a Java or Kotlin file."""
    for call in source.calls(VERBS):
        path, handler = call.term.at(0), call.term.at(1)
        if call.site.receiver and path.literal.startswith("/") and handler.kind in ("name", "function"):
            yield registered(source, call, method_of(call.name), path, handler)
