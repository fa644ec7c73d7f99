"""Make tasks from a repository's own history: a fix's subject line, and the lines that it had to change.

Invariant: all tasks share one revision that is older than every fix, and their lines are numbered as they are there.
"""

import re
from pathlib import Path
from typing import Any

from ...indexer.errors import DaypackError
from ...indexer.git import git, split_paths
from ..checkouts import Snapshot, hunks, resolve
from ..paths import is_source

LOOK_BACK = 400
MOST_TASKS = 40
MOST_FILES = 2
MOST_LINES = 60
_FIX = re.compile(r"\b(fix(e[sd])?|bug(fix)?)\b", re.IGNORECASE)
_CHORE = re.compile(
    r"^(docs?|chore|ci|tests?|style|build|revert)\b|\b(typos?|spelling|lint\w*|clippy|mypy|warnings?|comments?|docs?|docstrings?|examples?|unused)\b",
    re.IGNORECASE,
)
_PULL_REQUEST = re.compile(r"\s*\(#\d+\)")


def mine_fixes(clone: Path) -> list[dict[str, Any]]:
    """Return the rows of a task file, from the later half of the history or its last 400 steps."""
    ancestors = git(clone, "rev-list", "--first-parent", f"--max-count={2 * LOOK_BACK}", resolve(clone, "HEAD")).split()
    base = Snapshot(clone, ancestors[len(ancestors) // 2].decode())
    paths = base.paths()
    rows: list[dict[str, Any]] = []
    log = git(clone, "log", "-z", "--reverse", "--min-parents=1", "--no-merges", "--format=%H %s", f"{base.rev}..HEAD")
    for entry in log.decode(errors="replace").split("\0")[:-1]:
        commit, _, subject = _PULL_REQUEST.sub("", entry).partition(" ")
        if len(rows) == MOST_TASKS or not _describes_fix(subject):
            continue
        changed = split_paths(git(clone, "diff-tree", "-r", "-z", "--name-only", f"{commit}^", commit))
        files = [path for path in changed if is_source(path)]
        is_small_edit = 1 <= len(files) <= MOST_FILES and paths.issuperset(files)
        if is_small_edit and (gold := _gold(base, commit, files)):
            rows.append({"id": commit[:12], "repo": clone.name, "rev": base.rev, "query": subject, "gold": gold})
    if not rows:
        raise DaypackError(
            f"Found no small commit with 'fix' or 'bug' in its subject in the recent history of {clone}. "
            "Fetch the full history, or pass a task file."
        )
    return rows


def _describes_fix(subject: str) -> bool:
    """Say whether a commit's subject is about a fix to the code, and long enough to serve as a query."""
    return bool(_FIX.search(subject)) and not _CHORE.search(subject) and len(subject.split()) >= 4


def _gold(base: Snapshot, commit: str, files: list[str]) -> dict[str, list[list[int]]] | None:
    """Return the ranges of lines that the fix changed in each file, numbered as they are in the base.

    The result is None if the fix is large, or touches lines that changed after the base.
    """
    gold: dict[str, list[list[int]]] = {}
    size = 0
    for path in files:
        earlier = hunks(base.clone, base.rev, f"{commit}^", path)
        for old, new in hunks(base.clone, f"{commit}^", commit, path):
            size += len(old) + len(new)
            site = old or range(max(old.start - 2, 1), old.start + 2)  # an insertion: two lines either side
            if any(after.start < site.stop and site.start < after.stop for _, after in earlier):
                return None
            shift = sum(len(before) - len(after) for before, after in earlier if after.stop <= site.start)
            gold.setdefault(path, []).append([site.start + shift, site.stop - 1 + shift])
    return gold if size <= MOST_LINES else None
