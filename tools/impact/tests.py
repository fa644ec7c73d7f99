"""Find the tests of definitions and files, likeliest first, each with its reason.

Invariant: only files that hold test cases are named, and finding none is never called "untested".
"""

import math
import posixpath
import re
from collections.abc import Iterable, Sequence

from ...indexer import languages
from ...indexer.facts import CALLABLE_KINDS, Snapshot, Symbol
from ...indexer.graph.graph import Edge, Graph
from ...indexer.revisions.history import Commit, recent_commits
from ...indexer.text.roles import role_of
from ..packing.pack import Draft, Form, Item, echo, listing, plural
from ..packing.quote import title
from ..request import Request, is_under
from .leads import Lead, Leads, Signal, by_file, it
from .uses import MOST_USERS, called, is_case, is_test, walk

SEARCHED = "calls up to 4 steps away, imports, file names and commit history"
_MOST_QUOTING = 4  # files; a phrase that more tests hold picks none of them
# In the order in which reasons are given.
_WEIGHTS = {
    "itself": 3.0,
    "calls": 1.0,
    "reaches": 0.5,
    "name": 1.1,
    "message": 1.0,  # it holds words that stand in a string on a changed line
    "imports": 0.2,
    "user": 1.1,  # it is named like the definition, or a file that uses it
    "history": 1.9,
    "possible": 0.5,
    "words": 1.0,
}
_ENOUGH = 0.45  # for a file that no edge leads to
_FEW = 3  # test files
_MAYBE_TEST = re.compile("test|spec|e2e", re.I)
_MARK = re.compile(r"[._-](test|spec)(?=\.\w+$)")
_TEST_FILE = re.compile(r"[._-](test|spec)\.\w+$|[a-z0-9](Tests?|Spec)\.\w+$|(^|/)test_[^/]*\.py$")


def find_tests(
    snapshot: Snapshot,
    graph: Graph,
    commits: Sequence[Commit],
    steps: Sequence[Sequence[Edge]],
    paths: Sequence[str],
    words: Iterable[str] = (),
    messages: Iterable[str] = (),
) -> list[Lead]:
    """The tests of files, given the `steps` of a walk from the definitions in question."""
    # Source files may have tests of their own.
    inline = {path for path in paths if any(s.test for s in snapshot.facts(path).symbols)}
    leads = Leads(snapshot, lambda path: role_of(path) == "test" or path in inline)

    for step, edges in enumerate(steps):
        for path, own in by_file(edge for edge in edges if is_test(edge.origin)).items():
            inline.add(path)
            sure = [edge for edge in own if edge.certain]
            first = (sure or own)[0]
            many = min(1.0, 0.6 + math.log(len({edge.origin for edge in sure or own})) / 8)
            if step:
                leads.add(path, "reaches", Signal(many / step, f"reaches it through {title(first.target)}"))
            elif sure:
                verb = "calls" if first.kind == "calls" else "uses"
                leads.add(path, "calls", Signal(many, f"{verb} {called(first.target)}"), sure)
            else:
                leads.add(path, "possible", Signal(many, f"possibly calls {called(first.target)}"))
    for path in paths:
        leads.add(path, "itself", Signal(1.0 if role_of(path) == "test" else 0.3, "holds tests itself"))
        for edge in graph.importers(path) if snapshot.check_deadline() else ():
            leads.add(edge.origin.path, "imports", Signal(1.0, f"imports {it(path, paths)}"))
        if posixpath.basename(path) == "conftest.py":  # pytest imports it for every test below
            for other in (other for other in snapshot.paths if is_under(other, posixpath.dirname(path))):
                leads.add(other, "imports", Signal(1.0, "lies below conftest.py"))
    sources = [path for path in paths if role_of(path) != "test"]
    candidates = [path for path in snapshot.paths if _MAYBE_TEST.search(path)]
    # `utils.test.ts` beside another `utils.ts` is that one's.
    free = [
        path for path in candidates if (own := _MARK.sub("", path)) in (path, *sources) or own not in snapshot.paths
    ]
    leads.add_names("name", {path: f"named like {it(path, sources)}" for path in sources}, free)
    users = by_file(e for e in steps[0] if e.certain and not is_test(e.origin) and e.origin.path not in paths)
    named = {path: f"named like {posixpath.basename(path)}, which uses it" for path in users}
    named = named if len(named) <= MOST_USERS else {}
    named |= {edge.target.name: f"named like {edge.target.name}" for edge in steps[0] if edge.target.parent < 0}
    leads.add_names("user", named, candidates)
    leads.add_history(commits, set(sources))
    leads.add_words(words)
    for message in messages:
        holders = [path for path in snapshot.mentioning(message) if role_of(path) == "test"]
        holders = [path for path in holders if len(holders) <= MOST_USERS and message in snapshot.text(path)]
        for path in holders if len(holders) <= _MOST_QUOTING else ():
            leads.add(path, "message", Signal(len(holders) ** -0.5, f'has "{echo(message, 40)}"'))
    tied = {"itself", "calls", "possible", "reaches", "imports"}
    found = (lead for lead in leads.ranked(_WEIGHTS) if tied & lead.signals.keys() or lead.score >= _ENOUGH)
    tests = [lead for lead in found if holds_tests(snapshot, lead.path)]
    # A commit or two in common is no count worth giving, and only fills a short list.
    faint = [x for x in leads.found.values() if "history" in x.signals and x.score >= _ENOUGH and not x.reasons(1)]
    for lead in sorted(faint, key=lambda lead: (-lead.score, lead.path)):
        if len(tests) < _FEW and holds_tests(snapshot, lead.path):
            lead.signals["history"] = Signal(0, f"has changed with {'one of them' if sources[1:] else 'it'}")
            tests.append(lead)
    return tests


def holds_tests(snapshot: Snapshot, path: str) -> bool:
    """False for fixtures, helpers and data, which a runner cannot be given."""
    if "/testdata/" in f"/{path}" or not languages.is_code(languages.language_of(path, "")):
        return False
    return bool(_TEST_FILE.search(path)) or any(map(is_case, snapshot.facts(path).symbols))


def describe(lead: Lead, value: float, heading: str = "", most: int = 2) -> Item:
    """A test file and its reasons, and with room the cases that use the definition."""
    cases = list(dict.fromkeys(echo(edge.origin.name, 50) for edge in lead.edges if edge.origin.kind != "file"))
    names = ", ".join(cases[:most] + [f"+{len(cases) - most}"] * (len(cases) > most))
    implied = ("imports", "reaches", "name", "user", "possible", "words") * ("calls" in lead.signals)
    full = lead.told(2, *implied, *["user"] * bool(lead.reasons(1, "user")))
    return Item([Form(lead.told(1), value), Form(full + f": {names}" * bool(names), value / 2)], heading, lead.path)


def show_tests(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    view, first = request.view, symbols[0]
    members = [
        member
        for owner in symbols
        for member in view.facts(owner.path).symbols
        if member.kind in CALLABLE_KINDS and member.qualified == f"{owner.qualified}.{member.name}"
    ]
    steps = walk(view, request.graph, list(dict.fromkeys([*symbols, *members])))
    found = find_tests(view, request.graph, recent_commits(view.root), steps, sorted({s.path for s in symbols}))
    found = [lead for lead in found if request.covers(lead.path)]
    name = first.path if first.kind == "file" else f"{title(first)} ({first.path}:{first.line})"
    if not found:
        return Draft(f"{name}: no test found{request.where} by {SEARCHED}. One may still reach it another way.")
    items = [describe(lead, 1.0, most=5) for lead in found]
    return listing(f"{name}: {plural(len(found), 'test file')}{request.where}, likeliest first", items, offset)
