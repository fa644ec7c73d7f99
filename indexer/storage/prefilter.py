"""Narrow a search to the files that hold the runs of letters without which its pattern cannot match.

Invariant: no file with a match is left out. Syntax that is not understood here narrows nothing.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from .identifiers import EDGE, Identifiers
from .view import View

_TOKEN = re.compile(
    r"""(?P<flags> \(\?[a-zA-Z-]*\) )
    | (?P<open> \( (?:\?[a-zA-Z-]*: | \?P?<\w+>)? )
    | (?P<repeat> [*+?] | \{\d*,?\d*\} )
    | (?P<wildcard> [.^$\]] | \\[wWdDSbBAz<>] | \[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]\\])*\] )
    | (?P<space> \\[snt] )
    | (?P<unknown> \\[a-zA-Z0-9] )
    | (?P<close> \) ) | (?P<bar> \| ) | \\?(?P<literal> . )""",
    re.X | re.S,
)
_ANYTHING = "\0"  # in a run of text, it stands for what is not known
_FRAGMENT = re.compile(r"(?=(\n?(?<!\w)\w+\n?))", re.A)
_SHORTEST_FRAGMENT = 3  # characters, edges included
_MOST_LOOK_UPS = 4  # for one alternative
_FEW_FILES = 10  # reading these is cheaper than another look-up
_DEEPEST = 20


class _Alternative(NamedTuple):
    """One way to match. A file must have all its fragments, and one alternative of each of its groups."""

    fragments: list[str]
    groups: list[list["_Alternative"]]


def candidate_files(view: View, source: str, *, literal: bool) -> set[str] | None:
    """Return the files that can match a valid RE2 pattern or hold a literal text, or None if any can."""
    if literal:
        alternatives = [_Alternative(_fragments("".join(map(_as_known, source))), [])]
    else:
        tokens = [token for token in _TOKEN.finditer(source) if token.lastgroup != "flags"]
        if any(token.lastgroup == "unknown" for token in tokens) or source.count("(") > _DEEPEST:
            return None
        alternatives = _alternatives(iter(tokens))
    identifiers = view.identifiers()
    found = _files_of_any(identifiers, alternatives)
    if found is None:
        return None
    paths = {view.by_id[file].path for file in found if file in view.by_id} | identifiers.changed_files(view.table)
    test = functools.partial(_has_any, alternatives)
    return paths | {path for path in view.notes if path in view.files and view.may_hold(path, test)}


def _has_any(alternatives: list[_Alternative], words: bytes) -> bool:
    """Tell whether a file's words are enough for one of the alternatives."""
    return any(
        all(fragment.encode() in words for fragment in fragments) and all(_has_any(group, words) for group in groups)
        for fragments, groups in alternatives
    )


def _alternatives(tokens: Iterator[re.Match[str]]) -> list[_Alternative]:
    """Read tokens up to the end of the pattern or of the current group."""
    branches: list[list[str | list[_Alternative]]] = [[]]  # each is a row of characters and groups
    for token in tokens:
        row = branches[-1]
        match token.lastgroup:
            case "close":
                break
            case "bar":
                branches.append([])
            case "open":
                row.append(_alternatives(tokens))
            case "repeat":
                row[-1:] = [_ANYTHING]
            case "literal":
                row.append(_as_known(token["literal"]))
            case "space":
                row.append(EDGE)
            case _:
                row.append(_ANYTHING)
    return [
        _Alternative(
            fragments=_fragments("".join(part if isinstance(part, str) else _ANYTHING for part in row)),
            groups=[part for part in row if not isinstance(part, str)],
        )
        for row in branches
    ]


def _as_known(character: str) -> str:
    """Return what a literal character says about the identifiers around it."""
    if not character.isascii():
        return _ANYTHING
    return character.lower() if character.isalnum() or character == "_" else EDGE


def _fragments(run: str) -> list[str]:
    """Return the most telling parts of identifiers in a run of text, the longest first."""
    found = {fragment for fragment in _FRAGMENT.findall(run) if len(fragment) >= _SHORTEST_FRAGMENT}
    longest = [fragment for fragment in found if EDGE + fragment not in found]
    return sorted(longest, key=lambda fragment: (-len(fragment), fragment))[:_MOST_LOOK_UPS]


def _files_of_any(identifiers: Identifiers, alternatives: list[_Alternative]) -> set[int] | None:
    found: set[int] = set()
    for alternative in alternatives:
        files = _files_of(identifiers, alternative)
        if files is None:
            return None
        found |= files
    return found


def _files_of(identifiers: Identifiers, alternative: _Alternative) -> set[int] | None:
    found: set[int] | None = None
    for need in (*alternative.fragments, *alternative.groups):
        files = identifiers.files_with(need) if isinstance(need, str) else _files_of_any(identifiers, need)
        if files is not None:
            found = files if found is None else found & files
            if len(found) <= _FEW_FILES:
                break
    return found
