"""Bring the database in line with the disk, on one background thread.

Invariant: when `wait` returns True, the database holds every save that was made before `begin` was called, whichever
process wrote it.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import apsw

from ..errors import DaypackError
from ..parsing.pool import Pool
from ..parsing.record import Job, Record
from ..storage import cache
from ..storage.store import DAMAGE, FileTable, Store, StoredFile, writer_lock
from ..text.read import Skipped, digest_of, read_bytes, settled_stamp
from ..text.roles import role_of
from .scan import RESCAN_SECONDS, Scanner

Progress = Callable[[int, int], None]
_COMMIT_BYTES = 6 * 2**20
_COMMIT_SECONDS = 2.0


class _Closed(Exception):
    pass


class Updater:
    def __init__(self, root: Path, path: Path, *, watch: bool) -> None:
        self._root, self._store, self._pool = root, Store(path), Pool(root)
        self.scanner = Scanner(root, self._poke if watch else None)
        self.table: FileTable | None = None
        self._verified = 0, 0  # the content that last agreed with the disk, and its database if it was written here
        self._suspects: set[str] = set()
        self._pending: frozenset[str] = frozenset()  # files whose rows were out of date when this round began
        self.progress = (0, 0)
        self._watch = watch
        self._turn = threading.Condition()
        self._asked = self._answered = 0
        self._poked, self._closed, self._damaged = watch, False, False
        self._claimed = float("-inf")
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def begin(self) -> int:
        """Ask for a look at the disk. Returns the ticket to wait with."""
        with self._turn:
            self._asked += 1
            self._turn.notify_all()
            return self._asked

    def wait(self, ticket: int, seconds: float, *, patient: bool, report: Progress | None) -> bool:
        """False if the time ran out. A patient caller's time starts again whenever there is progress."""
        deadline, seen = time.monotonic() + seconds, 0
        while True:
            with self._turn:
                if self._turn.wait_for(lambda: self._answered >= ticket, min(0.25, deadline - time.monotonic())):
                    if self._error:
                        raise self._error
                    return True
            seen = seen if self.progress[0] > seen // 2 else 0  # the index was started again
            if report:
                report(*self.progress)
            if patient and self.progress[0] > seen:
                deadline, seen = time.monotonic() + seconds, self.progress[0]
            if time.monotonic() >= deadline:
                return False

    @property
    def is_idle(self) -> bool:
        """Whether it knows of no change that is still to be written."""
        return not self._poked and self.progress[0] == self.progress[1]

    @property
    def percent(self) -> int:
        done, total = self.progress
        return done * 100 // max(total, 1)

    def outdated(self, table: FileTable) -> set[str]:
        """The files whose rows the latest look at the disk, if there was one, contradicts."""
        stamps = self.scanner.listing.stamps
        return {path for path, file in table.files.items() if stamps and stamps.get(path) != file.stamp}

    def vouches_for(self, table: FileTable, inode: int) -> bool:
        """Whether rows that were read after `wait` are as fresh as it promised.

        Another process may have written since, from an older look at the disk. But one that follows a write of ours
        to the same database looks again first.
        """
        content, written = self._verified
        return table.content == content or (table.whole and inode == written)

    def suspect(self, path: str) -> None:
        """Have a file read again even if its stamp is as it was, as it is after a write through a memory map."""
        self._suspects.add(path)
        self.scanner.doubt()

    def report_damage(self) -> None:
        self._damaged = True

    def close(self) -> None:
        with self._turn:
            self._closed = True
            self._turn.notify_all()
        self._thread.join(2)
        self._pool.close()

    def _poke(self) -> None:
        with self._turn:
            self._poked = True
            self._turn.notify_all()

    def _serve(self) -> None:
        rest = 0.0
        while True:
            with self._turn:
                # Nobody is waiting for a round that the watcher asks for, so those get at most a third of the time.
                self._turn.wait_for(lambda: self._closed or self._asked > self._answered, rest)
                self._turn.wait_for(
                    lambda: self._closed or self._asked > self._answered or self._poked,
                    RESCAN_SECONDS if self._watch else None,
                )
                if self._closed:
                    break
                ticket, self._poked = self._asked, False
            began, error = time.monotonic(), None
            try:
                self._round()
            except (apsw.Error, OSError, *DAMAGE) as cause:
                error = unusable(self._store.path, cause)
            except Exception as cause:  # noqa: BLE001 - raised again in the thread that waits
                error = cause
            rest = min(2 * (time.monotonic() - began), 1.0)
            with self._turn:
                self._answered, self._error = ticket, error
                self._turn.notify_all()
            with contextlib.suppress(OSError):  # with no watcher every call scans
                if not error and not self._closed and self.scanner.keep_watching():
                    self._poked, rest = True, 0.5
        self.scanner.close()
        self._store.close()

    def _round(self) -> None:
        if time.monotonic() - self._claimed > 3600 or not self._store.path.parent.is_dir():
            cache.claim(self._store.path, self._root)
            self._claimed = time.monotonic()
        if not self._damaged:
            # What SQLite once opened read-only stays so, for every connection of the process. A new file does not.
            with contextlib.suppress(*DAMAGE, apsw.IOError, apsw.ReadOnlyError):
                return self._catch_up()
        cache.claim(self._store.path, self._root)
        with writer_lock(self._store.path, self._rebuild_is_needed) as held:
            if held and self._rebuild_is_needed():
                # After damage, start from nothing: the sibling may be where it came from.
                self._store.create(None if self._store.path.exists() else cache.sibling_of(self._store.path))
                cache.prune()
        self._damaged = False
        self._catch_up()

    def _rebuild_is_needed(self) -> bool:
        return not self._closed and not self._store.is_replaced()

    def _catch_up(self) -> None:
        self._store.connect()
        before = self.table = self._store.table(self.table)
        self.scanner.look()
        written = 0
        if self._is_behind():
            with writer_lock(self._store.path, self._is_behind) as held:
                # Another writer may have seen a later state of the disk than the look above.
                if held and self._is_behind() and self.table is not before:
                    self.scanner.look()
                if held and self._is_behind():
                    self._write(self.table)
                    self.table, written = self._store.table(), self._store.inode
        self._verified = self.table.content, written

    def _is_behind(self) -> bool:
        if self._closed:
            raise _Closed
        self._store.connect()
        self.table = table = self._store.table(self.table)
        stamps = self.scanner.listing.stamps
        if table.languages != repr(self.scanner.config.languages):
            self._pending = frozenset(stamps.keys() | table.files.keys())
        else:
            differing = stamps.items() ^ {path: file.stamp for path, file in table.files.items()}.items()
            self._pending = frozenset(path for path, _ in differing) | self._suspects
        self.progress = (len(stamps.keys() - self._pending) if self._pending else len(stamps), len(stamps))
        return bool(self._pending) or not table.whole

    def _write(self, table: FileTable) -> None:
        stamps, config = self.scanner.listing.stamps, self.scanner.config
        self._suspects -= self._pending
        known = table.files if table.languages == repr(config.languages) else {}
        if len(self._pending) > 100:
            self._pool.warm_up()
            self.scanner.doubt()  # reading many files can overflow the event queue
        removed = [path for path in table.files if path not in stamps or not known]
        touched = self._unchanged(known[path] for path in self._pending if path in known and path in stamps)
        changed = sorted(self._pending.intersection(stamps).difference(row[1] for row in touched), key=_urgency)
        if removed or touched or not changed or known is not table.files:
            whole = not changed or (table.whole and known is table.files)
            self._store.write(removed=removed, stamps=touched, languages=repr(config.languages), whole=whole)
        batch: list[Record] = []
        removed, size, due = list[str](), 0, time.monotonic() + _COMMIT_SECONDS / 4
        with contextlib.closing(self._pool.run([Job(path, config.language_for(path)) for path in changed])) as results:
            for count, (path, record) in enumerate(results, 1):
                if self._closed:
                    raise _Closed
                if record:
                    batch.append(record)
                    size += len(record.facts) + sum(len(body) for _, body in record.rows)
                else:
                    removed.append(path)
                if count == len(changed) or size > _COMMIT_BYTES or time.monotonic() > due:
                    self._store.write(batch, removed, whole=count == len(changed) or None)
                    batch, removed, size, due = [], [], 0, time.monotonic() + _COMMIT_SECONDS
                self.progress = (len(stamps) - len(changed) + count, len(stamps))

    def _unchanged(self, files: Iterable[StoredFile]) -> list[tuple[int, str, int]]:
        """New stamps for the files whose bytes are as they were: after a checkout, or in a copy of an index."""
        stamps: list[tuple[int, str, int]] = []
        for file in files:
            with contextlib.suppress(OSError, Skipped):
                stamp = settled_stamp(self._root, file.path)
                if file.digest and digest_of(file.path, read_bytes(self._root, file.path)) == file.digest:
                    stamps.append((stamp, file.path, file.digest))
        return stamps


def _urgency(path: str) -> tuple[bool, str]:
    return role_of(path) != "source", path


def unusable(path: Path, cause: Exception) -> DaypackError:
    return DaypackError(
        f"Cannot use the index in {path.parent}: {str(cause) or 'it keeps getting damaged'}. "
        "Free some disk space, or set DAYPACK_HOME to a folder that you can write to."
    )
