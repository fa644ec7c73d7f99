"""Find the test code that constructs a type, by itself or through helpers.

Invariant: a helper is followed only if it is test code or is named as a maker of the type, and only for a few steps.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, TYPE_KINDS, Snapshot, Symbol
from ...indexer.graph.graph import Edge, Graph
from ..packing.quote import lines_of
from ..request import is_under
from .uses import is_common, is_test, is_test_case, outermost_function

_MOST_TYPES = 20
_MOST_HELPERS = 30  # in one step
_HELPER_STEPS = 3
_MAKER = re.compile(r"(?i)new|make|create|build|from|of\b|default")


class Construction(NamedTuple):
    """A test file that constructs a type."""

    path: str
    type: Symbol
    helper: Symbol | None  # the function that the file calls for it, if any


def types_shaped_by(snapshot: Snapshot, symbols: Sequence[Symbol]) -> list[Symbol]:
    """Returns the types among the definitions, and those whose fields or constructors are among them."""
    types: list[Symbol] = []
    for symbol in symbols:
        if symbol.kind in ("field", "constructor") and symbol.parent >= 0:
            symbol = snapshot.facts(symbol.path).symbols[symbol.parent]
        if symbol.kind in TYPE_KINDS and not is_test(symbol):
            types.append(symbol)
    return list(dict.fromkeys(types))[:_MOST_TYPES]


def constructions_in_tests(snapshot: Snapshot, graph: Graph, type_: Symbol) -> Iterator[Construction]:
    """Yields the test files that construct a type, those that do it themselves first. A file may come again."""
    if is_common(snapshot, type_) or not snapshot.check_deadline():
        return
    edges = [edge for edge in graph.references(type_) if edge.certain and _constructs(snapshot, edge)]
    users: list[Symbol] = [edge.origin for edge in edges]
    yield from (Construction(user.path, type_, helper=None) for user in users if is_test(user))
    seen: set[Symbol] = set()
    for _ in range(_HELPER_STEPS):
        functions = {outermost_function(snapshot, user) for user in users} - seen
        seen |= functions
        users = list[Symbol]()
        for helper in sorted(function for function in functions if _is_helper(function, type_))[:_MOST_HELPERS]:
            if is_common(snapshot, helper) or not snapshot.check_deadline():
                continue
            callers = [edge.origin for edge in graph.references(helper) if edge.certain and edge.kind != "imports"]
            users += callers
            paths = [caller.path for caller in callers if is_test(caller)] or _users_of_fixture(snapshot, helper)
            yield from (Construction(path, type_, helper) for path in paths)


def _constructs(snapshot: Snapshot, edge: Edge) -> bool:
    """Tells whether a use of a type makes a value of it: a call, a literal, a builder, or a factory's model."""
    if edge.kind != "uses":
        return edge.kind == "calls"
    name = re.escape(edge.target.name)
    line = "".join(lines_of(snapshot, edge.origin.path)[edge.line - 1 : edge.line])
    is_in_signature = edge.origin.kind in CALLABLE_KINDS and edge.line <= edge.origin.head
    if is_in_signature:  # a helper that returns the type
        return is_test(edge.origin) and re.search(rf"(\) *:?|->) *[*&]?[\w.]*{name}\b", line) is not None
    makes = rf"\b{name}( ?\{{| *= *[{{\[]|(\.|::)(objects\.)?(new|create|build|builder|factory|default|of)\b)"
    return re.search(rf"{makes}|\bmodel *= *{name}\b", line) is not None


def _is_helper(symbol: Symbol, type_: Symbol) -> bool:
    if is_test(symbol):
        return symbol.kind not in ("file", "test", "module") and not is_test_case(symbol)
    return symbol.kind in CALLABLE_KINDS and symbol.path == type_.path and _MAKER.match(symbol.name) is not None


def _users_of_fixture(snapshot: Snapshot, helper: Symbol) -> list[str]:
    """Returns the files that name a pytest fixture, which a test asks for by a parameter instead of a call."""
    folder, file_name = posixpath.split(helper.path)
    if file_name != "conftest.py":
        return []
    return [path for path in snapshot.mentioning(helper.name) if is_under(path, folder)]
