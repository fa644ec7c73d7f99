"""A parser process: batches of jobs come in on stdin, and one result for each job goes out on stdout.

Invariant: it ends when its parent does, even in the middle of a parse.
"""

import faulthandler
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import time
from pathlib import Path

from ..facts import Facts
from .record import Job, Record, TextJob, build_record, facts_of

# Each batch comes with the seconds that one of its jobs may take.
_Batches = queue.SimpleQueue[tuple[float, list[Job | TextJob]]]


def main(root: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # results hold no cycles, and collecting among them costs a tenth of the time
    batches: _Batches = queue.SimpleQueue()
    threading.Thread(target=_read_batches, args=(batches,), daemon=True).start()
    while True:
        exit_after, jobs = batches.get()
        timer_set_at = float("-inf")
        for job in jobs:
            # This timer needs no interpreter lock, so it also ends a process that is stuck in C. Setting it starts a
            # thread, so that is done at most once a second.
            if time.monotonic() - timer_set_at > 1:
                faulthandler.dump_traceback_later(exit_after, exit=True)
                timer_set_at = time.monotonic()
            pickle.dump(_run(root, job), sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
            sys.stdout.buffer.flush()
        faulthandler.cancel_dump_traceback_later()


def _run(root: Path, job: Job | TextJob) -> Record | Facts | None:
    if isinstance(job, Job):
        return build_record(root, job)
    facts, _ = facts_of(job.path, job.text, job.language)
    return facts


def _read_batches(batches: _Batches) -> None:
    """Queue what the parent sends, and end the process as soon as the parent closes the pipe or dies."""
    try:
        while True:
            batches.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
