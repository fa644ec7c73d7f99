"""Pair the brackets of code whose comments and strings are blanked.

Invariant: any text gives a result. A bracket that is never closed ends with the one around it, or with the text.
"""

import re
from bisect import bisect_left

_OPENING = {ord(")"): ord("("), ord("]"): ord("["), ord("}"): ord("{")}
_LONGEST_SEARCH = 20_000  # bytes


class Brackets:
    """The brackets of one text, by their offsets."""

    def __init__(self, code: bytes) -> None:
        self._code = code
        self._ends: dict[int, int] = {}
        self._starts: dict[int, int] = {}
        # The offset of each bracket, and that of the innermost one that is open after it.
        self._offsets: list[int] = []
        self._open_after: list[int] = []
        stack: list[int] = []
        for found in re.finditer(rb"[][(){}]", code):
            offset, opening = found.start(), _OPENING.get(code[found.start()])
            if opening is None:
                stack.append(offset)
            while opening == ord("{") and stack and code[stack[-1]] != opening:  # a brace closes all inside it
                self._ends[stack.pop()] = offset
            if stack and code[stack[-1]] == opening:
                self._starts[offset] = stack.pop()
                self._ends[self._starts[offset]] = offset + 1
            self._offsets.append(offset)
            self._open_after.append(stack[-1] if stack else -1)

    def end(self, opening: int) -> int:
        """Return the offset just after the bracket that closes the one at an offset."""
        return self._ends.get(opening, len(self._code))

    def start(self, closing: int) -> int:
        """Return the offset of the bracket that the one at an offset closes, or its own if it closes none."""
        return self._starts.get(closing, closing)

    def around(self, offset: int) -> int:
        """Return the offset of the innermost bracket that is open at an offset, or -1."""
        before = bisect_left(self._offsets, offset)
        return self._open_after[before - 1] if before else -1

    def find(self, pattern: bytes, start: int) -> int:
        """Return where a pattern next matches outside further brackets, or else where the brackets around it close."""
        wanted = re.compile(rb"([({\[])|[)}\]]|" + pattern)
        limit = min(len(self._code), start + _LONGEST_SEARCH)
        while found := wanted.search(self._code, start, limit):
            if not found[1]:
                return found.start()
            start = self.end(found.start())
        return max(start, limit)

    def split(self, start: int, end: int) -> list[tuple[int, int]]:
        """Return the ranges between the commas of a list, leaving out empty ones."""
        parts: list[tuple[int, int]] = []
        while start < end:
            comma = min(self.find(b",", start), end)
            if self._code[start:comma].strip():
                parts.append((start, comma))
            start = comma + 1
        return parts
