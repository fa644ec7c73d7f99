"""Read the tasks, goals and milestones of a YAML ledger in AWR's format. Other fields are passed over."""

import functools
from collections.abc import Iterator, Mapping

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
_key = functools.lru_cache(maxsize=1024)(key_of)


class _Record:
    """The fields of one map. Where a field goes by two names, its values are taken together."""

    def __init__(self, path: str, node: YamlNode, names: Mapping[str, str]) -> None:
        self.fields: dict[str, list[YamlNode]] = {}
        for key, value in _entries(path, node).items():
            self.fields.setdefault(names.get(key, key), []).append(value)

    def text(self, *names: str) -> str:
        return next((text for name in names for node in self.fields.get(name, ()) if (text := node.text())), "")

    def nodes(self, name: str) -> Iterator[YamlNode]:
        for node in self.fields.get(name, ()):
            yield from [node] if node.is_map or isinstance(node.value, str) else node.value

    def texts(self, name: str) -> tuple[str, ...]:
        return tuple(filter(None, map(YamlNode.text, self.nodes(name))))


def read_ledger(source: Source, text: str) -> Plan:
    path, plan = source.path, Plan()
    names = _SYNONYMS | {key_of(theirs): _SYNONYMS.get(key_of(ours), key_of(ours)) for theirs, ours in source.fields}
    statuses = {key_of(theirs): ours for theirs, ours in source.statuses}
    documents = [node for node in load(path, text) if node.value]
    sections = [(key, node) for top in documents for key, node in _entries(path, top).items() if key in _SECTIONS]
    if documents and not sections:
        raise DaypackError(f"{path}:{documents[0].line} has no `work_items`. List the tasks under that key.")
    for key, section in sections:
        for line, listed_id, node in _members(path, section):
            record = _Record(path, node, names)
            id = record.text("id") or listed_id
            if not id:
                raise DaypackError(f"{path}:{line} has a {_SECTIONS[key]} with no `id`. Give it one.")
            if key == "workitems":
                plan.tasks.append(_task(record, id, path, line, statuses))
            else:
                details = "\n".join(filter(None, [record.text("summary"), *record.texts("acceptance")]))
                plan.aims.append(Aim(_SECTIONS[key], id, record.text("title"), details))
    return plan


def _task(record: _Record, id: str, path: str, line: int, statuses: Mapping[str, str]) -> Task:
    def references(name: str, *keys: str) -> tuple[str, ...]:
        found: list[str] = []
        for node in record.nodes(name):
            fields = _Record(path, node, _SYNONYMS)
            if fields.text("required").lower() not in ("false", "no", "off", "0"):
                found.append(fields.text(*keys) or node.text())
        return tuple(filter(None, found))

    def split(texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(part for text in texts for part in map(str.strip, text.split(",")) if part)

    status = record.text("status")
    return Task(
        id,
        path,
        line,
        record.text("title"),
        status_of(statuses.get(_key(status), status)),
        next_action=record.text("nextaction"),
        blocker=record.text("blocker"),
        summary=record.text("summary"),
        priority=record.text("priority"),
        owner=record.text("owner"),
        milestone=record.text("milestone"),
        acceptance=record.texts("acceptance"),
        needs=split(references("dependson", "id", "key")),
        goals=record.texts("goal"),
        tags=split(record.texts("tags")),
        paths=references("paths", "path"),
        evidence=references("evidence", "locator", "path"),
    )


def _members(path: str, section: YamlNode) -> list[tuple[int, str, YamlNode]]:
    """The records of a list or of a map keyed by id: the line, the key if any, and the fields."""
    if section.is_map:
        members = [(key.line, key.text(), value) for key, value in section.pairs()]
    else:
        members = [(node.line, "", node) for node in ([section] if isinstance(section.value, str) else section.value)]
    for line, _, node in members:
        if node.value and not node.is_map:
            raise DaypackError(f"{path}:{line} has {echo(node.text(), 30)!r} for a record. Write `id:`, `title:`, ….")
    return [(line, key, node) for line, key, node in members if key or node.value]


def _entries(path: str, node: YamlNode) -> dict[str, YamlNode]:
    """A map's values by normalised key, with those that `<<` merges in. Anything else has none."""
    merged: dict[str, YamlNode] = {}
    own: dict[str, YamlNode] = {}
    lines: dict[str, int] = {}
    for key, value in node.pairs() if node.is_map else ():
        name = key.text()
        if name == "<<":
            for part in [value] if value.is_map or isinstance(value.value, str) else value.value:
                merged = _entries(path, part) | merged
            continue
        if name in lines:
            raise DaypackError(f"{path}:{key.line} repeats {echo(name, 30)!r} of {path}:{lines[name]}. Keep one.")
        own[_key(name)], lines[name] = value, key.line
    return merged | own
