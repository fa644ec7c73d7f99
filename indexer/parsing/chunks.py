"""Cut a file into the disjoint pieces that a search finds: a definition with its comment, or part of a long one."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence

from ..facts import Symbol

MAX_CODE_LINES = 30
NO_OWNER = -1  # the owner of lines that lie outside every definition
_LINE_COMMENT = re.compile(r"//|#(?![\w\[!])|--(\s|-|$)")
_BLOCK_COMMENT = re.compile(r'/\*|(?:r|@(?:module)?doc )?(?P<quotes>"""|\'\'\')')


def prose_lines(lines: Sequence[str]) -> list[bool]:
    """Tell for each line whether it is blank, a comment or a docstring, judged alike in every language."""
    prose: list[bool] = []
    closer = ""  # what will end the comment or string that is open
    block_is_prose = False
    for line in lines:
        text = line.strip()
        if closer:
            is_prose = block_is_prose
            if closer in text:
                closer = ""
        elif text and text[0] not in "/#-\"'" and '"""' not in text and "'''" not in text:  # most lines
            is_prose = False
        elif opened := _BLOCK_COMMENT.match(text):
            closer, block_is_prose = opened["quotes"] or "*/", True
            _, closed, code_after = text[opened.end() :].partition(closer)
            is_prose = not code_after
            if closed:
                closer = ""
        else:
            is_prose = not text or _LINE_COMMENT.match(text) is not None
            if not is_prose and text.count('"""') % 2 == 1:  # a long string is code, and its end opens no docstring
                closer, block_is_prose = '"""', False
        prose.append(is_prose)
    return prose


def cut_into_chunks(lines: Sequence[str], symbols: Sequence[Symbol]) -> Iterator[tuple[int, int, int]]:
    """Yield each chunk's first line, its last line, and the number of the symbol that owns it or `NO_OWNER`."""
    start = 0
    for owner, run in itertools.groupby(_owner_of_each_line(len(lines), symbols)):
        end = start + len(list(run))
        for first, last in itertools.pairwise([start, *_split_points(lines, start, end), end]):
            yield first + 1, last, owner
        start = end


def _owner_of_each_line(line_count: int, symbols: Sequence[Symbol]) -> list[int]:
    """Return the number of the innermost symbol that covers each line."""
    owners = [NO_OWNER] * line_count
    for symbol in symbols:
        # A short field or key is read as part of what holds it.
        if symbol.kind not in ("field", "key") or symbol.end - symbol.start > 3:
            start, end = symbol.comment - 1, min(symbol.end, line_count)
            owners[start:end] = [symbol.number] * (end - start)
    return owners


def _split_points(lines: Sequence[str], start: int, end: int) -> list[int]:
    """Return the positions that split `lines[start:end]` into even pieces of at most `MAX_CODE_LINES` of code."""
    if end - start <= MAX_CODE_LINES:
        return []
    code = [position for position, is_prose in enumerate(prose_lines(lines[start:end]), start) if not is_prose]
    pieces = math.ceil(len(code) / MAX_CODE_LINES)
    return [code[len(code) * piece // pieces] for piece in range(1, pieces)]
