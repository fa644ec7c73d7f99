"""Read one file of the tree safely.

Invariant: all text that is indexed or shown passes through `to_text`, so it is decoded one way and holds no secret.
"""

import hashlib
import os
import stat
import time
from pathlib import Path

from .decode import decode
from .notebook import as_script, is_notebook
from .secrets import is_secret_file, mask

MAX_FILE_BYTES = 16 * 2**20
DOUBTFUL = 0  # a stamp that matches no file
_OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
# How long two saves can share a timestamp, on file systems with fine timestamps and on those that round them.
_FINE_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_000_000_000


class Skipped(Exception):
    """This file is not read; the message says why."""


def stamp_of(status: os.stat_result) -> int:
    """Return a number that changes with the file, even if an edit keeps its size and modification time."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)) or 1


def settled_stamp(root: Path, path: str) -> int:
    """Return the stamp to store for a file that is about to be read.

    It is `DOUBTFUL` if the file was saved just now, because a second save in the same clock tick would not change it.
    """
    status = os.lstat(os.path.join(root, path))
    is_rounded = status.st_ctime_ns % 10_000_000 == 0
    tick = _COARSE_TICK_NS if is_rounded else _FINE_TICK_NS
    now = time.time_ns()
    recent = abs(now - status.st_ctime_ns) < tick or abs(now - status.st_mtime_ns) < tick
    return DOUBTFUL if recent else stamp_of(status)


def digest_of(path: str, data: bytes) -> int:
    """Return a checksum of a file's path and bytes that fits an SQLite integer."""
    return int.from_bytes(hashlib.sha1(path.encode() + b"\0" + data, usedforsecurity=False).digest()[:7])


def read_bytes(root: Path, path: str, most: int = -1) -> bytes:
    """Return a file's bytes, or the first `most` of them. No folder of `path` may be a link.

    Raise `FileNotFoundError` or `Skipped` if it cannot be read.
    """
    full = os.path.join(root, path)
    try:
        status = os.lstat(full)
        if not stat.S_ISREG(status.st_mode):
            raise Skipped("symbolic link" if stat.S_ISLNK(status.st_mode) else "not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise Skipped(f"larger than {MAX_FILE_BYTES >> 20} MB")
        descriptor = os.open(full, _OPEN_FLAGS)
        try:
            return os.read(descriptor, most) if most >= 0 else _read_all(descriptor, status.st_size)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError):
        raise FileNotFoundError(path) from None
    except OSError as error:
        raise Skipped(f"cannot be read: {error.strerror}") from None


def _read_all(descriptor: int, expected_size: int) -> bytes:
    """Read an open file to its end. If it has the expected size, that takes one system call instead of five."""
    data = os.read(descriptor, expected_size + 1)
    if len(data) == expected_size:
        return data
    with open(descriptor, "rb", buffering=0, closefd=False) as file:
        return data + (file.readall() or b"")


def to_text(path: str, data: bytes) -> str:
    """Decode a file and mask its secrets. Raise `Skipped` for a file of secrets and for binary data."""
    return mask(path, unmasked_text(path, data))


def unmasked_text(path: str, data: bytes) -> str:
    """Decode a file like `to_text`, but mask nothing. The result must not be stored or shown."""
    if is_secret_file(path):
        raise Skipped("may hold secrets")
    return decoded(path, data)


def decoded(path: str, data: bytes) -> str:
    """Return the unmasked text of a file that may be read. That of a notebook is the source of its cells."""
    text = decode(data)
    if text is None:
        raise Skipped("binary")
    try:
        return as_script(text) if is_notebook(path) else text
    except ValueError as error:
        raise Skipped(f"broken notebook: {error}") from None


def read_text(root: Path, path: str) -> str:
    """Return the text of any path after checking that it is inside the root. Raise like `read_bytes`."""
    if "\0" in path or not Path(os.path.realpath(root / path)).is_relative_to(root):
        raise Skipped("outside the root")
    return to_text(path, read_bytes(root, path))
