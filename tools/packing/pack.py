"""Fit a tool's draft into a budget.

Invariant: the text that `pack` returns, counted exactly as it is sent, is never over the budget.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .tokens import count_tokens, counter_for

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
    """One thing that a reply may show, in any one of its forms."""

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
    """All that a tool would like to say, before it is fitted into the budget."""

    head: str = ""
    items: Sequence[Item] = field(default_factory=list[Item])  # in the order of display
    # The closing lines, which must tell what was left out: several wordings, the fullest first.
    ending: Callable[[Shown], Sequence[str]] = _no_ending
    reserve: int = 0  # tokens kept free for a fuller ending
    in_order: bool = False  # stop at the first item that does not fit, so that an offset can continue the list
    complete: bool = True
    opening: Callable[[Shown], str] = _no_opening  # a line after the head that depends on what is shown
    # The most tokens, whatever the budget, so that a small question gets a small reply. No reply reaches the default.
    ceiling: int = MAX_CHARACTERS


class Reply(NamedTuple):
    text: str
    tokens: int
    budget: int
    complete: bool
    spans: list[Span]

    def as_json(self) -> dict[str, Any]:
        """Return the fields as plain values, in the shape that `--json` prints."""
        return self._asdict() | {"spans": [span._asdict() for span in self.spans]}


class _Choice(NamedTuple):
    """The form of an item that is to be shown, with its size."""

    rank: int  # its position among the item's forms
    tokens: int
    characters: int


_NOT_CHOSEN = _Choice(rank=-1, tokens=0, characters=0)


def pack(draft: Draft, budget: int, lacking: str = "") -> Reply:
    """Return the most valuable part of a draft that fits the budget. `lacking` says why the reply is incomplete."""
    head = join_lines(f"incomplete: {lacking}" if lacking else "", draft.head)
    room = min(budget, draft.ceiling)
    steps = [(item, item.forms[-1]) for item in draft.items if item.forms]
    # No token is shorter than a byte, so a small draft is known to fit without counting its parts.
    if len(head) + sum(len(item.heading) + len(form.text.encode(errors="replace")) + 2 for item, form in steps) > room:
        steps = _choose(draft, head, room)
    # Token counts do not add up exactly, so the final text is counted, and the last steps are undone until it fits.
    while True:
        shown = dict(steps)
        body = join_lines(head, draft.opening(shown), *_item_lines(draft, shown))
        text = ""
        for ending in draft.ending(shown):
            text = _sendable(join_lines(body, ending).strip("\n"))
            if len(text) <= MAX_CHARACTERS and (tokens := count_tokens(text)) <= budget:
                spans = [span for item in draft.items if item in shown for span in shown[item].spans]
                return Reply(text, tokens, budget, draft.complete and not lacking, spans)
        if not steps:
            text = _trim(text, budget)
            return Reply(text, count_tokens(text), budget, complete=False, spans=[])
        steps.pop()


def _item_lines(draft: Draft, shown: Shown) -> Iterator[str]:
    """Yield the texts of the shown items in the order of display, with each heading where it changes."""
    heading = ""
    for item in draft.items:
        if item in shown:
            if item.heading != heading:
                heading = item.heading
                yield heading
            yield shown[item].text


def _choose(draft: Draft, head: str, room: int) -> list[tuple[Item, Form]]:
    """Take forms from the most valuable down while they fit. A later step replaces a leaner form of the same item."""
    offers = [(form, item, rank) for item in draft.items for rank, form in reversed(list(enumerate(item.forms)))]
    offers.sort(key=lambda offer: -offer[0].value)
    steps: list[tuple[Item, Form]] = []
    chosen: dict[Item, _Choice] = {}
    headings = {""}
    texts = dict.fromkeys([head, *(item.heading for item in draft.items), *(form.text for form, _, _ in offers)])
    count = counter_for("\n".join(texts).encode(errors="replace").decode() + "\n")
    room -= count(head[:MAX_CHARACTERS])
    room -= min(draft.reserve, room // 5)
    characters_left = MAX_CHARACTERS
    for form, item, rank in offers:
        earlier = chosen.get(item, _NOT_CHOSEN)
        if rank <= earlier.rank:
            continue
        more_characters = len(form.text) - earlier.characters
        # No line is free, so a long text is refused without being counted.
        too_long = form.text.count("\n") // 2 > room + earlier.tokens or more_characters > characters_left
        tokens = 0 if too_long else count(form.text + "\n")
        more_tokens = tokens - earlier.tokens + (0 if item.heading in headings else count(item.heading + "\n"))
        if not too_long and more_tokens <= room:
            steps.append((item, form))
            chosen[item] = _Choice(rank, tokens, len(form.text))
            headings.add(item.heading)
            room -= more_tokens
            characters_left -= more_characters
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
        return [join_lines(more, note), more] if left else [note]

    if items and not page:
        head += f"\nNothing at offset {offset}: the list has {len(items)} items."
    return Draft(head, page, ending, in_order=True)


def join_lines(*texts: str) -> str:
    """Join the texts that are not empty, each on a line of its own."""
    return "\n".join(text for text in texts if text)


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def echo(text: str, width: int = 80) -> str:
    """The user's words, on one short line."""
    text = " ".join(text[: 10 * width].split())
    return text if len(text) <= width else text[: width - 1] + "…"
