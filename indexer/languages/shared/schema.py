"""What a format of schemas or infrastructure tells the shared code: its definitions, and the lines that refer to them.

Invariant: the index keeps only the definitions. References are read from the text when they are asked for.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...facts import Symbol
from .base import Outline
from .project import Project, folder_of, shared_folders, upwards


class Reference(NamedTuple):
    """A place where a file refers to a definition of a schema."""

    line: int
    target: Symbol
    certain: bool = True
    kind: str = "uses"  # that of its edge


class Schema(Outline):
    """A format without calls, whose definitions are named by its own files and perhaps by others."""

    def references(self, project: Project, path: str) -> Iterable[Reference]:
        """Return the references that a file of any language makes to the definitions of this format."""
        raise NotImplementedError

    def words_for(self, symbol: Symbol) -> Iterable[str]:
        """Return names of which every file that refers to a definition holds at least one."""
        return [symbol.name]


class Lines:
    """Tells the line of an offset in one text."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]

    def at(self, offset: int) -> int:
        """Return the number of the line that holds an offset."""
        return bisect_right(self._starts, offset)


def blanked(text: str) -> str:
    """Return a text with every character but the line ends replaced by a space."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def definitions_named(project: Project, language: str, name: str) -> list[Symbol]:
    """Return the definitions of a name in all the files of one language."""
    snapshot = project.snapshot
    paths = [path for path in snapshot.defining(name) if snapshot.language(path) == language]
    return [symbol for path in paths for symbol in snapshot.facts(path).symbols if symbol.name == name]


def nearest(path: str, symbols: Sequence[Symbol]) -> list[Symbol]:
    """Return the definitions in a file itself, or else those whose files share the most folders with it.

    Among equals, a file in a folder around it wins.
    """
    around = set(upwards(path))
    closeness = [
        (symbol.path == path, shared_folders(path, symbol.path), folder_of(symbol.path) in around) for symbol in symbols
    ]
    closest = max(closeness, default=None)
    return [symbol for symbol, close in zip(symbols, closeness, strict=True) if close == closest]


def references_to(line: int, targets: Sequence[Symbol], *, certain: bool = True, kind: str = "uses") -> list[Reference]:
    """Return a reference to each definition that a name may mean. Of several, none is certain."""
    return [Reference(line, target, certain and len(targets) == 1, kind) for target in targets]
