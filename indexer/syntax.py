"""Syntax trees and compiled queries. The one place that loads tree-sitter, and only when first asked."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from .languages.base import Language

if TYPE_CHECKING:
    from tree_sitter import Language as Grammar
    from tree_sitter import Node, Query

Match = tuple[int, dict[str, list["Node"]]]

_CONFLICT_MARKER = re.compile(rb"^(?:<{7}|={7}|>{7}|\|{7})(?: .*)?$", re.MULTILINE)


@cache
def _grammar(name: str) -> Grammar:
    from tree_sitter_language_pack import get_language

    return get_language(cast(Any, name))


@cache
def _query(language: Language) -> Query:
    from tree_sitter import Query

    folder = Path(__file__).with_name("languages")
    files = [folder / f"{name}.scm" for name in language.queries or [language.grammar]]
    return Query(_grammar(language.grammar), "\n".join(file.read_text(encoding="utf-8") for file in files))


def parse(text: str, language: Language) -> tuple[bytes, Node]:
    """The bytes that were parsed, whose offsets are those of the text in UTF-8, and the root of their tree."""
    from tree_sitter import Parser

    source = language.prepare(text.encode(errors="replace"))
    if b"<<<<<<<" in source:
        source = _CONFLICT_MARKER.sub(lambda marker: b" " * len(marker[0]), source)
    return source, Parser(_grammar(language.grammar)).parse(source).root_node


def matches(root: Node, language: Language) -> list[Match]:
    from tree_sitter import QueryCursor

    return QueryCursor(_query(language)).matches(root)
