"""Mends the brackets of half-written code, so that the parser does not lose the definitions after the damage.

Invariant: no offset and no line end moves; bytes are only overwritten, or added at the end.
"""

import re
from typing import NamedTuple

_CLOSERS = {ord("("): b")", ord("["): b"]", ord("{"): b"}"}
_STRINGS = rb'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|`[^`]*`|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'(?!\w)'''
_MAY_BE_LEVEL = re.compile(rb"[]){}]|case\b|default\b|\w+:\s")
_CONTINUATION = re.compile(rb"(throws|extends|implements|where|new)\b|[-.?:&|+=]")
_ERASED = bytes(byte if byte == 10 else 32 for byte in range(256))


class _Open(NamedTuple):
    bracket: int
    line: int  # the offset of the statement that opens it
    indent: int  # of that statement
    margin: int  # of its own line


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
    line = indent = 0  # where the current statement starts
    margin = 0  # the indentation of the current line, which may continue it
    before: dict[int, int] = {}  # the last finished statement at each indentation
    for found in re.finditer(scanner, source, re.MULTILINE):
        start, text = found.start(), found[0]
        if found.lastgroup == "indent":
            margin = len(text)
            # A closer, a brace on its own line or a `case` may stand as far left as the line that opened the block.
            level = margin + bool(_MAY_BE_LEVEL.match(source, found.end()))
            while stack and level <= stack[-1].indent:
                _close(mended, stack.pop(), line, start)
            continues = margin > indent and not (stack and stack[-1].line == line)
            if not (continues and _CONTINUATION.match(source, found.end())):
                before[indent] = line
                line, indent = start, margin
        elif found.lastgroup == "quote":
            if b"/" not in source[line_at(source, start)]:  # else it may stand in a regular expression
                mended[start : found.end()] = b"0".ljust(len(text))
        elif found.lastgroup == "bracket" and text[0] in _CLOSERS:
            stack.append(_Open(text[0], line, indent, margin))
        elif found.lastgroup == "bracket":
            leads = start == line + indent
            if text == b"}" and leads and indent > (stack[-1].margin if stack else -1):
                # The line that opened this block is cut short.
                first = before.get(indent, line)
                first = line if stack and first <= stack[-1].line else first
                mended[first : found.end()] = blank(source[first : found.end()])
            elif stack and _CLOSERS[stack[-1].bracket] == text:
                opened = stack.pop()
                if text != b"}":  # the statement began where the bracket did
                    line, indent = opened.line, opened.indent
            elif stack and leads and stack[-1].bracket != ord("{"):
                _close(mended, stack.pop(), line, line)
                del stack[-1:]
            else:
                mended[start] = ord(" ")
    closers = b"".join(_CLOSERS[opened.bracket] for opened in reversed(stack))
    return bytes(mended) + (closers and b"\n" + closers)


def _close(mended: bytearray, opened: _Open, last_line: int, end: int) -> None:
    """A block gets its brace in place of its last statement. Anything else is erased up to `end`."""
    if opened.bracket != ord("{") or last_line == opened.line:
        mended[opened.line : end] = blank(mended[opened.line : end])
        return
    if not mended[last_line:end].lstrip().startswith(b"}"):
        mended[last_line:end] = blank(mended[last_line:end])
    if mended[last_line] in b" \t":
        mended[last_line] = ord("}")
