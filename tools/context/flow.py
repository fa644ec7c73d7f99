"""Write the `flow:` line: a chain of calls among the functions that a reply quotes.

Invariant: every step is a certain call, every function matches the query itself, and the best match is among them.
"""

from collections.abc import Sequence

from ...indexer.facts import CALLABLE_KINDS
from ..packing.quote import title
from ..request import Request
from .features import Features
from .ranking import Entry

_ON_THE_SUBJECT = 0.4  # of the best chunk's score for the query's words
_MOST_FUNCTIONS = 8


def flow_line(request: Request, features: Features, entries: Sequence[Entry]) -> str:
    """Return the longest such chain, or "". `entries` are the best first."""
    words = features.of_chunks["words"]
    functions = [
        entry.symbol
        for entry in entries
        if entry.symbol and entry.symbol.kind in CALLABLE_KINDS and words.get(entry.best, 0) >= _ON_THE_SUBJECT
    ][:_MOST_FUNCTIONS]
    calls = {caller: {edge.target for edge in request.graph.certain_callees(caller)} for caller in functions}
    chains = [[function] for function in functions]
    for chain in chains:  # it grows as the chains do
        chains += ([*chain, other] for other in functions if other in calls[chain[-1]] and other not in chain)
        if len(chains) > 2000:
            break
    through_best = [chain for chain in chains if entries[0].symbol in chain and len(set(map(title, chain))) > 1]
    return "flow: " + " → ".join(map(title, max(through_best, key=len))) if through_best else ""
