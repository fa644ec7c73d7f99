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
_ASIDE = re.compile(r"(^|/)(docs?|examples?|samples?|bench|benches|benchmarks?|website|playground)/")
_WORD = re.compile(r"[\w.@+/-]+")


def has_code_extension(path: str) -> bool:
    return bool(_SOURCE.search(path))


def is_test(path: str) -> bool:
    return has_code_extension(path) and bool(_TEST.search(path))


def is_source(path: str) -> bool:
    """Code that is no test, example, benchmark or documentation."""
    return has_code_extension(path) and not _TEST.search(path) and not _ASIDE.search(path)


def named_files(text: str, paths: Set[str]) -> list[str]:
    """The `paths` that stand whole in the text, in the order of their first mention."""
    places: dict[str, int] = {}
    for match in _WORD.finditer(text):
        if (word := match[0].rstrip(".").removeprefix("./")) in paths:
            places.setdefault(word, match.start())
    for path in paths:
        if not _WORD.fullmatch(path) and path in text:  # one with spaces or brackets
            places[path] = text.index(path)
    return sorted(places, key=lambda path: (places[path], path))


def similar_paths(changed: str, paths: Set[str]) -> list[str]:
    """The other code files, by the words that their names share with `changed`, then by shared folders."""

    def parts(path: str) -> tuple[set[str], set[str]]:
        file = PurePosixPath(path)
        words = {word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+", file.stem)}
        return words - {"test", "tests", "spec"}, set(file.parent.parts)

    def likeness(path: str) -> float:
        name, folders = (len(a & b) / len(a | b) if a | b else 1 for a, b in zip(own, parts(path), strict=True))
        return 2 * name + folders

    own = parts(changed)
    return sorted(
        (path for path in paths if has_code_extension(path) and path != changed), key=lambda p: (-likeness(p), p)
    )
