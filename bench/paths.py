"""Tell source from tests, and find the files that a reply names. Shares no rule with the tools being judged."""

import re
from collections.abc import Set
from pathlib import PurePosixPath

_SOURCE = re.compile(
    r"\.(py|pyi|[cm]?[jt]sx?|go|rs|java|kts?|scala|cs|c|cc|cpp|cxx|h|hh|hpp|php|rb|swift|lua|dart|exs?|zig|vue|svelte)$"
)
_TEST = re.compile(
    r"(^|/)(tests?|testing|testdata|__tests__|spec|e2e|[\w.]+[-_.][Tt]ests?|Tests)/"
    r"|(^|/)(test_[^/]*|conftest\.py|tests?\.\w+)$|[._-](tests?|test-d|spec)\.\w+$|[a-z]Tests?\.\w+$"
)
_DOCS_OR_EXAMPLES = re.compile(r"(^|/)(docs?|examples?|samples?|bench|benches|benchmarks?|website|playground)/")
_WORD = re.compile(r"[\w.@+/-]+")


def has_code_extension(path: str) -> bool:
    return bool(_SOURCE.search(path))


def is_test(path: str) -> bool:
    return has_code_extension(path) and bool(_TEST.search(path))


def is_source(path: str) -> bool:
    """Say whether the path is code that is no test, example, benchmark or documentation."""
    return has_code_extension(path) and not _TEST.search(path) and not _DOCS_OR_EXAMPLES.search(path)


def named_files(text: str, paths: Set[str]) -> list[str]:
    """Return the `paths` that stand whole in the text, in the order of their first mention."""
    first_mention: dict[str, int] = {}
    for match in _WORD.finditer(text):
        if (word := match.group().rstrip(".").removeprefix("./")) in paths:
            first_mention.setdefault(word, match.start())
    for path in paths:
        if not _WORD.fullmatch(path) and path in text:  # one with spaces or brackets
            first_mention[path] = text.index(path)
    return sorted(first_mention, key=lambda path: (first_mention[path], path))


def similar_paths(changed: str, paths: Set[str]) -> list[str]:
    """Return the other code files, most similar first. Words shared by the names count twice as much as folders."""
    changed_words, changed_folders = _words_and_folders(changed)

    def similarity(path: str) -> float:
        words, folders = _words_and_folders(path)
        return 2 * _overlap(changed_words, words) + _overlap(changed_folders, folders)

    others = [path for path in paths if has_code_extension(path) and path != changed]
    return sorted(others, key=lambda path: (-similarity(path), path))


def _words_and_folders(path: str) -> tuple[set[str], set[str]]:
    file = PurePosixPath(path)
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+", file.stem)}
    return words - {"test", "tests", "spec"}, set(file.parent.parts)


def _overlap(first: set[str], second: set[str]) -> float:
    """Return the share of all members that both sets have. Two empty sets are alike."""
    either = first | second
    return len(first & second) / len(either) if either else 1
