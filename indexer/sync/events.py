"""Yield batches of changed paths from the system's file events, from this process or from one started for that.

Invariant: a batch is passed on whole and in order, so a marker's event still proves that all earlier ones arrived.
Run as a program, this reads the folders as a JSON line, prints each batch as one, and ends with its parent.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Iterator

_IDLE_MS = 500  # after this long with no event an empty batch is yielded, so that the reader can stop


def events_here(folders: list[str], step_ms: int, stop: threading.Event, *, recursive: bool) -> Iterator[set[str]]:
    """Watch the folders from this process. No other thread runs while the watches are registered."""
    import watchfiles

    for batch in watchfiles.watch(  # pyright: ignore[reportUnknownMemberType]
        *folders,
        watch_filter=None,
        recursive=recursive,
        step=step_ms,
        debounce=10 * step_ms,
        stop_event=stop,
        rust_timeout=_IDLE_MS,
        yield_on_timeout=True,
        force_polling=False,  # its default under WSL, where it would list every folder three times a second
    ):
        yield {path for _, path in batch}


def events_from_process(folders: list[str], step_ms: int, stop: threading.Event) -> Iterator[set[str]]:
    """Watch each of the folders from another process, so that registering many does not stall this one."""
    # -P keeps the current folder, which may be the repository, off the import path.
    command = [sys.executable, "-P", "-m", __name__, str(step_ms)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdin and process.stdout
        try:
            process.stdin.write(json.dumps(folders).encode() + b"\n")
            process.stdin.close()
            for line in process.stdout:
                if stop.is_set() or not line.endswith(b"\n"):
                    return
                yield set(json.loads(line))
        finally:
            process.kill()


if __name__ == "__main__":
    for paths in events_here(json.loads(input()), int(sys.argv[1]), threading.Event(), recursive=False):
        print(json.dumps(list(paths)), flush=True)  # which fails once the parent is gone
