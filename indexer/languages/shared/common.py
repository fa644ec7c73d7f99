"""Helpers that several languages' rules use: for nodes, for paths, and for namespaces.

Invariant: nothing here asks which language it serves.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .base import LIBRARY, Captures, Language
from .project import Project, closest, files_by_name, name_of
from .stand_ins import stretch

if TYPE_CHECKING:
    from collections.abc import Iterable

    from tree_sitter import Node

    from .base import Match

# A rewording that gives each parameter of a function type a name: `(A, B) -> C` becomes `(_: A, _: B) -> C`.
FUNCTION_TYPE = (r"([(,])(?=[^():]++\)\s*+[-=]>)", r"\1_: ")


def child(node: Node | None, *types: str) -> Node | None:
    """Return the first child that has one of these types, or None if there is no such child or no node."""
    if node is None:
        return None
    return next((inner for inner in node.children if inner.type in types), None)


def trailing_arguments(node: Node) -> list[Node]:
    """Return the arguments of a call: those in parentheses, and then the closures after them."""
    parentheses = child(node, "value_arguments")
    listed = [inner for inner in parentheses.named_children if not inner.is_extra] if parentheses else []
    closures = [inner for inner in node.named_children if "lambda" in inner.type]
    return listed + closures


def alike(project: Project, tail: str) -> list[str]:
    """Return the files whose paths end with these folders and this name, those nearest to the root first."""
    same_name = files_by_name(project).get(name_of(tail), [])
    return [path for path in same_name if f"/{path}".endswith(f"/{tail}")]


def ending_with(project: Project, path: str, tail: str) -> str:
    """Return the file closest to `path` among those that end with `tail`, or else `LIBRARY`.

    This is the best guess at what an import finds when the search path is not known.
    """
    found = alike(project, tail)
    return closest(path, found) if found else LIBRARY


def parents(package: str) -> list[str]:
    """Return a package and those around it: for `a.b`, these are `a.b`, `a` and the global namespace ""."""
    parts = package.split(".") if package else []
    return [".".join(parts[:count]) for count in range(len(parts), -1, -1)]


class Lenient(Language):
    """A language that has more ways to define a name than are modelled, so an unbound name stays possible.

    In its queries a capture that is given to several nodes spans them, and a sole `@def.module` that is also captured
    as `@sole` is the file's package, not a symbol.
    """

    checks_arity = False
    implicit_variables = "$"  # the pattern of the names that need no declaration; by default no name matches

    def complete(self, captures: Captures) -> Captures | None:
        """Return a match amended, or None to drop it. All matches of a pattern must keep the same leading capture."""
        return captures

    def refine(self, matches: list[Match]) -> list[Match]:
        """Complete each match, join the nodes of each capture into one, and make a sole module the package."""
        module_count = sum(1 for _, captures in matches if "def.module" in captures)
        refined: list[Match] = []
        for pattern, captures in matches:
            if "sole" in captures and module_count == 1:
                refined.append((-1, {"package": captures["name"]}))  # -1 is the number of no pattern in the query
            elif completed := self.complete(captures):
                joined = {name: [stretch(nodes[0], nodes[-1])] for name, nodes in completed.items()}
                refined.append((pattern, joined))
        return refined

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """Take a name for a library's only if no code in the project defines it and it is no implicit variable."""
        snapshot = project.snapshot
        extending = set(snapshot.defining(name + ":"))
        defining = sorted(set(snapshot.defining(name)) - extending)
        is_defined_in_code = any(snapshot.facts(other).binding for other in defining)
        if is_defined_in_code or re.match(self.implicit_variables, name):
            return None
        return LIBRARY

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        """Add the names at the top of the file and of its modules, since code can use them without naming the file."""
        symbols = project.snapshot.facts(path).symbols
        names = [symbol.name for symbol in symbols if symbol.parent < 0 or symbols[symbol.parent].kind == "module"]
        return [*super().spellings(project, path), *names]
