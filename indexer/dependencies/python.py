"""Python packages in the virtual environments of a project's folders."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..languages.shared.base import words
from .package import Ecosystem, Package, is_plain_path, names_in, real_folder_in

_DISTRIBUTION = re.compile(r"([\w.]+)-([^-]+)(?:\.dist|(?:-py[\d.]+)?\.egg)-info")
_SOURCE = (".py", ".pyi")


class Python(Ecosystem):
    name = "python"
    languages = ("python", "notebook")
    manifests = ("pyproject.toml", "requirements.txt", "setup.py", "setup.cfg", "Pipfile", "environment.yml")
    frame = re.compile(r".*/(?:site|dist)-packages/(?P<path>(?P<package>\w+).*)")
    built_in_methods = words("""append extend insert pop sort items keys setdefault strip lstrip rstrip split splitlines
        join replace startswith endswith lower upper encode decode format isoformat strftime timestamp addCleanup
        assertEqual assertNotEqual assertTrue assertFalse assertIs assertIsNot assertIsNone assertIsNotNone assertIn
        assertNotIn assertIsInstance assertRaises assertRaisesRegex assertGreater assertGreaterEqual assertLess
        assertLessEqual assertCountEqual assertListEqual assertDictEqual assertAlmostEqual assertRegex subTest fail""")

    def normal_name(self, name: str) -> str:
        return re.sub(r"[-_.]+", "-", name).lower()

    def find_packages(self) -> Iterator[Package]:
        for site in self._site_folders():
            for entry in names_in(site):
                if (found := _DISTRIBUTION.fullmatch(entry)) and (parts := self._parts(site, entry)):
                    modules = tuple(re.sub(r"\.pyi?$", "", part).replace("/", ".") for part in parts)
                    yield Package(
                        self.name,
                        self.normal_name(found[1]),
                        found[2],
                        site,
                        parts,
                        modules,
                        tuple(_entries(parts, modules)),
                    )

    def _site_folders(self) -> Iterator[Path]:
        for folder in self.folders:
            for environment in (folder / name for name in names_in(folder)):
                if {"pyvenv.cfg", "conda-meta"}.intersection(names_in(environment)):
                    versions = (environment / "lib" / version for version in names_in(environment / "lib"))
                    for library in environment / "Lib", *versions:
                        site = real_folder_in(self.root, library / "site-packages")
                        if site and site.name == "site-packages":
                            yield site

    def _parts(self, site: Path, distribution: str) -> tuple[str, ...]:
        """Return a distribution's top modules. Of a namespace such as `google`, only its own part counts."""
        recorded = [
            line.rpartition(",")[0].rpartition(",")[0] for line in self.read(site / distribution / "RECORD").split("\n")
        ]
        files = {path for path in recorded if path.endswith(_SOURCE)}
        parts = {_top_module(path, files) for path in files}
        for name in () if parts else self.read(site / distribution / "top_level.txt").split():
            parts.update(part for part in (name, name + ".py") if (site / part).exists())
        return tuple(sorted(part for part in parts if is_plain_path(part) and not part.startswith("__editable__")))


def _entries(parts: tuple[str, ...], modules: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for part, module in zip(parts, modules, strict=True):
        yield from ((module, path) for path in (part, f"{part}/__init__.py", f"{part}/__init__.pyi"))


def _top_module(path: str, files: set[str]) -> str:
    """Return the outermost folder of a path that has an `__init__.py`, or else the path itself."""
    end = path.find("/")
    while end != -1 and f"{path[:end]}/__init__.py" not in files and f"{path[:end]}/__init__.pyi" not in files:
        end = path.find("/", end + 1)
    return path if end == -1 else path[:end]
