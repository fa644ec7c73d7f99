"""Bring the database in line with the disk, on one background thread.

Invariant: when `wait` returns True, the database holds every save that was made before `begin` was called, whichever
process wrote it.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import apsw

from ..errors import DaypackError
from ..parsing.pool import Pool
from ..parsing.record import Job, Record
from ..storage import cache
from ..storage.store import DAMAGE, NewStamp, Store, writer_lock
from ..storage.table import FileTable, StoredFile
from ..text.read import Skipped, digest_of, read_bytes, settled_stamp
from .pending import Differences, ProductSource
from .scan import RESCAN_SECONDS, Scanner

Progress = Callable[[int, int], None]  # is told how many files are done, and how many there are
_COMMIT_BYTES = 6 * 2**20
_COMMIT_SECONDS = 2.0
_FIRST_COMMIT_SECONDS = 0.5  # so that a caller who cannot wait has something to read
_REPORT_SECONDS = 0.25
_CLAIM_SECONDS = 3600  # how often the index is marked as being in use
_MANY_FILES = 100
LARGE_WRITE = 5000  # files
WORTH_WAITING_SECONDS = 5.0  # if only tests and the like are left, a server answers without them unless this will do
PACE_SECONDS = 1.0  # of work, after which its pace tells how long the rest will take


class _Closed(Exception):
    """The updater was closed in the middle of a round."""


class _SourceDone(NamedTuple):
    """The product's source is in the database as it was when this ticket was given, while other files are not yet."""

    ticket: int
    others: frozenset[str]


@dataclass
class _Batch:
    """Results that wait to be written in one transaction."""

    due: float
    records: list[Record] = field(default_factory=list[Record])
    removed: list[str] = field(default_factory=list[str])
    size: int = 0

    def add(self, path: str, record: Record | None) -> None:
        if record is None:
            self.removed.append(path)
        else:
            self.records.append(record)
            self.size += len(record.facts) + sum(len(body) for _, body in record.search_rows)

    def is_ready(self) -> bool:
        return self.size > _COMMIT_BYTES or time.monotonic() > self.due


class Updater:
    """Works in rounds. Each round looks at the disk and writes what differs from the database.

    A caller asks for a round with `begin` and waits for it with `wait`. The watcher asks for rounds too.
    """

    def __init__(self, root: Path, path: Path, *, watch: bool, scanner: Scanner | None = None) -> None:
        self._root = root
        self._watch = watch
        self._store = Store(path)
        self._pool = Pool(root)
        self.scanner = scanner or Scanner(root, self._notice_change if watch else None)
        self.table: FileTable | None = None
        self._verified_hash = 0  # of the table that last agreed with the disk
        self._written_inode = 0  # of the database, if that table was written by this process
        self._to_read_again: set[str] = set()
        self._pending: frozenset[str] = frozenset()  # files whose rows were out of date when this round began
        self._progress = (0, 0)  # files done and files in all, in one value because other threads read it
        self._differences = Differences()
        self._product = ProductSource(root, reads_notices=watch)
        self._source_done = _SourceDone(0, frozenset())
        self._work_began = (0.0, 0)  # the time at which this round found work, and the files done by then
        self._damaged = False
        self._claimed_at = float("-inf")

        self._condition = threading.Condition()  # announces changes to the fields below
        self._last_ticket = 0
        self._finished_ticket = 0
        self._change_noticed = watch  # a server starts indexing before it is asked
        self._closed = False
        self._error: Exception | None = None  # of the latest round

        self._thread = threading.Thread(target=self._run_rounds, daemon=True)
        self._thread.start()

    # Called by other threads

    def begin(self) -> int:
        """Ask for a round, and return the ticket to wait with."""
        with self._condition:
            self._last_ticket += 1
            self._condition.notify_all()
            return self._last_ticket

    def wait(self, ticket: int, seconds: float, *, patient: bool, report: Progress | None) -> bool:
        """Wait for a ticket's round, and return False if the time runs out first.

        A patient caller's time starts again whenever there is progress. Any other caller also gets False as soon as
        the product's source is done, if the other files would keep it waiting for long.
        """
        deadline = time.monotonic() + seconds
        most_done = 0
        while not self._has_finished(ticket, timeout=min(_REPORT_SECONDS, deadline - time.monotonic())):
            done, total = self._progress
            if done <= most_done // 2:  # the index was started again
                most_done = 0
            if report:
                report(done, total)
            if patient and done > most_done:
                most_done = done
                deadline = time.monotonic() + seconds
            if time.monotonic() >= deadline:
                return False
            if not patient and self._source_done.ticket >= ticket and self._is_far_from_done():
                return False
        return True

    def _is_far_from_done(self) -> bool:
        """Tell whether the rest of this round, at its pace so far, is not worth waiting for."""
        (began_at, done_before), (done, total) = self._work_began, self._progress
        elapsed = time.monotonic() - began_at
        return elapsed >= PACE_SECONDS and (total - done) * elapsed > WORTH_WAITING_SECONDS * (done - done_before)

    def _has_finished(self, ticket: int, timeout: float) -> bool:
        """Return whether a ticket's round ends within the timeout. If it failed, raise its error."""
        with self._condition:
            finished = self._condition.wait_for(lambda: self._finished_ticket >= ticket, timeout)
            if finished and self._error:
                raise self._error
            return finished

    @property
    def is_idle(self) -> bool:
        """Tell whether every change that the updater knows of has been written."""
        done, total = self._progress
        return not self._change_noticed and done == total

    @property
    def is_nearly_done(self) -> bool:
        """Tell whether the whole tree has been indexed, and at most a few files are known to have changed since."""
        done, total = self._progress
        return self.table is not None and self.table.state.whole and total - done <= _MANY_FILES

    @property
    def percent(self) -> int:
        done, total = self._progress
        return done * 100 // max(total, 1)

    def outdated(self, table: FileTable) -> set[str]:
        """Return the files whose rows differ from the latest look at the disk, if there has been one."""
        stamps = self.scanner.listing.stamps
        if not stamps:
            return set()
        return {path for path, file in table.files.items() if stamps.get(path) != file.stamp}

    def missing_besides_source(self, ticket: int, table: FileTable) -> int:
        """Return how many files a table lacks if it has all the product's source as of a ticket, and otherwise 0."""
        source_done = self._source_done
        stamps = self.scanner.listing.stamps.copy()  # the updater's thread may change them
        missing = {path for path in stamps if path not in table.files or table.files[path].stamp != stamps[path]}
        return len(missing) if source_done.ticket >= ticket and missing <= source_done.others else 0

    def vouches_for(self, table: FileTable, inode: int) -> bool:
        """Tell whether rows that were read after `wait` are as fresh as it promised.

        Another process may have written since, from an older look at the disk. That cannot happen after a write of
        ours to the same database, because a writer that finds the database changed looks at the disk again.
        """
        return table.content_hash == self._verified_hash or (table.state.whole and inode == self._written_inode)

    def read_again(self, path: str) -> None:
        """Have a file read again even if its stamp is unchanged, as it is after a write through a memory map."""
        self._to_read_again.add(path)
        self.scanner.require_scan()

    def report_damage(self) -> None:
        """Have the next round rebuild the database."""
        self._damaged = True

    def close(self) -> None:
        with self._condition:
            self._closed = True
            self._condition.notify_all()
        self._thread.join(2)
        self._pool.close()

    def _notice_change(self) -> None:
        with self._condition:
            self._change_noticed = True
            self._condition.notify_all()

    # Scheduling rounds

    def _run_rounds(self) -> None:
        pause = 0.0
        while (ticket := self._await_next_round(pause)) is not None:
            began = time.monotonic()
            error = self._try_round()
            # Nobody is waiting for a round that the watcher asks for, so those get at most a third of the time.
            pause = min(2 * (time.monotonic() - began), 1.0)
            with self._condition:
                self._finished_ticket = ticket
                self._error = error
                self._condition.notify_all()
            with contextlib.suppress(OSError):  # with no watcher every call scans
                if not error and not self._closed and self.scanner.keep_watching():
                    self._change_noticed = True
                    pause = 0.5
        self.scanner.close()
        self._store.close()

    def _await_next_round(self, pause: float) -> int | None:
        """Return the ticket that the next round will finish, or None once closed. A caller cuts the pause short."""

        def is_urgent() -> bool:
            return self._closed or self._last_ticket > self._finished_ticket

        with self._condition:
            self._condition.wait_for(is_urgent, pause)
            rescan_after = RESCAN_SECONDS if self._watch else None
            self._condition.wait_for(lambda: is_urgent() or self._change_noticed, rescan_after)
            if self._closed:
                return None
            self._change_noticed = False
            return self._last_ticket

    def _try_round(self) -> Exception | None:
        """Run one round, and return the error that its callers should get, if any."""
        try:
            self._round()
        except (apsw.Error, OSError, *DAMAGE) as error:
            return unusable_index(self._store.path, error)
        except Exception as error:  # noqa: BLE001 - raised again in the thread that waits
            return error
        return None

    # One round

    def _round(self) -> None:
        if time.monotonic() - self._claimed_at > _CLAIM_SECONDS or not self._store.path.parent.is_dir():
            cache.claim(self._store.path, self._root)
            self._claimed_at = time.monotonic()
        # Damage that was reported counts only for the file that was open then. Another may have taken its place.
        if not self._damaged or self._store.is_replaced():
            self._damaged = False
            # A database that SQLite once opened read-only stays so for the whole process, so it is replaced too.
            with contextlib.suppress(*DAMAGE, apsw.IOError, apsw.ReadOnlyError):
                self._catch_up()
                return
        self._replace_database()
        self._catch_up()

    def _replace_database(self) -> None:
        """Put a new database in place of a missing or damaged one, unless another process does so first."""
        path = self._store.path
        cache.claim(path, self._root)
        with writer_lock(path, self._still_needs_replacing) as held:
            if held and self._still_needs_replacing():
                # After damage, start from nothing: the damage may have come from the sibling.
                self._store.create(sibling=None if path.exists() else cache.sibling_of(path))
                cache.prune()
        self._damaged = False

    def _still_needs_replacing(self) -> bool:
        return not self._closed and not self._store.is_replaced()

    def _catch_up(self) -> None:
        """Look at the disk, and write what differs or wait until another process has written it."""
        self._store.connect()
        table_before = self.table = self._store.table(self.table)
        self.scanner.look()
        written_inode = 0
        if self._find_pending():
            self._product = ProductSource(self._root, reads_notices=self._watch)
            self._work_began = (time.monotonic(), self._progress[0])
            with writer_lock(self._store.path, keep_waiting=self._follow_other_writer) as held:
                # Another writer may have seen a later state of the disk than the look above.
                if held and self._find_pending() and self.table is not table_before:
                    self.scanner.look()
                if held and self._find_pending():
                    while not self._write_pending(self.table):
                        self._find_pending()
                    self.table = self._store.table(self.table)
                    written_inode = self._store.inode
        self._written_inode = written_inode
        self._verified_hash = self.table.content_hash

    def _follow_other_writer(self) -> bool:
        """Return whether there is still something to write. Callers are told when the product's source is done."""
        has_work = self._find_pending()
        if has_work and self._is_awaited() and not self._source_is_pending():
            self._confirm_source()
        return has_work

    def _is_awaited(self) -> bool:
        """Tell whether a server's call waits for a long round, and has not been told that the source is done."""
        done, total = self._progress
        return self._watch and self._last_ticket > self._source_done.ticket and total - done > _MANY_FILES

    def _source_is_pending(self) -> bool:
        stamps = self.scanner.listing.stamps
        return any(path in stamps and path in self._product for path in self._pending)

    def _confirm_source(self) -> bool:
        """Look at the disk again. If the product's source needs no writing, tell the callers so and return True."""
        ticket = self._last_ticket
        self.scanner.look()
        self._find_pending()
        if self._source_is_pending():
            return False
        self._source_done = _SourceDone(ticket, self._pending)
        return True

    def _find_pending(self) -> bool:
        """Compare the database with the latest look at the disk, and return whether there is anything to write."""
        if self._closed:
            raise _Closed
        self._store.connect()
        table = self.table = self._store.table(self.table)
        stamps = self.scanner.listing.stamps
        if table.state.languages != repr(self.scanner.config.languages):
            self._pending = frozenset(stamps.keys() | table.files.keys())
        else:
            self._pending = self._differences.find(self.scanner.listing, table) | self._to_read_again
        done = len(stamps) - sum(path in stamps for path in self._pending)
        self._progress = (done, len(stamps))
        return bool(self._pending) or not table.state.whole

    def _write_pending(self, table: FileTable) -> bool:
        """Write removals and new stamps at once, then parse and write the files whose content changed.

        Return False if this was cut short, because a caller waits for source that has changed meanwhile.
        """
        stamps = self.scanner.listing.stamps
        languages = repr(self.scanner.config.languages)
        same_languages = table.state.languages == languages
        reusable = table.files if same_languages else {}
        self._to_read_again -= self._pending
        if len(self._pending) > _MANY_FILES:
            self._pool.warm_up()
            self.scanner.require_scan()  # reading many files can overflow the event queue

        removed = [path for path in self._pending if path not in stamps or not same_languages]
        on_disk = {path for path in self._pending if path in stamps}
        new_stamps = self._stamps_of_unchanged(reusable[path] for path in on_disk if path in reusable)
        changed = self._product.first(on_disk.difference(new.path for new in new_stamps))
        if removed or new_stamps or not changed or not same_languages:
            whole = not changed or (table.state.whole and same_languages)
            self._store.write(removed=removed, stamps=new_stamps, languages=languages, whole=whole)
        return self._parse_and_write(changed)

    def _parse_and_write(self, paths: list[str]) -> bool:
        """Parse and write the files, and return False if that was cut short."""
        source_left = sum(path in self._product for path in paths)
        total = len(self.scanner.listing.stamps)
        jobs = [Job(path, self.scanner.config.language_for(path)) for path in paths]
        batch = _Batch(due=time.monotonic() + _FIRST_COMMIT_SECONDS)
        with contextlib.closing(self._pool.run(jobs)) as results:
            for count, (path, record) in enumerate(results, 1):
                if self._closed:
                    raise _Closed
                batch.add(path, record)
                remaining = len(paths) - count
                source_left -= path in self._product
                self._progress = (total - remaining, total)
                should_confirm = source_left == 0 and remaining > 0 and self._is_awaited()
                if remaining == 0 or should_confirm or batch.is_ready():
                    self._store.write(batch.records, batch.removed, whole=True if remaining == 0 else None)
                    batch = _Batch(due=time.monotonic() + _COMMIT_SECONDS)
                if should_confirm and not self._confirm_source():
                    return False
        if len(paths) > LARGE_WRITE:
            self._store.merge_segments()
        return True

    def _stamps_of_unchanged(self, files: Iterable[StoredFile]) -> list[NewStamp]:
        """Return new stamps for the files whose bytes are unchanged, as after a checkout or in a copied index."""
        stamps: list[NewStamp] = []
        for file in files:
            with contextlib.suppress(OSError, Skipped):
                stamp = settled_stamp(self._root, file.path)
                if file.digest and digest_of(file.path, read_bytes(self._root, file.path)) == file.digest:
                    stamps.append(NewStamp(stamp, file.path, file.digest))
        return stamps


def unusable_index(path: Path, cause: Exception) -> DaypackError:
    """Return the error for a database that can be neither used nor rebuilt."""
    return DaypackError(
        f"Cannot use the index in {path.parent}: {str(cause) or 'it keeps getting damaged'}. "
        "Free some disk space, or set DAYPACK_HOME to a folder that you can write to."
    )
