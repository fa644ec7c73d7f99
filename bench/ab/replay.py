"""`daypack bench replay` simulates the bill for answering questions with each tool. No model is called.

A scripted agent finds a question's facts in one of two ways, and never opens a wrong file. Given a tool, it calls that
once, then looks in the same way for what the reply lacks. Every call is a turn, which reads the whole context again.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import click

from ...server.commands.cost import prices_option
from ...server.cost.document import dollars
from ...server.cost.prices import DEFAULT_MODEL, MILLION, Price, load_prices
from ...server.cost.report import tool_list_tokens
from ...tools.packing.tokens import count_tokens
from ..checkouts import Snapshot, find_clone
from ..options import FILE, read_tasks, repos_option, tool_option, work_option
from ..records import Case, Record, load, run
from ..retrieval.tasks import WALKTHROUGHS, parse_case
from ..stats import table

OUTPUT_PER_CALL = 100
READ_LINES = 2000  # where Claude Code's Read stops
# The tool list and instructions of CodeGraph 1.6.1, in o200k tokens. daypack's own are counted at each run.
TOOL_LISTS = {"codegraph": 1923}
LATER_TURNS = (0, 20, 100)


@dataclass(frozen=True)
class Script:
    """A script holds the size of each call's result, and of the tool list that stands in every request."""

    results: Sequence[float]
    tool_list: int = 0

    def usd(self, price: Price, context: int, later: int) -> float:
        """Return the cost up to the answer and for `later` turns after it, without what every script pays alike."""
        calls = len(self.results)
        held = sum(price.carried(size + OUTPUT_PER_CALL, calls - at + later) for at, size in enumerate(self.results))
        turns = calls * (context * price.cache_read + OUTPUT_PER_CALL * price.output) / MILLION
        return held + turns + price.carried(self.tool_list, calls + 1 + later)


@dataclass(frozen=True)
class Search:
    """A search records what it took to find a question's facts with a shell.

    Each method is one way to search. It takes the file of each missing fact, and returns the sizes of its results.
    """

    calls: int
    tokens: int
    facts: int
    file_tokens: Mapping[str, int]

    def ranged_reads(self, missing: Sequence[str]) -> list[float]:
        """Make the share of the recorded calls that the missing facts are of all facts."""
        return [self.tokens / self.calls] * math.ceil(self.calls * len(missing) / self.facts)

    def whole_files(self, missing: Sequence[str]) -> list[float]:
        """Make one search and, unless one call was enough on record, read each file whole."""
        if not missing:
            return []
        reads = [self.file_tokens[path] for path in dict.fromkeys(missing)] if self.calls > 1 else []
        return [self.tokens / self.calls, *reads]


Way = Callable[[Search, Sequence[str]], list[float]]
WAYS: dict[str, Way] = {"ranged reads": Search.ranged_reads, "whole files": Search.whole_files}


class ReplayQuestion(NamedTuple):
    case: Case
    kind: str
    facts: Mapping[str, str]  # each fact's file
    search: Search


def break_even(saving_at_once: float, saving_a_turn_later: float) -> str:
    """Say for how many later turns a tool is cheaper. The saving is linear in them, so two points are enough."""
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
    """Simulate each tool's bill beside scripted searches, and the turn at which it breaks even."""
    prices = load_prices(prices_file)
    price = prices.require(model)
    folder = work / "records" / WALKTHROUGHS.name
    questions = read_tasks(tasks, partial(_question, repos))
    records: dict[str, dict[str, Record]] = {}
    for tool in tools:
        run([question.case for question in questions], tool, work, folder)
        records[tool] = load(folder, tool)

    def script(question: ReplayQuestion, way: Way, tool: str) -> Script:
        if tool == "none":
            return Script(way(question.search, list(question.facts.values())))
        record = records[tool][question.case.key(tool)]
        missing = [path for label, path in question.facts.items() if label in record.missed]
        return Script([record.tokens, *way(question.search, missing)], TOOL_LISTS.get(tool) or tool_list_tokens())

    def usd(scripts: Sequence[Script], later: int) -> float:
        return fmean(each.usd(price, context, later) for each in scripts)

    rows: list[list[str]] = []
    for kind, way in product(["all", *sorted({question.kind for question in questions})], WAYS):
        chosen = [question for question in questions if kind in ("all", question.kind)]
        arms = {tool: [script(question, WAYS[way], tool) for question in chosen] for tool in ("none", *tools)}
        for tool, scripts in arms.items():
            saving_at_once = usd(arms["none"], 0) - usd(scripts, 0)
            saving_a_turn_later = usd(arms["none"], 1) - usd(scripts, 1)
            verdict = "" if tool == "none" else break_even(saving_at_once, saving_a_turn_later)
            calls = fmean(len(each.results) for each in scripts)
            tokens = fmean(sum(each.results) for each in scripts)
            costs = [dollars(usd(scripts, later)) for later in LATER_TURNS]
            rows.append([f"{kind} ({len(chosen)})", way, tool, f"{calls:.1f}", f"{tokens:,.0f}", *costs, verdict])
    header = [
        "questions",
        "search",
        "tool",
        "calls",
        "tokens",
        *(f"{n} later turns" for n in LATER_TURNS),
        "break-even",
    ]
    click.echo(f"SIMULATION, with no model: {model} at the prices of {prices.date}, {context:,} tokens of context.\n")
    click.echo(table(header, rows))


def _question(repos: Path, row: Mapping[str, Any]) -> ReplayQuestion:
    case = parse_case(WALKTHROUGHS, repos, row)
    facts = {f"{fact['path']}: {fact['line']}": fact["path"] for fact in row["facts"]}  # as a record names a miss
    snapshot = Snapshot(find_clone(repos, row["repo"]), row["rev"])
    sizes: dict[str, int] = {}
    for path in facts.values():
        lines = snapshot.text(path).split("\n")[:READ_LINES]
        sizes[path] = count_tokens("\n".join(f"{number}\t{line}" for number, line in enumerate(lines, 1)))
    search = Search(
        calls=max(1, int(row["rg_calls"])), tokens=int(row["rg_tokens"]), facts=len(facts), file_tokens=sizes
    )
    return ReplayQuestion(case, str(row["kind"]), facts, search)
