"""An installed package, and what an ecosystem has to tell about its packages.

Invariant: the repository is untrusted, so a package's folder, with every link resolved, lies either inside the
project's root or inside a package cache that the user's environment names.
"""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

from ..text.decode import decode
from ..text.read import Skipped, read_bytes


class Package(NamedTuple):
    ecosystem: str
    name: str
    version: str
    folder: Path
    parts: tuple[str, ...] = ()  # the files and subfolders that are its own, if it shares the folder with others
    modules: tuple[str, ...] = ()  # the names that code imports it by, if they differ from its own
    # The files where an import begins, each after the module's name that stands for it in a dotted name, if any.
    entries: tuple[tuple[str, str], ...] = ()


class Ecosystem(ABC):
    """The packages of one kind that are installed for one project."""

    name: ClassVar[str]
    languages: ClassVar[tuple[str, ...]]  # whose imports name its packages
    manifests: ClassVar[tuple[str, ...]]  # the names of the files beside which packages are declared or installed
    # Finds a package and a path inside it in the path of a traceback's frame.
    frame: ClassVar[re.Pattern[str]]
    # The methods of the language's own types, which are called on a library's results too.
    built_in_methods: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, root: Path, paths: Collection[str]) -> None:
        self.root, self._paths = root, paths

    @abstractmethod
    def find_packages(self) -> Iterator[Package]:
        """Yield every installed package, those of the folders nearest to the root first."""

    @cached_property
    def packages(self) -> list[Package]:
        return list(dict.fromkeys(self.find_packages()))

    @cached_property
    def folders(self) -> list[Path]:
        """The root and the folders that hold a manifest, the shallowest first."""
        found = {path.rpartition("/")[0] for path in self._paths if path.rpartition("/")[2] in self.manifests}
        return [self.root / folder for folder in sorted(found | {""}, key=lambda folder: (folder.count("/"), folder))]

    def normal_name(self, name: str) -> str:
        """Return the form in which two spellings of one package's name are equal."""
        return name

    def read(self, path: Path, top: Path | None = None) -> str:
        """Return the text of a manifest below `top` or the root, ignored by git or not, or "" if it cannot be read."""
        real, top = Path(os.path.realpath(path)), top or self.root
        try:
            data = read_bytes(top, str(real)) if real.is_relative_to(top) else b""
        except (OSError, Skipped):
            return ""
        return decode(data) or ""


def real_folder_in(top: Path, folder: Path) -> Path | None:
    """Return a folder with its links resolved, if it exists and lies below `top`."""
    if "\0" in str(folder):
        return None
    real, real_top = Path(os.path.realpath(folder)), Path(os.path.realpath(top))
    return real if real != real_top and real.is_relative_to(real_top) and os.path.isdir(real) else None


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def is_plain_path(path: str) -> bool:
    """Tell whether a path from a manifest stays below the folder that it is joined to."""
    return re.fullmatch(r"[\w@~+!-][\w.@~+!-]*(/[\w@~+!-][\w.@~+!-]*)*", path) is not None
