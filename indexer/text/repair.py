"""Repair the brackets of half-written code, so that the parser does not lose the definitions after the damage.

Invariant: no offset and no line end moves; bytes are only overwritten, or added at the end.
"""

import re
from typing import NamedTuple

_CLOSERS = {ord("("): b")", ord("["): b"]", ord("{"): b"}"}
_STRINGS = rb'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|`[^`]*`|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'(?!\w)'''
# A closer, a brace on its own line or a `case` may stand as far left as the line that opened the block.
_MAY_BE_LEVEL = re.compile(rb"[]){}]|case\b|default\b|\w+:\s")
_CONTINUATION = re.compile(rb"(throws|extends|implements|where|new)\b|[-.?:&|+=]")
_ERASED = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class _OpenBracket(NamedTuple):
    bracket: int
    statement: int  # the offset of the statement that opens it
    indent: int  # of that statement
    margin: int  # the indentation of its own line


def blank(source: bytes | bytearray) -> bytes:
    """Return the source with every byte but the line ends replaced by a space."""
    return bytes(source.translate(_ERASED))


def line_at(source: bytes | bytearray, offset: int) -> slice:
    """Return the range of the line that holds an offset, without its line end."""
    end = source.find(b"\n", offset)
    return slice(source.rfind(b"\n", 0, offset) + 1, len(source) if end < 0 else end)


def without_statement(source: bytes, offset: int) -> bytes:
    """Return the source with the line at an offset blanked, along with the deeper lines after it."""
    start = source.rfind(b"\n", 0, offset) + 1
    block = re.compile(rb"([ \t]*+).*(?:\n+\1(?:[ \t]|[)\]]).*)*+").match(source, start)
    return source[:start] + blank(block[0]) + source[block.end() :] if block else source


def balance(source: bytes, comments: tuple[str, ...]) -> bytes:
    """Return the source with its brackets paired up. `comments` holds the language's line comment markers.

    Indentation decides: a bracket was left open if a line that is no deeper than its own comes before its closer.
    """
    balancer = _Balancer(source)
    for found in _token_pattern(comments).finditer(source):
        if found.lastgroup == "indent":
            balancer.begin_line(found.start(), found.end())
        elif found.lastgroup == "unclosed_string":
            balancer.replace_unclosed_string(found.start(), found.end())
        elif found.lastgroup == "opener":
            balancer.open_bracket(found.start())
        elif found.lastgroup == "closer":
            balancer.close_bracket(found.start(), found[0])
    return balancer.finish()


def _token_pattern(comment_markers: tuple[str, ...]) -> re.Pattern[bytes]:
    """Return a pattern for what `balance` acts on. Comments and strings match unnamed, so they are passed over."""
    comments = [re.escape(marker.encode()) + rb".*" for marker in comment_markers]
    if "//" in comment_markers:
        comments.append(rb"/\*[\s\S]*?\*/")
    alternatives = [
        rb"^(?P<indent>[ \t]*+)(?=\S)(?!%s|#)" % b"|".join(comments),
        *comments,
        _STRINGS,
        rb"(?P<opener>[\[({])",
        rb"(?P<closer>[])}])",
        rb'(?P<unclosed_string>".*)',
    ]
    return re.compile(b"|".join(alternatives), re.MULTILINE)


class _Balancer:
    """Follows statements and brackets through a source, and overwrites what does not pair up."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._repaired = bytearray(source)
        self._open: list[_OpenBracket] = []
        self._statement = 0  # the offset of the line on which the current statement starts
        self._indent = 0  # of the current statement
        self._margin = 0  # the indentation of the current line, which may continue the statement
        self._previous_statement: dict[int, int] = {}  # the last finished one at each indentation

    def begin_line(self, start: int, code_start: int) -> None:
        """Close the brackets that this line's indentation shows were left open, and note if it starts a statement."""
        margin = self._margin = code_start - start
        depth = margin + 1 if _MAY_BE_LEVEL.match(self._source, code_start) else margin
        while self._open and depth <= self._open[-1].indent:
            self._force_closed(self._open.pop(), end=start)
        follows_opener = bool(self._open) and self._open[-1].statement == self._statement
        continues = margin > self._indent and not follows_opener and _CONTINUATION.match(self._source, code_start)
        if not continues:
            self._previous_statement[self._indent] = self._statement
            self._statement, self._indent = start, margin

    def replace_unclosed_string(self, start: int, end: int) -> None:
        if b"/" not in self._source[line_at(self._source, start)]:  # else the quote may be in a regular expression
            self._repaired[start:end] = b"0".ljust(end - start)

    def open_bracket(self, offset: int) -> None:
        self._open.append(_OpenBracket(self._source[offset], self._statement, self._indent, self._margin))

    def close_bracket(self, offset: int, closer: bytes) -> None:
        innermost = self._open[-1] if self._open else None
        starts_statement = offset == self._statement + self._indent
        if closer == b"}" and starts_statement and (innermost is None or self._indent > innermost.margin):
            self._erase_block_without_opener(end=offset + 1)
        elif innermost and _CLOSERS[innermost.bracket] == closer:
            self._open.pop()
            if closer != b"}":  # the statement began where the bracket did
                self._statement, self._indent = innermost.statement, innermost.indent
        elif innermost and starts_statement and innermost.bracket != ord("{"):
            # The innermost bracket was left open, and this closer belongs to the one around it.
            self._force_closed(self._open.pop(), end=self._statement)
            if self._open:
                self._open.pop()
        else:
            self._repaired[offset] = ord(" ")

    def finish(self) -> bytes:
        """Return the repaired source, with closers added for the brackets that are still open."""
        closers = b"".join(_CLOSERS[opened.bracket] for opened in reversed(self._open))
        return bytes(self._repaired) + b"\n" + closers if closers else bytes(self._repaired)

    def _erase_block_without_opener(self, end: int) -> None:
        """Erase a block whose first line was cut short before its brace."""
        start = self._previous_statement.get(self._indent, self._statement)
        if self._open and start <= self._open[-1].statement:
            start = self._statement
        self._repaired[start:end] = blank(self._source[start:end])

    def _force_closed(self, opened: _OpenBracket, end: int) -> None:
        """Give a block its brace in place of its last statement. Erase any other bracket's statement up to `end`."""
        repaired, last = self._repaired, self._statement
        if opened.bracket != ord("{") or last == opened.statement:
            repaired[opened.statement : end] = blank(repaired[opened.statement : end])
            return
        if not repaired[last:end].lstrip().startswith(b"}"):
            repaired[last:end] = blank(repaired[last:end])
        if repaired[last] in b" \t":
            repaired[last] = ord("}")
