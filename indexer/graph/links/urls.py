"""Compare the URL of a request, of which parts may be unknown, with the pattern of a route.

They are compared from the end, because a client often adds a base and a proxy often takes one away.
Invariant: a part of a request that cannot be read matches only a parameter, never a word of the route.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...frameworks.terms import HOLE

# `:id`, `:id{\d+}`, `{id}`, `{id:\d+}`, `<int:id>`, `*`, `*rest` and `{*rest}`
PARAMETER = r":\w++(?:\{[^/]*\}|\([^/]*\))?[?*+]?|\{(?:[^{}]|\{[^{}]*+\})*+\}|<[^<>]*+>|\*++\w*+"
_ANY = HOLE  # a segment that is one parameter
_NUMBER, _OPTIONAL, _REST = "\1", "\2", "\3"
_PARAMETERS = (_ANY, _NUMBER, _OPTIONAL, _REST)
_MOST_SEGMENTS = 24
_ORIGIN = re.compile(r"(?:\w+:)?//([^/]*)")
_OWN_HOST = re.compile(rf"(localhost|127\.0\.0\.1|0\.0\.0\.0|[\w-]+|.*{HOLE}|[\w.]+\.(test|local|localhost))(:.*)?")
_BASE_SEGMENT = re.compile(rf"api|rest|v[\d.{HOLE}]+|backend")


class Pattern(NamedTuple):
    """This is the path of a route or of a request, in segments."""

    segments: tuple[str, ...]
    is_open: bool  # something unknown stands before it

    @property
    def words(self) -> list[str]:
        """The segments that are spelt out."""
        return [segment for segment in self.segments if segment not in _PARAMETERS and HOLE not in segment]


class Fit(NamedTuple):
    """This says how well a request matches a route. The greater of two is the better."""

    is_likely: bool  # what is left over on either side is no more than a base, and no catch-all was needed
    words: int  # segments that both spell out
    is_whole: bool  # nothing is left over
    closeness: int  # less for each segment that is left over, and for each word that a parameter takes
    is_shorter: bool = False  # the route lacks the start of the request, which a proxy would have to take away


def route_pattern(url: str) -> Pattern:
    """Return the segments of a route's URL, in the notation of any framework."""
    segments = _split(re.sub(PARAMETER, _parameter_sign, url.replace("{$}", "").replace("?/", "/?")))
    is_open = len(segments) > 1 and segments[0] == _REST
    segments = [re.sub("[\1\2\3]", HOLE, part) if len(part) > 1 else part for part in segments]
    return Pattern(tuple(segments[1:] if is_open else segments), is_open)


def _parameter_sign(found: re.Match[str]) -> str:
    parameter = found[0]
    if re.search(r"^\{?\*|^:\w+[*+]$|<path:|:path\}|\.\.\.\}|:\.[*+]\}", parameter):
        return _REST
    if parameter.rstrip("}").endswith("?"):
        return _OPTIONAL
    return _NUMBER if re.search(r"<int:|:int\}|[:({](\\+d|\[0-9\])\+", parameter) else _ANY


def request_pattern(url: str) -> Pattern | None:
    """Return the segments of a request's URL, or None if it goes to another host or has no readable path."""
    url = re.sub(r"\$?\{[^{}]*\}|(?<=/):\w+", HOLE, url).replace("/?/", "?/").replace("?/", "/\4")
    path = re.split("[?#]", url)[0].replace("\4", "?")
    if origin := _ORIGIN.match(path):
        if not _OWN_HOST.fullmatch(origin[1]):
            return None
        path = path[origin.end() :] or "/"
    is_open = path.startswith(HOLE)
    segments = _split(re.sub(f"{HOLE}+", HOLE, path).lstrip(HOLE))
    if segments and re.fullmatch(rf"[\w-]*[^\W_]{HOLE}", segments[-1]):  # what is added at the end is a query
        segments[-1] = segments[-1][:-1]
    pattern = Pattern(tuple(segments), is_open)
    return pattern if len(segments) <= _MOST_SEGMENTS and (pattern.words or url == "/") else None


def _split(path: str) -> list[str]:
    return [segment for segment in path.lower().split("/") if segment]


def fit(request: Pattern, route: Pattern) -> Fit | None:
    """Return how well a request matches a route, or None if it does not."""
    fits = (_aligned(request, route, segments) for segments in _expansions(route.segments, len(request.segments)))
    best = max((found for found in fits if found), default=None)
    if best and _REST in route.segments:
        return best._replace(is_likely=best.is_likely and best.words > 1, closeness=best.closeness - 1)
    return best


def _expansions(segments: tuple[str, ...], length: int) -> Iterator[tuple[str, ...]]:
    """Yield a route's segments with each possible length of its catch-all, or with and without its optional ends."""
    if _REST in segments:
        position = segments.index(_REST)
        for count in range(length + 1):
            yield (*segments[:position], *[_ANY] * count, *segments[position + 1 :])
        return
    yield segments
    while segments and segments[-1] == _OPTIONAL:
        segments = segments[:-1]
        yield segments


def _aligned(request: Pattern, route: Pattern, segments: Sequence[str]) -> Fit | None:
    shared = min(len(request.segments), len(segments))
    asked, served = request.segments[len(request.segments) - shared :], segments[len(segments) - shared :]
    if not all(map(_serves, served, asked)):
        return None
    pairs = list(zip(asked, served, strict=True))
    same = [own for own, other in pairs if own == other and own != _ANY]
    words = len(same)
    taken = len([own for own, other in pairs if other in _PARAMETERS and HOLE not in own])
    extra, missing = request.segments[: len(request.segments) - shared], segments[: len(segments) - shared]
    if not extra and not missing:
        is_distinct = any(not _BASE_SEGMENT.fullmatch(word) for word in same)
        return (
            Fit(is_distinct or words == shared, words, is_whole=True, closeness=-taken) if words or not shared else None
        )
    # Where one begins inside the other, it must begin with a word of both.
    if not words or (missing and not request.is_open and (asked[0] != served[0] or _ANY in missing)):
        return None
    is_base = all(_BASE_SEGMENT.fullmatch(segment) for segment in (*extra, *missing))
    if extra and not is_base and not route.is_open and words < 2:
        return None
    is_likely = (is_base and asked[0] == served[0]) or (words > 1 and (bool(missing) or route.is_open))
    closeness = -taken - len(extra) - len(missing)
    return Fit(is_likely, words, is_whole=False, closeness=closeness, is_shorter=bool(extra) and not route.is_open)


def _serves(served: str, asked: str) -> bool:
    if served == _NUMBER:
        return HOLE in asked or asked.isdigit()
    if served in _PARAMETERS:
        return not asked.startswith("?")
    if HOLE in served:
        start, *middle, end = served.split(HOLE)
        has_middle = HOLE in asked or all(piece in asked for piece in middle)
        return asked.startswith(start) and asked.endswith(end) and has_middle
    return asked in (served, f"{served}.json")
