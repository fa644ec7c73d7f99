"""Walk from definitions to their users, and on to theirs.

Invariant: the effort is bounded, and a name that is too common to bind in time is not followed.
"""

import re
from collections.abc import Sequence

from ...indexer.facts import CALLABLE_KINDS, Snapshot, Symbol
from ...indexer.graph.graph import Edge, Graph
from ...indexer.text.roles import role_of
from .leads import COMMON

MOST_USERS = 25  # more lead everywhere, and so nowhere
_STEPS = 4


def is_test(symbol: Symbol) -> bool:
    return symbol.test or role_of(symbol.path) == "test"


def is_case(symbol: Symbol) -> bool:
    return symbol.test or (symbol.kind in ("function", "method") and bool(re.match("test_|Test[A-Z]", symbol.name)))


def _uses_of(snapshot: Snapshot, graph: Graph, symbol: Symbol) -> list[Edge]:
    """Calls and other uses, without imports. Empty for a name that is too common to bind in time."""
    if symbol.kind in ("file", "impl", "test") or is_common(snapshot, symbol):
        return []
    # Calls are cheaper to find. A method that nothing calls is likely a property or a callback.
    edges = graph.callers(symbol) if symbol.kind in ("method", "constructor") else []
    edges = edges or graph.references(symbol)
    edges = [
        edge for edge in edges if edge.kind == "calls" or (edge.certain and edge.kind not in ("imports", "overrides"))
    ]
    return [edge for edge in edges if edge.origin != symbol]


def is_common(snapshot: Snapshot, symbol: Symbol) -> bool:
    return len(snapshot.mentioning(called(symbol))) > COMMON


def called(symbol: Symbol) -> str:
    """The name by which it is used."""
    return symbol.qualified.split(".")[-2:][0] if symbol.kind == "constructor" else symbol.name


def walk(snapshot: Snapshot, graph: Graph, symbols: Sequence[Symbol], effort: int = 200) -> list[list[Edge]]:
    """The uses of the symbols, then the uses of their users, and so on. Only the first step may be a guess.

    A later step follows the rarest names, which together stand in at most `effort` files.
    """
    seen, level = set(symbols), symbols
    steps: list[list[Edge]] = []
    for step in range(_STEPS):
        edges = [edge for symbol in level if snapshot.check_deadline() for edge in _uses_of(snapshot, graph, symbol)]
        # An interface that is called all over leads to every test, and so to none.
        few = sum(edge.via is not None for edge in edges) <= MOST_USERS
        sure = [edge for edge in edges if edge.certain or (edge.via and few)]
        steps.append(sure if step else edges)
        users = {_outermost(snapshot, edge.origin) for edge in sure} - seen
        seen |= users
        callables = (user for user in users if user.kind in CALLABLE_KINDS and not is_case(user))
        files: set[str] = set()
        level = list[Symbol]()
        for _, user, paths in sorted((len(p := snapshot.mentioning(called(u))), u, p) for u in callables):
            files.update(paths)
            level += [user] * (len(files) <= effort and len(level) < effort // 4)
    return steps


def _outermost(snapshot: Snapshot, symbol: Symbol) -> Symbol:
    """A nested function runs for those who call the function around it."""
    symbols = snapshot.facts(symbol.path).symbols
    while symbol.parent >= 0 and symbols[symbol.parent].kind in CALLABLE_KINDS:
        symbol = symbols[symbol.parent]
    return symbol
