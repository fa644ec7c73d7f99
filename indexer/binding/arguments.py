"""Tells whether a call's arguments fit a function's parameters.

Invariant: False only if the call is sure to be refused; whatever may change the parameters gives None.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from ..languages.base import text_of
from .model import Call, Scope
from .names import marked
from .tokens import Parameter

if TYPE_CHECKING:
    from tree_sitter import Node


class Arguments(NamedTuple):
    positional: int
    names: tuple[str, ...]
    spread: bool  # there may be more than are written


def read_arguments(root: Node, call: Call, caller: Scope) -> Arguments | None:
    rules = caller.file.rules
    node = root.descendant_for_byte_range(call.opens, call.opens + call.length) if call.length else None
    if node is None or node.has_error or node.byte_range != (call.opens, call.opens + call.length):
        return None
    if "argument" not in node.type:  # a generator or template in place of a list
        return None
    positional, spread = 0, False
    names: list[str] = []
    written = [child for child in node.named_children if not child.is_extra and "attribute_item" not in child.type]
    for child in written:
        if child.type in rules.keyword_arguments:
            names.append(text_of(child.child(0)))
        elif re.search("splat|spread|variadic", child.type):
            spread = True
        else:
            positional += 1
    if rules.calls_spread and len(written) == 1 and "call" in written[0].type:
        spread = True
    return Arguments(positional, tuple(names), spread)


def fits(arguments: Arguments, function: Scope, skipped: int) -> bool | None:
    """`skipped` parameters are filled by the receiver; -1 if the receiver is an argument but no parameter."""
    rules = function.file.rules
    if function.params in (None, "?"):
        return None
    listed = function.parameters[skipped:] if skipped >= 0 else (Parameter((), ()), *function.parameters)
    by_position = [p for p in listed if not p.rest and not p.by_name_only]
    left = by_position[arguments.positional :] + [p for p in listed if p.by_name_only and not p.rest]
    rests = {p.rest for p in listed}
    too_many = arguments.positional > len(by_position) and "*" not in rests
    unknown = "**" not in rests and any(name not in [p.name for p in left] for name in arguments.names)
    missing = any(not p.optional and p.name not in arguments.names and "void" not in p.type for p in left)
    if too_many or unknown or (missing and not arguments.spread):
        return False if rules.checks_arity else None
    return None if arguments.spread else True


def plain(scope: Scope) -> bool:
    """Whether no decorator can have changed how it is called."""
    return all(re.match(scope.file.rules.harmless_marks, mark) for mark in scope.marks)


def on_class(scope: Scope) -> bool:
    return marked(scope, scope.file.rules.class_marks)
