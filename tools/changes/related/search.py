"""Gather the signals that tie other files to a change, weigh them, and keep the best files.

Invariant: a file that surely uses or documents a changed definition is always kept.
"""

import posixpath
from collections.abc import Collection, Sequence

from ....indexer.facts import files_by_folder
from ....indexer.graph.graph import Edge
from ....indexer.revisions.history import Commit
from ....indexer.text.roles import role_of
from ...impact.code_files import is_code_file
from ...impact.leads import Lead, Leads, Signal, short_name
from ...impact.signals import add_shared_history, add_shared_words, add_similar_names
from ...request import Request
from ..lists import LeftBehind
from ..model import COSMETIC, ChangedFile, Comparison
from ..words import changed_words
from .graph_signals import add_dependencies, add_importers, add_parallel_definitions, add_users
from .history import telling_commits
from .text_signals import add_documents, add_replaced_lines, add_similar_lists

# In the order in which reasons are given.
_WEIGHTS = {
    "line": 0.7,  # it still has a line that was replaced here
    "list": 0.7,  # it lists the siblings of a new member
    "parallel": 0.5,  # it implements the same method
    "users": 0.9,  # it uses a changed definition
    "possible": 0.35,  # it may use one
    "used": 0.6,  # the changed lines use it
    "near": 0.15,  # the changed definitions use it on other lines
    "imported": 0.1,  # a changed file uses it anywhere
    "subtype": 0.6,  # it inherits a new method
    "exports": 1.0,  # it exports from a changed file, but not the new definition
    "history": 1.4,  # it often changed in the same commits
    "words": 1.0,  # it has the rare identifiers of the changed lines
    "imports": 0.2,  # it imports a changed file
    "name": 0.2,  # it is named like a changed file
    "folder": 0.5,  # it lies beside a changed file
    "docs": 0.6,  # it is a document that names a changed definition
}
_LEAST_HINT_SCORE, _MOST_HINTS = 0.5, 4  # for files that do not use a changed definition
_IGNORED_ROLES = ("test", "generated", "vendored")
_MOST_FILES, _MOST_CHANGES_PER_FILE = 20, 20  # that hints are sought for
_MOST_COMMENTED_FILES, _MOST_RELATED_TO_COMMENTS = 5, 2


def find_related(
    request: Request,
    sides: Comparison,
    files: Sequence[ChangedFile],
    commits: Sequence[Commit],
    direct_uses: Sequence[Edge],
    lists: Sequence[LeftBehind] = (),
) -> list[Lead]:
    """Returns the files that are tied to the changes in `files`, the likeliest to need an edit first."""
    changed = {pair.path for pair in sides.pairs}
    files = [file for file in files if role_of(file.path) != "test"]

    # A use of a changed definition counts even in a file that changed too.
    leads = Leads(sides.new, accepts=lambda path: role_of(path) not in _IGNORED_ROLES)
    add_users(leads, files, direct_uses)

    leads.accepts = lambda path: path not in changed and role_of(path) not in _IGNORED_ROLES
    for file in files[:_MOST_FILES]:
        _add_signals_of_file(leads, sides, file, short_name(file.path, changed))
    add_replaced_lines(leads, files)
    add_similar_lists(leads, lists)
    old_paths = {file.pair.old or file.path for file in files}
    add_shared_history(leads, telling_commits(commits, old_paths), old_paths)

    # The weakest signals count only for the product's own code.
    leads.accepts = lambda path: path not in changed and role_of(path) == "source" and is_code_file(request, path)
    add_shared_words(leads, changed_words(files))
    _add_names_and_folders(leads, files)
    return _keep_best(leads.ranked(_WEIGHTS), changed)


def find_related_to_comments(
    request: Request, sides: Comparison, files: Sequence[ChangedFile], commits: Sequence[Commit]
) -> list[Lead]:
    """Returns a few files for a change to comments alone, since those that usually follow may have the same ones."""
    commented = [file for file in files if file.minor == COSMETIC][:_MOST_COMMENTED_FILES]
    return find_related(request, sides, commented, commits, direct_uses=[])[:_MOST_RELATED_TO_COMMENTS]


def _add_signals_of_file(leads: Leads, sides: Comparison, file: ChangedFile, file_name: str) -> None:
    if file.pair.new and sides.new.check_deadline():
        add_dependencies(leads, sides, file, file_name)
        add_importers(leads, sides, file, file_name)
    for change in file.changes[:_MOST_CHANGES_PER_FILE]:
        if sides.new.check_deadline() and not change.symbol.test:
            add_parallel_definitions(leads, sides, change)
            add_documents(leads, change)


def _add_names_and_folders(leads: Leads, files: Sequence[ChangedFile]) -> None:
    """Adds the files that are named like a changed one, and strengthens the leads that lie beside one."""
    folders = {posixpath.dirname(file.path) for file in files}
    neighbours = [path for folder in sorted(folders) for path in files_by_folder(leads.snapshot).get(folder, ())]
    add_similar_names(leads, "name", {file.path: "named alike" for file in files}, [*neighbours, *leads.found])
    for path in neighbours:
        if path in leads.found:
            leads.add(path, "folder", Signal(min(1.0, 2 / len(neighbours) ** 0.5)))


def _keep_best(ranked: list[Lead], changed: Collection[str]) -> list[Lead]:
    """Keeps whatever surely names a changed definition, and the best of the rest. Possible users follow."""
    sure = {lead.path for lead in ranked if "users" in lead.signals or "docs" in lead.signals}
    hints = [lead.path for lead in ranked if lead.path not in sure and lead.score >= _LEAST_HINT_SCORE]
    best = sure.union(hints[:_MOST_HINTS])
    kept = [lead for lead in ranked if lead.edges or lead.path in best]
    return sorted(kept, key=lambda lead: (lead.path not in best, lead.path in changed))
