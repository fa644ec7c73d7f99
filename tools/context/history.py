"""What recent commits say about candidate files: which were changed for a like reason, and which change together."""

import functools
import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from ...indexer.revisions.history import Commit
from ...indexer.text.words import terms


def like_subjects(commits: Sequence[Commit], weights: Mapping[str, float], paths: Collection[str]) -> dict[str, float]:
    """Score each file by the commit to it whose subject is most like the query. A commit to many files counts less."""
    postings = _subject_postings(tuple(commit.subject for commit in commits))
    likeness: dict[int, float] = defaultdict(float)
    for word, weight in weights.items():
        for number, share in postings.get(word, ()):
            likeness[number] += weight * share * math.log(1 + len(commits) / len(postings[word]))
    best: dict[str, float] = {}
    for number, score in likeness.items():
        changed = commits[number].paths
        for path in changed:
            if path in paths:
                best[path] = max(best.get(path, 0), score / len(changed) ** 0.25)
    return best


def changed_together(commits: Sequence[Commit], seeds: Mapping[str, float], paths: Collection[str]) -> dict[str, float]:
    """Score each file by the share of its commits that also changed one of the weighted seed files."""
    changes: dict[str, int] = defaultdict(int)
    together: dict[tuple[str, str], float] = defaultdict(float)
    for commit in commits:
        changed = [path for path in commit.paths if path in paths]
        for path in changed:
            changes[path] += 1
        for seed in (path for path in changed if path in seeds):
            for path in changed:
                together[seed, path] += 1 / math.sqrt(len(commit.paths))
    scores: dict[str, float] = defaultdict(float)
    for (seed, path), amount in together.items():
        if path != seed:
            scores[path] += seeds[seed] * amount / math.sqrt(changes[seed] * changes[path])
    return scores


@functools.lru_cache(maxsize=4)
def _subject_postings(subjects: tuple[str, ...]) -> dict[str, list[tuple[int, float]]]:
    """Return each term's commits, by number, with how much of the subject the term is."""
    postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for number, subject in enumerate(subjects):
        words = set(terms(subject))
        for word in words:
            postings[word].append((number, 1 / math.sqrt(1 + len(words) / 10)))
    return dict(postings)
