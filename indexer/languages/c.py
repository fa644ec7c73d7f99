"""C and C++: all files share their namespaces, as at link time, except for what a source file keeps to itself."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..facts import TYPE_KINDS
from .shared.base import LIBRARY, Import, Language, text_of, words
from .shared.common import Captures, Lenient, alike, child, ending_with, parents
from .shared.preprocessor import preprocess
from .shared.project import Project, folder_of, join, remembered
from .shared.stand_ins import pieces

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.base import Match
    from .shared.scopes import Scope

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".m", ".mm")
_NAME_BEFORE_PARENTHESIS = rb"(?<![\w#])[A-Za-z_]\w*+(?=\()"
_INCLUDE = re.compile(r'^\s*#\s*(?:include|import)\s*["<]([^">\n]+)', re.MULTILINE)
_MACRO_CALL_PATTERN = -2  # the pattern number of matches that no query made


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
        """Add the calls inside macros. A macro's body is only text, so any name before a parenthesis counts."""
        bodies = [captures["text"][0] for _, captures in matches if "text" in captures]
        names = [name for body in bodies for name in pieces(body, _NAME_BEFORE_PARENTHESIS)]
        return super().refine(matches) + [(_MACRO_CALL_PATTERN, {"loose": [name]}) for name in names]

    def complete(self, captures: Captures) -> Captures | None:
        for role in ("call", "new"):
            if role in captures:
                return captures | _split_name(captures[role][0], name_as=role, qualifiers_as="receiver")
        if "declarator" in captures:
            return _declaration(captures)
        if "def.struct" in captures or "def.class" in captures:
            return _with_template(captures) | _split_name(captures["name"][0], name_as="name", qualifiers_as="owner")
        return captures

    def imports(self, node: Node) -> Iterator[Import]:
        """Read an `#include`, a namespace alias, or a `using` outside a class."""
        is_in_class = node.parent is not None and node.parent.type == "field_declaration_list"
        if is_in_class or not node.named_children:
            return
        target = node.child_by_field_name("path") or node.named_children[-1]
        written = text_of(target).strip(":").replace("::", ".")
        if node.type == "preproc_include":
            yield Import("", written.strip('"<>'), "", node)
        elif alias := node.child_by_field_name("name"):
            yield Import(text_of(alias), "", written, node)
        elif child(node, "namespace"):
            yield Import("*", "", written, node)
        else:
            yield Import(written.rpartition(".")[2], "", written, node)

    def package(self, path: str, declared: str) -> str:
        return ""

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        return parents(package)

    def private(self, scope: Scope) -> bool:
        """Return whether a definition is in a source file, and the linker does not show it to other files."""
        if scope.kind == "struct":
            is_shared = not self.overloads  # in C, but not C++, a source file may complete a header's struct
        else:
            has_linkage = scope.kind in ("function", "variable", "constant", "module")
            is_shared = has_linkage and not scope.marks and not self.spills(scope)
        return not is_shared and _is_source(scope.file.path)

    def spills(self, scope: Scope) -> bool:
        """Return whether a member is a constant of a plain `enum`, or a `#define` among the fields of a struct."""
        owner = scope.parent
        if owner is None or owner.kind not in TYPE_KINDS:
            return False
        return scope.kind in ("constant", "macro") and not owner.marks

    def visible(self, project: Project, path: str, scopes: list[Scope]) -> list[Scope]:
        """Keep the definitions in included files. If there are any, also keep the bodies in source files."""
        included = _all_included(project, path)
        if any(scope.kind == "function" for scope in scopes):  # `stat()` hides `struct stat`
            scopes = [scope for scope in scopes if scope.kind not in TYPE_KINDS]
        if not any(scope.file.path in included for scope in scopes):
            return []
        return [scope for scope in scopes if scope.file.path in included or _is_source(scope.file.path)]

    def locate(self, project: Project, path: str, module: str) -> str | None:
        return project.first(join(folder_of(path), module)) or ending_with(project, path, module)

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """Take the name of a folder of headers for a namespace, since a macro often opens one of that name."""
        place = super().undeclared(project, path, name)
        return self.namespace(name) if place == LIBRARY and name in _header_folders(project) else place

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        return Language.spellings(self, project, path)


class Cpp(C):
    grammar = "cpp"
    queries = ("cpp", "c")
    self_words = words("this")
    implicit_self = overloads = True


def _is_source(path: str) -> bool:
    return path.lower().endswith(_SOURCES)


@remembered
def _all_included(project: Project, path: str) -> set[str]:
    """Return the file itself and every file that it includes, however indirectly."""
    queue, seen = [path], {path}
    for including in queue:
        new = set(_directly_included(project, including)) - seen
        queue += new
        seen |= new
    return seen


@remembered
def _directly_included(project: Project, path: str) -> list[str]:
    """Return the headers that a file names. Where several paths fit, all count, since the build decides."""
    headers: list[str] = []
    for written in dict.fromkeys(_INCLUDE.findall(project.snapshot.text(path))):
        beside = project.first(join(folder_of(path), written))
        headers += [beside] if beside else alike(project, written)
    return headers


@remembered
def _header_folders(project: Project) -> set[str]:
    return {folder_of(path).rpartition("/")[2] for path in project.paths if path.endswith((".h", ".hpp"))} - {"std"}


def _split_name(node: Node, name_as: str, qualifiers_as: str) -> Captures:
    """Capture the parts of `a::b::f<T>` separately: `f` as the name, and `a` and `b` as its qualifiers."""
    qualifiers: list[Node] = []
    while inner := node.child_by_field_name("name"):
        qualifiers += node.children_by_field_name("scope")
        node = inner
    return {name_as: [node], qualifiers_as: qualifiers} if qualifiers else {name_as: [node]}


def _definition_key(captures: Captures) -> str:
    return next(key for key in captures if key.startswith("def."))


def _with_template(captures: Captures) -> Captures:
    """Widen the captured definition so that it starts at its `template`."""
    key = _definition_key(captures)
    while (parent := captures[key][0].parent) and parent.type == "template_declaration":
        captures[key] = [parent]
    return captures


def _declaration(captures: Captures) -> Captures | None:
    """Work out what a declarator declares and under which name. Return None if it is no definition."""
    key = _definition_key(captures)
    whole = captures.pop(key)[0]
    full_name, function = _unwrap_declarator(captures)
    captures |= _split_name(full_name, name_as="name", qualifiers_as="owner")
    name = captures["name"][0]
    is_local = whole.parent is not None and whole.parent.type == "compound_statement"

    if name.type == "operator_cast" and (target := name.child_by_field_name("type")):
        return _with_template(captures | {"def.method": [whole], "name": [name.children[0], target]})
    if is_local and "body" in captures:  # a loop that is written with a macro
        return None
    if key == "def.type":
        tag = captures["type"][0].child_by_field_name("name")
        repeats_its_tag = text_of(tag) == text_of(name)  # `typedef struct node node`
        return None if repeats_its_tag else captures | {key: [whole]}
    if function is None or is_local:
        return None if "body" in captures else _with_template(captures | {"def.variable": [whole]})
    return _function(captures, whole, function)


def _unwrap_declarator(captures: Captures) -> tuple[Node, Node | None]:
    """Return the declared name, and the function declarator if parameters follow that name directly.

    The declarator is removed from the captures, and any initial value is added to them.
    """
    node = captures.pop("declarator")[0]
    function = None
    while node.type.endswith("_declarator") and node.named_children:
        if node.type != "parenthesized_declarator":
            function = node if node.type == "function_declarator" else None
        if value := node.child_by_field_name("value"):
            captures["value"] = [value]
        inner_position = 0 if node.type == "attributed_declarator" else -1  # attributes follow the name
        node = node.child_by_field_name("declarator") or node.named_children[inner_position]
    return node, function


def _function(captures: Captures, whole: Node, declarator: Node) -> Captures | None:
    """Complete a function's captures. Without a return type, it may be a constructor or the use of a macro."""
    captures["params"] = declarator.children_by_field_name("parameters")
    if returned := child(declarator, "trailing_return_type"):
        captures["type"] = returned.named_children[-1:]
    name = captures["name"][0]
    key = "def.function"
    if "type" not in captures and name.type == "identifier":
        if _looks_like_macro(text_of(name)):
            return _defined_by_macro(captures, whole, declarator)
        is_top_level = whole.parent is not None and whole.parent.type == "translation_unit"
        if "owner" in captures or not is_top_level:
            key = "def.constructor"
    return _with_template(captures | {key: [whole]})


def _looks_like_macro(name: str) -> bool:
    return name == "TEST" or (name.isupper() and "_" in name)


def _defined_by_macro(captures: Captures, whole: Node, declarator: Node) -> Captures | None:
    """Name `TEST_F(Suite, Case) {…}` after its arguments, and what other macros define after the whole call."""
    arguments = captures["params"][0].named_children
    if not arguments or "body" not in captures:
        return None
    if "TEST" in text_of(captures["name"][0]):
        return _with_template(captures | {"def.test": [whole], "name": arguments})
    return _with_template(captures | {"def.function": [whole], "name": [declarator]})
