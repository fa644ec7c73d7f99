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
_DIRECTIVE = re.compile(r"""(?P<keyword>\w+).*?['"](?P<module>.+?)['"](?P<clauses>[^;]*)""", re.DOTALL)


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
        """Join what the grammar leaves as siblings: the parts of a chain, and a function's signature and body."""
        if "_member" in captures:
            return _with_receiver(captures)
        for role in ("value", "each", "return"):
            if role in captures:
                captures[role].extend(_selectors_after(captures[role][-1]))
        for key in ("def.function", "def.constructor"):
            if key in captures:
                return _with_body(captures, key)
        return captures

    def imports(self, node: Node) -> Iterator[Import]:
        directive = _DIRECTIVE.match(text_of(node))
        if not directive:
            return
        keyword, module, clauses = directive.groups()
        if prefix := re.search(r"\bas (\w+)", clauses):
            yield Import(prefix[1], module, "", node)
            return
        shown = re.findall(r"\w+", clauses.partition("show")[2])
        for local in shown or ["*"]:
            name = "" if local == "*" else local
            # A `part` is both: the parts of a library see each other's names, and its importers see them all.
            if keyword in ("import", "part"):
                yield Import(local, module, name, node)
            if keyword != "import":
                yield Import(local, module, name, node, visible=False)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        if ":" not in module:
            return project.first(join(folder_of(path), module))
        name, _, inner = module.removeprefix("package:").partition("/")
        folders = _packages(project).get(name)
        return project.first(join(closest(path, folders), "lib", inner)) if folders else LIBRARY

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """Leave a name open in a `part of` file, which also sees what its library imports."""
        return None if re.search(r"^part of\b", project.snapshot.text(path), re.MULTILINE) else LIBRARY

    def reaches(self, path: str, other: str, name: str) -> bool:
        """Keep a `_private` name to its library, whose parts are taken to be in the folders above or below."""
        if not name.startswith("_"):
            return True
        return folder_of(other).startswith(folder_of(path)) or path.startswith(folder_of(other))


@remembered
def _packages(project: Project) -> dict[str, list[str]]:
    """Return the folders of the project's packages, by package name."""
    found: dict[str, list[str]] = {}
    for path in project.named("pubspec.yaml"):
        for name in re.findall(r"^name: *\W?(\w+)", project.snapshot.text(path), re.MULTILINE):
            found.setdefault(name, []).append(folder_of(path))
    return found


def _with_receiver(captures: Captures) -> Captures | None:
    """Capture the chain before a member as its receiver."""
    first = last = captures["_member"][0].prev_named_sibling
    while first and first.type in _SELECTORS:
        first = first.prev_named_sibling
    return captures | {"receiver": [first, last]} if first and last else None


def _selectors_after(node: Node) -> Iterator[Node]:
    following = node.next_named_sibling
    while following and following.type in _SELECTORS:
        yield following
        following = following.next_named_sibling


def _with_body(captures: Captures, key: str) -> Captures:
    """Widen a captured signature to the whole definition, and capture its body if it has one."""
    whole = captures[key][0]
    body = None
    if whole.parent and whole.parent.type != "program":
        whole = whole.parent
        body = child(whole, "function_body")
    following = whole.next_named_sibling
    if following and following.type == "function_body":
        body = following
    if body is None:
        return captures | {key: [whole]}
    return captures | {key: [whole, body], "body": [body]}
