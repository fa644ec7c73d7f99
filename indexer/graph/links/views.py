"""Tell what answers a request in a view class, whose route is registered for any method.

Invariant: a class is said to lack a method only if all its bases are known.
"""

import re
from collections.abc import Iterator

from ...facts import Symbol
from ...frameworks.rows import METHODS
from ..binding.meanings import Foreign, Instance
from ..names import BoundNames, Names

_WRITING = ("post", "put", "patch", "delete")
_ANSWERING_ANY = ("dispatch", "dispatch_request", "__invoke", "__call__", "http_method_not_allowed")
# The methods that the base classes of Django, its REST framework, Flask and others supply.
_OF_LIBRARIES = {
    r"View|(Generic)?APIView|MethodView|Resource|HTTPEndpoint|HTTPMethodView|RequestHandler|object|\w+Mixin": (),
    r"(Template|List|Detail)View": ("get",),
    r"(Form|Create|Update)View": ("get", "post", "put"),
    r"DeleteView": ("get", "post", "delete"),
}
_OF_REST_ACTIONS = {
    "List": ("get",),
    "Retrieve": ("get",),
    "Create": ("post",),
    "Update": ("put", "patch"),
    "Destroy": ("delete",),
}
# Unlike other mixins, these of Django bring methods.
_MIXINS_WITH_METHODS = ("DeletionMixin",)


def with_methods(names: Names, handler: Symbol, method: str) -> Iterator[Symbol]:
    """Yield a handler, and of a view class also the method that answers the request."""
    if handler.kind != "class":
        yield handler
    elif invoked := names.own_member(handler, "__invoke"):
        yield invoked
    else:
        yield handler
        name = "post" if method == "WRITE" else method.rstrip("?").lower()
        if name and (own := names.own_member(handler, name)):
            yield own


def lacks_method(names: Names, view: Symbol, method: str) -> bool:
    """Tell whether a handler is a class that has methods such as `get`, but none for a request's HTTP method."""
    if view.kind != "class" or method in ("", "OPTIONS") or not isinstance(names, BoundNames):
        return False
    supplied = _supplied_by_libraries(names, view)
    if supplied is None or any(names.member(view, name) for name in _ANSWERING_ANY):
        return False
    answered = supplied | {name for name in map(str.lower, METHODS) if names.member(view, name)}
    wanted = {"WRITE": _WRITING, "HEAD": ("head", "get")}.get(method, (method.rstrip("?").lower(),))
    return bool(answered) and answered.isdisjoint(wanted)


def _supplied_by_libraries(names: BoundNames, view: Symbol) -> set[str] | None:
    """Return the methods that a class inherits from libraries, or None if one of its bases is not known."""
    scope = names.scope(view)
    if scope is None:
        return None
    supplied: set[str] = set()
    for base in names.binder.ancestors(Instance(scope), with_embedded=True):
        if not isinstance(base, Instance):
            methods = _methods_of(base.name.rpartition(".")[2]) if isinstance(base, Foreign) else None
            if methods is None:
                return None
            supplied.update(methods)
    return supplied


def _methods_of(base: str) -> tuple[str, ...] | None:
    """Return the methods of a library's class by its name, or None if the name is not known."""
    if base in _MIXINS_WITH_METHODS:
        return None
    if re.fullmatch(rf"({'|'.join(_OF_REST_ACTIONS)})+APIView", base):
        return tuple(method for action, methods in _OF_REST_ACTIONS.items() if action in base for method in methods)
    return next((methods for pattern, methods in _OF_LIBRARIES.items() if re.fullmatch(pattern, base)), None)
