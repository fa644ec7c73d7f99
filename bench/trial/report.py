"""Report each arm of a trial against the shell's: its turns, its tokens, its bill and its correctness."""

import random
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...indexer.errors import DaypackError
from ...tools.packing.tokens import count_tokens
from ..stats import percentile, table
from .bill import LONG, SHORT, Turn, bill
from .commands import uses_shell
from .journal import Journal, Question, load_journal, load_plan
from .tasks import Task, facts_shown

BASELINE = "shell"
_RESAMPLES = 2000
_HEADER = [
    "arm",
    "answers",
    "turns",
    "tokens",
    "bill",
    "long bill",
    "calls with shell",
    "facts seen",
    "points",
    "correct",
]


class Outcome(NamedTuple):
    """What one answer took."""

    turns: int
    shell_turns: int
    tokens: int
    bill: float
    long_bill: float
    facts_seen: float
    points_met: list[bool] | None  # None until it is graded


def arms_of(trial: Path) -> list[Path]:
    arms = sorted((plan.parent for plan in trial.glob("*/plan.json")), key=lambda arm: (arm.name != BASELINE, arm.name))
    if not arms:
        raise DaypackError(
            f"{trial} holds no trial. Run `daypack bench trial prepare` with the same --work and --name."
        )
    return arms


def report(trial: Path, tasks: Sequence[Task]) -> str:
    by_id = {task.id: task for task in tasks}
    outcomes = {arm.name: _outcomes(arm, by_id) for arm in arms_of(trial)}
    if not outcomes.get(BASELINE):
        raise DaypackError(f"The arm `{BASELINE}` has no answer yet, and bills are ratios to it. Run its briefs first.")
    rows = [_row(name, own, outcomes[BASELINE]) for name, own in outcomes.items()]
    caveat = "Bills are modelled, as ratios to the shell arm on the same questions, with 95% intervals."
    return f"{table(_HEADER, rows)}\n\n{caveat}"


def _outcomes(arm: Path, tasks: Mapping[str, Task]) -> dict[str, Outcome]:
    plan = load_plan(arm)
    outcomes: dict[str, Outcome] = {}
    for run, questions in enumerate(plan.runs):
        for position, question in enumerate(questions):
            journal = load_journal(arm, run, position)
            if journal.answer is not None and question.id in tasks:
                outcomes[question.id] = _outcome(tasks[question.id], question, journal, plan.tool_list_tokens)
    return outcomes


def _outcome(task: Task, question: Question, journal: Journal, tool_list: int) -> Outcome:
    turns = [Turn(count_tokens(call["command"]), count_tokens(call["output"])) for call in journal.calls]
    hook = count_tokens(question.hook_output)
    seen = "\n".join([question.hook_output, *(call["output"] for call in journal.calls)])
    return Outcome(
        turns=len(turns),
        shell_turns=sum(uses_shell(call["command"]) for call in journal.calls),
        tokens=hook + sum(turn.output_tokens for turn in turns),
        bill=bill(turns, tool_list, hook, SHORT),
        long_bill=bill(turns, tool_list, hook, LONG),
        facts_seen=len(facts_shown(task, seen)) / max(1, len(task.facts)),
        points_met=journal.points_met,
    )


def _row(name: str, outcomes: Mapping[str, Outcome], baseline: Mapping[str, Outcome]) -> list[str]:
    pairs = [(outcome, baseline[task]) for task, outcome in sorted(outcomes.items()) if task in baseline]
    if not pairs:
        return [name, "0", *[""] * (len(_HEADER) - 2)]
    own = [outcome for outcome, _ in pairs]
    graded = [outcome.points_met for outcome in own if outcome.points_met is not None]
    points = [met for answer in graded for met in answer]
    return [
        name,
        str(len(own)),
        f"{statistics.fmean(outcome.turns for outcome in own):.2f}",
        f"{statistics.fmean(outcome.tokens for outcome in own):,.0f}",
        _ratio([(mine.bill, theirs.bill) for mine, theirs in pairs]),
        _ratio([(mine.long_bill, theirs.long_bill) for mine, theirs in pairs]),
        f"{sum(outcome.shell_turns for outcome in own) / max(1, sum(outcome.turns for outcome in own)):.0%}",
        f"{statistics.fmean(outcome.facts_seen for outcome in own):.2f}",
        f"{sum(points)} of {len(points)}" if graded else "not graded",
        f"{sum(map(all, graded))} of {len(graded)}" if graded else "",
    ]


def _ratio(pairs: Sequence[tuple[float, float]]) -> str:
    """Return the ratio of the sums, with its interval from a bootstrap over the questions."""

    def of(sample: Sequence[tuple[float, float]]) -> float:
        return sum(mine for mine, _ in sample) / sum(theirs for _, theirs in sample)

    draw = random.Random(0)
    ratios = [of(draw.choices(pairs, k=len(pairs))) for _ in range(_RESAMPLES)]
    return f"{of(pairs):.2f} ({percentile(ratios, 2.5):.2f}–{percentile(ratios, 97.5):.2f})"
