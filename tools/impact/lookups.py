"""Find the fields that Django's queries spell inside a longer word, as in `filter(loan__due_date__lt=today)`.

A search for the whole word misses these, although they fail once the field is renamed.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...indexer.facts import Snapshot, Symbol
from ...indexer.storage.prefilter import candidate_files
from ...indexer.storage.view import View


class Lookups(NamedTuple):
    """Where a name may be one step of a lookup."""

    paths: set[str]  # the files of Python that may hold one
    pattern: re.Pattern[str]  # it matches the name, alone or joined to other steps


def lookups_of(view: View, snapshot: Snapshot, name: str, definitions: Sequence[Symbol]) -> Lookups | None:
    """Returns where to seek a name's lookups, or None unless it is a field of Python in a project that uses Django."""
    is_field = any(each.name == name and each.kind == "field" and each.path.endswith(".py") for each in definitions)
    if not is_field or not name.isidentifier() or not snapshot.mentioning("django"):
        return None
    candidates = candidate_files(view, f"{name}__|__{name}", literal=False)
    paths = {path for path in (snapshot.paths if candidates is None else candidates) if path.endswith(".py")}
    return Lookups(paths, re.compile(rf"\b(?:[a-z]\w*__)?{name}(?:__[a-z]\w*)?\b"))
