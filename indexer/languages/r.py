"""R: the files of a package's `R` folder share their names, and a script sees the files that it sources."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..text.roles import role_of
from .shared.base import LIBRARY, Captures, Import, text_of, words
from .shared.common import Lenient, ending_with
from .shared.preprocessor import hide
from .shared.project import Project, folder_of, join, name_of, remembered, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

_PACKAGE_NAME = re.compile(r"^Package:\s*(\S+)", re.MULTILINE)


class R(Lenient):
    grammar = "r"
    line_comments = ("#",)
    constructors = ("initialize",)
    exports = "all"
    self_words = words("self private")
    labels = words("argument")
    angle_generics = False
    hoists = True
    rewordings = (
        (r"(?<=\w)\.(?=\w)", "_"),  # a dot is part of a name
        (r"(\w+)\$new\(", r"new \1("),
        (r"\$", "."),
    )

    def mend(self, source: bytes) -> bytes:
        """Hide the sign of a half-typed assignment, after which the grammar would not see its block end."""
        return hide(rb"(?<= )(?:=|<-)(?=\s*+\})", source)

    def complete(self, captures: Captures) -> Captures | None:
        """Keep a named function argument only as a method, and a function only as a lambda if it has no name."""
        if "def.method" in captures:
            return captures if _is_method(captures["def.method"][0]) else None
        if "lambda" in captures:
            holder = captures["lambda"][0].parent
            is_named = holder is not None and (_is_method(holder) or _is_assignment_to_name(holder))
            return None if is_named else captures
        return captures

    def imports(self, node: Node) -> Iterator[Import]:
        """Read a sourced path. The strings in `file.path(root, "lib", "a.R")` are joined."""
        parts = re.findall(r"""["']([^"'\n]+)["']""", text_of(node))
        last = next((count for count, part in enumerate(parts, 1) if part.lower().endswith(".r")), 0)
        if last:
            yield Import("*", "/".join(part.strip("/") for part in parts[:last]), "", node)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        """Look from each folder around the file, since the working directory is not known."""
        found = project.first(*(join(folder, module) for folder in upwards(path)))
        return found or ending_with(project, path, re.sub(r"^[./]*/", "", module)) or None

    def package(self, path: str, declared: str) -> str:
        """Return the folder for a package's code and for the helpers of its tests. Any other file stands alone."""
        is_helper = role_of(path) == "test" and name_of(path).startswith(("helper", "setup"))
        return folder_of(path) if is_helper or name_of(folder_of(path)) == "R" else path

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        """Let a file see the helpers beside it, and the code of the package or application that it belongs to."""
        code_folders = (join(folder, "R") for folder in upwards(path))
        code = [folder for folder in code_folders if folder in project.folders]
        return list(dict.fromkeys([package, folder_of(path), *code[:1]]))

    def reaches(self, path: str, other: str, name: str) -> bool:
        return role_of(other) != "test" or role_of(path) == "test"

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """Find the project's own packages. A name that only tests define is a library's to all other code."""
        if folder := _own_packages(project).get(name):
            return self.namespace(folder)
        defining = [other for other in project.snapshot.defining(name) if project.snapshot.language(other) == "r"]
        return None if any(self.reaches(path, other, name) for other in defining) else LIBRARY


@remembered
def _own_packages(project: Project) -> dict[str, str]:
    """Return the `R` folder of each package in the project, by the package's name."""
    names = {path: _PACKAGE_NAME.search(project.snapshot.text(path)) for path in project.named("DESCRIPTION")}
    return {name[1]: join(folder_of(path), "R") for path, name in names.items() if name}


def _is_assignment_to_name(node: Node) -> bool:
    target = node.child_by_field_name("lhs")
    is_assignment = text_of(node.child_by_field_name("operator")) in ("<-", "=", "<<-")
    return is_assignment and target is not None and target.type in ("identifier", "string")


def _is_method(argument: Node) -> bool:
    """Tell whether an argument stands in a `list(…)` of a class's members, or directly in `ggproto(…)`."""
    call = argument.parent.parent if argument.parent and argument.type == "argument" else None
    if call is None or call.parent is None:
        return False
    outer = call.parent.parent.parent if call.parent.type == "argument" and call.parent.parent else None
    return _called(call) == "ggproto" or (_called(call) == "list" and _called(outer) in ("R6Class", "setRefClass"))


def _called(call: Node | None) -> str:
    """Return the name of the function that a call runs, without its package."""
    return text_of(call.child_by_field_name("function") if call else None).rpartition(":")[2]
