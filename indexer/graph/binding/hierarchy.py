"""Tell how definitions relate to each other: owners, subtypes, overrides, constructors and prototypes.

Invariant: these questions start from the definitions that are given. None searches for the subtypes of a type.
"""

from collections.abc import Sequence

from ...facts import CALLABLE_KINDS, VALUE_KINDS
from ...languages.shared.scopes import Scope
from ...languages.shared.signatures import same_shape
from .meanings import Foreign, Instance, Named, type_scope
from .memo import memoized
from .variables import Variables

_OVERRIDABLE_KINDS = VALUE_KINDS | {"method"}


class Hierarchy(Variables):
    """This layer knows the relations between definitions."""

    def equivalents(self, scope: Scope) -> set[Scope]:
        """Return the definitions that count as the same one: its parts, prototypes, accessors and reassignments."""
        found = {*self.partial_definitions(scope), *self.prototypes_or_bodies(scope)}
        if scope.parent and not scope.owner and not scope.file.rules.overloads:
            found.update(scope.parent.definitions.get(scope.name, ()))
        return found

    def prototypes_or_bodies(self, function: Scope) -> list[Scope]:
        """Return the bodies of a prototype, or the prototypes of a body."""
        if not function.file.rules.prototypes or function.kind not in CALLABLE_KINDS:
            return []
        return [other for other in self.definitions_named(function.name) if _are_prototype_and_body(function, other)]

    def constructors(self, type_: Scope) -> Sequence[Scope]:
        """Return a type's own constructors, or else those that it inherits."""
        rules = type_.file.rules
        for base in self.lookup_order(Instance(type_)):
            if not isinstance(base, Instance):
                break
            names = (base.type.name, *rules.constructors)
            by_name = [member for name in names for member in self.own_members(base.type, name)]
            in_body = [member for block in self.partial_definitions(base.type) for member in block.children]
            found = [member for member in dict.fromkeys(in_body + by_name) if member.kind == "constructor"]
            if found or rules.overloads:  # languages with overloads do not inherit constructors
                return found
        return ()

    def owner_scope(self, member: Scope) -> Scope | None:
        """Return the type that a member belongs to. For a library's type, the project's `impl` block stands in."""
        owner = self.owner(member)
        if isinstance(owner, Foreign) and member.parent and member.parent.kind == "impl":
            return member.parent
        return type_scope(owner)

    def is_subtype(self, subtype: Scope | None, base: Scope) -> bool:
        """Tell whether a type extends or implements another, at any distance. No type is its own subtype."""
        if subtype is None or subtype is base:
            return False
        for ancestor in self.ancestors(Instance(subtype), with_embedded=False):
            if isinstance(ancestor, Instance) and ancestor.type.identity == base.identity:
                return True
        is_implicit_interface = base.file.rules.structural and base.kind == "interface"
        return is_implicit_interface and bool(self._has_required_methods(subtype, base))

    def required_methods(self, interface: Scope) -> list[Scope]:
        """Return the methods of an interface and of its bases."""
        types = self.project_types(interface)
        return [member for type_ in types for member in type_.children if member.kind == "method"]

    @memoized
    def _has_required_methods(self, type_: Scope, interface: Scope) -> bool:
        """Tell whether a type has every method of an interface. An interface without methods does not count."""
        required = self.required_methods(interface)
        for method in required:
            found = self.member(Instance(type_), method.name, "call")
            if not (isinstance(found, Named) and same_shape(found.scopes[0], method)):
                return False
        return bool(required)

    def overrides(self, method: Scope, other: Scope) -> bool:
        """Tell whether a call of `other` can run `method`."""
        if method.name != other.name or method.kind != "method" or other.kind not in _OVERRIDABLE_KINDS:
            return False
        base = self.owner_scope(other)
        return base is not None and same_shape(method, other) and self.is_subtype(self.owner_scope(method), base)

    def supertypes(self, type_: Scope, method_names: Sequence[str]) -> list[Scope]:
        """Return all of a type's bases, and the interfaces with one of these methods that it implements implicitly."""
        ancestors = self.ancestors(Instance(type_), with_embedded=True)
        found = [base.type for base in ancestors if isinstance(base, Instance)]
        if type_.file.rules.structural:
            for name in method_names:
                methods = [method for file in self.files_defining(name + "()") for method in file.by_name.get(name, ())]
                interfaces = [method.parent for method in methods if method.parent]
                found += [interface for interface in interfaces if self.is_subtype(type_, interface)]
        return list(dict.fromkeys(found))


def _are_prototype_and_body(function: Scope, other: Scope) -> bool:
    """Tell whether two definitions are the prototype and the body of one function, in either order."""
    rules, other_rules = function.file.rules, other.file.rules
    if not other_rules.prototypes or other.origin.qualified != function.origin.qualified:
        return False
    if other.origin.abstract == function.origin.abstract:
        return False
    if other.file is not function.file and (rules.private(function) or rules.private(other)):
        return False
    types_must_match = rules.overloads and other_rules.overloads
    return not types_must_match or other.erasure == function.erasure
