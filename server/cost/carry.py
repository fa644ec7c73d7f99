"""Price each tool result by the requests that carried it, and find the source that was sent twice.

Invariant: every tool is priced by one rule. A result is written to the cache by the next request and read by each
later one, until the conversation is compacted. Nothing here reads a file.
"""

import os
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ..log import MAP
from .prices import Price
from .records import EDITORS, Conversation, Line, LoggedCall, Result, Turn, is_daypack

TOOL_LIST = "daypack (tool list)"
COMMANDS = "commands"
SENT_TWICE, READ_AGAIN = "sent twice", "read again, not edited"
PriceOf = Callable[[str], Price | None]


@dataclass(frozen=True)
class Waste:
    """Waste is the part of one result that repeats lines of a file which the context already held."""

    kind: str
    path: str
    lines: int
    tokens: int  # the result's tokens, shared out by length or by line


@dataclass(frozen=True)
class Item:
    """An item is text that sat in a context. `usd` is None if a model that carried it has no price."""

    id: str
    time: datetime
    session: str
    tool: str
    tokens: int
    turns: int
    usd: float | None
    assumed: bool = False
    waste: Sequence[Waste] = ()


class _Carry(NamedTuple):
    """This says how many requests hold a text, and what one token of it costs over all of them."""

    turns: int
    usd_per_token: float | None

    def usd(self, tokens: int) -> float | None:
        return None if self.usd_per_token is None else self.usd_per_token * tokens


def measured_items(
    conversation: Conversation,
    calls: Mapping[str, LoggedCall],
    root: Path,
    tool_list: int,
    price_of: PriceOf,
    paid: Container[str],
) -> Iterator[Item]:
    """Yield an item for each tool result of a transcript, and one for daypack's tool list if that was sent.

    `paid` holds the turns not to charge: those before the report's period, or copied from a fork's parent.
    """
    turns = conversation.turns
    results = list({result.id: result for result in conversation.results}.values())
    carry_by_turn = _carry(turns, price_of, paid, until_compaction=True)
    for result, waste in zip(results, _waste(results, calls, root), strict=True):
        was_sent = result.turn < len(turns) and turns[result.turn].compactions == result.compactions
        carry = carry_by_turn[result.turn] if was_sent else _Carry(0, 0.0)
        is_ours = result.id in calls or is_daypack(result.tool)
        _, _, bare_name = result.tool.rpartition("__")
        yield Item(
            id=result.id,
            time=result.time,
            session=conversation.session,
            tool=f"daypack {bare_name}" if is_ours else _plain_name(result.tool),
            tokens=result.tokens,
            turns=carry.turns,
            usd=carry.usd(result.tokens),
            waste=waste,
        )
    has_tool_list = conversation.lists_daypack or any(result.id in calls for result in results)
    if turns and has_tool_list:
        carry = _carry(turns, price_of, paid, until_compaction=False)[0]
        yield Item(
            id=turns[0].id,
            time=turns[-1].time,
            session=conversation.session,
            tool=TOOL_LIST,
            tokens=tool_list,
            turns=carry.turns,
            usd=carry.usd(tool_list),
        )


def group_commands(calls: Sequence[LoggedCall]) -> list[LoggedCall]:
    """Give one session to all calls from the command line or a hook, each of which ran in a process of its own.

    A call is taken for a command if it is alone in its session and has no client's id.
    """
    calls_by_session = Counter(call.session for call in calls)

    def is_command(call: LoggedCall) -> bool:
        return call.tool == MAP or (not call.tool_use_id and calls_by_session[call.session] == 1)

    return [replace(call, session=COMMANDS) if is_command(call) else call for call in calls]


def assumed_items(calls: Sequence[LoggedCall], turns: int, tool_list: int, price: Price) -> Iterator[Item]:
    """Yield items for calls that have no transcript, as if `turns` requests carried each reply and tool list."""

    def assume(call: LoggedCall, tool: str, tokens: int, waste: Sequence[Waste] = ()) -> Item:
        return Item(
            id="",
            time=call.time,
            session=call.session,
            tool=tool,
            tokens=tokens,
            turns=turns,
            usd=price.carried(tokens, turns),
            assumed=True,
            waste=waste,
        )

    shown_by_session: dict[str, set[Line]] = {}
    for call in calls:
        if call.session == COMMANDS:  # which have no tool list, and may each belong to another conversation
            yield assume(call, f"daypack {call.tool}", call.tokens)
            continue
        if call.session not in shown_by_session:
            yield assume(call, TOOL_LIST, tool_list)
        lines = _pack_lines(call)
        shown = shown_by_session.setdefault(call.session, set())
        waste = _shares(lines, call.tokens, dict.fromkeys(lines.keys() & shown, SENT_TWICE))
        shown.update(lines)
        yield assume(call, f"daypack {call.tool}", call.tokens, waste)


def _carry(turns: Sequence[Turn], price_of: PriceOf, paid: Container[str], until_compaction: bool) -> list[_Carry]:
    """Return, for each turn, the cost of carrying text that is first sent in that turn."""
    carries: list[_Carry] = []
    count = 0
    later_reads: float | None = 0.0  # what the later turns pay to read one token; None if one has no price
    compactions = None
    for turn in reversed(turns):
        if until_compaction and turn.compactions != compactions:
            count, later_reads = 0, 0.0
            compactions = turn.compactions
        if turn.id in paid:
            carries.append(_Carry(count, later_reads))
            continue
        count += 1
        price = price_of(turn.model)
        if price is None or later_reads is None:
            later_reads = None
            carries.append(_Carry(count, None))
        else:
            write, read = price.rates(turn.usage)
            carries.append(_Carry(count, write + later_reads))
            later_reads += read
    carries.reverse()
    return carries


def _waste(results: Sequence[Result], calls: Mapping[str, LoggedCall], root: Path) -> Iterator[list[Waste]]:
    """Yield, for each result, the lines that its context already held. An edit or a compaction makes them new again."""
    paths = [result.path and _relative(result.path, root) for result in results]
    last_edit = {paths[at]: at for at, result in enumerate(results) if result.tool in EDITORS}
    held: dict[str, dict[int, bool]] = {}  # for each file's lines: whether a pack brought them
    for at, (result, path) in enumerate(zip(results, paths, strict=True)):
        if at > 0 and result.compactions != results[at - 1].compactions:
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


def _pack_lines(call: LoggedCall) -> dict[Line, int]:
    """Return the source lines that a reply showed. Each gets the size 1, since the log has no lengths."""
    return {(path, number): 1 for path, start, end in call.spans for number in range(start, end + 1)}


def _shares(sizes: Mapping[Line, int], tokens: int, wasted: Mapping[Line, str]) -> list[Waste]:
    """Group the wasted lines by kind and file, and give each group its share of the result's tokens by size."""
    groups: dict[tuple[str, str], list[int]] = {}
    for (path, number), kind in wasted.items():
        groups.setdefault((kind, path), []).append(sizes[path, number])
    whole = sum(sizes.values())
    return [
        Waste(kind, path, lines=len(group), tokens=round(tokens * sum(group) / whole))
        for (kind, path), group in sorted(groups.items())
    ]


def _relative(path: str, root: Path) -> str:
    file = Path(os.path.normpath(root / path))
    return (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()


def _plain_name(tool: str) -> str:
    """Turn `mcp__server__tool` into `server tool`, and leave other names as they are."""
    return tool.removeprefix("mcp__").replace("__", " ", 1) if tool.startswith("mcp__") else tool
