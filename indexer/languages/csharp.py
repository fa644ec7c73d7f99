"""C#: nested namespaces, `using` directives that may be global, partial classes and extension methods."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from .shared.base import Import, text_of, words
from .shared.common import Captures, Lenient, child, parents
from .shared.preprocessor import preprocess
from .shared.project import Project, folder_of, remembered, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.scopes import CallSite, Scope

_RETURNING = words(
    "method_declaration property_declaration local_function_statement lambda_expression anonymous_method_expression"
)
_GLOBAL_USING = re.compile(r'^\s*global using ([\w.]+);|<Using Include="([\w.]+)"', re.MULTILINE)


class CSharp(Lenient):
    grammar = "csharp"
    test_marks = r"\[(Fact|Theory|Test\w*|SetUp|TearDown)\b"
    super_words = words("base")
    parameter_style = "type name"
    argument_name = r"(\w+):(?!:)"
    default_constructor = True
    extension_word = "this"
    flat_members = words("member_binding_expression")  # as in `cart?.Items`
    open_modules = nested_namespaces = implicit_self = overloads = generic_namesakes = True
    initializers = words("initializer_expression")
    annotation_suffix = "Attribute"
    transparent = words("Nullable")
    rewordings = (
        (r"\b(ref|out|in|scoped)\s|(?<=[(,])\s*\[[A-Z][^\]]*\]|\bglobal::|\.ConfigureAwait\(\w+\)|^\w+:(?!:)", " "),
        (r"\bparams\s", "... "),
    )

    def prepare(self, source: bytes) -> bytes:
        return preprocess(source) if b"#if" in source else source

    def complete(self, captures: Captures) -> Captures | None:
        """Give a `new(…)` what tells its type as its receiver. That of an argument is found when it is bound."""
        creation = captures["implied"][0].parent if "implied" in captures else None
        if creation is None or creation.parent is None or creation.parent.type == "argument":
            return captures
        target = _target_of(creation.parent)
        return captures | {"receiver": [target]} if target else None

    def written_names(self, project: Project, scope: Scope) -> Collection[str]:
        short_name = scope.name.removesuffix(self.annotation_suffix)
        return [short_name] if scope.kind == "class" and short_name not in ("", scope.name) else ()

    def imports(self, node: Node) -> Iterator[Import]:
        written = node.named_children[-1] if node.named_children else node
        module = text_of(written).removeprefix("global::")
        alias = text_of(node.child_by_field_name("name"))
        if alias or child(node, "static"):
            without_generics = module.partition("<")[0]
            namespace, _, name = without_generics.rpartition(".")
            yield Import(alias or "*", namespace, name, written)
        else:
            yield Import("*", module, "", written)

    def package(self, path: str, declared: str) -> str:
        return declared

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        """Return the namespaces around a package, and those that the nearest project uses globally."""
        usings = _global_usings(project)
        for folder in upwards(path):
            if folder in usings:
                return parents(package) + usings[folder]
        return parents(package)

    def admits(self, target: Scope, call: CallSite, caller: Scope) -> bool:
        """Match a call's type arguments with the target's. Only those of a method may be left out."""
        gap_before_parenthesis = call.opens - call.start - len(call.name.encode())
        has_type_arguments = gap_before_parenthesis >= len("<T>")
        if call.role == "new":
            cannot_show_them = not call.opens or call.name in ("base", "this")
            return has_type_arguments or cannot_show_them or not target.generics
        return target.kind != "constant" and (bool(target.generics) or not has_type_arguments)

    def type_key(self, scope: Scope) -> str:
        """Join a Razor component with the class in its `.razor.cs`, since only one of them names a namespace."""
        path = scope.file.path.removesuffix(".cs")
        return path if f"/{path}".endswith(f"/{scope.name}.razor") else ""

    def reopens(self, scope: Scope) -> bool:
        return "partial" in scope.marks


def _target_of(holder: Node) -> Node | None:
    """Return the type that is expected of a returned or initial value, or the variable that is assigned to."""
    if holder.type == "assignment_expression":
        sets_new_object = holder.parent is not None and holder.parent.type == "initializer_expression"
        return None if sets_new_object else holder.child_by_field_name("left")
    if holder.type not in ("return_statement", "arrow_expression_clause", "property_declaration"):
        return None
    member: Node | None = holder
    while member and member.type not in _RETURNING:
        member = member.parent
    return member and (member.child_by_field_name("returns") or member.child_by_field_name("type"))


@remembered
def _global_usings(project: Project) -> dict[str, list[str]]:
    """Return the namespaces that each project uses in all its files, by the folder of its `.csproj`."""
    manifests = sorted(path for path in project.paths if path.endswith(".csproj"))
    sources = [path for path in project.snapshot.mentioning("global") if path.endswith(".cs")]
    usings: dict[str, list[str]] = {"": []} | {folder_of(path): [] for path in manifests}
    for path in manifests + sources:
        project_folder = next(folder for folder in upwards(path) if folder in usings)
        for in_source, in_manifest in _GLOBAL_USING.findall(project.snapshot.text(path)):
            usings[project_folder].append(in_source or in_manifest)
    return usings
