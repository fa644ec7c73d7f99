"""A developer's question, with the source lines and the claims that its answer needs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from ..checkouts import Snapshot, checkout, find_clone, resolve


class Fact(NamedTuple):
    path: str
    line: str


class Task(NamedTuple):
    id: str
    repo: str
    rev: str
    kind: str
    query: str  # in the person's own words
    agent_query: str  # what a model searched for
    facts: list[Fact]
    points: list[str]


def parse_task(row: Mapping[str, Any]) -> Task:
    return Task(
        id=str(row["id"]),
        repo=row["repo"],
        rev=row["rev"],
        kind=row.get("kind", ""),
        query=row["query"],
        agent_query=row.get("agent_query", ""),
        facts=[Fact(fact["path"], fact["line"].strip()) for fact in row["facts"]],
        points=list(row["points"]),
    )


def checkout_of(task: Task, repos: Path, work: Path, tool: str = "daypack") -> Path:
    clone = find_clone(repos, task.repo)
    return checkout(Snapshot(clone, resolve(clone, task.rev)), work, tool)


def facts_shown(task: Task, output: str) -> list[int]:
    """Return the numbers of the facts whose line stands in the output."""
    return [number for number, fact in enumerate(task.facts) if fact.line in output]


def deal_runs(tasks: Sequence[Task]) -> list[list[Task]]:
    """Split the tasks into runs that meet each repository once, so that nothing learned is used twice."""
    by_repo: dict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        by_repo[task.repo].append(task)
    return [[task for task in run if task] for run in zip_longest(*by_repo.values())]
