"""Find the file that an import means through the aliases of a bundler, a framework or an import map.

Invariant: a configuration is read as text and never run. An alias counts only if it leads to a file of the project.
"""

import re
from collections.abc import Iterator

from ..text.jsonc import parse_jsonc
from .javascript_paths import resolve_path
from .shared.base import Language
from .shared.project import Project, folder_of, join, name_of, remembered, table, upwards
from .shared.tokens import Group, Tokens, cut, is_group, is_string, split, tokenize

_CONFIG = re.compile(
    r"(vite|vitest|webpack|rspack|rsbuild|rollup|vue|nuxt|svelte|astro|next|craco|babel|electron\.vite)"
    r"\.(config|conf|base|common|mix)[\w.]*\.[mc]?[jt]s|\.babelrc|deno\.jsonc?|import_map\.json"
)
_ALIAS_SETTING = re.compile(r"""\balias["']?\s*[:=]\s*(?=[{\[])""")
_LONGEST_SETTING = 10_000
# A framework has these aliases without declaring them. They are listed by the first word of its configuration's name.
_BUILT_IN = {
    "svelte": [("$lib", "src/lib")],
    "nuxt": [("~", "app"), ("@", "app"), ("~", "."), ("@", "."), ("~~", "."), ("@@", ".")],
    "vue": [("@", "src")],
}
_NOTATION = Language()


@remembered
def resolve_alias(project: Project, folder: str, module: str) -> str | None:
    """Return the file that an import in a folder means by the nearest configuration that has a fitting alias."""
    configs = _configs(project)
    for around in upwards(folder + "/"):
        for config in configs.get(around, ()):
            for alias, target in _aliases(project, config):
                if module == alias or module.startswith(alias + "/"):
                    rest = module.removeprefix(alias).lstrip("/")
                    if found := resolve_path(project, join(around, target, rest)):
                        return found
    return None


@remembered
def _configs(project: Project) -> dict[str, list[str]]:
    """Return the configurations that may declare aliases, by their folders."""
    found: dict[str, list[str]] = {}
    for path in sorted(path for path in project.paths if _CONFIG.fullmatch(name_of(path))):
        found.setdefault(folder_of(path), []).append(path)
    return found


@remembered
def _aliases(project: Project, config: str) -> list[tuple[str, str]]:
    """Return the aliases of a configuration, each with a path that starts at its folder. The longest come first."""
    if config.endswith((".json", ".jsonc")):
        imports = table(project.manifest(config, parse_jsonc), "imports")
        declared = [(alias, str(target)) for alias, target in imports.items()]
    else:
        text = project.snapshot.text(config)
        settings = [text[found.end() : found.end() + _LONGEST_SETTING] for found in _ALIAS_SETTING.finditer(text)]
        declared = [entry for setting in settings for entry in _entries(tokenize(setting, _NOTATION))]
    tool, _, _ = name_of(config).partition(".")
    aliases = [(alias.rstrip("/$"), target) for alias, target in declared] + _BUILT_IN.get(tool, [])
    return sorted(aliases, key=lambda entry: -len(entry[0]))


def _entries(setting: Tokens) -> Iterator[tuple[str, str]]:
    """Read `{ name: path }` or `[{ find: name, replacement: path }]`, which the tokens start with."""
    listing = setting[0]
    if is_group(listing, "{"):
        pairs = list(_properties(listing).items())
    else:
        rules = [_properties(item) for item in listing.items if is_group(item, "{")] if is_group(listing, "[") else []
        pairs = [(_path(rule.get("find", ())), rule.get("replacement", ())) for rule in rules]
    for alias, value in pairs:
        if alias and (path := _path(value)):
            yield alias, path


def _properties(literal: Group) -> dict[str, Tokens]:
    """Return the value of each key in an object literal."""
    pairs = [cut(part, ":") for part in split(literal.items, ",")]
    return {str(key[0]).strip("\"'"): value for key, value in pairs if len(key) == 1}


def _path(expression: Tokens) -> str:
    """Join the strings of an expression such as `path.resolve(__dirname, "src", "lib")` into a relative path."""
    parts: list[str] = []
    for token in expression:
        if isinstance(token, Group):
            parts.append(_path(token.items))
        elif is_string(token):
            parts.append(re.sub(r"^\$\{[^}]*\}", "", token[1:-1]).strip("/"))
    return "/".join(part for part in parts if part)
