"""The index of one work tree: ask it a question, and the question sees the files as they are now.

Invariant: an answer is computed on one consistent state of the database, and is marked incomplete unless that state
holds every save made before the call.
"""

import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import apsw

from .config import Config
from .errors import DaypackError
from .git import locate
from .graph.graph import Graph
from .storage import cache
from .storage.store import DAMAGE, Store
from .storage.table import FileTable
from .storage.view import Stale, View
from .sync.package_scan import PackageScanner
from .sync.update import Progress, Updater, unusable_index

if TYPE_CHECKING:
    from .dependencies.package import Package

WAIT_SECONDS = 10.0  # for the index to catch up
WORK_SECONDS = 15.0  # for the answer after that
_PATIENT_WAIT_FACTOR = 9  # a command waits this many times longer for a sign of progress
_KEPT_WORDS = 3_000_000  # of the files whose facts and bindings stay in memory, at some 80 bytes a word
_QUEUE_SECONDS = 0.25
_MAX_ATTEMPTS = 30
_ATTEMPTS_THAT_WAIT = 6  # after these, a file that keeps changing is left out of the answer
_MAX_REBUILDS = 3
_STILL_INDEXING = "indexing, {}% done; ask again soon"
_SOURCE_IS_IN = "indexing: the product's source is done, but {:,} files of tests, docs and generated code are not yet"
_FILES_CHANGED = "files changed while they were read; ask again"

T = TypeVar("T")


class IndexState(NamedTuple):
    """Everything that a question can read."""

    view: View
    graph: Graph
    config: Config
    lacking: str  # why the view is not the whole tree as it is now; "" if it is


class _Overwritten(Exception):
    """Another process wrote to the database after the wait, perhaps from an older look at the disk."""


@dataclass
class _EarlyAnswer(Generic[T]):
    """An answer that was worked out before the disk was checked, with the state that it was made from."""

    answer: T
    content_hash: int
    config: Config


@dataclass
class _Asking(Generic[T]):
    """What one call of `Index.ask` carries from one attempt to the next."""

    question: Callable[[IndexState], T]
    report: Progress | None
    work_seconds: float
    ticket: int  # for the updater's round that this call waits for
    early: _EarlyAnswer[T] | None
    wait_until: float
    answer_by: float = 0.0
    attempt: int = 0
    rebuilds: int = 0
    caught_up: bool = False  # whether the updater finished before the latest wait ran out
    left_out: set[str] = field(default_factory=set[str])  # files whose rows are known to be out of date


class _KeptGraph(NamedTuple):
    """The graph of the previous answer, with the state that it binds."""

    graph: Graph
    content_hash: int
    left_out: frozenset[str]


class Index:
    def __init__(self, root: Path, *, watch: bool = False, package: "Package | None" = None) -> None:
        """`watch` is for a server. The files of an installed `package` are not watched, but scanned at each call."""
        self.root = root
        if package:
            self.repository = None
            self.path = cache.package_index_path(package.ecosystem, package.name, package.version)
            self.updater = Updater(root, self.path, watch=False, scanner=PackageScanner(root, package.parts))
        else:
            work_tree = locate(root)
            self.repository = work_tree.repository if work_tree else None
            self.path = cache.index_path(root, self.repository)
            self.updater = Updater(root, self.path, watch=watch)
        self._is_server = watch
        self._store = Store(self.path)
        self._reading = threading.Lock()  # guards the store and the three fields below
        self._table: FileTable | None = None
        self._view: View | None = None
        self._kept_graph: _KeptGraph | None = None

    def ask(self, question: Callable[[IndexState], T], report: Progress | None = None, work: float | None = None) -> T:
        """Bring the index up to date, and return the question's answer, which may take `work` seconds.

        The question is asked again if a file changes under it or the database turns out to be damaged.
        """
        asking = self._begin(question, report, WORK_SECONDS if work is None else work)
        for attempt in range(_MAX_ATTEMPTS):
            asking.attempt = attempt
            if attempt < _ATTEMPTS_THAT_WAIT:
                self._wait_for_updater(asking)
            with self._reading:
                try:
                    return self._read_and_answer(asking)
                except _Overwritten:
                    continue
                except Stale as stale:
                    asking.left_out.add(stale.path)
                    self.updater.read_again(stale.path)
                except (*DAMAGE, apsw.IOError) as error:
                    if not asking.caught_up:  # the database may simply not be made yet
                        self._forget_database()
                        return self._answer_from_nothing(question)
                    self._recover_from_damage(asking, error)
                except apsw.Error as error:
                    self._store.close()  # the cause may pass, but an open connection would keep failing
                    raise unusable_index(self.path, error) from None
        raise DaypackError("Files are changing faster than they can be read. Ask again when the changes have settled.")

    def is_ready(self) -> bool:
        """Tell whether a question would wait neither for much indexing nor for a long answer to another."""
        if not self.updater.is_nearly_done or not self._reading.acquire(timeout=_QUEUE_SECONDS):
            return False
        self._reading.release()
        return True

    def close(self) -> None:
        self.updater.close()
        with self._reading:
            self._store.close()

    # Waiting

    def _begin(self, question: Callable[[IndexState], T], report: Progress | None, work: float) -> _Asking[T]:
        """Have the updater check the disk. A server that knows of no change works out its answer meanwhile."""
        was_idle = self.updater.is_idle
        ticket = self.updater.begin()
        early = self._answer_early(question, work) if was_idle and self._is_server else None
        return _Asking(
            question=question,
            report=report,
            work_seconds=work,
            ticket=ticket,
            early=early,
            wait_until=time.monotonic() + WAIT_SECONDS,
        )

    def _wait_for_updater(self, asking: _Asking[T]) -> None:
        """Wait until the database has caught up with the disk or the time is up, and note which it was."""
        if asking.attempt > 0:
            asking.ticket = self.updater.begin()
        # A command has no client that would give up, so it waits for as long as there is progress. It does so again
        # for a rebuild, but not for files that keep changing.
        patient = not self._is_server and asking.attempt == asking.rebuilds
        seconds = _PATIENT_WAIT_FACTOR * WAIT_SECONDS if patient else asking.wait_until - time.monotonic()
        asking.caught_up = self.updater.wait(asking.ticket, seconds, patient=patient, report=asking.report)
        if patient:
            asking.wait_until = time.monotonic() + WAIT_SECONDS
        asking.left_out.clear()
        asking.answer_by = time.monotonic() + asking.work_seconds  # time spent queuing behind other calls counts too

    # Recovering

    def _recover_from_damage(self, asking: _Asking[T], error: Exception) -> None:
        """Have the updater rebuild the database in its next round, unless another process has done so already."""
        asking.rebuilds += 1
        if asking.rebuilds > _MAX_REBUILDS:
            raise unusable_index(self.path, error) from None
        if not self._store.is_replaced():
            self.updater.report_damage()
        self._forget_database()

    def _forget_database(self) -> None:
        self._store.close()
        self._table = self._view = self._kept_graph = None

    def _answer_from_nothing(self, question: Callable[[IndexState], T]) -> T:
        """Answer from an empty index, and say that indexing has only begun."""
        view = View(self.root, Store.empty(), FileTable())
        return question(IndexState(view, Graph(view), self._config, lacking=_STILL_INDEXING.format(0)))

    # Answering

    @property
    def _config(self) -> Config:
        return self.updater.scanner.config

    def _current_table(self) -> FileTable:
        self._table = self._store.table(self._table, self.updater.table)
        return self._table

    def _read_and_answer(self, asking: _Asking[T]) -> T:
        """Make one attempt at the answer, in one read transaction."""
        self._store.connect()
        with self._store.transaction():
            table = self._current_table()
            overwritten = not self.updater.vouches_for(table, self._store.inode)
            will_wait_again = asking.attempt + 1 < _ATTEMPTS_THAT_WAIT
            if not asking.caught_up:
                lacking = self._what_is_missing(asking.ticket, table)
                asking.left_out |= self.updater.outdated(table)
            elif overwritten and will_wait_again:
                raise _Overwritten
            else:
                lacking = _FILES_CHANGED if overwritten or asking.left_out else ""
            early = asking.early
            if early and not lacking and early.content_hash == table.content_hash and early.config == self._config:
                return early.answer
            return self._answer(
                asking.question, table, lacking=lacking, left_out=frozenset(asking.left_out), deadline=asking.answer_by
            )

    def _what_is_missing(self, ticket: int, table: FileTable) -> str:
        """Say how far the indexing has come, for a call that does not wait for its end."""
        if missing := self.updater.missing_besides_source(ticket, table):
            return _SOURCE_IS_IN.format(missing)
        return _STILL_INDEXING.format(self.updater.percent)

    def _answer_early(self, question: Callable[[IndexState], T], work: float) -> _EarlyAnswer[T] | None:
        """Answer from the database as it is. Return None if that fails, or if this is the first question."""
        deadline = time.monotonic() + work
        # A failure may come from a change that is not known yet. Any other will happen again in the real attempt.
        with self._reading, contextlib.suppress(DaypackError, Stale, apsw.Error, *DAMAGE):
            if self._view:
                self._store.connect()
                with self._store.transaction():
                    table, config = self._current_table(), self._config
                    answer = self._answer(question, table, lacking="", left_out=frozenset(), deadline=deadline)
                    return _EarlyAnswer(answer, table.content_hash, config)
        return None

    def _answer(
        self,
        question: Callable[[IndexState], T],
        table: FileTable,
        *,
        lacking: str,
        left_out: frozenset[str],
        deadline: float,
    ) -> T:
        view, graph = self._view_and_graph(table, left_out)
        self._kept_graph = None  # a question that is cut short may leave half-made entries in the graph
        view.begin(deadline)
        answer = question(IndexState(view, graph, self._config, lacking))
        if not view.timed_out:
            self._kept_graph = _KeptGraph(graph, table.content_hash, left_out)
        return answer

    def _view_and_graph(self, table: FileTable, left_out: frozenset[str]) -> tuple[View, Graph]:
        """Return those of the previous answer if no file has changed and they are not too large, or else new ones."""
        if self._view and self._view.cached_words > _KEPT_WORDS:
            self._view = self._kept_graph = None
        kept = self._kept_graph
        if self._view and kept and kept.content_hash == table.content_hash and kept.left_out == left_out:
            self._view.table = table.without(left_out)
            return self._view, kept.graph
        self._view = View(self.root, self._store, table.without(left_out), earlier=self._view)
        return self._view, Graph(self._view)
