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
from typing import Any, cast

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
    mark: str
    text: str
    values: SettingsTable


def read(path: Path) -> Settings:
    if path.exists() and (not path.is_file() or path.stat().st_size > MAX_BYTES):
        raise DaypackError(f"{path} is not a regular file of at most {MAX_BYTES // 2**20} MB.")
    saved = path.read_bytes() if path.exists() else None
    data = saved or b""
    encoding = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(data[:2], "utf-8")
    try:
        text = data.decode(encoding, "surrogateescape")
        mark = "\ufeff" * text.startswith("\ufeff")
        return Settings(path, saved, encoding, mark, text[len(mark) :], _load(path, text[len(mark) :]))
    except (ValueError, RecursionError) as error:
        raise DaypackError(f"Cannot parse {path}: {error}.") from None


def lookup(values: object, keys: Sequence[str]) -> Any:
    for key in keys:
        values = cast("SettingsTable", values).get(key) if isinstance(values, dict) else None
    return values


def snippet(path: Path, keys: Sequence[str], entry: SettingsTable) -> str:
    """A whole file that holds only the entry."""
    for key in reversed(keys):
        entry = {key: entry}
    return tomlkit.dumps(entry) if path.suffix == ".toml" else json.dumps(entry, indent=2, ensure_ascii=False) + "\n"


def with_entry(settings: Settings, keys: Sequence[str], entry: SettingsTable) -> str:
    table = settings.values
    for key in keys[:-1]:
        if not isinstance(table := table.get(key, {}), dict):
            raise DaypackError(f"In {settings.path}, {key!r} is not a table of servers.")
        table = cast("SettingsTable", table)
    if settings.path.suffix != ".toml":
        text = jsonc.put(settings.text, keys, entry)
    else:
        text = settings.text + "\n" * bool(settings.text) + snippet(settings.path, keys, entry)
        if not _holds(settings, text, keys, entry):  # the entry exists, or the servers are an inline table
            text = _edit_toml(settings, keys, entry)
    if (line_end := re.search(r"\r\n?|\n", settings.text)) and line_end[0] != "\n":
        head, _, new, tail = _difference(settings.text, text)
        text = head + re.sub(r"(?<!\r)\n", line_end[0], new) + tail
    return _checked(settings, text, keys, entry)


def without_entry(settings: Settings, keys: Sequence[str]) -> str:
    receipt = _receipt(settings.path)
    if receipt.get("new") and receipt["new"] in settings.text:
        text = settings.text.replace(receipt["new"], receipt["old"], 1)
        if _holds(settings, text, keys, None):
            return text
    if settings.path.suffix != ".toml":
        text = jsonc.drop(settings.text, keys)
    elif not _holds(settings, text := _TOML_TABLE.sub("", settings.text), keys, None):
        text = _edit_toml(settings, keys, None)
    return _checked(settings, text, keys, None)


def save_added(settings: Settings, text: str) -> None:
    _, old, new, _ = _difference(settings.text, text)
    created = [str(path) for path in (settings.path, *settings.path.parents) if not os.path.lexists(path)]
    receipt = _receipt_path(settings.path)
    make_private(state_folder())  # which the payload log will share
    receipt.parent.mkdir(exist_ok=True)
    receipt.write_text(json.dumps({"v": 1, "old": old, "new": new, "created": created}), "ascii")
    save(settings, text)


def save_removed(settings: Settings, text: str) -> None:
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
    try:
        document = tomlkit.parse(settings.text)
        servers: Any = document[keys[0]]
        if entry is None:
            del servers[keys[1]]
        elif isinstance(lookup(settings.values, keys), dict):
            servers[keys[1]].update({key: value for key, value in entry.items() if servers[keys[1]].get(key) != value})
        else:
            servers[keys[1]] = entry
    except ValueError as error:
        raise DaypackError(f"Cannot edit {settings.path}: {error}.") from None
    return document.as_string()


def _checked(settings: Settings, text: str, keys: Sequence[str], entry: SettingsTable | None) -> str:
    if not _holds(settings, text, keys, entry):
        raise DaypackError(f"Cannot edit {settings.path} without changing its other settings.")
    return text


def _holds(settings: Settings, text: str, keys: Sequence[str], entry: SettingsTable | None) -> bool:
    try:
        values = _load(settings.path, text)
    except ValueError:
        return False
    return lookup(values, keys) == entry and _others(values, keys) == _others(settings.values, keys)


def _others(values: SettingsTable, keys: Sequence[str]) -> SettingsTable:
    """Everything but the entry, and but the tables that hold nothing else."""
    rest = {key: value for key, value in values.items() if key != keys[0]}
    inner = _others(values.get(keys[0], {}), keys[1:]) if keys[1:] else {}
    return rest | {keys[0]: inner} if inner else rest


def _difference(old: str, new: str) -> tuple[str, str, str, str]:
    """The common head, what stood between, what stands there now, and the common tail."""

    def common(a: str, b: str) -> int:
        return bisect.bisect_left(range(1, min(len(a), len(b)) + 1), True, key=lambda size: a[:size] != b[:size])

    head = common(old, new)
    tail = common(old[head:][::-1], new[head:][::-1])
    return old[:head], old[head : len(old) - tail], new[head : len(new) - tail], old[len(old) - tail :]


def _receipt_path(path: Path) -> Path:
    return state_folder() / "installs" / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}.json"


def _receipt(path: Path) -> SettingsTable:
    """Empty if it is lost: the entry can still be removed, though a table made for it stays."""
    try:
        return json.loads(_receipt_path(path).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
