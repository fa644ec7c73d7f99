"""Find the definitions, variables and calls of Groovy with patterns, and give them as a query would.

Invariant: the patterns see only code. Comments and the prose of strings are blanked first, and no offset moves.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..text.repair import blank
from .shared.brackets import Brackets
from .shared.stand_ins import Ranges, argument_list

if TYPE_CHECKING:
    from .shared.base import Captures

Span = tuple[int, int]

_INTERPOLATION = rb"\$\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"
_PROSE = re.compile(
    rb"(?P<comment>//[^\n]*+|\A#![^\n]*+|/\*.*?(?:\*/|\Z))"
    rb"|'''.*?(?:'''|\Z)|\"\"\".*?(?:\"\"\"|\Z)|'(?:\\.|[^'\\\n])*+'"
    rb'|"(?:\\.|' + _INTERPOLATION + rb'|[^"\\\n])*+"'
    rb"|(?P<slashy>(?:(?<=[=(,~:])|(?<=[=(,~:] ))/(?:\\.|[^/\\\n])++/|(?<!\w)\$/.{1,2000}?/\$)",
    re.DOTALL,
)
# These words stand for their patterns below.
_PARTS = {
    "START": r"(?:^|(?<=[{;]))[ \t]*+",
    "MARKS": r"(?:@(?!interface\b)[\w.]++(?:\([^()\n]*+\))?[ \t]++)*+",
    "MODIFIERS": r"(?:(?:public|private|protected|static|final|abstract|synchronized|transient|volatile|default)"
    r"\s++)*+",
    "TYPE": r"(?:(?:def|var|void|boolean|byte|char|short|int|long|float|double|(?:[a-z]\w*+\.)*+[A-Z][\w.]*+)\b"
    r"(?:<[\w.,?<>\[\] ]{1,200}>)?(?:\[\])*+)",
    "NAME": r"[A-Za-z_$][\w$]*+",
}


def _pattern(written: str) -> re.Pattern[bytes]:
    return re.compile(re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], written).encode(), re.MULTILINE)


_PACKAGE = _pattern(r"^[ \t]*+package[ \t]++([\w.]++)")
_IMPORT = _pattern(r"^[ \t]*+import[ \t]++(?:static[ \t]++)?(\w[\w.$]*+\*?(?: as \w++)?)")
_ANNOTATION = _pattern(r"@(?!interface\b)[\w.]++")
_TYPE = _pattern(
    r"START(?P<all>MARKSMODIFIERS@?(?P<kind>class|interface|trait|enum)\s++(?P<name>NAME)(?P<bases>[^{};]{0,500}+)\{)"
)
_BASE = _pattern(r"<[^<>]*+>|(?P<role>extends|implements)\b|(?P<name>[\w.]++)")
_METHOD = _pattern(
    r"START(?P<all>MARKS(?P<modifiers>MODIFIERS)(?:<[\w, ]++> *+)?(?:(?P<type>TYPE)[ \t]++)?"
    r"""(?:(?P<name>NAME)[ \t]*+(?=\()|(?P<title>"[^"\n]*+"|'[^'\n]*+')(?= *+\{)))"""
)
_BEFORE_BODY = _pattern(r"\s*+(?:throws[\w.,\s]++)?\{")
_VARIABLE = _pattern(
    r"(?:START|(?<=for \()|(?<=catch \())(?P<all>MARKS(?P<modifiers>MODIFIERS)(?:(?P<type>TYPE)[ \t]++)?(?P<name>NAME))"
    r"[ \t]*+(?:(?P<assigned>=)(?![=~])\s*+|(?=[;:)}]|in\b|$))"
)
_ENUM_CONSTANT = _pattern(r"[{,]\s*+([A-Z]\w*+)(?=\s*+[,;(}\n])")
_CLOSURE_PARAMETERS = _pattern(r"\{\s*+([\w$<>,. \t]{1,200}?)\s*+->")
# A name before brackets or a closure, or before the first argument of a command such as `sh "make"`.
_CALL = _pattern(
    r"(?<![\w$@&])(?P<new>new\s++(?:\w++\.)*+)?(?P<name>NAME)(?:<[\w.,?<> ]{0,200}>(?=\())?"
    r"""(?:[ \t]*+(?P<bracket>[({])|[ \t]++(?=(?P<command>(?!(?:in|as|instanceof)\b)[\w"'$])))"""
)
_KEYWORDS = frozenset(
    b"if else for while do switch case try catch finally return throw throws assert synchronized new def var void in as"
    b" instanceof package import class interface trait enum extends implements public private protected static final"
    b" abstract default break continue boolean byte char short int long float double".split()
)
_LABELLED = re.compile(rb"""\s*+(?:\w++|"[^"]*+"|'[^']*+')\s*+:""")
_LONGEST_RECEIVER = 300
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$")


def with_plain_strings(source: bytes) -> bytes:
    """Return the source with each `/pattern/` emptied into a quoted string, since the grammar has no such form."""
    return _PROSE.sub(lambda found: _emptied(found[0], b"'") if found["slashy"] else found[0], source)


def read(source: bytes) -> Iterator[Captures]:
    """Yield the captures that a query would give for a file."""
    return _Reader(source).captures()


def _emptied(string: bytes, quote: bytes) -> bytes:
    return quote + blank(string[1:-1]) + (quote if string[-1:] != b"\n" else b"\n")


def _without_prose(found: re.Match[bytes]) -> bytes:
    """Blank a comment or a string. The code in `${…}` is kept, in round brackets."""
    if found["comment"]:
        return blank(found[0])
    kept = bytearray(_emptied(found[0], b'"'))
    for code in re.finditer(_INTERPOLATION, found[0]) if found[0].startswith(b'"') else ():
        kept[code.start() : code.end()] = b" (" + _PROSE.sub(_without_prose, code[0][2:-1]) + b")"
    return bytes(kept)


class _Reader:
    def __init__(self, source: bytes) -> None:
        self._code = _PROSE.sub(_without_prose, source)
        self._ranges = Ranges(source)
        self._brackets = Brackets(self._code)
        self._type_names: dict[int, bytes] = {}  # by the offset of the brace that opens the type's body
        self._bodies: set[int] = set()  # the offsets of the braces that open the bodies of methods
        self._declarations: list[Span] = []  # no name in these is a call

    def captures(self) -> Iterator[Captures]:
        for spans in (*self._heads(), *self._types(), *self._methods(), *self._variables(), *self._blocks()):
            yield self._ranges.captures(spans)
        self._declarations.sort()
        for found in _CALL.finditer(self._code):
            yield from self._call(found)

    def _heads(self) -> Iterator[dict[str, Span]]:
        yield from ({"package": found.span(1)} for found in _PACKAGE.finditer(self._code))
        yield from ({"import": found.span(1)} for found in _IMPORT.finditer(self._code))
        for found in _ANNOTATION.finditer(self._code):
            has_arguments = self._code.startswith(b"(", found.end())
            self._declarations.append(found.span())
            yield {"decorator": (found.start(), self._brackets.end(found.end()) if has_arguments else found.end())}

    def _types(self) -> Iterator[dict[str, Span]]:
        for found in _TYPE.finditer(self._code):
            brace = found.end() - 1
            end = self._brackets.end(brace)
            self._type_names[brace] = found["name"]
            self._declarations.append((found.start("kind"), brace))
            yield {
                f"def.{found['kind'].decode()}": (found.start("all"), end),
                "name": found.span("name"),
                "body": (brace, end),
            }
            role = ""
            for word in _BASE.finditer(self._code, *found.span("bases")):
                role = word["role"].decode() if word["role"] else role
                if word["name"] and role:
                    yield {role: word.span("name")}
            for constant in _ENUM_CONSTANT.finditer(self._code, brace, end) if found["kind"] == b"enum" else ():
                if self._brackets.around(constant.start(1)) == brace and constant[1] != found["name"]:
                    self._declarations.append(constant.span(1))
                    yield {"def.constant": constant.span(1), "name": constant.span(1)}

    def _methods(self) -> Iterator[dict[str, Span]]:
        for found in _METHOD.finditer(self._code):
            owner = self._type_names.get(self._brackets.around(found.start("all")))
            is_constructor = owner is not None and found["name"] == owner and not found["type"]
            if not (found["type"] or found["modifiers"] or is_constructor) or found["name"] in _KEYWORDS:
                continue
            params = (found.end(), self._brackets.end(found.end()) if found["name"] else found.end())
            opening = _BEFORE_BODY.match(self._code, params[1])
            body = (opening.end() - 1, self._brackets.end(opening.end() - 1)) if opening else (0, 0)
            if opening or owner:
                kind = "test" if found["title"] else "constructor" if is_constructor else "function"
                self._bodies.add(body[0])
                self._declarations.append((found.start("modifiers"), max(params[1], body[0])))
                yield {
                    f"def.{kind}": (found.start("all"), max(params[1], body[1])),
                    "name": found.span("name" if found["name"] else "title"),
                    "type": _declared_type(found),
                    "params": params,
                    "body": body,
                }

    def _variables(self) -> Iterator[dict[str, Span]]:
        for found in _VARIABLE.finditer(self._code):
            if not (found["type"] or found["modifiers"]) or found["name"] in _KEYWORDS:
                continue
            around = self._brackets.around(found.start("all"))
            if self._code.startswith(b"(", around) and self._code[found.start() - 1] != ord("("):
                continue  # a parameter on a line of its own
            value = (found.end(), self._statement_end(found.end())) if found["assigned"] else (0, 0)
            self._declarations.append((found.start("modifiers"), found.end("name")))
            whole = (found.start("all"), max(found.end("all"), value[1]))
            is_field = around in self._type_names
            names = {"def.field": whole, "name": found.span("name")} if is_field else {"local": found.span("name")}
            yield names | {"type": _declared_type(found), "value": value}

    def _blocks(self) -> Iterator[dict[str, Span]]:
        for brace in re.finditer(rb"\{", self._code):
            start = brace.start()
            if start not in self._type_names and start not in self._bodies:
                whole = (start, self._brackets.end(start))
                closure = _CLOSURE_PARAMETERS.match(self._code, start)
                yield {"lambda": whole, "params": closure.span(1)} if closure else {"scope": whole}

    def _call(self, found: re.Match[bytes]) -> Iterator[Captures]:
        name = found.span("name")
        receiver = (name[0], name[0]) if found["new"] else self._receiver_before(name[0])
        has_receiver = receiver[0] < receiver[1]
        if (found["name"] in _KEYWORDS and not has_receiver) or self._is_declared(name[0]):
            return
        if found["bracket"] != b"(" and found["name"][:1].isupper():
            return  # a type before a variable or a body
        is_construction = found["new"] or found["name"] in (b"this", b"super")
        captures = self._ranges.captures({"new" if is_construction else "call": name, "receiver": receiver})
        start = found.start("bracket" if found["bracket"] else "command")
        end = self._brackets.end(start) if found["bracket"] else self._statement_end(start)
        arguments = [(start, end)] if found["bracket"] == b"{" else self._arguments(start, end, bool(found["bracket"]))
        closure = re.compile(rb"[ \t]*+\{").match(self._code, end) if found["bracket"] == b"(" else None
        if closure and not is_construction:
            arguments.append((closure.end() - 1, self._brackets.end(closure.end() - 1)))
        whole = self._ranges.node(start, end)
        yield captures | {"args": [argument_list(whole, whole, [self._ranges.node(*span) for span in arguments])]}

    def _is_declared(self, offset: int) -> bool:
        before = bisect_left(self._declarations, (offset + 1, 0)) - 1
        return before >= 0 and offset < self._declarations[before][1]

    def _arguments(self, start: int, end: int, in_brackets: bool) -> list[Span]:
        """Return the arguments in a range. All that have a name are passed together, as one map that comes first."""
        parts = self._brackets.split(start + 1, end - 1) if in_brackets else self._brackets.split(start, end)
        named = [part for part in parts if _LABELLED.match(self._code, *part)]
        return named[:1] + [part for part in parts if part not in named]

    def _statement_end(self, start: int) -> int:
        """Return where the expression that starts at an offset ends. A line may end in `,` or start with `.`."""
        end = self._brackets.find(rb";|(?<![,=+&|?:])\n(?!\s*+\??\.\w)", start)
        return start + len(self._code[start:end].rstrip())

    def _receiver_before(self, name: int) -> Span:
        """Return the chain of names, calls and indexes before `.name`, or an empty range if no dot stands there."""
        code, start, end = self._code, name, None
        while code.endswith(b".", 0, start) and not code.endswith(b"..", 0, start) and name - start < _LONGEST_RECEIVER:
            dot = start - 1
            start = dot - 1 if code[dot - 1 : dot] in (b"?", b"*") else dot
            while start and code[start - 1] in b" \t\n":
                start -= 1
            end = start if end is None else end
            while start and code[start - 1] in b")]}":
                start = self._brackets.start(start - 1)
            while start and code[start - 1] in _WORD_BYTES:
                start -= 1
            if start == end:  # a string or the like, of which only the dot is kept
                return dot, dot + 1
        if end is None:
            return name, name
        return start - len(b"new ") if code.endswith(b"new ", 0, start) else start, end


def _declared_type(found: re.Match[bytes]) -> Span:
    return (0, 0) if found["type"] in (b"def", b"var") else found.span("type")
