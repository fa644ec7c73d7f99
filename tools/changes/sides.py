"""Turn a call's arguments into the two states that are compared, and the files in which they differ.

Invariant: nothing is checked out, and a file on disk is read only through the index, so never outside the root.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...indexer.errors import DaypackError
from ...indexer.git import git, locate
from ...indexer.graph.graph import Graph
from ...indexer.revisions.overlay import Revision, Source
from ...indexer.revisions.revision import ON_DISK, Tree, commit_tree, find_commit, work_tree
from ...indexer.sync.discover import matcher
from ...indexer.text.decode import decode
from ...indexer.text.secrets import is_secret_file
from ..packing.pack import echo
from ..request import Request
from .patch import Patch, before_and_after, parse

MOST_PAIRS = 2500  # of a removed and an added file or definition, compared to find a rename


class Pair(NamedTuple):
    """A file that differs. One of its paths is None if it was added or deleted."""

    old: str | None
    new: str | None
    note: str = ""  # why its text is not compared

    @property
    def path(self) -> str:
        return self.new or self.old or ""


@dataclass
class Comparison:
    label: str
    old: Revision
    new: Revision
    graph: Graph  # of `new`
    pairs: list[Pair]
    history: str = "HEAD"  # the last commit before the change

    @cached_property
    def old_graph(self) -> Graph:
        return Graph(self.old)


def compare(request: Request, base: str = "", head: str = "", diff: str | None = None) -> Comparison:
    root = request.view.root
    if diff is not None:
        if base or head:
            raise DaypackError("`diff` cannot be combined with `base` or `head`. Give one or the other.")
        return _of_diff(request, parse(diff))
    if not locate(root):
        raise DaypackError(f"{root} is not in a git work tree that git will read. Give the change as `diff` text.")
    if not head and (dots := re.fullmatch(r"([^.].*?)\.{2,3}(.*)", base)):
        base, head = dots[1], dots[2] or "HEAD"
    tip = _commit(root, head) if head else find_commit(root, "HEAD")
    start = tip
    if head or base not in ("", "HEAD"):
        other = _commit(root, base or "HEAD")
        start = tip and git(root, "merge-base", other, tip, ok=(0, 1)).decode().strip()
        if not start:
            remedy = _deepen(root) or "Give a `base` that shares its history."
            raise DaypackError(f"{echo(base or 'HEAD')} and {echo(head or 'HEAD')} have no merge base. {remedy}")
    if head and tip and start:
        hint = f"; {echo(head)} is part of {echo(base or 'HEAD')}, so give an earlier `base`" * (start == tip)
        return _of_commits(request, f"{start[:7]}..{tip[:7]}{hint}", start, tip)
    return _of_commits(
        request, f"work tree since {start[:7]}" if start and start != tip else "uncommitted", start, None
    )


def compare_commit(request: Request, name: str) -> Comparison:
    """A commit against its first parent."""
    root = request.view.root
    commit = _commit(root, name)
    parent = find_commit(root, commit + "^")
    if not parent and b"\nparent " in git(root, "cat-file", "commit", commit).partition(b"\n\n")[0]:
        raise DaypackError(f"This clone lacks the parent of {echo(name)}. {_deepen(root)}")
    return _of_commits(request, f"commit {commit[:7]}", parent, commit)


def _commit(root: Path, name: str) -> str:
    if name.startswith("-") or not name.isprintable() or len(name) > 1000:
        raise DaypackError(f"{echo(name)!r} is not a revision. Give a branch, tag or commit.")
    if commit := find_commit(root, name):
        return commit
    remedy = _deepen(root) or "Check the name, or run `git fetch` if it exists on the remote."
    raise DaypackError(f"This clone has no branch, tag or commit {echo(name)!r}. {remedy}")


def _deepen(root: Path) -> str:
    shallow = git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    return "The clone is shallow: run `git fetch --unshallow`." * shallow


def _of_commits(request: Request, label: str, start: str | None, tip: str | None) -> Comparison:
    view = request.view
    disk = work_tree(view.root, view.files.keys() | view.notes.keys())
    before, after = commit_tree(view.root, start), commit_tree(view.root, tip) if tip else disk
    old, new = (
        _revision(request, {path: tree.get(path) for path in _differing(tree, disk)}) for tree in (before, after)
    )
    paths = _differing(before, after)
    pairs = [Pair(path if path in before else None, path if path in after else None) for path in paths]
    pairs = _with_renames(pairs, old, new, before, after)
    for at, pair in enumerate(pairs):
        if not tip and not pair.new and (view.root / pair.path).is_file():
            pairs[at] = pair._replace(note="no longer tracked")
        elif pair.new and after[pair.new] != ON_DISK and pair.old and before[pair.old][7:] == after[pair.new][7:]:
            pairs[at] = pair._replace(note="mode only" * (pair.old == pair.new))
    graph = Graph(new) if after != disk else request.graph
    return Comparison(label + "; lines as in it" * (after != disk), old, new, graph, pairs, start or "HEAD")


def _differing(one: Tree, other: Tree) -> list[str]:
    return [] if one == other else sorted({path for path, _ in one.items() ^ other.items()})


def _revision(request: Request, sources: Mapping[str, Source]) -> Revision:
    excluded = matcher(request.config.exclude) if request.config.exclude else None
    hidden = [path for path in sources if not path.isprintable() or (excluded and excluded(path))]
    return Revision(request.view, request.config, sources, hidden)


def _with_renames(pairs: list[Pair], old: Revision, new: Revision, before: Tree, after: Tree) -> list[Pair]:
    """A deleted and an added file are one if they are the same blob, or share half their lines."""
    deleted, added = [pair.path for pair in pairs if not pair.new], [pair.path for pair in pairs if not pair.old]
    by_entry = {before[path]: path for path in deleted}
    renames = {path: by_entry.pop(after[path]) for path in added if after[path] in by_entry}
    deleted, added = sorted({*deleted} - {*renames.values()}), sorted({*added} - renames.keys())
    if 0 < len(deleted) * len(added) <= MOST_PAIRS:
        gone, come = _line_sets(old, deleted), _line_sets(new, added)
        likeness = [(len(a & b) / len(a | b), p, q) for p, a in come.items() for q, b in gone.items() if a and b]
        for share, path, source in sorted(likeness, reverse=True):
            if share >= 0.5 and path not in renames and source not in renames.values():
                renames[path] = source
    sources = set(renames.values())
    return [pair._replace(old=renames.get(pair.path, pair.old)) for pair in pairs if pair.path not in sources]


def _line_sets(revision: Revision, paths: list[str]) -> dict[str, set[str]]:
    revision.load(paths)
    return {path: {line.strip() for line in revision.text(path).split("\n")} - {""} for path in paths}


def _of_diff(request: Request, patches: Iterable[Patch]) -> Comparison:
    view = request.view
    place = locate(view.root)
    prefix = "".join(part + "/" for part in view.root.relative_to(place[0]).parts) if place else ""
    files: dict[str, list[Patch]] = {}  # a series of commits may change a file several times
    for patch in patches:
        patch.old, patch.new = _paths(patch, view.paths, prefix)
        series = [] if patch.copied else files.pop(patch.old or "", [])
        series.append(patch)
        files[patch.new or patch.old or ""] = series
    before: dict[str, Source] = {}
    after: dict[str, Source] = {}
    pairs: list[Pair] = []
    for path, series in sorted(files.items()):
        pair = Pair(series[0].old, series[-1].new)
        note = _why_unread(request, path, series)
        sides = None if note else _fit(request, pair, series)
        pair = pair._replace(old=None) if series[0].copied else pair
        if sides:
            # One side is the disk. The other differs from it in this file.
            sources, name, text = (before, pair.old, sides[0]) if sides[2] else (after, pair.new, sides[1])
            sources |= dict.fromkeys(filter(None, pair[:2])) | ({name: text.encode(errors="replace")} if name else {})
        if pair.path:
            unfit = "not read in time" if view.timed_out else "the diff does not fit this file"
            pairs.append(pair if sides else pair._replace(note=note or unfit))
    old, new = _revision(request, before), _revision(request, after)
    label = "diff, not applied; lines as after it" if after else "diff, applied" if before else "diff"
    return Comparison(label, old, new, Graph(new) if after else request.graph, pairs)


def _fit(request: Request, pair: Pair, series: list[Patch]) -> tuple[str, str, bool] | None:
    view = request.view
    here = next((name for name in (pair.new, pair.old) if name and name in view.paths), None)
    text = decode(view.data(here)) or "" if here else ""
    if pair.old and pair.new and not here:
        return None
    if not any(patch.hunks for patch in series):
        return text, text, here == pair.new
    sides = before_and_after(series, text, view.check_deadline)
    return sides if sides and (pair.old or not sides[0]) and (pair.new or not sides[1]) else None


def _why_unread(request: Request, path: str, series: list[Patch]) -> str:
    if path.startswith(("../", "/")):
        return "outside the root"
    if any(is_secret_file(name or "") for patch in series for name in (patch.old, patch.new)):
        return "may hold secrets"
    if request.config.exclude and matcher(request.config.exclude)(path):
        return "excluded"
    return "binary" if any(patch.binary for patch in series) else ""


def _paths(patch: Patch, known: Collection[str], prefix: str) -> tuple[str | None, str | None]:
    """From the root. Names may start with `a/` or the like, and may be given from the top of the work tree."""
    names = [name and name.replace("\\", "/") if name not in known else name for name in (patch.old, patch.new)]
    tops = {name.partition("/")[0] for name in names if name}

    def read(name: str, strip: bool, from_top: bool) -> str:
        name = posixpath.normpath(name.partition("/")[2] if strip and "/" in name else name)
        return posixpath.relpath("/" + name, "/" + prefix) if from_top and prefix else name

    marked = len(tops) > 1 or tops <= set("abciwo12")
    ways = [(strip, from_top) for strip in (marked, not marked) for from_top in (True, False)]
    way = next((way for way in ways if any(name and read(name, *way) in known for name in names)), ways[0])
    old, new = (name and read(name, *way) for name in names)
    return old, new
