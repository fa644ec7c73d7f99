"""The index of one work tree: ask it a question, and the question sees the files as they are now.

Invariant: an answer is computed on one consistent state of the database, and is marked incomplete unless that state
holds every save made before the call.
"""

import gc
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

import apsw

from . import cache
from .config import Config
from .errors import DaypackError
from .git import locate
from .graph import Graph
from .store import DAMAGE, Store, Table
from .update import Progress, Updater, unusable
from .view import Stale, View

WAIT_SECONDS = 10.0  # for the index to catch up
WORK_SECONDS = 15.0  # for the answer after that
_KEPT_FACTS = 2500  # files
_ATTEMPTS = 30
_WAITS = 6  # after these attempts, a file that keeps changing is left out
_INDEXING = "indexing, {}% done; ask again soon"

T = TypeVar("T")


class Project(NamedTuple):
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
        self._table: Table | None = None
        self._kept: tuple[object, View, Graph] | None = None

    def ask(self, question: Callable[[Project], T], report: Progress | None = None, work: float = WORK_SECONDS) -> T:
        """The question may be asked again, if a file changes under it or the database turns out to be damaged."""
        deadline = time.monotonic() + WAIT_SECONDS
        changing: set[str] = set()
        fresh, damage, finish = False, 0, 0.0
        for attempt in range(_ATTEMPTS):
            if attempt < _WAITS:
                # A command line has no client that would give up, so it waits for as long as there is progress.
                patient = self._patient and attempt == damage  # but not again for files that keep changing
                seconds = 9 * WAIT_SECONDS if patient else deadline - time.monotonic()
                fresh = self.updater.wait(seconds, patient=patient, report=report)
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
                    self._table = self._kept = None
                    if not fresh:
                        view = View(self.root, Store.empty(), {})
                        return question(Project(view, Graph(view), self.updater.scanner.config, _INDEXING.format(0)))
                except apsw.Error as error:
                    raise unusable(self.path, error) from None
        raise DaypackError("Files are changing faster than they can be read. Ask again when the changes have settled.")

    def close(self) -> None:
        self.updater.close()
        with self._reading:
            self._store.close()

    def _answer(
        self, question: Callable[[Project], T], table: Table, lacking: str, changing: set[str], finish: float
    ) -> T:
        files = {path: file for path, file in table.files.items() if path not in changing} if changing else table.files
        key = table.content, frozenset(changing)
        if self._kept and self._kept[0] == key and len(self._kept[1].loaded) < _KEPT_FACTS:
            _, view, graph = self._kept
        else:
            if self._kept and len(self._kept[1].loaded) >= _KEPT_FACTS:
                self._kept = None
                gc.collect()  # a graph is full of cycles, and the collector has been told to run seldom
            view = View(self.root, self._store, files)
            graph = Graph(view)
        self._kept = None  # a question that is cut short may leave half-made entries in the graph
        view.begin(finish)
        answer = question(Project(view, graph, self.updater.scanner.config, lacking))
        if not view.timed_out:
            self._kept = key, view, graph
        return answer
