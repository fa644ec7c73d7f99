"""Terraform: the files of one folder are a module, whose blocks are named as its expressions write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..facts import Symbol
from .shared.base import Heading
from .shared.project import Project, folder_of, join, remembered
from .shared.schema import Lines, Reference, Schema, blanked, references_to

_PREFIXES = {"variable": "var", "resource": ""}  # any other kind of block is written with its own word
_IN_CODE = re.compile(
    r'(?P<comment>(?:#|//).*|/\*(?s:.*?)(?:\*/|\Z))|<<-?(?P<label>\w+)(?=[ \t]*+$)|["{}]', re.MULTILINE
)
_IN_TEXT = re.compile(r'\\.|\$\$\{|%%\{|(?P<code>[$%]\{)|"|\n[ \t]*+(?P<line>\w++(?=[ \t]*+$))?', re.MULTILINE)
_STRUCTURE = re.compile(r"^[ \t]*+(?P<word>[\w-]++)[ \t]*+(?P<assigned>=(?!=))?|[][(){}]|\n", re.MULTILINE)
_LABEL = re.compile(r"[\w-]+")
_ADDRESS = re.compile(r"(?<![\w.-])(?P<block>(?:data\.)?[\w-]++\.[\w-]++)(?:\[[^\]\n]*+\])?(?:\.(?P<member>[\w-]++))?")
_LOCAL_SOURCE = re.compile(r'\s*source\s*=\s*"(\.[^"]*)"')


class _Entry(NamedTuple):
    """A block at the top level, or an attribute directly in one."""

    words: list[str]  # a block's kind and labels, or an attribute's name
    start: int
    end: int
    attributes: list["_Entry"]


class Terraform(Schema):
    family = "terraform"
    line_comments = ("#", "//")

    def headings(self, text: str) -> list[Heading]:
        found: list[Heading] = []
        for block in _blocks(text):
            kind, *labels = block.words
            if labels:
                found.append(Heading(labels[-1], "key", block.start, block.end, _address(block)))
            for value in block.attributes if kind == "locals" else ():
                found.append(Heading(value.words[0], "key", value.start, value.end, f"local.{value.words[0]}"))
        return found

    def references(self, project: Project, path: str) -> Iterator[Reference]:
        """Yield the addresses in expressions, and the variables and outputs of the local modules that are called."""
        folder = folder_of(path)
        code = _code_of(project.snapshot.text(path))
        lines = Lines(code)
        for address in _ADDRESS.finditer(code):
            line = lines.at(address.start())
            yield from references_to(line, _module(project, folder).get(address["block"], []))
            source = _sources(project, folder).get(address["block"])
            if source is not None:
                yield from references_to(line, _module(project, source).get(f"output.{address['member']}", []))
        for block in _blocks_of_file(project, path):
            source = _sources(project, folder).get(_address(block))
            for argument in block.attributes if source is not None else ():
                yield from references_to(
                    argument.start, _module(project, source or "").get(f"var.{argument.words[0]}", [])
                )


def _address(block: _Entry) -> str:
    kind, *labels = block.words
    return ".".join([_PREFIXES.get(kind, kind), *labels]).lstrip(".")


def _code_of(text: str) -> str:
    """Return a text without its comments and the prose of its strings. The code in `${…}` is kept."""
    pieces: list[str] = []
    closers: list[str] = []  # what ends each open brace, string or here-document
    position = 0
    while found := (_IN_CODE if (closers or ["}"])[-1] == "}" else _IN_TEXT).search(text, position):
        skipped, token = text[position : found.start()], found[0]
        position = found.end()
        if found.re is _IN_CODE:
            pieces += [
                skipped,
                blanked(token) if found["comment"] else "(".ljust(len(token)) if found["label"] else token,
            ]
            if token == "}" and closers:
                closers.pop()
            elif token in ("{", '"') or found["label"]:
                closers.append("}" if token == "{" else found["label"] or '"')
        elif found["code"]:
            pieces += [blanked(skipped), " {"]
            closers.append("}")
        elif found["line"] == closers[-1]:
            pieces += [blanked(skipped), blanked(token[:-1]), ")"]
            closers.pop()
        else:
            pieces.append(blanked(skipped + token))
            if closers[-1] == '"' and token[0] in '"\n':
                closers.pop()
    return "".join([*pieces, text[position:]])


def _blocks(text: str) -> list[_Entry]:
    code = _code_of(text) + "\n"
    lines = Lines(code)
    blocks: list[_Entry] = []
    depth = 0
    in_block = in_attribute = False
    for token in _STRUCTURE.finditer(code):
        depth = max(0, depth + (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}")))
        line = lines.at(token.start())
        if token["word"] and depth == 0 and not token["assigned"]:
            head, brace, _ = text[token.start() : code.index("\n", token.end())].partition("{")
            if in_block := bool(brace):
                blocks.append(_Entry(_LABEL.findall(head), line, line, []))
        elif in_block and token["assigned"] and depth == 1:
            in_attribute = True
            blocks[-1].attributes.append(_Entry([token["word"]], line, line, []))
        elif in_block and token[0] == "\n" and depth <= 1:
            if in_attribute:
                blocks[-1].attributes[-1] = blocks[-1].attributes[-1]._replace(end=line)
            blocks[-1] = blocks[-1]._replace(end=min(line, lines.at(len(text))))
            in_block, in_attribute = depth == 1, False
    return blocks


@remembered
def _blocks_of_file(project: Project, path: str) -> list[_Entry]:
    return _blocks(project.snapshot.text(path))


@remembered
def _files_by_folder(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in project.snapshot.defining(Terraform().namespace("")):
        found.setdefault(folder_of(path), []).append(path)
    return found


@remembered
def _module(project: Project, folder: str) -> dict[str, list[Symbol]]:
    """Return the definitions of the module in a folder, by their addresses."""
    found: dict[str, list[Symbol]] = {}
    for path in _files_by_folder(project).get(folder, []):
        for symbol in project.snapshot.facts(path).symbols:
            found.setdefault(symbol.qualified, []).append(symbol)
    return found


@remembered
def _sources(project: Project, folder: str) -> dict[str, str]:
    """Return the folder of each module of the project that a module calls, by the address of that call."""
    found: dict[str, str] = {}
    for path in _files_by_folder(project).get(folder, []):
        lines = project.snapshot.text(path).split("\n")
        calls = [block for block in _blocks_of_file(project, path) if block.words[0] == "module"]
        for call in calls:
            for argument in call.attributes:
                if source := _LOCAL_SOURCE.match(lines[argument.start - 1]):
                    found[_address(call)] = join(folder, source[1])
    return found
