"""Start headless Claude Code for one question, and judge the run from its stream of events.

Invariant: a run that cannot be trusted says why in `invalid`. Claude Code exits with 0 and reports success even if
its server never started, so neither is taken as evidence.
"""

import json
import os
import re
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...server.cost.records import Row, read_rows
from ..peers import environment

TIMEOUT = 1200
INTERRUPTED, API_ERROR, AT_THE_CAP = "interrupted", "API error", "error_max_budget_usd"
# These need no permission inside the copy, and allowing them by name would open the rest of the disk.
_READERS = frozenset({"Read", "Grep", "Glob"})
_PASSED_ON = re.compile(r"ANTHROPIC_\w+|CLAUDE_CODE_OAUTH_TOKEN|(HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS", re.IGNORECASE)
_SWITCHED_ON = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
    "DISABLE_TELEMETRY",
    "DISABLE_AUTOUPDATER",
)
_SEARCH = re.compile(r"(?:^|[|;&(]|\bgit)\s*(?:rg|grep|find|fd|ag)\s")
TOKEN_KINDS = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_write": "cacheCreationInputTokens",
    "cache_read": "cacheReadInputTokens",
}


@dataclass(frozen=True)
class Question:
    id: str
    kind: str
    query: str
    facts: Sequence[str]


@dataclass(frozen=True)
class Experiment:
    """An experiment holds all that must stay the same from run to run. An arm is its table of MCP servers."""

    source: str
    revision: str
    version: str
    model: str
    tools: Sequence[str]
    questions: Sequence[Question]
    arms: Mapping[str, Mapping[str, Any]]


@dataclass
class Run:
    """A run is one question asked in one arm. `usd` is Claude Code's own figure, or None if it gave none."""

    question: str
    arm: str
    repeat: int
    invalid: str = ""
    usd: float | None = None
    seconds: float = 0
    turns: int = 0
    correct: bool = False
    tokens: dict[str, int] = field(default_factory=dict[str, int])
    calls: dict[str, int] = field(default_factory=dict[str, int])
    missing: list[str] = field(default_factory=list[str])
    session: str = ""

    @property
    def is_final(self) -> bool:
        """Say whether the run stands. If not, it failed through no fault of its arm, and is tried again."""
        return not self.invalid.startswith((INTERRUPTED, API_ERROR, AT_THE_CAP))


def ask(claude: str, experiment: Experiment, question: Question, arm: str, cap: float, copy: Path, stream: Path) -> str:
    """Start Claude Code and write its events to `stream`. Return the fault to report if they hold no result."""
    servers = experiment.arms[arm]
    config = copy.with_name("mcp.json")
    config.touch(0o600)  # an arm may hold keys
    config.write_text(json.dumps({"mcpServers": servers}), "ascii")
    allowed = [*(tool for tool in experiment.tools if tool not in _READERS), *map(_tool_prefix, servers)]
    command = [
        *(claude, "--print", "--output-format=stream-json", "--verbose", "--setting-sources=user"),
        *("--model", experiment.model, "--max-budget-usd", f"{cap:.6f}", "--tools", ",".join(experiment.tools)),
        *("--strict-mcp-config", "--mcp-config", str(config), "--allowedTools", ",".join(allowed)),
    ]
    passed = {key: value for key, value in os.environ.items() if _PASSED_ON.fullmatch(key)}
    variables = environment(copy.parent) | passed | dict.fromkeys(_SWITCHED_ON, "1")
    prompt = f"{question.query}\n\nAnswer from the code in this folder, and change nothing.".encode()
    with stream.open("wb") as out:
        try:
            done = subprocess.run(
                command, cwd=copy, env=variables, input=prompt, stdout=out, stderr=subprocess.PIPE, timeout=TIMEOUT
            )
        except subprocess.TimeoutExpired:
            return f"no answer in {TIMEOUT} s"
    return f"{API_ERROR} or crash, exit {done.returncode}: {done.stderr.decode(errors='replace').strip()[-200:]}"


def judge(run: Run, question: Question, servers: Mapping[str, Any], stream: Path, unfinished: str) -> Run:
    """Fill in `run` from its stream of events, and return it. `unfinished` is its fault if there is no result."""
    statuses: dict[str, str] = {}
    uses: dict[str, str] = {}
    turns: set[str] = set()
    faults: list[str] = [unfinished]
    denied: set[str] = set()

    def read_event(event: Row) -> bool:
        if event["type"] == "system" and event["subtype"] == "init":
            statuses.update({server["name"]: server["status"] for server in event["mcp_servers"]})
            run.session = str(event["session_id"])
        elif event["type"] == "assistant":
            turns.add(event["message"]["id"])
            blocks = event["message"]["content"]
            uses.update({block["id"]: _call_name(block) for block in blocks if block["type"] == "tool_use"})
        elif event["type"] == "result":  # of several, the last holds the totals
            usage = event["modelUsage"].values()
            answer = str(event.get("result") or "")
            run.tokens = {kind: sum(int(model[key]) for model in usage) for kind, key in TOKEN_KINDS.items()}
            usd, seconds = float(event["total_cost_usd"]), event["duration_ms"] / 1000
            run.usd = usd
            run.seconds += seconds
            run.missing = [fact for fact in question.facts if fact.casefold() not in answer.casefold()]
            run.correct = not run.missing
            denied.update(str(denial["tool_name"]) for denial in event["permission_denials"])
            stopped = f"{API_ERROR}: {answer[:200]}" if event["subtype"] == "success" else str(event["subtype"])
            faults[:] = [stopped] if event["is_error"] else []
            if any(model.get("costBasis") == "unknown" for model in usage):
                run.usd = None
                faults.append("Claude Code has no price for the model")
        return True

    read_rows(stream, read_event, Counter())
    if run.session or not faults:
        faults += [
            f"server {name} did not connect ({statuses.get(name, 'not listed')})"
            for name in servers
            if statuses.get(name) != "connected"
        ]
    faults += [f"server {name} is not part of this arm" for name in statuses if name not in servers]
    if denied:
        faults.append(f"calls denied: {', '.join(sorted(denied))}")
    run.invalid = "; ".join(faults)
    run.turns = len(turns)
    run.calls = dict(Counter(uses.values()))
    return run


def _tool_prefix(server: str) -> str:
    return "mcp__" + re.sub(r"[^\w-]", "_", server, flags=re.ASCII)


def _call_name(block: Row) -> str:
    """Return the tool's name, but "Bash search" for a shell command that searches."""
    searches = block["name"] == "Bash" and _SEARCH.search(str(block["input"].get("command")))
    return "Bash search" if searches else str(block["name"])
