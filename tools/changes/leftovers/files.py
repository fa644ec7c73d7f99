"""Spell the names by which code, templates and settings may refer to a file that is gone.

Invariant: no name is given that could as well mean a file which is still there.
"""

import posixpath
import re
from collections.abc import Iterator

from ....indexer.languages import is_code, language_of
from ....indexer.text.roles import is_template
from ...impact.spellings import has_several_words


def names_of_lost_file(path: str, listing: str) -> Iterator[str]:
    """Yields a file's name, and its short forms. `listing` has a line `/PATH` for each file that is still there."""
    folder, file_name = posixpath.split(path)
    for name in (file_name, path):
        if re.search("[./]", name) and f"{name}\n" not in listing:
            yield name
            break

    def is_free(stem: str) -> bool:
        return f"/{stem}." not in listing and f"/{stem}/" not in listing

    parent = posixpath.basename(folder)
    if is_template(path):
        stem, _, _ = file_name.partition(".")
        bare = stem.lstrip("_")  # Rails renders `_row.html.erb` as `row`
        if has_several_words(stem) and is_free(stem):
            yield stem
        if parent and is_free(f"{parent}/{stem}") and is_free(f"{parent}/{bare}"):
            yield from (f"{parent}/{bare}", f"{parent}.{bare}")
    elif parent and is_code(language_of(path, "")):
        stem, _ = posixpath.splitext(file_name)
        if is_free(f"{parent}/{stem}"):  # as in a mock's target, or the name of a class that settings load
            yield from (f"{parent}/{stem}", f"{parent}.{stem}")
