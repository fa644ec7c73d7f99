"""Find the requests and messages that a change has left without their handler.

Invariant: a line is reported only if the old revision linked it for certain, and the new one links it neither by the
same key nor to the same handler.
"""

from collections.abc import Iterator

from ..model import ChangedFile
from .edits import Break, Edits


def unanswered_links(edits: Edits, file: ChangedFile) -> Iterator[Break]:
    """Yields the lines that still ask for a route or send a key which a file no longer provides."""
    if not file.pair.old:
        return
    for edge in edits.old_graph.withdrawn_links(file.pair.old, edits.new_graph, file.pair.new or ""):
        if not edge.certain or edge.link is None:
            continue
        for place in edits.places_now(edge):
            links = [new for new in edits.new_edges_on(place) if new.link]
            if not any(new.link == edge.link or new.target.qualified == edge.target.qualified for new in links):
                # The handler may now be registered in a way that daypack cannot read, so no such break is sure.
                yield Break(edge.target, f"no longer answers {edge.link.key}", place.path, place.line, False, edge)
