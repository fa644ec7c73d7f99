"""Groovy. It shares its packages with Java, Kotlin and Scala, so calls bind across them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from ..text.repair import blank
from .groovy_reader import read, with_plain_strings
from .java import accessor_names, dotted_import, field_names
from .jvm import Jvm
from .shared.base import Captures, Import, text_of, words
from .shared.project import Project
from .shared.stand_ins import pieces

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.scopes import Scope

# The grammar refuses the brackets after the name of a Spock test: `def "adds up"() {`.
_AFTER_QUOTED_NAME = re.compile(rb"""(\b(?:def|void) +(?:"[^"\n]*+"|'[^'\n]*+') *+)(\([^()\n]*+\))""")


class Groovy(Jvm):
    grammar = "groovy"
    has_strict_grammar = False
    parameter_style = "type name"
    implicit_variables = "(it|delegate|owner|_)$"
    call_methods = words("call")
    separate_methods = properties_call_accessors = True
    rewordings = ((r"\b(?:def|var)\b", " "), (r"\?:", "??"))

    def prepare(self, source: bytes) -> bytes:
        return _AFTER_QUOTED_NAME.sub(lambda found: found[1] + blank(found[2]), with_plain_strings(source))

    def further_matches(self, path: str, text: str) -> Iterable[Captures]:
        return read(self.prepare(text.encode(errors="replace")))

    def imports(self, node: Node) -> Iterator[Import]:
        written, _, alias = text_of(node).partition(" as ")
        parts, names = re.findall(r"[\w$]+", written), list(pieces(node, rb"[\w$]+"))
        local = "*" if written.endswith("*") else alias.strip() or parts[-1]
        imported = dotted_import(parts, local, names[len(parts) - 1])
        if imported.module:
            yield imported

    def private(self, scope: Scope) -> bool:
        """Hide the functions of a script, which are methods of that script alone."""
        return scope.kind == "function"

    def written_names(self, project: Project, scope: Scope) -> Collection[str]:
        """Return the accessors of a property, or the property that an accessor stands for."""
        if scope.kind == "field":
            return accessor_names(scope.name, ("get", "set"))
        return field_names(scope.name)[:1] if scope.kind == "method" and re.match("[gs]et[A-Z]", scope.name) else ()

    def declared_names(self, written: str) -> Iterable[str]:
        return [*field_names(written), *accessor_names(written, ["get"])]
