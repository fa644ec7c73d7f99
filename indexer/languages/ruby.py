"""Ruby: constants are global, classes and modules can be reopened, and a bare name is a call unless it is a local."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from .shared.base import Import, text_of, words
from .shared.common import Captures, Lenient, ending_with
from .shared.project import Project, folder_of, join
from .shared.stand_ins import pieces

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.base import Match
    from .shared.scopes import CallSite, Scope

_JOB_STARTERS = words("perform_async perform_in perform_at perform_bulk perform_inline perform_later perform_now")
_CLASS_RECEIVER = re.compile(r"(::)?([A-Z]\w*(::)?)+|self\.class")


class Ruby(Lenient):
    grammar = "ruby"
    line_comments = ("#",)
    constructors = ("initialize",)
    self_words = words("self")
    self_types = words("new")
    implicit_variables = "(?!(expect|allow)$)[a-z_@$]"  # those two start the checks of RSpec
    implicit_self = hidden_receivers = hoists = True
    argument_name = r"(\w+):(?!:)"
    names_make_hash = True
    angle_generics = False
    static_module = "ClassMethods"
    rewordings = (
        (r"\.new\b(?!\()", "()"),
        (r"\.new\b|^::|(?<=\w)[?!]", ""),
        (r"&\.", "."),
        (r"(?<!@)@(?=\w)", "self.@"),
        (r"(\w): ", r"\1 = "),
    )

    def refine(self, matches: list[Match]) -> list[Match]:
        """Mark the calls of setters, and drop a concern's blocks and the bare names that are variables."""
        methods = [captures["def.function"][0] for _, captures in matches if "def.function" in captures]
        borders = sorted(offset for method in methods for offset in method.byte_range)

        def method_and_name(name: Node) -> tuple[int | None, bytes | None]:
            borders_before = bisect_right(borders, name.start_byte)
            is_in_method = borders_before % 2 == 1
            return (borders_before if is_in_method else None), name.text

        variables = {method_and_name(captures["_variable"][0]) for _, captures in matches if "_variable" in captures}
        setters = {captures["_setter"][0].id for _, captures in matches if "_setter" in captures}
        member_blocks = {captures["_members"][0].id for _, captures in matches if "_members" in captures}
        kept: list[Match] = []
        for pattern, captures in matches:
            is_variable = "_bare" in captures and method_and_name(captures["call"][0]) in variables
            holds_members = "lambda" in captures and captures["lambda"][0].id in member_blocks
            if "call" in captures and captures["call"][0].id in setters:
                captures["setter"] = captures["call"]
            if not is_variable and not holds_members:
                kept.append((pattern, captures))
        return super().refine(kept)

    def complete(self, captures: Captures) -> Captures | None:
        if "_macro" in captures or "_symbol" in captures:  # `attr_reader :name`, `before_action :name`
            key = "name" if "name" in captures else "call"
            captures[key] = list(pieces(captures[key][0], rb"(?<=:).+"))  # without the colon
        if "def.function" in captures:  # a method without a body is empty, not abstract
            return {"body": captures["name"]} | captures
        return captures

    def imports(self, node: Node) -> Iterator[Import]:
        file = text_of(node.child_by_field_name("arguments")).strip("()\"' ").removesuffix(".rb") + ".rb"
        is_relative = text_of(node).startswith("require_relative")
        yield Import("", f"./{file}" if is_relative else file, "", node)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        if module.startswith("."):
            return project.first(join(folder_of(path), module))
        return ending_with(project, path, "lib/" + module) or ending_with(project, path, module)

    def package(self, path: str, declared: str) -> str:
        return ""

    def written_names(self, project: Project, scope: Scope) -> Collection[str]:
        """Return the names that start a job, the name before the `=` of a setter, or the setter of an attribute."""
        if scope.name == "perform":
            return _JOB_STARTERS
        if scope.name.endswith("="):
            return [scope.name.removesuffix("=")] if scope.name[0].isalpha() else ()
        # A macro such as `attr_accessor` or `belongs_to` makes the setter, for which the reader then stands.
        is_reader = scope.kind == "method" and scope.params is None and scope.name.isidentifier()
        has_setter = scope.parent is not None and scope.name + "=" in scope.parent.definitions
        return [scope.name + "="] if is_reader and not has_setter else ()

    def declared_names(self, written: str) -> Iterable[str]:
        if written in _JOB_STARTERS:
            return ["perform"]
        return [written.removesuffix("=")] if written.endswith("=") else ()

    def reopens(self, scope: Scope) -> bool:
        return True

    def admits(self, target: Scope, call: CallSite, caller: Scope) -> bool:
        """Choose between a class method and an instance method, where a class has both under one name."""
        if target.name == call.name + "=":  # reading an attribute does not call its setter
            return False
        same_name = target.parent.definitions.get(target.name, ()) if target.parent else ()
        has_both_kinds = len({_is_class_method(method) for method in same_name}) == 2
        return not has_both_kinds or _is_class_method(target) == _is_called_on_class(call, caller)


def _is_class_method(method: Scope) -> bool:
    return "self" in method.marks


def _is_called_on_class(call: CallSite, caller: Scope) -> bool:
    """Return whether the receiver of a call is a class rather than an instance."""
    if call.receiver not in ("", "self"):
        return _CLASS_RECEIVER.fullmatch(call.receiver) is not None
    around = next((scope for scope in caller.outwards() if scope.symbol and scope.kind != "test"), caller)
    return around.marks == ("self", "accessor") or around.kind in ("class", "trait")
