"""Tells whether a call's arguments fit a function's parameters.

Invariant: False only if the call is sure to be refused; whatever may change the parameters gives None.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from ...facts import TYPE_KINDS, VALUE_KINDS
from ...languages.shared.base import text_of
from ...languages.shared.scopes import CallSite, Scope, ScopedFile
from ...languages.shared.tokens import Parameter
from .edges import Edges
from .expressions import takes_receiver
from .meanings import Foreign, Instance, Named
from .names import marked

if TYPE_CHECKING:
    from tree_sitter import Node


class Arguments(NamedTuple):
    positional: int
    names: tuple[str, ...]
    spread: bool  # there may be more than are written


def line_fits(binder: Edges, file: ScopedFile, line: int, target: Scope) -> bool | None:
    """Of all the calls of a definition on one line."""
    verdicts: set[bool | None] = set()
    for call in file.calls_on(line):
        called = list(binder.called(file, call))
        type_ = called[0] if called and called[0].kind in TYPE_KINDS else None
        if binder.same(target) & {*called, *(binder.constructors(type_) if type_ else ())}:
            verdicts.add(_call_fits(binder, file, call, type_))
    return False if False in verdicts else True if verdicts == {True} else None


def _call_fits(binder: Edges, file: ScopedFile, call: CallSite, constructed: Scope | None) -> bool | None:
    rules, value = file.rules, binder.callee(file, call)
    source, root = binder.tree(file)
    written = read_arguments(root, call, file.root)
    if written is None or not isinstance(value, Named) or value.scopes[0].kind in VALUE_KINDS:
        return None
    renamed = call.name != value.scopes[0].name and call.role != "new"
    if isinstance(value.receiver, Foreign) or (renamed and all(item.local != call.name for item in file.imports)):
        return None  # a library's own method may come first, and a variable may hold a subclass
    scopes = binder.constructors(constructed) if constructed else value.scopes
    for base in binder.lineage(Instance(constructed)) if constructed else ():
        if isinstance(base, Instance):
            if base.type.params or "__new__" in base.type.definitions or not _plain(base.type):
                return None
            if any(scope.parent is base.type for scope in scopes):
                break
    on_type = isinstance(value.receiver, Named)
    if rules.static_separator:
        on_type = source.endswith(rules.static_separator.encode(), 0, call.start)
    verdicts: set[bool | None] = set()
    signatures = [scope for scope in scopes if scope.origin.abstract and rules.signatures_bind]
    for scope in signatures or scopes:
        # `Type.method(value)` passes the receiver as an argument.
        explicit = on_type and not constructed and not marked(scope, rules.class_marks)
        skipped = takes_receiver(scope.function) and not (explicit and rules.passes_receiver)
        known = _plain(scope) and not (scope.type and scope.function is not scope)
        verdicts.add(fits(written, scope.function, -1 if explicit and scope.receiver else skipped) if known else None)
    return True if True in verdicts else False if verdicts == {False} else None


def _plain(scope: Scope) -> bool:
    """Whether no decorator can have changed how it is called."""
    return all(re.match(scope.file.rules.harmless_marks, mark) for mark in scope.marks)


def read_arguments(root: Node, call: CallSite, caller: Scope) -> Arguments | None:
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
    if function.params is None or function.params == "?" or re.search(r"#\s*(\[cfg|if)", function.params):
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
