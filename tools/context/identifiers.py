"""Find the lines that hold a query's identifiers, in any case or separator style, and name those that do not exist."""

import re
from collections import Counter
from typing import NamedTuple

from ...indexer.storage.view import View
from ...indexer.text.words import terms
from ..lookup.imports import is_import
from ..lookup.kinds import PRODUCT_KINDS, kind_of
from ..lookup.names import near_names
from ..packing.quote import lines_of
from ..request import Request
from . import bm25
from .pointers import Line

_MOST_IDENTIFIERS = 10
_MOST_FILES = 60  # that are read for one identifier
_COMMON_WORD = 20_000  # postings; such a word is too slow to look up, and narrows nothing
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z\d]+|\d+")


class Identifier(NamedTuple):
    name: str
    lines: list[Line]  # in the product's code, templates and settings: each file's first, then each one's second, …
    exists: bool  # anywhere, also in a test or a document
    is_complete: bool  # every file that could hold it was read

    @property
    def pattern(self) -> str:
        return _pattern(self.name, ".?")


def find_identifiers(request: Request, names: list[str]) -> list[Identifier]:
    return [_find(request, name) for name in names[:_MOST_IDENTIFIERS] if _WORD.search(name)]


def describe_missing(view: View, identifiers: list[Identifier], where: str) -> str:
    """Return the line that names the identifiers that do not exist, each with its nearest definition."""
    missing = [each.name for each in identifiers if not each.exists and each.is_complete]
    defined = list(view.names()) if missing else []
    described = [f"{name} (nearest: {near})" if (near := _nearest(name, defined)) else name for name in missing]
    return f"not found{where}: {', '.join(described)}" if missing else ""


def _find(request: Request, name: str) -> Identifier:
    view = request.view
    spelling = re.compile(_pattern(name, "[_.-]?"), re.I)
    paths = [path for path in _files_with_words(view, name) if request.covers(path)]
    paths.sort(key=lambda path: kind_of(view, path) not in PRODUCT_KINDS)
    found: list[Line] = []
    exists = False
    for path in paths[:_MOST_FILES]:
        is_product = kind_of(view, path) in PRODUCT_KINDS
        if (is_product or not exists) and (spelling.search(path) or spelling.search(view.text(path))):
            exists = True
            lines = enumerate(lines_of(view, path), 1) if is_product else ()
            found += (Line(path, number) for number, line in lines if spelling.search(line) and not is_import(line))
    seen = Counter[str]()
    turn: dict[Line, int] = {}
    for line in found:
        seen[line.path] += 1
        turn[line] = seen[line.path]
    is_complete = len(paths) <= _MOST_FILES or (exists and kind_of(view, paths[_MOST_FILES]) not in PRODUCT_KINDS)
    return Identifier(name, sorted(found, key=lambda line: turn[line]), exists, is_complete)


def _files_with_words(view: View, name: str) -> list[str]:
    """Return the files that have the name as one word, then those in which one chunk has all its words."""
    words = terms(name)
    if not words:
        return list(view.mentioning(name))
    parts = sorted(words[:-1] or words, key=lambda word: view.frequency(word))
    rows = set(view.postings(parts[0])[0])
    for word in parts[1:]:
        if rows and view.frequency(word).occurrences < _COMMON_WORD:
            rows.intersection_update(view.postings(word)[0])
    groups = [{bm25.file_of(row) for row in each} for each in (view.postings(words[-1])[0], rows)]
    return list(
        dict.fromkeys(path for ids in groups for path in sorted(view.by_id[i].path for i in ids if i in view.by_id))
    )


def _pattern(name: str, separator: str) -> str:
    return separator.join(word.lower() for word in _WORD.findall(name))


def _nearest(name: str, defined: list[str]) -> str:
    """Return the name that shares most words with this one, or else one that is spelt nearly like it."""
    words = {word.lower() for word in _WORD.findall(name)}
    longest = max(words, key=lambda word: (len(word), word))

    def likeness(other: str) -> float:
        others = {word.lower() for word in _WORD.findall(other)}
        return len(words & others) / len(words | others)

    sharing = [other for other in defined if longest in other.lower() and other.isidentifier()]
    best = max(sharing, key=likeness, default="")
    return best if best and likeness(best) >= 0.5 else "".join(near_names(name, defined)[:1])
