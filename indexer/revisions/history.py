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
_SWEEP = 100  # files; a larger commit is a reformatting or an import, and ties nothing together


class Commit(NamedTuple):
    sha: str
    subject: str
    paths: tuple[str, ...]  # relative to the root, as they were named then


def recent_commits(root: Path, revision: str = "HEAD") -> Sequence[Commit]:
    """Newest first, without merges, sweeps and commits whose parent is missing. Empty without git or commits."""
    asked = "--path-format=absolute", "--git-common-dir", "--verify", "--end-of-options", revision + "^{commit}"
    try:
        folder, _, tip = os.fsdecode(git(root, "rev-parse", *asked)).rstrip("\n").rpartition("\n")
        shallow = Path(folder, "shallow")  # deepening a clone changes its history but not its tip
        return _commits(root, Path(folder).resolve(), tip, shallow.stat().st_mtime_ns if shallow.exists() else 0)
    except GitError:
        return ()


@functools.lru_cache(maxsize=4)
def _commits(root: Path, repository: Path, tip: str, depth: int) -> Sequence[Commit]:
    file, key = index_path(root, repository).with_suffix(".history"), f"{tip} {depth}"
    try:
        saved_key, rows = json.loads(file.read_bytes())
        commits = [Commit(sha, subject, tuple(paths)) for sha, subject, paths in rows]
    except (OSError, ValueError, TypeError):
        saved_key, commits = "", []
    if saved_key != key:
        shas = git(root, "rev-list", "--no-merges", f"--max-count={DEPTH}", tip, "--").decode().split()
        known = {commit.sha: commit for commit in commits}
        known |= {commit.sha: commit for commit in _read(root, [sha for sha in shas if sha not in known])}
        commits = [known[sha] for sha in shas if sha in known]
        with contextlib.suppress(OSError):  # a read-only cache only costs time
            draft = file.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps([key, commits]), encoding="ascii")
            draft.replace(file)
    return [commit for commit in commits if commit.paths]


def _read(root: Path, shas: Sequence[str]) -> list[Commit]:
    """Reads trees only, never a blob. A clone that lacks trees too yields the commits before the first gap."""
    options = "--stdin", "-r", "-z", "--name-only", "--no-renames", "--relative", "--encoding=UTF-8"
    asked = "".join(sha + "\n" for sha in shas).encode()
    output = git(root, "diff-tree", *options, "--format=%x00%H %s", stdin=asked, ok=(0, 128))
    commits: list[Commit] = []
    for entry in ("\0" + output.decode(errors="replace")).split("\0\0")[1:]:
        title, _, names = entry.partition("\0")
        sha, _, subject = title.partition(" ")
        paths = tuple(filter(None, names.removeprefix("\n").split("\0")))
        commits.append(Commit(sha, mask("", subject[:200]), paths if len(paths) <= _SWEEP else ()))
    return commits
