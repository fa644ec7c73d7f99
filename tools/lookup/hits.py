"""Find the lines that match a regular expression or hold some text.

Invariant: lines are matched as they would be shown, with secrets masked, so that a search cannot guess a secret.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple, cast

from ...indexer.errors import DaypackError
from ...indexer.storage.prefilter import candidate_files
from ...indexer.text.read import decoded
from ..packing.pack import echo
from ..request import Request

_ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*\]", re.S)
FEW_FILES = 100  # reading these is quicker than asking the index which of them can match
_WORD_CHARACTERS = r"\pL\pN_"


class Hit(NamedTuple):
    path: str
    line: int
    matched: str  # the first text on the line that matches
    text: str  # the whole line


class Pattern:
    """A regular expression in the syntax of RE2, which matches in linear time, so no pattern can hang a call."""

    def __init__(self, source: str, *, any_case: bool = True, literal: bool = False) -> None:
        import re2  # pyright: ignore[reportMissingTypeStubs]

        engine = cast(Any, re2)
        options = engine.Options()
        options.case_sensitive, options.log_errors, options.never_capture = not any_case, False, True
        self.source, self.is_literal = source, literal
        expression = engine.escape(source) if literal else _ESCAPE_OR_CLASS.sub(_with_unicode_words, source)
        try:
            self._compiled = engine.compile(f"(?m){expression}".encode(), options)
        except engine.error as error:
            cause = echo(error.args[0].decode(errors="replace").replace("(?m)", ""))
            raise DaypackError(
                f"Bad pattern {echo(source)!r}: {cause}. Escape brackets with a backslash, or use text: for exact "
                "words. Look-around and back-references are not supported."
            ) from None

    def occurs_in(self, data: bytes) -> bool:
        return self._compiled.search(data) is not None

    def matching_lines(self, data: bytes) -> Iterator[tuple[int, str, str]]:
        """Yield the number of each matching line, its match and its text. Only literal text can match across lines."""
        number, position = 1, 0
        while position < len(data) and (found := self._compiled.search(data, position)):
            match_start, match_end = found.span()
            start = max(position, data.rfind(b"\n", position, match_start) + 1)
            line_end = data.find(b"\n", match_start)
            end = len(data) if line_end == -1 else line_end
            number += data.count(b"\n", position, start)
            if match_end > end and not self.is_literal:
                # Such a pattern could run to the end of the file from every line, so it now gets one line at a time.
                yield from self._line_by_line(data[start:], number)
                return
            if start < len(data):
                matched, line = data[match_start:match_end], data[start:end]
                yield number, matched.decode(errors="replace"), line.decode(errors="replace")
            number, position = number + 1, end + 1

    def _line_by_line(self, data: bytes, first_number: int) -> Iterator[tuple[int, str, str]]:
        for number, line in enumerate(data.removesuffix(b"\n").split(b"\n"), first_number):
            if found := self._compiled.search(line):
                yield number, found.group().decode(errors="replace"), line.decode(errors="replace")


def find_hits(request: Request, pattern: Pattern, paths: Iterable[str] | None = None) -> list[Hit]:
    """Search these files, or all of them, as far as the request covers them."""
    view = request.view
    hits: list[Hit] = []
    for path in sorted(_files_to_read(request, pattern, paths)):
        if view.check_deadline():
            data = decoded(path, view.data(path)).encode(errors="replace")
            if view.files[path].masked:  # masking is slow, and most files have no hit
                data = view.text(path).encode(errors="replace") if pattern.occurs_in(data) else b""
            hits += (Hit(path, *found) for found in pattern.matching_lines(data))
    return hits


def _files_to_read(request: Request, pattern: Pattern, paths: Iterable[str] | None) -> Collection[str]:
    view = request.view
    wanted = view.paths if paths is None else {path for path in paths if path in view.paths}
    if request.scope:
        wanted = set(filter(request.covers, wanted))
    if len(wanted) <= FEW_FILES:
        return wanted
    candidates = candidate_files(view, pattern.source, literal=pattern.is_literal)
    return wanted if candidates is None else [path for path in candidates if path in wanted]


def _with_unicode_words(found: re.Match[str]) -> str:
    """Let `\\w` match every letter, as it does in ripgrep. In RE2 it matches ASCII alone."""
    piece = found[0]
    if piece.startswith("["):
        return re.sub(r"\\.", lambda escape: _WORD_CHARACTERS if escape[0] == r"\w" else escape[0], piece)
    return {r"\w": f"[{_WORD_CHARACTERS}]", r"\<": r"\b", r"\>": r"\b"}.get(piece, piece)
