"""Packages in the `node_modules` folders of a project, also in pnpm's layout, with their type declarations."""

import json
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from ..languages.shared.base import words
from .package import Ecosystem, Package, names_in, real_folder_in

_ENDINGS = ("", ".js", "/index.js", ".d.ts")


class Node(Ecosystem):
    name = "node"
    languages = ("javascript", "typescript", "tsx", "vue", "svelte", "astro", "mdx", "html")
    manifests = ("package.json",)
    frame = re.compile(r"(?:.*/)?node_modules/(?P<package>(?:@[^/]+/)?[^/]+)/(?P<path>.+)")
    built_in_methods = words("""then catch finally map flatMap forEach filter reduce some every includes indexOf slice
        splice push pop concat sort join split trim replace replaceAll substring startsWith endsWith toLowerCase
        toUpperCase toString toFixed padStart match bind call apply""")

    def find_packages(self) -> Iterator[Package]:
        direct = [folder / "node_modules" for folder in self.folders]
        # pnpm links only the direct dependencies into `node_modules`, and all the others into this folder.
        for modules in *direct, *(folder / ".pnpm" / "node_modules" for folder in direct):
            for name in _package_names(modules) if real_folder_in(self.root, modules) else ():
                folder = real_folder_in(self.root, modules / name)
                # A link that leaves `node_modules` leads to a package of the project's own, or to something private.
                if folder and "node_modules" in folder.relative_to(self.root).parts:
                    yield from self._described(name, folder)

    def _described(self, name: str, folder: Path) -> Iterator[Package]:
        """Yield the package as its `package.json` describes it, if that can be read."""
        try:
            manifest = json.loads(self.read(folder / "package.json"))
            version = str(manifest.get("version") or "0")
            starts = [("", manifest.get(key)) for key in ("module", "main")]
            starts += _exported_files(manifest.get("exports"))
            starts += [("", manifest.get(key)) for key in ("types", "typings")]
        except (ValueError, AttributeError, RecursionError):
            return
        stems = [(module, posixpath.normpath(start)) for module, start in starts if isinstance(start, str)]
        entries = tuple((module, stem + ending) for module, stem in (*stems, ("", "index")) for ending in _ENDINGS)
        yield Package(self.name, name, version, folder, modules=(_declared_by(name),), entries=entries)


def _exported_files(exports: Any, module: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each file that the `exports` of a manifest lists, under any condition, after its dotted subpath."""
    if not isinstance(exports, dict):
        yield module, exports
        return
    # Code comes before its type declarations.
    for key, inner in sorted(cast(dict[str, Any], exports).items(), key=lambda item: item[0] == "types"):
        yield from _exported_files(inner, key[2:].replace("/", ".") if key.startswith(".") else module)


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
