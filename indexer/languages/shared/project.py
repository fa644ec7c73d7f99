"""The tree as a language's import rules see it: paths, and manifests that are read once.

Invariant: a manifest that cannot be read counts as empty and is listed in `problems`; it never fails a query.
"""

import posixpath
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, wraps
from typing import Any, TypeVar, TypeVarTuple, cast

from ...facts import Snapshot, files_by_folder, from_paths

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class Project:
    """The files and manifests of one snapshot, with all that import rules have worked out about them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.problems: dict[str, str] = {}  # what is wrong with a manifest, by its path
        self.memo: dict[Hashable, Any] = {}  # the results of `remembered` functions

    @cached_property
    def paths(self) -> frozenset[str]:
        """The paths of all files."""
        return _all_paths(self.snapshot)

    @cached_property
    def folders(self) -> frozenset[str]:
        """The paths of all folders that hold a file at any depth. The root is ""."""
        return _all_folders(self.snapshot)

    def named(self, name: str) -> list[str]:
        """Return every file of this name, those nearest to the root first."""
        return _files_named(self.snapshot, name)

    def nearest(self, path: str, *names: str) -> str | None:
        """Return the file with one of these names in the nearest folder around `path` that has one."""
        return self.first(*(join(folder, name) for folder in upwards(path) for name in names))

    def first(self, *paths: str) -> str | None:
        """Return the first of these paths that is a file."""
        return next((path for path in paths if path in self.paths), None)

    def manifest(self, path: str, parse: Callable[[str], Any]) -> dict[str, Any]:
        """Return the contents of a manifest as `parse` reads them. `parse` must raise ValueError on a broken file."""
        return _read_manifest(self, path, parse)


def remembered(function: Callable[[Project, *Arguments], Result]) -> Callable[[Project, *Arguments], Result]:
    """Decorate a function so that it is computed only once for each project and arguments."""

    @wraps(function)
    def lookup(project: Project, *arguments: *Arguments) -> Result:
        key = (function, arguments)
        if key not in project.memo:
            project.memo[key] = function(project, *arguments)
        return project.memo[key]

    return lookup


@from_paths
def _all_paths(snapshot: Snapshot) -> frozenset[str]:
    return frozenset(snapshot.paths)


@from_paths
def _all_folders(snapshot: Snapshot) -> frozenset[str]:
    return frozenset(files_by_folder(snapshot))


def files_by_name(project: Project) -> dict[str, list[str]]:
    """Return the paths that have each file name, those nearest to the root first."""
    return _files_by_name(project.snapshot)


@from_paths
def _files_by_name(snapshot: Snapshot) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in sorted(snapshot.paths, key=_shallowest_first):
        found.setdefault(name_of(path), []).append(path)
    return found


@from_paths
def _files_named(snapshot: Snapshot, name: str) -> list[str]:
    """Return the files of one name. For the few names of manifests, this is cheaper than `files_by_name`."""
    ending = "/" + name
    return sorted((path for path in snapshot.paths if path.endswith(ending) or path == name), key=_shallowest_first)


def _shallowest_first(path: str) -> tuple[int, str]:
    return path.count("/"), path


@remembered
def _read_manifest(project: Project, path: str, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        return table(parse(project.snapshot.text(path)))
    except (ValueError, RecursionError) as error:
        project.problems[path] = f"cannot be read ({error}); imports that rely on it bind as possible at best"
        return {}


def table(value: Any, *keys: str) -> dict[str, Any]:
    """Return the mapping at these nested keys of a manifest, or an empty one if anything else is there."""
    for key in keys:
        value = table(value).get(key)
    return cast(dict[str, Any], value) if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    """Return all strings in a part of a manifest, in order and at any depth. Keys are left out."""
    if isinstance(value, str):
        return [value]
    items = cast(list[Any], value) if isinstance(value, list) else table(value).values()
    return [text for item in items for text in strings(item)]


def folder_of(path: str) -> str:
    """Return the folder that holds a path, which is "" for the root."""
    folder, _, _ = path.rpartition("/")
    return folder


def name_of(path: str) -> str:
    """Return the last part of a path."""
    _, _, name = path.rpartition("/")
    return name


def join(*parts: str) -> str:
    """Return the parts as one path with `.` and `..` resolved, which is "" for the root."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def upwards(path: str) -> Iterator[str]:
    """Yield the folders around a path, from the nearest to the root."""
    while path:
        path = folder_of(path)
        yield path


def closest(path: str, candidates: list[str]) -> str:
    """Return the file or folder that shares the most folders with `path`. Among equals, the first wins."""
    return max(candidates, key=lambda other: shared_folders(path, other + "/"))


def shared_folders(path: str, other: str) -> int:
    """Return how many folders, counted from the root, the paths of two files have in common."""
    count = 0
    for folder, other_folder in zip(path.split("/")[:-1], other.split("/")[:-1], strict=False):
        if folder != other_folder:
            break
        count += 1
    return count
