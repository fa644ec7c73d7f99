"""Find the files that depend on a change, or that its author may have forgotten.

Invariant: each file comes once, with facts for reasons, and the likeliest to need an edit first.
"""

import posixpath
import re
from collections.abc import Collection, Sequence
from functools import cache

from ...indexer import languages
from ...indexer.facts import CALLABLE_KINDS, VALUE_KINDS, Snapshot, Symbol
from ...indexer.graph.graph import Edge
from ...indexer.graph.routes import METHODS, Route
from ...indexer.revisions.history import Commit
from ...indexer.text.roles import role_of
from ..impact.leads import Lead, Leads, Signal, by_file, it
from ..impact.uses import is_common, is_test
from ..packing.quote import lines_of, title
from .sides import Comparison
from .symbols import COSMETIC, Change, ChangedFile, is_code_path, is_comment

# In the order in which reasons are given.
_WEIGHTS = {
    "line": 0.7,  # it still has a line that was replaced here
    "parallel": 0.5,  # it implements the same method
    "users": 0.9,  # it uses a changed definition
    "possible": 0.35,
    "used": 0.6,  # the changed lines use it
    "near": 0.15,  # the changed definitions use it on other lines
    "imported": 0.1,
    "subtype": 0.6,
    "exports": 1.0,
    "history": 1.4,
    "words": 1.0,
    "imports": 0.2,
    "name": 0.2,
    "folder": 0.5,
    "docs": 0.6,
}
_URGENCY = {"signature": 1.0, "renamed": 1.0, "added": 0.8}  # for a user of the definition; any other change has 0.5
_ENOUGH, _MOST_HINTS = 0.5, 4  # for files that do not use a changed definition
_ASIDE = ("test", "generated", "vendored")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{3,}")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z]_[A-Za-z]")
_STRING = re.compile(r"""(["'`])(.{0,300}?)\1""")
_HOLE = re.compile(r"\w*[$#]?\{[^}]*\}\w*|%\w+|\\.")  # a placeholder with the word that it is part of, or an escape
_UNREAD_URL = re.compile(r"(/?\{\*\w*\})+")
_DIARY = re.compile(r"change|history|news|release|migrat|upgrad", re.I)
_MOST_FILES, _MOST_WORDS, _MOST_LINES = 20, 60, 20  # that hints are sought for


def find_related(
    sides: Comparison, files: Sequence[ChangedFile], commits: Sequence[Commit], uses: Sequence[Edge]
) -> list[Lead]:
    new, changed = sides.new, {pair.path for pair in sides.pairs}
    files = [file for file in files if role_of(file.path) != "test"]
    leads = Leads(new, lambda path: role_of(path) not in _ASIDE)
    _add_users(leads, files, uses)
    leads.wanted = lambda path: path not in changed and role_of(path) not in _ASIDE
    for file in files[:_MOST_FILES]:
        if file.pair.new and new.check_deadline():
            _add_neighbours(leads, sides, file, it(file.path, changed))
        for change in file.changes[:20]:
            if new.check_deadline() and not change.symbol.test:
                _add_parallels(leads, sides, change)
                _add_documents(leads, change)
    _add_same_lines(leads, files)
    leads.add_history(commits, {file.pair.old or file.path for file in files})
    leads.wanted = lambda path: path not in changed and role_of(path) == "source" and is_code_path(path)
    leads.add_words(changed_words(files))
    folders = {posixpath.dirname(file.path) for file in files}
    near = [path for path in new.paths if path.rpartition("/")[0] in folders]
    leads.add_names("name", {file.path: "named alike" for file in files}, [*near, *leads.found])
    for path in filter(leads.found.__contains__, near):
        leads.add(path, "folder", Signal(min(1.0, 2 / len(near) ** 0.5), ""))
    ranked = leads.ranked(_WEIGHTS)
    # Whatever surely names a changed definition is kept, and the best of the rest. Mere guesses follow.
    sure = {lead.path for lead in ranked if lead.signals.keys() & {"users", "docs"}}
    sure |= {*[lead.path for lead in ranked if lead.path not in sure and lead.score >= _ENOUGH][:_MOST_HINTS]}
    kept = [lead for lead in ranked if lead.edges or lead.path in sure]
    return sorted(kept, key=lambda lead: (lead.path not in sure, lead.path in changed))


def find_routes(sides: Comparison, files: Sequence[ChangedFile], steps: Sequence[Sequence[Edge]]) -> list[Route]:
    """Those whose handler changed or leads to a change, the nearest first."""
    routes = sides.graph.routes()
    places = [(c.new, line.number) for f in files for c in f.real if c.new for line in c.lines if line.sign != " "]
    places += [(edge.origin, edge.line) for step in steps for edge in step if edge.certain]
    lines: dict[Symbol, list[int]] = {}
    for symbol, line in places:
        lines.setdefault(symbol, []).append(line)
    found: list[Route] = []
    for symbol in (symbol for symbol in lines if role_of(symbol.path) == "source" and not symbol.test):
        # The walk leads from a handler to the line that registers it, but not from a view's `get` to its class.
        found += routes.handled_by(symbol) if symbol.name.upper() in METHODS else []
        found += routes.registered_in(symbol.path, [symbol], lines[symbol])
    # A route of which no part can be read is a wrapper that registers other people's.
    return [r for r in dict.fromkeys(found) if role_of(r.path) == "source" and not _UNREAD_URL.fullmatch(r.url)]


def changed_words(files: Sequence[ChangedFile]) -> list[str]:
    """The identifiers on changed lines of code; first those that came or went."""
    old, new = ({word for file in files for word in _words(file, sign)} for sign in "-+")
    return [*sorted(old ^ new, key=_longest), *sorted(old & new, key=_longest)][:_MOST_WORDS]


def changed_messages(files: Sequence[ChangedFile]) -> list[str]:
    """The phrases in strings on changed lines of code, which a test may expect."""
    code = [_code(file, sign) for file in files if is_code_path(file.path) for sign in "-+"]
    parts = {part.strip(" ,.:") for text in code for _, string in _STRING.findall(text) for part in _HOLE.split(string)}
    return sorted((part for part in parts if len(part) >= 10 and " " in part), key=_longest)[:_MOST_LINES]


def _words(file: ChangedFile, sign: str) -> Collection[str]:
    return [word for word in _IDENTIFIER.findall(_code(file, sign)) if _COMPOUND.search(word)]


def _code(file: ChangedFile, sign: str) -> str:
    return "\n".join(line.text for line in file.lines(sign) if not is_comment(line.text))


def _longest(word: str) -> tuple[int, str]:
    return -len(word), word


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _add_users(leads: Leads, files: Sequence[ChangedFile], uses: Sequence[Edge]) -> None:
    for change in (change for file in files for change in file.real):
        users = by_file(edge for edge in uses if edge.target == change.new and not is_test(edge.origin))
        urgency = _URGENCY.get(change.what, 0.5) * (1.0 if change.symbol.kind in CALLABLE_KINDS else 0.7)
        for path, own in users.items():
            signal = "users" if any(edge.certain or edge.via for edge in own) else "possible"
            strength = urgency / len(users) ** 0.25 * (1.0 if role_of(path) == "source" else 0.3)
            leads.add(path, signal, Signal(strength, f"uses {change.symbol.name}"), own)


def _add_neighbours(leads: Leads, sides: Comparison, file: ChangedFile, name: str) -> None:
    """What the changed lines use, and what imports the file."""
    new, added = sides.new, {line.number for line in file.lines("+")}
    before, replaced = (
        set(re.findall(r"[\w$]+", text))
        for text in (sides.old.text(file.pair.old or ""), "\n".join(line.text for line in file.lines("-")))
    )
    inside = {line.number for c in file.real if c.symbol.kind in CALLABLE_KINDS for line in c.lines}
    # `codec.Fresh` cannot be bound before `Fresh` is written, but tells where it would be.
    members = {*re.findall(r"\b(\w+)(?:\.|::)(?=(\w+))", _code(file, "+"))}
    modules = {module for module, member in sorted(members)[:200] if not new.defining(member)}
    known = cache(lambda: {edge.target.path for edge in sides.old_graph.edges(file.pair.old)} if file.pair.old else ())
    for edge in (edge for edge in sides.graph.edges(file.path) if edge.certain):
        target, path = edge.target, edge.target.path
        if edge.line in added and target.kind == "file":
            leads.add(path, "used", Signal(0.0, "") if path in known() else Signal(0.8, f"{name} now imports this"))
        elif edge.line in added and target.name not in replaced and target.kind != "field":
            leads.add(
                path,
                "used",
                Signal(0.6 if target.name in before else 1.0, f"defines {target.name}, which {name} now uses"),
            )
        elif edge.kind == "imports" and (module := _stem(path) if target.kind == "file" else target.name) in modules:
            leads.add(path, "used", Signal(0.6, f"a changed line uses {module}"))
        elif edge.line in inside:
            leads.add(path, "near", Signal(1.0, ""))
        leads.add(path, "imported", Signal(1.0, ""))
    offered = [c.symbol.name for c in file.real if c.what == "added" and _is_offered(new, c.symbol)]
    for path in {edge.origin.path for edge in sides.graph.importers(file.path)}:
        leads.add(path, "imports", Signal(1.0, f"imports {name}"))
        if offered and all(s.kind in VALUE_KINDS for s in new.facts(path).symbols) and offered[0] not in new.text(path):
            leads.add(path, "exports", Signal(1.0, f"exports from {name}, but not {offered[0]}"))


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
    others = {edge.origin for base in [symbol, *bases] for edge in graph.implementations(base)}
    others |= {base for base in bases if change.what == "signature" or not base.abstract}
    namesakes = [s for path in new.defining(symbol.name)[:20] for s in new.facts(path).symbols if s.name == symbol.name]
    others |= {
        s for s in namesakes if len(namesakes) <= 3 and s.qualified == symbol.qualified and _COMPOUND.search(s.name)
    }
    if symbol.parent >= 0 and change.what == "added" and symbol.kind == "method":
        heirs = [
            e.origin
            for e in graph.implementations(new.facts(symbol.path).symbols[symbol.parent])
            if not is_test(e.origin)
        ]
        for heir in heirs if len(heirs) <= 6 else ():
            leads.add(
                heir.path, "subtype", Signal(len(heirs) ** -0.5, f"{title(heir)} inherits {symbol.name}", heir.line)
            )
    wrappers = {edge.origin for lead in leads.found.values() for edge in lead.edges if edge.target == symbol}
    others = {other for other in others - wrappers if other.path != symbol.path and not is_test(other)}
    for other in sorted(others):
        leads.add(
            other.path,
            "parallel",
            Signal(1 / len(others) ** 0.5, f"{title(other)} is parallel to it" * (len(others) <= 6), other.line),
        )


def _add_documents(leads: Leads, change: Change) -> None:
    symbol = change.old
    if not symbol or change.what == COSMETIC or symbol.kind == "file":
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
