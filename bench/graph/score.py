"""Compare a tool's call edges with the truth.

The unit is (calling file, callee's name, defining file), across files only. An edge is judged only if the compiler saw
a call of that name in that file and decided every one of them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .truth import UNDECIDED, CompilerCall, Truth


class Edge(NamedTuple):
    path: str
    name: str
    target: str


@dataclass(frozen=True)
class Score:
    right: set[Edge]
    false: set[Edge]
    missed: set[Edge]
    unjudged: set[Edge]
    precision: float | None
    recall: float | None


def score(truth: Truth, edges: Iterable[tuple[str, str, str]]) -> Score:
    """Sort a tool's edges into right, false and unjudged ones, and find the true edges that it missed."""
    files = set(truth.files)
    true = {Edge(call.path, call.name, call.target) for call in truth.calls if call.target in files}
    true = {edge for edge in true if edge.path != edge.target}
    undecided = {(call.path, call.name) for call in truth.calls if call.target == UNDECIDED}
    decided = {(call.path, call.name) for call in truth.calls} - undecided
    given = {Edge(path, name, target) for path, name, target in edges if path in files and path != target}
    # A body in the checkout but outside the scored files is neither asked for nor wrong.
    given -= {(call.path, call.name, call.target) for call in truth.calls if call.target not in files}
    judged = {edge for edge in given if (edge.path, edge.name) in decided}
    return Score(
        right=given & true,
        false=judged - true,
        missed=true - given,
        unjudged=given - judged - true,
        precision=len(judged & true) / len(judged) if judged else None,
        recall=len(given & true) / len(true) if true else None,
    )


def calls_behind(truth: Truth, edges: set[Edge], *, missed: bool) -> list[tuple[Edge, CompilerCall]]:
    """Pair each edge with the calls of its name in its file; a missed edge only with those that make it true."""
    by_name: dict[tuple[str, str], list[CompilerCall]] = {}
    for call in truth.calls:
        by_name.setdefault((call.path, call.name), []).append(call)
    pairs = ((edge, call) for edge in sorted(edges) for call in by_name[edge.path, edge.name])
    return [(edge, call) for edge, call in pairs if not missed or call.target == edge.target]
