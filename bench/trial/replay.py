"""Run recorded calls again on the present code, to judge a small change without a model.

The agent's later calls are kept as they were, so a replay cannot show that a turn has become needless. It shows how
large each reply is now, and how many of the needed facts come how early.
"""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...indexer.errors import DaypackError
from ...tools.packing.tokens import count_tokens
from .. import peers
from ..stats import table
from .arms import environment, hook_output
from .journal import Plan, Question, load_journal, load_plan
from .tasks import Task, checkout_of, facts_shown
from .wrapper import run_command


class Step(NamedTuple):
    command: str  # "" stands for the hook
    tokens: int
    facts: list[int]


class Run(NamedTuple):
    task: str
    arm: str
    steps: list[Step]


def parse_run(row: Mapping[str, Any]) -> Run:
    steps = [Step(call["command"], int(call["tokens"]), list(call["facts"])) for call in row["calls"]]
    return Run(str(row["id"]), row["arm"], steps)


def runs_of_arm(arm: Path, tasks: Mapping[str, Task]) -> list[Run]:
    runs: list[Run] = []
    for number, questions in enumerate(load_plan(arm).runs):
        for position, question in enumerate(questions):
            journal = load_journal(arm, number, position)
            if question.id in tasks and journal.answer is not None:
                outputs = [("", question.hook_output)] if question.hook_output else []
                outputs += ((call["command"], call["output"]) for call in journal.calls)
                runs.append(Run(question.id, arm.name, [_step(tasks[question.id], *each) for each in outputs]))
    return runs


def replay(runs: Sequence[Run], tasks: Mapping[str, Task], repos: Path, work: Path) -> str:
    """Return a table of the runs as they were recorded and as they come out now."""
    if not runs:
        raise DaypackError("No recorded run is of these tasks and this arm. Change --arm, or give their task file.")
    plan = Plan(0, environment("daypack", work, work / "trials" / "replay"), [])
    again: list[Run] = []
    for run in runs:
        task = tasks[run.task]
        root = checkout_of(task, repos, work)
        peers.run_peer("daypack", peers.DAYPACK.index, root, work)
        question = Question(task.id, task.query, str(root))
        outputs = [
            run_command(plan, question, step.command) if step.command else hook_output(task, root, work)
            for step in run.steps
        ]
        again.append(
            run._replace(steps=[_step(task, s.command, text) for s, text in zip(run.steps, outputs, strict=True)])
        )
    rows = [_row("recorded", runs, tasks), _row("now", again, tasks)]
    return table(["", "runs", "tokens", "facts seen", "facts seen before the last call"], rows)


def _step(task: Task, command: str, output: str) -> Step:
    return Step(command, count_tokens(output), facts_shown(task, output))


def _row(label: str, runs: Sequence[Run], tasks: Mapping[str, Task]) -> list[str]:
    def seen(steps: slice) -> str:
        shares = (
            len({f for step in run.steps[steps] for f in step.facts}) / len(tasks[run.task].facts) for run in runs
        )
        return f"{statistics.fmean(shares):.2f}"

    tokens = statistics.fmean(sum(step.tokens for step in run.steps) for run in runs)
    return [label, str(len(runs)), f"{tokens:,.0f}", seen(slice(None)), seen(slice(-1))]
