"""Parse with tree-sitter alone, to get the truth about definitions and the least time that indexing can take.

Run as a module, it parses every source file of a work tree and keeps nothing.
"""

import functools
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from tree_sitter import Query, QueryCursor
from tree_sitter_language_pack import get_language, get_parser

from ..indexer.git import git, split_paths

GRAMMARS: dict[str, Any] = {
    ".py": "python",
    ".ts": "typescript",
    ".tsx": "tsx",
    ".js": "javascript",
    ".jsx": "javascript",
    ".mjs": "javascript",
    ".go": "go",
    ".rs": "rust",
    ".java": "java",
}
_FUNCTIONS = (
    *("function_definition", "function_declaration", "function_item", "generator_function_declaration"),
    *("method_definition", "method_declaration", "method_elem", "constructor_declaration"),
)
_TYPES = (
    *("class_definition", "class_declaration", "interface_declaration", "enum_declaration", "type_alias_declaration"),
    *("type_spec", "struct_item", "enum_item", "trait_item"),
)
_ASSIGNED_FUNCTION = (
    "(_ name: [(identifier) (property_identifier)] @name value: [(arrow_function) (function_expression)]) @function"
)


class Definition(NamedTuple):
    start: int
    end: int
    name: str
    is_function: bool
    line: str  # the line that holds the name


def definitions(path: str, source: bytes) -> list[Definition]:
    """Return the named functions and types, nested ones too, or nothing for a language that `GRAMMARS` lacks."""
    if not (grammar := GRAMMARS.get(PurePosixPath(path).suffix)):
        return []
    found: list[Definition] = []
    lines = source.decode(errors="replace").split("\n")
    for _, match in QueryCursor(_query(grammar)).matches(_parser(grammar).parse(source).root_node):
        (node,) = match.get("function") or match["type"]
        (name,) = match["name"]
        start_row, _ = node.start_point
        end_row, _ = node.end_point
        name_row, _ = name.start_point
        found.append(
            Definition(
                start=start_row + 1,
                end=end_row + 1,
                name=(name.text or b"").decode(errors="replace"),
                is_function="function" in match,
                line=lines[name_row].strip(),
            )
        )
    return sorted(found)


def parsable_files(root: Path) -> list[str]:
    paths = split_paths(git(root, "ls-files", "-z"))
    return [
        path
        for path in paths
        if PurePosixPath(path).suffix in GRAMMARS and (root / path).is_file() and not (root / path).is_symlink()
    ]


_parser = functools.cache(get_parser)


@functools.cache
def _query(grammar: Any) -> Query:
    language = get_language(grammar)
    patterns = [
        f"({kind} name: (_) @name) @{capture}"
        for capture, kinds in (("function", _FUNCTIONS), ("type", _TYPES))
        for kind in kinds
        if language.id_for_node_kind(kind, True)
    ]
    if language.id_for_node_kind("arrow_function", True):
        patterns.append(_ASSIGNED_FUNCTION)
    return Query(language, "\n".join(patterns))


def _parse(path: str) -> None:
    _parser(GRAMMARS[PurePosixPath(path).suffix]).parse(Path(path).read_bytes())


if __name__ == "__main__":
    with ProcessPoolExecutor(int(sys.argv[1])) as pool:
        list(pool.map(_parse, parsable_files(Path.cwd()), chunksize=32))
