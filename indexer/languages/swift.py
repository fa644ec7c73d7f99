"""Swift: a module is a folder of `Sources` or `Tests`, and argument labels are part of a function's name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .shared.base import Import, text_of, words
from .shared.common import FUNCTION_TYPE, Lenient, child, trailing_arguments
from .shared.preprocessor import hide, preprocess
from .shared.tokens import cut, is_group, split

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.scopes import CallSite, Scope

_UNKNOWN_SYNTAX = (
    rb"#(?:warning|error)\(.*|(?<=throws)\([\w. ]++\)"
    rb"|(?<![\w.])(?<!for )(?:await|unsafe|sending|borrowing|consuming) (?=[\w(])|~(?=Copyable|Escapable)"
)
_MACRO = re.compile(rb"#(?=_|(?!(?:un)?available|selector|keyPath|if\b)\w++[(<])")  # read as a call of `_name`


class Swift(Lenient):
    grammar = "swift"
    test_marks = r"@Test\b"
    self_words, self_types = words("self"), words("Self")
    implicit_self = overloads = True
    constructors = ("init",)
    implicit_variables = r"\$|(error|newValue|oldValue)$"
    transparent = words("Optional")
    rewordings = (
        (r"\b(try[?!]?|await|async|throws|some|any|inout)\s|@\w+\s|^\w+:\s", " "),
        (r"\bas[?!]", "as"),
        FUNCTION_TYPE,
        (r"\.init\(", "("),
        (r"\[([\w.<>?]+):\s*([\w.<>?]+)\]", r"Dictionary<\1, \2>"),
        (r"\[([A-Z][\w.<>?]*)\]", r"Array<\1>"),
    )

    def prepare(self, source: bytes) -> bytes:
        source = _MACRO.sub(b"_", hide(_UNKNOWN_SYNTAX, source))
        return preprocess(source) if b"#if" in source else source

    def arguments(self, node: Node) -> list[Node]:
        return trailing_arguments(node)

    def imports(self, node: Node) -> Iterator[Import]:
        if module := child(node, "identifier"):
            yield Import("*", text_of(module).partition(".")[0], "", module)

    def package(self, path: str, declared: str) -> str:
        module = re.search(r"(?:^|/)(?:Sources|Tests)/([^/]+)/", path)
        return module[1] if module else ""

    def private(self, scope: Scope) -> bool:
        return "private" in scope.marks or "fileprivate" in scope.marks

    def admits(self, target: Scope, call: CallSite, caller: Scope) -> bool:
        lists = [group for group in target.file.tokens(target.params or "")[:1] if is_group(group, "(")]
        if not lists or call.arguments is None:
            return True
        written = [found[1] for text in call.arguments if (found := re.match(r"`?(\w+)`? ?:", text))]
        labels = [(part[0], bool(cut(part, "=")[1]) or "..." in part) for part in split(lists[0].items, ",")]
        missing = [label for label, optional in labels if label not in (*written, "_") and not optional]
        closures = sum(text.startswith("¶") for text in call.arguments)
        return set(written) <= {label for label, _ in labels} and len(missing) <= closures
