"""Decide which folder is the project, for a command and for each call to the server.

Invariant: a home, drive or system folder is never chosen unless `--root` names it.
"""

import contextlib
import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..indexer.errors import DaypackError
from ..indexer.git import find_root, is_top, locate, project_top

# These folders hold many unrelated things, but a folder inside them can be a project.
_CONTAINER = re.compile(
    r"""(/private)?/(opt|root|run|srv|tmp|var|var/lib|var/tmp|usr|usr/local|usr/src)
    | /(mnt|media|Volumes) | /mnt/[a-z] | /Volumes/[^/]+ | (/run)?/media/[^/]+(/[^/]+)?
    | ([a-z]:|/mnt/[a-z])?/(home|Users)(/[^/]+)?""",
    re.VERBOSE | re.IGNORECASE,
)
# Inside these, only a git work tree is a project. Editors are installed there, and some start servers there.
_SYSTEM_TREE = re.compile(
    r"""(/private)?/(bin|boot|dev|etc|lib|proc|sbin|snap|sys|usr/(bin|lib|sbin|share)|Applications|Library|System)
    | ([a-z]:|/mnt/[a-z])/(Windows|ProgramData|Program\ Files[^/]*|Users/[^/]+/AppData/Local/Programs)""",
    re.VERBOSE | re.IGNORECASE,
)


class Choice(NamedTuple):
    """A call is answered for `root`, or for the matching folder of the work tree that holds `folder`."""

    root: Path
    folder: Path | None = None


def is_too_broad(folder: Path) -> bool:
    """Say whether a resolved folder is a home folder or above one, a drive, or a folder of the system."""
    home = Path(os.path.realpath(os.path.expanduser("~")))
    if folder == folder.parent or home.is_relative_to(folder) or _CONTAINER.fullmatch(folder.as_posix()):
        return True
    suspects = [folder] if is_top(folder) else [folder, *folder.parents]
    return any(_SYSTEM_TREE.fullmatch(suspect.as_posix()) for suspect in suspects)


def project_at(folder: Path) -> Path | None:
    """Return the work tree that holds a folder, or else the folder itself, unless that is too broad."""
    folder = as_on_disk(folder)
    top = project_top(folder)
    # A home folder can be a work tree for dotfiles, with projects inside it.
    return next((each for each in (top, folder) if each.is_dir() and not is_too_broad(each)), None)


def find_project(given: str | None) -> Path:
    """Return the folder that a command may index: the one given, else the project at the current folder."""
    if given is not None:
        return as_on_disk(find_root(given))
    if project := project_at(Path.cwd()):
        return project
    raise DaypackError(
        f"{Path.cwd()} is a home, drive or system folder, so it is not indexed. Run this in a project, or pass --root."
    )


def find_folder(given: str | None) -> Path:
    """Return the root for a command that indexes nothing, and that may therefore run in any folder."""
    return find_project(given) if given is not None else project_at(Path.cwd()) or Path.cwd().resolve()


def as_on_disk(path: Path) -> Path:
    """Return a path with its links resolved, and with each name in the case and Unicode form that it has on disk.

    macOS opens a file by any such spelling, while the index knows only one.
    """
    resolved = Path(os.path.realpath(path))
    respelled = Path(resolved.anchor)
    for name in resolved.parts[1:]:
        respelled /= _listed_name(respelled, name)
    return Path(os.path.realpath(respelled))


def _listed_name(folder: Path, name: str) -> str:
    """Return the one entry of the folder that is spelled like `name`, or else `name` itself."""
    with contextlib.suppress(OSError):
        entries = os.listdir(folder)
        if name not in entries:
            alike = [entry for entry in entries if _folded(entry) == _folded(name)]
            return alike[0] if len(alike) == 1 else name
    return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


class Roots:
    """This chooses the project for each call, from how the server was started and from what its client says."""

    def __init__(self, given: str | None) -> None:
        self._started_in = Path.cwd().resolve()
        self._is_given = given is not None
        started_project = project_at(self._started_in)
        self.default = started_project if given is None else find_project(given)
        # A root that was given elsewhere says nothing about where the client works, so it stays.
        self.follows_client = given is None or (self.default and project_at(self.default)) == started_project

    def choose(self, client_roots: Sequence[Path], caller_folder: Path | None, path: str) -> Choice:
        """Return the project for a call. `caller_folder` comes from the hook, and `path` is the call's argument."""
        if self.default and not self.follows_client:
            return Choice(self.default)
        projects = [project for folder in client_roots if (project := self._project_at(folder))]
        if self.default and self._is_given:
            return Choice(self.default, caller_folder or next(iter(projects), None))
        current = self.default if self.default in projects or not projects else projects[0]
        if os.path.isabs(path) and "\0" not in path:
            current = _project_holding(as_on_disk(Path(path)), current, projects)
        if current is None:
            raise DaypackError(
                f"No project is open: the server was started in {self._started_in}, and the client names no project. "
                "On each call, give `path` as the absolute path of a git work tree. Or start the server with --root."
            )
        if self.default and current != self.default and _share_a_repository(current, self.default):
            return Choice(self.default, caller_folder or current)
        return Choice(current, caller_folder)

    def _project_at(self, folder: Path) -> Path | None:
        is_known = folder == self._started_in and not self._is_given  # which saves most calls a run of git
        return self.default if is_known else project_at(folder)


def _project_holding(path: Path, current: Path | None, open_projects: Sequence[Path]) -> Path | None:
    """Return the open project that holds an absolute path. If none is open, any git work tree will do."""
    if current is not None:
        return next((project for project in (current, *open_projects) if path.is_relative_to(project)), current)
    top = next(filter(is_top, (path, *path.parents)), None)
    return top if top and locate(top) and not is_too_broad(top) else None


def _share_a_repository(first: Path, second: Path) -> bool:
    """Say whether both folders are the tops of work trees of one repository."""
    first_top, first_repository = locate(first) or (None, None)
    second_top, second_repository = locate(second) or (None, None)
    return (first_top, second_top) == (first, second) and first_repository == second_repository
