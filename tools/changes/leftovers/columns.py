"""Find the columns that a migration takes away, and the fields that a schema file loses.

Invariant: both are read from the text of changed lines, since these files have no definitions for their members.
"""

import posixpath
import re
from collections.abc import Iterator

from ..model import ChangedFile
from ..words import changed_code

_DROPPED_COLUMN = re.compile(
    r"""
    (?i: (?:drop|rename) \s+ column \s+ (?:if \s+ exists \s+)? ) ["`\[]? (\w+)     # SQL
    | -> (?:drop|rename)Column \W+ (\w+)                                           # Laravel
    | (?:Drop|Rename)Column \( \s* name: \W+ (\w+)                                 # Entity Framework
    | (?:drop|remove|rename) (?:_c|C)olumn \W+ \w+ ["']? , \s* [:"'] (\w+)         # with the table first, as in Rails
    | (?:drop|rename)Column \( ["'] (\w+) ["'] \)                                  # Knex
    | (?:Remove|Rename)Field \( \s* model_name=\S+ \s* (?:old_)?name=["'] (\w+)    # Django
    """,
    re.VERBOSE,
)
_SQL_TYPE = r"""(?: (?:tiny|small|medium|big|long)? (?:int\d?|integer|serial|text|blob) | n?(?:var)?char(?:acter)?
    | bool(?:ean)? | date(?:time)? | time(?:stamp)?(?:tz)? | numeric | decimal | real | float | double | uuid | jsonb?
    | bytea | enum )"""
# By a file's extension, the line that declares a field. The group is the field's name.
_DECLARED_FIELD = {
    ".sql": re.compile(rf"""^[ \t]+ ["`\[]? (\w+) ["`\]]? [ \t]+ {_SQL_TYPE} \b""", re.I | re.M | re.X),
    ".prisma": re.compile(r"^[ \t]+(\w+)(?:[ \t]+[A-Z]|[ \t]*$)", re.M),
    ".proto": re.compile(r"\b(\w+) ?= ?\d+ ?[;\[]"),
}


def dropped_columns(migration: ChangedFile) -> Iterator[str]:
    """Yields the columns that a migration drops or renames, but not those that only its way back does."""
    if re.search(r"(?<![a-z])down(?![a-z])", migration.path):
        return
    added_text = "\n".join(line.text for line in migration.lines("+"))
    forward, *_ = re.split(r"(?i)\b(?:down|downgrade|rollback)\b", added_text)
    for found in _DROPPED_COLUMN.finditer(forward):
        yield next(group for group in found.groups() if group)


def fields_on_removed_lines(file: ChangedFile) -> list[str]:
    """Returns the columns, fields and enum values that the removed lines of a schema file declared."""
    _, extension = posixpath.splitext(file.path)
    pattern = _DECLARED_FIELD.get(extension)
    return pattern.findall(changed_code(file, "-")) if pattern else []
