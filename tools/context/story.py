"""Tell the functions of a flow as one answer: the chain of calls first, then a slice of each."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ...indexer.facts import CALLABLE_KINDS, Symbol
from ..packing.pack import Draft, Form, Item, Shown
from ..packing.quote import lines_of, quote, span_of, title
from ..request import Request
from .evidence import Evidence
from .flow import Step, walk
from .layout import by_file, explained, listed
from .rank import Ranking
from .search import Matches
from .slices import in_context, signature_lines, weigh_lines

_SIZES = (1, 2, 4, 7, 12, 20)  # how many telling lines a slice has
_FALL_OFF = 1.2e-5  # likelihood for each character
_USUAL_TOKENS = 2400
_LINKED = 11  # the likeliest functions, among which the chain is sought
_LONGEST_CHAIN = 7
_HEADER = 30  # characters, beside the path and the name
_LINE, _GAP = 8, 16


def story(request: Request, evidence: Evidence, ranking: Ranking, explain: bool) -> Draft | None:
    steps = walk(request, evidence, ranking)
    if not any(step.symbol.kind in CALLABLE_KINDS for step in steps):
        return None
    likely = {step.symbol: step.likelihood for step in steps}
    items: dict[Symbol, Item] = {}
    for step in steps:
        forms = _slices_of(request, evidence.matches, step, likely, _FALL_OFF / request.generosity if items else 0)
        items[step.symbol] = Item(explained(forms, listed(step.signals) * explain), path=step.symbol.path)
    links = _call_links(request, [step for step in steps if items[step.symbol].forms][:_LINKED])

    def opening(shown: Shown) -> str:
        chain = _main_chain(links, {symbol: likely[symbol] for symbol in links if items[symbol] in shown})
        return "flow: " + " → ".join(name for name, _ in itertools.groupby(map(title, chain))) if chain else ""

    order = _reading_order(links, _main_chain(links, {symbol: likely[symbol] for symbol in links}))
    spans = {span_of(symbol): item for symbol, item in items.items()}
    draft = by_file(spans, _file_order(ranking, likely), [*map(span_of, order)])
    return replace(draft, opening=opening, reserve=70, ceiling=int(_USUAL_TOKENS * request.generosity))


def _file_order(ranking: Ranking, likely: Mapping[Symbol, float]) -> list[str]:
    """By their words, and by how much of the answer they hold."""
    held: dict[str, float] = defaultdict(float)
    for symbol, likelihood in likely.items():
        held[symbol.path] += likelihood
    return sorted(ranking.files, key=lambda path: -(ranking.files[path].score ** 4) * (held[path] + 0.02))


def _slices_of(
    request: Request, matches: Matches, step: Step, likely: Mapping[Symbol, float], floor: float
) -> list[Form]:
    """Ever fuller slices. The value of each is the likelihood that it adds for each character that it adds."""
    symbol, lines = step.symbol, lines_of(request.view, step.symbol.path)
    heading = len(symbol.path) + len(symbol.qualified) + _HEADER
    if step.likelihood / heading < floor:
        return []
    leads: dict[int, float] = defaultdict(float)
    for line, other, strength in step.ties.leads:
        leads[line] += likely.get(other, 0) * strength
    shares = weigh_lines(lines, [line for line in step.code if line > symbol.head] or step.code, matches, leads)
    ranked, code = list(shares), set(step.code)
    cuts: list[set[int]] = [set()]
    for done, size in itertools.pairwise([0, *(size for size in _SIZES if size < len(ranked))]):
        cuts.append(cuts[-1] | in_context(lines, ranked[done:size], symbol, code))
    cuts = cuts[1:] + [{*code, *signature_lines(symbol)}] * (len(shares) < 3 * _SIZES[-1])
    points = [(heading + _cost(lines, keep), sum(shares.get(number, 0) for number in keep)) for keep in cuts]
    chosen: list[Form] = []
    at, (cost, told) = 0, (0, 0.0)
    while at < len(cuts):
        # The next slice is the one that pays best, which may be the whole function at once.
        gain, at = max(((points[k][1] - told) / max(1, points[k][0] - cost), k) for k in range(at, len(cuts)))
        value = min(step.likelihood * gain, chosen[-1].value if chosen else 1)
        if value < floor:
            break
        chosen.append(quote(request.view, span_of(symbol), cuts[at], value))
        (cost, told), at = points[at], at + 1
    return chosen


def _cost(lines: Sequence[str], keep: Collection[int]) -> int:
    """Characters, without indentation, which is nearly free, but with something for each line and each gap."""
    return sum(len(lines[number - 1].strip()) + _LINE + _GAP * (number + 1 not in keep) for number in keep)


def _call_links(request: Request, steps: Sequence[Step]) -> dict[Symbol, list[Symbol]]:
    """Which of these each one calls, certainly or through an interface, in the order of its calls."""
    links: dict[Symbol, list[Symbol]] = {step.symbol: [] for step in steps}
    for step in steps:
        own = set(step.code) if step.symbol.kind in CALLABLE_KINDS else set[int]()
        calls = request.graph.certain_callees(step.symbol) if own else ()
        for callee in dict.fromkeys(edge.target for edge in calls if edge.line in own):
            links[step.symbol] += (
                other
                for other in links
                if other.name == callee.name
                and (other == callee or callee in (edge.target for edge in request.graph.bases(other)))
            )
    return links


def _main_chain(links: Mapping[Symbol, Sequence[Symbol]], likely: Mapping[Symbol, float]) -> list[Symbol]:
    """The likeliest run of calls among `likely`. None if it would miss all the main functions, and so mislead."""
    chains = [[symbol] for symbol in likely]
    for chain in chains:  # it grows, and a few thousand are plenty to choose from
        if len(chain) < _LONGEST_CHAIN and len(chains) < 3000:
            chains += ([*chain, other] for other in links[chain[-1]] if other in likely and other not in chain)
    main = sorted(likely, key=lambda symbol: -likely[symbol])[:3]
    runs = [chain for chain in chains if len(set(map(title, chain))) > 1 and any(symbol in main for symbol in chain)]
    return max(runs, key=lambda chain: sum(likely[symbol] for symbol in chain), default=list[Symbol]())


def _reading_order(links: Mapping[Symbol, Sequence[Symbol]], chain: Sequence[Symbol]) -> list[Symbol]:
    """The main chain, then each other function with those that it calls after it."""
    called = {callee for callees in links.values() for callee in callees}
    order = dict.fromkeys(chain)
    stack = [*chain, *sorted(links, key=called.__contains__)][::-1]
    opened: set[Symbol] = set()
    while stack:
        if (symbol := stack.pop()) not in opened:
            opened.add(symbol)
            order[symbol] = None
            stack += reversed(links[symbol])
    return list(order)
