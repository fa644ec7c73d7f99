"""`daypack bench replay`: a simulation of the bill for answering questions with each tool. No model is called.

The scripted agent makes one call. If the reply lacks a share of the facts, it then makes that share of the recorded
search. Without a tool it makes the whole search. Every call is a turn, which reads the whole context again.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from ...server.commands.cost import prices_option
from ...server.cost.document import dollars
from ...server.cost.prices import DEFAULT_MODEL, MILLION, Price, load_prices
from ...server.cost.report import tool_list_tokens
from ..options import FILE, read_tasks, repos_option, tool_option, work_option
from ..records import Case, load, run
from ..retrieval.tasks import WALKTHROUGHS, parse_case
from ..stats import table

OUTPUT_PER_CALL = 100
# The tool list and instructions of CodeGraph 1.6.1, in o200k tokens. daypack's own are counted at each run.
TOOL_LISTS = {"codegraph": 1923}
LATER_TURNS = (0, 20, 100)


@dataclass(frozen=True)
class Script:
    """The size of each call's result, and of the tool list that stands in every request."""

    results: Sequence[float]
    tool_list: int = 0

    def usd(self, price: Price, context: int, later: int) -> float:
        """Up to the answer, and for `later` turns after it. Leaves out what every script pays alike."""
        calls = len(self.results)
        held = sum(price.carried(size + OUTPUT_PER_CALL, calls - at + later) for at, size in enumerate(self.results))
        turns = calls * (context * price.cache_read + OUTPUT_PER_CALL * price.output) / MILLION
        return held + turns + price.carried(self.tool_list, calls + 1 + later)


def with_tool(reply: int, shown: float, search: Script, tool_list: int) -> Script:
    calls = math.ceil(round((1 - shown) * len(search.results), 9))
    return Script([reply, *search.results[:calls]], tool_list)


def break_even(saving_at_once: float, saving_a_turn_later: float) -> str:
    """The saving is linear in the later turns, so two points say where it changes sign."""
    slope = saving_a_turn_later - saving_at_once
    if saving_at_once >= 0:
        return "always cheaper" if slope >= 0 else f"cheaper for {math.floor(saving_at_once / -slope):,} turns"
    return "never cheaper" if slope <= 0 else f"cheaper after {math.ceil(-saving_at_once / slope):,} turns"


@click.command()
@click.argument("tasks", type=FILE)
@tool_option(["daypack", *TOOL_LISTS], "daypack")
@click.option("--model", default=DEFAULT_MODEL, show_default=True, help="Whose prices to use.")
@click.option("--context", type=click.IntRange(0), default=20_000, show_default=True, help="Tokens already cached.")
@prices_option
@repos_option
@work_option
def replay(
    tasks: Path, tools: Sequence[str], model: str, context: int, prices_file: Path | None, repos: Path, work: Path
) -> None:
    """Simulate each tool's bill beside a recorded search, and the turn at which it breaks even."""

    def parse(row: Mapping[str, Any]) -> tuple[Case, str, Script]:
        calls = max(1, int(row["rg_calls"]))
        return parse_case(WALKTHROUGHS, repos, row), str(row["kind"]), Script([row["rg_tokens"] / calls] * calls)

    prices = load_prices(prices_file)
    price, folder = prices.require(model), work / "records" / WALKTHROUGHS.name
    cases, kinds, searches = zip(*read_tasks(tasks, parse), strict=True)
    scripts: dict[str, Sequence[Script]] = {"search and read": searches}
    for tool in tools:
        run(cases, tool, work, folder)
        records, tool_list = load(folder, tool), TOOL_LISTS.get(tool) or tool_list_tokens()
        scripts[tool] = [
            with_tool(record.tokens, record.scores["lines shown"], search, tool_list)
            for case, search in zip(cases, searches, strict=True)
            for record in [records[case.key(tool)]]
        ]

    def mean_usd(chosen: Sequence[Script], later: int) -> float:
        return fmean(script.usd(price, context, later) for script in chosen)

    rows: list[list[str]] = []
    for kind in "all", *sorted(set(kinds)):
        baseline: list[Script] = []
        for name, listed in scripts.items():
            chosen = [script for script, its in zip(listed, kinds, strict=True) if kind in ("all", its)]
            verdict = break_even(*(mean_usd(baseline, n) - mean_usd(chosen, n) for n in (0, 1))) if baseline else ""
            sizes = f"{fmean(len(s.results) for s in chosen):.1f}", f"{fmean(sum(s.results) for s in chosen):,.0f}"
            costs = (dollars(mean_usd(chosen, later)) for later in LATER_TURNS)
            rows.append([f"{kind} ({len(chosen)})", name, *sizes, *costs, verdict])
            baseline = baseline or chosen
    header = ["questions", "tool", "calls", "tokens", *(f"{later} later turns" for later in LATER_TURNS), "break-even"]
    click.echo(f"SIMULATION, with no model: {model} at the prices of {prices.date}, {context:,} tokens of context.\n")
    click.echo(table(header, rows))
