"""List the lines that spell a definition's name but have no edge to it, after those that have one.

Invariant: such a line is never counted as a use. The likely ones are shown, and `offset` reaches all the others.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...indexer.facts import Symbol
from ...indexer.graph.graph import Edge
from ..impact.sought import MOST_NAMES, lines_spelling, names_sought
from ..impact.spellings import PROSE, Kind, Spelling
from ..packing.pack import Draft, Item, join_lines, listing, plural
from ..packing.quote import owner_of, site
from ..request import Request

_MOST_LIKELY_SHOWN = 40  # lines; a longer list of guesses waits for an offset
# Showing this many unlikely lines costs less than a second call. Whoever asks for references wants every line.
_FEW_AMONG_CALLERS, _FEW_AMONG_REFERENCES = 6, 30
_FEW_GENERATED = 6  # lines, which are often long
_SAMPLE = 3  # lines that are shown if there is nothing better
_PLACE_OF_KIND: dict[Kind, str] = {
    "code": "code",
    "library": "code",
    "local": "code",
    "mirror": "other declarations",
    "text": "unparsed files",
    "string": "strings",
    "generated": "generated files",
    "docs": "docs",
    "comment": "comments",
}


class Unbound(NamedTuple):
    """The lines that spell a name without an edge, in two parts."""

    shown: list[Spelling]
    held_back: list[Spelling]  # they are only counted, until an offset asks for them
    note: str  # says so if not all names were sought


def find_unbound(request: Request, symbols: Sequence[Symbol], edges: Sequence[Edge], *, only_calls: bool) -> Unbound:
    """Returns the lines that spell the definitions' names and have none of the edges."""
    explained = {(edge.origin.path, edge.line) for edge in edges}
    found = lines_spelling(request.view, request.view, request.graph, symbols, within=request.covers)
    found = [spelling for spelling in found if (spelling.path, spelling.line) not in explained]
    if only_calls:
        found = [spelling._replace(is_likely=spelling.is_likely and _may_call(spelling)) for spelling in found]
    likely = [spelling for spelling in found if spelling.is_likely]
    unlikely = [spelling for spelling in found if not spelling.is_likely and not _is_noise(spelling, only_calls)]
    noise = [spelling for spelling in found if not spelling.is_likely and _is_noise(spelling, only_calls)]
    ordered = [*likely, *unlikely, *noise]

    count = min(len(likely), _MOST_LIKELY_SHOWN)
    few = _FEW_AMONG_CALLERS if only_calls else _FEW_AMONG_REFERENCES
    if count == len(likely) and len(unlikely) <= few:
        count += len(unlikely)
        generated = [spelling for spelling in noise if spelling.kind == "generated"]  # these open `noise`
        if not only_calls and len(generated) <= _FEW_GENERATED:
            count += len(generated)
    has_too_many_names = len(names_sought(request.view, symbols)) > MOST_NAMES
    note = f"Unbound lines were sought for {MOST_NAMES} names only: ask for less at once." if has_too_many_names else ""
    return Unbound(ordered[:count], ordered[count:], note)


def _may_call(spelling: Spelling) -> bool:
    """Tells whether a line may be a call. Templates, settings and strings name what is called without parentheses."""
    return (spelling.is_call and spelling.kind != "mirror") or spelling.kind in ("text", "string")


def _is_noise(spelling: Spelling, only_calls: bool) -> bool:
    return spelling.kind in PROSE or spelling.kind == "generated" or (only_calls and not _may_call(spelling))


def listing_with_unbound(
    request: Request,
    head: str,
    edges: Sequence[Edge],
    unbound: Unbound,
    offset: int,
    render_edge: Callable[[Edge], Item],
) -> Draft:
    """Lists edges and then unbound lines. The first pages end before those that are held back, and count them."""

    def render(entry: Edge | Spelling) -> Item:
        return unbound_item(request, entry) if isinstance(entry, Spelling) else render_edge(entry)

    entries = [*edges, *unbound.shown, *unbound.held_back]
    end = len(edges) + len(unbound.shown) or _SAMPLE
    if offset >= end or end >= len(entries):
        return listing(head, entries, offset, unbound.note, render)
    rest = [entry for entry in entries[end:] if isinstance(entry, Spelling)]
    return listing(head, entries[:end], offset, join_lines(count_by_kind(rest, f"offset={end}"), unbound.note), render)


def count_by_kind(spellings: Sequence[Spelling], remedy: str) -> str:
    """Returns a line such as `The name is on 5 more lines (3 in strings, 2 in comments): offset=7`."""
    if not spellings:
        return ""
    counts = Counter(_PLACE_OF_KIND[spelling.kind] for spelling in spellings)
    if len(counts) == 1:
        places = f"in {next(iter(counts))}"
    else:
        places = f"({', '.join(f'{count} in {place}' for place, count in counts.items())})"
    return f"The name is on {plural(len(spellings), 'more line')} {places}: {remedy}"


def unbound_item(request: Request, spelling: Spelling) -> Item:
    """Offers an unbound line with its text, under a heading that says how likely it is."""
    view, path, line = request.view, spelling.path, spelling.line
    if spelling.kind in PROSE:
        heading = "in comments and docs:"
    else:
        heading = "possible (same name, not bound):" if spelling.is_likely else "unlikely (same name, not bound):"
    return Item([site(view, path, line, owner_of(view, path, line), about=spelling.name)], heading, path)
