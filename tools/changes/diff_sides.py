"""Build the two states that a diff text describes. For each file, one of them is what is on disk.

Invariant: a file is read only through the index, so a diff cannot name its way outside the root or to a secret.
"""

import os
import posixpath
from collections.abc import Collection, Iterable
from pathlib import Path

from ...indexer.git import locate
from ...indexer.graph.graph import Graph
from ...indexer.revisions.overlay import Source
from ...indexer.sync.discover import matcher
from ...indexer.text.decode import decode
from ...indexer.text.secrets import is_secret_file
from ..request import Request
from .apply import Texts, before_and_after
from .model import Comparison, Pair
from .patch import Patch, parse
from .revisions import revision_with
from .words import is_old_copy

# What git puts before a path: `a/` and `b/`, or the others under `diff.mnemonicPrefix`.
_GIT_PREFIXES = frozenset("abciwo12")


def compare_diff(request: Request, diff: str) -> Comparison:
    """Compares the states before and after a diff, whether or not it has been applied to the work tree."""
    # The files in which each side differs from the disk.
    old_sources: dict[str, Source] = {}
    new_sources: dict[str, Source] = {}
    pairs: list[Pair] = []
    for path, series in sorted(_patches_by_file(request, parse(diff)).items()):
        first, last = series[0], series[-1]
        pair = Pair(old=None if first.copied else first.old, new=last.new)
        note = _why_unread(request, path, series)
        texts = None if note else _texts_of(request, first.old, last.new, series)
        if texts is None:
            misfit = "not read in time" if request.view.timed_out else "the diff does not fit this file"
            pair = pair._replace(note=note or misfit)
        elif texts.applied:
            old_sources |= _sources_of(pair, pair.old, texts.before)
        else:
            new_sources |= _sources_of(pair, pair.new, texts.after)
        if pair.path:
            pairs.append(pair)

    old, new = revision_with(request, old_sources), revision_with(request, new_sources)
    if new_sources:
        return Comparison("diff, not applied; lines as after it", old, new, Graph(new), pairs)
    return Comparison("diff, applied" if old_sources else "diff", old, new, request.graph, pairs)


def _sources_of(pair: Pair, path: str | None, text: str) -> dict[str, Source]:
    """Describes a side on which the file has `text` at `path`, and does not exist under its other name."""
    sources: dict[str, Source] = {name: None for name in (pair.old, pair.new) if name}
    if path:
        sources[path] = text.encode(errors="replace")
    return sources


def _patches_by_file(request: Request, patches: Iterable[Patch]) -> dict[str, list[Patch]]:
    """Groups patches under their file's last path, since a series of commits may change a file several times."""
    root_prefix = _root_within_work_tree(request.view.root)
    by_file: dict[str, list[Patch]] = {}
    for patch in patches:
        patch.old, patch.new = _paths_from_root(patch, request.view.root, request.view.paths, root_prefix)
        if patch.old and patch.new and not patch.renamed and not patch.copied:
            patch.old, patch.new = _unify_versions_of_one_file(patch.old, patch.new, request.view.paths)
        series = [] if patch.copied else by_file.pop(patch.old or "", [])
        series.append(patch)
        by_file[patch.new or patch.old or ""] = series
    return by_file


def _unify_versions_of_one_file(old: str, new: str, known: Collection[str]) -> tuple[str, str]:
    """Returns one path twice if the two name versions of one file, as in `diff -u a.py.orig a.py`."""
    if new.startswith(old) and old in known:  # such as `a.py` and `a.py.new`
        return old, old
    both_exist = old in known and new in known  # so nothing was moved, and `old` only served for the comparison
    if old.startswith(new) or is_old_copy(old) or _is_outside(old) or both_exist:
        return new, new
    return (old, old) if _is_outside(new) else (old, new)


def _is_outside(path: str) -> bool:
    return path.startswith(("../", "/"))


def _root_within_work_tree(root: Path) -> str:
    """Returns the folders from the top of the git work tree down to the root, such as "web/app/", or ""."""
    location = locate(root)
    if not location:
        return ""
    top, _ = location
    return "".join(part + "/" for part in root.relative_to(top).parts)


def _texts_of(request: Request, old_path: str | None, new_path: str | None, series: list[Patch]) -> Texts | None:
    """Returns a file's text before and after its patches, or None if they do not fit what is on disk."""
    view = request.view
    path_on_disk = next((path for path in (new_path, old_path) if path and path in view.paths), None)
    if old_path and new_path and not path_on_disk:
        return None
    text = (decode(view.data(path_on_disk)) or "") if path_on_disk else ""
    if not any(patch.hunks for patch in series):
        return Texts(before=text, after=text, applied=path_on_disk == new_path)
    texts = before_and_after(series, text, view.check_deadline)
    if texts is None:
        return None
    has_text_without_file = (texts.before and not old_path) or (texts.after and not new_path)
    return None if has_text_without_file else texts


def _why_unread(request: Request, path: str, series: list[Patch]) -> str:
    """Returns the reason why a file must not be read, or "" if it may be."""
    if _is_outside(path):
        return "outside the root"
    if any(is_secret_file(name or "") for patch in series for name in (patch.old, patch.new)):
        return "may hold secrets"
    if request.config.exclude and matcher(request.config.exclude)(path):
        return "excluded"
    return "binary" if any(patch.binary for patch in series) else ""


def _paths_from_root(
    patch: Patch, root: Path, known: Collection[str], root_prefix: str
) -> tuple[str | None, str | None]:
    """Returns a patch's old and new name as paths from the root.

    Names may start with `a/` or the like, and may be given from the top of the work tree. The readings are tried from
    the likeliest on, and the first that names a known file is taken. If none does, the likeliest is.
    """
    old, new = _with_forward_slashes(patch.old, known), _with_forward_slashes(patch.new, known)
    old_inside, new_inside = _inside_root(old, root, known), _inside_root(new, root, known)
    if old_inside or new_inside:
        # The other name, if it lies elsewhere, is a copy of the same file.
        return old and (old_inside or new_inside), new and (new_inside or old_inside)
    first_folders = {name.split("/")[0] for name in (old, new) if name}
    looks_prefixed = len(first_folders) > 1 or first_folders <= _GIT_PREFIXES
    readings: list[tuple[str | None, str | None]] = []
    for drop_first_folder in (looks_prefixed, not looks_prefixed):
        for folder in (root_prefix, ""):
            old_path, new_path = _as_path(old, drop_first_folder, folder), _as_path(new, drop_first_folder, folder)
            if old_path in known or new_path in known:
                return old_path, new_path
            readings.append((old_path, new_path))
    return readings[0]


def _inside_root(name: str | None, root: Path, known: Collection[str]) -> str | None:
    """Returns the path from the root of an absolute name, before which `git diff --no-index` puts `a` or `b`."""
    if not name or name in known or not name.isprintable():
        return None
    if os.path.isabs(name):
        folder, base_name = os.path.split(name)
        file = Path(os.path.realpath(folder), base_name)
    elif name[0] in _GIT_PREFIXES and name[2:] not in known and name[1:].startswith(f"{root.as_posix()}/"):
        file = Path(os.path.normpath(name[1:]))
    else:
        return None
    return file.relative_to(root).as_posix() if file.is_relative_to(root) else None


def _with_forward_slashes(name: str | None, known: Collection[str]) -> str | None:
    if not name or name in known:
        return name
    return name.replace("\\", "/")


def _as_path(name: str | None, drop_first_folder: bool, relative_to: str) -> str | None:
    if not name:
        return name
    if drop_first_folder and "/" in name:
        _, _, name = name.partition("/")
    path = posixpath.normpath(name)
    return posixpath.relpath("/" + path, "/" + relative_to) if relative_to else path
