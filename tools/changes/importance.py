"""Tell what sort of change something is, so that the budget goes to what a reviewer must see.

Invariant: the sort only orders and values what is shown. It never hides a change from a search.
"""

import re
from collections.abc import Sequence
from enum import IntEnum

from ...indexer.text.roles import is_template, role_of
from .model import Change
from .words import STYLE_SHEETS, is_migration

_SETTINGS = re.compile(
    r"\.(json|ya?ml|toml|ini|cfg|conf|properties|xml|gradle|kts|csproj|tf|mod)$"
    r"|(^|/)(\.env[^/]*|Dockerfile[^/]*|Gemfile|requirements[^/]*\.txt)$|(settings|config)[^/]*(/[^/]*)?$"
)
_TRANSLATIONS = re.compile(r"(^|/)(locales?|lang|i18n|l10n|translations?|values-[\w-]+)/")
_CLASS_NAMES = re.compile(r"""(?<![:\w])(class|className|style)=("[^"]*"|'[^']*')""")

_VERSION_OF_ITSELF = re.compile(r"(?i)\W*((\w+ )*_*((app|package|project|product|file|assembly)_?)?version|v?\d)")
_OPENS_DEPENDENCIES = re.compile(r"^\s*\[.*(dependencies|versions|libraries|plugins)|<(dependency|plugin)>")
_OPENS_SECTION = re.compile(r"^\s*\[|</?(dependency|plugin)>")
_MANIFEST = re.compile(r"\.(toml|xml|gradle|kts|csproj|props|properties|ya?ml)$")


class Sort(IntEnum):
    """The sorts of change, the most important first."""

    MIGRATION = 0
    LOGIC = 1
    SETTINGS = 2  # and versions of dependencies
    OTHER = 3
    STYLING = 4  # class names, style sheets and layout


def sort_of(change: Change) -> Sort:
    path = change.symbol.path
    if is_migration(path) and role_of(path) == "source":
        return Sort.MIGRATION
    if path.endswith(STYLE_SHEETS) or _alters_only_styling(change):
        return Sort.STYLING
    if _TRANSLATIONS.search(path):
        return Sort.OTHER
    if change.symbol.kind != "file":
        return Sort.LOGIC
    return Sort.SETTINGS if _SETTINGS.search(path) else Sort.OTHER


def _alters_only_styling(change: Change) -> bool:
    """Tells whether the edited lines differ only in the classes of elements, or in a template's white space."""
    removed, added = ("\n".join(line.text for line in change.lines if line.sign == sign) for sign in "-+")
    if not is_template(change.symbol.path) and not _CLASS_NAMES.search(added + removed):
        return False
    return "".join(_CLASS_NAMES.sub("", removed).split()) == "".join(_CLASS_NAMES.sub("", added).split())


def is_version_of_dependency(path: str, lines: Sequence[str], number: int) -> bool:
    """Tells whether the version on a line of a manifest is that of something which the project uses."""
    if not _MANIFEST.search(path):
        return False
    if not _VERSION_OF_ITSELF.match(lines[number - 1]):
        return True
    opening = next((line for line in reversed(lines[:number]) if _OPENS_SECTION.search(line)), "")
    return _OPENS_DEPENDENCIES.search(opening) is not None
