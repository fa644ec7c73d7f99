"""Tell whether a call's arguments fit the parameters of the function that it calls.

Invariant: the answer is False only if the call is sure to be refused. Whatever may change the parameters gives None.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...facts import TYPE_KINDS, VALUE_KINDS
from ...languages.shared.base import Language, text_of
from ...languages.shared.scopes import CallSite, Scope, ScopedFile
from ...languages.shared.tokens import Parameter
from .definitions import has_mark, is_typed_function_variable, takes_receiver
from .meanings import Foreign, Instance, Named
from .targets import TargetFinder

if TYPE_CHECKING:
    from tree_sitter import Node

_CONDITIONAL_COMPILATION = re.compile(r"#\s*(\[cfg|if)")
_RECEIVER_PARAMETER = Parameter(pattern=(), type=())


class Arguments(NamedTuple):
    """These are the arguments that are written in one call."""

    positional_count: int
    names: tuple[str, ...]  # of those that are passed by name
    has_spread: bool  # there may be more than are written


def line_fits(binder: TargetFinder, file: ScopedFile, line: int, target: Scope) -> bool | None:
    """Tell whether all the calls of a definition on one line fit it. Return None if that cannot be told."""
    verdicts: set[bool | None] = set()
    for call in file.calls_on(line):
        called = list(binder.call_targets(file, call))
        constructed = called[0] if called and called[0].kind in TYPE_KINDS else None
        if constructed:
            called += binder.constructors(constructed)
        if not binder.equivalents(target).isdisjoint(called):
            verdicts.add(_call_fits(binder, file, call, constructed))
    if False in verdicts:
        return False
    return True if verdicts == {True} else None


def names_passed(binder: TargetFinder, file: ScopedFile, line: int, target: Scope) -> set[str]:
    """Return the names under which the calls of a definition on one line pass arguments."""
    names: set[str] = set()
    for call in file.calls_on(line):
        called = list(binder.call_targets(file, call))
        if called and called[0].kind in TYPE_KINDS:
            called += binder.constructors(called[0])
        if target in called and (arguments := read_arguments(binder.parsed(file).root, call, file.rules)):
            names.update(arguments.names)
    return names


def _call_fits(binder: TargetFinder, file: ScopedFile, call: CallSite, constructed: Scope | None) -> bool | None:
    """Tell whether one call fits any overload of what it calls. `constructed` is the type, if it calls one."""
    rules, callee, parsed = file.rules, binder.callee(file, call), binder.parsed(file)
    arguments = read_arguments(parsed.root, call, rules)
    if arguments is None or not isinstance(callee, Named) or may_run_something_else(callee, file, call):
        return None
    overloads = binder.constructors(constructed) if constructed else callee.scopes
    if constructed and _has_custom_construction(binder, constructed, overloads):
        return None
    if constructed:
        is_called_on_type = False
    elif rules.static_separator:
        is_called_on_type = parsed.source.endswith(rules.static_separator.encode(), 0, call.start)
    else:
        is_called_on_type = isinstance(callee.receiver, Named)
    signatures = [scope for scope in overloads if scope.origin.abstract and rules.signatures_bind]
    verdicts = {_overload_fits(arguments, scope, rules, is_called_on_type) for scope in signatures or overloads}
    if True in verdicts:
        return True
    return False if verdicts == {False} else None


def may_run_something_else(callee: Named, file: ScopedFile, call: CallSite) -> bool:
    """Tell whether a call goes through a variable, which may hold a subclass, or a library's method may come first."""
    definition = callee.scopes[0]
    if definition.kind in VALUE_KINDS or isinstance(callee.receiver, Foreign):
        return True
    has_other_name = call.name != definition.name and call.role != "new"
    return has_other_name and all(item.local != call.name for item in file.imports)


def _has_custom_construction(binder: TargetFinder, type_: Scope, constructors: Sequence[Scope]) -> bool:
    """Tell whether something other than its constructors may decide which arguments a type takes."""
    for base in binder.lookup_order(Instance(type_)):
        if isinstance(base, Instance):
            if base.type.params or "__new__" in base.type.definitions or _has_unknown_decorator(base.type):
                return True
            if any(constructor.parent is base.type for constructor in constructors):
                break
    return False


def _has_unknown_decorator(scope: Scope) -> bool:
    """Tell whether a decorator may have changed how a definition is called."""
    return not all(re.match(scope.file.rules.harmless_marks, mark) for mark in scope.marks)


def read_arguments(root: Node, call: CallSite, rules: Language) -> Arguments | None:
    """Return the arguments of a call, or None if it has no well-formed list of them."""
    start, end = call.opens, call.opens + call.length
    node = root.descendant_for_byte_range(start, end) if call.length else None
    if node is None or node.has_error or node.byte_range != (start, end):
        return None
    if node.type == "call_suffix" and node.named_child_count == 1:  # Kotlin's, without a trailing lambda
        node = node.named_children[0]
    if "argument" not in node.type:  # a generator or template stands in place of a list
        return None
    positional_count, has_spread = 0, False
    names: list[str] = []
    written = [child for child in node.named_children if not child.is_extra and "attribute_item" not in child.type]
    for child in written:
        if child.type in rules.keyword_arguments:
            names.append(text_of(child.child(0)))
        elif rules.argument_name and (name := re.match(rules.argument_name, text_of(child))):
            names.append(name[1])
        elif re.search("splat|spread|variadic", child.type):
            has_spread = True
        else:
            positional_count += 1
    if rules.calls_spread and len(written) == 1 and "call" in written[0].type:
        has_spread = True
    return Arguments(positional_count, tuple(names), has_spread)


def _overload_fits(arguments: Arguments, overload: Scope, rules: Language, is_called_on_type: bool) -> bool | None:
    """Tell whether the arguments fit one definition. Return None if that cannot be told."""
    function = overload.function
    if _has_unknown_decorator(overload) or is_typed_function_variable(overload) or "wrapped" in overload.marks:
        return None
    if function.params is None or function.params == "?" or _CONDITIONAL_COMPILATION.search(function.params):
        return None
    # `Type.method(value)` passes the receiver as an argument.
    has_explicit_receiver = is_called_on_type and not has_mark(overload, rules.class_marks)
    parameters = function.parameters
    if has_explicit_receiver and overload.receiver:  # it is declared apart from the parameters
        parameters = (_RECEIVER_PARAMETER, *parameters)
    elif takes_receiver(function) and not (has_explicit_receiver and rules.passes_receiver):
        parameters = parameters[1:]
    if is_mismatch(arguments, parameters):
        return False if function.file.rules.checks_arity else None
    return None if arguments.has_spread else True


def is_mismatch(arguments: Arguments, parameters: Sequence[Parameter]) -> bool:
    """Tell whether there are too many arguments, too few, or one with a name that no parameter has."""
    rest_kinds = {parameter.rest for parameter in parameters}
    single = [parameter for parameter in parameters if not parameter.rest]
    positional = [parameter for parameter in single if not parameter.by_name_only]
    unfilled = positional[arguments.positional_count :] + [parameter for parameter in single if parameter.by_name_only]
    if arguments.positional_count > len(positional) and "*" not in rest_kinds:
        return True
    unfilled_names = {parameter.name for parameter in unfilled}
    if "**" not in rest_kinds and not unfilled_names.issuperset(arguments.names):
        return True
    required = [parameter for parameter in unfilled if not parameter.optional and "void" not in parameter.type]
    return not arguments.has_spread and any(parameter.name not in arguments.names for parameter in required)
