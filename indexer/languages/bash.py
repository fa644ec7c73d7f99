"""Shell scripts: a script sees the functions of the files that it sources."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .shared.base import Import, text_of, words
from .shared.common import Lenient, ending_with
from .shared.project import Project, folder_of, join

if TYPE_CHECKING:
    from tree_sitter import Node

_LITERAL_END_OF_PATH = re.compile(r"(?:^|/)((?:[\w.-]++/)*+[\w.-]++)$")
_LONGEST_PATH = 300


class Bash(Lenient):
    grammar = "bash"
    line_comments = ("#",)
    exports = "all"
    self_words = super_words = words("")
    separate_methods = True

    def imports(self, node: Node) -> Iterator[Import]:
        """Read a sourced path. Of `"$ROOT/lib/log.sh"`, only the part after the last variable or command is known."""
        unquoted = re.sub("[\"']", "", text_of(node))
        if known := _LITERAL_END_OF_PATH.search(unquoted[-_LONGEST_PATH:]):
            yield Import("*", known[1], "", node)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        if beside := project.first(join(folder_of(path), module)):
            return beside
        without_leading_dots = re.sub(r"^[./]*/", "", module)
        return ending_with(project, path, without_leading_dots) or None
