"""Load files for the binder, and declare the questions that its layers ask of later layers.

Invariant: a file is loaded at most once, so scopes can be compared by identity.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ...facts import Snapshot
from ...languages.shared.project import Project
from ...languages.shared.scopes import Imported, Scope, ScopedFile, Variable
from ...languages.shared.tokens import Tokens
from ...parsing import syntax
from .meanings import TypeBindings, Value, Want
from .memo import Memo

if TYPE_CHECKING:
    from tree_sitter import Node

_CACHED_FILES = 16


class ParsedFile(NamedTuple):
    """This is a file's syntax tree, with the bytes that its offsets refer to."""

    source: bytes
    root: Node


class BinderBase(Memo, ABC):
    """This layer loads the files of one snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self.snapshot = snapshot
        self.project = Project(snapshot)
        self._files: dict[str, ScopedFile | None] = {}
        self._defining_paths: dict[str, frozenset[str]] = {}
        self.source = lru_cache(maxsize=_CACHED_FILES)(self._read_source)
        self.parsed = lru_cache(maxsize=_CACHED_FILES)(self._parse)

    def release(self) -> None:
        """End the binder's use. Breaking its reference cycles frees the memory without waiting for the collector."""
        for file in self._files.values():
            if file:
                file.release()
        vars(self).clear()

    def file(self, path: str) -> ScopedFile | None:
        """Return a file's tree of scopes, or None if the file is not code."""
        if path not in self._files:
            facts = self.snapshot.facts(path)
            self._files[path] = ScopedFile(path, facts) if facts.binding else None
        return self._files[path]

    def _read_source(self, file: ScopedFile) -> bytes:
        return self.snapshot.text(file.path).encode(errors="replace")

    def _parse(self, file: ScopedFile) -> ParsedFile:
        return ParsedFile(*syntax.parse(self.snapshot.text(file.path), file.rules))

    def paths_defining(self, name: str) -> frozenset[str]:
        """Return the paths of the files that have a symbol or an index key of this name."""
        if name not in self._defining_paths:
            self._defining_paths[name] = frozenset(self.snapshot.defining(name))
        return self._defining_paths[name]

    def files_defining(self, *names: str) -> Iterator[ScopedFile]:
        """Yield the files that have a symbol or an index key for each of these names, sorted by path.

        Besides the key of its namespace, a file has the key `T.` if it adds members to a type T from outside,
        `T:` if it adds bases to T, `T<` if it embeds T, and `m()` if an interface in it requires a method m.
        """
        if not all(map(self.paths_defining, names)):
            return
        smallest, *others = sorted(map(self.paths_defining, names), key=len)
        for path in sorted(smallest.intersection(*others)):
            if file := self.file(path):
                yield file

    def definitions_named(self, name: str, *keys: str) -> list[Scope]:
        """Return the project's definitions of a name, from the files that also have all these index keys."""
        return [scope for file in self.files_defining(*keys, name) for scope in file.by_name.get(name, ())]

    # Names, types and expressions depend on each other, so earlier layers need these answers from later ones.

    @abstractmethod
    def lookup(self, name: str, scope: Scope, offset: int, want: Want, skip: Imported | None = None) -> Value:
        """Return what a bare name means at an offset inside a scope, ignoring the import `skip`."""

    @abstractmethod
    def type_of(self, tokens: Tokens, scope: Scope, type_bindings: TypeBindings = ()) -> Value:
        """Return a value of the type that the tokens spell in a scope."""

    @abstractmethod
    def owner(self, scope: Scope) -> Value:
        """Return a value of the type that a member belongs to."""

    @abstractmethod
    def member(self, value: Value, name: str, want: Want) -> Value:
        """Return what `value.name` means."""

    @abstractmethod
    def contents(self, value: Value) -> Value:
        """Return what a variable, field or accessor holds. Any other value is returned as it is."""

    @abstractmethod
    def evaluate(self, tokens: Tokens, scope: Scope, offset: int, want: Want = "value") -> Value:
        """Return the value of the expression that the tokens spell at an offset inside a scope."""

    @abstractmethod
    def variable(self, file: ScopedFile, variable: Variable) -> Value:
        """Return the value that one declaration or assignment gives to a local variable."""

    @abstractmethod
    def parameter(self, function: Scope, name: str) -> Value:
        """Return the value of a function's parameter."""

    def evaluate_text(self, text: str, file: ScopedFile, offset: int, want: Want = "value") -> Value:
        """Return the value of an expression that is given as text, as if it stood at an offset of a file."""
        return self.evaluate(file.tokens(text), file.scope_at(offset), offset, want)
