"""Write the answer that fits the question: a definition, the source of a message, a flow, or the places to work on."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ...indexer.facts import CALLABLE_KINDS, TYPE_KINDS, Symbol
from ...indexer.view import Chunk
from ..explore.source import show_source
from ..explore.targets import Target, is_product, near_names
from ..pack import Draft, Form, Item, Shown, Span, echo, plural
from ..quote import header, lines_of, quote, span_of, title
from ..request import Request
from .evidence import Evidence
from .flow import walk
from .messages import words_of
from .rank import Ranking
from .slices import code_lines, in_context, signature_lines, weigh_lines
from .story import call_links, main_chain, reading_order, slices_of

_FALL_OFF = 0.01  # of the best value; what is worth less is at most named
_FLOW_FALL_OFF = 1.2e-5  # likelihood for each character
_FLOW_TOKENS = 2400
_MOST_CHUNKS = 60
_LINKED = 11  # the likeliest functions, among which the flow is sought
_ALSO = 5
_COMMENTS = 0.01
_NEEDED, _MOST_NEEDS = 0.02, 3
_SMALL_REPLY = 330  # tokens
_NAMED_REPLY = 1000


def choose(request: Request, evidence: Evidence, ranking: Ranking, explain: bool) -> Draft:
    if not ranking.values:
        return _nothing(request, evidence)
    query = evidence.query
    draft = _definition(request, evidence, ranking, explain) or _message(request, evidence, ranking, explain)
    if not draft and query.mode == "question" and not query.wishes:
        draft = _flow(request, evidence, ranking, explain)
    return draft or places(request, evidence, ranking, explain)


def places(request: Request, evidence: Evidence, ranking: Ranking, explain: bool) -> Draft:
    view = request.view
    groups: dict[Span, list[Chunk]] = defaultdict(list)
    for chunk in itertools.islice(ranking.values, _MOST_CHUNKS):
        groups[_whole(request, evidence, chunk)].append(chunk)
    items: dict[Span, Item] = {}
    for whole, chunks in groups.items():
        owner, lines = evidence.owners.get(chunks[0]), lines_of(view, whole.path)
        keep = set(signature_lines(owner))
        forms: list[Form] = []
        for chunk in chunks:
            if (value := ranking.values[chunk]) < _FALL_OFF:
                break
            code = code_lines(view, chunk, owner) or ([] if owner else list(range(chunk.start, chunk.end + 1)))
            if not forms and len(items) < 3:  # in case the whole chunk does not fit
                framed = [line for path, line in evidence.frames if path == chunk.path and line in code]
                telling = framed or list(weigh_lines(lines, code, evidence.matches, {}))[:2]
                forms.append(quote(view, whole, in_context(lines, telling, owner, code), value))
            keep.update(code)
            forms.append(quote(view, whole, keep, value))
        if forms and not items and not evidence.query.is_topic:  # the likeliest place to edit, with its comments
            forms.append(quote(view, whole, keep.union(range(chunks[0].start, chunks[0].end + 1)), _COMMENTS))
        items[whole] = Item(_explained(forms, _why(ranking, chunks[0]) * explain), path=whole.path)
    for symbol in _needs(request, evidence, next(iter(ranking.values))) if evidence.query.mode == "implement" else ():
        item = items.setdefault(span_of(symbol), Item([], path=symbol.path))
        opening = quote(view, span_of(symbol), signature_lines(symbol), _NEEDED)
        item.forms = [*_explained([opening], "the best place uses it" * explain), *item.forms]
    return _draft(items, ranking)


def _needs(request: Request, evidence: Evidence, chunk: Chunk) -> list[Symbol]:
    """The helpers and types that the best place uses: who edits it needs their signatures."""
    owner = evidence.owners.get(chunk)
    if not owner or owner.kind not in CALLABLE_KINDS:
        return []
    edges = [*request.graph.callees(owner), *request.graph.uses(owner)]
    used = (
        edge.target
        for edge in edges
        if edge.certain and (chunk.start <= edge.line <= chunk.end or edge.line <= owner.head)
    )
    wanted = [s for s in dict.fromkeys(used) if s.kind in CALLABLE_KINDS | TYPE_KINDS and request.covers(s.path)]
    return [symbol for symbol in wanted if not owner.qualified.startswith(symbol.qualified)][:_MOST_NEEDS]


def _definition(request: Request, evidence: Evidence, ranking: Ranking, explain: bool) -> Draft | None:
    """A bare name gets its definition, and its namesakes are named."""
    if list(evidence.query.names) != [evidence.query.title.strip("`() ")] or len(evidence.query.weights) > len(
        evidence.query.phrase
    ):
        return None
    scores = {path: scored.score for path, scored in ranking.files.items()}
    symbols = sorted(
        (symbol for symbol in evidence.named if symbol.kind not in ("section", "key", "test")),
        key=lambda s: (not is_product(s), s.kind == "field", s.abstract, -scores.get(s.path, 0), s.start - s.end),
    )
    if not symbols:
        return None
    small = request.with_budget(min(request.budget, _NAMED_REPLY) - 60)
    draft = show_source(small, [Target(symbols[0].name, symbols[:1])], 0, "why: the query is its name" * explain)
    near = [
        _whole(request, evidence, chunk) for chunk in _best_of_each_file(ranking)[:3] if chunk.path != symbols[0].path
    ]
    others, own_ending = [*map(span_of, symbols[1:])] or near, draft.ending
    more = f" ({len(others)} of this name)" * (len(symbols) > _ALSO + 1)
    draft.ending = lambda shown: [
        "\n".join(filter(None, [ending, also and also + more]))
        for also in _also(others)
        for ending in own_ending(shown)
    ]
    draft.ceiling = _NAMED_REPLY
    return draft


def _best_of_each_file(ranking: Ranking) -> list[Chunk]:
    best: dict[str, Chunk] = {}
    for chunk in ranking.values:
        best.setdefault(chunk.path, chunk)
    return list(best.values())


def _message(request: Request, evidence: Evidence, ranking: Ranking, explain: bool) -> Draft | None:
    """A query that is little more than a message gets the lines that produce it."""
    query = evidence.query
    found = {c: f for c, f in evidence.messages.items() if f.is_sure and c in ranking.values and c in evidence.product}
    if not found or query.frames or query.words > max(len(words_of(text)) for text in query.messages) + 12:
        return None
    most = max(each.words for each in found.values())
    items: dict[Span, Item] = {}
    for chunk in sorted(
        (c for c in found if found[c].words >= 0.8 * most), key=lambda c: (-found[c].words, -ranking.values[c])
    ):
        owner, whole, lines = (
            evidence.owners.get(chunk),
            _whole(request, evidence, chunk),
            lines_of(request.view, chunk.path),
        )
        code, written = code_lines(request.view, chunk, owner), [chunk.start + line for line in found[chunk].lines]
        keep = in_context(lines, range(written[0], written[-1] + 1), owner, range(whole.start, whole.end + 1))
        around = keep.union(line for line in code if written[0] - 5 <= line <= written[-1] + 2)
        forms = [
            quote(request.view, whole, written),
            quote(request.view, whole, keep),
            quote(request.view, whole, around, 0.5),
        ]
        items.setdefault(whole, Item(_explained(forms, _why(ranking, chunk) * explain), path=chunk.path))
    draft = _draft(items, None)
    draft.ceiling = _SMALL_REPLY
    return draft


def _flow(request: Request, evidence: Evidence, ranking: Ranking, explain: bool) -> Draft | None:
    steps = walk(request, evidence, ranking)
    likely = {step.symbol: step.likelihood for step in steps}
    items: dict[Symbol, Item] = {}
    for step in steps:
        forms = slices_of(request, evidence.matches, step, likely, 0 if step is steps[0] else _FLOW_FALL_OFF)
        items[step.symbol] = Item(_explained(forms, _listed(step.signals) * explain), path=step.symbol.path)
    if not any(symbol.kind in CALLABLE_KINDS for symbol in items):
        return None

    links = call_links(request, [step for step in steps if items[step.symbol].forms][:_LINKED])

    def opening(shown: Shown) -> str:
        chain = main_chain(links, {symbol: likely[symbol] for symbol in links if items[symbol] in shown})
        return "flow: " + " → ".join(name for name, _ in itertools.groupby(map(title, chain))) if chain else ""

    order = reading_order(links, main_chain(links, {symbol: likely[symbol] for symbol in links}))
    draft = _draft({span_of(symbol): item for symbol, item in items.items()}, ranking, [*map(span_of, order)])
    draft.opening, draft.reserve, draft.ceiling = opening, 70, _FLOW_TOKENS
    return draft


def _whole(request: Request, evidence: Evidence, chunk: Chunk) -> Span:
    """The range for a chunk's header: its definition's, else its own without the blank lines around it."""
    if owner := evidence.owners.get(chunk):
        return span_of(owner)
    lines = lines_of(request.view, chunk.path)[chunk.start - 1 : chunk.end]
    filled = [number for number, line in enumerate(lines, chunk.start) if line.strip()] or [chunk.start]
    return Span(chunk.path, filled[0], filled[-1], "")


def _draft(items: Mapping[Span, Item], ranking: Ranking | None, first: Sequence[Span] = ()) -> Draft:
    """`items` are the best first. They are shown file by file, and the best of those not shown are named."""
    paths = dict.fromkeys([*(ranking.files if ranking else ()), *(whole.path for whole in items)])
    order = {path: place for place, path in enumerate(paths)}
    wholes = dict.fromkeys([*first, *sorted(items)])
    ordered = [items[whole] for whole in sorted(wholes, key=lambda whole: order[whole.path])]

    def ending(shown: Shown) -> list[str]:
        left = [whole for whole, item in items.items() if item not in shown]
        # The best of a file that is not shown at all comes before more of one that is.
        seen = {item.path for item in shown}
        new = {whole.path: whole for whole in reversed(left) if whole.path not in seen}
        return _also(
            list(dict.fromkeys([*left[:1], *sorted(new.values(), key=lambda whole: order[whole.path])[:3], *left]))
        )

    return Draft("", ordered, ending, reserve=40)


def _also(spans: Sequence[Span]) -> list[str]:
    targets = [header(*span) for span in spans[:_ALSO]]
    return [*(f"\nalso (explore to see): {'; '.join(targets[:count])}" for count in range(len(targets), 0, -1)), ""]


def _listed(signals: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:.2f}" for name, value in signals.items())


def _why(ranking: Ranking, chunk: Chunk) -> str:
    return f"file: {_listed(ranking.files[chunk.path].signals)}; here: {_listed(ranking.chunks[chunk].signals)}"


def _explained(forms: Iterable[Form], why: str) -> list[Form]:
    return [form._replace(text=f"\nwhy: {why}{form.text}") if why else form for form in forms]


def _nothing(request: Request, evidence: Evidence) -> Draft:
    query = evidence.query
    if not query.weights:
        return Draft(f"{echo(query.title)!r} has no word to search for. Say what the code does, or explore text:WORDS.")
    near = [name for word in list(query.names)[:3] for name in near_names(word, request.view.names())]
    searched = plural(sum(map(request.covers, request.view.paths)), "file") + request.where
    advice = f"Near names: {', '.join(near)}" if near else "Try the code's own words, or explore `.` for a map."
    return Draft(f"No word of {echo(query.title)!r} is in the names, paths or text of {searched}. {advice}")
