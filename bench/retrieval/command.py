"""`daypack bench fixes|questions|issues|walkthroughs`: run the chosen tools, then report on all that have records."""

import json
import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from ...indexer.errors import DaypackError
from ...indexer.git import locate
from ..adapters import ADAPTERS
from ..chart import draw_curves
from ..options import FILE, FOLDER, only_option, read_tasks, repos_option, tool_option, work_option
from ..peers import PEERS
from ..records import Case, run
from ..report import gather, misses, report
from ..stats import table
from .mine import mine_fixes
from .scoring import BUDGETS
from .tasks import FIXES, ISSUES, QUESTIONS, WALKTHROUGHS, Benchmark, parse_case

_OPTIONS = (
    repos_option,
    work_option,
    tool_option(["daypack", "bm25", *PEERS], "daypack", "bm25"),
    only_option,
    click.option("--chart", is_flag=True, help="Also ask at budgets from 250 to 8,000, and draw the chart."),
)


def _command(function: Callable[..., None]) -> click.Command:
    for option in reversed(_OPTIONS):
        function = option(function)
    return click.command()(function)


@_command
@click.argument("tasks", type=FILE, required=False)
@click.option("--mine", type=FOLDER, is_flag=False, flag_value=".", help="Make the tasks from this clone's history.")
def fixes(tasks: Path | None, mine: Path | None, **options: Any) -> None:
    """From a fix's subject line, show the lines that it changed."""
    if mine and not tasks:
        clone, _ = locate(mine) or (mine, None)
        rows = mine_fixes(clone)
        tasks = Path(options["work"], "mined", f"{clone.name}.jsonl")
        tasks.parent.mkdir(parents=True, exist_ok=True)
        tasks.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="ascii")
        click.echo(f"Mined {len(rows)} fixes into {tasks}", err=True)
        options["repos"] = clone.parent
    elif mine or not tasks:
        raise click.UsageError("Give either a task file or --mine.")
    _benchmark(FIXES, tasks, **options)


@_command
@click.argument("tasks", type=FILE)
def questions(tasks: Path, **options: Any) -> None:
    """From a question, name the files that answer it."""
    _benchmark(QUESTIONS, tasks, **options)


@_command
@click.argument("tasks", type=FILE)
def issues(tasks: Path, **options: Any) -> None:
    """From a bug report, show the lines that its fix changed."""
    _benchmark(ISSUES, tasks, **options)


@_command
@click.argument("tasks", type=FILE)
def walkthroughs(tasks: Path, **options: Any) -> None:
    """From "how does X work", show the lines that the answer needs."""
    _benchmark(WALKTHROUGHS, tasks, **options)


def _benchmark(
    benchmark: Benchmark, tasks: Path, repos: Path, work: Path, tools: Sequence[str], only: str, chart: bool
) -> None:
    """Run the tools on the tasks, write the report, and print its totals."""
    all_cases = read_tasks(tasks, partial(parse_case, benchmark, repos))
    cases = [case for case in all_cases if only in case.id or only in case.repo]
    if not cases:
        raise DaypackError(f"No task has {only!r} in its id or repository. Change --only.")
    folder = work / "records" / benchmark.name
    cases_by_budget: dict[int, list[Case]] = {}
    if chart:
        for budget in BUDGETS:
            cases_by_budget[budget] = [replace(case, request=replace(case.request, budget=budget)) for case in cases]
    for tool in tools:
        run([*cases, *(case for group in cases_by_budget.values() for case in group)], tool, work, folder)
    results = gather(cases, folder)
    parts = [report(benchmark.name, results, benchmark.measures)]
    if chart:
        parts.append(_chart(benchmark, cases_by_budget, folder))
    missed = misses(cases, results[tools[0]])
    (folder / "report.md").write_text("\n\n".join([*parts, missed]) + "\n", encoding="utf-8")
    if len(cases) == 1:
        parts += [missed, results[tools[0]][0].text]
    click.echo("\n\n".join([*parts, f"The report with the misses, and every reply: {folder}"]))


def _chart(benchmark: Benchmark, cases_by_budget: dict[int, list[Case]], folder: Path) -> str:
    """Draw the chart, and return its points as a table."""
    points: dict[str, dict[int, tuple[float, float]]] = {tool: {} for tool in ADAPTERS}
    for budget, cases in cases_by_budget.items():
        for tool, records in gather(cases, folder).items():
            tokens, found = zip(*(record.cuts[str(budget)] for record in records), strict=True)
            points[tool][budget] = statistics.fmean(tokens), statistics.fmean(found)
    curves = {tool: [*curve.values()] for tool, curve in points.items() if curve}
    draw_curves(curves, benchmark.name, benchmark.found, folder / "chart.png")
    rows: list[list[str]] = []
    for tool in curves:
        cells = {budget: f"{found:.3f} at {tokens:,.0f}" for budget, (tokens, found) in points[tool].items()}
        rows.append([tool, *(cells.get(budget, "") for budget in cases_by_budget)])
    return table([f"{benchmark.found} at mean tokens", *(f"budget {budget:,}" for budget in cases_by_budget)], rows)
