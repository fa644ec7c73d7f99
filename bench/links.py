"""`daypack bench links`: ask whether a line that sends a request, event or job is among the callers of its handler."""

import re
import sqlite3
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import click

from ..indexer.errors import DaypackError
from .adapters import ADAPTERS
from .checkouts import Snapshot, checkout, find_clone, resolve
from .options import FILE, only_option, read_tasks, repos_option, tool_option, work_option
from .stats import table

_BUDGET = 10_000
_END_OF_CALLERS = re.compile(r"\(same name, not bound\):|in comments and docs:")
# Any edge counts that starts on the line, or in the innermost node around it. It may pass through one route.
_CODEGRAPH_EDGE = """
    WITH origin AS (
        SELECT id FROM nodes WHERE file_path = :from_path AND :from_line BETWEEN start_line AND end_line
        ORDER BY end_line - start_line LIMIT 1),
    handler AS (
        SELECT id FROM nodes WHERE file_path = :to_path AND kind != 'file' AND (start_line = :to_line OR id = (
            SELECT id FROM nodes WHERE file_path = :to_path AND :to_line BETWEEN start_line AND end_line
            ORDER BY end_line - start_line LIMIT 1))),
    route AS (SELECT source FROM edges JOIN nodes ON nodes.id = source WHERE nodes.kind = 'route' AND target IN handler)
    SELECT 1 FROM edges JOIN nodes ON nodes.id = source
    WHERE (target IN handler OR target IN route) AND edges.kind != 'contains' AND file_path = :from_path
        AND (line = :from_line OR source IN origin)
"""


class Task(NamedTuple):
    """A task is a line, and the definition that it leads to."""

    id: str
    repo: str
    rev: str
    kind: str
    from_path: str
    from_line: int
    to_path: str
    to_line: int


Finds = Callable[[Task], bool]


def parse_task(row: Mapping[str, Any]) -> Task:
    """Return the task in one row of a task file."""
    start, end = row["from"], row["to"]
    return Task(
        id=row["id"],
        repo=row["repo"],
        rev=row["rev"],
        kind=row["kind"],
        from_path=start["path"],
        from_line=int(start["line"]),
        to_path=end["path"],
        to_line=int(end["line"]),
    )


@contextmanager
def _open_daypack(root: Path, work: Path) -> Generator[Finds]:
    from ..server.calls import Session

    def finds(task: Task) -> bool:
        """Read the callers that `explore` lists, page by page, up to the lines that merely spell the name."""
        place = re.compile(rf"^{re.escape(task.from_path)}:{task.from_line}\b", re.MULTILINE)
        target, offset = f"{task.to_path}:{task.to_line}", 0
        while True:
            text = session.call("explore", target=target, show="callers", budget=_BUDGET, offset=offset).text
            callers = _END_OF_CALLERS.split(text)[0]
            more = re.search(r"offset=(\d+)", callers)
            if place.search(callers) or not more or int(more[1]) <= offset:
                return place.search(callers) is not None
            offset = int(more[1])

    with ADAPTERS["daypack"].open(root, work), Session(root) as session:
        yield finds


@contextmanager
def _open_codegraph(root: Path, work: Path) -> Generator[Finds]:
    def finds(database: sqlite3.Connection, task: Task) -> bool:
        try:
            return database.execute(_CODEGRAPH_EDGE, task._asdict()).fetchone() is not None
        except sqlite3.Error as error:
            raise DaypackError(f"Cannot read codegraph's graph ({error}). Install the version in the docs.") from None

    with ADAPTERS["codegraph"].open(root, work), closing(sqlite3.connect(root / ".codegraph/codegraph.db")) as database:
        yield partial(finds, database)


_TOOLS = {"daypack": _open_daypack, "codegraph": _open_codegraph}


@click.command()
@click.argument("task_file", metavar="TASKS", type=FILE)
@repos_option
@work_option
@only_option
@tool_option(_TOOLS, "daypack")
def links(task_file: Path, repos: Path, work: Path, only: str, tools: tuple[str, ...]) -> None:
    """Count the requests, events, jobs and templates that are among the callers of their handlers."""
    tasks = [task for task in read_tasks(task_file, parse_task) if only in task.id or only in task.repo]
    if not tasks:
        raise DaypackError(f"No task has {only!r} in its id or repository.")
    found: dict[str, set[Task]] = {tool: set() for tool in tools}
    for (repo, rev), group in groupby(sorted(tasks, key=_checkout_of), key=_checkout_of):
        clone, own_tasks = find_clone(repos, repo), list(group)
        for tool in tools:
            click.echo(f"{tool}: {repo}", err=True)
            with _TOOLS[tool](checkout(Snapshot(clone, resolve(clone, rev)), work, tool), work) as finds:
                found[tool].update(filter(finds, own_tasks))
    click.echo(_report(tasks, found))


def _checkout_of(task: Task) -> tuple[str, str]:
    return task.repo, task.rev


def _report(tasks: Sequence[Task], found: Mapping[str, set[Task]]) -> str:
    """Return a table of the tasks that each tool found, by kind, and then the ids of those that it missed."""
    groups = {kind: [task for task in tasks if task.kind == kind] for kind in sorted({task.kind for task in tasks})}
    rows = [
        [kind, *(f"{len(hits.intersection(group))} of {len(group)}" for hits in found.values())]
        for kind, group in [*groups.items(), ("all", tasks)]
    ]
    misses = [
        f"{tool} missed: {', '.join(task.id for task in tasks if task not in hits) or 'none'}"
        for tool, hits in found.items()
    ]
    return "\n\n".join([table(["kind", *found], rows), *misses])
