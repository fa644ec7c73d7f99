"""Follow imports, and find the names that modules and namespaces offer.

Invariant: a definition is returned only if declarations and imports lead to it.
"""

from ...facts import CALLABLE_KINDS, VALUE_KINDS
from ...languages.shared.base import LIBRARY
from ...languages.shared.scopes import TYPES, Imported, Scope, ScopedFile
from .base import BinderBase
from .definitions import suitable
from .meanings import Foreign, Module, Named, Unbound, Value, Want, either
from .memo import memoized

_AFTER_EVERYTHING = 1 << 59  # an offset past the end of any file, but inside its root scope


class Modules(BinderBase):
    """This layer knows imports and exports."""

    def module(self, file: ScopedFile, written: str) -> Value:
        """Return the module that a file means by the name or path written in an import."""
        place = file.rules.locate(self.project, file.path, written)
        if place is None:
            return Unbound("", is_member=False)
        return Foreign(written) if place == LIBRARY else Module(place, file)

    def parent_module(self, scope: Scope) -> Value:
        """Return the module around the one that holds a scope, which Rust calls `super`."""
        inner = next((around for around in scope.outwards() if around.kind == "module"), None)
        if inner and inner.parent:
            outer = next(around for around in inner.parent.outwards() if around.kind in ("module", "file"))
            return Named((outer,)) if outer.symbol else Module(scope.file.path, scope.file)
        return self.module(scope.file, scope.file.rules.parent_module)

    def submodule(self, module: Module, name: str) -> Module | None:
        """Return `module.name` if that is a module too."""
        place = module.file.rules.submodule(self.project, module.place, name)
        return Module(place, module.file) if place else None

    @memoized
    def imported(self, file: ScopedFile, item: Imported, want: Want) -> Value:
        """Return what one imported name means."""
        names = item.name.split(".") if item.name else []
        if item.module:
            value = self.module(file, item.module)
        else:
            first = names.pop(0) if names else ""
            value = self.lookup(first, file.home_of(item), _AFTER_EVERYTHING, "type" if names else want, item)
        for count, name in enumerate(names, 1):
            if isinstance(value, Module) and _imports_itself(file, item, value, name):
                # `from . import tools` in a package's own file means the submodule, not this very import.
                value = self.submodule(value, name)
            else:
                value = self.member(value, name, want if count == len(names) else "type")
        default = file.rules.default_export
        if default and isinstance(value, Unbound) and value.name == default:
            return Unbound(item.local, is_member=False)
        return value

    def exported(self, module: Module | Named, name: str, want: Want) -> Value:
        """Return what a module or namespace offers under a name, or None if it has no such name."""
        body = self._module_body(module)
        if body is None:
            if isinstance(module, Named):
                block = module.scopes[0]
                module = Module(self.namespace_keys(block)[0], block.file)
            return self.in_namespace(module.place, name, want) or self.submodule(module, name)
        if name == body.file.rules.parent_module:
            return self.parent_module(body)
        found = self._exported_directly(body, name, want)
        if not found and isinstance(module, Module):
            found = self.submodule(module, name)
        return found or self.through_star_imports(body, _exported_imports(body, "*"), name, want)

    def _module_body(self, value: Value) -> Scope | None:
        """Return the one scope that holds a module's names, or None if several files share them."""
        if isinstance(value, Named) and value.scopes[0].kind == "module":
            block = value.scopes[0]
            return None if block.file.rules.open_modules else block
        if isinstance(value, Module) and value.place in self.project.paths:
            file = self.file(value.place)
            return file.root if file else None
        return None

    def _exported_directly(self, body: Scope, name: str, want: Want) -> Value:
        """Return what a module's body offers under a name, leaving out its submodules and star imports."""
        file, imports = body.file, _exported_imports(body, name)
        if file.rules.exports == "listed" and body.parent is None:
            values = (self.imported(file, item, want) for item in imports)
            return next((value for value in values if value), None)
        found = self.defined_or_imported(body, name, want, imports)
        return found or either(self.variable(file, variable) for variable in body.variables.get(name, ()))

    def defined_or_imported(self, scope: Scope, name: str, want: Want, imports: list[Imported]) -> Value:
        """Return what a name means among one scope's own definitions and the given imports of that name."""
        defined = _bare_definitions(scope, name, want, imports)
        # An import comes before a variable, and where a module or type is wanted, also before a function.
        yielding_kinds = VALUE_KINDS | CALLABLE_KINDS if want == "type" else VALUE_KINDS
        if defined and not (imports and defined[0].kind in yielding_kinds):
            return Named(defined)
        if not imports:
            return None
        values = [self.imported(scope.file, item, want) for item in imports]
        if in_project := _best_import(values, want, has_overloads=scope.file.rules.overloads):
            return in_project
        if defined:
            return Named(defined)
        return next((value for value in values if value), None)

    def through_star_imports(self, scope: Scope, stars: list[Imported], name: str, want: Want) -> Value:
        """Search a scope's `import *` statements for a name, and then those of the modules that they lead to."""
        queue = [(scope.file, star) for star in stars]
        seen = {scope}
        has_missing_module = False
        for file, star in queue:
            module = self.imported(file, star, "type")
            if isinstance(module, Unbound):
                has_missing_module = True
            body = self._module_body(module)
            if body is None:
                found = self.member(module, name, want) if isinstance(module, Module | Named) else None
                if isinstance(found, Named):
                    return found
            elif body not in seen:
                seen.add(body)
                if found := self._exported_directly(body, name, want):
                    return found
                queue += [(body.file, further) for further in _exported_imports(body, "*")]
        return Unbound(name, is_member=False) if has_missing_module else None

    def namespace_keys(self, scope: Scope) -> list[str]:
        """Return the index keys of the namespaces that a file or module block is part of, its own first."""
        file, package = scope.file, scope.file.package
        if scope.kind == "module" and scope.symbol and file.rules.open_modules:
            package = f"{package}.{scope.symbol.qualified}" if package else scope.symbol.qualified
        elif scope.parent or package is None:
            return []
        return [file.rules.namespace(name) for name in file.rules.enclosing(self.project, file.path, package)]

    @memoized
    def in_namespace(self, key: str, name: str, want: Want) -> Named | None:
        """Return the definitions of a name in all the files that share a namespace."""
        scopes = [scope for scope in self.definitions_named(name, key) if self._is_public_in(scope, key)]
        if scopes and scopes[0].file.rules.prototypes:
            scopes += self._bodies_outside_namespace(key, name)
        found = suitable(scopes, want)
        return Named(found) if found else None

    def _is_public_in(self, scope: Scope, key: str) -> bool:
        """Tell whether a definition stands directly in a namespace, and other files can see it."""
        home = scope.home
        if home is None or scope.owner:
            return False
        return self.namespace_keys(home)[:1] == [key] and not scope.file.rules.private(scope)

    def _bodies_outside_namespace(self, key: str, name: str) -> list[Scope]:
        """Return the bodies of a namespace's function that are written outside it, as in `void store::flush() {}`."""
        _, _, package = key.partition(":")
        _, _, innermost = package.rpartition(".")
        candidates = self.definitions_named(name, innermost + ".")
        return [scope for scope in candidates if scope.owner and scope.origin.qualified == f"{package}.{name}"]


def _imports_itself(file: ScopedFile, item: Imported, module: Module, name: str) -> bool:
    """Tell whether looking a name up in a module would lead back to the import that asks for it."""
    return module.place == file.path and name == item.local and file.home_of(item) is file.root


def _exported_imports(scope: Scope, name: str) -> list[Imported]:
    """Return a scope's imports of a name that its own importers can see."""
    exports_everything = scope.file.rules.exports == "all"
    return [item for item in scope.imported.get(name, ()) if exports_everything or not item.visible]


def _bare_definitions(scope: Scope, name: str, want: Want, imports: list[Imported]) -> tuple[Scope, ...]:
    """Return the definitions in one scope that a bare name can mean."""
    defined = suitable(scope.definitions.get(name, ()), want)
    if scope.kind in TYPES:
        return defined
    is_only_exported = not imports and name in scope.imported
    if is_only_exported:
        # What is exported as an object's member, as in `module.exports = { run() {} }`, is found by its offset.
        members = [scope.file.scope_at(item.start) for item in scope.imported[name] if not item.module]
        return defined or tuple(member for member in members if member.name == name)
    return tuple(definition for definition in defined if definition.kind not in ("method", "field"))


def _best_import(values: list[Value], want: Want, has_overloads: bool) -> Value:
    """Choose among the meanings of several imports of one name. Return None if none lies in the project."""
    usable = Named if want == "macro" else (Named, Module)
    in_project = [value for value in values if isinstance(value, usable)]
    if not in_project:
        return None
    if want != "call":
        return in_project[0]
    definitions = [value for value in in_project if isinstance(value, Named)]
    if has_overloads:
        return Named(tuple(scope for value in definitions for scope in value.scopes))
    return definitions[0] if definitions else in_project[0]
