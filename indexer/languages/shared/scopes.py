"""Arrange one file's rows as a tree of scopes, and tell what each scope declares.

Invariant: nothing here looks at another file.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeVar

from ... import languages
from ...facts import CALLABLE_KINDS, TYPE_KINDS, Facts, Symbol, file_symbol
from .renamings import Renaming, renaming_locals, renaming_symbols, wrappings
from .rows import LITERAL_SIGN, Block, Branch, CallSite, Imported, Local, Package, PackedRows, ScopeRow
from .tokens import Parameter, Step, Tokens, bindings, cut, is_group, is_name, parameters, split, tokenize

FUNCTIONS = CALLABLE_KINDS | {"closure", "lambda", "signature"}  # the kinds of scope that have parameters
TYPES = TYPE_KINDS | {"object"}  # the kinds of scope that have members
BASES = ("extends", "implements", "embeds")  # the roles of the locals that name a base type
_PAST_THE_END = 1 << 60

Key = TypeVar("Key")
Item = TypeVar("Item")


class Variable(NamedTuple):
    """One of the names that a declaration's pattern declares."""

    local: Local
    steps: tuple[Step, ...]  # from the declaration's value to this name's part of it


class ParameterPart(NamedTuple):
    """One of the names that a parameter's pattern declares."""

    position: int  # of the parameter in its list
    steps: tuple[Step, ...]  # from the argument to this name's part of it


class Scope:
    """A file, definition, anonymous function, object literal or block. `ScopeRow` explains the fields of its row."""

    def __init__(self, file: ScopedFile, row: ScopeRow, symbol: Symbol | None = None) -> None:
        self.file = file
        self.symbol = symbol
        self.name = symbol.name if symbol else ""
        self.start = row.start
        self.end = row.end
        self.kind = row.kind
        self.named = row.named
        self.params = row.params
        self.type = row.type
        self.value = row.value
        self.owner = row.owner
        self.receiver = row.receiver
        self.marks = row.marks
        # These are filled in as the tree is built.
        self.parent: Scope | None = None
        self.children: list[Scope] = []
        self.locals: list[Local] = []
        self.imports: list[Imported] = []

    def outwards(self) -> Iterator[Scope]:
        """Yield this scope and then each one around it, up to the file."""
        scope = self
        while scope:
            yield scope
            scope = scope.parent

    def having(self, *roles: str) -> list[Local]:
        """Return its locals that have one of these roles."""
        return [local for local in self.locals if local.role in roles]

    @cached_property
    def origin(self) -> Symbol:
        """The symbol of this scope, or else of the innermost definition around it, or else of the file."""
        for scope in self.outwards():
            if scope.symbol:
                return scope.symbol
        return file_symbol(self.file.path)

    @property
    def home(self) -> Scope | None:
        """The outermost scope in which its bare name holds."""
        if self.parent and self.file.rules.spills(self):
            return self.parent.parent
        return self.parent

    @cached_property
    def definitions(self) -> dict[str, list[Scope]]:
        """The definitions that it gives a bare name, including members that are visible outside their type."""
        visible_members = [
            member for child in self.children for member in child.children if self.file.rules.spills(member)
        ]
        found: dict[str, list[Scope]] = {}
        for child in (*self.children, *visible_members):
            if child.name and child.kind not in ("impl", "test") and not child.owner:
                found.setdefault(child.name, []).append(child)
        return found

    @cached_property
    def variables(self) -> dict[str, list[Variable]]:
        """The declarations of each of its local variables, in order."""
        found = {local.pattern: [Variable(local, steps=())] for local in self._named_results()}
        for local in self.locals:
            if local.role in ("local", "hoisted"):
                for name, steps in bindings(self.file.tokens(local.pattern)):
                    found.setdefault(name, []).append(Variable(local, steps))
        return found

    def _named_results(self) -> Iterator[Local]:
        """Yield the variables that a function declares in its list of results, as in `func f() (n int, err error)`."""
        rules = self.file.rules
        if self.kind in FUNCTIONS and self.type.startswith("(") and rules.parameter_style == "name type":
            for result in parameters(self.file.tokens(self.type), rules):
                written = " ".join(token if isinstance(token, str) else "[]" for token in result.type)
                yield Local(self.start, role="local", pattern=result.name, type=written)

    @cached_property
    def imported(self) -> dict[str, list[Imported]]:
        """Its imports, by the name that they get here."""
        return _grouped((item.local, item) for item in self.imports)

    @cached_property
    def attributes(self) -> dict[str, list[Local]]:
        """The assignments to each field that a type has without declaring it."""
        return _grouped((local.pattern, local) for local in self.having("attribute"))

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """Its parameters, in order."""
        return parameters(self.file.tokens(self.params), self.file.rules) if self.params else ()

    @cached_property
    def erasure(self) -> tuple[str, ...]:
        """The bare names of its parameters' types, without type arguments."""
        return tuple(_last_word(parameter.type or parameter.pattern) for parameter in self.parameters)

    @cached_property
    def parameter_names(self) -> dict[str, ParameterPart]:
        """The names that a function's parameters declare."""
        if self.kind not in FUNCTIONS:
            return {}
        return {
            name: ParameterPart(position, steps)
            for position, parameter in enumerate(self.parameters)
            for name, steps in bindings(parameter.pattern)
        }

    @cached_property
    def generics(self) -> dict[str, Tokens]:
        """Its type parameters, each with its bound."""
        found: dict[str, Tokens] = {}
        for local in self.having("generics"):
            for name, bound in _type_parameters(self.file.tokens(local.pattern)):
                found[name] = bound or found.get(name, ())
        return found

    @cached_property
    def names(self) -> set[str] | None:
        """All the names that it declares, or None if it can also offer names from elsewhere."""
        if self.kind in TYPES or self.kind in ("file", "module") or self.owner or self.imports:
            return None
        return {*self.generics, *self.variables, *self.parameter_names, *self.definitions}

    @cached_property
    def function(self) -> Scope:
        """The scope that has the parameters and the body: for `f = () => 1`, the anonymous function."""
        literal = self.file.literals.get(self.value)
        return literal if literal and literal.kind in FUNCTIONS else self

    @cached_property
    def identity(self) -> Hashable:
        """A value that is equal for the blocks that make up one type, such as partial or reopened classes."""
        rules = self.file.rules
        if self.kind not in TYPE_KINDS or not rules.reopens(self):
            return self
        if key := rules.type_key(self):
            return key
        path = [f"{scope.owner}.{scope.name}" for scope in reversed(list(self.outwards()))]
        full_name = ".".join([self.file.package or "", *path])
        type_parameter_count = len(self.generics) if rules.generic_namesakes else 0
        return (rules.namespace(""), type_parameter_count, *re.findall(r"\w+", full_name))

    @property
    def is_extension(self) -> bool:
        """Whether this function can be called as a method of its first argument."""
        word = self.file.rules.extension_word
        if not word or not self.parameters:
            return False
        return word in self.parameters[0].type


class ScopedFile:
    """One file as name binding sees it.

    Most files that mention a name need only a few of their rows, so each part is built when it is first used.
    """

    def __init__(self, path: str, facts: Facts) -> None:
        self.path = path
        self.rules = languages.rules(facts.language)
        self.package = next((package.name for package in PackedRows(Package, facts.binding)), None)
        self.imports = list(PackedRows(Imported, facts.binding))
        self._facts = facts
        self._calls_by_role: dict[str, list[CallSite]] = {}

    def tokens(self, text: str) -> Tokens:
        """Return the tokens of a text from one of this file's rows."""
        return tokenize(text, self.rules)

    def release(self) -> None:
        """Break the reference cycles of the file and its scopes, so that they are freed at once. None can be used."""
        if "_tree" in vars(self):
            for scope in self._tree.innermost:
                vars(scope).clear()
        vars(self).clear()

    # Scopes

    @cached_property
    def _scope_rows(self) -> PackedRows[ScopeRow]:
        return PackedRows(ScopeRow, self._facts.binding)

    @cached_property
    def _local_rows(self) -> PackedRows[Local]:
        return PackedRows(Local, self._facts.binding)

    @cached_property
    def _tree(self) -> _ScopeTree:
        blocks = PackedRows(Block, self._facts.binding)
        return _ScopeTree(self, self._facts.symbols, list(self._scope_rows), blocks, sorted(self._local_rows))

    @cached_property
    def root(self) -> Scope:
        """The scope of the whole file."""
        return self._tree.root

    @cached_property
    def definitions(self) -> list[Scope]:
        """The scope of each symbol, at that symbol's number."""
        return self._tree.definitions

    @cached_property
    def by_name(self) -> dict[str, list[Scope]]:
        """The scopes of the symbols, by their bare names."""
        return _grouped((scope.name, scope) for scope in self.definitions)

    @cached_property
    def literals(self) -> dict[str, Scope]:
        """The anonymous functions and objects, by the text that stands for them in expressions."""
        return self._tree.literals

    @cached_property
    def holders(self) -> dict[str, Local]:
        """The declaration or `return` that each of the `literals` is the value of."""
        return self._tree.holders

    @cached_property
    def assigned(self) -> dict[str, list[Local]]:
        """The later assignments to variables, by the variable's name."""
        return self._tree.assigned

    def scope_at(self, offset: int) -> Scope:
        """Return the innermost scope around an offset."""
        return self._tree.scope_at(offset)

    def home_of(self, item: Imported) -> Scope:
        """Return the scope in which an import holds."""
        return self._tree.home_of(item)

    def deriving(self, names: Iterable[str]) -> list[Scope]:
        """Return the types whose bases, as written, hold one of these names, and every object literal."""
        found: list[Scope] = []
        for scope in (*self.definitions, *self.literals.values()):
            if scope.kind == "object":
                found.append(scope)
            elif scope.kind in TYPES or scope.kind == "impl":
                bases = scope.having(*BASES)
                if any(name in base.pattern for base in bases for name in names):
                    found.append(scope)
        return found

    # Branches

    @cached_property
    def _branches(self) -> list[Branch]:
        return sorted(PackedRows(Branch, self._facts.binding))

    def branch_end(self, offset: int) -> int:
        """Return where the innermost branch around an offset ends, or an offset past the file if there is none."""
        position = bisect_right(self._branches, (offset, _PAST_THE_END)) - 1
        while position >= 0 and self._branches[position].end <= offset:
            position -= 1
        return self._branches[position].end if position >= 0 else _PAST_THE_END

    # Calls

    @cached_property
    def _call_rows(self) -> PackedRows[CallSite]:
        return PackedRows(CallSite, self._facts.binding)

    @cached_property
    def calls(self) -> dict[int, CallSite]:
        """All calls, by the offset of the called name."""
        return {call.start: call for call in self._call_rows}

    @cached_property
    def _calls_by_line(self) -> dict[int, list[CallSite]]:
        return _grouped((call.line, call) for call in self.calls.values())

    def calls_on(self, line: int) -> list[CallSite]:
        """Return the calls whose name stands on a line."""
        return self._calls_by_line.get(line, [])

    def calls_between(self, start: int, end: int) -> Iterable[CallSite]:
        """Return the calls whose name starts in a range of offsets, one for each offset."""
        calls = self._call_rows.where("start", range(start, end))
        return {call.start: call for call in calls}.values()

    def calls_of(self, names: Iterable[str]) -> list[CallSite]:
        """Return the calls of any of these names."""
        return self._call_rows.where("name", set(names))

    def calls_with_role(self, role: str) -> list[CallSite]:
        """Return the calls that one capture found."""
        if role not in self._calls_by_role:
            self._calls_by_role[role] = self._call_rows.where("role", (role,))
        return self._calls_by_role[role]

    # Names

    @cached_property
    def explained(self) -> set[int]:
        """The offsets of the names that are defined, called or imported."""
        defined = {named for named, kind in self._scope_rows.select("named", "kind") if kind != "impl"}
        imported = {item.start for item in self.imports if item.name}
        # The name in `name.call()` may as well be an object, and the name in `: member(1)` is also a field's use.
        called = (
            start for start, role in self._call_rows.select("start", "role") if role not in ("indirect", "implied")
        )
        return defined.union(called, imported)

    @cached_property
    def _renamings(self) -> dict[str, list[Renaming]]:
        symbols = renaming_symbols(self._facts.symbols, self._scope_rows)
        return _grouped([*symbols, *renaming_locals(self._local_rows, self.rules)])

    def renamings(self, name: str) -> list[Renaming]:
        """Return the variables whose value is written as this name."""
        return self._renamings.get(name, [])

    def wrappings(self, name: str) -> list[Renaming]:
        """Return the variables whose value is a call that may be given this name, as in `Row = memo(name)`."""
        return wrappings(name, self._facts.symbols, self._scope_rows, self._local_rows, self.rules.default_export)


class _ScopeTree:
    """Nests a file's scopes, and gives each local and import to the scope in which it holds."""

    def __init__(
        self,
        file: ScopedFile,
        symbols: list[Symbol],
        rows: list[ScopeRow],
        blocks: Iterable[Block],
        locals_: list[Local],
    ) -> None:
        self.root = Scope(file, ScopeRow(start=-1, end=_PAST_THE_END, kind="file", named=-1))
        self.definitions = [Scope(file, row, symbol) for row, symbol in zip(rows, symbols, strict=False)]
        self.literals = {f"{LITERAL_SIGN}{row.start}": Scope(file, row) for row in rows[len(symbols) :]}
        self.assigned: dict[str, list[Local]] = {}
        self.holders: dict[str, Local] = {}
        # The offsets at which the innermost scope changes, and the scope that it changes to at each.
        self._boundaries = [-1]
        self.innermost = [self.root]

        declarations = [row.start for row in (*rows, *locals_, *file.imports)]
        block_scopes = [
            Scope(file, ScopeRow(block.start, block.end, kind="block", named=block.start))
            for block in _blocks_that_declare(blocks, declarations)
        ]
        self._nest([*self.definitions, *self.literals.values(), *block_scopes])
        for local in locals_:
            self._add_local(local)
        for item in file.imports:
            self.home_of(item).imports.append(item)

    def scope_at(self, offset: int) -> Scope:
        """Return the innermost scope around an offset."""
        return self.innermost[max(0, bisect_right(self._boundaries, offset) - 1)]

    def home_of(self, item: Imported) -> Scope:
        """Return the scope in which an import holds. It is never a type or a variable."""
        if not item.visible:
            return self.root
        around = self.scope_at(item.start).outwards()
        return next(scope for scope in around if not scope.symbol or scope.kind in FUNCTIONS or scope.kind == "module")

    def _nest(self, scopes: list[Scope]) -> None:
        """Link each scope with its parent, and record where each starts and ends."""
        stack = [self.root]
        for scope in sorted(scopes, key=lambda scope: (scope.start, -scope.end)):
            while not _encloses(stack[-1], scope):
                self._leave(stack)
            around = stack[-1]
            if scope.kind == "block" and around.end == scope.end and around.kind != "block":
                continue  # a body is no scope apart from its function or module
            scope.parent = around
            around.children.append(scope)
            stack.append(scope)
            self._add_boundary(scope.start, scope)
        while len(stack) > 1:
            self._leave(stack)

    def _leave(self, stack: list[Scope]) -> None:
        left = stack.pop()
        self._add_boundary(left.end, stack[-1])

    def _add_boundary(self, offset: int, innermost: Scope) -> None:
        self._boundaries.append(max(self._boundaries[-1], offset))
        self.innermost.append(innermost)

    def _add_local(self, local: Local) -> None:
        if local.role == "assigned":
            self.assigned.setdefault(local.pattern, []).append(local)
            return
        if home := self._home_of_local(local):
            home.locals.append(local)
        if local.value.startswith(LITERAL_SIGN):
            self.holders[local.value] = local

    def _home_of_local(self, local: Local) -> Scope | None:
        """Return the scope that a local belongs to, which depends on its role."""
        innermost = self.scope_at(local.start)
        if local.role == "generics":
            return innermost
        around = innermost.outwards()
        if local.role in ("return", "yield"):
            # A function that starts at the same offset is the returned value, not the function that returns it.
            homes = (scope for scope in around if scope.kind in FUNCTIONS and scope.start < local.start)
        elif local.role == "attribute":
            homes = (scope for scope in around if scope.kind in TYPES)
        elif local.role in BASES:
            homes = (scope for scope in around if scope.kind != "type")
        else:
            homes = (
                scope for scope in around if scope.kind not in ("variable", "constant") and scope.start <= local.start
            )
        return next(homes, None)


def _blocks_that_declare(blocks: Iterable[Block], declarations: list[int]) -> list[Block]:
    """Return the blocks that hold one of these offsets. Most blocks declare nothing, and so need no scope."""
    offsets = sorted([*declarations, _PAST_THE_END])
    return [block for block in blocks if offsets[bisect_left(offsets, block.start)] < block.end]


def _encloses(earlier: Scope, scope: Scope) -> bool:
    """Return whether a scope lies in one that starts no later. A definition is not inside a scope of its own range."""
    if scope.symbol and earlier.start == scope.start <= scope.end == earlier.end:
        return False
    return scope.end <= earlier.end


def _type_parameters(tokens: Tokens) -> Iterator[tuple[str, Tokens]]:
    """Yield the name and the bound of each type parameter in a list such as `<T extends A = B, const N>`."""
    if tokens and is_group(tokens[0], "<["):
        tokens = tokens[0].items
    for written in split(tokens, ","):
        has_modifier = written[0] in ("const", "in", "out")
        declared, _default = cut(written[1:] if has_modifier else written, "=")
        if declared and is_name(declared[0]):
            yield declared[0], declared[1:]


def _last_word(tokens: Tokens) -> str:
    """Return the last token outside brackets, or "" if there is none."""
    return next((token for token in reversed(tokens) if isinstance(token, str)), "")


def _grouped(pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    """Return the items of each key, in order."""
    found: dict[Key, list[Item]] = {}
    for key, item in pairs:
        found.setdefault(key, []).append(item)
    return found
