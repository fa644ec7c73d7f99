"""PHP: a name is imported, or in the file's namespace, or global."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from .shared.base import LIBRARY, Import, text_of, words
from .shared.common import Lenient, child
from .shared.project import Project, folder_of, join

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.scopes import Scope

_ROOT = "global"  # a keyword, so no namespace has this name
_LITERAL_END_OF_PATH = re.compile(r"""['"]/?([^'"$]+\.\w+)['"]\W*$""")


class Php(Lenient):
    grammar = "php"
    line_comments = ("//", "# ")
    constructors = ("__construct",)
    test_marks = r"#\[Test\b"
    self_words = words("$this")
    self_types = words("self static")
    super_words = words("parent")
    parameter_style = "type name"
    open_modules = nested_namespaces = separate_methods = hoists = True
    argument_name = r"(\w+):(?!:)"
    angle_generics = False
    forwarding_method = "getFacadeAccessor"
    names_in_strings = words("argument array_element_initializer")
    rewordings = (
        (r"\b(public|protected|private|readonly)\s|#\[[^\]]*\]|(?<=::)\$|\?(?=->)", " "),
        (r"(?<!\w)\\", _ROOT + r"\\"),
        (r"\s\.\s", " + "),
    )

    def imports(self, node: Node) -> Iterator[Import]:
        if node.type == "namespace_use_clause":
            yield _use_clause(node)
        elif file := _LITERAL_END_OF_PATH.search(text_of(node)):  # `require` or `include`
            yield Import("", "./" + file[1], "", node)

    def package(self, path: str, declared: str) -> str:
        return declared.replace("\\", ".")

    def written_names(self, project: Project, scope: Scope) -> Collection[str]:
        """Return `live` for Eloquent's `scopeLive`, and `full_name` for its `getFullNameAttribute`."""
        if scope.kind == "method" and (query := re.fullmatch(r"scope([A-Z])(\w*)", scope.name)):
            return [query[1].lower() + query[2]]
        if scope.kind == "method" and (attribute := re.fullmatch(r"get([A-Z]\w*)Attribute", scope.name)):
            return [re.sub(r"(?<=.)(?=[A-Z])", "_", attribute[1]).lower()]
        return ()

    def declared_names(self, written: str) -> Iterable[str]:
        capitalised = "".join(word[:1].upper() + word[1:] for word in written.split("_"))
        return [f"scope{capitalised}", f"get{capitalised}Attribute"]

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        return [package, ""]

    def locate(self, project: Project, path: str, module: str) -> str | None:
        if module.startswith("./"):
            return project.first(join(folder_of(path), module), join(module)) or LIBRARY
        return super().locate(project, path, "" if module == _ROOT else module)

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        if name == _ROOT:
            return self.namespace("")
        is_variable = name.startswith("$")
        return None if is_variable else LIBRARY


def _use_clause(clause: Node) -> Import:
    """Read one name of a `use` statement, with the prefix of the group in braces that it may stand in."""
    written = child(clause, "qualified_name", "name") or clause
    parts = re.findall(r"\w+", text_of(written))
    if clause.parent and clause.parent.type == "namespace_use_group":
        prefix = child(clause.parent.parent, "namespace_name")
        parts = re.findall(r"\w+", text_of(prefix)) + parts
    *namespace, name = parts or [""]
    alias = text_of(clause.child_by_field_name("alias"))
    return Import(alias or name, ".".join(namespace) or _ROOT, name, child(written, "name") or written)
