"""Write the lines that still spell a name as items for the packer.

Invariant: only a likely use of a definition is called possibly broken. Of other lines, the heading states a bare fact.
"""

from collections.abc import Sequence

from ....indexer.facts import Snapshot
from ...impact.spellings import Spelling
from ...packing.pack import Form, Item, echo
from ...packing.quote import header, owner_of, site
from .. import values
from .search import Leftover

_FEW_DOUBTFUL = 10  # lines of one name, which are all shown
_FEW_IN_ALL = 30  # doubtful lines of the whole change, which are all shown
_SAMPLE = 3  # lines that are shown of more


def leftover_items(new: Snapshot, leftovers: Sequence[Leftover], scale: float, most: int) -> list[Item]:
    """Returns the likely lines of each name, and then its doubtful ones, of which a larger `scale` shows more."""
    items: list[Item] = []
    for leftover in leftovers:
        gone, likely = leftover.gone, leftover.likely
        label = "possibly broken" if gone.definition else "still spelled"
        first_value = values.POSSIBLE_BREAK if gone.definition else values.LEFTOVER
        heading = f"\n{label}: {echo(gone.reason, 220)}"
        shown = likely if gone.origin != "string" or len(likely) <= _FEW_DOUBTFUL * scale else likely[:_SAMPLE]
        shown = [*shown, *leftover.copies[: round(_SAMPLE * scale)]]
        items += _items(new, shown[: most - len(items)], heading, first_value)
    has_few_in_all = sum(len(leftover.doubtful) for leftover in leftovers) <= _FEW_IN_ALL
    for leftover in leftovers:
        gone, doubtful = leftover.gone, leftover.doubtful
        heading = f"\nstill spelled, perhaps with another meaning: {echo(gone.reason, 220)}"
        shows_all = has_few_in_all or len(doubtful) <= _FEW_DOUBTFUL * scale
        shown = doubtful if shows_all else doubtful[: round(_SAMPLE * scale)]
        first_value = values.SHARED_NAME if leftover.is_shared else values.DOUBTFUL_LEFTOVER
        items += _items(new, shown[: most - len(items)], heading, first_value)
    return items


def _items(new: Snapshot, lines: Sequence[Spelling], heading: str, first_value: float) -> list[Item]:
    items: list[Item] = []
    for position, line in enumerate(lines):
        value = values.value_at(first_value, position, half_at=30)
        owner = owner_of(new, line.path, line.line)
        forms = [
            Form(header(line.path, line.line, line.line), value),
            site(new, line.path, line.line, owner, value / 2, about=line.name),
        ]
        items.append(Item(forms, heading, line.path))
    return items
