"""PHP: a name is imported, or in the file's namespace, or global."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .shared.base import LIBRARY, Import, text_of, words
from .shared.common import Lenient, child
from .shared.project import Project, folder_of, join

if TYPE_CHECKING:
    from tree_sitter import Node

_ROOT = "global"  # a keyword, so no namespace has this name


class Php(Lenient):
    grammar = "php"
    line_comments = ("//", "# ")
    constructors = ("__construct",)
    test_marks = r"#\[Test\b"
    self_words, self_types, super_words = words("$this"), words("self static"), words("parent")
    parameter_style = "type name"
    open_modules = nested_namespaces = separate_methods = hoists = True
    angle_generics = False
    rewordings = (
        (r"\b(public|protected|private|readonly)\s|#\[[^\]]*\]|(?<=::)\$|\?(?=->)", " "),
        (r"(?<!\w)\\", _ROOT + r"\\"),
        (r"\s\.\s", " + "),
    )

    def imports(self, node: Node) -> Iterator[Import]:
        if node.type != "namespace_use_clause":
            if file := re.search(r"""['"]/?([^'"$]+\.\w+)['"]\W*$""", text_of(node)):
                yield Import("", "./" + file[1], "", node)
            return
        prefix = child(node.parent.parent if node.parent else None, "namespace_name")
        written = child(node, "qualified_name", "name") or node
        grouped = node.parent and node.parent.type == "namespace_use_group"
        *module, name = re.findall(r"\w+", f"{text_of(prefix) if grouped else ''} {text_of(written)}") or [""]
        alias = text_of(node.child_by_field_name("alias"))
        yield Import(alias or name, ".".join(module) or _ROOT, name, child(written, "name") or written)

    def package(self, path: str, declared: str) -> str:
        return declared.replace("\\", ".")

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        return [package, ""]

    def locate(self, project: Project, path: str, module: str) -> str | None:
        if module.startswith("./"):
            return project.first(join(folder_of(path), module), join(module)) or LIBRARY
        return super().locate(project, path, "" if module == _ROOT else module)

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        return self.namespace("") if name == _ROOT else None if name[0] == "$" else LIBRARY
