"""The graph for other programs: all of it as JSON Lines, or a target's neighbourhood as a Mermaid diagram."""

import json
import re
from collections.abc import Iterator

from ..indexer.errors import DaypackError
from ..indexer.facts import Symbol
from .explore import symbols_of
from .lookup.targets import resolve, split_targets
from .packing.quote import title
from .request import Request

_MAX_ARROWS = 200  # Mermaid refuses to draw many more


def json_lines(request: Request) -> Iterator[str]:
    paths = sorted(filter(request.covers, request.view.paths))
    for path in paths:
        for symbol in request.view.facts(path).symbols:
            place = {"path": path, "name": symbol.name, "qualified": symbol.qualified, "start": symbol.start}
            yield json.dumps({"kind": "symbol", "type": symbol.kind} | place | {"end": symbol.end})
    for path in paths:
        for edge in request.graph.edges(path):
            origin = {"from_path": path, "from_name": title(edge.origin), "line": edge.line}
            target = {"to_path": edge.target.path, "to_name": edge.target.name, "to_line": edge.target.line}
            yield json.dumps({"kind": edge.kind} | origin | target | {"certain": edge.certain})


def mermaid(request: Request, target: str) -> Iterator[str]:
    """Guesses are dotted."""
    graph, found = request.graph, [resolve(request, part) for part in split_targets(request, target)]
    centre = [symbol for each in found for symbol in symbols_of(request, each)]
    if not centre:
        raise DaypackError(found[0].note or "There are no definitions there. Name a function, a type or a file.")
    arrows = sorted(
        {
            (not edge.certain, edge.origin, edge.target, edge.kind)
            for symbol in centre
            for find in (graph.callers, graph.callees, graph.implementations, graph.bases)
            for edge in find(symbol)
            if request.covers(edge.origin.path) or edge.origin in centre
        }
    )
    ends = [symbol for _, origin, end, _ in arrows[:_MAX_ARROWS] for symbol in (origin, end)]
    numbers = {symbol: number for number, symbol in enumerate(dict.fromkeys([*centre[:1], *ends]))}
    yield "flowchart LR"
    yield from (f'  n{number}["{_label(symbol)}"]' for symbol, number in numbers.items())
    for guess, origin, end, kind in arrows[:_MAX_ARROWS]:
        yield f"  n{numbers[origin]} {'-.->' if guess else '-->'}{f'|{kind}|' * (kind != 'calls')} n{numbers[end]}"
    if len(arrows) > _MAX_ARROWS:
        yield f'  more["{len(arrows) - _MAX_ARROWS} more edges: narrow with --path"]'


def _label(symbol: Symbol) -> str:
    lines = filter(None, [title(symbol), f"{symbol.path}:{symbol.line}"])
    return "<br>".join(re.sub(r"[^\w ./:-]", lambda found: f"#{ord(found[0])};", line) for line in lines)
