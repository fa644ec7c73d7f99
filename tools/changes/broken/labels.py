"""Find the calls that pass an argument under a name which the function has lost.

Invariant: the name was one of the old parameters, so the call is known to have meant it.
"""

import re
from collections.abc import Iterator

from ....indexer import languages
from ....indexer.facts import Symbol
from ...packing.quote import signature
from .edits import Break, Edits
from .signatures import full_signature

_KEYWORD_PARAMETER = re.compile(r"\w:(?!:)")


def calls_with_lost_name(edits: Edits, before: Symbol, after: Symbol) -> Iterator[Break]:
    """Yields the calls that name a parameter of `before` which `after` lacks."""
    rules = languages.rules(edits.new.facts(after.path).language)
    parameters = edits.new_graph.parameters(after)
    lost = {parameter.name for parameter in edits.old_graph.parameters(before)}
    lost -= {parameter.name for parameter in parameters}
    if not lost or not rules.argument_name or any(parameter.rest for parameter in parameters):
        return
    if rules.names_make_hash and not _KEYWORD_PARAMETER.search(full_signature(edits.new, after)):
        return
    what = f"is now {signature(edits.new, after)}"
    for edge in edits.new_graph.callers(after):
        if not edge.link and lost & edits.new_graph.argument_names(edge):
            is_only_meaning = edge.certain and not edge.via and not rules.overloads
            sure = is_only_meaning and not edits.expects_failure(edge.origin.path, edge.line)
            yield Break(after, what, edge.origin.path, edge.line, sure, edge)
