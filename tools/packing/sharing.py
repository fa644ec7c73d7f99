"""Share one budget fairly among the parts of a reply.

Invariant: a part that needs less than an equal share is whole, and what it leaves goes to the others.
A part for which there is no room is named.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .pack import Draft, Form, Item, Reply, Shown, Span, pack
from .tokens import count_tokens

_SMALLEST_SHARE = 100  # tokens; a part that is cut to less than this says nothing
_SEPARATOR = 2  # tokens between two parts
_MOST_NAMED = 40
_CLOSING_LINE = 8  # tokens, beside the labels in it


class Part(NamedTuple):
    label: str  # a target that asks for it alone
    draft: Callable[[int, Sequence[Span]], Draft]  # from its budget, and the lines that earlier parts have shown


def share_budget(parts: Sequence[Part], budget: int) -> tuple[Draft, list[Span]]:
    """Return a draft with an item for each part that fits, and the lines that those items show."""
    uncut = _pack_in_turn(parts, [budget] * len(parts))
    sizes = [reply.tokens + _SEPARATOR for reply in uncut]
    count, room = _how_many_fit(parts, sizes, budget)
    replies = uncut if sum(sizes) <= budget else _pack_in_turn(parts[:count], _fair_shares(sizes[:count], room))
    items = [Item([Form(f"\n{reply.text}", 2, tuple(reply.spans))]) for reply in replies]

    def ending(shown: Shown) -> list[str]:
        left = [part.label for at, part in enumerate(parts) if at >= len(items) or items[at] not in shown]
        # While several parts are shown, the last of them gives way to the labels of the rest.
        counted = [f"… {len(left)} more: ask for fewer"] if len(shown) < 2 or len(left) > _MOST_NAMED else []
        return [f"\nover the budget: {', '.join(left)}", *counted] if left else [""]

    draft = Draft(items=items, ending=ending, complete=all(reply.complete for reply in replies))
    return draft, [span for reply in replies for span in reply.spans]


def _pack_in_turn(parts: Sequence[Part], budgets: Sequence[int]) -> list[Reply]:
    replies: list[Reply] = []
    shown: list[Span] = []
    for part, budget in zip(parts, budgets, strict=True):
        replies.append(pack(part.draft(budget, shown), budget))
        shown = [*shown, *replies[-1].spans]
    return replies


def _how_many_fit(parts: Sequence[Part], sizes: Sequence[int], budget: int) -> tuple[int, int]:
    """Return how many of the first parts can get a useful share, and the room that the labels of the rest leave."""
    least = [min(size, _SMALLEST_SHARE) for size in sizes]
    if sum(least) <= budget:
        return len(parts), budget
    labels = [count_tokens(f", {part.label}") for part in parts] if len(parts) <= _MOST_NAMED else [0] * len(parts)
    for count in range(len(parts) - 1, 0, -1):
        room = budget - sum(labels[count:]) - _CLOSING_LINE
        if sum(least[:count]) <= room:
            return count, room
    return 1, budget - 2 * _CLOSING_LINE


def _fair_shares(sizes: Sequence[int], room: int) -> list[int]:
    """Return each part's budget. One that fits is given all the room, so that it comes out as it did uncut."""
    budgets = [room] * len(sizes)
    left = room
    for done, position in enumerate(sorted(range(len(sizes)), key=lambda position: sizes[position])):
        share = left // (len(sizes) - done)
        if sizes[position] > share:
            budgets[position] = share - _SEPARATOR
        left -= min(share, sizes[position])
    return budgets
