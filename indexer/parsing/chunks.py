"""Cut a file into the disjoint pieces that a search finds: a definition with its comment, or part of a long one."""

import itertools
import re
from collections.abc import Iterator, Sequence

from ..facts import Symbol

MAX_CODE_LINES = 30
_LINE_COMMENT = re.compile(r"//|#(?![\w\[!])|--(\s|-|$)")
_BLOCK_COMMENT = re.compile(r'(/\*)|(?:r|@(?:module)?doc )?("""|\'\'\')')


def prose_lines(lines: Sequence[str]) -> list[bool]:
    """Which lines of source are blank, a comment or a docstring. Judged by their look, alike in every language."""
    prose: list[bool] = []
    closer, hidden = "", False
    for line in lines:
        text = line.strip()
        if closer:
            prose.append(hidden)
            closer = "" if closer in text else closer
        elif text and text[0] not in "/#-\"'" and '"""' not in text and "'''" not in text:  # most lines
            prose.append(False)
        elif opened := _BLOCK_COMMENT.match(text):
            closer, hidden = opened[2] or "*/", True
            _, closed, rest = text[opened.end() :].partition(closer)
            prose.append(not rest)
            closer = "" if closed else closer
        else:
            prose.append(not text or _LINE_COMMENT.match(text) is not None)
            if not prose[-1] and text.count('"""') % 2:  # a long string is code, and its end opens no docstring
                closer, hidden = '"""', False
    return prose


def cut(lines: Sequence[str], symbols: Sequence[Symbol]) -> Iterator[tuple[int, int, int]]:
    """First line, last line and the number of the definition that owns them, or -1."""
    owners = [-1] * len(lines)
    for symbol in symbols:
        # A short field or key is read as part of what holds it.
        if symbol.kind not in ("field", "key") or symbol.end - symbol.start > 3:
            end = min(symbol.end, len(lines))
            owners[symbol.comment - 1 : end] = [symbol.number] * (end - symbol.comment + 1)
    end = 0
    for owner, run in itertools.groupby(owners):
        start, end = end, end + len(list(run))
        edges = [start, end]
        if end - start > MAX_CODE_LINES:
            code = [at for at, prose in enumerate(prose_lines(lines[start:end]), start) if not prose]
            pieces = -(-len(code) // MAX_CODE_LINES)
            edges[1:1] = [code[len(code) * piece // pieces] for piece in range(1, pieces)]
        for first, last in itertools.pairwise(edges):
            yield first + 1, last, owner
