"""The SQLite database: its schema, its one writer, and recovery from damage.

Invariant: a file's rows change in one transaction, so the database is always the true index of some set of files.
"""

import contextlib
import os
import time
import zlib
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from ..parsing.record import CHUNK_BITS, Record, load_facts, names_of
from ..text.words import TOKENIZER, WHOLE_TOKENIZER
from .table import KEPT_STEPS, FileTable, State, StoredFile

_MERGED_PAGES = 500
_MOST_LOGGED = 1000  # paths of one write; after a larger one, readers load the whole table
_SCHEMA = f"""
CREATE TABLE state(revision INTEGER, languages TEXT, whole INTEGER);
INSERT INTO state VALUES(random(), '()', 0);
CREATE TABLE files(
    path TEXT UNIQUE, id INTEGER PRIMARY KEY, stamp INTEGER, digest INTEGER, note TEXT, language TEXT,
    generated INTEGER, masked INTEGER, symbols INTEGER, chunks INTEGER, words INTEGER);
CREATE TABLE changes(id INTEGER PRIMARY KEY, after_revision INTEGER, paths BLOB);
CREATE TABLE chunks(file INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE facts(file INTEGER PRIMARY KEY, data BLOB);
CREATE TABLE names(name TEXT, file INTEGER, PRIMARY KEY(name, file)) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5(name, body, content='', contentless_delete=1, tokenize='{TOKENIZER}');
CREATE VIRTUAL TABLE postings USING fts5vocab(search, instance);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(search, row);
CREATE VIRTUAL TABLE mentions USING fts5(
    names, content='', contentless_delete=1, detail=none, tokenize='{WHOLE_TOKENIZER}');
CREATE VIRTUAL TABLE identifiers USING fts5vocab(mentions, row);
CREATE VIRTUAL TABLE identifier_files USING fts5vocab(mentions, instance);
INSERT INTO search(search, rank) VALUES('hashsize', 16000000), ('automerge', 12);
INSERT INTO mentions(mentions, rank) VALUES('hashsize', 16000000), ('automerge', 12);
"""
_CONNECTION_SETTINGS = (
    f"PRAGMA synchronous = normal; PRAGMA journal_size_limit = {4 * 2**20}; PRAGMA cache_size = -16000"
)


class Damaged(Exception):
    """The database is missing or is not what was written."""


DAMAGE = (Damaged, apsw.CorruptError, apsw.NotADBError, apsw.SQLError, apsw.ConstraintError, zlib.error)


class NewStamp(NamedTuple):
    """A new stamp for a file that was touched but still has this digest."""

    stamp: int
    path: str
    digest: int


class Store:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._db: Any = None
        self.inode = 0  # of the file that is open, which tells when another process has replaced it
        self._size = 0

    @classmethod
    def empty(cls) -> "Store":
        """Return an empty database in memory, to stand in for one that is not there yet."""
        store = cls(Path(":memory:"))
        store._db = _open(store.path, apsw.SQLITE_OPEN_READWRITE)
        store._db.execute(_SCHEMA)
        return store

    def connect(self) -> None:
        """Open the database, or reopen it if it was replaced. Raise `Damaged` if it is missing or was truncated."""
        try:
            status = self.path.stat()
        except FileNotFoundError:
            self.close()
            self.inode = 0
            raise Damaged from None
        if self._db is None or status.st_ino != self.inode:
            self.close()
            self.inode = status.st_ino
            self._size = 1  # an empty file counts as truncated
            self._db = _open(self.path, apsw.SQLITE_OPEN_READWRITE)
            self._db.set_busy_timeout(5000)
            self.run(_CONNECTION_SETTINGS)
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
        """Execute a statement, and return all its rows."""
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
        """Tell whether the path now holds another file than the one that was opened."""
        with contextlib.suppress(FileNotFoundError):
            return self.path.stat().st_ino != self.inode
        return False

    def create(self, sibling: Path | None) -> None:
        """Replace the database by an empty one or by a copy of a sibling's. The caller holds the writer's lock."""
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
            db.execute("UPDATE state SET revision = random(), whole = 0; DELETE FROM changes")
            db.pragma("journal_mode", "wal")
        draft.replace(self.path)
        self.close()
        self.connect()

    def state(self) -> State:
        found = self.run("SELECT revision, languages, whole FROM state")
        if not found:
            raise Damaged
        return State(*found[0])

    def table(self, *known: FileTable | None) -> FileTable:
        """Return the current table of files. If one of `known` is recent, only the rows that changed since are read."""
        tables = [table for table in known if table]
        with self.transaction():
            state = self.state()
            for table in tables:
                if table.state == state:
                    return table
            for table in tables:
                if (paths := self._paths_written_after(table.state.revision)) is not None:
                    rows = [row for path in paths for row in self.run("SELECT * FROM files WHERE path = ?", path)]
                    return table.updated(state, paths, map(StoredFile._make, rows))
            return FileTable.of(state, map(StoredFile._make, self.run("SELECT * FROM files")))

    def _paths_written_after(self, revision: int) -> set[str] | None:
        """Return the paths whose rows were written since a revision, or None if the log does not go back so far."""
        query = "SELECT paths FROM changes WHERE id >= (SELECT id FROM changes WHERE after_revision = ?)"
        writes = self.run(query, revision)
        return {path for (paths,) in writes for path in os.fsdecode(paths).split("\0") if path} if writes else None

    def write(
        self,
        records: Sequence[Record] = (),
        removed: Sequence[str] = (),
        stamps: Sequence[NewStamp] = (),
        languages: str | None = None,
        whole: bool | None = None,
    ) -> None:
        """Apply all the changes in one transaction. If `languages` or `whole` is None, the stored value stays."""
        with self.transaction("IMMEDIATE"):
            replaced = [*removed, *(record.path for record in records)]
            self._log_write([*replaced, *(new.path for new in stamps)])
            # All deletions first: FTS5 flushes its buffer whenever row ids go down.
            for path in replaced:
                self._delete(path)
            for record in records:
                self._insert(record)
            self._db.executemany("UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", stamps)
            settings = "languages = coalesce(?, languages), whole = coalesce(?, whole)"
            self.run(f"UPDATE state SET revision = random(), {settings}", languages, whole)

    def merge_segments(self) -> None:
        """Join the segments that large writes leave in the full-text tables, since each look-up visits them all.

        It works in small transactions, so that freed pages are used again and the file hardly grows.
        """
        for table in "search", "mentions":
            pages = -_MERGED_PAGES  # the sign makes the first step take in all segments
            while True:
                changes_before = self._db.total_changes()
                self.run(f"INSERT INTO {table}({table}, rank) VALUES('merge', ?)", pages)
                if self._db.total_changes() - changes_before < 2:  # which is how FTS5 says that nothing was left
                    break
                pages = _MERGED_PAGES

    def _log_write(self, paths: Sequence[str]) -> None:
        """Note which paths the next revision changes. The log has no gaps, so a write too large for it empties it."""
        if len(paths) > _MOST_LOGGED:
            self.run("DELETE FROM changes")
            return
        joined = os.fsencode("\0".join(paths))
        self.run("INSERT INTO changes(after_revision, paths) SELECT revision, ? FROM state", joined)
        self.run("DELETE FROM changes WHERE id <= last_insert_rowid() - ?", KEPT_STEPS)

    def _delete(self, path: str) -> None:
        deleted = self.run("DELETE FROM files WHERE path = ? RETURNING id, language, chunks", path)
        for file_id, language, chunk_count in deleted:
            # A file whose text is not available has no facts, and no rows in the other tables either.
            for (blob,) in self.run("DELETE FROM facts WHERE file = ? RETURNING data", file_id):
                names = ((name, file_id) for name in names_of(load_facts(language, blob)))
                self._db.executemany("DELETE FROM names WHERE name = ? AND file = ?", names)
                self.run("DELETE FROM chunks WHERE file = ?", file_id)
                self.run("DELETE FROM mentions WHERE rowid = ?", file_id)
                row_ids = (((file_id << CHUNK_BITS) + chunk,) for chunk in range(chunk_count))
                self._db.executemany("DELETE FROM search WHERE rowid = ?", row_ids)

    def _insert(self, record: Record) -> None:
        self.run(
            "INSERT INTO files(path, stamp, digest, note, language, generated, masked, symbols, chunks, words)"
            " VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            record.path,
            record.stamp,
            record.digest,
            record.note,
            record.language,
            record.generated,
            record.masked,
            record.symbols,
            len(record.search_rows),
            record.words,
        )
        if not record.digest:
            return
        file_id = self._db.last_insert_rowid()
        self.run("INSERT INTO facts VALUES(?, ?)", file_id, record.facts)
        self.run("INSERT INTO chunks VALUES(?, ?)", file_id, record.chunks)
        self.run("INSERT INTO mentions(rowid, names) VALUES(?, ?)", file_id, record.mentions)
        self._db.executemany("INSERT INTO names VALUES(?, ?)", ((name, file_id) for name in record.names))
        rows = ((row_id, name, body) for row_id, (name, body) in enumerate(record.search_rows, file_id << CHUNK_BITS))
        self._db.executemany("INSERT INTO search(rowid, name, body) VALUES(?, ?, ?)", rows)


def _open(path: Path, flags: int) -> Any:
    """Open a connection. It is untyped, because apsw's own annotations need Python 3.12."""
    return apsw.Connection(str(path), flags=flags)


def _copy(source: Path, db: Any) -> bool:
    """Copy another database into `db`, and return whether that worked."""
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
    """Take the writer's lock for as long as `keep_waiting` allows, and yield whether it was taken.

    It is SQLite's lock on an empty file, which is portable and ends with its holder. The `filelock` package would do
    the same, but importing it costs each process about 30 ms of CPU, while SQLite is loaded already.
    """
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
