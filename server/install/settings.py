"""Add daypack's entry to one settings file, or take it out.

Invariant: a file is replaced in one step, and only by text that was parsed again and differs in that entry alone.
Adding leaves a receipt of the edit, with which removing gives back the old bytes.
"""

import bisect
import codecs
import contextlib
import hashlib
import json
import os
import re
import shutil
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

import tomlkit

from ...indexer.errors import DaypackError
from ...indexer.home import make_private, state_folder
from . import jsonc

MAX_BYTES = 100 * 2**20
BYTE_ORDER_MARK = "a byte order mark"
SettingsTable = dict[str, Any]
# A table of daypack's up to its last value. tomlkit would remove the comments below that too.
_TOML_TABLE = re.compile(
    r"""^[ \t]*\[ *mcp_servers\.["']?daypack["']? *[.\]].*\n?"""  # its header
    r"(?:(?:[ \t\r]*(?:#.*)?\n)*+[ \t]*[^\s#\[].*\n?)*",  # each value, with the comments above it
    re.MULTILINE,
)


@dataclass(frozen=True)
class Settings:
    path: Path
    saved: bytes | None  # None if there is no such file
    encoding: str
    mark: str  # the byte order mark, or ""
    text: str
    values: SettingsTable


class _Difference(NamedTuple):
    """Two texts share `head` and `tail`, and between those one has `old` where the other has `new`."""

    head: str
    old: str
    new: str
    tail: str


def read(path: Path) -> Settings:
    """Parse a settings file, and keep what is needed to write it back alike. A missing file reads as empty."""
    if path.exists() and (not path.is_file() or path.stat().st_size > MAX_BYTES):
        raise DaypackError(f"{path} is not a regular file of at most {MAX_BYTES // 2**20} MB.")
    saved = path.read_bytes() if path.exists() else None
    data = saved or b""
    encoding = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(data[:2], "utf-8")
    try:
        text = data.decode(encoding, "surrogateescape")
        mark = "\ufeff" if text.startswith("\ufeff") else ""
        text = text.removeprefix(mark)
        return Settings(path=path, saved=saved, encoding=encoding, mark=mark, text=text, values=_load(path, text))
    except (ValueError, RecursionError) as error:
        raise DaypackError(f"Cannot parse {path}: {error}.") from None


def lookup(values: object, keys: Sequence[str]) -> Any:
    """Return the value that the keys lead to through nested tables, or None if there is none."""
    for key in keys:
        values = cast("SettingsTable", values).get(key) if isinstance(values, dict) else None
    return values


def snippet(path: Path, keys: Sequence[str], entry: SettingsTable) -> str:
    """Return the text of a settings file that holds only the entry."""
    for key in reversed(keys):
        entry = {key: entry}
    return tomlkit.dumps(entry) if path.suffix == ".toml" else json.dumps(entry, indent=2, ensure_ascii=False) + "\n"


def with_entry(settings: Settings, keys: Sequence[str], entry: SettingsTable) -> str:
    """Return the file's text with the entry added or replaced, in the file's own line endings."""
    table = settings.values
    for key in keys[:-1]:
        if not isinstance(table := table.get(key, {}), dict):
            raise DaypackError(f"In {settings.path}, {key!r} is not a table of servers.")
        table = cast("SettingsTable", table)
    if settings.path.suffix != ".toml":
        text = jsonc.put(settings.text, keys, entry)
    else:
        separator = "\n" if settings.text else ""
        text = settings.text + separator + snippet(settings.path, keys, entry)
        if not _holds(settings, text, keys, entry):  # the entry exists, or the servers are an inline table
            text = _edit_toml(settings, keys, entry)
    line_end = re.search(r"\r\n?|\n", settings.text)
    if line_end and line_end.group() != "\n":
        edit = _difference(settings.text, text)
        text = edit.head + re.sub(r"(?<!\r)\n", line_end.group(), edit.new) + edit.tail
    return _checked(settings, text, keys, entry)


def without_entry(settings: Settings, keys: Sequence[str]) -> str:
    """Return the file's text without the entry. Where the receipt still fits, the edit is undone exactly."""
    receipt = _receipt(settings.path)
    if receipt.get("new") and receipt["new"] in settings.text:
        text = settings.text.replace(receipt["new"], receipt["old"], 1)
        if _holds(settings, text, keys, None):
            return text
    if settings.path.suffix != ".toml":
        text = jsonc.drop(settings.text, keys)
    else:
        text = _TOML_TABLE.sub("", settings.text)
        if not _holds(settings, text, keys, None):
            text = _edit_toml(settings, keys, None)
    return _checked(settings, text, keys, None)


def save_added(settings: Settings, text: str) -> None:
    """Write a receipt from which the new entry can be removed exactly, and then save the file."""
    edit = _difference(settings.text, text)
    created = [str(path) for path in (settings.path, *settings.path.parents) if not os.path.lexists(path)]
    receipt = _receipt_path(settings.path)
    make_private(state_folder())  # which the payload log will share
    receipt.parent.mkdir(exist_ok=True)
    receipt.write_text(json.dumps({"v": 1, "old": edit.old, "new": edit.new, "created": created}), "ascii")
    save(settings, text)


def save_removed(settings: Settings, text: str) -> None:
    """Save the file and drop its receipt. A file that was made for the entry is deleted if it is empty now."""
    created = _receipt(settings.path).get("created")
    if created and not text:
        settings.path.unlink()
        for folder in created[1:]:
            with contextlib.suppress(OSError):  # something else lives there now
                os.rmdir(folder)
    else:
        save(settings, text)
    _receipt_path(settings.path).unlink(missing_ok=True)


def save(settings: Settings, text: str) -> None:
    """Replace the file in one step, unless another program has changed it since it was read."""
    target = settings.path.resolve()  # a link into a dotfiles repository stays a link
    if settings.saved is not None and not os.access(target, os.W_OK):
        raise DaypackError(f"{settings.path} is read-only.")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if settings.saved is not None:
                shutil.copymode(target, draft)
            file.write((settings.mark + text).encode(settings.encoding, "surrogateescape"))
            file.flush()
            os.fsync(file.fileno())
        if (target.read_bytes() if target.exists() else None) != settings.saved:
            raise DaypackError(f"{settings.path} was changed by another program just now; try again.")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _load(path: Path, text: str) -> SettingsTable:
    return tomllib.loads(text) if path.suffix == ".toml" else jsonc.load(text)


def _edit_toml(settings: Settings, keys: Sequence[str], entry: SettingsTable | None) -> str:
    """Return the TOML text with the entry set, or removed if `entry` is None."""
    table_name, name = keys
    try:
        document = tomlkit.parse(settings.text)
        servers: Any = document[table_name]
        if entry is None:
            del servers[name]
        elif isinstance(lookup(settings.values, keys), dict):
            changed = {key: value for key, value in entry.items() if servers[name].get(key) != value}
            servers[name].update(changed)
        else:
            servers[name] = entry
    except ValueError as error:
        raise DaypackError(f"Cannot edit {settings.path}: {error}.") from None
    return document.as_string()


def _checked(settings: Settings, text: str, keys: Sequence[str], entry: SettingsTable | None) -> str:
    if not _holds(settings, text, keys, entry):
        raise DaypackError(f"Cannot edit {settings.path} without changing its other settings.")
    return text


def _holds(settings: Settings, text: str, keys: Sequence[str], entry: SettingsTable | None) -> bool:
    """Say whether `text` parses, has `entry` at the keys, and keeps all the other settings."""
    try:
        values = _load(settings.path, text)
    except ValueError:
        return False
    return lookup(values, keys) == entry and _others(values, keys) == _others(settings.values, keys)


def _others(values: SettingsTable, keys: Sequence[str]) -> SettingsTable:
    """Return the settings without the entry at the keys, and without the tables that hold nothing else."""
    outer_key, *inner_keys = keys
    rest = {key: value for key, value in values.items() if key != outer_key}
    if inner_keys and (inner := _others(values.get(outer_key, {}), inner_keys)):
        rest[outer_key] = inner
    return rest


def _difference(old: str, new: str) -> _Difference:
    """Return the one stretch of text in which `old` and `new` differ, with what they share around it."""
    head = _common_prefix_length(old, new)
    tail = _common_prefix_length(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    return _Difference(head=old[:head], old=old[head:old_end], new=new[head:new_end], tail=old[old_end:])


def _common_prefix_length(first: str, second: str) -> int:
    """Count the characters with which both texts start. It bisects, since a settings file can hold megabytes."""
    sizes = range(1, min(len(first), len(second)) + 1)
    return bisect.bisect_left(sizes, True, key=lambda size: first[:size] != second[:size])


def _receipt_path(path: Path) -> Path:
    return state_folder() / "installs" / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}.json"


def _receipt(path: Path) -> SettingsTable:
    """Return a file's receipt, or {} if it is lost. The entry can still be removed, but a table made for it stays."""
    try:
        return json.loads(_receipt_path(path).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
