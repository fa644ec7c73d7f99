"""Find the files that depend on a change, or that its author may have forgotten.

Invariant: each file comes once, with facts for reasons, and the likeliest to need an edit first.
"""

import posixpath
import re
from collections.abc import Collection, Sequence

from ...indexer import languages
from ...indexer.facts import CALLABLE_KINDS, VALUE_KINDS, Snapshot, Symbol
from ...indexer.history import Commit
from ...indexer.roles import role_of
from ..leads import Lead, Leads, Signal, by_file
from ..quote import lines_of, title
from ..tests import is_common, is_test, uses_of
from .sides import Comparison
from .symbols import Change, ChangedFile

# In the order in which reasons are given.
_WEIGHTS = {
    "line": 1.0,  # it still has a line that was replaced here
    "parallel": 0.7,  # it implements the same method
    "users": 1.0,  # it uses a changed definition
    "possible": 0.2,
    "used": 0.6,  # the changed lines use it
    "imported": 0.2,
    "exports": 0.8,
    "history": 1.5,
    "words": 0.5,
    "imports": 0.25,
    "name": 0.4,
    "folder": 0.15,
    "docs": 0.6,
}
_URGENCY = {"signature": 1.0, "renamed": 1.0, "added": 0.8}  # for a user of the definition; any other change has 0.5
_ENOUGH, _MOST_HINTS = 0.45, 5  # for files that do not use a changed definition
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{3,}")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z]_[A-Za-z]")
_DIARY = re.compile(r"change|history|news|release|migrat|upgrad", re.I)
_MOST_WORDS, _MOST_LINES = 60, 20


def find_related(sides: Comparison, files: Sequence[ChangedFile], commits: Sequence[Commit]) -> list[Lead]:
    new, changed = sides.new, {pair.path for pair in sides.pairs}
    files = [file for file in files if role_of(file.path) != "test"]
    leads = Leads(new, lambda path: role_of(path) not in ("test", "generated", "vendored"))
    for file in files:
        for change in file.real:
            if change.new and not change.new.test and new.check_deadline():
                _add_users(leads, sides, change)
    leads.wanted = lambda path: path not in changed and role_of(path) not in ("test", "generated", "vendored")
    for file in files:
        if file.pair.new and new.check_deadline():
            _add_neighbours(leads, sides, file)
        for change in file.real:
            if new.check_deadline() and not change.symbol.test:
                _add_parallels(leads, sides, change)
                _add_documents(leads, change)
    _add_same_lines(leads, files)
    leads.add_history(commits, {file.pair.old or file.path for file in files})
    leads.wanted = lambda path: path not in changed and role_of(path) == "source" and _is_code(path)
    leads.add_words(changed_words(files))
    leads.add_names([file.path for file in files], leads.found)
    for path in {posixpath.dirname(file.path) for file in files}:
        for other in [other for other in leads.found if posixpath.dirname(other) == path]:
            leads.add(other, "folder", Signal(1.0, ""))
    ranked = leads.ranked(_WEIGHTS)
    hints = [lead for lead in ranked if "users" not in lead.signals and lead.score >= _ENOUGH][:_MOST_HINTS]
    return [lead for lead in ranked if lead.edges or lead in hints or "docs" in lead.signals]


def changed_words(files: Sequence[ChangedFile]) -> list[str]:
    """The identifiers on changed lines of code; first those that came or went."""
    old, new = ({word for file in files for word in _words(file, sign)} for sign in "-+")
    return [*sorted(old ^ new, key=_longest), *sorted(old & new, key=_longest)][:_MOST_WORDS]


def _words(file: ChangedFile, sign: str) -> Collection[str]:
    code = [line.text for line in file.lines(sign) if not line.text.lstrip().startswith(("#", "//", "*", "/*"))]
    return [word for word in _IDENTIFIER.findall("\n".join(code)) if _COMPOUND.search(word)]


def _longest(word: str) -> tuple[int, str]:
    return -len(word), word


def _is_code(path: str) -> bool:
    return languages.is_code(languages.language_of(path, ""))


def _add_users(leads: Leads, sides: Comparison, change: Change) -> None:
    edges = [edge for edge in uses_of(sides.new, sides.graph, change.symbol) if not is_test(edge.origin)]
    files = by_file(edges)
    urgency = _URGENCY.get(change.what, 0.5) * (1.0 if change.symbol.kind in CALLABLE_KINDS else 0.7)
    for path, own in files.items():
        signal = "users" if any(edge.certain or edge.via for edge in own) else "possible"
        strength = urgency / len(files) ** 0.25 * (1.0 if role_of(path) == "source" else 0.3)
        leads.add(path, signal, Signal(strength, f"uses {change.symbol.name}"), own)


def _add_neighbours(leads: Leads, sides: Comparison, file: ChangedFile) -> None:
    """What the changed lines use, and what imports the file."""
    new, added = sides.new, {line.number for line in file.lines("+")}
    before, replaced = (
        set(_IDENTIFIER.findall(text))
        for text in (sides.old.text(file.pair.old or ""), "\n".join(line.text for line in file.lines("-")))
    )
    for edge in sides.graph.edges(file.path):
        target = edge.target
        if edge.certain and edge.line in added and target.kind == "file":
            leads.add(target.path, "used", Signal(0.8, "newly imported here"))
        elif edge.certain and edge.line in added and target.name not in replaced:
            leads.add(
                target.path, "used", Signal(0.6 if target.name in before else 1.0, f"defines {target.name}, used here")
            )
        elif edge.certain:
            leads.add(target.path, "imported", Signal(1.0, ""))
    offered = [c.symbol.name for c in file.real if c.what == "added" and _is_offered(new, c.symbol)]
    for path in {edge.origin.path for edge in sides.graph.importers(file.path)}:
        leads.add(path, "imports", Signal(1.0, "imports it"))
        if offered and all(s.kind in VALUE_KINDS for s in new.facts(path).symbols) and offered[0] not in new.text(path):
            leads.add(path, "exports", Signal(1.0, f"exports from it, but not {offered[0]}"))


def _is_offered(new: Snapshot, symbol: Symbol) -> bool:
    """Whether other modules can import it."""
    if "." in symbol.qualified or symbol.kind == "file" or symbol.name.startswith("_"):
        return False
    marked = re.match(r"(export|pub) ", lines_of(new, symbol.path)[symbol.line - 1])
    return bool(marked) or languages.rules(new.facts(symbol.path).language).exports == "all"


def _add_parallels(leads: Leads, sides: Comparison, change: Change) -> None:
    """Other bodies of the same method: overriders, siblings under one interface, and twins for other platforms."""
    symbol, new, graph = change.new, sides.new, sides.graph
    if not symbol or symbol.kind not in ("method", "function") or is_common(new, symbol):
        return
    bases = [edge.target for edge in graph.bases(symbol)]
    others = {
        edge.origin for base in [symbol, *bases] for edge in graph.implementations(base) if not is_test(edge.origin)
    }
    others |= {base for base in bases if change.what == "signature" or not base.abstract}
    namesakes = [s for path in new.defining(symbol.name)[:20] for s in new.facts(path).symbols if s.name == symbol.name]
    others |= {s for s in namesakes if len(namesakes) <= 3 and s.kind == symbol.kind and _COMPOUND.search(s.name)}
    others -= {symbol}
    for other in sorted(others):
        leads.add(
            other.path,
            "parallel",
            Signal(1 / len(others) ** 0.5, f"{title(other)} is parallel to it" * (len(others) <= 6), other.line),
        )


def _add_documents(leads: Leads, change: Change) -> None:
    symbol = change.old
    if not symbol or change.what not in ("signature", "renamed", "removed", "value", "body") or symbol.kind == "file":
        return
    name = re.escape(symbol.name)
    written = re.compile(
        rf"\b{name}\b" if _COMPOUND.search(symbol.name) else rf"`{name}(\(.*)?`|\b{re.escape(symbol.qualified)}\("
    )
    paths = [
        path for path in leads.snapshot.mentioning(symbol.name) if role_of(path) == "docs" and not _DIARY.search(path)
    ]
    places = [
        (path, number)
        for path in paths[:30]
        if (number := next((n for n, line in enumerate(lines_of(leads.snapshot, path), 1) if written.search(line)), 0))
    ]
    stale = change.what in ("signature", "renamed", "removed")
    for path, number in places if stale or len(places) <= 2 else ():
        leads.add(path, "docs", Signal(1.0 if stale else 0.4, f"names {symbol.name}", number))


def _add_same_lines(leads: Leads, files: Sequence[ChangedFile]) -> None:
    """A line that was worth replacing here may be as wrong elsewhere."""
    kept = {line.text.strip() for file in files for line in file.lines("+")}
    gone = {
        line.text.strip()
        for file in files
        for change in file.real
        if change.new
        for line in change.lines
        if line.sign == "-"
    }
    for text in sorted(gone - kept, key=_longest)[:_MOST_LINES]:
        words = _IDENTIFIER.findall(text)
        if not 25 <= len(text) <= 300 or not words or re.match(r"(import|from|use)\b|[#*/]", text):
            continue
        paths = min((leads.snapshot.mentioning(word) for word in words[:6]), key=len)
        found = [
            path
            for path in paths
            if len(paths) <= (60 if len(text) > 50 else 12) and leads.wanted(path) and text in leads.snapshot.text(path)
        ]
        for path in found if len(found) <= 4 else ():
            whole = leads.snapshot.text(path)
            number = whole.count("\n", 0, whole.index(text)) + 1
            leads.add(path, "line", Signal(1 / len(found) ** 0.5, "still has a line that was replaced", number))
