"""Read and save one settings file, and work out its text with or without daypack's entry.

Invariant: a file is replaced in one step, and only by text that was parsed again and differs in that entry alone.
"""

import codecs
import json
import os
import re
import shutil
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import tomlkit

from ...indexer.errors import DaypackError
from . import jsonc
from .receipts import difference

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
        return Settings(path=path, saved=saved, encoding=encoding, mark=mark, text=text, values=parse(path, text))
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
        if not holds(settings, text, keys, entry):  # the entry exists, or the servers are an inline table
            text = _edit_toml(settings, keys, entry)
    return _checked(settings, in_own_line_ends(settings, text), keys, entry)


def in_own_line_ends(settings: Settings, text: str) -> str:
    """Return an edited text in which the new lines end as the file's first line does."""
    line_end = re.search(r"\r\n?|\n", settings.text)
    if not line_end or line_end.group() == "\n":
        return text
    head, edit, tail = difference(settings.text, text)
    return head + re.sub(r"(?<!\r)\n", line_end.group(), edit.new) + tail


def without_entry(settings: Settings, keys: Sequence[str]) -> str:
    """Return the file's text without the entry. The table of servers stays, even if it is empty now."""
    if settings.path.suffix != ".toml":
        text = jsonc.drop(settings.text, keys)
    else:
        text = _TOML_TABLE.sub("", settings.text)
        if not holds(settings, text, keys, None):
            text = _edit_toml(settings, keys, None)
    return _checked(settings, text, keys, None)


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


def parse(path: Path, text: str) -> SettingsTable:
    """Return the settings that a file's text holds, or raise ValueError. A Markdown file holds none."""
    if path.suffix == ".md":
        return {}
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
    if not holds(settings, text, keys, entry):
        raise DaypackError(f"Cannot edit {settings.path} without changing its other settings.")
    return text


def holds(settings: Settings, text: str, keys: Sequence[str], entry: SettingsTable | None) -> bool:
    """Say whether `text` parses, has `entry` at the keys, and keeps all the other settings."""
    try:
        values = parse(settings.path, text)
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
