"""Ruby: constants are global, classes and modules can be reopened, and a bare name is a call unless it is a local."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .shared.base import Import, text_of, words
from .shared.common import Captures, Lenient, ending_with, pieces
from .shared.project import Project, folder_of, join

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.base import Match
    from .shared.scopes import CallSite, Scope


class Ruby(Lenient):
    grammar = "ruby"
    line_comments = ("#",)
    constructors = ("initialize",)
    self_words, self_types = words("self"), words("new")
    implicit_variables = "(?!(expect|allow)$)[a-z_@$]"  # those two start the checks of RSpec
    implicit_self = hidden_receivers = hoists = True
    angle_generics = False
    rewordings = (
        (r"\.new\b(?!\()", "()"),
        (r"\.new\b|^::|(?<=\w)[?!]", ""),
        (r"&\.", "."),
        (r"(?<!@)@(?=\w)", "self.@"),
        (r"(\w): ", r"\1 = "),
    )

    def refine(self, matches: list[Match]) -> list[Match]:
        """Drops the bare names that are variables somewhere in their method."""
        methods = [captures["def.function"][0] for _, captures in matches if "def.function" in captures]
        edges = sorted(offset for method in methods for offset in method.byte_range)

        def key(name: Node) -> tuple[int, bytes | None]:
            place = bisect_right(edges, name.start_byte)
            return place * (place % 2), name.text  # all that lies between methods counts as one place

        variables = {key(captures["_variable"][0]) for _, captures in matches if "_variable" in captures}
        return super().refine([m for m in matches if "_bare" not in m[1] or key(m[1]["call"][0]) not in variables])

    def complete(self, captures: Captures) -> Captures | None:
        if "_macro" in captures or "_symbol" in captures:  # `attr_reader :name`, `before_action :name`
            key = "name" if "name" in captures else "call"
            captures[key] = [*pieces(captures[key][0], rb"(?<=:).+")]
        # A method without a body is empty, not abstract.
        return {"body": captures["name"]} | captures if "def.function" in captures else captures

    def imports(self, node: Node) -> Iterator[Import]:
        module = text_of(node.child_by_field_name("arguments")).strip("()\"' ").removesuffix(".rb") + ".rb"
        yield Import("", "./" * text_of(node).startswith("require_relative") + module, "", node)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        if module.startswith("."):
            return project.first(join(folder_of(path), module))
        return ending_with(project, path, "lib/" + module) or ending_with(project, path, module)

    def package(self, path: str, declared: str) -> str:
        return ""

    def reopens(self, scope: Scope) -> bool:
        return True

    def admits(self, target: Scope, call: CallSite, caller: Scope) -> bool:
        """A class and its instances can each have a method of one name."""
        rivals = target.parent.definitions.get(target.name, ()) if target.parent else ()
        method = next((scope for scope in caller.outwards() if scope.symbol and scope.kind != "test"), caller)
        if call.receiver in ("", "self"):
            on_class = bool(method.marks == ("self", "accessor") or method.kind in ("class", "trait"))
        else:
            on_class = re.fullmatch(r"(::)?([A-Z]\w*(::)?)+|self\.class", call.receiver) is not None
        return ("self" in target.marks) == on_class or len({"self" in rival.marks for rival in rivals}) < 2
