"""Syntax trees and compiled queries. The one place that loads tree-sitter, and only when first asked."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..languages.shared.base import Language, Match
from ..text import repair

if TYPE_CHECKING:
    from tree_sitter import Language as Grammar
    from tree_sitter import Node, Query


# With more errors than this a file is not half-written but beyond its grammar, and parsing it again is wasted.
_FEW_ERRORS = 5
_CONFLICT_MARKER = re.compile(rb"^(?:<{7}|={7}|>{7}|\|{7})(?: .*)?$", re.MULTILINE)


@cache
def _grammar(name: str) -> Grammar:
    from tree_sitter_language_pack import get_language

    return get_language(cast(Any, name))


@cache
def _query(language: Language, frameworks: tuple[str, ...] = ()) -> Query:
    from tree_sitter import Query

    folder = Path(__file__).parents[1] / ("frameworks" if frameworks else "languages")
    files = [folder / f"{name}.scm" for name in frameworks or language.queries or [language.grammar]]
    return Query(_grammar(language.grammar), "\n".join(file.read_text(encoding="utf-8") for file in files))


def parse(text: str, language: Language) -> tuple[bytes, Node]:
    """The bytes that were parsed, whose offsets are those of the text in UTF-8, and the root of their tree."""
    source = language.prepare(text.encode(errors="replace"))
    if b"<<<<<<<" in source:
        source = _CONFLICT_MARKER.sub(lambda marker: repair.blank(marker[0]), source)
    root = _parse(source, language)
    for repairs in (_mended, _balanced, _erased):
        for attempt in repairs(source, root, language) if root.has_error else ():
            tree = _parse(attempt, language) if attempt != source else root
            if tree is not root and _worth(tree, language, repairs is _erased) > _worth(
                root, language, repairs is _erased
            ):
                source, root = attempt, tree
    return source, root


def _parse(source: bytes, language: Language) -> Node:
    from tree_sitter import Parser

    return Parser(_grammar(language.grammar)).parse(source).root_node


def _errors(root: Node) -> list[Node]:
    """The outermost places that did not parse, in order."""
    found: list[Node] = []
    stack = [root]
    while stack:
        node = stack.pop()
        if node.is_error or node.is_missing:
            found.append(node)
        else:
            stack += [child for child in reversed(node.children) if child.has_error]
    return found


def _worth(root: Node, language: Language, strict: bool) -> tuple[float, int]:
    """Definitions count first. Unless `strict`, a tree without errors is worth the loss of the damaged one."""
    definitions = sum("name" in captures and "body" in captures for _, captures in matches(root, language))
    if strict:
        return definitions, not root.has_error
    return definitions + 1.5 * (not root.has_error), -sum(1 + node.end_byte - node.start_byte for node in _errors(root))


def _mended(source: bytes, root: Node, language: Language) -> list[bytes]:
    return [language.mend(source)]


def _balanced(source: bytes, root: Node, language: Language) -> list[bytes]:
    return [repair.balance(source, language.line_comments)]


def _erased(source: bytes, root: Node, language: Language) -> list[bytes]:
    """Without one of the statements around the first error that runs over a line end."""
    errors = _errors(root)
    wide = next((node for node in errors if node.start_point[0] < node.end_point[0]), None)
    if wide is None or len(errors) > _FEW_ERRORS:
        return []
    loose = [child for child in wide.children if not child.is_named or child.has_error]
    places = [len(source[: wide.start_byte].rstrip()), *(node.start_byte for node in (wide, *loose[:1], *loose[-1:]))]
    return [
        repair.without_statement(source, start) for start in sorted({repair.line_at(source, at).start for at in places})
    ]


def matches(root: Node, language: Language) -> list[Match]:
    from tree_sitter import QueryCursor

    return QueryCursor(_query(language)).matches(root)


def framework_matches(
    root: Node, language: Language, frameworks: tuple[str, ...]
) -> list[tuple[dict[str, str | None], dict[str, list[Node]]]]:
    """Each match with what its pattern sets by `#set!`."""
    from tree_sitter import QueryCursor

    query = _query(language, frameworks)
    return [(query.pattern_settings(pattern), captures) for pattern, captures in QueryCursor(query).matches(root)]
