"""`daypack export` prints the graph as JSON Lines, or a part of it as a diagram."""

import sys

import click

from ...indexer.errors import DaypackError
from ...indexer.index import IndexState
from ...tools.export import json_lines, mermaid
from ...tools.request import Request
from ...tools.scope import describe_mismatch
from ..calls import Session
from ..roots import find_project
from .options import root_option
from .progress import progress_bar


@click.command()
@click.argument("target", required=False)
@click.option("--format", "form", type=click.Choice(["jsonl", "mermaid"]), default="jsonl", show_default=True)
@click.option("--path", default="", metavar="P", help="Only these files, folders or globs, joined by commas.")
@root_option
def export(target: str | None, form: str, path: str, root: str | None) -> None:
    """Print all symbols and edges, or a diagram of TARGET's neighbourhood."""
    wants_diagram = form == "mermaid"
    if wants_diagram != bool(target):
        raise DaypackError("A TARGET goes with --format mermaid. Give both, or neither and narrow with --path.")
    with Session(find_project(root)) as session, progress_bar() as report:
        index, scope = session.place(path)

        def render(project: IndexState) -> tuple[list[str], str]:
            if scope and (mismatch := describe_mismatch(project.view.root, scope, project.view.paths)):
                raise DaypackError(mismatch)
            request = Request(project.view, project.graph, project.config, 0, scope)
            return list(mermaid(request, target) if target else json_lines(request)), project.lacking

        lines, lacking = index.ask(render, report, work=float("inf"))
    sys.stdout.writelines(line + "\n" for line in lines)
    if lacking:
        click.echo(f"daypack: incomplete: {lacking}", err=True)
