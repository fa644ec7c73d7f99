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

_CLOSURE = "¶"  # a stored argument that is a closure starts with this sign
# Newer syntax that the grammar does not know.
_UNKNOWN_SYNTAX = (
    rb"#(?:warning|error)\(.*|(?<=throws)\([\w. ]++\)"
    rb"|(?<![\w.])(?<!for )(?:await|unsafe|sending|borrowing|consuming) (?=[\w(])|~(?=Copyable|Escapable)"
)
_MACRO = re.compile(rb"#(?=_|(?!(?:un)?available|selector|keyPath|if\b)\w++[(<])")  # read as a call of `_name`


class Swift(Lenient):
    grammar = "swift"
    call_methods = words("callAsFunction")
    test_marks = r"@Test\b"
    self_words = words("self")
    self_types = words("Self")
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
        """Return whether a call's argument labels fit the target. A trailing closure can stand for any one label."""
        tokens = target.file.tokens(target.params or "")
        parameter_list = tokens[0] if tokens else None
        if call.arguments is None or not is_group(parameter_list, "("):
            return True
        written = {label[1] for argument in call.arguments if (label := re.match(r"`?(\w+)`? ?:", argument))}
        parameters = split(parameter_list.items, ",")
        if not written <= {parameter[0] for parameter in parameters}:
            return False
        missing = 0
        for parameter in parameters:
            label = parameter[0]
            _, default = cut(parameter, "=")
            is_optional = bool(default) or "..." in parameter
            if label != "_" and label not in written and not is_optional:
                missing += 1
        closures = [argument for argument in call.arguments if argument.startswith(_CLOSURE)]
        return missing <= len(closures)
