"""Show the source of one definition, file or range of lines: whole, or else its outline or its beginning."""

import bisect
from collections.abc import Sequence

from ..packing.pack import Draft, Item, Span, join_lines
from ..packing.quote import header, line_range, lines_of, owner_of, quote, span_of
from ..packing.tokens import fits
from ..request import Request
from .imports import import_block
from .outline import members_of, show_outline
from .targets import Target

_WIDTH = 2000  # who asks for lines by name may want to edit them
_OVERHEAD = 30  # tokens, for a notice and the closing line
_LINES_ABOVE = 20  # of the line that was asked for, when its definition does not fit


def range_of(request: Request, target: Target) -> Span:
    """Return the lines of a target that names one thing."""
    if target.lines:
        return target.lines
    if target.files:
        return Span(target.files[0], 1, max(1, len(lines_of(request.view, target.files[0]))), "")
    symbol = target.symbols[0]
    # A bare signature says little without its comment.
    return span_of(symbol)._replace(start=symbol.comment) if symbol.abstract else span_of(symbol)


def show_source(request: Request, target: Target, offset: int = 0, notes: str = "") -> Draft:
    """Quote a target that names one thing. A whole file comes without its long block of imports."""
    span = range_of(request, target)
    room = request.budget - _OVERHEAD - len(notes + span.path) // 3
    imports = import_block(lines_of(request.view, span.path)) if target.files else range(0)
    wanted = [number for number in range(span.start, span.end + 1) if number not in imports]
    keep = _fitting(request, span, wanted, room)
    if len(keep) < len(wanted) and not (target.lines or target.whole):
        if target.line:
            start = max(span.start, target.line - min(_LINES_ABOVE, len(keep) // 2))
            keep = _fitting(request, span, range(start, span.end + 1), room)
        elif len(members_of(request, target)) > 2:
            whole = header(span.path, span.start, span.end)
            notice = f"Over the budget, so this is its outline. The source: {whole}, or one of these."
            return show_outline(request, [target], offset, join_lines(notes, notice))
    label = _label_of_part(request, span) if target.lines else ""
    forms = [quote(request.view, span, keep, width=width, label=label) for width in (100, _WIDTH)]
    is_cut = bool(keep) and keep[-1] < wanted[-1]
    rest = f"rest: {header(span.path, keep[-1] + 1, span.end)}" if is_cut else ""
    nothing = f"over the budget: {header(span.path, span.start, span.end)}"
    return Draft(notes, [Item(forms, path=span.path)], lambda shown: [rest if shown else nothing])


def _label_of_part(request: Request, span: Span) -> str:
    """Return words that keep some lines of a definition from being taken for all of it, or "" if they are all of it."""
    owner = owner_of(request.view, span.path, span.start) if span.name else None
    if owner is None or (span.start <= owner.start and owner.end <= span.end):
        return ""
    return f"in {span.name} ({line_range(owner.start, owner.end)})"


def _fitting(request: Request, span: Span, lines: Sequence[int], room: int) -> Sequence[int]:
    """Return as many of these lines, from the first on, as can be quoted in `room` tokens. That is at least one."""

    def too_long(count: int) -> bool:
        text = quote(request.view, span, lines[:count], width=_WIDTH).text
        return len(text) > 45_000 or not fits(text, room)

    most = min(len(lines), room + 1)
    if not too_long(most):
        return lines[: max(1, most)]
    return lines[: max(1, bisect.bisect(range(1, most + 1), False, key=too_long))]
