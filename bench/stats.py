"""Intervals, percentiles and Markdown tables for the reports. The same values always give the same figures."""

import math
import random
import statistics
from collections.abc import Iterable, Sequence

_Z_95 = 1.96
_RESAMPLES = 1000


def percentile(values: Sequence[float], percent: float) -> float:
    """By nearest rank, so the result is a value that was measured."""
    return sorted(values)[max(math.ceil(len(values) * percent / 100) - 1, 0)]


def interval(values: Sequence[float]) -> tuple[float, float]:
    """The 95% interval of the mean: Wilson's for hits and misses, else a bootstrap."""
    count = len(values)
    if set(values) <= {0, 1}:
        hits, square = sum(values), _Z_95**2
        middle = (hits + square / 2) / (count + square)
        reach = _Z_95 * math.sqrt(hits * (count - hits) / count + square / 4) / (count + square)
        return max(middle - reach, 0), min(middle + reach, 1)
    draw, ordered = random.Random(0), sorted(values)
    means = [statistics.fmean(draw.choices(ordered, k=count)) for _ in range(_RESAMPLES)]
    return percentile(means, 2.5), percentile(means, 97.5)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Markdown, padded so that it also reads in a terminal."""
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)
