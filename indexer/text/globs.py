"""Match paths against files, folders and globs. Besides gitignore's, this is daypack's only glob dialect.

- `*`, `?` and `[a-z]` match within one name, and `**` matches any number of folders.
- `{a,b}` gives alternatives, and so does a comma between whole patterns.
- A pattern with a `*` and no `/`, such as `*.sql`, matches in every folder.
- A name also matches itself literally, so `pages/[id].tsx` needs no escaping.

Invariant: a pattern that covers a folder covers everything below it, and no pattern is invalid.

wcmatch is not used: importing it would add about 15 ms to every command, and it reads `[id].tsx` only as a glob.
"""

import functools
import re
from fnmatch import fnmatchcase
from typing import NamedTuple

_MAX_ALTERNATIVES = 64
_INNERMOST_BRACES = re.compile(r"\{([^{},]*+,[^{}]*)\}")
_WILDCARD = re.compile(r"[*?\[]")


class _Glob(NamedTuple):
    prefix: str  # the text before the first wildcard, which rules out most paths cheaply
    segments: list[str]


def normalize(pattern: str) -> str:
    """Return a pattern or path with forward slashes, and with no `./` or slash at its ends."""
    return pattern.strip().replace("\\", "/").removeprefix("./").strip("/")


def covers(pattern: str, path: str) -> bool:
    """Return whether the pattern matches the path or one of the folders that hold it."""
    return any(
        path.startswith(glob.prefix) and _matches_start(glob.segments, path.split("/")) for glob in _compile(pattern)
    )


def matches_name(segment: str, name: str) -> bool:
    """Return whether one segment of a pattern, the text between two slashes, matches a file's or folder's name."""
    return segment == name or fnmatchcase(name, segment)


@functools.lru_cache(maxsize=4096)
def _compile(pattern: str) -> list[_Glob]:
    """Return one glob for each alternative of a pattern such as `a/**,b/*.{js,ts}`."""
    alternatives = [part for expanded in _expand_braces(pattern) for part in expanded.split(",") if part.strip()]
    globs: list[_Glob] = []
    for text in map(normalize, alternatives):
        if text in ("", "."):
            text = "**"
        elif "*" in text and "/" not in text:
            text = f"**/{text}"
        globs.append(_Glob(prefix=_WILDCARD.split(text)[0].rstrip("/"), segments=text.split("/")))
    return globs


def _expand_braces(pattern: str) -> list[str]:
    patterns = [pattern]
    while len(patterns) < _MAX_ALTERNATIVES and (braces := _INNERMOST_BRACES.search(patterns[0])):
        first = patterns.pop(0)
        before, after = first[: braces.start()], first[braces.end() :]
        patterns.extend(before + choice + after for choice in braces[1].split(","))
    return patterns


def _matches_start(segments: list[str], names: list[str]) -> bool:
    """Return whether the segments match the first names of a path."""
    positions = {0}  # how many names the segments so far can have matched
    for segment in segments:
        if segment == "**":
            positions = set(range(min(positions), len(names) + 1))
        else:
            positions = {at + 1 for at in positions if at < len(names) and matches_name(segment, names[at])}
        if not positions:
            return False
    return True
