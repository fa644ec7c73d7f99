"""Describe the items that daypack adds to lists in a client's JSON settings, which are hooks and an allow rule.

Invariant: an edit leaves every other item and setting as it is.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from ...indexer.errors import DaypackError
from . import jsonc
from .clients import command_of
from .settings import Settings, SettingsTable, in_own_line_ends, lookup

Place = tuple[jsonc.Key, ...]
_HOOK_COMMAND = re.compile(r"""(^|[\s/\\'"])daypack(\.exe)?['"]? hook($|[\s;])""")


@dataclass(frozen=True)
class Item:
    """An item is one value in the list at `keys`. The user may have put the same value there."""

    label: str  # what the user is told that it is
    keys: tuple[str, ...]
    value: object

    @property
    def name(self) -> str:
        return ".".join(self.keys)

    def places(self, values: SettingsTable) -> list[Place]:
        """Return the keys of each copy of this item in the settings."""
        return [(*self.keys, at) for at, value in enumerate(_list_at(values, self.keys)) if value == self.value]

    def is_outdated(self, values: SettingsTable) -> bool:
        return False


@dataclass(frozen=True)
class Hook(Item):
    """A hook is a group with one handler that runs `daypack hook`. It is still found if the user has changed it."""

    program: str  # as the handler's command spells it

    def places(self, values: SettingsTable) -> list[Place]:
        found: list[Place] = []
        for group_at, group in enumerate(_list_at(values, self.keys)):
            handlers = _list_at(group, ["hooks"])
            ours = [at for at, handler in enumerate(handlers) if _HOOK_COMMAND.search(_command_line(handler))]
            if ours and len(ours) == len(handlers):
                found.append((*self.keys, group_at))
            else:
                found += [(*self.keys, group_at, "hooks", at) for at in ours]
        return found

    def commands(self, values: SettingsTable) -> list[str]:
        """Return the command line of each handler that runs `daypack hook`."""
        handlers = [handler for group in _list_at(values, self.keys) for handler in _list_at(group, ["hooks"])]
        return [line for line in map(_command_line, handlers) if _HOOK_COMMAND.search(line)]

    def is_outdated(self, values: SettingsTable) -> bool:
        """Say whether the hook runs another install of daypack."""
        return any(self.program not in line for line in self.commands(values))


def with_item(settings: Settings, item: Item) -> str:
    """Return the file's text with the item at the end of its list."""
    for depth, key in enumerate(item.keys):
        parent: SettingsTable = lookup(settings.values, item.keys[:depth]) or {}
        kind, name = (list, "a list") if depth == len(item.keys) - 1 else (dict, "an object")
        if key in parent and not isinstance(parent[key], kind):
            raise DaypackError(f"In {settings.path}, {key!r} is not {name}.")
    end = len(_list_at(settings.values, item.keys))
    return in_own_line_ends(settings, jsonc.put(settings.text, (*item.keys, end), item.value))


def without_item(settings: Settings, item: Item) -> str:
    """Return the file's text without the item, and without a list or object that holds nothing else."""
    text = settings.text
    for place in reversed(item.places(settings.values)):
        text = jsonc.drop(text, place)
    for depth in range(len(item.keys), 0, -1):
        if lookup(jsonc.load(text), item.keys[:depth]) in ([], {}):
            shorter = jsonc.drop(text, item.keys[:depth])
            if jsonc.comment_length(shorter) == jsonc.comment_length(text):
                text = shorter
    return text


def _list_at(values: object, keys: Sequence[str]) -> list[Any]:
    found = lookup(values, keys)
    return cast("list[Any]", found) if isinstance(found, list) else []


def _command_line(handler: object) -> str:
    return " ".join(command_of(handler))
