"""Write a review as a draft: the changed files, what is broken, the changed lines, related files and tests.

Invariant: whatever the packer leaves out is counted in the closing line.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ...indexer.graph.routes import Route
from ...indexer.revisions.overlay import MISSING
from ...indexer.text.roles import role_of
from ..impact.leads import Lead
from ..impact.tests import SEARCHED
from ..impact.unsearched import unsearched_notice
from ..impact.uses import is_common
from ..packing.pack import Draft, Item, Shown, echo, plural
from ..request import Request
from .broken import MOST_CHECKED, Break
from .excerpts import changes_to_quote, excerpt_items
from .file_summary import file_item, summary
from .items import break_items, left_behind_item, related_items, route_item, tests_item
from .leftovers import Leftovers, leftover_items
from .lists import LeftBehind
from .model import ChangedFile, Comparison, Pair

__all__ = ["Review", "report", "summary"]

_MOST_ITEMS = 600  # in any one list
# The lengths of lists at the usual budget. A larger budget or a `path` asks for longer ones.
_USUAL_BUDGET, _SCALE_WITH_PATH = 3000, 25
_USUAL_TESTS, _USUAL_USES_PER_FILE = 4, 3
_MOST_CHECKED_FOR_COMMON_NAMES = 100
_MOST_FOLDERS_NAMED, _MOST_NAMES = 3, 5
_TOKENS_FOR_ENDING, _TOKENS_PER_NOTE = 80, 30


class Review(NamedTuple):
    """All that was found out about a change."""

    files: Sequence[ChangedFile]
    unread: Sequence[Pair]  # changed files that were not looked into
    breaks: Sequence[Break]
    leftovers: Leftovers
    left_behind: Sequence[LeftBehind]
    related: Sequence[Lead]
    routes: Sequence[Route]
    tests: Sequence[Lead]
    not_followed_up: int  # changed definitions whose effects were not looked up


class _Section(NamedTuple):
    noun: str  # for one of its items
    items: list[Item]  # those that are offered to the packer
    total: int  # how many there are in all


def report(request: Request, sides: Comparison, review: Review) -> Draft:
    """Returns the draft of the reply, from which the packer takes what fits the budget."""
    files = [*review.files, *(ChangedFile(pair) for pair in review.unread)]
    file_items = [file_item(file, position) for position, file in enumerate(files[:_MOST_ITEMS])]
    sections = [_Section("changed file", file_items, len(files)), *_finding_sections(request, sides, review)]
    notes = [*_notes(sides, review), *_notes_on_removals(request, review)]
    head = f"changed ({sides.label}):" if files else f"No file changed{request.where} ({sides.label})."
    return Draft(
        head,
        items=[item for section in sections for item in section.items],
        ending=partial(_ending, files, file_items, sections, notes),
        reserve=min(_TOKENS_FOR_ENDING + _TOKENS_PER_NOTE * len(notes), request.budget // 6),
        complete=not review.unread and all(file.minor != MISSING for file in files),
    )


def _finding_sections(request: Request, sides: Comparison, review: Review) -> list[_Section]:
    """Returns the sections that follow the list of changed files, in the order of display."""
    scale = _SCALE_WITH_PATH if request.scope else max(1.0, request.budget / _USUAL_BUDGET) ** 2
    most_tests = round(_USUAL_TESTS * scale)
    most_related = most_routes = 2 * most_tests

    quoted = changes_to_quote(review.files)
    excerpts = excerpt_items(quoted, most_items=_MOST_ITEMS, most_lines=4 * most_tests)
    most_uses = round(_USUAL_USES_PER_FILE * scale)
    leftovers = leftover_items(sides.new, review.leftovers.found, scale, _MOST_ITEMS)
    leftover_lines = sum(
        len(found.likely) + len(found.doubtful) + len(found.copies) for found in review.leftovers.found
    )
    lists = [left_behind_item(found, position) for position, found in enumerate(review.left_behind[:most_related])]
    named = {item.path for item in leftovers + lists}
    related = related_items(sides.new, review.related, review.files, review.breaks, named, most_uses)
    route_items = [route_item(route, position) for position, route in enumerate(review.routes[:most_routes])]
    changed_tests = {pair.path for pair in sides.pairs if role_of(pair.path) == "test"}
    tests = [lead for lead in review.tests if lead.path not in changed_tests]
    test_items = [tests_item(lead, position) for position, lead in enumerate(tests[:most_tests])]
    return [
        _Section("broken use", break_items(sides.new, review.breaks, _MOST_ITEMS), len(review.breaks)),
        _Section("old spelling", leftovers, leftover_lines),
        _Section("list", lists, len(review.left_behind)),
        _Section("excerpt", excerpts, len(quoted)),
        _Section("related file", related[:most_related], len(related)),
        _Section("route", route_items, len(review.routes)),
        _Section("test file", test_items, len(tests)),
    ]


def _ending(
    files: Sequence[ChangedFile], file_items: list[Item], sections: list[_Section], notes: list[str], shown: Shown
) -> list[str]:
    """Returns a full and a brief wording of the closing lines, which count what is not shown."""
    counts: list[str] = []
    for section in sections:
        shown_items = [item for item in section.items if item in shown]
        if left_out := section.total - len(shown_items):
            counts.append(plural(left_out, section.noun))

    full = ""
    if counts:
        full = f"… not shown: {', '.join(counts)}; raise the budget or give `path`"
        shown_paths = {item.path for item in file_items if item in shown}
        if folders := _main_folders([file.path for file in files if file.path not in shown_paths]):
            full += f" (such as {', '.join(folders)})"
    if notes:
        full = "\n".join(["", *notes, full]).rstrip()
        counts.append("notes")
    return [full, f"… not shown: {', '.join(counts)}; raise the budget"]


def _main_folders(paths: list[str]) -> list[str]:
    """Returns the folders that hold most of the paths. A file at the root stands for itself."""
    folders: Counter[str] = Counter()
    for path in paths:
        folder, _, _ = path.rpartition("/")
        folders[folder or path] += 1
    return [echo(folder) for folder, _ in folders.most_common(_MOST_FOLDERS_NAMED)]


def _notes_on_removals(request: Request, review: Review) -> Iterator[str]:
    """Yields what limits the search for uses of what was removed or has a new signature."""
    if names := review.leftovers.not_sought:
        others = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
        yield f"Old names not sought as text (ask `explore`): {', '.join(map(echo, names[:_MOST_NAMES]))}{others}"
    altered = [change for file in review.files for change in file.real_changes if change.alters_interface]
    if len(altered) > MOST_CHECKED:
        yield f"Only {MOST_CHECKED} of {len(altered)} altered definitions were checked for broken uses."
    if (altered or review.leftovers.found) and (notice := unsearched_notice(request)):
        yield notice


def _notes(sides: Comparison, review: Review) -> Iterator[str]:
    """Yields a sentence for each search that found nothing or was not made."""
    changes = [change for file in review.files if not file.minor for change in file.real_changes]
    symbols = [change.symbol for change in changes if change.symbol.kind != "file"]
    if symbols and not review.tests:
        yield f"No test found by {SEARCHED}."

    checked = symbols[:_MOST_CHECKED_FOR_COMMON_NAMES]
    if common := [symbol.name for symbol in checked if symbol.kind != "test" and is_common(sides.new, symbol)]:
        yield f"Uses not searched, as the name is so common (ask `explore`): {', '.join(dict.fromkeys(common))}"

    left_out: list[str] = []
    if review.unread:
        left_out.append(plural(len(review.unread), "file"))
    if review.not_followed_up:
        left_out.append(f"the callers and tests of {plural(review.not_followed_up, 'definition')}")
    if left_out:
        yield f"Too much to look into at once, so give `path` for {' and '.join(left_out)}."
