"""The signals that need no graph: shared commits, similar file names and shared identifiers.

Invariant: each function only adds signals. The search that calls it weighs them.
"""

import functools
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from ...indexer.revisions.history import Commit
from ...indexer.text.words import terms
from .leads import Leads, Signal, short_name

_HALF_LIFE = 400  # commits
_SMALL_COMMIT = 6  # files; a larger commit weighs less in proportion
_EXTRA_COMMITS = 0.5  # added to each file's count, so that one in one is no certainty
_NOTABLE_ONE_IN = 12  # commits

_LEAST_NAME_STRENGTH = 0.1
_NAMED_BY_FOLDER = frozenset({"index", "mod", "__init__", "lib", "main", "tests", "test"})
_GENERIC_FOLDERS = frozenset({"src", "main", "lib", "test", "tests", "testing"})
_TEST_WORDS = frozenset(terms("test spec"))
_PART_OF_NAME = re.compile(r"[A-Z]*[^\W_A-Z]+|[A-Z]+")

_MOST_FILES_OF_RARE_WORD = 12


def add_shared_history(leads: Leads, commits: Sequence[Commit], paths: Collection[str]) -> None:
    """Adds the files that changed with one of `paths`, by the share of its commits that they are in."""
    for path, own_commits in _weighted_commits(commits, paths).items():
        shared_weights: defaultdict[str, list[float]] = defaultdict(list)
        for weight, commit in own_commits:
            for other in commit.paths:
                if other != path:
                    shared_weights[other].append(weight)
        total_weight = _EXTRA_COMMITS + sum(weight for weight, _ in own_commits)
        for other, weights in shared_weights.items():
            reason = ""
            if len(weights) > max(1, len(own_commits) / _NOTABLE_ONE_IN):
                reason = f"changed with {short_name(path, paths)} in {len(weights)} of {len(own_commits)} commits"
            leads.add(other, "history", Signal(math.sqrt(sum(weights) / total_weight), reason))


def _weighted_commits(commits: Sequence[Commit], paths: Collection[str]) -> dict[str, list[tuple[float, Commit]]]:
    """Returns the commits of each path with their weights. Recent and small commits weigh most."""
    by_path: defaultdict[str, list[tuple[float, Commit]]] = defaultdict(list)
    for age, commit in enumerate(commits):
        for path in commit.paths:
            if path in paths:
                weight = 0.5 ** (age / _HALF_LIFE) / max(1, len(commit.paths) / _SMALL_COMMIT)
                by_path[path].append((weight, commit))
    return by_path


def add_similar_names(leads: Leads, signal_name: str, reasons: Mapping[str, str], candidates: Iterable[str]) -> None:
    """Adds the candidates that are named like a key of `reasons`. Among equals, those in like folders count more.

    The key's reason is given if both names have the same words, or if one is a part of the other in a like folder.
    """
    if not reasons:
        return
    candidates_by_word: defaultdict[str, list[str]] = defaultdict(list)
    for candidate in candidates:
        for word in _name_words(candidate):
            candidates_by_word[word].append(candidate)

    def weight(words: Iterable[str]) -> float:
        # A rare word says more. The words are sorted so that the sum is the same in every process.
        return sum((1 + len(candidates_by_word[word])) ** -0.5 for word in sorted(words))

    for path, reason in reasons.items():
        words, folders = _name_words(path), _folder_names(path)
        for other in {other for word in words for other in candidates_by_word[word]}:
            other_words = _name_words(other)
            name_likeness = weight(words & other_words) ** 2 / weight(words | other_words) / weight(other_words)
            folder_likeness = _overlap(folders, _folder_names(other))
            strength = name_likeness * (0.5 + folder_likeness / 2)
            if strength > _LEAST_NAME_STRENGTH:
                one_is_part = other_words < words or words < other_words
                is_worth_saying = other_words == words or (one_is_part and folder_likeness >= 0.5)
                leads.add(other, signal_name, Signal(strength, reason if is_worth_saying else ""))


@functools.lru_cache(maxsize=50_000)
def _name_words(path: str) -> set[str]:
    """Returns the stemmed words of a file's name. A file such as `index.ts` is named by its folder."""
    *folders, file_name = path.split("/")
    name, _, _ = file_name.partition(".")
    if name in _NAMED_BY_FOLDER:
        telling_folders = [folder for folder in folders if folder not in _NAMED_BY_FOLDER and folder != "src"]
        name = telling_folders[-1] if telling_folders else name
    return {word for part in _PART_OF_NAME.findall(name) for word in terms(part)[-1:]} - _TEST_WORDS


def _folder_names(path: str) -> set[str]:
    *folders, _ = path.split("/")
    return {folder.strip("_") for folder in folders} - _GENERIC_FOLDERS


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0


def add_shared_words(leads: Leads, words: Iterable[str]) -> None:
    """Adds the files that hold the rare identifiers among `words`."""
    snapshot = leads.snapshot
    held: dict[str, list[tuple[float, str]]] = {}
    for word in words:
        paths = snapshot.mentioning(word)
        if len(paths) > _MOST_FILES_OF_RARE_WORD:
            continue
        for path in filter(leads.accepts, paths):
            # A file that only has the word in another spelling becomes a lead too, with no strength.
            weighted_words = held.setdefault(path, [])
            if word in snapshot.text(path):
                weighted_words.append((1 / max(1, len(paths) - 1), word))
    for path, weighted_words in held.items():
        strength = min(1.0, math.sqrt(sum(weight for weight, _ in weighted_words) / 2))
        # A library's name is a weak hint, and no reason.
        own_words = [(weight, word) for weight, word in weighted_words if "_" in word or snapshot.defining(word)]
        _, rarest = max(own_words, default=(0.0, ""))
        leads.add(path, "words", Signal(strength, f"has {rarest}" if rarest else ""))
