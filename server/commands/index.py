"""`daypack index`, `status` and `clean` build, describe and remove a project's index."""

import json
import time
from typing import Any

import click

from ...indexer.git import locate
from ...indexer.index import IndexState
from ...indexer.storage import cache
from ..calls import Session
from ..log import log_path
from ..roots import find_folder, find_project
from .options import json_option, root_option
from .progress import progress_bar


@click.command()
@root_option
def index(root: str | None) -> None:
    """Build or refresh the index now. Queries do this by themselves."""
    began = time.monotonic()
    with Session(find_project(root)) as session, progress_bar() as report:
        project = session.index(report)
    files = project.view.files
    symbols = sum(file.symbols for file in files.values())
    warning = f"incomplete ({project.lacking}): " if project.lacking else ""
    print(f"{warning}{len(files)} files, {symbols} symbols, {time.monotonic() - began:.1f} s")


@click.command()
@json_option
@root_option
def status(root: str | None, as_json: bool) -> None:
    """Refresh the index, and say what it holds and which files were skipped."""
    with Session(find_project(root)) as session, progress_bar() as report:
        index = session.open()

        def describe(project: IndexState) -> dict[str, Any]:
            skipped = index.updater.scanner.listing.skipped | project.view.notes | dict(project.graph.problems())
            return {
                "root": str(index.root),
                "index_path": str(index.path),
                "log_path": str(log_path()),
                "files": len(project.view.files),
                "symbols": sum(file.symbols for file in project.view.files.values()),
                "complete": not project.lacking,
                "skipped": [{"path": path, "reason": skipped[path]} for path in sorted(skipped)],
            }

        state = index.ask(describe, report)
    if as_json:
        print(json.dumps(state))
        return
    print(f"root   {state['root']}\nindex  {state['index_path']}\nlog    {state['log_path']}")
    print(f"{state['files']} files, {state['symbols']} symbols, {'complete' if state['complete'] else 'incomplete'}")
    if not state["files"]:
        print("Nothing is indexed: the files here, if any, are ignored or skipped. See `include` in daypack.toml.")
    for row in state["skipped"]:
        print(f"skipped {row['path']}: {row['reason']}")


@click.command()
@root_option
def clean(root: str | None) -> None:
    """Remove this root's index. The payload log is kept."""
    folder = find_folder(root)
    _, repository = locate(folder) or (None, None)
    path = cache.index_path(folder, repository)
    if path.parent.is_dir():
        cache.remove(path)
        print(f"Removed {path.parent}")
    else:
        print(f"There is no index of {folder}")
