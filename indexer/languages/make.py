"""Makefiles: a target is used by the rules that depend on it, and by the commands that make it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..facts import Symbol
from .shared.base import Heading
from .shared.project import Project, folder_of, join
from .shared.schema import Lines, Reference, Schema, blanked, definitions_named, nearest, references_to

_DEFINE = re.compile(r"^define\b.*?(?:^endef\b|\Z)", re.MULTILINE | re.DOTALL)
_LINE = r"(?:\\\n|.)*+"
# A rule with its recipe, or any other line, which is passed over with its continuations.
_RULE = re.compile(
    r"^(?P<targets>[\w./%$][\w./%$(){}+ -]*+)::?+(?!=)(?P<needs>(?:\\\n|[^\n;#=])*+)(?!=)"
    rf"{_LINE}(?:(?:\n(?:(?:#|if|else\b|endif\b).*+)?)*?\n\t{_LINE})*+|^{_LINE}",
    re.MULTILINE,
)
_NEED = re.compile(r"[^\s|\\]+")
# `make` where a command starts, as it does not in "to make tests pass".
_COMMAND = re.compile(
    r"""(?:(?:^|[`"'(;&|:$]|\bRUN|\bsudo|\bthen)[ \t@+-]*+(?:\w++=\S*+ ++)*+make|\$[({]MAKE[)}])"""
    r"""(?P<arguments>(?: ++[\w./=$(){}-]++)++)""",
    re.MULTILINE,
)


class _Rule(NamedTuple):
    targets: list[str]
    start: int
    end: int
    needs: list[tuple[int, str]]  # the line and name of each prerequisite


class Make(Schema):
    family = "make"

    def headings(self, text: str) -> list[Heading]:
        return [Heading(name, "section", rule.start, rule.end) for rule in _rules(text) for name in rule.targets]

    def references(self, project: Project, path: str) -> Iterator[Reference]:
        text = project.snapshot.text(path)
        if project.snapshot.language(path) == "make":
            for line, name in (need for rule in _rules(text) for need in rule.needs):
                yield from _references(project, path, line, name, folder_of(path))
        lines = Lines(text)
        for command in _COMMAND.finditer(text) if "make " in text or "MAKE" in text else ():
            yield from _goals(project, path, lines.at(command.end()), command["arguments"].split())


def _rules(text: str) -> Iterator[_Rule]:
    """Yield the rules, without the special ones such as `.PHONY`."""
    text = _DEFINE.sub(lambda found: blanked(found[0]), text)
    lines = Lines(text)
    for rule in _RULE.finditer(text):
        written = rule["targets"] or ""
        is_function_call = re.search(r"\$\(\w+ ", written)  # `$(error no such thing: x)`
        targets = [name for name in written.split() if not re.fullmatch(r"\.[A-Z_]+", name)]
        if targets and not is_function_call:
            needs = [(lines.at(need.start()), need[0]) for need in _NEED.finditer(text, *rule.span("needs"))]
            yield _Rule(targets, lines.at(rule.start()), lines.at(rule.end()), needs)


def _goals(project: Project, path: str, line: int, arguments: list[str]) -> Iterator[Reference]:
    """Yield the targets that a command names. The first word that is none ends the command."""
    folder = None
    for before, word in zip(["", *arguments], arguments, strict=False):
        if before == "-C":
            folder = join(folder_of(path), word) if join(folder_of(path), word) in project.folders else join(word)
        elif not (word.startswith("-") or "=" in word or before in ("-f", "-j")):
            found = _references(project, path, line, word.rstrip(".)"), folder)
            if not found:
                return
            yield from found


def _references(project: Project, path: str, line: int, name: str, folder: str | None) -> list[Reference]:
    """Return what a name means in a folder, or else in a file to include. With no folder, the nearest is a guess."""
    defined = definitions_named(project, "make", name)
    if folder is None:
        targets = nearest(path, defined)
        is_certain = len({symbol.path for symbol in defined}) == 1 or any(symbol.path == path for symbol in targets)
    else:
        included = [symbol for symbol in defined if symbol.path.endswith(".mk") or path.endswith(".mk")]
        targets = nearest(path, [symbol for symbol in defined if folder_of(symbol.path) == folder] or included)
        is_certain = True
    return references_to(line, _first_rules(targets), certain=is_certain, kind="calls")


def _first_rules(symbols: list[Symbol]) -> list[Symbol]:
    """Return one rule for each file, since the rules of one target add up."""
    return list({symbol.path: symbol for symbol in reversed(symbols)}.values())
