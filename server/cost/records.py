"""Read the payload log and Claude Code's transcripts into plain records.

Invariant: no row can fail a report. One that is torn or of an unknown kind is counted and skipped.
"""

import codecs
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from ...tools.packing.tokens import count_tokens
from ..log import VERSION
from .prices import Usage

Row = dict[str, Any]
Line = tuple[str, int]
T = TypeVar("T")

EDITORS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})
MAX_SPAN_LINES = 100_000
_COUNTED_AT_ONCE = 100_000  # characters; the tokenizer overflows its stack on a run of a million spaces
_NUMBERED = re.compile(r"^ *(\d{1,9})[\t→].*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Call:
    """One row of the payload log."""

    time: datetime
    session: str
    tool_use_id: str | None
    tool: str
    tokens: int
    spans: list[tuple[str, int, int]]


@dataclass(frozen=True)
class Turn:
    """One request to the model. `stretch` counts the compactions before it."""

    id: str
    time: datetime
    model: str
    usage: Usage
    stretch: int


@dataclass(frozen=True)
class Result:
    """A tool's result as the model saw it. `turn` is the index of the first request that could hold it."""

    id: str
    time: datetime
    tool: str
    tokens: int
    turn: int
    stretch: int
    path: str | None  # the file read or edited
    lines: dict[int, int]  # for a Read: each line's number and its length


@dataclass
class Conversation:
    """One context window: a session's main agent, or one of its subagents."""

    session: str
    turns: list[Turn] = field(default_factory=list[Turn])
    results: list[Result] = field(default_factory=list[Result])
    folder: str = ""
    lists_daypack: bool = False


def read_rows(path: Path, take: Callable[[Row], bool], skipped: Counter[str]) -> None:
    """Hand each row of a JSON Lines file to `take`, which says whether it knows that kind."""
    with path.open("rb") as file:
        wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace") as file:
        for line in file:
            if line := line.strip(" \t\n\0\x1a\ufeff"):
                try:
                    skipped["unknown"] += not take(json.loads(line))
                except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError):
                    skipped["torn"] += 1


def read_log(path: Path, root: Path, skipped: Counter[str]) -> list[Call]:
    calls: list[Call] = []

    def take(row: Row) -> bool:
        if row.get("v") != VERSION:
            return False
        if os.path.normcase(row["root"]) == os.path.normcase(root):
            spans = [(_a(str, span["path"]), _count(span["start"]), _count(span["end"])) for span in row["spans"]]
            if sum(abs(end - start) for _, start, end in spans) > MAX_SPAN_LINES:
                raise ValueError("more lines than any reply holds")
            identity = row.get("tool_use_id") and _a(str, row["tool_use_id"])
            when, session, tool = _time(row["time"]), _a(str, row["session"]), _a(str, row["tool"])
            calls.append(Call(when, session, identity or None, tool, _count(row["tokens"]), spans))
        return True

    if path.exists():
        read_rows(path, take, skipped)
    return calls


def find_conversations(
    root: Path, logged: Collection[str], since: datetime, skipped: Counter[str]
) -> Iterator[Conversation]:
    """Those held inside `root`, and those held above it that made one of the `logged` calls."""
    projects = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"
    inside, *above = (re.sub(r"[^A-Za-z0-9]", "-", str(path))[:200] for path in (root, *root.parents))
    for folder in sorted(projects.glob("*")):
        if folder.name.startswith(inside) or (logged and folder.name in above):
            # Oldest first: a fork repeats its parent's rows, and they belong to the parent.
            files = sorted((file.stat().st_mtime, file) for file in folder.rglob("*.jsonl") if file.is_file())
            for file in (file for written, file in files if written >= since.timestamp()):
                faults = Counter[str]()
                found = read_transcript(file, file.relative_to(folder).parts[0].removesuffix(".jsonl"), faults)
                here = Path(found.folder).is_relative_to(root) if found.folder else folder.name == inside
                if here or any(result.id in logged for result in found.results):
                    skipped.update(faults)
                    yield found


def read_transcript(path: Path, session: str, skipped: Counter[str]) -> Conversation:
    conversation = Conversation(session)
    positions: dict[str, int] = {}
    uses: dict[str, tuple[str, str | None]] = {}
    stretch = 0

    def take_assistant(row: Row) -> None:
        message = row["message"]
        for block in _blocks(message["content"], "tool_use"):
            file = block["input"].get("file_path") or block["input"].get("notebook_path")
            uses[block["id"]] = _a(str, block["name"]), file if isinstance(file, str) else None
        # Each block of a message repeats its usage. Copied and locally made messages have none.
        if any(usage := usage_of(message["usage"])):
            turn = Turn(_a(str, message["id"]), _time(row["timestamp"]), _a(str, message["model"]), usage, stretch)
            at = positions.setdefault(turn.id, len(conversation.turns))
            if at == len(conversation.turns):
                conversation.turns.append(turn)
            elif usage.output > conversation.turns[at].usage.output:
                conversation.turns[at] = turn

    def take_user(row: Row) -> None:
        for block in _blocks(row["message"]["content"], "tool_result"):
            identity, content = _a(str, block["tool_use_id"]), block.get("content") or ""
            tool, file = uses.get(identity, ("(unknown tool)", None))
            text = content if isinstance(content, str) else "".join(part["text"] for part in _blocks(content, "text"))
            tokens = sum(count_tokens(text[at : at + _COUNTED_AT_ONCE]) for at in range(0, len(text), _COUNTED_AT_ONCE))
            lines = {int(line[1]): len(line[0]) for line in _NUMBERED.finditer(text)} if tool == "Read" else {}
            file = None if block.get("is_error") else file
            when, turn = _time(row["timestamp"]), len(conversation.turns)
            conversation.results.append(Result(identity, when, tool, tokens, turn, stretch, file, lines))

    def take(row: Row) -> bool:
        nonlocal stretch
        conversation.folder = conversation.folder or _a(str, row.get("cwd", ""))
        if row["type"] == "assistant":
            take_assistant(row)
        elif row["type"] == "user":
            take_user(row)
        elif row.get("subtype") == "compact_boundary":
            stretch += 1
        elif row["type"] == "api-request-shape":
            conversation.lists_daypack |= any(is_daypack(tool["name"]) for tool in row["shape"].get("tools", []))
        else:
            return False
        return True

    read_rows(path, take, skipped)
    return conversation


def is_daypack(tool: str) -> bool:
    return tool.startswith("mcp__daypack__")


def usage_of(usage: Row) -> Usage:
    kinds = "input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"
    fresh, output, written, read = (_count(usage.get(kind) or 0) for kind in kinds)
    by_lifetime: Row = usage.get("cache_creation") or {}
    long_lived = min(written, _count(by_lifetime.get("ephemeral_1h_input_tokens") or 0))
    return Usage(fresh, output, written - long_lived, long_lived, read)


def _blocks(content: Any, kind: str) -> list[Row]:
    return [] if isinstance(content, str) else [block for block in content if block["type"] == kind]


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _count(value: Any) -> int:
    """Also `3.0` and `"3"`, as a file that went through another tool has them."""
    if not (0 <= (number := float(value)) < 2**53 and number.is_integer()):
        raise ValueError(f"{number} is not a count")
    return int(number)


def _a(kind: type[T], value: object) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}")
    return value
