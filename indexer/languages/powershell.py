"""PowerShell: a session has one namespace. A script surely sees what it loads, and what any module defines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..text.roles import role_of
from .shared.base import LIBRARY, Captures, Import, text_of, words
from .shared.common import Lenient, child, ending_with
from .shared.preprocessor import hide
from .shared.project import Project, folder_of, join, remembered, upwards
from .shared.rows import Imported, PackedRows
from .shared.stand_ins import pieces

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.scopes import Scope

_SCRIPT_PATH = re.compile(r"(?<![\w$.-])(?:[\w.-]++[/\\])*+[\w.-]+\.ps[md]?1\b", re.IGNORECASE)
# The grammar refuses the unit of `10MB`, a program's `--` or `--name=`, an attribute outside a list of parameters,
# and an argument such as `$root\file`.
_REFUSED = rb"(?m)(?<=\d)[KMGT][Bb]\b|(?<= )--(?:[\w-]++=|(?=\s))|^[ \t]*+\[[\w.]++\(.*\)\]$"
_PATH_AFTER_VARIABLE = re.compile(rb"(\$[\w:]++)[\\/](?=[A-Za-z.])")
# It also refuses `??`, `a ? b : c`, and a bitwise operator in the arguments of a method.
_REFUSED_OPERATOR = re.compile(rb"(?<=[^|\s] )(?:\?\??|:|-b(?:and|or|xor))(?= )")
# These become plain words: `ForEach-Object` or its alias if no block follows, and the string that heads a case.
_REFUSED_WORD = re.compile(
    rb"(?mi)(?:\bForEach-Object|(?<=\| )%)(?= ++[\w-])" rb"""|^[ \t]*+(?:"[^"\n]*+"|'[^'\n]*+')(?=\s*+\{)"""
)
_LONGEST_COMMAND = 300
_BARE_NAME = rb"[^\s:${}]++(?=\}?$)"  # without a `$` or a scope such as `global:`


class PowerShell(Lenient):
    grammar = "powershell"
    line_comments = ("#",)
    exports = "all"
    parameter_style = "type name"
    self_words = words("$this")
    super_words = words("")
    angle_generics = False
    implicit_variables = r"\$"
    rewordings = (
        (r"(?s)<#.*?#>|(?i:^param\b)|\[\w+\((?:[^()]|\([^()]*+\))*+\)\]", " "),  # comments and attributes
        (r"(?i)\[([\w.]+)\]::new\(", r"new \1("),
        (r"(?i)^New-Object\s+(?:-TypeName\s+)?([\w.]+).*", r"new \1()"),
        (r"(?<![\w)\]])\[([A-Za-z][\w.]*(?:\[\])?)\]", r" \1 "),
    )

    def mend(self, source: bytes) -> bytes:
        source = _PATH_AFTER_VARIABLE.sub(lambda found: found[1] + b" ", hide(_REFUSED, source))
        source = _REFUSED_OPERATOR.sub(lambda found: b"+".ljust(len(found[0])), source)
        return _REFUSED_WORD.sub(lambda found: b"x" * len(found[0]), source)

    def complete(self, captures: Captures) -> Captures | None:
        if "def.test" in captures:
            elements = captures["def.test"][0].child_by_field_name("command_elements")
            title = child(elements, "array_literal_expression")
            return captures | {"name": [title]} if title else None
        if "def.function" in captures:
            captures |= _parameters(captures["def.function"][0])
        if "def.function" in captures or "def.field" in captures:
            names = list(pieces(captures["name"][0], _BARE_NAME))
            return captures | {"name": names[-1:]} if names else None
        if "def.method" in captures:
            method = captures["def.method"][0]
            if text_of(child(method.parent, "simple_name")) == text_of(captures["name"][0]):
                captures["def.constructor"] = captures.pop("def.method")
        return captures

    def imports(self, node: Node) -> Iterator[Import]:
        """Read a loaded path. Of `$PSScriptRoot\\lib\\a.ps1`, only the part after the variable is known."""
        if written := _SCRIPT_PATH.search(text_of(node)[:_LONGEST_COMMAND]):
            yield Import("*", written[0].replace("\\", "/"), "", node)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        module = re.sub(r"\.psd1$", ".psm1", module)  # a manifest stands for the module beside it
        beside = project.first(join(folder_of(path), module))
        return beside or ending_with(project, path, re.sub(r"^[./]*/", "", module)) or None

    def package(self, path: str, declared: str) -> str:
        """Share the names of all files but tests, whose functions often stand in for real commands."""
        return path if role_of(path) == "test" else ""

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        return list(dict.fromkeys([package, ""]))

    def visible(self, project: Project, path: str, scopes: list[Scope]) -> list[Scope]:
        """Keep the definitions in the files that a script loads, or else those that are part of a module."""
        loaded = _loaded_by(project, path, self)
        if in_loaded := [scope for scope in scopes if scope.file.path in loaded]:
            return in_loaded
        modules = _module_folders(project)
        return [scope for scope in scopes if not modules.isdisjoint(upwards(scope.file.path))]

    def reaches(self, path: str, other: str, name: str) -> bool:
        return role_of(other) != "test" or role_of(path) == "test"

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        is_defined_in_reach = any(self.reaches(path, other, name) for other in project.snapshot.defining(name))
        return super().undeclared(project, path, name) if is_defined_in_reach or name[:1] == "$" else LIBRARY


def _parameters(function: Node) -> Captures:
    """Capture the list after a function's name, or its `param(…)` block."""
    holder = child(function, "function_parameter_declaration") or child(child(function, "script_block"), "param_block")
    listed = child(holder, "parameter_list")
    return {"params": [listed]} if listed else {}


@remembered
def _module_folders(project: Project) -> set[str]:
    return {folder_of(path) for path in project.paths if path.endswith(".psm1")}


@remembered
def _loaded_by(project: Project, path: str, rules: PowerShell) -> set[str]:
    """Return the file itself and every file that it loads, however indirectly."""
    queue = [path]
    for loading in queue:
        binding = project.snapshot.facts(loading).binding
        modules = PackedRows(Imported, binding).column("module") if binding else ()
        found = {rules.locate(project, loading, module) for module in modules}
        queue += sorted(other for other in found if other and other not in queue)
    return set(queue)
