"""C#: nested namespaces, `using` directives that may be global, partial classes and extension methods."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .shared.base import Import, text_of, words
from .shared.common import Lenient, child, parents
from .shared.preprocessor import preprocess
from .shared.project import Project, folder_of, remembered, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.scopes import CallSite, Scope

_GLOBAL_USING = re.compile(r'^\s*global using ([\w.]+);|<Using Include="([\w.]+)"', re.MULTILINE)


class CSharp(Lenient):
    grammar = "csharp"
    test_marks = r"\[(Fact|Theory|Test\w*|SetUp|TearDown)\b"
    super_words = words("base")
    parameter_style = "type name"
    extension_word = "this"
    open_modules = nested_namespaces = implicit_self = overloads = generic_namesakes = True
    labels = words("")
    transparent = words("Nullable")
    rewordings = (
        (r"\b(ref|out|in|scoped)\s|(?<=[(,])\s*\[[A-Z][^\]]*\]|\bglobal::|\.ConfigureAwait\(\w+\)|^\w+:(?!:)", " "),
        (r"\bparams\s", "... "),
    )

    def prepare(self, source: bytes) -> bytes:
        return preprocess(source) if b"#if" in source else source

    def imports(self, node: Node) -> Iterator[Import]:
        written = node.named_children[-1] if node.named_children else node
        module, alias = text_of(written).removeprefix("global::"), text_of(node.child_by_field_name("name"))
        if alias or child(node, "static"):
            module, _, name = module.partition("<")[0].rpartition(".")
            yield Import(alias or "*", module, name, written)
        else:
            yield Import("*", module, "", written)

    def package(self, path: str, declared: str) -> str:
        return declared

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        projects = _global_usings(project)
        return parents(package) + next(
            (projects[folder] for folder in upwards(path) if folder in projects), list[str]()
        )

    def admits(self, target: Scope, call: CallSite, caller: Scope) -> bool:
        """Type arguments stand between a name and its parentheses. Those of a method may be left out."""
        written = call.opens - call.start - len(call.name.encode())
        if call.role == "new":
            return not call.opens or written > 2 or not target.generics or call.name in ("base", "this")
        return target.kind != "constant" and (written < 3 or bool(target.generics))

    def reopens(self, scope: Scope) -> bool:
        return "partial" in scope.marks


@remembered
def _global_usings(project: Project) -> dict[str, list[str]]:
    """By the folder of each project file."""
    manifests = sorted(path for path in project.paths if path.endswith(".csproj"))
    found: dict[str, list[str]] = {"": []} | {folder_of(path): [] for path in manifests}
    for path in manifests + [path for path in project.snapshot.mentioning("global") if path.endswith(".cs")]:
        home = next(folder for folder in upwards(path) if folder in found)
        found[home] += map("".join, _GLOBAL_USING.findall(project.snapshot.text(path)))
    return found
