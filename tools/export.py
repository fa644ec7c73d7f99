"""Write the graph for other programs: all of it as JSON Lines, or a target's neighbourhood as a Mermaid diagram.

Invariant: names and paths from the repository are escaped, so they stay text in either format.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..indexer.errors import DaypackError
from ..indexer.facts import Symbol
from .lookup.lists import split_list
from .lookup.targets import resolve, symbols_of
from .packing.quote import title
from .request import Request

_MAX_ARROWS = 200  # Mermaid refuses to draw many more
_UNSAFE_IN_LABEL = re.compile(r"[^\w ./:-]")


class _Arrow(NamedTuple):
    """An edge without its line. The order of the fields sorts certain arrows before guesses."""

    is_guess: bool
    origin: Symbol
    target: Symbol
    kind: str


def json_lines(request: Request) -> Iterator[str]:
    """Yields one line of JSON for each symbol, and then one for each edge."""
    paths = sorted(filter(request.covers, request.view.paths))
    for path in paths:
        for symbol in request.view.facts(path).symbols:
            yield json.dumps(
                {
                    "kind": "symbol",
                    "type": symbol.kind,
                    "path": path,
                    "name": symbol.name,
                    "qualified": symbol.qualified,
                    "start": symbol.start,
                    "end": symbol.end,
                }
            )
    for path in paths:
        for edge in request.graph.edges(path):
            yield json.dumps(
                {
                    "kind": edge.kind,
                    "from_path": path,
                    "from_name": title(edge.origin),
                    "line": edge.line,
                    "to_path": edge.target.path,
                    "to_name": edge.target.name,
                    "to_line": edge.link.line if edge.link and edge.link.line else edge.target.line,
                    "certain": edge.certain,
                    **({"link": edge.link.kind, "key": edge.link.key} if edge.link else {}),
                }
            )


def mermaid(request: Request, target: str) -> Iterator[str]:
    """Yields the lines of a Mermaid flowchart of a target and its direct neighbours. Guesses are dotted."""
    targets = [resolve(request, part) for part in split_list(request, [target])]
    centre = [symbol for found in targets for symbol in symbols_of(request, found)]
    if not centre:
        raise DaypackError(targets[0].note or "There are no definitions there. Name a function, a type or a file.")
    arrows = _arrows_around(request, centre)
    drawn = arrows[:_MAX_ARROWS]
    ends = [symbol for arrow in drawn for symbol in (arrow.origin, arrow.target)]
    node_ids = {symbol: f"n{number}" for number, symbol in enumerate(dict.fromkeys([centre[0], *ends]))}

    yield "flowchart LR"
    for symbol, node_id in node_ids.items():
        yield f'  {node_id}["{_label(symbol)}"]'
    for arrow in drawn:
        line = "-.->" if arrow.is_guess else "-->"
        caption = "" if arrow.kind == "calls" else f"|{arrow.kind}|"
        yield f"  {node_ids[arrow.origin]} {line}{caption} {node_ids[arrow.target]}"
    if len(arrows) > len(drawn):
        yield f'  more["{len(arrows) - len(drawn)} more edges: narrow with --path"]'


def _arrows_around(request: Request, centre: Sequence[Symbol]) -> list[_Arrow]:
    """Returns the calls and inheritance that start or end at the centre, the certain ones first."""
    graph = request.graph
    arrows: set[_Arrow] = set()
    for symbol in centre:
        edges = [*graph.callers(symbol), *graph.callees(symbol), *graph.implementations(symbol), *graph.bases(symbol)]
        for edge in edges:
            if request.covers(edge.origin.path) or edge.origin in centre:
                kind = edge.link.kind if edge.link else edge.kind
                arrows.add(_Arrow(is_guess=not edge.certain, origin=edge.origin, target=edge.target, kind=kind))
    return sorted(arrows)


def _label(symbol: Symbol) -> str:
    lines = [title(symbol), f"{symbol.path}:{symbol.line}"]
    return "<br>".join(_escape(line) for line in lines if line)


def _escape(text: str) -> str:
    """Writes each character that Mermaid might read as syntax by its number."""
    return _UNSAFE_IN_LABEL.sub(lambda found: f"#{ord(found.group())};", text)
