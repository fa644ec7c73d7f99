"""Tell what an installed package holds. Its own settings and ignore files mean nothing here."""

from collections.abc import Sequence
from pathlib import Path

from .discover import Listing, discover_parts
from .scan import Scanner


class PackageScanner(Scanner):
    """Lists the given files and subfolders of a folder, or all of it if none are given."""

    def __init__(self, root: Path, parts: Sequence[str]) -> None:
        super().__init__(root, on_change=None)
        self._parts = parts

    def look(self) -> Listing:
        self.listing = discover_parts(self._root, self._parts)
        return self.listing
