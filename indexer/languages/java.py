"""Java: a package is every file that declares it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from .shared.base import LIBRARY, Import, Language, text_of, words
from .shared.project import Project

if TYPE_CHECKING:
    from tree_sitter import Node

_PRIMITIVES = words("boolean byte char double float int long short")


class Java(Language):
    grammar = "java"
    test_marks = r"@([\w.]+\.)?(\w*Test|TestFactory|(Before|After)(Each|All|Class)?)\b"
    harmless_marks = r"(?!@(\w*Constructor|Builder|Data|Value)\b)"  # Lombok's add constructors
    given_methods = words("toString equals hashCode clone wait notify valueOf values name ordinal compareTo")
    parameter_style = "type name"
    implicit_self = separate_methods = overloads = qualified_names = True

    def imports(self, node: Node) -> Iterator[Import]:
        written = next((child for child in node.named_children if "identifier" in child.type), node)
        parts = re.findall(r"[\w$]+", text_of(written))
        name = parts[-1] if parts else ""
        local = "*" if any(child.type == "asterisk" for child in node.children) else name
        imported = dotted_import(parts, local, written.child_by_field_name("name") or written)
        if imported.module:
            yield imported

    def package(self, path: str, declared: str) -> str:
        return "".join(declared.split())

    def undeclared(self, project: Project, path: str, name: str) -> str:
        """Take an unknown name in lower case for a package, as at the start of `com.acme.Shop`."""
        return self.namespace(name) if name[0].islower() and name not in _PRIMITIVES else LIBRARY

    def submodule(self, project: Project, place: str, name: str) -> str | None:
        return f"{place}.{name}" if name[0].islower() else None

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        return [symbol.name for symbol in project.snapshot.facts(path).symbols if symbol.parent < 0]


def dotted_import(parts: list[str], local: str, node: Node) -> Import:
    """Split an imported path into a package and a name. By convention, the first capitalised part is a type."""
    package_length = len(parts) if local == "*" else len(parts) - 1
    for position, part in enumerate(parts):
        if part.lstrip("$_")[:1].isupper():
            package_length = position
            break
    return Import(local, ".".join(parts[:package_length]), ".".join(parts[package_length:]), node)
