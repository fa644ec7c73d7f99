"""Rewrite Razor as C#: `@code` becomes a class, and each piece of code in the markup becomes a statement.

Invariant: no offset moves. A piece for whose signs there is no room is left out, and stays searchable as text.
"""

import re
from collections.abc import Iterator

from ..text.repair import blank
from .shared.preprocessor import hide

CODE_CLASS = b"_"
TYPE_DIRECTIVE = re.compile(
    rb"^@(?P<word>inject|model|inherits|implements) ++(?P<type>[\w.]++(?:<[^\n]*>)?[?\[\]]*+)(?: ++(?P<name>\w++))?",
    re.MULTILINE,
)
_COMMENT = rb"(?s)@\*.*?(?:\*@|\Z)"
_CODE_BLOCK = re.compile(rb"(?<![\w@])@(?:code|functions)\s*+\{")
_BRACKET_OR_PROSE = re.compile(
    rb"""[][(){}]|//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)|\"\"\"(?s:.*?)\"\"\"|@"[^"]*+"|"(?:\\.|[^"\\\n])*+"|'\\?.'"""
)
_PIECE = re.compile(
    rb"(?P<directive>^@(?:inject|model|inherits|implements) )"
    rb"|^@(?P<using>using +[\w.= ]++)(?=;?[ \t]*+$)"
    rb"|^@(?:page|namespace|attribute|layout|typeparam|rendermode|section|\w+TagHelper)\b.*"
    rb"|(?P<members>" + _CODE_BLOCK.pattern + rb")"
    rb"|(?:@|^[ \t]*+(?:\} *+)?(?:else +)?)(?:(?P<loop>foreach|for)|if|while|switch) *+(?P<condition>\()"
    rb"|@(?P<block>\{)"
    rb"""|\s(?:@(?:on|bind|ref|key)[\w:-]*+|On[A-Z]\w*+|[A-Z]\w*Changed"""
    # A component's parameter is code if it is a variable, a chain of members or a lambda.
    rb"""|[A-Z]\w*+(?=="(?:(?:[a-z_]|\w++[?!]?\.\w)[\w.?!]*+"|\([\w, ]*+\) ?=>)))"""
    rb"""="(?P<value>[^"@\n]++)\""""
    rb"|<(?P<tag>[A-Z][\w.]*+)"
    rb"|(?<![\w@])@(?P<expression>\(|(?:await +)?[A-Za-z_]\w*+(?![\w:-]*+=))"
    rb"|^[ \t]*+(?P<statement>(?:var +)?\w[\w.\[\]]*+ *+(?:[-+]?=|\()[^\n@]*;)[ \t]*+$"
    rb"|(?P<script><(?:script|style)\b)",
    re.MULTILINE,
)
_END_OF_SCRIPT = re.compile(rb"</(?:script|style)|\Z")
_MEMBER = re.compile(rb"[?!]?\.[A-Za-z_]\w*+")
_MARKUP_IN_CODE = re.compile(rb"(?m)^[ \t]*+(?:</?[A-Za-z]|@[\w:(])")


def as_csharp(source: bytes) -> bytes:
    """Return the C# in a Razor file, with all else blanked."""
    return _Rewriter(hide(_COMMENT, source)).run()


def code_blocks(source: bytes) -> Iterator[tuple[int, int]]:
    """Yield the range of each `@code` or `@functions` block."""
    source, end = hide(_COMMENT, source), 0
    while found := _CODE_BLOCK.search(source, end):
        end = _closing(source, found.end() - 1)
        yield found.start(), end


def _closing(source: bytes, opening: int) -> int:
    """Return the offset after the bracket that closes the one at an offset, or else the end of the file."""
    pair = {b"(": b"()", b"[": b"[]", b"{": b"{}"}[source[opening : opening + 1]]
    depth = 0
    for found in _BRACKET_OR_PROSE.finditer(source, opening):
        depth += (found[0] == pair[:1]) - (found[0] == pair[1:])
        if not depth:
            return found.end()
    return len(source)


class _Rewriter:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._code = bytearray(blank(source))
        self._free = 0  # nothing has been written from this offset on
        self._last_value_end = 0  # where the last piece ends if it was an expression, or else 0
        self._script_end = 0

    def run(self) -> bytes:
        position = 0
        while found := _PIECE.search(self._source, position):
            position = max(found.end(), self._take(found))
        return bytes(self._code)

    def _take(self, found: re.Match[bytes]) -> int:
        """Write one piece, and return the offset at which the search goes on."""
        source, kind = self._source, found.lastgroup
        if kind == "script" and found.start() >= self._script_end:
            self._script_end = next(_END_OF_SCRIPT.finditer(source, found.end())).start()
        is_in_script = found.start() < self._script_end and not found[0].startswith(b"@")
        if kind is None or kind == "script" or is_in_script:
            return found.end()
        start, end = found.span(kind)
        if kind == "directive":
            return self._directive(start)
        if kind == "members":
            return self._members(start, end)
        if kind == "block":
            end = _closing(source, start)
            if _MARKUP_IN_CODE.search(source, start, end):  # its statements are taken line by line
                return found.end()
            self._write(start + 1, end - 1)
        elif kind in ("using", "statement"):
            self._write(start, end, after=b";" if kind == "using" else b"")
        elif kind == "condition":
            end = _closing(source, start)
            if found["loop"]:
                self._write(found.start("loop"), end, after=b";")
            else:
                self._expression(start, end)
        else:
            end = self._expression_end(start, end) if kind == "expression" else end
            self._expression(start, end)
        return end

    def _directive(self, start: int) -> int:
        """Write the type of a directive as `_=_ as Type`."""
        directive = TYPE_DIRECTIVE.match(self._source, start)
        if directive is None:
            return start
        if not self._write(*directive.span("type"), b"_=_ as ", b";"):
            self._write(*directive.span("type"), after=b" _;")  # the line before has taken the `@`
        return directive.end()

    def _members(self, start: int, after_brace: int) -> int:
        """Write `@code {` as the head of a class, which may take some of the white space after it."""
        end = _closing(self._source, after_brace - 1)
        first_member = end - len(self._source[after_brace:end].lstrip())
        self._code[start : self._free] = blank(self._code[start : self._free])
        self._code[start : start + len(b"class")] = b"class"
        self._free = start + len(b"class ")
        self._append(CODE_CLASS + b"{")
        self._write(max(first_member, self._free), end)
        return end

    def _expression_end(self, start: int, end: int) -> int:
        """Return where `@(…)` or a chain such as `@cart.Items[0].Total()` ends."""
        source = self._source
        if source.startswith(b"(", start):
            return _closing(source, start)
        while True:
            if member := _MEMBER.match(source, end):
                end = member.end()
            elif source.startswith((b"(", b"["), end):
                end = _closing(source, end)
            else:
                return end

    def _expression(self, start: int, end: int) -> None:
        """Write `_=value;`, or with less room `-value;`. One that follows another too closely joins it: `-one-two;`."""
        if 0 < self._last_value_end < start == self._free:
            self._free -= len(b";")
        if self._write(start, end, b"_=", b";") or self._write(start, end, b"-", b";"):
            self._last_value_end = end

    def _write(self, start: int, end: int, before: bytes = b"", after: bytes = b"") -> bool:
        """Copy a range with some signs around it, and return whether there was room for that."""
        if start - len(before) < self._free or end < start or b"\n" in self._code[start - len(before) : start]:
            return False
        self._code[start - len(before) : end] = before + self._source[start:end]
        self._free, self._last_value_end = end, 0
        self._append(after)
        return True

    def _append(self, signs: bytes) -> None:
        """Write signs into the next free places, passing over line ends."""
        for sign in signs:
            while self._code.startswith(b"\n", self._free):
                self._free += 1
            self._code[self._free : self._free + 1] = [sign]  # at the end of the file, this adds a byte
            self._free += 1
