"""Find the tests of definitions and files, likeliest first, each with its reason.

Invariant: only files that hold test cases are named, and finding none is never called "untested".
"""

import math
import posixpath
import re
from collections.abc import Iterable, Sequence

from ..indexer import languages
from ..indexer.facts import CALLABLE_KINDS, Snapshot, Symbol
from ..indexer.graph import Edge, Graph
from ..indexer.history import Commit, recent_commits
from ..indexer.roles import role_of
from .leads import COMMON, Lead, Leads, Signal, by_file
from .pack import Draft, Form, Item, echo, listing, plural
from .quote import title
from .request import Request, is_under

SEARCHED = "calls up to 4 steps away, imports, file names and commit history"
_STEPS, _BREADTH = 4, 25  # of the walk through callers
# In the order in which reasons are given.
_WEIGHTS = {"changed": 3.0, "calls": 1.2, "reaches": 0.5, "imports": 0.3, "name": 1.5, "history": 1.5, "words": 0.6}
_ENOUGH = 0.45  # for a file that no edge leads to
_TEST_FILE = re.compile(r"[._-](test|spec)\.\w+$|[a-z0-9](Tests?|Spec)\.\w+$")


def find_tests(
    snapshot: Snapshot,
    graph: Graph,
    commits: Sequence[Commit],
    symbols: Sequence[Symbol],
    paths: Sequence[str],
    *,
    changed: bool = False,
    words: Iterable[str] = (),
    known: Iterable[Edge] = (),
) -> list[Lead]:
    """If `paths` were `changed`, those that are tests count too. `known` are further uses of the symbols."""
    inline: set[str] = set()  # source files whose own tests were reached
    leads = Leads(snapshot, lambda path: role_of(path) == "test" or path in inline)
    for step, edges in enumerate(_walk(snapshot, graph, symbols, known)):
        for path, own in by_file(edge for edge in edges if is_test(edge.origin)).items():
            inline.add(path)
            sure = [edge for edge in own if edge.certain]
            first = (sure or own)[0]
            many = min(1.0, 0.6 + math.log(len({edge.origin for edge in sure or own})) / 8)
            if step:
                leads.add(path, "reaches", Signal(many / step, f"reaches it through {title(first.target)}"))
            else:
                verb = ("calls" if first.kind == "calls" else "uses") if sure else "possibly calls"
                leads.add(path, "calls", Signal(many if sure else many / 3, f"{verb} {first.target.name}"), sure or own)
    for path in paths:
        it = "it" if len(paths) == 1 else posixpath.basename(path)
        for edge in graph.importers(path) if snapshot.check_deadline() else ():
            leads.add(edge.origin.path, "imports", Signal(1.0, f"imports {it}"))
        if changed:
            inline.update(symbol.path for symbol in symbols if symbol.test)
            leads.add(path, "changed", Signal(1.0, "changed"))
        if posixpath.basename(path) == "conftest.py":  # pytest imports it for every test below
            for other in (other for other in snapshot.paths if is_under(other, posixpath.dirname(path))):
                leads.add(other, "imports", Signal(1.0, f"lies below {it}"))
    sources = [path for path in paths if role_of(path) != "test"]
    leads.add_names(sources, (path for path in snapshot.paths if "est" in path or "pec" in path))
    leads.add_history(commits, set(sources))
    leads.add_words(words)
    tied = {"changed", "calls", "reaches", "imports"}
    found = (lead for lead in leads.ranked(_WEIGHTS) if tied & lead.signals.keys() or lead.score >= _ENOUGH)
    return [lead for lead in found if holds_tests(snapshot, lead.path)]


def is_test(symbol: Symbol) -> bool:
    return symbol.test or role_of(symbol.path) == "test"


def holds_tests(snapshot: Snapshot, path: str) -> bool:
    """False for fixtures, helpers and data, which a runner cannot be given."""
    if "/testdata/" in f"/{path}" or not languages.is_code(languages.language_of(path, "")):
        return False
    return bool(_TEST_FILE.search(path)) or any(map(_is_case, snapshot.facts(path).symbols))


def _is_case(symbol: Symbol) -> bool:
    return symbol.test or (symbol.kind in CALLABLE_KINDS and symbol.name.lower().startswith("test"))


def uses_of(snapshot: Snapshot, graph: Graph, symbol: Symbol) -> list[Edge]:
    """Calls and other uses, without imports. Empty for a name that is too common to bind in time."""
    if symbol.kind in ("file", "impl", "test") or is_common(snapshot, symbol):
        return []
    find = (
        graph.callers
        if symbol.kind in ("method", "constructor") and not _is_read(snapshot, symbol)
        else graph.references
    )
    return [edge for edge in find(symbol) if edge.kind not in ("imports", "overrides") and edge.origin != symbol]


def _is_read(snapshot: Snapshot, symbol: Symbol) -> bool:
    """A method that its own file names without calling is a property or a callback."""
    return bool(
        re.search(
            rf"property\s+def {re.escape(symbol.name)}\b|(\.|::|get ){re.escape(symbol.name)}\b(?!\()",
            snapshot.text(symbol.path),
        )
    )


def is_common(snapshot: Snapshot, symbol: Symbol) -> bool:
    name = symbol.qualified.split(".")[-2:][0] if symbol.kind == "constructor" else symbol.name
    return len(snapshot.mentioning(name)) > COMMON


def _walk(snapshot: Snapshot, graph: Graph, symbols: Sequence[Symbol], known: Iterable[Edge]) -> Iterable[list[Edge]]:
    """The uses of the symbols, then the uses of their users, and so on. Only the first step may be a guess."""
    seen, level = set(symbols), symbols
    for step in range(_STEPS):
        edges = [edge for symbol in level if snapshot.check_deadline() for edge in uses_of(snapshot, graph, symbol)]
        edges = [edge for edge in edges if edge.certain or edge.via] if step else [*edges, *known]
        yield edges
        users = {_outermost(snapshot, edge.origin) for edge in edges if edge.certain or edge.via} - seen
        seen |= users
        counted = sorted(
            (len(snapshot.mentioning(user.name)), user)
            for user in users
            if user.kind in CALLABLE_KINDS and not (is_test(user) and user.name.lower().startswith("test"))
        )
        level = [user for count, user in counted[:_BREADTH] if count <= COMMON // 10]


def _outermost(snapshot: Snapshot, symbol: Symbol) -> Symbol:
    """A nested function runs for those who call the function around it."""
    symbols = snapshot.facts(symbol.path).symbols
    while symbol.parent >= 0 and symbols[symbol.parent].kind in CALLABLE_KINDS:
        symbol = symbols[symbol.parent]
    return symbol


def describe(lead: Lead, value: float, heading: str = "", most: int = 2) -> Item:
    """A test file and its reasons, and with room the cases that use the definition."""
    cases = list(dict.fromkeys(echo(edge.origin.name, 50) for edge in lead.edges if edge.origin.kind != "file"))
    names = ", ".join(cases[:most] + [f"+{len(cases) - most}"] * (len(cases) > most))
    implied = ("imports", "reaches", "name", "words") if "calls" in lead.signals else ()
    full = lead.told(2, *implied)
    return Item([Form(lead.told(1), value), Form(full + f": {names}" * bool(names), value / 2)], heading, lead.path)


def show_tests(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    view, first = request.view, symbols[0]
    members = [
        member
        for owner in symbols
        for member in view.facts(owner.path).symbols
        if member.kind in CALLABLE_KINDS and member.qualified == f"{owner.qualified}.{member.name}"
    ]
    asked = list(dict.fromkeys([*symbols, *members]))
    found = find_tests(view, request.graph, recent_commits(view.root), asked, sorted({s.path for s in symbols}))
    found = [lead for lead in found if request.covers(lead.path)]
    name = first.path if first.kind == "file" else f"{title(first)} ({first.path}:{first.line})"
    if not found:
        return Draft(f"{name}: no test found{request.where} by {SEARCHED}. One may still reach it another way.")
    items = [describe(lead, 1.0, most=5) for lead in found]
    return listing(f"{name}: {plural(len(found), 'test file')}{request.where}, likeliest first", items, offset)
