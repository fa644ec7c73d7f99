"""Turns what names mean into edges: which definitions a call, import, base or other use is tied to, and how surely.

Invariant: an edge is certain only if declarations lead to its target and to no rival.
"""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ...facts import CALLABLE_KINDS, TYPE_KINDS, Snapshot, Symbol, file_symbol
from ...languages.shared.scopes import BASES, TYPES, CallSite, Imported, Scope, ScopedFile
from ...parsing import syntax
from .expressions import is_accessor
from .hierarchy import Hierarchy
from .meanings import Foreign, Instance, Module, Named, Unbound, Value, options
from .names import suitable
from .occurrences import Occurrence, occurrences, places
from .overloads import choose, takes

if TYPE_CHECKING:
    from tree_sitter import Node


class Edge(NamedTuple):
    kind: str  # "calls", "extends", "implements", "overrides", "imports", "uses" or "passes"
    origin: Symbol  # the innermost definition around the name, or the file
    line: int  # of the name, in `origin.path`
    target: Symbol
    certain: bool
    via: Symbol | None = None  # the interface or base method that is called; such an edge is never certain


Targets = dict[Scope, bool]  # each with whether it is certain

# Looking forwards from a call with an unknown receiver, more namesakes than this tell a reader nothing.
MOST_GUESSES = 3
_MOST_GUESSED_FILES = 12


class Edges(Hierarchy):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self._mixing: dict[Scope, list[Scope]] = {}
        self.source = lru_cache(maxsize=16)(self._source)
        self.tree = lru_cache(maxsize=16)(self._tree)

    def _source(self, file: ScopedFile) -> bytes:
        return self.snapshot.text(file.path).encode(errors="replace")

    def _tree(self, file: ScopedFile) -> tuple[bytes, Node]:
        return syntax.parse(self.snapshot.text(file.path), file.rules)

    def called(self, file: ScopedFile, call: CallSite) -> Targets:
        """What a call runs, through any variable that merely renames it."""
        groups: list[Sequence[Scope]] = []
        for value in options(self.callee(file, call)):
            if isinstance(value, Module) and file.rules.default_export:
                value = self.exported(value, file.rules.default_export, "call")
            if isinstance(value, Named):
                held = self.held(value)
                renames = isinstance(held, Named) and held.scopes[0].symbol and not is_accessor(value.scopes[0])
                scopes = held.scopes if isinstance(held, Named) and renames else value.scopes
                scopes = [s for s in scopes if file.rules.admits(s, call, file.scope_at(call.start))]
                if isinstance(value.receiver, Foreign):  # a trait's method hands on to the library's of that name
                    scopes = [s for s in scopes if s.symbol != file.scope_at(call.start).origin]
                if value.receiver is None and (seen := file.rules.visible(self.project, file.path, scopes)) != scopes:
                    if not seen:
                        return dict.fromkeys(self.weigh([scopes]), False)
                    scopes = seen
                if scopes and not self._left_to_library(file, value, call):
                    groups.append(choose(self, scopes, self.arguments(file, call) if len(scopes) > 1 else None))
        return self.weigh(groups)

    def _left_to_library(self, file: ScopedFile, value: Named, call: CallSite) -> bool:
        """Whether no overload fits, while a base from a library may have one that does."""
        first = value.scopes[0]
        if call.arguments is None or first.kind != "method":
            return False
        if any(
            takes(scope, len(call.arguments) + scope.is_extension) or takes(scope, len(call.arguments))
            for scope in value.scopes
        ):
            return False
        around = [] if call.receiver else [Instance(s) for s in file.scope_at(call.start).outwards() if s.kind in TYPES]
        bases = [base for own in (value.receiver, *around) if isinstance(own, Instance) for base in self.lineage(own)]
        return call.name in file.rules.given_methods or any(isinstance(base, Foreign) for base in bases)

    def weigh(self, groups: Sequence[Sequence[Scope]]) -> Targets:
        """Each group holds the definitions of one name in one module or type."""
        found: Targets = {}
        for group in groups:
            # Of the blocks that make up a type, the one with the shortest path stands for it.
            ordered = sorted(group, key=lambda scope: len(scope.file.path) * (scope.identity is not scope))
            firsts = {scope.identity: scope for scope in reversed(ordered)}
            scopes = [scope for scope in ordered if scope.symbol and firsts[scope.identity] is scope]
            if len(scopes) > 1 and not all(scope.file.rules.overloads for scope in scopes):
                scopes = [scope for scope in scopes if not scope.origin.abstract] or scopes[:1]
                scopes = scopes if scopes[0].kind in CALLABLE_KINDS or _spread(scopes) else scopes[:1]
            likely = (
                [s for s in scopes if not s.file.rules.optional(self.project, s.file.path)]
                if _spread(scopes)
                else scopes
            )
            overloaded = any(scope.file.rules.overloads and scope.kind != "macro" for scope in likely)
            sure = len(likely) == 1 or not (_spread(likely) or overloaded)
            found |= {scope: sure and scope in likely for scope in scopes}
        rivals = len({tuple(group) for group in groups}) > 1
        return dict.fromkeys(found, False) if rivals else found

    def may_mean(self, value: Value, file: ScopedFile, at: int, target: Scope, call: CallSite | None = None) -> bool:
        """Whether a name that could not be bound may be `target`."""
        if not isinstance(value, Unbound) or value.name != target.name or target.kind in ("impl", "test"):
            return False
        rules, other = file.rules, target.file
        if rules.namespace("") != other.rules.namespace("") or not rules.reaches(file.path, other.path, target.name):
            return False
        if target.origin.test and not file.scope_at(at).origin.test and other is not file:
            return False
        if not value.member and target.parent is other.root and not target.owner:
            return other is not file and not other.rules.private(target)
        if target.parent and target.parent.kind == "module" and other.rules.open_modules and not target.owner:
            fits = not call or rules.admits(target, call, file.scope_at(at))
            return fits and not other.rules.private(target) and (not value.member or rules.modules_are_values)
        if not (value.member or (call and rules.hidden_receivers)):
            return False
        if not (target.owner or (target.parent and (target.parent.kind in TYPES or target.parent.kind == "impl"))):
            return False
        if call and (not suitable([target], "call") or file.scope_at(at).origin == target.symbol):
            return False
        if call and call.arguments is not None and not takes(target, len(call.arguments) + target.is_extension):
            return False
        if call and not rules.admits(target, call, file.scope_at(at)):
            return False
        owner = self.owner_scope(target) if value.below else None
        if value.below is None or self.is_subtype(owner, value.below):
            return True
        # A mixin counts on what the other bases of its subclasses define.
        return bool(owner) and any(self.is_subtype(subtype, owner) for subtype in self.mixing(value.below))

    @abstractmethod
    def subtypes(self, type_: Scope) -> dict[Scope, Edge]: ...

    def mixing(self, type_: Scope) -> list[Scope]:
        if type_ not in self._mixing:
            self._mixing[type_] = [*self.subtypes(type_)]
        return self._mixing[type_]

    def guesses(self, value: Value, file: ScopedFile, at: int, call: CallSite | None = None) -> Targets:
        if not isinstance(value, Unbound) or len(self.snapshot.defining(value.name)) > _MOST_GUESSED_FILES:
            return {}
        namesakes = [scope for other in self.defining(value.name) for scope in other.by_name.get(value.name, ())]
        found = [scope for scope in namesakes if self.may_mean(value, file, at, scope, call)]
        found = [scope for scope in found if not call or scope.kind != "field"]
        found = [scope for scope in found if not (scope.origin.abstract and self.counterparts(scope))]
        return dict.fromkeys(found, False) if len(found) <= MOST_GUESSES else {}

    def call_edge(
        self, file: ScopedFile, call: CallSite, target: Scope, certain: bool, via: Symbol | None = None
    ) -> Edge:
        converts = file.rules.calls_convert and target.kind in TYPE_KINDS
        return Edge(
            "uses" if converts else "calls", file.scope_at(call.start).origin, call.line, target.origin, certain, via
        )

    def call_edges(self, file: ScopedFile, start: int, end: int, *, guessing: bool = True) -> Iterator[Edge]:
        for call in file.calls_between(start, end):
            targets = self.called(file, call)
            if guessing and not targets:
                targets = self.guesses(self.callee(file, call), file, call.start, call)
            for target, certain in targets.items():
                yield self.call_edge(file, call, target, certain)

    def meant(self, file: ScopedFile, use: Occurrence) -> Value:
        scope = file.scope_at(use.start)
        want = "type" if use.is_type or use.quoted else "value"
        if use.label:
            whole = self.expression(use.receiver, file, use.start, "type") if use.receiver != "?" else None
            if isinstance(whole, Named) and whole.scopes[0].kind in TYPES:
                return self.member(whole, use.name, "value")
            bare = self.lookup(use.name, scope, use.start, want) if file.rules.structural else None
            return bare if isinstance(bare, Named) else None if whole else Unbound(use.name, True)
        if use.receiver:
            receiver = self.expression(use.receiver, file, use.start)
            found = self.member(receiver, use.name, want)
            if file.rules.separate_methods and not isinstance(found, Named):  # `Type::method`
                return self.member(receiver, use.name, "call")
            return found
        for around in scope.outwards():
            for variable in around.variables.get(use.name, ()):
                if 0 <= use.start - variable.local.start < len(variable.local.pattern):
                    # `const { name } = module` refers to what it declares anew.
                    whole = self.expression(variable.local.value, file, variable.local.start - 1)
                    is_field = variable.steps == (use.name,) and variable.local.how == "value"
                    return self.member(whole, use.name, "value") if is_field else _field(use)
        found = self.lookup(use.name, scope, use.start, want)
        return found if isinstance(found, Named) or not use.shorthand else _field(use)

    def uses(
        self, file: ScopedFile, names: set[str], within: Scope | None = None
    ) -> Iterator[tuple[Occurrence, Value]]:
        """The names that are neither calls, definitions, imports nor bases, with what they mean."""
        source = self.source(file)
        span = (within.start, within.end) if within else (0, len(source))
        spans = [(start, end) for start, end in places(source, names, *span) if start not in file.explained]
        found = occurrences(source, self.tree(file)[1], file.rules, spans) if spans else ()
        return ((use, self.meant(file, use)) for use in found)

    def used(self, use: Occurrence, value: Value) -> Targets:
        """A local that holds a function is not that function's name."""
        groups = [option.scopes for option in options(value) if isinstance(option, Named)]
        targets = self.weigh([scopes for scopes in groups if scopes[0].kind != "module" or scopes[0].name == use.name])
        return {scope: certain and not use.quoted for scope, certain in targets.items()}

    def use_edge(self, file: ScopedFile, use: Occurrence, target: Scope, certain: bool) -> Edge:
        kind = "passes" if target.kind in CALLABLE_KINDS and not is_accessor(target) else "uses"
        return Edge(kind, file.scope_at(use.start).origin, use.line, target.origin, certain)

    def use_edges(self, within: Scope) -> Iterator[Edge]:
        """The certain edges written inside a scope that are neither calls nor imports."""
        file, start, end = within.file, max(within.start, 0), within.end
        edges: list[Edge] = []
        for scope in (*file.definitions, *file.literals.values()):
            if start <= scope.start and scope.end <= end:
                edges += [*(edge for _, _, edge in self.base_edges(scope)), *self.override_edges(scope)]
        if file.rules.calls_convert:
            edges += [edge for edge in self.call_edges(file, start, end) if edge.kind == "uses"]
        imported, import_lines = {item.local for item in file.imports}, {item.line for item in file.imports}
        written = set(re.findall(r"#?[\w$]+", self.source(file)[start:end].decode(errors="replace")))
        for use, value in self.uses(
            file, {name for name in written if name in imported or self.is_defined(name)}, within
        ):
            for target, certain in self.used(use, value).items():
                edge = self.use_edge(file, use, target, certain)
                in_import = use.line in import_lines and edge.origin.kind == "file"
                if certain and not in_import and (target.name == use.name or use.name in imported):
                    edges.append(edge)
        return without_repeats(edges)

    def import_targets(self, file: ScopedFile, item: Imported) -> Targets:
        value = self.imported(file, item, "value")
        if not isinstance(value, Named) and file.rules.separate_methods:
            value = self.imported(file, item, "call")
        if isinstance(value, Named):
            return dict.fromkeys(value.scopes, True) if file.rules.overloads else self.weigh([value.scopes])
        return {}

    def import_edges(self, file: ScopedFile, only: str = "") -> Iterator[Edge]:
        """To each definition that is imported, and to the file that a statement names if it holds none of them.

        With `only`, imports that cannot lead to that file may be left out.
        """
        for item in file.imports:
            if not item.module and not item.visible:
                continue
            place = (
                file.rules.locate(self.project, file.path, item.module) if only and file.rules.closed_packages else None
            )
            if place is not None and not (self.is_defined(place) and only in self._defining[place]):
                continue
            targets = {scope.origin: certain for scope, certain in self.import_targets(file, item).items()}
            value = self.imported(file, item, "value")
            if not isinstance(value, Module) and (item.module or "." in item.name):
                value = self.imported(file, item._replace(local="", name=item.name.rpartition(".")[0]), "type")
            elif isinstance(value, Module) and value.place not in self.project.paths:
                targets = dict.fromkeys(map(file_symbol, self._used_files(file, item, value.place)), True)
            if isinstance(value, Module) and value.place in self.project.paths:
                targets |= {} if any(t.path == value.place for t in targets) else {file_symbol(value.place): True}
            origin = file.scope_at(item.start).origin
            for target, certain in targets.items():
                if target.path != file.path:
                    yield Edge("imports", origin, item.line, target, certain)

    def _used_files(self, file: ScopedFile, item: Imported, key: str) -> list[str]:
        """Of a package of several files, those whose names the importer uses; else the first."""
        prefix = "" if item.local == "*" else rf"{re.escape(item.local)}\."
        names = set(re.findall(rf"\b{prefix}(\w+)", self.snapshot.text(file.path)))
        found = [self.exported(Module(key, file), name, "value") for name in sorted(names)]
        paths = {scope.file.path for value in found if isinstance(value, Named) for scope in value.scopes}
        return sorted(paths) or list(self.snapshot.defining(key)[:1])

    def base_edges(self, holder: Scope) -> Iterator[tuple[Scope, Scope, Edge]]:
        """Subtype, base and edge for each base that is written in a type or a block that adds to one."""
        own = self.owner_scope(holder) if holder.kind == "impl" else holder
        written = [(local.role, self.base(holder, local)) for local in holder.having(*BASES)]
        for role, base in self.bases(Instance(holder)) if holder.kind == "object" else written:
            if isinstance(base, Instance) and base.type.symbol:
                kind = "implements" if role == "implements" else "extends"
                origin = own.origin if own and own.file is holder.file and holder.kind != "impl" else holder.origin
                yield (
                    own or holder,
                    base.type,
                    Edge(kind, origin, self._line(holder, base.type), base.type.origin, True),
                )

    def _line(self, holder: Scope, base: Scope) -> int:
        starts = [
            local.start for local in holder.having(*BASES) if re.search(rf"\b{re.escape(base.name)}\b", local.pattern)
        ]
        if holder.symbol and (not starts or (holder.symbol.line == holder.symbol.head and holder.kind == "class")):
            return holder.symbol.line
        # Counted from the nearest name whose line is known, so that the cost does not grow with the file.
        known = next((scope for scope in holder.outwards() if scope.symbol), holder.file.root)
        source, at = self.source(holder.file), starts[0] if starts else holder.start
        named = max(known.named, 0)
        return known.origin.line + source.count(b"\n", named, at) - source.count(b"\n", at, named)

    def override_edges(self, method: Scope) -> Iterator[Edge]:
        owner = self.owner_scope(method) if method.kind == "method" else None
        for base in self.supertypes(owner, [method.name]) if owner else ():
            for other in self.own_members(base, method.name):
                if self.overrides(method, other):
                    yield Edge("overrides", method.origin, method.origin.line, other.origin, True)


def _field(use: Occurrence) -> Value:
    return Unbound(use.name, True) if use.shorthand else None


def _spread(scopes: Sequence[Scope]) -> bool:
    return any(scope.file is not scopes[0].file for scope in scopes)


def without_repeats(edges: list[Edge]) -> Iterator[Edge]:
    """The name of a base or import is not also a use."""
    plain = ("uses", "passes", "calls")
    told = {(edge.origin.path, edge.line, edge.target) for edge in edges if edge.kind not in plain}
    return (e for e in edges if e.kind not in plain[:2] or (e.origin.path, e.line, e.target) not in told)
