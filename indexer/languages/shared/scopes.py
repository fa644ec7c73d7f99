"""One file's facts as a tree of scopes.

Invariant: nothing here looks at another file.
"""

from __future__ import annotations

import marshal
import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ... import languages
from ...facts import CALLABLE_KINDS, TYPE_KINDS, Facts, Symbol, file_symbol
from .tokens import Parameter, Step, Tokens, bindings, cut, is_group, is_name, parameters, split, tokenize

FUNCTIONS = CALLABLE_KINDS | {"closure", "lambda", "signature"}
TYPES = TYPE_KINDS | {"object"}
BASES = ("extends", "implements", "embeds")
_ENDLESS = 1 << 60
Key = TypeVar("Key")
Item = TypeVar("Item")
Row = tuple[Any, ...]
Renaming = tuple[str, str, int, bool]


class CallSite(NamedTuple):
    start: int  # of its name, in bytes
    name: str
    line: int
    receiver: str
    role: str  # "call", "new", "macro", or "loose" for what only looks like a call
    opens: int  # where its arguments start; 0 if it has no list of them
    length: int
    arguments: tuple[str, ...] | None  # kept where they choose among overloads


class Local(NamedTuple):
    """A declaration that is no symbol. `role` and `how` are the captures of its pattern and its value."""

    start: int
    role: str
    pattern: str
    type: str
    how: str
    value: str
    delay: int  # it holds from `start + delay` on


class Imported(NamedTuple):
    local: str
    module: str
    name: str
    start: int
    line: int
    visible: bool


class Variable(NamedTuple):
    local: Local
    steps: tuple[Step, ...]


class _Declarations(NamedTuple):
    scopes: list[Row]
    blocks: list[int]  # offsets, a start and an end for each
    branches: list[int]
    locals: list[Row]


class Scope:
    """A file, definition, anonymous function, object literal or block."""

    def __init__(self, file: ScopedFile, row: Row, symbol: Symbol | None = None) -> None:
        self.file, self.symbol = file, symbol
        self.start: int = row[0]
        self.end: int = row[1]
        self.kind: str = row[2]
        self.named: int = row[3]  # the offset of its name
        self.params: str | None = row[4]
        self.type: str = row[5]  # declared, or returned
        self.value: str = row[6]  # for a function passed to a call, that call's offset and the argument's position
        self.owner: str = row[7]  # the type that it is a member of, if that is defined elsewhere
        self.receiver: str = row[8]
        self.marks: tuple[str, ...] = row[9]
        self.name = symbol.name if symbol else ""
        self.parent: Scope | None = None
        self.children: list[Scope] = []
        self.locals: list[Local] = []
        self.imports: list[Imported] = []

    def outwards(self) -> Iterator[Scope]:
        scope = self
        while scope:
            yield scope
            scope = scope.parent

    @cached_property
    def origin(self) -> Symbol:
        """The innermost definition around this scope, or itself."""
        return next((scope.symbol for scope in self.outwards() if scope.symbol), file_symbol(self.file.path))

    @property
    def home(self) -> Scope | None:
        """The outermost scope in which its bare name holds."""
        return self.parent.parent if self.parent and self.file.rules.spills(self) else self.parent

    @cached_property
    def definitions(self) -> dict[str, list[Scope]]:
        found: dict[str, list[Scope]] = {}
        spilt = [inner for child in self.children for inner in child.children if self.file.rules.spills(inner)]
        for child in (*self.children, *spilt):
            if child.name and child.kind not in ("impl", "test") and not child.owner:
                found.setdefault(child.name, []).append(child)
        return found

    @cached_property
    def variables(self) -> dict[str, list[Variable]]:
        found: dict[str, list[Variable]] = {}
        if self.kind in FUNCTIONS and self.type.startswith("(") and self.file.rules.parameter_style == "name type":
            for result in parameters(self.file.tokens(self.type), self.file.rules):
                written = " ".join(token if isinstance(token, str) else "[]" for token in result.type)
                found[result.name] = [Variable(Local(self.start, "local", result.name, written, "", "", 0), ())]
        for local in self.locals:
            if local.role in ("local", "hoisted"):
                for name, steps in bindings(self.file.tokens(local.pattern)):
                    found.setdefault(name, []).append(Variable(local, steps))
        return found

    @cached_property
    def imported(self) -> dict[str, list[Imported]]:
        return _grouped((item.local, item) for item in self.imports)

    @cached_property
    def attributes(self) -> dict[str, list[Local]]:
        return _grouped((local.pattern, local) for local in self.having("attribute"))

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return parameters(self.file.tokens(self.params), self.file.rules) if self.params else ()

    @cached_property
    def erasure(self) -> tuple[str, ...]:
        """The bare names of its parameters' types."""
        return tuple(
            next((t for t in reversed(p.type or p.pattern) if isinstance(t, str)), "") for p in self.parameters
        )

    @cached_property
    def parameter_names(self) -> dict[str, tuple[int, tuple[Step, ...]]]:
        found = enumerate(self.parameters if self.kind in FUNCTIONS else ())
        return {name: (place, steps) for place, parameter in found for name, steps in bindings(parameter.pattern)}

    @cached_property
    def generics(self) -> dict[str, Tokens]:
        """Its type parameters, each with its bound."""
        found: dict[str, Tokens] = {}
        for local in self.having("generics"):
            tokens = self.file.tokens(local.pattern)
            for part in split(tokens[0].items if tokens and is_group(tokens[0], "<[") else tokens, ","):
                part = cut(part[1:] if part[0] in ("const", "in", "out") else part, "=")[0]
                if part and is_name(part[0]):
                    found[part[0]] = part[1:] or found.get(part[0], ())
        return found

    @cached_property
    def names(self) -> set[str] | None:
        """All that it declares; None if it can also offer names from elsewhere."""
        if self.kind in TYPES or self.kind in ("file", "module") or self.owner or self.imports:
            return None
        return {*self.generics, *self.variables, *self.parameter_names, *self.definitions}

    @cached_property
    def function(self) -> Scope:
        """The scope with the parameters and body: in `f = () => 1`, the anonymous function."""
        inner = self.file.literals.get(self.value)
        return inner if inner and inner.kind in FUNCTIONS else self

    @cached_property
    def identity(self) -> Hashable:
        """Equal for the blocks that make up one type: partial classes, and classes that are reopened."""
        if self.kind not in TYPE_KINDS or not self.file.rules.reopens(self):
            return self
        written = [self.file.package or "", *(f"{s.owner}.{s.name}" for s in reversed([*self.outwards()]))]
        return (
            self.file.rules.namespace(""),
            len(self.generics) * self.file.rules.generic_namesakes,
            *re.findall(r"\w+", ".".join(written)),
        )

    @property
    def is_extension(self) -> bool:
        word = self.file.rules.extension_word
        return bool(word) and any(word in parameter.type for parameter in self.parameters[:1])

    def having(self, *roles: str) -> list[Local]:
        return [local for local in self.locals if local.role in roles]


class ScopedFile:
    """Most files that mention a name need no more than their rows, so the tree of scopes is built at its first use."""

    root: Scope
    definitions: list[Scope]
    literals: dict[str, Scope]  # anonymous functions and objects, as expressions name them
    assigned: dict[str, list[Local]]
    holders: dict[str, Local]  # the declaration or `return` that each literal is the value of
    _edges: list[int]  # where the innermost scope changes,
    _inner: list[Scope]  # and to which

    def __init__(self, path: str, facts: Facts) -> None:
        self.path, self.rules, self._symbols = path, languages.rules(facts.language), facts.symbols
        head, self._packed_declarations, self._packed_calls = facts.binding
        package, imports = marshal.loads(head)
        self.package: str | None = package
        self.imports = [Imported(*row) for row in imports]

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in ScopedFile.__annotations__:
                self._build()
            return object.__getattribute__(self, name)

    @cached_property
    def _declarations(self) -> _Declarations:
        return _Declarations(*marshal.loads(self._packed_declarations))

    @cached_property
    def _calls(self) -> list[Row]:
        return marshal.loads(self._packed_calls)

    def _build(self) -> None:
        rows, blocks, _, locals_ = self._declarations
        self.root = Scope(self, _block(-1, _ENDLESS, "file"))
        self.definitions = [Scope(self, row, symbol) for row, symbol in zip(rows, self._symbols, strict=False)]
        self.literals = {f"¶{row[0]}": Scope(self, row) for row in rows[len(self._symbols) :]}
        declarations = sorted([*(row[0] for row in (*rows, *locals_)), *(i.start for i in self.imports), _ENDLESS])
        spans = zip(blocks[::2], blocks[1::2], strict=True)
        # Most blocks declare nothing, and so need be no scope.
        plain = [Scope(self, _block(a, b, "block")) for a, b in spans if declarations[bisect_left(declarations, a)] < b]
        self._edges, self._inner, self.assigned, self.holders = [-1], [self.root], {}, {}
        self._nest([*self.definitions, *self.literals.values(), *plain])
        for row in sorted(locals_):
            self._place(Local(*row))
        for item in self.imports:
            self.home_of(item).imports.append(item)

    def release(self) -> None:
        for holder in *vars(self).get("_inner", ()), self:
            vars(holder).clear()

    def home_of(self, item: Imported) -> Scope:
        around = self.scope_at(item.start).outwards() if item.visible else [self.root]
        return next(s for s in around if not s.symbol or s.kind in FUNCTIONS or s.kind == "module")

    def _nest(self, scopes: list[Scope]) -> None:
        stack = [self.root]

        def leave() -> None:
            self._edges.append(max(self._edges[-1], stack.pop().end))
            self._inner.append(stack[-1])

        for scope in sorted(scopes, key=lambda scope: (scope.start, -scope.end)):
            while stack[-1].end < scope.end or (
                scope.symbol and stack[-1].start == scope.start <= stack[-1].end == scope.end
            ):
                leave()
            around = stack[-1]
            if scope.kind == "block" and around.end == scope.end and around.kind != "block":
                continue  # a body is no scope apart from its function or module
            scope.parent = around
            around.children.append(scope)
            stack.append(scope)
            self._edges.append(max(self._edges[-1], scope.start))
            self._inner.append(scope)
        while len(stack) > 1:
            leave()

    def _place(self, local: Local) -> None:
        around = self.scope_at(local.start).outwards()
        if local.role == "assigned":
            self.assigned.setdefault(local.pattern, []).append(local)
            return
        if local.role in ("return", "yield"):
            home = next((s for s in around if s.kind in FUNCTIONS and s.start < local.start), None)
        elif local.role == "attribute":
            home = next((s for s in around if s.kind in TYPES), None)
        elif local.role in BASES:
            home = next((s for s in around if s.kind != "type"), None)
        elif local.role == "generics":
            home = next(around)
        else:
            home = next(s for s in around if s.kind not in ("variable", "constant") and s.start <= local.start)
        if home:
            home.locals.append(local)
        if local.value.startswith("¶"):
            self.holders[local.value] = local

    def scope_at(self, offset: int) -> Scope:
        return self._inner[max(0, bisect_right(self._edges, offset) - 1)]

    def tokens(self, text: str) -> Tokens:
        return tokenize(text, self.rules)

    def branch_end(self, offset: int) -> int:
        """Where the innermost branch around an offset ends."""
        starts, ends = self._sorted_branches
        place = bisect_right(starts, offset) - 1
        while place >= 0 and ends[place] <= offset:
            place -= 1
        return ends[place] if place >= 0 else _ENDLESS

    @cached_property
    def _sorted_branches(self) -> tuple[list[int], list[int]]:
        branches = self._declarations.branches
        pairs = sorted(zip(branches[::2], branches[1::2], strict=True))
        return [start for start, _ in pairs], [end for _, end in pairs]

    @cached_property
    def calls(self) -> dict[int, CallSite]:
        return {row[0]: CallSite(*row) for row in self._calls}

    def calls_on(self, line: int) -> list[CallSite]:
        return self._calls_by_line.get(line, [])

    @cached_property
    def _calls_by_line(self) -> dict[int, list[CallSite]]:
        return _grouped((call.line, call) for call in self.calls.values())

    def calls_between(self, start: int, end: int) -> Iterable[CallSite]:
        return {row[0]: CallSite(*row) for row in self._calls if start <= row[0] < end}.values()

    def calls_of(self, names: Iterable[str]) -> list[CallSite]:
        return [CallSite(*row) for row in self._calls if row[1] in names]

    @cached_property
    def explained(self) -> set[int]:
        """The offsets of the names that are defined, called or imported."""
        defined = {row[3] for row in self._declarations.scopes if row[2] != "impl"}
        return defined | {row[0] for row in self._calls} | {item.start for item in self.imports if item.name}

    def renamings(self, name: str) -> list[Renaming]:
        """The variables whose value is written as this name: each with the value, its offset and if others see it."""
        return self._renamings.get(name, [])

    @cached_property
    def _renamings(self) -> dict[str, list[Renaming]]:
        found: list[tuple[str, Renaming]] = []
        for row, symbol in zip(self._declarations.scopes, self._symbols, strict=False):
            if row[6] and symbol.name != (name := _last_name(row[6])):
                found.append((name, (symbol.name, row[6], row[0], True)))
        for start, role, pattern, _, _, value, _ in self._declarations.locals:
            if pattern.startswith("{"):  # `{ name: other } = value`
                names = ((other, str(steps[0])) for other, steps in bindings(self.tokens(pattern)) if len(steps) == 1)
                found += ((name, (other, f"{value}.{name}", start, False)) for other, name in names)
            elif value and value[-1] not in ")]}" and pattern.isidentifier():
                found.append((_last_name(value), (pattern, value, start, role == "attribute")))
        return _grouped(found)

    def deriving(self, names: Iterable[str]) -> list[Scope]:
        """The types and objects whose bases, as written, hold one of these names."""
        return [
            scope
            for scope in (*self.definitions, *self.literals.values())
            if scope.kind in TYPES or scope.kind == "impl"
            if scope.kind == "object" or any(name in local.pattern for local in scope.having(*BASES) for name in names)
        ]

    @cached_property
    def by_name(self) -> dict[str, list[Scope]]:
        return _grouped((scope.name, scope) for scope in self.definitions)


def _grouped(pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    found: dict[Key, list[Item]] = {}
    for key, item in pairs:
        found.setdefault(key, []).append(item)
    return found


def _last_name(expression: str) -> str:
    return expression.rpartition(".")[2].rpartition("::")[2]


def _block(start: int, end: int, kind: str) -> Row:
    return (start, end, kind, start, None, "", "", "", "", ())


def same_shape(method: Scope, other: Scope) -> bool:
    """Whether a method's parameters let it override another."""
    rules = method.file.rules
    if not (rules.overloads or rules.structural):
        return True
    generics = {name for scope in other.outwards() for name in scope.generics} | {"any", "interface"}
    mine, theirs = method.erasure, other.erasure
    same = len(mine) == len(theirs) and all(a == b or b in generics for a, b in zip(mine, theirs, strict=True))
    return same and (rules.overloads or bool(method.type) == bool(other.type))


def takes(scope: Scope, count: int) -> bool:
    listed = scope.function.parameters
    skipped = scope.file.rules.receiver_parameter and scope.kind != "function"
    required = sum(not (parameter.optional or parameter.rest) for parameter in listed)
    return required <= count + skipped and (count + skipped <= len(listed) or any(p.rest for p in listed))
