"""Recognise a deleted and an added file as one file that was renamed.

Invariant: a file takes part in at most one rename.
"""

from ...indexer.revisions.overlay import Revision
from ...indexer.revisions.revision import Tree
from .model import MOST_RENAME_PAIRS, Pair

_LEAST_SHARED_LINES = 0.5  # as a share of the distinct lines in both files


def join_renames(pairs: list[Pair], old: Revision, new: Revision, before: Tree, after: Tree) -> list[Pair]:
    """Joins a deleted and an added file into one pair if they are the same blob, or share half their lines."""
    deleted = [pair.path for pair in pairs if not pair.new]
    added = [pair.path for pair in pairs if not pair.old]
    deleted_by_entry = {before[path]: path for path in deleted}
    old_paths: dict[str, str] = {}  # by new path
    for path in added:
        if after[path] in deleted_by_entry:
            old_paths[path] = deleted_by_entry.pop(after[path])

    deleted = sorted(set(deleted) - set(old_paths.values()))
    added = sorted(set(added) - old_paths.keys())
    if 0 < len(deleted) * len(added) <= MOST_RENAME_PAIRS:
        old_paths |= _match_by_lines(_distinct_lines(old, deleted), _distinct_lines(new, added))

    moved_away = set(old_paths.values())
    return [pair._replace(old=old_paths.get(pair.path, pair.old)) for pair in pairs if pair.path not in moved_away]


def _match_by_lines(deleted: dict[str, set[str]], added: dict[str, set[str]]) -> dict[str, str]:
    """Returns the old path of each added file that is like a deleted one. The most alike are matched first."""
    candidates = [
        (len(new_lines & old_lines) / len(new_lines | old_lines), new_path, old_path)
        for new_path, new_lines in added.items()
        for old_path, old_lines in deleted.items()
        if new_lines and old_lines
    ]
    old_paths: dict[str, str] = {}
    for share, new_path, old_path in sorted(candidates, reverse=True):
        if share >= _LEAST_SHARED_LINES and new_path not in old_paths and old_path not in old_paths.values():
            old_paths[new_path] = old_path
    return old_paths


def _distinct_lines(revision: Revision, paths: list[str]) -> dict[str, set[str]]:
    revision.load(paths)
    return {path: {line.strip() for line in revision.text(path).split("\n")} - {""} for path in paths}
