"""Write the payload log, which has one JSON row for each reply, with its size but no query or source text.

Invariant: writers take turns and every row starts on a line of its own, so neither another
writer nor a row torn by a crash or a full disk can damage it.
"""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..indexer.home import make_private, state_folder

VERSION = 1
MAP = "map"  # the `tool` of a map that a hook sent with a prompt
SESSION = os.urandom(8).hex()


def log_path() -> Path:
    return state_folder() / "payloads.jsonl"


def record(
    root: Path,
    tool: str,
    budget: int,
    text: str,
    tokens: int,
    ms: float,
    error: bool,
    spans: Sequence[Mapping[str, object]],
    tool_use_id: str | None,
) -> None:
    """Append the row for one reply. Raises OSError if it cannot be written."""
    row = {
        "v": VERSION,
        "time": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "root": str(root),
        "session": SESSION,
        "tool_use_id": tool_use_id,
        "tool": tool,
        "budget": budget,
        "tokens": tokens,
        "bytes": len(text.encode("utf-8", "replace")),
        "ms": round(ms, 1),
        "error": error,
        "spans": [dict(span) for span in spans],
    }
    path = log_path()
    make_private(path.parent)
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
        _lock_until_closed(log.fileno())
        if log.seek(0, os.SEEK_END):
            log.seek(-1, os.SEEK_END)
        last_row_is_torn = log.read(1) not in (b"", b"\n")
        separator = b"\n" if last_row_is_torn else b""
        log.write(separator + json.dumps(row).encode("ascii") + b"\n")


def record_or_warn(**fields: Any) -> None:
    """Append a row like `record`. A log that cannot be written costs a warning, but not the reply."""
    try:
        record(**fields)
    except OSError as cause:
        print(f"daypack: this call is missing from the payload log: {cause}", file=sys.stderr)


def _lock_until_closed(descriptor: int) -> None:
    """Wait for an exclusive lock on an open file. Closing the file releases it."""
    if sys.platform == "win32":
        import msvcrt

        # Windows locks are mandatory, so lock a byte far past the end, where no reader goes.
        os.lseek(descriptor, 2**40, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX)
