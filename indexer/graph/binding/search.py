"""Find the edges that lead to a definition, by binding the names in the files that mention it.

Invariant: a name is bound here just as it is for the edges that lead away from its line, so both directions agree.
"""

import re
from collections.abc import Collection, Iterator

from ...facts import VALUE_KINDS
from ...languages.shared import markup
from ...languages.shared.base import Language
from ...languages.shared.scopes import TYPES, CallSite, Scope, ScopedFile
from .definitions import UNNAMEABLE_KINDS, is_accessor
from .edges import Edge, Inheritance, call_edge, definition_edge, use_edge, without_redundant_uses
from .meanings import Instance, Named, options
from .mentions import Mention, Mentions
from .overloads import choose_overloads

_PACKAGE_ENTRY_FILE = re.compile(r"(^|/)(__init__|mod|lib)\.\w+$")


class Binder(Mentions):
    """This last layer finds the edges that lead to a definition. With it the binder is complete."""

    def calls_to(self, scope: Scope) -> Iterator[Edge]:
        """Yield the calls that run a definition, or may run it."""
        if scope.kind == "constructor":
            yield from self._constructions(scope)
        if scope.symbol is None or scope.kind in UNNAMEABLE_KINDS:
            return
        equivalents, rules = self.equivalents(scope), scope.file.rules
        keywords: set[str] = set()
        if scope.kind in TYPES:  # inside a class, `cls()` and `Self(…)` construct it
            keywords = {*rules.self_types, *rules.self_words, *rules.super_words, "cls"}
        for file, call in self._candidate_calls(scope, keywords):
            if edge := self._call_edge_to(scope, equivalents, file, call):
                yield edge
        if scope.kind == "method" and self.written_names(scope):
            yield from self._property_calls(scope, equivalents)

    def _candidate_calls(self, scope: Scope, keywords: set[str]) -> Iterator[tuple[ScopedFile, CallSite]]:
        """Yield the calls that may run a definition: those of its names, and those that do not spell their callee."""
        nameless_role = "implied" if scope.kind in TYPES else "inherited"
        for file, names in self.mentions(scope):
            for call in file.calls_of(names | keywords) + file.calls_with_role(nameless_role):
                yield file, call
        owner = self.owner_scope(scope) if scope.name in scope.file.rules.call_methods else None
        if owner:  # any name may hold the object, so every call counts in the files that name its type
            mentions = [mention for type_ in [owner, *self.subtypes(owner)] for mention in self.mentions(type_)]
            for file in dict.fromkeys(mention.file for mention in mentions):
                for call in file.calls.values():
                    yield file, call

    def _property_calls(self, accessor: Scope, equivalents: set[Scope]) -> Iterator[Edge]:
        """Yield the places where another language reads or assigns the property that a getter or setter stands for."""
        for mention in self.mentions(accessor):
            if mention.file.rules.properties_call_accessors:
                yield from (edge for edge in self._uses_of(accessor, equivalents, mention) if edge.kind == "calls")

    def _call_edge_to(self, scope: Scope, equivalents: set[Scope], file: ScopedFile, call: CallSite) -> Edge | None:
        """Return the edge from one call to a definition, or None if the call cannot run it."""
        callee = self.callee(file, call)
        targets = self.call_targets(file, call)
        if certainties := [certain for target, certain in targets.items() if target in equivalents]:
            return call_edge(file, call, scope, certain=any(certainties))
        named = [option for option in options(callee) if isinstance(option, Named)]
        if scope.kind in VALUE_KINDS and any(scope in option.scopes for option in named):  # called through a variable
            return call_edge(file, call, scope, certain=len(named) == 1)
        for target in targets:
            if self._may_dispatch(named, target, scope):
                return call_edge(file, call, scope, certain=False, via=target.origin)
        if self.may_mean(callee, file, call.start, scope, call):
            return call_edge(file, call, scope, certain=False)
        return None

    def _may_dispatch(self, callees: list[Named], base_method: Scope, method: Scope) -> bool:
        """Tell whether a call that is bound to `base_method` can run `method`, given the type of its receiver."""
        receivers = [callee.receiver for callee in callees if base_method in callee.scopes]
        types = [receiver.type for receiver in receivers if isinstance(receiver, Instance) and not receiver.is_super]
        if base_method.file.rules.static_separator:  # `Trait::method(value)` dispatches too
            types += [
                named.scopes[0] for named in receivers if isinstance(named, Named) and named.scopes[0].kind == "trait"
            ]
        owner = self.owner_scope(method)
        receiver_fits = any(base_method.file.rules.structural or self.is_subtype(owner, type_) for type_ in types)
        return receiver_fits and self.overrides(method, base_method)

    def _constructions(self, constructor: Scope) -> Iterator[Edge]:
        """Yield the calls of a constructor's class, and of the subclasses that inherit the constructor."""
        owner = self.owner_scope(constructor)
        if owner is None:
            return
        for type_ in [owner, *self.subtypes(owner)]:
            overloads = list(self.constructors(type_))
            if type_.params:  # the type's head is its primary constructor
                overloads.append(type_)
            if constructor in overloads:
                for edge in self.calls_to(type_):
                    if found := self._edge_to_constructor(edge, type_, constructor, overloads):
                        yield found

    def _edge_to_constructor(self, edge: Edge, type_: Scope, constructor: Scope, overloads: list[Scope]) -> Edge | None:
        """Redirect a call of a type to one of its constructors. Return None if the arguments choose another."""
        file, certain = self.file(edge.origin.path), edge.certain
        if file and len(overloads) > 1 and file.rules.overloads:
            calls = [call for call in file.calls_on(edge.line) if type_ in self.call_targets(file, call)]
            choices = [list(choose_overloads(self, overloads, self.argument_values(file, call))) for call in calls]
            if choices and not any(constructor in chosen for chosen in choices):
                return None
            certain = certain and [constructor] in choices
        return edge._replace(target=constructor.origin, certain=certain)

    def references(self, scope: Scope) -> list[Edge]:
        """Return the edges of every kind that lead to a definition, or may lead to it."""
        equivalents = self.equivalents(scope)
        edges = list(self.calls_to(scope))
        edges += [edge for edge in self.implementations(scope) if edge.target == scope.origin]
        for mention in self.mentions(scope):
            edges += self._imports_of(scope, equivalents, mention)
            edges += self._uses_of(scope, equivalents, mention)
        return without_redundant_uses(edges)

    def _imports_of(self, scope: Scope, equivalents: set[Scope], mention: Mention) -> Iterator[Edge]:
        """Yield the imports and exports of a definition in one file."""
        file, names = mention
        # In `export function f`, the export stands at the definition's own name and is no reference to it.
        own_name_offsets = {other.named for other in equivalents if other.file is file}
        for item in file.imports:
            _, _, imported_name = item.name.rpartition(".")
            spells_it = (item.local in names or imported_name in names) and item.start not in own_name_offsets
            if spells_it and not equivalents.isdisjoint(self.import_targets(file, item)):
                yield Edge("imports", file.scope_at(item.start).origin, item.line, scope.origin, certain=True)

    def _uses_of(self, scope: Scope, equivalents: set[Scope], mention: Mention) -> Iterator[Edge]:
        """Yield the uses of a definition in one file that are neither calls nor imports."""
        file, names = mention
        cannot_be_data = scope.kind == "method" and not file.rules.hoists and not is_accessor(scope)
        for use, value in self.uses(file, names):
            targets = self.use_targets(use, value)
            certainties = [certain for target, certain in targets.items() if target in equivalents]
            names_overridden = isinstance(value, Named) and self.overrides(scope, value.scopes[0])
            may_guess = not (use.is_used_as_data and cannot_be_data)
            if certainties or names_overridden or (may_guess and self.may_mean(value, file, use.start, scope)):
                yield use_edge(file, use, scope, certain=any(certainties))

    def implementations(self, scope: Scope) -> Iterator[Edge]:
        """Yield the edges from the subtypes of a type, or from the methods that override a member."""
        if scope.kind in TYPES:
            yield from self.subtypes(scope).values()
            return
        owner = self.owner_scope(scope) if scope.kind != "constructor" else None
        if owner is None or (owner.file.rules.structural and owner.kind != "interface"):
            return
        for subtype in self.subtypes(owner):
            member = self.member(Instance(subtype), scope.name, "call")
            nearest = member.scopes if isinstance(member, Named) else ()
            for method in (*nearest, *subtype.definitions.get(scope.name, ())):
                if self.overrides(method, scope):
                    yield definition_edge("overrides", method, scope)

    def subtypes(self, type_: Scope) -> dict[Scope, Edge]:
        """Return the subtypes of a type at any distance, each with the edge to its own base."""
        found: dict[Scope, Edge] = {}
        implicit = self._implicit_implementers(type_)
        queue = [type_, *implicit]
        seen = set(queue)
        for base in queue:
            for subtype, _, edge in self._direct_subtypes(base):
                if subtype is not type_ and (base is type_ or base in found):
                    found.setdefault(subtype, edge)
                if subtype not in seen:
                    seen.add(subtype)
                    queue.append(subtype)
        if implicit:
            for subtype in queue:
                if subtype.kind != "interface" and self.is_subtype(subtype, type_):
                    found.setdefault(subtype, definition_edge("implements", subtype, type_))
        return found

    def _implicit_implementers(self, interface: Scope) -> list[Scope]:
        """Return the types that may implement an interface without saying so: those that have its rarest method."""
        if not interface.file.rules.structural:
            return []
        names = [method.name for method in self.required_methods(interface)]
        rarest = min(names, key=lambda name: len(self.paths_defining(name)), default="")
        if not rarest:
            return []
        files = self.files_nearest_first(self.paths_defining(rarest), interface.file)
        owners = dict.fromkeys(self.owner_scope(method) for file in files for method in file.by_name.get(rarest, ()))
        return [owner for owner in owners if owner and owner is not interface]

    def _direct_subtypes(self, base: Scope) -> Iterator[Inheritance]:
        """Yield the types that name a type as one of their bases."""
        for file, names in self._mentions_as_base(base):
            for holder in file.deriving(names):
                for inheritance in self.inheritances(holder):
                    if inheritance.base.identity == base.identity:
                        yield inheritance

    def _mentions_as_base(self, base: Scope) -> Iterator[Mention]:
        rules = base.file.rules
        if rules.structural:
            # A search for implicit implementers asks about many types, so the index tells which files embed each.
            embedding = self.paths_defining(base.name + "<")
            paths = [path for path in embedding if rules.reaches(path, base.file.path, base.name)]
            for file in self.files_nearest_first(paths, base.file):
                yield Mention(file, {base.name})
        elif base.symbol:
            yield from self.mentions(base)

    def importers(self, path: str) -> Iterator[Edge]:
        """Yield the imports of a file or of its definitions, following the files that export them again."""
        yield from self._tags_of(path)
        queue = [path]
        for exporter_path in queue:
            exporter = self.file(exporter_path)
            rules = exporter.rules if exporter else Language()
            paths = self.paths_mentioning(rules.spellings(self.project, exporter_path))
            for file in self.files_nearest_first(paths, exporter):
                edges = [edge for edge in self.import_edges(file, towards=path) if edge.target.path == path]
                yield from edges
                if edges and file.path not in queue and _exports_again(file, {edge.line for edge in edges}):
                    queue.append(file.path)

    def _tags_of(self, path: str) -> Iterator[Edge]:
        """Yield the tags that render a component's file. One that no import explains may be registered globally."""
        component = self.file(path)
        if component is None or not component.rules.has_markup:
            return
        own_name = markup.component_name(path)
        phrases = [*component.rules.spellings(self.project, path), own_name, " ".join(markup.tag_words(own_name))]
        for file in self.files_nearest_first(self.paths_mentioning(phrases), component):
            if not file.rules.has_markup:
                continue
            import_lines = {edge.line for edge in self.import_edges(file) if edge.target.path == path}
            names = {item.local: True for item in file.imports if item.line in import_lines and item.name == "default"}
            if own_name not in file.root.imported:
                names[own_name] = False
            for name, certain in names.items():
                for line in markup.tag_lines(self.snapshot.text(file.path), name):
                    yield Edge("uses", file.root.origin, line, component.root.origin, certain)


def _exports_again(file: ScopedFile, import_lines: Collection[int]) -> bool:
    """Tell whether a file is meant to pass on what it imports on these lines."""
    if file.rules.exports == "all":
        return _PACKAGE_ENTRY_FILE.search(file.path) is not None
    return any(item.line in import_lines and not item.visible for item in file.imports)
