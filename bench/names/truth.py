"""Sample the functions of a checkout, each with the lines on which a search for the whole word finds its name.

Invariant: the truth comes from `git grep -w` and a bare parse, never from daypack's index.
"""

import functools
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from tree_sitter import Node, Query, QueryCursor
from tree_sitter_language_pack import get_language, get_parser

from ...indexer.git import git, split_paths
from ..parsing import GRAMMARS, definitions
from ..paths import is_source

MOST_LINES = 30  # a name on more lines is left out: all of them might not fit into one reply
_MINIFIED_LINE = 300  # bytes, on average

# The languages that `bench.parsing` lacks, each with its grammar and its query for the names of functions and types.
_MORE_LANGUAGES: dict[str, tuple[Any, str]] = {
    ".php": (
        "php",
        "[(function_definition name: (_) @function) (method_declaration name: (_) @function)"
        " (class_declaration name: (_) @type)]",
    ),
    ".kt": (
        "kotlin",
        "[(function_declaration (simple_identifier) @function) (class_declaration (type_identifier) @type)]",
    ),
    ".rb": (
        "ruby",
        "[(method name: (_) @function) (singleton_method name: (_) @function) (class name: (_) @type)]",
    ),
    ".cs": (
        "csharp",
        "[(method_declaration name: (_) @function) (class_declaration name: (_) @type)]",
    ),
}
_IMPORT_NODES = frozenset(
    {
        *("import_statement", "import_from_statement", "import_declaration", "import_header"),
        *("use_declaration", "namespace_use_declaration", "using_directive"),
    }
)
_PROSE_FILE = re.compile(r"\.(md|mdx|rst|txt)$", re.IGNORECASE)
_COMMENT_OR_IMPORT = re.compile(r"\s*(//|/\*|\*\s|#+\s|--\s|<!--|import\s|export\s.*\sfrom\s)")
_TEST_TITLE = re.compile(r"""\s*(describe|it|test|suite|t\.Run)(\.\w+)*\(\s*(?P<title>"[^"]*"|'[^']*'|`[^`]*`)""")
_SEVERAL_WORDS = re.compile(r"[a-z0-9](_[A-Za-z]|[A-Z])")


class Place(NamedTuple):
    path: str
    line: int


class Sample(NamedTuple):
    """A function whose name has no other definition."""

    name: str
    definition: Place
    uses: dict[Place, str]  # the text of each line that spells it, except in comments, docs, imports and test titles


class _Definition(NamedTuple):
    name: str
    place: Place
    is_function: bool


def sample_names(root: Path, count: int, seed: int, *, several_words: bool) -> list[Sample]:
    """Return up to `count` random functions of the product's source, whose names are several words or else one."""
    candidates = [found for found in _only_definitions(root) if found.is_function and is_source(found.place.path)]
    candidates = [found for found in candidates if bool(_SEVERAL_WORDS.search(found.name)) == several_words]
    random.Random(seed).shuffle(candidates)
    samples: list[Sample] = []
    for found in candidates:
        if len(samples) == count:
            break
        lines = _lines_with_word(root, found.name)
        lines.pop(found.place, None)
        if len(lines) <= MOST_LINES and not _is_minified(root / found.place.path):
            uses = {place: text for place, text in lines.items() if _is_use(root, place, text, found.name)}
            if uses:
                samples.append(Sample(found.name, found.place, uses))
    return samples


def _is_minified(file: Path) -> bool:
    """Nobody renames a function in such a file."""
    source = file.read_bytes()
    return ".min." in file.name or len(source) > _MINIFIED_LINE * (source.count(b"\n") + 1)


@functools.lru_cache(maxsize=1)
def _only_definitions(root: Path) -> list[_Definition]:
    """Return the functions and types whose name nothing else in the checkout defines, sorted."""
    by_name: defaultdict[str, list[_Definition]] = defaultdict(list)
    for path in split_paths(git(root, "ls-files", "-z")):
        if _grammar(path) and (root / path).is_file() and not (root / path).is_symlink():
            for found in _definitions_in(path, (root / path).read_bytes()):
                by_name[found.name].append(found)
    return sorted(same[0] for name, same in by_name.items() if len(same) == 1 and name.isidentifier())


def _grammar(path: str) -> Any:
    suffix = PurePosixPath(path).suffix
    return _MORE_LANGUAGES[suffix][0] if suffix in _MORE_LANGUAGES else GRAMMARS.get(suffix)


def _definitions_in(path: str, source: bytes) -> Iterator[_Definition]:
    suffix = PurePosixPath(path).suffix
    if suffix in _MORE_LANGUAGES:
        tree = get_parser(_grammar(path)).parse(source)
        for capture, nodes in QueryCursor(_query(suffix)).captures(tree.root_node).items():
            for node in nodes:
                row, _ = node.start_point
                name = (node.text or b"").decode(errors="replace")
                yield _Definition(name, Place(path, row + 1), is_function=capture == "function")
        return
    lines = [line.strip() for line in source.decode(errors="replace").split("\n")]
    for found in definitions(path, source):
        yield _Definition(found.name, Place(path, lines.index(found.line, found.start - 1) + 1), found.is_function)


@functools.cache
def _query(suffix: str) -> Query:
    grammar, patterns = _MORE_LANGUAGES[suffix]
    return Query(get_language(grammar), patterns)


def _lines_with_word(root: Path, name: str) -> dict[Place, str]:
    """Return what `rg -w` finds in the tracked files. git does the search, so that ripgrep need not be installed."""
    options = "-z", "-n", "-I", "-w", "-F", "--no-color", "--no-column"
    lines: dict[Place, str] = {}
    for row in git(root, "grep", *options, "-e", name, ok=(0, 1)).split(b"\n")[:-1]:
        path, number, text = row.decode(errors="replace").split("\0", 2)
        lines[Place(path, int(number))] = text
    return lines


def _is_use(root: Path, place: Place, text: str, name: str) -> bool:
    """Tell whether a line spells a name outside comments, docs, imports and test titles."""
    if _PROSE_FILE.search(place.path) or _COMMENT_OR_IMPORT.match(text):
        return False
    title = _TEST_TITLE.match(text)
    start = title.end() if title else 0
    word = re.compile(rf"\b{re.escape(name)}\b")
    columns = [len(text[: found.start()].encode()) for found in word.finditer(text, start)]
    if not columns or not _grammar(place.path):
        return bool(columns)
    top = get_parser(_grammar(place.path)).parse((root / place.path).read_bytes()).root_node
    points = [(place.line - 1, column) for column in columns]
    return any(not _is_comment_or_import(top.descendant_for_point_range(point, point)) for point in points)


def _is_comment_or_import(node: Node | None) -> bool:
    while node and node.parent:
        is_docstring = node.type == "string" and node.parent.type in ("expression_statement", "block", "module")
        is_reexport = node.type == "export_statement" and node.child_by_field_name("source") is not None
        if "comment" in node.type or node.type in _IMPORT_NODES or is_docstring or is_reexport:
            return True
        node = node.parent
    return False
