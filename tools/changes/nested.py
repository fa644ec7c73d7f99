"""Tell what became of the functions inside a changed one, which are otherwise only lines of its body.

Invariant: where several inner functions share a qualified name, none of them is compared.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...indexer.facts import CALLABLE_KINDS, Symbol
from ..packing.quote import signature
from .file_version import FileVersion
from .model import Change, Comparison
from .wrapping import added_lines_by_name, is_still_written

_FULL_WIDTH = 999  # characters of a signature


def nested_changes(
    sides: Comparison, old: FileVersion, new: FileVersion, changes: Sequence[Change]
) -> Iterator[Change]:
    """Yields the inner functions that were removed or have a new signature."""
    for change in changes:
        if not change.old or not change.new or change.what == "renamed" or change.new.kind not in CALLABLE_KINDS:
            continue
        added = added_lines_by_name([change])
        new_functions = _functions_inside(new, change.new)
        for name, before in _functions_inside(old, change.old).items():
            after = new_functions.get(name)
            if after is None and not is_still_written(old, new, before, added):
                yield Change("removed", old=before, new=None, lines=[])
            elif after and signature(sides.old, before, _FULL_WIDTH) != signature(sides.new, after, _FULL_WIDTH):
                yield Change("signature", old=before, new=after, lines=[])


def _functions_inside(version: FileVersion, outer: Symbol) -> dict[str, Symbol]:
    """Returns the functions inside one, and the methods of the objects that it makes, by their qualified names."""
    inner: list[Symbol] = []
    for number in range(outer.number + 1, len(version.symbols)):
        symbol = version.symbols[number]
        if symbol.line > outer.end:
            break
        if symbol.kind in ("function", "method") and symbol.line > outer.line:
            inner.append(symbol)
    counts = Counter(symbol.qualified for symbol in inner)
    return {symbol.qualified: symbol for symbol in inner if counts[symbol.qualified] == 1}
