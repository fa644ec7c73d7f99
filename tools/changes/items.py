"""Write the effects of a change as items for the packer: broken uses, related files, routes and tests.

Invariant: a guess is labelled as possible.
"""

from collections.abc import Collection, Sequence

from ...indexer.facts import Snapshot
from ...indexer.graph.graph import Edge
from ...indexer.graph.routes import Route
from ...indexer.text.roles import role_of
from ..impact.leads import Lead
from ..impact.tests import describe_test_file
from ..packing.pack import Form, Item, echo
from ..packing.quote import header, owner_of, site, title
from . import values
from .broken import Break
from .lists import LeftBehind
from .model import ChangedFile

_DIFF_CONTEXT = 3  # lines that a diff shows around a change
_SIBLINGS_NAMED = 3
_RELATED_HEADING = "\nrelated, likeliest to need an edit first:"
_USE_SIGNALS = ("users", "possible")
_SIGNALS_IMPLIED_BY_A_USE = (*_USE_SIGNALS, "imports", "words", "name")


def route_item(route: Route, position: int) -> Item:
    value = values.value_at(values.ROUTE, position, half_at=1)
    return Item([Form(echo(str(route), 120), value)], "\nroutes reached:", route.path)


def tests_item(lead: Lead, position: int) -> Item:
    return describe_test_file(lead, values.value_at(values.TEST_FILE, position, half_at=3), "\ntests:")


def left_behind_item(found: LeftBehind, position: int) -> Item:
    """Names a list by its lines, under the members that it lacks."""
    heading = f"\nleft behind, lacking {echo(', '.join(found.lacking))}:"
    text = f"{header(found.path, found.start, found.end)} lists {echo(', '.join(found.siblings[:_SIBLINGS_NAMED]))}"
    if len(found.siblings) > _SIBLINGS_NAMED:
        text += ", …"
    return Item([Form(text, values.value_at(values.LEFT_BEHIND, position, half_at=3))], heading, found.path)


def break_items(new: Snapshot, breaks: Sequence[Break], most: int) -> list[Item]:
    """Returns the broken uses grouped by their cause, starting with the sure ones."""

    def order(broken: Break) -> tuple[bool, str, bool, str, int]:
        return not broken.sure, broken.reason, role_of(broken.path) != "source", broken.path, broken.line

    return [_break_item(new, broken, position) for position, broken in enumerate(sorted(breaks, key=order)[:most])]


def _break_item(new: Snapshot, broken: Break, position: int) -> Item:
    value = values.value_at(values.SURE_BREAK if broken.sure else values.POSSIBLE_BREAK, position, half_at=30)
    owner = owner_of(new, broken.path, broken.line)
    forms = [
        Form(header(broken.path, broken.line, broken.line), value),
        site(new, broken.path, broken.line, owner, value / 2, about=broken.cause.name),
    ]
    label = "broken" if broken.sure else "possibly broken"
    return Item(forms, f"\n{label}: {echo(broken.reason, 220)}", broken.path)


def related_items(
    new: Snapshot,
    leads: Sequence[Lead],
    files: Sequence[ChangedFile],
    breaks: Sequence[Break],
    named: Collection[str],
    most_uses: int,
) -> list[Item]:
    """Shows each related file by its lines that use a changed definition, or else by its other reasons.

    A line is left out if the reader has it already, as a broken use or in the diff. The files in `named` stand in an
    earlier list, and need no other reasons.
    """
    already_seen = {(broken.path, broken.line) for broken in breaks} | _lines_in_diff(files)
    named = {*named, *(broken.path for broken in breaks)}
    items: list[Item] = []
    for position, lead in enumerate(leads):
        value = values.value_at(values.RELATED_FILE, position, half_at=3)
        uses = [edge for edge in _surest_per_line(lead.edges) if (lead.path, edge.line) not in already_seen]
        if uses:
            items.append(Item(_use_forms(new, lead, uses, most_uses, value), _RELATED_HEADING, lead.path))
        elif lead.path not in named and lead.reasons(without=_USE_SIGNALS):
            text = lead.describe(most_reasons=2, without=_USE_SIGNALS)
            items.append(Item([Form(text, value)], _RELATED_HEADING, lead.path))
    return items


def _lines_in_diff(files: Sequence[ChangedFile]) -> set[tuple[str, int]]:
    return {
        (file.path, number)
        for file in files
        for line in file.lines("+")
        for number in range(line.number - _DIFF_CONTEXT, line.number + _DIFF_CONTEXT + 1)
    }


def _surest_per_line(edges: Sequence[Edge]) -> list[Edge]:
    """Returns one edge for each line: the certain ones, then those through an interface, then the guesses."""

    def doubt(edge: Edge) -> tuple[bool, bool, int]:
        return not edge.certain, not edge.via, edge.line

    # The surest come last, and so replace the others on their line.
    by_line = {edge.line: edge for edge in sorted(edges, key=doubt, reverse=True)}
    return sorted(by_line.values(), key=doubt)


def _use_forms(new: Snapshot, lead: Lead, uses: Sequence[Edge], most_uses: int, value: float) -> list[Form]:
    """Returns a lean form that names a file's first use, and a full one that quotes several."""
    first = uses[0]
    lean = f"{header(lead.path, first.line, first.line)} uses {first.target.name}{_doubt_label(first)}"
    if len(uses) > 1:
        lean += f", +{len(uses) - 1}"

    quoted = uses[:most_uses] if first.certain else [first]
    sites = [site(new, lead.path, edge.line, edge.origin, about=edge.target.name) for edge in quoted]
    full = "\n".join(form.text + _doubt_label(edge) for form, edge in zip(sites, quoted, strict=True))
    remarks = [f"{len(uses) - len(quoted)} more here"] if len(uses) > len(quoted) else []
    remarks += [signal.reason for signal in lead.reasons(without=_SIGNALS_IMPLIED_BY_A_USE)[:1]]
    if remarks:
        full += f"  [{'; '.join(remarks)}]"
    spans = tuple(span for form in sites for span in form.spans)
    return [Form(lean, value), Form(full, value / 2, spans)]


def _doubt_label(edge: Edge) -> str:
    if edge.via:
        return f" (possible, through {title(edge.via)})"
    return "" if edge.certain else " (possible)"
