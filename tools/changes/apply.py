"""Work out a file's text before and after some patches, whether or not they have been applied to it.

Invariant: nothing here touches a file. Either every hunk fits or there is no result.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .patch import Hunk, Patch


class Texts(NamedTuple):
    """A file's text on both sides of a change."""

    before: str
    after: str
    applied: bool  # whether the file already has the text `after`


class _Patched(NamedTuple):
    text: str
    matched_lines: int
    distance: int  # how many lines, in all, the hunks were found from where the diff put them

    @property
    def quality(self) -> tuple[int, int]:
        return self.matched_lines, -self.distance


def before_and_after(patches: Sequence[Patch], text: str, in_time: Callable[[], bool] = lambda: True) -> Texts | None:
    """Returns both sides of a file that now has `text`, or None if the patches fit neither way or time runs out."""
    lines = text.removesuffix("\n").split("\n") if text else []
    steps = [patch.hunks for patch in patches if patch.hunks]
    undoing_steps = [[hunk.reversed() for hunk in hunks] for hunks in reversed(steps)]
    forward = _apply(steps, lines, in_time)
    backward = _apply(undoing_steps, lines, in_time)
    if not in_time():
        return None
    # Where both fit, one side is a part of the other, and the longer match tells.
    if forward and (not backward or forward.quality >= backward.quality):
        return Texts(before=text, after=forward.text, applied=False)
    if backward:
        return Texts(before=backward.text, after=text, applied=True)
    return None


def _apply(steps: Sequence[Sequence[Hunk]], lines: list[str], in_time: Callable[[], bool]) -> _Patched | None:
    """Applies each list of hunks to the result of the one before. Spaces at the end of a line need not match."""
    matched_lines = distance = 0
    for hunks in steps:
        stripped = [line.rstrip() for line in lines]
        result: list[str] = []
        consumed = shift = 0
        for hunk in hunks:
            wanted = [line.rstrip() for line in hunk.old_lines]
            # As `patch` does, a hunk is sought as far off as the one before it was found.
            start = _find_nearest(stripped, wanted, earliest=consumed, expected=max(consumed, hunk.old_start + shift))
            if start is None or not in_time():
                return None
            result += lines[consumed:start] + hunk.new_lines
            consumed = start + len(wanted)
            shift = start - hunk.old_start
            matched_lines += len(wanted)
            distance += abs(shift)
        lines = result + lines[consumed:]
    return _Patched("".join(line + "\n" for line in lines), matched_lines, distance)


def _find_nearest(lines: list[str], wanted: list[str], earliest: int, expected: int) -> int | None:
    """Returns the index nearest to `expected`, and not before `earliest`, at which the `wanted` lines stand."""
    if lines[expected : expected + len(wanted)] == wanted:
        return expected
    # One search in the joined text is much faster than comparing lists at each line.
    text = "\n".join(["", *lines[earliest:], ""])
    needle = "\n".join(["", *wanted, ""])
    expected_offset = sum(len(line) + 1 for line in lines[earliest:expected])
    next_offset = text.find(needle, expected_offset)
    previous_offset = text.rfind(needle, 0, expected_offset + len(needle))
    starts = [earliest + text.count("\n", 0, offset) for offset in (next_offset, previous_offset) if offset >= 0]
    return min(starts, key=lambda start: abs(start - expected), default=None)
