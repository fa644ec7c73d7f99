"""The Go modules that a `go.mod` requires, in `vendor` or in the module cache."""

import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path

from ..languages.shared.base import words
from .package import Ecosystem, Package, is_plain_path, real_folder_in

_MODULE = r'"?([^\s"]+)"?'
_REQUIRE = re.compile(rf"^(?:require)?[ \t]+{_MODULE}[ \t]+(v\S+)[ \t]*(?://.*)?$", re.M)
_REPLACE = re.compile(rf"^(?:replace)?[ \t]+{_MODULE}(?:[ \t]+(v\S+))?[ \t]+=>[ \t]+{_MODULE}(?:[ \t]+(v\S+))?", re.M)
_NOT_REQUIRED = re.compile(r"^(exclude|retract) *\(.*?^\)", re.M | re.S)
_SYSTEMS = words(
    "aix android darwin dragonfly freebsd hurd illumos ios js linux netbsd openbsd plan9 solaris windows zos"
)
_PROCESSORS = words("""386 amd64 arm arm64 loong64 mips mips64 mips64le mips64x mipsle mipsx ppc ppc64 ppc64le ppc64x
    riscv64 s390x sparc64""")


class Go(Ecosystem):
    name = "go"
    languages = ("go",)
    manifests = ("go.mod",)
    frame = re.compile(r"(?:.*/pkg/mod/)?(?P<package>[^@]+)@v[^/]+/(?P<path>.+)")

    def normal_name(self, name: str) -> str:
        return re.sub("[A-Z]", lambda capital: "!" + capital[0].lower(), name)  # as the module cache spells it

    def find_packages(self) -> Iterator[Package]:
        cache = _module_cache()
        for folder in self.folders:
            text = self.read(folder / "go.mod")
            replacements = {(old, version): new for old, version, *new in _REPLACE.findall(text)}
            for module, required in _REQUIRE.findall(_NOT_REQUIRED.sub("", text)):
                source, version = (
                    replacements.get((module, required)) or replacements.get((module, "")) or (module, required)
                )
                # A replacement with no version is a folder: the project's own code, or one that is not to be read.
                cached = self.normal_name(f"{source}@{version}")
                if version and is_plain_path(module) and is_plain_path(cached):
                    found = real_folder_in(self.root, folder / "vendor" / module) or real_folder_in(
                        cache, cache / cached
                    )
                    if found and (found.is_relative_to(cache) or "vendor" in found.relative_to(self.root).parts):
                        yield Package(self.name, module, version, found)


def is_for_another_system(path: str) -> bool:
    """Tell whether the name of a Go file, such as `stat_zos.go`, keeps it out of a build on this system."""
    named = set(path.rpartition("/")[2].removesuffix(".go").split("_")[1:]) & (_SYSTEMS | _PROCESSORS)
    machine = platform.machine().lower()
    this_system = {platform.system().lower(), {"x86_64": "amd64", "aarch64": "arm64"}.get(machine, machine)}
    return path.endswith(".go") and not named <= this_system


def _module_cache() -> Path:
    go_path = os.environ.get("GOPATH", "").partition(os.pathsep)[0] or os.path.expanduser("~/go")
    return Path(os.path.realpath(os.environ.get("GOMODCACHE") or os.path.join(go_path, "pkg", "mod")))
