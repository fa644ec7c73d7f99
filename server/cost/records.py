"""Read the payload log and Claude Code's transcripts into plain records.

Invariant: no row can fail a report. One that is torn or of an unknown kind is counted and skipped.
"""

import codecs
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ...tools.packing.tokens import count_tokens
from ..hook import SUBAGENT_NOTE, TOOL_PREFIXES
from ..log import MAP, VERSION
from .prices import Usage

Row = dict[str, Any]
Line = tuple[str, int]  # a file's path and a line number
T = TypeVar("T")

EDITORS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})
MAX_SPAN_LINES = 100_000
_COUNTED_AT_ONCE = 100_000  # characters; the tokenizer overflows its stack on a run of a million spaces
_NUMBERED = re.compile(r"^ *(?P<number>\d{1,9})[\t→].*\n?", re.MULTILINE)


@dataclass(frozen=True)
class LoggedCall:
    """A logged call is one row of the payload log."""

    time: datetime
    session: str
    tool_use_id: str | None
    tool: str
    tokens: int
    spans: list[tuple[str, int, int]]


@dataclass(frozen=True)
class Turn:
    """A turn is one request to the model. `compactions` counts those that came before it."""

    id: str
    time: datetime
    model: str
    usage: Usage
    compactions: int


@dataclass(frozen=True)
class Result:
    """A result is a tool's output as the model saw it. `turn` is the index of the first request that could hold it."""

    id: str
    time: datetime
    tool: str
    tokens: int
    turn: int
    compactions: int
    path: str | None  # the file read or edited
    lines: dict[int, int]  # for a Read: each line's number and its length


@dataclass
class Conversation:
    """A conversation is one context window: that of a session's main agent, or of one of its subagents."""

    session: str
    turns: list[Turn] = field(default_factory=list[Turn])
    results: list[Result] = field(default_factory=list[Result])
    folder: str = ""
    lists_daypack: bool = False


class _ToolUse(NamedTuple):
    tool: str
    path: str | None  # the file to read or edit


def read_rows(path: Path, read_row: Callable[[Row], bool], skipped: Counter[str]) -> None:
    """Hand each row of a JSON Lines file to `read_row`, which says whether it knows that kind."""
    with path.open("rb") as file:
        is_utf16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with path.open(encoding="utf-16" if is_utf16 else "utf-8-sig", errors="replace") as file:
        for line in file:
            if line := line.strip(" \t\n\0\x1a\ufeff"):
                try:
                    if not read_row(json.loads(line)):
                        skipped["unknown"] += 1
                except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError):
                    skipped["torn"] += 1


def read_log(path: Path, root: Path, skipped: Counter[str]) -> list[LoggedCall]:
    """Return the calls that the payload log holds for `root`, and count the unreadable rows in `skipped`."""
    calls: list[LoggedCall] = []

    def read_row(row: Row) -> bool:
        if row.get("v") != VERSION:
            return False
        if os.path.normcase(row["root"]) == os.path.normcase(root):
            calls.append(_logged_call(row))
        return True

    if path.exists():
        read_rows(path, read_row, skipped)
    return calls


def _logged_call(row: Row) -> LoggedCall:
    spans = [(_require(str, span["path"]), _count(span["start"]), _count(span["end"])) for span in row["spans"]]
    if sum(abs(end - start) for _, start, end in spans) > MAX_SPAN_LINES:
        raise ValueError("more lines than any reply holds")
    return LoggedCall(
        time=_time(row["time"]),
        session=_require(str, row["session"]),
        tool_use_id=_require(str, row["tool_use_id"]) if row.get("tool_use_id") else None,
        tool=_require(str, row["tool"]),
        tokens=_count(row["tokens"]),
        spans=spans,
    )


def find_conversations(
    root: Path, logged: Mapping[str, LoggedCall], since: datetime, skipped: Counter[str]
) -> Iterator[Conversation]:
    """Yield the conversations held inside `root`, and those held above it that made one of the `logged` calls."""
    projects = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"
    root_name = _transcript_folder_name(root)
    parent_names = [_transcript_folder_name(parent) for parent in root.parents]
    for folder in sorted(projects.glob("*")):
        may_be_inside = folder.name.startswith(root_name)
        is_above = folder.name in parent_names
        if not (may_be_inside or (logged and is_above)):
            continue
        for file in _transcripts_since(folder, since):
            faults = Counter[str]()
            session = file.relative_to(folder).parts[0].removesuffix(".jsonl")
            found = read_transcript(file, session, logged, faults)
            is_inside = Path(found.folder).is_relative_to(root) if found.folder else folder.name == root_name
            if is_inside or any(result.id in logged for result in found.results):
                skipped.update(faults)
                yield found


def _transcript_folder_name(path: Path) -> str:
    """Return the name of the folder in which Claude Code keeps the transcripts of work in `path`."""
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))[:200]


def _transcripts_since(folder: Path, since: datetime) -> list[Path]:
    """List the transcripts oldest first, because a fork repeats its parent's rows and they belong to the parent."""
    files = sorted((file.stat().st_mtime, file) for file in folder.rglob("*.jsonl") if file.is_file())
    return [file for written, file in files if written >= since.timestamp()]


def read_transcript(path: Path, session: str, logged: Mapping[str, LoggedCall], skipped: Counter[str]) -> Conversation:
    """Return the conversation that one transcript holds, and count the unreadable rows in `skipped`."""
    reader = _TranscriptReader(session, logged)
    read_rows(path, reader.read_row, skipped)
    return reader.conversation


class _TranscriptReader:
    """This builds a conversation from the rows of a transcript, which must come in order."""

    def __init__(self, session: str, logged: Mapping[str, LoggedCall]) -> None:
        self.conversation = Conversation(session)
        self._logged = logged
        self._turn_positions: dict[str, int] = {}
        self._tool_uses: dict[str, _ToolUse] = {}
        self._compactions = 0
        self._prompt_id = ""

    def read_row(self, row: Row) -> bool:
        """Add one row to the conversation, and say whether its kind is known."""
        self.conversation.folder = self.conversation.folder or _require(str, row.get("cwd", ""))
        if row["type"] == "assistant":
            self._read_tool_uses(row)
            self._read_turn(row)
        elif row["type"] == "user":
            self._prompt_id = _require(str, row.get("promptId") or "")
            self._read_results(row)
        elif row["type"] == "attachment" and row["attachment"]["type"] == "hook_additional_context":
            self._read_hook_texts(row)
        elif row.get("subtype") == "compact_boundary":
            self._compactions += 1
        elif row["type"] == "api-request-shape":
            if any(is_daypack(tool["name"]) for tool in row["shape"].get("tools", [])):
                self.conversation.lists_daypack = True
        else:
            return False
        return True

    def _read_tool_uses(self, row: Row) -> None:
        for block in _blocks(row["message"]["content"], "tool_use"):
            file = block["input"].get("file_path") or block["input"].get("notebook_path")
            path = file if isinstance(file, str) else None
            self._tool_uses[block["id"]] = _ToolUse(_require(str, block["name"]), path)

    def _read_turn(self, row: Row) -> None:
        message = row["message"]
        usage = usage_of(message["usage"])
        if not any(usage):  # copied and locally made messages have none
            return
        turn = Turn(
            id=_require(str, message["id"]),
            time=_time(row["timestamp"]),
            model=_require(str, message["model"]),
            usage=usage,
            compactions=self._compactions,
        )
        # Each block of a message has its own row, which repeats the usage. The one with the most output is kept.
        turns = self.conversation.turns
        position = self._turn_positions.setdefault(turn.id, len(turns))
        if position == len(turns):
            turns.append(turn)
        elif usage.output > turns[position].usage.output:
            turns[position] = turn

    def _read_results(self, row: Row) -> None:
        for block in _blocks(row["message"]["content"], "tool_result"):
            tool_use_id = _require(str, block["tool_use_id"])
            use = self._tool_uses.get(tool_use_id, _ToolUse("(unknown tool)", None))
            content = block.get("content") or ""
            text = content if isinstance(content, str) else "".join(part["text"] for part in _blocks(content, "text"))
            result = Result(
                id=tool_use_id,
                time=_time(row["timestamp"]),
                tool=use.tool,
                tokens=_count_tokens_in_pieces(text),
                turn=len(self.conversation.turns),
                compactions=self._compactions,
                path=None if block.get("is_error") else use.path,
                lines=_numbered_line_lengths(text) if use.tool == "Read" else {},
            )
            self.conversation.results.append(result)

    def _read_hook_texts(self, row: Row) -> None:
        """Add what daypack's hook put into the context. A map is known by its prompt's id and its logged size."""
        logged_map = self._logged.get(self._prompt_id)
        for text in row["attachment"]["content"]:
            tokens = _count_tokens_in_pieces(text)
            if logged_map and logged_map.tokens == tokens:
                identity, name = self._prompt_id, MAP
            elif text.startswith(SUBAGENT_NOTE):
                identity, name = _require(str, row["uuid"]), "note"
            else:
                continue
            result = Result(
                id=identity,
                time=_time(row["timestamp"]),
                tool=f"mcp__daypack__{name}",
                tokens=tokens,
                turn=len(self.conversation.turns),
                compactions=self._compactions,
                path=None,
                lines={},
            )
            self.conversation.results.append(result)


def _count_tokens_in_pieces(text: str) -> int:
    starts = range(0, len(text), _COUNTED_AT_ONCE)
    return sum(count_tokens(text[start : start + _COUNTED_AT_ONCE]) for start in starts)


def _numbered_line_lengths(text: str) -> dict[int, int]:
    """Return the length of each line in the output of Read, by the line's number."""
    return {int(line["number"]): len(line.group()) for line in _NUMBERED.finditer(text)}


def is_daypack(tool: str) -> bool:
    return tool.startswith(TOOL_PREFIXES)


def usage_of(usage: Row) -> Usage:
    """Convert the `usage` object of Anthropic's API, and split its cache writes by how long they last."""
    kinds = "input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"
    fresh, output, written, read = (_count(usage.get(kind) or 0) for kind in kinds)
    by_lifetime: Row = usage.get("cache_creation") or {}
    long_lived = min(written, _count(by_lifetime.get("ephemeral_1h_input_tokens") or 0))
    return Usage(
        input=fresh, output=output, cache_write=written - long_lived, cache_write_1h=long_lived, cache_read=read
    )


def _blocks(content: Any, kind: str) -> list[Row]:
    return [] if isinstance(content, str) else [block for block in content if block["type"] == kind]


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _count(value: Any) -> int:
    """Return a value as a count. `3.0` and `"3"` pass too, since another tool may have rewritten the file."""
    number = float(value)
    if not (0 <= number < 2**53 and number.is_integer()):
        raise ValueError(f"{number} is not a count")
    return int(number)


def _require(kind: type[T], value: object) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}")
    return value
