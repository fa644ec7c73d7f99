"""Answer questions about a type and its members: who owns one, and who else might supply it.

Invariant: in doubt, a library is assumed to supply the member, so that no break is wrongly called sure.
"""

import posixpath
import re
from collections.abc import Sequence

from ....indexer.facts import TYPE_KINDS, Snapshot, Symbol
from ....indexer.graph.graph import Graph
from ...packing.quote import lines_of
from .edits import Edits
from .signatures import names_in_type_header

# What gives a type members that the project does not hold: a library's embedded type, a dereference, a mixin.
_GAINS_OUTSIDE_MEMBERS = re.compile(r"^\s*\*?\w+\.\w+\s*$|\bDeref\b|__getattr|setattr\(|\.prototype\b|lombok", re.M)
_MEMBER_OF_EVERY_TYPE = re.compile(
    r"__\w+__|toString|equals|hashCode|clone|valueOf|to_string|to_owned|into|from|default"
)


def has_no_outside_substitute(edits: Edits, old_symbol: Symbol) -> bool:
    """Tells whether all that could stand in for a definition is in the project, and not in a library's base class."""
    is_member = old_symbol.kind != "file" and "." in old_symbol.qualified
    if not is_member:
        return True
    owner = type_of_member(edits.new, old_symbol)
    if not owner or old_symbol.kind == "field" or is_member_of_every_type(old_symbol.name):
        return False
    opening = lines_of(edits.old, old_symbol.path)[old_symbol.start - 1 : old_symbol.line]
    if any("verride" in line for line in opening):  # `override` or `@Override`
        return False
    blocks = [block for block in edits.old.facts(old_symbol.path).symbols if block.number == old_symbol.parent]
    return holds_all_its_members(edits, owner, [_header(edits.old, block) for block in blocks if block.kind == "impl"])


def holds_all_its_members(edits: Edits, owner: Symbol, impl_headers: Sequence[Sequence[str]] = ()) -> bool:
    """Tells whether a type gets no members from a library, be it through a base, a decorator or a hook."""
    types = [owner, *(edge.target for edge in edits.new_graph.bases(owner) if edge.target.kind != "interface")]
    if any(_GAINS_OUTSIDE_MEMBERS.search(edits.new.text(type_.path)) for type_ in types):
        return False
    headers = [*(_header(edits.new, type_) for type_ in types if type_.kind == "class"), *impl_headers]
    named_in_headers = {name for header in headers for name in names_in_type_header(" ".join(header))}
    return named_in_headers <= {"ABC", *(type_.name for type_ in types)}


def is_member_of_every_type(name: str) -> bool:
    """Tells whether the language may give a type a member of this name."""
    return _MEMBER_OF_EVERY_TYPE.fullmatch(name) is not None


def type_of_member(snapshot: Snapshot, member: Symbol) -> Symbol | None:
    """Returns the type that a member belongs to, from the member's own file or else from its folder."""
    type_name, _, _ = member.qualified.rpartition(".")
    folder = posixpath.dirname(member.path)
    same_folder = [path for path in snapshot.defining(type_name) if posixpath.dirname(path) == folder]
    for path in [member.path, *same_folder]:
        for symbol in snapshot.facts(path).symbols:
            if symbol.qualified == type_name and symbol.kind in TYPE_KINDS:
                return symbol
    return None


def has_concrete_member(snapshot: Snapshot, graph: Graph, type_: Symbol, name: str) -> bool:
    """Tells whether a type or one of its bases has a member of this name with a body."""
    owners = [type_, *(edge.target for edge in graph.bases(type_))]
    wanted = {f"{owner.name}.{name}" for owner in owners}
    for path in snapshot.defining(name):
        for symbol in snapshot.facts(path).symbols:
            owner_and_name = ".".join(symbol.qualified.split(".")[-2:])
            if owner_and_name in wanted and not symbol.abstract:
                return True
    return False


def _header(snapshot: Snapshot, type_: Symbol) -> Sequence[str]:
    return lines_of(snapshot, type_.path)[type_.start - 1 : type_.head]
