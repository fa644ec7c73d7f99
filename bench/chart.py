"""Draw the share of the answer found against the tokens spent, a line for each tool."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..indexer.errors import DaypackError


def draw_curves(curves: Mapping[str, Sequence[tuple[float, float]]], title: str, measure: str, file: Path) -> None:
    """Draw each curve of (tokens, share) points into `file`, whose extension picks the format."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise DaypackError("The chart needs matplotlib. Install daypack with its `bench` extra.") from None
    figure: Any = Figure(figsize=(7, 4), layout="constrained")  # matplotlib's keyword arguments have no types
    axes = figure.subplots()
    for name, points in curves.items():
        axes.plot(*zip(*points, strict=True), marker="o", label=name)
    axes.set(title=title, xlabel="mean tokens in a reply", ylabel=measure, ylim=(-0.02, 1), xlim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    figure.savefig(file, dpi=110)
