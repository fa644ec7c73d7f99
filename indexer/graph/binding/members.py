"""Find what `value.name` means for every kind of value.

Invariant: a member that the project may define, though no declaration leads to it, gives `Unbound`.
"""

from collections.abc import Collection, Iterator

from ...facts import CALLABLE_KINDS, VALUE_KINDS
from ...languages.shared.scopes import TYPES, Local, Scope, ScopedFile, Variable
from ...languages.shared.signatures import same_shape
from . import library
from .bases import Bases
from .definitions import members_written_in, suitable
from .meanings import (
    NULL,
    Either,
    Foreign,
    Instance,
    Module,
    Named,
    Shape,
    Store,
    TypeBindings,
    Unbound,
    Value,
    Want,
    either,
    type_scope,
)
from .memo import memoized
from .types import shape_member_type, type_bindings_of

MAX_ASSIGNMENTS = 8  # only this many of the first assignments to a field or variable are read
_MAX_LIBRARY_NAME = 200  # a long chain of members keeps only the end of its dotted name


class Members(Bases):
    """This layer knows the members of types and modules."""

    def member(self, value: Value, name: str, want: Want) -> Value:
        if isinstance(value, Named):
            variable = value.scopes[0]
            can_gain_methods = variable.kind in VALUE_KINDS and variable.file.rules.hoists
            if can_gain_methods and (added := self.own_members(variable, name)):  # `app.use = function () {}`
                return Named(tuple(added), Instance(variable))
        value = self.contents(value)
        if name == "__class__" and isinstance(value, Instance):
            return Named((value.type,))
        if name == "class":
            return Foreign("Class", (self.instance(value),))
        return self._member_by_kind(value, name, want)

    def _member_by_kind(self, value: Value, name: str, want: Want) -> Value:
        match value:
            case Instance():
                return self._instance_member(value, name, want)
            case Named() if value.scopes[0].kind != "module":
                return self._static_member(value, name, want)
            case Module() | Named():
                return self.exported(value, name, want) or self._unexported_member(value, name, want)
            case Either():
                found = [self.member(option, name, want) for option in value.options]
                in_project = [member for member in found if not isinstance(member, Foreign)]
                return either(in_project or found)
            case Foreign() if value != NULL:
                return self._library_member(value, name)
            case Shape():
                return self.type_of(shape_member_type(value, name), value.scope) or Unbound(name, is_member=True)
            case Store():
                return _store_member(value, name)
            case Unbound(name="", is_member=False):  # a module that cannot be found
                return Unbound(name, is_member=False)
            case _:
                return Unbound(name, is_member=True)

    def _unexported_member(self, module: Module | Named, name: str, want: Want) -> Value:
        """Return what `module.name` means when the module exports no such name."""
        if isinstance(module, Named):
            return Unbound(name, is_member=False)
        rules = module.file.rules
        is_library_package = rules.qualified_names and not self.paths_defining(module.place)
        is_global_namespace = module.place == rules.namespace("")  # libraries share it
        if is_library_package or is_global_namespace:
            return Foreign(name)
        if rules.default_export:
            if name == rules.default_export:
                return module
            default = self.exported(module, rules.default_export, "value")
            if default and not isinstance(self.contents(default), Module):
                found = self.member(default, name, want)
                if isinstance(found, Named):
                    return found
        return Unbound(name, is_member=False)

    def _static_member(self, value: Named, name: str, want: Want) -> Value:
        """Return a member that is reached through a type or a function itself, as in `Type.name`."""
        scope = value.scopes[0]
        instance = self.instance(value) if scope.kind in TYPES else Instance(scope)
        rules = scope.file.rules
        if name in rules.self_words or name in rules.own_instance_names or name == "prototype":
            return instance
        found = self.member(instance, name, want)
        if scope.kind not in TYPES and isinstance(found, Unbound):
            if "wrapped" in scope.marks:  # its wrapper may add members, as `debounce` adds `cancel`
                return Unbound(name, is_member=True)
            # It is a component that was attached to another, as in `Tabs.Panel`, or a built-in such as `bind`.
            return Unbound(name, is_member=False) if name[:1].isupper() else Foreign(name)
        return found._replace(receiver=value) if isinstance(found, Named) else found

    def _library_member(self, value: Foreign, name: str) -> Value:
        """Return a member of a library's value. The project may have added it to that type."""
        container = value.receiver
        if isinstance(container, Foreign) and container.arguments:  # the value is a container's field: `ref.current`
            field = library.element(container) if library.is_mapping(container) else None
            return self.member(field, name, "call")
        if held := library.referenced(value, name):
            return held
        type_name = library.short_name(value)
        if name.isdigit() and type_name == "tuple" and int(name) < len(value.arguments):
            return value.arguments[int(name)]
        if type_name:
            added = [scope for scope in self._added_members(type_name, name) if isinstance(self.owner(scope), Foreign)]
            # A function that is assigned to the member patches it only for a while.
            if methods := tuple(scope for scope in added if scope.function is scope):
                return Named(methods, value)
        return Foreign(f"{value.name[-_MAX_LIBRARY_NAME:]}.{name}", (), value._replace(receiver=None))

    def _added_members(self, type_name: str, name: str, *keys: str) -> Iterator[Scope]:
        """Yield the members of a name that are written outside any type called `type_name`."""
        for file in self.files_defining(*keys, type_name + ".", name):
            for scope in file.by_name.get(name, ()):
                if scope.symbol and scope.symbol.qualified.endswith(f"{type_name}.{name}") and scope.kind != "impl":
                    yield scope

    def own_members(self, type_: Scope, name: str) -> list[Scope]:
        """Return a type's members of one name, wherever they are written, but not the inherited ones."""
        blocks = [block for block in self.partial_definitions(type_, name) if block.kind in TYPES]
        members = [member for block in blocks for member in block.definitions.get(name, ())]
        if type_.name:
            rules = type_.file.rules
            package_keys = [rules.namespace(type_.file.package or "")] if rules.closed_packages else []
            members += [
                added
                for added in self._added_members(type_.name, name, *package_keys)
                if added not in members and type_scope(self.owner(added)) in self.partial_definitions(type_)
            ]
        # What a type defines for itself comes before what it defines for a trait.
        return [member for member in members if not _is_in_trait_impl(member)] or members

    @memoized
    def _instance_member(self, value: Instance, name: str, want: Want) -> Value:
        rules = value.type.file.rules
        # A nested type is found without reading the bases, whose own names may depend on it.
        may_be_nested_type = want == "type" and rules.implicit_self and not value.is_super
        if may_be_nested_type and (nested := suitable(value.type.definitions.get(name, ()), want)):
            return Named(nested)
        found = self._search_type_and_bases(value, name, want)
        if isinstance(found, Unbound) and want != "type":
            return self._generated_member(value, name) or self._forwarded_member(value, name, want) or found
        return found

    def _generated_member(self, value: Instance, written: str) -> Value:
        """Return the member that a compiler or framework offers under another name, as `getSize` for `size`."""
        for name in value.type.file.rules.declared_names(written):
            for kind in ("call", "value"):
                found = self._search_type_and_bases(value, name, kind)
                if isinstance(found, Named) and written in self.written_names(found.scopes[0]):
                    return found._replace(written_name=written)
        return None

    def written_names(self, scope: Scope) -> Collection[str]:
        """Return the names besides its own by which code uses a definition."""
        return scope.file.rules.written_names(self.project, scope)

    def _forwarded_member(self, value: Instance, name: str, want: Want) -> Value:
        """Return a member of the class that a facade stands for, or of the type that a value dereferences to."""
        if target := self._dereferenced(value, name):
            found = self.member(target, name, want)
            return found if isinstance(found, Named) else None
        for method in value.type.definitions.get(value.type.file.rules.forwarding_method, ()):
            returned = self.assigned_value(method.file, method.having("return"))
            if isinstance(returned, Foreign) and returned.name == "Class":
                return self.member(library.element(returned), name, want)
            return Unbound(name, is_member=True)  # it names a service by a string
        return None

    def _dereferenced(self, value: Instance, member_name: str) -> Value:
        """Return a value of the `Target` of a type's `impl Deref`, unless the member is one that types derive."""
        alias_name = value.type.file.rules.dereferenced_type
        if not alias_name or member_name in ("clone", "default", "new", "from", "into"):
            return None
        for alias in self.own_members(value.type, alias_name):
            if alias.parent and any("Deref" in base.pattern for base in alias.parent.having("implements")):
                return self.declared_type(alias, type_bindings_of(value))
        return None

    def _search_type_and_bases(self, value: Instance, name: str, want: Want) -> Value:
        """Return the nearest member of a name, with its inherited overloads, or the value assigned to it."""
        rules = value.type.file.rules
        found: list[Scope] = []
        type_bindings: TypeBindings = ()
        assigned: Value = None
        other_bases: list[Value] = []  # those that are unknown or a library's
        for base in self.lookup_order(value):
            if not isinstance(base, Instance):
                other_bases.append(base)
                continue
            members = suitable(self.own_members(base.type, name), want)
            if members and not found:
                type_bindings = type_bindings_of(base)
            found += [member for member in members if not any(same_shape(nearer, member) for nearer in found)]
            if found and not (rules.overloads and found[0].kind in CALLABLE_KINDS):  # only overloads add up
                break
            if name in base.type.attributes and want != "type":
                assigned = assigned or self.assigned_attribute(base, name) or Unbound(name, is_member=True)
                if any(assignment.type for assignment in base.type.attributes[name]):
                    break
            if base is not value and base.type.name == name and rules.structural:
                return base  # an embedded field is named after its type
        has_assigned_value = assigned is not None and not isinstance(assigned, Unbound)
        if found and (found[0].type or not has_assigned_value):
            return Named(tuple(found), value, type_bindings)
        return assigned or self._missing_member(value, name, want, other_bases)

    def _missing_member(self, value: Instance, name: str, want: Want, other_bases: list[Value]) -> Value:
        """Return what `value.name` means when neither its type nor any base in the project defines the name."""
        type_, underlying = value.type, self.underlying(value)
        if isinstance(underlying, Instance) and underlying is not value:
            return self._instance_member(underlying, name, want)
        if name.isdigit() and int(name) < len(type_.parameters):  # a field of a tuple struct
            field = type_.parameters[int(name)]
            return self.type_of(field.pattern, type_, type_bindings_of(value))
        has_unknown_base = not all(isinstance(base, Foreign) for base in other_bases)
        if type_.kind == "object" or has_unknown_base:
            return Unbound(name, is_member=True)
        subtypes_cannot_supply_it = value.is_super or type_.file.rules.structural
        if name in library.SAME_TYPE_METHODS or (other_bases and subtypes_cannot_supply_it):
            return Foreign(name, (), value)
        return Unbound(name, is_member=True, lacking_type=type_)

    def assigned_attribute(self, value: Instance, name: str) -> Value:
        """Return the value of a field that is only assigned to, as in `self.name = …`.

        A declared type counts first, then what the constructor assigns, then any assignment.
        """
        file, assignments = value.type.file, value.type.attributes.get(name, [])
        for local in assignments:
            if local.type:
                return self.type_of(file.tokens(local.type), file.scope_at(local.start), type_bindings_of(value))
        in_constructor = [local for local in assignments if file.scope_at(local.start).origin.kind == "constructor"]
        return self.assigned_value(file, in_constructor) or self.assigned_value(file, assignments)

    def assigned_value(self, file: ScopedFile, assignments: list[Local]) -> Value:
        """Merge the values of several assignments or `return` statements into one."""
        return either(self.variable(file, Variable(local, ())) for local in assignments[:MAX_ASSIGNMENTS])


def _store_member(store: Store, name: str) -> Value:
    """Return a member that is written in a store's definition."""
    if name == "getState":
        return store  # calling a store gives the store again
    members = members_written_in(store.variable, name)
    return Named(members) if members else Unbound(name, is_member=True)


def _is_in_trait_impl(member: Scope) -> bool:
    block = member.parent
    return block is not None and block.kind == "impl" and bool(block.having("implements"))
