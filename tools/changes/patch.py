"""Read unified diff text, and find a file's text before and after it.

Invariant: nothing here touches a file. Text that is no diff is refused with the line at fault, never half read.
"""

import codecs
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...indexer.errors import DaypackError

MAX_DIFF = 20_000_000  # characters
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_QUOTED = r'"(?:[^"\\]|\\[0-3][0-7][0-7]|\\[abtnvfr"\\])*"'
_REMEDY = "Give the unedited output of `git diff` or `diff -u`."


class Hunk(NamedTuple):
    starts: tuple[int, int]  # the index of its first line, before and after
    sides: tuple[list[str], list[str]]


@dataclass
class Patch:
    old: str | None  # as the diff names it; None if the file is new
    new: str | None
    hunks: list[Hunk] = field(default_factory=list[Hunk])
    binary: bool = False
    copied: bool = False


def parse(text: str) -> list[Patch]:
    """Text around the patches, such as a commit message, is passed over."""
    if len(text) > MAX_DIFF:
        raise DaypackError(f"The diff has over {MAX_DIFF:,} characters. Give a part of it, or `base` and `head`.")
    if re.search(r"^\x1b\[[\d;]*m@@ ", text, re.M):
        text = _COLOUR.sub("", text)
    lines = re.split(r"\r{0,2}\n", text.removeprefix("\ufeff").rstrip("\r\n"))
    patches: list[Patch] = []
    at, in_header = 0, False
    while at < len(lines):
        line, at = lines[at], at + 1
        if line.startswith("diff --git "):
            patches.append(Patch(*_git_names(line[11:].rstrip())))
            in_header = True
        elif line.startswith("--- ") and "".join(lines[at : at + 1]).startswith("+++ "):
            if not in_header:
                patches.append(Patch(None, None))
            patches[-1].old, patches[-1].new = _name(line[4:]), _name(lines[at][4:])
            at, in_header = at + 1, False
        elif line.startswith(("@@@ -", "diff --cc ")):
            raise DaypackError("This is the combined diff of a merge. Give `git diff MERGE^ MERGE` instead.")
        elif line.startswith("@@") and patches:
            hunk, at = _hunk(lines, at)
            patches[-1].hunks.append(hunk)
        elif in_header:
            _read_header(patches[-1], line)
    patches = [patch for patch in patches if patch.old or patch.new]
    if not patches and text.strip():
        raise DaypackError(f"The diff does not parse: it has no `--- OLD` and `+++ NEW` lines. {_REMEDY}")
    return patches


def _read_header(patch: Patch, line: str) -> None:
    if line.startswith("new file mode"):
        patch.old = None
    elif line.startswith("deleted file mode"):
        patch.new = None
    elif line.startswith(("Binary files ", "GIT binary patch")):
        patch.binary = True
    elif found := re.match(r"(rename|copy) (from|to) (.+)", line):
        name, patch.copied = _name(found[3]), found[1] == "copy"
        patch.old, patch.new = (f"a/{name}", patch.new) if found[2] == "from" else (patch.old, f"b/{name}")


def _git_names(text: str) -> tuple[str | None, str | None]:
    """Right if both name the same file. If they do not, later lines name them again."""
    return _name(text[: len(text) // 2]), _name(text[len(text) // 2 + 1 :])


def _name(text: str) -> str | None:
    if quoted := re.match(_QUOTED, text):
        escaped = quoted[0][1:-1].encode(errors="replace")
        return codecs.decode(escaped, "unicode_escape").encode("latin-1").decode(errors="replace") or None
    name, _, time = (text if "\t" in text else text.rstrip()).partition("\t")
    # `diff -N` dates a missing file to the epoch, in local time.
    return None if name.strip() in ("/dev/null", "") or time.startswith(("1970-01-01 ", "1969-12-31 ")) else name


def _hunk(lines: Sequence[str], at: int) -> tuple[Hunk, int]:
    """`at` is the index of the line after the `@@` line, and so that line's number."""
    header, fault = _HUNK.match(lines[at - 1]), f"The diff does not parse: the hunk at line {at}"
    if not header:
        raise DaypackError(f"{fault} has no line numbers. {_REMEDY}")
    counts = int(header[2] or 1), int(header[4] or 1)
    old: list[str] = []
    new: list[str] = []
    while at < len(lines) and (len(old), len(new)) != counts and lines[at][:1] in " +-\\":
        sign, line = lines[at][:1], lines[at][1:].removeprefix("\ufeff")
        old += [line] * (sign in " -")
        new += [line] * (sign in " +")
        at += 1
    following = "".join(lines[at : at + 1])
    overruns = following.startswith(("+", "-")) and not following.startswith("--")
    # Trimming the text takes away blank context lines at its end.
    trimmed = at == len(lines) and 0 < counts[0] - len(old) == counts[1] - len(new) <= 3
    if overruns or not (trimmed or (len(old), len(new)) == counts):
        raise DaypackError(f"{fault} does not have the number of lines that it announces. {_REMEDY}")
    return Hunk((int(header[1]) - bool(counts[0]), int(header[3]) - bool(counts[1])), (old, new)), at


def before_and_after(
    patches: Sequence[Patch], text: str, in_time: Callable[[], bool] = lambda: True
) -> tuple[str, str, bool] | None:
    """Both sides of a file that now has `text`, and whether the patches are applied. None if neither fits in time."""
    lines = text.removesuffix("\n").split("\n") if text else []
    forward, backward = _apply(patches, lines, 0, in_time), _apply(patches[::-1], lines, 1, in_time)
    if not in_time():
        return None
    # Where both fit, one side is a part of the other, and the longer match tells.
    if forward and (not backward or forward[1] >= backward[1]):
        return text, forward[0], False
    return (backward[0], text, True) if backward else None


def _apply(
    patches: Sequence[Patch], lines: list[str], side: int, in_time: Callable[[], bool]
) -> tuple[str, tuple[int, int]] | None:
    """Replaces one side of each hunk by the other. With the text comes how well it fitted."""
    matched = moved = 0
    for patch in (patch for patch in patches if patch.hunks):
        bare, done, shift = [line.rstrip() for line in lines], 0, 0
        result: list[str] = []
        for hunk in patch.hunks:
            # As `patch` does, a hunk is sought as far off as the one before it was found.
            wanted, start = [line.rstrip() for line in hunk.sides[side]], max(done, hunk.starts[side] + shift)
            at = start if bare[start : start + len(wanted)] == wanted else _nearest(bare, wanted, done, start)
            if at is None or not in_time():
                return None
            result += lines[done:at] + hunk.sides[1 - side]
            done, shift = at + len(wanted), at - hunk.starts[side]
            matched, moved = matched + len(wanted), moved + abs(shift)
        lines = result + lines[done:]
    return "".join(line + "\n" for line in lines), (matched, -moved)


def _nearest(lines: list[str], wanted: list[str], first: int, start: int) -> int | None:
    text, needle = ("\n".join(["", *part, ""]) for part in (lines[first:], wanted))
    middle = sum(len(line) + 1 for line in lines[first:start])
    found = text.find(needle, middle), text.rfind(needle, 0, middle + len(needle))
    places = [first + text.count("\n", 0, offset) for offset in found if offset >= 0]
    return min(places, key=lambda place: abs(place - start), default=None)
