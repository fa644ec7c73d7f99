"""Put the source of several targets, and what a reader would ask for next, into one reply without repeats."""

from collections.abc import Sequence
from dataclasses import replace

from ..lookup.companions import caller_items, value_items, wrapped_function
from ..lookup.source import range_of, show_source
from ..lookup.targets import Target
from ..packing.pack import Draft, Form, Item, Span
from ..packing.quote import header, is_shown, quote, span_of
from ..packing.sharing import Part
from ..request import Request

_MOST_WITH_COMPANIONS = 12  # definitions


def single_things(request: Request, targets: Sequence[Target]) -> list[Target]:
    """Return a target for each definition, file or range. A range that continues an earlier one is joined to it."""
    things: dict[Span, Target] = {}
    for target in targets:
        for thing in [target._replace(symbols=[symbol]) for symbol in target.symbols] or [target]:
            span = range_of(request, thing)
            touched = next((other for other, kept in things.items() if kept.lines and _touch(other, span)), None)
            if thing.lines and touched:
                del things[touched]
                span = Span(span.path, min(span.start, touched.start), max(span.end, touched.end), "")
                thing = thing._replace(lines=span)
            things.setdefault(span, thing)
    # What lies inside another comes last, so that it is left out if the other turns out to be shown.
    order = sorted(things, key=lambda span: any(other != span and _holds(other, span) for other in things))
    return [things[span] for span in order]


def _touch(first: Span, second: Span) -> bool:
    return first.path == second.path and first.start <= second.end + 1 and second.start <= first.end + 1


def _holds(outer: Span, inner: Span) -> bool:
    return outer.path == inner.path and outer.start <= inner.start and inner.end <= outer.end


def source_part(request: Request, thing: Target, offset: int = 0) -> Part:
    span = range_of(request, thing)
    label = header(span.path, span.start, span.end)

    def draft(budget: int, shown: Sequence[Span]) -> Draft:
        if any(_holds(other, span) for other in shown):
            return Draft(f"{header(*span)}: quoted above")
        return show_source(replace(request, budget=budget), thing, offset)

    return Part(label, draft)


def companions(request: Request, things: Sequence[Target], shown: Sequence[Span]) -> list[Item]:
    """Return the wrapped functions, values and callers of what is shown. They get only the room that is left."""
    symbols = [s for thing in things for s in thing.symbols if is_shown(shown, s.path, s.line)][:_MOST_WITH_COMPANIONS]
    ranges = [range_of(request, thing) for thing in things]
    quoted = [span for span in shown if any(_holds(whole, span) for whole in ranges)][: 2 * _MOST_WITH_COMPANIONS]
    wrapped: list[Item] = []
    for symbol in symbols:
        inner = wrapped_function(request, symbol)
        if inner and not is_shown(shown, inner.path, inner.line):
            wrapped.append(Item([quote(request.view, span_of(inner), value=0.8)], path=inner.path))
            shown, quoted = [*shown, span_of(inner)], [*quoted, span_of(inner)]
    lines = [*value_items(request, quoted, shown), *caller_items(request, symbols, shown)]
    if lines:
        first = lines[0].forms[0]
        lines[0].forms = [Form(f"\n{first.text}", first.value, first.spans)]
    return [*wrapped, *lines]
