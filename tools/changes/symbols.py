"""Tell what happened to each definition of a changed file.

Invariant: definitions are paired and then compared, so a line belongs to the definition that holds it in its own
revision. A change is called cosmetic only if the syntax trees agree.
"""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from ...indexer import languages
from ...indexer.facts import CALLABLE_KINDS, NO_FACTS, TYPE_KINDS, VALUE_KINDS, Snapshot, Symbol, file_symbol
from ...indexer.parsing import syntax
from ...indexer.text.roles import role_of, says_generated
from ..packing.quote import lines_of
from ..request import Request
from .code import opening, tokens
from .sides import MOST_PAIRS, Comparison, Pair

COSMETIC = "comments or formatting"
_GRAVITY = ("signature", "renamed", "removed", "body", "value", "added", COSMETIC)
_MOST_STEPS = 4_000_000  # lines before times lines after, for an exact line diff
_ALIKE = 0.7
_VERSION = re.compile(r"\d+(\.\d+)+[\w.+-]*")


class Line(NamedTuple):
    sign: str  # " ", "+" or "-"
    number: int  # in the new file; for "-", that of the line which now stands in its place
    text: str


class Change(NamedTuple):
    what: str  # one of _GRAVITY
    old: Symbol | None
    new: Symbol | None
    lines: list[Line]  # its own: without those of the definitions inside it

    @property
    def symbol(self) -> Symbol:
        return self.new or self.old or file_symbol("")

    @property
    def rank(self) -> tuple[bool, bool, bool, int]:
        """The weightiest first: a function before a type or value, and those before the top level."""
        kind = self.symbol.kind
        return self.what == COSMETIC, kind not in CALLABLE_KINDS, kind == "file", _GRAVITY.index(self.what)


@dataclass
class ChangedFile:
    pair: Pair
    changes: list[Change] = field(default_factory=list[Change])
    minor: str = ""  # why it gets only one line
    unparsed: bool = False  # it is code, but was compared as text

    @property
    def path(self) -> str:
        return self.pair.path

    @property
    def real(self) -> list[Change]:
        return [change for change in self.changes if change.what != COSMETIC]

    def lines(self, sign: str) -> list[Line]:
        return [line for change in self.real for line in change.lines if line.sign == sign]


class _Side:
    """One revision of a file, cut into the lines that each definition owns. A function owns all that is inside it."""

    def __init__(self, snapshot: Snapshot, path: str | None, plain: bool) -> None:
        self.path, self._snapshot = path or "", snapshot
        self.lines, facts = lines_of(snapshot, self.path), NO_FACTS if plain else snapshot.facts(self.path)
        self.language = facts.language if languages.is_code(facts.language) else ""
        self.top = file_symbol(self.path)._replace(end=len(self.lines))
        units = {-1: self.top}
        owned = {-1: set(range(1, len(self.lines) + 1))}
        for symbol in facts.symbols if self.language else ():
            parent = units.get(symbol.parent)
            if parent and parent.kind not in CALLABLE_KINDS and (parent.kind != "test" or symbol.kind == "test"):
                units[symbol.number] = symbol
                owned[symbol.number] = set(range(symbol.comment, min(symbol.end, len(self.lines)) + 1))
                owned[parent.number] -= owned[symbol.number] - ({parent.line} if parent is not self.top else set())
        self.own = {units[number]: sorted(lines) for number, lines in owned.items()}

    def text(self, symbol: Symbol) -> list[str]:
        return [self.lines[number - 1] for number in self.own[symbol]]

    def words(self, symbol: Symbol) -> list[str]:
        whole = " ".join(self.lines[symbol.line - 1 : min(symbol.end, symbol.line + 60)])[:4000]
        return [word for word in re.findall(r"\w+|[^\w\s(){},;:]", whole) if word != symbol.name]

    @cached_property
    def root(self) -> Node:
        return syntax.parse(self._snapshot.text(self.path), languages.rules(self.language))[1]


def is_code_path(path: str) -> bool:
    return languages.is_code(languages.language_of(path, ""))


def is_comment(line: str) -> bool:
    """A guess from one line, good enough for choosing what to show and search for."""
    return line.lstrip().startswith(("# ", "//", "* ", "/*", "*/")) or line.strip() in ("#", "*")


def read_files(request: Request, sides: Comparison, pairs: Sequence[Pair]) -> list[ChangedFile]:
    """Stops at the deadline."""
    sides.old.load(pair.old for pair in pairs if pair.old and not pair.note)
    sides.new.load(pair.new for pair in pairs if pair.new and not pair.note)
    return [_read(request, sides, pair) for pair in pairs if request.view.check_deadline()]


def _read(request: Request, sides: Comparison, pair: Pair) -> ChangedFile:
    note = pair.note or sides.new.notes.get(pair.path) or sides.old.notes.get(pair.old or "", "")
    if not note and pair.new and pair.new not in sides.new.paths:
        note = request.view.notes.get(pair.new, "not indexed")
    texts = ("", "") if note else (sides.old.text(pair.old or ""), sides.new.text(pair.new or ""))
    if not note and (role_of(pair.path) in ("generated", "vendored") or says_generated(texts[1] or texts[0])):
        note = "vendored" if role_of(pair.path) == "vendored" else "lock file" if "lock" in pair.path else "generated"
    if note or (texts[0] == texts[1] and pair.old == pair.new):
        return ChangedFile(pair, minor=note or "line ends, encoding or a masked value")
    # Definitions on one side only would all seem added or removed.
    both = (sides.old, pair.old or ""), (sides.new, pair.new or "")
    plain = any(is_code_path(path) and side.text(path) and not side.facts(path).language for side, path in both)
    old, new = (_Side(side, path, plain) for side, path in both)
    changes = [change for before, after in _paired(old, new) if (change := _compare(old, new, before, after))]
    file = ChangedFile(pair, changes, unparsed=plain)
    if pair.old == pair.new and not file.real:
        file.minor = COSMETIC if changes else "definitions reordered"
    elif _is_version_stamp(file):
        file.minor = "version"
    return file


def _is_version_stamp(file: ChangedFile) -> bool:
    """Only version numbers differ, each on a line that says so or in a file named so."""
    before, after = ([line.text for line in file.lines(sign)] for sign in "-+")
    if any(change.symbol.kind in CALLABLE_KINDS for change in file.real) or not 0 < len(after) <= 10:
        return False
    if not all(_VERSION.search(line) and "version" in (file.path + line).lower() for line in after):
        return False
    rest = [_VERSION.sub("", line) for line in after]
    return rest == [_VERSION.sub("", line) for line in before] or (not before and "".join(rest).strip() in ("", "v"))


def _paired(old: _Side, new: _Side) -> Iterator[tuple[Symbol | None, Symbol | None]]:
    """By name and text, then by name, and what is left by likeness."""
    yield old.top, new.top
    left, right = ([symbol for symbol in side.own if symbol is not side.top] for side in (old, new))
    same: dict[tuple[str, ...], list[Symbol]] = {}
    for symbol in reversed(left):
        same.setdefault((symbol.qualified, *old.text(symbol)), []).append(symbol)
    partners = {s: twins.pop() for s in right if (twins := same.get((s.qualified, *new.text(s))))}
    taken = set(partners.values())
    left, right = [s for s in left if s not in taken], [s for s in right if s not in partners]
    named: dict[str, list[Symbol]] = {}
    for symbol in left:
        named.setdefault(symbol.qualified, []).append(symbol)
    few = len(left) * len(right) <= MOST_PAIRS
    offers: list[tuple[float, Symbol, Symbol]] = []
    for after in right:
        namesakes = named.get(after.qualified, [])
        for before in namesakes[:20] or [s for s in (left if few else ()) if s.kind == after.kind]:
            words = old.words(before), new.words(after)
            score = 1.0 if len(namesakes) == 1 else _likeness(*words)
            # A definition of a few words is like any other, so it must also stand in the same place.
            small = min(map(len, words)) < 12 and before.name != after.name and before.number != after.number
            if namesakes or (score >= _ALIKE and not small):
                offers.append((score + bool(namesakes) + (before.name == after.name), before, after))
    for _, before, after in sorted(offers, key=lambda offer: -offer[0]):
        if before not in taken and after not in partners:
            partners[after] = before
            taken.add(before)
    yield from ((partners.get(symbol), symbol) for symbol in new.own if symbol is not new.top)
    yield from ((symbol, None) for symbol in left if symbol not in taken)


def _likeness(one: list[str], other: list[str]) -> float:
    matcher = difflib.SequenceMatcher(None, one[:150], other[:150], autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= _ALIKE else 0.0


def _compare(old: _Side, new: _Side, before: Symbol | None, after: Symbol | None) -> Change | None:
    texts = old.text(before) if before else [], new.text(after) if after else []
    if texts[0] == texts[1]:
        return None
    numbers = old.own[before] if before else [], new.own[after] if after else []
    lines: list[Line] = []
    passed = 0
    for sign, at in _edits(*texts):
        number = numbers[1][passed] if passed < len(numbers[1]) else max(numbers[1][-1:], default=0) + 1
        lines.append(Line(sign, number, texts[sign != "-"][at]))
        passed += sign != "-"
    if not before or not after:
        return Change("added" if after else "removed", before, after, lines)
    if after is new.top and not any(line.text.strip() for line in lines if line.sign != " "):
        alone = len(old.own) == len(new.own) and old.path == new.path  # else they only set a definition off
        return Change(COSMETIC, before, after, lines) if alone else None
    what = "value" if after.kind in VALUE_KINDS else "body"
    if before.name != after.name and after is not new.top:
        what = "renamed"
    elif not (old.language and new.language):
        filled = [[line.rstrip() for line in text if line.strip()] for text in texts]
        what = COSMETIC if filled[0] == filled[1] else what
    elif tokens(old.root, numbers[0]) == tokens(new.root, numbers[1]):
        what = COSMETIC
    elif after.kind in CALLABLE_KINDS | TYPE_KINDS - {"type"} and opening(old.root, before) != opening(new.root, after):
        what = "signature"
    return Change(what, before if old.path else None, after if new.path else None, lines)


def _edits(old: list[str], new: list[str]) -> Iterator[tuple[str, int]]:
    """Each line's sign, and its index on its side. Past a size, a line counts as changed if the other side lacks it."""
    lead = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    rest = old[lead:][::-1], new[lead:][::-1]
    tail = next((at for at, (a, b) in enumerate(zip(*rest, strict=False)) if a != b), min(map(len, rest)))
    left, right = old[lead : len(old) - tail], new[lead : len(new) - tail]
    yield from ((" ", at) for at in range(lead))
    if len(left) * len(right) > _MOST_STEPS:
        before, after = set(left), set(right)
        yield from (("-", at) for at, line in enumerate(left, lead) if line not in after)
        yield from ((" " if line in before else "+", at) for at, line in enumerate(right, lead))
    else:
        for tag, i, j, k, m in difflib.SequenceMatcher(None, left, right).get_opcodes():
            yield from (("-", lead + at) for at in range(i, j) if tag != "equal")
            yield from ((" " if tag == "equal" else "+", lead + at) for at in range(k, m))
    yield from ((" ", at) for at in range(len(new) - tail, len(new)))
