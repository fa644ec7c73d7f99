"""`explore`: show me these things, and what is tied to them.

Each target becomes one or more parts of the reply, and the parts share the budget.
Searches, routes and relations are imported when they are asked for, since a command pays for every module it loads.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...indexer.config import MAX_BUDGET
from ...indexer.errors import DaypackError
from ...indexer.facts import CALLABLE_KINDS, Symbol, file_symbol
from ..lookup.lists import is_search, split_list
from ..lookup.outline import show_outline
from ..lookup.targets import Target, resolve, symbols_of
from ..packing.pack import Draft, Shown, Span, echo, join_lines, listing
from ..packing.sharing import Part, share_budget
from ..packing.tokens import count_tokens
from ..request import Request
from .ambiguity import is_ambiguous, list_meanings, prefer_main_meaning
from .overview import overview
from .reading import companions, single_things, source_part

_RELATIONS = ("callers", "callees", "references", "implementations", "impact", "tests")
_LIST_BESIDE_OTHERS = 3000  # tokens; a search, a map or a list of meanings takes no more than it would alone
_MEANINGS_BESIDE_OTHERS = 250


def explore(request: Request, given: Sequence[str], show: str, offset: int) -> Draft:
    """Answer one target or a list of them. In a list, a bad target gets a line that says so, and the rest go on."""
    texts = split_list(request, given)
    notes: list[str] = []
    to_quote: list[Target] = []
    others: list[Part] = []
    for text in texts:
        try:
            found = _read_target(request, text, show, offset, alone=len(texts) == 1)
        except DaypackError as error:
            if len(texts) == 1:
                raise
            found = Target(text, note=str(error))
        if isinstance(found, Part):
            others.append(found)
        else:
            notes.append(found.note)
            to_quote += [found] if found.symbols or found.lines or found.files else []
    if any(is_search(request, text) for text in texts):
        from ..impact.unsearched import unsearched_notice

        notes.append(unsearched_notice(request))
    return _compose(request, join_lines(*notes), single_things(request, to_quote), others, offset)


def _compose(request: Request, notes: str, things: Sequence[Target], others: Sequence[Part], offset: int) -> Draft:
    """Source comes first, so that a search can leave out the lines that are already quoted."""
    if len(things) > 1 and not others:
        if offset >= len(things):
            return listing(notes, things, offset)
        things, offset = things[offset:], 0
    parts = [*(source_part(request, thing, offset) for thing in things), *others]
    if not parts:
        return Draft(notes)
    if len(parts) == 1 and not things:
        draft = parts[0].draft(request.budget, ())
        return replace(draft, head=join_lines(draft.head, notes))
    draft, shown = share_budget(parts, max(60, request.budget - count_tokens(notes)))
    return replace(draft, head=notes, items=[*draft.items, *companions(request, things, shown)])


def _read_target(request: Request, text: str, show: str, offset: int, *, alone: bool) -> Part | Target:
    """Return a target if its source is wanted or nothing was found, and else the part that answers it."""

    def part(answer: Callable[[Request, Sequence[Span]], Draft], most: int = _LIST_BESIDE_OTHERS) -> Part:
        def draft(budget: int, shown: Sequence[Span]) -> Draft:
            if alone:
                return answer(request, shown)
            budget = min(budget, most)
            try:
                return _continued_alone(replace(answer(replace(request, budget=budget), shown), ceiling=budget))
            except DaypackError as error:
                return Draft(str(error))

        return Part(echo(text), draft)

    if is_search(request, text):
        from .search import find_text, grep, show_hits

        form, _, sought = text.partition(":")
        search = grep(request, sought) if form == "grep" else find_text(request, sought)
        return part(lambda narrowed, shown: show_hits(narrowed, search, offset, shown))
    if text.startswith("dep:") and text not in request.view.paths:
        from .dependency import explore_dependency  # a project that asks for no dependency does not load it

        return part(lambda narrowed, _shown: explore_dependency(narrowed, text[4:], show, offset, explore), MAX_BUDGET)
    if answer := _route_or_path(request, text, show, offset):
        return part(lambda _request, _shown: answer)
    target = prefer_main_meaning(resolve(request, text), show)
    if is_ambiguous(target, show):
        return part(lambda _request, _shown: list_meanings(request, target, offset), _MEANINGS_BESIDE_OTHERS)
    is_missing = not (target.symbols or target.lines or target.files or target.folder is not None)
    if is_missing or (show == "source" and target.folder is None):
        return target
    return part(lambda narrowed, _shown: _show(narrowed, target, show, offset))


def _show(request: Request, target: Target, show: str, offset: int) -> Draft:
    if show in _RELATIONS:
        # A line outside every definition is the file's own code, whatever is defined near it.
        top_level = target.lines if show == "callees" and target.line else None
        symbols = [file_symbol(top_level.path)] if top_level else symbols_of(request, target)
        draft = _relation(show)(request, symbols, offset) if symbols else Draft("No definitions there.")
    elif target.folder is not None:
        draft = overview(request, target.folder, offset)
    else:
        return show_outline(request, [target], offset, target.note)
    return replace(draft, head=join_lines(draft.head, target.note))


def _relation(show: str) -> Callable[[Request, Sequence[Symbol], int], Draft]:
    from ..impact.tests import show_tests
    from . import relations

    return {
        "callers": relations.callers,
        "callees": relations.callees,
        "references": relations.references,
        "implementations": relations.implementations,
        "impact": relations.impact,
        "tests": show_tests,
    }[show]


def _continued_alone(draft: Draft) -> Draft:
    """An offset would apply to every target of a list, so say that it is for this one."""

    def ending(shown: Shown) -> list[str]:
        return [text.replace("more: offset=", "more: ask alone, with offset=") for text in draft.ending(shown)]

    return replace(draft, ending=ending)


def _route_or_path(request: Request, text: str, show: str, offset: int) -> Draft | None:
    if text in request.view.paths:
        return None
    if text.startswith("route:"):
        from .routes import find_route

        draft, handlers = find_route(request, text.removeprefix("route:"), offset)
        return _relation(show)(request, handlers, offset) if handlers and show in _RELATIONS else draft
    first, arrow, rest = text.replace("→", "->").partition("->")
    return _call_path(request, first, rest.rpartition("->")[2]) if arrow else None


def _call_path(request: Request, first: str, last: str) -> Draft:
    from . import relations

    if not first.strip() or not last.strip():
        raise DaypackError("A call path needs both ends, such as App.handle -> Node.find.")
    ends = resolve(request, first), resolve(request, last)
    missing = [end.note or f"No definitions in {echo(end.text)}." for end in ends if not symbols_of(request, end)]
    if missing:
        return Draft("\n".join(missing))
    sources, goals = (symbols_of(request, end) for end in ends)
    # A type at the far end is reached through any of its methods.
    methods = [
        member
        for owner in goals
        for member in request.view.facts(owner.path).symbols
        if owner.kind not in CALLABLE_KINDS and member.qualified == f"{owner.qualified}.{member.name}"
    ]
    return relations.call_path(request, sources, goals + methods)
