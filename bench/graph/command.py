"""`daypack bench graph`: print each tool's precision and recall, or the edges behind them."""

import json
from pathlib import Path

import click

from ...indexer.text.decode import decode
from ..options import FILE, FOLDER, tool_option
from ..peers import locate
from ..stats import table
from .edges import TOOLS, parse_export, run_tool
from .score import Score, calls_behind, score
from .truth import LIBRARY, UNDECIDED, Truth, find_truth


@click.command()
@click.argument("checkout", type=FOLDER)
@click.option("--under", metavar="DIR", default=".", help="Score only this folder of the checkout, such as src.")
@tool_option(TOOLS, "daypack")
@click.option("--edges", type=FILE, help="Take daypack's edges from this output of `daypack export --format jsonl`.")
@click.option(
    "--truth",
    "truth_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep the compiler's verdicts here. Default: the cache folder.",
)
@click.option("--list", "listing", type=click.Choice(["false", "missed"]), help="Also list these edges' calls.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
def graph(
    checkout: Path,
    under: str,
    tools: tuple[str, ...],
    edges: Path | None,
    truth_file: Path | None,
    listing: str | None,
    as_json: bool,
) -> None:
    """Score cross-file call edges against a compiler.

    CHECKOUT is a git work tree of Python (needs jedi), TypeScript (Node, and typescript@5 in the checkout or on
    NODE_PATH), Go (Go 1.24), Java (JDK 17) or Rust (cargo and rust-analyzer).
    """
    if listing and as_json:
        raise click.UsageError("--list prints text, so it cannot go with --json.")
    scored = (checkout / under).resolve()
    if not (scored.is_dir() and scored.is_relative_to(checkout)):
        raise click.UsageError(f"--under {under!r} is no folder of {checkout}.")
    under = scored.relative_to(checkout).as_posix()
    for peer in set(tools) - {"daypack"}:
        locate(peer)  # Fail before the compiler has spent minutes.
    given = {"daypack": parse_export(edges.read_bytes(), str(edges))} if edges else {}
    truth = find_truth(checkout, under, truth_file)
    given |= {tool: run_tool(tool, checkout, under) for tool in tools if tool not in given}
    scores = {tool: score(truth, found) for tool, found in given.items()}
    figures = {tool: _figures(result) for tool, result in scores.items()}
    if as_json:
        click.echo(json.dumps({"v": 1, "compiler": truth.compiler, "sources": truth.sources, "tools": figures}))
        return
    undecided = sum(call.target == UNDECIDED for call in truth.calls)
    seen = len({call.path for call in truth.calls})
    click.echo(
        f"{truth.compiler}: {len(truth.calls)} calls in {seen} of {len(truth.files)} files, {undecided} undecided"
    )
    rows = [[tool, *map(_cell, row.values())] for tool, row in figures.items()]
    click.echo(table(["tool", *figures[tools[0]]], rows))
    if listing:
        for tool, result in scores.items():
            click.echo(f"\n{listing} edges of {tool}:")
            _print_calls(checkout, truth, result, missed=listing == "missed")


def _figures(result: Score) -> dict[str, float | None]:
    counts = {"right": result.right, "false": result.false, "missed": result.missed, "unjudged": result.unjudged}
    return {"precision": result.precision, "recall": result.recall} | {key: len(edges) for key, edges in counts.items()}


def _cell(value: float | None) -> str:
    if value is None:
        return "n/a"
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _print_calls(checkout: Path, truth: Truth, result: Score, *, missed: bool) -> None:
    pairs = calls_behind(truth, result.missed if missed else result.false, missed=missed)
    paths = {call.path for _, call in pairs}
    lines = {path: (decode((checkout / path).read_bytes()) or "").split("\n") for path in paths}
    for edge, call in pairs:
        true_target = "a library" if call.target == LIBRARY else call.target
        verdict = "" if missed else f" (compiler: {true_target})"
        text = "".join(lines[call.path][call.line - 1 : call.line]).strip()
        click.echo(f"{call.path}:{call.line} {edge.name} -> {edge.target}{verdict}: {text}")
