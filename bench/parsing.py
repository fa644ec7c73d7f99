"""tree-sitter with none of daypack's extraction: the truth about functions, and the floor for indexing time.

Run as a module, it parses every source file of a work tree and keeps nothing.
"""

import functools
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from tree_sitter import Parser
from tree_sitter_language_pack import get_parser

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
_DECLARED = frozenset(
    {"function_definition", "function_declaration", "function_item", "generator_function_declaration"}
    | {"method_definition", "method_declaration", "constructor_declaration"}
)
_ASSIGNED = frozenset({"arrow_function", "function_expression"})


class Function(NamedTuple):
    name: str
    start: int
    end: int


def functions(path: str, source: bytes) -> list[Function]:
    """The named functions and methods, nested ones too. None for a language that `GRAMMARS` lacks."""
    parser = _parser(PurePosixPath(path).suffix)
    found: list[Function] = []
    stack = [parser.parse(source).root_node] if parser else []
    while stack:
        node = stack.pop()
        stack += node.named_children
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name and name.text and (node.type in _DECLARED or (value and value.type in _ASSIGNED)):
            found.append(Function(name.text.decode(errors="replace"), node.start_point[0] + 1, node.end_point[0] + 1))
    return sorted(found, key=lambda function: function.start)


def parsable_files(root: Path) -> list[str]:
    paths = split_paths(git(root, "ls-files", "-z"))
    return [path for path in paths if PurePosixPath(path).suffix in GRAMMARS and not (root / path).is_symlink()]


@functools.cache
def _parser(suffix: str) -> Parser | None:
    return get_parser(GRAMMARS[suffix]) if suffix in GRAMMARS else None


def _parse(path: str) -> None:
    if parser := _parser(PurePosixPath(path).suffix):
        parser.parse(Path(path).read_bytes())


if __name__ == "__main__":
    with ProcessPoolExecutor(int(sys.argv[1])) as pool:
        list(pool.map(_parse, parsable_files(Path.cwd()), chunksize=32))
