"""Tell which files the disk holds, each with its blob if git has that content.

Invariant: git is asked only for its index. Files on disk are compared here, so no filter ever runs.
"""

import functools
import hashlib
import os
import re
import stat
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ..git import git, split_paths
from ..storage.table import FileTable
from ..storage.view import View
from ..text.read import DOUBTFUL, Skipped, read_bytes, settled_stamp, stamp_of
from .revision import LFS, ON_DISK, SUBMODULE, Tree, checked_out, find_commit, split_entry

_SHA1_DIGITS = 40
# One file in the output of `ls-files -v --stage --debug`: its tag, its entry, its path, and the lines of its status.
_INDEX_ENTRY = re.compile(r"^(\S) (\d+ \w+) \d\t([^\0]*)\0((?:  .*\n)*)", re.M)
_INDEX_STAT = "  ctime: {}:{}\n  mtime: {}:{}\n"
_MOST_NAMED = 50  # untracked files that git is asked about by name, which spares it a walk of the tree


class WorkTreeFiles(NamedTuple):
    """What the disk holds."""

    tree: Tree  # the tracked files, and those untracked ones that are indexed
    changed: list[str]  # the paths whose entries differ from those of the tree that was given, sorted
    unmerged: list[str]  # the files of an unfinished merge, sorted


class _Staged(NamedTuple):
    """One file in git's index."""

    tag: str
    entry: str
    recorded: str  # its times and size when git last saw it


class _GitIndex(NamedTuple):
    stamp: int
    written_at: int  # in nanoseconds
    files: dict[str, _Staged]
    submodules: list[str]
    unmerged: list[str]


def work_tree(view: View, before: Tree) -> WorkTreeFiles:
    """Return the files on disk, compared with a commit's. A server looks only at those changed since its last call."""
    tracked = view.lasting.pop(_TrackedFiles, None) or _TrackedFiles(view.root)
    tracked.update(view.table)
    view.lasting[_TrackedFiles] = tracked  # only now, so that one whose update failed halfway is not kept
    others = _other_files(view.root, tracked.index, tracked.tree, tracked.untracked)
    tree = tracked.tree | others
    changed = sorted(
        path for path in tracked.perhaps_unlike(before) | others.keys() if before.get(path) != tree.get(path)
    )
    return WorkTreeFiles(tree, changed, tracked.index.unmerged)


class _TrackedFiles:
    """Keeps git's index compared with the disk. The table of indexed files tells which to look at again."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._table = FileTable()
        self._unwatched: set[str] = set()  # tracked files whose changes the table would not show
        self._base: Tree | None = None  # what `tree` was last compared with
        self._perhaps_unlike_base: set[str] = set()
        self.index = _GitIndex(DOUBTFUL, written_at=0, files={}, submodules=[], unmerged=[])
        self.tree: Tree = {}  # without the deleted files, and with `ON_DISK` as the entry of each edited one
        self.untracked: set[str] = set()  # the files of the table that are not in `tree`

    def update(self, table: FileTable) -> None:
        index = _read_index(self._root, known=self.index)
        if index is self.index:
            suspects = table.changed_since(self._table) | self._unwatched
        else:
            suspects = index.files.keys() | table.files.keys()
            self.tree, self.untracked, self._base = {}, set(), None
        self.index, self._table, self._unwatched = index, table, set()
        for path in suspects:
            self._compare(path)
        self._perhaps_unlike_base |= suspects

    def perhaps_unlike(self, base: Tree) -> set[str]:
        """Return the paths in which the tracked files differ from a tree, and perhaps some more."""
        if base is not self._base:
            self._base, self._perhaps_unlike_base = base, {path for path, _ in base.items() ^ self.tree.items()}
        return self._perhaps_unlike_base

    def _compare(self, path: str) -> None:
        self.tree.pop(path, None)
        self.untracked.discard(path)
        stored = self._table.files.get(path)
        if path in self.index.files:
            entry, stamp = _entry_on_disk(self._root, self.index, path)
            if entry:
                self.tree[path] = entry
            if stamp is not None and (not stored or stamp == DOUBTFUL or stored.stamp != stamp):
                self._unwatched.add(path)
        if stored and path not in self.tree:
            self.untracked.add(path)


def _other_files(root: Path, index: _GitIndex, tracked: Tree, others: Collection[str]) -> Tree:
    """Return the files of the submodules, and those of `others` that are untracked."""
    tree: Tree = {}
    for path in checked_out(root, index.submodules):
        tree[path] = f"{SUBMODULE} {find_commit(root / path, 'HEAD')}"
        inner_index = _read_index(root / path, known=None)
        entries = {name: _entry_on_disk(root / path, inner_index, name).entry for name in inner_index.files}
        inner_tree = {name: entry for name, entry in entries.items() if entry}
        inner_others = [name.removeprefix(path + "/") for name in others if name.startswith(path + "/")]
        inner_tree |= _other_files(root / path, inner_index, inner_tree, inner_others)
        tree |= {f"{path}/{name}": entry for name, entry in inner_tree.items()}
    if unknown := {path for path in others if path not in tracked and path not in tree}:
        named = sorted(unknown) if len(unknown) <= _MOST_NAMED else []
        untracked = split_paths(git(root, "ls-files", "-z", "--others", "--exclude-standard", "--", *named))
        tree |= dict.fromkeys(unknown.intersection(untracked), ON_DISK)
    return tree


def _read_index(root: Path, known: _GitIndex | None) -> _GitIndex:
    """Return git's index, which is `known` itself if git has not written it since."""
    file = (root / os.fsdecode(git(root, "rev-parse", "--git-path", "index")).removesuffix("\n")).resolve()
    try:
        stamp, written_at = settled_stamp(file.parent, file.name), file.stat().st_mtime_ns
    except FileNotFoundError:  # nothing was ever added
        stamp, written_at = DOUBTFUL, 0
    if known and stamp != DOUBTFUL and stamp == known.stamp:
        return known
    output = git(root, "ls-files", "-z", "-v", "--stage", "--debug").decode(errors="surrogateescape")
    files = {path: _Staged(tag, entry, recorded) for tag, entry, path, recorded in _INDEX_ENTRY.findall(output)}
    submodules = [path for path, staged in files.items() if staged.entry.startswith(SUBMODULE)]
    unmerged = sorted(path for path, staged in files.items() if staged.tag in "Mm")
    return _GitIndex(stamp, written_at, files, submodules, unmerged)


class _OnDisk(NamedTuple):
    entry: str  # "" if the file is deleted
    stamp: int | None  # of the file that was compared; None if the disk does not matter


def _entry_on_disk(root: Path, index: _GitIndex, path: str) -> _OnDisk:
    """Compare one tracked file with the disk."""
    tag, entry, recorded = index.files[path]
    if tag not in "HM" or entry.startswith(SUBMODULE):  # outside a sparse checkout, or assumed unchanged
        return _OnDisk(entry, None)
    try:
        status = os.lstat(f"{root}/{path}")
        if stat.S_ISDIR(status.st_mode):
            return _OnDisk("", DOUBTFUL)
        is_untouched = _is_as_recorded(status, recorded) and status.st_mtime_ns < index.written_at
        return _OnDisk(entry if is_untouched or _is_unchanged(root, path, entry) else ON_DISK, stamp_of(status))
    except OSError:
        return _OnDisk("", DOUBTFUL)


def _is_as_recorded(status: os.stat_result, recorded: str) -> bool:
    """Tell whether a file has the times and the size that git's index records for it."""
    times = _INDEX_STAT.format(*divmod(status.st_ctime_ns, 10**9), *divmod(status.st_mtime_ns, 10**9))
    return recorded.startswith(times) and f"size: {status.st_size}\t" in recorded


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
