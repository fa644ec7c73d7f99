"""Find the uses of an attribute that a class used to assign, as in `self.owner = …`, and no longer has.

Invariant: a use is sure to break only if its receiver's type is known, and nothing in sight may still set it.
"""

import re
from collections.abc import Iterator

from ....indexer import languages
from ....indexer.facts import Symbol
from ....indexer.graph.graph import Edge
from ...impact.spellings import has_several_words
from ...packing.quote import lines_of
from ..model import ChangedFile
from .edits import Break, Edits
from .members import holds_all_its_members

_MOST_ATTRIBUTES = 20  # of one class
_SETS_UNWRITTEN_NAMES = re.compile(r"__dict__|\bvars\(|__getattr|setattr\(")


def uses_of_lost_attributes(edits: Edits, file: ChangedFile) -> Iterator[Break]:
    """Yields the lines that still use an attribute which a class of this file has lost."""
    for type_ in edits.new.facts(file.path).symbols if file.lines("-") else ():
        before = edits.type_before(type_) if type_.kind == "class" else None
        if before is None:
            continue
        # An attribute that was also declared is a removed definition, and is reported as one.
        declared = {old.name for old in edits.old.facts(before.path).symbols if old.parent == before.number}
        no_longer_assigned = edits.old_graph.attributes(before) - edits.new_graph.attributes(type_) - declared
        for name in sorted(no_longer_assigned)[:_MOST_ATTRIBUTES]:
            if not edits.new_graph.has_attribute(type_, name):
                yield from _uses(edits, type_, name)


def _uses(edits: Edits, type_: Symbol, name: str) -> Iterator[Break]:
    uses = edits.new_graph.uses_of_missing_attribute(type_, name)
    assigners = [use.origin for use in uses if use.is_assignment]
    if any(origin.path == type_.path and type_.start <= origin.line <= type_.end for origin in assigners):
        return  # the class sets it in another way, such as `self.a, self.b = pair`
    cannot_be_set = not assigners and _has_no_other_source(edits, type_, name)
    is_distinctive = has_several_words(name) and not edits.new.defining(name) and not _is_set_elsewhere(edits, name)
    attribute = type_._replace(name=name, qualified=f"{type_.qualified}.{name}", kind="field")
    for use in uses:
        path = use.origin.path
        if use.is_typed or is_distinctive:
            sure = use.is_typed and cannot_be_set and not edits.expects_failure(path, use.line)
            edge = Edge("uses", use.origin, use.line, type_, certain=use.is_typed)
            yield Break(attribute, "is no longer set by its class", path, use.line, sure, edge)


def _has_no_other_source(edits: Edits, type_: Symbol, name: str) -> bool:
    """Tells whether reading the attribute must fail, because no library, subclass or reflection can supply it."""
    if not languages.rules(edits.new.facts(type_.path).language).missing_attribute_fails:
        return False
    subtypes = [edge.origin for edge in edits.new_graph.implementations(type_)]
    if any(edits.new_graph.has_attribute(subtype, name) for subtype in subtypes):
        return False
    return all(
        holds_all_its_members(edits, owner) and not _SETS_UNWRITTEN_NAMES.search(edits.new.text(owner.path))
        for owner in [type_, *subtypes]
    )


def _is_set_elsewhere(edits: Edits, name: str) -> bool:
    """Tells whether any line gives a name a value as a member or key, so that an unknown receiver may well have it."""
    word = re.escape(name)
    setting = re.compile(rf"""(\.|->){word}\s*(:[^=]*)?=(?!=)|(?<![\w.>]){word}["']?\??(:|=(?!=))""")
    return any(setting.search(line) for path in edits.new.mentioning(name) for line in lines_of(edits.new, path))
