"""Elixir: modules have global names, and a function is its name and its number of arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .shared.base import Import, text_of, words
from .shared.common import Captures, Lenient, child
from .shared.project import Project
from .shared.signatures import takes

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.base import Match
    from .shared.scopes import CallSite, Scope

# `alias A.{B, C}`, `alias A.B, as: C` or `import A, only: [f: 1]`.
_DIRECTIVE = re.compile(
    r"(?P<keyword>\w+)\W+(?P<module>[\w.]*\w)(?:\.\{(?P<group>[^}]*))?(?:,\s*(?P<option>\w+): (?P<value>.*))?",
    re.DOTALL,
)


class Elixir(Lenient):
    grammar = "elixir"
    line_comments = ("#",)
    self_words = super_words = words("")
    open_modules = nested_namespaces = modules_are_values = separate_methods = overloads = True
    implicit_variables = "[a-z_]"
    angle_generics = False
    # `=` in a parameter is a pattern, and `\\` gives it a default.
    rewordings = ((r"<<[^<>]*>>|=(?!>)|:|\*", " _ "), (r"\\\\", "="))

    def refine(self, matches: list[Match]) -> list[Match]:
        """Merge the clauses of each function into one definition, and drop the heads that look like calls."""
        merged = _merge_clauses([captures for _, captures in matches if "def.function" in captures])
        heads = {captures[key][0].id for _, captures in matches for key in ("name", "_head") if key in captures}
        kept: list[Match] = []
        for pattern, captures in matches:
            is_head = "call" in captures and "receiver" not in captures and captures["call"][0].id in heads
            if not is_head and id(captures) not in merged:
                kept.append((pattern, captures))
        return super().refine(kept)

    def arguments(self, node: Node) -> list[Node]:
        """Return a call's arguments, including the value that is piped in and the `do` block."""
        if node.type == "arguments":
            call, arguments = node.parent or node, super().arguments(node)
        else:
            call, arguments = node, []
        block = child(call, "do_block")
        if block and not child(node, "keywords"):  # a block joins the keyword list if there is one
            arguments.append(block)
        before = call.prev_sibling
        if before and before.type == "|>":
            arguments.insert(0, before)
        return arguments

    def private(self, scope: Scope) -> bool:
        return "defp" in scope.marks

    def admits(self, target: Scope, call: CallSite, caller: Scope) -> bool:
        return call.arguments is None or takes(target, len(call.arguments))

    def imports(self, node: Node) -> Iterator[Import]:
        directive = _DIRECTIVE.match(text_of(node))
        if not directive:
            return
        keyword, module, group, option, value = directive.groups("")
        if module.startswith("__MODULE__"):
            module = module.replace("__MODULE__", _module_around(node))
        modules = [f"{module}.{name}" for name in re.findall(r"[\w.]+", group)]
        if keyword == "import" and option == "only":
            for name in dict.fromkeys(re.findall(r"(\w+[?!]?):", value)):
                yield Import(name, module, name, node)
        elif keyword == "import":
            yield Import("*", module, "", node)
        elif not modules:
            modules = [module]
        for full_name in modules:
            if option == "as":
                local = value.strip(") ")
            elif keyword == "alias":
                local = full_name.rpartition(".")[2]
            else:
                local = ""  # `use` and `require` give the module no new name
            yield Import(local, full_name, "", node)

    def package(self, path: str, declared: str) -> str:
        return ""

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        return [package, ""]


def _merge_clauses(clauses: list[Captures]) -> set[int]:
    """Extend each function's first clause over the later ones, and return the `id()` of those later ones."""
    merged: set[int] = set()
    first: Captures = {}
    for clause in sorted(clauses, key=lambda clause: clause["name"][0].start_byte):
        clause.setdefault("body", clause["name"])
        if first and _signature(first) == _signature(clause):
            first["def.function"] = first["def.function"][:1] + clause["def.function"]
            merged.add(id(clause))
        else:
            first = clause
    return merged


def _signature(clause: Captures) -> tuple[object, ...]:
    """Return what the clauses of one function share: their module, name and number of parameters."""
    arity = clause["params"][0].named_child_count if "params" in clause else 0
    return clause["def.function"][0].parent, clause["name"][0].text, arity


def _module_around(node: Node | None) -> str:
    while node and text_of(node.child_by_field_name("target")) != "defmodule":
        node = node.parent
    return text_of(child(node, "arguments"))
