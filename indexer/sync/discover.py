"""List the files of a tree as git would, with or without git.

Invariant: every listed path is inside the root, and none of its folders is a link.
"""

import contextlib
import os
import re
import stat
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..config import Config
from ..errors import DaypackError
from ..git import GitError, git, split_paths
from ..home import cache_folder, state_folder
from ..text.decode import decode
from ..text.read import Skipped, read_bytes, stamp_of

MAX_FILES = 1_000_000
_REPOSITORY_DATA = frozenset({".git", ".hg", ".svn", ".jj"})
_FORBIDDEN_FOLDERS = frozenset({"", ".", "..", *_REPOSITORY_DATA})
_INSTALLED = frozenset({"node_modules", "__pycache__", ".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox"})
_IGNORE_LINE = re.compile(r"(?!#)(!?+)(.*[^/])(/?)")  # a negation, the pattern, and a slash for folders only
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff]")


class _IgnoreFile(NamedTuple):
    """The rules of one `.gitignore`."""

    folder: str
    verdict: Callable[[str], bool | None]  # on a path below the folder: ignored, kept, or None if no rule matches


@dataclass
class Listing:
    """What a scan of the tree found."""

    stamps: dict[str, int] = field(default_factory=dict[str, int])  # of the files to index, by path
    skipped: dict[str, str] = field(default_factory=dict[str, str])  # the reason, by path
    folders: set[str] = field(default_factory=set[str])  # each ends with "/", but the root is ""
    repositories: list[str] = field(default_factory=list[str])  # the folders in which git was asked
    touched: set[str] = field(default_factory=set[str])  # files whose stamps events have changed, until these are read


def discover(root: Path, config: Config) -> Listing:
    """Scan a tree, and return the files to index with their stamps."""
    if not root.is_dir():
        raise DaypackError(f"The root {str(root)!r} is gone. Start daypack in a project's folder.")
    listing = Listing(folders={""})
    paths = _list_folder(root, "", listing)
    for pattern in config.include:
        paths += _included(root, pattern, listing)
    is_excluded = matcher(config.exclude) if config.exclude else None
    daypack_folders = _daypack_folders_in(root)
    base = os.path.join(root, "")
    for path in paths:  # the list grows as nested repositories are found
        folder = path[: path.rfind("/") + 1]
        if path.startswith(daypack_folders) or not _enter(root, folder, listing):
            continue
        if is_excluded and is_excluded(path):
            listing.skipped[path] = "excluded by the settings"
        elif not path.isprintable() and _UNPRINTABLE.search(path):
            listing.skipped[ascii(path)[1:-1]] = "its name is not UTF-8 text"
        else:
            try:
                status = os.lstat(base + path)
            except OSError:  # tracked, but deleted
                continue
            if not stat.S_ISDIR(status.st_mode):
                listing.stamps[path] = stamp_of(status)
            elif os.path.lexists(f"{base}{path}/.git") and _enter(root, path + "/", listing):
                paths += _list_nested_repository(root, path + "/", listing)
    return listing


def discover_parts(root: Path, parts: Sequence[str]) -> Listing:
    """List these files and subfolders of a folder, or all of it if none are given, with no regard to git."""
    listing = Listing(folders={""})
    paths = [] if parts else _walk(root, "", listing, obey_gitignore=False)
    for part in parts:
        if _enter(root, part + "/", listing):
            paths += _walk(root, part + "/", listing, obey_gitignore=False)
        elif _enter(root, part[: part.rfind("/") + 1], listing):
            paths.append(part)
    for path in paths:
        if not _UNPRINTABLE.search(path):
            with contextlib.suppress(OSError):
                listing.stamps[path] = stamp_of(os.lstat(root / path))
    return listing


def listed_among(root: Path, config: Config, listing: Listing, new_files: Collection[str]) -> set[str] | None:
    """Return those of some new regular files that a scan would list, or None if it takes a scan to tell."""
    elsewhere = (*filter(None, listing.repositories), *_daypack_folders_in(root))
    is_excluded = matcher(config.exclude) if config.exclude else None

    def is_plain(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        is_in_known_folder = (folder and folder + "/") in listing.folders and not path.startswith(elsewhere)
        is_left_out = name in _REPOSITORY_DATA or not path.isprintable() or (is_excluded and is_excluded(path))
        return is_in_known_folder and not is_left_out

    if "" not in listing.repositories or config.include or not all(map(is_plain, new_files)):
        return None
    try:
        output = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *new_files)
    except GitError:
        return None
    return set(split_paths(output)).intersection(new_files)


def all_folders(root: Path, listing: Listing) -> set[str]:
    """Return every folder in which a new file would be listed, including those that are empty now."""
    folders = set(listing.folders)
    level = listing.folders
    while level:
        subfolders = {
            f"{folder}{entry.name}/"
            for folder in level
            for entry in _entries(root, folder, listing)
            if entry.is_dir(follow_symlinks=False) and entry.name not in _REPOSITORY_DATA
        }
        level = _kept_by_git(root, subfolders - folders - listing.skipped.keys(), listing.repositories)
        folders |= level
    return folders


def _kept_by_git(root: Path, folders: set[str], repositories: list[str]) -> set[str]:
    """Return the folders that lie in one of the repositories and that it does not ignore."""
    kept: set[str] = set()
    for top in sorted(repositories, reverse=True):  # the innermost first
        if inside := {folder for folder in folders if folder.startswith(top)}:
            folders = folders - inside
            names = b"".join(
                os.fsencode("./" + folder.removeprefix(top).removesuffix("/")) + b"\0" for folder in inside
            )
            ignored = split_paths(git(root / top, "check-ignore", "-z", "--stdin", stdin=names, ok=(0, 1)))
            kept |= inside - {top + name.removeprefix("./") + "/" for name in ignored}
    return kept


def _daypack_folders_in(root: Path) -> tuple[str, ...]:
    """Return daypack's cache and state folders, if they lie inside the root."""
    homes = cache_folder().resolve(), state_folder().resolve()
    return tuple(f"{home.relative_to(root).as_posix()}/" for home in homes if home.is_relative_to(root))


def _list_folder(root: Path, folder: str, listing: Listing) -> list[str]:
    paths = _list_with_git(root, folder, listing)
    return _walk(root, folder, listing, obey_gitignore=True) if paths is None else paths


def _list_with_git(root: Path, folder: str, listing: Listing) -> list[str] | None:
    """Return the files that git tracks or does not ignore, or None if git cannot list this folder."""
    try:
        names = split_paths(git(root / folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))
        if not names and git(root / folder, "check-ignore", ".", ok=(0, 1)):
            return None  # the root lies in an ignored folder of some other project
    except GitError as error:
        if os.path.lexists(root / folder / ".git"):
            listing.skipped[folder + ".git"] = f"files were listed without git: {error}"
        return None
    listing.repositories.append(folder)
    return [folder + name.rstrip("/") for name in names if not name.startswith(("../", "./"))]


def _list_nested_repository(root: Path, folder: str, listing: Listing) -> list[str]:
    """Return the files of a submodule or of a repository inside the root."""
    try:
        pointer = read_bytes(root, folder + ".git")
    except (Skipped, FileNotFoundError):
        pointer = b""
    if re.search(rb"[/\\]worktrees[/\\][^/\\]+$", pointer) and folder.startswith(tuple(listing.repositories)):
        listing.skipped[folder] = "another work tree"
        listing.folders.discard(folder)
        return []
    return _list_folder(root, folder, listing)


def _walk(root: Path, top: str, listing: Listing, *, obey_gitignore: bool) -> list[str]:
    """List the files below a folder without git. A nested repository is one entry, as git would list it."""
    paths: list[str] = []
    stack: list[tuple[str, list[_IgnoreFile]]] = [(top, [])]
    while stack:
        folder, rules = stack.pop()
        entries = _entries(root, folder, listing)
        names = {entry.name for entry in entries}
        if folder != top and ".git" in names and obey_gitignore:
            paths.append(folder.removesuffix("/"))
            continue
        if folder != top and ("pyvenv.cfg" in names or os.path.basename(folder.removesuffix("/")) in _INSTALLED):
            listing.skipped[folder] = "installed packages or a cache"
            continue
        listing.folders.add(folder)
        if obey_gitignore and ".gitignore" in names:
            rules = [*_read_ignore_file(root, folder), *rules]
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = f"{folder}{entry.name}/" if is_folder else folder + entry.name
            if entry.name in _REPOSITORY_DATA or _is_ignored(path, rules):
                continue
            if is_folder:
                stack.append((path, rules))
            else:
                paths.append(path)
        if len(paths) > MAX_FILES:
            raise DaypackError(f"{root} holds more than {MAX_FILES:,} files. Pass --root the folder of one project.")
    return paths


def _is_ignored(path: str, ignore_files: list[_IgnoreFile]) -> bool:
    """Return the verdict of the first ignore file that has one. The innermost comes first."""
    for ignore_file in ignore_files:
        verdict = ignore_file.verdict(path.removeprefix(ignore_file.folder))
        if verdict is not None:
            return verdict
    return False


def _included(root: Path, pattern: str, listing: Listing) -> list[str]:
    """Return the files that match a pattern, ignored or not. Only the folder before its first wildcard is walked."""
    pattern = pattern.lstrip("/")
    fixed = re.split(r"[*?\[]", pattern)[0]
    if fixed == pattern and (root / fixed).is_dir():
        fixed = fixed.rstrip("/") + "/"
    top = fixed[: fixed.rfind("/") + 1]
    if not _enter(root, top, listing):
        return []
    return list(filter(matcher([pattern]), _walk(root, top, listing, obey_gitignore=False)))


def _enter(root: Path, folder: str, listing: Listing) -> bool:
    """Record a folder and its parents. Return False if one of them is a link, is missing or is forbidden."""
    if folder in listing.folders:
        return True
    parts = folder.split("/")[:-1]
    for depth in range(1, len(parts) + 1):
        path = "/".join(parts[:depth])
        if path + "/" not in listing.folders:
            full = os.path.join(root, path)
            if parts[depth - 1] in _FORBIDDEN_FOLDERS or os.path.islink(full) or not os.path.isdir(full):
                return False
            listing.folders.add(path + "/")
    return True


def _entries(root: Path, folder: str, listing: Listing) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(os.path.join(root, folder)) as entries:
            return list(entries)
    except OSError as error:
        listing.skipped[folder or "."] = f"cannot be read: {error.strerror}"
        return []


def _read_ignore_file(root: Path, folder: str) -> list[_IgnoreFile]:
    """Return a folder's `.gitignore` as a list of one, or an empty list if it cannot be read."""
    try:
        lines = (decode(read_bytes(root, folder + ".gitignore")) or "").split("\n")
    except (Skipped, FileNotFoundError):
        return []
    # git tests a pattern against one entry, while pathspec also matches all below it. So patterns and paths both get
    # an extra last part, which anchors them at their ends: "\1d" for a folder and "\1f" for a file.
    match = matcher([pattern for line in lines if (pattern := _anchored_pattern(line))])

    def verdict(path: str) -> bool | None:
        return match(path + "\1d" if path.endswith("/") else path + "/\1f")

    return [_IgnoreFile(folder, verdict)]


def _anchored_pattern(line: str) -> str | None:
    """Return a line of a `.gitignore` with the extra last part, or None for a comment or an empty line."""
    line = line.rstrip(" ")
    if line.endswith("\\"):  # an escaped space is part of the pattern
        line += " "
    parts = _IGNORE_LINE.fullmatch(line)
    if not parts:
        return None
    negation, body, folders_only = parts.groups()
    if "/" not in body:
        body = "**/" + body
    elif body.endswith("/**"):
        body += "/*"
    last_part = "\1d" if folders_only else "\1?"
    return f"{negation}{body}/{last_part}"


def matcher(patterns: Iterable[str]) -> Callable[[str], bool | None]:
    """Return a test of paths against gitignore patterns: True for a match, False for a `!` match, or else None."""
    import pathspec

    def valid(pattern: str) -> bool:  # git passes over a malformed pattern
        try:
            pathspec.GitIgnoreSpec.from_lines([pattern])
        except (ValueError, re.error):
            return False
        return True

    spec = pathspec.GitIgnoreSpec.from_lines(filter(valid, patterns))
    return lambda path: spec.check_file(path).include
