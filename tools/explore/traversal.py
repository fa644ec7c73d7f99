"""Follow edges over several steps: outwards to a definition's dependants, or along calls to a goal.

Invariant: both searches go breadth first and are bounded, so each result is at its shortest distance.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, Symbol
from ...indexer.graph.graph import Edge, Graph
from ..lookup.names import is_product
from ..request import Request

LONGEST_CHAIN = 12  # calls
_FARTHEST_DEPENDANT = 4  # steps
_MOST_FOLLOWED_PER_STEP = 150


class Dependants(NamedTuple):
    """The definitions that depend on some others."""

    by_distance: list[list[Symbol]]  # the direct ones, then those two steps away, and so on
    possible: list[Symbol]  # direct ones that only a guess leads to
    not_followed: int  # definitions of the last step whose own dependants were not sought
    direct_edges: list[Edge]  # all that lead to the definitions themselves, imports and guesses too


def find_dependants(request: Request, symbols: Sequence[Symbol]) -> Dependants:
    """Finds dependants step by step outwards, along certain edges and through interfaces."""
    seen = set(symbols)
    guessed: set[Symbol] = set()
    by_distance: list[list[Symbol]] = []
    direct_edges: list[Edge] = []
    frontier = list(symbols)
    for step in range(_FARTHEST_DEPENDANT):
        in_time = request.until_deadline(frontier)
        all_edges = [(symbol, edge) for symbol in in_time for edge in _edges_to(request.graph, symbol)]
        # An import counts only as a dependency on a whole file.
        edges = [edge for symbol, edge in all_edges if edge.kind != "imports" or symbol.kind == "file"]
        if step == 0:
            direct_edges = [edge for _, edge in all_edges]
            guessed = {edge.origin for edge in edges if not edge.certain}
        reached = sorted({edge.origin for edge in edges if edge.certain or edge.via} - seen)
        seen.update(reached)
        by_distance.append(reached)
        frontier = [symbol for symbol in reached if is_product(symbol) and symbol.kind != "file"]
        if len(frontier) > _MOST_FOLLOWED_PER_STEP:
            break
    return Dependants(
        by_distance, possible=sorted(guessed - seen), not_followed=len(frontier), direct_edges=direct_edges
    )


def _edges_to(graph: Graph, symbol: Symbol) -> list[Edge]:
    return [*graph.references(symbol), *graph.callers(symbol), *graph.implementations(symbol)]


def shortest_call_chain(
    request: Request, sources: Sequence[Symbol], goals: Sequence[Symbol], *, with_guesses: bool
) -> list[Edge]:
    """Returns the fewest calls that lead from a source to a goal, or nothing if none are found in time."""
    wanted = set(goals)
    chain_to: dict[Symbol, list[Edge]] = {symbol: [] for symbol in sources}
    frontier = list(sources)
    for _ in range(LONGEST_CHAIN):
        reached: list[Symbol] = []
        for symbol in frontier:
            if not request.view.check_deadline():
                return []
            for edge in _calls_from(request, symbol, with_guesses):
                if edge.target in wanted:
                    return [*chain_to[symbol], edge]
                if edge.target not in chain_to:
                    chain_to[edge.target] = [*chain_to[symbol], edge]
                    reached.append(edge.target)
        # A class holds all its methods' calls, but calling it runs only the constructor.
        frontier = [symbol for symbol in reached if symbol.kind not in ("class", "struct")]
    return []


def runs_accessor(edge: Edge) -> bool:
    """Tells whether a use runs a method that is written like a field, such as a property of Python."""
    return edge.kind == "uses" and edge.target.kind in CALLABLE_KINDS


def _calls_from(request: Request, caller: Symbol, with_guesses: bool) -> Iterator[Edge]:
    """Yields a definition's calls, each followed by edges to the overriders or constructors that it may run."""
    if with_guesses:  # finding these takes a parse of the file, so the first search goes without
        yield from filter(runs_accessor, request.graph.uses(caller))
    for call in request.graph.callees(caller):
        if not call.certain and not with_guesses:
            continue
        yield call
        called = call.target
        if called.kind == "method":
            for overriding in request.graph.implementations(called):
                yield call._replace(target=overriding.origin, via=called)
        elif called.kind == "class":
            for member in request.view.facts(called.path).symbols:
                if member.parent == called.number and member.kind == "constructor":
                    yield call._replace(target=member)
