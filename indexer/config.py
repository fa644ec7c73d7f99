"""The project's settings, from `daypack.toml` or `[tool.daypack]` in `pyproject.toml`."""

import posixpath
import re
from pathlib import Path
from typing import Any, NamedTuple, cast

from . import languages
from .errors import DaypackError
from .text.decode import decode
from .text.read import Skipped, read_bytes

MIN_BUDGET, MAX_BUDGET = 100, 10_000
# A pyproject.toml that says nothing to daypack is not parsed, so its faults stop nothing.
_OUR_TABLE = re.compile(r"""^[ \t[]*+(tool[ .]++)?["']?daypack["']? *+[].=]""", re.M)


class Config(NamedTuple):
    """The settings of one project. Each field but the last is a key of the settings file."""

    include: tuple[str, ...] = ()  # patterns of ignored files to index all the same
    exclude: tuple[str, ...] = ()
    languages: tuple[tuple[str, str], ...] = ()  # (lower-case extension with its dot, language), longest first
    budget: int = 3000
    ledger: tuple[str, ...] = ()  # patterns of further plan files
    dependencies: bool = True  # whether `dep:` targets may read installed packages
    sets_budget: bool = False  # the file has the key `budget`

    def language_for(self, path: str) -> str | None:
        """Return the language that the user has set for a file: "" for plain text, and None if none is set."""
        for extension, language in self.languages:
            if path.lower().endswith(extension):
                return language
        return None


_KEYS = ("include", "exclude", "languages", "budget", "ledger", "dependencies")


def load_config(root: Path) -> Config:
    """Return the root's settings, or the defaults if it has none. Raise `DaypackError` if they are not valid."""
    for name in "daypack.toml", "pyproject.toml":
        try:
            text = decode(read_bytes(root, name)) or ""
        except FileNotFoundError:
            continue
        except Skipped as reason:
            if name == "daypack.toml":  # to go on would index what it excludes
                raise DaypackError(f"{name} is not read: {reason}. Make it a plain file, or remove it.") from None
            continue
        if name == "daypack.toml" or _OUR_TABLE.search(text):
            table = _parse_toml(name, text)
            tool = table.get("tool")
            if isinstance(tool, dict) and "daypack" in tool:
                return _config_from(name, cast("dict[str, object]", tool)["daypack"])
            return _config_from(name, table if name == "daypack.toml" else {})
    return Config()


def _parse_toml(file: str, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise DaypackError(f"{file} is not valid TOML: {error}. Correct it.") from None


def _config_from(file: str, table: object) -> Config:
    if not isinstance(table, dict):
        raise DaypackError(f"{file}: daypack's settings must be a table. Write them under [tool.daypack].")
    settings = cast("dict[str, Any]", table)
    if settings.pop("v", 1) != 1:
        raise DaypackError(f"{file}: these settings are for a later release. Upgrade daypack, or set v = 1.")
    for key in settings:
        if key not in _KEYS:
            raise DaypackError(f"{file}: unknown key {key[:40]!r}. {_suggest_nearest(key[:40], _KEYS)}")
    budget = settings.get("budget", Config().budget)
    if type(budget) is not int or not MIN_BUDGET <= budget <= MAX_BUDGET:
        raise DaypackError(
            f"{file}: budget is {repr(budget)[:40]}. Give a whole number from {MIN_BUDGET} to {MAX_BUDGET}."
        )
    dependencies = settings.get("dependencies", True)
    if not isinstance(dependencies, bool):
        raise DaypackError(f"{file}: dependencies is {repr(dependencies)[:40]}. Give true or false.")
    return Config(
        dependencies=dependencies,
        include=_patterns(file, "include", settings.get("include", [])),
        exclude=_patterns(file, "exclude", settings.get("exclude", [])),
        ledger=_patterns(file, "ledger", settings.get("ledger", [])),
        languages=_languages(file, settings.get("languages", {})),
        budget=budget,
        sets_budget="budget" in settings,
    )


def _patterns(file: str, key: str, value: Any) -> tuple[str, ...]:
    """Check a setting that holds one path pattern or a list of them, and return them with forward slashes."""
    items = cast("list[Any]", value) if isinstance(value, list) else [value]
    if not all(isinstance(item, str) and item.strip("/.! ") for item in items):
        raise DaypackError(f'{file}: {key} must be a list of path patterns, such as ["build/**"].')
    patterns = tuple(item.replace("\\", "/").removeprefix("./") for item in items)
    for pattern in patterns:
        first_part, _, _ = posixpath.normpath(pattern.lstrip("/")).partition("/")
        if first_part == ".." or "\0" in pattern:
            raise DaypackError(f"{file}: {key} has {pattern!r}, which is not inside the root. Remove it.")
    return patterns


def _languages(file: str, value: Any) -> tuple[tuple[str, str], ...]:
    """Check the setting `languages`, and return it in the form of `Config.languages`."""
    if not isinstance(value, dict):
        raise DaypackError(f'{file}: languages must be a table, such as {{ ".pyx" = "python" }}.')
    known = (*languages.NAMES, "text")
    pairs: list[tuple[str, str]] = []
    for extension, language in cast("dict[str, Any]", value).items():
        name = str(language).lower()
        if name not in known:
            raise DaypackError(
                f"{file}: unknown language {language!r} for {extension!r}. {_suggest_nearest(name, known)}"
            )
        pairs.append(("." + extension.lstrip("*.").lower(), "" if name == "text" else name))
    return tuple(sorted(pairs, key=_extension_length, reverse=True))


def _extension_length(pair: tuple[str, str]) -> int:
    extension, _ = pair
    return len(extension)


def _suggest_nearest(word: str, choices: tuple[str, ...]) -> str:
    import difflib

    [nearest] = difflib.get_close_matches(word, choices, n=1, cutoff=0)
    return f"The nearest is {nearest!r}."
