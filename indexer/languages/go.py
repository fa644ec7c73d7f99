"""Go: a folder is a package, and `go.mod` gives folders their import paths."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from .shared.base import LIBRARY, Import, Language, text_of, words
from .shared.project import Project, closest, folder_of, join, remembered, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

_PLATFORM = re.compile(
    r"_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|zos"
    r"|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)(_test)?\.go$"
)


class Go(Language):
    grammar = "go"
    self_words = super_words = words("")
    labels = words("keyed_element")
    parameter_style = "name type"
    angle_generics = False
    closed_packages = structural = calls_convert = calls_spread = True

    def mend(self, source: bytes) -> bytes:
        """The grammar wants a type after `new`, which since Go 1.26 also takes a value."""
        return re.sub(rb"\bnew(?=\((?![\w.*\[\]]++\))|\(\d)", b"   ", source)

    def imports(self, node: Node) -> Iterator[Import]:
        module, alias = text_of(node.child_by_field_name("path"))[1:-1], text_of(node.child_by_field_name("name"))
        usual = re.sub(r"^go-|[-.]go$|\.v\d+$", "", re.sub(r"/v([2-9]|\d\d)$", "", module).rpartition("/")[2])
        if module:
            yield Import({".": "*", "_": ""}.get(alias, alias or usual), module, "", node)

    def package(self, path: str, declared: str) -> str:
        return folder_of(path) + (" test" if declared.endswith("_test") else "")

    def locate(self, project: Project, path: str, module: str) -> str | None:
        manifest = project.nearest(path, "go.mod") or ""
        folder = _folder(project, manifest, module)
        if folder is not None and project.snapshot.defining(self.namespace(folder)):
            return self.namespace(folder)
        is_standard = "." not in module.partition("/")[0]
        return LIBRARY if is_standard or (manifest and project.manifest(manifest, _read_go_mod)) else None

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """A package whose name is not the last part of its path."""
        return _packages_by_name(project, self, path).get(name, LIBRARY)

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        manifest = project.nearest(path, "go.mod") or ""
        name = folder_of(path).removeprefix(folder_of(manifest)).rpartition("vendor/")[2]
        if manifest and not name:
            name = project.manifest(manifest, _read_go_mod).get("module") or folder_of(path)
        return [" ".join(re.findall(r"\w+", name)[-4:])]

    def reaches(self, path: str, other: str, name: str) -> bool:
        if other.endswith("_test.go") and not path.endswith("_test.go"):
            return False
        return name[:1].isupper() or folder_of(path) == folder_of(other)

    def optional(self, project: Project, path: str) -> bool:
        return _needs_tag(project, path)

    def check(self, project: Project) -> None:
        for path in project.named("go.mod"):
            project.manifest(path, _read_go_mod)


def _read_go_mod(text: str) -> dict[str, object]:
    module = re.search(r'^\s*module\s+(?:\(\s*)?"?([^\s"()]+)', text, re.MULTILINE)
    if not module:
        raise ValueError("no module line")
    replaced = re.findall(r"^\s*(?:replace\s+)?(\S+)(?: v\S+)?\s+=>\s+(\.\S*)", text, re.MULTILINE)
    return {"module": module[1], "replace": dict(replaced)}


@remembered
def _modules(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in project.named("go.mod"):
        found.setdefault(project.manifest(path, _read_go_mod).get("module", ""), []).append(folder_of(path))
    return found


@remembered
def _folder(project: Project, manifest: str, module: str) -> str | None:
    home = folder_of(manifest)
    replaced = project.manifest(manifest, _read_go_mod).get("replace", {}) if manifest else dict[str, str]()
    for prefix in filter(None, upwards(module + "/")):
        rest = module[len(prefix) + 1 :]
        if prefix in replaced:
            return join(home, replaced[prefix], rest)
        if prefix in _modules(project):
            return join(closest(manifest, _modules(project)[prefix]), rest)
    if join(home, "vendor", module) in project.folders:
        return join(home, "vendor", module)
    if not manifest and "." in module.partition("/")[0]:  # a part of a module: its folders end the import paths
        parts = module.split("/")
        return next((end for n in range(len(parts) - 1) if (end := "/".join(parts[n:])) in project.folders), None)
    return None


@remembered
def _packages_by_name(project: Project, go: Go, path: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for module in re.findall(
        r'^(?:import)?\s*"([^"\n]+)"', project.snapshot.text(path).partition("\nfunc ")[0], re.MULTILINE
    ):
        key = go.locate(project, path, module)
        if key:
            found[_package_name(project, key)] = key
    return found


@remembered
def _package_name(project: Project, key: str) -> str:
    text = project.snapshot.text(project.snapshot.defining(key)[0])
    return "".join(re.findall(r"^package (\w+)", text, re.MULTILINE)[:1])


@remembered
def _needs_tag(project: Project, path: str) -> bool:
    """Whether its constraint is false with no tag set."""
    constraint = re.search(r"^//go:build (.*)", project.snapshot.text(path)[:4000], re.MULTILINE)
    formula = (
        re.sub(r"[\w.]+", lambda tag: "T" if tag[0].startswith("go1") else "F", constraint[1]) if constraint else "T"
    )
    formula, before = formula.replace(" ", ""), ""
    while formula != before:
        before = formula
        formula = re.sub(r"\((\w)\)", r"\1", formula).replace("!F", "T").replace("!T", "F")
        formula = re.sub(r"(?<!!)(\w)&&(\w)", lambda both: min(both[1], both[2]), formula)
        formula = re.sub(r"(?<![!&])(\w)\|\|(\w)(?!&)", lambda one: max(one[1], one[2]), formula)
    return formula != "T" or _PLATFORM.search(path) is not None
