"""Spread jobs over parser processes, and outlive any of them.

A grammar can hang or crash and cannot be interrupted, so parsing happens where it can be killed. A file that stops
two workers is indexed as plain text.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Generator, Sequence
from pathlib import Path

from ..errors import DaypackError
from .record import Job, Record

PATIENCE = 30.0  # seconds for one file
_MAX_WORKERS = 8  # the one writer cannot keep up with more
_BATCH = 16
_AHEAD = 192  # jobs for each worker; nobody hands out more while the caller commits
_SMALL_TREE = 1000

_Results = queue.Queue[tuple["_Worker", Record | EOFError | None]]


class _Worker:
    def __init__(self, root: Path, results: _Results) -> None:
        # -P keeps the current folder, which may be the repository, off the import path.
        command = [sys.executable, "-P", "-m", f"{__package__}.worker", str(root), str(PATIENCE)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.jobs: deque[Job] = deque()
        self.heard = time.monotonic()
        threading.Thread(target=self._listen, args=(results,), daemon=True).start()

    def send(self, jobs: list[Job]) -> None:
        assert self.process.stdin
        if not self.jobs:
            self.heard = time.monotonic()
        self.jobs += jobs
        with contextlib.suppress(OSError, ValueError):  # its death arrives as a result
            pickle.dump(jobs, self.process.stdin)
            self.process.stdin.flush()

    def _listen(self, results: _Results) -> None:
        assert self.process.stdout
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError), self.process:
            while True:
                results.put((self, pickle.load(self.process.stdout)))
        results.put((self, EOFError()))


class Pool:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._workers: list[_Worker] = []
        self._results: _Results = queue.Queue(maxsize=4 * _AHEAD)

    def warm_up(self) -> None:
        if not self._workers:
            self._workers.append(_Worker(self._root, self._results))

    def run(self, jobs: Sequence[Job]) -> Generator[tuple[str, Record | None]]:
        """Each job's path and record, roughly in order. One worker stays for the next edit."""
        # In a small tree, compiling a language's query is much of the work. Workers then take jobs sorted by
        # extension from opposite ends, so that few queries are compiled twice.
        small = len(jobs) < _SMALL_TREE
        waiting = deque(sorted(jobs, key=lambda job: os.path.splitext(job.path)[1]) if small else jobs)
        failures = Counter[str]()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        wanted = min(cores, _MAX_WORKERS, 1 + len(jobs) // _BATCH)
        self._workers = [worker for worker in self._workers if worker.process.poll() is None]
        try:
            while waiting or any(worker.jobs for worker in self._workers):
                while len(self._workers) < wanted:
                    self._workers.append(_Worker(self._root, self._results))
                ahead = _BATCH if small else min(_AHEAD, _BATCH + len(waiting) // (8 * wanted))  # all end together
                for number, worker in enumerate(self._workers):
                    take = waiting.pop if small and number % 2 else waiting.popleft
                    if waiting and len(worker.jobs) < ahead:
                        worker.send([take() for _ in range(min(_BATCH, len(waiting)))])
                    elif worker.jobs and time.monotonic() - worker.heard > PATIENCE and self._results.empty():
                        worker.process.kill()
                try:
                    worker, result = self._results.get(timeout=1)
                except queue.Empty:
                    continue
                if worker not in self._workers:
                    continue
                worker.heard = time.monotonic()
                if isinstance(result, EOFError):
                    self._workers.remove(worker)
                    waiting.extendleft(reversed(_retries(worker.jobs, failures)))
                else:
                    yield worker.jobs.popleft().path, result
        finally:
            self.close(keep=0 if any(worker.jobs for worker in self._workers) else 1)

    def close(self, keep: int = 0) -> None:
        for worker in self._workers[keep:]:
            worker.process.kill()
            worker.process.wait()
        del self._workers[keep:]


def _retries(jobs: deque[Job], failures: Counter[str]) -> deque[Job]:
    """What a dead worker left undone. It was working on the first."""
    if jobs:
        path = jobs[0].path
        failures[path] += 1
        if failures[path] > 3:
            raise DaypackError(f"The parser process keeps ending, last on {path}. Run `daypack doctor`.")
        if failures[path] > 1:
            jobs[0] = Job(path, "", f"searchable as text only: the parser crashed or took over {PATIENCE:.0f} s")
    return jobs
