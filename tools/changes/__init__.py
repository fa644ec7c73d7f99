"""`detect_changes`: what changed, what it can break, and what tests it.

sides (which files differ) → symbols (what happened in each) → broken, related and tests → report.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ...indexer.errors import DaypackError
from ...indexer.graph.graph import Edge
from ...indexer.revisions.history import Commit, recent_commits
from ...indexer.text.roles import role_of
from ...indexer.text.words import terms
from ..impact.leads import Lead
from ..impact.tests import find_tests, holds_tests
from ..impact.uses import is_test, walk
from ..packing.pack import Draft, Reply
from ..packing.tokens import count_tokens
from ..request import Request
from .broken import Break, find_breaks
from .related import changed_messages, changed_words, find_related, find_routes
from .report import Review, report
from .sides import Comparison, Pair, compare, compare_commit
from .symbols import COSMETIC, ChangedFile, read_files

MOST_FILES = 200  # are looked into by one call; the rest are only named
MOST_SYMBOLS = 60  # have their dependants and tests looked up
_ROLES = ("source", "test", "example", "docs", "generated", "vendored")


def detect_changes(request: Request, arguments: Mapping[str, Any]) -> Draft:
    sides = _sides(request, arguments)
    if not sides.pairs:
        hint = " Give `base` to review commits, such as HEAD~1 or main." * (sides.label == "uncommitted")
        return Draft(f"No changes ({sides.label}).{hint}")
    files, unread = _read(request, sides, arguments.get("query", ""))
    own = [file for file in files if request.covers(file.path)]
    # `path` names changes if it holds any. Otherwise it names the place in which their effects are wanted.
    shown = [b for b in find_breaks(sides, files) if request.covers(b.path) or request.covers(b.cause.path)]
    focus = _focus(own or files)
    # If only comments changed, the files that usually follow may have the same comments.
    comments = [file for file in own if file.minor == COSMETIC][:5]
    commits, steps = recent_commits(request.view.root, sides.history), _walk(sides, focus, shown, 200)
    related = find_related(sides, focus or comments, commits, steps[0])[: None if focus else 2]
    tests = _tests(sides, focus, commits, steps)
    if not own:
        related, tests = ([lead for lead in leads if request.covers(lead.path)] for leads in (related, tests))
    routes = find_routes(sides, focus, steps)
    return report(request, sides, Review(own, unread, shown, related, routes, tests, _beyond_focus(own)))


def list_tests(request: Request, arguments: Mapping[str, Any], lacking: str) -> Reply:
    """For a test runner, which cannot be told that a list is cut: too large a change gets every test."""
    sides = _sides(request, arguments)
    files, unread = _read(request, sides, "")
    if lacking:
        raise DaypackError(f"The list of tests would be incomplete: {lacking}.")
    files = [file for file in files if request.covers(file.path)]
    focus, commits = _focus(files), recent_commits(request.view.root, sides.history)
    steps = _walk(sides, focus, find_breaks(sides, files), 2000)
    paths = [lead.path for lead in _tests(sides, focus, commits, steps)]
    if unread or request.view.timed_out or _beyond_focus(files):
        paths += sorted(path for path in sides.new.paths if role_of(path) == "test" and holds_tests(sides.new, path))
    text = "\n".join(dict.fromkeys(paths))
    return Reply(text, count_tokens(text), request.budget, True, [])


def changed_files(request: Request, base: str = "", head: str = "") -> list[ChangedFile]:
    """What differs, with no search for effects. Past `MOST_FILES`, files come without their definitions."""
    files, unread = _read(request, compare(request, base, head), "")
    return [file for file in files if request.covers(file.path)] + [ChangedFile(pair) for pair in unread]


def _sides(request: Request, arguments: Mapping[str, Any]) -> Comparison:
    if commit := arguments.get("pre_fix"):
        if arguments.get("mode", "review") != "review":
            raise DaypackError("--pre-fix reviews a commit. Leave --mode out, or give --mode review.")
        return compare_commit(request, commit)
    return compare(request, arguments.get("base", ""), arguments.get("head", ""), arguments.get("diff"))


def _read(request: Request, sides: Comparison, query: str) -> tuple[list[ChangedFile], list[Pair]]:
    """The files that were looked into, the weightiest first, and those within `path` that were not."""
    wanted = set(terms(query[:10_000]))

    def relevance(*texts: str) -> int:
        return -len(wanted.intersection(terms(" ".join(texts)))) if wanted else 0

    def first(pair: Pair) -> tuple[bool, int, int]:
        return not request.covers(pair.path), relevance(pair.path), _ROLES.index(role_of(pair.path))

    def order(file: ChangedFile) -> tuple[object, ...]:
        names = [change.symbol.qualified for change in file.real if change.symbol.kind != "file"]
        lines = [line.text for line in file.lines("+") + file.lines("-")]
        match = 2 * relevance(file.path, *names) + relevance(*lines[:500])
        grave = any(change.what in ("removed", "renamed", "signature") for change in file.real)
        return (
            bool(file.minor),
            not file.changes or file.minor == "version",
            match,
            not names,
            first(file.pair),
            not grave,
            -len(lines),
        )

    pairs = sorted(sides.pairs, key=first)
    files = sorted(read_files(request, sides, pairs[:MOST_FILES]), key=order)
    for file in files:
        file.changes.sort(key=lambda c: (relevance(c.symbol.qualified), c.rank, c.symbol.start))
    return files, [pair for pair in pairs[len(files) :] if request.covers(pair.path)]


def _focus(files: Sequence[ChangedFile]) -> list[ChangedFile]:
    """The files with only their weightiest changes, as many as can be followed up."""
    files = [file for file in files if not file.minor]
    # A changelog changes with everything, so beside code it leads nowhere.
    files = [file for file in files if role_of(file.path) != "docs"] or files
    changes = [(place, change) for file in files for place, change in enumerate(file.real)]
    changes.sort(key=lambda pair: (is_test(pair[1].symbol), pair[1].what == "added", pair[0]))
    kept = {change.symbol for _, change in changes[:MOST_SYMBOLS]}
    return [ChangedFile(file.pair, [c for c in file.real if c.symbol in kept]) for file in files]


def _beyond_focus(files: Sequence[ChangedFile]) -> int:
    changes = [change for file in files if not file.minor for change in file.real]
    return max(0, sum(not is_test(change.symbol) for change in changes) - MOST_SYMBOLS)


def _walk(sides: Comparison, files: Sequence[ChangedFile], breaks: Sequence[Break], effort: int) -> list[list[Edge]]:
    steps = walk(
        sides.new, sides.graph, [change.new for file in files for change in file.changes if change.new], effort
    )
    # What is gone has no users in the new revision, but its tests are the ones that will fail.
    steps[0] += [broken.edge for broken in breaks if is_test(broken.edge.origin) and broken.edge not in steps[0]]
    return steps


def _tests(
    sides: Comparison, files: Sequence[ChangedFile], commits: Sequence[Commit], steps: Sequence[Sequence[Edge]]
) -> list[Lead]:
    paths, tested = [file.path for file in files], [file for file in files if role_of(file.path) != "test"]
    return find_tests(sides.new, sides.graph, commits, steps, paths, changed_words(tested), changed_messages(tested))
