"""The call graph of a snapshot, bound on demand.

Invariant: an answer depends only on the snapshot, never on what was asked before, and no question loads more files
than those that mention a name. A Graph remembers what it has bound, so its owner drops it when any file changes.
"""

import re
from collections.abc import Collection, Iterable, Iterator

from . import languages
from .binding import arguments
from .binding.edges import Edge, Edges
from .binding.model import TYPES, Call, File, Foreign, Instance, Named, Scope, options
from .binding.overloads import choose
from .binding.project import shared_folders
from .binding.values import takes_receiver
from .facts import TYPE_KINDS, VALUE_KINDS, Snapshot, Symbol
from .languages.base import Language
from .routes import Routes

__all__ = ["Edge", "Graph"]


class Graph:
    """Every list of edges is sorted by place, and has an edge once for each line."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._binder = Edges(snapshot)

    def callees(self, symbol: Symbol) -> list[Edge]:
        """The calls written inside a definition, nested definitions included."""
        scope = self._scope(symbol)
        edges = self._binder.call_edges(scope.file, scope.start, scope.end) if scope else ()
        return _sorted(edge for edge in edges if edge.kind == "calls")

    def callers(self, symbol: Symbol) -> list[Edge]:
        """Certain calls, calls `via` an interface or base, and possible ones. A constructor's include `Class(…)`."""
        scope = self._scope(symbol)
        return _sorted(edge for edge in self._calls_to(scope) if edge.kind == "calls") if scope else []

    def references(self, symbol: Symbol) -> list[Edge]:
        """Every use that a rename would touch, or might."""
        scope = self._scope(symbol)
        if scope is None or scope.symbol is None:
            return self.importers(symbol.path) if symbol.kind == "file" else []
        binder, same = self._binder, self._same(scope)
        ties = [edge for edge in self.implementations(symbol) if edge.target == symbol or edge.kind == "overrides"]
        edges, defined = [*self._calls_to(scope)], {(other.file, other.named) for other in same}
        for file, names in self._mentions(scope):
            for item in file.imports:
                written = names & {item.local, item.name.rpartition(".")[2]} and (file, item.start) not in defined
                if written and same & binder.import_targets(file, item).keys():
                    edges.append(Edge("imports", file.scope_at(item.start).origin, item.line, symbol, True))
            for use, value in binder.uses(file, names):
                found = [certain for target, certain in binder.used(use, value).items() if target in same]
                related = isinstance(value, Named) and binder.overrides(scope, value.scopes[0])
                if found or related or binder.may_mean(value, file, use.start, scope):
                    edges.append(binder.use_edge(file, use, scope, any(found)))
        return _sorted(_without_repeats(edges, ties))

    def uses(self, symbol: Symbol) -> list[Edge]:
        """The edges written inside a definition that are neither calls nor imports."""
        scope = self._scope(symbol)
        return _sorted(self._uses(scope)) if scope else []

    def implementations(self, symbol: Symbol) -> list[Edge]:
        """From the subtypes of a type, or the overriders of a method, at any distance."""
        scope, binder = self._scope(symbol), self._binder
        owner = binder.owner_scope(scope) if scope and scope.kind not in TYPES else scope
        if scope is None or owner is None or (owner is not scope and not _overridable(scope, owner)):
            return []
        subtypes = self._subtypes(owner)
        if owner is scope:
            return _sorted(edge for _, edge in subtypes)
        found = [binder.member(Instance(subtype), scope.name, "call") for subtype, _ in subtypes]
        methods = [method for value in found if isinstance(value, Named) for method in value.scopes]
        methods += [method for subtype, _ in subtypes for method in subtype.definitions.get(scope.name, ())]
        return _sorted(
            Edge("overrides", method.origin, method.origin.line, symbol, True)
            for method in methods
            if binder.overrides(method, scope)
        )

    def bases(self, symbol: Symbol) -> list[Edge]:
        """To the supertypes of a type, or the methods that a method overrides, at any distance."""
        scope, binder = self._scope(symbol), self._binder
        if scope is None or scope.kind not in TYPES:
            return _sorted(binder.override_edges(scope)) if scope else []
        direct = {
            base: edge
            for holder in [scope, *(binder.parts(scope) or ())]
            for _, base, edge in binder.base_edges(holder)
        }
        added = [s for file in binder.defining(scope.name + ".") for s in file.definitions if s.owner]
        methods = [method.name for method in added if binder.owner_scope(method) is scope]
        kinds = {True: "implements", False: "extends"}
        return _sorted(
            direct.get(base)
            or Edge(
                kinds[base.kind in ("interface", "trait") and base.kind != scope.kind],
                symbol,
                symbol.line,
                base.origin,
                True,
            )
            for base in binder.supertypes(scope, methods)
        )

    def imports(self, path: str) -> list[Edge]:
        file = self._binder.file(path)
        return _sorted(self._binder.import_edges(file)) if file else []

    def importers(self, path: str) -> list[Edge]:
        """The imports of a file or of its definitions, also those that go through a file that exports them again."""
        edges: list[Edge] = []
        queue = [path]
        for source in queue:
            file = self._binder.file(source)
            spellings = (file.rules if file else Language()).spellings(self._binder.project, source)
            for other in self._files(self._mentioning(spellings), file):
                found = [edge for edge in self._binder.import_edges(other, path) if edge.target.path == path]
                edges += found
                if found and other.path not in queue and _exports_again(other, {edge.line for edge in found}):
                    queue.append(other.path)
        return _sorted(edges)

    def edges(self, path: str) -> list[Edge]:
        """All the edges written in a file."""
        file = self._binder.file(path)
        if file is None:
            return []
        calls = self._binder.call_edges(file, file.root.start, file.root.end)
        return _sorted([*calls, *self._binder.import_edges(file), *self._uses(file.root)])

    def routes(self) -> Routes:
        """The HTTP routes. Keep the result for the length of one call, since it remembers what it has read."""
        return Routes(self._binder, self.callers)

    def problems(self) -> list[tuple[str, str]]:
        """The manifests that cannot be read, each with the reason."""
        for name in languages.NAMES:
            languages.rules(name).check(self._binder.project)
        return sorted(self._binder.project.problems.items())

    def fits(self, edge: Edge) -> bool | None:
        """Whether the arguments of a certain call fit what it calls. None if that cannot be told."""
        file, target = self._binder.file(edge.origin.path), self._scope(edge.via or edge.target)
        if file is None or target is None or edge.kind != "calls":
            return None
        verdicts = [self._fits(file, call, target) for call in file.calls.values() if call.line == edge.line]
        found = {verdict for listed in verdicts for verdict in listed}
        return False if False in found else True if found == {True} else None

    def _fits(self, file: File, call: Call, target: Scope) -> list[bool | None]:
        """Empty if the call is not to the target."""
        binder, value = self._binder, self._binder.callee(file, call)
        called = list(binder.called(file, call))
        constructs = bool(called) and called[0].kind in TYPE_KINDS
        if not (self._same(target) & {*called, *(binder.constructors(called[0]) if constructs else ())}):
            return []
        source, root = binder.tree(file)
        written = arguments.read_arguments(root, call, file.root)
        if written is None or not isinstance(value, Named) or value.scopes[0].kind in VALUE_KINDS:
            return [None]
        renamed = call.name != value.scopes[0].name and call.role != "new"
        if isinstance(value.receiver, Foreign) or (renamed and all(item.local != call.name for item in file.imports)):
            return [None]  # a library's own method may come first, and a variable may hold a subclass
        on_type = isinstance(value.receiver, Named)
        if file.rules.static_separator:
            on_type = source.endswith(file.rules.static_separator.encode(), 0, call.start)
        if constructs and (called[0].params or "__new__" in called[0].definitions or not arguments.plain(called[0])):
            return [None]
        scopes = binder.constructors(called[0]) if constructs else value.scopes
        declared = [scope for scope in scopes if scope.origin.abstract and not file.rules.overloads]
        verdicts: set[bool | None] = set()
        for scope in declared or scopes:
            function = scope.function
            # `Type.method(value)` passes the receiver as an argument.
            explicit = on_type and not constructs and not arguments.on_class(scope)
            unknown = bool(scope.type and function is not scope) or not arguments.plain(scope)
            skipped = takes_receiver(function) and not (explicit and file.rules.passes_receiver)
            if explicit and scope.receiver:
                skipped = -1
            verdicts.add(None if unknown else arguments.fits(written, function, skipped))
        return [True if True in verdicts else False if verdicts == {False} else None]

    def _scope(self, symbol: Symbol) -> Scope | None:
        file = self._binder.file(symbol.path)
        if file is None or symbol.number >= len(file.definitions):
            return None
        return file.root if symbol.number < 0 else file.definitions[symbol.number]

    def _same(self, scope: Scope) -> set[Scope]:
        """A definition with its overload signatures, accessors and reassignments."""
        siblings = scope.parent.definitions.get(scope.name, ()) if scope.parent and not scope.owner else ()
        return {
            *self._binder.twins(scope),
            *self._binder.counterparts(scope),
            *(() if scope.file.rules.overloads else siblings),
        }

    def _files(self, paths: Iterable[str], like: File | None) -> Iterator[File]:
        """Those in the family of languages of `like`, the nearest to it first, until the deadline."""
        near = like.path if like else ""
        for path in sorted(paths, key=lambda path: (-shared_folders(path, near), path)):
            if not self._snapshot.check_deadline():
                return
            guess = languages.language_of(path, "")  # spares loading most of the others
            if _related(languages.rules(guess), like) if guess else "." not in path.rpartition("/")[2]:
                file = self._binder.file(path)
                yield from [file] if file and _related(file.rules, like) else ()

    def _mentioning(self, names: Iterable[str]) -> set[str]:
        return {path for name in names for path in self._snapshot.mentioning(name.lstrip("#"))}

    def _mentions(self, scope: Scope) -> Iterator[tuple[File, set[str]]]:
        """The files that may refer to a definition, each with names that it can have there. A file can come again."""
        binder, home, same = self._binder, scope.file, self._same(scope)
        rules, default = home.rules, home.rules.default_export
        if any(around.kind not in TYPES | VALUE_KINDS | {"impl", "module", "file"} for around in _holders(scope)):
            yield home, {scope.name}
            return
        queue: list[tuple[str, File]] = [(scope.name, home)]
        seen = {(scope.name, home if scope.name == default else None)}
        for name, source in queue:
            spellings = source.rules.spellings(binder.project, source.path)
            paths = self._mentioning(spellings if name == default else [name]) | {source.path}
            if rules.always_imports and scope.parent is home.root and not scope.owner:
                paths &= self._mentioning(spellings) | {*self._snapshot.defining(rules.namespace(source.package or ""))}
            paths = {path for path in paths if rules.reaches(path, source.path, name)}
            for file in self._files(paths, home):
                aliases = dict(self._aliases(file, name, same))
                yield file, {name, *aliases}
                for alias, offered in aliases.items():
                    key = (alias, file if alias == default else None)
                    if offered and key not in seen:
                        seen.add(key)
                        queue.append((alias, file))

    def _aliases(self, file: File, name: str, same: set[Scope]) -> Iterator[tuple[str, bool]]:
        """The other names that a file gives to a definition, and whether its importers can see each."""
        binder, default = self._binder, file.rules.default_export
        for item in file.imports:
            renames = item.name.rpartition(".")[2] == name != item.local or name == default == (item.name or default)
            if renames and item.local not in ("", "*"):
                value = binder.imported(file, item, "call")
                whole = binder.member(value, default, "call") if name == default and not item.name else value
                if isinstance(whole, Named) and same & set(whole.scopes):
                    yield item.local, not item.visible or file.rules.exports == "all"
        for alias, value, at, is_symbol in file.renamings(name):
            found = binder.held(binder.expression(value, file, at))
            if isinstance(found, Named) and same & set(found.scopes):
                yield alias, is_symbol

    def _calls_to(self, scope: Scope) -> Iterator[Edge]:
        if scope.kind == "constructor":
            yield from self._constructions(scope)
        if scope.symbol is None or scope.kind in ("impl", "test"):
            return
        binder, same = self._binder, self._same(scope)
        rules = scope.file.rules
        # Inside a class, `cls()` and `Self(…)` construct it.
        own = {*rules.self_types, *rules.self_words, *rules.super_words, "cls"} if scope.kind in TYPES else set[str]()
        for file, names in self._mentions(scope):
            for call in file.calls_of(names | own):
                value = binder.callee(file, call)
                targets = binder.called(file, call)
                named = [option for option in options(value) if isinstance(option, Named)]
                if found := [certain for target, certain in targets.items() if target in same]:
                    yield binder.call_edge(file, call, scope, any(found))
                elif scope.kind in VALUE_KINDS and any(scope in option.scopes for option in named):
                    yield binder.call_edge(file, call, scope, len(named) == 1)
                elif via := next((base for base in targets if self._dispatches(named, base, scope)), None):
                    yield binder.call_edge(file, call, scope, False, via.origin)
                elif binder.may_mean(value, file, call.start, scope, call):
                    yield binder.call_edge(file, call, scope, False)

    def _dispatches(self, named: list[Named], base: Scope, method: Scope) -> bool:
        """Whether a call that is bound to `base` can run `method`, given the type of its receiver."""
        binder = self._binder
        receivers = [value.receiver for value in named if base in value.scopes]
        types = [receiver.type for receiver in receivers if isinstance(receiver, Instance) and not receiver.inherited]
        owner = binder.owner_scope(method)
        fitting = any(base.file.rules.structural or binder.is_subtype(owner, type_) for type_ in types)
        return fitting and binder.overrides(method, base)

    def _constructions(self, constructor: Scope) -> Iterator[Edge]:
        binder, owner = self._binder, self._binder.owner_scope(constructor)
        heirs = (
            [type_ for type_, _ in self._subtypes(owner) if constructor in binder.constructors(type_)] if owner else []
        )
        for type_ in [owner, *heirs] if owner else ():
            candidates = binder.constructors(type_)
            for edge in self._calls_to(type_):
                file = binder.file(edge.origin.path)
                certain = edge.certain
                if file and len(candidates) > 1 and file.rules.overloads:
                    calls = [c for c in file.calls.values() if c.line == edge.line and type_ in binder.called(file, c)]
                    chosen = [choose(binder, candidates, binder.arguments(file, call)) for call in calls]
                    if calls and not any(constructor in scopes for scopes in chosen):
                        continue
                    certain = certain and any(list(scopes) == [constructor] for scopes in chosen)
                yield edge._replace(target=constructor.origin, certain=certain)

    def _subtypes(self, type_: Scope) -> list[tuple[Scope, Edge]]:
        binder = self._binder
        found: dict[Scope, Edge] = {}
        queue = [type_]
        if type_.file.rules.structural and (required := binder.required(type_)):
            rarest = min((method.name for method in required), key=lambda name: len(self._snapshot.defining(name)))
            files = self._files(set(self._snapshot.defining(rarest)), type_.file)
            owners = [binder.owner_scope(s) for file in files for s in file.by_name.get(rarest, ())]
            queue += [owner for owner in dict.fromkeys(owners) if owner and owner is not type_]
        seen = set(queue)
        for base in queue:
            mentions = self._mentions(base) if base.symbol else ()
            if base.file.rules.structural:  # there are many candidates, so the index tells who embeds each
                paths = [
                    p
                    for p in self._snapshot.defining(base.name + "<")
                    if base.file.rules.reaches(p, base.file.path, base.name)
                ]
                mentions = ((file, {base.name}) for file in self._files(paths, base.file))
            for file, names in mentions:
                for holder in file.deriving(names):
                    for subtype, target, edge in binder.base_edges(holder):
                        if target.identity == base.identity and subtype is not type_:
                            if base is type_ or base in found:
                                found.setdefault(subtype, edge)
                            if subtype not in seen:
                                seen.add(subtype)
                                queue.append(subtype)
        if type_.file.rules.structural and type_.kind == "interface":
            for subtype in queue:
                if subtype.kind != "interface" and binder.is_subtype(subtype, type_):
                    found.setdefault(
                        subtype, Edge("implements", subtype.origin, subtype.origin.line, type_.origin, True)
                    )
        return list(found.items())

    def _uses(self, within: Scope) -> Iterator[Edge]:
        binder, file = self._binder, within.file
        inside = [
            s for s in (*file.definitions, *file.literals.values()) if within.start <= s.start and s.end <= within.end
        ]
        ties = [edge for scope in inside for _, _, edge in binder.base_edges(scope)]
        ties += [edge for scope in inside for edge in binder.override_edges(scope)]
        edges = (
            [edge for edge in binder.call_edges(file, within.start, within.end) if edge.kind == "uses"]
            if file.rules.calls_convert
            else []
        )
        aliases = {item.local for item in file.imports}
        written = set(
            re.findall(
                r"#?[\w$]+",
                self._snapshot.text(file.path)
                .encode(errors="replace")[max(within.start, 0) : within.end]
                .decode(errors="replace"),
            )
        )
        lines = {item.line for item in file.imports if item.module or item.visible or item.start not in file.calls}
        for use, value in binder.uses(
            file, {name for name in written if name in aliases or binder.is_defined(name)}, within
        ):
            for target, certain in binder.used(use, value).items():
                if (
                    certain
                    and (target.name == use.name or use.name in aliases)
                    and (use.line not in lines or within.symbol)
                ):
                    edges.append(binder.use_edge(file, use, target, True))
        return _without_repeats(edges, ties)


def _overridable(member: Scope, owner: Scope) -> bool:
    return member.kind != "constructor" and (owner.kind == "interface" or not owner.file.rules.structural)


def _related(rules: Language, file: File | None) -> bool:
    return file is None or rules.namespace("") == file.rules.namespace("")


def _holders(scope: Scope) -> Iterator[Scope]:
    """The scopes through which other files would have to reach a definition by name."""
    for around in scope.parent.outwards() if scope.parent and not scope.owner else ():
        if around.kind in TYPES or around.kind == "impl":
            return
        yield around


def _exports_again(file: File, lines: Collection[int]) -> bool:
    if file.rules.exports == "all":
        return re.search(r"(^|/)(__init__|mod|lib)\.\w+$", file.path) is not None
    return any(item.line in lines and not item.visible for item in file.imports)


def _without_repeats(edges: list[Edge], ties: list[Edge]) -> Iterator[Edge]:
    """The name of a base or import is not also a use."""
    told = {
        (edge.origin.path, edge.line, edge.target)
        for edge in ties + edges
        if edge.kind not in ("uses", "passes", "calls")
    }
    yield from ties
    for edge in edges:
        if edge.kind not in ("uses", "passes") or (edge.origin.path, edge.line, edge.target) not in told:
            yield edge


def _sorted(edges: Iterable[Edge]) -> list[Edge]:
    """Of the same tie on one line, the surest stays."""
    best: dict[tuple[str, int, int, str, int, str], Edge] = {}
    for edge in sorted(edges, key=lambda edge: (not edge.certain, edge.via is None, edge.via or ())):
        origin, target = edge.origin, edge.target
        best.setdefault((origin.path, edge.line, origin.number, target.path, target.number, edge.kind), edge)
    return [best[key] for key in sorted(best)]
