"""Seek the lists that hold a new member's siblings, and judge whether each is meant to be kept in step.

Invariant: a list is called left behind only if history ties it to the changed file, its members are distinctive, or
it is a close copy of the changed list. Any other is only a hint for the related files.
"""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice
from statistics import median_high
from typing import NamedTuple

from ....indexer.revisions.history import Commit
from ....indexer.text.roles import role_of, says_generated
from ...request import Request
from ..model import ChangedFile, Comparison
from ..words import STYLE_SHEETS, is_migration, is_old_copy
from .additions import Addition, additions_to
from .entries import key_of, spellings_of
from .matches import ListedFile, Match

_MOST_ADDITIONS, _MOST_PER_FILE = 60, 15
_SIBLINGS_LOOKED_UP = 6
_MOST_FILES_READ = 14  # for one addition
_LEAST_SHARE, _LEAST_SHARE_WITHOUT_HISTORY = 0.7, 0.8  # of the siblings, that a list must hold
_LEAST_DENSITY = 0.6  # the share of the siblings among that list's members
_FEWEST_HELD = 3
# Where many lists lack a member, as translations do, nobody keeps them in step by hand.
_FEW_LISTS, _MOST_LISTS = 4, 10
_OFTEN, _NEARLY_ALWAYS = 1 / 3, 0.8  # shares of a file's commits
_SHORT_HISTORY = 3  # commits
_RARE, _VERY_RARE = 40, 6  # files in which a typical sibling stands
_LINES_AROUND = 2
# A close copy holds all the siblings of a short list, or many of a long one that few files have together.
_SHORT_COPY, _LONG_COPY = 4, 8  # members
_MOST_FILES_WITH_LONG_COPY = 20
_LEAST_DENSITY_OF_COPY = 0.5


class LeftBehind(NamedTuple):
    """A list that has the siblings of new members, and lacks those."""

    path: str
    start: int
    end: int
    siblings: list[str]
    lacking: list[str]
    share: float  # of the siblings that it holds
    is_in_step: bool  # there is reason to think that it should have followed


class _Candidate(NamedTuple):
    path: str
    file: ListedFile
    match: Match


def find_left_behind(
    request: Request, sides: Comparison, files: Sequence[ChangedFile], commits: Sequence[Commit]
) -> list[LeftBehind]:
    """Returns one list of each file that lacks what the changes in `files` added, the likeliest to matter first."""
    search = _Search(sides, commits)
    additions = (addition for file in files for addition in _additions(sides, file))
    found: list[LeftBehind] = []
    for addition in islice(additions, _MOST_ADDITIONS):
        if sides.new.check_deadline():
            lacking = search.lists_lacking(addition)
            found += (entry for entry in lacking if request.covers(entry.path) or request.covers(addition.path))
    by_path: dict[str, LeftBehind] = {}
    for entry in sorted(found, key=lambda entry: (not entry.is_in_step, -entry.share, entry.path)):
        first = by_path.setdefault(entry.path, entry._replace(lacking=[]))
        (member,) = entry.lacking
        is_same_list = entry.start <= first.end and first.start <= entry.end
        if is_same_list and key_of(member) not in map(key_of, first.lacking):
            first.lacking.append(member)
    return list(by_path.values())


def _additions(sides: Comparison, file: ChangedFile) -> list[Addition]:
    if file.minor or file.conflict or not file.pair.old or role_of(file.path) != "source" or not _has_lists(file.path):
        return []
    if not sides.new.check_deadline():
        return []
    added = {line.number for line in file.lines("+")}
    lines = sides.new.text(file.path).split("\n")
    return list(islice(additions_to(file.path, sides.old.text(file.pair.old), lines, added), _MOST_PER_FILE))


def _has_lists(path: str) -> bool:
    """Tells whether a file may hold lists that people keep up to date."""
    is_frozen = is_migration(path) or is_old_copy(path) or role_of(path) in ("generated", "vendored")
    return not is_frozen and not path.endswith(STYLE_SHEETS)


def _is_one_of_a_series(path: str, paths: Sequence[str]) -> bool:
    """Tells whether many of the paths have the folder or the name of `path`, as translations do."""
    folder, name = posixpath.split(path)
    alike = [other for other in paths if posixpath.dirname(other) == folder or posixpath.basename(other) == name]
    return len(alike) >= _FEW_LISTS


def _read(sides: Comparison, path: str) -> ListedFile:
    return ListedFile(sides.new.text(path))


def _files_spelling(sides: Comparison, word: str) -> set[str]:
    return {path for spelling in spellings_of(word) for path in sides.new.mentioning(spelling)}


def _count_commits(commits: Sequence[Commit], path: str) -> Counter[str]:
    """Counts, for every file, the commits that changed both it and `path`."""
    return Counter(other for commit in commits if path in commit.paths for other in commit.paths)


class _Search:
    """Seeks lists for one addition after another, and remembers what it has read."""

    def __init__(self, sides: Comparison, commits: Sequence[Commit]) -> None:
        self._new = sides.new
        # These refer to no method, since that would form a cycle, which only the garbage collector could free.
        self._file = cache(partial(_read, sides))
        self._files_with = cache(partial(_files_spelling, sides))
        self._changed_with = cache(partial(_count_commits, commits))

    def lists_lacking(self, addition: Addition) -> Iterator[LeftBehind]:
        """Yields the lists that have most of an addition's siblings, and not the addition."""
        candidates = [found for path in self._paths_to_read(addition) if (found := self._best_list(addition, path))]
        copies = [candidate for candidate in candidates if self._is_close_copy(addition, candidate, candidates)]
        siblings_by_key = {key_of(sibling): sibling for sibling in addition.siblings}
        for candidate in copies if len(candidates) > _MOST_LISTS else candidates:
            path, _, match = candidate
            held = [siblings_by_key[key] for key in match.lines]
            share = len(held) / len(addition.siblings)
            is_in_step = candidate in copies or self._is_in_step(addition, candidate, share, len(candidates))
            yield LeftBehind(path, match.start, match.end, held, [addition.word], share, is_in_step)

    def _paths_to_read(self, addition: Addition) -> list[str]:
        """Returns the files that have most of the nearest siblings, starting with those that lack the new member."""
        nearest = addition.siblings[:_SIBLINGS_LOOKED_UP]
        counts = Counter(path for sibling in nearest for path in self._files_with(sibling))
        paths = [path for path, count in counts.items() if count >= max(2, len(nearest) - 2) and _has_lists(path)]
        having, together = self._files_with(addition.word), self._changed_with(addition.path)
        paths.sort(key=lambda path: (path in having, -counts[path], -together[path], path))
        return paths[:_MOST_FILES_READ]

    def _best_list(self, addition: Addition, path: str) -> _Candidate | None:
        """Returns the file's fullest list of the siblings that lacks the new member, if it is full enough."""
        if says_generated(self._new.text(path)):
            return None
        file, key = self._file(path), key_of(addition.word)
        siblings = {key_of(sibling) for sibling in addition.siblings}
        # A file that knows the member may have chosen to leave it out of a list that is only a selection.
        is_known = bool(file.lines_with(key))
        if path == addition.path and not is_known:  # it is a part of a longer name, whose other parts matter here
            return None
        fewest = max(len(siblings), _FEWEST_HELD) if is_known else len(siblings) * _LEAST_SHARE
        for match in file.matches({key, *siblings}):
            around = file.lines[max(0, match.start - 1 - _LINES_AROUND) : match.end + _LINES_AROUND]
            if len(match.lines) >= fewest and key not in key_of("\n".join(around)):
                return _Candidate(path, file, match)
        return None

    def _is_close_copy(self, addition: Addition, candidate: _Candidate, candidates: Sequence[_Candidate]) -> bool:
        """Tells whether a list is so like the changed one that it needs no history to be tied to it."""
        path, file, match = candidate
        in_source = [other.path for other in candidates if role_of(other.path) == "source"]
        if addition.is_local or path not in in_source or file.lines_with(key_of(addition.word)):
            return False
        if _is_one_of_a_series(path, in_source) or len(match.lines) < _LEAST_DENSITY_OF_COPY * file.size_of(match):
            return False
        if len(match.lines) == len(addition.siblings) >= _SHORT_COPY and len(in_source) < _FEW_LISTS:
            return True
        held = [sibling for sibling in addition.siblings if key_of(sibling) in match.lines]
        if len(held) < _LONG_COPY:
            return False
        first, *others = (self._files_with(sibling) for sibling in held[:_SIBLINGS_LOOKED_UP])
        return len(first.intersection(*others)) <= _MOST_FILES_WITH_LONG_COPY

    def _is_in_step(self, addition: Addition, candidate: _Candidate, share: float, list_count: int) -> bool:
        if addition.is_local:
            return False
        path, file, match = candidate
        together = self._changed_with(addition.path)
        commit_count, shared_commits = together[addition.path], together[path]
        is_known = bool(file.lines_with(key_of(addition.word)))
        if len(match.lines) >= _FEWEST_HELD and shared_commits > 1 and not is_known:
            usual_share = _OFTEN if list_count <= _FEW_LISTS else _NEARLY_ALWAYS
            if shared_commits >= usual_share * commit_count:
                return True
        if list_count >= _FEW_LISTS or role_of(path) != "source" or share < _LEAST_SHARE_WITHOUT_HISTORY:
            return False
        spread = median_high(len(self._files_with(sibling)) for sibling in addition.siblings[:_SIBLINGS_LOOKED_UP])
        history_allows = shared_commits > 0 or commit_count < _SHORT_HISTORY
        is_well_attested = history_allows and len(match.lines) >= _FEWEST_HELD and not is_known
        is_dense = len(match.lines) >= _LEAST_DENSITY * file.size_of(match)
        return is_dense and spread <= (_RARE if is_well_attested else _VERY_RARE)
