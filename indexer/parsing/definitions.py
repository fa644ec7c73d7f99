"""Turn a file's matched definitions into symbols, each with the row of its scope.

Invariant: symbols come in the order of their positions, an enclosing one before those inside it, and each has the
scope row with the same number.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..facts import CALLABLE_KINDS, TYPE_KINDS, VALUE_KINDS, Symbol
from ..languages.shared.base import Captures, text_of
from ..languages.shared.rows import ScopeRow
from .captures import LITERAL_ROLES, LONGEST_EXPRESSION, SCOPE_ROLES, MatchedFile, call_role, start_of
from .lines import comment_start, first_line, last_line, signature_end

if TYPE_CHECKING:
    from tree_sitter import Node

LONGEST_NAME = 200
_LONGEST_OWNER = 800
_MOST_ARGUMENTS = 19  # in a longer list, a function is not linked to the call that it is passed to
_PAST_THE_END = 1 << 60

_KINDS_WITH_METHODS = TYPE_KINDS | {"impl"}
_KINDS_WITH_LOCALS = CALLABLE_KINDS | {"test", "closure", "lambda"}
# What may stand between a decorator and its definition: white space, `export default` and comments.
_BEFORE_DEFINITION = re.compile(rb"(?:\s|export\b|default\b|(?://|#(?!\[))[^\n]*+|/\*.*?\*/)*+", re.DOTALL)
# Skips references, brackets, lifetimes, modifiers and namespaces, and captures the name after them.
_TYPE_NAME = re.compile(r"(?:[&*(\[\s]|'\w+|(?:mut|dyn|const)\b|\w+(?:::|\.(?!prototype\b)))*+([\w$]+)")


class Definitions(NamedTuple):
    """All that a file's definitions come to."""

    symbols: list[Symbol]
    scopes: list[ScopeRow]  # one for each symbol, then those of the anonymous functions and objects
    local_variables: list[Captures]  # matched as definitions, but inside a function or block


# These two are made and read for every definition, where classes with slots are faster than named tuples.
class _Candidate:
    """A matched definition, anonymous function or object, before its surroundings are known."""

    __slots__ = ("captures", "end", "kind", "name_start", "node", "start")

    def __init__(self, kind: str, node: Node, name_start: int, captures: Captures) -> None:
        self.kind = kind
        self.node = node
        self.start, self.end = node.byte_range
        self.name_start = name_start  # `_PAST_THE_END` if it is anonymous
        self.captures = captures


class _Enclosing:
    """The file, definition, anonymous function or object around a candidate."""

    __slots__ = ("end", "kind", "start", "symbol")

    def __init__(self, start: int, end: int, kind: str, symbol: Symbol | None) -> None:
        self.start = start
        self.end = end
        self.kind = kind
        self.symbol = symbol  # the innermost symbol at or around it


def read_definitions(file: MatchedFile) -> Definitions:
    """Return the symbols and scopes of a file."""
    anonymous = _anonymous_candidates(file)
    reader = _SymbolReader(file)
    for candidate in sorted(_named_candidates(file) + anonymous, key=_outermost_first):
        reader.add(candidate)
    literal_scopes = [_scope_row(file, literal, literal.kind, literal.start, ()) for literal in anonymous]
    return Definitions(reader.symbols, reader.scopes + literal_scopes, reader.local_variables)


def type_name(text: str) -> str:
    """Return the bare name in a type as it is written: `Router` for `&mut web::Router<T>`."""
    found = _TYPE_NAME.match(text)
    return found[1] if found else text


def _outermost_first(candidate: _Candidate) -> tuple[int, int, int]:
    return candidate.start, -candidate.end, candidate.name_start


def _anonymous_candidates(file: MatchedFile) -> list[_Candidate]:
    """Return the anonymous functions and objects."""
    return [
        _Candidate(role, captures[role][0], _PAST_THE_END, captures)
        for role in LITERAL_ROLES
        for captures in file.matches[role]
    ]


def _named_candidates(file: MatchedFile) -> list[_Candidate]:
    """Return one definition for each name. The first pattern wins, but a variable gives way to any other kind."""
    by_name_start: dict[int, _Candidate] = {}
    taken_bodies: set[int] = set()
    for captures in file.matches["def"]:
        capture = _definition_capture(captures)
        kind = capture.removeprefix("def.")
        name_start = captures["name"][0].start_byte
        earlier = by_name_start.get(name_start)
        if earlier and (earlier.kind != "variable" or kind == "variable"):
            continue
        if "body" in captures:
            # A function or class that is the value of a definition is that definition, whatever it calls itself.
            body_id = captures["body"][0].id
            if body_id in taken_bodies:
                continue
            taken_bodies.add(body_id)
        by_name_start[name_start] = _Candidate(kind, captures[capture][0], name_start, captures)
    return list(by_name_start.values())


def _definition_capture(captures: Captures) -> str:
    """Return the name of a match's `@def.KIND` capture."""
    for name in captures:
        if name.startswith("def."):
            return name
    raise ValueError("a pattern with @name has no @def.KIND capture")


class _SymbolReader:
    """Takes candidates in the order of their positions, and keeps track of what encloses each."""

    def __init__(self, file: MatchedFile) -> None:
        self.symbols: list[Symbol] = []
        self.scopes: list[ScopeRow] = []
        self.local_variables: list[Captures] = []
        self._file = file
        self._stack = [_Enclosing(start=-1, end=_PAST_THE_END, kind="file", symbol=None)]
        self._import_ends = dict(node.byte_range for node in file.nodes("import"))  # by their starts

    def add(self, candidate: _Candidate) -> None:
        """Record a candidate as a symbol, as a local variable, or not at all."""
        around = self._enclosing(candidate)
        if candidate.kind in SCOPE_ROLES:
            self._stack.append(_Enclosing(candidate.start, candidate.end, candidate.kind, around.symbol))
        elif candidate.kind == "variable" and self._only_names_an_import(candidate):
            return
        elif candidate.kind in VALUE_KINDS and self._is_local(candidate, around):
            if candidate.kind != "field":
                self.local_variables.append(candidate.captures)
        else:
            self._add_symbol(candidate, around)

    def _enclosing(self, candidate: _Candidate) -> _Enclosing:
        """Leave all that ends before a candidate does, and return what is still around it."""
        while True:
            around = self._stack[-1]
            # Two definitions with one range, as in `a, b int`, stand side by side.
            is_sibling = (
                around.end == candidate.end and around.start == candidate.start and candidate.kind not in SCOPE_ROLES
            )
            if around.end >= candidate.end and not is_sibling:
                return around
            self._stack.pop()

    def _only_names_an_import(self, variable: _Candidate) -> bool:
        """Return whether a variable is like `a = require("a").b`, and not like `a = require("a").make()`."""
        if "value" not in variable.captures:
            return False
        start, end = variable.captures["value"][0].byte_range
        return start in self._import_ends and b"(" not in self._file.source[self._import_ends[start] : end]

    def _is_local(self, variable: _Candidate, around: _Enclosing) -> bool:
        """Return whether a variable stands in a function, or in a block such as a loop at the top level."""
        if around.kind != "file":
            return around.kind in _KINDS_WITH_LOCALS
        if not self._block_ids:  # spares the search for a node's parent, which starts at the root
            return False
        statement = variable.node.parent
        block = statement.parent if statement else None
        return block is not None and block.id in self._block_ids

    @cached_property
    def _block_ids(self) -> set[int]:
        return {node.id for node in self._file.nodes("scope")}

    def _add_symbol(self, candidate: _Candidate, around: _Enclosing) -> None:
        """Record a definition's symbol and scope, unless it has no name."""
        file, captures, parent = self._file, candidate.captures, around.symbol
        name = _name(file, candidate)
        is_placeholder = name == "_" and not (candidate.kind == "function" and around.kind in TYPE_KINDS)
        if not name or is_placeholder:
            return
        kind = _final_kind(file, candidate, name, around)
        owner = _owner(file, captures, kind, parent)
        decorators = _decorators(file, candidate)
        marks = tuple(file.text(node)[:LONGEST_EXPRESSION] for node in decorators) if decorators else ()
        is_signature = "body" not in captures and kind in CALLABLE_KINDS and kind != "macro"

        line = first_line(captures["name"][0])
        start = min(first_line(candidate.node), first_line(decorators[0]) if decorators else line + 1)
        end = min(last_line(candidate.node), len(file.lines))  # a repair may have closed it on a further line
        if "body" in captures:
            head = min(end, max(line, signature_end(captures["body"][0], file.source)))
        else:
            head = end if is_signature else line

        symbol = Symbol(
            path=file.path,
            number=len(self.symbols),
            name=name,
            qualified=f"{owner[-_LONGEST_OWNER:]}.{name}" if owner else name,
            kind=kind,
            parent=parent.number if parent else -1,
            comment=self._comment_start(start),
            start=start,
            line=line,
            head=head,
            end=end,
            abstract=is_signature or _any_matches(file.rules.abstract_marks, marks),
            test=kind == "test" or (parent is not None and parent.test) or _any_matches(file.rules.test_marks, marks),
        )
        self.symbols.append(symbol)
        self.scopes.append(_scope_row(file, candidate, kind, candidate.name_start, marks))
        self._stack.append(_Enclosing(candidate.start, candidate.end, kind, symbol))

    def _comment_start(self, start: int) -> int:
        """Return the first line of the comment above line `start`. It belongs only to the first symbol on that line."""
        if self.symbols and self.symbols[-1].start == start:
            return start
        return comment_start(self._file.lines, start, self._file.rules.line_comments)


def _name(file: MatchedFile, candidate: _Candidate) -> str:
    """Return a definition's name, without quotes and on one line."""
    if "given_name" in candidate.captures:
        return text_of(candidate.captures["given_name"][0])[:LONGEST_NAME]
    name = file.text(candidate.captures["name"][0])
    if candidate.kind == "impl":
        return type_name(name)[:LONGEST_NAME]
    if candidate.kind == "module":
        name = re.sub(r"::|\\", ".", name)
    if name.isidentifier():
        return name
    return " ".join(name[:LONGEST_NAME].strip("\"'`").split())


def _final_kind(file: MatchedFile, candidate: _Candidate, name: str, around: _Enclosing) -> str:
    """Return the kind that a definition has in its place: in a type, a function is a method and a variable a field."""
    is_in_type = around.kind in _KINDS_WITH_METHODS
    if candidate.kind in ("function", "method") and (is_in_type or "owner" in candidate.captures):
        return "constructor" if name in file.rules.constructors else "method"
    if candidate.kind == "variable" and is_in_type:
        return "field"
    if candidate.kind == "variable" and name.isupper():
        return "constant"
    return candidate.kind


def _owner(file: MatchedFile, captures: Captures, kind: str, parent: Symbol | None) -> str:
    """Return what stands before a definition's name in its qualified name."""
    enclosing = parent.qualified if parent and parent.kind != "test" and kind not in ("test", "section") else ""
    if "owner" not in captures:
        return enclosing
    written = file.text(captures["owner"][0])
    if written in file.rules.self_words and parent and parent.kind == "function":  # `this.name = () => {}`
        return parent.name
    if file.rules.prototypes:
        # The whole path is kept, so that a function's body gets the same name as its prototype.
        return ".".join([enclosing, *map(type_name, written.split("::"))]).lstrip(".")
    return enclosing if kind == "impl" else type_name(written)


def _decorators(file: MatchedFile, candidate: _Candidate) -> list[Node]:
    """Return the decorators that stand in a definition before its name, or just before the definition."""
    if not file.decorators:
        return []
    start = candidate.start
    first = last = bisect_left(file.decorators, candidate.name_start, key=start_of)
    while first > 0:
        before = file.decorators[first - 1]
        if before.end_byte <= start and not _BEFORE_DEFINITION.fullmatch(file.source, before.end_byte, start):
            break
        first -= 1
        start = min(start, before.start_byte)
    return file.decorators[first:last]


def _any_matches(pattern: str, decorators: tuple[str, ...]) -> bool:
    """Return whether a decorator starts with a pattern. The empty pattern matches nothing."""
    if not pattern or not decorators:
        return False
    return any(re.match(pattern, decorator) for decorator in decorators)


def _scope_row(file: MatchedFile, candidate: _Candidate, kind: str, named: int, marks: tuple[str, ...]) -> ScopeRow:
    """Return what binding needs to know about a definition, anonymous function or object."""
    captures = candidate.captures
    value = file.value(captures, "value") if "value" in captures else ""
    if "underlying" in captures:
        marks = ("underlying",)
    elif "accessor" in captures:
        marks = (*marks, "accessor")
    elif "wrapper" in captures:
        marks = (*marks, "wrapped")
    elif kind in ("lambda", "closure"):
        value = _place_in_call(file, candidate.node) or value
    params = file.declaration(captures, "params") if "params" in captures else None
    declared_type = file.declaration(captures, "type") or file.declaration(captures, "underlying")
    owner = file.declaration(captures, "owner")
    receiver = file.declaration(captures, "self")
    return ScopeRow(candidate.start, candidate.end, kind, named, params, declared_type, value, owner, receiver, marks)


def _place_in_call(file: MatchedFile, function: Node) -> str | None:
    """Return "OFFSET POSITION" for a function that is an argument: where the call is, and which argument it is."""
    parent = function.parent
    if parent is None or parent.named_child_count > _MOST_ARGUMENTS:
        return None
    holders = [parent]
    if parent.byte_range == function.byte_range:  # a grammar may wrap each argument in a node of its own
        holders.append(parent.parent or parent)
    call = file.call_ending_at.get(holders[-1].end_byte)
    if not call or call["args"][0] not in holders:
        return None
    earlier = [other for other in file.rules.arguments(call["args"][0]) if other.end_byte <= function.start_byte]
    name_node = call[call_role(call)][0]
    return f"{name_node.start_byte} {len(earlier)}"
