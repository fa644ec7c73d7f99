"""Choose the definitions whose source a reply quotes.

Invariant: a definition is quoted whole. Only a long one is cut, into a few unbroken runs, since an agent reads a
sliced function again.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS
from ...indexer.storage.view import View
from ..lookup.imports import is_import
from ..packing.pack import Form, Item, Span
from ..packing.quote import lines_of, quote, span_of
from ..request import Request
from .candidates import Candidates
from .code_map import best_line
from .features import Features
from .ranking import Entry, RankedFile

_LONG_DEFINITION = 60  # lines
_MOST_RUNS = 3
_LINES_AROUND = 3  # of the one line that matters, when nothing more fits
_CHARACTERS_PER_TOKEN = 4
_SURE = 1.0  # added to the value of what the query points at, which puts it before all the rest


class Allowance(NamedTuple):
    """How much source a style of query gets."""

    tokens: int
    floor: float  # the least odds against the best definition
    definitions: int  # the most, beside those that the query points at
    cuts_long_ones: bool


class Quoted(NamedTuple):
    entry: Entry
    item: Item


def choose_source(
    request: Request, found: Candidates, features: Features, files: Sequence[RankedFile], allowance: Allowance
) -> list[Quoted]:
    """Take what the query points at and then the likeliest definitions, for as long as the allowance lasts."""
    chosen: list[Quoted] = []
    left = allowance.tokens * _CHARACTERS_PER_TOKEN
    whole_budget = request.budget * _CHARACTERS_PER_TOKEN
    for value, entry in sorted(_offers(found, features, files), key=lambda offer: -offer[0])[:60]:
        if value < allowance.floor or (value <= _SURE and len(chosen) >= allowance.definitions):
            break
        whole = _range_of(request.view, entry)
        is_long = whole.end - whole.start >= _LONG_DEFINITION
        needs_line = _pointed_line(found, features, entry)
        if (is_long and not (allowance.cuts_long_ones or needs_line)) or _is_covered(entry, chosen):
            continue
        full = quote(request.view, whole, _runs(entry) if is_long else None, 1 + value)
        # The best definition may take the room of the map, rather than be cut.
        if len(full.text) <= (left if chosen or not allowance.cuts_long_ones else max(left, whole_budget)):
            forms = [full]
        elif needs_line or (not chosen and allowance.cuts_long_ones):
            forms = []
        else:
            continue
        if (not chosen or needs_line) and (line := needs_line or best_line(request.view, entry, found.worth)):
            forms.insert(0, around(request.view, whole, [line], 1 + value))
        if forms:
            chosen.append(Quoted(entry, Item(forms, path=whole.path)))
            left -= len(forms[-1].text)
    return chosen


def around(view: View, whole: Span, lines: Sequence[int], value: float) -> Form:
    """Quote one unbroken run around these lines."""
    return quote(view, whole, range(lines[0] - _LINES_AROUND, lines[-1] + _LINES_AROUND), value)


def _offers(found: Candidates, features: Features, files: Sequence[RankedFile]) -> Iterator[tuple[float, Entry]]:
    """Yield each entry with its odds against the best. A file's odds are shared among its entries."""
    for file in files:
        for position, entry in enumerate(file.entries[:12], 1):
            is_named = entry.symbol and found.pointers.named.get(entry.symbol, 0) >= 0.5 and _is_spelt_out(found, entry)
            is_sure = is_named or _pointed_line(found, features, entry)
            odds = file.odds * entry.odds / math.sqrt(position)
            yield (_SURE + odds if is_sure and found.kinds[file.path] == "source" else odds), entry


def _is_spelt_out(found: Candidates, entry: Entry) -> bool:
    """Tell an identifier from a capitalised English word that happens to be a name too."""
    name = entry.symbol.name if entry.symbol else ""
    return name in found.query.identifiers or any(each.endswith((f".{name}", f":{name}")) for each in found.query.names)


def _pointed_line(found: Candidates, features: Features, entry: Entry) -> int:
    """Return the line of the entry that a traceback passes through or that writes the query's message, or 0."""
    for chunk in entry.chunks:
        for line in found.pointers.frames:
            if line.path == chunk.path and chunk.start <= line.number <= chunk.end:
                return line.number
        message = features.messages.get(chunk)
        if message and found.query.has_quotation and message.is_sure(quoted=True):
            return chunk.start + message.lines[0]
    return 0


def _range_of(view: View, entry: Entry) -> Span:
    """Return a definition's range, or that of a chunk without the blank lines and imports around it."""
    if entry.symbol:
        return span_of(entry.symbol)
    chunk = entry.best
    lines = enumerate(lines_of(view, chunk.path)[chunk.start - 1 : chunk.end], chunk.start)
    filled = [number for number, line in lines if line.strip() and not is_import(line)] or [chunk.start]
    return Span(chunk.path, filled[0], filled[-1], "")


def _runs(entry: Entry) -> set[int]:
    """Return the signature of a long definition, and its chunks that come near the best."""
    symbol = entry.symbol
    lines = set(range(symbol.line, min(symbol.head, symbol.line + 5) + 1)) if symbol else set[int]()
    is_function = symbol is not None and symbol.kind in CALLABLE_KINDS
    for chunk, odds in list(entry.chunks.items())[: _MOST_RUNS if is_function else 1]:
        if odds >= entry.odds / 3:
            lines.update(range(chunk.start, chunk.end + 1))
    return lines


def _is_covered(entry: Entry, chosen: Sequence[Quoted]) -> bool:
    """Tell whether the entry lies in one that is quoted already, or holds one."""
    own = entry.symbol or entry.best
    spans = [span for each in chosen for span in each.item.forms[-1].spans if span.path == own.path]
    if own.end - own.start >= _LONG_DEFINITION:
        own = entry.best
    return any(span.start <= own.end and own.start <= span.end for span in spans)
