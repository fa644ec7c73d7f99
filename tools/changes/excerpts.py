"""Quote the changed lines of definitions. A reviewer has the whole diff, so these are short.

Invariant: a gap is marked with the line at which the text resumes, and changed lines that are left out are counted.
"""

import re
from collections.abc import Sequence
from itertools import dropwhile

from ...indexer.facts import Symbol, file_symbol
from ...indexer.text.roles import role_of
from ..impact.uses import is_test
from ..packing.pack import Form, Item, Span, plural
from ..packing.quote import clip, header, title
from . import values
from .cells import by_cell
from .importance import Sort, sort_of
from .model import Change, ChangedFile, Line
from .words import is_comment, is_migration

_PART_OF_IMPORT = re.compile(r'\s*((import|from|use|using|\} from) .*|(\w+ )?"[\w./-]+"|\w+,|[)}];?|)')
_LINES_IN_LEAN_FORM = 4
_LONGEST_OPENING = 6  # lines of a long addition's decorators and signature
_LINE_WIDTH = 200
_SHORT_FILE, _SHORT_MIGRATION = 20, 40  # lines
_WORTH = {Sort.MIGRATION: 2.0, Sort.LOGIC: 1.0, Sort.SETTINGS: 0.8, Sort.OTHER: 0.1, Sort.STYLING: 0.02}
_SHORTEST_CONTEXT = 3  # characters; a shorter line is only punctuation


def changes_to_quote(files: Sequence[ChangedFile]) -> list[Change]:
    """Returns the changes that get an excerpt. Tests, documents and imports do so only if nothing else changed."""
    changes = [change for file in files if not file.minor for change in _blocks_of(file)]
    return [change for change in changes if _is_product_logic(change)] or changes


def _blocks_of(file: ChangedFile) -> list[Change]:
    """Returns the changes to a file's definitions, or for a short new file one that holds all its lines."""
    if not file.pair.old:
        texts = {line.number: line.text for line in file.lines("+")}
        length = max(texts, default=0)
        if 0 < length <= (_SHORT_MIGRATION if is_migration(file.path) else _SHORT_FILE):
            whole = [Line("+", number, texts.get(number, "")) for number in range(1, length + 1)]
            return [Change("added", old=None, new=file_symbol(file.path)._replace(end=length), lines=whole)]
    return [part for change in file.outermost_changes() if change.new for part in by_cell(change)]


def excerpt_items(changes: Sequence[Change], most_items: int, most_lines: int) -> list[Item]:
    """Returns the excerpts in the order of `changes`, each valued by its sort and its rank within that sort."""
    by_sort: dict[Sort, list[Change]] = {}
    for change in sorted(changes, key=lambda change: change.rank):
        by_sort.setdefault(_sort_for_value(change), []).append(change)
    positions = {change.symbol: position for ranked in by_sort.values() for position, change in enumerate(ranked)}
    return [
        _excerpt_item(change, positions[change.symbol], most_lines)
        for change in changes
        if positions[change.symbol] < most_items
    ]


def _is_whole_file(change: Change) -> bool:
    return change.symbol.kind == "file" and change.what == "added"


def _sort_for_value(change: Change) -> Sort:
    """Returns a change's sort, counting a short new file of code as logic."""
    sort = sort_of(change)
    return Sort.LOGIC if sort == Sort.OTHER and _is_whole_file(change) else sort


def _is_product_logic(change: Change) -> bool:
    symbol = change.symbol
    edited = (line.text for line in change.lines if line.sign != " ")
    only_imports = symbol.kind == "file" and all(_PART_OF_IMPORT.fullmatch(text) for text in edited)
    return not (only_imports or is_test(symbol) or role_of(symbol.path) == "docs")


def _excerpt_item(change: Change, position: int, most_lines: int) -> Item:
    """Offers a lean and a full excerpt of one definition. Of a long addition, both show only the opening."""
    symbol = change.symbol
    is_top_level = symbol.kind == "file"
    sort = _sort_for_value(change)
    if _is_whole_file(change):
        most_lines = len(change.lines)
    elif not change.old and len(change.lines) > most_lines // 2 and sort != Sort.MIGRATION:
        opening = min(symbol.head - symbol.start + 1, _LONGEST_OPENING)
        most_lines = max(most_lines // 16, opening)
    # The comment above the definition is left out, unless there is nothing else.
    lines = [line for line in change.lines if line.number >= symbol.start]
    lines = list(dropwhile(lambda line: line.sign == "-" and is_comment(line.text), lines)) or change.lines
    value = _WORTH[sort] * values.value_at(values.EXCERPT, position, half_at=4)
    lean = _choose_changed(lines, min(_LINES_IN_LEAN_FORM, most_lines))
    full = _choose_changed(lines, most_lines)
    if not is_top_level:
        full |= _context_of(lines, full)
    return Item([_excerpt(symbol, lines, lean, value), _excerpt(symbol, lines, full, value / 2)], path=symbol.path)


def _choose_changed(lines: Sequence[Line], most: int) -> set[int]:
    """Returns the indexes of at most `most` changed lines. If there are too many, the removed ones get a third."""
    added = [index for index, line in enumerate(lines) if line.sign == "+"]
    removed = [index for index, line in enumerate(lines) if line.sign == "-"]
    room_for_added = max(most - len(removed), most * 2 // 3, 1)
    added = added[:room_for_added]
    return {*added, *removed[: most - len(added)]}


def _context_of(lines: Sequence[Line], chosen: set[int]) -> set[int]:
    """Returns the indexes of the unchanged lines that stand right beside the chosen ones and say something."""
    beside = {near for index in chosen if lines[index].text.strip() for near in (index - 1, index + 1)}
    return {
        index
        for index in beside
        if 0 <= index < len(lines) and lines[index].sign == " " and len(lines[index].text.strip()) >= _SHORTEST_CONTEXT
    }


def _excerpt(symbol: Symbol, lines: Sequence[Line], chosen: set[int], value: float) -> Form:
    """Writes the chosen lines under the definition's header. A blank line is kept only between two others."""
    blank_at_edge = {
        index for index in chosen if not lines[index].text.strip() and not {index - 1, index + 1} <= chosen
    }
    kept = [lines[index] for index in sorted((chosen - blank_at_edge) or chosen)]
    text = ["", header(symbol.path, symbol.start, symbol.end, title(symbol))]
    next_number = symbol.start
    for line in kept:
        if line.number != next_number:
            text.append(f"… {line.number}")
        text.append(line.sign + clip(line.text, _LINE_WIDTH))
        next_number = line.number if line.sign == "-" else line.number + 1
    if left_out := [index for index, line in enumerate(lines) if line.sign != " " and index not in chosen]:
        text.append(f"… ({plural(len(left_out), 'more changed line')})")
    return Form("\n".join(text), value, _spans_of(symbol, kept))


def _spans_of(symbol: Symbol, lines: Sequence[Line]) -> tuple[Span, ...]:
    """Returns the unbroken runs of the new file that these lines show."""
    spans: list[Span] = []
    for line in lines:
        if line.sign == "-":
            continue
        if spans and spans[-1].end == line.number - 1:
            spans[-1] = spans[-1]._replace(end=line.number)
        else:
            spans.append(Span(symbol.path, line.number, line.number, title(symbol)))
    return tuple(spans)
