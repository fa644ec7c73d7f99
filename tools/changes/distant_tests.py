"""Find the tests of a change that no call leads to: one to a type, to a file's top level, or to a file of data.

Such a change can affect all that uses its file, so the file is followed in place of the changed lines.

Invariant: a change to nothing but functions with a body gets no test from here.
"""

import posixpath
from collections.abc import Iterator, Sequence

from ...indexer.facts import CALLABLE_KINDS, TYPE_KINDS
from ...indexer.text.roles import role_of
from ..impact.code_files import is_code_file
from ..impact.leads import Lead, Leads, Signal
from ..impact.spellings import whole_word
from ..impact.tests import holds_tests
from ..impact.uses import MOST_USERS, walk
from ..request import Request
from .model import ChangedFile, Comparison

_MOST_FILES = 10  # of the change
_MOST_DEFINITIONS = 40  # of one file
_IMPORT_STEPS = 4
_EFFORT_OF_A_FILE = 20  # what finding one file's importers counts against the effort


def distant_tests(request: Request, sides: Comparison, files: Sequence[ChangedFile], effort: int) -> list[Lead]:
    """Returns the test files that lead to the changed files by calls or imports, the nearest first."""
    leads = Leads(sides.new, accepts=lambda path: role_of(path) == "test" and holds_tests(request, sides.new, path))
    wide = [file.path for file in files if file.pair.new and role_of(file.path) != "test" and _is_wide(file)]
    for path in wide[:_MOST_FILES]:
        for start in [path] if is_code_file(request, path) else _readers(request, sides, path):
            reason = f"reaches {posixpath.basename(start)}" + ("" if start == path else ", which names it")
            for distance, user in [*_callers(sides, start, effort), *_importers(sides, start, effort)]:
                leads.add(user, "reaches", Signal(1 / distance, reason))
    return leads.ranked({"reaches": 1.0})


def _is_wide(file: ChangedFile) -> bool:
    """Tells whether a file changed outside the bodies of its functions."""
    return any(change.symbol.kind not in CALLABLE_KINDS or change.symbol.abstract for change in file.real_changes)


def _readers(request: Request, sides: Comparison, path: str) -> list[str]:
    """Returns the files of code that spell the name of a template or a file of data, if few do."""
    name = posixpath.basename(path)
    candidates = [other for other in sides.new.mentioning(name) if is_code_file(request, other)]
    if len(candidates) > 4 * MOST_USERS:
        return []
    pattern = whole_word(name)
    readers = [other for other in sorted(candidates) if pattern.search(sides.new.text(other))]
    return readers if len(readers) <= _MOST_FILES else []


def _callers(sides: Comparison, path: str, effort: int) -> Iterator[tuple[int, str]]:
    """Yields the files whose code leads to a file's types and functions, each after its distance."""
    symbols = [symbol for symbol in sides.new.facts(path).symbols if symbol.kind in TYPE_KINDS | CALLABLE_KINDS]
    yield 1, path
    for distance, step in enumerate(walk(sides.new, sides.graph, symbols[:_MOST_DEFINITIONS], effort), 1):
        yield from ((distance, edge.origin.path) for edge in step if edge.certain or edge.via)


def _importers(sides: Comparison, path: str, effort: int) -> Iterator[tuple[int, str]]:
    """Yields the files that import a file, those that import these, and so on, each after its distance."""
    seen, frontier = {path}, [path]
    for distance in range(1, _IMPORT_STEPS + 1):
        in_time = (other for other in frontier if sides.new.check_deadline())
        reached = {edge.origin.path for other in in_time for edge in sides.graph.importers(other)} - seen
        yield from ((distance, other) for other in sorted(reached))
        seen |= reached
        frontier = sorted(other for other in reached if role_of(other) != "test")
        if len(frontier) > effort // _EFFORT_OF_A_FILE:
            return
