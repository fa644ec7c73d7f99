"""Recognise a definition that is still written in its file, although the parser no longer finds it.

That happens when it is wrapped in a call or a macro, or when the file is half written.
Invariant: text in a comment or a string never counts as a definition.
"""

import re
from collections.abc import Mapping, Sequence

from ...indexer.facts import CALLABLE_KINDS, Symbol
from .code import tokens
from .file_version import FileVersion
from .model import Change

_NAME = re.compile(r"[\w$]+")


def added_lines_by_name(changes: Sequence[Change]) -> dict[str, list[int]]:
    """Returns for each word the numbers of the added lines that have it."""
    numbers: dict[str, list[int]] = {}
    for line in (line for change in changes for line in change.lines if line.sign == "+"):
        for name in set(_NAME.findall(line.text)):
            numbers.setdefault(name, []).append(line.number)
    return numbers


def is_still_written(old: FileVersion, new: FileVersion, gone: Symbol, added: Mapping[str, Sequence[int]]) -> bool:
    """Tells whether an added line of the new file declares the name as the old file did."""
    added_lines = added.get(gone.name)
    if not added_lines or not new.language or gone.line > len(old.lines):
        return False
    name = re.escape(gone.name)
    old_line = old.lines[gone.line - 1].strip()
    opening = re.match(rf"(.*?)(?<![\w$]){name}(?![\w$])", old_line)
    if not opening:
        return False
    # Words such as `pub fn` make a line a declaration. Without any, the line must be just as it was.
    has_keyword = re.search(r"\w", opening[1]) is not None
    forms = [rf"(?<![\w$]){re.escape(opening[0])}(?![\w$])" if has_keyword else rf"^\s*{re.escape(old_line)}$"]
    if gone.kind == "function":
        forms.append(rf"^\s*((const|let|var|val)\s+)?{name}\s*:?=(?!=)")
    declaration = re.compile("|".join(forms))
    return any(
        declaration.search(new.lines[number - 1]) and _is_unknown_definition(new, gone, number)
        for number in added_lines
    )


def _is_unknown_definition(new: FileVersion, gone: Symbol, number: int) -> bool:
    """Tells whether a line is code in the old definition's scope, and not another definition with its name."""
    around = [symbol for symbol in new.symbols if symbol.start <= number <= symbol.end]
    if any(symbol.name == gone.name and symbol.line == number for symbol in around):
        return False
    if any(
        symbol.kind in CALLABLE_KINDS and not gone.qualified.startswith(f"{symbol.qualified}.") for symbol in around
    ):
        return False
    return any(token.text == gone.name for token in tokens(new.syntax_root, [number]))
