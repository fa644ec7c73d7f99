"""What plan files hold, whatever their format. Text stays as it was written; only keys and statuses are normalised."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

STATUSES = ("draft", "planned", "ready", "claimed", "in_progress", "blocked", "completed", "cancelled")
_SPELLINGS = {status.replace("_", ""): status for status in STATUSES} | {"canceled": "cancelled"}

Pairs = tuple[tuple[str, str], ...]


class Source(NamedTuple):
    """A plan file, with what the manifest says about it."""

    path: str
    domain: str  # ledger, goal, rules or plan
    defaults: Pairs = ()  # attributes of the headings that have none of their own
    fields: Pairs = ()  # (the file's name for a field, the format's)
    statuses: Pairs = ()  # (the file's name for a status, the format's)


@dataclass(eq=False)
class Task:
    """One item of work. Tasks are compared by identity, because two files may use the same id."""

    id: str
    path: str
    line: int
    title: str
    status: str
    next_action: str = ""
    blocker: str = ""
    summary: str = ""
    priority: str = ""
    owner: str = ""
    milestone: str = ""
    acceptance: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()  # the ids of its required dependencies
    may_need: tuple[str, ...] = ()  # words such as `S3`, which are dependencies only if a task has them as its id
    goals: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()

    @property
    def has_blocker(self) -> bool:
        """Whether a blocker is named. Templates fill the field with `none` or the like, which does not count."""
        return key_of(self.blocker) not in ("", "none", "no", "false", "na", "nothing")

    @property
    def place(self) -> str:
        """The file and line at which the task is written."""
        return f"{self.path}:{self.line}"


class Aim(NamedTuple):
    """A goal or a milestone."""

    kind: str  # goal or milestone
    id: str
    title: str
    details: str


class Rule(NamedTuple):
    """An instruction that holds for the whole project, or for some paths, tasks or agents."""

    id: str
    place: str
    title: str
    body: str
    severity: str  # hard, soft or info; "" if undecided
    scope: str  # project, path, tag, work_item or agent; "" if undecided
    value: str  # the globs, tags, task ids or agent that the scope names


@dataclass(eq=False)
class Plan:
    """The content of one file."""

    tasks: list[Task] = field(default_factory=list[Task])
    aims: list[Aim] = field(default_factory=list[Aim])
    rules: list[Rule] = field(default_factory=list[Rule])


def key_of(text: str) -> str:
    """Return a text without case or punctuation, so that `Next Action` and `next-action` are one key."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def status_of(text: str) -> str:
    """Return one of `STATUSES`, or "unknown" with the text. A word that the format lacks is never taken as done."""
    return _SPELLINGS.get(key_of(text)) or (f"unknown: {text}" if text else "unknown")


def words_of(title: str) -> list[str]:
    """Return the words of a title in lower case."""
    return re.findall(r"\w+", title.casefold())
