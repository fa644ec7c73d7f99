"""Finds the edges that lead to a definition, by binding the names in the files that mention it.

Invariant: files are taken in a fixed order, the nearest first, so a search that the deadline cuts keeps the best part.
"""

import re
from collections.abc import Collection, Iterable, Iterator

from ... import languages
from ...facts import VALUE_KINDS
from ...languages.shared.base import Language
from ...languages.shared.project import shared_folders
from ...languages.shared.scopes import TYPES, Scope, ScopedFile
from .edges import Edge, Edges, without_repeats
from .expressions import is_accessor
from .meanings import Instance, Named, options
from .overloads import choose

_FEW = 20  # so many files are read sooner than narrowed down


class Search(Edges):
    def _in_order(self, paths: Iterable[str], like: ScopedFile | None) -> Iterator[ScopedFile]:
        """Those in the family of languages of `like`, the nearest to it first, until the deadline."""
        near = like.path if like else ""
        for path in sorted(paths, key=lambda path: (-shared_folders(path, near), path)):
            if not self.snapshot.check_deadline():
                return
            language = self.snapshot.language(path)
            if language and _related(languages.rules(language), like) and (file := self.file(path)):
                yield file

    def _mentioning(self, names: Iterable[str]) -> set[str]:
        """The files that hold all the words of any of these."""
        phrases = [[set(self.snapshot.mentioning(word)) for word in name.lstrip("#").split()] for name in names]
        return {path for first, *others in filter(None, phrases) for path in first.intersection(*others)}

    def _mentions(self, scope: Scope) -> Iterator[tuple[ScopedFile, set[str]]]:
        """The files that may refer to a definition, each with names that it can have there. A file can come again."""
        home, same = scope.file, self.same(scope)
        rules, default = home.rules, home.rules.default_export
        if any(around.kind not in VALUE_KINDS | {"module", "file"} for around in _holders(scope)):
            aliases = dict(self._aliases(home, scope.name, same))
            if not any(aliases.values()):  # it is local, and no object hands it out
                yield home, {scope.name, *aliases}
                return
        queue: list[tuple[str, ScopedFile]] = [(scope.name, home)]
        seen = {(scope.name, home if scope.name == default else None)}
        for name, source in queue:
            spellings = source.rules.spellings(self.project, source.path)
            paths = self._mentioning(spellings if name == default else [name]) | {source.path}
            if rules.closed_packages and scope.parent is home.root and not scope.owner and len(paths) > _FEW:
                paths &= self._mentioning(spellings) | {*self.snapshot.defining(rules.namespace(source.package or ""))}
            paths = {path for path in paths if rules.reaches(path, source.path, name)}
            for file in self._in_order(paths, home):
                aliases = dict(self._aliases(file, name, same))
                yield file, {name, *aliases}
                for alias, offered in aliases.items():
                    key = (alias, file if alias == default else None)
                    if offered and key not in seen:
                        seen.add(key)
                        queue.append((alias, file))

    def _aliases(self, file: ScopedFile, name: str, same: set[Scope]) -> Iterator[tuple[str, bool]]:
        """The other names that a file gives to a definition, and whether its importers can see each."""
        default = file.rules.default_export
        for item in file.imports:
            renames = item.name.rpartition(".")[2] == name != item.local or name == default == (item.name or default)
            if renames and item.local not in ("", "*"):
                value = self.imported(file, item, "call")
                whole = self.member(value, default, "call") if name == default and not item.name else value
                if isinstance(whole, Named) and same & set(whole.scopes):
                    yield item.local, not item.visible or file.rules.exports == "all"
        for alias, value, at, is_symbol in file.renamings(name):
            found = self.held(self.expression(value, file, at))
            if isinstance(found, Named) and same & set(found.scopes):
                yield alias, is_symbol

    def calls_to(self, scope: Scope) -> Iterator[Edge]:
        if scope.kind == "constructor":
            yield from self._constructions(scope)
        if scope.symbol is None or scope.kind in ("impl", "test"):
            return
        same = self.same(scope)
        rules = scope.file.rules
        # Inside a class, `cls()` and `Self(…)` construct it.
        own = {*rules.self_types, *rules.self_words, *rules.super_words, "cls"} if scope.kind in TYPES else set[str]()
        for file, names in self._mentions(scope):
            for call in file.calls_of(names | own):
                value = self.callee(file, call)
                targets = self.called(file, call)
                named = [option for option in options(value) if isinstance(option, Named)]
                if found := [certain for target, certain in targets.items() if target in same]:
                    yield self.call_edge(file, call, scope, any(found))
                elif scope.kind in VALUE_KINDS and any(scope in option.scopes for option in named):
                    yield self.call_edge(file, call, scope, len(named) == 1)
                elif via := next((base for base in targets if self._dispatches(named, base, scope)), None):
                    yield self.call_edge(file, call, scope, False, via.origin)
                elif self.may_mean(value, file, call.start, scope, call):
                    yield self.call_edge(file, call, scope, False)

    def _dispatches(self, named: list[Named], base: Scope, method: Scope) -> bool:
        """Whether a call that is bound to `base` can run `method`, given the type of its receiver."""
        receivers = [value.receiver for value in named if base in value.scopes]
        types = [receiver.type for receiver in receivers if isinstance(receiver, Instance) and not receiver.inherited]
        owner = self.owner_scope(method)
        fitting = any(base.file.rules.structural or self.is_subtype(owner, type_) for type_ in types)
        return fitting and self.overrides(method, base)

    def _constructions(self, constructor: Scope) -> Iterator[Edge]:
        """The calls of its class, and of the subclasses that inherit it."""
        owner = self.owner_scope(constructor)
        for type_ in [owner, *self.subtypes(owner)] if owner else ():
            candidates = [*self.constructors(type_), *[type_] * bool(type_.params)]  # the latter a primary one
            for edge in self.calls_to(type_) if constructor in candidates else ():
                file, certain = self.file(edge.origin.path), edge.certain
                if file and len(candidates) > 1 and file.rules.overloads:
                    calls = [call for call in file.calls_on(edge.line) if type_ in self.called(file, call)]
                    chosen = [list(choose(self, candidates, self.arguments(file, call))) for call in calls]
                    if calls and not any(constructor in scopes for scopes in chosen):
                        continue
                    certain = certain and [constructor] in chosen
                yield edge._replace(target=constructor.origin, certain=certain)

    def references(self, scope: Scope) -> Iterator[Edge]:
        symbol, same = scope.origin, self.same(scope)
        edges, defined = [*self.calls_to(scope)], {(other.file, other.named) for other in same}
        edges += [edge for edge in self.implementations(scope) if edge.target == symbol]
        for file, names in self._mentions(scope):
            for item in file.imports:
                written = names & {item.local, item.name.rpartition(".")[2]} and (file, item.start) not in defined
                if written and same & self.import_targets(file, item).keys():
                    edges.append(Edge("imports", file.scope_at(item.start).origin, item.line, symbol, True))
            for use, value in self.uses(file, names):
                found = [certain for target, certain in self.used(use, value).items() if target in same]
                related = isinstance(value, Named) and self.overrides(scope, value.scopes[0])
                is_data = use.opened and scope.kind == "method" and not (file.rules.hoists or is_accessor(scope))
                if found or related or (not is_data and self.may_mean(value, file, use.start, scope)):
                    edges.append(self.use_edge(file, use, scope, any(found)))
        return without_repeats(edges)

    def implementations(self, scope: Scope) -> Iterator[Edge]:
        if scope.kind in TYPES:
            yield from self.subtypes(scope).values()
            return
        owner = self.owner_scope(scope) if scope.kind != "constructor" else None
        if owner is None or (owner.file.rules.structural and owner.kind != "interface"):
            return
        for subtype in self.subtypes(owner):
            found = self.member(Instance(subtype), scope.name, "call")
            for method in (
                *(found.scopes if isinstance(found, Named) else ()),
                *subtype.definitions.get(scope.name, ()),
            ):
                if self.overrides(method, scope):
                    yield Edge("overrides", method.origin, method.origin.line, scope.origin, True)

    def subtypes(self, type_: Scope) -> dict[Scope, Edge]:
        """At any distance, each with the edge to its own base."""
        found: dict[Scope, Edge] = {}
        candidates = self._candidates(type_)
        queue, seen = [type_, *candidates], {type_, *candidates}
        for base in queue:
            for subtype, edge in self._derived(base):
                if subtype is not type_ and (base is type_ or base in found):
                    found.setdefault(subtype, edge)
                if subtype not in seen:
                    seen.add(subtype)
                    queue.append(subtype)
        for subtype in queue if candidates else ():
            if subtype.kind != "interface" and self.is_subtype(subtype, type_):
                found.setdefault(subtype, Edge("implements", subtype.origin, subtype.origin.line, type_.origin, True))
        return found

    def _candidates(self, interface: Scope) -> list[Scope]:
        """The types that may implement it without saying so: those that have its rarest method."""
        names = [method.name for method in self.required(interface)] if interface.file.rules.structural else []
        rarest = min(names, key=lambda name: len(self.snapshot.defining(name)), default="")
        files = self._in_order(self.snapshot.defining(rarest), interface.file) if rarest else ()
        owners = dict.fromkeys(self.owner_scope(method) for file in files for method in file.by_name.get(rarest, ()))
        return [owner for owner in owners if owner and owner is not interface]

    def _derived(self, base: Scope) -> Iterator[tuple[Scope, Edge]]:
        """The types that name it as a base."""
        rules = base.file.rules
        mentions = self._mentions(base) if base.symbol else ()
        if rules.structural:  # there are many candidates, so the index tells who embeds each
            paths = [p for p in self.snapshot.defining(base.name + "<") if rules.reaches(p, base.file.path, base.name)]
            mentions = ((file, {base.name}) for file in self._in_order(paths, base.file))
        for file, names in mentions:
            for holder in file.deriving(names):
                written = self.base_edges(holder)
                yield from ((subtype, edge) for subtype, target, edge in written if target.identity == base.identity)

    def importers(self, path: str) -> Iterator[Edge]:
        queue = [path]
        for source in queue:
            file = self.file(source)
            spellings = (file.rules if file else Language()).spellings(self.project, source)
            for other in self._in_order(self._mentioning(spellings), file):
                found = [edge for edge in self.import_edges(other, path) if edge.target.path == path]
                yield from found
                if found and other.path not in queue and _exports_again(other, {edge.line for edge in found}):
                    queue.append(other.path)


def _related(rules: Language, file: ScopedFile | None) -> bool:
    return file is None or rules.namespace("") == file.rules.namespace("")


def _holders(scope: Scope) -> Iterator[Scope]:
    """The scopes through which other files would have to reach a definition by name."""
    for around in scope.parent.outwards() if scope.parent and not scope.owner else ():
        if around.kind in TYPES or around.kind == "impl":
            return
        yield around


def _exports_again(file: ScopedFile, lines: Collection[int]) -> bool:
    if file.rules.exports == "all":
        return re.search(r"(^|/)(__init__|mod|lib)\.\w+$", file.path) is not None
    return any(item.line in lines and not item.visible for item in file.imports)
