"""Prepare an arm of the trial: its checkouts, its PATH, and the wrapper and the brief of each run."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...indexer.errors import DaypackError
from ...server.schema import INSTRUCTIONS, TOOLS
from ...tools.packing.tokens import count_tokens
from .. import peers
from . import wrapper
from .journal import Plan, Question, save_plan
from .tasks import Task, checkout_of, deal_runs

ARMS = ("shell", "daypack", "hook")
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
_COMMAND_LINE = """\
In that shell they are commands. A list is given as several words, and other arguments as flags:

    daypack context "QUERY" [--mode M] [--path P] [--budget N]
    daypack explore TARGET... [--show S] [--path P] [--budget N] [--offset N]
    daypack detect-changes
"""


class ToolList(NamedTuple):
    text: str  # for the brief
    tokens: int  # as an MCP client would send it on every turn


def prepare_arm(arm: str, tasks: Sequence[Task], repos: Path, work: Path, folder: Path) -> list[Path]:
    """Return the brief of each run."""
    if any(folder.glob("journal-*")):
        raise DaypackError(f"{folder} already holds runs. Give another --name, or remove it.")
    folder.mkdir(parents=True, exist_ok=True)
    tools = ToolList("", 0) if arm == "shell" else _daypack_tools()
    runs = [[_question(arm, task, repos, work) for task in run] for run in deal_runs(tasks)]
    save_plan(folder, Plan(tools.tokens, environment(arm, work, folder), runs))
    return [_write_brief(folder, number, len(run), tools) for number, run in enumerate(runs)]


def environment(arm: str, work: Path, folder: Path) -> dict[str, str]:
    """Return a scratch environment whose PATH has daypack in every arm but the shell's."""
    places = [place for place in os.get_exec_path() if not shutil.which("daypack", path=place)]
    if not shutil.which("rg", path=os.pathsep.join(places)):
        raise DaypackError("Every arm needs `rg`, in another folder than `daypack`. Install ripgrep.")
    if arm != "shell":
        (folder / "bin").mkdir(parents=True, exist_ok=True)
        _write_script(folder / "bin" / "daypack", [peers.locate("daypack")])
        places.insert(0, str(folder / "bin"))
    return peers.environment(work) | {"PATH": os.pathsep.join(places)}


def _question(arm: str, task: Task, repos: Path, work: Path) -> Question:
    root = checkout_of(task, repos, work)
    if arm != "shell":
        peers.run_peer("daypack", peers.DAYPACK.index, root, work)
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


def _daypack_tools() -> ToolList:
    listed = [
        {"name": name, "description": tool.description, "input_schema": tool.input_schema}
        for name, tool in TOOLS.items()
    ]
    lines = [json.dumps(tool, ensure_ascii=False) for tool in listed]
    parts = ["\nYou also have the MCP server daypack. Its instructions:", INSTRUCTIONS, "Its tools:", *lines]
    as_sent = INSTRUCTIONS + json.dumps(listed, ensure_ascii=False, separators=(",", ":"))
    return ToolList("\n\n".join([*parts, _COMMAND_LINE]), count_tokens(as_sent))


def _write_brief(folder: Path, run: int, count: int, tools: ToolList) -> Path:
    program, brief = folder / f"run-{run + 1}", folder / f"brief-{run + 1}.txt"
    _write_script(program, [sys.executable, "-P", "-m", wrapper.__name__, str(folder), str(run)])
    brief.write_text(_BRIEF.format(count=count, program=shlex.quote(str(program)), tools=tools.text), encoding="utf-8")
    return brief


def _write_script(path: Path, command: Sequence[str]) -> None:
    path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n', encoding="utf-8")
    path.chmod(0o755)
