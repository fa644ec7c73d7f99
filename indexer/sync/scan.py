"""Tell what is on disk now, by a scan or, in a large watched tree, from the watcher's events.

Invariant: whenever there is any doubt about the events, the tree is scanned.
"""

import contextlib
import os
import stat
import time
from collections.abc import Callable
from pathlib import Path

from ..config import Config, load_config
from ..git import GitError, git
from ..text.read import stamp_of
from .discover import Listing, all_folders, discover
from .watch import Watcher, events_are_reliable

SMALL_TREE = 1500  # files; scanning these takes no longer than waiting for a marker
RESCAN_SECONDS = 120
_LARGE_BATCH = 500  # the event queue may have overflowed, which nothing reports


class Scanner:
    def __init__(self, root: Path, on_change: Callable[[], None] | None) -> None:
        """Watches the tree if `on_change` is given."""
        self._root, self._on_change = root, on_change
        self.config: Config = Config()
        self.listing = Listing()
        self._watcher: Watcher | None = None
        self._trusted = self._rewatch = False
        self._scanned = self._watched = float("-inf")
        self._folders: set[str] = set()  # as listed when the watch began
        self._ignored: set[str] = set()
        self._git_files: dict[str, int] = {}

    def doubt(self) -> None:
        self._scanned = float("-inf")

    def look(self) -> Listing:
        """Holds every save that was made before the call."""
        config = load_config(self._root)
        heard_all = self._watcher is not None and self._trusted and self._watcher.catch_up()
        changed = self._watcher.take() if self._watcher else set[str]()
        self._rewatch |= len(changed) > _LARGE_BATCH or any(map(self._is_folder, changed))
        recent = time.monotonic() - self._scanned < RESCAN_SECONDS
        if heard_all and recent and not self._rewatch and config == self.config and self._apply(changed):
            return self.listing
        self.doubt()  # until the scan has succeeded
        self._git_files = {path: _stamp(path) for path in self._git_files}
        self.config, self.listing = config, discover(self._root, config)
        self._ignored = changed - self.listing.stamps.keys()
        self._ignored = {path for path in self._ignored if os.path.isfile(self._root / path)}
        self._scanned = time.monotonic()
        return self.listing

    def keep_watching(self) -> bool:
        """Start the watch again if folders came or went. True if it did, and another look should follow."""
        if self._on_change is None:
            return False
        if self._watcher and not self._rewatch and self._folders == self.listing.folders:
            # A watcher that could not start is tried again now and then, not at each call.
            overdue = time.monotonic() - self._watched > RESCAN_SECONDS
            if self._watcher.alive or not overdue:
                return False
        self.close()
        self._trusted = len(self.listing.stamps) > SMALL_TREE and events_are_reliable(self._root)
        self._rewatch, self._folders, self._watched = False, self.listing.folders, time.monotonic()
        try:
            folders = all_folders(self._root, self.listing) if self._trusted else self.listing.folders
            if self._trusted and "" in self.listing.repositories:
                names = git(self._root, "rev-parse", "--git-path", "index", "--git-path", "info/exclude").splitlines()
                self._git_files = {os.path.join(self._root, os.fsdecode(name)): 0 for name in names}
        except GitError:
            folders, self._trusted = self.listing.folders, False
        self._watcher = Watcher(self._root, folders, self._on_change, step_ms=14 if self._trusted else 100)
        return self._trusted

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
            self._watcher = None

    def _is_folder(self, path: str) -> bool:
        watched = self._watcher is not None and path + "/" in self._watcher.folders
        return path != ".git" and (watched or os.path.isdir(self._root / path))

    def _apply(self, changed: set[str]) -> bool:
        """Follow plain edits and deletions. False for anything that may change which files are listed."""
        if any(_stamp(path) != stamp for path, stamp in self._git_files.items()):
            return False
        for path in changed:
            if os.path.basename(path) == ".gitignore":
                return False
            try:
                status = os.lstat(self._root / path)
            except OSError:
                self.listing.stamps.pop(path, None)
                continue
            if path in self.listing.stamps and stat.S_ISREG(status.st_mode):
                self.listing.stamps[path] = stamp_of(status)
            elif path not in self._ignored:
                return False
        return True


def _stamp(path: str) -> int:
    with contextlib.suppress(OSError):
        return stamp_of(os.stat(path))
    return 0
