"""Split Markdown at its headings, and read the sections as rules, goals or milestones.

Invariant: nothing in a code block, an HTML comment or the front matter is taken for a heading or a task.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .model import Aim, Rule, Source, key_of, words_of

_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_UNDERLINE = re.compile(r" {0,3}(={2,}|-{2,})[ \t]*")
_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})")
_FRONT_MATTER = re.compile(r"---[ \t]*\n\w+:.*\n(?:.*\n){0,200}?---[ \t]*(?=\n)")
_ATTRIBUTES = re.compile(r"\{ *(?=#|\w+ *=)(.*)")
_ATTRIBUTE = re.compile(r"""(?:#|\b(\w+) *= *)(?:"([^"]*)"|'([^']*)'|(\S*))""")
_SCOPES = {key_of(scope): scope for scope in ("project", "path", "tag", "work_item", "agent")}


class Line(NamedTuple):
    number: int
    text: str
    literal: bool  # inside a code block


class Section(NamedTuple):
    line: int
    level: int  # 0 for the text above the first heading
    title: str
    attributes: dict[str, str]  # the `#id` is under ""
    lines: list[Line]

    @property
    def id(self) -> str:
        return self.attributes.get("") or "-".join(words_of(self.title)) or "preamble"

    @property
    def body(self) -> str:
        return "\n".join(line.text for line in self.lines).strip()


def split_sections(text: str) -> list[Section]:
    sections = [Section(1, 0, "", {}, [])]
    for line in _visible_lines(text):
        above = sections[-1].lines
        if not line.literal and (found := _HEADING.match(line.text)):
            title, _, last = found[2].rpartition(" ")
            sections.append(_section(line.number, len(found[1]), found[2] if last.strip("#") else title))
        elif not line.literal and _UNDERLINE.fullmatch(line.text) and _ends_with_a_title(above):
            number, title, _ = above.pop()
            sections.append(_section(number, 1 if "=" in line.text else 2, title))
        else:
            above.append(line)
    return sections


def _ends_with_a_title(lines: list[Line]) -> bool:
    alone = len(lines) == 1 or (len(lines) > 1 and not lines[-2].text)
    return alone and not lines[-1].literal and re.match(r"(?![-*+] |\d+[.)] )\S", lines[-1].text) is not None


def _section(line: int, level: int, heading: str) -> Section:
    heading = heading.strip()
    found = _ATTRIBUTES.search(heading[:-1], max(0, len(heading) - 2000)) if heading.endswith("}") else None
    pairs = _ATTRIBUTE.findall(found[1]) if found else []
    attributes = {key.lower(): "".join(values).rstrip(",") for key, *values in pairs}
    return Section(line, level, heading[: found.start()].strip() if found else heading, attributes, [])


def _visible_lines(text: str) -> Iterator[Line]:
    front = _FRONT_MATTER.match(text)
    skipped = front[0].count("\n") + 1 if front else 0
    fence, in_comment = "", False
    for number, line in enumerate(map(str.rstrip, text.split("\n")[skipped:]), skipped + 1):
        if fence:
            yield Line(number, line, True)
            fence = "" if line.lstrip().startswith(fence) and not line.lstrip().strip(fence[0]) else fence
        elif in_comment or line.lstrip().startswith("<!--"):
            in_comment = "-->" not in line
        else:
            fence = found[1] if (found := _FENCE.match(line)) else ""
            yield Line(number, line, bool(fence))


def read_aims(source: Source, sections: list[Section]) -> list[Aim]:
    kind = "goal" if source.domain == "goal" else "milestone"
    return [Aim(kind, section.id, section.title, section.body) for section in sections if section.level]


def read_rules(source: Source, sections: list[Section]) -> list[Rule]:
    """A plain heading under a rule continues it. Where rules have attributes, the file's title is not one of them."""
    marked = [section for section in sections if section.attributes]
    rules: list[Section] = []
    for section in sections:
        if not section.attributes and rules and rules[-1].attributes and section.level > rules[-1].level:
            rules[-1].lines.extend([Line(section.line, section.title, False), *section.lines])
        elif section.attributes or section.body:
            introduces = marked and section.line <= marked[0].line and section.level < min(marked[0].level, 2)
            if not introduces or source.defaults:
                rules.append(section)
    return [_rule(source, section) for section in rules]


def _rule(source: Source, section: Section) -> Rule:
    settings = dict(source.defaults) | section.attributes
    severity, value = key_of(settings.get("severity", "")), settings.get("value", "")
    scope = _SCOPES.get(key_of(settings.get("scope", "")), "")
    return Rule(
        section.id,
        f"{source.path}:{section.line}",
        section.title,
        section.body,
        severity if severity in ("hard", "soft", "info") else "",
        scope if value or scope == "project" else "",
        value,
    )
