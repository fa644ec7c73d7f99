"""Remember the edits that `install` made to a file, so that `uninstall` can give back the old bytes.

Invariant: a receipt is only an aid. If it is lost or no longer fits the file, daypack's settings are still removed.
"""

import bisect
import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...indexer.home import make_private, state_folder


class Edit(NamedTuple):
    """An edit put the text `new` in the place of the text `old`."""

    old: str = ""
    new: str = ""

    def undo(self, text: str) -> str | None:
        """Return the text without this edit, or None if the text no longer holds it."""
        return text.replace(self.new, self.old, 1) if self.new and self.new in text else None


class Difference(NamedTuple):
    """Two texts share `head` and `tail`, and `edit` turns what lies between those in one into the other's."""

    head: str
    edit: Edit
    tail: str


@dataclass
class Receipt:
    entry: Edit = field(default_factory=Edit)  # of the server's entry, or of the block in a text file
    items: dict[str, Edit] = field(default_factory=dict[str, Edit])  # by the name of the list that each was added to
    created: list[str] = field(default_factory=list[str])  # the file and its folders, if they were made for it


def difference(old: str, new: str) -> Difference:
    """Return the one stretch of text in which `old` and `new` differ, with what they share around it."""
    head = _common_prefix_length(old, new)
    tail = _common_prefix_length(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    return Difference(head=old[:head], edit=Edit(old[head:old_end], new[head:new_end]), tail=old[old_end:])


def _common_prefix_length(first: str, second: str) -> int:
    """Count the characters with which both texts start. It bisects, since a settings file can hold megabytes."""
    sizes = range(1, min(len(first), len(second)) + 1)
    return bisect.bisect_left(sizes, True, key=lambda size: first[:size] != second[:size])


def load_receipt(file: Path) -> Receipt:
    """Return a file's receipt, or an empty one if it is lost. A receipt from release 0.1 has no `items`."""
    try:
        saved = json.loads(_receipt_path(file).read_bytes())
        items = {name: Edit(**edit) for name, edit in saved.get("items", {}).items()}
        return Receipt(Edit(saved["old"], saved["new"]), items, saved["created"])
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return Receipt()


def save_receipt(file: Path, receipt: Receipt) -> None:
    """Write a file's receipt, or delete it if it holds no edit."""
    path = _receipt_path(file)
    if not receipt.entry.new and not receipt.items:
        path.unlink(missing_ok=True)
        return
    make_private(state_folder())  # which the payload log will share
    path.parent.mkdir(exist_ok=True)
    items = {name: edit._asdict() for name, edit in receipt.items.items()}
    saved = {"v": 1, **receipt.entry._asdict(), "items": items, "created": receipt.created}
    path.write_text(json.dumps(saved), "ascii")


def _receipt_path(file: Path) -> Path:
    return state_folder() / "installs" / f"{hashlib.sha256(os.fsencode(file)).hexdigest()[:16]}.json"
