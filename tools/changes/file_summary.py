"""Describe a changed file in one line.

Invariant: definitions that the line does not name are counted, unless it names none.
"""

from ...indexer.text.roles import role_of
from ..packing.pack import Form, Item
from ..packing.quote import title
from . import values
from .model import COSMETIC, Change, ChangedFile


def file_item(file: ChangedFile, position: int) -> Item:
    """Offers a file's line with more and more of its definitions named."""
    is_first = position == 0
    first_value = values.MINOR_FILE if file.minor and not is_first else values.CHANGED_FILE
    value = values.value_at(first_value, position, half_at=3)
    if file.minor or role_of(file.path) == "test":
        value_by_names = {0: value, 1: value if is_first else value / 4, 3: value / 8}
    else:
        value_by_names = {0: value, 1: value, 3: value / 2, 8: value / 5}
    return Item([Form(summary(file, names), worth) for names, worth in value_by_names.items()], path=file.path)


def summary(file: ChangedFile, most_names: int = 4) -> str:
    """Returns a line such as `shop/price.py (new): total (signature), tax, +3`."""
    line = _printable(file.path)
    labels = [_state(file), file.minor, _trouble(file)]
    if any(labels):
        line += f" ({', '.join(label for label in labels if label)})"
    names = _changed_names(file) if most_names else []
    if len(names) > most_names:
        names = [*names[:most_names], f"+{len(names) - most_names}"]
    return f"{line}: {', '.join(names)}" if names else line


def _printable(path: str) -> str:
    return path if path.isprintable() else ascii(path)


def _state(file: ChangedFile) -> str:
    if not file.pair.new:
        return "deleted"
    if not file.pair.old:
        return "new"
    return f"renamed from {_printable(file.pair.old)}" if file.pair.old != file.pair.new else ""


def _trouble(file: ChangedFile) -> str:
    if file.conflict:
        return f"unresolved merge conflict at line {file.conflict}"
    if file.syntax_error:
        return "may have a syntax error"
    return "not parsed" if file.unparsed else ""


def _changed_names(file: ChangedFile) -> list[str]:
    if file.minor and file.minor != COSMETIC:
        return []
    changes = file.changes if file.minor else file.outermost_changes()
    changes = [change for change in changes if change.symbol.kind != "file"]
    # In a new, deleted or cosmetic file the same happened to every definition, and the label says what.
    if file.pair.old and file.pair.new and not file.minor:
        names = [_name_and_change(change) for change in changes]
    else:
        names = [title(change.symbol) for change in changes]
    return list(dict.fromkeys(names))


def _name_and_change(change: Change) -> str:
    name = title(change.symbol)
    if change.what in ("body", "value"):
        return name
    if change.old and change.what == "renamed":
        return f"{name} (renamed from {change.old.name})"
    return f"{name} ({change.what})"
