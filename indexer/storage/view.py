"""Read the index: the `Snapshot` of the work tree, and the postings that ranking works on.

Invariant: text comes from the disk at each call, and only if it is the text that was indexed.
"""

import functools
import itertools
import json
import time
from array import array
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from ..facts import NO_FACTS, Facts
from ..parsing.record import CHUNK_BITS, CHUNK_FIELDS, load_facts
from ..text.read import Skipped, decoded, digest_of, read_bytes
from ..text.secrets import mask
from ..text.words import distinct_ascii_words, whole_words
from .identifiers import Identifiers
from .store import Damaged, Store
from .table import FileTable

_KEPT_TEXTS = 200
_WORDS_OF_OVERHEAD = 100  # what caching anything about a file costs, counted as words
_call_numbers = itertools.count()

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class Stale(Exception):
    """A file changed after it was indexed."""

    def __init__(self, path: str) -> None:
        self.path = path


class Chunk(NamedTuple):
    """A range of lines that a search finds as one piece."""

    path: str
    row: int  # its id in the postings
    start: int
    end: int
    owner: int  # the number of its symbol, or -1
    words: int


class Frequency(NamedTuple):
    """How common a search term is."""

    rows: int
    occurrences: int


@dataclass
class _UnindexedWords:
    """What is kept about one version of a file whose words the index lacks."""

    digest: int
    first_call: int  # the number of the first call that asked about it
    words: bytes | None = None


def per_file(derive: "Callable[[View, str, *Arguments], Result]") -> "Callable[[View, str, *Arguments], Result]":
    """Cache a function of one indexed file for as long as that file stays the same.

    The result must depend on that file alone, and callers must not alter it.
    """

    @functools.wraps(derive)
    def look_up(view: "View", path: str, *arguments: *Arguments) -> Result:
        known = view.derived.setdefault(path, {})
        key = (derive, arguments)
        if key not in known:
            known[key] = derive(view, path, *arguments)
        return known[key]

    return look_up


class View:
    """One state of the indexed files. It is reused from call to call until a file's content changes."""

    def __init__(self, root: Path, store: Store, table: FileTable, earlier: "View | None" = None) -> None:
        self.root = root
        self._store = store
        self.table = table  # its owner replaces it by a later one when files are only touched
        self.files = table.readable
        self.by_id = table.by_id
        self.total_chunks = table.total_chunks
        self.total_words = table.total_words
        self.notes = table.notes
        self.path_memo = table.path_memo
        self.derived: dict[str, dict[object, Any]] = {}  # what `per_file` has cached, by path
        self.lasting: dict[
            object, Any
        ] = {}  # caches that check for themselves what has changed, each under its own key
        if earlier:
            self.derived = earlier.derived.copy()
            for path in table.changed_since(earlier.table):
                self.derived.pop(path, None)
            self.lasting = earlier.lasting
        self._frequencies: dict[str, Frequency] = {}
        self.begin(float("inf"))

    def begin(self, deadline: float) -> None:
        """Start a call: set its deadline, and forget the texts so that they are checked against the disk again."""
        self._deadline = deadline
        self._call_number = next(_call_numbers)
        self.timed_out = False
        self._texts: dict[str, str] = {}

    def check_deadline(self) -> bool:
        self.timed_out = self.timed_out or time.monotonic() > self._deadline
        return not self.timed_out

    @property
    def paths(self) -> Collection[str]:
        return self.files.keys()

    def text(self, path: str) -> str:
        if path not in self.files:
            return ""
        if path not in self._texts:
            if len(self._texts) > _KEPT_TEXTS:
                self._texts.clear()
            data = self.data(path)  # the very bytes that were indexed, so it is known whether they hold a secret
            text = decoded(path, data)
            if self.files[path].masked and (masked_lines := self._masked_lines(path)):
                text = "\n".join(masked_lines.get(number, line) for number, line in enumerate(text.split("\n")))
            self._texts[path] = text
        return self._texts[path]

    @per_file
    def _masked_lines(self, path: str) -> dict[int, str]:
        """Return the lines that masking changes, by their position. They are kept, because masking is slow."""
        text = decoded(path, self.data(path))
        masked = mask(path, text)
        pairs = zip(text.split("\n"), masked.split("\n"), strict=True) if masked != text else ()
        return {number: new for number, (old, new) in enumerate(pairs) if new != old}

    def data(self, path: str) -> bytes:
        """Return a file's bytes, or raise `Stale`. Secrets are not masked, so these may be searched but never shown."""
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
    def cached_words(self) -> int:
        """Return the word count of the files that have cached results, as a measure of the memory that these take."""
        return sum(self.files[path].words + _WORDS_OF_OVERHEAD for path in self.derived)

    def defining(self, name: str) -> Sequence[str]:
        return self._paths("SELECT file FROM names WHERE name = ?", name)

    def mentioning(self, name: str) -> Sequence[str]:
        words = " ".join(f'"{word}"' for word in whole_words(name))
        return self._paths("SELECT rowid FROM mentions WHERE mentions MATCH ?", words) if words else []

    def identifiers(self) -> Identifiers:
        """Return the look-up of files by parts of their identifiers. It is kept until many files have changed."""
        known: Identifiers | None = self.lasting.get(Identifiers)
        if known is None or known.is_worn(self.table):
            known = self.lasting[Identifiers] = Identifiers(self._store, self.table)
        return known

    def may_hold(self, path: str, test: Callable[[bytes], bool]) -> bool:
        """Apply a test to the `distinct_ascii_words` of a file whose words the index lacks, to spare reading it.

        Collecting them costs more than searching the file, so the first call that asks, which is all that a command
        makes, just gets True.
        """
        known: dict[str, _UnindexedWords] = self.lasting.setdefault(_UnindexedWords, {})
        digest = self.files[path].digest
        if path not in known or known[path].digest != digest:
            known[path] = _UnindexedWords(digest, first_call=self._call_number)
        entry = known[path]
        if entry.first_call == self._call_number:
            return True
        if entry.words is None:
            entry.words = distinct_ascii_words(decoded(path, self.data(path)))
        return test(entry.words)

    def names(self) -> Iterator[str]:
        """Return every defined name, sorted."""
        return (name for (name,) in self._store.run("SELECT DISTINCT name FROM names"))

    @per_file
    def chunks(self, path: str) -> list[Chunk]:
        """Return a file's chunks in order, without the first, which holds only its path."""
        numbers = array("i", self._blob("chunks", path))
        first_row = self.files[path].id << CHUNK_BITS
        chunks: list[Chunk] = []
        for offset in range(CHUNK_FIELDS, len(numbers), CHUNK_FIELDS):
            start, end, owner, words = numbers[offset : offset + CHUNK_FIELDS]
            row = first_row + offset // CHUNK_FIELDS
            chunks.append(Chunk(path, row, start, end, owner, words))
        return chunks

    def frequency(self, term: str) -> Frequency:
        """Return how many rows hold a stemmed term, and how often it occurs in all."""
        if term not in self._frequencies:  # cached, because counting a common term reads all its postings
            found = self._store.run("SELECT doc, cnt FROM vocabulary WHERE term = ?", term)
            if not found:
                return Frequency(rows=0, occurrences=0)
            [(rows, occurrences)] = found
            self._frequencies[term] = Frequency(rows, occurrences)
        return self._frequencies[term]

    def postings(self, term: str) -> tuple[list[int], set[int]]:
        """Return the row of each occurrence of a stemmed term, and the rows that have the term in their name.

        FTS5's own `bm25()` is not used: its averages drift as rows are deleted, and replies must be repeatable.
        """
        query = "SELECT group_concat(doc), group_concat(doc) FILTER (WHERE col = 'name') FROM postings WHERE term = ?"
        [(all_rows, name_rows)] = self._store.run(query, term)
        return _parse_integers(all_rows), set(_parse_integers(name_rows))

    def _blob(self, table: str, path: str) -> bytes:
        for (data,) in self._store.run(f"SELECT data FROM {table} WHERE file = ?", self.files[path].id):
            return data
        raise Damaged

    def _paths(self, query: str, value: str) -> list[str]:
        """Run a query for file ids, and return the sorted paths of those files."""
        return sorted(self.by_id[file].path for (file,) in self._store.run(query, value) if file in self.by_id)


def _parse_integers(joined: str | None) -> list[int]:
    """Parse integers joined by commas. Reading them as JSON is much faster than fetching a row for each."""
    return json.loads(f"[{joined}]") if joined else []
