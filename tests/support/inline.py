"""Tiny projects written inline, a snapshot in memory, and checkers of the edges marked in them.

A project is files that each start with `# file: PATH`. A comment (`#`, `//` or `--`) of the form `=> targets` ends a
line and lists every call edge of that line; lines without one are not checked. A target is `path:Qualified.name`, or
just the qualified name if it is unique; `?` after it means possible, and `=> nothing` that no edge may exist.
"""

import re
import textwrap

from daypack.indexer import languages
from daypack.indexer.facts import NO_FACTS
from daypack.indexer.graph.graph import Graph
from daypack.indexer.parsing import parse

MARK = re.compile(r"\s*(?:#|//|--) => (.*)$")


def facts_of(path, text):
    """Return the facts of a file in the language that its path and text tell."""
    return parse.extract(path, text, languages.language_of(path, text))


class MemorySnapshot:
    """A `Snapshot` of texts by their paths. `loaded` records the files whose facts were asked for."""

    def __init__(self, texts):
        self.paths = texts
        self.path_memo = {}
        self.loaded = set()
        self.parsed = {path: facts_of(path, text) for path, text in sorted(texts.items())}
        self.definers = {}
        self.mentions = {}
        for path, facts in self.parsed.items():
            for name in {*facts.keys, *(symbol.name for symbol in facts.symbols)}:
                self.definers.setdefault(name, []).append(path)
            for name in {*re.findall(r"\w+", texts[path]), *re.findall(r"[\w$]+[?!]?", texts[path])}:
                self.mentions.setdefault(name, []).append(path)

    def text(self, path):
        return self.paths.get(path, "")

    def language(self, path):
        return self.parsed.get(path, NO_FACTS).language

    def facts(self, path):
        self.loaded.add(path)
        return self.parsed.get(path, NO_FACTS)

    def defining(self, name):
        return self.definers.get(name, [])

    def mentioning(self, name):
        words = [name] if name in self.mentions else re.findall(r"\w+", name)
        return [path for path in sorted(self.paths) if words and all(path in self.mentions.get(w, ()) for w in words)]

    def check_deadline(self):
        return True


class InlineProject:
    """A project written as one text, with its graph. `marks` has the expected targets by path and line."""

    def __init__(self, written):
        _, *paths_and_texts = re.split(r"^# file: (.*)\n", textwrap.dedent(written), flags=re.MULTILINE)
        self.marks = {}
        texts = {}
        for path, text in zip(paths_and_texts[::2], paths_and_texts[1::2], strict=True):
            lines = text.split("\n")
            for number, line in enumerate(lines, 1):
                if mark := MARK.search(line):
                    self.marks[path, number] = mark[1].split(", ")
            texts[path] = "\n".join(MARK.sub("", line) for line in lines)
        self.snapshot = MemorySnapshot(texts)
        self.graph = Graph(self.snapshot)
        self.symbols = [symbol for facts in self.snapshot.parsed.values() for symbol in facts.symbols]

    def label(self, symbol):
        """Return the shortest of `name`, `path:name` and `path:name@line` that is unique."""
        same_name = [other for other in self.symbols if other.qualified == symbol.qualified and other.kind != "impl"]
        if len(same_name) <= 1:
            return symbol.qualified
        in_same_file = [other for other in same_name if other.path == symbol.path]
        if len(in_same_file) == 1:
            return f"{symbol.path}:{symbol.qualified}"
        return f"{symbol.path}:{symbol.qualified}@{symbol.line}"

    def symbol(self, label):
        """Return the one symbol that has this label."""
        (found,) = [symbol for symbol in self.symbols if self.label(symbol) == label and symbol.kind != "impl"]
        return found

    def line(self, path, number):
        """Return a line of a file without its indentation."""
        return self.snapshot.text(path).split("\n")[number - 1].strip()


def check_calls(written):
    """Check the marked lines, and that `callers` finds each of their edges from the other end."""
    project = InlineProject(written)
    assert project.marks
    for (path, line), expected in project.marks.items():
        edges = [edge for edge in project.graph.edges(path) if edge.kind == "calls" and edge.line == line]
        found = sorted(project.label(edge.target) + ("" if edge.certain else "?") for edge in edges)
        assert (found or ["nothing"]) == sorted(expected), f"{path}:{line}: {project.line(path, line)} => {found}"
        for edge in edges:
            callers = Graph(project.snapshot).callers(edge.target)
            assert edge in callers, f"callers misses {path}:{line}: {project.line(path, line)}"


def check_edges(written, question, label, expected):
    """Check the answer of a Graph method. An edge reads `kind far-end`, then `?` or `via name`.

    The far end is the origin or the target, whichever is not the one asked about.
    """
    project = InlineProject(written)
    asked = label if question in ("imports", "importers") else project.symbol(label)
    outwards = question in ("callees", "uses", "bases", "imports")
    found = []
    for edge in getattr(project.graph, question)(asked):
        description = f"{edge.kind} {project.label(edge.target if outwards else edge.origin)}"
        if edge.via:
            description += f" via {project.label(edge.via)}"
        elif not edge.certain:
            description += "?"
        found.append(description)
    assert sorted(found) == sorted(expected), found


def check_outline(path, written, expected):
    """Check the definitions of one file. Each reads `kind Qualified.name START-END`; `;` or a line end parts them."""
    text = textwrap.dedent(written).removeprefix("\n")
    symbols = facts_of(path, text).symbols
    found = [f"{symbol.kind} {symbol.qualified} {symbol.start}-{symbol.end}" for symbol in symbols]
    assert found == [entry.strip() for entry in re.split(r"[;\n]", expected) if entry], found
