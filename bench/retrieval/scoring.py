"""Score the text of a reply. Every function is pure, and none knows which tool wrote the text."""

import bisect
import math
from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass

from ...tools.packing.tokens import count_tokens
from ..paths import named_files

BUDGET = 2000
BUDGETS = (250, 500, 1000, 2000, 4000, 8000)
# Shorter lines, such as a closing brace, stand in every reply.
_SHORTEST_DISTINCTIVE_LINE = 12


@dataclass(frozen=True)
class Site:
    """A site is source that a reply should show: the lines that a fix changed, or one fact of a walkthrough."""

    path: str
    label: str
    lines: Sequence[str]


def edit_site(path: str, source: str, start: int, end: int) -> Site:
    """Return the site for a range of a file's lines, without the lines that are too short to recognise."""
    are_integers = type(start) is int and type(end) is int
    line_count = source.count("\n") + 1
    if not (are_integers and 1 <= start <= min(end, line_count)):
        raise ValueError(f"{[start, end]} is no range of lines in {path}")
    lines = [line.strip() for line in source.split("\n")[start - 1 : end]]
    return Site(path, f"{path}:{start}-{end}", [line for line in lines if len(line) >= _SHORTEST_DISTINCTIVE_LINE])


def unseen(text: str, sites: Sequence[Site]) -> list[Site]:
    """Return the sites whose file is not named, or that have less than half of their lines in the text."""
    named = named_files(text, {site.path for site in sites})

    def is_shown(site: Site) -> bool:
        shown_lines = [line for line in site.lines if line in text]
        return site.path in named and 2 * len(shown_lines) >= len(site.lines)

    return [site for site in sites if not is_shown(site)]


def cut(text: str, budget: int) -> str:
    """Return as many whole lines from the start of the text as fit the budget."""
    if count_tokens(text) <= budget:
        return text
    lines = text.split("\n")
    fit = bisect.bisect_right(range(len(lines)), budget, key=lambda last: count_tokens("\n".join(lines[: last + 1])))
    return "\n".join(lines[:fit])


def hit(files: Sequence[str], gold: Collection[str], rank: int) -> float:
    """Return 1 if one of the first `rank` files is in `gold`, and otherwise 0."""
    return float(any(file in gold for file in files[:rank]))


def ndcg(files: Sequence[str], gold: Set[str], depth: int = 10) -> float:
    """Return the normalised discounted cumulative gain of the first `depth` files."""
    gains = [1 / math.log2(rank + 2) for rank in range(depth)]
    achieved = sum(gain for gain, file in zip(gains, files, strict=False) if file in gold)
    best_possible = sum(gains[: len(gold)])
    return achieved / best_possible
