"""Small replies to small questions: a bare name, or a message with little beside it."""

from collections.abc import Sequence
from dataclasses import replace

from ...indexer.facts import CALLABLE_KINDS
from ..lookup.names import is_product
from ..lookup.source import show_source
from ..lookup.targets import Target
from ..packing.pack import Draft, Item, Shown, Span, echo, join_lines
from ..packing.quote import header, quote, span_of
from ..request import Request
from .candidates import Candidates
from .features import Features
from .messages import words_of
from .quoting import around
from .ranking import RankedFile

_MESSAGE_TOKENS = 330
_DEFINITION_TOKENS = 940
_WORDS_AROUND = 12  # a query with more words than these beside its message asks for more than its source
_NAMED_PLACES = 5


def definition_reply(request: Request, found: Candidates, files: Sequence[RankedFile]) -> Draft | None:
    """Show the name's definition. List the others of that name, or else the other files that speak of it most."""
    odds = {file.path: file.odds for file in files}
    symbols = sorted(
        (symbol for symbol in found.pointers.named if symbol.kind not in ("section", "key", "test")),
        key=lambda s: (not is_product(s), s.kind == "field", s.abstract, -odds.get(s.path, 0), s.start - s.end),
    )
    if not symbols or not found.query.is_name:
        return None
    best, *others = symbols
    draft = show_source(
        replace(request, budget=min(request.budget - 40, _DEFINITION_TOKENS)), Target(best.name, [best])
    )
    if others:
        closings = _also([span_of(symbol) for symbol in others], f"explore {echo(best.name)}")
    else:
        users = [file.entries[0] for file in files if file.path != best.path][:3]
        closings = _also([span_of(entry.symbol) for entry in users if entry.symbol])
    # An outline that is cut goes on in `explore`, since `context` takes no offset.
    rest = f"more: explore {echo(best.path, 400)}:{echo(best.qualified)} with offset="

    def ending(shown: Shown) -> list[str]:
        own = [text.replace("more: offset=", rest) for text in draft.ending(shown)]
        return [join_lines(text, closing) for closing in closings for text in own]

    return replace(draft, ending=ending, ceiling=_DEFINITION_TOKENS)


def message_reply(request: Request, found: Candidates, features: Features, files: Sequence[RankedFile]) -> Draft | None:
    """Show the functions that write the message, unless the query also asks about something else."""
    query = found.query
    longest = max(
        (words_of(text) for text in query.messages if text != query.title or not query.has_quotation),
        key=len,
        default=list[str](),
    )
    names_beside = [name for name in query.identifiers if not set(words_of(name)) <= set(longest)]
    if query.frames or query.is_order or names_beside or query.word_count > len(longest) + _WORDS_AROUND:
        return None
    owners = features.owners
    written = {
        chunk: message
        for chunk, message in features.messages.items()
        if message.is_sure(quoted=query.has_quotation) and found.kinds[chunk.path] in ("source", "template")
        if not (chunk in owners and owners[chunk].test)
    }
    # A catalogue of messages may match better, but it is a function that raises one.
    written = {c: m for c, m in written.items() if c in owners and owners[c].kind in CALLABLE_KINDS} or written
    most = max((message.words for message in written.values()), default=0)
    order = {file.path: position for position, file in enumerate(files)}
    items: dict[Span, Item] = {}
    for chunk in sorted(written, key=lambda chunk: (-written[chunk].words, order.get(chunk.path, len(order)))):
        if written[chunk].words >= 0.8 * most:
            own = Span(chunk.path, chunk.start, chunk.end, "")
            whole = span_of(owners[chunk]) if chunk in owners and span_of(owners[chunk]) not in items else own
            lines = [chunk.start + line for line in written[chunk].lines]
            forms = [quote(request.view, whole, lines), around(request.view, whole, lines, 1)]
            items[whole] = Item([*forms, quote(request.view, whole, value=0.5)], path=chunk.path)

    def ending(shown: Shown) -> list[str]:
        return _also([span for span in items if items[span] not in shown], "explore text:WORDS")

    return Draft("", list(items.values()), ending, reserve=40, ceiling=_MESSAGE_TOKENS) if items else None


def _also(spans: Sequence[Span], rest: str = "") -> list[str]:
    """Return wordings of the closing line, the fullest first. A list of facts, not guesses, says where the rest is."""
    wordings: list[str] = []
    for count in range(min(_NAMED_PLACES, len(spans)), -1, -1):
        targets = [header(*span) for span in spans[:count]]
        if rest and count < len(spans):
            targets.append(f"{len(spans) - count} more: {rest}")
        wordings.append(f"\nalso (explore to see): {'; '.join(targets)}" if targets else "")
    return wordings
