"""Read the tasks of a Markdown checklist: `- [ ] T012 text`, with its nested items as criteria."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from .model import Task, key_of, status_of, words_of
from .sections import PlanSection

_ITEM = re.compile(
    r"(?:[-*+•]|\d{1,9}[.)])(?:\s+|(?=\[))(?P<text>(?:\[(?P<mark> *|[xX]|[^\w\]])\]\*?(?![(\[:])\s*)?(?P<rest>.*))"
)
_MARKS = {"": "planned", "~": "in_progress", "/": "in_progress"} | dict.fromkeys("xX✓✔", "completed")
_ID = r"(?:[A-Z][A-Z0-9]{0,11}[-_]){0,3}[A-Za-z]{0,8}-?\d{1,9}(?:\.\d{1,4}){0,4}[a-z]?"
_LEADING_ID = re.compile(rf"(?P<open>[*_`\[(#]{{0,4}})(?P<id>{_ID})(?P<close>[*_`\]):.]{{0,4}})(?:\s+[-–—:])?(?:\s+|$)")
_PLAINLY_AN_ID = re.compile(r"T\d.*|\D*0\d.*|(?!UTF-|SHA-|ISO-|RFC-|AES-|CVE-)[A-Z].*-\d+")
_FIELD = re.compile(
    r"[*_]{0,2}(next|next action|blocker|blocked|status|owner|priority)[*_]{0,2}:[*_]{0,2}\s*(.+)", re.I
)
_DEPENDS = re.compile(
    rf"\b(?i:depends on|dependencies|blocked by)[*:_ ]{{1,6}}((?:#?{_ID}\b(?:, and |, ?| and | & )?){{1,200}})"
)
_PATH = re.compile(r"(?<![\w./\\:@-])[\w.@-]{1,100}(?:[/\\][\w.@*\[\]-]{1,100}){0,30}[/\\][\w.@*\[\]-]{0,100}")
_ID_WORDS, _ID_LENGTH = 4, 32


@dataclass
class _Entry:
    line: int
    indent: int
    mark: str
    heading: str
    title: list[str]  # its lines
    nested: list[list[str]] = field(default_factory=list[list[str]])
    notes: list[str] = field(default_factory=list[str])


def read_checklist(path: str, sections: list[PlanSection]) -> list[Task]:
    entries = [entry for section in sections for entry in _entries(section) if any(entry.title)]
    leads = [_LEADING_ID.match(" ".join(entry.title)) for entry in entries]
    series: dict[str, set[str]] = defaultdict(set)
    for lead in filter(None, leads):
        series[_series(lead)].add(lead["id"])
    derived: Counter[str] = Counter()
    tasks: list[Task] = []
    for entry, lead in zip(entries, leads, strict=True):
        title = " ".join(entry.title).strip()
        # `S3` in "S3 upload" is a word: an id is set off, or looks like nothing else, or is one of a series.
        if lead and (
            lead["close"] or lead["open"] or _PLAINLY_AN_ID.match(lead["id"]) or len(series[_series(lead)]) > 1
        ):
            id, title = lead["id"], title[lead.end() :]
            if lead["open"].startswith("**") and "**" not in lead["close"]:
                title = title.replace("**", "", 1)
        else:
            id = "-".join(words_of(title)[:_ID_WORDS])[:_ID_LENGTH] or "task"
            derived[id] += 1
            id += f"-{derived[id]}" * (derived[id] > 1)
        tasks.append(_task(entry, id, path, title))
    return tasks


def _series(lead: re.Match[str]) -> str:
    return re.sub(r"[\d.]+[a-z]?$", "", lead["id"])


def _entries(section: PlanSection) -> Iterator[_Entry]:
    entry: _Entry | None = None
    paragraph: list[str] | None = None  # the text that a further line would continue
    for number, line, literal in section.lines:
        text = line.lstrip()
        indent = len(line[: len(line) - len(text)].expandtabs(4))
        item = None if literal else _ITEM.match(text)
        if not text:
            paragraph = None
        elif entry and indent > entry.indent + bool(item and item["mark"] is not None):
            if item or (not literal and _FIELD.match(text)):
                entry.nested.append(paragraph := [item["text"] if item else text])
            else:
                (entry.notes if literal or paragraph is None else paragraph).append(text)
        elif item and item["mark"] is not None:
            yield (entry := _Entry(number, indent, item["mark"].strip(), section.title, paragraph := [item["rest"]]))
        else:
            entry = None


def _task(entry: _Entry, id: str, path: str, title: str) -> Task:
    fields: dict[str, str] = {}
    criteria: list[str] = []
    for text in map(" ".join, entry.nested):
        if (found := _FIELD.match(text)) and (key := key_of(found[1])[:4]) not in fields:
            fields[key] = found[2]
        elif text:
            criteria.append(re.sub(r"^\[X\]", "[x]", text))
    status = _MARKS.get(entry.mark) or f"unknown: [{entry.mark}]"
    if status == "planned":
        heading = status_of(entry.heading)
        status = heading if heading in ("in_progress", "blocked") else status
        status = status_of(fields["stat"]) if "stat" in fields else status
    everything = "\n".join([title, *criteria, *entry.notes])
    needs = [id for listed in _DEPENDS.findall(everything) for id in re.findall(f"#?{_ID}", listed)]
    paths = (found.rstrip(".").replace("\\", "/") for found in _PATH.findall(everything))
    return Task(
        id,
        path,
        entry.line,
        title,
        status,
        next_action=fields.get("next", ""),
        blocker=fields.get("bloc", ""),
        summary="\n".join(entry.notes),
        priority=fields.get("prio", ""),
        owner=fields.get("owne", ""),
        milestone=entry.heading,
        acceptance=tuple(criteria),
        needs=tuple(id.removeprefix("#") for id in needs if id[0] == "#" or _PLAINLY_AN_ID.match(id)),
        may_need=tuple(id for id in needs if id[0] != "#" and not _PLAINLY_AN_ID.match(id)),
        # "and/or" and "fix(jsx/dom)" are words.
        paths=tuple(dict.fromkeys(path for path in paths if re.search(r"(\.\w+|[/*])$", path))),
    )
