"""Outline documents, schemas and settings. Most are read line by line, at a fraction of the cost of a parse.

Invariant: the time taken is linear in the text, whatever it holds.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ..text.markdown import split_sections
from ..text.roles import role_of
from .shared.base import Heading, Language, Outline

MOST_KEYS = 200  # a level of a settings file with more keys than this is data, not structure


class Opening(NamedTuple):
    """The start of an entry. One without a name only ends the entries before it."""

    depth: int
    name: str
    offset: int


class _OpenEntry(NamedTuple):
    depth: int
    position: int  # in the list of headings


class Scanned(Outline):
    """A format in which only the starts of entries are found. Their ends follow from their depths."""

    kind = "section"

    def openings(self, text: str) -> Iterator[Opening]:
        raise NotImplementedError

    def headings(self, text: str) -> list[Heading]:
        """Return the entries. Each ends above the next one that is no deeper, and above that one's comment."""
        lines = text.split("\n")
        headings: list[Heading] = []
        unclosed: list[_OpenEntry] = []

        def close(depth: int, last_line: int) -> None:
            while unclosed and unclosed[-1].depth >= depth:
                position = unclosed.pop().position
                heading = headings[position]
                while last_line > heading.start and self._is_blank_or_comment(lines[last_line - 1]):
                    last_line -= 1
                headings[position] = heading._replace(end=max(heading.start, last_line))

        line, counted_to = 1, 0
        for depth, name, offset in self.openings(text):
            line += text.count("\n", counted_to, offset)
            counted_to = offset
            close(depth, last_line=line - 1)
            line_is_taken = bool(headings) and headings[-1].start == line
            if name and not line_is_taken:
                unclosed.append(_OpenEntry(depth, len(headings)))
                headings.append(Heading(name, self.kind, line, line))
        close(0, last_line=len(lines))
        return headings

    def _is_blank_or_comment(self, line: str) -> bool:
        content = line.lstrip()
        return not content or content.startswith(self.line_comments)


class Markdown(Scanned):
    line_comments = ()
    # What a reader does not see of a title: link targets, anchors, and the signs for code, links and bold.
    _MARKUP = re.compile(r"\]\([^)]*\)|\{#[^}]*\}|<a\b[^>]*>|</a>|[`\[\]]|\*\*")
    _LONGEST_TITLE = 400

    def openings(self, text: str) -> Iterator[Opening]:
        line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        for section in split_sections(text):
            if section.title:
                words = self._MARKUP.sub("", section.title[: self._LONGEST_TITLE]).split()
                yield Opening(section.level, " ".join(words), line_starts[section.line - 1])


class Sql(Scanned):
    line_comments = ("--",)
    _TOKEN = re.compile(
        r"""
        --.* | /\*(?s:.*?)(?:\*/|\Z) | '[^']*+'?  # comments and strings are passed over
        | (?P<body_quote>\$\w*+\$) (?s:.*?) (?:(?P=body_quote)|\Z)
        | ^[ \t]*+ (?:create|alter)\s++ (?:[\w=@`%]++\s++){0,5}?
            (?P<object>table|view|function|procedure|trigger|index|type|sequence)\s++
            (?:(?:concurrently|only|if|not|exists)\s++)*+
            (?P<name>(?:[\w$.]|"[^"\n]*+"|`[^`\n]*+`|\[[^\]\n]*+\])++)
        | ^(?P<verb>create|alter|drop|insert|update|delete|select|grant|comment|commit|go|delimiter)\b
        """,
        re.MULTILINE | re.IGNORECASE | re.VERBOSE,
    )

    def openings(self, text: str) -> Iterator[Opening]:
        in_routine = False
        for token in self._TOKEN.finditer(text):
            if token["object"]:
                in_routine = token["object"].lower() in ("function", "procedure", "trigger")
                name = re.sub(r'["`\[\]]', "", token["name"]).rpartition(".")[2]
                is_unnamed = name.lower() == "on"  # `CREATE INDEX ON users`
                yield Opening(0, "" if is_unnamed else name, token.start())
            elif token["body_quote"]:
                in_routine = False
            elif token["verb"]:
                is_in_body = in_routine and token["verb"].lower() in ("select", "insert", "update", "delete")
                if not is_in_body and not self._continues_statement(text, token.start()):
                    yield Opening(0, "", token.start())

    def _continues_statement(self, text: str, offset: int) -> bool:
        before = text[max(0, offset - 400) : offset].rstrip().lower()
        return before.endswith((" as", "\nas", "union", " all", "("))


class _Settings(Scanned):
    """A format of which the two upper levels of keys are outlined."""

    kind = "key"

    def outlines(self, path: str) -> bool:
        """Leave out fixtures, which come in thousands and repeat the same keys."""
        return role_of(path) not in ("test", "vendored")

    def headings(self, text: str) -> list[Heading]:
        """Return the keys, without any level that has too many of them."""
        groups: list[list[Heading]] = []  # each is a top-level key, followed by the keys inside it
        for heading in super().headings(text):
            if not groups or groups[-1][0].end < heading.start:
                groups.append([])
            groups[-1].append(heading)
        if len(groups) > MOST_KEYS:
            return []
        keys: list[Heading] = []
        for group in groups:
            keys += group if len(group) <= MOST_KEYS else group[:1]
        return keys


class Json(_Settings):
    """Levels are recognised by their indentation, so a minified file has no outline."""

    line_comments = ("//",)
    # The opening brace, any comments around it, and the indentation of the first key.
    _START = re.compile(r'(?:\s|//.*+)*+\{(?:\s*?\n[ \t]*+(?://|/?\*).*+)*+\s*?\n(?P<indent>[ \t]++)"')

    def openings(self, text: str) -> Iterator[Opening]:
        start = self._START.match(text)
        if not start:
            return
        key_or_closer = rf'\n(?P<indent>(?:{start["indent"]}){{0,2}}+)(?:"(?P<key>(?:\\.|[^"\\\n])*+)" *:|[}}\]])'
        for line in re.finditer(key_or_closer, text):
            depth, offset = len(line["indent"]), line.start() + 1
            if line["key"] is None:  # a closing bracket ends the keys inside it, but belongs to its own key
                yield Opening(depth + 1, "", offset)
            else:
                yield Opening(depth, line["key"], offset)


class Yaml(_Settings):
    _LINE = re.compile(
        r"^(?P<indent> {0,8}+)(?:"
        r"(?:-|---|\.\.\.)(?!\S)"  # a list item, or the border of a document
        r"""|(?P<key>"[^"\n]*+"|'[^'\n]*+'|[\w$/.<](?:[^:#\n]|:(?=\S))*+):(?!\S) *+(?P<value_start>\S?))""",
        re.MULTILINE,
    )

    def openings(self, text: str) -> Iterator[Opening]:
        in_map = False  # the current top-level key holds keys, not a list or text
        inner_indent = 0  # the indentation of those keys; 0 until the first is seen
        for line in self._LINE.finditer(text):
            indent = len(line["indent"])
            name = (line["key"] or "").strip("\"' ")
            is_unindented_item = line[0] == "-"
            if indent == 0 and not is_unindented_item:
                in_map = bool(name) and line["value_start"] in ("", "#", "&")
                inner_indent = 0
                yield Opening(0, name, line.start())
            elif in_map and inner_indent in (0, indent):
                in_map = bool(name)
                inner_indent = indent
                yield Opening(1, name, line.start())


class Toml(_Settings):
    _LINE = re.compile(
        r"""(?P<quotes>"{3}|'{3})(?s:.*?)(?:(?P=quotes)|\Z)"""  # a string of several lines is passed over
        r"""|^\[\[?+(?P<table>[\w."' -]++)\]\]?[ \t]*+(?:#|$)"""
        r"""|^[ \t]*+(?P<key>[\w."'-]++) *="""
        r"|#.*",
        re.MULTILINE,
    )

    def openings(self, text: str) -> Iterator[Opening]:
        for line in self._LINE.finditer(text):
            if name := line["table"] or line["key"]:
                depth = 0 if line["table"] else 1
                yield Opening(depth, re.sub("[\"' ]", "", name), line.start())


class Protobuf(Language):
    grammar = "proto"
