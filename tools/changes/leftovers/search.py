"""Seek each name that a change took away, and sort its lines into likely uses and the rest.

Invariant: a line that is reported as broken by the same cause is not returned again.
"""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from ....indexer.facts import CALLABLE_KINDS, Symbol
from ....indexer.languages import is_code, rules
from ....indexer.text.roles import is_template, role_of
from ...impact.spellings import PROSE, Spelling, has_several_words, unbound_lines
from ...packing.quote import lines_of
from ...request import Request
from ..broken import Break
from ..model import ChangedFile, Comparison
from ..words import is_compound, is_migration, is_old_copy
from .keys import key_on
from .names import Gone, gone_names

MOST_NAMES = 100  # that one call seeks
_MOST_FILES = 1000  # in which a name may stand


class Leftover(NamedTuple):
    """The lines that still spell one name."""

    gone: Gone
    likely: list[Spelling]  # they may well mean what is gone
    doubtful: list[Spelling]  # they more probably just share a word with it
    copies: list[Spelling]  # they set a renamed key in other files of its format, such as those of other languages
    is_shared: bool  # other definitions have the name


class Leftovers(NamedTuple):
    """All that the search found, and what it had to leave out."""

    found: list[Leftover]
    not_sought: list[str]  # names that are too common, or past the limit


def find_leftovers(
    request: Request, sides: Comparison, files: Sequence[ChangedFile], breaks: Sequence[Break]
) -> Leftovers:
    """Returns the lines that still spell what the changes in `files` removed or renamed."""
    names = gone_names(sides, files)
    sought = [gone for gone in names[:MOST_NAMES] if len(sides.new.mentioning(gone.name)) <= _MOST_FILES]
    sought_names = [gone.name for gone in sought]
    definitions = [gone.definition for gone in sought if gone.definition]
    by_name: dict[str, list[Spelling]] = {}
    columns = [gone.name for gone in sought if gone.origin == "column"]
    spellings = unbound_lines(
        request.view, sides.new, sides.graph, sought_names, definitions=definitions, columns=columns
    )
    for spelling in spellings:
        by_name.setdefault(spelling.name, []).append(spelling)

    # A line is reported once for each definition that it has lost, or else for each reason.
    reported: set[tuple[str, int, Symbol | str]] = {(broken.path, broken.line, broken.cause) for broken in breaks}
    broken_imports = {(broken.path, broken.line) for broken in breaks if broken.edge.kind == "imports"}
    broken_lines = {(broken.path, broken.line) for broken in breaks}
    found: list[Leftover] = []
    for gone in sought:
        cause = gone.definition or gone.reason
        # One edit may take away a route, a string and a link, which are the same thing to the line that has them.
        is_address = gone.origin in ("file", "route", "string")
        explained = broken_lines if is_address else broken_imports
        lines = [
            line
            for line in _lines_that_count(sides, gone, by_name.get(gone.name, []))
            if (line.path, line.line, cause) not in reported
            and (line.path, line.line) not in explained
            and (request.covers(line.path) or request.covers(gone.path))
        ]
        reported |= {(line.path, line.line, cause) for line in lines}
        if gone.origin == "route":
            broken_lines |= {(line.path, line.line) for line in lines}
        if lines:
            found.append(_divide(sides, gone, lines))
    return Leftovers(found, not_sought=[gone.name for gone in names if gone.name not in sought_names])


def _divide(sides: Comparison, gone: Gone, lines: Sequence[Spelling]) -> Leftover:
    is_shared = any(
        symbol.name == gone.name and not symbol.abstract
        for path in sides.new.defining(gone.name)
        if is_code(sides.new.language(path))
        for symbol in sides.new.facts(path).symbols
    )
    leftover = Leftover(gone, likely=[], doubtful=[], copies=[], is_shared=is_shared)
    for line in lines:
        if gone.origin == "renamed key" and _is_same_key_elsewhere(sides, gone, line):
            leftover.copies.append(line)
        elif _is_likely(sides, gone, line, is_shared=is_shared):
            leftover.likely.append(line)
        else:
            leftover.doubtful.append(line)
    return leftover


def _is_likely(sides: Comparison, gone: Gone, line: Spelling, *, is_shared: bool) -> bool:
    """Tells whether a line may well mean what is gone."""
    symbol = gone.definition
    if not _can_see_definition(sides, gone, line):
        return False
    if symbol and "." in symbol.qualified and _means_no_member(sides, symbol, line):
        return False
    if not symbol or not line.is_likely or line.path == gone.path:
        return line.is_likely
    if "." in symbol.qualified:
        # Where other types have such a member, `x.id` says little unless the file knows the type that lost it.
        return not is_shared or _owner_name(symbol) in sides.new.text(line.path)
    # With a plain word, `x.total` is rarely a free function.
    is_plain_code = line.kind == "code" and not is_compound(gone.name)
    return not is_plain_code or f".{gone.name}" not in lines_of(sides.new, line.path)[line.line - 1]


def _means_no_member(sides: Comparison, member: Symbol, line: Spelling) -> bool:
    """Tells whether a line has the name as a member of a library's type, or as a variable where a method is gone."""
    if line.kind == "library":
        text = lines_of(sides.new, line.path)[line.line - 1]
        return re.search(rf"(?<![\w.])[A-Z]\w*\.{re.escape(line.name)}\b", text) is not None
    if line.kind == "local" and member.kind == "method" and not line.is_call:
        # In JavaScript a variable may well hold the method, as in `const { save } = store`.
        return not rules(sides.new.language(line.path)).hoists
    return False


def _owner_name(member: Symbol) -> str:
    *_, owner, _ = member.qualified.split(".")
    return owner


def _lines_that_count(sides: Comparison, gone: Gone, lines: Sequence[Spelling]) -> list[Spelling]:
    """Leaves out prose, the record of the past, and the lines that such a change has no bearing on."""
    lines = [line for line in lines if line.kind not in PROSE and not is_old_copy(line.path)]
    if role_of(gone.path) != "vendored":
        lines = [line for line in lines if role_of(line.path) != "vendored"]
    if gone.origin == "getter":
        return [line for line in lines if is_template(line.path)]
    if gone.origin == "serialized":
        lines = [line for line in lines if sides.new.language(line.path) != sides.new.language(gone.path)]
    if gone.definition:
        # A name of several words seldom stands elsewhere by chance, so its other lines are kept as doubtful ones.
        return [line for line in lines if has_several_words(gone.name) or _can_see_definition(sides, gone, line)]
    lines = [line for line in lines if not is_migration(line.path) and line.kind != "generated"]
    if gone.origin == "key":
        # Another language's catalogue, or another job's settings, may well keep a key.
        return [line for line in lines if not _is_same_key_elsewhere(sides, gone, line)]
    if gone.origin == "word":
        quoted = re.compile(rf"""["'`]{re.escape(gone.name)}["'`]""")
        return [line for line in lines if quoted.search(lines_of(sides.new, line.path)[line.line - 1])]
    if gone.origin == "file":
        return [line for line in lines if _may_name_file(sides, line)]
    if gone.origin == "variable":
        is_still_read = any(is_code(sides.new.language(line.path)) and role_of(line.path) == "source" for line in lines)
        return [] if is_still_read else lines
    return lines


def _can_see_definition(sides: Comparison, gone: Gone, line: Spelling) -> bool:
    """Tells whether a line could mean a definition. A function inside another is seen only where that one is."""
    symbol = gone.definition
    if not symbol or symbol.parent < 0 or line.path == gone.path:
        return True
    outer = sides.old.facts(symbol.path).symbols[symbol.parent]
    # A function may hand its inner ones to its callers, as a hook or a store does.
    return outer.kind not in CALLABLE_KINDS or outer.name in sides.new.text(line.path)


def _may_name_file(sides: Comparison, line: Spelling) -> bool:
    """Tells a file's name from code that looks like one, such as `response.json()`."""
    if is_code(sides.new.language(line.path)):
        text = lines_of(sides.new, line.path)[line.line - 1]
        return line.kind == "string" or re.search(rf"""["'`/]{re.escape(line.name)}""", text) is not None
    return not line.is_call


def _is_same_key_elsewhere(sides: Comparison, gone: Gone, line: Spelling) -> bool:
    _, extension = posixpath.splitext(gone.path)
    is_same_format = bool(extension) and line.path.endswith(extension)
    return is_same_format and key_on(lines_of(sides.new, line.path)[line.line - 1]) == gone.name
