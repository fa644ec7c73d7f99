"""Give a benchmark that edits files a work tree of each repository that its tasks name.

Invariant: the clones are only read, and each work tree is clean when it is handed out.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from .checkouts import Snapshot, find_clone, resolve, write_git
from .options import FOLDER, read_tasks

clone_option = click.option(
    "--clone", "clones", type=FOLDER, multiple=True, help="A repository to use at its HEAD; may be repeated."
)


def work_trees(
    tasks: Sequence[Path], clones: Sequence[Path], repos: Path, work: Path, only: str
) -> Iterator[tuple[str, Path]]:
    """Yield the name and a work tree of each clone, and of each repository in the task files."""
    snapshots = {clone.name: Snapshot(clone, resolve(clone, "HEAD")) for clone in clones}
    for file in tasks:
        snapshots.update(read_tasks(file, partial(_snapshot_of_task, repos)))
    os.environ.setdefault("DAYPACK_HOME", str(work / "home"))
    for repo, snapshot in snapshots.items():
        if only in repo:
            click.echo(f"{repo}…", err=True)
            yield repo, _checkout(snapshot, work)


def _snapshot_of_task(repos: Path, row: Mapping[str, Any]) -> tuple[str, Snapshot]:
    clone = find_clone(repos, row["repo"])
    return row["repo"], Snapshot(clone, resolve(clone, row["rev"]))


def _checkout(snapshot: Snapshot, work: Path) -> Path:
    """Return a clean work tree of a snapshot. It borrows the clone's objects, since later commits give nothing away."""
    root = work / "checkouts" / "edited" / f"{snapshot.clone.name}-{snapshot.rev[:12]}"
    if not root.exists():
        root.parent.mkdir(parents=True, exist_ok=True)
        write_git(root.parent, "clone", "--quiet", "--shared", "--no-checkout", str(snapshot.clone), root.name)
    write_git(root, "update-ref", "--no-deref", "HEAD", snapshot.rev)
    write_git(root, "read-tree", "--reset", "HEAD")
    # This undoes the edit of an interrupted run. A partial clone lacks some files, but the rest is written.
    write_git(root, "checkout-index", "--all", "--force", "--index", check=False)
    # The missing files would count as deleted in every review.
    write_git(root, "commit", "--quiet", "--all", "--message=Drop the missing files", check=False)
    return root
