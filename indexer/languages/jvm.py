"""Kotlin and Scala. They share their packages with Java, so calls bind across the three."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from ..text.repair import blank
from .java import Java, accessor_names, dotted_import, field_names
from .shared.base import Import, text_of, words
from .shared.common import FUNCTION_TYPE, Lenient, child, trailing_arguments
from .shared.project import Project

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.scopes import Scope

_DEEPEST = 200  # levels of braces that the Kotlin grammar is given
# After several annotations the grammar takes `private fun a() {…}` or `class A {…}` for an infix call.
_LIKE_INFIX = re.compile(
    rb"^(?P<first>@[\w.]++)(?P<others>ARGS(?:\s++@[\w.]++ARGS){1,20}+)"
    rb"(?=\s++(?:[a-z]++ )?(?:fun \w++\(\) *+\{|(?:class|object|interface) \w++ *+[{\n]))".replace(
        b"ARGS", rb"(?:\((?:[^()]|\([^()]*+\))*+\))?+"
    ),
    re.MULTILINE,
)


class Jvm(Lenient):
    """What the languages beside Java have in common."""

    family = "java"
    test_marks = Java.test_marks
    implicit_variables = "(it|field|_)$"
    implicit_self = hidden_receivers = overloads = qualified_names = True

    def package(self, path: str, declared: str) -> str:
        return ".".join(re.findall(r"\w+", declared))

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        return self.locate(project, path, name) or super().undeclared(project, path, name)


class Kotlin(Jvm):
    grammar = "kotlin"
    call_methods = words("invoke")
    own_instance_names = words("Companion INSTANCE")
    argument_name = r"(\w+)\s*=(?!=)"
    properties_call_accessors = True
    rewordings = (
        (r"\bvararg\s", "... "),
        (r"!!|^\w+ ?=(?!=)", ""),  # a non-null assertion, or an argument's name
        (r"\?:", "??"),
        (r"\bas\?", "as"),
        FUNCTION_TYPE,
    )

    def prepare(self, source: bytes) -> bytes:
        """Hide annotations that the grammar misreads, and refuse string templates nested deep enough to crash it."""
        if source.count(b"${") > _DEEPEST:
            depths = accumulate(1 if brace == b"{" else -1 for brace in re.findall(rb"[{}]", source))
            if max(depths) > _DEEPEST:
                raise ValueError(f"braces nest over {_DEEPEST} deep")
        return _LIKE_INFIX.sub(lambda found: found["first"] + blank(found["others"]), source)

    def arguments(self, node: Node) -> list[Node]:
        return trailing_arguments(node) if node.type == "call_suffix" else super().arguments(node)

    def imports(self, node: Node) -> Iterator[Import]:
        written = child(node, "identifier")
        if not written:
            return
        last = written.named_children[-1]
        alias = child(child(node, "import_alias"), "type_identifier")
        local = "*" if child(node, "wildcard_import") else text_of(alias or last)
        yield dotted_import(re.findall(r"\w+", text_of(written)), local, last)

    def written_names(self, project: Project, scope: Scope) -> Collection[str]:
        """Return the accessors by which Java reads and assigns a property."""
        if scope.kind != "field":
            return ()
        return [scope.name] if re.match("is[A-Z]", scope.name) else accessor_names(scope.name, ("get", "set"))

    def declared_names(self, written: str) -> Iterable[str]:
        return field_names(written)

    def private(self, scope: Scope) -> bool:
        return "private" in scope.marks

    def reopens(self, scope: Scope) -> bool:
        return "expect" in scope.marks or "actual" in scope.marks


class Scala(Jvm):
    grammar = "scala"
    constructors = ("this", "apply")
    open_modules = True
    angle_generics = False
    rewordings = (
        (r"^\w+ ?=(?![=>])|(?<=:) ?=>", ""),  # an argument's name, or the arrow of a by-name parameter
        (r"(\w+: ?[\w.\[\]]+)\*", r"... \1"),  # a repeated parameter
    )

    def arguments(self, node: Node) -> list[Node]:
        return super().arguments(node) if node.type == "arguments" else [node]

    def reopens(self, scope: Scope) -> bool:
        """Treat a class and its companion object as one type."""
        return True

    def imports(self, node: Node) -> Iterator[Import]:
        """Read `import a.{B, C => D}, e._`. The grammar gives the parts of all its paths as one flat list."""
        path: list[Node] = []
        for part in node.children:
            if part.type == "identifier":
                path.append(part)
            elif path and part.type == ",":
                yield from _scala_imports(path[:-1], path[-1:])
                path = []
            elif path and part.is_named and not part.is_extra:
                selectors = part.named_children if part.type == "namespace_selectors" else [part]
                yield from _scala_imports(path, selectors)
                path = []
        yield from _scala_imports(path[:-1], path[-1:])


def _scala_imports(prefix: list[Node], selectors: list[Node]) -> Iterator[Import]:
    """Yield an import for each name, renaming or wildcard that is selected from a path."""
    for selector in selectors:
        name = selector.child_by_field_name("name") or selector
        if text_of(name) in ("_", "*", "given"):
            local, path = "*", prefix
        else:
            local, path = text_of(selector.child_by_field_name("alias") or name), [*prefix, name]
        if parts := [text_of(part) for part in path if part.text]:
            yield dotted_import(parts, local, name)
