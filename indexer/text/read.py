"""Read one file of the tree safely.

Invariant: all text that is indexed or shown passes through `to_text`, so it is decoded one way and holds no secret.
"""

import hashlib
import os
import stat
import time
from pathlib import Path

from .decode import decode
from .secrets import is_secret_file, mask

MAX_FILE_BYTES = 16 * 2**20
DOUBTFUL = 0  # a stamp that matches no file
_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


class Skipped(Exception):
    """This file is not read; the message says why."""


def stamp_of(status: os.stat_result) -> int:
    """Changes whenever the file does, also for an edit that keeps the size and restores the modification time."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)) or 1


def settled_stamp(root: Path, path: str) -> int:
    """The stamp to store for a file that is about to be read. A second save in one clock tick would not change it."""
    status = os.lstat(os.path.join(root, path))
    tick = 50_000_000 if status.st_ctime_ns % 10_000_000 else 2_000_000_000
    now = time.time_ns()
    recent = abs(now - status.st_ctime_ns) < tick or abs(now - status.st_mtime_ns) < tick
    return DOUBTFUL if recent else stamp_of(status)


def digest_of(path: str, data: bytes) -> int:
    return int.from_bytes(hashlib.sha1(path.encode() + b"\0" + data, usedforsecurity=False).digest()[:7])


def read_bytes(root: Path, path: str) -> bytes:
    """Raises `FileNotFoundError` or `Skipped`. The caller has made sure that no folder of `path` is a link."""
    full = os.path.join(root, path)
    try:
        status = os.lstat(full)
        if not stat.S_ISREG(status.st_mode):
            raise Skipped("symbolic link" if stat.S_ISLNK(status.st_mode) else "not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise Skipped(f"larger than {MAX_FILE_BYTES >> 20} MB")
        with open(os.open(full, _FLAGS), "rb", buffering=0) as file:
            return file.readall() or b""
    except (FileNotFoundError, NotADirectoryError):
        raise FileNotFoundError(path) from None
    except OSError as error:
        raise Skipped(f"cannot be read: {error.strerror}") from None


def to_text(path: str, data: bytes) -> str:
    """Raises `Skipped` for a file of secrets and for binary data."""
    return mask(path, unmasked_text(path, data))


def unmasked_text(path: str, data: bytes) -> str:
    """For measuring only."""
    if is_secret_file(path):
        raise Skipped("may hold secrets")
    text = decode(data)
    if text is None:
        raise Skipped("binary")
    return text


def read_text(root: Path, path: str) -> str:
    """For a path that no listing has vouched for. Raises `FileNotFoundError` or `Skipped`."""
    if "\0" in path or not Path(os.path.realpath(root / path)).is_relative_to(root):
        raise Skipped("outside the root")
    return to_text(path, read_bytes(root, path))
