"""Draw a map: the likeliest definitions by file, each with its range and its most telling line.

A file's first definition is worth more than any detail of a better file, since one right file often gives an agent
the project's vocabulary.
"""

import math
from collections.abc import Collection, Mapping, Sequence

from ...indexer.facts import CALLABLE_KINDS, TYPE_KINDS, Symbol
from ...indexer.storage.view import View
from ...indexer.text.words import terms
from ..lookup.imports import is_import
from ..packing.pack import Form, Item, Span
from ..packing.quote import excerpt, holder_of, line_range, lines_of, title
from .pointers import Line
from .ranking import Entry, RankedFile

_ENTRIES_IN_A_FILE = 5
_FALL_OFF = 0.04  # of the best file's value; what is worth less is left out
_FURTHER_ENTRY, _TELLING_LINE = 0.4, 0.45  # their values, as shares of the file's and of the entry's
_LINE_WIDTH = 100
_COMMENT_OPENINGS = ("#", "//", "/*", "*", '"""', "--", "<!--")


def file_value(file: RankedFile) -> float:
    """The odds are flattened, because a line of a map is cheap and a missing file is not."""
    return math.sqrt(file.odds)


def map_items(
    view: View, file: RankedFile, worth: Mapping[str, float], wanted: Mapping[Line, float], quoted: Collection[Span]
) -> list[Item]:
    """Return the map of one file in the order of its lines. `wanted` are lines to show, with their values."""
    values: dict[Symbol | None, float] = {}
    lines: dict[int, float] = {line.number: value for line, value in wanted.items() if line.path == file.path}
    entries = (entry for entry in file.entries if not _is_quoted(entry, quoted))
    for entry in entries:
        is_first = not values and not any(span.path == file.path for span in quoted)
        value = file_value(file) * (1 if is_first else _FURTHER_ENTRY * entry.odds)
        if value < _FALL_OFF or len(values) == _ENTRIES_IN_A_FILE:
            break
        line = best_line(view, entry, worth) if value * _TELLING_LINE >= _FALL_OFF or not entry.symbol else 0
        if entry.symbol or line:
            values.setdefault(entry.symbol, value)
        if line:
            lines.setdefault(line, value * _TELLING_LINE if entry.symbol else value)
    by_owner: dict[Symbol | None, dict[int, float]] = {symbol: {} for symbol in values if symbol}
    for number, value in lines.items():
        by_owner.setdefault(holder_of(view, file.path, number), {})[number] = value
    items: dict[int, Item] = {}
    for owner, own_lines in by_owner.items():
        if owner:
            items[owner.start] = _definition_item(view, owner, values.get(owner, 0), own_lines)
        else:
            items |= {number: _line_item(view, file.path, number, value) for number, value in own_lines.items()}
    return [items[start] for start in sorted(items)]


def best_line(view: View, entry: Entry, worth: Mapping[str, float]) -> int:
    """Return the line of an entry that says most of the query beyond what its name says, or 0 if none says any."""
    lines, symbol = lines_of(view, entry.best.path), entry.symbol
    if symbol and symbol.kind not in CALLABLE_KINDS | TYPE_KINDS and symbol.start == symbol.end:
        return symbol.line  # a constant's line is its value
    said_by_name = set(terms(f"{symbol.qualified if symbol else ''} {entry.best.path.rpartition('/')[2]}"))
    scores: dict[int, float] = {}
    for number in range(entry.best.start, min(entry.best.end, entry.best.start + 100, len(lines)) + 1):
        text = lines[number - 1].strip()[:300]
        if not is_import(text) and not (symbol and symbol.line <= number <= symbol.head < symbol.end):
            words = dict.fromkeys(terms(text))
            score = sum(worth.get(word, 0) * (0.3 if word in said_by_name else 1) for word in words)
            is_bare_name = " " not in text  # as in a list of imports or arguments
            if is_bare_name and not symbol:
                continue
            scores[number] = score * (0.6 if text.startswith(_COMMENT_OPENINGS) or is_bare_name else 1)
    best = max(scores, key=lambda number: scores[number], default=0)
    return best if scores.get(best) else 0


def _is_quoted(entry: Entry, quoted: Collection[Span]) -> bool:
    best = entry.best
    return any(span.path == best.path and span.start <= best.end and best.start <= span.end for span in quoted)


def _definition_item(view: View, symbol: Symbol, value: float, lines: Mapping[int, float]) -> Item:
    """Each further form adds the next most valuable line."""
    name = title(symbol)
    heading = f" {line_range(symbol.start, symbol.end)} {name}"
    if symbol.start == symbol.end and symbol.start in lines:
        return _line_item(view, symbol.path, symbol.start, max(value, lines[symbol.start]))
    forms = [Form(heading, value)] if value else []
    ranked = sorted(lines, key=lambda number: -lines[number])
    for count in range(1, len(ranked) + 1):
        numbers = sorted(ranked[:count])
        text = "".join(f"\n  {number}: {excerpt(view, symbol.path, number, width=_LINE_WIDTH)}" for number in numbers)
        spans = tuple(Span(symbol.path, number, number, name) for number in numbers)
        forms.append(Form(heading + text, lines[ranked[count - 1]], spans))
    return Item(forms, f"\n{symbol.path}", symbol.path)


def _line_item(view: View, path: str, number: int, value: float) -> Item:
    form = Form(
        f" {number}: {excerpt(view, path, number, width=_LINE_WIDTH)}", value, (Span(path, number, number, ""),)
    )
    return Item([form], f"\n{path}", path)


def explained(items: Sequence[Item], file: RankedFile) -> list[Item]:
    """Put the signals of a file, and of its best chunk, before its first item."""
    if items:
        why = f"\nwhy: file: {_listed(file.signals)}; here: {_listed(file.entries[0].signals)}"
        for item in items:
            item.heading = why + item.heading
    return list(items)


def _listed(signals: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:.2f}" for name, value in signals.items())
