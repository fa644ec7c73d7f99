"""Pick from changed lines the identifiers and phrases that are worth seeking in other files.

Invariant: the results are sorted and bounded, so the searches that follow are repeatable and quick.
"""

import re
from collections.abc import Iterable, Sequence

from ..impact.code_files import is_code_file
from ..request import Request
from .model import ChangedFile

STYLE_SHEETS = (".css", ".scss", ".sass", ".less")
IDENTIFIER = re.compile(r"[A-Za-z_]\w{3,}")
_WORD_BOUNDARY_IN_NAME = re.compile(r"[a-z0-9][A-Z]|[A-Za-z]_[A-Za-z]")
_STRING = re.compile(r"""(["'`])(.{0,300}?)\1""")
# A placeholder in a string with the word that it is part of, or an escape.
_PLACEHOLDER = re.compile(r"\w*[$#]?\{[^}]*\}\w*|%\w+|\\.")
_MIGRATION = re.compile(r"(^|/)(migrations?|migrate|knex_migrations|alembic/versions|db/changelog)/", re.I)
_MOST_WORDS, _MOST_MESSAGES = 60, 20
_SHORTEST_MESSAGE = 10  # characters


def changed_words(files: Sequence[ChangedFile]) -> list[str]:
    """Returns the compound identifiers on changed lines of code, starting with those that came or went."""
    removed, added = _compound_names(files, "-"), _compound_names(files, "+")
    words = longest_first(removed ^ added) + longest_first(removed & added)
    return words[:_MOST_WORDS]


def changed_messages(request: Request, files: Sequence[ChangedFile]) -> list[str]:
    """Returns the phrases in strings on changed lines of code, which a test may expect."""
    texts = [changed_code(file, sign) for file in files if is_code_file(request, file.path) for sign in ("-", "+")]
    strings = [content for text in texts for _, content in _STRING.findall(text)]
    parts = {part.strip(" ,.:") for string in strings for part in _PLACEHOLDER.split(string)}
    phrases = [part for part in parts if len(part) >= _SHORTEST_MESSAGE and " " in part]
    return longest_first(phrases)[:_MOST_MESSAGES]


def changed_code(file: ChangedFile, sign: str) -> str:
    """Returns the added ("+") or removed ("-") lines of a file as one text, without comments."""
    return "\n".join(line.text for line in file.lines(sign) if not is_comment(line.text))


def is_comment(line: str) -> bool:
    """Guesses from one line whether it is a comment, well enough for choosing what to show and search for."""
    return line.lstrip().startswith(("# ", "//", "* ", "/*", "*/")) or line.strip() in ("#", "*")


def is_migration(path: str) -> bool:
    """Tells whether a file is one step in the history of a database's schema."""
    return _MIGRATION.search(path) is not None


def is_old_copy(path: str) -> bool:
    """Tells whether a file is a patch or a backup, which is meant to hold the old text."""
    return path.endswith((".patch", ".diff", ".orig", ".rej", ".bak", "~"))


def is_compound(name: str) -> bool:
    """Tells whether a name joins several words, as `maxSize` and `max_size` do, and so is unlikely to be prose."""
    return bool(_WORD_BOUNDARY_IN_NAME.search(name))


def longest_first(texts: Iterable[str]) -> list[str]:
    return sorted(texts, key=lambda text: (-len(text), text))


def _compound_names(files: Sequence[ChangedFile], sign: str) -> set[str]:
    return {name for file in files for name in IDENTIFIER.findall(changed_code(file, sign)) if is_compound(name)}
