"""Find what a type has lost with a base, and the interfaces that it no longer implements.

Invariant: a use is reported only if its receiver is the changed type or a subtype, and now lacks the member.
"""

import posixpath
from collections.abc import Iterator

from ....indexer import languages
from ....indexer.facts import TYPE_KINDS, Snapshot, Symbol
from ...impact.uses import is_common
from ...packing.quote import lines_of, title
from ..model import Change, ChangedFile
from .edits import Break, Edits
from .members import has_concrete_member, holds_all_its_members, is_member_of_every_type, type_of_member


def lost_inheritance(edits: Edits, file: ChangedFile) -> Iterator[Break]:
    """Yields the lines that rely on a base or an interface which one of a file's types has lost."""
    for change in file.real_changes:
        if change.old is None or not edits.new.check_deadline():
            continue
        if change.new and change.old.kind in TYPE_KINDS and change.new.kind in TYPE_KINDS:
            yield from _uses_of_lost_bases(edits, change.old, change.new)
        elif change.old.kind == "method" and change.alters_interface:
            yield from _unimplemented_methods(edits, change, change.old)


def _uses_of_lost_bases(edits: Edits, before: Symbol, after: Symbol) -> Iterator[Break]:
    old_bases = [edge.target for edge in edits.old_graph.bases(before)]
    if not old_bases:
        return
    kept = {(edge.target.path, edge.target.name) for edge in edits.new_graph.bases(after)}
    for base in old_bases:
        if (base.path, base.name) in kept:
            continue
        what = f"no longer inherits from {title(base)}"
        for member in _members(edits.old, base):
            if member.kind == "constructor" or is_member_of_every_type(member.name):
                continue
            yield from _stray_overrides(edits, after, member, what)
            if not (
                is_common(edits.new, member) or has_concrete_member(edits.new, edits.new_graph, after, member.name)
            ):
                yield from _uses_of_lost_member(edits, after, member, what)


def _members(snapshot: Snapshot, type_: Symbol) -> list[Symbol]:
    """Returns one member of each name that a type has, in its own file or added to it by a file beside it."""
    folder = posixpath.dirname(type_.path)
    beside = [path for path in snapshot.defining(f"{type_.name}.") if posixpath.dirname(path) == folder]
    symbols = [symbol for path in [type_.path, *beside] for symbol in snapshot.facts(path).symbols]
    return list({s.name: s for s in symbols if s.qualified == f"{type_.qualified}.{s.name}"}.values())


def _uses_of_lost_member(edits: Edits, type_: Symbol, member: Symbol, what: str) -> Iterator[Break]:
    graph = edits.new_graph
    paths = [path for path in edits.new.mentioning(member.name) if edits.new.check_deadline()]
    uses = [(path, use) for path in paths for use in graph.missing_members(path, member.name)]
    if not uses:
        return
    subtypes = [edge.origin for edge in graph.implementations(type_)]
    # A subtype may supply what its base only calls, and code may set a field on any object.
    is_supplied = any(has_concrete_member(edits.new, graph, subtype, member.name) for subtype in subtypes)
    for path, use in uses:
        is_affected = use.holder in (type_, *subtypes) or type_ in (edge.target for edge in graph.bases(use.holder))
        if is_affected and not (use.may_be_inherited and _is_added(edits, path, use.line)):
            is_closed = not use.may_be_inherited and holds_all_its_members(edits, use.holder)
            sure = is_closed and member.kind == "method" and not is_supplied
            yield edits.break_at(path, use.line, type_, what, sure=sure)


def _is_added(edits: Edits, path: str, number: int) -> bool:
    return any(line.number == number for line in edits.added_to(path))


def _stray_overrides(edits: Edits, type_: Symbol, member: Symbol, what: str) -> Iterator[Break]:
    """Yields the methods of a type that are still marked as overriding a member, and now override nothing."""
    for method in edits.new.facts(type_.path).symbols:
        if method.parent == type_.number and method.name == member.name and method.kind == "method":
            opening = lines_of(edits.new, method.path)[method.start - 1 : method.line]
            is_marked = any("@Override" in line or "override " in line for line in opening)
            if is_marked and not edits.new_graph.bases(method) and holds_all_its_members(edits, type_):
                # It may implement an interface from a library.
                yield edits.break_at(method.path, method.line, type_, what, sure=False)


def _unimplemented_methods(edits: Edits, change: Change, method: Symbol) -> Iterator[Break]:
    """Yields the unchanged methods of interfaces that a method implemented, and that its type now lacks.

    These are never sure: the type may be abstract, or may never have been used as the interface.
    """
    owner = type_of_member(edits.new, method)
    if owner is None or method.abstract:
        return
    is_implicit = languages.rules(edits.new.language(owner.path)).structural
    if change.what == "signature" and not is_implicit:
        return
    for edge in edits.old_graph.bases(method):
        interface = type_of_member(edits.new, edge.target)
        if not edge.target.abstract or interface is None:
            continue
        implements = any(base.target == interface for base in edits.new_graph.bases(owner))
        if is_implicit:
            is_lacking = not implements
        else:
            is_lacking = implements and not has_concrete_member(edits.new, edits.new_graph, owner, method.name)
        is_optional = f"{method.name}?" in lines_of(edits.old, edge.target.path)[edge.target.line - 1]
        if is_lacking and not is_optional:
            fate = "has a new signature" if change.what == "signature" else change.fate
            what = f"{fate}, so {owner.name} no longer implements {interface.name}"
            for place in edits.places_now(edge._replace(origin=edge.target, line=edge.target.line)):
                yield edits.break_at(place.path, place.line, method, what, sure=False)
