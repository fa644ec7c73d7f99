"""Tell which files a commit or the disk holds, each with its blob.

Invariant: git is asked only for objects and for its index. Files on disk are compared here, so no filter ever runs.
"""

import functools
import hashlib
import os
import re
import stat
from collections.abc import Collection
from pathlib import Path

from ..git import git, split_paths
from ..text.read import DOUBTFUL, Skipped, read_bytes, settled_stamp

Tree = dict[str, str]  # path to "mode id", as git writes them
ON_DISK = "100644 "  # the entry of a file whose content git does not have
SUBMODULE = "160000"
_SHA1_DIGITS = 40
# One file in the output of `ls-files -v --stage --debug`: its tag, its entry, its path, and the lines of its status.
_INDEX_ENTRY = re.compile(r"^(\S) (\d+ \w+) \d\t([^\0]*)\0((?:  .*\n)*)", re.M)
_INDEX_STAT = "  ctime: {}:{}\n  mtime: {}:{}\n"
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
    """Return the files of a commit, including those of the submodules that are checked out."""
    tree = dict(_ls_tree(root, commit)) if commit else {}
    for path in _submodules(root, tree):
        _, pinned = split_entry(tree[path])
        inner = find_commit(root / path, pinned) or find_commit(root / path, "HEAD")
        tree |= {f"{path}/{name}": entry for name, entry in commit_tree(root / path, inner).items()}
    return tree


@functools.lru_cache(maxsize=4)
def _ls_tree(root: Path, commit: str) -> Tree:
    tree: Tree = {}
    for row in split_paths(git(root, "ls-tree", "-r", "-z", commit)):
        details, _, path = row.partition("\t")
        mode, _kind, object_id = details.split(" ")
        tree[path] = f"{mode} {object_id}"
    return tree


def work_tree(root: Path, listed: Collection[str]) -> Tree:
    """Return the tracked files as they are on disk, and those of `listed` that are untracked."""
    tree = _tracked_files(root)
    for path in _submodules(root, tree):
        tree[path] = f"{SUBMODULE} {find_commit(root / path, 'HEAD')}"
        inner = [name.removeprefix(path + "/") for name in listed if name.startswith(path + "/")]
        tree |= {f"{path}/{name}": entry for name, entry in work_tree(root / path, inner).items()}
    if unknown := {path for path in listed if path not in tree}:
        untracked = split_paths(git(root, "ls-files", "-z", "--others", "--exclude-standard"))
        tree |= dict.fromkeys(unknown.intersection(untracked), ON_DISK)
    return tree


def _tracked_files(root: Path) -> Tree:
    """Return git's index without the deleted files, and with `ON_DISK` as the entry of each edited one."""
    output = git(root, "ls-files", "-z", "-v", "--stage", "--debug").decode(errors="surrogateescape")
    index = root / os.fsdecode(git(root, "rev-parse", "--git-path", "index")).removesuffix("\n")
    index_written_at = index.stat().st_mtime_ns if output else 0
    base = os.path.join(root, "")
    tree: Tree = {}
    for tag, entry, path, recorded in _INDEX_ENTRY.findall(output):
        if tag not in "HM" or entry.startswith(SUBMODULE):  # outside a sparse checkout, or assumed unchanged
            tree[path] = entry
            continue
        try:
            status = os.lstat(base + path)
            if _is_as_recorded(status, recorded) and status.st_mtime_ns < index_written_at:
                tree[path] = entry
            elif not stat.S_ISDIR(status.st_mode):
                tree[path] = entry if _is_unchanged(root, path, entry) else ON_DISK
        except OSError:  # deleted
            continue
    return tree


def _is_as_recorded(status: os.stat_result, recorded: str) -> bool:
    """Tell whether a file has the times and the size that git's index records for it."""
    times = _INDEX_STAT.format(*divmod(status.st_ctime_ns, 10**9), *divmod(status.st_mtime_ns, 10**9))
    return recorded.startswith(times) and f"size: {status.st_size}\t" in recorded


def _submodules(root: Path, tree: Tree) -> list[str]:
    """Return the submodules that are checked out below the root, and not reached through a link."""
    folders = {path: root / path for path, entry in tree.items() if entry.startswith(SUBMODULE)}
    return [
        path
        for path, folder in folders.items()
        if folder != root and folder.resolve() == folder and (folder / ".git").exists()
    ]


def _is_unchanged(root: Path, path: str, entry: str) -> bool:
    """Tell whether a file that was touched still has the content of its entry."""
    _, blob_id = split_entry(entry)
    stamp = settled_stamp(root, path)
    if stamp == DOUBTFUL:
        return _matches_blob(root, path, blob_id)
    return _matches_blob_cached(root, path, blob_id, stamp)


@functools.lru_cache(maxsize=100_000)
def _matches_blob_cached(root: Path, path: str, blob_id: str, stamp: int) -> bool:
    """Remember the result of `_matches_blob` for as long as the file keeps its stamp."""
    return _matches_blob(root, path, blob_id)


def _matches_blob(root: Path, path: str, blob_id: str) -> bool:
    """Tell whether a file is the blob, or what a checkout makes of it: the text with CRLF, or an LFS object."""
    full = root / path
    algorithm = "sha1" if len(blob_id) == _SHA1_DIGITS else "sha256"
    if not full.parent.resolve().is_relative_to(root):
        raise FileNotFoundError(path)
    if full.is_symlink():
        return _blob_id(os.fsencode(os.readlink(full)), algorithm) == blob_id
    if not full.is_file():
        return False
    try:
        data = read_bytes(root, path)
        if _blob_id(data, algorithm) == blob_id or _blob_id(data.replace(b"\r\n", b"\n"), algorithm) == blob_id:
            return True
    except Skipped:  # too large to hold, or unreadable
        if not os.access(full, os.R_OK):
            return False
    return blob_id in _ids_of_large_file(full, algorithm)


def _blob_id(data: bytes, algorithm: str) -> str:
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _ids_of_large_file(path: Path, algorithm: str) -> tuple[str, str]:
    """Read a file in pieces, and return the blob ids of the file itself and of an LFS pointer to it."""
    size = path.stat().st_size
    as_blob = hashlib.new(algorithm, b"blob %d\0" % size, usedforsecurity=False)
    as_lfs_object = hashlib.sha256()
    with path.open("rb") as file:
        while piece := file.read(2**20):
            as_blob.update(piece)
            as_lfs_object.update(piece)
    pointer = b"%b.github.com/spec/v1\noid sha256:%b\nsize %d\n" % (LFS, as_lfs_object.hexdigest().encode(), size)
    return as_blob.hexdigest(), _blob_id(pointer, algorithm)
