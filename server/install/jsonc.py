"""Read and edit JSON that has comments and trailing commas.

Invariant: an edit changes only the member that it names and one comma. Every other character stays.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

COMMENTS, LAST_COMMAS = "comments", "trailing commas"
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_STRING_OR_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*+[}\]])", re.DOTALL)
_PUNCTUATION = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str
    start: int
    value: int
    end: int


def load(text: str) -> dict[str, Any]:
    """The top object; an empty file counts as `{}`. Raises ValueError."""
    plain = _plain(text)
    settings = json.loads(plain if plain.strip() else "{}")
    if not isinstance(settings, dict):
        raise ValueError("it is not a JSON object")
    return cast("dict[str, Any]", settings)


def liberties(text: str) -> set[str]:
    """What the text has that strict JSON forbids."""
    bare = _uncommented(text)
    return {name for name, found in ((COMMENTS, bare != text), (LAST_COMMAS, _plain(text) != bare)) if found}


def put(text: str, keys: Sequence[str], value: object) -> str:
    """Set the member at `keys`, in the file's own indentation, adding the objects that lead to it."""
    if not _plain(text).strip():
        text += "\n{}\n" if text.strip() else "{}\n"
    plain = _plain(text)
    opening, members, closing, missing = _descend(plain, keys)
    for key in reversed(missing[1:]):
        value = {key: value}
    unit = found[1] if (found := re.search(r'[\r\n]([ \t]+)"', plain)) else "  "
    inner = _indent(plain, members[-1].start) if members else _indent(plain, opening) + unit
    one_line = bool(members) and not re.search(r"[\r\n]", text[opening:closing])
    shown = json.dumps(value, indent=None if one_line else unit, ensure_ascii=False).replace("\n", "\n" + inner)
    if not missing:
        old = _last(members, keys[-1])
        return text[: old.value] + shown + text[old.end :]
    added = f"{' ' if one_line else chr(10) + inner}{json.dumps(missing[0])}: {shown}"
    at = len(text[:closing].rstrip("\r\n\t "))
    if line_end := re.search(r"[\r\n]", text[at:closing]):
        at += line_end.start()
    elif not members:
        added += "\n" + _indent(plain, opening)
    if not members:
        return text[:at] + added + text[at:]
    end = members[-1].end
    if "," in _uncommented(text[end:closing]):
        return text[:at] + added + "," + text[at:]
    return text[:end] + "," + text[end:at] + added + text[at:]


def drop(text: str, keys: Sequence[str]) -> str:
    """Remove the member at `keys`, as often as it is there."""
    while True:
        opening, members, closing, missing = _descend(_plain(text), keys)
        if missing:
            return text
        old, bare = _last(members, keys[-1]), _uncommented(text)
        start = len(text[: old.start].rstrip())
        if not re.match(r",?[ \t]*[\r\n]", text[old.end :]) and re.search(r"[\r\n]", text[start : old.start]):
            start = old.start  # the line break may be what ends a comment
        if (comma := bare.find(",", old.end, closing)) >= 0:
            text = text[:start] + text[old.end : comma] + text[comma + 1 :]
        elif (comma := bare.rfind(",", opening, old.start)) >= 0:
            text = text[:comma] + text[comma + 1 : start] + text[old.end :]
        else:
            text = text[:start] + text[old.end :]


def _descend(plain: str, keys: Sequence[str]) -> tuple[int, list[_Member], int, Sequence[str]]:
    """The deepest object on the way to `keys`: its braces' positions, its members, and the keys not found."""
    opening = plain.index("{")
    while True:
        members: list[_Member] = []
        at = _skip(plain, opening + 1)
        while plain[at] != "}":
            key, after = _DECODER.raw_decode(plain, at)
            value = _skip(plain, after)
            members.append(_Member(key, at, value, _DECODER.raw_decode(plain, value)[1]))
            at = _skip(plain, members[-1].end)
        if all(member.key != keys[0] for member in members):
            return opening, members, at, keys
        if len(keys) == 1:
            return opening, members, at, ()
        opening, keys = _last(members, keys[0]).value, keys[1:]


def _last(members: list[_Member], key: str) -> _Member:
    """Of two members with one name, every JSON reader takes the later."""
    return [member for member in members if member.key == key][-1]


def _skip(plain: str, at: int) -> int:
    return found.end() if (found := _PUNCTUATION.match(plain, at)) else at


def _indent(plain: str, at: int) -> str:
    line = plain[max(plain.rfind("\n", 0, at), plain.rfind("\r", 0, at)) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _plain(text: str) -> str:
    """Strict JSON with every character at its old position."""
    return _STRING_OR_LAST_COMMA.sub(_blank, _uncommented(text))


def _uncommented(text: str) -> str:
    return _STRING_OR_COMMENT.sub(_blank, text)


def _blank(match: re.Match[str]) -> str:
    kept = match[0].startswith('"') or (match[0].startswith("/*") and not match[0].endswith("*/", 2))
    return match[0] if kept else re.sub(r"[^\r\n]", " ", match[0])
