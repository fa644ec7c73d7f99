"""`daypack bench ab`: plan the runs, keep within the spending cap, and resume where an earlier start ended.

Invariant: every run that was started gets a record, even one that was killed.
"""

import hashlib
import json
import os
import random
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import click

from ...indexer.errors import DaypackError
from ...indexer.git import git, locate
from ...indexer.home import make_private
from ...server.cost.document import as_html, as_text, dollars
from ...server.cost.prices import DEFAULT_MODEL
from ...server.cost.records import Row, read_rows
from ...server.install import settings
from ...server.install.clients import clients, entry_for, this_program
from ..checkouts import INDEX_FOLDERS, remove
from ..options import FILE, FOLDER, read_tasks, work_option
from ..peers import PEERS, run_peer
from .report import as_document, as_spreadsheet
from .runs import API_ERROR, INTERRUPTED, Experiment, Question, Run, ask, judge

VERSION = 1
_LOGIN_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")


class PlannedRun(NamedTuple):
    question: Question
    arm: str
    repeat: int


@click.command()
@click.argument("checkout", type=FOLDER)
@click.option("--questions", type=FILE, help="JSON Lines of id, kind, query and facts. Default: five about Hono.")
@click.option(
    "--arm",
    "arms",
    multiple=True,
    default=("none", "daypack"),
    metavar="ARM",
    help="none, daypack or NAME=MCP_CONFIG_FILE; may be repeated. The first is the baseline. Default: none, daypack.",
)
@click.option(
    "--repeats", type=click.IntRange(1, 1000), default=4, show_default=True, help="For each question and arm."
)
@click.option("--model", default=DEFAULT_MODEL, show_default=True, help="The model of every run.")
@click.option("--tools", default="Read,Grep,Glob", show_default=True, help="Built-in tools, the same in every arm.")
@click.option(
    "--max-usd", type=click.FloatRange(0, min_open=True), default=20, show_default=True, help="The cap for all runs."
)
@click.option("--claude", default="claude", metavar="PROGRAM", help="Claude Code. Default: from PATH.")
@click.option("--yes", is_flag=True, help="Spend without asking.")
@work_option
def ab(
    checkout: Path,
    questions: Path | None,
    arms: Sequence[str],
    repeats: int,
    model: str,
    tools: str,
    max_usd: float,
    claude: str,
    yes: bool,
    work: Path,
) -> int:
    """Compare Claude Code's bill with and without a server. Spends money.

    Each run has a clean copy of CHECKOUT and a fresh conversation. The same command again resumes.
    The exit status is 1 if a run is still to do, or invalid for good.
    """
    asked = read_tasks(questions or Path(__file__).with_name("hono.jsonl"), _question)
    if not questions and not (checkout / "src/hono-base.ts").exists():
        raise DaypackError(f"The default questions are about Hono, and {checkout} is not it. Pass --questions.")
    servers = dict(map(_arm, arms))
    if len(servers) < len(arms) or len({question.id for question in asked}) < len(asked):
        raise DaypackError("Two arms or two questions have the same name. Give each its own.")
    if work.is_relative_to(checkout):
        raise DaypackError("The work folder is inside the checkout that each run copies. Pass another --work.")
    revision = git(checkout, "rev-parse", "--verify", "-q", "HEAD", ok=(0, 1)).decode() if locate(checkout) else ""
    built_in = tools.replace(",", " ").split()
    experiment = Experiment(
        source=str(checkout),
        revision=revision.strip(),
        version=version("daypack"),
        model=model,
        tools=built_in,
        questions=asked,
        arms=servers,
    )
    # The folder is named after the experiment, so that the same command finds its earlier runs.
    fingerprint = hashlib.sha256(json.dumps(asdict(experiment)).encode()).hexdigest()[:12]
    folder = make_private(work / "ab" / fingerprint)
    runs = _load(folder)
    due = _due(experiment, repeats, runs)
    if due and _spent(runs) < max_usd:
        if not (program := shutil.which(claude)):
            raise DaypackError(f"Cannot find {claude!r}. Install Claude Code, or pass its path as --claude.")
        if not any(os.environ.get(name) for name in _LOGIN_VARIABLES):
            raise DaypackError("The runs have an empty home folder, and so no login. Set ANTHROPIC_API_KEY.")
        question = f"Start {len(due)} runs of {model}, and spend up to ${max_usd - _spent(runs):.2f}?"
        if not (yes or click.confirm(question, err=True)):
            return 1
        _run_all(os.path.abspath(program), experiment, due, runs, max_usd, folder)
    left = len(_due(experiment, repeats, runs))
    document = as_document(experiment, runs, left)
    (folder / "runs.csv").write_text(as_spreadsheet(runs), "utf-8")
    (folder / "report.html").write_text(as_html(document), "utf-8")
    click.echo(f"{as_text(document, 'in report.html')}\n\nreport.html and runs.csv are in {folder}")
    if left and _spent(runs) >= max_usd:
        click.echo(f"Stopped at the cap of ${max_usd:g}. Raise --max-usd to go on.", err=True)
    has_invalid_run = any(run.invalid and run.is_final for run in runs)
    return 1 if left or has_invalid_run else 0


def _run_all(
    claude: str, experiment: Experiment, due: list[PlannedRun], runs: list[Run], cap: float, folder: Path
) -> None:
    """Make the runs that are due, and add each to `runs` and to the records, until `cap` dollars are spent."""
    total = len(due)
    while due and _spent(runs) < cap:
        question, arm, repeat = due[0]
        stream = folder / f"run-{len(runs) + 1:03}.jsonl"
        fault = INTERRUPTED
        if not stream.exists():  # else an earlier start was ended during this run
            copy = _fresh_copy(experiment, arm, folder)
            fault = ask(claude, experiment, question, arm, cap - _spent(runs), copy, stream)
        run = judge(Run(question.id, arm, repeat), question, experiment.arms[arm], stream, fault)
        runs.append(run)
        _save(runs, folder)
        outcome = f"INVALID: {run.invalid}" if run.invalid else dollars(run.usd)
        click.echo(f"{total - len(due) + 1}/{total} {question.id}, {arm}: {outcome}", err=True)
        if run.invalid.startswith(API_ERROR):  # a bad key or a rate limit would spoil every other run too
            return
        if run.is_final:
            due = due[1:]


def _fresh_copy(experiment: Experiment, arm: str, folder: Path) -> Path:
    """Copy the checkout and index it for the arm, so that indexing is not part of a run's time.

    The copy is always at one path, so that every run has the same system prompt.
    """
    copy = folder / "copy"
    remove(copy)
    shutil.copytree(experiment.source, copy, symlinks=True, ignore=shutil.ignore_patterns(*INDEX_FOLDERS))
    if arm == "daypack":
        run_peer(str(this_program()), [["index", "--root", str(copy)]], copy, folder)
    elif arm in PEERS:
        run_peer(arm, PEERS[arm].index, copy, folder)
    return copy


def _due(experiment: Experiment, repeats: int, runs: Sequence[Run]) -> list[PlannedRun]:
    """Return the runs still to make. They are shuffled within each repeat, so a stop leaves the arms balanced."""
    done = {(run.question, run.arm, run.repeat) for run in runs if run.is_final}
    plan: list[PlannedRun] = []
    for repeat in range(1, repeats + 1):
        slots = [PlannedRun(question, arm, repeat) for question in experiment.questions for arm in experiment.arms]
        plan += random.Random(repeat).sample(slots, len(slots))
    return [planned for planned in plan if (planned.question.id, planned.arm, planned.repeat) not in done]


def _spent(runs: Sequence[Run]) -> float:
    """Return the dollars spent so far. A run that gave no figure counts as the most expensive one that did."""
    highest = max((run.usd or 0.0 for run in runs), default=0.0)
    return sum(highest if run.usd is None else run.usd for run in runs)


def _save(runs: Sequence[Run], folder: Path) -> None:
    draft = folder / "records.draft"
    draft.write_text("".join(json.dumps({"v": VERSION, **asdict(run)}) + "\n" for run in runs), "ascii")
    draft.replace(folder / "records.jsonl")


def _load(folder: Path) -> list[Run]:
    runs: list[Run] = []

    def read_row(row: Row) -> bool:
        if row["v"] == VERSION:
            runs.append(Run(**{part.name: row[part.name] for part in fields(Run) if part.name in row}))
        return row["v"] == VERSION

    skipped = Counter[str]()
    if (file := folder / "records.jsonl").exists():
        read_rows(file, read_row, skipped)
    if skipped.total():
        raise DaypackError(f"{file} is damaged, or from a later daypack. Pass another --work folder.")
    return runs


def _question(row: Mapping[str, Any]) -> Question:
    facts: Any = row["facts"]
    is_list = bool(facts) and not isinstance(facts, str)
    if not (is_list and row["query"].strip() and all(fact.strip() for fact in facts)):
        raise ValueError("it needs a query, and a list of words that the answer must hold as facts")
    return Question(str(row["id"]), str(row.get("kind", "")), row["query"], list(facts))


def _arm(text: str) -> tuple[str, Mapping[str, Any]]:
    """Return the name and the MCP servers of the arm that one `--arm` value describes."""
    if text == "none":
        return text, {}
    if text == "daypack":
        return text, {"daypack": entry_for(clients()["claude"], "user")}
    name, _, file = text.partition("=")
    servers = settings.read(Path(file).expanduser()).values.get("mcpServers") if name and file else None
    if not servers or not isinstance(servers, dict):
        raise DaypackError(f"The arm {text!r} is not none, daypack, or NAME=FILE with `mcpServers` in that file.")
    return name, dict[str, Any](servers)  # pyright: ignore[reportUnknownArgumentType]
