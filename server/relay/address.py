"""Name the sockets of servers, so that a caller finds only those that would give the same reply as itself."""

import contextlib
import os
import sys
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path

from ...indexer.home import cache_folder

READY = b"+"
# These variables decide where dependencies are found and what git ignores.
_TELLING_VARIABLES = ("GOPATH", "GOMODCACHE", "CARGO_HOME", "XDG_CONFIG_HOME", "GIT_CONFIG")


def socket_folder() -> Path:
    return cache_folder() / "servers"


def own_socket(root: Path) -> Path:
    """Return where this process listens for calls about a root."""
    return socket_folder() / f"{_root_key(root)}-{_installation_key()}-{os.urandom(4).hex()}"


def sockets_for(root: Path) -> list[Path]:
    """Return the sockets of the servers that run this very code on a root. Some may have ended."""
    try:
        names = [name for name in os.listdir(socket_folder()) if name.startswith(_root_key(root))]
    except OSError:
        return []
    prefix = f"{_root_key(root)}-{_installation_key()}-" if names else ""
    return [socket_folder() / name for name in sorted(names) if name.startswith(prefix)]


@contextlib.contextmanager
def short_address(path: Path) -> Generator[str]:
    """Yield an address for a socket's path. One may have only about 100 bytes, which Linux has a way around."""
    if sys.platform != "linux":
        yield str(path)
        return
    folder = os.open(path.parent, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def _root_key(root: Path) -> str:
    return f"{zlib.crc32(os.fsencode(root)):08x}"


def _installation_key() -> str:
    """Return a checksum that changes with daypack's files, as after an upgrade, and with the settings around it."""
    package = Path(__file__).parents[2]
    files = sorted(file for folder in ("indexer", "tools", "server") for file in _files_below(str(package / folder)))
    variables = sorted(item for item in os.environ.items() if item[0].startswith(_TELLING_VARIABLES))
    return f"{zlib.crc32(ascii((files, variables, os.path.expanduser('~'))).encode()):08x}"


def _files_below(folder: str) -> Iterator[tuple[str, int]]:
    """Yield the path and the modification time of each file."""
    for entry in list(os.scandir(folder)):
        if not entry.is_dir():
            yield entry.path, entry.stat().st_mtime_ns
        elif entry.name != "__pycache__":
            yield from _files_below(entry.path)
