"""The table of files in memory, with the totals and look-ups that every question needs.

Invariant: a table is never altered. `updated` gives the same table as reading all rows would, but only looks at the
rows that changed, so that a save costs little in a large tree.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

KEPT_STEPS = 64  # how many writes back the changed paths are known, here and in the database


class StoredFile(NamedTuple):
    """One row of the table `files`, with the fields in the order of its columns."""

    path: str
    id: int
    stamp: int  # changes when the file is touched
    digest: int  # changes when its bytes do; 0 if its text is not available
    note: str  # why the file is skipped, wholly or in part
    language: str
    generated: bool
    masked: bool  # it may hold a secret
    symbols: int  # this and the next two are counts
    chunks: int  # including the one for the path
    words: int


class State(NamedTuple):
    """The one row of the table `state`."""

    revision: int  # a new random number after each write
    languages: str  # the user's language settings when the rows were written
    whole: bool  # a writer has been through the whole tree


_NO_STATE = State(revision=0, languages="", whole=False)


class _Step(NamedTuple):
    """The paths whose rows changed after a revision, up to the revision of the next step."""

    revision: int
    paths: Collection[str]


@dataclass(eq=False)
class FileTable:
    """All rows of `files` at one revision of the database."""

    state: State = _NO_STATE
    files: dict[str, StoredFile] = field(default_factory=dict[str, StoredFile])
    readable: dict[str, StoredFile] = field(default_factory=dict[str, StoredFile])  # those whose text is available
    by_id: dict[int, StoredFile] = field(default_factory=dict[int, StoredFile])  # the same files as `readable`
    notes: dict[str, str] = field(default_factory=dict[str, str])
    total_chunks: int = 0  # without those for paths
    total_words: int = 0
    content_hash: int = 0  # of all that an answer depends on, so it stays when a file is only touched
    # Results that follow from the readable paths alone. Tables share it until such a file comes or goes.
    path_memo: dict[object, Any] = field(default_factory=dict[object, Any])
    steps: tuple[_Step, ...] = ()

    @classmethod
    def of(cls, state: State, rows: Iterable[StoredFile]) -> "FileTable":
        table = cls(state)
        for row in rows:
            table._add(row)
        return table

    def updated(self, state: State, paths: Collection[str], rows: Iterable[StoredFile]) -> "FileTable":
        """Return a later table, given the paths whose rows changed and the rows that those paths have now."""
        table = replace(
            self,
            state=state,
            files=self.files.copy(),
            readable=self.readable.copy(),
            by_id=self.by_id.copy(),
            notes=self.notes.copy(),
            steps=(*self.steps[-KEPT_STEPS:], _Step(self.state.revision, paths)),
        )
        for path in paths:
            table._remove(path)
        for row in rows:
            table._add(row)
        if any((path in self.readable) != (path in table.readable) for path in paths):
            table.path_memo = {}
        return table

    def without(self, paths: Collection[str]) -> "FileTable":
        """Return this table with some files left out. It belongs to no revision of the database."""
        if not paths:
            return self
        return self.updated(self.state._replace(revision=hash((self.state.revision, frozenset(paths)))), paths, rows=())

    def changed_since(self, earlier: "FileTable") -> set[str]:
        """Return the paths whose rows differ from those of an earlier table, and perhaps some more."""
        if earlier.state.revision == self.state.revision:
            return set()
        changed: set[str] = set()
        for step in reversed(self.steps):
            changed.update(step.paths)
            if step.revision == earlier.state.revision:
                return changed
        return {path for path, _ in self.files.items() ^ earlier.files.items()}

    def _add(self, file: StoredFile) -> None:
        self.files[file.path] = file
        self.content_hash ^= _content_hash(file)
        if file.note:
            self.notes[file.path] = file.note
        if file.digest:
            self.readable[file.path] = self.by_id[file.id] = file
            self.total_chunks += file.chunks - 1
            self.total_words += file.words

    def _remove(self, path: str) -> None:
        file = self.files.pop(path, None)
        if file is None:
            return
        self.content_hash ^= _content_hash(file)
        self.notes.pop(path, None)
        if file.digest:
            del self.readable[path], self.by_id[file.id]
            self.total_chunks -= file.chunks - 1
            self.total_words -= file.words


def _content_hash(file: StoredFile) -> int:
    """Hash what an answer can depend on. Only its stamp tells whether a file without text has changed."""
    return hash((file.path, file.id, file.digest or file.stamp, file.language))
