"""Have another model run check each answer against its task's points, without knowing the answer's arm."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...indexer.errors import DaypackError
from .journal import append, load_journal, load_plan
from .report import arms_of
from .tasks import Task

_BRIEF = """\
You are a grader. Below are developers' questions, each with the points that a correct answer makes, and some answers. \
For each answer and each point, decide whether the answer makes that point, in any words, without contradicting it. \
Judge by the text alone, and read no other file.

Write {verdicts} with one line for each answer, holding one value for each point, in order:
{{"answer": "LABEL", "points": [true, false, true]}}
"""


class Answer(NamedTuple):
    task: str
    text: str
    arm: Path
    run: int
    position: int


def write_grading_brief(trial: Path, tasks: Sequence[Task]) -> Path:
    answers = _ungraded(trial)
    if not answers:
        raise DaypackError(f"{trial} has no answer that waits for its grade.")
    parts = [_BRIEF.format(verdicts=trial / "verdicts.jsonl")]
    for task in tasks:
        if own := [f"Answer {label}:\n{answer.text}" for label, answer in answers.items() if answer.task == task.id]:
            points = (f"Point {number}: {point}" for number, point in enumerate(task.points, 1))
            parts += [f"## Question: {task.query}", "\n".join(points), *own]
    (trial / "grading.txt").write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    return trial / "grading.txt"


def record_verdicts(trial: Path, tasks: Sequence[Task]) -> None:
    """Copy the grader's verdicts, if there are any, into the journals of the answers that have none yet."""
    file = trial / "verdicts.jsonl"
    answers, points = _ungraded(trial), {task.id: len(task.points) for task in tasks}
    for number, line in enumerate(file.read_text(encoding="utf-8-sig").splitlines() if file.exists() else (), 1):
        try:
            row: dict[str, Any] = json.loads(line) if line.strip() else {"answer": ""}
            answer = answers.get(row["answer"])
            if answer and answer.task in points:
                if [type(met) for met in row["points"]] != [bool] * points[answer.task]:
                    raise ValueError
                append(answer.arm, answer.run, answer.position, points_met=row["points"])
        except (ValueError, LookupError, TypeError):
            raise DaypackError(
                f"{file}:{number} is no verdict. It needs `answer`, and true or false for each point."
            ) from None


def _ungraded(trial: Path) -> dict[str, Answer]:
    """Return the answers by label. A label is a hash, so neither it nor the order tells the arm."""
    answers: dict[str, Answer] = {}
    for arm in arms_of(trial):
        for run, questions in enumerate(load_plan(arm).runs):
            for position, question in enumerate(questions):
                journal = load_journal(arm, run, position)
                if journal.answer is not None and journal.points_met is None:
                    label = hashlib.sha256(f"{arm.name} {question.id} {journal.answer}".encode()).hexdigest()[:8]
                    answers[label] = Answer(question.id, journal.answer, arm, run, position)
    return dict(sorted(answers.items()))
