"""Zig: a file is a module, and types and imports are the values of constants."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..text.repair import blank
from .shared.base import LIBRARY, Captures, Import, text_of, words
from .shared.common import Lenient, child
from .shared.preprocessor import hide
from .shared.project import Project, folder_of, join

if TYPE_CHECKING:
    from tree_sitter import Node

_IMPORT = re.compile(r'@import\("([^"\n]+)"\)((?:\.\w+)*)')
_OWN_FILE = "@This"
_MODULE_IN_BUILD = r'(?:\b{name}\w*\s*=\s*b\.(?:create|add)Module\(|addModule\(\s*"{name}")[^;]*?"([^"\n]+\.zig)"'
# The grammar refuses all but the first name in `const a, const b = pair`, and the label of a `switch`.
_ASSIGNED = rb"(?:const |var )?[\w.]++(?:: [^,=\n]++)?"
_DESTRUCTURING = re.compile(rb"(?m)(?P<first>^[ \t]*+%s)(?P<others>(?:, %s)++)(?= ?= )" % (_ASSIGNED, _ASSIGNED))
_REFUSED = rb"\b\w++: (?=switch \()|\bcontinue :\w++ (?=[^;,\s])"


class Zig(Lenient):
    grammar = "zig"
    exports = "all"
    default_export = "default"  # the file itself as a type
    self_words = super_words = words("")
    self_types = words("@This")
    implicit_self = True
    flat_members = words("FieldOrFnCall")
    angle_generics = False
    rewordings = (
        (r"@This\(\)", "@This"),
        (r"^[\w.]*!|\.[?*]|\b(?:catch|orelse)\b.*", ""),  # an error union, an unwrapping, a fallback
        (r"\b([A-Z]\w*)\([^()]*\)", r"\1"),  # the arguments of a generic type
        (r"\banytype\b", "Any"),
    )

    def mend(self, source: bytes) -> bytes:
        return hide(_REFUSED, _DESTRUCTURING.sub(lambda found: found["first"] + blank(found["others"]), source))

    def complete(self, captures: Captures) -> Captures | None:
        if "def.function" in captures:
            return _function(captures)
        if "def.variable" in captures:
            return _variable(captures)
        if "def.field" in captures:
            return _field(captures["def.field"][0])
        if "_member" in captures:
            member = captures["_member"][0]
            before = member.prev_sibling
            return captures | {"receiver": [member.parent.children[0], before]} if member.parent and before else None
        if "_inferred" in captures:  # in `const a: Cart = .init()` the declared type is the receiver
            declared = _type_of(_declaration_around(captures["_inferred"][0]))
            return captures | {"receiver": declared[-1:] or captures["_inferred"][0].children[:1]}
        return captures

    def imports(self, node: Node) -> Iterator[Import]:
        declaration = _declaration_around(node)
        name = declaration.child_by_field_name("variable_type_function") if declaration else None
        if found := _IMPORT.match(text_of(node)):
            is_whole_value = found.end() == len(text_of(node))
            yield Import(text_of(name) if is_whole_value else "", found[1], found[2].lstrip("."), node)
        elif name and (file := _file_around(declaration)):  # `const Name = @This();`
            as_type = Import(self.default_export, "", text_of(name), name, visible=False)
            yield as_type if _is_type(file) else Import(text_of(name), _OWN_FILE, "", node)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        """Find a file beside the importer, or the root of a module that a `build.zig` around it declares."""
        if module == _OWN_FILE:
            return path
        if module.endswith(".zig"):
            return project.first(join(folder_of(path), module))
        build = project.nearest(path, "build.zig") if module not in ("std", "builtin") else None
        root = re.search(_MODULE_IN_BUILD.format(name=re.escape(module)), project.snapshot.text(build or ""))
        return (project.first(join(folder_of(build), root[1])) if build and root else None) or LIBRARY

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        return LIBRARY


def _declaration_around(value: Node) -> Node | None:
    """Return the declaration whose whole value is an expression, with or without `try`."""
    holder = value.parent
    while holder and holder.type in ("ErrorUnionExpr", "UnaryExpr"):
        holder = holder.parent
    return holder if holder and holder.type == "VarDecl" else None


def _file_around(declaration: Node | None) -> Node | None:
    """Return the file if a declaration stands at its top level."""
    holder = declaration.parent.parent if declaration and declaration.parent else None
    return holder if holder and holder.parent is None else None


def _is_type(file: Node) -> bool:
    """Tell whether a file has fields, and so is a struct and not just a namespace."""
    return child(file, "ContainerField") is not None


def _after(declaration: Node | None, sign: str) -> list[Node]:
    """Return the parts of a declaration that follow a sign, up to the next `=` or `;`."""
    parts = declaration.children if declaration else []
    signs = [position for position, part in enumerate(parts) if part.type in (":", "=", ";")] + [len(parts)]
    start = next((position for position in signs[:-1] if parts[position].type == sign), None)
    return [] if start is None else parts[start + 1 : signs[signs.index(start) + 1]]


def _type_of(declaration: Node | None) -> list[Node]:
    return _after(declaration, ":")


def _container_in(value: Node | None) -> Node | None:
    """Return the struct, enum, union or set of errors that an expression consists of."""
    return child(child(value, "SuffixExpr"), "ContainerDecl", "ErrorSetDecl")


def _function(captures: Captures) -> Captures:
    """Add a function's return type. One that returns a new type is that type."""
    after_parameters = captures["params"][0].next_sibling
    prototype = captures["params"][0].parent
    if not prototype or not after_parameters:
        return captures
    if text_of(prototype.children[-1]) == "type" and "body" in captures:
        for statement in captures["body"][0].named_children:
            returned = child(child(statement, "AssignExpr"), "ErrorUnionExpr")
            if _container_in(returned):
                return {"def.struct": captures["def.function"], "name": captures["name"], "body": captures["body"]}
    return captures | {"type": [after_parameters, prototype.children[-1]]}


def _variable(captures: Captures) -> Captures | None:
    """Tell a type, an alias and a variable apart. An import is no definition."""
    declaration, name = captures["def.variable"][0], captures["name"]
    value, declared = _after(declaration, "="), _type_of(declaration)
    if not value:
        return captures
    if container := _container_in(value[0]):
        is_enum = container.type == "ErrorSetDecl" or text_of(container.children[0]).startswith("enum")
        return {"def.enum" if is_enum else "def.struct": [declaration], "name": name}
    written = text_of(value[0])
    if _IMPORT.fullmatch(written):
        return None
    if written == "@This()" and (file := _file_around(declaration)):
        return {"def.struct": [file], "name": name} if _is_type(file) else None
    may_be_type = text_of(name[0])[:1].isupper()  # then it is no field, even inside a struct
    kind = "def.constant" if may_be_type else "def.variable"
    return {kind: [declaration], "name": name, "value": value} | ({"type": declared} if declared else {})


def _field(field: Node) -> Captures | None:
    if name := field.child_by_field_name("field_member"):
        declared = _type_of(field)
        return {"def.field": [field], "name": [name]} | ({"type": declared} if declared else {})
    name = child(child(child(field, "ErrorUnionExpr"), "SuffixExpr"), "IDENTIFIER")
    return {"def.field": [field], "name": [name]} if name else None
