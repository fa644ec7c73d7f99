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
_TELLING_LENGTH = 12


@dataclass(frozen=True)
class Site:
    """Source that a reply should show: the lines that a fix changed, or one fact of a walkthrough."""

    path: str
    label: str
    lines: Sequence[str]


def edit_site(path: str, source: str, start: int, end: int) -> Site:
    if not (type(start) is type(end) is int and 1 <= start <= min(end, source.count("\n") + 1)):
        raise ValueError(f"{[start, end]} is no range of lines in {path}")
    lines = [line.strip() for line in source.split("\n")[start - 1 : end]]
    return Site(path, f"{path}:{start}-{end}", [line for line in lines if len(line) >= _TELLING_LENGTH])


def unseen(text: str, sites: Sequence[Site]) -> list[Site]:
    """The sites whose file is not named, or with less than half of their lines in the text."""
    named = named_files(text, {site.path for site in sites})
    return [s for s in sites if s.path not in named or 2 * sum(line in text for line in s.lines) < len(s.lines)]


def cut(text: str, budget: int) -> str:
    """As many whole lines as fit."""
    if count_tokens(text) <= budget:
        return text
    lines = text.split("\n")
    fit = bisect.bisect_right(range(len(lines)), budget, key=lambda last: count_tokens("\n".join(lines[: last + 1])))
    return "\n".join(lines[:fit])


def hit(files: Sequence[str], gold: Collection[str], rank: int) -> float:
    return float(any(file in gold for file in files[:rank]))


def ndcg(files: Sequence[str], gold: Set[str], depth: int = 10) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(depth)]
    return sum(gain for gain, file in zip(gains, files, strict=False) if file in gold) / sum(gains[: len(gold)])
