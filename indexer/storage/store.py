"""The SQLite database: its schema, its one writer, and recovery from damage.

Invariant: a file's rows change in one transaction, so the database is always the true index of some set of files.
"""

import contextlib
import os
import time
import zlib
from array import array
from collections.abc import Callable, Generator, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from ..parsing.record import CHUNK_BITS, Record, load_facts, names_of
from ..text.words import TOKENIZER, WHOLE_TOKENIZER

_SCHEMA = f"""
CREATE TABLE state(revision INTEGER, languages TEXT, whole INTEGER);
INSERT INTO state VALUES(random(), '()', 0);
CREATE TABLE files(
    path TEXT UNIQUE, id INTEGER PRIMARY KEY, stamp INTEGER, digest INTEGER, note TEXT, language TEXT,
    generated INTEGER, masked INTEGER, symbols INTEGER, chunks INTEGER, words INTEGER);
CREATE TABLE chunks(file INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE facts(file INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE names(name TEXT, file INTEGER, PRIMARY KEY(name, file)) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5(name, body, content='', contentless_delete=1, tokenize='{TOKENIZER}');
CREATE VIRTUAL TABLE postings USING fts5vocab(search, instance);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(search, row);
CREATE VIRTUAL TABLE mentions USING fts5(
    names, content='', contentless_delete=1, detail=none, tokenize='{WHOLE_TOKENIZER}');
INSERT INTO search(search, rank) VALUES('hashsize', 16000000), ('automerge', 12);
INSERT INTO mentions(mentions, rank) VALUES('hashsize', 16000000), ('automerge', 12);
"""


class Damaged(Exception):
    """The database is missing or is not what was written."""


DAMAGE = (Damaged, apsw.CorruptError, apsw.NotADBError, apsw.SQLError, apsw.ConstraintError, zlib.error)


class StoredFile(NamedTuple):
    path: str
    id: int
    stamp: int
    digest: int
    note: str
    language: str
    generated: bool
    masked: bool
    symbols: int
    chunks: int
    words: int


class FileTable(NamedTuple):
    """All rows of `files` at one revision of the database."""

    revision: int
    languages: str  # the user's language settings when the rows were written
    whole: bool  # a writer has been through the whole tree
    files: dict[str, StoredFile]
    content: int  # a hash of all that an answer depends on, so not of the stamps


class Store:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._db: Any = None
        self.inode = self._size = 0

    @classmethod
    def empty(cls) -> "Store":
        """Stands in for a database that is not there yet."""
        store = cls(Path(":memory:"))
        store._db = _open(store.path, apsw.SQLITE_OPEN_READWRITE)
        store._db.execute(_SCHEMA)
        return store

    def connect(self) -> None:
        """Follows a file that another process has replaced. Raises `Damaged` if there is none, or it was cut."""
        try:
            status = self.path.stat()
        except FileNotFoundError:
            self.close()
            self.inode = 0
            raise Damaged from None
        if self._db is None or status.st_ino != self.inode:
            self.close()
            self.inode, self._size = status.st_ino, 1
            self._db = _open(self.path, apsw.SQLITE_OPEN_READWRITE)
            self._db.set_busy_timeout(5000)
            self.run(
                f"PRAGMA synchronous = normal; PRAGMA journal_size_limit = {4 * 2**20}; PRAGMA cache_size = -16000"
            )
            if self.is_replaced():  # while it was opened, and so perhaps paired with the new file's log
                raise Damaged
        if status.st_size < self._size:  # it never shrinks by itself
            raise Damaged
        self._size = status.st_size

    def close(self) -> None:
        if self._db is not None:
            db, self._db = self._db, None
            db.close(force=True)

    def run(self, statement: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(statement, values).fetchall()
        except UnicodeDecodeError:
            raise Damaged from None

    @contextlib.contextmanager
    def transaction(self, mode: str = "DEFERRED") -> Generator[None]:
        self._db.transaction_mode = mode
        with self._db:
            yield

    def is_replaced(self) -> bool:
        with contextlib.suppress(FileNotFoundError):
            return self.path.stat().st_ino != self.inode
        return False

    def create(self, sibling: Path | None) -> None:
        """Replace the database by an empty one or by a copy of a sibling's. Needs the writer's lock."""
        draft = self.path.with_suffix(".new")
        if os.name == "nt":  # an open file cannot be deleted there
            self.close()
        for stem in draft, self.path:
            for suffix in "", "-wal", "-shm", "-journal":
                Path(f"{stem}{suffix}").unlink(missing_ok=True)
        draft.touch(0o600)
        with contextlib.closing(_open(draft, apsw.SQLITE_OPEN_READWRITE)) as db:
            db.pragma("synchronous", "off")
            if not (sibling and _copy(sibling, db)):
                db.execute(_SCHEMA)
            db.execute("UPDATE state SET revision = random(), whole = 0")
            db.pragma("journal_mode", "wal")
        draft.replace(self.path)
        self.close()
        self.connect()

    def table(self, *known: FileTable | None) -> FileTable:
        """One of `known`, if it is still current."""
        with self.transaction():
            for revision, languages, whole in self.run("SELECT revision, languages, whole FROM state"):
                if current := next((table for table in known if table and table.revision == revision), None):
                    return current
                files = {row[0]: StoredFile._make(row) for row in self.run("SELECT * FROM files")}
                content = hash(tuple((file.path, file.id, file.digest, file.language) for file in files.values()))
                return FileTable(revision, languages, whole, files, content)
        raise Damaged

    def write(
        self,
        records: Sequence[Record] = (),
        removed: Iterable[str] = (),
        stamps: Iterable[tuple[int, str, int]] = (),
        languages: str | None = None,
        whole: bool | None = None,
    ) -> None:
        with self.transaction("IMMEDIATE"):
            # All deletions first: FTS5 flushes its buffer whenever row ids go down.
            for path in (*removed, *(record.path for record in records)):
                self._delete(path)
            for record in records:
                self._insert(record)
            self._db.executemany("UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", stamps)
            settings = "languages = coalesce(?, languages), whole = coalesce(?, whole)"
            self.run(f"UPDATE state SET revision = random(), {settings}", languages, whole)

    def _delete(self, path: str) -> None:
        for file, language, chunks in self.run("DELETE FROM files WHERE path = ? RETURNING id, language, chunks", path):
            for (blob,) in self.run("DELETE FROM facts WHERE file = ? RETURNING data", file):
                names = names_of(load_facts(language, blob))
                self._db.executemany("DELETE FROM names WHERE name = ? AND file = ?", ((name, file) for name in names))
                self.run("DELETE FROM chunks WHERE file = ?", file)
                self.run("DELETE FROM mentions WHERE rowid = ?", file)
                rows = (((file << CHUNK_BITS) + chunk,) for chunk in range(chunks))
                self._db.executemany("DELETE FROM search WHERE rowid = ?", rows)

    def _insert(self, record: Record) -> None:
        words = sum(array("i", record.chunks)[3::4])
        self.run("INSERT INTO files VALUES(?, NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *record[:8], len(record.rows), words)
        file = self._db.last_insert_rowid()
        if record.digest:
            self.run("INSERT INTO facts VALUES(?, ?)", file, record.facts)
            self.run("INSERT INTO chunks VALUES(?, ?)", file, record.chunks)
            self.run("INSERT INTO mentions(rowid, names) VALUES(?, ?)", file, record.mentions)
            self._db.executemany("INSERT INTO names VALUES(?, ?)", ((name, file) for name in record.names))
            rows = ((rowid, *row) for rowid, row in enumerate(record.rows, file << CHUNK_BITS))
            self._db.executemany("INSERT INTO search(rowid, name, body) VALUES(?, ?, ?)", rows)


def _open(path: Path, flags: int) -> Any:
    """Untyped, because apsw's own annotations need Python 3.12."""
    return apsw.Connection(str(path), flags=flags)


def _copy(source: Path, db: Any) -> bool:
    try:
        with contextlib.closing(_open(source, apsw.SQLITE_OPEN_READONLY)) as other:
            other.execute("SELECT revision FROM state").fetchall()
            with db.backup("main", other, "main") as backup:
                backup.step()
    except apsw.Error:
        return False
    return True


@contextlib.contextmanager
def writer_lock(path: Path, keep_waiting: Callable[[], bool]) -> Generator[bool]:
    """Yields whether the lock is held. It is SQLite's lock on an empty file: portable, and it dies with its holder."""
    file = path.with_suffix(".lock")
    if file.exists() and file.stat().st_size:  # damaged, so nobody can be holding it
        os.truncate(file, 0)
    with contextlib.closing(_open(file, apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE)) as lock:
        while True:
            try:
                lock.execute("BEGIN IMMEDIATE")
                break
            except apsw.BusyError:
                if not keep_waiting():
                    yield False
                    return
                time.sleep(0.01)
        yield True
