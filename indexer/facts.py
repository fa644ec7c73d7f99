"""What is known about one file, and the view of a whole tree that binding and the tools work on.

Invariant: a file's facts depend only on its path, text and language, never on another file.
"""

import functools
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar, TypeVarTuple

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

MASK = "<masked>"  # what stands in a text in place of a secret
CALLABLE_KINDS = frozenset({"function", "method", "constructor", "macro"})
TYPE_KINDS = frozenset({"class", "interface", "struct", "enum", "trait", "type"})
VALUE_KINDS = frozenset({"constant", "variable", "field"})
# Other kinds: "module" and "impl" only hold definitions, "test" is an unnamed test case such as `it("…", …)`,
# "section" and "key" outline documents and data, and "file" stands for a whole file.


class Symbol(NamedTuple):
    """A definition. Lines count from 1 and ranges are inclusive."""

    path: str
    number: int  # position among the file's symbols; -1 for the file itself
    name: str
    qualified: str  # with its owners in this file, joined by dots: `Router.match`
    kind: str
    parent: int  # number of the symbol that encloses it in the text, or -1
    comment: int  # first line of the comment just above it; equals `start` if there is none
    start: int  # first line, decorators and attributes included
    line: int  # the line that holds its name
    head: int  # last line of its signature
    end: int
    abstract: bool  # a signature with no body: interface member, overload, prototype
    test: bool  # test code by its syntax, wherever the file lies: `#[cfg(test)]`, `@Test`


def file_symbol(path: str) -> Symbol:
    """Return the symbol that stands for a file's top level, as the origin of a call or the target of an import."""
    return Symbol(
        path=path,
        number=-1,
        name=path,
        qualified=path,
        kind="file",
        parent=-1,
        comment=1,
        start=1,
        line=1,
        head=1,
        end=1,
        abstract=False,
        test=False,
    )


class Facts(NamedTuple):
    """All that the parser finds in one file."""

    language: str  # "" for plain text
    symbols: list[Symbol]  # by position, an enclosing one before those inside it
    binding: tuple[bytes, ...]  # the packed rows of `languages/shared/rows.py`; empty unless the file is code
    keys: tuple[str, ...] = ()  # further names under which `Snapshot.defining` finds it: see `parsing/keys.py`
    links: bytes = b""  # the packed rows of `frameworks/rows.py`: what it provides and consumes


NO_FACTS = Facts(language="", symbols=[], binding=())


class Snapshot(Protocol):
    """One consistent state of a tree. Paths are relative to the root, with `/`. Lists of paths are sorted."""

    path_memo: dict[object, Any]  # what `from_paths` has cached; snapshots with the same paths may share it

    @property
    def paths(self) -> Collection[str]:
        """The paths of all files."""
        ...

    def text(self, path: str) -> str:
        """Return a file's text with `\\n` as line ends and secrets masked. It is empty if there is no such file."""
        ...

    def language(self, path: str) -> str:
        """Return the language that the file is read in, which the user may have set, or "" for plain text."""
        ...

    def facts(self, path: str) -> Facts:
        """Return a file's facts, or `NO_FACTS` if it is plain text or does not exist."""
        ...

    def defining(self, name: str) -> Sequence[str]:
        """Return the files that have a symbol or key of exactly this name."""
        ...

    def mentioning(self, name: str) -> Sequence[str]:
        """Return the files in which this identifier stands anywhere, and perhaps some more."""
        ...

    def check_deadline(self) -> bool:
        """Return False once the call's time is up. The reply then says `incomplete`, so a long search may just stop."""
        ...


def from_paths(derive: Callable[[Snapshot, *Arguments], Result]) -> Callable[[Snapshot, *Arguments], Result]:
    """Cache a function of a snapshot's paths until a file comes or goes, so that an edit costs no pass over them all.

    The result must depend on the set of paths alone, and callers must not alter it.
    """

    @functools.wraps(derive)
    def look_up(snapshot: Snapshot, *arguments: *Arguments) -> Result:
        key = (derive, arguments)
        if key not in snapshot.path_memo:
            snapshot.path_memo[key] = derive(snapshot, *arguments)
        return snapshot.path_memo[key]

    return look_up


@from_paths
def files_by_folder(snapshot: Snapshot) -> dict[str, list[str]]:
    """Return the sorted paths that lie directly in each folder. Every folder above a file is a key; the root is ""."""
    found: dict[str, list[str]] = {}
    for path in sorted(snapshot.paths):
        folder, _, _ = path.rpartition("/")
        found.setdefault(folder, []).append(path)
    for folder in list(found):
        while folder:
            folder, _, _ = folder.rpartition("/")
            found.setdefault(folder, [])
    return found
