"""Run git on a repository that is not trusted.

Invariant: no command started here writes to the repository, reads stdin unasked, reaches the network or runs a
program that the repository's configuration names.
"""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from .errors import DaypackError

TIMEOUT = 30
_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", "diff.autoRefreshIndex=false", "log.showSignature=false")
# A git hook that starts daypack passes these on, and they would point every command at the hook's repository.
_DROPPED_VARIABLES = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_DIFF_OPTS"}
)
_FIXED_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "LC_ALL": "C",
}


class GitError(DaypackError):
    """git is missing, failed or took too long."""


class WorkTree(NamedTuple):
    """Where a work tree and its repository are."""

    top: Path
    repository: Path  # the git folder that all work trees of the repository share


def git(folder: Path, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    """Run one git command and return its output. Raise `GitError` unless its exit status is in `ok`.

    Never pass a command that compares with the work tree: those run the repository's filters.
    """
    subcommand = arguments[0]
    command = ["git", "--no-pager"]
    for setting in _SETTINGS:
        command += ["-c", setting]
    if subcommand != "check-ignore":  # which takes plain paths and refuses the flag
        command.append("--literal-pathspecs")
    try:
        done = subprocess.run(
            [*command, *arguments], cwd=folder, env=_environment(), input=stdin, capture_output=True, timeout=TIMEOUT
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git {subcommand} took more than {TIMEOUT} s. Try again, or narrow the request.") from None
    except (OSError, ValueError) as error:
        raise GitError(f"Cannot run git: {error}. Check that it is installed and on PATH.") from None
    if done.returncode not in ok:
        raise GitError(_explain(subcommand, done.stderr.decode(errors="replace").strip()))
    return done.stdout


def _explain(subcommand: str, complaint: str) -> str:
    """Return one line for git's complaint, with a remedy where one is known."""
    if "lazy fetching disabled" in complaint or "promisor remote" in complaint:
        return "This clone lacks files of that revision. Run `git diff` on the same range to fetch them."
    if remedy := re.search(r"git config --global --add safe\.directory .*", complaint):
        return f"git refuses this repository, because another user owns it. If you trust it, run: {remedy[0].strip()}"
    first_line, _, _ = complaint.partition("\n")
    return f"git {subcommand} failed: {first_line}"


def refusal(folder: Path) -> str:
    """Return the cause and the remedy if git refuses to read the repository at a folder, or else ""."""
    try:
        git(folder, "rev-parse", "--git-dir")
    except GitError as error:
        return str(error) if "safe.directory" in str(error) else ""
    return ""


def _environment() -> dict[str, str]:
    inherited = {key: value for key, value in os.environ.items() if key not in _DROPPED_VARIABLES}
    # A relative entry would find a `git` that the repository holds.
    path = os.pathsep.join(entry for entry in os.get_exec_path() if os.path.isabs(entry))
    return inherited | _FIXED_VARIABLES | {"PATH": path or os.defpath}


def split_paths(output: bytes) -> list[str]:
    """Return the fields of output that was asked for with `-z`."""
    return output.decode(errors="surrogateescape").split("\0")[:-1]


def locate(folder: Path) -> WorkTree | None:
    """Return the work tree that holds a folder, or None if there is none or if it ignores the folder."""
    try:
        output = git(folder, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
    except GitError:
        return None
    top, _, repository = os.fsdecode(output).removesuffix("\n").partition("\n")
    work_tree = WorkTree(top=Path(top).resolve(), repository=Path(repository).resolve())
    # `core.worktree` can name any folder as the top, so git's answer counts only if the `.git` entry is there.
    nearest_top = next((candidate for candidate in (folder, *folder.parents) if is_top(candidate)), None)
    if nearest_top is None or not work_tree.top.exists() or not nearest_top.samefile(work_tree.top):
        return None
    return None if folder != nearest_top and _is_ignored(folder) else work_tree


def _is_ignored(folder: Path) -> bool:
    try:
        return bool(git(folder, "check-ignore", ".", ok=(0, 1)))
    except GitError:
        return False


def is_top(folder: Path) -> bool:
    """Tell whether git would stop here in its search for a repository. It passes over an empty `.git` folder."""
    return os.path.isfile(folder / ".git") or os.path.lexists(folder / ".git" / "HEAD")


def project_top(folder: Path) -> Path:
    """Return the top of the work tree that holds a folder, or the folder itself if none does."""
    work_tree = locate(folder)
    return work_tree.top if work_tree else folder


def find_root(given: str | None) -> Path:
    """Return the folder to index: the one given, else the enclosing work tree, else the current folder."""
    if given is None:
        here = Path.cwd().resolve()
        return project_top(here)
    if not os.path.isdir(given):
        raise DaypackError(f"The root {given!r} is not a folder. Pass --root the top folder of a project.")
    return Path(given).resolve()
