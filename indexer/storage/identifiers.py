"""Find the files in which some identifier holds a run of letters, so that a text search need not read them all.

Invariant: the files that are returned include every file whose indexed text has that run.
"""

import itertools
import json
from collections.abc import Iterator

from .store import Store
from .table import FileTable

EDGE = "\n"  # at the start or end of a fragment, it stands for the start or end of an identifier
_MOST_WORDS = 2000  # a fragment of more words than this tells too little to be worth their look-ups
_MOST_CHANGED = 300  # files, after which the words are loaded again
_LONGEST_WORD = 32768  # bytes; FTS5 cuts a longer one, so that it could hold anything


class Identifiers:
    """Every identifier of the index in lower case, as one text that can be searched in a few milliseconds."""

    def __init__(self, store: Store, table: FileTable) -> None:
        self._store = store
        self._table = table
        [(joined,)] = store.run("SELECT CAST(group_concat(term, char(10)) AS BLOB) FROM identifiers")
        self._words: bytes = b"\n%b\n" % (joined or b"")
        self._cut_words = [word for word in self._words.split(b"\n") if len(word) >= _LONGEST_WORD]

    def is_worn(self, table: FileTable) -> bool:
        """Tell whether so many files have changed that the words should be loaded again."""
        return len(table.changed_since(self._table)) > _MOST_CHANGED

    def changed_files(self, table: FileTable) -> set[str]:
        """Return the files that have changed since the words were loaded, and so may have others."""
        return {path for path in table.changed_since(self._table) if path in table.readable}

    def files_with(self, fragment: str) -> set[int] | None:
        """Return the ids of the known files that have a lower-case ASCII fragment, or None if it is too common."""
        words = list(itertools.islice(self._words_with(fragment.encode()), _MOST_WORDS + 1))
        if len(words) > _MOST_WORDS:
            return None
        query = "SELECT group_concat(doc) FROM identifier_files WHERE term = CAST(? AS TEXT)"
        joined = [files for word in (*words, *self._cut_words) for (files,) in self._store.run(query, word) if files]
        return set(json.loads(f"[{','.join(joined)}]"))  # much faster than fetching a row for each

    def _words_with(self, fragment: bytes) -> Iterator[bytes]:
        end = 0
        while (at := self._words.find(fragment, end)) != -1:
            start = self._words.rfind(b"\n", 0, at + 1) + 1
            end = self._words.index(b"\n", at + 1)
            yield self._words[start:end]
