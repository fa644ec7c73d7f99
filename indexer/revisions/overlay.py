"""Another state of the tree as a `Snapshot`: the index, with the files that differ laid over it.

Invariant: those files are read from git's objects or given as bytes, never from the disk.
"""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from ..config import Config
from ..facts import NO_FACTS, Facts
from ..git import GitError, git
from ..parsing.pool import facts_of_text
from ..parsing.record import names_of
from ..storage.view import View
from ..text.read import MAX_FILE_BYTES, Skipped, to_text
from .revision import LFS, SUBMODULE, split_entry

Source = str | bytes | None  # a tree's entry, the content itself, or no such file
MISSING = "not in this clone; `git diff` may fetch it"
_MOST_STOPS = 50  # blobs of one batch at which git may give up
_NOT_FILES = {SUBMODULE: "submodule", "120000": "symbolic link"}


def _blob_sizes(folder: Path, ids: Collection[str]) -> dict[str, int]:
    """Return the size of each blob that the clone has. In a partial clone, git may stop at one that it cannot fetch."""
    sizes: dict[str, int] = {}
    unasked = sorted(ids)
    for _ in range(_MOST_STOPS):
        asked = "\n".join(unasked).encode()
        rows = git(folder, "cat-file", "--batch-check", stdin=asked, ok=(0, 128)).decode().splitlines()
        found = [row.split() for row in rows if " blob " in row]
        sizes |= {blob_id: int(size) for blob_id, _, size in found}
        unasked = unasked[len(rows) + 1 :]
        if not unasked:
            return sizes
    raise GitError("This clone lacks many files of that revision. Run `git diff` on the same range to fetch them.")


def _read_blobs(folder: Path, sizes: Mapping[str, int]) -> dict[str, bytes]:
    """Return the content of each blob by its id. Those that are too large are never read."""
    sizes = {blob_id: size for blob_id, size in sizes.items() if size <= MAX_FILE_BYTES}
    output = git(folder, "cat-file", "--batch", stdin="\n".join(sizes).encode())
    blobs: dict[str, bytes] = {}
    header_start = 0
    for blob_id, size in sizes.items():  # each is a header line, the content and a line end
        start = output.index(b"\n", header_start) + 1
        blobs[blob_id] = output[start : start + size]
        header_start = start + size + 1
    return blobs


class Revision:
    """The index with some files replaced, added or removed. Only those are read from git and parsed, when needed."""

    def __init__(self, view: View, config: Config, sources: Mapping[str, Source], hidden: Collection[str]) -> None:
        """Lay `sources` over the view. The `hidden` files among them are never read."""
        self._view = view
        self._config = config
        self._sources = sources
        self._overlaid = sorted(path for path, source in sources.items() if source is not None and path not in hidden)
        self.paths, self.path_memo = view.paths, view.path_memo
        if set(self._overlaid) != {path for path in sources if path in view.paths}:  # files came or went
            self.paths = {*(path for path in view.paths if path not in sources), *self._overlaid}
            self.path_memo = {}
        self.notes = dict.fromkeys(hidden, "excluded")  # why a file that was asked for has no text
        self._texts: dict[str, str] = {}
        self._facts: dict[str, Facts] = {}
        self._paths_by_word: dict[str, list[str]] = {}
        self._names: dict[str, set[str]] = {}

    def load(self, paths: Iterable[str]) -> None:
        """Read the texts of many files at once, with one batch of git calls for each repository."""
        root = self._view.root
        wanted: dict[Path, dict[str, str]] = {}  # for each repository, the blob id of each path
        for path in paths:
            source = self._sources.get(path)
            if path in self._texts or path not in self.paths or source is None:
                continue
            if isinstance(source, bytes):
                self._store_text(path, source)
                continue
            mode, blob_id = split_entry(source)
            if mode in _NOT_FILES:
                self._skip(path, _NOT_FILES[mode])
            else:
                wanted.setdefault(_repository(root, path), {})[path] = blob_id
        for folder, ids in wanted.items():
            sizes = _blob_sizes(folder, set(ids.values()))
            blobs = _read_blobs(folder, sizes)
            for path, blob_id in ids.items():
                if blob_id in sizes:
                    self._store_text(path, blobs.get(blob_id))
                else:
                    self._skip(path, MISSING)

    def _store_text(self, path: str, data: bytes | None) -> None:
        try:
            if data is None or len(data) > MAX_FILE_BYTES or data.startswith(LFS):
                raise Skipped("large file")
            self._texts[path] = to_text(path, data)
        except Skipped as reason:
            self._skip(path, str(reason))

    def _skip(self, path: str, reason: str) -> None:
        self._texts[path] = ""
        self.notes[path] = reason

    def text(self, path: str) -> str:
        if path not in self._sources:
            return self._view.text(path)
        self.load([path])
        return self._texts.get(path, "")

    def language(self, path: str) -> str:
        if path not in self.paths:
            return ""
        if path in self._view.paths:
            return self._view.language(path)
        return self.facts(path).language

    def facts(self, path: str) -> Facts:
        if path not in self._sources:
            return self._view.facts(path)
        if path not in self._facts and (text := self.text(path)):
            # What the index would not parse, or could not, is not parsed here either.
            indexed = self._view.files.get(path)
            language = indexed.language if indexed else self._config.language_for(path)
            should_parse = language != "" and self.check_deadline()
            self._facts[path] = facts_of_text(path, text, language) if should_parse else NO_FACTS
        return self._facts.get(path, NO_FACTS)

    def defining(self, name: str) -> Sequence[str]:
        word = _word_to_search(name)
        own = [path for path in self._overlaid_with(word) if self.check_deadline() and name in self._names_in(path)]
        return self._merge(self._view.defining(name), own)

    def mentioning(self, name: str) -> Sequence[str]:
        own = [path for path in self._overlaid_with(name) if name in self._texts[path]]
        return self._merge(self._view.mentioning(name), own)

    def check_deadline(self) -> bool:
        return self._view.check_deadline()

    def _names_in(self, path: str) -> set[str]:
        if path not in self._names:
            self._names[path] = names_of(self.facts(path))
        return self._names[path]

    def _overlaid_with(self, word: str) -> list[str]:
        """Return the overlaid files whose path or text has a word that ends with `word`."""
        if word not in self._paths_by_word:
            if not self._paths_by_word:  # the first search reads them all
                self.load(self._overlaid)
            holds = re.compile(rf"{re.escape(word)}(?!\w)").search
            self._paths_by_word[word] = [path for path in self._overlaid if holds(self._texts[path]) or holds(path)]
        return self._paths_by_word[word]

    def _merge(self, indexed: Sequence[str], own: list[str]) -> list[str]:
        """Return the index's paths, without those that this revision replaces, together with its own."""
        return sorted([*(path for path in indexed if path not in self._sources), *own])


def _word_to_search(name: str) -> str:
    """Return a word that the text or path of any file that defines a name or key must hold, or "" if there is none."""
    if name.endswith(":") and name.islower():  # a key such as `language:`
        return ""
    words = re.findall(r"\w+", name)
    return words[-1] if words else ""


def _repository(root: Path, path: str) -> Path:
    """Return the innermost submodule that holds a file, or else the root."""
    for parent in Path(path).parents[:-1]:
        folder = root / parent
        if ".." not in parent.parts and os.path.exists(folder / ".git") and folder.resolve().is_relative_to(root):
            return folder
    return root
