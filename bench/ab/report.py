"""Compare the arms of an A/B with the first.

Invariant: only valid runs enter a mean, and every invalid one is listed with its reason.
"""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean, variance
from typing import NamedTuple

from ...server.cost.document import Bars, Document, ReportTable, as_csv, dollars
from .runs import TOKEN_KINDS, Experiment, Run

# Student's t for 95%, by degrees of freedom. A bootstrap of four runs would give intervals far too narrow.
_T_95 = {1: 12.71, 2: 4.3, 3: 3.18, 4: 2.78, 5: 2.57, 6: 2.45, 8: 2.31, 10: 2.23, 15: 2.13, 20: 2.09, 30: 2.04, 60: 2.0}


class _Comparison(NamedTuple):
    """These are the cells that compare the mean cost of an arm with that of the baseline."""

    baseline: str
    arm: str
    change: str
    interval: str


def margin(*samples: Sequence[float]) -> float | None:
    """Return half the 95% interval of one sample's mean, or by Welch's method of the difference between two."""
    if any(len(sample) < 2 for sample in samples):
        return None
    errors = [(variance(sample) / len(sample), len(sample) - 1) for sample in samples]
    spread = sum(error**2 / freedom for error, freedom in errors)
    if not spread:
        return 0.0
    total = sum(error for error, _ in errors)
    degrees_of_freedom = total**2 / spread
    nearest_below = max(degrees for degrees in _T_95 if degrees <= degrees_of_freedom + 1e-9)
    return _T_95[nearest_below] * math.sqrt(total)


def as_document(experiment: Experiment, runs: Sequence[Run], left: int) -> Document:
    """Return the report on an experiment's runs. `left` counts the runs that are still to do."""
    arms = list(experiment.arms)
    baseline, *others = arms
    valid = [run for run in runs if not run.invalid]
    costs = {
        (question.id, arm): [run.usd or 0.0 for run in valid if (run.question, run.arm) == (question.id, arm)]
        for question in experiment.questions
        for arm in arms
    }
    figures: list[tuple[str, str]] = []
    differences: list[tuple[str, ...]] = []
    for arm in others:
        paired = [q for q in experiment.questions if costs[q.id, baseline] and costs[q.id, arm]]
        before = [fmean(costs[question.id, baseline]) for question in paired]
        after = [fmean(costs[question.id, arm]) for question in paired]
        for question, old, new in zip(paired, before, after, strict=True):
            half_width = margin(costs[question.id, baseline], costs[question.id, arm])
            differences.append((question.id, question.kind, arm, *_compare(old, new, half_width)))
        if paired:
            half_width = margin([new - old for old, new in zip(before, after, strict=True)])
            overall = _compare(fmean(before), fmean(after), half_width)
            differences.append((f"all {len(paired)}", "", arm, *overall))
            figures.append((overall.change, f"cost with {arm}, against {baseline} (95% interval: {overall.interval})"))
    still_to_do = f", {left} still to do" if left else ""
    figures.append((f"{len(valid)} of {len(runs)}", f"runs valid{still_to_do}"))
    figures.append((dollars(sum(run.usd or 0 for run in runs)), "spent, by Claude Code's own figure"))
    by_arm = {arm: group for arm in arms if (group := [run for run in valid if run.arm == arm])}
    bars = [(f"{name}, {arm}", {arm: fmean(usd)}, dollars(fmean(usd))) for (name, arm), usd in costs.items() if usd]
    calls = [
        (arm, tool, f"{count / len(group):.1f}")
        for arm, group in by_arm.items()
        for tool, count in sum((Counter(run.calls) for run in group), Counter[str]()).most_common()
    ]
    parts = [
        Bars("Mean cost of a run", [*others, baseline], bars),
        ReportTable(
            "Differences",
            ("question", "kind", "arm", baseline, "this arm", "change", "95% interval"),
            differences,
            labels=3,
        ),
        ReportTable(
            "The mean run",
            ("arm", "runs", "all facts", "cost", "seconds", "turns", *(kind.replace("_", " ") for kind in TOKEN_KINDS)),
            [(arm, *_means(group)) for arm, group in by_arm.items()],
        ),
        ReportTable("Tool calls", ("arm", "tool", "in a mean run"), calls, labels=2),
        ReportTable("Worst runs", ("arm", "run", "cost", "turns", "calls"), [*map(_worst, by_arm.values())], labels=2),
        ReportTable(
            "Invalid runs",
            ("arm", "run", "why", "cost"),
            [(run.arm, f"{run.question} #{run.repeat}", run.invalid, dollars(run.usd)) for run in runs if run.invalid],
            labels=3,
        ),
    ]
    notes = [
        "An interval that spans 0 cannot tell a saving from a loss. The overall one treats each question as one sample."
    ]
    for arm, group in by_arm.items():
        runs_without_call = sum(not any(tool.startswith("mcp__") for tool in run.calls) for run in group)
        if experiment.arms[arm] and runs_without_call:
            notes.append(
                f"In {runs_without_call} of {len(group)} runs of {arm}, the server was connected but never called."
            )
    subtitle = f"{experiment.source} {experiment.revision[:10]}, {experiment.model}, with {', '.join(experiment.tools)}"
    return Document("A/B", subtitle, figures, parts, notes)


def as_spreadsheet(runs: Sequence[Run]) -> str:
    plain = "question", "arm", "repeat", "invalid", "usd", "seconds", "turns", "correct", "session"
    tools = sorted({tool for run in runs for tool in run.calls})
    columns = (*plain, "missing", *(f"{kind}_tokens" for kind in TOKEN_KINDS), *(f"calls {tool}" for tool in tools))
    rows = [
        (
            *(getattr(run, name) for name in plain),
            "; ".join(run.missing),
            *(run.tokens.get(kind) for kind in TOKEN_KINDS),
            *(run.calls.get(tool, 0) for tool in tools),
        )
        for run in runs
    ]
    return as_csv(columns, rows)


def _compare(old: float, new: float, half_width: float | None) -> _Comparison:
    def share(amount: float) -> str:
        return f"{amount / old:+.1%}" if old else "–"

    interval = (
        "too few runs" if half_width is None else f"{share(new - old - half_width)} to {share(new - old + half_width)}"
    )
    return _Comparison(dollars(old), dollars(new), share(new - old), interval)


def _means(runs: Sequence[Run]) -> tuple[str, ...]:
    return (
        str(len(runs)),
        f"{fmean(run.correct for run in runs):.0%}",
        dollars(fmean(run.usd or 0.0 for run in runs)),
        f"{fmean(run.seconds for run in runs):.1f}",
        f"{fmean(run.turns for run in runs):.1f}",
        *(f"{fmean(run.tokens[kind] for run in runs):,.0f}" for kind in TOKEN_KINDS),
    )


def _worst(runs: Sequence[Run]) -> tuple[str, ...]:
    run = max(runs, key=lambda run: run.usd or 0.0)
    return run.arm, f"{run.question} #{run.repeat}", dollars(run.usd), str(run.turns), str(sum(run.calls.values()))
