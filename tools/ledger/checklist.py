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
        if lead and (_is_marked_as_id(lead) or len(series[_series(lead)]) > 1):
            id, title = lead["id"], title[lead.end() :]
            if lead["open"].startswith("**") and "**" not in lead["close"]:
                title = title.replace("**", "", 1)
        else:
            id = "-".join(words_of(title)[:_ID_WORDS])[:_ID_LENGTH] or "task"
            derived[id] += 1
            if derived[id] > 1:
                id += f"-{derived[id]}"
        tasks.append(_task(entry, id, path, title))
    return tasks


def _is_marked_as_id(lead: re.Match[str]) -> bool:
    """Return whether a title's first word is set off by punctuation, or can be nothing but an id."""
    return bool(lead["open"] or lead["close"] or _PLAINLY_AN_ID.match(lead["id"]))


def _series(lead: re.Match[str]) -> str:
    """Return an id without its number: `API-` for `API-7`."""
    return re.sub(r"[\d.]+[a-z]?$", "", lead["id"])


def _entries(section: PlanSection) -> Iterator[_Entry]:
    """Yield each outermost checkbox. The lines nested under it are added to it afterwards."""
    entry: _Entry | None = None
    paragraph: list[str] | None = None  # the text that a further line would continue
    for number, line, is_code in section.lines:
        text = line.lstrip()
        indent = len(line.removesuffix(text).expandtabs(4))
        item = None if is_code else _ITEM.match(text)
        has_checkbox = item is not None and item["mark"] is not None
        nesting_indent = 2 if has_checkbox else 1  # a checkbox that is off by one space is a sibling
        if not text:
            paragraph = None
        elif entry and indent >= entry.indent + nesting_indent:
            if item or (not is_code and _FIELD.match(text)):
                paragraph = [item["text"] if item else text]
                entry.nested.append(paragraph)
            elif is_code or paragraph is None:
                entry.notes.append(text)
            else:
                paragraph.append(text)
        elif item and has_checkbox:
            paragraph = [item["rest"]]
            entry = _Entry(number, indent, item["mark"].strip(), heading=section.title, title=paragraph)
            yield entry
        else:
            entry = None


def _task(entry: _Entry, id: str, path: str, title: str) -> Task:
    fields: dict[str, str] = {}
    criteria: list[str] = []
    for text in map(" ".join, entry.nested):
        if (found := _FIELD.match(text)) and (key := _field_name(found[1])) not in fields:
            fields[key] = found[2]
        elif text:
            criteria.append(re.sub(r"^\[X\]", "[x]", text))
    status = _MARKS.get(entry.mark) or f"unknown: [{entry.mark}]"
    if status == "planned":
        heading = status_of(entry.heading)
        status = heading if heading in ("in_progress", "blocked") else status
        status = status_of(fields["status"]) if "status" in fields else status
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
        blocker=fields.get("blocker", ""),
        summary="\n".join(entry.notes),
        priority=fields.get("priority", ""),
        owner=fields.get("owner", ""),
        milestone=entry.heading,
        acceptance=tuple(criteria),
        needs=tuple(id.removeprefix("#") for id in needs if id[0] == "#" or _PLAINLY_AN_ID.match(id)),
        may_need=tuple(id for id in needs if id[0] != "#" and not _PLAINLY_AN_ID.match(id)),
        # "and/or" and "fix(jsx/dom)" are words.
        paths=tuple(dict.fromkeys(path for path in paths if re.search(r"(\.\w+|[/*])$", path))),
    )


def _field_name(written: str) -> str:
    key = key_of(written)
    return {"nextaction": "next", "blocked": "blocker"}.get(key, key)
