"""Find the files or the folder that a path, the end of a path or a module's name stands for."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from ...indexer import languages
from ...indexer.facts import files_by_folder
from ...indexer.text.roles import role_of
from ..request import Request


class Place(NamedTuple):
    """Either files or a folder."""

    files: Sequence[str] = ()
    folder: str | None = None


def normal_path(request: Request, text: str) -> str:
    """Write a path as the index does: from the root, and with forward slashes."""
    path = posixpath.normpath(text.replace("\\", "/"))
    root = request.view.root.as_posix()
    return "." if path == root else path.removeprefix(root + "/")


def existing_path(request: Request, text: str) -> Place | None:
    """Read the text as a path from the root, or else from a folder that narrows the call."""
    if not text:
        return None
    paths, path = request.view.paths, normal_path(request, text)
    from_scope = (posixpath.normpath(posixpath.join(folder, path)) for folder in request.scope.literal_paths)
    for candidate in dict.fromkeys([text, path, *from_scope]):
        if candidate in paths:
            return Place(files=[candidate])
        if candidate == ".":
            return Place(folder="")
        if candidate in files_by_folder(request.view):
            return Place(folder=candidate)
    return None


def files_ending_with(request: Request, text: str) -> list[str]:
    """Return the files whose paths end with this text, in any case."""
    tail = "/" + normal_path(request, text).lower()
    if "." not in text and "/" not in tail[1:]:
        return []
    return sorted(path for path in request.view.paths if f"/{path.lower()}".endswith(tail) and request.covers(path))


def find_module(request: Request, steps: Sequence[str]) -> Place | None:
    """Find the code file or folder whose path ends with the most of these steps: at least two, if there are two."""
    wanted = _module_steps("/".join(steps))
    if not wanted:
        return None
    shared: dict[str, int] = {}
    for path, file in request.view.files.items():
        if wanted[-1] in path.lower().replace("-", "_") and languages.is_code(file.language) and request.covers(path):
            folder = posixpath.dirname(path)
            shared[path] = _shared_ending(_module_steps(posixpath.splitext(path)[0]), wanted)
            shared[folder] = _shared_ending(_module_steps(folder), wanted)
    most = max(shared.values(), default=0)
    if most < min(2, len(wanted)):
        return None
    best = sorted((place for place in shared if shared[place] == most), key=lambda p: (role_of(p + "/") != "source", p))
    files = [place for place in best if place in request.view.paths]
    return Place(files=files) if files else Place(folder=best[0])


def _module_steps(path: str) -> list[str]:
    return [step for step in re.split(r"[/.]", path.lower().replace("-", "_")) if step not in ("", "src", "crate")]


def _shared_ending(first: Sequence[str], second: Sequence[str]) -> int:
    count = 0
    while count < min(len(first), len(second)) and first[-count - 1] == second[-count - 1]:
        count += 1
    return count
