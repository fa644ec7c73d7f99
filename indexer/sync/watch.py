"""Collect the events of saved files, and tell when none has been missed.

A marker file written outside the repository goes through the same inotify queue as every save, so once its event has
arrived, so have those of all earlier saves. That holds only on Linux and on a local file system.
"""

import contextlib
import itertools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from ..home import cache_folder, make_private
from .events import events_from_process, events_here

_LOCAL_FILE_SYSTEMS = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"})
# A watch for each folder would block renames on Windows, and on macOS takes quadratic time to set up.
WATCHES_EACH_FOLDER = sys.platform == "linux"
MANY_FOLDERS = 1000  # registering these stops every thread of a process for about a tenth of a second
_MARKER_SECONDS = 0.5
_FIRST_MARKER_SECONDS = 0.05  # the watch may not have begun when the first marker is written
_marker_numbers = itertools.count()


def events_are_reliable(root: Path) -> bool:
    """Tell whether the root, and every mount inside it, is on a local Linux file system."""
    if sys.platform != "linux":
        return False
    try:
        mounts = [line.split() for line in Path("/proc/mounts").read_text(errors="replace").splitlines()]
    except OSError:
        return False
    kinds = {Path(mount_point.replace("\\040", " ")): kind for _device, mount_point, kind, *_ in mounts}
    kind_of_root = next((kinds[folder] for folder in (root, *root.parents) if folder in kinds), "")
    kinds_inside = {kind for folder, kind in kinds.items() if folder.is_relative_to(root)}
    return kind_of_root in _LOCAL_FILE_SYSTEMS and kinds_inside <= _LOCAL_FILE_SYSTEMS


class Watcher:
    """Watches a fixed set of folders.

    On Linux each has its own watch, so that ignored ones cost nothing. Elsewhere one watch covers the whole root.
    """

    def __init__(self, root: Path, folders: set[str], on_change: Callable[[], None], *, step_ms: int) -> None:
        self.folders = folders
        self._base = os.path.join(root, "")
        self._on_change = on_change
        self._marker_folder = str(make_private(cache_folder() / "markers"))
        self._changed: set[str] = set()
        self._marker = ""
        self._marker_arrived = threading.Event()
        self._confirmed = False  # whether the event of the latest marker arrived
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=(step_ms,), daemon=True)
        self._lock = threading.Lock()
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def take_changes(self) -> set[str]:
        """Return the paths that had events since the last call."""
        with self._lock:
            changed, self._changed = self._changed, set()
        return changed

    def catch_up(self) -> bool:
        """Wait for the events of all earlier saves. Return True if none can have been missed since the last call."""
        self._marker_arrived.clear()
        self._marker = os.path.join(self._marker_folder, f"{os.getpid()}-{next(_marker_numbers)}")
        try:
            Path(self._marker).touch()
            os.unlink(self._marker)
        except OSError:
            self._stop.set()
        was_confirmed = self._confirmed
        seconds = _MARKER_SECONDS if was_confirmed else _FIRST_MARKER_SECONDS
        self._confirmed = self.alive and self._marker_arrived.wait(seconds)
        if was_confirmed and not self._confirmed:
            self._stop.set()
        return was_confirmed and self._confirmed

    def close(self) -> None:
        self._stop.set()
        self._thread.join(2)

    def _watch(self, step_ms: int) -> None:
        # Out of watches, or a name that is not UTF-8: this thread ends, and calls scan the tree instead.
        with contextlib.suppress(OSError, RuntimeError, UnicodeError):
            for paths in self._events(step_ms):
                changed = {path[len(self._base) :] for path in paths if not path.startswith(self._marker_folder)}
                with self._lock:
                    self._changed |= changed
                if self._marker in paths:
                    self._marker_arrived.set()
                elif changed:
                    self._on_change()

    def _events(self, step_ms: int) -> Iterator[set[str]]:
        if not WATCHES_EACH_FOLDER:
            batches = events_here([self._base], step_ms, self._stop, recursive=True)
            return (self._in_watched_folders(paths) for paths in batches)
        # The markers come last: their events prove that every folder is watched.
        folders = [self._base + folder for folder in sorted(self.folders)] + [self._marker_folder]
        if len(folders) > MANY_FOLDERS:
            return events_from_process(folders, step_ms, self._stop)
        return events_here(folders, step_ms, self._stop, recursive=False)

    def _in_watched_folders(self, paths: set[str]) -> set[str]:
        """Drop the events from ignored folders, and spell the others with `/` below the root."""
        names = {path[len(self._base) :].replace(os.sep, "/") for path in paths if path.startswith(self._base)}
        return {self._base + name for name in names if name[: name.rfind("/") + 1] in self.folders}
