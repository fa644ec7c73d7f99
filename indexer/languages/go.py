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
_UNNAMED_IMPORT = re.compile(r'^(?:import)?\s*"([^"\n]+)"', re.MULTILINE)
_BUILD_CONSTRAINT = re.compile(r"^//go:build (.*)", re.MULTILINE)
_HEADER_LENGTH = 4000  # characters in which a build constraint is looked for


class Go(Language):
    grammar = "go"
    self_words = super_words = words("")
    labels = words("keyed_element")
    parameter_style = "name type"
    angle_generics = False
    closed_packages = structural = calls_convert = calls_spread = True

    def mend(self, source: bytes) -> bytes:
        """Hide `new` before a value. Go 1.26 allows one there, but the grammar wants a type."""
        return re.sub(rb"\bnew(?=\((?![\w.*\[\]]++\))|\(\d)", b"   ", source)

    def imports(self, node: Node) -> Iterator[Import]:
        module = text_of(node.child_by_field_name("path"))[1:-1]
        if not module:
            return
        alias = text_of(node.child_by_field_name("name"))
        if alias == ".":
            local = "*"
        elif alias == "_":
            local = ""
        else:
            local = alias or _usual_name(module)
        yield Import(local, module, "", node)

    def package(self, path: str, declared: str) -> str:
        return folder_of(path) + (" test" if declared.endswith("_test") else "")

    def locate(self, project: Project, path: str, module: str) -> str | None:
        manifest = project.nearest(path, "go.mod") or ""
        folder = _folder_of_import(project, manifest, module)
        if folder is not None and project.snapshot.defining(self.namespace(folder)):
            return self.namespace(folder)
        if _is_standard_library(module):
            return LIBRARY
        # Without a readable `go.mod`, a dependency cannot be told from a package of the project.
        return LIBRARY if manifest and project.manifest(manifest, _read_go_mod) else None

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """Look for an imported package that has this name although its path ends differently."""
        return _packages_by_name(project, self, path).get(name, LIBRARY)

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        """Return the last words of the path by which the file's package is imported."""
        manifest = project.nearest(path, "go.mod") or ""
        import_path = folder_of(path).removeprefix(folder_of(manifest)).rpartition("vendor/")[2]
        if manifest and not import_path:
            import_path = project.manifest(manifest, _read_go_mod).get("module") or folder_of(path)
        return [" ".join(re.findall(r"\w+", import_path)[-4:])]

    def reaches(self, path: str, other: str, name: str) -> bool:
        if other.endswith("_test.go") and not path.endswith("_test.go"):
            return False
        return name[:1].isupper() or folder_of(path) == folder_of(other)

    def optional(self, project: Project, path: str) -> bool:
        return _needs_tag(project, path)

    def check(self, project: Project) -> None:
        for path in project.named("go.mod"):
            project.manifest(path, _read_go_mod)


def _usual_name(module: str) -> str:
    """Return the name that a package has by convention: `yaml` for `go-yaml`, `yaml.v3` and `yaml/v2`."""
    without_major_version = re.sub(r"/v([2-9]|\d\d)$", "", module)
    return re.sub(r"^go-|[-.]go$|\.v\d+$", "", without_major_version.rpartition("/")[2])


def _is_standard_library(module: str) -> bool:
    """Return whether an import path starts without a host name."""
    return "." not in module.partition("/")[0]


def _read_go_mod(text: str) -> dict[str, object]:
    """Return the module's path, and the local folders that replace other modules."""
    module = re.search(r'^\s*module\s+(?:\(\s*)?"?([^\s"()]+)', text, re.MULTILINE)
    if not module:
        raise ValueError("no module line")
    replaced = re.findall(r"^\s*(?:replace\s+)?(\S+)(?: v\S+)?\s+=>\s+(\.\S*)", text, re.MULTILINE)
    return {"module": module[1], "replace": dict(replaced)}


@remembered
def _modules(project: Project) -> dict[str, list[str]]:
    """Return the folders of the project's modules, by module path."""
    found: dict[str, list[str]] = {}
    for path in project.named("go.mod"):
        found.setdefault(project.manifest(path, _read_go_mod).get("module", ""), []).append(folder_of(path))
    return found


@remembered
def _folder_of_import(project: Project, manifest: str, module: str) -> str | None:
    """Return the folder that an import path means for the code under a `go.mod`, if it is in the project."""
    module_root = folder_of(manifest)
    replaced = project.manifest(manifest, _read_go_mod).get("replace", {}) if manifest else dict[str, str]()
    for prefix in filter(None, upwards(module + "/")):
        rest = module[len(prefix) + 1 :]
        if prefix in replaced:
            return join(module_root, replaced[prefix], rest)
        if prefix in _modules(project):
            return join(closest(manifest, _modules(project)[prefix]), rest)
    vendored = join(module_root, "vendor", module)
    if vendored in project.folders:
        return vendored
    if manifest or _is_standard_library(module):
        return None
    # The project may be only a part of a module. Then its folders are the ends of import paths.
    parts = module.split("/")
    endings = ("/".join(parts[start:]) for start in range(len(parts) - 1))
    return next((ending for ending in endings if ending in project.folders), None)


@remembered
def _packages_by_name(project: Project, go: Go, path: str) -> dict[str, str]:
    """Return the project's packages that a file imports without an alias, by the names that they declare."""
    above_first_function = project.snapshot.text(path).partition("\nfunc ")[0]
    packages: dict[str, str] = {}
    for module in _UNNAMED_IMPORT.findall(above_first_function):
        if place := go.locate(project, path, module):
            packages[_package_name(project, place)] = place
    return packages


@remembered
def _package_name(project: Project, place: str) -> str:
    first_file = project.snapshot.defining(place)[0]
    clause = re.search(r"^package (\w+)", project.snapshot.text(first_file), re.MULTILINE)
    return clause[1] if clause else ""


@remembered
def _needs_tag(project: Project, path: str) -> bool:
    """Return whether a file is built only on some platforms, or only when a build tag is set."""
    constraint = _BUILD_CONSTRAINT.search(project.snapshot.text(path)[:_HEADER_LENGTH])
    if constraint and not _holds_without_tags(constraint[1]):
        return True
    return _PLATFORM.search(path) is not None


def _holds_without_tags(constraint: str) -> bool:
    """Evaluate a `//go:build` formula in which only the tags for Go versions are true.

    Each tag becomes `T` or `F`, and the operators are reduced in order of precedence until nothing changes.
    """
    formula = re.sub(r"[\w.]+", lambda tag: "T" if tag[0].startswith("go1") else "F", constraint).replace(" ", "")
    previous = ""
    while formula != previous:
        previous = formula
        formula = re.sub(r"\(([TF])\)", r"\1", formula)
        formula = formula.replace("!F", "T").replace("!T", "F")
        formula = re.sub(r"(?<!!)[TF]&&[TF]", lambda both: "F" if "F" in both[0] else "T", formula)
        formula = re.sub(r"(?<![!&])[TF]\|\|[TF](?!&)", lambda either: "T" if "T" in either[0] else "F", formula)
    return formula == "T"
