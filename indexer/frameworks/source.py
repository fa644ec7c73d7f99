"""Show one parsed file to the frameworks: its calls, annotations and variables, as terms.

Invariant: everything comes from the file's text and its rows, and is worked out only when it is asked for.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ..facts import NO_FACTS, TYPE_KINDS, VALUE_KINDS, Facts, Symbol
from ..languages.shared.rows import CALL_SIGN, CallSite, PackedRows, ScopeRow
from ..languages.shared.scopes import FUNCTIONS, TYPES, Scope, ScopedFile
from ..text.roles import role_of
from .reader import Reader
from .telltales import Telltales
from .terms import NOTHING, THIS_FILE, Term

_LONGEST_MARK = 100  # the parser cuts the text of a decorator here
_MOST_STEPS = 8  # from a name to its value
_MOST_PARTS = 200  # of one string, once its names are replaced by their values
_BEFORE_VALUE = re.compile(rb"[$@]?[\w$]++[?!]?(?:[^=;\n(){}]{0,80}=(?![=>])|\s*+:(?!:))")
_MEMBER_SIGN = re.compile(r"\.|::|->")
_OWN_OBJECT = ("this", "self", "$this", "static", "cls", "Self")
_SIGN_BYTES = b" \t\r\n.?!&->:"


class Call:
    """This is one call in a file."""

    def __init__(self, source: Source, site: CallSite) -> None:
        self._source = source
        self.site = site._replace(receiver=site.receiver.removesuffix("::"))  # Rust keeps this sign
        self.name, self.start, self.line = site.name, site.start, site.line
        self.end = site.opens + site.length if site.opens else site.start + len(site.name)

    @property
    def written_arguments(self) -> bytes:
        """The start of the text of its arguments, for a cheap test before they are read."""
        return self._source.data[self.site.opens : min(self.end, self.site.opens + 200)] if self.site.opens else b""

    @cached_property
    def term(self) -> Term:
        """The call with its arguments. A call that is its receiver is only named."""
        arguments = self._source.reader.arguments(self.site.opens or self.end, self.site.length)
        return Term("call", self.name, self.start, (self.receiver, *arguments))

    @property
    def receiver(self) -> Term:
        """The expression before its name."""
        if self.previous:
            return Term("call", self.previous.name, self.previous.start)
        # It stands just before the called name, so the two are never taken for the same place.
        return Term("name", self.site.receiver, self.start - 1) if self.site.receiver else NOTHING

    @cached_property
    def previous(self) -> Call | None:
        """The call whose result this one is made on."""
        receiver = self.site.receiver
        # Only Ruby calls without brackets, and a long receiver is stored as the offset of its call.
        if not receiver or not (receiver[-1] in ")}?!" or CALL_SIGN in receiver or self._source.language == "ruby"):
            return None
        before = self._source.data[max(0, self.start - 400) : self.start]
        code = before.rstrip(_SIGN_BYTES)
        while (comment := code.rfind(b"//", code.rfind(b"\n") + 1)) >= 0 and b"\n" in before[len(code) :]:
            if code[comment - 1 : comment] == b":":  # it is a URL
                break
            code = code[:comment].rstrip()
        return self._source.call_ending_at(self.start - len(before) + len(code))

    def earlier(self) -> Iterator[Call]:
        """Yield the calls before this one in its chain, the nearest first."""
        call = self.previous
        while call:
            yield call
            call = call.previous

    def later(self) -> Iterator[Call]:
        """Yield the calls after this one in its chain."""
        call = self._source.call_after(self)
        while call:
            yield call
            call = self._source.call_after(call)

    def router(self, group_names: Collection[str] = (), most_arguments: int = 99) -> Term:
        """Return what the chain of this call starts from, or its nearest call that makes a group."""
        first = self
        for call in self.earlier():
            if call.name in group_names and len(call.term.items) <= most_arguments:
                return Term("call", call.name, call.start)
            first = call
        return self.receiver if first is self else Term("call", first.name, first.start, (first.receiver,))


class Annotation(NamedTuple):
    """This is a decorator, annotation or attribute, as a call, with the definition that it stands on."""

    term: Term
    symbol: Symbol


class Source:
    """This is one file with its rows. A file that is no code has no calls and no scopes."""

    def __init__(self, path: str, text: str, facts: Facts) -> None:
        self.path = path
        self.language = facts.language
        self.symbols = facts.symbols
        self.is_code = bool(facts.binding)
        self.data = text.encode(errors="replace")
        self._facts = facts
        self._calls: dict[int, Call] = {}
        self._values: dict[int, Term] = {}

    def release(self) -> None:
        """End its use. Breaking its reference cycles frees the memory without waiting for the collector."""
        if "scoped" in vars(self):
            self.scoped.release()
        vars(self).clear()

    @cached_property
    def is_test(self) -> bool:
        """Whether the file is test code by its path."""
        return role_of(self.path) == "test"

    def as_plain_text(self) -> Source:
        """Return the same text without its rows, to read a script that is embedded in it."""
        return Source(self.path, self.data.decode(), NO_FACTS)

    def holds(self, *words: bytes) -> bool:
        """Tell whether one of these words stands in the text. They must be fixed words, not taken from a file."""
        return self._telltales.holds_any(words)

    @cached_property
    def _telltales(self) -> Telltales:
        return Telltales(self.language, self.data)

    @cached_property
    def reader(self) -> Reader:
        """The reader of the file's terms."""
        return Reader(self.data, self.language, self.function_ends)

    # Places

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.data.split(b"\n"))]

    def line_at(self, offset: int) -> int:
        """Return the number of the line that holds an offset. What a repair appended counts as the last line."""
        return max(1, bisect_right(self._line_starts, min(offset, len(self.data) - 1)))

    def offset_of(self, line: int) -> int:
        """Return the offset at which a line starts."""
        return self._line_starts[line - 1]

    @cached_property
    def _packed_scopes(self) -> PackedRows[ScopeRow]:
        return PackedRows(ScopeRow, self._facts.binding)

    @cached_property
    def scope_rows(self) -> list[ScopeRow]:
        """The row of each symbol, and then those of the anonymous functions and objects."""
        return list(self._packed_scopes) if self.is_code else []

    @cached_property
    def function_ends(self) -> dict[int, int]:
        """The end of each function, by its start."""
        if not self.is_code:
            return {}
        ranges = self._packed_scopes.select("start", "end", "kind")
        return {start: end for start, end, kind in ranges if kind in FUNCTIONS and end > start}

    @cached_property
    def scoped(self) -> ScopedFile:
        """The file's tree of scopes. Only code has one."""
        return ScopedFile(self.path, self._facts)

    def place(self, symbol: Symbol | None) -> Term:
        """Return the term that stands for a definition of this file, or for the file if there is none."""
        return Term("place", symbol.name, self.scope_rows[symbol.number].named) if symbol else THIS_FILE

    def symbol_at(self, offset: int) -> Symbol | None:
        """Return the innermost definition around an offset."""
        found = self.scoped.scope_at(offset).origin
        return found if found.number >= 0 else None

    def owner(self, symbol: Symbol) -> Symbol | None:
        """Return the type in whose text a definition stands."""
        parent = self.symbols[symbol.parent] if symbol.parent >= 0 else None
        return parent if parent and parent.kind in TYPE_KINDS else None

    def members(self, owner: Symbol) -> list[Symbol]:
        """Return the definitions that stand directly in another."""
        return [symbol for symbol in self.symbols[owner.number :] if symbol.parent == owner.number]

    def head(self, symbol: Symbol) -> str:
        """Return the lines of a definition from its name to the start of its body."""
        return self.data[self.offset_of(symbol.line) : self.offset_of(symbol.head + 1)].decode(errors="replace")

    # Calls

    @cached_property
    def _call_rows(self) -> PackedRows[CallSite] | None:
        return PackedRows(CallSite, self._facts.binding) if self.is_code else None

    @cached_property
    def called_names(self) -> frozenset[str]:
        """The names of all that the file calls."""
        return frozenset(self._call_rows.column("name") if self._call_rows else ())

    def calls(self, names: Collection[str]) -> list[Call]:
        """Return the calls of any of these names, in the order of the text."""
        wanted = self.called_names.intersection(names)
        if not wanted or not self._call_rows:
            return []
        return [self._call(site) for site in sorted(self._call_rows.where("name", wanted), key=lambda site: site.start)]

    def calls_matching(self, accepts: Callable[[str], object]) -> list[Call]:
        """Return the calls whose name passes a test."""
        return self.calls([name for name in self.called_names if accepts(name)])

    def _call(self, site: CallSite) -> Call:
        if site.start not in self._calls:
            self._calls[site.start] = Call(self, site)
        return self._calls[site.start]

    @cached_property
    def _starts_by_end(self) -> dict[int, int]:
        rows = self._call_rows.select("start", "name", "opens", "length") if self._call_rows else ()
        return {opens + length if opens else start + len(name): start for start, name, opens, length in rows}

    def _call_at(self, start: int) -> Call | None:
        """Return the call whose name starts at an offset."""
        if start not in self._calls and self._call_rows and start in self._call_starts:
            position = self._call_starts[start]
            self._call(CallSite._make(self._call_rows.column(field)[position] for field in CallSite._fields))
        return self._calls.get(start)

    @cached_property
    def _call_starts(self) -> dict[int, int]:
        starts = self._call_rows.column("start") if self._call_rows else ()
        return {start: position for position, start in enumerate(starts)}

    def call_ending_at(self, offset: int) -> Call | None:
        """Return the call whose arguments end at an offset."""
        return self._call_at(self._starts_by_end.get(offset, -1))

    def call_after(self, call: Call) -> Call | None:
        """Return the call that is made on the result of another."""
        following = self.data[call.end : call.end + 200]
        later = self._call_at(call.end + len(following) - len(following.lstrip(_SIGN_BYTES)))
        return later if later and later.previous is call else None

    # Annotations

    def annotated(self, names: re.Pattern[str]) -> Iterator[Annotation]:
        """Yield the annotations whose last name matches a pattern as a whole."""
        marks = self._packed_scopes.column("marks") if self.is_code else ()
        for symbol, own in zip(self.symbols, marks, strict=False):
            if own and any(len(mark) >= _LONGEST_MARK or names.search(mark) for mark in own):
                for term in self.annotations(symbol):
                    if names.fullmatch(term.text):
                        yield Annotation(term, symbol)

    def annotations(self, symbol: Symbol | None) -> list[Term]:
        """Return the annotations of a definition, each as a call even if it has no brackets."""
        if symbol is None:
            return []
        found: list[Term] = []
        row = self.scope_rows[symbol.number]
        start = self.offset_of(symbol.start)
        for mark in row.marks:
            position = self.data.find(mark.encode(), start, row.end)
            if position >= 0 and mark.startswith(("@", "#[", "[")):
                start = position + 1
                found += self._annotations_at(
                    position, row.named if len(mark) >= _LONGEST_MARK else position + len(mark)
                )
        return [_as_call(term) for term in found if term.kind in ("name", "call")]

    def _annotations_at(self, start: int, end: int) -> list[Term]:
        """Read one decorator. In some languages it is several bracketed lists, which reach at most to `end`."""
        if self.data.startswith(b"@", start):
            return [self.reader.expression(start + 1)]
        openings = [found.end() - 1 for found in re.finditer(rb"#\[", self.data[start:end])] or [0]
        return [term for opening in openings for term in self._bracketed(start + opening)]

    def _bracketed(self, start: int) -> tuple[Term, ...]:
        return self.reader.arguments(start + 1, len(self.data) - start - 1)

    # Values

    def declaration(self, name: Term) -> Scope | int | None:
        """Return where the file declares a bare name: a variable's offset, or the function with that parameter."""
        if not self.is_code:
            return self._assignment_before(name)
        for scope in self.scoped.scope_at(name.start).outwards():
            variables = [found for found in scope.variables.get(name.text, ()) if found.local.start < name.start]
            if variables and name.text not in scope.imported:
                earlier = [found for found in variables if found.local.start + found.local.delay <= name.start]
                if earlier:
                    return None if earlier[-1].steps and "," in earlier[-1].local.pattern else earlier[-1].local.start
            if name.text in scope.parameter_names:
                return scope
            if definitions := scope.definitions.get(name.text):
                return definitions[0].named if definitions[0].kind in VALUE_KINDS else None
        return None

    def _assignment_before(self, name: Term) -> int | None:
        """Return the offset of the nearest earlier assignment to a name, in a script that no parser has read."""
        start = self.data.rfind(name.text.encode() + b" =", max(0, name.start - 2000), name.start)
        return start if start >= 0 and not self.data[start - 1 : start].isalnum() else None

    def value_at(self, name_start: int) -> Term | None:
        """Return the value that is given to the name at an offset."""
        if name_start not in self._values:
            found = _BEFORE_VALUE.match(self.data, name_start)
            self._values[name_start] = self.reader.expression(found.end()) if found else NOTHING
        value = self._values[name_start]
        return None if value == NOTHING else value

    def value_of(self, name: Term) -> Term | None:
        """Return the value that this file gives to a name such as `url`, `routes.user` or `this.base`."""
        first, *rest = _MEMBER_SIGN.split(name.text)
        if first in _OWN_OBJECT and rest:
            start = self._field(name.start, rest.pop(0))
        else:
            start = self.declaration(name._replace(text=first))
        value = self.value_at(start) if isinstance(start, int) else None
        for label in rest:
            value = value.option(label) if value and value.kind == "list" else None
        return value

    def _field(self, offset: int, name: str) -> int | None:
        """Return the offset at which the type around an offset gives a value to one of its fields."""
        if not self.is_code:
            return None
        for scope in self.scoped.scope_at(offset).outwards():
            if scope.kind in TYPES:
                defined = [field.named for field in scope.definitions.get(name, ()) if field.kind in VALUE_KINDS]
                assigned = [local.start for local in scope.attributes.get(name, ())]
                if start := next((start for start in (*defined, *assigned) if self.value_at(start)), None):
                    return start
        return None

    def returned(self, function: Scope) -> Term | None:
        """Return what a function returns, if it does so in one place."""
        returns = function.function.having("return")
        return self.reader.expression(returns[0].start) if len(returns) == 1 else None

    def followed(self, term: Term) -> Term:
        """Return the value of a name as far as this file tells it, or else the term itself."""
        for _ in range(_MOST_STEPS):
            value = self.value_of(term) if term.kind == "name" else None
            if value is None:
                break
            term = value
        return term

    def inlined(self, term: Term) -> Term:
        """Return a string's term with the strings of this file in the place of their names."""
        parts: list[Term] = []
        waiting = [term]
        for _ in range(_MOST_PARTS):
            if not waiting:
                return parts[0] if len(parts) == 1 else Term("join", start=term.start, parts=tuple(parts))
            part = waiting.pop()
            value = self._string_of(part)
            if value.kind == "join":
                waiting += reversed(value.parts)
            elif value.kind == "text" or (part is term and value.kind in ("call", "choice", "name")):
                parts.append(value)
            else:
                parts.append(part)
        return NOTHING

    def _string_of(self, term: Term) -> Term:
        """Follow a name, or a call of a function in a table such as `routes.user(id)`, to its value."""
        if term.kind != "call" or not self.is_code or term.receiver.kind not in ("name", "other"):
            return self.followed(term)
        name = f"{term.receiver.text}.{term.text}" if term.receiver.text else term.text
        function = self.value_of(Term("name", name, term.start))
        if function and function.kind == "function":
            return self.returned(self.scoped.scope_at(function.start)) or term
        return term


def _as_call(term: Term) -> Term:
    """Return an annotation as a call whose `text` is its last name."""
    if term.kind == "call":
        return term._replace(text=term.last_name)
    owner = term.text.removesuffix(term.last_name).rstrip(".:\\")
    return Term("call", term.last_name, term.start, (Term("name", owner, term.start) if owner else NOTHING,))
