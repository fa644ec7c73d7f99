"""Dart: an import brings in a file's names, and `pubspec.yaml` gives a package's name to its `lib` folder."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .shared.base import LIBRARY, Import, text_of
from .shared.common import Captures, Lenient, child
from .shared.project import Project, closest, folder_of, join, remembered

if TYPE_CHECKING:
    from tree_sitter import Node

_SELECTORS = ("selector", "unconditional_assignable_selector", "cascade_section")


class Dart(Lenient):
    grammar = "dart"
    parameter_style = "type name"
    implicit_self = True
    rewordings = (
        (r"\b(required|late|covariant|const)\s", ""),
        (r"(?<=[(,])\s*[{\[](?=[\s\w@])([^{}\[\]]*)[}\]](?=\s*\)$)", r"\1"),  # optional parameters
        (r"(?s)\.\.(?!\.).*", ""),  # a cascade gives what it starts with
    )

    def complete(self, captures: Captures) -> Captures | None:
        """The grammar lays a function's signature and body, and the parts of a chain, side by side."""
        if "_member" in captures:
            last = first = captures["_member"][0].prev_named_sibling
            while first and first.type in _SELECTORS:
                first = first.prev_named_sibling
            return captures | {"receiver": [first, last]} if first and last else None
        for role in ("value", "each", "return"):
            while role in captures and (after := captures[role][-1].next_named_sibling) and after.type in _SELECTORS:
                captures[role].append(after)
        if key := next((key for key in ("def.function", "def.constructor") if key in captures), None):
            signature = captures[key][0]
            whole = signature.parent if signature.parent and signature.parent.type != "program" else signature
            body = child(whole, "function_body") if whole is not signature else None
            if (after := whole.next_named_sibling) and after.type == "function_body":
                body = after
            return captures | ({key: [whole, body], "body": [body]} if body else {key: [whole]})
        return captures

    def imports(self, node: Node) -> Iterator[Import]:
        written = re.match(r"""(\w+).*?['"](.+?)['"]([^;]*)""", text_of(node), re.DOTALL)
        if not written:
            return
        word, module, rest = written.groups()
        prefix, shown = re.search(r"\bas (\w+)", rest), re.findall(r"\w+", rest.partition("show")[2])
        if prefix:
            yield Import(prefix[1], module, "", node)
        for name in () if prefix else shown or ["*"]:
            # The parts of a library see each other's names, and its importers see them all.
            for visible in (True, False) if word == "part" else (word == "import",):
                yield Import(name, module, name.strip("*"), node, visible)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        if ":" not in module:
            return project.first(join(folder_of(path), module))
        name, _, inner = module.removeprefix("package:").partition("/")
        homes = _packages(project).get(name)
        return project.first(join(closest(path, homes), "lib", inner)) if homes else LIBRARY

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """A part also sees what its library imports."""
        return None if re.search(r"^part of\b", project.snapshot.text(path), re.MULTILINE) else LIBRARY

    def reaches(self, path: str, other: str, name: str) -> bool:
        return (
            not name.startswith("_")
            or folder_of(other).startswith(folder_of(path))
            or path.startswith(folder_of(other))
        )


@remembered
def _packages(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in project.named("pubspec.yaml"):
        for name in re.findall(r"^name: *\W?(\w+)", project.snapshot.text(path), re.MULTILINE):
            found.setdefault(name, []).append(folder_of(path))
    return found
