"""Follow changed definitions to their users, their tests and the routes that reach them.

Invariant: whatever is returned stands in the new revision, except for tests that used something which is gone.
"""

import re
from collections.abc import Sequence

from ...indexer.facts import Symbol
from ...indexer.graph.graph import Edge
from ...indexer.graph.routes import METHODS, Route
from ...indexer.revisions.history import Commit
from ...indexer.text.roles import role_of
from ..impact.leads import Lead
from ..impact.tests import Subject, find_tests
from ..impact.uses import Steps, is_test, walk
from ..packing.quote import owner_of
from ..request import Request
from .broken import Break
from .model import ChangedFile, Comparison
from .words import changed_messages, changed_words

# A route of which no part can be read is a wrapper that registers other people's.
_UNREADABLE_URL = re.compile(r"(/?\{\*\w*\})+")


def walk_from_changes(
    sides: Comparison, files: Sequence[ChangedFile], breaks: Sequence[Break], effort: int
) -> list[list[Edge]]:
    """Returns the uses of the changed definitions, then the uses of those users, and so on."""
    symbols = [change.new for file in files for change in file.changes if change.new]
    # What is gone has no users in the new revision, but the tests that reach its broken uses are the ones that fail.
    broken_users = [user for broken in breaks if (user := owner_of(sides.new, broken.path, broken.line))]
    direct_uses, *later_steps = walk(sides.new, sides.graph, symbols, effort, broken_users)
    broken_tests = [broken.edge for broken in breaks if is_test(broken.edge.origin) and broken.edge not in direct_uses]
    return [direct_uses + broken_tests, *later_steps]


def tests_of_changes(
    request: Request, sides: Comparison, files: Sequence[ChangedFile], commits: Sequence[Commit], steps: Steps
) -> list[Lead]:
    """Returns the test files that are likely to cover the changes, the likeliest first."""
    outside_tests = [file for file in files if role_of(file.path) != "test"]
    subject = Subject(
        paths=[file.path for file in files],
        steps=steps,
        symbols=[change.new for file in outside_tests for change in file.changes if change.new],
        words=changed_words(outside_tests),
        messages=changed_messages(request, outside_tests),
    )
    return find_tests(request, sides.new, sides.graph, commits, subject)


def routes_reached(sides: Comparison, files: Sequence[ChangedFile], steps: Steps) -> list[Route]:
    """Returns the routes whose handler changed or leads to a change, the nearest first."""
    routes = sides.graph.routes()
    found: list[Route] = []
    for symbol, line_numbers in _affected_lines(files, steps).items():
        if role_of(symbol.path) != "source" or symbol.test:
            continue
        # The walk leads from a handler to the line that registers it, but not from a view's `get` to its class.
        if symbol.name.upper() in METHODS:
            found += routes.handled_by(symbol)
        found += routes.registered_in(symbol.path, [symbol], line_numbers)
    return [
        route
        for route in dict.fromkeys(found)
        if role_of(route.path) == "source" and not _UNREADABLE_URL.fullmatch(route.url)
    ]


def _affected_lines(files: Sequence[ChangedFile], steps: Steps) -> dict[Symbol, list[int]]:
    """Returns, for each definition, its lines that changed or that certainly lead to a change."""
    affected: dict[Symbol, list[int]] = {}
    for change in (change for file in files for change in file.real_changes):
        edited = [line.number for line in change.lines if line.sign != " "]
        if change.new and edited:
            affected.setdefault(change.new, []).extend(edited)
    for edge in (edge for step in steps for edge in step if edge.certain):
        affected.setdefault(edge.origin, []).append(edge.line)
    return affected
