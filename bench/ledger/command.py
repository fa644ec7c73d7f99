"""Ask a real server for every active task's pack, have the oracle judge it, and time the calls."""

import importlib.util
import random
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from ...indexer.errors import DaypackError
from ...tools.packing.tokens import count_tokens
from ..chart import draw_curves
from ..checkouts import checkout, copy_tree
from ..options import FILE, read_tasks, repos_option, work_option
from ..peers import environment, locate, run_peer
from ..records import Case, Record
from ..retrieval.tasks import FIXES, parse_case
from ..stats import percentile, table
from . import projects
from .oracle import Oracle, Verdict

if not importlib.util.find_spec("psutil"):
    raise DaypackError("`bench ledger` needs psutil. Install daypack with its `bench` extra.")

from ..speed.processes import Client, serve

SHORT, FULL = 400, 5000
_CHART_BUDGETS, _CHART_TASKS = (100, 150, 200, 300, SHORT, 600, FULL), 100
_WARM_UPS, _CALLS, _ROUNDS = 3, 30, 200
_CHECKLIST = 10


class JudgedPack(NamedTuple):
    id: str
    tokens: int
    incomplete: bool
    verdict: Verdict


@click.command()
@click.option("--fixes", type=FILE, help="Tasks of `bench fixes`: also ask ten a repository as a checklist.")
@click.option("--chart", is_flag=True, help="Also ask at budgets from 100 up, and draw the chart.")
@repos_option
@work_option
def ledger(fixes: Path | None, chart: bool, repos: Path, work: Path) -> None:
    """Required facts, tokens and time of task packs."""
    cases = read_tasks(fixes, partial(parse_case, FIXES, repos)) if fixes else []
    folder = work / "records" / "ledger"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work) as name:
        made_up = [projects.small(), projects.large()]
        parts = [measure_projects(made_up, Path(name), folder / "chart.png" if chart else None)]
        if cases:
            parts.append(measure_checklists(cases, Path(name)))
    text = "\n\n".join(parts) + "\n"
    (folder / "report.md").write_text(text, encoding="utf-8")
    click.echo(f"{text}\nWritten to {folder}")


def measure_projects(made_up: Sequence[projects.SyntheticProject], work: Path, chart: Path | None) -> str:
    """Return a table of facts kept, tokens and times with a column for each project, and then every fault."""
    columns: list[dict[str, str]] = []
    curves: dict[str, list[tuple[float, float]]] = {}
    faults: list[str] = []
    with ExitStack() as servers:
        clients: list[Client] = []
        for project in made_up:
            root, plan_tokens = _write(project, work)
            client = servers.enter_context(_serve(root, work))
            clients.append(client)
            ask = partial(_ask, client, Oracle(project))
            packs = {budget: ask(project.active, budget) for budget in (SHORT, FULL)}
            largest = max(packs[FULL], key=lambda pack: pack.tokens)
            command = ["context", "--task", largest.id, f"--budget={FULL}", "--json"]
            runs = [_timed(partial(run_peer, "daypack", [command], root, work)) for _ in range(_WARM_UPS + _CALLS)]
            column = {"active tasks": f"{len(project.active):,}", "plan files read whole, tokens": f"{plan_tokens:,}"}
            for budget in SHORT, FULL:
                column |= _facts(packs[budget], budget)
            column["largest pack, tokens"] = f"{largest.tokens:,}"
            _, (json_reply, _stderr) = runs[-1]
            column["the same as JSON"] = f"{count_tokens(json_reply):,}"
            column["whole process, p95 ms"] = f"{percentile([ms for ms, _ in runs[_WARM_UPS:]], 95):,.0f}"
            columns.append(column)
            sample = random.Random(0).sample(project.active, min(_CHART_TASKS, len(project.active)))
            points = [_point(ask(sample, budget)) for budget in _CHART_BUDGETS if chart]
            curves[f"{project.name} ({plan_tokens:,} tokens if read whole)"] = points
            for pack in packs[FULL]:
                faults += [f"- {pack.id}: {fact}" for fact in pack.verdict.missing + pack.verdict.strays]
        for column, times in zip(columns, _warm_times(clients, made_up), strict=True):
            column["warm server, median ms"] = f"{statistics.median(times):.1f}"
            column["warm server, p95 ms"] = f"{percentile(times, 95):.1f}"
    if chart:
        draw_curves(curves, "Task packs", "share of the required facts", chart)
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return "\n\n".join(filter(None, [table(["", *(project.name for project in made_up)], rows), "\n".join(faults)]))


def measure_checklists(cases: Sequence[Case], work: Path) -> str:
    """Return a table that scores each fix when it is asked as a checklist's task and as a query.

    Each query is asked before the checklist exists, so the plan cannot distract it.
    """
    groups: dict[object, list[Case]] = defaultdict(list)
    for case in cases:
        groups[case.source].append(case)
    rows: list[list[str]] = []
    for group in (group[:_CHECKLIST] for group in groups.values()):
        source = group[0].source
        assert not isinstance(source, Path)
        root = checkout(source, work, "daypack")
        run_peer("daypack", [["index"]], root, work)
        with _serve(root, work) as client:
            queries = [_score(client, case, query=case.request.query) for case in group]
            lines = (f"- [ ] T{at:03} {' '.join(case.request.query.split())}\n" for at, case in enumerate(group, 1))
            (root / "TODO.md").write_text("".join(lines), encoding="utf-8")
            tasks = [_score(client, case, task=f"T{at:03}") for at, case in enumerate(group, 1)]
        cells: list[str] = []
        for measure in FIXES.measures:
            as_task = sum(scores[measure] for scores in tasks)
            as_query = sum(scores[measure] for scores in queries)
            cells.append(f"{as_task:.3g} / {as_query:.3g}")
        rows.append([group[0].repo, str(len(group)), *cells])
    return table(["repository", "fixes", *(f"{measure}: task / query" for measure in FIXES.measures)], rows)


def _write(project: projects.SyntheticProject, work: Path) -> tuple[Path, int]:
    """Write the project as an indexed repository. Return its root, and the tokens of its Markdown and YAML."""
    source = work / "made" / str(len(project.items))
    files = projects.files(project)
    for name, text in files.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text, encoding="utf-8")
    root = copy_tree(source, work / source.name)
    run_peer("daypack", [["index"]], root, work)
    return root, sum(count_tokens(text) for name, text in files.items() if not name.endswith(".toml"))


def _serve(root: Path, work: Path) -> AbstractContextManager[Client]:
    return serve([locate("daypack"), "serve", "--mcp"], root, environment(work))


def _ask(client: Client, oracle: Oracle, items: Sequence[projects.WorkItem], budget: int) -> list[JudgedPack]:
    texts = ((item, client.call("context", {"task": item.id, "budget": budget})) for item in items)
    return [
        JudgedPack(item.id, count_tokens(text), "incomplete" in text, oracle.judge(item, text)) for item, text in texts
    ]


def _facts(packs: Sequence[JudgedPack], budget: int) -> dict[str, str]:
    required = sum(pack.verdict.required for pack in packs)
    cut = [pack for pack in packs if pack.verdict.missing]
    figures = {
        "facts kept": f"{required - sum(len(pack.verdict.missing) for pack in cut):,} of {required:,}",
        "packs that say incomplete": str(sum(pack.incomplete for pack in packs)),
        "packs cut silently": str(sum(not pack.incomplete for pack in cut)),
        "stray facts": str(sum(len(pack.verdict.strays) for pack in packs)),
    }
    return {f"budget {budget:,}: {name}": figure for name, figure in figures.items()}


def _point(packs: Sequence[JudgedPack]) -> tuple[float, float]:
    """Return the packs' point on the chart: their mean tokens, and the share of the required facts that they hold."""
    missing = sum(len(pack.verdict.missing) for pack in packs) / sum(pack.verdict.required for pack in packs)
    return statistics.fmean(pack.tokens for pack in packs), 1 - missing


def _warm_times(clients: Sequence[Client], made_up: Sequence[projects.SyntheticProject]) -> list[list[float]]:
    """Return each server's times in ms. The servers take turns, so that other load falls on all alike."""
    task_ids = [[item.id for item in project.active] for project in made_up]
    times: list[list[float]] = [[] for _ in clients]
    for turn in range(_ROUNDS):
        for client, ids, its_times in zip(clients, task_ids, times, strict=True):
            task = ids[turn * len(ids) // _ROUNDS]
            ms, _ = _timed(partial(client.call, "context", {"task": task, "budget": FULL}))
            its_times.append(ms)
    return times


def _timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """Return the milliseconds that the call took, and its result."""
    began = time.perf_counter()
    result = call()
    return (time.perf_counter() - began) * 1000, result


def _score(client: Client, case: Case, **arguments: str) -> dict[str, float]:
    text = client.call("context", arguments | {"budget": case.request.budget})
    record = Record(key="", tool="daypack", version="", id=case.id, repo=case.repo, budget=None, text=text)
    case.judge(record)
    return record.scores
