"""Find the uses of an attribute that a type no longer has. Attributes that are only assigned have no symbol.

Invariant: a use is left out if its receiver is known to be of another type, or gets the attribute from another class.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...facts import Symbol
from ...languages.shared.scopes import Scope, ScopedFile
from .meanings import Instance, Unbound, Value
from .targets import TargetFinder

_MOST_FILES = 300
_ASSIGNED_LISTS = ("pattern_list", "tuple_pattern", "left_assignment_list", "as_pattern_target")
_ASSIGNMENTS = ("assignment", "assignment_expression", "for_statement")
_READER_MACRO = re.compile(rb"\s*attr_(reader|accessor)\b")


class AttributeUse(NamedTuple):
    """This is one place that reads or assigns an attribute."""

    origin: Symbol
    line: int
    is_typed: bool  # the receiver is known to be of the type; otherwise nothing is known of it
    is_assignment: bool


class _Place(NamedTuple):
    start: int
    line: int
    receiver: str


def has_attribute(binder: TargetFinder, type_: Scope, name: str) -> bool:
    """Tell whether a type, or one of its bases in the project, assigns or defines a name."""
    blocks = [block for base in binder.project_types(type_) for block in (base, *binder.partial_definitions(base))]
    return any(name in block.attributes or name in block.definitions for block in blocks)


def uses_of_missing_attribute(binder: TargetFinder, type_: Scope, name: str) -> Iterator[AttributeUse]:
    """Yield the places that use a name as an attribute of a type which lacks it, or of an unknown receiver."""
    for path in binder.snapshot.mentioning(name.lstrip("@"))[:_MOST_FILES]:
        file = binder.file(path) if binder.snapshot.check_deadline() else None
        if file is None or file.rules.namespace("") != type_.file.rules.namespace(""):
            continue
        for place in _places(binder, file, name):
            receiver = binder.evaluate_text(place.receiver, file, place.start)
            is_typed = _lacks_attribute(binder, receiver, type_, name)
            is_unknown = (receiver is None or isinstance(receiver, Unbound)) and place.receiver != "self"
            if is_typed or is_unknown:
                origin = file.scope_at(place.start).origin
                yield AttributeUse(origin, place.line, is_typed, _is_assigned(binder, file, place.start, name))


def _lacks_attribute(binder: TargetFinder, receiver: Value, type_: Scope, name: str) -> bool:
    if not isinstance(receiver, Instance):
        return False
    is_of_type = receiver.type is type_ or binder.is_subtype(receiver.type, type_)
    return is_of_type and not has_attribute(binder, receiver.type, name)


def _places(binder: TargetFinder, file: ScopedFile, name: str) -> Iterator[_Place]:
    """Yield the places where a name is written as a member of something."""
    if name.startswith("@"):
        yield from _instance_variable_places(binder, file, name)
        return
    for use, _ in binder.uses(file, {name}):
        if use.receiver and not use.is_label:
            yield _Place(use.start, use.line, use.receiver)
    for call in file.calls_of([name]):
        if call.receiver and not file.rules.separate_methods:
            yield _Place(call.start, call.line, call.receiver)


def _instance_variable_places(binder: TargetFinder, file: ScopedFile, name: str) -> Iterator[_Place]:
    """Yield the places of Ruby's `@name`, and those of an `attr_reader :name`, which reads it."""
    source, root = binder.source(file), binder.parsed(file).root
    for found in re.finditer(rb"[@:]" + re.escape(name[1:].encode()) + rb"\b", source):
        node = root.descendant_for_byte_range(*found.span())
        line_start = source.rfind(b"\n", 0, found.start()) + 1
        if node and (node.type == "instance_variable" or _READER_MACRO.match(source, line_start)):
            yield _Place(found.start(), source.count(b"\n", 0, line_start) + 1, "self")


def _is_assigned(binder: TargetFinder, file: ScopedFile, start: int, name: str) -> bool:
    node = binder.parsed(file).root.descendant_for_byte_range(start, start + len(name.encode()))
    target = node if name.startswith("@") or node is None else node.parent
    around = target.parent if target else None
    if around is None:
        return False
    return around.type in _ASSIGNED_LISTS or (
        around.type in _ASSIGNMENTS and around.child_by_field_name("left") == target
    )
