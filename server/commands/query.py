"""`daypack context`, `explore` and `detect-changes`: each prints exactly the text of its tool."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..relay.client import ask_server
from ..roots import find_project
from ..schema import MODES, SHOWS
from .options import json_option, root_option


def _query_options(command: Callable[..., None]) -> Callable[..., None]:
    budget = click.option(
        "--budget", type=int, metavar="N", help="The most tokens to print, 100 to 10000. Default: 3000."
    )
    path = click.option("--path", metavar="P", help="Only these files, folders or globs, joined by commas.")
    return budget(path(json_option(root_option(command))))


def _ask(tool: str, root: str | None, as_json: bool, arguments: dict[str, Any], **flags: Any) -> None:
    """Call a tool and print its reply. `flags` are the options that only the command line has."""
    given_flags = {name: value for name, value in flags.items() if value}
    project = find_project(root)
    if relayed := ask_server(project, tool, arguments, given_flags):
        relayed.record(project, tool)
        reply = relayed.fields
    else:
        reply = _answer_alone(project, tool, arguments, given_flags)
    if as_json:
        print(json.dumps(reply, ensure_ascii=False))
    elif reply["text"]:
        print(reply["text"])


def _answer_alone(root: Path, tool: str, arguments: dict[str, Any], flags: dict[str, Any]) -> dict[str, Any]:
    """Answer in this process. The imports are here because they are most of the time of a short command."""
    from ..calls import Session
    from .progress import progress_bar

    with Session(root) as session, progress_bar() as report:
        return session.run(tool, arguments, flags=flags, report=report).as_json()


@click.command()
@click.argument("query", nargs=-1)
@click.option("--mode", metavar="M", help=f"One of {', '.join(MODES)}. Inferred if absent.")
@click.option("--task", metavar="ID", help="A task of the project's ledger or checklist.")
@click.option("--pre-fix", metavar="SHA", help="Review this commit against its parent.")
@click.option("--explain", is_flag=True, help="Say why each item was chosen.")
@_query_options
def context(
    query: tuple[str, ...], root: str | None, as_json: bool, pre_fix: str | None, explain: bool, **arguments: Any
) -> None:
    """Print the code to read for a question, task, bug report or traceback."""
    _ask("context", root, as_json, arguments | {"query": " ".join(query)}, pre_fix=pre_fix, explain=explain)


@click.command()
@click.argument("target", nargs=-1, required=True)
@click.option("--show", metavar="S", help=f"One of {', '.join(SHOWS)}. Default: source.")
@click.option("--offset", type=int, metavar="N", help="Continue a list that was cut.")
@_query_options
def explore(target: tuple[str, ...], root: str | None, as_json: bool, **arguments: Any) -> None:
    """Print definitions, files, ranges and search hits, or what is tied to them.

    \b
    Each TARGET is a file, a folder, name, Type.name, path:name, path:LINE,
    path:START-END (also path:10-20,40-60), "a -> b", "grep:REGEX",
    "text:exact words", "route:GET /users/42" or dep:PACKAGE[:TARGET].
    """
    _ask("explore", root, as_json, arguments | {"target": list(target)})


@click.command("detect-changes")
@click.option("--base", metavar="REV", help="Compare with the merge base with this revision. Default: HEAD.")
@click.option("--head", metavar="REV", help="The revision to review. Default: the work tree.")
@click.option("--diff", metavar="FILE", help="A unified diff to review, applied or not; - reads stdin.")
@click.option("--tests-only", is_flag=True, help="Print only the test files, one a line, likeliest first.")
@_query_options
def detect_changes(root: str | None, as_json: bool, diff: str | None, tests_only: bool, **arguments: Any) -> None:
    """Print what changed, what it can break, and what tests it."""
    diff_text = _read_diff(diff) if diff else None
    _ask("detect_changes", root, as_json, arguments | {"diff": diff_text}, tests_only=tests_only)


def _read_diff(name: str) -> str:
    """Return the text of the diff in the named file, or on stdin if the name is `-`."""
    from ...indexer.text.decode import decode

    with click.open_file(name, "rb") as file:
        data: bytes = file.read(64 * 2**20)  # far past the limit on a diff, so the tool will refuse it
    return decode(data) or data.decode(errors="replace") or "\n"  # "" would count as no `diff` given
