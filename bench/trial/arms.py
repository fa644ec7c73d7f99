"""Prepare an arm of the trial: its checkouts, its PATH, and the wrapper and the brief of each run."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...indexer.errors import DaypackError
from ...server.schema import INSTRUCTIONS, TOOLS
from ...tools.packing.tokens import count_tokens
from .. import peers
from . import wrapper
from .journal import Plan, Question, save_plan
from .tasks import Task, checkout_of, deal_runs

DEFAULT_ARMS = ("shell", "daypack", "hook")
# The tool that each arm has beside the shell.
ARMS = {"shell": None, "daypack": peers.DAYPACK, "hook": peers.DAYPACK, "codegraph": peers.CODEGRAPH}
_BRIEF = """\
You are a coding agent. A developer asks you {count} questions, each about another repository. Answer each one \
correctly and specifically, without waste and not from memory, in at most 200 words.

You reach a repository only through the program below. Use no other way to read it, and read no other file.

    {program} question          prints the first question
    {program} shell <<'EOF'     runs shell commands at the root of that question's repository
    ...
    EOF
    {program} answer <<'EOF'    records your answer, and prints the next question
    ...
    EOF

One `shell` call is one turn. It may hold several commands, as parallel tool calls do. \
The shell has rg, sed, cat, ls, find and git.
{tools}
When all questions are answered, reply "done".
"""
_DAYPACK_COMMANDS = """\
In that shell they are commands. A list is given as several words, and other arguments as flags:

    daypack context "QUERY" [--mode M] [--path P] [--budget N]
    daypack explore TARGET... [--show S] [--path P] [--budget N] [--offset N]
    daypack detect-changes
"""
_CODEGRAPH_COMMANDS = """\
In that shell it is a command:

    codegraph explore "QUERY" [--max-files N]
"""


class ToolList(NamedTuple):
    text: str  # for the brief
    tokens: int  # as an MCP client would send it on every turn


def prepare_arm(arm: str, tasks: Sequence[Task], repos: Path, work: Path, folder: Path) -> list[Path]:
    """Return the brief of each run."""
    if any(folder.glob("journal-*")):
        raise DaypackError(f"{folder} already holds runs. Give another --name, or remove it.")
    folder.mkdir(parents=True, exist_ok=True)
    runs = [[_question(arm, task, repos, work) for task in run] for run in deal_runs(tasks)]
    tools = _tools_of(arm, Path(runs[0][0].root), work)
    save_plan(folder, Plan(tools.tokens, environment(arm, work, folder), runs))
    return [_write_brief(folder, number, len(run), tools) for number, run in enumerate(runs)]


def environment(arm: str, work: Path, folder: Path) -> dict[str, str]:
    """Return a scratch environment whose PATH has the arm's own tool, and that of no other arm."""
    programs = {tool.program for tool in ARMS.values() if tool}
    places = [place for place in os.get_exec_path() if not any(shutil.which(each, path=place) for each in programs)]
    if not shutil.which("rg", path=os.pathsep.join(places)):
        raise DaypackError("Every arm needs `rg`, in another folder than the tools under trial. Install ripgrep.")
    if tool := ARMS[arm]:
        (folder / "bin").mkdir(parents=True, exist_ok=True)
        _write_script(folder / "bin" / tool.program, [peers.locate(tool.program)])
        places.insert(0, str(folder / "bin"))
    return peers.environment(work) | {"PATH": os.pathsep.join(places)}


def _question(arm: str, task: Task, repos: Path, work: Path) -> Question:
    tool = ARMS[arm]
    root = checkout_of(task, repos, work, (tool or peers.DAYPACK).program)
    if tool:
        peers.run_peer(tool.program, tool.index, root, work)
    return Question(task.id, task.query, str(root), hook_output(task, root, work) if arm == "hook" else "")


def hook_output(task: Task, root: Path, work: Path) -> str:
    """Return what `daypack hook` adds to the question. It is given time, so that a busy machine changes no result."""
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(root), "prompt": task.query})
    patient = peers.environment(work) | {"DAYPACK_HOOK_SECONDS": "60"}
    command = [peers.locate("daypack"), "hook"]
    printed = subprocess.run(
        command, input=event.encode(), cwd=root, env=patient, capture_output=True, check=True
    ).stdout
    return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed.strip() else ""


def _tools_of(arm: str, root: Path, work: Path) -> ToolList:
    """Return what the arm's MCP server tells a client about itself, word for word."""
    if arm == "shell":
        return ToolList("", 0)
    if arm == "codegraph":
        return _codegraph_tools(root, work)
    listed = [
        {"name": name, "description": tool.description, "input_schema": tool.input_schema}
        for name, tool in TOOLS.items()
    ]
    return _tool_list("daypack", INSTRUCTIONS, listed, _DAYPACK_COMMANDS)


def _codegraph_tools(root: Path, work: Path) -> ToolList:
    from ..speed.processes import serve  # this needs the `bench` extra, which the other arms do not

    command = [peers.locate(peers.CODEGRAPH.program), *peers.CODEGRAPH.serve]
    with serve(command, root, peers.environment(work)) as client:
        listed = [
            {"name": tool["name"], "description": tool["description"], "input_schema": tool["inputSchema"]}
            for tool in client.tools
        ]
        return _tool_list("codegraph", client.instructions, listed, _CODEGRAPH_COMMANDS)


def _tool_list(server: str, instructions: str, listed: Sequence[Mapping[str, Any]], commands: str) -> ToolList:
    lines = [json.dumps(tool, ensure_ascii=False) for tool in listed]
    parts = [f"\nYou also have the MCP server {server}. Its instructions:", instructions, "Its tools:", *lines]
    as_sent = instructions + json.dumps(listed, ensure_ascii=False, separators=(",", ":"))
    return ToolList("\n\n".join([*parts, commands]), count_tokens(as_sent))


def _write_brief(folder: Path, run: int, count: int, tools: ToolList) -> Path:
    program, brief = folder / f"run-{run + 1}", folder / f"brief-{run + 1}.txt"
    _write_script(program, [sys.executable, "-P", "-m", wrapper.__name__, str(folder), str(run)])
    brief.write_text(_BRIEF.format(count=count, program=shlex.quote(str(program)), tools=tools.text), encoding="utf-8")
    return brief


def _write_script(path: Path, command: Sequence[str]) -> None:
    path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n', encoding="utf-8")
    path.chmod(0o755)
