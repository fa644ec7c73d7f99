"""Tell what a name means at each place where one file of code spells it.

Invariant: every place gets an answer, and the answer is `unknown` unless the syntax or a declaration shows another.
"""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from ...facts import Symbol
from ...languages.shared.scopes import Scope, ScopedFile
from .meanings import Foreign, Value
from .targets import TargetFinder

if TYPE_CHECKING:
    from tree_sitter import Node

Sense = Literal["defined", "bound", "local", "library", "unknown", "string", "comment"]


class Meaning(NamedTuple):
    """This is what a name means at one place."""

    line: int
    sense: Sense
    targets: tuple[Symbol, ...] = ()  # what is `defined` there, or what the name is `bound` to


def meanings_in(binder: TargetFinder, file: ScopedFile, name: str) -> Iterator[Meaning]:
    """Yield a meaning for each place where a name stands as a whole word, in the order of the text."""
    source = binder.source(file)
    in_code = _meanings_by_offset(binder, file, name)
    imports = _meanings_of_imports(binder, file, name)
    line, counted = 1, 0
    for start, end in _spans(source, name):
        line += source.count(b"\n", counted, start)
        counted = start
        if start in in_code:
            yield in_code[start]._replace(line=line)
        elif line in imports:
            yield imports[line]
        else:
            yield Meaning(line, _sense_by_syntax(binder, file, start, end))


def _spans(source: bytes, name: str) -> Iterator[tuple[int, int]]:
    """Yield the offsets of a name wherever no letter, digit or underscore continues it."""
    written = name.encode(errors="replace")
    starts_as_word = re.match(r"\w", name) is not None
    after = rb"(?!\w)" if re.search(r"\w$", name) else b""
    for found in re.finditer(re.escape(written) + after, source):
        before = source[max(found.start() - 1, 0) : found.start()]
        if not (starts_as_word and (before.isalnum() or before == b"_")):
            yield found.span()


def _meanings_by_offset(binder: TargetFinder, file: ScopedFile, name: str) -> dict[int, Meaning]:
    """Return the meanings of the calls, definitions and other uses of a name."""
    found: dict[int, Meaning] = {}
    for use, value in binder.uses(file, {name}):
        if targets := binder.use_targets(use, value):
            found[use.start] = _bound(use.line, targets)
        elif not use.is_quoted:
            is_bare = not (use.receiver or use.is_label or use.is_shorthand)
            found[use.start] = Meaning(use.line, _unbound_sense(file, name, use.start, value, is_bare))
    for call in file.calls_of([name]):
        if targets := binder.call_targets(file, call):
            found[call.start] = _bound(call.line, targets)
        else:
            sense = _unbound_sense(file, name, call.start, binder.callee(file, call), is_bare=not call.receiver)
            found[call.start] = Meaning(call.line, sense)
    for scope in file.by_name.get(name, ()):
        if scope.symbol and scope.kind != "impl":
            found[scope.named] = Meaning(scope.symbol.line, "defined", (scope.symbol,))
    return found


def _meanings_of_imports(binder: TargetFinder, file: ScopedFile, name: str) -> dict[int, Meaning]:
    """Return the meaning of a name on each line that imports or exports it."""
    found: dict[int, Meaning] = {}
    for item in file.imports:
        if name in (item.local, item.name.rpartition(".")[2]):
            targets = binder.import_targets(file, item)
            found[item.line] = _bound(item.line, targets) if targets else Meaning(item.line, "unknown")
    return found


def _bound(line: int, targets: Iterable[Scope]) -> Meaning:
    return Meaning(line, "bound", tuple(scope.origin for scope in targets))


def _unbound_sense(file: ScopedFile, name: str, offset: int, value: Value, is_bare: bool) -> Sense:
    """Return the sense of a name that leads to no definition of the project."""
    if is_bare and any(_declares(scope, name) for scope in file.scope_at(offset).outwards()):
        return "local"
    return "library" if isinstance(value, Foreign) else "unknown"


def _declares(scope: Scope, name: str) -> bool:
    return name in scope.variables or name in scope.parameter_names


def _sense_by_syntax(binder: TargetFinder, file: ScopedFile, start: int, end: int) -> Sense:
    """Return the sense of a word that binding did not read as a name."""
    node = binder.parsed(file).root.descendant_for_byte_range(start, end)
    if node is None:
        return "unknown"
    if "comment" in node.type:
        return "comment"
    if "string" in node.type or node.type.endswith(("_text", "_literal", "_content")):
        return "comment" if _is_docstring(node) else "string"
    has_variable_sign = binder.source(file).endswith(b"$", 0, start)
    return "local" if has_variable_sign else "unknown"


def _is_docstring(part: "Node") -> bool:
    """Tell whether a part of a string belongs to one in triple quotes that is a statement by itself."""
    string = part.parent if part.parent and "string" in part.parent.type else part
    stands_alone = string.parent is not None and string.parent.type in ("expression_statement", "block", "module")
    return stands_alone and (string.text or b"").endswith((b'"""', b"'''"))
