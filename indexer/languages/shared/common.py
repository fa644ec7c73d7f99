"""What several languages share: captures that span nodes, matches that are completed in code, namespaces."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, cast

from .base import LIBRARY, Language
from .project import Project, closest, remembered

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from tree_sitter import Node

    from .base import Match

Captures = dict[str, list["Node"]]


class _Stretch:
    type, child_count, parent, prev_sibling = "", 0, None, None

    def __init__(self, start: int, end: int, start_point: tuple[int, int], end_point: tuple[int, int]) -> None:
        self.start_byte, self.end_byte = self.byte_range = start, end
        self.start_point, self.end_point = start_point, end_point
        self.id = hash(self.byte_range)


def stretch(first: Node, last: Node) -> Node:
    """Stands for the text from one node to another, where a grammar has no node for it."""
    if first is last:
        return first
    return cast("Node", _Stretch(first.start_byte, last.end_byte, first.start_point, last.end_point))


def pieces(node: Node, pattern: bytes) -> Iterator[Node]:
    """Stands for each match of a pattern, within one line, in a node that has no parts."""
    offset = node.start_byte
    for row, line in enumerate((node.text or b"").split(b"\n"), node.start_point[0]):
        for found in re.finditer(pattern, line):
            yield cast("Node", _Stretch(offset + found.start(), offset + found.end(), (row, 1), (row, 1)))
        offset += len(line) + 1


def child(node: Node | None, *types: str) -> Node | None:
    return next((inner for inner in node.children if inner.type in types), None) if node else None


def ending_with(project: Project, path: str, tail: str) -> str:
    """Of the files whose path ends so, the closest to `path`: what a search path that is not known would find."""
    found = alike(project, tail)
    return closest(path, found) if found else LIBRARY


def alike(project: Project, tail: str) -> list[str]:
    return [other for other in _by_name(project).get(tail.rpartition("/")[2], ()) if f"/{other}".endswith(f"/{tail}")]


@remembered
def _by_name(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in sorted(project.paths, key=lambda path: (path.count("/"), path)):
        found.setdefault(path.rpartition("/")[2], []).append(path)
    return found


def parents(package: str) -> list[str]:
    """`a.b`, `a` and the global namespace."""
    parts = package.split(".") if package else []
    return [".".join(parts[:count]) for count in range(len(parts), -1, -1)]


class Lenient(Language):
    """A language that has more ways to define a name than are modelled, so an unbound name stays possible.

    In its queries a capture that is given to several nodes spans them, and a sole `@def.module` that is also captured
    as `@sole` is the file's package, not a symbol.
    """

    checks_arity = False
    implicit_variables = "$"  # pattern of the names that need no declaration

    def complete(self, captures: Captures) -> Captures | None:
        """Amends one match, or drops it. All matches of a pattern must keep the same leading capture."""
        return captures

    def refine(self, matches: list[Match]) -> list[Match]:
        refined: list[Match] = []
        modules = [captures for _, captures in matches if "def.module" in captures]
        for pattern, captures in matches:
            if "sole" in captures and len(modules) == 1:
                refined.append((-1, {"package": captures["name"]}))
            elif completed := self.complete(captures):
                refined.append((pattern, {key: [stretch(nodes[0], nodes[-1])] for key, nodes in completed.items()}))
        return refined

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        defining = set(project.snapshot.defining(name)) - set(project.snapshot.defining(name + ":"))  # not extensions
        defined = any(project.snapshot.facts(other).binding for other in sorted(defining))
        return None if defined or re.match(self.implicit_variables, name) else LIBRARY

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        symbols = project.snapshot.facts(path).symbols
        named = [s.name for s in symbols if s.parent < 0 or symbols[s.parent].kind == "module"]
        return [*super().spellings(project, path), *named]


# Names the parameters of a function type: `(A, B) -> C`.
FUNCTION_TYPE = (r"([(,])(?=[^():]++\)\s*+[-=]>)", r"\1_: ")


def trailing_arguments(node: Node) -> list[Node]:
    """Those in parentheses, and the closures after them."""
    listed = child(node, "value_arguments")
    closures = [inner for inner in node.named_children if "lambda" in inner.type]
    return [inner for inner in (listed.named_children if listed else ()) if not inner.is_extra] + closures
