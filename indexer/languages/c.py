"""C and C++: all files share their namespaces, as at link time, except for what a source file keeps to itself."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..facts import TYPE_KINDS
from .shared.base import LIBRARY, Import, Language, text_of, words
from .shared.common import Captures, Lenient, alike, child, ending_with, parents, pieces
from .shared.preprocessor import preprocess
from .shared.project import Project, folder_of, join, remembered

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.base import Match
    from .shared.scopes import Scope

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu")


class C(Lenient):
    grammar = family = "c"
    self_words = super_words = words("")
    parameter_style = "type name"
    open_modules = nested_namespaces = prototypes = True
    rewordings = (
        (r"(?s)/\*.*?\*/", " "),
        (r"(?<=[\w*] )\(\*(\w+)\) ?\([^()]*\)|(?<=\w )\**(\w+)\[\w*\]", r"\1\2"),  # function and array parameters
        (r"\b(const|volatile|struct|union|enum|class|typename)\b|[*&]|(?<=\()\s*void\s*(?=\))", " "),
        (r"\b(?:std::)?make_(?:unique|shared)<", "new std::unique_ptr<"),
        (r"\b\w+_cast<([^()]*)>\(", r"new \1("),
        ("->", " ? ."),  # it looks through a smart pointer
    )

    def prepare(self, source: bytes) -> bytes:
        return preprocess(source, macros=True)

    def refine(self, matches: list[Match]) -> list[Match]:
        """The body of a macro is only text, in which a call is a name before parentheses."""
        bodies = [captures["text"][0] for _, captures in matches if "text" in captures]
        names = [name for body in bodies for name in pieces(body, rb"(?<![\w#])[A-Za-z_]\w*+(?=\()")]
        return super().refine(matches) + [(-2, {"loose": [name]}) for name in names]

    def complete(self, captures: Captures) -> Captures | None:
        for role in ("call", "new"):
            if role in captures:
                name, qualifiers = _unqualified(captures[role][0])
                return captures | {role: [name]} | ({"receiver": qualifiers} if qualifiers else {})
        if "declarator" in captures:
            return _declared(captures)
        if "def.struct" in captures or "def.class" in captures:
            name, qualifiers = _unqualified(captures["name"][0])
            return _templated(captures) | {"name": [name]} | ({"owner": qualifiers} if qualifiers else {})
        return captures

    def imports(self, node: Node) -> Iterator[Import]:
        if not node.named_children or (node.parent and node.parent.type == "field_declaration_list"):
            return
        written = text_of(node.child_by_field_name("path") or node.named_children[-1]).strip(":").replace("::", ".")
        if node.type == "preproc_include":
            yield Import("", written.strip('"<>'), "", node)
        elif alias := node.child_by_field_name("name"):
            yield Import(text_of(alias), "", written, node)
        else:
            yield Import("*" if child(node, "namespace") else written.rpartition(".")[2], "", written, node)

    def package(self, path: str, declared: str) -> str:
        return ""

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        return parents(package)

    def private(self, scope: Scope) -> bool:
        linked = scope.kind in ("function", "variable", "constant", "module") and not scope.marks
        linked = linked and not self.spills(scope)
        # In C a header may declare a struct that one source file completes.
        linked = linked or (scope.kind == "struct" and not self.overloads)
        return not linked and scope.file.path.lower().endswith(_SOURCES)

    def spills(self, scope: Scope) -> bool:
        """The constants of a plain `enum`, and a `#define` among the fields of a struct."""
        holder = scope.parent
        return bool(holder and holder.kind in TYPE_KINDS and scope.kind in ("constant", "macro") and not holder.marks)

    def visible(self, project: Project, path: str, scopes: list[Scope]) -> list[Scope]:
        """What is declared in the files that it includes, and then also the bodies in source files."""
        included = _included(project, path)
        if any(scope.kind == "function" for scope in scopes):  # `stat()` hides `struct stat`
            scopes = [scope for scope in scopes if scope.kind not in TYPE_KINDS]
        declared = any(scope.file.path in included for scope in scopes)
        return [s for s in scopes if s.file.path in included or (declared and s.file.path.lower().endswith(_SOURCES))]

    def locate(self, project: Project, path: str, module: str) -> str | None:
        return project.first(join(folder_of(path), module)) or ending_with(project, path, module)

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """A namespace that a macro opens is as a rule named like the folder of its headers."""
        place = super().undeclared(project, path, name)
        return self.namespace(name) if place == LIBRARY and name in _header_folders(project) else place

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        return Language.spellings(self, project, path)


class Cpp(C):
    grammar = "cpp"
    queries = ("cpp", "c")
    self_words = words("this")
    implicit_self = overloads = True


@remembered
def _included(project: Project, path: str) -> set[str]:
    queue, seen = [path], {path}
    for including in queue:
        found = set(_includes(project, including)) - seen
        queue += found
        seen |= found
    return seen


@remembered
def _includes(project: Project, path: str) -> list[str]:
    """Also both of two headers whose paths end alike, since the build decides between them."""
    written = re.findall(r'^\s*#\s*include\s*["<]([^">\n]+)', project.snapshot.text(path), re.MULTILINE)
    beside = {module: project.first(join(folder_of(path), module)) for module in written}
    return [found for module, near in beside.items() for found in ([near] if near else alike(project, module))]


@remembered
def _header_folders(project: Project) -> set[str]:
    return {folder_of(path).rpartition("/")[2] for path in project.paths if path.endswith((".h", ".hpp"))} - {"std"}


def _unqualified(node: Node) -> tuple[Node, list[Node]]:
    """`f` and `a`, `b` for `a::b::f<T>`."""
    qualifiers: list[Node] = []
    while inner := node.child_by_field_name("name"):
        qualifiers += node.children_by_field_name("scope")
        node = inner
    return node, qualifiers


def _templated(captures: Captures) -> Captures:
    """A definition starts at its `template`."""
    key = next(key for key in captures if key.startswith("def."))
    while (parent := captures[key][0].parent) and parent.type == "template_declaration":
        captures[key] = [parent]
    return captures


def _declared(captures: Captures) -> Captures | None:
    """Finds the name inside a declarator. It is a function's if the parameters follow it directly."""
    key = next(key for key in captures if key.startswith("def."))
    whole, node, function = captures.pop(key)[0], captures.pop("declarator")[0], None
    while node.type.endswith("_declarator") and node.named_children:
        if node.type != "parenthesized_declarator":
            function = node if node.type == "function_declarator" else None
        if value := node.child_by_field_name("value"):
            captures["value"] = [value]
        node = node.child_by_field_name("declarator") or node.named_children[-(node.type != "attributed_declarator")]
    name, qualifiers = _unqualified(node)
    holder = whole.parent.type if whole.parent else ""
    captures |= {"name": [name]} | ({"owner": qualifiers} if qualifiers else {})
    if name.type == "operator_cast" and (target := name.child_by_field_name("type")):
        return _templated(captures | {"def.method": [whole], "name": [name.children[0], target]})
    if holder == "compound_statement" and "body" in captures:  # a loop that a macro spells
        return None
    if key == "def.type":
        tag = captures["type"][0].child_by_field_name("name")
        return None if text_of(tag) == text_of(name) else captures | {key: [whole]}
    if function is None or holder == "compound_statement":
        return None if "body" in captures else _templated(captures | {"def.variable": [whole]})
    captures["params"] = function.children_by_field_name("parameters")
    if returned := child(function, "trailing_return_type"):
        captures["type"] = returned.named_children[-1:]
    key = "def.function"
    if "type" not in captures and name.type == "identifier":
        if text_of(name).isupper() and "_" in text_of(name) + "_" * (text_of(name) == "TEST"):  # a macro
            inner = captures["params"][0].named_children
            if not (inner and "body" in captures):
                return None
            key, captures["name"] = ("def.test", inner) if "TEST" in text_of(name) else (key, [function])
        elif qualifiers or holder != "translation_unit":
            key = "def.constructor"
    return _templated(captures | {key: [whole]})
