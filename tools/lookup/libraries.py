"""Point from the project's code to the `dep:` targets of the libraries that it uses."""

import re
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from ...indexer.facts import Symbol
from ..request import Request

if TYPE_CHECKING:
    from ...indexer.dependencies.installed import Installed, Located
    from ...indexer.graph.library_trails import Tracer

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


class LibraryCallees(NamedTuple):
    certain: list[str]
    possible: list[str]  # methods on a library's values, which only its source can confirm


def library_callees(request: Request, symbols: Sequence[Symbol]) -> LibraryCallees:
    """Return the targets of the installed library functions that these definitions call, each once."""
    named: list[tuple[str, str]] = []
    trails: list[tuple[str, str]] = []
    for language in dict.fromkeys(request.view.language(symbol.path) for symbol in symbols):
        if request.packages and request.packages.installed.has_any(language):
            installed = request.packages.installed
            with tracing(request, installed, language) as tracer:
                in_language = (symbol for symbol in symbols if request.view.language(symbol.path) == language)
                for symbol in request.until_deadline(in_language):
                    calls = request.graph.library_calls(symbol, installed.built_in_methods(language))
                    named += ((symbol.path, call.dotted) for call in sorted(calls.named))
                    trails += ((symbol.path, trail) for trail in tracer.trails(symbol.path, calls.others))
    certain = _targets(request, named)
    possible = _targets(request, _shortest_trails(trails))
    return LibraryCallees(certain, [target for target in possible if target not in certain])


@contextmanager
def tracing(request: Request, installed: "Installed", language: str) -> Generator["Tracer"]:
    """Give a tracer for the code of one language, and free it afterwards."""
    from ...indexer.graph.library_trails import Libraries, Tracer

    def provide(dotted: str) -> bool:
        return bool(installed.module_of(language, dotted))

    tracer = Tracer(request.view, Libraries(provide, installed.built_in_methods(language)))
    try:
        yield tracer
    finally:
        tracer.release()


def _shortest_trails(trails: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Keep the shortest of the trails that start and end alike, as a dotted name. Each comes after its file."""
    shortest: dict[tuple[str, str], tuple[str, str]] = {}
    for path, trail in trails:
        ends, dotted = (trail.partition("(")[0], trail.rpartition(".")[2]), trail.replace("()", "")
        if ends not in shortest or dotted.count(".") < shortest[ends][1].count("."):
            shortest[ends] = path, dotted
    return list(shortest.values())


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
