"""What a language tells the shared code. The defaults suit a language with braces and one module to a file.

The shared code reads these settings and calls these methods; it never asks which language it has.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node


class Import(NamedTuple):
    """One name that an import statement brings in."""

    local: str  # the name it gets here; "*" for all the module's names; "" for none
    module: str  # as `Language.locate` takes it; "" to look `name` up where the statement stands
    name: str  # the dotted path inside the module; "" for the module itself
    node: Node  # where it is written
    visible: bool = True  # False if only importers of this file see it: `export { a } from "b"`


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


class Language:
    grammar = ""  # its name in tree-sitter-language-pack
    queries: tuple[str, ...] = ()  # files in this folder, without `.scm`; by default the grammar's name
    family = ""  # languages that can call each other share one; by default the grammar's name

    # Definitions
    line_comments: tuple[str, ...] = ("//",)
    constructors: tuple[str, ...] = ()  # methods with these names are constructors
    test_marks = ""  # pattern of the decorators that mark test code
    abstract_marks = ""  # pattern of the decorators that mark a mere signature
    overloads = False  # arguments choose among functions of one name
    open_modules = False  # a module block adds to a namespace that other files add to as well

    def prepare(self, source: bytes) -> bytes:
        """The bytes to parse. Every offset and line end must stay where it is."""
        return source

    def imports(self, node: Node) -> Iterable[Import]:
        """Reads a node captured as `@import`."""
        return ()

    def package(self, path: str, declared: str) -> str | None:
        """The namespace that this file's top level shares with other files, given the text of `@package`."""
        return None

    def namespace(self, package: str) -> str:
        """The key under which `Snapshot.defining` finds the files of a package."""
        return f"{self.family or self.grammar}:{package}"
