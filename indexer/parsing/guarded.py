"""Parse a text that is not on disk in a process of its own, since a grammar can hang or crash.

Invariant: only a text that got facts here or from the index is ever parsed in the calling process. The child ends
when its parent does, or when a parse takes too long.
"""

import atexit
import contextlib
import faulthandler
import functools
import gc
import pickle
import signal
import subprocess
import sys
import threading

from ..facts import NO_FACTS, Facts
from .record import facts_of

PATIENCE = 8.0  # seconds for one file
_START = 2.0  # seconds more, after which a child that was stopped is killed
_TRIES, _KILLED = 3, -9
_lock = threading.Lock()


@functools.lru_cache(maxsize=32)  # the older side of a change is asked for again after each edit
def guarded_facts(path: str, text: str, language: str | None) -> Facts:
    """`NO_FACTS` if the parser crashes or takes too long."""
    with _lock:
        if _child().poll() is not None:
            _stop()
        for _ in range(_TRIES):
            child = _child()
            assert child.stdin and child.stdout
            timer = threading.Timer(PATIENCE + _START, child.kill)
            timer.start()
            try:
                pickle.dump((PATIENCE, path, text, language), child.stdin)
                child.stdin.flush()
                return pickle.load(child.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                status = child.wait()
                _stop()
                if status != _KILLED:  # a crash or its own timer, and so the file's fault
                    break
            finally:
                timer.cancel()
    return NO_FACTS


@functools.cache
def _child() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", __name__]  # -P keeps the repository off the import path
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


@atexit.register
def _stop() -> None:
    if _child.cache_info().currsize:
        with contextlib.suppress(OSError), _child() as child:
            child.kill()
        _child.cache_clear()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # facts hold no cycles
    while True:
        patience, *job = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(patience, exit=True)  # needs no interpreter lock, so it ends a parse in C
        facts, _ = facts_of(*job)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(facts, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
