"""Read parameters and types from the text of a signature, in any language.

Invariant: these readings are rough, so they decide what is worth a look and never prove a break by themselves.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ....indexer.facts import Snapshot, Symbol
from ...packing.quote import lines_of, signature

_FULL_WIDTH = 999  # characters
_DEEPEST_NESTING = 4
_TYPE_NAME = re.compile(
    r"\b(?:[A-Z]\w*|(?:u?int|float|[iuf])\d+|int|long|double|float|str|string|bool\w*|number|byte|error)\b"
)
_INNERMOST_BRACKETS = re.compile(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}|<[^<>]*>")
_INNERMOST_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>")
_STRING_OR_ARROW = re.compile(r"""[=-]>|"[^"]*"|(?<![&<])'[^'&<>]*'(?!\w)""")
_OPTIONAL_PARAMETER = re.compile(r"[=?*/]|\.\.\.")
_DECORATOR_OR_TYPE = re.compile(r"@\w+|(?<![\w$])[A-Z$][\w$]+")
_INTERFACES_OR_BOUNDS = re.compile(r"\b(?:implements|where)\b")


class Shape(NamedTuple):
    """What an implementation must have in common with the method that it implements."""

    parameter_count: int
    types: list[str]  # that the signature names, in order


def full_signature(snapshot: Snapshot, symbol: Symbol) -> str:
    """Returns a definition's opening on one line, wide enough to be compared and not just shown."""
    return signature(snapshot, symbol, _FULL_WIDTH)


def decorators(snapshot: Snapshot, function: Symbol) -> Sequence[str]:
    """Returns the lines of a definition that stand above its name."""
    return lines_of(snapshot, function.path)[function.start - 1 : function.line - 1]


def parameters_required(snapshot: Snapshot, function: Symbol) -> list[bool]:
    """Tells for each parameter of a function whether a call must give it."""
    return [not _OPTIONAL_PARAMETER.search(parameter) for parameter in _parameters(snapshot, function)]


def _parameters(snapshot: Snapshot, function: Symbol) -> list[str]:
    """Returns the text of each parameter, without what stands in brackets or quotes within it."""
    _, _, after_name = full_signature(snapshot, function).partition(function.name)
    _, _, after_bracket = _STRING_OR_ARROW.sub("", after_name).partition("(")
    parameters, _, _ = _without_nested(_INNERMOST_BRACKETS, after_bracket).partition(")")
    return [parameter for parameter in parameters.split(",") if parameter.strip()]


def shape_of(snapshot: Snapshot, method: Symbol) -> Shape:
    """Returns how many parameters a method has, and the types that its signature names."""
    without_body, _, _ = full_signature(snapshot, method).partition("{")
    before_name, _, after_name = without_body.partition(method.name)
    holds_receiver_or_decorator = "(" in before_name or "@" in before_name
    result_type = "" if holds_receiver_or_decorator else before_name
    return Shape(len(_parameters(snapshot, method)), _TYPE_NAME.findall(f"{result_type} {after_name}"))


def names_in_type_header(header: str) -> list[str]:
    """Returns the decorators and types in the opening of a type, without its type parameters, bounds or interfaces."""
    before_interfaces, *_ = _INTERFACES_OR_BOUNDS.split(_without_nested(_INNERMOST_TYPE_ARGUMENTS, header))
    return _DECORATOR_OR_TYPE.findall(before_interfaces)


def _without_nested(innermost: re.Pattern[str], text: str) -> str:
    for _ in range(_DEEPEST_NESTING):
        text = innermost.sub("", text)
    return text
