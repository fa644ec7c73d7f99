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
from .discover import Listing, all_folders, discover, listed_among
from .watch import Watcher, events_are_reliable

SMALL_TREE = 1500  # files; scanning these takes no longer than waiting for a marker
RESCAN_SECONDS = 120
_MOST_NEW_FILES = 50  # that git is asked about by name
_LARGE_BATCH = 500  # the event queue may have overflowed, which nothing reports


class Scanner:
    """Keeps the settings and the listing of a tree current. It also watches the tree if `on_change` is given."""

    def __init__(self, root: Path, on_change: Callable[[], None] | None) -> None:
        self._root = root
        self._on_change = on_change
        self.config: Config = Config()
        self.listing = Listing()
        self._scanned_at = float("-inf")
        self._watcher: Watcher | None = None
        self._watch_began_at = float("-inf")
        self._trusts_events = False
        self._must_restart_watch = False
        self._folders_at_watch_start: set[str] = set()
        self._ignored: set[str] = set()  # files that had events, but that the latest scan did not list
        self._git_file_stamps: dict[str, int] = {}  # of git's own files that decide what is listed

    def require_scan(self) -> None:
        """Make the next look scan the whole tree."""
        self._scanned_at = float("-inf")

    def look(self) -> Listing:
        """Return a listing that holds every save made before the call."""
        config = load_config(self._root)
        heard_all = self._watcher is not None and self._trusts_events and self._watcher.catch_up()
        changed = self._watcher.take_changes() if self._watcher else set[str]()
        if len(changed) > _LARGE_BATCH or any(self._is_folder(path) for path in changed):
            self._must_restart_watch = True
        scanned_recently = time.monotonic() - self._scanned_at < RESCAN_SECONDS
        events_suffice = heard_all and scanned_recently and not self._must_restart_watch and config == self.config
        if not (events_suffice and self._apply_events(changed)):
            self._scan(config, changed)
        return self.listing

    def keep_watching(self) -> bool:
        """Start the watch, or restart it if folders came or went. Return whether another look should follow."""
        if self._on_change is None or self._watch_is_current():
            return False
        self.close()
        self._trusts_events = len(self.listing.stamps) > SMALL_TREE and events_are_reliable(self._root)
        self._must_restart_watch = False
        self._folders_at_watch_start = self.listing.folders
        self._watch_began_at = time.monotonic()
        folders = self.listing.folders
        if self._trusts_events:
            try:
                with_empty_folders = all_folders(self._root, self.listing)
                self._find_git_files()
                folders = with_empty_folders
            except GitError:
                self._trusts_events = False
        self._watcher = Watcher(self._root, folders, self._on_change, step_ms=14 if self._trusts_events else 100)
        return self._trusts_events

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
            self._watcher = None

    def _scan(self, config: Config, changed: set[str]) -> None:
        self.require_scan()  # in case this one fails
        self._git_file_stamps = {path: _stamp_or_zero(path) for path in self._git_file_stamps}
        self.listing = discover(self._root, config)
        self.config = config
        unlisted = changed - self.listing.stamps.keys()
        self._ignored = {path for path in unlisted if os.path.isfile(self._root / path)}
        self._scanned_at = time.monotonic()

    def _watch_is_current(self) -> bool:
        if not self._watcher or self._must_restart_watch or self._folders_at_watch_start != self.listing.folders:
            return False
        # A watcher that could not start is tried again now and then, not at each call.
        return self._watcher.alive or time.monotonic() - self._watch_began_at <= RESCAN_SECONDS

    def _find_git_files(self) -> None:
        if "" in self.listing.repositories:
            names = git(self._root, "rev-parse", "--git-path", "index", "--git-path", "info/exclude").splitlines()
            self._git_file_stamps = {os.path.join(self._root, os.fsdecode(name)): 0 for name in names}

    def _is_folder(self, path: str) -> bool:
        watched = self._watcher is not None and path + "/" in self._watcher.folders
        return path != ".git" and (watched or os.path.isdir(self._root / path))

    def _apply_events(self, changed: set[str]) -> bool:
        """Apply plain edits, deletions and new files to the listing. Return False if it takes a scan."""
        if any(_stamp_or_zero(path) != stamp for path, stamp in self._git_file_stamps.items()):
            return False
        self.listing.touched |= changed
        new_stamps: dict[str, int] = {}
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
                if not stat.S_ISREG(status.st_mode):
                    return False
                new_stamps[path] = stamp_of(status)
        return not new_stamps or self._add_new_files(new_stamps)

    def _add_new_files(self, stamps: dict[str, int]) -> bool:
        """Add those of some new files that git does not ignore. Return False if it takes a scan to tell which."""
        listed = listed_among(self._root, self.config, self.listing, stamps) if len(stamps) <= _MOST_NEW_FILES else None
        if listed is None:
            return False
        self.listing.stamps.update({path: stamps[path] for path in listed})
        self._ignored |= stamps.keys() - listed
        return True


def _stamp_or_zero(path: str) -> int:
    with contextlib.suppress(OSError):
        return stamp_of(os.stat(path))
    return 0
