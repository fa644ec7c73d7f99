"""`detect_changes`: what changed, what it can break, and what tests it.

A call passes through these modules, which share the records in `model`:

1. `sides` finds the two states to compare and the files that differ.
2. `symbols` tells what happened to each definition, and `priority` orders the results.
3. `broken`, `leftovers` and `lists` find what the author left behind: broken uses, old names and incomplete lists.
4. `related`, `effects` and `distant_tests` find files that may need an edit, tests and routes.
5. `report` writes the draft of the reply.
"""

from collections.abc import Mapping
from typing import Any

from ...indexer.errors import DaypackError
from ...indexer.revisions.history import recent_commits
from ..impact.tests import all_test_files
from ..packing.pack import Draft, Reply
from ..packing.tokens import count_tokens
from ..request import Request
from .broken import find_breaks
from .distant_tests import distant_tests
from .effects import routes_reached, tests_of_changes, walk_from_changes
from .leftovers import find_leftovers
from .lists import find_left_behind
from .model import ChangedFile
from .priority import count_not_followed_up, main_changes, read_by_priority
from .related import find_related, find_related_to_comments
from .report import Review, report
from .sides import UNCOMMITTED, compare, compare_as_asked

# How many files the walk from user to user may search at each step.
_REVIEW_EFFORT, _TEST_LIST_EFFORT = 200, 2000


def detect_changes(request: Request, arguments: Mapping[str, Any]) -> Draft:
    """Reviews a change.

    If the request's `path` holds changed files, only those are reviewed. Otherwise all are, and `path` names the place
    in which their effects are wanted.
    """
    sides = compare_as_asked(request, arguments)
    if not sides.pairs:
        hint = " Give `base` to review commits, such as HEAD~1 or main." if sides.label == UNCOMMITTED else ""
        return Draft(f"No changes ({sides.label}).{hint}")
    files, unread = read_by_priority(request, sides, arguments.get("query", ""))
    in_scope = [file for file in files if request.covers(file.path)]
    breaks = [
        broken
        for broken in find_breaks(sides, files)
        if request.covers(broken.path) or request.covers(broken.cause.path)
    ]
    # What is broken is sought first, so that a call which runs out of time loses only hints.
    leftovers = find_leftovers(request, sides, files, breaks)
    followed = main_changes(in_scope or files)
    commits = recent_commits(request.view.root, sides.history)
    lists = find_left_behind(request, sides, files, commits)
    steps = walk_from_changes(sides, followed, breaks, _REVIEW_EFFORT)
    if followed:
        related = find_related(request, sides, followed, commits, direct_uses=steps[0], lists=lists)
    else:
        related = find_related_to_comments(request, sides, in_scope, commits)
    tests = tests_of_changes(request, sides, followed, commits, steps)
    tests = tests or distant_tests(request, sides, followed, _REVIEW_EFFORT)
    if not in_scope:
        related = [lead for lead in related if request.covers(lead.path)]
        tests = [lead for lead in tests if request.covers(lead.path)]
    review = Review(
        files=in_scope,
        unread=unread,
        breaks=breaks,
        leftovers=leftovers,
        left_behind=[found for found in lists if found.is_in_step],
        related=related,
        routes=routes_reached(sides, followed, steps),
        tests=tests,
        not_followed_up=count_not_followed_up(in_scope),
    )
    return report(request, sides, review)


def list_tests(request: Request, arguments: Mapping[str, Any], lacking: str) -> Reply:
    """Lists the test files of a change, one a line.

    A test runner cannot be told that a list is cut, so a change that is too large to follow gets every test file.
    """
    sides = compare_as_asked(request, arguments)
    files, unread = read_by_priority(request, sides)
    if lacking:
        raise DaypackError(f"The list of tests would be incomplete: {lacking}.")
    files = [file for file in files if request.covers(file.path)]
    followed = main_changes(files)
    commits = recent_commits(request.view.root, sides.history)
    steps = walk_from_changes(sides, followed, find_breaks(sides, files), _TEST_LIST_EFFORT)
    paths = [lead.path for lead in tests_of_changes(request, sides, followed, commits, steps)]
    paths += [lead.path for lead in distant_tests(request, sides, followed, _TEST_LIST_EFFORT)]
    if unread or request.view.timed_out or count_not_followed_up(files):
        paths += all_test_files(request, sides.new)
    text = "\n".join(dict.fromkeys(paths))
    return Reply(text=text, tokens=count_tokens(text), budget=request.budget, complete=True, spans=[])


def changed_files(request: Request, base: str = "", head: str = "") -> list[ChangedFile]:
    """Returns what differs, with no search for effects. Past `MOST_FILES`, files come without their definitions."""
    files, unread = read_by_priority(request, compare(request, base, head))
    return [file for file in files if request.covers(file.path)] + [ChangedFile(pair) for pair in unread]
