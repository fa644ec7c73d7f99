"""The crates that a `Cargo.lock` lists, in `vendor` or in Cargo's registry."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from .package import Ecosystem, Package, names_in, real_folder_in

# Cargo writes every entry in this form. One without a source is the project's own.
_LOCKED = re.compile(r'^name = "([\w-]+)"\nversion = "([\w.+-]+)"\nsource = "', re.M)


class Rust(Ecosystem):
    name = "rust"
    languages = ("rust",)
    manifests = ("Cargo.toml",)
    frame = re.compile(r".*/registry/src/[^/]+/(?P<package>[\w-]+?)-\d+\.\d+\.[^/]+/(?P<path>.+)")

    def normal_name(self, name: str) -> str:
        return name.replace("_", "-")

    def find_packages(self) -> Iterator[Package]:
        registries = Path(os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo"), "registry", "src")
        for folder in self.folders:
            # The newest version of a crate comes last in the file, and is most often the one that the project uses.
            for name, version in reversed(_LOCKED.findall(self.read(folder / "Cargo.lock"))):
                vendored = (real_folder_in(self.root, folder / "vendor" / each) for each in (f"{name}-{version}", name))
                places: list[Path | None] = [
                    place for place in vendored if place and "vendor" in place.relative_to(self.root).parts
                ]
                places += (
                    real_folder_in(registries, registries / each / f"{name}-{version}") for each in names_in(registries)
                )
                if found := next(filter(None, places), None):
                    yield Package(
                        self.name,
                        name,
                        version,
                        found,
                        modules=(name.replace("-", "_"),),
                        entries=(("", "src/lib.rs"),),
                    )
