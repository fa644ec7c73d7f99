"""Tell which files the database lacks or holds in another state than the disk, and which of those to index first."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from ..storage.table import FileTable
from ..text.decode import decode
from ..text.read import Skipped, read_bytes
from ..text.roles import OPENING_LENGTH, role_of, says_generated
from .discover import Listing


class Differences:
    """Compares listings with tables. Between two scans, it looks only at the files that either has changed."""

    def __init__(self) -> None:
        self._listing: Listing | None = None
        self._table = FileTable()
        self._paths: frozenset[str] = frozenset()

    def find(self, listing: Listing, table: FileTable) -> frozenset[str]:
        """Return the paths that have another stamp in the listing than in the table, or that only one of them has."""
        stamps, files = listing.stamps, table.files
        if listing is self._listing:
            suspects = self._paths | listing.touched | table.changed_since(self._table)
        else:
            suspects = stamps.keys() | files.keys()
        listing.touched.clear()
        self._listing, self._table = listing, table
        self._paths = frozenset(
            path for path in suspects if stamps.get(path) != (files[path].stamp if path in files else None)
        )
        return self._paths


class ProductSource:
    """Tells the product's own source from tests, docs, examples, and vendored and generated code."""

    def __init__(self, root: Path, *, reads_notices: bool) -> None:
        """With `reads_notices`, each file is opened to look for a note that it is generated. Else its path decides."""
        self._root = root
        self._reads_notices = reads_notices
        self._verdicts: dict[str, bool] = {}

    def __contains__(self, path: str) -> bool:
        if path not in self._verdicts:
            self._verdicts[path] = role_of(path) == "source" and not (
                self._reads_notices and self._says_generated(path)
            )
        return self._verdicts[path]

    def first(self, paths: Iterable[str]) -> list[str]:
        """Return the paths sorted, with the product's source before the rest."""
        return sorted(paths, key=lambda path: (path not in self, path))

    def _says_generated(self, path: str) -> bool:
        with contextlib.suppress(OSError, Skipped):
            return says_generated(decode(read_bytes(self._root, path, most=OPENING_LENGTH)) or "")
        return False
