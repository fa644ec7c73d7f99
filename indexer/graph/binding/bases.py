"""Find the bases of a type, and the blocks that make it up.

Invariant: every walk over bases keeps a set of what it has seen, so inheritance cycles end.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...facts import VALUE_KINDS
from ...languages.shared.scopes import BASES, Local, Scope
from .meanings import Instance, Named, TypeBindings, Value, type_scope
from .memo import memoized
from .types import Types, type_bindings_of


class Base(NamedTuple):
    """This is one direct base of a type."""

    role: str  # "extends", "implements" or "embeds"
    value: Value


class Bases(Types):
    """This layer knows inheritance."""

    @memoized
    def impl_blocks(self, type_: Scope) -> list[Scope]:
        """Return the blocks outside a type that add bases to it, such as `impl Trait for Type`."""
        files = self.files_defining(type_.name + ":")
        blocks = [scope for file in files for scope in file.by_name.get(type_.name, ()) if scope.kind == "impl"]
        return [block for block in blocks if type_scope(self.owner(block)) is type_]

    def partial_definitions(self, type_: Scope, *member_names: str) -> list[Scope]:
        """Return a type's definition, followed by its other ones if it is a partial or reopened class.

        With `member_names`, only the files that define those names are searched for the others.
        """
        if type_.identity is type_:
            return [type_]
        candidates = self.definitions_named(type_.name, *member_names)
        return [type_, *(other for other in candidates if other is not type_ and other.identity == type_.identity)]

    def written_base(self, holder: Scope, written: Local, type_bindings: TypeBindings = ()) -> Value:
        """Return a value of one base that is written in the head of a type or block."""
        # Where bare names can mean members, the head is read from outside, since members depend on the bases.
        scope = holder.parent if holder.parent and holder.file.rules.implicit_self else holder
        unknown_arguments = tuple((name, None) for name in holder.generics)
        return self.type_of(holder.file.tokens(written.pattern), scope, type_bindings or unknown_arguments)

    def direct_bases(self, value: Instance) -> Iterator[Base]:
        """Yield the direct bases of a value's type."""
        type_ = value.type
        if type_.kind in VALUE_KINDS:  # a variable that methods were assigned to
            yield Base("embeds", self.contents(Named((type_,))))
        if type_.kind == "object" and type_.parent:
            yield from self._object_bases(type_, type_.parent)
        for module in type_.definitions.get(type_.file.rules.static_module, ()):
            yield Base("embeds", Instance(module))
        holders = self.partial_definitions(type_)
        if type_.name:
            holders += self.impl_blocks(type_) or ()
        for holder in holders:
            bases = holder.having(*BASES)
            for written in reversed(bases) if holder.file.rules.last_base_first else bases:
                yield Base(written.role, self.written_base(holder, written, type_bindings_of(value)))

    def _object_bases(self, literal: Scope, parent: Scope) -> Iterator[Base]:
        """Yield the base of an anonymous class, of an enum constant's body, or of an object in a typed variable."""
        around = next(outer for outer in parent.outwards() if outer.kind not in VALUE_KINDS)
        if literal.type:
            yield Base("extends", self.type_of(literal.file.tokens(literal.type), around))
        elif around.kind == "enum":
            yield Base("extends", Instance(around))
        elif parent.type and parent.value == f"¶{literal.start}":  # this is how the facts refer to a literal
            yield Base("implements", self.declared_type(parent))

    @memoized
    def _ancestors(self, value: Instance, with_embedded: bool) -> list[Value]:
        # A depth-first walk lists each type after its bases, so the result is that list reversed.
        finished: list[Value] = []
        seen = {value.type}
        stack: list[tuple[Value, bool]] = [(value, False)]
        while stack:
            current, bases_are_done = stack.pop()
            if bases_are_done or not isinstance(current, Instance):
                finished.append(current)
            elif current is value or current.type not in seen:
                seen.add(current.type)
                stack.append((current, True))
                for base in self.direct_bases(current):
                    if with_embedded or base.role != "embeds":
                        stack.append((base.value, False))
        finished.pop()  # the value itself
        finished.reverse()
        return finished

    def ancestors(self, value: Instance, *, with_embedded: bool) -> list[Value]:
        """Return all the bases of a value's type, each before its own bases."""
        return self._ancestors(value, with_embedded) or []

    def lookup_order(self, value: Instance) -> Iterator[Value]:
        """Yield the types in which a value's members are looked for: its own, unless it is `super`, then its bases."""
        if value.is_super:
            value = value._replace(is_super=False)
        else:
            yield value
        yield from self.ancestors(value, with_embedded=True)

    def project_types(self, type_: Scope) -> list[Scope]:
        """Return a type and those of its bases that the project defines, the nearest first."""
        return [base.type for base in self.lookup_order(Instance(type_)) if isinstance(base, Instance)]
