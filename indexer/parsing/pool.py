"""Run parsing jobs in worker processes, and replace any worker that hangs or dies.

A grammar can hang or crash and cannot be interrupted, so parsing happens in a process that can be killed.

Invariant: the calling process only ever parses a text that a worker has parsed successfully before.
"""

import atexit
import contextlib
import functools
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import DaypackError
from ..facts import NO_FACTS, Facts
from .record import Job, Record, TextJob

FILE_SECONDS = 30.0  # the time allowed for one file of the work tree
TEXT_SECONDS = 8.0  # the time allowed for one text of another revision, for which a caller is waiting
_STARTUP_SECONDS = 2.0
_MAX_RETRIES_OF_FILE = 3
_MAX_TRIES_OF_TEXT = 3
_KILLED = -9  # the exit status after SIGKILL

_MAX_WORKERS = 8  # the one writer cannot keep up with more
_BATCH_SIZE = 16
_MAX_BACKLOG = 192  # jobs sent ahead to one worker, which keep it busy while the caller commits
_FEW_JOBS = 1000

_AnyJob = Job | TextJob


class _Policy(NamedTuple):
    """How long one kind of job may take, and what happens to it when its worker dies."""

    exit_after: float  # seconds on one job after which the worker ends itself
    kill_after: float  # seconds of silence after which the pool kills the worker
    # Given the job, its failures so far and the worker's exit status, returns the job to run next or None to give up.
    retry: Callable[[_AnyJob, int, int], _AnyJob | None]


class _Exit(NamedTuple):
    """The last message about a worker: its process has ended."""

    status: int


_Messages = queue.Queue[tuple["_Worker", Record | Facts | _Exit | None]]


class _Worker:
    """One parser process. Threads serve its pipes, so that a stuck process never blocks the pool."""

    def __init__(self, root: Path, messages: _Messages) -> None:
        # -P keeps the current folder, which may be the repository, off the import path.
        command = [sys.executable, "-P", "-m", f"{__package__}.worker", str(root)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.jobs: deque[_AnyJob] = deque()  # sent but not answered; it is working on the first
        self.last_heard = time.monotonic()
        self._was_killed = False
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._write_jobs, daemon=True).start()
        threading.Thread(target=self._read_results, args=(messages,), daemon=True).start()

    def send(self, jobs: list[_AnyJob], exit_after: float) -> None:
        if not self.jobs:
            self.last_heard = time.monotonic()
        self.jobs += jobs
        self._outbox.put(pickle.dumps((exit_after, jobs)))

    def kill(self) -> None:
        self._was_killed = True  # on Windows, the exit status does not tell a kill from the worker's own timer
        self.process.kill()

    def _write_jobs(self) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError, ValueError):  # the process has ended, which the reading thread reports
            while batch := self._outbox.get():
                self.process.stdin.write(batch)
                self.process.stdin.flush()

    def _read_results(self, messages: _Messages) -> None:
        assert self.process.stdout
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError), self.process:
            while True:
                messages.put((self, pickle.load(self.process.stdout)))
        self._outbox.put(None)
        status = self.process.wait()
        messages.put((self, _Exit(_KILLED if self._was_killed else status)))


class Pool:
    """A set of workers, for one thread at a time. One worker stays alive between runs, ready for the next edit."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._workers: list[_Worker] = []
        self._messages: _Messages = queue.Queue(maxsize=4 * _MAX_BACKLOG)

    def warm_up(self) -> None:
        """Start one worker now, so that it loads its modules while the caller prepares the jobs."""
        self._start_workers(1)

    def run(self, jobs: Sequence[Job]) -> Generator[tuple[str, Record | None]]:
        """Yield each file's path and record, roughly in order. The record is None if the file is gone."""
        policy = _Policy(exit_after=2 * FILE_SECONDS, kill_after=FILE_SECONDS, retry=_retry_file)
        return self._supervise(jobs, policy)

    def parse_text(self, job: TextJob) -> Facts:
        """Return the facts of a text, or `NO_FACTS` if the parser crashes on it or takes too long."""
        policy = _Policy(exit_after=TEXT_SECONDS, kill_after=TEXT_SECONDS + _STARTUP_SECONDS, retry=_retry_text)
        facts_by_path = dict(self._supervise([job], policy))
        return facts_by_path.get(job.path, NO_FACTS)

    def close(self, keep: int = 0) -> None:
        """Kill all workers but the first `keep`."""
        for worker in self._workers[keep:]:
            worker.kill()
            worker.process.wait()
        del self._workers[keep:]

    def _supervise(self, jobs: Sequence[_AnyJob], policy: _Policy) -> Generator[tuple[str, Any]]:
        """Yield the path and result of each job, except for those that the policy gives up."""
        few_jobs = len(jobs) < _FEW_JOBS
        waiting = deque(sorted(jobs, key=_extension) if few_jobs else jobs)
        failures = Counter[str]()
        worker_count = min(_core_count(), _MAX_WORKERS, 1 + len(jobs) // _BATCH_SIZE)
        self._workers = [worker for worker in self._workers if worker.process.poll() is None]
        try:
            while waiting or self._is_busy():
                self._start_workers(worker_count)
                self._hand_out(waiting, policy, few_jobs=few_jobs)
                try:
                    worker, message = self._messages.get(timeout=1)
                except queue.Empty:
                    continue
                if worker not in self._workers:  # left over from an earlier run
                    continue
                worker.last_heard = time.monotonic()
                if isinstance(message, _Exit):
                    self._workers.remove(worker)
                    waiting.extendleft(reversed(_jobs_to_retry(worker.jobs, message.status, failures, policy)))
                else:
                    yield worker.jobs.popleft().path, message
        finally:
            self.close(keep=0 if self._is_busy() else 1)

    def _is_busy(self) -> bool:
        return any(worker.jobs for worker in self._workers)

    def _start_workers(self, count: int) -> None:
        while len(self._workers) < count:
            self._workers.append(_Worker(self._root, self._messages))

    def _hand_out(self, waiting: deque[_AnyJob], policy: _Policy, *, few_jobs: bool) -> None:
        """Send a batch to each worker that is running low, and kill any that has been silent for too long."""
        # Backlogs shrink towards the end, so that all workers finish together.
        backlog = _BATCH_SIZE if few_jobs else min(_MAX_BACKLOG, _BATCH_SIZE + len(waiting) // (8 * len(self._workers)))
        for number, worker in enumerate(self._workers):
            if waiting and len(worker.jobs) < backlog:
                # With few jobs, compiling a language's query is much of the work. The jobs are then sorted by
                # extension and workers take them from opposite ends, so that few queries are compiled twice.
                take = waiting.pop if few_jobs and number % 2 == 1 else waiting.popleft
                worker.send([take() for _ in range(min(_BATCH_SIZE, len(waiting)))], policy.exit_after)
            elif worker.jobs and time.monotonic() - worker.last_heard > policy.kill_after and self._messages.empty():
                worker.kill()


def _extension(job: _AnyJob) -> str:
    _, extension = os.path.splitext(job.path)
    return extension


def _core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _jobs_to_retry(unfinished: deque[_AnyJob], status: int, failures: Counter[str], policy: _Policy) -> list[_AnyJob]:
    """Return the jobs of a dead worker that should run again, and count a failure for the one it was working on."""
    if not unfinished:
        return []
    failed, *not_started = unfinished
    failures[failed.path] += 1
    retry = policy.retry(failed, failures[failed.path], status)
    return not_started if retry is None else [retry, *not_started]


def _retry_file(job: _AnyJob, failures: int, status: int) -> _AnyJob:
    """Try a file once more as it is, and after that as plain text."""
    if failures > _MAX_RETRIES_OF_FILE:
        raise DaypackError(f"The parser process keeps ending, last on {job.path}. Run `daypack doctor`.")
    if failures == 1:
        return job
    note = f"searchable as text only: the parser crashed or took over {FILE_SECONDS:.0f} s"
    return Job(job.path, language="", note=note)


def _retry_text(job: _AnyJob, failures: int, status: int) -> _AnyJob | None:
    """Try a text again only if its worker was killed. A crash, or the worker's own timer, is the text's fault."""
    return job if status == _KILLED and failures < _MAX_TRIES_OF_TEXT else None


# Texts have a pool of their own, so that they never wait for indexing. It reads no file, so its root does not matter.
_text_pool = Pool(Path(os.curdir))
_text_pool_lock = threading.Lock()
atexit.register(_text_pool.close)


@functools.lru_cache(maxsize=32)  # the older side of a change is asked for again after each edit
def facts_of_text(path: str, text: str, language: str | None) -> Facts:
    """Parse a text that is not on disk in a worker. Return `NO_FACTS` if the parser crashes or takes too long."""
    with _text_pool_lock:
        return _text_pool.parse_text(TextJob(path, text, language))
