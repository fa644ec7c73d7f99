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
from .revision import LFS, SUBMODULE

Source = str | bytes | None  # a tree's entry, the content itself, or no such file
_NOT_FILES = {SUBMODULE: "submodule", "120000": "symbolic link"}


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
        self._names: dict[str, set[str]] = {}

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
            if data is None or len(data) > MAX_FILE_BYTES or data.startswith(LFS):
                raise Skipped("large file")
            self._texts[path] = to_text(path, data)
        except Skipped as reason:
            self._texts[path], self.notes[path] = "", str(reason)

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
            fit = language != "" and self.check_deadline()
            self._facts[path] = facts_of_text(path, text, language) if fit else NO_FACTS
        return self._facts.get(path, NO_FACTS)

    def defining(self, name: str) -> Sequence[str]:
        # The last word of a name or key stands in the file's text or path; `language:` has no such word.
        word = "" if name.endswith(":") and name.islower() else "".join(re.findall(r"\w+", name)[-1:])
        own = [path for path in self._with(word) if self.check_deadline() and name in self._names_in(path)]
        return self._merged(self._view.defining(name), own)

    def mentioning(self, name: str) -> Sequence[str]:
        own = [path for path in self._with(name) if name in self._texts[path]]
        return self._merged(self._view.mentioning(name), own)

    def check_deadline(self) -> bool:
        return self._view.check_deadline()

    def _names_in(self, path: str) -> set[str]:
        if path not in self._names:
            self._names[path] = names_of(self.facts(path))
        return self._names[path]

    def _with(self, word: str) -> list[str]:
        """The files laid over the index whose path or text has a word that ends so."""
        if word not in self._holding:
            self.load(() if self._holding else self._own)
            holds = re.compile(rf"{re.escape(word)}(?!\w)").search
            self._holding[word] = [path for path in self._own if holds(self._texts[path]) or holds(path)]
        return self._holding[word]

    def _merged(self, indexed: Sequence[str], own: list[str]) -> list[str]:
        return sorted([*(path for path in indexed if path not in self._sources), *own])


def _repository(root: Path, path: str) -> Path:
    """The submodule that holds a file, or the root."""
    folders = (root / folder for folder in Path(path).parents[:-1] if ".." not in folder.parts)
    return next((f for f in folders if os.path.exists(f / ".git") and f.resolve().is_relative_to(root)), root)
