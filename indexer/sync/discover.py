"""List the files of a tree as git would, with or without git.

Invariant: every listed path is inside the root, and none of its folders is a link.
"""

import os
import re
import stat
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..config import Config
from ..errors import DaypackError
from ..git import GitError, git, split_paths
from ..home import cache_folder, state_folder
from ..text.decode import decode
from ..text.read import Skipped, read_bytes, stamp_of

MAX_FILES = 1_000_000
_REPOSITORY_DATA = frozenset({".git", ".hg", ".svn", ".jj"})
_NO_FOLDERS = frozenset({"", ".", "..", *_REPOSITORY_DATA})
_INSTALLED = frozenset({"node_modules", "__pycache__", ".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox"})
_PATTERN = re.compile(r"(?!#)(!?+)(.*[^/])(/?)")
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff]")

# A folder, and the verdict of its ignore file on a path below it: ignored, kept, or None for no verdict.
_Rule = tuple[str, Callable[[str], bool | None]]


@dataclass
class Listing:
    stamps: dict[str, int] = field(default_factory=dict[str, int])
    skipped: dict[str, str] = field(default_factory=dict[str, str])
    folders: set[str] = field(default_factory=set[str])  # each ends with "/", but the root is ""
    repositories: list[str] = field(default_factory=list[str])  # the folders in which git was asked


def discover(root: Path, config: Config) -> Listing:
    if not root.is_dir():
        raise DaypackError(f"The root {str(root)!r} is gone. Start daypack in a project's folder.")
    listing = Listing(folders={""})
    paths = _ask_git(root, "", listing)
    if paths is None:
        paths = _walk(root, "", listing, ignoring=True)
    for pattern in config.include:
        paths += _included(root, pattern, listing)
    excluded = matcher(config.exclude) if config.exclude else None
    homes = cache_folder().resolve(), state_folder().resolve()
    own = tuple(f"{home.relative_to(root).as_posix()}/" for home in homes if home.is_relative_to(root))
    base = os.path.join(root, "")
    for path in paths:
        if path.startswith(own) or not _enter(root, path[: path.rfind("/") + 1], listing):
            continue
        if excluded and excluded(path):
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
                paths += _nested(root, path + "/", listing)
    return listing


def all_folders(root: Path, listing: Listing) -> set[str]:
    """Every folder in which a new file would be listed: also those that are empty now."""
    folders, level = set(listing.folders), listing.folders
    while level:
        unseen = {
            f"{folder}{entry.name}/"
            for folder in level
            for entry in _entries(root, folder, listing)
            if entry.is_dir(follow_symlinks=False) and entry.name not in _REPOSITORY_DATA
        }
        unseen -= folders | listing.skipped.keys()
        level: set[str] = set()
        for top in sorted(listing.repositories, reverse=True):  # the innermost first
            if own := {folder for folder in unseen if folder.startswith(top)}:
                unseen -= own
                asked = b"".join(os.fsencode("./" + folder[len(top) : -1]) + b"\0" for folder in own)
                ignored = split_paths(git(root / top, "check-ignore", "-z", "--stdin", stdin=asked, ok=(0, 1)))
                level |= own - {f"{top}{path[2:]}/" for path in ignored}
        folders |= level
    return folders


def _ask_git(root: Path, folder: str, listing: Listing) -> list[str] | None:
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


def _nested(root: Path, folder: str, listing: Listing) -> list[str]:
    """The files of a submodule or of a repository inside the root."""
    try:
        pointer = read_bytes(root, folder + ".git")
    except (Skipped, FileNotFoundError):
        pointer = b""
    if re.search(rb"[/\\]worktrees[/\\][^/\\]+$", pointer) and folder.startswith(tuple(listing.repositories)):
        listing.skipped[folder] = "another work tree"
        listing.folders.discard(folder)
        return []
    paths = _ask_git(root, folder, listing)
    return _walk(root, folder, listing, ignoring=True) if paths is None else paths


def _walk(root: Path, top: str, listing: Listing, *, ignoring: bool) -> list[str]:
    paths: list[str] = []
    stack: list[tuple[str, list[_Rule]]] = [(top, [])]
    while stack:
        folder, rules = stack.pop()
        entries = _entries(root, folder, listing)
        names = {entry.name for entry in entries}
        if folder != top and ".git" in names and ignoring:
            paths.append(folder[:-1])
            continue
        if folder != top and ("pyvenv.cfg" in names or folder.split("/")[-2] in _INSTALLED):
            listing.skipped[folder] = "installed packages or a cache"
            continue
        listing.folders.add(folder)
        if ignoring and ".gitignore" in names:
            rules = [*_ignore_file(root, folder), *rules]
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + "/" * is_folder
            verdicts = (verdict for base, rule in rules if (verdict := rule(path[len(base) :])) is not None)
            if entry.name in _REPOSITORY_DATA or next(verdicts, False):
                continue
            if is_folder:
                stack.append((path, rules))
            else:
                paths.append(path)
        if len(paths) > MAX_FILES:
            raise DaypackError(f"{root} holds more than {MAX_FILES:,} files. Pass --root the folder of one project.")
    return paths


def _included(root: Path, pattern: str, listing: Listing) -> list[str]:
    """Walks only below the part of the pattern that has no wildcard."""
    pattern = pattern.lstrip("/")
    fixed = re.split(r"[*?\[]", pattern)[0]
    if fixed == pattern and (root / fixed).is_dir():
        fixed = fixed.rstrip("/") + "/"
    top = fixed[: fixed.rfind("/") + 1]
    if not _enter(root, top, listing):
        return []
    return list(filter(matcher([pattern]), _walk(root, top, listing, ignoring=False)))


def _enter(root: Path, folder: str, listing: Listing) -> bool:
    """Record a folder and its parents, unless one of them is a link, is missing or is none of the tree's."""
    if folder in listing.folders:
        return True
    parts = folder.split("/")[:-1]
    for depth in range(1, len(parts) + 1):
        path = "/".join(parts[:depth])
        if path + "/" not in listing.folders:
            full = os.path.join(root, path)
            if parts[depth - 1] in _NO_FOLDERS or os.path.islink(full) or not os.path.isdir(full):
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


def _ignore_file(root: Path, folder: str) -> list[_Rule]:
    try:
        lines = (decode(read_bytes(root, folder + ".gitignore")) or "").split("\n")
    except (Skipped, FileNotFoundError):
        return []
    # git holds a pattern against one entry, while pathspec also matches all below it. So patterns and paths both get
    # a last part that ties them at their ends, and that tells a folder from a file.
    patterns: list[str] = []
    for line in lines:
        if parts := _PATTERN.fullmatch(line.rstrip(" ") + " " * line.rstrip(" ").endswith("\\")):
            sign, body, slash = parts.groups()
            body = (body if "/" in body else "**/" + body) + "/*" * body.endswith("/**")
            patterns.append(f"{sign}{body}/\1{'d' if slash else '?'}")
    match = matcher(patterns)
    return [(folder, lambda path: match(path + ("\1d" if path.endswith("/") else "/\1f")))]


def matcher(patterns: Iterable[str]) -> Callable[[str], bool | None]:
    """The verdict of gitignore patterns on a path: matched, matched by a `!` pattern, or None."""
    import pathspec

    def valid(pattern: str) -> bool:  # git passes over a malformed pattern
        try:
            pathspec.GitIgnoreSpec.from_lines([pattern])
        except (ValueError, re.error):
            return False
        return True

    spec = pathspec.GitIgnoreSpec.from_lines(filter(valid, patterns))
    return lambda path: spec.check_file(path).include
