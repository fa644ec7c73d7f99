"""Make the reports' intervals, percentiles and Markdown tables. The same values always give the same figures."""

import math
import random
import statistics
from collections.abc import Iterable, Sequence

_Z_95 = 1.96
_RESAMPLES = 1000


def percentile(values: Sequence[float], percent: float) -> float:
    """Return the percentile by nearest rank, so that the result is a value that was measured."""
    rank = max(math.ceil(len(values) * percent / 100), 1)
    return sorted(values)[rank - 1]


def interval(values: Sequence[float]) -> tuple[float, float]:
    """Return the 95% interval of the mean: Wilson's for hits and misses, and otherwise a bootstrap."""
    count = len(values)
    if set(values) <= {0, 1}:
        hits, z_squared = sum(values), _Z_95**2
        middle = (hits + z_squared / 2) / (count + z_squared)
        half_width = _Z_95 * math.sqrt(hits * (count - hits) / count + z_squared / 4) / (count + z_squared)
        return max(middle - half_width, 0), min(middle + half_width, 1)
    generator = random.Random(0)
    ordered = sorted(values)
    means = [statistics.fmean(generator.choices(ordered, k=count)) for _ in range(_RESAMPLES)]
    return percentile(means, 2.5), percentile(means, 97.5)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table, padded so that it also reads in a terminal."""
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    padded = [[cell.ljust(width) for cell, width in zip(row, widths, strict=True)] for row in cells]
    return "\n".join("| " + " | ".join(row) + " |" for row in padded)
