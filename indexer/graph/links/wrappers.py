"""Complete the URL that is given to a project's own function, with what that function puts around it.

Invariant: a URL is completed only if the function is certain, and sends that parameter in one way.
"""

from ...frameworks.rows import Request
from ...frameworks.terms import Term, text
from ..binding.definitions import takes_receiver
from ..names import BoundNames, Names


def whole_url(names: Names, path: str, request: Request) -> str:
    """Return a request's URL. That of `send("/items")` is `/api/lists/items` if `send` fetches `/api/lists${path}`."""
    given = names.string(path, request.url)
    if not isinstance(names, BoundNames) or request.call.kind != "call":
        return given
    found = names.definition(path, request.call) if names.snapshot.defining(request.call.text) else None
    scope = names.scope(found.symbol) if found and found.certain else None
    if found is None or scope is None:
        return given
    wrapper, parameters = found.symbol, scope.function.parameters
    position = request.position + 1 if takes_receiver(scope.function) else request.position
    if position >= len(parameters):
        return given
    urls = {
        names.string(wrapper.path, url)
        for inner in names.rows(wrapper.path).requests
        if wrapper.start <= inner.line <= wrapper.end and (url := _filled(inner.url, parameters[position].name, given))
    }
    return urls.pop() if len(urls) == 1 else given


def _filled(url: Term, parameter: str, value: str) -> Term | None:
    """Return a URL with a value in the place of a parameter, or None if it does not hold that parameter."""
    if url.kind != "join":
        return None
    parts = tuple(text(value) if part.kind == "name" and part.text == parameter else part for part in url.parts)
    return url._replace(parts=parts) if parts != url.parts else None
