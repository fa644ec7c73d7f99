"""Read the tasks, goals and milestones of a YAML ledger in AWR's format. Other fields are passed over."""

import functools
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...indexer.errors import DaypackError
from ..packing.pack import echo
from .model import Aim, Plan, Source, Task, key_of, status_of
from .tree import YamlNode, load

_SYNONYMS = {
    "externalkey": "id",
    "dependencies": "dependson",
    "goals": "goal",
    "deliverables": "paths",
    "acceptancecriteria": "acceptance",
    "successcriteria": "acceptance",
}
_SECTIONS = {"workitems": "task", "goals": "goal", "milestones": "milestone"}
_FALSE = ("false", "no", "off", "0")
_cached_key_of = functools.lru_cache(maxsize=1024)(key_of)


class _Member(NamedTuple):
    """One record of a section, which is a list or a map keyed by id."""

    line: int
    key: str  # "" in a list
    node: YamlNode


class _Record:
    """The fields of one map. Where a field goes by two names, its values are taken together."""

    def __init__(self, path: str, node: YamlNode, field_names: Mapping[str, str]) -> None:
        self.path = path
        self._fields: dict[str, list[YamlNode]] = {}
        for key, value in _entries(path, node).items():
            self._fields.setdefault(field_names.get(key, key), []).append(value)

    def text(self, *names: str) -> str:
        """Return the first text that one of these fields has, or ""."""
        texts = (node.text() for name in names for node in self._fields.get(name, ()))
        return next(filter(None, texts), "")

    def members(self, name: str) -> list[YamlNode]:
        """Return the members of a field, which may be a list or a single value."""
        return [member for node in self._fields.get(name, ()) for member in node.members()]

    def texts(self, name: str) -> tuple[str, ...]:
        """Return the text of each member of a field, except the empty ones."""
        return tuple(text for member in self.members(name) if (text := member.text()))

    def references(self, name: str, *keys: str) -> tuple[str, ...]:
        """Return what a field's required members name. Each is a text, or a map that has it under one of `keys`."""
        found: list[str] = []
        for member in self.members(name):
            fields = _Record(self.path, member, _SYNONYMS)
            if fields.text("required").lower() not in _FALSE:
                found.append(fields.text(*keys) or member.text())
        return tuple(filter(None, found))


def read_ledger(source: Source, text: str) -> Plan:
    """Return the content of a ledger, or raise a `DaypackError` that names the line at fault."""
    field_names = _field_names(source)
    statuses = {key_of(theirs): ours for theirs, ours in source.statuses}
    plan = Plan()
    for kind, section in _sections(source.path, text):
        for member in _members(source.path, section):
            record = _Record(source.path, member.node, field_names)
            id = record.text("id") or member.key
            if not id:
                raise DaypackError(f"{source.path}:{member.line} has a {kind} with no `id`. Give it one.")
            if kind == "task":
                plan.tasks.append(_task(record, id, member.line, statuses))
            else:
                details = "\n".join(filter(None, [record.text("summary"), *record.texts("acceptance")]))
                plan.aims.append(Aim(kind, id, record.text("title"), details))
    return plan


def _field_names(source: Source) -> dict[str, str]:
    """Return the format's name for each field that a file may call something else."""
    names = dict(_SYNONYMS)
    for theirs, ours in source.fields:
        names[key_of(theirs)] = _SYNONYMS.get(key_of(ours), key_of(ours))
    return names


def _sections(path: str, text: str) -> list[tuple[str, YamlNode]]:
    """Return each section of a ledger, after the kind of record that it holds."""
    documents = [document for document in load(path, text) if document.value]
    sections = [
        (_SECTIONS[key], node)
        for document in documents
        for key, node in _entries(path, document).items()
        if key in _SECTIONS
    ]
    if documents and not sections:
        raise DaypackError(f"{path}:{documents[0].line} has no `work_items`. List the tasks under that key.")
    return sections


def _task(record: _Record, id: str, line: int, statuses: Mapping[str, str]) -> Task:
    status = record.text("status")
    return Task(
        id=id,
        path=record.path,
        line=line,
        title=record.text("title"),
        status=status_of(statuses.get(_cached_key_of(status), status)),
        next_action=record.text("nextaction"),
        blocker=record.text("blocker"),
        summary=record.text("summary"),
        priority=record.text("priority"),
        owner=record.text("owner"),
        milestone=record.text("milestone"),
        acceptance=record.texts("acceptance"),
        needs=_split_at_commas(record.references("dependson", "id", "key")),
        goals=record.texts("goal"),
        tags=_split_at_commas(record.texts("tags")),
        paths=record.references("paths", "path"),
        evidence=record.references("evidence", "locator", "path"),
    )


def _split_at_commas(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(part.strip() for text in texts for part in text.split(",") if part.strip())


def _members(path: str, section: YamlNode) -> list[_Member]:
    """Return the records of a section, except the empty members of a list."""
    if section.is_map:
        members = [_Member(key.line, key.text(), value) for key, value in section.pairs()]
    else:
        members = [_Member(node.line, "", node) for node in section.members()]
    for member in members:
        if member.node.value and not member.node.is_map:
            written = echo(member.node.text(), 30)
            raise DaypackError(f"{path}:{member.line} has {written!r} for a record. Write `id:`, `title:`, ….")
    return [member for member in members if member.key or member.node.value]


def _entries(path: str, node: YamlNode) -> dict[str, YamlNode]:
    """Return a map's values by normalised key, with those that `<<` merges in. A text or a list has none."""
    merged: dict[str, YamlNode] = {}
    own: dict[str, YamlNode] = {}
    lines: dict[str, int] = {}
    for key, value in node.pairs():
        name = key.text()
        if name == "<<":
            for part in value.members():
                merged = _entries(path, part) | merged
        elif name in lines:
            raise DaypackError(f"{path}:{key.line} repeats {echo(name, 30)!r} of {path}:{lines[name]}. Keep one.")
        else:
            own[_cached_key_of(name)] = value
            lines[name] = key.line
    return merged | own
