"""Hear about saved files, and know when nothing has been missed.

A marker file written outside the repository goes through the same inotify queue as every save, so once its event has
arrived, so have those of all earlier saves. That holds only on Linux and on a local file system.
"""

import contextlib
import itertools
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from ..home import cache_folder, make_private

_LOCAL_FILE_SYSTEMS = frozenset({"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"})
_MARKER_WAIT = 0.5
_numbers = itertools.count()


def events_are_reliable(root: Path) -> bool:
    if sys.platform != "linux":
        return False
    try:
        mounts = [line.split() for line in Path("/proc/mounts").read_text(errors="replace").splitlines()]
    except OSError:
        return False
    kinds = {Path(mount[1].replace("\\040", " ")): mount[2] for mount in mounts}
    own = next((kinds[folder] for folder in (root, *root.parents) if folder in kinds), "")
    return {own, *(kind for folder, kind in kinds.items() if folder.is_relative_to(root))} <= _LOCAL_FILE_SYSTEMS


class Watcher:
    """Watches a fixed set of folders, each on its own, so that ignored ones cost nothing."""

    def __init__(self, root: Path, folders: set[str], on_change: Callable[[], None], *, step_ms: int) -> None:
        self.folders = folders
        self._base, self._on_change = os.path.join(root, ""), on_change
        self._markers = str(make_private(cache_folder() / "markers"))
        self._changed: set[str] = set()
        self._awaited, self._arrived = "", threading.Event()
        self._proven = False
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=(step_ms,), daemon=True)
        self._lock = threading.Lock()
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    def take(self) -> set[str]:
        """The paths heard of since the last call."""
        with self._lock:
            changed, self._changed = self._changed, set()
        return changed

    def catch_up(self) -> bool:
        """Wait for the events of all earlier saves. True if none can have been missed since the last call."""
        self._arrived.clear()
        self._awaited = os.path.join(self._markers, f"{os.getpid()}-{next(_numbers)}")
        try:
            Path(self._awaited).touch()
            os.unlink(self._awaited)
        except OSError:
            self._stop.set()
        # The watch may not have begun when the first marker is written, so that one is hardly waited for.
        was_proven = self._proven
        self._proven = self.alive and self._arrived.wait(_MARKER_WAIT if was_proven else 0.05)
        if was_proven and not self._proven:
            self._stop.set()
        return was_proven and self._proven

    def close(self) -> None:
        self._stop.set()
        self._thread.join(2)

    def _watch(self, step_ms: int) -> None:
        import watchfiles

        # The markers come last: their events prove that every folder is watched.
        folders = [*((self._base + folder) for folder in sorted(self.folders)), self._markers]
        # Out of watches, or a name that is not UTF-8: this thread ends, and calls scan the tree instead.
        with contextlib.suppress(OSError, RuntimeError, UnicodeError):
            for batch in watchfiles.watch(  # pyright: ignore[reportUnknownMemberType]
                *folders,
                watch_filter=None,
                recursive=False,
                step=step_ms,
                debounce=10 * step_ms,
                stop_event=self._stop,
                force_polling=False,  # its default under WSL, where it would list every folder three times a second
            ):
                paths = {path for _, path in batch}
                changed = {path[len(self._base) :] for path in paths if not path.startswith(self._markers)}
                with self._lock:
                    self._changed |= changed
                if self._awaited in paths:
                    self._arrived.set()
                elif changed:
                    self._on_change()
