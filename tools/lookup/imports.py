"""Recognise import lines by their look, alike in every language. They are seldom worth their tokens."""

import re
from collections.abc import Sequence

_IMPORT = re.compile(
    r"""\s*(import[\s("'{]|from \S+ import |\} from ["']|(pub )?use [\w:\\]+[^(]*[;{]$|using [\w.]+;|#include )"""
)
_CONTINUATION = re.compile(r"\s*$|[ \t]+[^=(]*$|[)}]")
_FEW_LINES = 8


def is_import(line: str) -> bool:
    return _IMPORT.match(line) is not None


def import_block(lines: Sequence[str]) -> range:
    """Return the numbers of the lines of a file's first run of imports, or none if that run is short."""
    first = next((number for number, line in enumerate(lines[:100], 1) if is_import(line) and line[0] > " "), None)
    if first is None:
        return range(0)
    end = first
    while end <= len(lines) and (is_import(lines[end - 1]) or _CONTINUATION.match(lines[end - 1])):
        end += 1
    return range(first, end) if end - first > _FEW_LINES else range(0)
