"""Razor components and views. A file is one C# class, of which its markup is the body of a nameless method."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from .csharp import CSharp
from .razor_code import CODE_CLASS, TYPE_DIRECTIVE, as_csharp, code_blocks
from .shared.base import Captures, text_of
from .shared.project import Project, folder_of, join, name_of, remembered, shared_folders, upwards
from .shared.stand_ins import Ranges

if TYPE_CHECKING:
    from .shared.scopes import Scope

_USING = re.compile(r"^@using +([\w.]+);? *$", re.MULTILINE)
_NAMESPACE = re.compile(r"^@namespace +([\w.]+)", re.MULTILINE)
_ROOT_NAMESPACE = re.compile(r"<RootNamespace>([\w.]+)<")
_SHARED_DIRECTIVES = ("_Imports.razor", "_ViewImports.cshtml")
_BASE_ROLES = {b"inherits": "extends", b"implements": "implements"}


class Razor(CSharp):
    def prepare(self, source: bytes) -> bytes:
        return as_csharp(source)

    def complete(self, captures: Captures) -> Captures | None:
        """Drop what only the rewriting made: the class around `@code`, and the variable of a directive's type."""
        if "def.class" in captures and text_of(captures["name"][0]).encode() == CODE_CLASS:
            return None
        if "local" in captures and "value" not in captures and "each" not in captures:
            declarator = captures["local"][0].parent
            if declarator and declarator.type == "variable_declarator":
                statement = declarator.parent and declarator.parent.parent
                if statement and statement.parent and statement.parent.type == "global_statement":
                    return None
        if "scope" in captures and captures["scope"][0].type in ("foreach_statement", "for_statement"):
            holder = captures["scope"][0].parent
            if holder and holder.type == "global_statement":  # the markup of its body follows it
                return None
        return super().complete(captures)

    def further_matches(self, path: str, text: str) -> Iterable[Captures]:
        """Add the file's class, the fields and bases that its directives give it, and a scope for its markup."""
        ranges = Ranges(text.encode(errors="replace"))
        source = ranges.source
        end_of_text = len(source.rstrip())
        if not end_of_text:
            return
        yield ranges.named("class", re.sub(r"(?i)\.razor$", "", name_of(path)), 0, end_of_text)
        markup_start = 1  # a scope with the very range of the class would not lie inside it
        for directive in TYPE_DIRECTIVE.finditer(source):
            markup_start = directive.end()
            written_type = {"type": directive.span("type")}
            if role := _BASE_ROLES.get(directive["word"]):
                yield ranges.captures({role: directive.span("type")})
            elif directive["name"]:
                field = ranges.named("field", directive["name"].decode(), directive.start("word"), directive.end())
                yield field | ranges.captures(written_type)
            elif directive["word"] == b"model":
                yield ranges.named("field", "Model", *directive.span("type")) | ranges.captures(written_type)
        for start, end in [*code_blocks(source), (end_of_text, end_of_text)]:
            if markup_start < start:
                yield ranges.captures({"lambda": (markup_start, start)})
            markup_start = max(markup_start, end)

    def package(self, path: str, declared: str) -> str:
        """Return a name for the file's folder. Its real namespace depends on other files, so C# does not see it."""
        return _package_of_folder(folder_of(path))

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        return _seen_packages(project, path, self)

    def packages_seen_from(self, project: Project, path: str) -> list[str]:
        """Return the file's folder, the namespaces that it is in or uses, and then the folders of other components."""
        package = self.package(path, "")
        namespaces = super().enclosing(project, path, _namespace_of(project, path))
        shared = [join(folder, name) for folder in upwards(path) for name in _SHARED_DIRECTIVES]
        used = [name for other in (path, *shared) for name in _usings(project, other)]
        folders = [folder for name in (*namespaces, *used) for folder in _folders_of(project, name, path)]
        return list(dict.fromkeys([package, *namespaces, *used, *map(_package_of_folder, folders)]))

    def reopens(self, scope: Scope) -> bool:
        return scope.parent is scope.file.root or super().reopens(scope)

    def type_key(self, scope: Scope) -> str:
        return scope.file.path if scope.parent is scope.file.root else ""


@remembered
def _seen_packages(project: Project, path: str, rules: Razor) -> list[str]:
    return rules.packages_seen_from(project, path)


def _package_of_folder(folder: str) -> str:
    return "/" + folder.replace(".", "_")


@remembered
def _usings(project: Project, path: str) -> list[str]:
    return _USING.findall(project.snapshot.text(path))


@remembered
def _projects(project: Project) -> dict[str, str]:
    """Return each `.csproj` by its folder."""
    return {folder_of(path): path for path in sorted(project.paths) if path.endswith(".csproj")}


def _project_of(project: Project, path: str) -> str:
    """Return the nearest `.csproj` around a file, or ""."""
    projects = _projects(project)
    return next((projects[folder] for folder in upwards(path) if folder in projects), "")


@remembered
def _namespace_of(project: Project, path: str) -> str:
    """Return the namespace that a file declares, or else that of its project followed by its folders."""
    if declared := _NAMESPACE.search(project.snapshot.text(path)):
        return declared[1]
    manifest = _project_of(project, path)
    root = _ROOT_NAMESPACE.search(project.snapshot.text(manifest))
    folders = folder_of(path).removeprefix(folder_of(manifest)).split("/")
    return ".".join(part for part in (root[1] if root else name_of(manifest).removesuffix(".csproj"), *folders) if part)


@remembered
def _component_folders(project: Project) -> dict[str, list[str]]:
    """Return a component of each folder that has any, by its namespace."""
    examples = {folder_of(path): path for path in sorted(project.paths) if path.endswith(".razor")}
    found: dict[str, list[str]] = {}
    for path in examples.values():
        found.setdefault(_namespace_of(project, path), []).append(path)
    return found


def _folders_of(project: Project, namespace: str, near: str) -> list[str]:
    """Return the folders whose components are in a namespace, those nearest to a file first."""
    examples = _component_folders(project).get(namespace, [])
    return [folder_of(path) for path in sorted(examples, key=lambda path: -shared_folders(path, near))]
