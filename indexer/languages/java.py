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
        star = any(child.type == "asterisk" for child in node.children)
        found = dotted_import(
            parts, "*" if star else "".join(parts[-1:]), written.child_by_field_name("name") or written
        )
        if found.module:
            yield found

    def package(self, path: str, declared: str) -> str:
        return "".join(declared.split())

    def undeclared(self, project: Project, path: str, name: str) -> str:
        """It may start a qualified name."""
        return self.namespace(name) if name[0].islower() and name not in _PRIMITIVES else LIBRARY

    def submodule(self, project: Project, place: str, name: str) -> str | None:
        return f"{place}.{name}" if name[0].islower() else None

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        return [symbol.name for symbol in project.snapshot.facts(path).symbols if symbol.parent < 0]


def dotted_import(parts: list[str], local: str, node: Node) -> Import:
    """By custom a package's name ends where the first capital begins."""
    capitals = (place for place, part in enumerate(parts) if part.lstrip("$_")[:1].isupper())
    types = next(capitals, len(parts) - (local != "*"))
    return Import(local, ".".join(parts[:types]), ".".join(parts[types:]), node)
