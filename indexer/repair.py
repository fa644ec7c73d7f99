"""Mends the brackets of half-written code, so that the parser does not lose the definitions after the damage.

Invariant: no offset and no line end moves; bytes are only overwritten, or added at the end.
"""

import re
from typing import NamedTuple

_CLOSERS = {ord("("): b")", ord("["): b"]", ord("{"): b"}"}
_STRINGS = rb'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|`[^`]*`|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'(?!\w)'''
_ERASED = bytes(byte if byte == 10 else 32 for byte in range(256))


class _Open(NamedTuple):
    bracket: int
    line: int  # the offset of the line that opens it
    indent: int


def blank(source: bytes | bytearray) -> bytes:
    return bytes(source.translate(_ERASED))


def line_at(source: bytes | bytearray, offset: int) -> slice:
    end = source.find(b"\n", offset)
    return slice(source.rfind(b"\n", 0, offset) + 1, len(source) if end < 0 else end)


def without_statement(source: bytes, offset: int) -> bytes:
    """Erases the line at an offset, with the deeper lines after it."""
    start = source.rfind(b"\n", 0, offset) + 1
    block = re.compile(rb"([ \t]*+).*(?:\n+\1(?:[ \t]|[)\]]).*)*+").match(source, start)
    return source[:start] + blank(block[0]) + source[block.end() :] if block else source


def balance(source: bytes, comments: tuple[str, ...]) -> bytes:
    """Goes by indentation: a bracket is left open if a line that is no deeper than its own comes before its closer."""
    skipped = [re.escape(marker.encode()) + rb".*" for marker in comments] + [rb"/\*[\s\S]*?\*/"] * ("//" in comments)
    ignored = b"|".join([*skipped, _STRINGS])
    scanner = rb"^(?P<indent>[ \t]*+)(?=\S)(?!%s|#)|%s|(?P<bracket>[][(){}])|(?P<quote>\".*)" % (
        b"|".join(skipped),
        ignored,
    )
    mended = bytearray(source)
    stack: list[_Open] = []
    line = indent = 0
    before: dict[int, int] = {}  # for each indentation, the last line that had it before this one
    for found in re.finditer(scanner, source, re.MULTILINE):
        if found.lastgroup == "indent":
            depth, text = len(found[0]), source[found.end() : found.end() + 8]
            # A closer, a brace on its own line or a `case` may stand as far left as the line that opened the block.
            level = depth + bool(re.match(rb"[]){}]|case\b|default\b|\w+:\s", text))
            while stack and level <= stack[-1].indent:
                _close(mended, stack.pop(), line, found.start())
            before[indent] = line
            line, indent = found.start(), depth
        elif found.lastgroup == "quote":
            mended[found.start() : found.end()] = b"0".ljust(len(found[0]))
        elif found.lastgroup == "bracket":
            if found[0][0] in _CLOSERS:
                stack.append(_Open(found[0][0], line, indent))
            elif (
                found[0] == b"}"
                and not source[line : found.start()].strip()
                and indent > (stack[-1].indent if stack else -1)
            ):
                # The line that opened this block is cut short.
                start = before.get(indent, line)
                start = line if stack and start <= stack[-1].line else start
                mended[start : found.end()] = blank(source[start : found.end()])
            elif stack and _CLOSERS[stack[-1].bracket] == found[0]:
                opened = stack.pop()
                if opened.bracket != ord("{"):  # the statement began where the bracket did
                    line, indent = opened.line, opened.indent
            elif stack and not source[line : found.start()].strip() and stack[-1].bracket != ord("{"):
                _close(mended, stack.pop(), line, line)
                del stack[-1:]
            else:
                mended[found.start()] = ord(" ")
    return (
        bytes(mended) + b"\n" + b"".join(_CLOSERS[opened.bracket] for opened in reversed(stack))
        if stack
        else bytes(mended)
    )


def _close(mended: bytearray, opened: _Open, last_line: int, end: int) -> None:
    """A block gets its brace in place of its last statement. Anything else is erased up to `end`."""
    if opened.bracket != ord("{") or last_line == opened.line:
        mended[opened.line : end] = blank(mended[opened.line : end])
        return
    if not mended[last_line:end].lstrip().startswith(b"}"):
        mended[last_line:end] = blank(mended[last_line:end])
    if mended[last_line] in b" \t":
        mended[last_line] = ord("}")
