"""Decide what to do with a target that has several meanings: show them all, take the main one, or list them."""

import re
from collections.abc import Sequence

from ...indexer.facts import Symbol
from ..lookup.names import is_product
from ..lookup.targets import Target
from ..packing.pack import Draft, Form, Item, echo, listing
from ..packing.quote import locate, signature, title
from ..request import Request

_ALL_SHOWN = 3  # meanings, whatever their length
_SHORT_TOGETHER = 80  # lines; showing this much of several more costs less than a second call
_LISTED_WITH_SIGNATURES = 12
_NAMED_IN_NOTE = 3
_PART_OF_CLASS = re.compile(r"\.(h|mm?)$|(?<=\.razor)\.cs$")


def is_ambiguous(target: Target, show: str) -> bool:
    """Tell whether the caller has to choose. The source of a few definitions can simply all be shown."""
    meanings = _count_meanings(target.symbols)
    if show == "source" and not target.files:
        is_short = sum(symbol.end - symbol.start + 1 for symbol in target.symbols) <= _SHORT_TOGETHER
        return meanings > (2 * _ALL_SHOWN if is_short else _ALL_SHOWN)
    return meanings > 1 or len(target.files) > 1


def prefer_main_meaning(target: Target, show: str) -> Target:
    """Set aside, in a note, the tests and fields that share their name with the product's own definitions."""
    main = [symbol for symbol in target.symbols if is_product(symbol) and symbol.kind != "field"]
    if show != "source" and len(target.symbols) <= 4:
        # A definition with no owner is meant by its bare name, since there is no fuller name to ask for it by.
        main = [symbol for symbol in main if symbol.qualified == target.text] or main
    others = [symbol for symbol in target.symbols if symbol not in main]
    narrowed = target._replace(symbols=main)
    if not main or not others or not is_ambiguous(target, show) or is_ambiguous(narrowed, show):
        return target
    note = f"Also so named: {'; '.join(map(locate, others[:_NAMED_IN_NOTE]))}"
    if len(others) > _NAMED_IN_NOTE:
        note += f"; {len(others) - _NAMED_IN_NOTE} more, reached with `path`"
    return narrowed._replace(note=note)


def list_meanings(request: Request, target: Target, offset: int) -> Draft:
    """List a few with their signatures. Many in one file come as in an outline, so that hundreds fit."""
    choices = [*target.symbols, *target.files]
    few = len(choices) <= _LISTED_WITH_SIGNATURES
    as_outline = not few and len({symbol.path for symbol in target.symbols}) == 1

    def render(choice: Symbol | str) -> Item:
        if isinstance(choice, str):
            return Item([Form(choice)], path=choice)
        if as_outline:
            return Item([Form(f"{choice.line} {title(choice)}")], f"{choice.path}:", choice.path)
        detail = f": {signature(request.view, choice, 100)}" if few else ""
        return Item([Form(locate(choice) + detail)], path=choice.path)

    how = " (path:LINE)" if as_outline else ""
    head = f"{echo(target.text, 200)} is ambiguous. Use one of these {len(choices)} as the target{how}:"
    return listing(head, choices, offset, render=render)


def _count_meanings(symbols: Sequence[Symbol]) -> int:
    """Overloads are one meaning. So are the parts of a class in `A.h` and `A.m`, or in `A.razor` and `A.razor.cs`."""
    return len({(_PART_OF_CLASS.sub("", symbol.path), symbol.qualified) for symbol in symbols})
