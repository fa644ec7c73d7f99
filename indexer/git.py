"""Run git on a repository that is not trusted.

Invariant: no command started here writes to the repository, reads stdin unasked, reaches the network or runs a
program that the repository's configuration names.
"""

import os
import subprocess
from pathlib import Path

from .errors import DaypackError

TIMEOUT = 30
_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", "diff.autoRefreshIndex=false", "log.showSignature=false")
# A git hook that starts daypack passes these on, and they would point every command at the hook's repository.
_DROPPED = frozenset({"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_DIFF_OPTS"})
_FIXED = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "LC_ALL": "C",
}


class GitError(DaypackError):
    """git is missing, failed or took too long."""


def git(folder: Path, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    """The output of one command. Use none that compares with the work tree: those run the repository's filters."""
    command = ["git", "--no-pager", *(part for setting in _SETTINGS for part in ("-c", setting))]
    if arguments[0] != "check-ignore":  # which takes plain paths and refuses the flag
        command.append("--literal-pathspecs")
    environment = {key: value for key, value in os.environ.items() if key not in _DROPPED} | _FIXED
    # A relative entry would find a `git` that the repository holds.
    environment["PATH"] = os.pathsep.join(filter(os.path.isabs, os.get_exec_path())) or os.defpath
    try:
        done = subprocess.run(
            [*command, *arguments], cwd=folder, env=environment, input=stdin, capture_output=True, timeout=TIMEOUT
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git {arguments[0]} took more than {TIMEOUT} s. Try again, or narrow the request.") from None
    except (OSError, ValueError) as error:
        raise GitError(f"Cannot run git: {error}. Check that it is installed and on PATH.") from None
    if done.returncode not in ok:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git {arguments[0]} failed: {reason}")
    return done.stdout


def split_paths(output: bytes) -> list[str]:
    """The fields of `-z` output."""
    return output.decode(errors="surrogateescape").split("\0")[:-1]


def locate(folder: Path) -> tuple[Path, Path] | None:
    """The top of the work tree that holds `folder`, and the git folder that all its work trees share."""
    try:
        output = git(folder, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
    except GitError:
        return None
    top, _, common = os.fsdecode(output).removesuffix("\n").partition("\n")
    nearest = next(filter(is_top, (folder, *folder.parents)), None)
    # `core.worktree` can name any folder as the top.
    return (
        (Path(top).resolve(), Path(common).resolve()) if nearest and nearest.resolve() == Path(top).resolve() else None
    )


def is_top(folder: Path) -> bool:
    """Whether git would stop here in its search for a repository. It passes over an empty `.git` folder."""
    return os.path.isfile(folder / ".git") or os.path.lexists(folder / ".git" / "HEAD")


def find_root(given: str | None) -> Path:
    """The folder to index: the one given, else the enclosing work tree, else the current folder."""
    if given is None:
        here = Path.cwd().resolve()
        return found[0] if (found := locate(here)) else here
    if not os.path.isdir(given):
        raise DaypackError(f"The root {given!r} is not a folder. Pass --root the top folder of a project.")
    return Path(given).resolve()
