"""Run cases on a tool, and keep a JSON record of each reply.

Invariant: every case gets a record, a failed one too. Records are written as they come, so a run can be resumed,
and a peer is never asked the same thing twice. daypack is always asked again, since its code may have changed.
"""

import hashlib
import json
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path

import click

from ..indexer.errors import DaypackError
from ..tools.packing.tokens import count_tokens
from .adapters import ADAPTERS, Ask, Request
from .checkouts import Snapshot, checkout, copy_tree

VERSION = 1


@dataclass
class Record:
    """A record holds one tool's reply to one case, and the scores of that reply."""

    key: str
    tool: str
    version: str
    id: str
    repo: str
    budget: int | None
    text: str = ""
    tokens: int = 0
    ms: float = 0
    stderr: str = ""
    error: str = ""
    files: list[str] = field(default_factory=list[str])
    scores: dict[str, float] = field(default_factory=dict[str, float])
    missed: list[str] = field(default_factory=list[str])
    cuts: dict[str, list[float]] = field(default_factory=dict[str, list[float]])
    """For each budget, this holds the tokens and the share of the answer that are left when the reply is cut there."""
    truth: str = ""
    """This is the `Case.truth` that the record was judged by."""


@dataclass(frozen=True)
class Case:
    """A case is one request to put to each tool, with the means to judge the reply."""

    id: str
    repo: str
    source: Snapshot | Path
    """The source is a revision or a plain folder."""
    request: Request
    judge: Callable[[Record], None]
    """This fills in the record's files, scores and misses from its text."""
    edit: Callable[[Path], AbstractContextManager[object]] = nullcontext
    """This changes the checkout for the time of the request."""
    truth: str = ""
    """This is a digest of the task's answer. A record that was judged by another is judged again."""

    def judged(self, record: Record) -> Record:
        """Score the record by this case, and return it."""
        self.judge(record)
        record.truth = self.truth
        return record

    def asked_of(self, tool: str) -> Request:
        """Return the request as this tool gets it, which is without the budget if the tool takes none."""
        return self.request if ADAPTERS[tool].takes_budget else replace(self.request, budget=None)

    def key(self, tool: str) -> str:
        """Return a digest of all that the tool is given, by which a stored reply is found again."""
        where = (self.source.rev, self.source.root) if isinstance(self.source, Snapshot) else self.repo
        return digest([self.id, where, asdict(self.asked_of(tool))])


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def load(folder: Path, tool: str) -> dict[str, Record]:
    """Return the tool's latest record for each key."""
    file = folder / f"{tool}.jsonl"
    if not file.exists():
        return {}
    records: dict[str, Record] = {}
    for line in file.read_bytes().splitlines():
        try:
            row = json.loads(line)
        except ValueError:  # cut off by an interrupted run; the case is asked again
            continue
        if row["v"] > VERSION:
            raise DaypackError(f"{file} is from a later daypack. Upgrade, or pass another --work folder.")
        records[row["key"]] = Record(**{part.name: row[part.name] for part in fields(Record) if part.name in row})
    return records


def run(cases: Sequence[Case], tool: str, work: Path, folder: Path) -> None:
    """Bring the tool's records in `folder` up to date. Kept replies are judged again."""
    folder.mkdir(parents=True, exist_ok=True)
    version = ADAPTERS[tool].version(work)
    records = load(folder, tool)
    due: dict[Snapshot | Path, list[Case]] = {}
    for key, case in {case.key(tool): case for case in cases}.items():
        kept = records.get(key)
        if kept and not kept.error and kept.version == version and tool != "daypack":
            case.judged(kept)
        else:
            due.setdefault(case.source, []).append(case)
    file = _save(records, folder, tool)
    with click.progressbar(due.items(), label=tool, file=sys.stderr) as groups:
        for source, group in groups:
            if isinstance(source, Snapshot):
                root = checkout(source, work, tool)
            else:
                root = copy_tree(source, work / "checkouts" / tool / group[0].repo)
            for record in _answer(group, tool, version, root, work):
                records[record.key] = record
                with file.open("a", encoding="ascii") as out:
                    out.write(_line(record))
    _save(records, folder, tool)


def _answer(cases: Sequence[Case], tool: str, version: str, root: Path, work: Path) -> list[Record]:
    """Index one checkout, ask every case in it, and return the judged records."""
    records = [
        Record(
            key=case.key(tool),
            tool=tool,
            version=version,
            id=case.id,
            repo=case.repo,
            budget=case.asked_of(tool).budget,
        )
        for case in cases
    ]
    with ExitStack() as stack:
        try:
            ask = stack.enter_context(ADAPTERS[tool].open(root, work))
        except Exception as error:  # noqa: BLE001 - however a tool fails, that is its result
            for record in records:
                record.error = f"indexing: {error!r}"
        else:
            for case, record in zip(cases, records, strict=True):
                with case.edit(root):
                    _ask(ask, case.asked_of(tool), record)
    return [case.judged(record) for case, record in zip(cases, records, strict=True)]


def _ask(ask: Ask, request: Request, record: Record) -> None:
    start = time.perf_counter()
    try:
        record.text, record.stderr = ask(request)
    except Exception as error:  # noqa: BLE001 - as above
        record.error = repr(error)
    record.ms = round((time.perf_counter() - start) * 1000, 1)
    record.tokens = count_tokens(record.text)


def _save(records: dict[str, Record], folder: Path, tool: str) -> Path:
    draft = folder / f"{tool}.draft"
    draft.write_text("".join(map(_line, records.values())), encoding="ascii")
    return draft.replace(folder / f"{tool}.jsonl")


def _line(record: Record) -> str:
    return json.dumps({"v": VERSION, **asdict(record)}) + "\n"
