"""The folders that hold indexes: one for each work tree, removed when it is gone or long unused."""

import contextlib
import hashlib
import os
import time
from pathlib import Path

from ..errors import DaypackError
from ..home import cache_folder, make_private
from .format_version import format_version

_KEEP_SECONDS = 30 * 24 * 3600


def index_path(root: Path, repository: Path | None) -> Path:
    """Return where a root's index lives. Work trees of one repository share the first half of the folder's name."""
    folder = f"{_short_hash(repository or root)}-{_short_hash(root)}"
    return cache_folder() / "indexes" / folder / f"index-{format_version()}.db"


def package_index_path(ecosystem: str, name: str, version: str) -> Path:
    """Return where the index of a package's version lives, wherever it is installed.

    Like work trees, the versions of one package start from a copy of each other's index.
    """
    return index_path(Path(ecosystem, ascii(name), ascii(version)), Path(ecosystem, ascii(name)))


def claim(path: Path, root: Path) -> None:
    """Make the index's folder, and note whose it is and that it is in use."""
    make_private(cache_folder())
    (make_private(path.parent) / "root").write_bytes(os.fsencode(root))
    path.with_suffix(".lock").touch()


def sibling_of(path: Path) -> Path | None:
    """Return the largest index of another work tree of the same repository, if there is one."""
    repository_hash, _, _ = path.parent.name.partition("-")
    others = [other for other in path.parent.parent.glob(f"{repository_hash}-*/{path.name}") if other != path]
    return max(others, key=_size, default=None)


def remove(path: Path) -> None:
    """Delete the folder of an index, with the indexes of other releases in it."""
    import shutil  # slow to import, and seldom needed

    try:
        for database in path.parent.glob("*.db"):  # first, so that nothing else is deleted if one is in use
            database.unlink()
    except PermissionError as error:
        raise DaypackError(
            f"Cannot remove {error.filename}: a running server has it open, or it is not yours. "
            "Close the agents that use this project, and try again."
        ) from None
    shutil.rmtree(path.parent, ignore_errors=True)  # a running server may already be building the next one


def prune() -> None:
    """Delete the indexes whose work tree is gone, and those that nobody has used for a month."""
    import shutil

    for root_file in cache_folder().glob("indexes/*/root"):
        with contextlib.suppress(OSError):  # another process is pruning too
            root = root_file.read_bytes()
            if (root and not os.path.isdir(root)) or _is_old(root_file):
                shutil.rmtree(root_file.parent)
            for lock in filter(_is_old, root_file.parent.glob("*.lock")):  # the index of another release
                for file in root_file.parent.glob(lock.stem + ".*"):
                    file.unlink()


def _short_hash(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:12]


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:  # pruned just now
        return 0


def _is_old(file: Path) -> bool:
    return time.time() - file.stat().st_mtime > _KEEP_SECONDS
