"""Point from the project's code to the `dep:` targets of the libraries that it uses."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ...indexer.facts import Symbol
from ..request import Request

if TYPE_CHECKING:
    from ...indexer.dependencies.installed import Installed, Located

_FILES_READ = 12  # of those that mention a name
_MOST_TARGETS = 3


def dep_target(installed: "Installed", located: "Located") -> str:
    return f"dep:{installed.label(located.package)}:{located.inner}".removesuffix(":")


def frame_targets(request: Request, frames: Iterable[tuple[str, int]]) -> list[str]:
    """Return the targets of a traceback's first frames, given as path and line, that lie in installed packages."""
    if not request.packages:
        return []
    installed = request.packages.installed
    found = ((installed.holding(path), line) for path, line in frames)
    return list(dict.fromkeys(f"{dep_target(installed, place)}:{line}" for place, line in found if place))[
        :_MOST_TARGETS
    ]


def library_callees(request: Request, symbols: Sequence[Symbol]) -> list[str]:
    """Return the targets of the installed library functions that these definitions call, each once."""
    calls = [(symbol.path, call.dotted) for symbol in symbols for call in request.graph.library_calls(symbol)]
    return _targets(request, calls)


def library_note(request: Request, name: str) -> str:
    """Return the line that says which library a name comes from, or "" if the project takes it from none."""
    if not request.packages:
        return ""
    *owners, bare = re.split(r"\.|::", name)
    paths = [path for path in request.view.mentioning(bare) if request.view.files[path].language][:_FILES_READ]
    meanings = [(path, each.dotted) for path in paths for each in request.graph.library_meanings(path, bare)]
    meanings = [meaning for meaning in meanings if owners and f"{owners[-1]}.{bare}" in meaning[1]] or meanings
    targets = _targets(request, meanings)[:_MOST_TARGETS]
    return f"{name} is from a library: {', '.join(targets)}" if targets else ""


def _targets(request: Request, names: Iterable[tuple[str, str]]) -> list[str]:
    """Turn dotted names, each with the file that uses it, into the targets of those that are installed."""
    if not request.packages:
        return []
    view, installed = request.view, request.packages.installed
    found = (installed.imported(view.language(path), dotted, view.root / path) for path, dotted in dict.fromkeys(names))
    return list(dict.fromkeys(dep_target(installed, located) for located in found if located))
