"""Java: a package is every file that declares it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from .shared.base import LIBRARY, Import, Language, text_of, words
from .shared.project import Project, name_of, remembered

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.scopes import Scope

_PRIMITIVES = words("boolean byte char double float int long short")
_GETTER_OR_SETTER = re.compile(r"[gs]et([A-Z]\w*)")
# The annotations that make Lombok write a method with each prefix. A builder's method has none.
_LOMBOK_ACCESSORS = {
    prefix: re.compile(rf"@(lombok\.[\w.]*)?({annotations})")
    for prefix, annotations in {
        "get": r"Data\b|Getter\b|Value\b(?!\()",
        "is": r"Data\b|Getter\b|Value\b(?!\()",
        "set": r"Data\b|Setter\b",
        "with": r"With\b",
        "": r"(Super)?Builder\b|Accessors\b",
    }.items()
}


class Java(Language):
    grammar = "java"
    test_marks = r"@([\w.]+\.)?(\w*Test|TestFactory|(Before|After)(Each|All|Class)?)\b"
    harmless_marks = r"(?!@(\w*Constructor|Builder|Data|Value)\b)"  # Lombok's add constructors
    given_methods = words("toString equals hashCode clone wait notify valueOf values name ordinal compareTo")
    parameter_style = "type name"
    default_constructor = True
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

    def written_names(self, project: Project, scope: Scope) -> Collection[str]:
        """Return the accessors of a record's component or of a field under Lombok, or Kotlin's name for an accessor."""
        owner = scope.parent
        if scope.kind == "method" and (accessor := _GETTER_OR_SETTER.fullmatch(scope.name)) and _has_kotlin(project):
            return [_uncapitalised(accessor[1])]
        if scope.kind != "field" or owner is None:
            return ()
        if owner.params:
            return [scope.name]
        marks = " ".join((*owner.marks, *scope.marks))
        prefixes = [prefix for prefix, annotation in _LOMBOK_ACCESSORS.items() if annotation.search(marks)]
        return accessor_names(scope.name, prefixes)

    def declared_names(self, written: str) -> Iterable[str]:
        return field_names(written)

    def undeclared(self, project: Project, path: str, name: str) -> str:
        """Take an unknown name in lower case for a package, as at the start of `com.acme.Shop`."""
        if name.endswith("Kt"):
            packages = (key for key in project.snapshot.facts(path).keys if _is_kotlin_file(project, key, name))
            return next(packages, LIBRARY)
        return self.namespace(name) if name[0].islower() and name not in _PRIMITIVES else LIBRARY

    def submodule(self, project: Project, place: str, name: str) -> str | None:
        if _is_kotlin_file(project, place, name):
            return place
        return f"{place}.{name}" if name[0].islower() else None

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        return [symbol.name for symbol in project.snapshot.facts(path).symbols if symbol.parent < 0]


def accessor_names(field: str, prefixes: Iterable[str]) -> list[str]:
    """Return the names of a field's accessors with these prefixes, such as `getSize` for `size`."""
    return [prefix + field[:1].upper() + field[1:] if prefix else field for prefix in prefixes]


def field_names(accessor: str) -> list[str]:
    """Return the names of the fields that a generated method may stand for."""
    prefixed = re.fullmatch(r"(?:get|set|is|with)([A-Z]\w*)", accessor)
    return [_uncapitalised(prefixed[1]), accessor] if prefixed else [accessor]


def _uncapitalised(name: str) -> str:
    return name[:1].lower() + name[1:]


@remembered
def _has_kotlin(project: Project) -> bool:
    return any(path.endswith(".kt") for path in project.paths)


def _is_kotlin_file(project: Project, package: str, name: str) -> bool:
    """Return whether a name such as `ToolsKt` is Java's name for the top level of a Kotlin file in a package."""
    if not name.endswith("Kt"):
        return False
    return any(name_of(path) == name.removesuffix("Kt") + ".kt" for path in project.snapshot.defining(package))


def dotted_import(parts: list[str], local: str, node: Node) -> Import:
    """Split an imported path into a package and a name. By convention, the first capitalised part is a type."""
    package_length = len(parts) if local == "*" else len(parts) - 1
    for position, part in enumerate(parts):
        if part.lstrip("$_")[:1].isupper():
            package_length = position
            break
    return Import(local, ".".join(parts[:package_length]), ".".join(parts[package_length:]), node)
