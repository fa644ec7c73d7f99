"""Outlines of documents, schemas and settings. Most are read line by line, at a fraction of the cost of a parse.

Invariant: the time taken is linear in the text, whatever it holds.
"""

import re
from collections.abc import Iterator

from ..text.roles import role_of
from .shared.base import Heading, Language, Outline

MOST_KEYS = 200

Opening = tuple[int, str, str, int]  # depth, name, kind and offset; one without a name only ends those before it


class _Scanned(Outline):
    def openings(self, text: str) -> Iterator[Opening]:
        raise NotImplementedError

    def headings(self, text: str) -> list[Heading]:
        """An entry ends above the next one that is no deeper, and above that one's comment."""
        found: list[Heading] = []
        unclosed: list[tuple[int, int]] = []  # depth, and place in `found`
        lines, line, done = text.split("\n"), 1, 0
        for depth, name, kind, offset in [*self.openings(text), (-1, "", "", len(text) + 1)]:
            line, done = line + text.count("\n", done, offset) + (offset > len(text)), offset
            end = line - 1
            while unclosed and unclosed[-1][0] >= depth:
                place = unclosed.pop()[1]
                start = found[place].start
                while end > start and (not (above := lines[end - 1].lstrip()) or above.startswith(self.line_comments)):
                    end -= 1
                found[place] = found[place]._replace(end=max(start, end))
            if name and not (found and found[-1].start == line):
                unclosed.append((depth, len(found)))
                found.append(Heading(name, kind, line, line))
        return found


class Markdown(_Scanned):
    line_comments = ()
    _LINE = re.compile(
        r"\A---\n(?:.*\n){0,100}?---$|^ *+(`{3,}+(?!.*`)|~{3,}+)|^ {0,3}(#{1,6})[ \t]++(.*)"
        r"|(?:\A|(?<=\n\n))(\w.*+)\n(={2,}+|-{2,}+) *+$",
        re.MULTILINE,
    )

    def openings(self, text: str) -> Iterator[Opening]:
        fence = ""
        for found in self._LINE.finditer(text):
            if found[1]:
                fence = found[1] if not fence else "" if found[1].startswith(fence) else fence
            elif not fence and (title := found[3] or found[4]):
                name = re.sub(r"\]\([^)]*\)|\{#[^}]*\}|<a\b[^>]*>|</a>|[`\[\]]|\*\*| #+ *$", "", title[:400])
                yield len(found[2] or "") or 1 + (found[5][0] == "-"), " ".join(name.split()), "section", found.start()


class Sql(_Scanned):
    line_comments = ("--",)
    _TOKEN = re.compile(
        r"""--.*|/\*(?s:.*?)(?:\*/|\Z)|'[^']*+'?|(\$\w*+\$)(?s:.*?)(?:\1|\Z)
        |^[ \t]*+(?:create|alter)\s++(?:[\w=@`%]++\s++){0,5}?(table|view|function|procedure|trigger|index|type|sequence)
            \s++(?:(?:concurrently|only|if|not|exists)\s++)*+((?:[\w$.]|"[^"\n]*+"|`[^`\n]*+`|\[[^\]\n]*+\])++)
        |^(create|alter|drop|insert|update|delete|select|grant|comment|commit|go|delimiter)\b""",
        re.MULTILINE | re.IGNORECASE | re.VERBOSE,
    )

    def openings(self, text: str) -> Iterator[Opening]:
        routine = False
        for found in self._TOKEN.finditer(text):
            if found[2]:
                routine = found[2].lower() in ("function", "procedure", "trigger")
                name = re.sub(r'["`\[\]]', "", found[3]).rpartition(".")[2]
                yield 0, name if name.lower() != "on" else "", "section", found.start()
            elif found[1]:  # a quoted body has ended
                routine = False
            elif found[4] and not (routine and found[4].lower() in ("select", "insert", "update", "delete")):
                before = text[max(0, found.start() - 400) : found.start()].rstrip().lower()
                if not before.endswith((" as", "\nas", "union", " all", "(")):  # else the statement goes on
                    yield 0, "", "", found.start()


class _Settings(_Scanned):
    """The two upper levels of keys."""

    def outlines(self, path: str) -> bool:
        """Fixtures come in thousands and repeat the same keys."""
        return role_of(path) not in ("test", "vendored")

    def headings(self, text: str) -> list[Heading]:
        """Without a level that has so many keys that it is data, not structure."""
        groups: list[list[Heading]] = []
        for heading in super().headings(text):
            if not groups or groups[-1][0].end < heading.start:
                groups.append([])
            groups[-1].append(heading)
        return [
            key
            for group in groups
            if len(groups) <= MOST_KEYS
            for key in group[: None if len(group) <= MOST_KEYS else 1]
        ]


class Json(_Settings):
    """The levels are told by indentation, so a minified file has no outline."""

    line_comments = ("//",)

    def openings(self, text: str) -> Iterator[Opening]:
        if first := re.match(r'(?:\s|//.*+)*+\{(?:\s*?\n[ \t]*+(?://|/?\*).*+)*+\s*?\n([ \t]++)"', text):
            for line in re.finditer(rf'\n((?:{first[1]}){{0,2}}+)(?:"((?:\\.|[^"\\\n])*+)" *:|[}}\]])', text):
                yield len(line[1]) + (line[2] is None), line[2] or "", "key", line.start() + 1


class Yaml(_Settings):
    _LINE = re.compile(
        r"""^( {0,8}+)(?:(?:-|---|\.\.\.)(?!\S)|"""
        r"""("[^"\n]*+"|'[^'\n]*+'|[\w$/.<](?:[^:#\n]|:(?=\S))*+):(?!\S) *+(\S?))""",
        re.MULTILINE,
    )

    def openings(self, text: str) -> Iterator[Opening]:
        inner = -1  # the indentation of the second level; 0 until it is known, -1 in a list or text
        for line in self._LINE.finditer(text):
            indent, name = len(line[1]), (line[2] or "").strip("\"' ")
            if not indent and (name or line[0] != "-"):
                inner = 0 if name and line[3] in ("", "#", "&") else -1
                yield 0, name, "key", line.start()
            elif inner in (0, indent):
                inner = indent if name else -1
                yield 1, name, "key", line.start()


class Toml(_Settings):
    _LINE = re.compile(
        r"""("{3}|'{3})(?s:.*?)(?:\1|\Z)|^\[\[?+([\w."' -]++)\]\]?[ \t]*+(?:#|$)|^[ \t]*+([\w."'-]++) *=|#.*""",
        re.MULTILINE,
    )

    def openings(self, text: str) -> Iterator[Opening]:
        for line in self._LINE.finditer(text):
            if name := line[2] or line[3]:
                yield int(not line[2]), re.sub("[\"' ]", "", name), "key", line.start()


class Protobuf(Language):
    grammar = "proto"
