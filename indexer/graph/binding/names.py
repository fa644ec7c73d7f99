"""Finds what a name means: through scopes, imports, modules, and the members of types.

Invariant: a definition is returned only if a declaration leads to it; a shared name alone gives `Unbound`.
"""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Literal

from ...facts import CALLABLE_KINDS, VALUE_KINDS, Snapshot
from ...languages.shared.base import LIBRARY
from ...languages.shared.project import Project, closest
from ...languages.shared.scopes import FUNCTIONS, TYPES, Imported, Scope, ScopedFile, Variable
from ...languages.shared.tokens import Tokens
from .meanings import Bound, Foreign, Instance, Module, Named, Unbound, Value, either
from .memo import Memo, settled

# What the place of a name asks for. Modules count as types.
Want = Literal["value", "call", "type", "macro"]

# Of a variable that is set in branch after branch, so many of the last values count.
MOST_BRANCHES = 8


def marked(scope: Scope, pattern: str) -> bool:
    return bool(pattern) and any(re.match(pattern, mark) for mark in scope.marks)


class Names(Memo, ABC):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self.snapshot, self.project = snapshot, Project(snapshot)
        self._files: dict[str, ScopedFile | None] = {}
        self._defining: dict[str, frozenset[str]] = {}

    @abstractmethod
    def member(self, value: Value, name: str, want: Want) -> Value: ...

    @abstractmethod
    def variable(self, file: ScopedFile, variable: Variable) -> Value: ...

    @abstractmethod
    def parameter(self, function: Scope, name: str) -> Value: ...

    @abstractmethod
    def type_of(self, tokens: Tokens, scope: Scope, bound: Bound = ()) -> Value: ...

    @abstractmethod
    def owner(self, scope: Scope) -> Value: ...

    def file(self, path: str) -> ScopedFile | None:
        """None unless it is code."""
        if path not in self._files:
            facts = self.snapshot.facts(path)
            self._files[path] = ScopedFile(path, facts) if facts.binding else None
        return self._files[path]

    def release(self) -> None:
        """The end of its use. Breaking the cycles frees the memory now, and not at the collector's next, rare run."""
        for file in filter(None, self._files.values()):
            file.release()
        vars(self).clear()

    def is_defined(self, name: str) -> bool:
        if name not in self._defining:
            self._defining[name] = frozenset(self.snapshot.defining(name))
        return bool(self._defining[name])

    def defining(self, *names: str) -> Iterator[ScopedFile]:
        """The files that have a symbol or key of each of these names."""
        if not all(map(self.is_defined, names)):
            return
        smallest, *others = sorted((self._defining[name] for name in names), key=len)
        yield from filter(None, map(self.file, sorted(smallest.intersection(*others))))

    def lookup(self, name: str, scope: Scope, at: int, want: Want, skip: Imported | None = None) -> Value:
        """A bare name, used at offset `at` inside `scope`."""
        rules = scope.file.rules
        if name == rules.parent_module:
            return self.parent_module(scope)
        if name in rules.self_words or name in rules.super_words or name in rules.self_types:
            own = self.own(scope)
            if isinstance(own, Instance) and name not in rules.self_words:
                return own._replace(inherited=True) if name in rules.super_words else Named((own.type,))
            return own
        deferred = False  # whether the use lies in a function inside the scope that is searched
        for around in scope.outwards():
            if around.names is not None and name not in around.names:
                deferred = deferred or around.kind in FUNCTIONS
                continue
            if name in around.generics:
                return self.type_of(around.generics[name], around.parent or around)
            if around.kind in TYPES or around.kind == "impl" or around.owner:
                found = self._implicit_member(name, around, want)
                if found:
                    return found
                if around.kind in TYPES and not (rules.class_body_scope and (want == "type" or not deferred)):
                    continue
            if want != "macro" and not (want == "call" and rules.separate_methods):
                chosen = self._reaching(around, name, at, deferred)
                if chosen and name not in around.imported and (want != "type" or rules.hoists):
                    return either(self.variable(scope.file, variable) for variable in chosen)
                if want != "type" and name in around.parameter_names:
                    return self.parameter(around, name)
                if name == around.receiver:
                    return self.owner(around)
            if around.kind != "impl" and (around.parent is None or around.children or around.imports):
                found = self._declared(around, name, want, skip)
                if found:
                    return found
            deferred = deferred or around.kind in FUNCTIONS
        return self._undeclared(name, scope.file, want)

    def _implicit_member(self, name: str, around: Scope, want: Want) -> Value:
        if not around.file.rules.implicit_self:
            return None
        own = Instance(around) if around.kind in TYPES else self.owner(around)
        found = self.member(own, name, want)
        return None if isinstance(found, Foreign | Unbound) else found

    def _reaching(self, scope: Scope, name: str, at: int, deferred: bool) -> Sequence[Variable]:
        """The declarations and assignments of a local whose value it may have at an offset."""
        variables = scope.variables.get(name)
        if not variables:
            return ()
        if variables[0].local.role == "hoisted":
            return variables[:1]
        last = bisect_right(variables, at, key=lambda variable: variable.local.start)
        chosen: list[Variable] = []
        for variable in reversed(variables[max(0, last - MOST_BRANCHES) : last]):
            local = variable.local
            holds = scope.file.branch_end(local.start) > at
            if local.start + local.delay <= at and (holds or local.value):
                chosen.append(variable)
                if holds:
                    return chosen
        if name in scope.parameter_names:
            return ()
        return chosen or (variables[-1:] if deferred and scope.file.rules.hoists else ())

    def own(self, scope: Scope) -> Value:
        """The value of `this`."""
        rebinds, in_function = scope.file.rules.functions_rebind_self, False
        for around in scope.outwards():
            if around.owner and around.kind not in TYPES:
                return self.owner(around)
            if around.kind in TYPES and (in_function or around.kind != "object" or not rebinds):
                return Instance(around)
            if around.kind == "closure" or (around.kind in CALLABLE_KINDS and around.function is around):
                if rebinds and in_function:
                    return None
                in_function = True
        return None

    def parent_module(self, scope: Scope) -> Value:
        inner = next((around for around in scope.outwards() if around.kind == "module"), None)
        if inner and inner.parent:
            outer = next(around for around in inner.parent.outwards() if around.kind in ("module", "file"))
            return Named((outer,)) if outer.symbol else Module(scope.file.path, scope.file)
        return self.module(scope.file, scope.file.rules.parent_module)

    def _declared(self, scope: Scope, name: str, want: Want, skip: Imported | None) -> Value:
        """Among the definitions and imports of one scope, and of the namespaces that it is part of."""
        file = scope.file
        found = self._here(scope, name, want, [i for i in scope.imported.get(name, ()) if i.visible and i != skip])
        namespaces = self._namespaces(scope)
        if namespaces and isinstance(found, Named) and found.scopes[0].home is scope:
            whole = not file.rules.overloads and not all(inner.origin.abstract for inner in found.scopes)
            if whole or any(map(file.rules.private, found.scopes)):
                return found
        for key in namespaces if not found or (isinstance(found, Named) and found.scopes[0].parent is scope) else ():
            shared = self._shared(key, name, want)
            shared = shared or (self._submodule(Module(key, file), name) if file.rules.nested_namespaces else None)
            if shared:
                return shared
        if found or (skip and skip.local == "*"):
            return found
        return self._through_stars(scope, [i for i in scope.imported.get("*", ()) if i.visible], name, want)

    def _namespaces(self, scope: Scope) -> list[str]:
        file, package = scope.file, scope.file.package
        if scope.kind == "module" and scope.symbol and file.rules.open_modules:
            package = f"{package}.{scope.symbol.qualified}" if package else scope.symbol.qualified
        elif scope.parent or package is None:
            return []
        return [file.rules.namespace(name) for name in file.rules.enclosing(self.project, file.path, package)]

    def _here(self, scope: Scope, name: str, want: Want, imports: list[Imported]) -> Value:
        defined = suitable(scope.definitions.get(name, ()), want)
        if scope.kind not in TYPES and not imports and name in scope.imported:
            # What is exported as an object's member, `module.exports = { run() {} }`, is named by its offset.
            inner = [scope.file.scope_at(item.start) for item in scope.imported[name] if not item.module]
            defined = defined or tuple(other for other in inner if other.name == name)
        elif scope.kind not in TYPES:
            defined = tuple(inner for inner in defined if inner.kind not in ("method", "field"))
        if defined and not (imports and defined[0].kind in VALUE_KINDS):
            return Named(defined)
        values = [self.imported(scope.file, item, want) for item in imports]
        inside = [v for v in values if isinstance(v, Named) or (isinstance(v, Module) and want != "macro")]
        if want == "call" and len(inside) > 1:
            inside.sort(key=lambda value: isinstance(value, Module))
        if want == "call" and scope.file.rules.overloads and inside:
            return Named(tuple(inner for value in inside if isinstance(value, Named) for inner in value.scopes))
        return inside[0] if inside else Named(defined) if defined else next(filter(None, values), None)

    def _through_stars(self, scope: Scope, stars: list[Imported], name: str, want: Want) -> Value:
        queue, seen, lost = [(scope.file, star) for star in stars], {scope}, False
        for file, star in queue:
            source = self.imported(file, star, "type")
            lost = lost or isinstance(source, Unbound)
            inner = self.body(source)
            if inner is None:
                found = self.member(source, name, want) if isinstance(source, Module | Named) else None
                if isinstance(found, Named):
                    return found
            elif inner not in seen:
                seen.add(inner)
                found = self._offered(inner, name, want)
                if found:
                    return found
                queue += [(inner.file, further) for further in _offered_imports(inner, "*")]
        return Unbound(name, False) if lost else None

    def _undeclared(self, name: str, file: ScopedFile, want: Want) -> Value:
        if want == "macro":
            macros = [
                s for other in self.defining(name) if other.rules is file.rules for s in other.by_name.get(name, ())
            ]
            found = suitable(macros, want)
            nearest = closest(file.path, [scope.file.path for scope in found]) if found else None
            return Named(tuple(s for s in found if s.file.path == nearest)) if found else Foreign(name)
        place = file.rules.undeclared(self.project, file.path, name)
        return Unbound(name, False) if place is None else Module(place, file) if place else Foreign(name)

    def module(self, file: ScopedFile, module: str) -> Value:
        place = file.rules.locate(self.project, file.path, module)
        return Unbound("", False) if place is None else Foreign(module) if place == LIBRARY else Module(place, file)

    @settled
    def imported(self, file: ScopedFile, item: Imported, want: Want) -> Value:
        path = item.name.split(".") if item.name else []
        if item.module:
            value = self.module(file, item.module)
        else:
            first = path.pop(0) if path else ""
            value = self.lookup(first, file.home_of(item), 1 << 59, "type" if path else want, item)
        for place, name in enumerate(path, 1):
            own = isinstance(value, Module) and value.place == file.path and file.home_of(item) is file.root
            if isinstance(value, Module) and own and name == item.local:
                # `from . import tools` in a package's own file means the submodule, not itself.
                value = self._submodule(value, name)
            else:
                value = self.member(value, name, want if place == len(path) else "type")
        if isinstance(value, Unbound) and value.name == file.rules.default_export != "":
            return Unbound(item.local, False)
        return value

    def body(self, value: Value) -> Scope | None:
        """The one scope that holds a module's names, unless files share it."""
        if isinstance(value, Named) and value.scopes[0].kind == "module":
            return None if value.scopes[0].file.rules.open_modules else value.scopes[0]
        is_file = isinstance(value, Module) and value.place in self.project.paths
        file = self.file(value.place) if isinstance(value, Module) and is_file else None
        return file.root if file else None

    def _offered(self, scope: Scope, name: str, want: Want) -> Value:
        imports = _offered_imports(scope, name)
        if scope.file.rules.exports == "listed" and scope.parent is None:
            return next(filter(None, (self.imported(scope.file, item, want) for item in imports)), None)
        found = self._here(scope, name, want, imports)
        return found or either(self.variable(scope.file, variable) for variable in scope.variables.get(name, ()))

    def exported(self, module: Module | Named, name: str, want: Want) -> Value:
        """A name that a module or namespace offers; None if it has none."""
        scope = self.body(module)
        if scope:
            if name == scope.file.rules.parent_module:
                return self.parent_module(scope)
            found = self._offered(scope, name, want)
            if not found and isinstance(module, Module):
                found = self._submodule(module, name)
            return found or self._through_stars(scope, _offered_imports(scope, "*"), name, want)
        if isinstance(module, Named):
            module = Module(self._namespaces(module.scopes[0])[0], module.scopes[0].file)
        return self._shared(module.place, name, want) or self._submodule(module, name)

    @settled
    def _shared(self, key: str, name: str, want: Want) -> Named | None:
        scopes = [
            scope
            for file in self.defining(key, name)
            for scope in file.by_name.get(name, ())
            if scope.home and not scope.owner and self._namespaces(scope.home)[:1] == [key]
            if not file.rules.private(scope)
        ]
        # A body written outside its namespace, as `void store::flush() {}`.
        package = key.partition(":")[2]
        for file in (
            self.defining(package.rpartition(".")[2] + ".", name) if scopes and scopes[0].file.rules.prototypes else ()
        ):
            scopes += [s for s in file.by_name.get(name, ()) if s.owner and s.origin.qualified == f"{package}.{name}"]
        found = suitable(scopes, want)
        return Named(found) if found else None

    def _submodule(self, module: Module, name: str) -> Module | None:
        place = module.file.rules.submodule(self.project, module.place, name)
        return Module(place, module.file) if place else None


def _offered_imports(scope: Scope, name: str) -> list[Imported]:
    everything = scope.file.rules.exports == "all"
    return [item for item in scope.imported.get(name, ()) if everything or not item.visible]


def suitable(scopes: Sequence[Scope], want: Want) -> tuple[Scope, ...]:
    """Those of one name's definitions that can stand where it is used."""
    if not scopes:
        return ()
    rules = scopes[0].file.rules
    found = [scope for scope in scopes if scope.kind not in ("impl", "test")]
    if want == "macro":
        return tuple(scope for scope in found if scope.kind == "macro")
    if rules.separate_methods:
        found = [s for s in found if (s.kind in CALLABLE_KINDS) == (want == "call") or s.kind in TYPES]
        found = [s for s in found if s.kind != "constructor" and not (want == "type" and s.kind in VALUE_KINDS)]
    elif rules.implicit_self:  # a member can have the name of a type: a constructor, or the property `Color Color`
        found = [s for s in found if s.kind != "constructor" or s.name in rules.constructors]
        found = [s for s in found if want != "type" or s.kind not in ("field", "method")]
    if len(found) > 1:
        if want == "type":
            liked = [scope for scope in found if scope.kind in TYPES or scope.kind == "module"]
        else:
            liked = [scope for scope in found if scope.kind not in ("interface", "type", "module", "macro")]
            liked = [scope for scope in liked if (scope.kind in VALUE_KINDS) != (want == "call")] or liked
        found = liked or found
    return tuple(found)
