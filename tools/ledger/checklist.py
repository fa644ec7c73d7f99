"""Read the tasks of a Markdown checklist: `- [ ] T012 text`, with its nested items as criteria."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from .model import Task, key_of, status_of, words_of
from .sections import PlanSection
from .task_ids import ID, PLAINLY_AN_ID, dependencies_in

_ITEM = re.compile(
    r"(?:[-*+•]|\d{1,9}[.)])(?:\s+|(?=\[))(?P<text>(?:\[(?P<mark> *|[xX]|[^\w\]])\]\*?(?![(\[:])\s*)?(?P<rest>.*))"
)
_MARKS = {"": "planned", "~": "in_progress", "/": "in_progress"} | dict.fromkeys("xX✓✔", "completed")
_LEADING_ID = re.compile(rf"(?P<open>[*_`\[(#]{{0,4}})(?P<id>{ID})(?P<close>[*_`\]):.]{{0,4}})(?:\s+[-–—:])?(?:\s+|$)")
_FIELD = re.compile(
    r"[*_]{0,2}(?P<name>next|next action|blocker|blocked|status|owner|priority)[*_]{0,2}:[*_]{0,2}\s*(?P<value>.+)",
    re.I,
)
_HELD_HEADING = re.compile(r"\W*(in[ _-]?progress|blocked)(?:[\W_]*$|\s*[(:\[–—]|\s+-\s|\s+(?:by|on|until)\b)", re.I)
_PATH = re.compile(r"(?<![\w./\\:@-])[\w.@-]{1,100}(?:[/\\][\w.@*\[\]-]{1,100}){0,30}[/\\][\w.@*\[\]-]{0,100}")
_ID_WORDS, _ID_LENGTH = 4, 32


@dataclass
class _Entry:
    """An outermost checkbox, with the lines that belong to it."""

    line: int
    indent: int
    mark: str  # what stands between its brackets
    heading: str
    title: list[str]  # its lines
    nested: list[list[str]] = field(default_factory=list[list[str]])  # the lines of each nested item
    notes: list[str] = field(default_factory=list[str])  # the other indented lines


def read_checklist(path: str, sections: list[PlanSection]) -> list[Task]:
    """Return the tasks of a checklist in their order. One that is written without an id gets one from its title."""
    entries = [entry for section in sections for entry in _entries(section) if any(entry.title)]
    titles = [" ".join(entry.title) for entry in entries]
    times_derived: Counter[str] = Counter()
    tasks: list[Task] = []
    for entry, title, lead in zip(entries, titles, _leading_ids(titles), strict=True):
        if lead:
            tasks.append(_task(entry, lead["id"], path, _after_id(title.strip(), lead)))
        else:
            tasks.append(_task(entry, _derive_id(title, times_derived), path, title.strip()))
    return tasks


def _leading_ids(titles: list[str]) -> list[re.Match[str] | None]:
    """Return the id with which each title opens, or None.

    `S3` in "S3 upload" is a word. An id is set off, or looks like nothing else, or is one of a series.
    """
    leads = [_LEADING_ID.match(title) for title in titles]
    series: dict[str, set[str]] = defaultdict(set)
    for lead in filter(None, leads):
        series[_series(lead)].add(lead["id"])
    return [lead if lead and (_is_marked_as_id(lead) or len(series[_series(lead)]) > 1) else None for lead in leads]


def _after_id(title: str, lead: re.Match[str]) -> str:
    """Return a title without its id, and without the end of a bold span that began before the id."""
    rest = title[lead.end() :]
    is_bold_open = lead["open"].startswith("**") and "**" not in lead["close"]
    return rest.replace("**", "", 1) if is_bold_open else rest


def _derive_id(title: str, times_derived: Counter[str]) -> str:
    """Return an id made of a title's first words, and count it. An id that was derived before gets a number."""
    id = "-".join(words_of(title)[:_ID_WORDS])[:_ID_LENGTH] or "task"
    times_derived[id] += 1
    return id if times_derived[id] == 1 else f"{id}-{times_derived[id]}"


def _is_marked_as_id(lead: re.Match[str]) -> bool:
    """Return whether a title's first word is set off by punctuation, or can be nothing but an id."""
    return bool(lead["open"] or lead["close"] or PLAINLY_AN_ID.match(lead["id"]))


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
    fields, criteria = _read_nested(entry)
    everything = "\n".join([title, *criteria, *entry.notes])
    dependencies = dependencies_in(everything)
    return Task(
        id=id,
        path=path,
        line=entry.line,
        title=title,
        status=_status(entry, fields),
        next_action=fields.get("next", ""),
        blocker=fields.get("blocker", ""),
        summary="\n".join(entry.notes),
        priority=fields.get("priority", ""),
        owner=fields.get("owner", ""),
        milestone=entry.heading,
        acceptance=tuple(criteria),
        needs=dependencies.sure,
        may_need=dependencies.possible,
        paths=_paths_in(everything),
    )


def _read_nested(entry: _Entry) -> tuple[dict[str, str], list[str]]:
    """Divide an entry's nested items into its fields, such as `Owner:`, and its criteria."""
    fields: dict[str, str] = {}
    criteria: list[str] = []
    for text in map(" ".join, entry.nested):
        found = _FIELD.match(text)
        if found and _field_name(found["name"]) not in fields:
            fields[_field_name(found["name"])] = found["value"]
        elif text:
            criteria.append(re.sub(r"^\[X\]", "[x]", text))
    return fields, criteria


def _status(entry: _Entry, fields: dict[str, str]) -> str:
    """Return the status that a task's mark gives. For an empty box, its `Status:` or else its heading decides."""
    status = _MARKS.get(entry.mark) or f"unknown: [{entry.mark}]"
    if status != "planned":
        return status
    if "status" in fields:
        return status_of(fields["status"])
    heading = _HELD_HEADING.match(entry.heading)
    return status_of(heading[1]) if heading else status


def _paths_in(text: str) -> tuple[str, ...]:
    """Return the files, folders and globs that a text names."""
    paths = (found.rstrip(".").replace("\\", "/") for found in _PATH.findall(text))
    # "and/or" and "fix(jsx/dom)" are words.
    return tuple(dict.fromkeys(path for path in paths if re.search(r"(\.\w+|[/*])$", path)))


def _field_name(written: str) -> str:
    key = key_of(written)
    return {"nextaction": "next", "blocked": "blocker"}.get(key, key)
