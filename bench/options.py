"""Define the flags that the benchmarks share, and read their task files."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from ..indexer.errors import DaypackError
from ..indexer.home import cache_folder
from ..indexer.text.decode import decode

Task = TypeVar("Task")
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

work_option = click.option(
    "--work",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=lambda: cache_folder() / "bench",
    help="Keeps checkouts, records and reports between runs. Default: in daypack's cache folder.",
)
repos_option = click.option(
    "--repos", type=FOLDER, default=".", help="Holds the tasks' clones, as OWNER/NAME or NAME. Default: this folder."
)
only_option = click.option(
    "--only", default="", metavar="TEXT", help="Run the tasks with this in their id or repository."
)


def tool_option(names: Iterable[str], *default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Return a repeatable `--tool` option that accepts `names`."""
    described = f"A tool to run; may be repeated. Default: {', '.join(default)}."
    return click.option("--tool", "tools", type=click.Choice([*names]), multiple=True, default=default, help=described)


def read_tasks(file: Path, parse: Callable[[Mapping[str, Any]], Task]) -> list[Task]:
    """Return `parse` of each row of a JSON Lines file. A row that it cannot take is an error that names the line."""
    tasks: list[Task] = []
    for number, line in enumerate((decode(file.read_bytes()) or "").split("\n"), 1):
        try:
            if line.strip():
                tasks.append(parse(json.loads(line)))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise DaypackError(
                f"{file}:{number} is no task of this benchmark: {cause}. See docs/benchmarks.md."
            ) from None
    if not tasks:
        raise DaypackError(f"{file} holds no task. Give it one JSON object a line.")
    return tasks
