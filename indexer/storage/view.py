"""Read the index: the `Snapshot` of the work tree, and the postings that ranking works on.

Invariant: text comes from the disk at each call, and only if it is the text that was indexed.
"""

import functools
import json
import time
from array import array
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from ..facts import NO_FACTS, Facts
from ..parsing.record import CHUNK_BITS, load_facts
from ..text.decode import decode
from ..text.read import Skipped, digest_of, read_bytes, to_text
from ..text.words import whole_words
from .store import Damaged, Store, StoredFile

_KEPT_TEXTS = 200
_WORDS_OF_OVERHEAD = 100

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class Stale(Exception):
    """A file changed after it was indexed."""

    def __init__(self, path: str) -> None:
        self.path = path


class Chunk(NamedTuple):
    path: str
    row: int  # its id in the postings
    start: int
    end: int
    owner: int  # the number of its symbol, or -1
    words: int


def per_file(derive: "Callable[[View, str, *Arguments], Result]") -> "Callable[[View, str, *Arguments], Result]":
    """Keeps what follows from one indexed file alone, for as long as that file stays the same. Nobody may alter it."""

    @functools.wraps(derive)
    def look_up(view: "View", path: str, *arguments: *Arguments) -> Result:
        known, key = view.derived.setdefault(path, {}), (derive, arguments)
        if key not in known:
            known[key] = derive(view, path, *arguments)
        return known[key]

    return look_up


class View:
    """Lives as long as no file's content changes; `begin` starts each call."""

    def __init__(self, root: Path, store: Store, files: dict[str, StoredFile], earlier: "View | None" = None) -> None:
        self.root, self._store = root, store
        self.files = {path: file for path, file in files.items() if file.digest}
        self.by_id = {file.id: file for file in self.files.values()}
        self.total_chunks = sum(file.chunks - 1 for file in self.files.values())
        self.total_words = sum(file.words for file in self.files.values())
        self.notes = {path: file.note for path, file in files.items() if file.note}
        self.derived: dict[str, dict[object, Any]] = {
            path: known
            for path, known in (earlier.derived.items() if earlier else ())
            if earlier and self.files.get(path) == earlier.files[path]
        }
        self._frequencies: dict[str, tuple[int, int]] = {}
        self.begin(float("inf"))

    def begin(self, deadline: float) -> None:
        self._deadline, self.timed_out = deadline, False
        self._texts: dict[str, str] = {}

    def check_deadline(self) -> bool:
        self.timed_out = self.timed_out or time.monotonic() > self._deadline
        return not self.timed_out

    @property
    def paths(self) -> Collection[str]:
        return self.files.keys()

    def text(self, path: str) -> str:
        if path in self.files and path not in self._texts:
            if len(self._texts) > _KEPT_TEXTS:
                self._texts.clear()
            data = self.data(path)  # the very bytes that were indexed, so it is known whether they hold a secret
            self._texts[path] = to_text(path, data) if self.files[path].masked else decode(data) or ""
        return self._texts.get(path, "")

    def data(self, path: str) -> bytes:
        """The file as it is saved, secrets and all: for searching, never for showing."""
        try:
            data = read_bytes(self.root, path)
        except (FileNotFoundError, Skipped):
            raise Stale(path) from None
        if digest_of(path, data) != self.files[path].digest:
            raise Stale(path)
        return data

    def language(self, path: str) -> str:
        return self.files[path].language if path in self.files else ""

    def facts(self, path: str) -> Facts:
        return self._facts(path) if path in self.files else NO_FACTS

    @per_file
    def _facts(self, path: str) -> Facts:
        return load_facts(self.files[path].language, self._blob("facts", path))

    @property
    def load(self) -> int:
        """The words in the files that something is kept about, as a measure of the memory that it takes."""
        return sum(self.files[path].words + _WORDS_OF_OVERHEAD for path in self.derived)

    def defining(self, name: str) -> Sequence[str]:
        return self._paths("SELECT file FROM names WHERE name = ?", name)

    def mentioning(self, name: str) -> Sequence[str]:
        words = " ".join(f'"{word}"' for word in whole_words(name))
        return self._paths("SELECT rowid FROM mentions WHERE mentions MATCH ?", words) if words else []

    def names(self) -> Iterator[str]:
        """Every defined name, sorted."""
        return (name for (name,) in self._store.run("SELECT DISTINCT name FROM names"))

    @per_file
    def chunks(self, path: str) -> list[Chunk]:
        table, first = array("i", self._blob("chunks", path)), self.files[path].id << CHUNK_BITS
        return [Chunk(path, first + at // 4, *table[at : at + 4]) for at in range(4, len(table), 4)]

    def frequency(self, term: str) -> tuple[int, int]:
        """In how many rows a stemmed term stands, and how often in all."""
        if term not in self._frequencies:
            rows = self._store.run("SELECT doc, cnt FROM vocabulary WHERE term = ?", term)
            if not rows:
                return 0, 0
            self._frequencies[term] = rows[0]  # counting a common term reads all its postings
        return self._frequencies[term]

    def postings(self, term: str) -> tuple[list[int], set[int]]:
        """The row of each place where a stemmed term stands, and the rows that have it in their name.

        FTS5's own `bm25()` is not used: its averages drift as rows are deleted, and replies must be repeatable.
        """
        query = "SELECT group_concat(doc), group_concat(doc) FILTER (WHERE col = 'name') FROM postings WHERE term = ?"
        everywhere, named = (json.loads(f"[{rows or ''}]") for rows in self._store.run(query, term)[0])
        return everywhere, set(named)

    def _blob(self, table: str, path: str) -> bytes:
        for (data,) in self._store.run(f"SELECT data FROM {table} WHERE file = ?", self.files[path].id):
            return data
        raise Damaged

    def _paths(self, query: str, value: str) -> list[str]:
        return sorted(self.by_id[file].path for (file,) in self._store.run(query, value) if file in self.by_id)
