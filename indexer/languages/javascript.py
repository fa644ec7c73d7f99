"""JavaScript and TypeScript: the imports and exports of ES modules and CommonJS."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..text.jsonc import parse_jsonc
from .javascript_aliases import resolve_alias
from .javascript_paths import CONFIGS, read_manifests, resolve_name, resolve_path
from .shared.base import LIBRARY, Import, Language, Match, longest_word, text_of, words
from .shared.project import Project, folder_of, join, remembered

if TYPE_CHECKING:
    from tree_sitter import Node

_MODULE_SYNTAX = re.compile(r"(?:^|[;}>])[ \t]*+(?:import|export)\b|\brequire\(|\bexports\b", re.MULTILINE)
# The end of a member, any comments, and the first space of a line that starts with `<T>(` or the like.
_BEFORE_GENERIC_SIGNATURE = re.compile(
    rb"([>\w\]}](?:\s*+(?://.*+|/\*[\s\S]*?\*/))*+[ \t\n]*\n) (?= *<(?:\n|\w+(?: extends| =|,|>\()))"
)
_NAME_IN_PATTERN = re.compile(r"[\w$]+(?![\w$]|\s*:)")  # in `{ a: b, c }` these are `b` and `c`
_COLUMN_PATTERN = 1000  # the pattern number of matches that no query made; it comes after all others
_REFERENCES = ("identifier", "member_expression")


class JavaScript(Language):
    grammar = "javascript"
    queries = ("javascript", "ecmascript", "jsx")
    family = "javascript"
    constructors = ("constructor",)
    exports = "listed"
    default_export = "default"
    functions_rebind_self = hoists = True
    labels = words("pair pair_pattern jsx_attribute property_signature")
    checks_arity = False

    def refine(self, matches: list[Match]) -> list[Match]:
        """Add a field for each column of a table."""
        tables = [captures["columns"][0] for _, captures in matches if "columns" in captures]
        for pair in (pair for table in tables for pair in table.named_children):
            if key := pair.child_by_field_name("key"):
                matches.append((_COLUMN_PATTERN, {"def.field": [pair], "name": [key]}))
        return matches

    def imports(self, node: Node) -> Iterable[Import]:
        if node.type == "call_expression":
            return _require_call(node)
        if node.type == "assignment_expression":
            return _assigned_exports(node)
        if node.type == "import_statement":
            return _import_statement(node)
        return _export_statement(node)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        if module.startswith("."):
            return resolve_path(project, join(folder_of(path), module))
        found = resolve_name(project, project.nearest(path, *CONFIGS) or "", module)
        return found or resolve_alias(project, folder_of(path), module) or found

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """Leave a name open in a script, which unlike a module sees what other scripts define."""
        if name == "exports":
            return path
        if not _is_script(project, path):
            return LIBRARY
        if not name[0].isupper():
            return None
        # A capitalised name is a built-in such as `Map`, unless a script defines it.
        defining = project.snapshot.defining(name)
        return None if any(other.endswith(".js") and _is_script(project, other) for other in defining) else LIBRARY

    def reaches(self, path: str, other: str, name: str) -> bool:
        return path == other or not name.startswith("#")

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        """Return a word of the file's name, and of its folder's or package's name if it is their entry point."""
        *folders, file_name = path.split("/")
        stem = file_name.partition(".")[0]
        names = [stem]
        if stem == "index" and folders:
            names.append(folders[-1])
        if stem in ("index", "main") and (manifest := project.nearest(path, "package.json")):
            depth_in_package = path.count("/") - manifest.count("/")
            if depth_in_package < 2:
                names.append(str(project.manifest(manifest, parse_jsonc).get("name", stem)))
        return [longest_word(name) for name in names]

    def check(self, project: Project) -> None:
        read_manifests(project)


class TypeScript(JavaScript):
    grammar = "typescript"
    queries = ("typescript", "ecmascript")
    checks_arity = signatures_bind = True
    transparent = words("Partial Required Readonly NonNullable Omit Pick Awaited InstanceType")

    def mend(self, source: bytes) -> bytes:
        """Put a semicolon before each generic call signature, and hide the `type` of `export type *`."""
        return _BEFORE_GENERIC_SIGNATURE.sub(rb"\1;", source).replace(b"export type *", b"export      *")


class Tsx(TypeScript):
    grammar = "tsx"
    queries = ("typescript", "ecmascript", "jsx")


@remembered
def _is_script(project: Project, path: str) -> bool:
    """Return whether a file neither imports nor exports anything."""
    return not _MODULE_SYNTAX.search(project.snapshot.text(path))


def _module_of(statement: Node) -> str:
    """Return the text in quotes after `from`, or "" if there is none."""
    return text_of(statement.child_by_field_name("source"))[1:-1]


def _export(exported_name: str, source: Node) -> Import:
    """Return the export, under the given name, of what `source` names in this file."""
    return Import(exported_name, "", text_of(source), source, visible=False)


def _specifiers(braces: Node, module: str, *, visible: bool) -> Iterator[Import]:
    """Read `{ a, b as c }`."""
    for specifier in braces.named_children:
        if name := specifier.child_by_field_name("name"):
            local = specifier.child_by_field_name("alias") or name
            yield Import(text_of(local), module, text_of(name), name, visible=visible)


def _import_statement(node: Node) -> Iterator[Import]:
    module, clause = _module_of(node), node.named_children[0]
    if clause.type == "import_require_clause":  # `import a = require("b")`
        yield Import(text_of(clause.named_children[0]), _module_of(clause), "", node)
        return
    if clause.type != "import_clause":  # `import "a"`
        yield Import("", module, "", node)
        return
    for part in clause.named_children:
        if part.type == "identifier":
            yield Import(text_of(part), module, "default", part)
        elif part.type == "namespace_import":
            yield Import(text_of(part.named_children[-1]), module, "", part)
        else:
            yield from _specifiers(part, module, visible=True)


def _export_statement(node: Node) -> Iterator[Import]:
    if node.parent and node.parent.type != "program":
        return
    module = _module_of(node)
    children = {child.type: child for child in node.children}
    declaration = node.child_by_field_name("declaration") or node.child_by_field_name("value")
    if "export_clause" in children:
        yield from _specifiers(children["export_clause"], module, visible=False)
    elif module:  # `export * from "a"` or `export * as b from "a"`
        namespace = children.get("namespace_export")
        local = text_of(namespace.named_children[-1]) if namespace and namespace.named_children else "*"
        yield Import(local, module, "", node, visible=False)
    elif "default" in children or "=" in children:
        value = declaration or node.named_children[-1]
        name = value if value.type == "identifier" else value.child_by_field_name("name")
        if source := name or children.get("default"):  # an unnamed definition is called `default`
            yield _export("default", source)
    elif declaration:
        yield from _exported_declaration(declaration)


def _exported_declaration(declaration: Node) -> Iterator[Import]:
    """Yield an export for each name that a declaration introduces, as in `export const { a, b } = c, d = 1`."""
    if declaration.type == "ambient_declaration":
        declaration = declaration.named_children[0]
    declarators = [declaration] if declaration.child_by_field_name("name") else declaration.named_children
    for declarator in declarators:
        if pattern := declarator.child_by_field_name("name"):
            for name in _NAME_IN_PATTERN.findall(text_of(pattern)):
                yield Import(name, "", name, pattern, visible=False)


def _require_call(call: Node) -> Iterator[Import]:
    """Read `require("a")` or `await import("a")`, with the variables that take its result."""
    quoted = text_of(call.child_by_field_name("arguments"))[1:-1].strip()
    module = quoted[1:-1]
    member = ""
    outer = call.parent
    if outer and outer.type == "call_expression":  # in `require("debug")("app")` no variable takes the module
        outer = None
    if outer and outer.type in ("member_expression", "await_expression"):
        member = text_of(outer.child_by_field_name("property"))
        outer = outer.parent
    pattern = outer.child_by_field_name("name") if outer and outer.type == "variable_declarator" else None
    if outer and text_of(outer.child_by_field_name("left")) == "module.exports":
        yield Import("default", module, member or "default", call, visible=False)
    elif pattern and pattern.type == "object_pattern":
        for part in pattern.named_children:
            key = part.child_by_field_name("key") or part
            local = part.child_by_field_name("value") or key
            yield Import(text_of(local), module, text_of(key), key)
    else:
        yield Import(text_of(pattern), module, member, call)


def _assigned_exports(assignment: Node) -> Iterator[Import]:
    """Read `exports.a = …` or `module.exports = …`, which may be part of a chain of assignments."""
    left, value = assignment.child_by_field_name("left"), assignment.child_by_field_name("right")
    key = left.child_by_field_name("property") if left else None
    while value and value.type == "assignment_expression":
        value = value.child_by_field_name("right")
    if not value or not key:
        return
    if text_of(left) == "module.exports":
        yield from _module_exports(assignment, key, value)
    elif text_of(value.child_by_field_name("function")) != "require":
        yield _export(text_of(key), value if value.type in _REFERENCES else key)


def _module_exports(assignment: Node, key: Node, value: Node) -> Iterator[Import]:
    """Read an assignment to `module.exports` as a whole."""
    outer = assignment.parent
    while outer and outer.type == "assignment_expression":
        outer = outer.parent
    if outer and outer.type == "variable_declarator" and (variable := outer.child_by_field_name("name")):
        yield _export("default", variable)  # `const app = module.exports = {}`
    elif value.type == "object":
        for member in value.named_children:
            name = member.child_by_field_name("key") or member.child_by_field_name("name") or member
            member_value = member.child_by_field_name("value")
            yield _export(text_of(name), member_value if member_value and member_value.type in _REFERENCES else name)
    elif value.type in _REFERENCES:
        yield _export("default", value)
    elif value.type != "call_expression":
        yield _export("default", value.child_by_field_name("name") or key)
