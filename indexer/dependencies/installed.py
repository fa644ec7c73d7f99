"""Look up a project's installed packages: by their names, by what code imports, and by a traceback's paths."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from .go import Go
from .node import Node
from .package import Ecosystem, Package
from .php import Composer
from .python import Python
from .rust import Rust

_ECOSYSTEMS = (Python, Node, Go, Rust, Composer)


class Located(NamedTuple):
    package: Package
    inner: str  # what is meant inside it: a dotted name or a path; "" for all of it


class Installed:
    """The packages of one project. An ecosystem's folders are read when it is first asked."""

    def __init__(self, root: Path, paths: Collection[str]) -> None:
        self._ecosystems: list[Ecosystem] = [ecosystem(root, paths) for ecosystem in _ECOSYSTEMS]
        self._providers: dict[str, dict[str, list[Package]]] = {}  # by language, then by module

    def all(self) -> list[Package]:
        return [package for ecosystem in self._ecosystems for package in ecosystem.packages]

    def named(self, name: str) -> list[Package]:
        """Return the packages that a name can mean, the likeliest first. `name@version` picks one version.

        Its own name counts first, then a name that it is imported by, then the end of its name: `gin` for a Go module.
        """
        bare, _, version = name.rpartition("@") if "@" in name[1:] else (name, "", "")
        ranked: list[tuple[int, Package]] = []
        for ecosystem in self._ecosystems:
            for package in ecosystem.packages:
                if version and package.version.lstrip("v") != version.lstrip("v"):
                    continue
                if ecosystem.normal_name(package.name) == ecosystem.normal_name(bare):
                    ranked.append((0, package))
                elif bare in package.modules:
                    ranked.append((1, package))
                elif re.sub(r"/v\d+$", "", package.name).endswith("/" + bare):
                    ranked.append((2, package))
        return [package for _, package in sorted(ranked, key=lambda pair: pair[0])]

    def label(self, package: Package) -> str:
        """Return the shortest text that `named` takes to this package, with its full name."""
        return package.name if self.named(package.name)[0] == package else f"{package.name}@{package.version}"

    def imported(self, language: str, dotted: str, importer: Path) -> Located | None:
        """Return the package that provides a name such as `flask.Flask.run`, as it is seen from an importing file."""
        module = self.module_of(language, dotted)
        if not module:
            return None
        # A package wins over its type declarations, and then the one that is installed nearest.
        package = max(
            self._modules(language)[module],
            key=lambda each: (not each.name.startswith("@types/"), _shared(each, importer)),
        )
        # Where a package's folders are named after its modules, the module's name helps to find the definition.
        return Located(package, (dotted if package.parts else dotted[len(module) + 1 :]).replace("/", "."))

    def module_of(self, language: str, dotted: str) -> str:
        """Return the longest start of a dotted name that is an installed module, or "" if none is."""
        modules = self._modules(language)
        starts = (dotted[: end.start()] for end in re.finditer(r"[./]|$", dotted))
        return max((start for start in starts if start in modules), key=len, default="")

    def declarations_of(self, package: Package) -> Package | None:
        """Return the `@types` package that declares a package's names, if it is installed."""
        others = (other for other in self.named(package.name) if other != package)
        return next((other for other in others if other.name.startswith("@types/")), None)

    def language_of(self, package: Package) -> str:
        return next(ecosystem.languages[0] for ecosystem in self._ecosystems if ecosystem.name == package.ecosystem)

    def has_any(self, language: str) -> bool:
        return bool(self._modules(language))

    def built_in_methods(self, language: str) -> frozenset[str]:
        return next(
            (each.built_in_methods for each in self._ecosystems if language in each.languages), frozenset[str]()
        )

    def _modules(self, language: str) -> dict[str, list[Package]]:
        """Return the packages that code in a language can import, by the names of their modules."""
        if language not in self._providers:
            modules = self._providers[language] = {}
            for ecosystem in self._ecosystems:
                for package in ecosystem.packages if language in ecosystem.languages else ():
                    for module in package.modules or (package.name,):
                        modules.setdefault(module, []).append(package)
        return self._providers[language]

    def holding(self, frame_path: str) -> Located | None:
        """Return the package and the file in it that a frame's path means, whichever machine printed it."""
        for ecosystem in self._ecosystems:
            found = ecosystem.frame.fullmatch(frame_path)
            if found and ".." not in found["path"].split("/"):
                for package in _providing(ecosystem, found["package"], found["path"]):
                    if (package.folder / found["path"]).is_file():
                        return Located(package, found["path"])
        return None


def _providing(ecosystem: Ecosystem, name: str, path: str) -> Iterable[Package]:
    for package in ecosystem.packages:
        has_path = any(f"{path}/".startswith(part + "/") for part in package.parts)
        if has_path or (not package.parts and ecosystem.normal_name(package.name) == ecosystem.normal_name(name)):
            yield package


def _shared(package: Package, importer: Path) -> int:
    """Return how many leading folders a package's path has in common with a file's."""
    pairs = zip(package.folder.parts, importer.parts, strict=False)
    return next((count for count, (first, second) in enumerate(pairs) if first != second), 0)
