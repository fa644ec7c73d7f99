"""The answer to a task or a bug report: the likeliest places, and what the best of them needs."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

from ...indexer.facts import CALLABLE_KINDS, TYPE_KINDS, Symbol
from ...indexer.storage.view import Chunk
from ..packing.pack import Draft, Form, Item, Span
from ..packing.quote import lines_of, quote, span_of
from ..request import Request
from .evidence import Evidence
from .layout import by_file, explained, range_of, reasons
from .rank import Ranking
from .slices import code_lines, in_context, signature_lines, weigh_lines

# Values are shares of the best chunk's.
_FALL_OFF = 0.01  # what is worth less is at most named
_SIGNATURE_VALUE = 0.02  # of a helper or type that the best place uses
_MOST_CHUNKS, _MOST_NEEDS, _SLICED = 60, 3, 3


def places(request: Request, evidence: Evidence, ranking: Ranking, explain: bool) -> Draft:
    view, query, floor = request.view, evidence.query, _FALL_OFF / request.generosity
    groups: dict[Span, list[Chunk]] = defaultdict(list)
    for chunk in itertools.islice(ranking.values, _MOST_CHUNKS):
        groups[range_of(view, evidence, chunk)].append(chunk)
    items: dict[Span, Item] = {}
    for whole, chunks in groups.items():
        best, keep = chunks[0], set(signature_lines(evidence.owners.get(chunks[0])))
        forms: list[Form] = []
        for chunk in (chunk for chunk in chunks if ranking.values[chunk] >= floor):
            code = _code(request, evidence, chunk)
            if not forms and len(items) < _SLICED:  # in case the whole chunk does not fit
                forms.append(quote(view, whole, _telling(request, evidence, chunk, code), ranking.values[chunk]))
            keep.update(code)
            forms.append(quote(view, whole, keep, ranking.values[chunk]))
        if not items and not query.is_topic:  # the likeliest place to edit gets its comments, if there is room
            forms.append(quote(view, whole, keep.union(range(best.start, best.end + 1)), _FALL_OFF))
        items[whole] = Item(explained(forms, reasons(ranking, best) * explain), path=whole.path)
    for symbol in _needs(request, evidence, next(iter(ranking.values))) if query.mode == "implement" else ():
        item = items.setdefault(span_of(symbol), Item([], path=symbol.path))
        opening = quote(view, span_of(symbol), signature_lines(symbol), _SIGNATURE_VALUE)
        item.forms = [*explained([opening], "the best place uses it" * explain), *item.forms]
    return by_file(items, ranking.files, first=[*items][:1])


def _code(request: Request, evidence: Evidence, chunk: Chunk) -> list[int]:
    """A comment that belongs to no definition is all that there is to show."""
    owner = evidence.owners.get(chunk)
    return code_lines(request.view, chunk, owner) or ([] if owner else list(range(chunk.start, chunk.end + 1)))


def _telling(request: Request, evidence: Evidence, chunk: Chunk, code: Sequence[int]) -> set[int]:
    lines = lines_of(request.view, chunk.path)
    framed = [line for path, line in evidence.frames if path == chunk.path and line in code]
    wanted = framed or list(weigh_lines(lines, code, evidence.matches, {}))[:2]
    return in_context(lines, wanted, evidence.owners.get(chunk), code)


def _needs(request: Request, evidence: Evidence, chunk: Chunk) -> list[Symbol]:
    """The helpers and types that the best place uses: who edits it needs their signatures."""
    owner = evidence.owners.get(chunk)
    if not owner or owner.kind not in CALLABLE_KINDS:
        return []
    edges = [*request.graph.certain_callees(owner), *request.graph.uses(owner)]
    used = dict.fromkeys(e.target for e in edges if chunk.start <= e.line <= chunk.end or e.line <= owner.head)
    wanted = [symbol for symbol in used if symbol.kind in CALLABLE_KINDS | TYPE_KINDS and request.covers(symbol.path)]
    return [symbol for symbol in wanted if not f"{owner.qualified}.".startswith(f"{symbol.qualified}.")][:_MOST_NEEDS]
