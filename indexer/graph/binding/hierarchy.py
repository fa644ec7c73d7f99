"""How definitions stand to each other: owners, subtypes, overriders, constructors, and the parts of one definition."""

from collections.abc import Sequence

from ...facts import CALLABLE_KINDS, VALUE_KINDS
from ...languages.shared.scopes import Scope, same_shape
from .meanings import Foreign, Instance, Named
from .memo import settled
from .values import Binder


class Hierarchy(Binder):
    def same(self, scope: Scope) -> set[Scope]:
        """A definition with its overload signatures, accessors and reassignments."""
        siblings = scope.parent.definitions.get(scope.name, ()) if scope.parent and not scope.owner else ()
        return {
            *self.twins(scope),
            *self.counterparts(scope),
            *(() if scope.file.rules.overloads else siblings),
        }

    def counterparts(self, scope: Scope) -> list[Scope]:
        """The bodies of a prototype, or the prototypes of a body."""
        rules = scope.file.rules
        files = self.defining(scope.name) if rules.prototypes and scope.kind in CALLABLE_KINDS else ()
        return [
            other
            for file in files
            for other in file.by_name.get(scope.name, ())
            if other.origin.qualified == scope.origin.qualified and other.origin.abstract != scope.origin.abstract
            if file.rules.prototypes and (file is scope.file or not (rules.private(scope) or rules.private(other)))
            if other.erasure == scope.erasure or not (rules.overloads and file.rules.overloads)
        ]

    def constructors(self, type_: Scope) -> Sequence[Scope]:
        """Its own, else those that it inherits."""
        for base in self.lineage(Instance(type_)):
            if not isinstance(base, Instance):
                break
            added = [
                s for n in (base.type.name, *type_.file.rules.constructors) for s in self.own_members(base.type, n)
            ]
            members = dict.fromkeys([*(child for twin in self.twins(base.type) for child in twin.children), *added])
            found = [member for member in members if member.kind == "constructor"]
            if found or type_.file.rules.overloads:
                return found
        return ()

    def owner_scope(self, member: Scope) -> Scope | None:
        owner = self.owner(member)
        if isinstance(owner, Foreign) and member.parent and member.parent.kind == "impl":
            return member.parent
        return owner.type if isinstance(owner, Instance) else None

    def is_subtype(self, subtype: Scope | None, base: Scope) -> bool:
        if subtype is None or subtype is base:
            return False
        if any(
            isinstance(a, Instance) and a.type.identity == base.identity
            for a in self.ancestors(Instance(subtype), False) or ()
        ):
            return True
        return bool(base.file.rules.structural and base.kind == "interface" and self._has_methods(subtype, base))

    def required(self, interface: Scope) -> list[Scope]:
        types = [base.type for base in self.lineage(Instance(interface)) if isinstance(base, Instance)]
        return [child for type_ in types for child in type_.children if child.kind == "method"]

    @settled
    def _has_methods(self, subtype: Scope, interface: Scope) -> bool:
        required = self.required(interface)
        found = ((method, self.member(Instance(subtype), method.name, "call")) for method in required)
        return bool(required) and all(
            isinstance(own, Named) and same_shape(own.scopes[0], method) for method, own in found
        )

    def overrides(self, method: Scope, other: Scope) -> bool:
        """Whether a call of `other` can run `method`."""
        if method.name != other.name or method.kind != "method" or other.kind not in VALUE_KINDS | {"method"}:
            return False
        base = self.owner_scope(other)
        return bool(base and same_shape(method, other) and self.is_subtype(self.owner_scope(method), base))

    def supertypes(self, type_: Scope, methods: Sequence[str]) -> list[Scope]:
        """All its bases, and the interfaces with one of these methods that it implements without saying so."""
        found = [base.type for base in self.ancestors(Instance(type_), True) or () if isinstance(base, Instance)]
        for name in methods if type_.file.rules.structural else ():
            holders = [s.parent for file in self.defining(name + "()") for s in file.by_name.get(name, ()) if s.parent]
            found += [holder for holder in holders if self.is_subtype(type_, holder)]
        return list(dict.fromkeys(found))
