"""What is tied to a definition: callers, callees, references, implementations, impact and call paths."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial

from ...indexer.facts import Symbol
from ...indexer.graph.graph import Edge
from ...indexer.languages import is_code, rules
from ...indexer.text.roles import is_template, role_of
from ..lookup.names import is_product
from ..packing.pack import Draft, Form, Item, listing, plural
from ..packing.quote import lines_of, locate, signature, site, title
from ..request import Request

_POSSIBLE = "possible (receiver type unknown):"
_IMPACT_STEPS, _IMPACT_BREADTH = 4, 150
_PATH_STEPS = 12
_RARE_NAME, _FEW_PLACES = 100, 3  # files that mention it; places that are named
_NO_CODE = re.compile(r""""[^"]*+"|'[^']*+'|`[^`]*+`|(?://|/\*|#\s|^\s*+(?:\*|--)\s).*""")


def name_of(symbols: Sequence[Symbol]) -> str:
    first = symbols[0]
    if first.kind == "file":
        return first.path
    name = f"{title(first)} ({first.path}:{first.line})"
    others = len({symbol.qualified for symbol in symbols}) - 1
    return f"{name} and {others} more" if others else name


def callers(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    edges = _gather(request, request.graph.callers, symbols)
    through = sum(edge.via is not None for edge in edges)
    head = _counted(symbols, edges, "caller", f"{through} through an interface" * bool(through)) + request.where
    if not edges:
        others = len(_gather(request, request.graph.references, symbols))
        head = f"{name_of(symbols)}: no calls found{request.where}. " + (
            f"{plural(others, 'other use')}: show=references"
            if others
            else "It may still be called by a framework, by reflection or from outside."
        )
    notes = [_untied(request, symbols, edges, r" ?\("), _elsewhere(request, symbols[0], "template", is_template)]
    return listing(head, edges, offset, "\n".join(filter(None, notes)), partial(_site, request))


def references(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    edges = _gather(request, request.graph.references, symbols)
    head = _counted(symbols, edges, "reference") + request.where
    notes = [
        _untied(request, symbols, edges, r"(?!\w)" if symbols[0].kind == "constant" or not edges else r" ?\("),
        _elsewhere(request, symbols[0], "non-code file", lambda path: not is_code(request.view.files[path].language)),
    ]
    if not is_code(request.view.files[symbols[0].path].language):  # nothing is bound to a key, table or message
        notes = [_elsewhere(request, symbols[0], "other file", lambda _: True)]
    return listing(head, edges, offset, "\n".join(filter(None, notes)), partial(_site, request))


def _untied(request: Request, symbols: Sequence[Symbol], edges: Sequence[Edge], after: str) -> str:
    """Points to the code that spells a name and has no edge to it: a library's namesake, or a use that binding missed.

    Only for a name with no other meaning in the project, and in few files, since any other has many such lines.
    """
    view, first = request.view, symbols[0]
    paths = view.mentioning(first.name) if first.kind != "file" else ()
    if not 0 < len(paths) <= _RARE_NAME:
        return ""
    namesakes = [s for path in view.defining(first.name) for s in view.facts(path).symbols if s.name == first.name]
    if any(not (s in symbols or s.abstract or s.kind in ("impl", "constructor")) for s in namesakes):
        return ""
    known = {(edge.origin.path, edge.line) for edge in edges} | {(s.path, s.line) for s in namesakes}
    family = rules(view.files[first.path].language).namespace("")
    spelt = re.compile(rf"(?<![\w$]){re.escape(first.name)}{after}")
    places = [
        f"{path}:{number}"
        for path in sorted(filter(request.covers, paths), key=lambda path: (role_of(path) != "source", path))
        if is_code(language := view.files[path].language) and rules(language).namespace("") == family
        for number, line in enumerate(lines_of(view, path), 1)
        if first.name in line and (path, number) not in known and spelt.search(_NO_CODE.sub("", line))
    ]
    more = f" and {len(places) - _FEW_PLACES} more: text:{first.name}" * (len(places) > _FEW_PLACES)
    return f"Perhaps also (spelt alike, not bound): {', '.join(places[:_FEW_PLACES])}{more}" if places else ""


def _elsewhere(request: Request, symbol: Symbol, noun: str, counts: Callable[[str], bool]) -> str:
    """Points to the files that have no edges, and may yet use a definition."""
    paths = request.view.mentioning(symbol.name) if symbol.kind != "file" else ()
    count = sum(path != symbol.path and request.covers(path) and counts(path) for path in paths)
    return f"The word is also in {plural(count, noun)}: text:{symbol.name}" if count else ""


def callees(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    first: dict[Symbol, Edge] = {}
    edges = [edge for symbol in symbols for edge in request.graph.callees(symbol) if request.covers(edge.target.path)]
    for edge in sorted(edges, key=lambda edge: (not edge.certain, not edge.via, _heading(edge))):
        first.setdefault(edge.target, edge)
    items = [_definition(request, edge.target, edge) for edge in first.values()]
    return listing(_counted(symbols, first.values(), "callee") + (request.where or " in the project"), items, offset)


def implementations(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    edges = _gather(request, request.graph.implementations, symbols)
    bodies = {edge.origin.qualified for edge in edges if not edge.origin.abstract}
    edges = [edge for edge in edges if not (_is_prototype(request, edge.origin) and edge.origin.qualified in bodies)]
    bases = sorted({edge.target for symbol in symbols for edge in request.graph.bases(symbol)})
    note = f"It implements: {'; '.join(map(locate, bases))}" if bases else ""
    items = [_definition(request, edge.origin, edge) for edge in edges]
    return listing(_counted(symbols, edges, "implementation") + request.where, items, offset, note)


def _is_prototype(request: Request, symbol: Symbol) -> bool:
    return symbol.abstract and rules(request.view.files[symbol.path].language).prototypes


def impact(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    """Dependants, step by step outwards along certain edges and through interfaces."""
    graph = request.graph
    seen, level = set(symbols), list(symbols)
    items: list[Item] = []
    found: list[Symbol] = []
    guessed: set[Symbol] = set()
    note = ""
    for step in range(1, _IMPACT_STEPS + 1):
        edges = [
            edge
            for symbol in level
            for edge in (*graph.references(symbol), *graph.callers(symbol), *graph.implementations(symbol))
            if edge.kind != "imports" or symbol.kind == "file"
        ]
        guessed |= {edge.origin for edge in edges if not edge.certain and step == 1}
        reached = sorted({edge.origin for edge in edges if edge.certain or edge.via} - seen)
        seen.update(reached)
        shown = [symbol for symbol in reached if request.covers(symbol.path)]
        found += shown
        items += _by_file(shown, f"{'direct' if step == 1 else f'{step} steps away'} ({len(shown)}):")
        level = [symbol for symbol in reached if is_product(symbol) and symbol.kind != "file"]
        if level and (step == _IMPACT_STEPS or len(level) > _IMPACT_BREADTH):
            note = f"Not followed further: the dependants of {plural(len(level), 'definition')} in the last step."
            break
    guesses = sorted(symbol for symbol in guessed - seen if request.covers(symbol.path))
    items += _by_file(guesses, f"possible, direct ({len(guesses)}):")
    files, tests = {symbol.path for symbol in found}, sum(not is_product(symbol) for symbol in found)
    head = f"{name_of(symbols)}: {plural(len(found), 'dependant')} in {plural(len(files), 'file')}{request.where}"
    return listing(head + f", {tests} of them in tests or examples" * bool(tests), items, offset, note)


def call_path(request: Request, sources: Sequence[Symbol], goals: Sequence[Symbol]) -> Draft:
    """The shortest chain of certain calls; failing that, one with guesses."""
    chain = _shortest(request, sources, goals, guessing=False) or _shortest(request, sources, goals, guessing=True)
    if not chain:
        return Draft(
            f"No call path of up to {_PATH_STEPS} steps found from {name_of(sources)} to {name_of(goals)}. "
            "A stored callback or reflection may still connect them: try show=callers on the second."
        )
    items: list[Item] = []
    for edge in chain:
        form = site(request.view, edge.origin.path, edge.line, edge.origin, about=(edge.via or edge.target).name)
        marks = " (possible)" * (not edge.certain) + (f" (through {title(edge.via)})" if edge.via else "")
        items.append(Item([form._replace(text=form.text + marks)], path=edge.origin.path))
    items.append(Item([Form(locate(chain[-1].target))], path=chain[-1].target.path))
    names = [title(chain[0].origin) or chain[0].origin.path, *(title(edge.target) for edge in chain)]
    return listing("flow: " + " → ".join(names), items, 0)


def _shortest(request: Request, sources: Sequence[Symbol], goals: Sequence[Symbol], *, guessing: bool) -> list[Edge]:
    graph, wanted = request.graph, set(goals)
    chains: dict[Symbol, list[Edge]] = {symbol: [] for symbol in sources}
    level = list(sources)
    for _ in range(_PATH_STEPS):
        following: list[Symbol] = []
        for symbol in level:
            if not request.view.check_deadline():
                return []
            for call in graph.callees(symbol):
                overriders = graph.implementations(call.target) if call.target.kind == "method" else []
                onward = [call._replace(target=edge.origin, via=call.target) for edge in overriders]
                onward += [call._replace(target=member) for member in _constructors(request, call.target)]
                for edge in (call, *onward) if call.certain or guessing else ():
                    if edge.target in wanted:
                        return [*chains[symbol], edge]
                    if edge.target not in chains:
                        chains[edge.target] = [*chains[symbol], edge]
                        # A class holds all its methods' calls, but calling it runs only the constructor.
                        following += [edge.target] * (edge.target.kind not in ("class", "struct"))
        level = following
    return []


def _constructors(request: Request, owner: Symbol) -> list[Symbol]:
    symbols = request.view.facts(owner.path).symbols if owner.kind == "class" else []
    return [symbol for symbol in symbols if symbol.parent == owner.number and symbol.kind == "constructor"]


def _gather(request: Request, find: Callable[[Symbol], list[Edge]], symbols: Sequence[Symbol]) -> list[Edge]:
    """One edge for each line: the certain first, and among them the product's own code before its tests.

    What a file or folder does with its own definitions comes last.
    """
    whole = {symbol.path for symbol in symbols if symbol.kind == "file"}
    edges = [edge for symbol in symbols for edge in find(symbol) if request.covers(edge.origin.path)]
    edges.sort(key=lambda e: (e.origin.path in whole, not is_product(e.origin), e.origin.path, e.line))
    edges.sort(key=lambda e: (not e.certain, not e.via, _heading(e)))
    first: dict[tuple[str, int], Edge] = {}
    for edge in edges:
        first.setdefault((edge.origin.path, edge.line), edge)
    return list(first.values())


def _heading(edge: Edge) -> str:
    if edge.via:
        return f"possible (through {title(edge.via)}):"
    return "" if edge.certain else _POSSIBLE if edge.kind == "calls" else "possible:"


def _counted(symbols: Sequence[Symbol], edges: Collection[Edge], noun: str, between: str = "") -> str:
    possible = sum(not edge.certain and not edge.via for edge in edges)
    counts = [plural(sum(edge.certain for edge in edges), noun), between, f"{possible} possible" * bool(possible)]
    return f"{name_of(symbols)}: {', '.join(filter(None, counts))}"


def _site(request: Request, edge: Edge) -> Item:
    form = site(request.view, edge.origin.path, edge.line, edge.origin, about=edge.target.name)
    return Item([form], _heading(edge), edge.origin.path)


def _definition(request: Request, symbol: Symbol, edge: Edge) -> Item:
    place = locate(symbol)
    return Item([Form(place), Form(f"{place}: {signature(request.view, symbol, 120)}")], _heading(edge), symbol.path)


def _by_file(symbols: Sequence[Symbol], heading: str) -> list[Item]:
    files: dict[str, list[Symbol]] = {}
    for symbol in sorted(symbols, key=lambda symbol: not is_product(symbol)):
        files.setdefault(symbol.path, []).append(symbol)
    items: list[Item] = []
    for path, members in files.items():
        names = [title(symbol) or "top level" for symbol in members if is_product(symbol)]
        others = len(members) - len(names)
        full = f"{path}: {', '.join([*names, *[f'{others} in tests or examples'] * bool(others)])}"
        lean = f"{path} ({len(members)})"
        items.append(Item([Form(lean), Form(full if names else lean)], heading, path))
    return items
