"""`daypack bench lists`: apply a commit that extends several lists, except for one file, and see whether it is named.

Whole commits are reviewed too, and there any `left behind` or `broken` line counts as a false alarm.
Invariant: a repository has one checkout and one index, which move from commit to commit, and its clone is only read.
"""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from ...indexer.errors import DaypackError
from ...indexer.git import git
from ..adapters import ADAPTERS, Request
from ..checkouts import find_clone, resolve, write_git
from ..options import FILE, read_tasks, repos_option, work_option
from ..paths import named_files
from ..records import digest
from ..stats import table
from .mine import Task, list_task, small_commits

_CLONE = click.Path(exists=True, file_okay=False, path_type=Path)  # not resolved, so that a link keeps its name
_DEPTH = 500  # commits
_COLUMNS = ("withheld", "named", "as left behind", "whole", "left behind", "broken")


class Result(NamedTuple):
    """The reply to one task, and the columns of the report in which it counts."""

    task: Task
    counts_in: list[str]
    text: str


@click.command()
@click.argument("tasks", type=FILE, required=False)
@click.option("--mine", "clones", type=_CLONE, multiple=True, help="A clone to draw tasks from; may be repeated.")
@click.option("--count", type=click.IntRange(min=1), default=5, help="Tasks of each kind to draw from each clone.")
@repos_option
@work_option
def lists(tasks: Path | None, clones: Sequence[Path], count: int, repos: Path, work: Path) -> None:
    """Name the list that a change left behind, and raise no alarm on whole commits."""
    by_clone = {clone.absolute(): _mine(clone.absolute(), count) for clone in clones}
    for clone, task in read_tasks(tasks, lambda row: _read_task(repos, row)) if tasks else ():
        by_clone.setdefault(clone, []).append(task)
    if not any(by_clone.values()):
        raise DaypackError("There is no task. Give a task file, or --mine with a clone that has some history.")
    file = work / "records" / "lists" / "daypack.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    results: list[Result] = []
    with file.open("w", encoding="ascii") as records:
        for result in (result for clone, own in by_clone.items() for result in _run(clone, own, work)):
            results.append(result)
            row = {"v": 1, **result.task._asdict(), "counts_in": result.counts_in, "text": result.text}
            print(json.dumps(row), file=records, flush=True)
    click.echo(f"{_report(results)}\n\nEvery task with its reply: {file}")


def _read_task(repos: Path, row: Mapping[str, Any]) -> tuple[Path, Task]:
    clone = find_clone(repos, row["repo"])
    return clone, Task(row["repo"], resolve(clone, row["commit"]), row.get("withheld", ""))


def _mine(clone: Path, count: int) -> list[Task]:
    """Draw list commits and whole commits in an order that their hashes fix, and return them newest first."""
    commits = small_commits(clone, _DEPTH)
    shuffled = sorted(commits)
    tasks: list[Task] = []
    for commit in shuffled:
        if len(tasks) < count and (task := list_task(clone.name, clone, commit)):
            tasks.append(task)
    tasks += [Task(clone.name, commit) for commit in shuffled[:count]]
    return sorted(tasks, key=lambda task: commits.index(task.commit))


def _run(clone: Path, tasks: Sequence[Task], work: Path) -> Iterator[Result]:
    root = work / "checkouts" / "lists" / f"{clone.name}-{digest(str(clone))}"
    root.mkdir(parents=True, exist_ok=True)
    write_git(root, "init", "--quiet", "--template=")
    git_folder = clone / os.fsdecode(git(clone, "rev-parse", "--git-common-dir")).strip()
    (root / ".git/objects/info/alternates").write_bytes(os.fsencode(git_folder / "objects") + b"\n")
    if (git_folder / "shallow").exists():
        (root / ".git/shallow").write_bytes((git_folder / "shallow").read_bytes())
    for task in tasks:
        _apply(root, task)
        with ADAPTERS["daypack"].open(root, work) as ask:
            text, _ = ask(Request(changed=[task.commit]))
        yield Result(task, _judge(task, text), text)


def _apply(root: Path, task: Task) -> None:
    """Make the work tree that of the commit, and `HEAD` its parent, so that no later history can be seen."""
    parent = resolve(root, f"{task.commit}^")
    write_git(root, "read-tree", "--reset", task.commit)
    if task.withheld:
        write_git(root, "reset", "--quiet", parent, "--", task.withheld)
    write_git(root, "update-ref", "--no-deref", "HEAD", parent)
    write_git(root, "clean", "--quiet", "--force", "-dx")
    # A partial clone lacks some large files. The rest is written all the same.
    write_git(root, "checkout-index", "--all", "--force", "--index", check=False)


def _judge(task: Task, text: str) -> list[str]:
    left_behind = "\n".join(part for part in text.split("\n\n") if part.startswith("left behind"))
    if task.withheld:
        holds = {
            "withheld": True,
            "named": bool(named_files(text, {task.withheld})),
            "as left behind": bool(named_files(left_behind, {task.withheld})),
        }
    else:
        holds = {"whole": True, "left behind": bool(left_behind), "broken": bool(re.search(r"^broken: ", text, re.M))}
    return [column for column, is_true in holds.items() if is_true]


def _report(results: Sequence[Result]) -> str:
    def row(name: str, own: Sequence[Result]) -> list[str]:
        return [name, *(str(sum(column in result.counts_in for result in own)) for column in _COLUMNS)]

    repos = dict.fromkeys(result.task.repo for result in results)
    rows = [row(repo, [result for result in results if result.task.repo == repo]) for repo in repos]
    return table(["repository", *_COLUMNS], [*rows, row("all", results)])
