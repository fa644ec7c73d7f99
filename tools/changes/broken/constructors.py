"""Find the subclasses that still call a constructor of their base as they did before it gained a parameter.

Invariant: these calls are found in the text, where binding has no edge for them, so such a break is never sure.
"""

import re
from collections.abc import Iterator

from ....indexer.facts import Symbol
from ...packing.quote import lines_of, signature
from ..words import is_comment
from .edits import Break, Edits
from .members import type_of_member
from .signatures import parameters_required


def outdated_base_calls(edits: Edits, before: Symbol, after: Symbol) -> Iterator[Break]:
    """Yields the untouched lines on which a direct subclass calls the constructor `after`."""
    base = type_of_member(edits.new, after) if after.kind == "constructor" else None
    required_before = parameters_required(edits.old, before).count(True)
    if base is None or parameters_required(edits.new, after).count(True) <= required_before:
        return
    constructors = [symbol for symbol in edits.new.facts(after.path).symbols if symbol.qualified == after.qualified]
    if len(constructors) > 1:  # another one may fit
        return
    base_name, own_name = re.escape(base.name), re.escape(after.name)
    call = re.compile(rf"(?:[:,]\s*(?:{base_name}|base)|\bsuper|(?:parent::|super\(\)\.){own_name})\s*\((?!\)\.)")
    what = f"is now {signature(edits.new, after)}"
    for edge in edits.new_graph.implementations(base):
        subclass = edge.origin
        lines = lines_of(edits.new, subclass.path)
        is_direct = base.name in " ".join(lines[subclass.start - 1 : subclass.head])
        is_edited = any(subclass.start <= line.number <= subclass.end for line in edits.added_to(subclass.path))
        if is_direct and not is_edited:
            for number, text in enumerate(lines[subclass.start - 1 : subclass.end], subclass.start):
                if call.search(text) and not is_comment(text):
                    yield Break(after, what, subclass.path, number, sure=False, edge=edge)
