"""Read the rows of a file that are no definitions: its package, imports, blocks, local variables and calls.

Invariant: names are recorded as they are written. Nothing is bound here.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import TYPE_CHECKING

from ..languages.shared.base import Captures
from ..languages.shared.rows import Block, Branch, CallSite, Imported, Local
from .captures import LOCAL_ROLES, LONGEST_EXPRESSION, MatchedFile, call_role, start_of
from .lines import first_line

if TYPE_CHECKING:
    from tree_sitter import Node

# The captures that can give a local its value, in the order in which they are tried.
_VALUE_CAPTURES = ("value", "each", "pairs", "entered", "guard")
# What stands before the name in `a.b().name`, `a::name` or `a->name`.
_RECEIVER_BEFORE_NAME = re.compile(rb"((?:\w+(?:\(\))?(?:\.|::))*\w+(?:\(\))?)?\s*(?:\.|::|->)\s*$")


def read_package(file: MatchedFile) -> str | None:
    """Return the namespace that the file's top level shares with other files, if there is one."""
    declarations = file.nodes("package")
    return file.rules.package(file.path, file.text(declarations[0]) if declarations else "")


def read_imports(file: MatchedFile) -> list[Imported]:
    """Return a row for each name that the file imports or re-exports."""
    return [
        Imported(item.local, item.module, item.name, item.node.start_byte, first_line(item.node), item.visible)
        for statement in file.nodes("import")
        for item in file.rules.imports(statement)
    ]


def read_blocks(file: MatchedFile) -> list[Block]:
    """Return the blocks. In a file without branches, the range that a local holds `@within` is a block too."""
    nodes = file.nodes("scope")
    if not file.matches["branch"]:
        nodes += [captures["within"][0] for captures in file.matches["local"] if "within" in captures]
    return [Block(*node.byte_range) for node in nodes]


def read_branches(file: MatchedFile) -> list[Branch]:
    """Return the ranges that may not run but are no scopes."""
    return [Branch(*node.byte_range) for node in file.nodes("branch")]


def read_locals(file: MatchedFile, local_variables: list[Captures]) -> list[Local]:
    """Return the declarations that are no symbols, including the definitions that turned out to be local variables."""
    rows: list[Local] = []
    for role in LOCAL_ROLES:
        if role in ("return", "yield"):
            for node in file.nodes(role):
                rows.append(Local(node.start_byte, role, pattern="", how="value", value=file.expression(node)))
        else:
            rows += [_local(file, captures, role, pattern_capture=role) for captures in file.matches[role]]
    rows += [_local(file, captures, "local", pattern_capture="name") for captures in local_variables]
    return rows


def _local(file: MatchedFile, captures: Captures, role: str, pattern_capture: str) -> Local:
    """Return the row of one declaration. It holds after its value, or from the start of its `@within` range."""
    start, holds_from = captures[pattern_capture][0].byte_range
    how = value = ""
    for how in _VALUE_CAPTURES:
        if how in captures:
            value = file.value(captures, how)
            holds_from = captures[how][0].end_byte
            break
    if "within" in captures:
        start = holds_from = captures["within"][0].start_byte
    pattern = file.declaration(captures, pattern_capture)
    declared_type = file.declaration(captures, "type")
    delay = holds_from - start
    return Local(start, role, pattern, declared_type, how, value, delay)


def read_calls(file: MatchedFile) -> list[CallSite]:
    """Return a row for each call. Tokens in a decorator that only look like a call are left out."""
    return [
        _call_site(file, captures)
        for captures in file.matches["call"]
        if "loose" not in captures or _looks_called(file, captures["loose"][0])
    ]


def _call_site(file: MatchedFile, captures: Captures) -> CallSite:
    """Return the row of one call."""
    role = call_role(captures)
    name_node = captures[role][0]
    start, end = name_node.byte_range
    name = file.source[start:end].decode(errors="replace")
    if "setter" in captures:
        name += "="
    receiver = file.expression(captures["receiver"][0]) if "receiver" in captures else ""
    if role == "loose":
        receiver = _receiver_before(file.source, start) or receiver
    if (
        receiver
        and file.rules.static_separator
        and file.source.endswith(file.rules.static_separator.encode(), 0, start)
    ):
        receiver += file.rules.static_separator  # it tells that the receiver is a module or a type
    opens = length = 0
    arguments = None
    if "args" in captures:
        argument_list = captures["args"][0]
        opens, closes = argument_list.byte_range
        length = closes - opens
        if file.rules.overloads:
            arguments = tuple(map(file.expression, file.rules.arguments(argument_list)))
    return CallSite(start, name, first_line(name_node), receiver, role, opens, length, arguments)


def _receiver_before(source: bytes, offset: int) -> str:
    """Return the receiver that is written before a name in unparsed tokens: "" if none is, `?` if it is unreadable."""
    found = _RECEIVER_BEFORE_NAME.search(source[max(0, offset - LONGEST_EXPRESSION) : offset])
    if not found:
        return ""
    return (found[1] or b"?").decode()


def _looks_called(file: MatchedFile, name: Node) -> bool:
    """Return whether a name in unparsed tokens stands right before a parenthesis, and outside any decorator."""
    following = file.source[name.end_byte : name.end_byte + 2].lstrip()
    return following.startswith(b"(") and not _is_in_decorator(file, name.start_byte)


def _is_in_decorator(file: MatchedFile, offset: int) -> bool:
    """Return whether an offset lies inside a decorator."""
    following = bisect_left(file.decorators, offset, key=start_of)
    return following > 0 and offset < file.decorators[following - 1].end_byte
