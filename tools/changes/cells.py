"""Divide what changed outside the functions of a notebook among its cells."""

from collections.abc import Iterator
from itertools import pairwise

from ...indexer.text.notebook import CELL_MARKER, is_notebook
from .model import Change, Line


def by_cell(change: Change) -> Iterator[Change]:
    """Yields a change for each cell that a change of a notebook's top level touches, or any other change as it is."""
    whole = change.symbol
    starts = [line.number for line in change.lines if line.sign != "-" and line.text.startswith(CELL_MARKER)]
    if whole.kind != "file" or not is_notebook(whole.path) or not starts:
        yield change
        return
    for number, (start, following) in enumerate(pairwise([*starts, whole.end + 1]), 1):
        lines = [line for line in change.lines if start <= _place_of(line) < following]
        if any(line.sign != " " for line in lines):
            name = f"cell {number}"
            cell = whole._replace(name=name, qualified=name, start=start, end=following - 1)
            yield change._replace(new=cell, lines=lines)


def _place_of(line: Line) -> int:
    """Returns a line's number, or for a removed line that of the line before it. Line 1 is the notebook's title."""
    return max(line.number - 1 if line.sign == "-" else line.number, 2)
