"""Find the places that a change has left behind.

Invariant: a break is sure only if the old revision bound the use to what is gone, or the new one binds it to a
signature that refuses it, and nothing in sight could explain it. Any doubt makes it a possible one.
"""

import builtins
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ...indexer import languages
from ...indexer.facts import CALLABLE_KINDS, TYPE_KINDS, Snapshot, Symbol, file_symbol
from ...indexer.graph.graph import Edge, Graph
from ...indexer.languages.shared.base import words
from ..impact.uses import is_common
from ..packing.quote import lines_of, owner_of, signature, title
from .sides import Comparison
from .symbols import Change, ChangedFile

# Code that expects a failure, or guards against one.
_EXPECTED = re.compile(r"[Rr]aises|@ts-(expect-error|ignore)|type: ignore|hasattr|suppress\(|#\[cfg\(")
_CAUGHT = re.compile(r"except\b.*\b(Import|ModuleNotFound|Attribute|Name|Type)Error")
# What can define a name without writing it: a star import, a hook for missing names, a macro, generated code.
_CONJURES = re.compile(r"(import|export) \*|::\*|__getattr__|setattr\(|globals\(\)|\w! ?[({]|go:generate|lombok")
# What gives a type members that the project does not hold: a library's embedded type, a dereference, a mixin.
_BORROWS = re.compile(r"^\s*\*?\w+\.\w+\s*$|\bDeref\b|__getattr|setattr\(|\.prototype\b|lombok", re.M)
_TYPE = re.compile(
    r"\b(?:[A-Z]\w*|(?:u?int|float|[iuf])\d+|int|long|double|float|str|string|bool\w*|number|byte|error)\b"
)
_BARREL = re.compile(r"(^|/)(__init__|index|mod|lib)\.\w+$")  # may now export a library's definition in its place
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


def find_breaks(sides: Comparison, files: Sequence[ChangedFile]) -> list[Break]:
    """What `files` break; for each line the surest."""
    finder = _Finder(sides, files)
    found = [broken for file in files if not file.minor for broken in finder.of_file(file)]
    return list({(b.path, b.line): b for b in sorted(found, key=lambda broken: broken.sure)}.values())


class _Finder:
    def __init__(self, sides: Comparison, files: Sequence[ChangedFile]) -> None:
        self.sides, self.old, self.new, self.graph = sides, sides.old, sides.new, sides.graph
        self.moves = {pair.old: pair.new for pair in sides.pairs if pair.old}
        self.added, self.removed = ({file.path: file.lines(sign) for file in files} for sign in "+-")
        self.barrels = [path for path in self.added if _BARREL.search(path)]
        self.edges = cache(self.graph.edges)

    def of_file(self, file: ChangedFile) -> Iterator[Break]:
        old, new = file.pair.old, file.pair.new
        for change in (*file.real, *(inner for outer in file.real for inner in self.inside(outer))):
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

    def inside(self, change: Change) -> Iterator[Change]:
        """What became of the functions inside a changed one, which are otherwise only lines of its body."""
        if change.old and change.new and change.what != "renamed" and change.new.kind in CALLABLE_KINDS:
            now = _inner(self.new, change.new)
            for name, was in _inner(self.old, change.old).items():
                if name not in now:
                    yield Change("removed", was, None, [])
                elif signature(self.old, was, 999) != signature(self.new, now[name], 999):
                    yield Change("signature", was, now[name], [])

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
                added = [row.text for name in {home, path, *self.barrels} for row in self.added.get(name or "", ())]
                doubts = (
                    not unchanged or not closed or (overloaded and not bound),
                    any(map(word.search, added)) or self.conjures(home) or self.conjures(path),
                    gone.name in _BUILT_IN and edge.kind != "imports" and f".{gone.name}" not in text,
                    self.expected(path, line) or self.retyped(gone, path),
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
        closed = not overloads or symbol.kind == "constructor" or self.is_closed(change.old)
        for edge in refused:
            path = edge.origin.path
            if lines_of(self.new, path)[edge.line - 1] not in earlier:
                yield Break(symbol, what, path, edge.line, closed and not self.expected(path, edge.line), edge)
        was, now = _required(self.old, change.old), _required(self.new, symbol)
        if not overloads and len(now) > len(was) and sum(now) > sum(was):
            # An untouched call cannot give the new parameter, though a decorator, a spread or a shift may hide that.
            # A decorator that came with it may well supply it.
            same = _decorators(self.old, change.old) == _decorators(self.new, symbol)
            unrefused = (True, None) if same else (True,)
            for edge in (e for e in self.graph.callers(symbol) if e.certain and self.graph.fits(e) in unrefused):
                path, user = edge.origin.path, edge.origin
                near = range(user.start, user.end + 1) if user.kind != "file" else range(edge.line, edge.line + 20)
                if path in self.old.paths and not any(row.number in near for row in self.added.get(path, ())):
                    yield Break(symbol, what, path, edge.line, False, edge)
        if overloads and _shape(self.old, change.old)[0] != _shape(self.new, symbol)[0]:
            # The graph leaves a call that fits no overload unbound, if the type has any base from a library.
            for edge in (edge for edge in before.callers(change.old) if edge.certain and symbol.kind == "method"):
                for path, line, unchanged in self.now(edge):
                    if not any(e.line == line and e.target.name == symbol.name for e in self.edges(path)):
                        yield Break(
                            symbol, what, path, line, unchanged and closed and not self.retyped(symbol, path), edge
                        )

    def left_behind(self, change: Change, method: Symbol) -> Iterator[Break]:
        """Implementations that did not follow. Whether that is an error is the compiler's to say."""
        if method.kind != "method":
            return
        if change.old and change.what in ("signature", "renamed"):
            what = f"is now {signature(self.new, method)}; these implement the old one"
            (count, types), (new_count, new_types) = _shape(self.old, change.old), _shape(self.new, method)
            edges = self.sides.old_graph.implementations(change.old)
            if change.what == "signature" and count == new_count:
                # Only types changed. That concerns those who wrote the same ones, if the old ones said anything.
                untyped = not types and lines_of(self.old, change.old.path)[change.old.head - 1].endswith(":")
                vague = untyped or "Any" in types
                edges = [e for e in edges if _shape(self.old, e.origin)[1] == types != new_types and not vague]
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
        if edge.origin.number >= 0:
            numbers = sorted({n for s in holders for n in range(s.start, s.end + 1)})
        else:
            numbers = [n for n, line in enumerate(lines, 1) if line == text and not owner_of(self.new, path, n)]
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
        if any("verride" in line for line in lines_of(self.old, gone.path)[gone.start - 1 : gone.line]):
            return False
        types = [owner, *(edge.target for edge in self.graph.bases(owner) if edge.target.kind != "interface")]
        heads = [lines_of(self.new, t.path)[t.start - 1 : t.head] for t in types if t.kind == "class"]
        blocks = [s for s in self.old.facts(gone.path).symbols if s.number == gone.parent and s.kind == "impl"]
        heads += [lines_of(self.old, gone.path)[block.start - 1 : block.head] for block in blocks]
        written = [name for head in heads for name in _named_in(" ".join(head))]
        borrows = any(_BORROWS.search(self.new.text(type_.path)) for type_ in types)
        return not borrows and {*written} <= {"ABC", *(type_.name for type_ in types)}

    def conjures(self, path: str | None) -> bool:
        """Whether a line that was added outside any function might define names unseen."""
        rows = [row for row in self.added.get(path or "", ()) if _CONJURES.search(row.text)]
        holders = (owner_of(self.new, path or "", row.number) for row in rows)
        return any(not s or s.kind not in CALLABLE_KINDS or s.name == "__getattr__" for s in holders)

    def retyped(self, member: Symbol, path: str) -> bool:
        """Whether a user's receiver may be of another type now."""
        owner = member.qualified.rpartition(".")[0].rpartition(".")[2]
        return bool(owner) and path != member.path and any(owner in row.text for row in self.removed.get(path, ()))

    def expected(self, path: str, line: int) -> bool:
        lines = lines_of(self.new, path)
        return any(map(_EXPECTED.search, lines[max(0, line - 3) : line])) or any(
            map(_CAUGHT.search, lines[line : line + 4])
        )


def _named_in(head: str) -> list[str]:
    """The decorators and types in the opening of a type, but not its type parameters, bounds or interfaces."""
    for _ in range(4):
        head = re.sub(r"<[^<>]*>", "", head)
    return re.findall(r"@\w+|(?<![\w$])[A-Z$][\w$]+", re.split(r"\b(?:implements|where)\b", head)[0])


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


def _decorators(snapshot: Snapshot, function: Symbol) -> Sequence[str]:
    return lines_of(snapshot, function.path)[function.start - 1 : function.line - 1]


def _inner(snapshot: Snapshot, outer: Symbol) -> dict[str, Symbol]:
    """The functions inside one, unless several have the same name."""
    symbols = [
        s for s in snapshot.facts(outer.path).symbols if s.kind == "function" and outer.line < s.line <= outer.end
    ]
    counts = Counter(symbol.qualified for symbol in symbols)
    return {symbol.qualified: symbol for symbol in symbols if counts[symbol.qualified] == 1}


def _required(snapshot: Snapshot, function: Symbol) -> list[bool]:
    """For each parameter, roughly whether a call must give it."""
    text = signature(snapshot, function, 999).partition(function.name)[2].replace("=>", "").partition("(")[2]
    for _ in range(4):
        text = re.sub(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}|<[^<>]*>", "", text)
    return [not re.search(r"[=?*/]|\.\.\.", part) for part in text.partition(")")[0].split(",") if part.strip()]


def _shape(snapshot: Snapshot, method: Symbol) -> tuple[int, list[str]]:
    """Roughly how many parameters a method has, and the types that its signature names."""
    before, _, after = signature(snapshot, method, 999).partition("{")[0].partition(method.name)
    result = "" if "(" in before or "@" in before else before  # else it holds a receiver or decorator
    return after.count(",") + ("()" not in after[:2]), _TYPE.findall(f"{result} {after}")


def cause_of(broken: Break) -> str:
    return f"{title(broken.cause) or broken.cause.path} {broken.what}"
