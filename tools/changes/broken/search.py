"""Run each check for broken uses over the changed definitions.

Invariant: a line is reported once, by its surest break.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from ....indexer.facts import CALLABLE_KINDS, Snapshot, Symbol
from ...impact.uses import is_common
from ..model import Change, ChangedFile, Comparison
from .calls import unfitting_calls
from .edits import Break, Edits
from .implementations import outdated_implementations
from .removals import uses_of_moved_file, uses_of_removed
from .signatures import full_signature

_KINDS_WITHOUT_USERS = ("file", "impl", "test", "module")


def find_breaks(sides: Comparison, files: Sequence[ChangedFile]) -> list[Break]:
    """Returns the lines that the changes in `files` break, or may break."""
    edits = Edits(sides, files)
    found = [broken for file in files if not file.minor for broken in _broken_by_file(edits, file)]
    # The sure ones come last, and so replace the possible ones on the same line.
    by_line = {(broken.path, broken.line): broken for broken in sorted(found, key=lambda broken: broken.sure)}
    return list(by_line.values())


def _broken_by_file(edits: Edits, file: ChangedFile) -> Iterator[Break]:
    nested = [inner for outer in file.real_changes for inner in _changes_to_nested_functions(edits, outer)]
    for change in file.real_changes + nested:
        if not edits.new.check_deadline() or change.symbol.kind in _KINDS_WITHOUT_USERS:
            continue
        if change.old and change.what in ("removed", "renamed"):
            what = f"renamed to {change.new.name}" if change.new else "removed"
            yield from uses_of_removed(edits, change.old, what, file.pair.new)
        if change.new and change.new.kind in CALLABLE_KINDS and not is_common(edits.new, change.new):
            if change.old and change.what == "signature":
                yield from unfitting_calls(edits, change.old, change.new)
            yield from outdated_implementations(edits, change, change.new)
    if file.pair.old and file.pair.old != file.pair.new:
        yield from uses_of_moved_file(edits, file.pair.old, file.pair.new)


def _changes_to_nested_functions(edits: Edits, change: Change) -> Iterator[Change]:
    """Yields what became of the functions inside a changed one, which are otherwise only lines of its body."""
    if not change.old or not change.new or change.what == "renamed" or change.new.kind not in CALLABLE_KINDS:
        return
    new_functions = _nested_functions(edits.new, change.new)
    for name, before in _nested_functions(edits.old, change.old).items():
        after = new_functions.get(name)
        if after is None:
            yield Change("removed", old=before, new=None, lines=[])
        elif full_signature(edits.old, before) != full_signature(edits.new, after):
            yield Change("signature", old=before, new=after, lines=[])


def _nested_functions(snapshot: Snapshot, outer: Symbol) -> dict[str, Symbol]:
    """Returns the functions inside one by their qualified names, except where several share a name."""
    nested = [
        symbol
        for symbol in snapshot.facts(outer.path).symbols
        if symbol.kind == "function" and outer.line < symbol.line <= outer.end
    ]
    counts = Counter(symbol.qualified for symbol in nested)
    return {symbol.qualified: symbol for symbol in nested if counts[symbol.qualified] == 1}
