"""Kotlin and Scala. They share their packages with Java, so calls bind across the three."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from ..text.repair import blank
from .java import Java, dotted_import
from .shared.base import Import, text_of
from .shared.common import FUNCTION_TYPE, Lenient, child, trailing_arguments
from .shared.project import Project

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.scopes import Scope

_DEEPEST = 200
# After several annotations the grammar takes `private fun a() {…}` or `class A {…}` for an infix call.
_LIKE_INFIX = re.compile(
    rb"^(@[\w.]++)(ARGS(?:\s++@[\w.]++ARGS){1,20}+)"
    rb"(?=\s++(?:[a-z]++ )?(?:fun \w++\(\) *+\{|(?:class|object|interface) \w++ *+[{\n]))".replace(
        b"ARGS", rb"(?:\((?:[^()]|\([^()]*+\))*+\))?+"
    ),
    re.MULTILINE,
)


class _Jvm(Lenient):
    family = "java"
    test_marks = Java.test_marks
    implicit_variables = "(it|field|_)$"
    implicit_self = hidden_receivers = overloads = qualified_names = True

    def package(self, path: str, declared: str) -> str:
        return ".".join(re.findall(r"\w+", declared))

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        return self.locate(project, path, name) or super().undeclared(project, path, name)


class Kotlin(_Jvm):
    grammar = "kotlin"
    rewordings = ((r"\bvararg\s", "... "), (r"!!|^\w+ ?=(?!=)", ""), (r"\?:", "??"), (r"\bas\?", "as"), FUNCTION_TYPE)

    def prepare(self, source: bytes) -> bytes:
        """The grammar ends the process when templates in strings nest some hundred deep."""
        opened = accumulate(-1 if brace == b"}" else 1 for brace in re.findall(rb"[{}]", source))
        if source.count(b"${") > _DEEPEST and max(opened) > _DEEPEST:
            raise ValueError(f"braces nest over {_DEEPEST} deep")
        return _LIKE_INFIX.sub(lambda found: found[1] + blank(found[2]), source)

    def arguments(self, node: Node) -> list[Node]:
        return trailing_arguments(node) if node.type == "call_suffix" else super().arguments(node)

    def imports(self, node: Node) -> Iterator[Import]:
        if written := child(node, "identifier"):
            last, alias = written.named_children[-1], child(child(node, "import_alias"), "type_identifier")
            local = "*" if child(node, "wildcard_import") else text_of(alias or last)
            yield dotted_import(re.findall(r"\w+", text_of(written)), local, last)

    def private(self, scope: Scope) -> bool:
        return "private" in scope.marks

    def reopens(self, scope: Scope) -> bool:
        return "expect" in scope.marks or "actual" in scope.marks


class Scala(_Jvm):
    grammar = "scala"
    constructors = ("this", "apply")
    open_modules = True
    angle_generics = False
    rewordings = ((r"^\w+ ?=(?![=>])|(?<=:) ?=>", ""), (r"(\w+: ?[\w.\[\]]+)\*", r"... \1"))

    def arguments(self, node: Node) -> list[Node]:
        return super().arguments(node) if node.type == "arguments" else [node]

    def reopens(self, scope: Scope) -> bool:
        """A class and its companion object."""
        return True

    def imports(self, node: Node) -> Iterator[Import]:
        """`import a.{B, C => D}, e._`. The first name may be a package, or anything in sight."""
        path: list[Node] = []
        for part in [*node.children, None]:
            if part and part.type == "identifier":
                path.append(part)
            elif path and (part is None or part.type == "," or (part.is_named and not part.is_extra)):
                single = [part] if part and part.is_named else [path.pop()]
                for item in part.named_children if part and part.type == "namespace_selectors" else single:
                    name = item.child_by_field_name("name") or item
                    star = text_of(name) in ("_", "*", "given")
                    local = "*" if star else text_of(item.child_by_field_name("alias") or name)
                    if parts := [text_of(outer) for outer in (*path, name)[: len(path) + (not star)] if outer.text]:
                        yield dotted_import(parts, local, name)
                path = []
