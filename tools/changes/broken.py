"""Find the places that a change has left behind.

Invariant: a break is sure only if the old revision bound the use to what is gone, or the new one binds it to a
signature that refuses it, and nothing in sight could explain it. Any doubt makes it a possible one.
"""

import builtins
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ...indexer import languages
from ...indexer.facts import CALLABLE_KINDS, TYPE_KINDS, Snapshot, Symbol, file_symbol
from ...indexer.graph import Edge, Graph
from ...indexer.languages.base import words
from ..quote import lines_of, owner_of, signature, title
from ..tests import is_common
from .sides import Comparison
from .symbols import Change, ChangedFile

# Code that expects a failure, or guards against one.
_EXPECTED = re.compile(r"[Rr]aises|@ts-(expect-error|ignore)|type: ignore|\btry:|hasattr|suppress\(|#\[cfg\(")
# What can define a name without writing it: a star import, a hook for missing names, a macro, generated code.
_CONJURES = re.compile(r"(import|export) \*|::\*|__getattr__|setattr\(|globals\(\)|\w! ?[({]|go:generate|lombok")
# What gives a type members that the project does not hold: a library's embedded type, a dereference, a mixin.
_BORROWS = re.compile(r"^\s*\*?\w+\.\w+\s*$|\bDeref\b|__getattr|setattr\(|\.prototype\b|lombok", re.M)
_UNIVERSAL = re.compile(r"__\w+__|toString|equals|hashCode|clone|valueOf|to_string|to_owned|into|from|default")


# A project's own version of these is often removed once the language has one.
_BUILT_IN = frozenset(dir(builtins)) | words("""append cap clear comparable copy delete panic atob btoa crypto fetch
    performance structuredClone AbortController Blob Error File FormData Headers Map Promise Request Response Set URL
    WebSocket Awaited NoInfer Omit Partial Pick Record Box Default Option Result String Vec matches size_of""")


class Break(NamedTuple):
    cause: Symbol
    what: str  # what happened to the cause
    path: str
    line: int
    sure: bool
    edge: Edge


def find_breaks(sides: Comparison, files: Sequence[ChangedFile], everything: Sequence[ChangedFile]) -> list[Break]:
    """What `files` break; one for each line, the sure ones first."""
    finder = _Finder(sides, everything)
    found = [broken for file in files if not file.minor for broken in finder.of_file(file)]
    found.sort(key=lambda broken: not broken.sure)
    return list({(broken.path, broken.line): broken for broken in reversed(found)}.values())[::-1] if found else []


class _Finder:
    def __init__(self, sides: Comparison, files: Sequence[ChangedFile]) -> None:
        self.sides, self.old, self.new, self.graph = sides, sides.old, sides.new, sides.graph
        self.moves = {pair.old: pair.new for pair in sides.pairs if pair.old}
        self.added = {file.path: file.lines("+") for file in files}
        self.edges = cache(self.graph.edges)

    def of_file(self, file: ChangedFile) -> Iterator[Break]:
        old, new = file.pair.old, file.pair.new
        for change in file.real:
            if not self.new.check_deadline() or change.symbol.kind in ("file", "impl", "test", "module"):
                continue
            if change.old and change.what in ("removed", "renamed"):
                yield from self.dangling(change.old, f"renamed to {change.new.name}" if change.new else "removed", new)
            if change.new and change.new.kind in CALLABLE_KINDS and not is_common(self.new, change.new):
                yield from self.misfits(change, change.new)
                yield from self.left_behind(change, change.new)
        if old and old != new:
            what = f"moved to {new}" if new else "deleted"
            tops = [
                symbol for symbol in self.old.facts(old).symbols if symbol.parent < 0 and "." not in symbol.qualified
            ]
            for symbol in [file_symbol(old), *(tops if new else ())]:
                yield from self.dangling(symbol, what, new)

    def dangling(self, gone: Symbol, what: str, home: str | None) -> Iterator[Break]:
        """Uses of a name that no longer means anything."""
        if gone.kind == "constructor" or (gone.kind != "file" and is_common(self.old, gone)):
            return
        word = re.compile(rf"(?<![\w$]){re.escape(gone.name)}(?![\w$])")
        overloaded = any(symbol.qualified == gone.qualified for symbol in self.new.facts(gone.path).symbols)
        closed = self.is_closed(gone)
        for edge in self.sides.old_graph.references(gone):
            for path, line, unchanged in self.now(edge, word) if edge.certain and edge.kind != "overrides" else ():
                text = lines_of(self.new, path)[line - 1]
                bound = [e for e in self.edges(path) if e.line == line and (e.certain or e.kind == "imports")]
                if gone.kind != "file" and word.search(text):
                    bound = [e for e in bound if e.target.name == gone.name]
                elif gone.kind != "file":  # it is used by an alias
                    bound, unchanged = [e for e in bound if e.target.kind != "file"], False
                if not all(overloaded and self.graph.fits(e) is False for e in bound):
                    continue
                added = [row.text for name in {home, path} for row in self.added.get(name or "", ())]
                doubts = (
                    not unchanged or not closed or (overloaded and not bound),
                    any(map(word.search, added)) or self.conjures(home) or self.conjures(path),
                    gone.name in _BUILT_IN and edge.kind != "imports" and f".{gone.name}" not in text,
                    self.expected(path, line),
                )
                yield Break(gone, what, path, line, not any(doubts), edge)

    def misfits(self, change: Change, symbol: Symbol) -> Iterator[Break]:
        """Calls that the new signature refuses, unless the old one did too."""
        if change.what != "signature" or not change.old:
            return
        refused = [edge for edge in self.graph.callers(symbol) if edge.certain and self.graph.fits(edge) is False]
        before = self.sides.old_graph
        earlier = {
            lines_of(self.old, edge.origin.path)[edge.line - 1]
            for edge in (before.callers(change.old) if refused else ())
            if edge.certain and before.fits(edge) is False
        }
        what = f"is now {signature(self.new, symbol)}"
        # Where arguments choose among overloads, a library's base class may have one that fits.
        overloads = languages.rules(self.new.facts(symbol.path).language).overloads
        closed = not overloads or symbol.kind == "constructor" or self.is_closed(symbol)
        for edge in refused:
            path = edge.origin.path
            if lines_of(self.new, path)[edge.line - 1] not in earlier:
                yield Break(symbol, what, path, edge.line, closed and not self.expected(path, edge.line), edge)

    def left_behind(self, change: Change, method: Symbol) -> Iterator[Break]:
        """Implementations that did not follow. Whether that is an error is the compiler's to say."""
        if method.kind != "method":
            return
        if change.old and change.what in ("signature", "renamed"):
            what = f"is now {signature(self.new, method)}; these implement the old one"
            edges = self.sides.old_graph.implementations(change.old)
            edges = [
                edge
                for edge in edges
                if _parameters(self.old, edge.origin) != _parameters(self.new, method)
                or change.what == "renamed"
                or method.abstract
            ]
        elif change.what == "added" and method.abstract and (owner := _owner(self.old, method)):
            what = f"is new: {signature(self.new, method)}; these lack it"
            optional = f"{method.name}?" in what or _owner_has(self.old, self.sides.old_graph, owner, method.name)
            edges = [] if optional else self.sides.old_graph.implementations(owner)
            edges = [edge for edge in edges if edge.origin.kind not in ("interface", "trait")]
        else:
            return
        for edge in edges:
            for path, line, _ in self.now(edge):
                holder = owner_of(self.new, path, line)
                if change.old:
                    same = holder and signature(self.new, holder, 999) == signature(self.old, edge.origin, 999)
                else:
                    same = holder and not _owner_has(self.new, self.graph, holder, method.name)
                if same:
                    yield Break(method, what, path, line, False, edge)

    def now(self, edge: Edge, word: re.Pattern[str] | None = None) -> list[tuple[str, int, bool]]:
        """Where a line of the old revision stands in the new, and whether it is as it was."""
        old_path = edge.origin.path
        if old_path not in self.moves:
            return [(old_path, edge.line, True)]
        if (path := self.moves[old_path]) is None:
            return []
        text, lines = lines_of(self.old, old_path)[edge.line - 1], lines_of(self.new, path)
        holders = [s for s in self.new.facts(path).symbols if s.qualified == edge.origin.qualified]
        numbers = {n for s in holders for n in range(s.start, s.end + 1)} if edge.origin.number >= 0 else None
        numbers = (
            sorted(numbers)
            if numbers is not None
            else [n for n, line in enumerate(lines, 1) if line == text and not owner_of(self.new, path, n)]
        )
        added = {row.number for row in self.added.get(path, ())}
        same = [
            (path, n, n not in added and path in self.added) for n in numbers if lines[n - 1].strip() == text.strip()
        ]
        called = re.compile(rf"{word.pattern}\(") if word and edge.kind == "calls" else None
        edited = [(path, n, False) for n in numbers if called and n in added and called.search(lines[n - 1])]
        return same or edited

    def is_closed(self, gone: Symbol) -> bool:
        """Whether all that could stand in for a name is in the project. A library's base class may have the member."""
        if gone.kind == "file" or "." not in gone.qualified:
            return True
        owner = _owner(self.new, gone)
        if not owner or gone.kind == "field" or _UNIVERSAL.fullmatch(gone.name):
            return False
        types = [owner, *(edge.target for edge in self.graph.bases(owner) if edge.target.kind != "interface")]
        heads = [lines_of(self.new, t.path)[t.start - 1 : t.head] for t in types if t.kind == "class"]
        blocks = [s for s in self.old.facts(gone.path).symbols if s.number == gone.parent and s.kind == "impl"]
        heads += [lines_of(self.old, gone.path)[block.start - 1 : block.head] for block in blocks]
        written = re.findall(
            r"@\w+|\b[A-Z]\w+", " ".join(line.partition("implements")[0] for head in heads for line in head)
        )
        borrows = any(_BORROWS.search(self.new.text(type_.path)) for type_ in types)
        return not borrows and {*written} <= {"ABC", *(type_.name for type_ in types)}

    def conjures(self, path: str | None) -> bool:
        """Whether a line that was added outside any function might define names unseen."""
        rows = [row for row in self.added.get(path or "", ()) if _CONJURES.search(row.text)]
        holders = (owner_of(self.new, path or "", row.number) for row in rows)
        return any(not s or s.kind not in CALLABLE_KINDS or s.name == "__getattr__" for s in holders)

    def expected(self, path: str, line: int) -> bool:
        return any(map(_EXPECTED.search, lines_of(self.new, path)[max(0, line - 3) : line]))


def _owner(snapshot: Snapshot, member: Symbol) -> Symbol | None:
    """The type of a member: in its own file, else in its folder."""
    name, folder = member.qualified.rpartition(".")[0], member.path.rpartition("/")[0]
    paths = [member.path, *(path for path in snapshot.defining(name) if path.rpartition("/")[0] == folder)]
    return next(
        (s for p in paths for s in snapshot.facts(p).symbols if s.qualified == name and s.kind in TYPE_KINDS), None
    )


def _owner_has(snapshot: Snapshot, graph: Graph, type_: Symbol, name: str) -> bool:
    """Whether a type or one of its bases has a member of this name with a body."""
    wanted = {f"{owner.name}.{name}" for owner in [type_, *(edge.target for edge in graph.bases(type_))]}
    members = (s for path in snapshot.defining(name) for s in snapshot.facts(path).symbols if not s.abstract)
    return any(".".join(s.qualified.split(".")[-2:]) in wanted for s in members)


def _parameters(snapshot: Snapshot, method: Symbol) -> str:
    return signature(snapshot, method, 999).partition(method.name)[2]


def cause_of(broken: Break) -> str:
    return f"{title(broken.cause) or broken.cause.path} {broken.what}"
