"""The tree as a language's import rules see it: paths, and manifests that are read once.

Invariant: a manifest that cannot be read counts as empty and is listed in `problems`; it never fails a query.
"""

import posixpath
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, wraps
from itertools import takewhile
from typing import Any, TypeVar, TypeVarTuple, cast

from ...facts import Snapshot

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class Project:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.problems: dict[str, str] = {}
        self.memo: dict[Hashable, Any] = {}

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(self.snapshot.paths)

    @cached_property
    def folders(self) -> frozenset[str]:
        direct = {path.rpartition("/")[0] for path in self.paths}
        return frozenset(folder for inner in direct for folder in upwards(inner + "/"))

    def named(self, name: str) -> list[str]:
        """Every file of this name, those nearest to the root first."""
        return _named(self, name)

    def nearest(self, path: str, *names: str) -> str | None:
        return self.first(*(join(folder, name) for folder in upwards(path) for name in names))

    def first(self, *paths: str) -> str | None:
        return next((path for path in paths if path in self.paths), None)

    def manifest(self, path: str, parse: Callable[[str], Any]) -> dict[str, Any]:
        """`parse` raises ValueError on a broken file."""
        return _manifest(self, path, parse)


def remembered(function: Callable[[Project, *Arguments], Result]) -> Callable[[Project, *Arguments], Result]:
    """Computes a function once for each project and arguments."""

    @wraps(function)
    def lookup(project: Project, *arguments: *Arguments) -> Result:
        key = (function, arguments)
        if key not in project.memo:
            project.memo[key] = function(project, *arguments)
        return project.memo[key]

    return lookup


@remembered
def _named(project: Project, name: str) -> list[str]:
    ending = "/" + name
    found = [path for path in project.paths if path.endswith(ending) or path == name]
    return sorted(found, key=lambda path: (path.count("/"), path))


@remembered
def _manifest(project: Project, path: str, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        return table(parse(project.snapshot.text(path)))
    except (ValueError, RecursionError) as error:
        project.problems[path] = f"cannot be read ({error}); imports that rely on it bind as possible at best"
        return {}


def table(value: Any, *keys: str) -> dict[str, Any]:
    """The mapping at these keys of a manifest; empty if anything else is there."""
    found = cast(dict[str, Any], value) if isinstance(value, dict) else {}
    return table(found.get(keys[0]), *keys[1:]) if keys else found


def strings(value: Any) -> list[str]:
    """The strings in a part of a manifest, in order."""
    if isinstance(value, str):
        return [value]
    items = cast(list[Any], value) if isinstance(value, list) else table(value).values()
    return [text for item in items for text in strings(item)]


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def join(*parts: str) -> str:
    """A normal path, "" for the root."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def upwards(path: str) -> Iterator[str]:
    """The folders around a path, from the nearest to the root."""
    while path:
        path = folder_of(path)
        yield path


def closest(path: str, candidates: list[str]) -> str:
    """The candidate that shares most folders with `path`; the first among equals."""
    return max(candidates, key=lambda other: shared_folders(path, other + "/"))


def shared_folders(path: str, other: str) -> int:
    return sum(1 for _ in takewhile(bool, map(str.__eq__, path.split("/")[:-1], other.split("/")[:-1])))
