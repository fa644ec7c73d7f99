"""Find the tests of definitions and files, likeliest first, each with its reason.

Invariant: only files that hold test cases are named, and finding none is never called "untested".
"""

import math
import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, Snapshot, Symbol, from_paths
from ...indexer.graph.graph import Edge, Graph
from ...indexer.revisions.history import Commit, recent_commits
from ...indexer.text.roles import role_of
from ..packing.pack import Draft, Form, Item, echo, join_lines, listing, plural
from ..packing.quote import subject_of, title
from ..request import Request, is_under
from .code_files import is_code_file
from .constructions import constructions_in_tests, types_shaped_by
from .leads import Lead, Leads, Signal, best_first, short_name
from .signals import add_shared_history, add_shared_words, add_similar_names
from .sought import lines_spelling
from .unsearched import unsearched_notice
from .uses import MOST_USERS, Steps, by_file, is_test, is_test_case, name_in_calls, walk

SEARCHED = "calls up to 4 steps away, imports, its name, file names and commit history"
# In the order in which reasons are given.
_WEIGHTS = {
    "itself": 3.0,  # it is one of the files in question
    "constructs": 3.0,  # it makes a value of a type whose shape is in question, perhaps through a helper
    "calls": 1.0,  # it certainly uses the definition
    "reaches": 0.5,  # it uses something that leads to the definition
    "name": 1.1,  # it is named like a file in question
    "message": 1.0,  # it holds words that stand in a string on a changed line
    "imports": 0.2,  # it imports a file in question
    "user": 1.1,  # it is named like the definition, or a file that uses it
    "history": 1.9,  # it often changed in the same commits
    "possible": 0.5,  # it may call the definition
    "spells": 0.6,  # it has the definition's name where binding does not explain it, as in a mock's target
    "words": 1.0,  # it has the rare identifiers of the changed lines
}
_GRAPH_SIGNALS = frozenset({"itself", "constructs", "calls", "possible", "spells", "reaches", "imports"})
_SIGNALS_IMPLIED_BY_A_CALL = frozenset({"imports", "reaches", "name", "user", "possible", "spells", "words"})
_LEAST_SCORE = 0.45  # for a file with none of the graph's signals
_SHORT_LIST = 3  # test files
_MOST_FILES_WITH_MESSAGE = 4  # a phrase that more tests hold picks none of them
_MAYBE_TEST = re.compile("test|spec|e2e", re.I)
_TEST_SUFFIX = re.compile(r"[._-](test|spec)(?=\.\w+$)")
_TEST_FILE_NAME = re.compile(r"[._-](test|spec)\.\w+$|[a-z0-9](Tests?|Spec)\.\w+$|(^|/)test_[^/]*\.py$")


class Subject(NamedTuple):
    """The code whose tests are sought."""

    paths: Sequence[str]  # the files in question
    steps: Steps  # a walk from the definitions in question
    words: Sequence[str] = ()  # identifiers that a test may share with them
    messages: Sequence[str] = ()  # phrases that a test may expect
    symbols: Sequence[Symbol] = ()  # the definitions in question


def find_tests(
    request: Request, snapshot: Snapshot, graph: Graph, commits: Sequence[Commit], subject: Subject
) -> list[Lead]:
    """Returns the test files of a subject, the likeliest first."""
    sources = [path for path in subject.paths if role_of(path) != "test"]
    # Source files may have tests of their own.
    with_tests = {path for path in subject.paths if any(symbol.test for symbol in snapshot.facts(path).symbols)}
    with_tests |= {edge.origin.path for edges in subject.steps for edge in edges if edge.origin.test}
    leads = Leads(snapshot, accepts=lambda path: role_of(path) == "test" or path in with_tests)

    _add_callers(leads, subject.steps)
    _add_subclasses_of_tests(leads, graph, subject.steps)
    _add_constructions(leads, graph, subject.symbols)
    _add_spellings(leads, request, graph, subject)
    _add_importers(leads, graph, subject.paths)
    _add_named_alike(leads, subject, sources)
    add_shared_history(leads, commits, set(sources))
    add_shared_words(leads, subject.words)
    _add_messages(leads, subject.messages)

    likely = [lead for lead in leads.ranked(_WEIGHTS) if _is_likely(lead)]
    tests = [lead for lead in likely if holds_tests(request, snapshot, lead.path) or _is_unparsed_test(snapshot, lead)]
    # A commit or two in common is no count worth giving, and only fills a short list.
    for lead in best_first(lead for lead in leads.found.values() if _has_only_faint_history(lead)):
        if len(tests) < _SHORT_LIST and holds_tests(request, snapshot, lead.path):
            lead.signals["history"] = Signal(0, f"has changed with {'one of them' if len(sources) > 1 else 'it'}")
            tests.append(lead)
    return tests


def all_test_files(request: Request, snapshot: Snapshot) -> list[str]:
    """Returns every test file that can be given to a test runner, sorted."""
    return sorted(path for path in snapshot.paths if role_of(path) == "test" and holds_tests(request, snapshot, path))


def _is_likely(lead: Lead) -> bool:
    return lead.score >= _LEAST_SCORE or not _GRAPH_SIGNALS.isdisjoint(lead.signals)


def _has_only_faint_history(lead: Lead) -> bool:
    return "history" in lead.signals and lead.score >= _LEAST_SCORE and not lead.reasons()


def holds_tests(request: Request, snapshot: Snapshot, path: str) -> bool:
    """Tells a file with test cases from fixtures, helpers and data, which a runner cannot be given."""
    if "/testdata/" in f"/{path}" or not is_code_file(request, path):
        return False
    return bool(_TEST_FILE_NAME.search(path)) or any(is_test_case(symbol) for symbol in snapshot.facts(path).symbols)


def _is_unparsed_test(snapshot: Snapshot, lead: Lead) -> bool:
    """Tells whether a file in an unknown language is named as a test, and spells a definition in question."""
    return "spells" in lead.signals and not snapshot.language(lead.path) and bool(_TEST_FILE_NAME.search(lead.path))


def _add_callers(leads: Leads, steps: Steps) -> None:
    """Adds the tests that the walk reached. The nearer they are and the more of their cases, the more they count."""
    for distance, step in enumerate(steps):
        for path, edges in by_file(edge for edge in step if is_test(edge.origin)).items():
            certain = [edge for edge in edges if edge.certain]
            best = certain or edges
            first = best[0]
            cases = {edge.origin for edge in best}
            strength = min(1.0, 0.6 + math.log(len(cases)) / 8)
            if distance > 0:
                leads.add(path, "reaches", Signal(strength / distance, f"reaches it through {title(first.target)}"))
            elif certain:
                verb = "calls" if first.kind == "calls" else "uses"
                leads.add(path, "calls", Signal(strength, f"{verb} {name_in_calls(first.target)}"), certain)
            else:
                leads.add(path, "possible", Signal(strength, f"possibly calls {name_in_calls(first.target)}"))


def _add_subclasses_of_tests(leads: Leads, graph: Graph, steps: Steps) -> None:
    """Adds the test classes that inherit a method which the walk reached and nothing calls, such as a set-up."""
    called = {edge.target for step in steps for edge in step}
    reached = dict.fromkeys(edge.origin for step in steps for edge in step if edge.certain and is_test(edge.origin))
    methods_by_class = {
        leads.snapshot.facts(method.path).symbols[method.parent]: method
        for method in reversed(reached)
        if method.kind == "method" and method.parent >= 0 and method not in called
    }
    bases = [owner for owner in methods_by_class if len(leads.snapshot.mentioning(owner.name)) > 1]
    for base in sorted(bases)[:MOST_USERS]:
        paths = {edge.origin.path for edge in graph.implementations(base)} - {base.path}
        for path in paths:
            leads.add(path, "reaches", Signal(len(paths) ** -0.5, f"inherits {title(methods_by_class[base])}"))


def _add_constructions(leads: Leads, graph: Graph, symbols: Sequence[Symbol]) -> None:
    """Adds the tests that construct a type in question. A type that very many construct says less about each."""
    for type_ in types_shaped_by(leads.snapshot, symbols):
        found = list(constructions_in_tests(leads.snapshot, graph, type_))
        files = {construction.path for construction in found}
        for construction in found:
            strength, reason = min(1.0, MOST_USERS / len(files)), f"constructs {type_.name}"
            if construction.helper:
                strength, reason = 0.9 * strength, f"{reason} through {title(construction.helper)}"
            leads.add(construction.path, "constructs", Signal(strength, reason))


def _add_spellings(leads: Leads, request: Request, graph: Graph, subject: Subject) -> None:
    """Adds the tests that have no edge to a definition in question, but a line that may well mean it."""
    bound = {edge.origin.path for edge in subject.steps[0]}

    def is_unbound_test(path: str) -> bool:
        return role_of(path) == "test" and path not in bound and path not in subject.paths

    definitions = [symbol for symbol in subject.symbols if symbol.kind != "file" and not is_test(symbol)]
    for spelling in lines_spelling(request.view, leads.snapshot, graph, definitions, within=is_unbound_test):
        if spelling.is_likely:
            leads.add(spelling.path, "spells", Signal(1.0, f"names {spelling.name}", spelling.line))


def _add_importers(leads: Leads, graph: Graph, paths: Sequence[str]) -> None:
    """Adds the files in question themselves, and the tests that import them."""
    for path in paths:
        leads.add(path, "itself", Signal(1.0 if role_of(path) == "test" else 0.3, "holds tests itself"))
        if leads.snapshot.check_deadline():
            for edge in graph.importers(path):
                leads.add(edge.origin.path, "imports", Signal(1.0, f"imports {short_name(path, paths)}"))
        folder, file_name = posixpath.split(path)
        if file_name == "conftest.py":  # pytest imports it for every test below
            for other in leads.snapshot.paths:
                if is_under(other, folder):
                    leads.add(other, "imports", Signal(1.0, "lies below conftest.py"))


def _add_named_alike(leads: Leads, subject: Subject, sources: Sequence[str]) -> None:
    """Adds the tests that are named like a source file in question, like a definition, or like a file that uses one."""
    candidates = _maybe_tests(leads.snapshot)
    unclaimed = [path for path in candidates if not _tests_another_file(leads.snapshot, path, sources)]
    add_similar_names(leads, "name", {path: f"named like {short_name(path, sources)}" for path in sources}, unclaimed)

    direct_uses = subject.steps[0]
    users = by_file(edge for edge in direct_uses if _is_use_by_other_source(edge, subject.paths))
    reasons: dict[str, str] = {}
    if len(users) <= MOST_USERS:
        reasons = {path: f"named like {posixpath.basename(path)}, which uses it" for path in users}
    reasons |= {edge.target.name: f"named like {edge.target.name}" for edge in direct_uses if edge.target.parent < 0}
    add_similar_names(leads, "user", reasons, candidates)


@from_paths
def _maybe_tests(snapshot: Snapshot) -> list[str]:
    return sorted(filter(_MAYBE_TEST.search, snapshot.paths))


def _tests_another_file(snapshot: Snapshot, path: str, sources: Sequence[str]) -> bool:
    """Tells whether a test such as `utils.test.ts` lies beside a `utils.ts` that is not among `sources`."""
    tested = _TEST_SUFFIX.sub("", path)
    return tested != path and tested in snapshot.paths and tested not in sources


def _is_use_by_other_source(edge: Edge, paths: Sequence[str]) -> bool:
    return edge.certain and not is_test(edge.origin) and edge.origin.path not in paths


def _add_messages(leads: Leads, messages: Sequence[str]) -> None:
    """Adds the tests that hold one of the phrases, if few do."""
    for message in messages:
        candidates = [path for path in leads.snapshot.mentioning(message) if role_of(path) == "test"]
        if len(candidates) > MOST_USERS:
            continue
        holders = [path for path in candidates if message in leads.snapshot.text(path)]
        if len(holders) <= _MOST_FILES_WITH_MESSAGE:
            for path in holders:
                leads.add(path, "message", Signal(len(holders) ** -0.5, f'has "{echo(message, 40)}"'))


def describe_test_file(lead: Lead, value: float, heading: str = "", most_cases: int = 2) -> Item:
    """Offers a test file with its best reason, and more fully with a second one and the cases that use the code."""
    not_worth_saying = set(_SIGNALS_IMPLIED_BY_A_CALL) if "calls" in lead.signals else set[str]()
    if "constructs" in lead.signals:
        not_worth_saying |= {"calls", "reaches", "imports"}
    if lead.reasons(without=["user"]):
        not_worth_saying.add("user")
    full = lead.describe(most_reasons=2, without=not_worth_saying)
    cases = list(dict.fromkeys(echo(edge.origin.name, 50) for edge in lead.edges if edge.origin.kind != "file"))
    if len(cases) > most_cases:
        cases = [*cases[:most_cases], f"+{len(cases) - most_cases}"]
    if names := ", ".join(cases):
        full += f": {names}"
    return Item([Form(lead.describe(most_reasons=1), value), Form(full, value / 2)], heading, lead.path)


def show_tests(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    """Answers `show=tests`: the test files of some definitions and of their methods."""
    view = request.view
    methods = [
        member
        for owner in symbols
        for member in view.facts(owner.path).symbols
        if member.kind in CALLABLE_KINDS and member.qualified == f"{owner.qualified}.{member.name}"
    ]
    subject = Subject(
        paths=sorted({symbol.path for symbol in symbols}),
        steps=walk(view, request.graph, list(dict.fromkeys([*symbols, *methods]))),
        symbols=symbols,
    )
    found = find_tests(request, view, request.graph, recent_commits(view.root), subject)
    found = [lead for lead in found if request.covers(lead.path)]
    name = subject_of(symbols)
    if not found:
        head = f"{name}: no test found{request.where} by {SEARCHED}. One may still reach it another way."
        return Draft(join_lines(head, unsearched_notice(request)))
    items = [describe_test_file(lead, value=1.0, most_cases=5) for lead in found]
    head = f"{name}: {plural(len(found), 'test file')}{request.where}, likeliest first"
    return listing(join_lines(head, unsearched_notice(request)), items, offset)
