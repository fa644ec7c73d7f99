"""A parser process: lists of jobs come in on stdin, and one record for each job goes out on stdout.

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

from .record import Job, build_record


def main(root: Path, patience: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # records hold no cycles, and collecting among them costs a tenth of the time
    batches: queue.SimpleQueue[list[Job]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(batches,), daemon=True).start()
    while True:
        armed = float("-inf")
        for job in batches.get():
            # This timer needs no interpreter lock, so it also ends an orphan that is stuck in C.
            if time.monotonic() - armed > 1:  # setting it starts a thread
                faulthandler.dump_traceback_later(2 * patience, exit=True)
                armed = time.monotonic()
            pickle.dump(build_record(root, job), sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
            sys.stdout.buffer.flush()
        faulthandler.cancel_dump_traceback_later()


def _listen(batches: queue.SimpleQueue[list[Job]]) -> None:
    try:
        while True:
            batches.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
