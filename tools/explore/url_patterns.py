"""Compare a URL with a route's pattern, in the notation of any supported framework.

Invariant: all the ways in which a pattern can match are followed at once, so no pattern takes long.
"""

import difflib
import re

from ...indexer.graph.links.urls import PARAMETER

LONGEST_URL = 300  # characters
_PARAMETER = re.compile(f"(/?(?:{PARAMETER}))")  # with the slash before it
_TAKES_MANY_SEGMENTS = re.compile(r"^/?\{?\*|^/?:\w+[*+]$|<path:|:path\}")
_TAKES_A_NUMBER = re.compile(r"<int:|:int\}|[:({](\\+d|\[0-9\])\+")
# The URL may itself be a pattern, copied from a list of routes.
_NUMBER_OR_PARAMETER = r"(\d+|[:{<][^/]*)"
_ANY_SEGMENT = "[^/]+"


def matches(pattern: str, url: str) -> bool:
    """Tells whether a route with this pattern serves the URL. A slash at the end of either makes no difference."""
    url = url.rstrip("/")
    positions = {0}  # in the URL, up to which the parts so far can match
    # Splitting gives fixed text and parameters in turn.
    for index, part in enumerate(_PARAMETER.split(pattern.rstrip("/"))):
        if index % 2 == 0:
            positions = {position + len(part) for position in positions if url.startswith(part, position)}
        else:
            positions = _positions_after_parameter(part, url, positions)
    return len(url) in positions


def _positions_after_parameter(parameter: str, url: str, starts: set[int]) -> set[int]:
    """Returns every position in the URL at which a parameter can end, if it begins at one of `starts`."""
    slash = "/" if parameter.startswith("/") else ""
    ends: set[int] = set()
    if _TAKES_MANY_SEGMENTS.search(parameter):
        for start in starts:
            if start == len(url) or url.startswith(slash, start):
                ends.update(range(start, len(url) + 1))
        return ends
    value = re.compile(slash + (_NUMBER_OR_PARAMETER if _TAKES_A_NUMBER.search(parameter) else _ANY_SEGMENT))
    for start in starts:
        if longest := value.match(url, start):
            ends.update(range(start + len(slash) + 1, longest.end() + 1))
    is_optional = parameter.endswith("?")
    return ends | starts if is_optional else ends


def fixed_length(pattern: str) -> int:
    """Counts the characters of a pattern that are not parameters."""
    return len(_PARAMETER.sub("", pattern).strip("/"))


def likeness(pattern: str, url: str) -> float:
    """Returns how alike a pattern and a URL are without their parameters and numbers, from 0 to 1."""
    fixed_pattern = _PARAMETER.sub("/", pattern[:LONGEST_URL])
    fixed_url = re.sub(r"/\d+", "/", url)
    return difflib.SequenceMatcher(None, fixed_pattern, fixed_url).ratio()
