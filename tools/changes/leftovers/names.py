"""Collect the names that a change took away: definitions, keys, strings, URLs, columns and the names of files.

Invariant: a name counts only if the changed file provided or renamed it. Dropping one use of a name takes nothing away.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ....indexer.facts import VALUE_KINDS, Symbol
from ....indexer.text.roles import role_of
from ...impact.spellings import whole_word
from ...packing.quote import signature, title
from ..model import KINDS_WITHOUT_USERS, Change, ChangedFile, Comparison
from ..words import changed_code, is_comment, is_compound, is_migration
from .columns import dropped_columns, fields_on_removed_lines
from .files import names_of_lost_file
from .keys import keys_by_path

Origin = Literal[
    "definition", "getter", "serialized", "key", "renamed key", "string", "word", "variable", "route", "column", "file"
]

_STRING = re.compile(r"""(["'`])([\w/][\w./:-]{3,120})\1""")
_JOINS_WORDS = re.compile(r"[A-Za-z][./:_-][A-Za-z]|[a-z][A-Z]|^/[A-Za-z]")
_IMPORT = re.compile(r"\s*(import|from|export .* from|\} from|#include)\b|.*\b(require|import)\(")
_ENVIRONMENT_VARIABLE = re.compile(r"""(?i:env)[\w.:]{0,12}[.(\[] ?["']?([A-Z][A-Z\d]*_[A-Z\d_]+)\b""")
_URL_PARAMETER = re.compile(r"\{[^}]*\}|<[^>]*>|[:*]\w*")
_PASCAL_CASE = re.compile(r"([A-Z])([a-z\d]+[A-Z]\w*)")
_ENUM_BASE = re.compile(r"\(.*(Enum|Choices)\)")
_GETTER = re.compile(r"(?:get|is|has)([A-Z])(\w*)")
_SHORTEST_URL, _LONGEST_LINE = 4, 600  # characters


class Gone(NamedTuple):
    """A name that a change took away."""

    name: str
    reason: str  # such as "Cart.total removed"
    origin: Origin
    path: str  # of the changed file
    definition: Symbol | None = None


def gone_names(sides: Comparison, files: Sequence[ChangedFile]) -> list[Gone]:
    """Returns each name once, those of definitions first and their other spellings last."""
    file_names = list(_file_names(sides, files))
    files = [file for file in files if not file.minor and not file.conflict]
    added = [change.new for file in files for change in file.real_changes if change.what in ("added", "renamed")]
    moved = {symbol.qualified for symbol in added if symbol}
    found = [gone for file in files for gone in _definitions(sides, file, moved)]
    for file in files:
        if role_of(file.path) == "source" and sides.new.check_deadline():
            found += _columns(file) if is_migration(file.path) else _other_names(sides, file)
    first_by_name: dict[str, Gone] = {}
    for gone in sorted(found + file_names, key=lambda gone: gone.origin in ("getter", "serialized")):
        first_by_name.setdefault(gone.name, gone)
    return list(first_by_name.values())


def _definitions(sides: Comparison, file: ChangedFile, moved: set[str]) -> Iterator[Gone]:
    """Yields the definitions that were removed or renamed, unless one with the same full name takes their place.

    A prototype or an overload's signature does not take the place of a function with a body.
    """
    symbols = sides.new.facts(file.path).symbols
    declared = {symbol.qualified for symbol in symbols} | moved
    defined = {symbol.qualified for symbol in symbols if not symbol.abstract} | moved
    for change in file.real_changes + file.nested_changes:
        symbol = change.old
        if not symbol or change.what not in ("removed", "renamed"):
            continue
        if symbol.qualified in (declared if symbol.abstract else defined):
            continue
        if symbol.kind not in (*KINDS_WITHOUT_USERS, "constructor"):
            reason = f"{title(symbol)} {change.fate}"
            for name in [symbol.name, *_generated_accessors(sides, symbol)]:
                yield Gone(name, reason, "definition", file.path, symbol)
            yield from _derived_names(symbol, reason, file.path)


def _derived_names(member: Symbol, reason: str, path: str) -> Iterator[Gone]:
    """Yields the other spellings under which frameworks offer a member."""
    if member.kind == "method" and (getter := _GETTER.fullmatch(member.name)):
        # Twig, JSP and Thymeleaf call `getDueDate()` for `loan.dueDate`.
        yield Gone(f".{getter[1].lower()}{getter[2]}", reason, "getter", path, member)
    if member.kind == "field" and (field := _PASCAL_CASE.fullmatch(member.name)):
        # A client gets the property `DueDate` as `dueDate`.
        yield Gone(f"{field[1].lower()}{field[2]}", reason, "serialized", path, member)


def _generated_accessors(sides: Comparison, field: Symbol) -> list[str]:
    """Returns the methods that Lombok may have written for a field."""
    if field.kind != "field" or "lombok" not in sides.old.text(field.path):
        return []
    return [prefix + field.name[0].upper() + field.name[1:] for prefix in ("get", "set", "is")]


def _other_names(sides: Comparison, file: ChangedFile) -> Iterator[Gone]:
    if not file.pair.old or not file.pair.new or not file.lines("-"):
        return
    yield from _routes(sides, file.pair.old, file.pair.new)
    text = sides.new.text(file.path)
    candidates = [
        *_keys(sides, file),
        *_renamed_strings(sides, file),
        *_environment_variables(file),
        *_schema_fields(file),
    ]
    yield from (gone for gone in candidates if gone.name not in text or not whole_word(gone.name).search(text))


def _routes(sides: Comparison, old_path: str, new_path: str) -> Iterator[Gone]:
    """Yields the longest fixed part of each URL that the file no longer serves."""
    old_routes = sides.old_graph.routes().registered_in(old_path)
    if not old_routes:
        return
    new_urls = [route.url for route in sides.graph.routes().registered_in(new_path)]
    for route in old_routes:
        fixed = max(_URL_PARAMETER.split(route.url), key=len).rstrip("/")
        if len(fixed) >= _SHORTEST_URL and not any(whole_word(fixed).search(url) for url in new_urls):
            yield Gone(fixed, f"route {route} is gone from {new_path}", "route", new_path)


def _keys(sides: Comparison, file: ChangedFile) -> Iterator[Gone]:
    """Yields the keys that a file of settings or translations lost, as code would write them."""
    old, new = keys_by_path(sides.old, file.pair.old or ""), keys_by_path(sides.new, file.path)
    new_values = {new[path] for path in new.keys() - old.keys()}
    for path, value in old.items():
        if path not in new:
            is_renamed = value in new_values
            reason = f"{'.'.join(path)} {'renamed in' if is_renamed else 'removed from'} {file.path}"
            names = [".".join(path[-2:])]
            if is_compound(path[-1]) or _JOINS_WORDS.search(path[-1]):
                names.append(path[-1])
            yield from (Gone(name, reason, "renamed key" if is_renamed else "key", file.path) for name in names)


def _renamed_strings(sides: Comparison, file: ChangedFile) -> Iterator[Gone]:
    """Yields the names in quotes that gave way to another on a line which is otherwise the same."""
    for change in file.real_changes:
        successors = {rest: name for name, rest in _strings_with_rest(change, "+")}
        for name, rest in _strings_with_rest(change, "-"):
            if rest not in successors or "class" in rest.lower():
                continue
            reason = f'"{name}" became "{successors[rest]}" in {file.path}'
            if _JOINS_WORDS.search(name):
                yield Gone(name, reason, "string", file.path)
            elif _is_member_of_set(name, change) or _is_in_enum(sides, change):
                yield Gone(name, reason, "word", file.path)


def _is_member_of_set(word: str, change: Change) -> bool:
    """Tells whether a plain word in quotes is an enum's value, or one of several that a constant or a type lists."""
    symbol = change.symbol
    if symbol.kind not in (*VALUE_KINDS, "type", "enum"):
        return False
    words = {found[2] for line in change.lines if line.sign != "+" for found in _STRING.finditer(line.text)}
    return symbol.name.lower() == word.lower() or (symbol.kind != "field" and len(words) > 1)


def _is_in_enum(sides: Comparison, change: Change) -> bool:
    """Tells whether a changed definition is a member of an enum, which Python writes as a class."""
    member = change.new
    if not member or member.kind not in VALUE_KINDS or member.parent < 0:
        return False
    owner = sides.new.facts(member.path).symbols[member.parent]
    return owner.kind == "enum" or _ENUM_BASE.search(signature(sides.new, owner)) is not None


def _strings_with_rest(change: Change, sign: str) -> Iterator[tuple[str, str]]:
    """Yields each name in quotes on the added or removed lines, with the rest of its line."""
    for line in change.lines:
        if (
            line.sign == sign
            and len(line.text) <= _LONGEST_LINE
            and not is_comment(line.text)
            and not _IMPORT.match(line.text)
        ):
            for found in _STRING.finditer(line.text):
                yield found[2], f"{line.text[: found.start()].strip()}\n{line.text[found.end() :].strip()}"


def _environment_variables(file: ChangedFile) -> Iterator[Gone]:
    for name in _ENVIRONMENT_VARIABLE.findall(changed_code(file, "-")):
        yield Gone(name, f"{file.path} no longer reads {name}", "variable", file.path)


def _columns(file: ChangedFile) -> Iterator[Gone]:
    for name in dropped_columns(file):
        yield Gone(name, f"column {name} dropped or renamed in {file.path}", "column", file.path)


def _schema_fields(file: ChangedFile) -> Iterator[Gone]:
    for name in fields_on_removed_lines(file):
        yield Gone(name, f"{name} is gone from {file.path}", "column", file.path)


def _file_names(sides: Comparison, files: Sequence[ChangedFile]) -> Iterator[Gone]:
    """Yields the names by which other files may refer to each deleted or moved file."""
    new_by_old = {file.pair.old: file.pair.new for file in files if file.pair.old and file.pair.old != file.pair.new}
    # One search of this text tells whether any path ends with a name.
    listing = "".join(f"/{path}\n" for path in sides.new.paths) if new_by_old else ""
    for old, new in new_by_old.items():
        if role_of(old) not in ("generated", "vendored"):
            reason = f"{old} moved to {new}" if new else f"{old} deleted"
            yield from (Gone(name, reason, "file", new or old) for name in names_of_lost_file(old, listing))
