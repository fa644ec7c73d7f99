"""The part of the tree to which a call's `path` narrows the answer: files, folders and globs, joined by commas.

Invariant: a path that exists is taken literally, whatever commas, brackets or stars its name has.
"""

import os
import posixpath
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..indexer.text import globs

_GLOB_SYNTAX = re.compile(r"[*?\[]|\{.*,.*\}")
_COMMA_OUTSIDE_BRACES = re.compile(r",(?![^{}]*\})")
_LONGEST_QUOTE = 120  # characters of a path that a message repeats
_MOST_NEAR_PATHS = 3
_MOST_PARTS_EXPLAINED = 3


class Part(NamedTuple):
    """One file, folder or glob, from the root. The root itself is ""."""

    text: str
    is_glob: bool = False
    is_excluded: bool = False

    def matches(self, path: str) -> bool:
        """Tell whether this part names a path or one of the folders that hold it."""
        if is_under(path, self.text):
            return True
        if self.is_glob:
            # As with `rg -g`, a name to leave out is left out in every folder.
            in_every_folder = self.is_excluded and "/" not in self.text
            return globs.covers(f"**/{self.text}" if in_every_folder else self.text, path)
        return self.is_excluded and "/" not in self.text and self.text in path.split("/")


@dataclass(frozen=True)
class Scope:
    """The parts of a call's `path`. With none, it is the whole tree, and it is false."""

    parts: tuple[Part, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.parts)

    def __str__(self) -> str:
        return ",".join(("!" if part.is_excluded else "") + (part.text or ".") for part in self.parts)

    @property
    def included(self) -> list[Part]:
        """The parts that have no `!`."""
        return [part for part in self.parts if not part.is_excluded]

    @property
    def literal_paths(self) -> list[str]:
        """The included files and folders that are not globs."""
        return [part.text for part in self.included if not part.is_glob]

    def covers(self, path: str) -> bool:
        """Tell whether a path is matched by an included part, if there is one, and by no excluded part."""
        if not self.parts:
            return True
        matching = [part for part in self.parts if part.matches(path)]
        if any(part.is_excluded for part in matching):
            return False
        return bool(matching) or not self.included


def is_under(path: str, folder: str) -> bool:
    """Tell whether a path is the given file or folder, or lies inside it. Every path lies inside ""."""
    return not folder or path == folder or path.startswith(folder + "/")


def split_parts(root: Path, written: str) -> list[Part]:
    """Cut a call's `path` into its parts. Their texts are as the caller wrote them, so they may be absolute."""
    if _exists(root, written):
        return [Part(written)]
    parts: list[Part] = []
    for piece in map(str.strip, _COMMA_OUTSIDE_BRACES.split(written)):
        is_excluded = piece.startswith("!") and not _exists(root, piece)
        if text := piece.removeprefix("!") if is_excluded else piece:
            is_glob = _GLOB_SYNTAX.search(text) is not None and not _exists(root, text)
            parts.append(Part(text, is_glob, is_excluded))
    return parts


def scope_of(parts: Iterable[Part]) -> Scope:
    """Return the scope of parts that are given from the root."""
    distinct = tuple(dict.fromkeys(parts))
    return Scope() if distinct == (Part(""),) else Scope(distinct)


def describe_mismatch(root: Path, scope: Scope, paths: Collection[str]) -> str:
    """Return a line on the parts of a scope that match none of the paths, or "" if nothing is amiss."""
    unmatched = [part for part in scope.included if not any(map(part.matches, paths))]
    if not unmatched:
        is_empty = scope and not any(map(scope.covers, paths))
        return f"`path` {str(scope)[:_LONGEST_QUOTE]!r} leaves out every file." if is_empty else ""
    sentences = [_describe_part(root, part, paths) for part in unmatched[:_MOST_PARTS_EXPLAINED]]
    if len(unmatched) > len(sentences):
        sentences.append(f"Nor do {len(unmatched) - len(sentences)} more of its parts match a file.")
    return " ".join(sentences)


def _describe_part(root: Path, part: Part, paths: Collection[str]) -> str:
    subject = f"`path` {part.text[:_LONGEST_QUOTE] or '.'!r}"
    if _exists(root, part.text):
        return f"{subject} has no indexed file: it is empty, ignored, excluded or skipped."
    near = _near_paths(part, paths)
    return f"{subject} matches no file." + (f" Near: {', '.join(near)}." if near else "")


def _near_paths(part: Part, paths: Collection[str]) -> list[str]:
    """Return the files and folders that a part may have meant: those that end like it, then those spelled like it."""
    import difflib  # imported late, because few calls have a wrong path

    wanted, glob_tail = _split_before_glob(part.text) if part.is_glob else (part.text, "")
    places = {*paths, *_folders_of(paths)}
    if not wanted or wanted in places:  # the fault is in the glob, which may not go deep enough
        deeper = posixpath.join(wanted, "**", glob_tail)
        return [deeper] if any(globs.covers(deeper, path) for path in paths) else []
    ending = f"/{wanted.lower()}"
    near = [place for place in places if f"/{posixpath.splitext(place)[0]}".lower().endswith(ending)]
    near += [place for place in places if f"/{place}".lower().endswith(ending)]
    if not near:
        depth = wanted.count("/")
        near = difflib.get_close_matches(wanted[:200], sorted(p for p in places if p.count("/") == depth), cutoff=0.75)
    else:
        near = sorted(set(near), key=lambda place: (place.count("/"), place))
    return [posixpath.join(place, glob_tail) if glob_tail else place for place in near[:_MOST_NEAR_PATHS]]


def _split_before_glob(pattern: str) -> tuple[str, str]:
    """Return the folder before a pattern's first wildcard, and the rest of the pattern."""
    folder = posixpath.dirname(re.split(r"[*?\[{]", pattern)[0])
    return folder, pattern.removeprefix(folder).lstrip("/")


def _folders_of(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := posixpath.dirname(path)) and path not in folders:
            folders.add(path)
    return folders


def _exists(root: Path, path: str) -> bool:
    return os.path.lexists(root / path)
