"""Run the chosen measures for each tree and tool, one at a time, and report daypack's ratio to each of the others.

Invariant: the given trees are only read. Every tool starts from a fresh copy and an empty home.
"""

import importlib.util
import json
import os
import platform
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Collection, Sequence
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

from .measures import COLD_INDEX, HANDSHAKE, MEASURES, OF_DAYPACK_ALONE, REPEATS, Trial, pick_places
from .processes import measure, serve

BARE = "bare"
SCALE = 10
_TOOLS = {"daypack": DAYPACK, **PEERS}
_BARE_SERVER = "from mcp.server import MCPServer; MCPServer('bare').run()"


@dataclass
class Result:
    tree: str
    figures: dict[str, dict[str, float]] = field(default_factory=dict[str, dict[str, float]])
    """By measure, then by tool."""
    notes: list[str] = field(default_factory=list[str])


@click.command()
@click.argument("trees", type=FOLDER, nargs=-1)
@tool_option(_TOOLS, "daypack", "codegraph")
@click.option(
    "--measure",
    "measures",
    type=click.Choice([*MEASURES]),
    multiple=True,
    default=[*MEASURES],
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
    for tree, scaled in [*((tree, False) for tree in trees), *([(scale, True)] if scale else [])]:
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
    """Every column's figures, then the first column's as a ratio to each of the others."""
    first, *others = columns = [*dict.fromkeys(tool for row in result.figures.values() for tool in row)] or ["daypack"]
    rows = [
        [
            label,
            *(
                f"{row[tool]:,.{2 if row[tool] % 1 and row[tool] < 100 else 0}f}" if tool in row else ""
                for tool in columns
            ),
            *(f"{row[first] / row[tool]:.2f} ×" if first in row and row.get(tool) else "" for tool in others),
        ]
        for label, row in result.figures.items()
    ]
    header = [result.tree, *columns, *(f"{first} ÷ {tool}" for tool in others)]
    return "\n".join([table(header, rows), *([""] if result.notes else []), *(f"- {note}" for note in result.notes)])


def _compare_tools(tree: Path, tools: Sequence[str], measures: Collection[str], scratch: Path) -> Result:
    result, original = Result(tree.name), _original(tree, scratch)
    places = pick_places(original)
    for tool in sorted(set(tools), key=[*_TOOLS].index):
        # At the same depth as the original, because the path to its history is relative.
        root = shutil.copytree(original, scratch / "checkouts" / tool / "first", symlinks=True)
        write_git(root, "update-index", "-q", "--refresh", check=False)
        _take(Trial(_TOOLS[tool], root, scratch / tool, places), measures, result, tool)
    _take_floors(original, scratch, "start" in measures, result)
    if second := result.figures.get("second worktree, s"):
        result.figures["second worktree ÷ cold index"] = {
            "daypack": second["daypack"] / result.figures[COLD_INDEX]["daypack"]
        }
    return result


def _compare_sizes(tree: Path, scratch: Path) -> Result:
    result, small = Result(tree.name), copy_tree(tree, scratch / "one")
    for number in range(SCALE):
        shutil.copytree(
            small, scratch / "copies" / f"copy{number}", symlinks=True, ignore=shutil.ignore_patterns(".git")
        )
    large = copy_tree(scratch / "copies", scratch / "ten")
    for column, root in (f"{SCALE} copies", large), ("1 copy", small):
        _take(Trial(DAYPACK, root, scratch / column, pick_places(root)), ["calls"], result, column)
    return result


def _take(trial: Trial, measures: Collection[str], result: Result, column: str) -> None:
    for name, take in MEASURES.items():
        if (name in measures or name == "index") and (trial.tool is DAYPACK or take not in OF_DAYPACK_ALONE):
            click.echo(f"{result.tree}: {column}: {name}", err=True)
            try:
                for label, value in take(trial):
                    result.figures.setdefault(label, {})[column] = value
            except DaypackError as error:
                trial.notes.append(f"{name} failed: {' '.join(str(error).split())}")
                if name == "index":
                    break
    result.notes += [f"{column}: {note}" for note in trial.notes]


def _take_floors(root: Path, scratch: Path, with_server: bool, result: Result) -> None:
    """A parse that keeps nothing, with as many workers as daypack starts, and a server that has no tools."""
    parse = [sys.executable, "-P", "-m", parsing.__name__, str(min(_cores(), 8))]
    wall, cpu, _ = measure([parse], root, environment(scratch))
    result.figures.setdefault(COLD_INDEX, {})[BARE] = wall
    result.figures.setdefault("cold index, CPU s", {})[BARE] = cpu
    times: list[float] = []
    for _ in range(REPEATS if with_server else 0):
        began = time.perf_counter()
        with serve([sys.executable, "-P", "-c", _BARE_SERVER], root, environment(scratch)):
            times.append((time.perf_counter() - began) * 1000)
    if times:
        result.figures.setdefault(HANDSHAKE, {})[BARE] = statistics.median(times)


def _original(tree: Path, scratch: Path) -> Path:
    """The top of a repository is taken at `HEAD`, with its history. Any other folder gets one commit."""
    if (found := locate_repository(tree)) and found[0] == tree:
        return checkout(Snapshot(tree, resolve(tree, "HEAD")), scratch, "original")
    return copy_tree(tree, scratch / "checkouts" / "original" / tree.name)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
