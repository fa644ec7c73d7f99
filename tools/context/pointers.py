"""Find what a query points at outright: the definitions that it names, its paths, and its traceback's lines."""

import re
from collections.abc import Collection
from typing import NamedTuple

from ...indexer.facts import Symbol
from ...indexer.storage.view import View
from ..lookup.names import find_symbols
from ..packing.quote import lines_of
from ..request import Request
from .frames import Frame, local_files
from .query import Query

MOST_MEANINGS = 30  # a name or path with more than this points at nothing


class Line(NamedTuple):
    path: str
    number: int


class Pointers(NamedTuple):
    named: dict[Symbol, float]  # each with how surely it is the one meant
    frames: dict[Line, float]  # the innermost has 1
    mentioned: set[str]  # files that the query or its task names


def find_pointers(request: Request, query: Query, favoured: Collection[str] = ()) -> Pointers:
    mentioned = {*_mentioned_files(request, query), *filter(request.covers, favoured)}
    return Pointers(_named_definitions(request, query), _frame_lines(request, query), mentioned)


def _named_definitions(request: Request, query: Query) -> dict[Symbol, float]:
    named: dict[Symbol, float] = {}
    for name, weight in query.names.items():
        bare = re.split(r"\.|::|#", name)[-1]
        defining_files = len(request.view.defining(bare))
        if defining_files > 10 * MOST_MEANINGS and bare == name:
            continue
        symbols = find_symbols(request, name)
        if not symbols and bare != name and defining_files <= MOST_MEANINGS:
            symbols, weight = find_symbols(request, bare), weight / 2  # `cart.total` names no type, only a variable
        symbols = [symbol for symbol in symbols if request.covers(symbol.path)]
        files = len({symbol.path for symbol in symbols if not symbol.test})
        for symbol in symbols[:MOST_MEANINGS]:
            share = weight / 3 if symbol.test else weight / files**0.5
            named[symbol] = max(named.get(symbol, 0), share / 2 if symbol.kind in ("field", "key") else share)
    return named


def _mentioned_files(request: Request, query: Query) -> set[str]:
    tails = tuple("/" + word.strip("./").replace("\\", "/") for word in re.findall(r"[\w./\\-]+\.\w+", query.title))
    found = {path for path in request.view.paths if f"/{path}".endswith(tails)} if tails else set[str]()
    return set(filter(request.covers, found)) if len(found) <= MOST_MEANINGS else set()


def _frame_lines(request: Request, query: Query) -> dict[Line, float]:
    """Return the lines of the frames that lie in the project, with weights that fall outwards."""
    if not query.frames:
        return {}
    view = request.view
    stems = tuple({frame.path.rpartition("/")[2].partition(".")[0] for frame in query.frames})
    paths = [path for path in view.paths if path.rpartition("/")[2].startswith(stems) and request.covers(path)]
    weights: dict[Line, float] = {}
    depth = 0
    for frame in query.frames:
        lines = [Line(path, line) for path in local_files(frame, paths)[:10] if (line := _line_now(view, path, frame))]
        for line in lines:
            weights.setdefault(line, 1 / (1 + depth / 2) / len(lines))
        if lines:
            depth += 1
    return weights


def _line_now(view: View, path: str, frame: Frame) -> int:
    """The other machine may have run another version: where line and function disagree, the function is right."""
    symbols = [symbol for symbol in view.facts(path).symbols if symbol.name == frame.name]
    if symbols and not any(symbol.start <= frame.line <= symbol.end for symbol in symbols):
        return min(symbols, key=lambda symbol: abs(symbol.start - frame.line)).line
    return frame.line if frame.line <= len(lines_of(view, path)) else 0
