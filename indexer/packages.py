"""The indexes of installed packages. Each is made on first use, and shared by all projects that have that version."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

from .index import Index
from .storage.view import View

if TYPE_CHECKING:
    from .dependencies.installed import Installed
    from .dependencies.package import Package

_MOST_OPEN = 8


class PackageIndexes:
    """Keeps the most recently used indexes open. In a server, one that is still being built goes on after its call."""

    def __init__(self, *, is_server: bool) -> None:
        self._is_server = is_server
        self._open: dict[Package, Index] = {}
        self._lock = threading.Lock()

    def open(self, package: "Package") -> Index:
        with self._lock:
            index = self._open.pop(package, None) or Index(package.folder, watch=self._is_server, package=package)
            self._open[package] = index
            if len(self._open) > _MOST_OPEN:
                self._open.pop(next(iter(self._open))).close()
            return index

    def close(self) -> None:
        with self._lock:
            for index in self._open.values():
                index.close()


class ProjectPackages:
    """A project's packages for the length of one call. Nothing is read until a tool asks for them."""

    def __init__(self, view: View, indexes: PackageIndexes) -> None:
        self._view = view
        self.indexes = indexes

    @cached_property
    def installed(self) -> "Installed":
        from .dependencies.installed import Installed

        return Installed(self._view.root, self._view.paths)
