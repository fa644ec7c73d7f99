"""`daypack hook` reads one hook event on stdin, and prints the client's reply or nothing.

Invariant: it exits with 0 and in time, whatever happens, because a client holds the user's prompt until it ends.
"""

import contextlib
import json
import os
import sys
import threading
import time

import click

from ..hook import respond

HOOK_SECONDS = 1.0  # from the start of the process
MAX_EVENT_BYTES = 2**20


@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
def hook() -> None:
    """Answer an agent's hook event on stdin. An agent runs this, not you."""
    outcome = threading.Lock()  # whoever takes it first decides: the reply is sent, or the time is up
    # Starting Python is nearly all computing, so the CPU time used so far tells when the process began.
    timer = threading.Timer(_time_limit() - time.process_time(), _give_up, [outcome])
    timer.daemon = True
    timer.start()

    def commit() -> None:
        outcome.acquire()

    with contextlib.suppress(Exception):  # a fault of daypack's must not disturb the prompt; `doctor` shows it
        event = json.loads(sys.stdin.buffer.read(MAX_EVENT_BYTES))
        if reply := respond(event, before_logging=commit):
            print(json.dumps(reply), flush=True)
    os._exit(0)


def _time_limit() -> float:
    """Return the seconds that the hook may take. `DAYPACK_HOOK_SECONDS` changes them."""
    with contextlib.suppress(ValueError):
        seconds = float(os.environ.get("DAYPACK_HOOK_SECONDS", ""))
        if seconds > 0:
            return min(seconds, threading.TIMEOUT_MAX)
    return HOOK_SECONDS


def _give_up(outcome: threading.Lock) -> None:
    """End the process unless a reply is being sent. That is safe, since every write to the index is a transaction."""
    if outcome.acquire(blocking=False):
        os._exit(0)
