"""Tell which files a commit holds, each with its blob. `disk.py` does the same for the work tree."""

import functools
from collections.abc import Iterable
from pathlib import Path

from ..git import git, split_paths

Tree = dict[str, str]  # path to "mode id", as git writes them
ON_DISK = "100644 "  # the entry of a file whose content git does not have
SUBMODULE = "160000"
LFS = b"version https://git-lfs"


def split_entry(entry: str) -> tuple[str, str]:
    """Return the mode and the object id of an entry of a `Tree`."""
    mode, _, object_id = entry.partition(" ")
    return mode, object_id


def find_commit(folder: Path, name: str) -> str | None:
    """Return the id of the commit that a name stands for, or None if there is none."""
    asked = "--verify", "--quiet", "--end-of-options", name + "^{commit}"
    found = git(folder, "rev-parse", *asked, ok=(0, 1, 128)).decode().strip()
    return found if found.isalnum() else None


def commit_tree(root: Path, commit: str | None) -> Tree:
    """Return the files of a commit, including those of the submodules that are checked out. Do not alter it."""
    if not commit:
        return {}
    tree = _ls_tree(root, commit)
    for path in checked_out(root, _submodules(root, commit)):
        _, pinned = split_entry(tree[path])
        inner = find_commit(root / path, pinned) or find_commit(root / path, "HEAD")
        tree = tree | {f"{path}/{name}": entry for name, entry in commit_tree(root / path, inner).items()}
    return tree


@functools.lru_cache(maxsize=4)
def _ls_tree(root: Path, commit: str) -> Tree:
    tree: Tree = {}
    for row in split_paths(git(root, "ls-tree", "-r", "-z", commit)):
        details, _, path = row.partition("\t")
        mode, _kind, object_id = details.split(" ")
        tree[path] = f"{mode} {object_id}"
    return tree


@functools.lru_cache(maxsize=4)
def _submodules(root: Path, commit: str) -> list[str]:
    return [path for path, entry in _ls_tree(root, commit).items() if entry.startswith(SUBMODULE)]


def checked_out(root: Path, submodules: Iterable[str]) -> list[str]:
    """Return those of the submodules that are checked out below the root, and not reached through a link."""
    folders = {path: root / path for path in submodules}
    return [
        path
        for path, folder in folders.items()
        if folder != root and folder.resolve() == folder and (folder / ".git").exists()
    ]
