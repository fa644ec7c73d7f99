"""Other states of the tree: which files a commit or the disk holds, and a `Snapshot` that differs from the index.

Invariant: git is asked only for objects and for its index. Files on disk are compared here, so no filter ever runs.
"""

import functools
import hashlib
import os
import re
import stat
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from .config import Config
from .facts import NO_FACTS, Facts
from .git import GitError, git, split_paths
from .guarded import guarded_facts
from .read import DOUBTFUL, MAX_FILE_BYTES, Skipped, read_bytes, settled_stamp, to_text
from .record import names_of
from .view import View

Tree = dict[str, str]  # path to "mode id", as git writes them
Source = str | bytes | None  # a tree's entry, the content itself, or no such file
ON_DISK = "100644 "  # the entry of a file whose content git does not have
_SUBMODULE, _LINK = "160000", "120000"
_NOT_FILES = {_SUBMODULE: "submodule", _LINK: "symbolic link"}
_INDEX_ENTRY = re.compile(r"^(\S) (\d+ \w+) \d\t([^\0]*)\0((?:  .*\n)*)", re.M)
_INDEX_STAT = "  ctime: {}:{}\n  mtime: {}:{}\n"
_LFS = b"version https://git-lfs"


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
        if tag not in "HM" or entry.startswith(_SUBMODULE):  # outside a sparse checkout, or assumed unchanged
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
        tree[path] = f"{_SUBMODULE} {find_commit(root / path, 'HEAD')}"
        inner = [name[len(path) + 1 :] for name in listed if name.startswith(path + "/")]
        tree |= {f"{path}/{name}": entry for name, entry in work_tree(root / path, inner).items()}
    if unknown := {path for path in listed if path not in tree}:
        untracked = split_paths(git(root, "ls-files", "-z", "--others", "--exclude-standard"))
        tree |= dict.fromkeys(unknown.intersection(untracked), ON_DISK)
    return tree


def _submodules(root: Path, tree: Tree) -> list[str]:
    paths = [path for path, entry in tree.items() if entry.startswith(_SUBMODULE)]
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
    pointer = b"%b.github.com/spec/v1\noid sha256:%b\nsize %d\n" % (_LFS, large.hexdigest().encode(), size)
    return blob.hexdigest() == entry[7:] or is_blob(pointer)


def _read_blobs(folder: Path, ids: Collection[str]) -> dict[str, bytes]:
    """Leaves out those that are too large. Sizes are asked first, so that these are never read."""
    rows = git(folder, "cat-file", "--batch-check", stdin="\n".join(ids).encode(), ok=(0, 128)).decode().splitlines()
    found = [row.split() for row in rows if " blob " in row]
    if len(found) < len(ids):
        raise GitError("This clone lacks files of that revision. Run `git diff` on the same range to fetch them.")
    wanted = [row for row in found if int(row[2]) <= MAX_FILE_BYTES]
    output, end = git(folder, "cat-file", "--batch", stdin="\n".join(row[0] for row in wanted).encode()), -1
    blobs: dict[str, bytes] = {}
    for name, _, size in wanted:
        start = output.index(b"\n", end + 1) + 1
        end = start + int(size)
        blobs[name] = output[start:end]
    return blobs


class Revision:
    """The index with some files replaced, added or removed. Only those are read from git and parsed, when needed."""

    def __init__(self, view: View, config: Config, sources: Mapping[str, Source], hidden: Collection[str]) -> None:
        """`hidden` files are never read."""
        self._view, self._config, self._sources = view, config, sources
        self._own = sorted(path for path, source in sources.items() if source is not None and path not in hidden)
        self.paths = {*(path for path in view.paths if path not in sources), *self._own}
        self.notes = dict.fromkeys(hidden, "excluded")  # why a file that was asked for has no text
        self._texts: dict[str, str] = {}
        self._facts: dict[str, Facts] = {}
        self._holding: dict[str, list[str]] = {}

    def load(self, paths: Iterable[str]) -> None:
        """Reads many files with one call of git."""
        root = self._view.root
        wanted: dict[Path, dict[str, str]] = {}
        for path in paths:
            source = self._sources.get(path)
            if path in self._texts or path not in self.paths or source is None:
                continue
            if isinstance(source, bytes):
                self._keep(path, source)
            elif source[:6] in _NOT_FILES:
                self._texts[path], self.notes[path] = "", _NOT_FILES[source[:6]]
            else:
                wanted.setdefault(_repository(root, path), {})[path] = source[7:]
        for folder, ids in wanted.items():
            blobs = _read_blobs(folder, set(ids.values()))
            for path, name in ids.items():
                self._keep(path, blobs.get(name))

    def _keep(self, path: str, data: bytes | None) -> None:
        try:
            if data is None or len(data) > MAX_FILE_BYTES or data.startswith(_LFS):
                raise Skipped("large file")
            self._texts[path] = to_text(path, data)
        except Skipped as reason:
            self._texts[path], self.notes[path] = "", str(reason)

    def text(self, path: str) -> str:
        if path not in self._sources:
            return self._view.text(path)
        self.load([path])
        return self._texts.get(path, "")

    def facts(self, path: str) -> Facts:
        if path not in self._sources:
            return self._view.facts(path)
        if path not in self._facts and (text := self.text(path)):
            # What the index would not parse, or could not, is not parsed here either.
            indexed = self._view.files.get(path)
            language = indexed.language if indexed else self._config.language_for(path)
            fit = language != "" and self.check_deadline()
            self._facts[path] = guarded_facts(path, text, language) if fit else NO_FACTS
        return self._facts.get(path, NO_FACTS)

    def defining(self, name: str) -> Sequence[str]:
        # The last word of a name or key stands in the file's text or path; `language:` has no such word.
        word = "" if name.endswith(":") and name.islower() else "".join(re.findall(r"\w+", name)[-1:])
        own = [path for path in self._with(word) if self.check_deadline() and name in names_of(self.facts(path))]
        return self._merged(self._view.defining(name), own)

    def mentioning(self, name: str) -> Sequence[str]:
        whole = re.compile(rf"{re.escape(name)}(?!\w)")
        own = [path for path in self._with(name) if whole.search(self._texts[path])]
        return self._merged(self._view.mentioning(name), own)

    def check_deadline(self) -> bool:
        return self._view.check_deadline()

    def _with(self, word: str) -> list[str]:
        if word not in self._holding:
            self.load(() if self._holding else self._own)
            self._holding[word] = [path for path in self._own if word in self._texts[path] or word in path]
        return self._holding[word]

    def _merged(self, indexed: Sequence[str], own: list[str]) -> list[str]:
        return sorted([*(path for path in indexed if path not in self._sources), *own])


def _repository(root: Path, path: str) -> Path:
    """The submodule that holds a file, or the root."""
    folders = (root / folder for folder in Path(path).parents[:-1] if ".." not in folder.parts)
    return next((f for f in folders if os.path.exists(f / ".git") and f.resolve().is_relative_to(root)), root)
