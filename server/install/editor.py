"""Make several edits to one file in memory, and save them in one step together with their receipt.

Invariant: each edit is parsed again before the next. Edits can be undone exactly only in reverse order, so the
server's entry goes in before the items, and comes out after them.
"""

import contextlib
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from . import jsonc
from . import settings as files
from .instructions import with_block, without_block
from .items import Item, with_item, without_item
from .receipts import Edit, difference, load_receipt, save_receipt
from .settings import Settings, SettingsTable


class Editor:
    def __init__(self, settings: Settings) -> None:
        self.original = self.settings = settings
        self._receipt = load_receipt(settings.path)
        if settings.saved is None:
            missing = [path for path in (settings.path, *settings.path.parents) if not os.path.lexists(path)]
            self._receipt.created = [str(path) for path in missing]

    @property
    def is_changed(self) -> bool:
        return self.settings.text != self.original.text

    def put_entry(self, keys: Sequence[str], entry: SettingsTable) -> None:
        """Add the server's entry or update it. One that is still as `install` wrote it is written anew."""
        if undone := self._without_entry_exactly(keys):
            self.settings = undone
        is_new = files.lookup(self.settings.values, keys) is None
        edit = self._change_to(files.with_entry(self.settings, keys, entry))
        if is_new:
            self._receipt.entry = edit

    def remove_entry(self, keys: Sequence[str]) -> None:
        if undone := self._without_entry_exactly(keys):
            self.settings = undone
        else:
            self._change_to(files.without_entry(self.settings, keys))
        self._receipt.entry = Edit()

    def add_item(self, item: Item) -> None:
        self._receipt.items[item.name] = self._change_to(with_item(self.settings, item))

    def remove_item(self, item: Item) -> None:
        undone = self._without_item_exactly(item)
        self._change_to(without_item(self.settings, item) if undone is None else undone)
        self._receipt.items.pop(item.name, None)

    def was_added(self, item: Item) -> bool:
        """Say whether `install` added the item on this machine."""
        return item.name in self._receipt.items

    def is_untouched(self, item: Item) -> bool:
        """Say whether the item is still as `install` wrote it."""
        return self._without_item_exactly(item) is not None

    def put_block(self) -> None:
        self._change_to(without_block(self.settings.text, self._receipt.entry))
        self._receipt.entry = self._change_to(files.in_own_line_ends(self.settings, with_block(self.settings.text)))

    def remove_block(self) -> None:
        self._change_to(without_block(self.settings.text, self._receipt.entry))
        self._receipt.entry = Edit()

    def save(self) -> None:
        """Write the file and its receipt. A file that was made for daypack is deleted once it holds nothing."""
        path = self.settings.path
        if self._receipt.created and self._is_empty():
            path.unlink()
            for folder in self._receipt.created[1:]:
                with contextlib.suppress(OSError):  # something else lives there now
                    os.rmdir(folder)
        else:
            files.save(self.original, self.settings.text)
        save_receipt(path, self._receipt)

    def _is_empty(self) -> bool:
        text = self.settings.text
        if self.settings.path.suffix in (".json", ".jsonc"):
            return not _without_empty_containers(self.settings.values) and not jsonc.comment_length(text)
        return not text.strip()

    def _change_to(self, text: str) -> Edit:
        edit = difference(self.settings.text, text).edit
        self.settings = self._parsed(text)
        return edit

    def _parsed(self, text: str) -> Settings:
        return replace(self.settings, text=text, values=files.parse(self.settings.path, text))

    def _without_entry_exactly(self, keys: Sequence[str]) -> Settings | None:
        text = self._receipt.entry.undo(self.settings.text)
        return self._parsed(text) if text is not None and files.holds(self.settings, text, keys, None) else None

    def _without_item_exactly(self, item: Item) -> str | None:
        """Return the text with the item's edit undone, if that removes the item and nothing else."""
        text = self._receipt.items.get(item.name, Edit()).undo(self.settings.text)
        if text is None:
            return None
        wanted = _without_empty_containers(jsonc.load(without_item(self.settings, item)))
        with contextlib.suppress(ValueError):
            if _without_empty_containers(jsonc.load(text)) == wanted:
                return text
        return None


def _without_empty_containers(value: object) -> object:
    if not isinstance(value, dict):
        return value
    members = {key: _without_empty_containers(member) for key, member in cast("SettingsTable", value).items()}
    return {key: member for key, member in members.items() if member not in ([], {})}
