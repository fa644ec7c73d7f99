"""`daypack bench trial`: prepare the arms, grade the answers, and report the bill."""

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from ..options import FILE, read_tasks, repos_option, work_option
from .arms import ARMS, DEFAULT_ARMS, prepare_arm
from .grading import record_verdicts, write_grading_brief
from .maps import score_maps
from .replay import parse_run, replay, runs_of_arm
from .report import report
from .tasks import parse_task


def _trial_options(command: Callable[..., None]) -> Callable[..., None]:
    name = click.option("--name", default="", help="The trial's folder in WORK/trials. Default: the task file's name.")
    return click.argument("tasks", type=FILE)(work_option(name(command)))


def _folder(tasks: Path, work: Path, name: str) -> Path:
    return work / "trials" / (name or tasks.stem)


@click.group()
def trial() -> None:
    """Compare any agent's bill with and without daypack, on developers' questions."""


@trial.command()
@_trial_options
@repos_option
@click.option(
    "--arm",
    "arms",
    type=click.Choice(list(ARMS)),
    multiple=True,
    default=DEFAULT_ARMS,
    help="May be repeated. Default: all but codegraph.",
)
def prepare(tasks: Path, work: Path, name: str, repos: Path, arms: Sequence[str]) -> None:
    """Make the checkouts, and print a brief for each run. Give each brief to an agent with a fresh context."""
    for arm in arms:
        for brief in prepare_arm(arm, read_tasks(tasks, parse_task), repos, work, _folder(tasks, work, name) / arm):
            click.echo(f"===== {brief}\n{brief.read_text(encoding='utf-8')}")


@trial.command()
@_trial_options
def grade(tasks: Path, work: Path, name: str) -> None:
    """Write the brief for a grader, with every answer that has no grade yet."""
    questions, folder = read_tasks(tasks, parse_task), _folder(tasks, work, name)
    record_verdicts(folder, questions)
    click.echo(f"Give this brief to an agent with a fresh context: {write_grading_brief(folder, questions)}")


@trial.command("report")
@_trial_options
def report_command(tasks: Path, work: Path, name: str) -> None:
    """Print each arm's turns, tokens, bill and correctness."""
    questions, folder = read_tasks(tasks, parse_task), _folder(tasks, work, name)
    record_verdicts(folder, questions)
    click.echo(report(folder, questions))


@trial.command("replay")
@_trial_options
@repos_option
@click.option("--arm", default="hook", help="The arm whose calls are run again. Default: hook.")
@click.option(
    "--runs", type=FILE, help="Recorded runs as JSON Lines, in place of the trial's own. Their commands are run."
)
def replay_command(tasks: Path, work: Path, name: str, repos: Path, arm: str, runs: Path | None) -> None:
    """Run an arm's recorded calls again on the present code."""
    by_id = {task.id: task for task in read_tasks(tasks, parse_task)}
    if runs:
        recorded = [run for run in read_tasks(runs, parse_run) if run.arm == arm and run.task in by_id]
    else:
        recorded = runs_of_arm(_folder(tasks, work, name) / arm, by_id)
    click.echo(replay(recorded, by_id, repos, work))


@trial.command()
@click.argument("tasks", type=FILE)
@work_option
@repos_option
def maps(tasks: Path, work: Path, repos: Path) -> None:
    """Score the map and the first pack without a model."""
    click.echo(score_maps(read_tasks(tasks, parse_task), repos, work))
