"""The crates that a `Cargo.lock` lists, in `vendor` or in Cargo's registry."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..languages.shared.base import words
from .package import Ecosystem, Package, names_in, real_folder_in

# Cargo writes every entry in this form. One without a source is the project's own.
_LOCKED = re.compile(r'^name = "([\w-]+)"\nversion = "([\w.+-]+)"\nsource = "', re.M)
_LIBRARY_SECTION = re.compile(r"^\[lib\]\n(?:[^\[\n].*\n?)*", re.M)
_SETTING = re.compile(r'^(\w+) = "(.*)"', re.M)


class Rust(Ecosystem):
    name = "rust"
    languages = ("rust",)
    manifests = ("Cargo.toml",)
    frame = re.compile(r".*/registry/src/[^/]+/(?P<package>[\w-]+?)-\d+\.\d+\.[^/]+/(?P<path>.+)")
    built_in_methods = words("""unwrap expect unwrap_or unwrap_or_else unwrap_or_default unwrap_err ok err ok_or
        ok_or_else is_ok is_err is_some is_none is_some_and map map_err map_or map_or_else and_then or_else context
        with_context clone cloned copied into try_into as_ref as_mut as_deref to_owned to_string to_vec iter iter_mut
        into_iter filter filter_map flat_map flatten for_each collect enumerate chain zip rev any all fold len is_empty
        trim starts_with ends_with to_lowercase to_string_lossy to_str to_path_buf join push exists is_file display""")

    def normal_name(self, name: str) -> str:
        return name.replace("_", "-")

    def find_packages(self) -> Iterator[Package]:
        home = Path(os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo"))
        registries = [home / "registry" / "src" / name for name in names_in(home / "registry" / "src")]
        for folder in self.folders:
            for name, version in _locked_crates(self.read(folder / "Cargo.lock")):
                cached = (real_folder_in(registry.parent, registry / f"{name}-{version}") for registry in registries)
                if found := self._vendored(folder, name, version) or next(filter(None, cached), None):
                    yield self._described(name, version, found)

    def _vendored(self, folder: Path, name: str, version: str) -> Path | None:
        for each in f"{name}-{version}", name:
            place = real_folder_in(self.root, folder / "vendor" / each)
            if place and "vendor" in place.relative_to(self.root).parts:
                return place
        return None

    def _described(self, name: str, version: str, folder: Path) -> Package:
        """Return the package with the name and the root file of its library: `md-5` is used as `md5`."""
        section = _LIBRARY_SECTION.search(self.read(folder / "Cargo.toml", folder))
        library = dict(_SETTING.findall(section[0] if section else ""))
        module = library.get("name", name).replace("-", "_")
        entry = library.get("path", "src/lib.rs")
        return Package(self.name, name, version, folder, modules=(module,), entries=(("", entry),))


def _locked_crates(lock: str) -> list[tuple[str, str]]:
    """Return each crate's name and version. Of several versions, those that the project itself asks for come first."""
    own_entries = "".join(entry for entry in lock.split("[[package]]") if "\nsource = " not in entry)
    newest_first = reversed(_LOCKED.findall(lock))
    return sorted(newest_first, key=lambda crate: f'"{crate[0]} {crate[1]}"' not in own_entries)
