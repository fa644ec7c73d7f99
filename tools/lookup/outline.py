"""`show=outline`: the definitions inside a file, a type or a range of lines."""

from collections.abc import Sequence

from ...indexer.facts import CALLABLE_KINDS, Symbol
from ..packing.pack import Draft, Form, Item, join_lines, listing, plural
from ..packing.quote import line_range, lines_of, locate, signature
from ..packing.tokens import fits
from ..request import Request
from .targets import Target

_OVERHEAD = 100  # tokens, for the opening and closing lines


def show_outline(request: Request, targets: Sequence[Target], offset: int, notes: str) -> Draft:
    """List signatures if they all fit, and else names, so that the whole shape is seen at once."""
    view = request.view
    symbols = [symbol for target in targets for symbol in members_of(request, target)]
    places = _indented_ranges(symbols)
    texts = [f"{place} {symbol.name[:80]}" for symbol, place in zip(symbols, places, strict=True)]
    if len(symbols) < request.budget // 4:
        full = [f"{place} {signature(view, s, 120) or s.name}" for s, place in zip(symbols, places, strict=True)]
        texts = full if fits("\n".join(full), request.budget - _OVERHEAD) else texts
    items = [Item([Form(text)], f"{s.path}:", s.path) for s, text in zip(symbols, texts, strict=True)]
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


def _indented_ranges(symbols: Sequence[Symbol]) -> list[str]:
    """Return each symbol's range, indented by a space for each listed definition around it."""
    depths: dict[tuple[str, int], int] = {}
    for symbol in symbols:
        depths[symbol.path, symbol.number] = depths.get((symbol.path, symbol.parent), -1) + 1
    return [" " * depths[s.path, s.number] + line_range(s.start, s.end) for s in symbols]


def members_of(request: Request, target: Target) -> list[Symbol]:
    if target.files:
        return request.view.facts(target.files[0]).symbols
    if target.lines:
        path, start, end, _ = target.lines
        return [symbol for symbol in request.view.facts(path).symbols if start <= symbol.start <= end]
    return [member for owner in target.symbols for member in _members_of_definition(request, owner)]


def _members_of_definition(request: Request, owner: Symbol) -> list[Symbol]:
    """Include the methods that are written outside their type, also in another file of its folder."""
    folder = owner.path.rpartition("/")[0]
    near = [path for path in request.view.mentioning(owner.name) if path.rpartition("/")[0] == folder]
    members: list[Symbol] = []
    for path in dict.fromkeys([owner.path, *near]):
        symbols = request.view.facts(path).symbols
        if path != owner.path and any(s.qualified == owner.qualified and s.kind != "impl" for s in symbols):
            continue  # that file has a type of its own by this name
        for symbol in symbols:
            is_inside = path == owner.path and owner.number < symbol.number and symbol.end <= owner.end
            is_method = owner.kind not in CALLABLE_KINDS and symbol.qualified == f"{owner.qualified}.{symbol.name}"
            if is_inside or is_method:
                members.append(symbol)
    return members
