"""The files of one arm of a trial: its plan, and a journal of what happened for each question.

Invariant: journals are only appended to, one JSON object a line, so runs can go on side by side and be resumed.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ...indexer.errors import DaypackError

VERSION = 1


@dataclass
class Question:
    id: str
    query: str
    root: str
    hook_output: str = ""


@dataclass
class Plan:
    """What the agent's wrapper needs. It holds no answer, since the agent could read it."""

    tool_list_tokens: int
    environment: dict[str, str]
    runs: list[list[Question]]


@dataclass
class Journal:
    calls: list[dict[str, str]] = field(default_factory=list[dict[str, str]])  # each has `command` and `output`
    answer: str | None = None
    points_met: list[bool] | None = None


def save_plan(arm: Path, plan: Plan) -> None:
    (arm / "plan.json").write_text(json.dumps({"v": VERSION, **asdict(plan)}), encoding="ascii")


def load_plan(arm: Path) -> Plan:
    row = _read_row(arm / "plan.json", (arm / "plan.json").read_text(encoding="ascii"))
    runs = [[Question(**question) for question in run] for run in row["runs"]]
    return Plan(row["tool_list_tokens"], row["environment"], runs)


def append(arm: Path, run: int, position: int, **event: object) -> None:
    with _journal_path(arm, run, position).open("a", encoding="ascii") as file:
        file.write(json.dumps({"v": VERSION, **event}) + "\n")


def load_journal(arm: Path, run: int, position: int) -> Journal:
    path, journal = _journal_path(arm, run, position), Journal()
    for line in path.read_text(encoding="ascii").splitlines() if path.exists() else ():
        row = _read_row(path, line)
        if "command" in row:
            journal.calls.append(row)
        journal.answer = row.get("answer", journal.answer)
        journal.points_met = row.get("points_met", journal.points_met)
    return journal


def _journal_path(arm: Path, run: int, position: int) -> Path:
    return arm / f"journal-{run + 1}-{position + 1}.jsonl"


def _read_row(path: Path, text: str) -> dict[str, Any]:
    row = json.loads(text)
    if row["v"] > VERSION:
        raise DaypackError(f"{path} is from a later daypack. Upgrade, or pass another --work folder.")
    return row
