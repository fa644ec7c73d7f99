"""`show=source` and `show=outline`."""

import bisect
from collections.abc import Sequence

from ...indexer.facts import CALLABLE_KINDS, Symbol
from ..packing.pack import Draft, Form, Item, Shown, Span, join_lines, listing, plural
from ..packing.quote import header, lines_of, locate, quote, signature, span_of
from ..packing.tokens import fits
from ..request import Request
from .targets import Target

_WIDTH = 2000  # who asks for lines by name may want to edit them
_MOST_NAMED = 40
_OVERHEAD = 50  # tokens, for a notice and the closing line


def show_source(request: Request, targets: Sequence[Target], offset: int, notes: str) -> Draft:
    """One thing that does not fit gives its outline or its beginning. Several give as many as fit, whole."""
    view = request.view
    spans = list(dict.fromkeys(span for target in targets for span in _spans(request, target)))
    if 1 < len(spans) <= offset:
        return listing(notes, spans, offset)
    if len(spans) != 1:
        items = [Item([quote(view, span, width=_WIDTH)], path=span.path) for span in spans[offset:]]

        def ending(shown: Shown) -> list[str]:
            left = [header(*span[:3]) for span, item in zip(spans[offset:], items, strict=True) if item not in shown]
            # While several are shown, the last of them gives way to the places of the rest.
            counted = [f"… {len(left)} more: ask for fewer"] if len(shown) < 2 or len(left) > _MOST_NAMED else []
            return [f"\nover the budget: {', '.join(left)}", *counted] if left else [""]

        return Draft(notes, items, ending)
    target = next(target for target in targets if _spans(request, target))
    span = spans[0]
    room = request.budget - _OVERHEAD - len(notes + span.path) // 3
    start = span.start
    end = _last_fitting(request, span, start, room)
    if end < span.end and not (target.lines or target.whole):
        if target.line:
            start = max(span.start, target.line - min(20, (end - start) // 2))
            end = _last_fitting(request, span, start, room)
        elif len(members := _members(request, target)) > 2:
            notice = f"Over the budget, so this is its outline. The source: {header(*span[:3])}, or one of these."
            return show_outline(request, [target], offset, "\n".join(filter(None, [notes, notice])), members)
    forms = [quote(view, span, range(start, end + 1), width=width) for width in (100, _WIDTH)]
    rest = f"rest: {header(span.path, end + 1, span.end)}" if end < span.end else ""
    whole = f"over the budget: {header(*span[:3])}"
    return Draft(notes, [Item(forms, path=span.path)], lambda shown: [rest if shown else whole])


def _spans(request: Request, target: Target) -> list[Span]:
    if target.lines:
        return [target.lines]
    files = [Span(path, 1, max(1, len(lines_of(request.view, path))), "") for path in target.files]
    # A bare signature says little without its comment.
    return files + [span_of(s)._replace(start=s.comment if s.abstract else s.start) for s in target.symbols]


def _last_fitting(request: Request, span: Span, start: int, room: int) -> int:
    def too_long(end: int) -> bool:
        text = quote(request.view, span, range(start, end + 1), width=_WIDTH).text
        return len(text) > 45_000 or not fits(text, room)

    ends = range(start, min(span.end, start + room) + 1)
    if ends and not too_long(ends[-1]):
        return ends[-1]
    return start + max(0, bisect.bisect(ends, False, key=too_long) - 1)


def _members(request: Request, target: Target) -> list[Symbol]:
    if target.files:
        return request.view.facts(target.files[0]).symbols
    if target.lines:
        path, start, end, _ = target.lines
        return [symbol for symbol in request.view.facts(path).symbols if start <= symbol.start <= end]
    members: list[Symbol] = []
    for owner in target.symbols:
        # Methods may be written outside their type, and in another file of its package.
        folder = owner.path.rpartition("/")[0]
        near = [path for path in request.view.mentioning(owner.name) if path.rpartition("/")[0] == folder]
        for path in dict.fromkeys([owner.path, *near]):
            symbols = request.view.facts(path).symbols
            if path != owner.path and any(s.qualified == owner.qualified and s.kind != "impl" for s in symbols):
                continue
            members += (
                symbol
                for symbol in symbols
                if (path == owner.path and owner.number < symbol.number and symbol.end <= owner.end)
                or (owner.kind not in CALLABLE_KINDS and symbol.qualified == f"{owner.qualified}.{symbol.name}")
            )
    return members


def show_outline(
    request: Request, targets: Sequence[Target], offset: int, notes: str, members: Sequence[Symbol] | None = None
) -> Draft:
    view = request.view
    symbols = members or [symbol for target in targets for symbol in _members(request, target)]
    listed = {(symbol.path, symbol.number) for symbol in symbols}
    depths: dict[tuple[str, int], int] = {}
    rows: list[tuple[Symbol, str]] = []
    for symbol in symbols:
        parent = symbol.path, symbol.parent
        depth = depths[symbol.path, symbol.number] = depths.get(parent, 0) + (parent in listed)
        lines = f"{symbol.start}-{symbol.end}" if symbol.end > symbol.start else symbol.start
        rows.append((symbol, f"{' ' * depth}{lines} "))
    # Signatures if they all fit; else names, so that the whole shape is seen at once.
    full = [place + (signature(view, symbol, 120) or symbol.name) for symbol, place in rows[: request.budget]]
    roomy = len(rows) < request.budget // 4 and fits("\n".join(full), request.budget - 2 * _OVERHEAD)
    texts = full if roomy else [place + symbol.name[:80] for symbol, place in rows]
    items = [Item([Form(text)], f"{s.path}:", s.path) for (s, _), text in zip(rows, texts, strict=True)]
    heads = [notes]
    for target in targets:
        heads += (f"{locate(symbol)}: {signature(view, symbol)}" for symbol in target.symbols)
        heads += (
            f"{path}: {plural(len(lines_of(view, path)), 'line')}, no definitions found"
            for path in target.files
            if not view.facts(path).symbols
        )
    head = join_lines(*heads)
    return listing(head if head or items else "No definitions there.", items, offset)
