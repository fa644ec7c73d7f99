"""Give each tool its own checkout of a revision, cached in the work folder.

Invariant: a checkout holds no object that came after its revision, and the clone that it came from is only read.
"""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..indexer.errors import DaypackError
from ..indexer.git import git, split_paths
from ..indexer.text.decode import decode

_SETTINGS = ("user.name=bench", "user.email=bench@example.com", "commit.gpgSign=false", "core.autocrlf=false")
_QUIET = (f"core.hooksPath={os.devnull}", "gc.auto=0", "maintenance.auto=false")
# The peers keep their indexes in the work tree, where no tool should take them for a change.
INDEX_FOLDERS = (".codegraph", ".code-review-graph", ".context-router")


@dataclass(frozen=True)
class Snapshot:
    """A snapshot is a clone at one commit. With `root`, it is only that folder and has no history."""

    clone: Path
    rev: str
    root: str = ""

    def paths(self) -> frozenset[str]:
        narrow = [self.root] if self.root else []
        return frozenset(split_paths(git(self.clone, "ls-tree", "-rz", "--name-only", self.rev, "--", *narrow)))

    def text(self, path: str) -> str:
        return decode(git(self.clone, "cat-file", "blob", f"{self.rev}:{path}")) or ""


def find_clone(repos: Path, repo: str) -> Path:
    """Return the clone of `OWNER/NAME`, which is in `repos` under that path or under `NAME` alone."""
    name = repo.split("/")[-1]
    for clone in repos / repo, repos / name:
        if clone.is_dir():
            return clone.resolve()
    raise DaypackError(f"There is no clone of {repo}. Put one at {repos / repo}, or pass --repos its parent folder.")


def resolve(clone: Path, rev: str) -> str:
    """Return the full hash of the commit that `rev` names."""
    found = git(clone, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{rev}^{{commit}}", ok=(0, 1))
    if not found:
        raise DaypackError(f"{clone} has no commit {rev!r}. Fetch its full history.")
    return found.decode().strip()


def hunks(clone: Path, old: str, new: str, path: str) -> list[tuple[range, range]]:
    """Return the old and new line numbers of each change. An empty range starts at the line after the gap."""
    patch = git(clone, "diff-tree", "-p", "-U0", "--text", old, new, "--", path)

    def lines(start: bytes, count: bytes) -> range:
        # For an empty range git gives the line before the gap.
        first = int(start) + 1 if count == b"0" else int(start)
        return range(first, first + int(count or 1))

    headers = re.findall(rb"^@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@", patch, re.MULTILINE)
    return [
        (lines(old_start, old_count), lines(new_start, new_count))
        for old_start, old_count, new_start, new_count in headers
    ]


def checkout(snapshot: Snapshot, work: Path, tool: str) -> Path:
    """Return the tool's own checkout of the snapshot, and make it on first use."""
    name = re.sub(r"[^\w.-]+", "-", f"{snapshot.rev[:12]}-{snapshot.root}").rstrip("-")
    folder = work / "checkouts" / tool / name
    if not folder.exists():
        draft = _draft(folder)
        _init(draft)
        history = _history(snapshot, work)
        alternates = draft / ".git/objects/info/alternates"
        alternates.write_bytes(os.fsencode(os.path.relpath(history, draft / ".git/objects")) + b"\n")
        if (history / "shallow").exists():
            shutil.copy(history / "shallow", draft / ".git")
        if snapshot.root:
            write_git(draft, "read-tree", f"--prefix={snapshot.root}/", f"{snapshot.rev}:{snapshot.root}")
        else:
            write_git(draft, "read-tree", snapshot.rev)
            write_git(draft, "update-ref", "HEAD", snapshot.rev)
        # A partial clone lacks some large files. The rest is written all the same.
        write_git(draft, "checkout-index", "--all", "--index", check=False)
        if snapshot.root:
            remove(draft / ".git")
            _commit_all(draft)
        draft.rename(folder)
    return folder


def copy_tree(source: Path, folder: Path) -> Path:
    """Make `folder` a repository of one commit that holds the files of `source`, unless it exists, and return it."""
    if not folder.exists():
        draft = _draft(folder)
        ignore = shutil.ignore_patterns(".git", *INDEX_FOLDERS)
        shutil.copytree(source, draft, symlinks=True, ignore=ignore, dirs_exist_ok=True)
        _commit_all(draft)
        draft.rename(folder)
    return folder


def write_git(folder: Path, *arguments: str, stdin: bytes = b"", check: bool = True) -> None:
    """Run a git command that writes to the work folder, however long it takes."""
    settings = [part for setting in _SETTINGS + _QUIET for part in ("-c", setting)]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    command = ["git", "--literal-pathspecs", *settings, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True)
    if check and done.returncode:
        raise DaypackError(f"git {arguments[0]} failed in {folder}: {done.stderr.decode(errors='replace')}")


def remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder, onerror=_remove_read_only)


def _history(snapshot: Snapshot, work: Path) -> Path:
    """Return an object folder with all that leads up to the revision. The tools' checkouts share it."""
    folder = work / "history" / snapshot.rev
    if not folder.exists():
        draft = _draft(folder)
        (draft / "pack").mkdir()
        options = "--quiet", "--revs", "--delta-base-offset", "--missing=allow-any"
        write_git(snapshot.clone, "pack-objects", *options, str(draft / "pack/pack"), stdin=snapshot.rev.encode())
        shallow = snapshot.clone / os.fsdecode(git(snapshot.clone, "rev-parse", "--git-path", "shallow")).strip()
        if shallow.exists():
            shutil.copy(shallow, draft)
        try:
            draft.rename(folder)
        except OSError:
            if not folder.exists():  # else a run beside this one was quicker
                raise
            remove(draft)
    return folder


def _draft(folder: Path) -> Path:
    """Make an empty folder in which to build `folder`, so that an interrupted run leaves nothing that looks whole."""
    draft = folder.with_name(f"{folder.name}.{os.getpid()}.draft")
    remove(draft)
    draft.mkdir(parents=True)
    return draft


def _init(folder: Path) -> None:
    write_git(folder, "init", "--quiet", "--initial-branch=main", "--template=")
    (folder / ".git/info").mkdir()
    (folder / ".git/info/exclude").write_text("\n".join(INDEX_FOLDERS) + "\n")


def _commit_all(folder: Path) -> None:
    _init(folder)
    write_git(folder, "add", "--all", "--force")
    write_git(folder, "commit", "--quiet", "--allow-empty", "--message=Snapshot")


def _remove_read_only(_call: object, path: str, _error: object) -> None:
    """Remove a file that is read-only, as git's objects are. Windows refuses to until it is made writable."""
    os.chmod(path, 0o700)
    os.unlink(path)
