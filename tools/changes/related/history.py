"""Keep the history that says something: a file that changes with everything is tied to no change in particular.

Invariant: only paths are taken out of commits, so the count of a changed file's own commits stays true.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from ....indexer.languages import is_code, language_of
from ....indexer.revisions.history import Commit
from ....indexer.text.roles import role_of

_FEWEST_OTHER_COMMITS = 5
# How many times likelier a file must be to change with these files than with others. Less is asked of code, since a
# central module changes with many files because it really is tied to them.
_LEAST_LIFT, _LEAST_LIFT_OF_CODE = 2, 1.25
_CUSTOMARY_SHARE = 0.5  # a changelog that this many of the commits extend is worth a reminder


def telling_commits(commits: Sequence[Commit], paths: Collection[str]) -> Sequence[Commit]:
    """Returns the commits without the files that change about as often when none of `paths` does."""
    own = [commit for commit in commits if any(path in paths for path in commit.paths)]
    other_count = len(commits) - len(own)
    if not own or other_count < _FEWEST_OTHER_COMMITS:
        return commits
    overall = Counter(path for commit in commits for path in commit.paths)
    silent: set[str] = set()
    for path, count in Counter(path for commit in own for path in commit.paths).items():
        share, share_elsewhere = count / len(own), (overall[path] - count) / other_count
        is_customary = role_of(path) == "docs" and share >= _CUSTOMARY_SHARE
        least_lift = _LEAST_LIFT_OF_CODE if is_code(language_of(path, "")) else _LEAST_LIFT
        if share < least_lift * share_elsewhere and not is_customary:
            silent.add(path)
    return [commit._replace(paths=tuple(path for path in commit.paths if path not in silent)) for commit in commits]
