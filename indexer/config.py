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
    include: tuple[str, ...] = ()  # patterns of ignored files to index all the same
    exclude: tuple[str, ...] = ()
    languages: tuple[tuple[str, str], ...] = ()  # (lower-case extension with its dot, language)
    budget: int = 3000
    ledger: tuple[str, ...] = ()  # patterns of further plan files

    def language_for(self, path: str) -> str | None:
        """The language that the user has set for this file, "" for plain text."""
        return next((language for extension, language in self.languages if path.lower().endswith(extension)), None)


def load_config(root: Path) -> Config:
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
            table = _parse(name, text)
            tool = table.get("tool")
            if isinstance(tool, dict) and "daypack" in tool:
                return _check(name, cast("dict[str, object]", tool)["daypack"])
            return _check(name, table if name == "daypack.toml" else {})
    return Config()


def _parse(file: str, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise DaypackError(f"{file} is not valid TOML: {error}. Correct it.") from None


def _check(file: str, table: object) -> Config:
    if not isinstance(table, dict):
        raise DaypackError(f"{file}: daypack's settings must be a table. Write them under [tool.daypack].")
    settings = cast("dict[str, Any]", table)
    if settings.pop("v", 1) != 1:
        raise DaypackError(f"{file}: these settings are for a later release. Upgrade daypack, or set v = 1.")
    for key in settings:
        if key not in Config._fields:
            raise DaypackError(f"{file}: unknown key {key[:40]!r}. {_nearest(key[:40], Config._fields)}")
    budget = settings.get("budget", Config().budget)
    if type(budget) is not int or not MIN_BUDGET <= budget <= MAX_BUDGET:
        raise DaypackError(
            f"{file}: budget is {repr(budget)[:40]}. Give a whole number from {MIN_BUDGET} to {MAX_BUDGET}."
        )
    include, exclude, ledger = (_patterns(file, key, settings.get(key, [])) for key in ("include", "exclude", "ledger"))
    return Config(include, exclude, _languages(file, settings.get("languages", {})), budget, ledger)


def _patterns(file: str, key: str, value: Any) -> tuple[str, ...]:
    items = cast("list[Any]", value) if isinstance(value, list) else [value]
    if not all(isinstance(item, str) and item.strip("/.! ") for item in items):
        raise DaypackError(f'{file}: {key} must be a list of path patterns, such as ["build/**"].')
    patterns = tuple(item.replace("\\", "/").removeprefix("./") for item in items)
    for pattern in patterns:
        if posixpath.normpath(pattern.lstrip("/")).split("/")[0] == ".." or "\0" in pattern:
            raise DaypackError(f"{file}: {key} has {pattern!r}, which is not inside the root. Remove it.")
    return patterns


def _languages(file: str, value: Any) -> tuple[tuple[str, str], ...]:
    if not isinstance(value, dict):
        raise DaypackError(f'{file}: languages must be a table, such as {{ ".pyx" = "python" }}.')
    known = (*languages.NAMES, "text")
    pairs: list[tuple[str, str]] = []
    for extension, language in cast("dict[str, Any]", value).items():
        name = str(language).lower()
        if name not in known:
            raise DaypackError(f"{file}: unknown language {language!r} for {extension!r}. {_nearest(name, known)}")
        pairs.append(("." + extension.lstrip("*.").lower(), "" if name == "text" else name))
    return tuple(sorted(pairs, key=lambda pair: -len(pair[0])))


def _nearest(word: str, choices: tuple[str, ...]) -> str:
    import difflib

    return f"The nearest is {difflib.get_close_matches(word, choices, 1, 0)[0]!r}."
