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


class Bash(Lenient):
    grammar = "bash"
    line_comments = ("#",)
    exports = "all"
    self_words = super_words = words("")
    separate_methods = True

    def imports(self, node: Node) -> Iterator[Import]:
        """Of `"$ROOT/lib/log.sh"`, only the part after the last variable or command is known."""
        if known := re.search(r"(?:^|/)((?:[\w.-]++/)*+[\w.-]++)$", re.sub("[\"']", "", text_of(node))[-300:]):
            yield Import("*", known[1], "", node)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        return (
            project.first(join(folder_of(path), module))
            or ending_with(project, path, re.sub(r"^[./]*/", "", module))
            or None
        )
