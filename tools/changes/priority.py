"""Choose which files and definitions of a large change are looked into, and put them in order.

Invariant: what is left out is returned or counted, so that the reply can say so.
"""

from collections.abc import Sequence

from ...indexer.text.roles import role_of
from ...indexer.text.words import terms
from ..impact.uses import is_test
from ..request import Request
from .importance import Sort, sort_of
from .model import Change, ChangedFile, Comparison, Pair
from .symbols import VERSION_ONLY, read_files

MOST_FILES = 200  # are looked into by one call; the rest are only named
MOST_SYMBOLS = 60  # have their dependants and tests looked up
_ROLE_ORDER = ("source", "test", "example", "docs", "generated", "vendored")
_LONGEST_QUERY = 10_000  # characters
_MOST_MATCHED_LINES = 500  # of one file, compared with the query


def read_by_priority(request: Request, sides: Comparison, query: str = "") -> tuple[list[ChangedFile], list[Pair]]:
    """Returns the files that were looked into, the most important first, and those within `path` that were not."""
    query_terms = set(terms(query[:_LONGEST_QUERY]))

    def matches(*texts: str) -> int:
        return len(query_terms.intersection(terms(" ".join(texts)))) if query_terms else 0

    def pair_order(pair: Pair) -> tuple[bool, int, int]:
        return not request.covers(pair.path), -matches(pair.path), _ROLE_ORDER.index(role_of(pair.path))

    def file_order(file: ChangedFile) -> tuple[object, ...]:
        names = [change.symbol.qualified for change in file.real_changes if change.symbol.kind != "file"]
        lines = [line.text for line in file.lines("+") + file.lines("-")]
        relevance = 2 * matches(file.path, *names) + matches(*lines[:_MOST_MATCHED_LINES])
        has_nothing_to_read = not file.changes or file.minor == VERSION_ONLY
        alters_interface = any(change.alters_interface for change in file.real_changes)
        return (
            not file.conflict,
            bool(file.minor),
            has_nothing_to_read,
            -relevance,
            min(map(sort_of, file.real_changes), default=Sort.OTHER),
            pair_order(file.pair),
            not alters_interface,
            -len(lines),
        )

    pairs = sorted(sides.pairs, key=pair_order)
    files = sorted(read_files(request, sides, pairs[:MOST_FILES]), key=file_order)
    for file in files:
        file.changes.sort(key=lambda change: (-matches(change.symbol.qualified), change.rank, change.symbol.start))
    unread = [pair for pair in pairs[len(files) :] if request.covers(pair.path)]
    return files, unread


def main_changes(files: Sequence[ChangedFile]) -> list[ChangedFile]:
    """Returns the files with only their most important changes, as many as can be followed up."""
    files = [file for file in files if not file.minor]
    # A changelog changes with everything, so beside code it leads nowhere.
    files = [file for file in files if role_of(file.path) != "docs"] or files
    changes = [(position, change) for file in files for position, change in enumerate(file.real_changes)]
    changes.sort(key=_follow_up_order)
    kept = {change.symbol for _, change in changes[:MOST_SYMBOLS]}
    return [ChangedFile(file.pair, [change for change in file.real_changes if change.symbol in kept]) for file in files]


def _follow_up_order(entry: tuple[int, Change]) -> tuple[bool, bool, int]:
    """Puts tests and additions last. Otherwise every file's first change comes before any file's second."""
    position_in_file, change = entry
    return is_test(change.symbol), change.what == "added", position_in_file


def count_not_followed_up(files: Sequence[ChangedFile]) -> int:
    """Counts the changed definitions outside tests for which `main_changes` has no room."""
    changes = [change for file in files if not file.minor for change in file.real_changes]
    outside_tests = [change for change in changes if not is_test(change.symbol)]
    return max(0, len(outside_tests) - MOST_SYMBOLS)
