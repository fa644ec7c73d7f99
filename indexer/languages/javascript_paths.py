"""Find the file that a JavaScript or TypeScript import means, through `tsconfig.json` and workspace packages.

Invariant: only the project's own files are consulted, never `node_modules` or a build's output.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..text.jsonc import parse_jsonc
from .shared.base import LIBRARY
from .shared.project import Project, closest, folder_of, join, remembered, strings, table

CONFIGS = ("tsconfig.json", "jsconfig.json")
_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue", ".svelte")
_BUILD_FOLDER = re.compile(r"^(\./)?(dist|lib|build|out|distribution)(/(cjs|esm|es|types|src))?/")
_BUNDLER_ALIASES = ("@/", "~", "$", "/")  # no package's name starts like this


def read_manifests(project: Project) -> None:
    """Read every `package.json` and configuration, so that the broken ones are listed as problems."""
    _packages(project)
    for name in CONFIGS:
        for path in project.named(name):
            _aliases(project, path)


@remembered
def resolve_path(project: Project, base: str) -> str | None:
    """Return the file that a path means. The path may lack an extension, have the compiled one, or name a folder."""
    stem = re.sub(r"\.[mc]?jsx?$", "", base)
    files = [stem + extension for extension in _EXTENSIONS]
    index_files = [join(base, "index" + extension) for extension in _EXTENSIONS]
    if found := project.first(base, *files, *index_files):
        return found
    manifest = project.first(join(base, "package.json"))
    return _entry_point(project, manifest, ".") if manifest else None


@remembered
def resolve_name(project: Project, config: str, module: str) -> str | None:
    """Return the file that a non-relative import means, LIBRARY for a dependency, or None if it cannot be told."""
    alias_targets = _targets(_aliases(project, config), module) if config else []
    if found := _first_file(project, (join(target) for target in alias_targets)):
        return found
    name_length = 2 if module.startswith("@") else 1
    package = "/".join(module.split("/")[:name_length])
    if manifests := _packages(project).get(package):
        return _entry_point(project, closest(config, manifests), "." + module.removeprefix(package))
    # Without a configuration, any name at the root leads to the root's manifest.
    if module.startswith("#") and (manifest := project.nearest(config or "package.json", "package.json")):
        targets = _targets(table(project.manifest(manifest, parse_jsonc), "imports"), module)
        return _first_file(project, (join(folder_of(manifest), target) for target in targets))
    may_be_alias = module.startswith(_BUNDLER_ALIASES) or config in project.problems
    return None if may_be_alias else LIBRARY


def _first_file(project: Project, bases: Iterable[str]) -> str | None:
    for base in bases:
        if found := resolve_path(project, base):
            return found
    return None


@remembered
def _aliases(project: Project, config: str) -> dict[str, list[str]]:
    """Return a configuration's `paths`, with targets relative to the root. Its `baseUrl` becomes the pattern `*`."""
    base_url: str | None = None
    paths: dict[str, Any] | None = None
    paths_folder = ""
    for folder, options in _compiler_options(project, config):
        if base_url is None and "baseUrl" in options:
            base_url = join(folder, str(options["baseUrl"]))
        if paths is None and "paths" in options:
            paths, paths_folder = table(options, "paths"), folder
    aliases = {} if base_url is None else {"*": [join(base_url, "*")]}
    start = paths_folder if base_url is None else base_url
    for pattern, targets in (paths or {}).items():
        aliases[pattern] = [join(start, target) for target in strings(targets)]
    return aliases


def _compiler_options(project: Project, config: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the folder and options of a configuration and of those it extends or refers to, in order of priority."""
    queue = [config]
    for path in queue:
        settings, folder = project.manifest(path, parse_jsonc), folder_of(path)
        yield folder, table(settings, "compilerOptions")
        for written in [*reversed(strings(settings.get("extends"))), *strings(settings.get("references"))]:
            other = project.first(join(folder, written), join(folder, written + ".json"))
            if other and other not in queue:
                queue.append(other)


def _targets(patterns: dict[str, Any], module: str) -> list[str]:
    """Return the targets of the patterns that match a module: exact patterns first, then the longest.

    These are Node's and TypeScript's patterns, not globs: one `*` stands for any text, which the target repeats.
    """
    targets: list[str] = []
    for pattern in sorted(patterns, key=lambda pattern: ("*" in pattern, -len(pattern))):
        prefix, star, suffix = pattern.partition("*")
        if module == pattern or (star and module.startswith(prefix) and module.endswith(suffix)):
            matched = module[len(prefix) : len(module) - len(suffix)]
            targets += [target.replace("*", matched) for target in strings(patterns[pattern])]
    return targets


@remembered
def _packages(project: Project) -> dict[str, list[str]]:
    """Return the manifests of the project's packages, by package name."""
    manifests: dict[str, list[str]] = {}
    for path in project.named("package.json"):
        name = str(project.manifest(path, parse_jsonc).get("name"))
        manifests.setdefault(name, []).append(path)
    return manifests


def _entry_point(project: Project, manifest: str, subpath: str) -> str | None:
    """Return the source file behind a package's subpath, such as `.` or `./utils`.

    A manifest names built files, so the same paths under `src` and `source` are tried first.
    """
    settings = project.manifest(manifest, parse_jsonc)
    exports = settings.get("exports")
    targets = _targets(table(exports), subpath)
    if subpath == ".":
        targets = targets or strings(exports)
        targets += strings([settings.get(key) for key in ("source", "module", "main")])
    else:
        targets.append(subpath)
    sources = [_unbuilt(target, folder) for target in targets for folder in ("src", "source")]
    candidates = [*sources, *targets, join("src", subpath), join(subpath, "index")]
    bases = [join(folder_of(manifest), candidate) for candidate in candidates]
    # A package's own folder is left out, since resolving it would lead back here.
    return _first_file(project, (base for base in bases if join(base, "package.json") not in project.paths))


def _unbuilt(target: str, source_folder: str) -> str:
    """Return the likely source of a built file: `src/a` for `dist/types/a.d.ts`."""
    return re.sub(r"\.d\.[mc]?ts$", "", _BUILD_FOLDER.sub(f"{source_folder}/", target))
