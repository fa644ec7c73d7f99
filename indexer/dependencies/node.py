"""Packages in the `node_modules` folders of a project, also in pnpm's layout, with their type declarations."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from .package import Ecosystem, Package, names_in, real_folder_in


class Node(Ecosystem):
    name = "node"
    languages = ("javascript", "typescript", "tsx", "vue", "svelte", "astro")
    manifests = ("package.json",)
    frame = re.compile(r"(?:.*/)?node_modules/(?P<package>(?:@[^/]+/)?[^/]+)/(?P<path>.+)")

    def find_packages(self) -> Iterator[Package]:
        direct = [folder / "node_modules" for folder in self.folders]
        # pnpm links only the direct dependencies into `node_modules`, and all the others into this folder.
        for modules in *direct, *(folder / ".pnpm" / "node_modules" for folder in direct):
            for name in _package_names(modules) if real_folder_in(self.root, modules) else ():
                folder = real_folder_in(self.root, modules / name)
                # A link that leaves `node_modules` leads to a package of the project's own, or to something private.
                if (
                    folder
                    and "node_modules" in folder.relative_to(self.root).parts
                    and (version := self._version(folder))
                ):
                    yield Package(self.name, name, version, folder, modules=(_declared_by(name),))

    def _version(self, folder: Path) -> str:
        try:
            return str(json.loads(self.read(folder / "package.json")).get("version") or "0")
        except (ValueError, AttributeError, RecursionError):
            return ""


def _package_names(modules: Path) -> Iterator[str]:
    for name in names_in(modules):
        if name.startswith("@"):
            yield from (f"{name}/{inner}" for inner in names_in(modules / name))
        elif not name.startswith("."):
            yield name


def _declared_by(name: str) -> str:
    """Return the package whose types `@types/NAME` declares, or else the name itself."""
    if not name.startswith("@types/"):
        return name
    declared = name.removeprefix("@types/")
    return "@" + declared.replace("__", "/") if "__" in declared else declared
