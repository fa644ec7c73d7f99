"""Run the chosen measures for each tree and tool, one at a time, and report daypack's ratio to each of the others.

Invariant: the given trees are only read. Every tool starts from a fresh copy and an empty home.
"""

import importlib.util
import json
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import click

from ...indexer.errors import DaypackError
from ...indexer.git import locate as locate_repository
from .. import parsing
from ..adapters import ADAPTERS
from ..checkouts import Snapshot, checkout, copy_tree, remove, resolve, write_git
from ..options import FOLDER, tool_option, work_option
from ..peers import DAYPACK, PEERS, environment
from ..stats import table

if not importlib.util.find_spec("psutil"):
    raise DaypackError("`bench speed` needs psutil. Install daypack with its `bench` extra.")

from .measures import BARE, COLD_INDEX, MEASURES, OF_DAYPACK_ALONE, SOURCE, Trial, pick_functions
from .processes import measure
from .searches import grep
from .starts import IN_TURNS, Samples, medians

SCALE = 10
_TOOLS = {"daypack": DAYPACK, **PEERS}
_COMPARED = {**IN_TURNS, "grep": grep}  # these measures take all the tools at once
_ALL_MEASURES = [*MEASURES, *_COMPARED]


@dataclass
class Result:
    tree: str
    figures: dict[str, dict[str, float]] = field(default_factory=dict[str, dict[str, float]])
    """The figures are keyed by measure, and then by tool."""
    notes: list[str] = field(default_factory=list[str])

    def add(self, figures: Samples) -> None:
        for label, column, value in figures:
            self.figures.setdefault(label, {})[column] = value


@click.command()
@click.argument("trees", type=FOLDER, nargs=-1)
@tool_option(_TOOLS, "daypack", "codegraph")
@click.option(
    "--measure",
    "measures",
    type=click.Choice(_ALL_MEASURES),
    multiple=True,
    default=_ALL_MEASURES,
    help="A measure to take; may be repeated. Default: all. The index is always measured.",
)
@click.option("--scale", type=FOLDER, help="Also compare daypack on this tree and on ten copies of it.")
@work_option
def speed(trees: Sequence[Path], tools: Sequence[str], measures: Sequence[str], scale: Path | None, work: Path) -> None:
    """Time indexing, calls and freshness on copies of the TREES."""
    if not trees and not scale:
        raise click.UsageError("Give at least one tree.")
    if inside := next((tree for tree in (*trees, scale) if tree and work.is_relative_to(tree)), None):
        raise DaypackError(f"The work folder is inside {inside}, which is copied. Pass --work a folder outside it.")
    records = work / "records" / "speed.jsonl"
    records.parent.mkdir(parents=True, exist_ok=True)
    versions = {tool: ADAPTERS[tool].version(work) for tool in (tools if trees else ["daypack"])}
    machine = f"{platform.system()} on {platform.machine()}, {_cores()} cores, Python {platform.python_version()}"
    click.echo(f"{machine}. {', '.join(f'{tool} {version}' for tool, version in versions.items())}.")
    jobs = [(tree, False) for tree in trees]
    if scale:
        jobs.append((scale, True))
    for tree, scaled in jobs:
        scratch = Path(tempfile.mkdtemp(prefix="speed-", dir=work))
        try:
            result = _compare_sizes(tree, scratch) if scaled else _compare_tools(tree, tools, measures, scratch)
        finally:
            remove(scratch)
        click.echo("\n" + render(result))
        about = {"v": 1, "time": datetime.now(UTC).isoformat(), "machine": machine, "versions": versions}
        with records.open("a", encoding="ascii") as out:
            out.write(json.dumps(about | asdict(result)) + "\n")


def render(result: Result) -> str:
    """Return a table of every column's figures, and of the first column's as a ratio to each of the others."""
    columns = list(dict.fromkeys(tool for row in result.figures.values() for tool in row)) or ["daypack"]
    first, *others = columns
    rows: list[list[str]] = []
    for label, row in result.figures.items():
        figures = [_format_figure(row[tool]) if tool in row else "" for tool in columns]
        ratios = [f"{row[first] / row[tool]:.2f} ×" if first in row and row.get(tool) else "" for tool in others]
        rows.append([label, *figures, *ratios])
    header = [result.tree, *columns, *(f"{first} ÷ {tool}" for tool in others)]
    text = table(header, rows)
    if result.notes:
        text += "\n\n" + "\n".join(f"- {note}" for note in result.notes)
    return text


def _format_figure(value: float) -> str:
    is_small_fraction = value % 1 != 0 and value < 100
    return f"{value:,.2f}" if is_small_fraction else f"{value:,.0f}"


def _compare_tools(tree: Path, tools: Sequence[str], measures: Collection[str], scratch: Path) -> Result:
    result = Result(tree.name)
    original = _original(tree, scratch)
    functions = pick_functions(original)
    trials: dict[str, Trial] = {}
    for tool in sorted(set(tools), key=[*_TOOLS].index):
        # At the same depth as the original, because the path to its history is relative.
        root = shutil.copytree(original, scratch / "checkouts" / tool / "first", symlinks=True)
        write_git(root, "update-index", "-q", "--refresh", check=False)
        trials[tool] = Trial(_TOOLS[tool], root, scratch / tool, functions)
    _take_all(trials, measures, result)
    _take_bare_parse(original, scratch, result)
    if source := result.figures.get(SOURCE):  # a peer answers once its whole index is there
        source.update({tool: seconds for tool, seconds in result.figures[COLD_INDEX].items() if tool in PEERS})
    if second := result.figures.get("second worktree, s"):
        result.figures["second worktree ÷ cold index"] = {
            "daypack": second["daypack"] / result.figures[COLD_INDEX]["daypack"]
        }
    return result


def _compare_sizes(tree: Path, scratch: Path) -> Result:
    """Measure daypack on the tree and on `SCALE` copies of it."""
    result = Result(tree.name)
    small = copy_tree(tree, scratch / "one")
    for number in range(SCALE):
        shutil.copytree(
            small, scratch / "copies" / f"copy{number}", symlinks=True, ignore=shutil.ignore_patterns(".git")
        )
    large = copy_tree(scratch / "copies", scratch / "ten")
    roots = {f"{SCALE} copies": large, "1 copy": small}
    # Both columns are asked about the same functions, because what a call costs depends much on the function.
    functions = pick_functions(small)
    in_first_copy = [function._replace(path=f"copy0/{function.path}") for function in functions]
    trials = {
        column: Trial(DAYPACK, root, scratch / column, functions if root == small else in_first_copy)
        for column, root in roots.items()
    }
    _take_all(trials, ["calls", "save"], result)
    return result


def _take_all(trials: Mapping[str, Trial], measures: Collection[str], result: Result) -> None:
    """Take the index and then each chosen measure for all trials, so that the figures of a row are close in time."""
    indexed = {column: trial for column, trial in trials.items() if _take(trial, "index", result, column)}
    for name, compare in _COMPARED.items():
        if name in measures and indexed:
            click.echo(f"{result.tree}: {name}", err=True)
            with next(iter(indexed.values())).noting_failure(name):
                result.add(medians(compare(indexed)))
    for name, take in MEASURES.items():
        for column, trial in indexed.items():
            if name in measures and name != "index" and (trial.tool is DAYPACK or take not in OF_DAYPACK_ALONE):
                _take(trial, name, result, column)
    result.notes += [f"{column}: {note}" for column, trial in trials.items() for note in dict.fromkeys(trial.notes)]


def _take(trial: Trial, name: str, result: Result, column: str) -> bool:
    """Take one measure of one trial into a column of the result, and return whether that worked."""
    click.echo(f"{result.tree}: {column}: {name}", err=True)
    with trial.noting_failure(name):
        result.add((label, column, value) for label, value in MEASURES[name](trial))
        return True
    return False


def _take_bare_parse(root: Path, scratch: Path, result: Result) -> None:
    """Measure a parse that keeps nothing, with as many workers as daypack starts."""
    parse = [sys.executable, "-P", "-m", parsing.__name__, str(min(_cores(), 8))]
    measured = measure([parse], root, environment(scratch))
    result.figures.setdefault(COLD_INDEX, {})[BARE] = measured.wall_seconds
    result.figures.setdefault("cold index, CPU s", {})[BARE] = measured.cpu_seconds


def _original(tree: Path, scratch: Path) -> Path:
    """Copy the tree. The top of a repository is taken at `HEAD` with its history; any other folder gets one commit."""
    top, _ = locate_repository(tree) or (None, None)
    if top == tree:
        return checkout(Snapshot(tree, resolve(tree, "HEAD")), scratch, "original")
    return copy_tree(tree, scratch / "checkouts" / "original" / tree.name)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
