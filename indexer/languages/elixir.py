"""Elixir: modules have global names, and a function is its name and its number of arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .shared.base import Import, text_of, words
from .shared.common import Captures, Lenient, child
from .shared.project import Project
from .shared.scopes import takes

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.base import Match
    from .shared.scopes import CallSite, Scope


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
        """A head is no call, and the clauses of a function are one definition."""
        functions = sorted((c for _, c in matches if "def.function" in c), key=lambda c: c["name"][0].start_byte)
        first: Captures = {}
        merged: set[int] = set()
        for clause in functions:
            clause.setdefault("body", clause["name"])
            if first and _signature(first) == _signature(clause):
                first["def.function"] = first["def.function"][:1] + clause["def.function"]
                merged.add(id(clause))
            else:
                first = clause
        heads = {c[key][0].id for _, c in matches for key in ("name", "_head") if key in c}
        return super().refine(
            [(p, c) for p, c in matches if id(c) not in merged and not ("call" in c and c["call"][0].id in heads)]
        )

    def arguments(self, node: Node) -> list[Node]:
        """With the value that is piped in, and the `do` block."""
        call = node.parent if node.type == "arguments" and node.parent else node
        found = super().arguments(node) if node.type == "arguments" else []
        if (block := child(call, "do_block")) and not child(node, "keywords"):
            found.append(block)
        piped = (before := call.prev_sibling) and before.type == "|>"
        return [before, *found] if before and piped else found

    def private(self, scope: Scope) -> bool:
        return "defp" in scope.marks

    def admits(self, target: Scope, call: CallSite, caller: Scope) -> bool:
        return call.arguments is None or takes(target, len(call.arguments))

    def imports(self, node: Node) -> Iterator[Import]:
        written = re.match(r"(\w+)\W+([\w.]*\w)(?:\.\{([^}]*))?(?:,\s*(\w+): (.*))?", text_of(node), re.DOTALL)
        if not written:
            return
        word, module, several, option, value = written.groups("")
        if module.startswith("__MODULE__"):
            module = module.replace("__MODULE__", _module_around(node))
        if word == "import":
            for name in dict.fromkeys(re.findall(r"(\w+[?!]?):", value)) if option == "only" else ["*"]:
                yield Import(name, module, name.strip("*"), node)
        for full in [f"{module}.{name}" for name in re.findall(r"[\w.]+", several)] or [module] * (word != "import"):
            name = full.rpartition(".")[2]
            yield Import(value.strip(") ") if option == "as" else name * (word == "alias"), full, "", node)

    def package(self, path: str, declared: str) -> str:
        return ""

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        return [package, ""]


def _signature(clause: Captures) -> tuple[object, ...]:
    count = clause["params"][0].named_child_count if "params" in clause else 0
    return clause["def.function"][0].parent, clause["name"][0].text, count


def _module_around(node: Node | None) -> str:
    while node and text_of(node.child_by_field_name("target")) != "defmodule":
        node = node.parent
    return text_of(child(node, "arguments"))
