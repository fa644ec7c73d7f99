"""Lua: a module is what its file returns, and a table that is given functions counts as a class."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .shared.base import LIBRARY, Import, text_of, words
from .shared.common import Lenient, child, ending_with
from .shared.preprocessor import hide
from .shared.project import Project

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.base import Match
    from .shared.scopes import Scope


class Lua(Lenient):
    grammar = "lua"
    line_comments = ("--",)
    exports = "listed"
    default_export = "default"
    self_words = words("self")
    super_words = words("")
    angle_generics = False
    rewordings = ((r"""\brequire\s*\(?["']([\w./-]+)["']\)?""", lambda found: _alias(found[1])), (":", "."))

    def mend(self, source: bytes) -> bytes:
        """Hide a half-typed `a.` before `end`, since the grammar would take `end` for its field."""
        return hide(rb"(?<![\w.:])[\w.:]++(?<=[.:])(?=\s++end\b)", source)

    def refine(self, matches: list[Match]) -> list[Match]:
        """Turn each variable that is given functions into a class, unless it holds an imported module."""
        owners = {captures["owner"][0].text for _, captures in matches if "owner" in captures}
        for _, captures in matches:
            if "def.variable" in captures and captures["name"][0].text in owners:
                if not text_of(captures["value"][0]).startswith("require"):
                    captures["def.class"] = captures.pop("def.variable")
            elif "def.function" in captures:  # one without a body is empty, not abstract
                captures.setdefault("body", captures["params"])
        return super().refine(matches)

    def imports(self, node: Node) -> Iterator[Import]:
        if node.type == "identifier":  # what the file returns
            yield Import("default", "", text_of(node), node, visible=False)
        elif node.type == "field":  # a field of the table that the file returns
            key, value = node.child_by_field_name("name"), node.child_by_field_name("value")
            source = value if value and value.type in ("identifier", "dot_index_expression") else key
            yield Import(text_of(key), "", text_of(source), source or node, visible=False)
        else:
            yield _required(node)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        base = module.replace(".", "/")
        return ending_with(project, path, f"{base}.lua") or ending_with(project, path, f"{base}/init.lua")

    def package(self, path: str, declared: str) -> str:
        return ""

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        return LIBRARY

    def private(self, scope: Scope) -> bool:
        return bool(scope.marks) or scope.kind == "method"


def _required(call: Node) -> Import:
    """Read `require("a")` or `require("a").b`, with the variable that takes the result if there is just one."""
    module = text_of(call.child_by_field_name("arguments")).strip("()\"' ")
    field = ""
    outer = call.parent
    if outer and outer.type == "dot_index_expression":
        field = text_of(outer.child_by_field_name("field"))
        outer = outer.parent
    if outer and outer.type == "expression_list" and outer.named_child_count == 1:
        variable = text_of(child(outer.parent, "variable_list"))
        if variable.isidentifier():
            return Import(variable, module, field, call)
    return Import(_alias(module), module, "", call)


def _alias(module: str) -> str:
    """Return the made-up name that stands for a `require` inside an expression."""
    return "$" + re.sub(r"\W", "$", module)
