"""Read unified diff text into one patch for each file.

Invariant: nothing here touches a file. Text that is no diff is refused with the line at fault, never half read.
"""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...indexer.errors import DaypackError

MAX_DIFF = 20_000_000  # characters
_HUNK_HEADER = re.compile(
    r"@@ -(?P<old_start>\d{1,9})(?:,(?P<old_count>\d{1,9}))? \+(?P<new_start>\d{1,9})(?:,(?P<new_count>\d{1,9}))? @@"
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_COLOURED_HUNK_HEADER = re.compile(r"^\x1b\[[\d;]*m@@ ", re.M)
_QUOTED_NAME = re.compile(r'"(?:[^"\\]|\\[0-3][0-7][0-7]|\\[abtnvfr"\\])*"')
_RENAME_OR_COPY = re.compile(r"(?P<action>rename|copy) (?P<direction>from|to) (?P<name>.+)")
_BYTE_ORDER_MARK = "\ufeff"
_CONTEXT_SIGNS = (" ", "")  # editors strip the space from a blank context line
_MOST_TRIMMED_LINES = 3
_REMEDY = "Give the unedited output of `git diff` or `diff -u`."


class Hunk(NamedTuple):
    """A run of lines and what replaces it, both with their context lines. The starts count from 0."""

    old_start: int
    new_start: int
    old_lines: list[str]
    new_lines: list[str]

    def reversed(self) -> "Hunk":
        """Returns the hunk that undoes this one."""
        return Hunk(
            old_start=self.new_start, new_start=self.old_start, old_lines=self.new_lines, new_lines=self.old_lines
        )


@dataclass
class Patch:
    """What a diff says about one file."""

    old: str | None  # as the diff names it; None if the file is new
    new: str | None  # None if the file is deleted
    hunks: list[Hunk] = field(default_factory=list[Hunk])
    binary: bool = False
    copied: bool = False
    renamed: bool = False  # as git says; two names alone may be two copies of one file


def parse(text: str) -> list[Patch]:
    """Returns the patches in a diff. Text around them, such as a commit message, is passed over."""
    if len(text) > MAX_DIFF:
        raise DaypackError(f"The diff has over {MAX_DIFF:,} characters. Give a part of it, or `base` and `head`.")
    if _COLOURED_HUNK_HEADER.search(text):
        text = _COLOUR.sub("", text)
    lines = re.split(r"\r{0,2}\n", text.removeprefix(_BYTE_ORDER_MARK).rstrip("\r\n"))
    patches = [patch for patch in _read_patches(lines) if patch.old or patch.new]
    if not patches and text.strip():
        raise DaypackError(f"The diff does not parse: it has no `--- OLD` and `+++ NEW` lines. {_REMEDY}")
    return patches


def _read_patches(lines: Sequence[str]) -> list[Patch]:
    patches: list[Patch] = []
    in_git_header = False  # true from a `diff --git` line until its `---` and `+++` lines
    index = 0
    while index < len(lines):
        line = lines[index]
        next_index = index + 1
        if line.startswith("diff --git "):
            patches.append(_patch_named_by_git(line.removeprefix("diff --git ").rstrip()))
            in_git_header = True
        elif line.startswith("--- ") and _line_at(lines, index + 1).startswith("+++ "):
            if not in_git_header:
                patches.append(Patch(old=None, new=None))
            patches[-1].old = _file_name(line.removeprefix("--- "))
            patches[-1].new = _file_name(lines[index + 1].removeprefix("+++ "))
            in_git_header = False
            next_index = index + 2
        elif line.startswith(("@@@ -", "diff --cc ")):
            raise DaypackError("This is the combined diff of a merge. Give `git diff MERGE^ MERGE` instead.")
        elif line.startswith("@@") and patches:
            hunk, next_index = _read_hunk(lines, index)
            patches[-1].hunks.append(hunk)
        elif in_git_header:
            _read_git_header_line(patches[-1], line)
        index = next_index
    return patches


def _line_at(lines: Sequence[str], index: int) -> str:
    return lines[index] if index < len(lines) else ""


def _read_git_header_line(patch: Patch, line: str) -> None:
    if line.startswith("new file mode"):
        patch.old = None
    elif line.startswith("deleted file mode"):
        patch.new = None
    elif line.startswith(("Binary files ", "GIT binary patch")):
        patch.binary = True
    elif found := _RENAME_OR_COPY.match(line):
        patch.copied = found["action"] == "copy"
        patch.renamed = not patch.copied
        name = _file_name(found["name"])
        if found["direction"] == "from":
            patch.old = f"a/{name}"
        else:
            patch.new = f"b/{name}"


def _patch_named_by_git(names: str) -> Patch:
    """Starts a patch from the two names on a `diff --git` line.

    Names may hold spaces, so the text is cut in the middle. That is right if both name the same file, and if they do
    not, later lines name them again.
    """
    middle = len(names) // 2
    return Patch(old=_file_name(names[:middle]), new=_file_name(names[middle + 1 :]))


def _file_name(text: str) -> str | None:
    """Returns a header's file name without its quotes or date, or None if the header says that there is no file."""
    if quoted := _QUOTED_NAME.match(text):
        escaped = quoted.group()[1:-1].encode(errors="replace")
        # Git escapes each byte of a UTF-8 name on its own.
        raw_bytes = codecs.decode(escaped, "unicode_escape").encode("latin-1")
        return raw_bytes.decode(errors="replace") or None
    if "\t" not in text:
        text = text.rstrip()
    name, _, date = text.partition("\t")
    # `diff -N` dates a missing file to the epoch, in local time.
    is_missing = name.strip() in ("/dev/null", "") or date.startswith(("1970-01-01 ", "1969-12-31 "))
    return None if is_missing else name


def _read_hunk(lines: Sequence[str], header_index: int) -> tuple[Hunk, int]:
    """Returns the hunk that opens with the `@@` line at `header_index`, and the index of the line after the hunk."""
    fault = f"The diff does not parse: the hunk at line {header_index + 1}"
    header = _HUNK_HEADER.match(lines[header_index])
    if not header:
        raise DaypackError(f"{fault} has no line numbers. {_REMEDY}")
    old_count, new_count = int(header["old_count"] or 1), int(header["new_count"] or 1)
    old_lines: list[str] = []
    new_lines: list[str] = []
    index = header_index + 1
    while index < len(lines) and (len(old_lines) != old_count or len(new_lines) != new_count):
        sign, text = lines[index][:1], lines[index][1:].removeprefix(_BYTE_ORDER_MARK)
        if sign in _CONTEXT_SIGNS:
            old_lines.append(text)
            new_lines.append(text)
        elif sign == "-":
            old_lines.append(text)
        elif sign == "+":
            new_lines.append(text)
        elif sign != "\\":  # `\ No newline at end of file`
            break
        index += 1

    following = _line_at(lines, index)
    has_extra_lines = following.startswith(("+", "-")) and not following.startswith("--")
    old_missing, new_missing = old_count - len(old_lines), new_count - len(new_lines)
    is_complete = old_missing == new_missing == 0
    # Trimming the text takes away blank context lines at its end.
    was_trimmed = index == len(lines) and 0 < old_missing == new_missing <= _MOST_TRIMMED_LINES
    if has_extra_lines or not (is_complete or was_trimmed):
        raise DaypackError(f"{fault} does not have the number of lines that it announces. {_REMEDY}")
    old_start = _start_index(int(header["old_start"]), old_count)
    new_start = _start_index(int(header["new_start"]), new_count)
    return Hunk(old_start, new_start, old_lines, new_lines), index


def _start_index(line_number: int, count: int) -> int:
    """Turns a hunk's line number into an index. A side with no lines gives the number of the line before it."""
    return line_number - 1 if count else line_number
