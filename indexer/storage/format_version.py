"""Compute the index's format version, so that nobody has to remember to raise one.

Invariant: the version changes whenever the code, a query file or a grammar that produces stored facts changes.
"""

import functools
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

_INDEXER = Path(__file__).parents[1]
# These folders never write to the index. Every other folder counts, so a new one cannot be forgotten.
_READ_ONLY_FOLDERS = ("dependencies", "graph", "revisions")


@functools.cache
def format_version() -> str:
    """Return the version of the index that this installation writes."""
    return checksum(_INDEXER, sys.path)


def checksum(indexer: Path, import_path: Sequence[str]) -> str:
    """Return a checksum of the indexer's files, the Python version and the versions of the installed grammars."""
    total = zlib.crc32(repr((sys.version_info[:2], _grammar_releases(import_path))).encode())
    for path in _files_that_shape_facts(indexer):
        with open(path, "rb") as file:
            total = zlib.crc32(file.read(), total)
    return f"{total:08x}"


def _files_that_shape_facts(indexer: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(indexer):
        left_out = _READ_ONLY_FOLDERS if folder == str(indexer) else ()
        subfolders[:] = sorted(name for name in subfolders if name not in ("__pycache__", *left_out))
        yield from (os.path.join(folder, name) for name in sorted(names) if not name.startswith("."))


def _grammar_releases(import_path: Sequence[str]) -> list[str]:
    """Return names such as `tree_sitter_yaml-0.7.2.dist-info`. Importing `importlib.metadata` would be much slower."""
    return sorted({found.name for folder in import_path for found in Path(folder).glob("tree_sitter*.dist-info")})
