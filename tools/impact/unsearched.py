"""Say which files a search could not look into.

Invariant: only what may hold source is counted, so most projects get no notice. Nothing ignored is read or named.
"""

import itertools
import os
import posixpath
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ...indexer.git import GitError, git, split_paths
from ...indexer.languages import is_code, language_of
from ...indexer.storage.view import View
from ...indexer.text.roles import is_template, role_of
from ..packing.pack import echo, plural
from ..request import Request

# Folders that tools fill, and in which nobody looks for a use. So are all whose names start with a dot.
_OUTPUT_FOLDERS = frozenset(
    """node_modules bower_components vendor venv env __pycache__ site-packages Pods deps dist build _build out obj bin
    target coverage htmlcov tmp temp cache log logs public static staticfiles _site storybook-static""".split()  # noqa: SIM905
)
_SETTINGS = (".json", ".yaml", ".yml", ".toml", ".xml", ".sql")
_MOST_FOLDERS_ENTERED = 20  # in one ignored folder, to see whether it holds source
_LARGE_TREE = 5000  # files; git needs a tenth of a second for more, so its answer is kept until a file changes
_IGNORED_FILE, _IGNORED_FOLDER, _IGNORED_CLONE = "ignored source file", "ignored source folder", "ignored nested clone"
_SUBMODULE_MODE = "160000"


class _Gap(NamedTuple):
    """A file or folder that was not searched."""

    path: str
    reason: str


_known_gaps: WeakKeyDictionary[View, list[_Gap]] = WeakKeyDictionary()


def unsearched_notice(request: Request) -> str:
    """Returns one short line on the files in the request's scope that may hold source but were not searched, or ""."""
    view = request.view
    if view not in _known_gaps or len(view.paths) <= _LARGE_TREE:
        _known_gaps[view] = [*_unread_files(view), *_gaps_known_to_git(view)]
    gaps = [gap for gap in _known_gaps[view] if request.covers(gap.path)]
    example = {gap.reason: gap.path for gap in reversed(gaps)}
    parts: list[str] = []
    for reason, count in Counter(gap.reason for gap in gaps).items():
        if reason in (_IGNORED_FILE, _IGNORED_FOLDER, _IGNORED_CLONE):
            parts.append(plural(count, reason))
        else:
            others = f" and {count - 1} more" if count > 1 else ""
            parts.append(f"{echo(example[reason], 60)}{others} ({reason})")
    return f"Not searched: {'; '.join(parts)}" if parts else ""


def _is_source(path: str) -> bool:
    """Tells by its path whether a file is code or a template that people write."""
    return (is_code(language_of(path, "")) or is_template(path)) and role_of(path) not in ("vendored", "generated")


def _could_matter(path: str) -> bool:
    return _is_source(path) or (path.endswith(_SETTINGS) and role_of(path) == "source")


def _unread_files(view: View) -> Iterator[_Gap]:
    """Yields the files that the index lists but has no text of. A link's target is searched under its own path."""
    for path, note in sorted(view.notes.items()):
        is_left_out_on_purpose = note in ("symbolic link", "may hold secrets")
        if path not in view.paths and not is_left_out_on_purpose and _could_matter(path):
            yield _Gap(path, note.partition(":")[0])


def _gaps_known_to_git(view: View) -> list[_Gap]:
    try:
        tracked = split_paths(git(view.root, "ls-files", "-z", "-t", "--stage"))
        ignored = split_paths(
            git(view.root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        )
    except GitError:  # there is no repository
        return []
    return [*_missing_tracked_files(view, tracked), *_ignored_sources(view, ignored)]


def _missing_tracked_files(view: View, entries: list[str]) -> Iterator[_Gap]:
    """Yields what git tracks and the index lacks. An entry reads `TAG MODE OBJECT STAGE<tab>PATH`."""
    for entry in entries:
        details, _, path = entry.partition("\t")
        if path in view.paths or path in view.notes:
            continue
        tag, mode, *_ = details.split()
        if mode == _SUBMODULE_MODE:
            if not os.path.lexists(view.root / path / ".git") and role_of(f"{path}/") != "vendored":
                yield _Gap(path, "submodule not checked out")
        elif _could_matter(path) and (reason := _why_missing(view.root / path, tag)):
            yield _Gap(path, reason)


def _why_missing(file: Path, tag: str) -> str:
    """Returns why a tracked file is not in the index, or "" if it was deleted."""
    try:
        file.lstat()
    except PermissionError:
        return "cannot be read"
    except OSError:
        return "outside the sparse checkout" if tag == "S" else ""
    return "left out of the index"


def _ignored_sources(view: View, entries: list[str]) -> Iterator[_Gap]:
    """Yields the ignored files and folders that hold source. A folder's entry ends with a slash."""
    for entry in entries:
        path = entry.rstrip("/")
        if entry in view.paths or any(_is_output(part) for part in path.split("/")):
            continue
        if not entry.endswith("/"):
            if _is_source(path):
                yield _Gap(path, _IGNORED_FILE)
        elif os.path.isdir(view.root / path / ".git"):
            yield _Gap(path, _IGNORED_CLONE)
        elif _holds_unindexed_source(view, path):
            yield _Gap(path, _IGNORED_FOLDER)


def _is_output(name: str) -> bool:
    return name.startswith(".") or name in _OUTPUT_FOLDERS


def _holds_unindexed_source(view: View, top: str) -> bool:
    """Looks at the names in the first few folders below an ignored one. A virtual environment holds no source."""
    for folder, subfolders, names in itertools.islice(os.walk(view.root / top), _MOST_FOLDERS_ENTERED):
        if "pyvenv.cfg" in names or ".git" in names:
            return False
        subfolders[:] = sorted(name for name in subfolders if not _is_output(name))
        relative = Path(folder).relative_to(view.root).as_posix()
        paths = (posixpath.join(relative, name) for name in names)
        if any(path not in view.paths and _is_source(path) for path in paths):
            return True
    return False
