"""Turn a call's arguments into the two states that are compared, and the files in which they differ.

Invariant: nothing is checked out, and a file on disk is read only through the index, so never outside the root.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...indexer.errors import DaypackError
from ...indexer.git import git, locate, refusal, split_paths
from ...indexer.graph.graph import Graph
from ...indexer.revisions.disk import work_tree
from ...indexer.revisions.revision import ON_DISK, Tree, commit_tree, find_commit
from ..packing.pack import echo, plural
from ..request import Request
from .diff_sides import compare_diff
from .model import Comparison, Pair
from .renames import join_renames
from .revisions import revision_with

UNCOMMITTED = "uncommitted"
_RANGE = re.compile(r"(?P<base>[^.].*?)\.{2,3}(?P<head>.*)")
_LONGEST_REVISION = 1000  # characters
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff]")  # the index leaves out a file with this in its name
_LARGE_TREE = 5000  # files; git needs a tenth of a second to list the untracked ones among more


def compare_as_asked(request: Request, arguments: Mapping[str, Any]) -> Comparison:
    """Returns the comparison that the arguments of a tool call ask for."""
    if commit := arguments.get("pre_fix"):
        if arguments.get("mode", "review") != "review":
            raise DaypackError("--pre-fix reviews a commit. Leave --mode out, or give --mode review.")
        return compare_commit(request, commit)
    base, head, diff = arguments.get("base", ""), arguments.get("head", ""), arguments.get("diff")
    if diff is None:
        return compare(request, base, head)
    if base or head:
        raise DaypackError("`diff` cannot be combined with `base` or `head`. Give one or the other.")
    return compare_diff(request, diff)


def compare(request: Request, base: str = "", head: str = "") -> Comparison:
    """Compares `head`, or else the work tree, with its merge base with `base`. `base` may be a range such as `a..b`."""
    root = request.view.root
    if not locate(root):
        cause = f"{root} is not in a git work tree that git will read, or is ignored by it."
        raise DaypackError(refusal(root) or f"{cause} Give the change as `diff` text.")
    if not head and (both := _RANGE.fullmatch(base)):
        base, head = both["base"], both["head"] or "HEAD"
    base = base or "HEAD"
    if head:
        tip = _require_commit(root, head)
        start = _merge_base(root, base, head, tip)
        label = f"{start[:7]}..{tip[:7]}"
        if start == tip:
            label += f"; {echo(head)} is part of {echo(base)}, so give an earlier `base`"
        return _compare_trees(request, label, start, tip)
    tip = find_commit(root, "HEAD")
    start = tip if base == "HEAD" else _merge_base(root, base, "HEAD", tip)
    label = f"work tree since {start[:7]}" if start and start != tip else UNCOMMITTED
    return _compare_trees(request, label, start, tip=None)


def _note_on_unmerged(paths: list[str]) -> str:
    """Names the files of an unfinished merge. Some conflicts, such as an edit against a deletion, leave no markers."""
    return f"; git has a merge conflict in {plural(len(paths), 'file')}: {echo(', '.join(paths))}" if paths else ""


def compare_commit(request: Request, name: str) -> Comparison:
    """Compares a commit with its first parent."""
    root = request.view.root
    commit = _require_commit(root, name)
    parent = find_commit(root, commit + "^")
    if not parent and _names_a_parent(root, commit):
        raise DaypackError(f"This clone lacks the parent of {echo(name)}. {_advice_if_shallow(root)}")
    return _compare_trees(request, f"commit {commit[:7]}", parent, commit)


def _names_a_parent(root: Path, commit: str) -> bool:
    headers, _, _ = git(root, "cat-file", "commit", commit).partition(b"\n\n")
    return b"\nparent " in headers


def _merge_base(root: Path, base: str, head: str, tip: str | None) -> str:
    """Returns the last commit that `base` shares with `tip`, which is the commit that the caller named `head`."""
    base_commit = _require_commit(root, base)
    if tip and (shared := git(root, "merge-base", base_commit, tip, ok=(0, 1)).decode().strip()):
        return shared
    remedy = _advice_if_shallow(root) or "Give a `base` that shares its history."
    raise DaypackError(f"{echo(base)} and {echo(head)} have no merge base. {remedy}")


def _require_commit(root: Path, name: str) -> str:
    if name.startswith("-") or not name.isprintable() or len(name) > _LONGEST_REVISION:
        raise DaypackError(f"{echo(name)!r} is not a revision. Give a branch, tag or commit.")
    if commit := find_commit(root, name):
        return commit
    remedy = _advice_if_shallow(root) or "Check the name, or run `git fetch` if it exists on the remote."
    raise DaypackError(f"This clone has no branch, tag or commit {echo(name)!r}. {remedy}")


def _advice_if_shallow(root: Path) -> str:
    is_shallow = git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    return "The clone is shallow: run `git fetch --unshallow`." if is_shallow else ""


def _compare_trees(request: Request, label: str, start: str | None, tip: str | None) -> Comparison:
    """Compares two commits. Without `start` the old side is empty, and without `tip` the new side is the work tree."""
    view = request.view
    before = commit_tree(view.root, start)
    disk, old_unlike_disk, unmerged = work_tree(view, before)
    after = commit_tree(view.root, tip) if tip else disk
    changed = _differing_paths(before, after) if tip else old_unlike_disk
    new_unlike_disk = _differing_paths(after, disk) if tip else []
    old = revision_with(request, {path: before.get(path) for path in old_unlike_disk})
    new = revision_with(request, {path: after.get(path) for path in new_unlike_disk})
    if not tip:
        label += _note_on_unmerged(unmerged)

    pairs = [Pair(old=path if path in before else None, new=path if path in after else None) for path in changed]
    pairs = join_renames(pairs, old, new, before, after)
    if not tip and len(view.paths) <= _LARGE_TREE:
        pairs += [Pair(None, path) for path in _untracked_with_odd_names(view.root) if path not in before]
    for index, pair in enumerate(pairs):
        if not tip and pair.new and _UNPRINTABLE.search(pair.new):
            pairs[index] = pair._replace(note="not read: its name is not UTF-8 text")
        elif not tip and not pair.new and (view.root / pair.path).is_file():
            pairs[index] = pair._replace(note="no longer tracked")
        elif pair.old == pair.new and _has_same_content(before[pair.path], after[pair.path]):
            pairs[index] = pair._replace(note="mode only")

    history = start or "HEAD"
    if not new_unlike_disk:
        return Comparison(label, old, new, request.graph, pairs, history)
    return Comparison(f"{label}; lines as in it", old, new, Graph(new), pairs, history)


def _untracked_with_odd_names(root: Path) -> list[str]:
    """Returns the untracked files that the index cannot know of, since their names are not text."""
    untracked = split_paths(git(root, "ls-files", "-z", "--others", "--exclude-standard"))
    return [path for path in untracked if _UNPRINTABLE.search(path)]


def _has_same_content(old_entry: str, new_entry: str) -> bool:
    """Tells whether two entries of a `Tree`, each "mode id", name the same blob."""
    _, _, old_blob = old_entry.partition(" ")
    _, _, new_blob = new_entry.partition(" ")
    return new_entry != ON_DISK and old_blob == new_blob


def _differing_paths(one: Tree, other: Tree) -> list[str]:
    return sorted({path for path, _ in one.items() ^ other.items()})
