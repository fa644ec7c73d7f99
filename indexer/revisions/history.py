"""The recent commits of a work tree: what each said, and which files it changed.

Invariant: the result depends only on the history that the clone holds. The caches only save time.
"""

import contextlib
import functools
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..git import GitError, git
from ..storage.cache import index_path
from ..text.secrets import mask

DEPTH = 2000  # commits
_MAX_FILES = 100  # a larger commit is a reformatting or an import, and says nothing about which files belong together


class Commit(NamedTuple):
    sha: str
    subject: str
    paths: tuple[str, ...]  # relative to the root, as they were named then


def recent_commits(root: Path, revision: str = "HEAD") -> Sequence[Commit]:
    """Return the recent commits, newest first, or none if git cannot tell.

    Merges, very large commits and commits whose parent is missing are left out.
    """
    asked = "--path-format=absolute", "--git-common-dir", "--verify", "--end-of-options", revision + "^{commit}"
    try:
        folder, _, tip = os.fsdecode(git(root, "rev-parse", *asked)).rstrip("\n").rpartition("\n")
        shallow = Path(folder, "shallow")  # deepening a clone changes its history but not its tip
        deepened_at = shallow.stat().st_mtime_ns if shallow.exists() else 0
        return _commits(root, Path(folder).resolve(), tip, deepened_at)
    except GitError:
        return ()


@functools.lru_cache(maxsize=4)
def _commits(root: Path, repository: Path, tip: str, deepened_at: int) -> Sequence[Commit]:
    """Return the commits up to `tip`. Only those that the cache file beside the index lacks are read from git."""
    file = index_path(root, repository).with_suffix(".history")
    key = f"{tip} {deepened_at}"
    try:
        saved_key, rows = json.loads(file.read_bytes())
        commits = [Commit(sha, subject, tuple(paths)) for sha, subject, paths in rows]
    except (OSError, ValueError, TypeError):
        saved_key, commits = "", []
    if saved_key != key:
        shas = git(root, "rev-list", "--no-merges", f"--max-count={DEPTH}", tip, "--").decode().split()
        known = {commit.sha: commit for commit in commits}
        known |= {commit.sha: commit for commit in _read_commits(root, [sha for sha in shas if sha not in known])}
        commits = [known[sha] for sha in shas if sha in known]
        with contextlib.suppress(OSError):  # a read-only cache only costs time
            draft = file.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps([key, commits]), encoding="ascii")
            draft.replace(file)
    return [commit for commit in commits if commit.paths]


def _read_commits(root: Path, shas: Sequence[str]) -> list[Commit]:
    """Read commits from git's trees, never from a blob. If a tree is missing, return the commits before it."""
    options = "--stdin", "-r", "-z", "--name-only", "--no-renames", "--relative", "--encoding=UTF-8"
    asked = "".join(sha + "\n" for sha in shas).encode()
    output = git(root, "diff-tree", *options, "--format=%x00%H %s", stdin=asked, ok=(0, 128))
    commits: list[Commit] = []
    # Each commit is a NUL, its title, and its paths, each of which ends with a NUL. So two NULs start a commit.
    for entry in ("\0" + output.decode(errors="replace")).split("\0\0")[1:]:
        title, _, names = entry.partition("\0")
        sha, _, subject = title.partition(" ")
        paths = tuple(filter(None, names.removeprefix("\n").split("\0")))
        commits.append(Commit(sha, mask("", subject[:200]), paths if len(paths) <= _MAX_FILES else ()))
    return commits
