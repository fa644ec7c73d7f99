"""Read the expression or the arguments at an offset of a file as terms.

The parser's rows say where calls and anonymous functions are. What stands between the brackets of the few calls that
matter is read here, from the text, which also works in macros, annotations and templates, where there is no tree.

Invariant: reading never fails and never goes back. What is not understood becomes a term of the kind "other".
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from .terms import NOTHING, Term, path_join

_DEEPEST = 24  # brackets
_LONGEST_CHAIN = 400  # calls


class Syntax(NamedTuple):
    """This is what the reader must know of a language."""

    gap: re.Pattern[bytes]  # white space and comments
    member: re.Pattern[bytes]  # the sign before a member's name, and that name
    plus: bytes  # the operator that joins strings
    interpolating: bytes  # the quotes between which `embedded` holds
    embedded: re.Pattern[bytes]  # an expression in a string, as its last group


def _syntax(
    comment: bytes = rb"//[^\n]*+|/\*.*?\*/",
    member: bytes = rb"[?!&]{0,2}\.|::",
    plus: bytes = b"+",
    interpolating: bytes = b"",
    embedded: bytes = rb"\$\{((?:[^{}]|\{[^{}]*+\})*+)\}",
) -> Syntax:
    gap = re.compile(rb"(?:\s++|%b)*+" % comment, re.DOTALL)
    member_name = re.compile(rb"(?:%b)\s*+([A-Za-z_$][\w$]*+)" % member)
    return Syntax(gap, member_name, plus, interpolating, re.compile(embedded))


_DOLLARS = _syntax(interpolating=b"\"'", embedded=rb"\$\{([^{}]*+)\}|\$(\w++)")
_HASHES = _syntax(comment=rb"#[^\n]*+", interpolating=b'"', embedded=rb"#\{([^{}]*+)\}")
_PLAIN = _syntax(interpolating=b"`")
_SYNTAXES = {
    "dart": _DOLLARS,
    "elixir": _HASHES,
    "go": _syntax(),
    "kotlin": _DOLLARS,
    "php": _syntax(
        member=rb"\??->|::", plus=b".", interpolating=b'"', embedded=rb"\{(\$[^{}]*+)\}|(\$\w++(?:->\w++)?)"
    ),
    "python": _syntax(comment=rb"#[^\n]*+"),
    "ruby": _HASHES,
    "scala": _DOLLARS,
    "swift": _syntax(interpolating=b'"', embedded=rb"\\\(([^()]*+)\)"),
}

_QUOTED = (
    rb'"""(?:[^"]|"(?!""))*+"""|"(?:[^"\\\n]|\\.)*+"|\'(?:[^\'\\\n]|\\.)*+\''
    rb"|`(?:\$\{(?:[^{}]|\{[^{}]*+\})*+\}|[^`\\]|\\.)*+`"
)
_STRING = re.compile(rb"([rRfFbu$@]{0,2})#?(%b)" % _QUOTED, re.DOTALL)
_BRACED = re.compile(rb"\{([^{}]*+)\}")
_FORMAT_SLOT = re.compile(r"%(?:\(\w+\))?[sdv]|\{(\w*)(?::[^{}]*)?\}")
_NAME = re.compile(rb"[$@\\]?[A-Za-z_$][\w$]*+(?:\\\w++)*+(?:!(?=[(\[]))?")
_SYMBOL = re.compile(rb":(\w++[?!]?)")
_WORD_LIST = re.compile(rb"%[iw][\[(]([^\])]*+)[\])]")
_PREFIX = re.compile(rb"(?:(?:await|new|mut|try|typeof)\s++|[&*]|\[\](?=\w))*+")
_TYPE_ARGUMENTS = re.compile(rb"(?:::)?<(?:[^<>()]|<(?:[^<>()]|<[^<>()]*+>)*+>)*+>(?=\s*[({])")
_LABEL_SIGN = re.compile(rb"=>|:(?!:)|=(?!=)")
_ALTERNATIVE = re.compile(rb"\?\?|\|\||\?:|or\b")
_CAST = re.compile(rb"as\b|satisfies\b|!|\?")
_ANY_TOKEN = re.compile(rb"%b|[\w$]++|." % _QUOTED, re.DOTALL)
_STARTS_AN_ALTERNATIVE = (b"?", b"|", b"o")
_STARTS_A_GAP = b" \t\r\n\f/#"
_OPENING, _CLOSING = (b"(", b"[", b"{"), (b")", b"]", b"}")
_ENDS_AN_ITEM = (b"", b",", *_CLOSING)
_FORMATTERS = ("format!", "Sprintf", "sprintf", "format", "Format")
_CONVERSIONS = ("to_string", "to_owned", "toString", "as_str", "into", "freeze", "String", "trim")
_LIST_MAKERS = ("array", "arrayOf", "listOf", "vec!")


class Reader:
    """This reads terms from one text. `functions` maps the start of each anonymous function to its end."""

    def __init__(self, source: bytes, language: str, functions: Mapping[int, int]) -> None:
        self._source = source
        self._syntax = _SYNTAXES.get(language, _PLAIN)
        self._functions = functions
        self._at = self._end = self._depth = 0

    def expression(self, start: int, end: int | None = None) -> Term:
        """Return the expression that begins at an offset."""
        self._at, self._end = start, len(self._source) if end is None else end
        return self._expression()

    def arguments(self, start: int, length: int) -> tuple[Term, ...]:
        """Return the arguments in a range, with or without brackets, and then the block that follows them."""
        self._at, self._end = start, start + length
        self._take(_TYPE_ARGUMENTS)
        if self._peek() == b"(":
            self._at += 1
        items = () if self._at in self._functions and self._peek() == b"{" else self._items()
        after_arguments, self._end = self._at, len(self._source)
        if self._peek() and self._at in self._functions and b"\n" not in self._source[after_arguments : self._at]:
            return (*items, Term("function", start=self._at))
        return items

    def _peek(self) -> bytes:
        """Skip white space and comments, and return the next byte, or nothing at the end."""
        byte = self._source[self._at : self._at + 1]
        if byte not in _STARTS_A_GAP:
            return byte if self._at < self._end else b""
        self._take(self._syntax.gap)
        return self._next_byte()

    def _next_byte(self) -> bytes:
        return self._source[self._at : self._at + 1] if self._at < self._end else b""

    def _take(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        found = pattern.match(self._source, self._at, self._end) if self._at < self._end else None
        if found:
            self._at = found.end()
        return found

    def _items(self) -> tuple[Term, ...]:
        """Read items up to and including the closing bracket."""
        items: list[Term] = []
        while byte := self._peek():
            if byte in _CLOSING:
                self._at += 1
                break
            if byte == b",":
                self._at += 1
            else:
                items.append(self._item())
        return tuple(items)

    def _item(self) -> Term:
        value = label = self._expression()
        is_labelled = self._peek() in (b":", b"=") and self._take(_LABEL_SIGN)
        if is_labelled:
            value = self._expression()
        if self._peek() not in _ENDS_AN_ITEM:
            if not self._take(_CAST):
                value = NOTHING
            self._skip_item()
        return Term("pair", label.text, label.start, (value, label)) if is_labelled else value

    def _skip_item(self) -> None:
        """Go to the next comma or closing bracket that is not inside further brackets."""
        depth = 0
        while byte := self._peek():
            if depth == 0 and (byte == b"," or byte in _CLOSING):
                return
            if self._at in self._functions:
                self._at = self._functions[self._at]
                continue
            if byte in _OPENING:
                depth += 1
            elif byte in _CLOSING:
                depth -= 1
            self._take(_ANY_TOKEN)

    def _expression(self) -> Term:
        if self._depth > _DEEPEST:
            self._skip_item()
            return NOTHING
        self._depth += 1
        term = self._sum()
        if self._peek() in _STARTS_AN_ALTERNATIVE and self._take(_ALTERNATIVE):
            term = Term("choice", parts=(term, self._expression()))
        elif self._source.startswith((b"? ", b"?\n"), self._at, self._end):
            self._at += 1
            first = self._expression()
            has_second = self._peek() == b":" and self._take(_LABEL_SIGN)
            term = Term("choice", parts=(first, self._expression())) if has_second else NOTHING
        self._depth -= 1
        return term

    def _sum(self) -> Term:
        parts = [self._chain()]
        if parts[0].kind == "text" and self._peek() == b"%":
            self._at += 1
            return _formatted(parts[0], tuple(self._chain().each()))
        while self._peek() == self._syntax.plus:
            self._at += 1
            parts.append(self._chain())
        return parts[0] if len(parts) == 1 else Term("join", start=parts[0].start, parts=tuple(parts))

    def _chain(self) -> Term:
        """Read an operand with the members, calls and indexes that follow it."""
        term = self._operand()
        if term.kind == "name":
            term = self._call_of(NOTHING, term.text, term.start) or term
        for _ in range(_LONGEST_CHAIN):
            if term.kind == "function":
                break
            if self._next_byte() in (b"[", b"("):
                term = self._indexed(term)
            elif self._peek() not in _ENDS_AN_ITEM and (found := self._take(self._syntax.member)):
                name = found[1].decode()
                term = self._call_of(term, name, found.start(1)) or _member_of(term, found)
            else:
                break
        return term

    def _indexed(self, term: Term) -> Term:
        """Read `[…]` or `(…)` after a term. Only calling a result, as in `require("a")(b)`, keeps that term."""
        is_call = self._next_byte() == b"("
        self._at += 1
        self._items()
        return term if is_call and term.kind == "call" else NOTHING

    def _call_of(self, receiver: Term, name: str, start: int) -> Term | None:
        """Read the arguments after a name, or the fields of a struct, if there are any."""
        self._take(_TYPE_ARGUMENTS)
        byte = self._next_byte()
        is_struct = byte == b"{" and name[0].isupper() and self._at not in self._functions
        if not (byte == b"(" or is_struct or (byte == b"[" and name.endswith("!"))):
            return None
        self._at += 1
        return _simplified(Term("call", name, start, (receiver, *self._items())))

    def _operand(self) -> Term:
        self._peek()
        if self._at not in self._functions:
            self._take(_PREFIX)
        start = self._at
        if start in self._functions:
            self._at = self._functions[start]
            return Term("function", start=start)
        if found := self._take(_STRING):
            return self._string(found)
        if found := self._take(_NAME):
            return Term("name", found[0].decode(), start)
        if found := self._take(_SYMBOL):
            return Term("text", found[1].decode(), start)
        if found := self._take(_WORD_LIST):
            return Term("list", parts=tuple(Term("text", word) for word in found[1].decode(errors="replace").split()))
        return self._bracketed()

    def _bracketed(self) -> Term:
        start, bracket = self._at, self._next_byte()
        if bracket not in _OPENING:
            return NOTHING
        self._at += 1
        items = self._items()
        return items[0] if bracket == b"(" and len(items) == 1 else Term("list", start=start, parts=items)

    def _string(self, found: re.Match[bytes]) -> Term:
        """Return the term of a string, with the expressions that are embedded in it."""
        prefix, quoted = found[1].lower(), found[2]
        width = 3 if quoted.startswith(b'"""') else 1
        start, end = found.start(2) + width, found.end(2) - width
        if b"f" in prefix or b"$" in prefix:
            slots = list(_BRACED.finditer(self._source, start, end))
        elif quoted[:1] in self._syntax.interpolating:
            slots = list(self._syntax.embedded.finditer(self._source, start, end))
        else:
            slots = []
        parts: list[Term] = []
        limit = self._end
        for slot in slots:
            parts.append(self._text(start, slot.start()))
            self._at, self._end = slot.span(slot.lastindex or 0)
            parts.append(self._expression())
            start = slot.end()
        self._at, self._end = found.end(), limit
        last = self._text(start, end)
        return Term("join", start=found.start(), parts=(*parts, last)) if parts else last

    def _text(self, start: int, end: int) -> Term:
        return Term("text", self._source[start:end].decode(errors="replace"), start)


def _member_of(owner: Term, found: re.Match[bytes]) -> Term:
    """Return the term of `owner.name`, given the match of the sign and the name."""
    name = found[1].decode()
    if owner.kind == "name":
        return owner._replace(text=owner.text + found[0].decode().lstrip("?!&"))
    if name in _CONVERSIONS or name == "await":
        return owner
    return Term("member", name, found.start(1), (owner,))


def _simplified(call: Term) -> Term:
    """Return the string or list that a call of a formatter or converter makes, or else the call itself."""
    receiver, arguments = call.receiver, call.items
    if call.text in _FORMATTERS and receiver.kind == "text":
        return _formatted(receiver, arguments)
    if call.text in _FORMATTERS and call.at(0).kind == "text":
        return _formatted(call.at(0), arguments[1:])
    if call.text in _CONVERSIONS and not arguments and receiver != NOTHING:
        return receiver
    if call.text == "concat" and receiver.kind == "list":
        return Term("join", start=receiver.start, parts=receiver.parts)
    if (receiver.text, call.text) in (("path", "Join"), ("url", "JoinPath")):
        return path_join(arguments)._replace(start=call.start)
    if call.text in _LIST_MAKERS:
        return Term("list", start=call.start, parts=arguments)
    return call


def _formatted(template: Term, arguments: tuple[Term, ...]) -> Term:
    """Return the term of a format string whose slots are filled with the arguments."""
    parts: list[Term] = []
    waiting = list(arguments)
    done = 0
    for slot in _FORMAT_SLOT.finditer(template.text):
        parts.append(Term("text", template.text[done : slot.start()], template.start))
        if slot[1] and not slot[1].isdigit():
            parts.append(Term("name", slot[1], template.start))
        else:
            parts.append(waiting.pop(0) if waiting else NOTHING)
        done = slot.end()
    return Term("join", start=template.start, parts=(*parts, Term("text", template.text[done:], template.start)))
