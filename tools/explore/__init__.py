"""`explore`: show me this thing, and what is tied to it."""

from collections.abc import Sequence

from ...indexer.errors import DaypackError
from ...indexer.facts import CALLABLE_KINDS, Symbol, file_symbol
from ..impact.tests import show_tests
from ..lookup.names import is_product
from ..lookup.source import show_outline, show_source
from ..lookup.targets import FORMS, Target, resolve, split_targets
from ..packing.pack import Draft, Form, Item, echo, listing
from ..packing.quote import locate, owner_of, signature, title
from ..request import Request, is_under
from . import relations
from .overview import overview
from .routes import find_route
from .text import find_text

_RELATIONS = {
    "callers": relations.callers,
    "callees": relations.callees,
    "references": relations.references,
    "implementations": relations.implementations,
    "impact": relations.impact,
    "tests": show_tests,
}
MAX_TARGET = 4000
_FEW = 12
_SHOWN_TOGETHER = 60  # lines; showing this much of a few namesakes costs less than a second call


def explore(request: Request, target: str, show: str, offset: int) -> Draft:
    if len(target) > MAX_TARGET:
        raise DaypackError(f"The target has over {MAX_TARGET} characters. Give {FORMS}.")
    text = target.strip()
    if text not in request.view.paths:
        if text.startswith("text:"):
            return find_text(request, target.lstrip()[5:], offset)
        if text.startswith("route:"):
            draft, handlers = find_route(request, text[6:], offset)
            return _RELATIONS[show](request, handlers, offset) if handlers and show in _RELATIONS else draft
        first, arrow, second = text.replace("→", "->").partition("->")
        if arrow:
            return _between(request, first, second.rpartition("->")[2])
    return _show_targets(request, [resolve(request, part) for part in split_targets(request, text)], show, offset)


def _show_targets(request: Request, targets: Sequence[Target], show: str, offset: int) -> Draft:
    if len(targets) == 1 and targets[0].folder is not None and show in ("source", "outline"):
        draft = overview(request, targets[0].folder, offset)
        draft.head = "\n".join(filter(None, [draft.head, targets[0].note]))
        return draft
    targets = [_narrow(found, show) for found in targets]
    if len(targets) == 1 and _is_ambiguous(targets[0], show):
        return _candidates(request, targets[0], offset)
    notes = "\n".join(filter(None, (_note(found, show) for found in targets)))
    targets = [found for found in targets if not _is_ambiguous(found, show)]
    if not any(found.symbols or found.lines or found.files or found.folder is not None for found in targets):
        return Draft(notes)
    if show == "source":
        return show_source(request, targets, offset, notes)
    if show == "outline":
        return show_outline(request, targets, offset, notes)
    symbols = [symbol for found in targets for symbol in symbols_of(request, found)]
    draft = _RELATIONS[show](request, symbols, offset) if symbols else Draft("No definitions there.")
    draft.head = "\n".join(filter(None, [draft.head, notes]))
    return draft


def _between(request: Request, first: str, second: str) -> Draft:
    if not first.strip() or not second.strip():
        raise DaypackError("A call path needs both ends, such as App.handle -> Node.find.")
    ends = resolve(request, first), resolve(request, second)
    symbols = [symbols_of(request, end) for end in ends]
    missing = [
        end.note or f"No definitions in {echo(end.text)}." for end, s in zip(ends, symbols, strict=True) if not s
    ]
    if missing:
        return Draft("\n".join(missing))
    # A type at the far end is reached through any of its methods.
    members = [
        member
        for owner in symbols[1]
        for member in request.view.facts(owner.path).symbols
        if owner.kind not in CALLABLE_KINDS and member.qualified == f"{owner.qualified}.{member.name}"
    ]
    return relations.call_path(request, symbols[0], symbols[1] + members)


def _meanings(symbols: Sequence[Symbol]) -> int:
    """Overloads are one meaning."""
    return len({(symbol.path, symbol.qualified) for symbol in symbols})


def _narrow(target: Target, show: str) -> Target:
    """A name that the product's own code defines once means that one, whatever its tests and fields call so.

    So does one of a few namesakes that has no owner, since there is no fuller name to ask for it by.
    """
    main = [symbol for symbol in target.symbols if is_product(symbol) and symbol.kind != "field"]
    if len(target.symbols) <= 4:
        main = [symbol for symbol in main if symbol.qualified == target.text] or main
    others = [symbol for symbol in target.symbols if symbol not in main]
    if _meanings(main) != 1 or not others or not _is_ambiguous(target, show):
        return target
    more = f"; {len(others) - 3} more, reached with `path`" if len(others) > 3 else ""
    return target._replace(symbols=main, note=f"Also so named: {'; '.join(map(locate, others[:3]))}{more}")


def _is_ambiguous(target: Target, show: str) -> bool:
    if show == "source" and len(target.symbols) <= 3 and not target.files:
        return _meanings(target.symbols) > 1 and sum(s.end - s.start for s in target.symbols) > _SHOWN_TOGETHER
    return _meanings(target.symbols) > 1 or len(target.files) > 1


def _note(target: Target, show: str) -> str:
    if _is_ambiguous(target, show):
        choices = [*map(locate, target.symbols), *target.files]
        more = f"; {len(choices) - 4} more, listed if asked for alone" if len(choices) > 4 else ""
        return f"{echo(target.text)} is ambiguous: {'; '.join(choices[:4])}{more}"
    if target.folder is not None and show in ("source", "outline"):
        return f"{echo(target.text)} is a folder: ask for it alone."
    return target.note


def _candidates(request: Request, target: Target, offset: int) -> Draft:
    """A few come with their signatures. Many in one file come as in an outline, so that hundreds fit."""
    choices = [*target.symbols, *target.files]
    few, one_file = len(choices) <= _FEW, len({symbol.path for symbol in target.symbols}) == 1

    def render(choice: Symbol | str) -> Item:
        if isinstance(choice, str):
            return Item([Form(choice)], path=choice)
        if one_file and not few:
            return Item([Form(f"{choice.line} {title(choice)}")], f"{choice.path}:", choice.path)
        detail = f": {signature(request.view, choice, 100)}" if few else ""
        return Item([Form(locate(choice) + detail)], path=choice.path)

    how = " (path:LINE)" if one_file and not few else ""
    head = f"{echo(target.text, 200)} is ambiguous. Use one of these {len(choices)} as the target{how}:"
    return listing(head, choices, offset, render=render)


def symbols_of(request: Request, target: Target) -> list[Symbol]:
    view = request.view
    if target.lines:
        path, start, end, _ = target.lines
        within = [symbol for symbol in view.facts(path).symbols if start <= symbol.line <= end]
        return within or [owner_of(view, path, start) or file_symbol(path)]
    paths = target.files if target.folder is None else sorted(p for p in view.paths if is_under(p, target.folder))
    symbols = list(target.symbols)
    for path in paths:
        symbols += [file_symbol(path), *(symbol for symbol in view.facts(path).symbols if symbol.kind != "field")]
    return symbols
