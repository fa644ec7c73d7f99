"""Describe how each peer is indexed, asked and served. A peer is found on PATH, and runs with a scratch home."""

import os
import shutil
import subprocess
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..indexer.errors import DaypackError

TIMEOUT = 1800
_QUIET = ("DO_NOT_TRACK", "NO_COLOR", "CODEGRAPH_NO_DAEMON", "CODEGRAPH_NO_DOWNLOAD")
Command = Sequence[str]


@dataclass(frozen=True)
class Peer:
    """A peer is a tool to compare with, described by the arguments that make its program do each job."""

    program: str
    index: Sequence[Command]
    ask: Callable[[str, bool], Command]
    """This takes the query, and whether it is about a bug."""
    review: Callable[[Sequence[str]], Sequence[Command]]
    """This takes the changed files. The commands' outputs are joined."""
    look_up: Command
    """This command prints the definition of the name that follows it."""
    serve: Command
    calls: Mapping[str, tuple[str, Mapping[str, str]]]
    """This maps each of daypack's tools to the nearest MCP tool and its arguments. `{}` stands for the words asked."""
    update: Sequence[Command] = ()
    """These commands bring the index up to date with the work tree."""
    budget_flag: str = ""
    compares_with_parent: bool = False
    """It reviews the work tree against `HEAD~1`. An empty commit then keeps it to the same diff as the others."""


CODEGRAPH = Peer(
    "codegraph",
    index=[["init", "--yes"]],
    ask=lambda query, _bug: ["explore", "--", query],
    # It reads no diff, so it is told the files: their dependents, then their tests.
    review=lambda files: [
        *(["node", f"--file={file}", "--symbols-only"] for file in files),
        ["affected", "--", *files],
    ],
    look_up=["node"],
    serve=["serve", "--mcp"],
    calls=dict.fromkeys(("context", "explore"), ("codegraph_explore", {"query": "{}"})),
    update=[["sync"]],
)
CODE_REVIEW_GRAPH = Peer(
    "code-review-graph",
    index=[["build"]],
    ask=lambda query, _bug: ["search", "--", query],
    review=lambda _files: [["detect-changes", "--base", "HEAD"]],
    look_up=["search"],
    serve=["serve", "--auto-watch"],
    calls={
        **dict.fromkeys(("context", "explore"), ("semantic_search_nodes_tool", {"query": "{}"})),
        "detect_changes": ("detect_changes_tool", {"base": "HEAD"}),
    },
    update=[["update", "--base", "HEAD"]],
)
CONTEXT_ROUTER = Peer(
    "context-router",
    index=[["init"], ["index"]],
    ask=lambda query, bug: ["pack", "--format=compact", "--mode", "debug" if bug else "implement", f"--query={query}"],
    review=lambda _files: [["pack", "--format=compact", "--mode", "review"]],
    look_up=["pack", "--format=compact", "--mode", "implement", "--query"],
    serve=["mcp"],
    calls={
        **dict.fromkeys(("context", "explore"), ("get_context_pack", {"mode": "implement", "query": "{}"})),
        "detect_changes": ("get_context_pack", {"mode": "review"}),
    },
    budget_flag="--max-tokens",
    compares_with_parent=True,
)
DAYPACK = Peer(
    "daypack",
    index=[["index"]],
    ask=lambda query, _bug: ["context", "--", query],
    review=lambda _files: [["detect-changes"]],
    look_up=["explore"],
    serve=["serve", "--mcp"],
    calls={
        "context": ("context", {"query": "{}"}),
        "explore": ("explore", {"target": "{}"}),
        "detect_changes": ("detect_changes", {}),
    },
)
PEERS = {peer.program: peer for peer in (CODEGRAPH, CODE_REVIEW_GRAPH, CONTEXT_ROUTER)}


def locate(program: str) -> str:
    """Return the absolute path of a program. daypack is first looked for beside the running Python."""
    beside_python = sysconfig.get_path("scripts") if program == DAYPACK.program else None
    if not (found := shutil.which(program, path=beside_python) or shutil.which(program)):
        raise DaypackError(f"{program} is not on PATH. Install it as docs/benchmarks.md says, or leave it out.")
    return os.path.abspath(found)


def environment(work: Path) -> dict[str, str]:
    """Return an environment with no telemetry, no downloads, and none of the user's settings or keys."""
    home = work / "home"
    home.mkdir(parents=True, exist_ok=True)
    kept = {key: os.environ[key] for key in ("PATH", "LANG", "SYSTEMROOT", "TEMP", "TMPDIR") if key in os.environ}
    homes = dict.fromkeys(("HOME", "USERPROFILE", "DAYPACK_HOME"), str(home))
    return kept | homes | dict.fromkeys(_QUIET, "1") | {"CODEGRAPH_TELEMETRY": "0"}


def run_peer(program: str, commands: Sequence[Command], root: Path, work: Path) -> tuple[str, str]:
    """Run the commands in turn, and return their joined stdout and their joined stderr.

    Paths in stdout lose the checkout's prefix, which would cost tokens by its length.
    """
    out = err = ""
    for command in commands:
        arguments = [locate(program), *command]
        done = subprocess.run(
            arguments, cwd=root, env=environment(work), input=b"", capture_output=True, timeout=TIMEOUT
        )
        out += done.stdout.decode(errors="replace")
        err += done.stderr.decode(errors="replace")
        if done.returncode:
            raise DaypackError(f"{program} {command[0]} exited with {done.returncode}: {(err or out)[-500:]}")
    return out.replace(f"{root}{os.sep}", ""), err
