"""Find what a bare name means, by searching the scopes around it from the inside out.

Invariant: a definition is returned only if a declaration leads to it. A shared name alone gives `Unbound`.
"""

from bisect import bisect_right
from collections.abc import Sequence

from ...facts import CALLABLE_KINDS
from ...languages.shared.base import LIBRARY
from ...languages.shared.project import closest
from ...languages.shared.scopes import FUNCTIONS, TYPES, Imported, Scope, ScopedFile, Variable
from .definitions import MEMBER_HOLDERS, members_written_in, suitable
from .meanings import Foreign, Instance, Module, Named, Unbound, Value, Want, either
from .modules import Modules

# When a variable is set in one branch after another, only this many of the last values count.
_MAX_BRANCHES = 8


class ScopeLookup(Modules):
    """This layer knows the rules of scope."""

    def lookup(self, name: str, scope: Scope, offset: int, want: Want, skip: Imported | None = None) -> Value:
        rules = scope.file.rules
        if name == rules.parent_module:
            return self.parent_module(scope)
        if name in rules.self_words or name in rules.super_words or name in rules.self_types:
            return self._self_keyword(name, scope)
        runs_later = False  # whether the use lies in a function inside the scope that is being searched
        for around in scope.outwards():
            if around.names is None or name in around.names:
                is_final, value = self._search_scope(name, around, offset, want, skip, runs_later)
                if is_final:
                    return value
            if around.kind in FUNCTIONS:
                runs_later = True
        return self._component_member(name, scope) or self._undeclared(name, scope.file, want)

    def _component_member(self, name: str, scope: Scope) -> Value:
        """Return the method of a component's default export that a name in its markup means."""
        rules = scope.file.rules
        if not rules.has_markup or scope.parent:
            return None
        exports = scope.definitions.get(rules.default_export, ())
        members = tuple(member for export in exports for member in members_written_in(export, name))
        return Named(members) if members else None

    def _search_scope(
        self, name: str, scope: Scope, offset: int, want: Want, skip: Imported | None, runs_later: bool
    ) -> tuple[bool, Value]:
        """Return whether one scope declares a name, and its value. A declared name may have an unknown value."""
        rules = scope.file.rules
        if name in scope.generics:
            return True, self.type_of(scope.generics[name], scope.parent or scope)
        if scope.kind in MEMBER_HOLDERS or scope.owner:
            if member := self._implicit_member(name, scope, want):
                return True, member
            sees_class_body = rules.class_body_scope and (want == "type" or not runs_later)
            if scope.kind in TYPES and not sees_class_body:
                return False, None
        can_be_variable = want != "macro" and not (want == "call" and rules.separate_methods)
        if can_be_variable:
            variables = _reaching_assignments(scope, name, offset, runs_later)
            if variables and name not in scope.imported and (want != "type" or rules.hoists):
                return True, either(self.variable(scope.file, variable) for variable in variables)
            if want != "type" and name in scope.parameter_names:
                return True, self.parameter(scope, name)
            if name == scope.receiver:
                return True, self.owner(scope)
        can_define = scope.kind != "impl" and (scope.parent is None or scope.children or scope.imports)
        found = self._definition_or_import(scope, name, want, skip) if can_define else None
        return found is not None, found

    def _self_keyword(self, word: str, scope: Scope) -> Value:
        """Return what a word such as `this`, `super` or `Self` means in a scope."""
        rules, this = scope.file.rules, self.self_value(scope)
        if word in rules.self_words or not isinstance(this, Instance):
            return this
        return this._replace(is_super=True) if word in rules.super_words else Named((this.type,))

    def self_value(self, scope: Scope) -> Value:
        """Return the value of `this` in a scope."""
        rebinds = scope.file.rules.functions_rebind_self
        in_function = False
        for around in scope.outwards():
            if around.kind in TYPES:
                # Where functions rebind it, an object literal is `this` only inside its methods.
                if in_function or around.kind != "object" or not rebinds:
                    return Instance(around)
            elif around.owner:
                return self.owner(around)
            elif around.kind == "closure" or (around.kind in CALLABLE_KINDS and around.function is around):
                if rebinds and in_function:
                    return None
                in_function = True
        return None

    def _implicit_member(self, name: str, holder: Scope, want: Want) -> Value:
        """Return the member of the enclosing type that a bare name means, in a language that allows this."""
        if not holder.file.rules.implicit_self:
            return None
        this = Instance(holder) if holder.kind in TYPES else self.owner(holder)
        found = self.member(this, name, want)
        return None if isinstance(found, Foreign | Unbound) else found

    def _definition_or_import(self, scope: Scope, name: str, want: Want, skip: Imported | None) -> Value:
        """Search the definitions and imports of one scope, and the namespaces that it is part of."""
        imports = [item for item in scope.imported.get(name, ()) if item.visible and item != skip]
        found = self.defined_or_imported(scope, name, want, imports)
        keys = self.namespace_keys(scope)
        if keys and _namespace_may_add_to(found, scope):
            for key in keys:
                shared = self.in_namespace(key, name, want)
                if not shared and scope.file.rules.nested_namespaces:
                    shared = self.submodule(Module(key, scope.file), name)
                if shared:
                    return shared
        resolves_star_import = skip is not None and skip.local == "*"
        if found or resolves_star_import:
            return found
        stars = [item for item in scope.imported.get("*", ()) if item.visible]
        starred = self.through_star_imports(scope, stars, name, want)
        return (self._beyond(scope, name, want) or starred) if isinstance(starred, Unbound) else starred

    def _beyond(self, scope: Scope, name: str, want: Want) -> Named | Module | None:
        """Return what the project declares outside a scope. A star import that cannot be followed does not hide it."""
        if scope.parent:
            found = self.lookup(name, scope.parent, scope.start, want)
        else:
            found = self._undeclared(name, scope.file, want)
        return found if isinstance(found, Named | Module) else None

    def _undeclared(self, name: str, file: ScopedFile, want: Want) -> Value:
        """Return what a name means when no scope around it declares it."""
        if want == "macro":
            return self._nearest_macro(name, file)
        place = file.rules.undeclared(self.project, file.path, name)
        if place is None:
            return Unbound(name, is_member=False)
        if want == "value" and file.rules.static_separator and name[:1].islower() and place == LIBRARY:
            return None  # as in Rust, where a crate's name is followed by `::`; so a macro declared this variable
        return Foreign(name) if place == LIBRARY else Module(place, file)

    def _nearest_macro(self, name: str, file: ScopedFile) -> Value:
        """Return the macro of a name that is defined nearest to a file. A macro needs no import."""
        same_language = [other for other in self.files_defining(name) if other.rules is file.rules]
        macros = suitable([scope for other in same_language for scope in other.by_name.get(name, ())], "macro")
        if not macros:
            return Foreign(name)
        nearest = closest(file.path, [macro.file.path for macro in macros])
        return Named(tuple(macro for macro in macros if macro.file.path == nearest))


def _namespace_may_add_to(found: Value, scope: Scope) -> bool:
    """Tell whether other files of a scope's namespace may add to what was found in the scope itself."""
    if not isinstance(found, Named):
        return found is None
    rules, first = scope.file.rules, found.scopes[0]
    if first.home is scope:
        is_complete = not rules.overloads and not all(definition.origin.abstract for definition in found.scopes)
        if is_complete or any(map(rules.private, found.scopes)):
            return False
    return first.parent is scope


def _reaching_assignments(scope: Scope, name: str, offset: int, runs_later: bool) -> Sequence[Variable]:
    """Return the declarations and assignments in a scope whose value a local variable may have at an offset."""
    variables = scope.variables.get(name)
    if not variables:
        return ()
    if variables[0].local.role == "hoisted":
        return variables[:1]
    earlier_count = bisect_right(variables, offset, key=lambda variable: variable.local.start)
    reaching: list[Variable] = []
    for variable in reversed(variables[max(0, earlier_count - _MAX_BRANCHES) : earlier_count]):
        local = variable.local
        has_taken_effect = local.start + local.delay <= offset
        always_runs = scope.file.branch_end(local.start) > offset
        if has_taken_effect and (always_runs or local.value):
            reaching.append(variable)
            if always_runs:
                return reaching
    if name in scope.parameter_names:
        return ()
    if not reaching and runs_later and scope.file.rules.hoists:
        return variables[-1:]
    return reaching
