"""Python: packages, relative imports, and import roots such as `src/`."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..facts import Snapshot, from_paths
from ..text.notebook import is_notebook
from .shared.base import LIBRARY, Import, Language, text_of, words
from .shared.project import Project, closest, folder_of, join, remembered, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

    from .shared.scopes import Scope

_NOT_INSTALLED_FOLDERS = frozenset({"tests", "test", "testing", "examples"})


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
    fields_construct = missing_attribute_fails = True
    angle_generics = False
    transparent = words("Optional Final ClassVar Annotated Required NotRequired InitVar Mapped")
    call_methods = words("__call__ forward")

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
            else:  # `import a.b` loads `a.b`, and binds the name `a`
                top_package = name.partition(".")[0]
                yield Import("", name, "", written)
                yield Import(top_package, top_package, "", written)

    def providers(self, project: Project, path: str) -> Iterable[str]:
        conftests = (join(folder, "conftest.py") for folder in upwards(path))
        return [conftest for conftest in conftests if conftest in project.paths and conftest != path]

    def provides(self, scope: Scope, receiver: Scope) -> bool:
        """Return whether a function is a fixture, and the test is not given that parameter by `parametrize`."""
        given = re.compile(rf"""@[\w.]*parametrize\(\s*[(\[]?[\w\s,"']*?\b{re.escape(scope.name)}\b""")
        is_parametrized = any(given.match(mark) for around in receiver.outwards() for mark in around.marks)
        return not is_parametrized and any(re.match(r"@(\w+\.)?fixture\b", mark) for mark in scope.marks)

    def reaches(self, path: str, other: str, name: str) -> bool:
        return path == other or not is_notebook(other)  # nothing can import a notebook

    def locate(self, project: Project, path: str, module: str) -> str | None:
        module_path = module.lstrip(".").replace(".", "/")
        leading_dots = len(module) - len(module_path)
        if leading_dots:
            steps_up = [".."] * (leading_dots - 1)
            if base := join(folder_of(path), *steps_up, module_path):
                return _module(project, base)
            return project.first("__init__.py") or "."  # the project's root is itself the package
        root = _import_root(project, folder_of(path), module_path.partition("/")[0])
        return LIBRARY if root is None else _module(project, join(root, module_path))

    def submodule(self, project: Project, place: str, name: str) -> str | None:
        if place not in project.paths:  # a folder without `__init__.py`
            return _module(project, join(place, name))
        folder, _, file_name = place.rpartition("/")
        return _module(project, join(folder, name)) if file_name.startswith("__init__.") else None

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        *folders, stem = path.rpartition(".")[0].split("/")
        return folders[-1:] if stem == "__init__" else [stem]


def _module(project: Project, base: str) -> str | None:
    """Return the file of the module at a path without extension, or the folder of a namespace package."""
    found = project.first(f"{base}/__init__.py", f"{base}.py", f"{base}/__init__.pyi", f"{base}.pyi")
    return found or (base if base in _python_folders(project.snapshot) else None)


@from_paths
def _python_folders(snapshot: Snapshot) -> frozenset[str]:
    """Return every folder that has Python files in it or below it."""
    direct = {folder_of(path) for path in snapshot.paths if path.endswith((".py", ".pyi"))}
    return frozenset(folder for inner in direct for folder in upwards(inner + "/"))


def _is_package(project: Project, folder: str) -> bool:
    return join(folder, "__init__.py") in project.paths


@remembered
def _import_root(project: Project, folder: str, top_module: str) -> str | None:
    """Return the folder from which code in `folder` imports a top-level module, or None if that is a library."""
    outer_folders = [
        outer
        for outer in upwards(folder + "/")
        if not outer or not _is_package(project, outer) or join(outer, "manage.py") in project.paths  # Django's root
    ]
    if top_module in sys.stdlib_module_names:
        # Only a file beside a script hides a module of the standard library.
        is_hidden = folder in outer_folders and _module(project, join(folder, top_module)) in project.paths
        return folder if is_hidden else None
    roots = [root for outer in outer_folders for root in (outer, join(outer, "src"))]
    places = {root: _module(project, join(root, top_module)) for root in roots}
    for root, place in places.items():
        if place in project.paths:
            return root
    if installed := _roots_of_package(project, top_module):
        return closest(folder + "/", installed)
    return next((root for root, place in places.items() if place), None)  # a namespace package


def _roots_of_package(project: Project, name: str) -> list[str]:
    """Return the folders anywhere in the tree that hold a top-level package of this name, which may be installed."""
    inits = [path for path in project.named("__init__.py") if f"/{path}".endswith(f"/{name}/__init__.py")]
    roots = [folder_of(folder_of(path)) for path in inits]
    return [
        root for root in roots if not _is_package(project, root) and _NOT_INSTALLED_FOLDERS.isdisjoint(root.split("/"))
    ]
