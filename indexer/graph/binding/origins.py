"""Follows an expression back to the one that made its value: through variables, imports, results and chained calls.

Invariant: only field names that the grammars share are used, and every walk is bounded.
"""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ...facts import CALLABLE_KINDS
from ...languages.shared.base import text_of
from ...languages.shared.scopes import Scope, ScopedFile
from .edges import Edges
from .meanings import Foreign, Module, Named, Value

if TYPE_CHECKING:
    from tree_sitter import Node

DEEPEST = 12
UNKNOWN = "{*"  # opens the name of a part of a string that cannot be read
_LONGEST_NAME = 200
_WRAPPER = re.compile(
    r"await|parenthesized|as_expr|satisfies|non_null|unary|reference|try_|expression_|return|statement_"
)
_FUNCTION = re.compile(r"arrow_function|function_expression|func_literal|closure|lambda")


class Place(NamedTuple):
    """An expression; a whole file if the node is its root."""

    file: ScopedFile
    node: Node

    def to(self, node: Node) -> Place:
        return Place(self.file, node)


def holds_function(node: Node) -> bool:
    """Whether it is an anonymous function, or a call that wraps one."""
    listed = node.child_by_field_name("arguments")
    return any(_FUNCTION.search(part.type) for part in [node, *(listed.named_children if listed else ())])


class Origins:
    def __init__(self, binder: Edges) -> None:
        self.binder = binder
        self.tree = cache(binder.tree)  # nodes are equal only within one tree

    def top(self, file: ScopedFile) -> Place:
        return Place(file, self.tree(file)[1])

    def at(self, file: ScopedFile, start: int, length: int = 1) -> Place:
        top = self.top(file)
        return top.to(top.node.descendant_for_byte_range(start, start + length) or top.node)

    def value(self, place: Place) -> Value:
        file, node = place
        short = node.parent and node.end_byte - node.start_byte <= _LONGEST_NAME
        return self.binder.expression(text_of(node), file, node.start_byte) if short else None

    def module(self, value: Value) -> Place | None:
        file = self.binder.file(value.place) if isinstance(value, Module) else None
        return self.top(file) if file else None

    def definition(self, place: Place) -> Scope | None:
        """The one that a name stands for, or is the name of."""
        file, node = place
        around = file.scope_at(node.start_byte)
        if around.symbol and around.named == node.start_byte:
            return around
        value = self.value(place)
        if isinstance(value, Module) and file.rules.default_export:
            value = self.binder.exported(value, file.rules.default_export, "value")
        return value.scopes[-1] if isinstance(value, Named) and value.scopes[-1].symbol else None

    def source(self, place: Place) -> Place | None:
        """One step back. A parameter leads to its name in its function's head, as does a variable without a value."""
        file, node = place
        if _WRAPPER.match(node.type) and node.named_children:
            return place.to(node.named_children[-("statement" in node.type)])
        if function := node.child_by_field_name("function"):
            return self._result(place.to(function))
        name = text_of(node) if node.end_byte - node.start_byte <= _LONGEST_NAME else ""
        for scope in file.scope_at(node.start_byte).outwards():
            earlier = [
                v.local for v in scope.variables.get(name, ()) if v.local.start + v.local.delay <= node.start_byte
            ]
            if earlier and name not in scope.imported:
                return _field(self.at(file, earlier[-1].start), "value", "right")
            if name in scope.parameter_names:
                written = re.compile(rb"(?<![\w$])%b(?![\w$])" % re.escape(name.encode()))
                found = written.search(self.tree(file)[0], scope.named)
                return self.at(file, found.start()) if found else None
        if named := self.definition(place):
            declared = self.at(named.file, named.named)
            return _field(declared, "value", "right") or declared
        # A default export that is an expression has no definition.
        whole = [item for item in file.root.imported.get(name, ()) if item.name == file.rules.default_export != ""]
        return self.module(self.binder.module(file, whole[0].module) if whole else self.value(place))

    def _result(self, function: Place) -> Place | None:
        """What a function of the project ends with; a library's method is taken to return its receiver."""
        if called := self.definition(function):
            name = self.at(called.file, called.named)
            literal = _field(name, "value", "right")
            body = literal.node.child_by_field_name("body") if literal else None
            if found := name.to(body) if body else _field(name, "body"):
                statements = [inner for inner in found.node.named_children if not inner.is_extra]
                return found.to(statements[-1]) if statements and "block" in found.node.type else found
        if function.node.named_child_count < 2 or "scoped" in function.node.type:
            return None
        receiver = function.to(function.node.named_children[0])
        return None if self.is_library(receiver) else receiver

    def is_library(self, place: Place) -> bool:
        """Whether it is the bare name of something that the project does not declare."""
        return not place.node.children and isinstance(self.value(place), Foreign) and not self.source(place)

    def function(self, place: Place) -> Scope | None:
        """The definition that is passed, also through a wrapper: `guarded(show)`, `make(db)`, `View.as_view()`."""
        for _ in range(DEEPEST):
            called, listed = map(place.node.child_by_field_name, ("function", "arguments"))
            if holds_function(place.node):
                break
            if not (called and listed):
                return self.definition(place)
            last = (listed.named_children or [called])[-1]
            for part in (last, *called.named_children[:1], called):
                found = None if part.child_by_field_name("arguments") else self.definition(place.to(part))
                if found and (found.kind in CALLABLE_KINDS or (found.kind == "class" and part != last)):
                    return found
            place = place.to(last)
        return None

    def string(self, place: Place, steps: list[int] | None = None) -> str:
        """The text of a literal, template, sum or constant."""
        steps = steps or [4 * DEEPEST]  # shared by all the branches
        steps[0] -= 1
        node, text = place.node, text_of(place.node)
        if "string" in node.type and (opening := re.match(r"""[a-zA-Z]*#*["'`]""", text)):
            text = text[opening.end() :].rstrip("#")[:-1]
            for hole in node.named_children:
                if re.search("interpolation|substitution", hole.type) and hole.named_children:
                    text = text.replace(text_of(hole), self.string(place.to(hole.named_children[0]), steps), 1)
            return text
        if steps[0] > 0 and text_of(node.child_by_field_name("operator")) == "+":
            return "".join(self.string(place.to(side), steps) for side in node.named_children if not side.is_extra)
        source = self.source(place) if steps[0] > 0 and not node.child_by_field_name("arguments") else None
        if source and source != place and not (found := self.string(source, steps)).startswith(UNKNOWN):
            return found
        return UNKNOWN + re.sub(r"[^\w.]+", "", text[-40:]) + "}"


def _field(name: Place, *fields: str) -> Place | None:
    """A part of the declaration that holds a name."""
    holder = name.node.parent
    holder = holder.parent if holder and holder.type == "expression_list" else holder
    found = next(filter(None, map(holder.child_by_field_name, fields)), None) if holder else None
    return name.to(found) if found else None
