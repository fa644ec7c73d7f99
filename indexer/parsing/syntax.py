"""Parse text into a syntax tree, repairing what is half-written, and run queries over the tree.

Invariant: this is the one module that loads tree-sitter, and it does so only when first asked. No repair moves an
offset or a line end.
"""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from ..languages.shared.base import Language, Match
from ..text import repair
from .lines import spans_lines

if TYPE_CHECKING:
    from tree_sitter import Language as Grammar
    from tree_sitter import Node, Query

# With more errors than this a file is not half-written but beyond its grammar, and parsing it again is wasted.
_FEW_ERRORS = 5
# Counted in definitions: a tree without errors is worth the loss of the one damaged definition, but not of two.
_WORTH_OF_NO_ERRORS = 1.5
_CONFLICT_MARKER = re.compile(rb"^(?:<{7}|={7}|>{7}|\|{7})(?: .*)?$", re.MULTILINE)


class Parsed(NamedTuple):
    """A syntax tree with the bytes that it was made from."""

    source: bytes  # prepared and perhaps repaired; its offsets are those of the text in UTF-8
    root: Node


def parse(text: str, language: Language) -> Parsed:
    """Return the tree of a text. While it has errors, repairs are tried, and each is kept if it gives a better tree."""
    source = language.prepare(text.encode(errors="replace"))
    if b"<<<<<<<" in source:
        source = _CONFLICT_MARKER.sub(lambda marker: repair.blank(marker[0]), source)
    best = _parse_bytes(source, language)
    if best.root.has_error:
        best = _best_of(best, [language.mend(best.source)], language, erased=False)
    if best.root.has_error:
        best = _best_of(best, [repair.balance(best.source, language.line_comments)], language, erased=False)
    if best.root.has_error and language.has_strict_grammar:
        best = _best_of(best, _without_damaged_statement(best), language, erased=True)
    return best


def matches(root: Node, language: Language) -> list[Match]:
    """Return the matches of a language's own query."""
    from tree_sitter import QueryCursor

    return QueryCursor(_query(language)).matches(root)


@cache
def _grammar(name: str) -> Grammar:
    from tree_sitter_language_pack import get_language

    return get_language(cast(Any, name))


@cache
def _query(language: Language) -> Query:
    """Compile the query files of a language."""
    from tree_sitter import Query

    folder = Path(__file__).parents[1] / "languages"
    names = language.queries or (language.grammar,)
    texts = [(folder / f"{name}.scm").read_text(encoding="utf-8") for name in names]
    return Query(_grammar(language.grammar), "\n".join(texts))


def _parse_bytes(source: bytes, language: Language) -> Parsed:
    from tree_sitter import Parser

    return Parsed(source, Parser(_grammar(language.grammar)).parse(source).root_node)


def _best_of(best: Parsed, repaired_sources: list[bytes], language: Language, erased: bool) -> Parsed:
    """Return the best among a tree and the trees of its repaired sources. Among equals, the earliest wins."""
    for source in repaired_sources:
        if source == best.source:
            continue
        attempt = _parse_bytes(source, language)
        if _quality(attempt.root, language, erased) > _quality(best.root, language, erased):
            best = attempt
    return best


def _quality(root: Node, language: Language, erased: bool) -> tuple[float, int]:
    """Return a key by which a better tree is greater: it has more definitions, or else less damage.

    A repair that `erased` code may lose no definition, and gets no credit for errors that merely became shorter.
    """
    definitions = sum(1 for _, captures in matches(root, language) if "name" in captures and "body" in captures)
    if erased:
        return definitions, 0 if root.has_error else 1
    bonus = 0 if root.has_error else _WORTH_OF_NO_ERRORS
    damage = sum(1 + node.end_byte - node.start_byte for node in _errors(root))
    return definitions + bonus, -damage


def _errors(root: Node) -> list[Node]:
    """Return the outermost nodes that did not parse, in order."""
    found: list[Node] = []
    stack = [root]
    while stack:
        node = stack.pop()
        if node.is_error or node.is_missing:
            found.append(node)
        else:
            stack += [child for child in reversed(node.children) if child.has_error]
    return found


def _without_damaged_statement(parsed: Parsed) -> list[bytes]:
    """Return copies of the source that each lack one statement near the first error that runs over a line end."""
    source = parsed.source
    errors = _errors(parsed.root)
    error = next((node for node in errors if spans_lines(node)), None)
    if error is None or len(errors) > _FEW_ERRORS:
        return []
    end_of_code_before = len(source[: error.start_byte].rstrip())
    suspects = [end_of_code_before, error.start_byte]
    unparsed = [child for child in error.children if not child.is_named or child.has_error]
    if unparsed:
        suspects += [unparsed[0].start_byte, unparsed[-1].start_byte]
    line_starts = {repair.line_at(source, offset).start for offset in suspects}
    return [repair.without_statement(source, start) for start in sorted(line_starts)]
