"""Solidity: contracts with overloads and several bases, libraries that extend types, and remapped imports."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .shared.base import LIBRARY, Captures, Import, text_of
from .shared.common import Lenient, child
from .shared.project import Project, folder_of, join, upwards
from .shared.stand_ins import argument_list

if TYPE_CHECKING:
    from tree_sitter import Node

_REMAPPING = re.compile(r"([\w@][\w@./-]*)=([\w@./-]+)")
# The grammar reads `a && b.c()` as `(a && b).c()`. The real operand is the last one of these.
_OPERATIONS = ("expression", "binary_expression", "unary_expression", "ternary_expression", "assignment_expression")


class Solidity(Lenient):
    grammar = "solidity"
    exports = "all"
    parameter_style = "type name"
    extension_word = "this"
    implicit_self = overloads = calls_convert = last_base_first = True
    angle_generics = False
    rewordings = (
        (r"^function\s+\w+\s*\((?!\s*\))", "(this "),  # `_function` marks a library's functions so
        (r"\b(memory|storage|calldata|indexed)\b|(?<=address) payable\b", " "),
        (r"\bmapping\s*\(\s*(\w+)[\w ]*=>\s*([\w.\[\]]+)[\w ]*\)", r"map[\1]\2"),
        (r"\b(u?int)\b", r"\g<1>256"),
    )

    def complete(self, captures: Captures) -> Captures | None:
        if "_call" in captures:
            return _call(captures)
        if definition := captures.get("def.function") or captures.get("def.constructor"):
            return captures | _function(definition[0])
        return captures

    def imports(self, node: Node) -> Iterator[Import]:
        module = text_of(node.child_by_field_name("source"))[1:-1]
        names, alias = node.children_by_field_name("import_name"), node.child_by_field_name("alias")
        if not module:
            return
        if not names:
            yield Import(text_of(alias) or "*", module, "", node)
        for name in names:
            is_renamed = name.next_sibling is not None and name.next_sibling.type == "as"
            yield Import(text_of(name.next_named_sibling if is_renamed else name), module, text_of(name), name)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        if module.startswith("."):
            return project.first(join(folder_of(path), module))
        candidates = [join(folder, module) for folder in upwards(path)]
        if settings := project.nearest(path, "remappings.txt", "foundry.toml"):
            for prefix, place in _REMAPPING.findall(project.snapshot.text(settings)):
                if module.startswith(prefix):
                    candidates.insert(0, join(folder_of(settings), place, module.removeprefix(prefix).lstrip("/")))
        return project.first(*candidates) or LIBRARY

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        return LIBRARY


def _function(definition: Node) -> Captures:
    """Capture the parameters and a single result. The list of a library's function starts at the word `function`."""
    opening, closing = child(definition, "("), child(definition, ")")
    found: Captures = {}
    if opening and closing:
        holder = definition.parent.parent if definition.parent else None
        extends = (
            holder is not None and holder.type == "library_declaration" and definition.type == "function_definition"
        )
        has_parameters = opening.next_sibling != closing
        found["params"] = [definition.children[0] if extends and has_parameters else opening, closing]
    returned = definition.child_by_field_name("return_type")
    if returned and returned.named_child_count == 1:
        found["type"] = returned.named_children[0].children_by_field_name("type")
    return {name: nodes for name, nodes in found.items() if nodes}


def _call(captures: Captures) -> Captures | None:
    """Capture the name, the receiver and the arguments of a call."""
    call = captures.pop("_call")[0]
    arguments = [part for part in call.named_children if part.type == "call_argument"]
    if len(arguments) == 1 and child(arguments[0], "call_struct_argument"):  # `f({a: 1, b: 2})`
        arguments = [part.children[-1] for part in arguments[0].named_children if part.type == "call_struct_argument"]
    captures["args"] = [argument_list(child(call, "(") or call.children[-1], call.children[-1], arguments)]
    if "_callee" not in captures:
        return captures
    callee = _last_operand(captures.pop("_callee")[0])
    if callee.type == "struct_expression":  # `pay{value: 1}(…)`
        callee = _last_operand(callee.children[0])
    if callee.type == "identifier":
        return captures | {"call": [callee]}
    receiver, name = callee.child_by_field_name("object"), callee.child_by_field_name("property")
    return captures | {"call": [name], "receiver": [_last_operand(receiver)]} if receiver and name else None


def _last_operand(expression: Node) -> Node:
    while expression.type in _OPERATIONS and expression.named_children:
        expression = expression.named_children[-1]
    return expression
