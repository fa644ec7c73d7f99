"""The packages that Composer has installed in `vendor`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .package import Ecosystem, Package, is_plain_path, real_folder_in


class Composer(Ecosystem):
    name = "composer"
    languages = ("php",)
    manifests = ("composer.json",)
    frame = re.compile(r".*/vendor/(?P<package>[^/]+/[^/]+)/(?P<path>.+)")

    def find_packages(self) -> Iterator[Package]:
        for vendor in (folder / "vendor" for folder in self.folders):
            for name, version, namespaces in _listed(self.read(vendor / "composer" / "installed.json")):
                folder = real_folder_in(self.root, vendor / name) if is_plain_path(name) else None
                if folder and "vendor" in folder.relative_to(self.root).parts:
                    yield Package(self.name, name, version, folder, modules=namespaces)


def _listed(text: str) -> list[tuple[str, str, tuple[str, ...]]]:
    """Return each package's name, version and namespaces, or nothing if the list is not as Composer writes it."""

    def namespaces(entry: dict[str, Any]) -> tuple[str, ...]:
        return tuple(prefix.strip("\\").replace("\\", ".") for prefix in entry.get("autoload", {}).get("psr-4", {}))

    try:
        return [(str(each["name"]), str(each["version"]), namespaces(each)) for each in json.loads(text)["packages"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []
