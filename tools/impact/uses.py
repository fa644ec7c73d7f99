"""Walk from definitions to their users, and on to theirs.

Invariant: the effort is bounded, and a name that is too common to bind in time is not followed.
"""

import re
from collections.abc import Iterable, Sequence

from ...indexer.facts import CALLABLE_KINDS, Snapshot, Symbol
from ...indexer.frameworks.handlers import is_inline_handler
from ...indexer.graph.graph import Edge, Graph
from ...indexer.text.roles import role_of

Steps = Sequence[Sequence[Edge]]  # the direct uses of some definitions, then the uses of those users, and so on

MOST_USERS = 25  # with more, being one of them says nothing about a file
_MOST_FILES_TO_BIND = 1000  # binding a name that stands in more would take seconds
_STEPS = 4
_TEST_CASE_NAME = re.compile("test_|Test[A-Z]")


def is_test(symbol: Symbol) -> bool:
    """Tells whether a definition is test code, be it a test case or a helper."""
    return symbol.test or role_of(symbol.path) == "test"


def is_test_case(symbol: Symbol) -> bool:
    """Tells whether a definition is marked or named as a test."""
    return symbol.test or (symbol.kind in ("function", "method") and bool(_TEST_CASE_NAME.match(symbol.name)))


def is_common(snapshot: Snapshot, symbol: Symbol) -> bool:
    """Tells whether a definition's name stands in too many files for its uses to be searched."""
    return len(snapshot.mentioning(name_in_calls(symbol))) > _MOST_FILES_TO_BIND


def name_in_calls(symbol: Symbol) -> str:
    """Returns the name by which a definition is used, which for a constructor is that of its type."""
    if symbol.kind != "constructor":
        return symbol.name
    *owners, name = symbol.qualified.split(".")
    return owners[-1] if owners else name


def by_file(edges: Iterable[Edge]) -> dict[str, list[Edge]]:
    """Groups edges by the file in which they start."""
    files: dict[str, list[Edge]] = {}
    for edge in edges:
        files.setdefault(edge.origin.path, []).append(edge)
    return files


def walk(
    snapshot: Snapshot, graph: Graph, symbols: Sequence[Symbol], effort: int = 200, known_users: Sequence[Symbol] = ()
) -> list[list[Edge]]:
    """Returns the uses of the symbols, then the uses of their users, and so on. Only the first step holds guesses.

    A later step follows the rarest names, which together stand in at most `effort` files. `known_users` are followed
    like direct users, although the graph has no edge from them.
    """
    seen = set(symbols)
    steps: list[list[Edge]] = []
    for step in range(_STEPS):
        edges = [edge for symbol in symbols if snapshot.check_deadline() for edge in _uses_of(snapshot, graph, symbol)]
        # An interface that is called all over leads to every test, which helps nobody.
        follows_interfaces = len([edge for edge in edges if edge.via]) <= MOST_USERS
        followed = [edge for edge in edges if edge.certain or (edge.via and follows_interfaces)]
        steps.append(edges if step == 0 else followed)
        origins = [*(edge.origin for edge in followed), *(known_users if step == 0 else ())]
        users = {outermost_function(snapshot, origin) for origin in origins} - seen
        seen |= users
        functions = [user for user in users if user.kind in CALLABLE_KINDS and not is_test_case(user)]
        symbols = _cheapest_to_follow(snapshot, functions, effort)
    return steps


def _uses_of(snapshot: Snapshot, graph: Graph, symbol: Symbol) -> list[Edge]:
    """Returns the calls and other uses of a definition, without imports, or nothing if its name is too common."""
    if symbol.kind in ("file", "impl", "test") or is_common(snapshot, symbol):
        return []
    # Calls are cheaper to find. A method that nothing calls is likely a property or a callback.
    calls = graph.callers(symbol) if symbol.kind in ("method", "constructor") else []
    return [edge for edge in calls or graph.references(symbol) if _is_use(edge) and edge.origin != symbol]


def _is_use(edge: Edge) -> bool:
    return edge.kind == "calls" or (edge.certain and edge.kind not in ("imports", "overrides"))


def _cheapest_to_follow(snapshot: Snapshot, functions: Sequence[Symbol], effort: int) -> list[Symbol]:
    """Returns the functions with the rarest names, as many as together stand in at most `effort` files."""
    mentions = {function: snapshot.mentioning(name_in_calls(function)) for function in functions}
    files: set[str] = set()
    chosen: list[Symbol] = []
    for function in sorted(functions, key=lambda function: (len(mentions[function]), function)):
        files.update(mentions[function])
        if len(files) > effort or len(chosen) >= effort // 4:
            break
        chosen.append(function)
    return chosen


def outermost_function(snapshot: Snapshot, symbol: Symbol) -> Symbol:
    """Returns the function around a nested one, whose callers are those who run it, or else the symbol itself."""
    symbols = snapshot.facts(symbol.path).symbols
    while symbol.parent >= 0 and symbols[symbol.parent].kind in CALLABLE_KINDS and not is_inline_handler(symbol):
        symbol = symbols[symbol.parent]
    return symbol
