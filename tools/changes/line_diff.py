"""Compare two lists of lines.

Invariant: every new line comes exactly once and in order, as unchanged or as added.
"""

import difflib
from collections.abc import Iterator, Sequence

from .model import Line

_MOST_STEPS = 4_000_000  # lines before times lines after, for an exact diff


def diff_lines(old: list[str], new: list[str], new_numbers: Sequence[int]) -> list[Line]:
    """Returns the diff of two lists of lines. `new_numbers` says where each new line stands in its file."""
    past_the_end = new_numbers[-1] + 1 if new_numbers else 1
    lines: list[Line] = []
    new_lines_passed = 0
    for sign, text in _signed_lines(old, new):
        number = new_numbers[new_lines_passed] if new_lines_passed < len(new_numbers) else past_the_end
        lines.append(Line(sign, number, text))
        if sign != "-":
            new_lines_passed += 1
    return lines


def _signed_lines(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Yields the sign and text of each line. What both lists start and end with is set aside first, for speed."""
    start = _common_prefix_length(old, new)
    suffix = _common_prefix_length(old[start:][::-1], new[start:][::-1])
    old_middle, new_middle = old[start : len(old) - suffix], new[start : len(new) - suffix]
    for text in new[:start]:
        yield " ", text
    if len(old_middle) * len(new_middle) > _MOST_STEPS:
        yield from _rough_diff(old_middle, new_middle)
    else:
        yield from _exact_diff(old_middle, new_middle)
    for text in new[len(new) - suffix :]:
        yield " ", text


def _common_prefix_length(one: list[str], other: list[str]) -> int:
    for index, (line, other_line) in enumerate(zip(one, other, strict=False)):
        if line != other_line:
            return index
    return min(len(one), len(other))


def _exact_diff(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    for action, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if action == "equal":
            yield from ((" ", text) for text in new[new_start:new_end])
        else:
            yield from (("-", text) for text in old[old_start:old_end])
            yield from (("+", text) for text in new[new_start:new_end])


def _rough_diff(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Counts a line as changed only if the other side does not have it anywhere."""
    in_old, in_new = set(old), set(new)
    yield from (("-", text) for text in old if text not in in_new)
    yield from ((" " if text in in_old else "+", text) for text in new)
