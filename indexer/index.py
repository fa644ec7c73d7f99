"""The index of one work tree: ask it a question, and the question sees the files as they are now.

Invariant: an answer is computed on one consistent state of the database, and is marked incomplete unless that state
holds every save made before the call.
"""

import contextlib
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

import apsw

from .config import Config
from .errors import DaypackError
from .git import locate
from .graph.graph import Graph
from .storage import cache
from .storage.store import DAMAGE, FileTable, Store
from .storage.view import Stale, View
from .sync.update import Progress, Updater, unusable

WAIT_SECONDS = 10.0  # for the index to catch up
WORK_SECONDS = 15.0  # for the answer after that
_KEPT_WORDS = 3_000_000  # of the files whose facts and bindings stay in memory, at some 80 bytes a word
_ATTEMPTS = 30
_WAITS = 6  # after these attempts, a file that keeps changing is left out
_INDEXING = "indexing, {}% done; ask again soon"

T = TypeVar("T")


class IndexState(NamedTuple):
    """What a question is asked of."""

    view: View
    graph: Graph
    config: Config
    lacking: str  # why the view is not the whole tree as it is now; "" if it is


class Index:
    def __init__(self, root: Path, *, watch: bool = False) -> None:
        self.root = root
        place = locate(root)
        self.repository = place[1] if place else None
        self.path = cache.index_path(root, self.repository)
        self.updater = Updater(root, self.path, watch=watch)
        self._patient = not watch
        self._store = Store(self.path)
        self._reading = threading.Lock()
        self._table: FileTable | None = None
        self._view: View | None = None
        self._graph: tuple[object, Graph] | None = None  # with the state that it binds

    def ask(self, question: Callable[[IndexState], T], report: Progress | None = None, work: float = WORK_SECONDS) -> T:
        """The question may be asked again, if a file changes under it or the database turns out to be damaged."""
        idle, ticket = self.updater.is_idle, self.updater.begin()
        early = self._answer_early(question, work) if idle and not self._patient else None
        deadline = time.monotonic() + WAIT_SECONDS
        changing: set[str] = set()
        fresh, damage, finish = False, 0, 0.0
        for attempt in range(_ATTEMPTS):
            if attempt < _WAITS:
                # A command line has no client that would give up, so it waits for as long as there is progress.
                patient = self._patient and attempt == damage  # but not again for files that keep changing
                seconds = 9 * WAIT_SECONDS if patient else deadline - time.monotonic()
                ticket = self.updater.begin() if attempt else ticket
                fresh = self.updater.wait(ticket, seconds, patient=patient, report=report)
                deadline = time.monotonic() + WAIT_SECONDS if patient else deadline
                changing.clear()
                finish = time.monotonic() + work  # the time spent behind other calls counts too
            with self._reading:
                try:
                    self._store.connect()
                    with self._store.transaction():
                        table = self._table = self._store.table(self._table, self.updater.table)
                        moved = not self.updater.vouches_for(table, self._store.inode)
                        if fresh and moved and attempt < _WAITS - 1:
                            continue
                        lacking = "files changed while they were read; ask again" * bool(moved or changing)
                        if not fresh:
                            lacking = _INDEXING.format(self.updater.percent)
                            changing |= self.updater.outdated(table)
                        if early and not lacking and early[0] == (table.content, self.updater.scanner.config):
                            return early[1]
                        return self._answer(question, table, lacking, changing, finish)
                except Stale as stale:
                    changing.add(stale.path)
                    self.updater.suspect(stale.path)
                except (*DAMAGE, apsw.IOError) as error:
                    if fresh and (damage := damage + 1) > 3:
                        raise unusable(self.path, error) from None
                    if fresh and not self._store.is_replaced():
                        self.updater.report_damage()
                    self._store.close()
                    self._table = self._view = self._graph = None
                    if not fresh:
                        view = View(self.root, Store.empty(), {})
                        return question(IndexState(view, Graph(view), self.updater.scanner.config, _INDEXING.format(0)))
                except apsw.Error as error:
                    self._store.close()  # the cause may pass, while the connection would keep it
                    raise unusable(self.path, error) from None
        raise DaypackError("Files are changing faster than they can be read. Ask again when the changes have settled.")

    def close(self) -> None:
        self.updater.close()
        with self._reading:
            self._store.close()

    def _answer_early(self, question: Callable[[IndexState], T], work: float) -> tuple[object, T] | None:
        """An answer worked out while the disk is being looked at, with the state that the look must confirm."""
        finish = time.monotonic() + work
        # A failure may come from a change that is not known yet. Any other will happen again.
        with self._reading, contextlib.suppress(DaypackError, Stale, apsw.Error, *DAMAGE):
            if self._view:
                self._store.connect()
                with self._store.transaction():
                    table = self._table = self._store.table(self._table, self.updater.table)
                    state = table.content, self.updater.scanner.config
                    return state, self._answer(question, table, "", set(), finish)
        return None

    def _answer(
        self, question: Callable[[IndexState], T], table: FileTable, lacking: str, changing: set[str], finish: float
    ) -> T:
        if self._view and self._view.load > _KEPT_WORDS:
            self._view = self._graph = None
        state = table.content, frozenset(changing)
        if self._view and self._graph and self._graph[0] == state:
            view, graph = self._view, self._graph[1]
        else:
            files = {path: file for path, file in table.files.items() if path not in changing}
            view = self._view = View(self.root, self._store, files, self._view)
            graph = Graph(view)
        self._graph = None  # a question that is cut short may leave half-made entries in the graph
        view.begin(finish)
        answer = question(IndexState(view, graph, self.updater.scanner.config, lacking))
        if not view.timed_out:
            self._graph = state, graph
        return answer
