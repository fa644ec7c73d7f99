"""Python: packages, relative imports, and import roots such as `src/`."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from .shared.base import LIBRARY, Import, Language, text_of, words
from .shared.project import Project, closest, folder_of, join, remembered, upwards

if TYPE_CHECKING:
    from tree_sitter import Node


class Python(Language):
    grammar = "python"
    line_comments = ("#",)
    constructors = ("__init__",)
    abstract_marks = r"@(\w+\.)?(overload|abstractmethod)\b"
    accessor_marks = r"@[\w.]*(property|\.setter|\.deleter)$"
    static_marks = r"@staticmethod"
    class_marks = r"@classmethod"
    harmless_marks = (
        r"@(\w+\.)?(staticmethod|classmethod|abstractmethod|overload|override|final|(lru_)?cache|\w*contextmanager)\b"
    )
    exports = "all"
    self_words = words("")
    class_body_scope = receiver_parameter = passes_receiver = hoists = quoted_types = True
    labels = keyword_arguments = words("keyword_argument")
    angle_generics = False
    transparent = words("Optional Final ClassVar Annotated Required NotRequired InitVar")

    def imports(self, node: Node) -> Iterator[Import]:
        source = node.child_by_field_name("module_name")
        module = "".join(text_of(source).split())
        if node.named_children[-1].type == "wildcard_import":
            yield Import("*", module, "", node)
        for item in node.children_by_field_name("name"):
            written = item.child_by_field_name("name") or item
            name, alias = text_of(written), text_of(item.child_by_field_name("alias"))
            if source:
                yield Import(alias or name, module, name, written)
            elif alias or "." not in name:
                yield Import(alias or name, name, "", written)
            else:
                yield Import("", name, "", written)
                yield Import(name.partition(".")[0], name.partition(".")[0], "", written)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        inner = module.lstrip(".").replace(".", "/")
        if module.startswith("."):
            above = [".."] * (len(module) - len(module.lstrip(".")) - 1)
            folder = join(folder_of(path), *above, inner)
            return _module(project, folder) if folder else project.first("__init__.py") or "."
        root = _root(project, folder_of(path), inner.partition("/")[0])
        return LIBRARY if root is None else _module(project, join(root, inner))

    def submodule(self, project: Project, place: str, name: str) -> str | None:
        if place in project.paths and not place.rpartition("/")[2].startswith("__init__."):
            return None
        return _module(project, join(folder_of(place) if place in project.paths else place, name))

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        *folders, stem = path.rpartition(".")[0].split("/")
        return folders[-1:] if stem == "__init__" else [stem]


def _module(project: Project, base: str) -> str | None:
    found = project.first(f"{base}/__init__.py", f"{base}.py", f"{base}/__init__.pyi", f"{base}.pyi")
    return found or (base if base in _python_folders(project) else None)


@remembered
def _python_folders(project: Project) -> frozenset[str]:
    direct = {folder_of(path) for path in project.paths if path.endswith((".py", ".pyi"))}
    return frozenset(folder for inner in direct for folder in upwards(inner + "/"))


@remembered
def _root(project: Project, folder: str, top: str) -> str | None:
    """The folder from which code in `folder` imports the module `top`; None if that is a library."""
    around = [outer for outer in upwards(folder + "/") if not outer or join(outer, "__init__.py") not in project.paths]
    roots = [root for outer in around for root in (outer, join(outer, "src"))]
    if top in sys.stdlib_module_names:
        roots = [folder] if folder in around else []
    found = {root: _module(project, join(root, top)) for root in roots}
    for root, place in found.items():
        if place in project.paths:
            return root
    if top in sys.stdlib_module_names:
        return None
    # A package elsewhere in the tree, as if it were installed.
    inits = [path for path in project.named("__init__.py") if ("/" + path).endswith(f"/{top}/__init__.py")]
    homes = [folder_of(folder_of(path)) for path in inits]
    homes = [home for home in homes if join(home, "__init__.py") not in project.paths]
    homes = [home for home in homes if not {"tests", "test", "testing", "examples"} & set(home.split("/"))]
    return closest(folder + "/", homes) if homes else next((root for root, place in found.items() if place), None)
