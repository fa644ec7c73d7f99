"""Which files a commit or the disk holds, each with its blob.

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
_INDEX_ENTRY = re.compile(r"^(\S) (\d+ \w+) \d\t([^\0]*)\0((?:  .*\n)*)", re.M)
_INDEX_STAT = "  ctime: {}:{}\n  mtime: {}:{}\n"
LFS = b"version https://git-lfs"


def find_commit(folder: Path, name: str) -> str | None:
    asked = "--verify", "--quiet", "--end-of-options", name + "^{commit}"
    found = git(folder, "rev-parse", *asked, ok=(0, 1, 128)).decode().strip()
    return found if found.isalnum() else None


def commit_tree(root: Path, commit: str | None) -> Tree:
    """With the files of the submodules that are checked out."""
    tree = dict(_listed(root, commit)) if commit else {}
    for path in _submodules(root, tree):
        inner = find_commit(root / path, tree[path][7:]) or find_commit(root / path, "HEAD")
        tree |= {f"{path}/{name}": entry for name, entry in commit_tree(root / path, inner).items()}
    return tree


@functools.lru_cache(maxsize=4)
def _listed(root: Path, commit: str) -> Tree:
    rows = (row.partition("\t") for row in split_paths(git(root, "ls-tree", "-r", "-z", commit)))
    return {path: entry[:7] + entry.rpartition(" ")[2] for entry, _, path in rows}


def work_tree(root: Path, listed: Collection[str]) -> Tree:
    """The tracked files as they are on disk, and those of `listed` that are untracked."""
    output = git(root, "ls-files", "-z", "-v", "--stage", "--debug").decode(errors="surrogateescape")
    index = root / os.fsdecode(git(root, "rev-parse", "--git-path", "index")).removesuffix("\n")
    written, base = index.stat().st_mtime_ns if output else 0, os.path.join(root, "")
    tree: Tree = {}
    for tag, entry, path, recorded in _INDEX_ENTRY.findall(output):
        if tag not in "HM" or entry.startswith(SUBMODULE):  # outside a sparse checkout, or assumed unchanged
            tree[path] = entry
            continue
        try:
            status = os.lstat(base + path)
            times = _INDEX_STAT.format(*divmod(status.st_ctime_ns, 10**9), *divmod(status.st_mtime_ns, 10**9))
            if recorded.startswith(times) and f"size: {status.st_size}\t" in recorded and status.st_mtime_ns < written:
                tree[path] = entry
            elif not stat.S_ISDIR(status.st_mode):
                stamp = settled_stamp(root, path)
                same = (_holds if stamp != DOUBTFUL else _holds.__wrapped__)(root, path, entry, stamp)
                tree[path] = entry if same else ON_DISK
        except OSError:  # deleted
            continue
    for path in _submodules(root, tree):
        tree[path] = f"{SUBMODULE} {find_commit(root / path, 'HEAD')}"
        inner = [name[len(path) + 1 :] for name in listed if name.startswith(path + "/")]
        tree |= {f"{path}/{name}": entry for name, entry in work_tree(root / path, inner).items()}
    if unknown := {path for path in listed if path not in tree}:
        untracked = split_paths(git(root, "ls-files", "-z", "--others", "--exclude-standard"))
        tree |= dict.fromkeys(unknown.intersection(untracked), ON_DISK)
    return tree


def _submodules(root: Path, tree: Tree) -> list[str]:
    paths = [path for path, entry in tree.items() if entry.startswith(SUBMODULE)]
    return [
        path for path in paths if (root / path).resolve() == root / path != root and (root / path / ".git").exists()
    ]


@functools.lru_cache(maxsize=100_000)
def _holds(root: Path, path: str, entry: str, stamp: int) -> bool:
    """Whether a file that was touched is still the blob, or what a checkout makes of it: CRLF, or an LFS object."""
    full, digest = root / path, "sha1" if len(entry) == 47 else "sha256"
    if not full.parent.resolve().is_relative_to(root):
        raise FileNotFoundError(path)

    def is_blob(data: bytes) -> bool:
        return hashlib.new(digest, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest() == entry[7:]

    if full.is_symlink() or not full.is_file():
        return full.is_symlink() and is_blob(os.fsencode(os.readlink(full)))
    try:
        data = read_bytes(root, path)
        if is_blob(data) or is_blob(data.replace(b"\r\n", b"\n")):
            return True
    except Skipped:  # too large to hold, or unreadable
        if not os.access(full, os.R_OK):
            return False
    size = full.stat().st_size
    blob, large = hashlib.new(digest, b"blob %d\0" % size, usedforsecurity=False), hashlib.sha256()
    with full.open("rb") as file:
        while piece := file.read(2**20):
            blob.update(piece)
            large.update(piece)
    pointer = b"%b.github.com/spec/v1\noid sha256:%b\nsize %d\n" % (LFS, large.hexdigest().encode(), size)
    return blob.hexdigest() == entry[7:] or is_blob(pointer)
