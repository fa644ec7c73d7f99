"""Small replies to small questions: a bare name, or a message."""

from dataclasses import replace

from ...indexer.storage.view import Chunk
from ..lookup.names import is_product
from ..lookup.source import show_source
from ..lookup.targets import Target
from ..packing.pack import Draft, Form, Item, Shown, Span, echo
from ..packing.quote import lines_of, quote, span_of
from ..request import Request
from .evidence import Evidence
from .layout import also, explained, range_of, reasons
from .messages import words_of
from .rank import Ranking
from .slices import code_lines, in_context

_MESSAGE_TOKENS = 330
_DEFINITION_TOKENS = 940
_WORDS_AROUND = 12  # a query with more words than these beside its message asks for more than its source


def definition(request: Request, evidence: Evidence, ranking: Ranking, explain: bool) -> Draft | None:
    """The name's definition. Its namesakes are listed, or else the other files that speak of it most."""
    scores = {path: scored.score for path, scored in ranking.files.items()}
    symbols = sorted(
        (symbol for symbol in evidence.named if symbol.kind not in ("section", "key", "test")),
        key=lambda s: (not is_product(s), s.kind == "field", s.abstract, -scores.get(s.path, 0), s.start - s.end),
    )
    if not symbols or not evidence.query.is_name:
        return None
    best, *namesakes = symbols
    small = replace(request, budget=min(request.budget - 40, _DEFINITION_TOKENS))
    draft = show_source(small, [Target(best.name, [best])], 0, "why: the query is its name" * explain)
    if namesakes:
        closings = also([*map(span_of, namesakes)], f"explore {echo(best.name)}")
    else:
        tops = {chunk.path: chunk for chunk in reversed(ranking.values) if chunk.path != best.path}
        closings = also([range_of(request.view, evidence, tops[path]) for path in ranking.files if path in tops][:3])
    # An outline that is cut goes on in `explore`, since `context` takes no offset.
    rest = f"more: explore {echo(best.path, 400)}:{echo(best.qualified)} with offset="

    def ending(shown: Shown) -> list[str]:
        own = [text.replace("more: offset=", rest) for text in draft.ending(shown)]
        return ["\n".join(filter(None, [text, closing])) for closing in closings for text in own]

    return replace(draft, ending=ending, ceiling=_DEFINITION_TOKENS)


def message(request: Request, evidence: Evidence, ranking: Ranking, explain: bool) -> Draft | None:
    """The lines that produce the message, under their conditions."""
    query = evidence.query
    words = {
        chunk: found.words
        for chunk, found in evidence.messages.items()
        if found.is_sure(quoted=query.has_quotation) and chunk in evidence.product and chunk in ranking.values
    }
    if not words or query.frames or query.is_order:
        return None
    if query.words > max(len(words_of(text)) for text in query.messages) + _WORDS_AROUND:
        return None
    # A catalogue of messages may match better, but it is code that raises one.
    words = {chunk: count for chunk, count in words.items() if evidence.logic[chunk.path]} or words
    items: dict[Span, Item] = {}
    for chunk in sorted(words, key=lambda chunk: (-words[chunk], -ranking.values[chunk])):
        whole = range_of(request.view, evidence, chunk)
        if words[chunk] >= 0.8 * max(words.values()):
            whole = whole._replace(start=chunk.start, end=chunk.end) if whole in items else whole
            forms = explained(_around(request, evidence, chunk, whole), reasons(ranking, chunk) * explain)
            items[whole] = Item(forms, path=chunk.path)
    return Draft(
        items=list(items.values()),
        ending=lambda shown: also([span for span in items if items[span] not in shown], "explore text:WORDS"),
        reserve=40,
        ceiling=_MESSAGE_TOKENS,
    )


def _around(request: Request, evidence: Evidence, chunk: Chunk, whole: Span) -> list[Form]:
    view, owner = request.view, evidence.owners.get(chunk)
    written = [chunk.start + line for line in evidence.messages[chunk].lines]
    first, last = written[0], written[-1]
    keep = in_context(lines_of(view, chunk.path), range(first, last + 1), owner, range(whole.start, whole.end + 1))
    wider = keep.union(line for line in code_lines(view, chunk, owner) if first - 5 <= line <= last + 2)
    return [quote(view, whole, written), quote(view, whole, keep), quote(view, whole, wider, 0.5)]
