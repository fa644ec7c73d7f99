"""List the edges that are written in a file or a definition: its calls, imports, bases, overrides and other uses.

Invariant: an edge is certain only if declarations lead to its target and to no other definition.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...facts import CALLABLE_KINDS, TYPE_KINDS, Symbol, file_symbol
from ...languages.shared.scopes import BASES, CallSite, Imported, Scope, ScopedFile
from .bases import Base
from .definitions import is_accessor
from .guesses import Guesses
from .meanings import Instance, Module, Named
from .occurrences import Occurrence


class Link(NamedTuple):
    """This is what joins the ends of an edge that no name joins."""

    kind: str  # "http", "rpc", "event", "job", "template", "context" or "setting"
    key: str  # such as `GET /users/{id}`
    line: int = 0  # where the target declares the key, if that is not at its own name

    def __str__(self) -> str:
        return f"[{self.kind} {self.key}]"


class Edge(NamedTuple):
    """This is one reference from a line of code to a definition or a file."""

    kind: str  # "calls", "extends", "implements", "overrides", "imports", "uses" or "passes"
    origin: Symbol  # the innermost definition around the name, or the file
    line: int  # of the name, in `origin.path`
    target: Symbol
    certain: bool
    via: Symbol | None = None  # the interface or base method that is called; such an edge is never certain
    link: Link | None = None  # set if the edge is a request, a message or the like; its kind is then "calls"


class Inheritance(NamedTuple):
    """This is an `extends` or `implements` edge, with the types at its two ends."""

    subtype: Scope
    base: Scope
    edge: Edge


class Edges(Guesses):
    """This layer finds the edges that lead away from a place."""

    def call_edges(self, within: Scope, *, with_guesses: bool = True) -> Iterator[Edge]:
        """Yield the edges of the calls inside a scope. A conversion that is written like a call gives `uses`."""
        file = within.file
        for call in file.calls_between(within.start, within.end):
            targets = self.call_targets(file, call)
            if with_guesses and not targets:
                targets = self.guessed_targets(file, call)
            for target, certain in targets.items():
                yield call_edge(file, call, target, certain)

    def use_edges(self, within: Scope) -> list[Edge]:
        """Return the edges written inside a scope that are neither calls nor imports."""
        file = within.file
        edges: list[Edge] = []
        for scope in (*file.definitions, *file.literals.values()):
            if within.start <= scope.start and scope.end <= within.end:
                edges += [inheritance.edge for inheritance in self.inheritances(scope)]
                edges += self.override_edges(scope)
        if file.rules.calls_convert:
            edges += [edge for edge in self.call_edges(within) if edge.kind == "uses"]
        edges += self._name_edges(within)
        return without_redundant_uses(edges)

    def _name_edges(self, within: Scope) -> Iterator[Edge]:
        """Yield the certain `uses` and `passes` edges of the names inside a scope."""
        file = within.file
        imported_names = {item.local for item in file.imports}
        import_lines = {item.line for item in file.imports}
        text = self.source(file)[max(within.start, 0) : within.end].decode(errors="replace")
        written = set(re.findall(r"#?[\w$]+", text))
        names = {name for name in written if name in imported_names or self.paths_defining(name)}
        for use, value in self.uses(file, names, within):
            for target, certain in self.use_targets(use, value).items():
                edge = use_edge(file, use, target, certain)
                is_in_import = use.line in import_lines and edge.origin.kind == "file"
                # A local variable that holds a function is no use of that function's name.
                names_target = target.name == use.name or use.name in imported_names or edge.kind == "calls"
                if certain and names_target and not is_in_import:
                    yield edge

    def import_edges(self, file: ScopedFile, towards: str = "") -> Iterator[Edge]:
        """Yield an edge to each imported definition, and to the file that an import names if that holds none of them.

        With `towards`, imports that cannot lead to that path may be left out.
        """
        for item in file.imports:
            exports_own_name = not item.module and not item.visible
            if exports_own_name or (towards and self._cannot_lead_to(towards, file, item)):
                continue
            origin = file.scope_at(item.start).origin
            for target, certain in self._imported_symbols(file, item).items():
                if target.path != file.path:
                    yield Edge("imports", origin, item.line, target, certain)

    def _cannot_lead_to(self, path: str, file: ScopedFile, item: Imported) -> bool:
        """Tell whether an import names a closed package that does not hold the file at a path."""
        if not file.rules.closed_packages:
            return False
        place = file.rules.locate(self.project, file.path, item.module)
        return place is not None and path not in self.paths_defining(place)

    def _imported_symbols(self, file: ScopedFile, item: Imported) -> dict[Symbol, bool]:
        """Return the definitions and files that one import leads to, each with whether it is certain."""
        targets = {scope.origin: certain for scope, certain in self.import_targets(file, item).items()}
        value = self.imported(file, item, "value")
        if isinstance(value, Module):
            if value.place not in self.project.paths:
                return {file_symbol(path): True for path in self._used_package_files(file, item, value.place)}
        elif item.module or "." in item.name:
            module_name, _, _ = item.name.rpartition(".")
            value = self.imported(file, item._replace(local="", name=module_name), "type")
        if isinstance(value, Module) and value.place in self.project.paths:
            holds_a_target = any(target.path == value.place for target in targets)
            if not holds_a_target:
                targets[file_symbol(value.place)] = True
        return targets

    def _used_package_files(self, file: ScopedFile, item: Imported, package: str) -> list[str]:
        """Return the files of an imported package whose names the importer uses, or else the package's first file."""
        prefix = "" if item.local == "*" else rf"{re.escape(item.local)}\."
        names = set(re.findall(rf"\b{prefix}(\w+)", self.snapshot.text(file.path)))
        values = [self.exported(Module(package, file), name, "value") for name in sorted(names)]
        paths = {scope.file.path for value in values if isinstance(value, Named) for scope in value.scopes}
        return sorted(paths) or list(self.snapshot.defining(package)[:1])

    def inheritances(self, holder: Scope) -> Iterator[Inheritance]:
        """Yield each base in the project that is written in a type, an object, or a block that adds to a type."""
        subtype = (self.owner_scope(holder) or holder) if holder.kind == "impl" else holder
        if holder.kind == "object":
            bases = self.direct_bases(Instance(holder))
        else:
            bases = [Base(written.role, self.written_base(holder, written)) for written in holder.having(*BASES)]
        for role, value in bases:
            if isinstance(value, Instance) and value.type.symbol:
                base = value.type
                kind = "implements" if role == "implements" else "extends"
                edge = Edge(kind, holder.origin, self._line_of_base(holder, base), base.origin, certain=True)
                yield Inheritance(subtype, base, edge)

    def _line_of_base(self, holder: Scope, base: Scope) -> int:
        """Return the line on which a type or block names one of its bases."""
        pattern = rf"\b{re.escape(base.name)}\b"
        offsets = [written.start for written in holder.having(*BASES) if re.search(pattern, written.pattern)]
        if holder.symbol:
            has_one_line_head = holder.kind == "class" and holder.symbol.line == holder.symbol.head
            if has_one_line_head or not offsets:
                return holder.symbol.line
        # Lines are counted from the nearest name whose line is known, so that the cost does not grow with the file.
        known = next((scope for scope in holder.outwards() if scope.symbol), holder.file.root)
        known_offset = max(known.named, 0)
        offset = offsets[0] if offsets else holder.start
        source = self.source(holder.file)
        if offset >= known_offset:
            return known.origin.line + source.count(b"\n", known_offset, offset)
        return known.origin.line - source.count(b"\n", offset, known_offset)

    def supertype_edges(self, type_: Scope) -> list[Edge]:
        """Return an edge from a type to each of its supertypes, at any distance."""
        holders = [type_, *(self.impl_blocks(type_) or ())]
        edges = {found.base: found.edge for holder in holders for found in self.inheritances(holder)}
        files = self.files_defining(type_.name + ".")
        added_members = [scope for file in files for scope in file.definitions if scope.owner]
        method_names = [member.name for member in added_members if self.owner_scope(member) is type_]
        for base in self.supertypes(type_, method_names):
            kind = "implements" if base.kind in ("interface", "trait") and base.kind != type_.kind else "extends"
            edges.setdefault(base, definition_edge(kind, type_, base))
        return list(edges.values())

    def override_edges(self, method: Scope) -> Iterator[Edge]:
        """Yield an edge from a method to each member that it overrides, at any distance."""
        owner = self.owner_scope(method) if method.kind == "method" else None
        if owner is None:
            return
        for base in self.supertypes(owner, [method.name]):
            for other in self.own_members(base, method.name):
                if self.overrides(method, other):
                    yield definition_edge("overrides", method, other)


def call_edge(file: ScopedFile, call: CallSite, target: Scope, certain: bool, via: Symbol | None = None) -> Edge:
    """Return the edge from a call to one of its targets."""
    is_conversion = file.rules.calls_convert and target.kind in TYPE_KINDS and call.role != "new"
    kind = "uses" if is_conversion else "calls"
    return Edge(kind, file.scope_at(call.start).origin, call.line, target.origin, certain, via)


def use_edge(file: ScopedFile, use: Occurrence, target: Scope, certain: bool) -> Edge:
    """Return the edge from a name that is not called to one of its targets."""
    kind = "passes" if target.kind in CALLABLE_KINDS and not is_accessor(target) else "uses"
    if kind == "passes" and file.rules.properties_call_accessors and use.receiver and use.name != target.name:
        kind = "calls"  # `cart.size` calls `getSize`
    return Edge(kind, file.scope_at(use.start).origin, use.line, target.origin, certain)


def definition_edge(kind: str, origin: Scope, target: Scope) -> Edge:
    """Return a certain edge between two definitions, placed on the line that holds the name of the first."""
    return Edge(kind, origin.origin, origin.origin.line, target.origin, certain=True)


def without_redundant_uses(edges: list[Edge]) -> list[Edge]:
    """Drop each `uses` or `passes` edge whose line already has an import, base or override edge to its target."""
    use_kinds = ("uses", "passes")
    declarations = [edge for edge in edges if edge.kind not in use_kinds and edge.kind != "calls"]
    declared = {(edge.origin.path, edge.line, edge.target) for edge in declarations}
    return [
        edge
        for edge in edges
        if edge.kind not in use_kinds or (edge.origin.path, edge.line, edge.target) not in declared
    ]
