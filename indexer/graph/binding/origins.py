"""Follow an expression back to the one that made its value, through variables, imports, results and chained calls.

Invariant: only field names that the grammars share are used, and every walk is bounded.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ...facts import CALLABLE_KINDS
from ...languages.shared.base import text_of
from ...languages.shared.scopes import Scope, ScopedFile
from .edges import Edges
from .meanings import Foreign, Module, Named, Value

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_DEPTH = 12
UNKNOWN = "{*"  # opens the placeholder for a part of a string that cannot be read

_MAX_STRING_STEPS = 4 * MAX_DEPTH
_MAX_EXPRESSION_BYTES = 200
_MAX_PLACEHOLDER_LENGTH = 40
# Nodes of these types have the value of the expression inside them.
_WRAPPER_NODE = re.compile(
    r"await|parenthesized|as_expr|satisfies|non_null|unary|reference|try_|expression_|return|statement_"
)
_FUNCTION_NODE = re.compile(r"arrow_function|function_expression|func_literal|closure|lambda")
_OPENING_QUOTE = re.compile(r"""[a-zA-Z]*#*["'`]""")


class Place(NamedTuple):
    """This is an expression in a file, or the whole file if the node is its root."""

    file: ScopedFile
    node: Node

    def to(self, node: Node) -> Place:
        """Return the place of another node of the same file."""
        return Place(self.file, node)


@dataclass
class _StepBudget:
    """This counts down the steps that all the branches of one walk may take together."""

    left: int


def holds_function(node: Node) -> bool:
    """Tell whether a node is an anonymous function, or a call that has one among its arguments."""
    argument_list = node.child_by_field_name("arguments")
    arguments = argument_list.named_children if argument_list else []
    return any(_FUNCTION_NODE.search(part.type) for part in [node, *arguments])


class Origins:
    """This walks syntax trees, and asks the binder what the names in them mean."""

    def __init__(self, binder: Edges) -> None:
        self._binder = binder
        self._parsed = cache(binder.parsed)  # nodes are equal only within one tree, so every tree is kept

    def root(self, file: ScopedFile) -> Place:
        """Return the place that stands for a whole file."""
        return Place(file, self._parsed(file).root)

    def at(self, file: ScopedFile, start: int, length: int = 1) -> Place:
        """Return the smallest node that covers a range of bytes."""
        root = self._parsed(file).root
        return Place(file, root.descendant_for_byte_range(start, start + length) or root)

    def _value(self, place: Place) -> Value:
        file, node = place
        if node.parent is None or not _is_short(node):
            return None
        return self._binder.evaluate_text(text_of(node), file, node.start_byte)

    def module(self, value: Value) -> Place | None:
        """Return the whole file that a value stands for, if it is such a module."""
        file = self._binder.file(value.place) if isinstance(value, Module) else None
        return self.root(file) if file else None

    def definition(self, place: Place) -> Scope | None:
        """Return the definition that a name refers to, or that it is the name of."""
        file, node = place
        around = file.scope_at(node.start_byte)
        if around.symbol and around.named == node.start_byte:
            return around
        value = self._value(place)
        if isinstance(value, Module) and file.rules.default_export:
            value = self._binder.exported(value, file.rules.default_export, "value")
        if isinstance(value, Named) and value.scopes[-1].symbol:
            return value.scopes[-1]
        return None

    def source(self, place: Place) -> Place | None:
        """Return the expression that a value comes from, one step back.

        A parameter leads to its name in its function's head, and a definition without a value to its own name.
        """
        file, node = place
        if _WRAPPER_NODE.match(node.type) and node.named_children:
            return place.to(node.named_children[-1] if "statement" in node.type else node.named_children[0])
        if function := node.child_by_field_name("function"):
            return self._call_source(place.to(function))
        name = text_of(node) if _is_short(node) else ""
        for scope in file.scope_at(node.start_byte).outwards():
            declarations = [variable.local for variable in scope.variables.get(name, ())]
            earlier = [local for local in declarations if local.start + local.delay <= node.start_byte]
            if earlier and name not in scope.imported:
                return _assigned_value(self.at(file, earlier[-1].start))
            if name in scope.parameter_names:
                return self._parameter_place(scope, name)
        if definition := self.definition(place):
            defined_name = self.at(definition.file, definition.named)
            return _assigned_value(defined_name) or defined_name
        return self._imported_file(place, name)

    def _parameter_place(self, function: Scope, name: str) -> Place | None:
        """Return the place where a function's head names a parameter."""
        whole_word = re.compile(rb"(?<![\w$])%b(?![\w$])" % re.escape(name.encode()))
        found = whole_word.search(self._parsed(function.file).source, function.named)
        return self.at(function.file, found.start()) if found else None

    def _imported_file(self, place: Place, name: str) -> Place | None:
        """Return the file that a name stands for. A default export that is an expression also leads to its file."""
        file = place.file
        default = file.rules.default_export
        for item in file.root.imported.get(name, ()):
            if default and item.name == default:
                return self.module(self._binder.module(file, item.module))
        return self.module(self._value(place))

    def _call_source(self, function: Place) -> Place | None:
        """Return what a function of the project ends with. A library's method is taken to return its receiver."""
        definition = self.definition(function)
        if definition and (body := self._body(definition)):
            statements = [child for child in body.node.named_children if not child.is_extra]
            return body.to(statements[-1]) if statements and "block" in body.node.type else body
        is_method = function.node.named_child_count >= 2 and "scoped" not in function.node.type
        if not is_method:
            return None
        receiver = function.to(function.node.named_children[0])
        return None if self.is_library(receiver) else receiver

    def _body(self, function: Scope) -> Place | None:
        """Return the body of a function, also of one that is assigned to a variable."""
        name = self.at(function.file, function.named)
        literal = _assigned_value(name)
        body = literal.node.child_by_field_name("body") if literal else None
        return name.to(body) if body else _declaration_field(name, "body")

    def is_library(self, place: Place) -> bool:
        """Tell whether an expression is the bare name of something that the project does not declare."""
        return not place.node.children and isinstance(self._value(place), Foreign) and not self.source(place)

    def function(self, place: Place) -> Scope | None:
        """Return the definition that an argument passes, also as `guarded(show)`, `make(db)` or `View.as_view()`."""
        for _ in range(MAX_DEPTH):
            if holds_function(place.node):
                return None
            called = place.node.child_by_field_name("function")
            argument_list = place.node.child_by_field_name("arguments")
            if not (called and argument_list):
                return self.definition(place)
            last_argument = argument_list.named_children[-1] if argument_list.named_children else called
            receiver = called.named_children[:1]
            for part in (last_argument, *receiver, called):
                is_call = part.child_by_field_name("arguments") is not None
                found = None if is_call else self.definition(place.to(part))
                if found and (found.kind in CALLABLE_KINDS or (found.kind == "class" and part != last_argument)):
                    return found
            place = place.to(last_argument)
        return None

    def string(self, place: Place) -> str:
        """Return the text of a literal, template, sum or constant. A part that cannot be read is written `{*name}`."""
        return self._string(place, _StepBudget(_MAX_STRING_STEPS))

    def _string(self, place: Place, steps: _StepBudget) -> str:
        steps.left -= 1
        node, text = place.node, text_of(place.node)
        if "string" in node.type and (opening := _OPENING_QUOTE.match(text)):
            unquoted = text[opening.end() :].rstrip("#")[:-1]
            return self._interpolate(place, unquoted, steps)
        if steps.left > 0:
            if text_of(node.child_by_field_name("operator")) == "+":
                operands = [child for child in node.named_children if not child.is_extra]
                return "".join(self._string(place.to(operand), steps) for operand in operands)
            source = None if node.child_by_field_name("arguments") else self.source(place)
            if source and source != place:
                found = self._string(source, steps)
                if not found.startswith(UNKNOWN):
                    return found
        return UNKNOWN + re.sub(r"[^\w.]+", "", text[-_MAX_PLACEHOLDER_LENGTH:]) + "}"

    def _interpolate(self, template: Place, text: str, steps: _StepBudget) -> str:
        """Replace each expression that is embedded in a template's text by its own text."""
        for child in template.node.named_children:
            if re.search("interpolation|substitution", child.type) and child.named_children:
                text = text.replace(text_of(child), self._string(template.to(child.named_children[0]), steps), 1)
        return text


def _is_short(node: Node) -> bool:
    return node.end_byte - node.start_byte <= _MAX_EXPRESSION_BYTES


def _assigned_value(name: Place) -> Place | None:
    """Return the expression that a declaration or assignment gives to the name at a place."""
    return _declaration_field(name, "value") or _declaration_field(name, "right")


def _declaration_field(name: Place, field: str) -> Place | None:
    """Return one field of the declaration that holds the name at a place."""
    declaration = name.node.parent
    if declaration and declaration.type == "expression_list":
        declaration = declaration.parent
    found = declaration.child_by_field_name(field) if declaration else None
    return name.to(found) if found else None
