"""Read the sections of a Markdown plan file as rules, goals or milestones.

A heading may end with attributes: `# Money {#money severity=hard scope=path value=billing/**}`.
"""

import re
from typing import NamedTuple

from ...indexer.text.markdown import Line, Section, split_sections
from .model import Aim, Rule, Source, key_of, words_of

_ATTRIBUTES = re.compile(r"\{ *(?=#|\w+ *=)(.*)")
_ATTRIBUTE = re.compile(r"""(?:#|\b(\w+) *= *)(?:"([^"]*)"|'([^']*)'|(\S*))""")
_LONGEST_ATTRIBUTES = 2000
_SCOPES = {key_of(scope): scope for scope in ("project", "path", "tag", "work_item", "agent")}


class PlanSection(NamedTuple):
    """A section whose heading is divided into a title and attributes."""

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


def read_sections(text: str) -> list[PlanSection]:
    return [_with_attributes(section) for section in split_sections(text)]


def _with_attributes(section: Section) -> PlanSection:
    title = section.title
    attributes: dict[str, str] = {}
    search_from = max(0, len(title) - _LONGEST_ATTRIBUTES)
    if title.endswith("}") and (braces := _ATTRIBUTES.search(title[:-1], search_from)):
        for key, double_quoted, single_quoted, bare in _ATTRIBUTE.findall(braces[1]):
            attributes[key.lower()] = (double_quoted or single_quoted or bare).rstrip(",")
        title = title[: braces.start()].strip()
    return PlanSection(section.line, section.level, title, attributes, section.lines)


def read_aims(source: Source, sections: list[PlanSection]) -> list[Aim]:
    """Return a goal or a milestone for each heading."""
    kind = "goal" if source.domain == "goal" else "milestone"
    return [Aim(kind, section.id, section.title, section.body) for section in sections if section.level]


def read_rules(source: Source, sections: list[PlanSection]) -> list[Rule]:
    """Return a rule for each section that has attributes or text, except for the file's introduction."""
    first_marked = next((section for section in sections if section.attributes), None)
    rules: list[PlanSection] = []
    for section in sections:
        if rules and _continues(section, rules[-1]):
            rules[-1].lines.extend([Line(section.line, section.title, is_code=False), *section.lines])
        elif section.attributes or section.body:
            # Defaults from the manifest give every section attributes, the first one too.
            is_introduction = not source.defaults and first_marked and _introduces(section, first_marked)
            if not is_introduction:
                rules.append(section)
    return [_rule(source, section) for section in rules]


def _continues(section: PlanSection, rule: PlanSection) -> bool:
    """Return whether a section is a plain subheading of a rule that has attributes."""
    return bool(rule.attributes) and not section.attributes and section.level > rule.level


def _introduces(section: PlanSection, first_marked: PlanSection) -> bool:
    """Return whether a section is the preamble or the title above the first rule that has attributes."""
    return section.line <= first_marked.line and section.level < min(first_marked.level, 2)


def _rule(source: Source, section: PlanSection) -> Rule:
    settings = dict(source.defaults) | section.attributes
    severity = key_of(settings.get("severity", ""))
    scope = _SCOPES.get(key_of(settings.get("scope", "")), "")
    value = settings.get("value", "")
    return Rule(
        id=section.id,
        place=f"{source.path}:{section.line}",
        title=section.title,
        body=section.body,
        severity=severity if severity in ("hard", "soft", "info") else "",
        scope=scope if value or scope == "project" else "",
        value=value,
    )
