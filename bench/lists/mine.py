"""Find the commits that add one member to lists in several files.

Invariant: the rule reads only the commit's own diff, and shares no code with daypack's detector.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from pathlib import Path
from typing import NamedTuple

from ...indexer.git import git
from ..paths import is_test
from ..records import digest

_FEWEST_FILES, _MOST_FILES = 2, 15  # of a commit
_LONGEST_ENTRY = 4  # lines
_MOST_NEIGHBOURS = 30  # words
_WORD = re.compile(r"[^\W\d]\w{2,}")
_VALUE = re.compile(r"""(["']).*?\1|[\w.-]+""")
_IMPORT_OR_COMMENT = re.compile(r"\s*((import|from|use|using|require)\b|#|//|/?\*)")
_PART_OF_IMPORT = re.compile(r"(^|@@) (import|from|use) .*[({]$|^ \} from ", re.M)
_NOT_WRITTEN_AS_CODE = re.compile(r"\.(md|mdx|rst|txt|lock|sum|snap|po|svg)$|-lock\.|generated|\.gen\.")


class Task(NamedTuple):
    """A commit to review. The file `withheld` is left as it was before, and with none the commit is whole."""

    repo: str
    commit: str
    withheld: str = ""


class _Entry(NamedTuple):
    """Some lines that were added to a list."""

    path: str
    words: set[str]
    neighbours: set[str]  # the words that only the entries beside it have


def small_commits(clone: Path, depth: int) -> list[str]:
    """Return those of the latest commits that change a few files and are no merges, the newest first."""
    options = "--no-merges", "--min-parents=1", "--no-renames", "--name-only", "--format=%x00%H"
    log = git(clone, "log", f"--max-count={depth}", *options).decode(errors="replace")
    entries = (entry.split() for entry in log.split("\0")[1:])
    return [commit for commit, *paths in entries if _FEWEST_FILES <= len(paths) <= _MOST_FILES]


def list_task(repo: str, clone: Path, commit: str) -> Task | None:
    """Return a commit's task, if it adds the same new word beside the same two old ones in several files."""
    patch = git(clone, "diff-tree", "-p", "--no-renames", "--diff-filter=M", f"{commit}^", commit, ok=(0, 128))
    paths_by_words: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for entry in _entries(patch.decode(errors="replace")):
        for word in entry.words:
            for neighbours in combinations(sorted(entry.neighbours)[:_MOST_NEIGHBOURS], 2):
                paths_by_words[word, *neighbours].add(entry.path)
    shared = {words: paths for words, paths in paths_by_words.items() if len(paths) > 1}
    old_words = {
        path: _words(git(clone, "cat-file", "blob", f"{commit}^:{path}").decode(errors="replace"))
        for path in {path for paths in shared.values() for path in paths}
    }
    lists: set[str] = set()
    for (word, *_), paths in shared.items():
        gaining = {path for path in paths if word not in old_words[path]}
        if len(gaining) > 1:
            lists |= gaining
    if not lists:
        return None
    return Task(repo, commit, withheld=min(lists, key=lambda path: digest([commit, path])))


def _entries(patch: str) -> Iterator[_Entry]:
    for section in patch.split("\n+++ b/")[1:]:
        path, *hunks = section.partition("\ndiff --git ")[0].split("\n@@ ")
        if not is_test(path) and not _NOT_WRITTEN_AS_CODE.search(path):
            for hunk in hunks:
                yield from _entries_of_hunk(path, f"@@ {hunk}")


def _entries_of_hunk(path: str, hunk: str) -> Iterator[_Entry]:
    if _PART_OF_IMPORT.search(hunk):
        return
    runs = [list(run) for _, run in groupby(hunk.split("\n"), key=lambda line: line.startswith(("+", "-")))]
    for index in range(1, len(runs), 2):
        below = runs[index + 1] if index + 1 < len(runs) else []
        if entry := _entry(path, runs[index], [*runs[index - 1][-3:], *below[:3]]):
            yield entry


def _entry(path: str, changed: Sequence[str], context: Sequence[str]) -> _Entry | None:
    """Return the entry that a run of changed lines adds: a line shaped like one beside it, or a word within a line."""
    added = [line[1:] for line in changed if line.startswith("+") and line[1:].strip()]
    removed = [line[1:] for line in changed if line.startswith("-")]
    if not 0 < len(added) <= _LONGEST_ENTRY or len(removed) > 1 or any(map(_IMPORT_OR_COMMENT.match, added)):
        return None
    old_words, new_words = _words("".join(removed)), _words("\n".join(added))
    if not old_words < new_words:
        return None
    if removed and len(added) == 1:
        gains_separator = any(added[0].count(mark) > removed[0].count(mark) > 0 for mark in ",|")
        return _Entry(path, new_words - old_words, old_words) if gains_separator else None
    shapes = {_shape(line) for line in added if _WORD.search(line)}
    alike = [line for line in [*removed, *(line[1:] for line in context)] if _shape(line) in shapes]
    new_words -= old_words
    return _Entry(path, new_words, _words("\n".join(alike)) - new_words)


def _shape(line: str) -> str:
    return _VALUE.sub("x", line).rstrip(", \r")


def _words(text: str) -> set[str]:
    """Return the words of a text in a form that makes `maxSize` and `MAX_SIZE` equal."""
    return {word.replace("_", "").lower() for word in _WORD.findall(text)}
