"""Edit a settings file in JSON that may have comments and trailing commas.

Invariant: an edit changes only the member that it names and one comma. Every other character stays.

Positions are found in the strict form of the text, where each character has the same offset as in the original.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from ...indexer.text.jsonc import parse_jsonc, to_strict_json, without_comments

COMMENTS = "comments"
LAST_COMMAS = "trailing commas"
_PUNCTUATION = re.compile(r"[\s,:]*")
_LINE_BREAK = re.compile(r"[\r\n]")
_DECODER = json.JSONDecoder()

Key = str | int  # the name of an object's member, or a position in an array


class _Member(NamedTuple):
    key: Key
    start: int
    value_start: int
    end: int


class _Container(NamedTuple):
    opening: int  # the offset of `{` or `[`
    closing: int  # the offset of `}` or `]`
    members: list[_Member]

    def find(self, key: Key) -> _Member | None:
        """Return the member with this key. Of two, it is the later one, which is what JSON readers take."""
        return next((member for member in reversed(self.members) if member.key == key), None)


def load(text: str) -> dict[str, Any]:
    """Return the top object, where an empty file counts as `{}`. Raises ValueError if there is none."""
    settings = parse_jsonc(text)
    if not isinstance(settings, dict):
        raise ValueError("it is not a JSON object")
    return cast("dict[str, Any]", settings)


def liberties(text: str) -> set[str]:
    """Return the names of what the text has and strict JSON forbids."""
    found: set[str] = set()
    uncommented = without_comments(text)
    if uncommented != text:
        found.add(COMMENTS)
    if to_strict_json(text) != uncommented:
        found.add(LAST_COMMAS)
    return found


def comment_length(text: str) -> int:
    """Count the characters of the text's comments, apart from spaces."""
    return sum(1 for written, blanked in zip(text, without_comments(text), strict=True) if written != blanked)


def put(text: str, keys: Sequence[Key], value: object) -> str:
    """Set the member at `keys`, in the file's own indentation, and add the objects and arrays that lead to it.

    A position past the end of an array appends to it.
    """
    if not to_strict_json(text).strip():
        text += "\n{}\n" if text.strip() else "{}\n"
    strict = to_strict_json(text)
    parent, (key, *inner_keys) = _deepest_container(strict, keys)
    for inner_key in reversed(inner_keys):
        value = [value] if isinstance(inner_key, int) else {inner_key: value}

    step = _indentation_step(strict)
    if parent.members:
        indent = _indentation_at(strict, parent.members[-1].start)
    else:
        indent = _indentation_at(strict, parent.opening) + step
    is_one_line = bool(parent.members) and not _LINE_BREAK.search(text, parent.opening, parent.closing)
    written = json.dumps(value, indent=None if is_one_line else step, ensure_ascii=False).replace("\n", "\n" + indent)

    if old := parent.find(key):
        return text[: old.value_start] + written + text[old.end :]
    separator = " " if is_one_line else "\n" + indent
    label = "" if isinstance(key, int) else f"{json.dumps(key)}: "
    return _append(text, strict, parent, separator + label + written)


def drop(text: str, keys: Sequence[Key]) -> str:
    """Remove the member at `keys`. An object's member is removed as often as it is there."""
    while True:
        parent, remaining_keys = _deepest_container(to_strict_json(text), keys)
        member = parent.find(remaining_keys[0])
        if member is None:
            return text
        text = _remove(text, parent, member)
        if isinstance(member.key, int):
            return text


def _append(text: str, strict: str, parent: _Container, member: str) -> str:
    """Insert a member's text at the end of an object, after any comment that stands there."""
    at = len(text[: parent.closing].rstrip("\r\n\t "))
    if line_break := _LINE_BREAK.search(text, at, parent.closing):
        at = line_break.start()
    elif not parent.members:
        member += "\n" + _indentation_at(strict, parent.opening)
    if not parent.members:
        return text[:at] + member + text[at:]
    last_end = parent.members[-1].end
    has_trailing_comma = "," in without_comments(text[last_end : parent.closing])
    if has_trailing_comma:
        return text[:at] + member + "," + text[at:]
    return text[:last_end] + "," + text[last_end:at] + member + text[at:]


def _remove(text: str, parent: _Container, member: _Member) -> str:
    """Cut out a member, the space before it, and the comma after it or else the one before it."""
    start = len(text[: member.start].rstrip())
    starts_its_line = _LINE_BREAK.search(text, start, member.start)
    ends_its_line = re.match(r",?[ \t]*[\r\n]", text[member.end :])
    if starts_its_line and not ends_its_line:
        start = member.start  # the line break stays, since it may be what ends a comment
    uncommented = without_comments(text)
    if (comma := uncommented.find(",", member.end, parent.closing)) >= 0:
        return text[:start] + text[member.end : comma] + text[comma + 1 :]
    if (comma := uncommented.rfind(",", parent.opening, member.start)) >= 0:
        return text[:comma] + text[comma + 1 : start] + text[member.end :]
    return text[:start] + text[member.end :]


def _deepest_container(strict: str, keys: Sequence[Key]) -> tuple[_Container, Sequence[Key]]:
    """Follow all keys but the last as far as they exist. Return the object reached and the keys that remain."""
    current = _read_container(strict, strict.index("{"))
    while len(keys) > 1 and (member := current.find(keys[0])):
        current = _read_container(strict, member.value_start)
        keys = keys[1:]
    return current, keys


def _read_container(strict: str, opening: int) -> _Container:
    members: list[_Member] = []
    at = _skip_punctuation(strict, opening + 1)
    while strict[at] not in "}]":
        key, key_end = _DECODER.raw_decode(strict, at) if strict[opening] == "{" else (len(members), at)
        value_start = _skip_punctuation(strict, key_end)
        _, end = _DECODER.raw_decode(strict, value_start)
        members.append(_Member(key, at, value_start, end))
        at = _skip_punctuation(strict, end)
    return _Container(opening, at, members)


def _skip_punctuation(strict: str, at: int) -> int:
    found = _PUNCTUATION.match(strict, at)
    return found.end() if found else at


def _indentation_step(strict: str) -> str:
    """Return the indentation of the file's first indented key, or two spaces if it has none."""
    found = re.search(r'[\r\n]([ \t]+)"', strict)
    return found[1] if found else "  "


def _indentation_at(strict: str, at: int) -> str:
    line_start = max(strict.rfind("\n", 0, at), strict.rfind("\r", 0, at)) + 1
    line = strict[line_start:at]
    return line.removesuffix(line.lstrip())
