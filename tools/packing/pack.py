"""Fit a tool's draft into a budget.

Invariant: the text that `pack` returns, counted exactly as it is sent, is never over the budget.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .tokens import count_tokens

MAX_CHARACTERS = 48_000  # Claude Code moves a result of 50,000 to a file
_MOST_ITEMS = 1000


class Span(NamedTuple):
    """Source lines that a text shows."""

    path: str
    start: int
    end: int
    name: str


class Form(NamedTuple):
    """One rendering of an item. A text that opens with a line end is set off by a blank line."""

    text: str
    value: float = 1.0
    spans: tuple[Span, ...] = ()


@dataclass(eq=False)
class Item:
    forms: Sequence[Form]  # the leanest first; at most one is shown
    heading: str = ""  # a line above it, unless the item shown before has the same
    path: str = ""  # the file that it is about


Shown = Mapping[Item, Form]


def _no_ending(shown: Shown) -> Sequence[str]:
    return [""]


def _no_opening(shown: Shown) -> str:
    return ""


@dataclass
class Draft:
    head: str = ""
    items: Sequence[Item] = field(default_factory=list[Item])  # in the order of display
    # The closing lines, which must tell what was left out: several wordings, the fullest first.
    ending: Callable[[Shown], Sequence[str]] = _no_ending
    reserve: int = 0  # tokens kept free for a fuller ending
    in_order: bool = False  # stop at the first item that does not fit, so that an offset can continue the list
    complete: bool = True
    opening: Callable[[Shown], str] = _no_opening  # a line after the head that depends on what is shown
    ceiling: int = MAX_CHARACTERS  # tokens; a small question gets a small reply, whatever the budget


class Reply(NamedTuple):
    text: str
    tokens: int
    budget: int
    complete: bool
    spans: list[Span]


def pack(draft: Draft, budget: int, lacking: str = "") -> Reply:
    """Takes forms from the most valuable down, each replacing a leaner one of its item, and then counts the whole."""
    head = "\n".join(filter(None, [lacking and f"incomplete: {lacking}", draft.head]))
    room = min(budget, draft.ceiling)
    steps = [(item, item.forms[-1]) for item in draft.items if item.forms]
    # No token is shorter than a byte, so a small draft is known to fit without counting its parts.
    if len(head) + sum(len(item.heading) + len(form.text.encode(errors="replace")) + 2 for item, form in steps) > room:
        steps = _choose(draft, room - count_tokens(head[:MAX_CHARACTERS]))
    while True:
        shown = dict(steps)
        lines, heading = [head, draft.opening(shown)], ""
        for item in filter(shown.__contains__, draft.items):
            lines += item.heading * (item.heading != heading), shown[item].text
            heading = item.heading
        text = ""
        for ending in draft.ending(shown):
            text = _sendable("\n".join(filter(None, [*lines, ending])).strip("\n"))
            if len(text) <= MAX_CHARACTERS and (tokens := count_tokens(text)) <= budget:
                spans = [span for item in draft.items if item in shown for span in shown[item].spans]
                return Reply(text, tokens, budget, draft.complete and not lacking, spans)
        if not steps:
            text = _trim(text, budget)
            return Reply(text, count_tokens(text), budget, False, [])
        steps.pop()


def _choose(draft: Draft, room: int) -> list[tuple[Item, Form]]:
    offers = [(item, rank, form) for item in draft.items for rank, form in reversed(list(enumerate(item.forms)))]
    offers.sort(key=lambda offer: -offer[2].value)
    steps: list[tuple[Item, Form]] = []
    held: dict[Item, tuple[int, int, int]] = {}  # rank, tokens and characters of the form taken
    headings = {""}
    room, characters = room - min(draft.reserve, room // 5), MAX_CHARACTERS
    for item, rank, form in offers:
        old_rank, old_tokens, old_size = held.get(item, (-1, 0, 0))
        if rank <= old_rank:
            continue
        # No line is free, so a long text is refused without being counted.
        hopeless = form.text.count("\n") // 2 > room + old_tokens or len(form.text) - old_size > characters
        tokens = 0 if hopeless else count_tokens(form.text + "\n")
        extra = tokens - old_tokens + (0 if item.heading in headings else count_tokens(item.heading + "\n"))
        if not hopeless and extra <= room:
            steps.append((item, form))
            held[item] = rank, tokens, len(form.text)
            headings.add(item.heading)
            room, characters = room - extra, characters - len(form.text) + old_size
        elif (draft.in_order and rank == 0) or room < 3:
            break
    return steps


def _trim(text: str, budget: int) -> str:
    """The last resort, when not even the opening and closing lines fit."""
    notice = "… incomplete: raise the budget"
    text = text[: 8 * budget]
    while count_tokens(text + notice) > budget:
        text = text[: len(text) * 9 // 10]
    return text + notice


def _sendable(text: str) -> str:
    """A lone surrogate would break the protocol's JSON."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def listing(
    head: str, items: Sequence[Any], offset: int, note: str = "", render: Callable[[Any], Item] | None = None
) -> Draft:
    """A list that `offset` continues and `note` closes. With `render`, only what might fit is turned into items."""
    page = [render(item) if render else item for item in items[offset : offset + _MOST_ITEMS]]

    def ending(shown: Shown) -> list[str]:
        left = max(0, len(items) - offset - len(shown))
        if left and not shown:
            return [f"… {left} more: raise the budget"]
        more = f"… {left} more: offset={offset + len(shown)}" if left else ""
        return ["\n".join(filter(None, [more, note])), more] if left else [note]

    if items and not page:
        head += f"\nNothing at offset {offset}: the list has {len(items)} items."
    return Draft(head, page, ending, in_order=True)


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def echo(text: str, width: int = 80) -> str:
    """The user's words, on one short line."""
    text = " ".join(text[: 10 * width].split())
    return text if len(text) <= width else text[: width - 1] + "…"
