"""Price each tool result by the requests that carried it, and find the source that was sent twice.

Invariant: every tool is priced by one rule. A result is written to the cache by the next request and read by each
later one, until the conversation is compacted. Nothing here reads a file.
"""

import os
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from .prices import Price
from .records import EDITORS, Call, Conversation, Line, Result, Turn, is_daypack

TOOL_LIST = "daypack (tool list)"
SENT_TWICE, READ_AGAIN = "sent twice", "read again, not edited"
PriceOf = Callable[[str], Price | None]


@dataclass(frozen=True)
class Waste:
    kind: str
    path: str
    lines: int
    tokens: int  # the result's tokens, shared out by length or by line


@dataclass(frozen=True)
class Item:
    """Text that sat in a context. `usd` is None if a model that carried it has no price."""

    id: str
    time: datetime
    session: str
    tool: str
    tokens: int
    turns: int
    usd: float | None
    assumed: bool = False
    waste: Sequence[Waste] = ()


def measured_items(
    conversation: Conversation,
    calls: Mapping[str, Call],
    root: Path,
    tool_list: int,
    price_of: PriceOf,
    paid: Container[str],
) -> Iterator[Item]:
    """`paid` holds the turns not to charge: those before the report's period, or copied from a fork's parent."""
    turns, session = conversation.turns, conversation.session
    results = list({result.id: result for result in conversation.results}.values())
    carry = _carry(turns, price_of, paid, until_compaction=True)
    for result, waste in zip(results, _waste(results, calls, root), strict=True):
        sent = result.turn < len(turns) and turns[result.turn].stretch == result.stretch
        count, rate = carry[result.turn] if sent else (0, 0.0)
        ours = result.id in calls or is_daypack(result.tool)
        tool = f"daypack {result.tool.rpartition('__')[2]}" if ours else _plain_name(result.tool)
        usd = None if rate is None else rate * result.tokens
        yield Item(result.id, result.time, session, tool, result.tokens, count, usd, waste=waste)
    if turns and (conversation.lists_daypack or any(result.id in calls for result in results)):
        count, rate = _carry(turns, price_of, paid, until_compaction=False)[0]
        usd = None if rate is None else rate * tool_list
        yield Item(turns[0].id, turns[-1].time, session, TOOL_LIST, tool_list, count, usd)


def assumed_items(calls: Sequence[Call], turns: int, tool_list: int, price: Price) -> Iterator[Item]:
    """For calls with no transcript: `turns` requests carry each reply, and each session's tool list."""
    shown: dict[str, set[Line]] = {}
    sizes = Counter(call.session for call in calls)
    for call in calls:
        # A lone call with no client's id is taken for a command, which has no tool list.
        if call.session not in shown and (call.tool_use_id or sizes[call.session] > 1):
            yield Item("", call.time, call.session, TOOL_LIST, tool_list, turns, price.carried(tool_list, turns), True)
        lines, before = _pack_lines(call), shown.setdefault(call.session, set())
        waste = _shares(lines, call.tokens, dict.fromkeys(lines.keys() & before, SENT_TWICE))
        before.update(lines)
        usd = price.carried(call.tokens, turns)
        yield Item("", call.time, call.session, f"daypack {call.tool}", call.tokens, turns, usd, True, waste)


def _carry(
    turns: Sequence[Turn], price_of: PriceOf, paid: Container[str], until_compaction: bool
) -> list[tuple[int, float | None]]:
    """For text first sent in each turn: how many requests hold it, and what one token of it costs."""
    carry: list[tuple[int, float | None]] = []
    count, reads, stretch = 0, 0.0, None
    for turn in reversed(turns):
        if until_compaction and turn.stretch != stretch:
            count, reads, stretch = 0, 0.0, turn.stretch
        count += turn.id not in paid
        if turn.id in paid:
            carry.append((count, reads))
        elif (price := price_of(turn.model)) is None or reads is None:
            reads = None
            carry.append((count, None))
        else:
            write, read = price.rates(turn.usage)
            carry.append((count, write + reads))
            reads += read
    return carry[::-1]


def _waste(results: Sequence[Result], calls: Mapping[str, Call], root: Path) -> Iterator[list[Waste]]:
    """For each result, the lines that its context already held. An edit or a compaction makes them new again."""
    paths = [result.path and _relative(result.path, root) for result in results]
    last_edit = {paths[at]: at for at, result in enumerate(results) if result.tool in EDITORS}
    held: dict[str, dict[int, bool]] = {}  # for each file's lines: whether a pack brought them
    for at, (result, path) in enumerate(zip(results, paths, strict=True)):
        if at and result.stretch != results[at - 1].stretch:
            held.clear()
        if path and result.tool in EDITORS:
            held.pop(path, None)
        call = calls.get(result.id)
        lines = _pack_lines(call) if call else {(path, line): size for line, size in result.lines.items() if path}
        wasted: dict[Line, str] = {}
        for file, number in lines:
            from_pack = held.setdefault(file, {}).get(number)
            if from_pack and not call:
                # Some models must read a file before they may edit it, so such a read is no waste.
                if last_edit.get(file, -1) < at:
                    wasted[file, number] = READ_AGAIN
            elif from_pack is not None:
                wasted[file, number] = SENT_TWICE
            held[file][number] = call is not None
        yield _shares(lines, result.tokens, wasted)


def _pack_lines(call: Call) -> dict[Line, int]:
    return {(path, number): 1 for path, start, end in call.spans for number in range(start, end + 1)}


def _shares(sizes: Mapping[Line, int], tokens: int, wasted: Mapping[Line, str]) -> list[Waste]:
    lines, size, whole = Counter[tuple[str, str]](), Counter[tuple[str, str]](), sum(sizes.values())
    for line, kind in wasted.items():
        lines[kind, line[0]] += 1
        size[kind, line[0]] += sizes[line]
    return [Waste(*key, lines[key], round(tokens * size[key] / whole)) for key in sorted(lines)]


def _relative(path: str, root: Path) -> str:
    file = Path(os.path.normpath(root / path))
    return (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()


def _plain_name(tool: str) -> str:
    return tool.removeprefix("mcp__").replace("__", " ", 1) if tool.startswith("mcp__") else tool
