"""Join the log to the transcripts, and total it by tool and by session."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from ...tools.packing.tokens import count_tokens
from ..log import log_path
from ..schema import INSTRUCTIONS, TOOLS
from .carry import TOOL_LIST, Item, assumed_items, group_commands, measured_items
from .prices import DEFAULT_MODEL, Price, Prices
from .records import Turn, find_conversations, read_log

ALL_TIME = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Total:
    """This totals one tool's results. `carried_tokens` is each result's size times the requests that held it."""

    name: str
    calls: int
    tokens: int
    carried_tokens: int
    usd: float | None


@dataclass(frozen=True)
class SessionTotal:
    id: str
    time: str
    turns: int | None  # None, like `billed_usd`, where there is no transcript
    billed_usd: float | None
    tools: list[Total]


@dataclass(frozen=True)
class WasteTotal:
    kind: str
    tool: str
    path: str
    lines: int
    tokens: int
    usd: float | None


@dataclass(frozen=True)
class Report:
    """The report is what `daypack cost --json` prints. `calls` and `tokens` count the log's rows alone."""

    root: str
    calls: int
    tokens: int
    joined: int
    daypack_usd: float | None
    billed_usd: float | None
    tools: list[Total]
    sessions: list[SessionTotal]
    waste: list[WasteTotal]
    assumed_turns: int
    assumed_model: str
    prices_dated: str
    unpriced_models: list[str]
    skipped_rows: dict[str, int]


def build_report(
    root: Path, prices: Prices, tool_list: int, *, model: str | None, turns: int, since: datetime, session: str
) -> Report:
    """Price the calls for `root` from `since` on, in the sessions whose id starts with `session`.

    `tool_list` is the size of daypack's tool list. A call with no transcript is taken to be carried `turns` times.
    """
    assumed_price = prices.require(model or DEFAULT_MODEL)

    def price_of(name: str) -> Price | None:
        return prices.find(model or name)

    skipped_in_log, skipped_in_transcripts = Counter[str](), Counter[str]()
    calls = group_commands(read_log(log_path(), root, skipped_in_log))
    by_id = {call.tool_use_id: call for call in calls if call.tool_use_id}
    measured: dict[str, Item] = {}
    paid: dict[str, tuple[str, Turn]] = {}
    for conversation in find_conversations(root, by_id, since, skipped_in_transcripts):
        not_charged = {turn.id for turn in conversation.turns if turn.id in paid or turn.time < since}
        for item in measured_items(conversation, by_id, root, tool_list, price_of, not_charged):
            if first := measured.get(item.id):  # a fork goes on carrying its parent's results
                item = replace(first, turns=first.turns + item.turns, usd=add([first.usd, item.usd]))
            measured[item.id] = item
        for turn in conversation.turns:
            paid.setdefault(turn.id, (conversation.session, turn))

    def wanted(time: datetime, name: str) -> bool:
        return time >= since and name.startswith(session)

    unjoined = [call for call in calls if call.tool_use_id not in measured and wanted(call.time, call.session)]
    items = [item for item in measured.values() if wanted(item.time, item.session)]
    joined = [by_id[item.id] for item in items if item.id in by_id]
    items += assumed_items(unjoined, turns, tool_list, assumed_price)
    requests = [(name, turn) for name, turn in paid.values() if wanted(turn.time, name)]
    sessions = _sessions(items, requests, price_of)
    tools = _by_tool(items)
    return Report(
        root=str(root),
        calls=len(joined) + len(unjoined),
        tokens=sum(call.tokens for call in joined + unjoined),
        joined=len(joined),
        daypack_usd=add(total.usd for total in tools if is_ours(total)),
        billed_usd=add(each.billed_usd for each in sessions if each.turns) if requests else None,
        tools=tools,
        sessions=sessions,
        waste=_waste(items),
        assumed_turns=turns,
        assumed_model=model or DEFAULT_MODEL,
        prices_dated=prices.date,
        unpriced_models=sorted({turn.model for _, turn in requests if price_of(turn.model) is None}),
        skipped_rows={
            "log": skipped_in_log.total(),
            "transcripts_torn": skipped_in_transcripts["torn"],
            "transcripts_other": skipped_in_transcripts["unknown"],
        },
    )


def tool_list_tokens() -> int:
    """Count what daypack adds to every request: its instructions, and each tool as Claude Code passes it on."""
    tools = [
        {"name": f"mcp__daypack__{name}", "description": tool.description, "input_schema": tool.input_schema}
        for name, tool in TOOLS.items()
    ]
    return count_tokens(INSTRUCTIONS) + count_tokens(json.dumps(tools, ensure_ascii=False, separators=(",", ":")))


def is_ours(total: Total) -> bool:
    return total.name.startswith("daypack ")


def add(amounts: Iterable[float | None]) -> float | None:
    """Return the sum of the amounts, or None if any of them is unknown."""
    listed = list(amounts)
    return None if None in listed else sum(amount or 0.0 for amount in listed)


def _by_tool(items: Iterable[Item]) -> list[Total]:
    groups = defaultdict[str, list[Item]](list)
    for item in items:
        groups[item.tool].append(item)
    totals = [
        Total(
            name,
            calls=0 if name == TOOL_LIST else len(group),
            tokens=sum(item.tokens for item in group),
            carried_tokens=sum(item.tokens * item.turns for item in group),
            usd=add(item.usd for item in group),
        )
        for name, group in groups.items()
    ]
    return sorted(totals, key=lambda total: (-(total.usd or 0), -total.carried_tokens, total.name))


def _sessions(
    items: Sequence[Item], requests: Sequence[tuple[str, Turn]], price_of: Callable[[str], Price | None]
) -> list[SessionTotal]:
    items_of, turns_of = defaultdict[str, list[Item]](list), defaultdict[str, list[Turn]](list)
    for item in items:
        items_of[item.session].append(item)
    for name, turn in requests:
        turns_of[name].append(turn)
    sessions: list[SessionTotal] = []
    for name in items_of.keys() | turns_of.keys():
        start = min(event.time for event in (*items_of[name], *turns_of[name])).isoformat(timespec="seconds")
        bills = [price.bill(turn.usage) if (price := price_of(turn.model)) else None for turn in turns_of[name]]
        billed_usd = add(bills) if bills else None
        tools = _by_tool(items_of[name])
        sessions.append(SessionTotal(id=name, time=start, turns=len(bills) or None, billed_usd=billed_usd, tools=tools))
    return sorted(sessions, key=lambda each: (each.time, each.id), reverse=True)


def _waste(items: Iterable[Item]) -> list[WasteTotal]:
    totals: dict[tuple[str, str, str], WasteTotal] = {}
    for item in items:
        for part in item.waste:
            key = part.kind, item.tool, part.path
            old = totals.get(key, WasteTotal(*key, lines=0, tokens=0, usd=0.0))
            usd = item.usd * part.tokens / item.tokens if item.usd else item.usd
            totals[key] = replace(
                old, lines=old.lines + part.lines, tokens=old.tokens + part.tokens, usd=add([old.usd, usd])
            )
    return sorted(totals.values(), key=lambda total: (-(total.usd or 0), -total.tokens, total.path))
