"""List what is tied to a definition: callers, callees, references, implementations, impact and call paths.

Invariant: certain edges come first, and every guess is labelled as possible.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from ...indexer.facts import Symbol
from ...indexer.graph.graph import Edge
from ...indexer.languages import is_schema, rules
from ..impact.unsearched import unsearched_notice
from ..lookup.libraries import library_callees
from ..lookup.names import is_product
from ..packing.pack import Draft, Form, Item, echo, join_lines, listing, plural
from ..packing.quote import locate, signature, site, subject_of, title
from ..request import Request
from .traversal import LONGEST_CHAIN, find_dependants, runs_accessor, shortest_call_chain
from .unbound import Unbound, count_by_kind, find_unbound, listing_with_unbound, unbound_item


def callers(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    """Lists the lines that call the definitions, and then those that spell their names and may do so."""
    if _is_used_without_calls(request, symbols[0]):
        return references(request, symbols, offset)
    all_uses = _edges_to(request, request.graph.references, symbols)
    accessor_uses = [edge for edge in all_uses if runs_accessor(edge)]
    edges = _one_for_each_line([*_edges_to(request, request.graph.callers, symbols), *accessor_uses])
    calling_lines = {(edge.origin.path, edge.line) for edge in edges}
    other_uses = [edge for edge in all_uses if (edge.origin.path, edge.line) not in calling_lines]
    unbound = find_unbound(request, symbols, [*edges, *other_uses], only_calls=True)
    if edges or _likely_lines(unbound):
        through_interface = len([edge for edge in edges if edge.via])
        head = _counts(symbols, edges, "caller", through_interface, _likely_lines(unbound)) + request.where
        if values := [edge for edge in other_uses if edge.kind == "passes"]:
            head += f". Used as a value on {plural(len(values), 'line')}: show=references"
    elif other_uses:
        head = f"{subject_of(symbols)}: no calls found{request.where}. "
        first = other_uses[0]
        head += f"{plural(len(other_uses), 'other use')}, such as {first.origin.path}:{first.line}: show=references"
    else:
        head = f"{subject_of(symbols)}: no calls found{request.where}. "
        head += "It may still be called by a framework, by reflection or from outside."
    head = join_lines(head, *_crowded_notes(request, symbols), unsearched_notice(request))
    return listing_with_unbound(request, head, edges, unbound, offset, partial(_use_item, request))


def _is_used_without_calls(request: Request, symbol: Symbol) -> bool:
    """Tells whether a definition is part of a schema, or is a component's file. Its callers are then all its users."""
    language = request.view.language(symbol.path)
    if symbol.kind == "file" and language and rules(language).has_markup:
        return True
    return is_schema(language) and symbol.kind not in ("function", "section")  # an operation or a target is called


def references(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    """Lists the lines that use the definitions in any way, and then the others that spell their names."""

    def uses_and_declarations(symbol: Symbol) -> list[Edge]:
        """A rename also touches the members that a method overrides."""
        overridden = [edge.target for edge in request.graph.bases(symbol) if edge.kind == "overrides"]
        declarations = [Edge("overrides", base, base.line, symbol, certain=True) for base in overridden]
        return [*request.graph.references(symbol), *declarations]

    edges = _edges_to(request, uses_and_declarations, symbols)
    unbound = find_unbound(request, symbols, edges, only_calls=False)
    head = _counts(symbols, edges, "reference", unbound_lines=_likely_lines(unbound)) + request.where
    head = join_lines(head, *_crowded_notes(request, symbols), unsearched_notice(request))
    return listing_with_unbound(request, head, edges, unbound, offset, partial(_use_item, request))


def _crowded_notes(request: Request, symbols: Sequence[Symbol]) -> list[str]:
    """Returns a line for each key of the definitions that is too common to be followed."""
    keys = dict.fromkeys(
        crowded for symbol in request.until_deadline(symbols) for crowded in request.graph.crowded(symbol)
    )
    return [
        f"Not followed: {echo(key)} is used in {plural(files, 'file')} and has {plural(offers, 'handler')}. "
        f"See text:{echo(key)}"
        for key, files, offers in keys
    ]


def _likely_lines(unbound: Unbound) -> int:
    return len([spelling for spelling in (*unbound.shown, *unbound.held_back) if spelling.is_likely])


def callees(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    """Lists the project's definitions that the given ones call, each once, and then the installed libraries'."""
    edges = [edge for symbol in request.until_deadline(symbols) for edge in request.graph.callees(symbol)]
    for symbol in request.until_deadline(symbols):
        is_in_schema = is_schema(request.view.language(symbol.path))
        edges += (edge for edge in request.graph.uses(symbol) if is_in_schema or runs_accessor(edge))
    edges = [edge for edge in edges if request.covers(edge.target.path)]
    surest: dict[Symbol, Edge] = {}
    for edge in sorted(edges, key=_certain_first):
        surest.setdefault(edge.target, edge)
    items = [_definition_item(request, target, edge) for target, edge in surest.items()]
    head = _counts(symbols, surest.values(), "callee") + (request.where or " in the project")
    libraries = library_callees(request, symbols)
    for where, targets in ("in libraries", libraries.certain), ("possibly in libraries", libraries.possible):
        head += f", {len(targets)} {where}" if targets else ""
        items += (Item([Form(target)], f"{where}:") for target in targets)
    return listing(head, items, offset)


def implementations(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    """Lists what implements, extends or overrides the definitions, and notes what they implement themselves."""
    edges = _edges_to(request, request.graph.implementations, symbols)
    with_body = {edge.origin.qualified for edge in edges if not edge.origin.abstract}
    edges = [edge for edge in edges if not (_is_prototype(request, edge.origin) and edge.origin.qualified in with_body)]
    bases = sorted({edge.target for symbol in request.until_deadline(symbols) for edge in request.graph.bases(symbol)})
    note = f"It implements: {'; '.join(locate(base) for base in bases)}" if bases else ""
    items = [_definition_item(request, edge.origin, edge) for edge in edges]
    return listing(_counts(symbols, edges, "implementation") + request.where, items, offset, note)


def _is_prototype(request: Request, symbol: Symbol) -> bool:
    return symbol.abstract and rules(request.view.files[symbol.path].language).prototypes


def impact(request: Request, symbols: Sequence[Symbol], offset: int) -> Draft:
    """Lists the dependants of the definitions by file, the nearest first."""
    dependants = find_dependants(request, symbols)
    items: list[Item] = []
    found: list[Symbol] = []
    for distance, reached in enumerate(dependants.by_distance, 1):
        in_scope = [symbol for symbol in reached if request.covers(symbol.path)]
        found += in_scope
        label = "direct" if distance == 1 else f"{distance} steps away"
        items += _items_by_file(in_scope, f"{label} ({len(in_scope)}):")
    possible = [symbol for symbol in dependants.possible if request.covers(symbol.path)]
    items += _items_by_file(possible, f"possible, direct ({len(possible)}):")
    unbound = find_unbound(request, symbols, dependants.direct_edges, only_calls=False)
    items += [unbound_item(request, spelling) for spelling in unbound.shown if spelling.is_likely]
    unlisted = [*(spelling for spelling in unbound.shown if not spelling.is_likely), *unbound.held_back]

    files = {symbol.path for symbol in found}
    head = f"{subject_of(symbols)}: {plural(len(found), 'dependant')} in {plural(len(files), 'file')}{request.where}"
    if outside_product := [symbol for symbol in found if not is_product(symbol)]:
        head += f", {len(outside_product)} of them in tests or examples"
    if guesses := len(possible) + _likely_lines(unbound):
        head += f"; {guesses} possible"
    note = ""
    if dependants.not_followed:
        last_step = plural(dependants.not_followed, "definition")
        note = f"Not followed further: the dependants of {last_step} in the last step."
    note = join_lines(count_by_kind(unlisted, "show=references"), unbound.note, note)
    return listing(join_lines(head, unsearched_notice(request)), items, offset, note)


def call_path(request: Request, sources: Sequence[Symbol], goals: Sequence[Symbol]) -> Draft:
    """Shows the shortest chain of certain calls from a source to a goal, or failing that one with guesses."""
    chain = shortest_call_chain(request, sources, goals, with_guesses=False)
    chain = chain or shortest_call_chain(request, sources, goals, with_guesses=True)
    if not chain:
        return Draft(
            f"No call path of up to {LONGEST_CHAIN} steps found from {subject_of(sources)} to {subject_of(goals)}. "
            "A stored callback or reflection may still connect them: try show=callers on the second."
        )
    start, goal = chain[0].origin, chain[-1].target
    items = [_chain_item(request, edge) for edge in chain]
    items.append(Item([Form(locate(goal))], path=goal.path))
    names = [title(symbol) or symbol.path for symbol in (start, *(edge.target for edge in chain))]
    return listing("flow: " + " → ".join(names), items, 0)


def _edges_to(request: Request, find: Callable[[Symbol], list[Edge]], symbols: Sequence[Symbol]) -> list[Edge]:
    """Returns one edge for each line: the certain first, and among them the product's own code before its tests.

    What a file or folder does with its own definitions comes last.
    """
    asked_files = {symbol.path for symbol in symbols if symbol.kind == "file"}

    def by_place(edge: Edge) -> tuple[bool, bool, str, int]:
        return edge.origin.path in asked_files, not is_product(edge.origin), edge.origin.path, edge.line

    edges = [edge for symbol in request.until_deadline(symbols) for edge in find(symbol)]
    edges = [edge for edge in edges if request.covers(edge.origin.path)]
    return _one_for_each_line(sorted(edges, key=by_place))


def _one_for_each_line(edges: Sequence[Edge]) -> list[Edge]:
    """Returns the surest edge of each line: the certain first, and otherwise in the given order."""
    by_line: dict[tuple[str, int], Edge] = {}
    for edge in sorted(edges, key=_certain_first):
        by_line.setdefault((edge.origin.path, edge.line), edge)
    return list(by_line.values())


def _certain_first(edge: Edge) -> tuple[bool, bool, str]:
    return not edge.certain, not edge.via, _heading(edge)


def _heading(edge: Edge) -> str:
    if edge.via:
        return f"possible (through {title(edge.via)}):"
    if edge.certain:
        return ""
    if edge.link:
        return "possible (the key is ambiguous or partly unknown):"
    return "possible (receiver type unknown):" if edge.kind == "calls" else "possible:"


def _counts(
    symbols: Sequence[Symbol], edges: Collection[Edge], noun: str, through_interface: int = 0, unbound_lines: int = 0
) -> str:
    """Returns a first line such as `Router.match (router.py:41): 2 callers, 1 possible`."""
    certain = [edge for edge in edges if edge.certain]
    counts = [plural(len(certain), noun)]
    if through_interface:
        counts.append(f"{through_interface} through an interface")
    if possible := len([edge for edge in edges if not edge.certain and not edge.via]) + unbound_lines:
        counts.append(f"{possible} possible")
    return f"{subject_of(symbols)}: {', '.join(counts)}"


def _use_item(request: Request, edge: Edge) -> Item:
    form = site(request.view, edge.origin.path, edge.line, edge.origin, about=edge.target.name)
    return Item([form._replace(text=form.text + _link_mark(edge))], _heading(edge), edge.origin.path)


def _link_mark(edge: Edge) -> str:
    return f" {edge.link}" if edge.link else ""


def _chain_item(request: Request, edge: Edge) -> Item:
    called = edge.via or edge.target
    form = site(request.view, edge.origin.path, edge.line, edge.origin, about=called.name)
    text = form.text + _link_mark(edge)
    if not edge.certain:
        text += " (possible)"
    if edge.via:
        text += f" (through {title(edge.via)})"
    return Item([form._replace(text=text)], path=edge.origin.path)


def _definition_item(request: Request, symbol: Symbol, edge: Edge) -> Item:
    place, mark = locate(symbol), _link_mark(edge)
    if edge.link and edge.link.line and symbol.kind == "file":
        place = f"{symbol.path}:{edge.link.line}"
    forms = [Form(place + mark)]
    if symbol.kind != "file":
        forms.append(Form(f"{place}: {signature(request.view, symbol, 120)}{mark}"))
    return Item(forms, _heading(edge), symbol.path)


def _items_by_file(symbols: Sequence[Symbol], heading: str) -> list[Item]:
    """Returns a line for each file, which names the product's definitions and counts the others."""
    files: dict[str, list[Symbol]] = {}
    for symbol in sorted(symbols, key=lambda symbol: not is_product(symbol)):
        files.setdefault(symbol.path, []).append(symbol)
    items: list[Item] = []
    for path, members in files.items():
        lean = full = f"{path} ({len(members)})"
        if names := [title(symbol) or "top level" for symbol in members if is_product(symbol)]:
            full = f"{path}: {', '.join(names)}"
            if len(members) > len(names):
                full += f", {len(members) - len(names)} in tests or examples"
        items.append(Item([Form(lean), Form(full)], heading, path))
    return items
