"""Lay out a reply file by file: the source of the few sure definitions, and a map of the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..packing.pack import Draft, Item, Shown, join_lines
from ..packing.quote import is_shown
from ..request import Request
from .candidates import Candidates
from .code_map import explained, map_items
from .features import Features
from .flow import flow_line
from .identifiers import Identifier, describe_missing, find_identifiers
from .pointers import Line
from .quoting import Allowance, Quoted, choose_source
from .ranking import RankedFile

MAP_TOKENS = 1000
_LINES_OF_AN_IDENTIFIER = 6
_BRIDGE_SHARE = 0.3  # of a bridge word's worth, when a line is chosen


@dataclass(frozen=True)
class Mix:
    """How a reply is divided between source and map, at the usual budget."""

    source: Allowance
    map_tokens: int
    files: int


MAP_ONLY = Mix(Allowance(tokens=0, floor=1, definitions=0, cuts_long_ones=False), map_tokens=MAP_TOKENS, files=30)
FOR_KEYWORDS = Mix(Allowance(tokens=700, floor=0.6, definitions=2, cuts_long_ones=False), map_tokens=700, files=18)
FOR_QUESTION = Mix(Allowance(tokens=1600, floor=0.02, definitions=8, cuts_long_ones=True), map_tokens=600, files=18)
FOR_REPORT = Mix(Allowance(tokens=2700, floor=0.004, definitions=25, cuts_long_ones=True), map_tokens=200, files=10)


def draft_reply(
    request: Request, found: Candidates, features: Features, files: Sequence[RankedFile], mix: Mix, *, explain: bool
) -> Draft:
    view, query = request.view, found.query
    source_share = mix.source.tokens / (mix.source.tokens + mix.map_tokens)
    allowance = mix.source._replace(
        tokens=int(min(mix.source.tokens * request.generosity, request.budget * max(0.7, source_share))),
        floor=mix.source.floor / request.generosity,
        definitions=int(mix.source.definitions * request.generosity),
    )
    quoted = choose_source(request, found, features, files, allowance) if mix.source.tokens else []
    spans = [span for each in quoted for span in each.item.forms[-1].spans]
    # A report's identifiers are mostly its reporter's own.
    identifiers = find_identifiers(request, query.identifiers) if mix is not FOR_REPORT else []
    order = {file.path: position for position, file in enumerate(files)}
    wanted: dict[Line, float] = {}
    for identifier in identifiers:
        wanted |= _lines_to_show(identifier, order, [ln for ln in identifier.lines if not is_shown(spans, *ln)])
    worth = {word: _BRIDGE_SHARE * term.worth for word, term in found.bridge.items()} | found.worth
    needed = {*(line.path for line in wanted), *(span.path for span in spans)}
    listed = [
        file for position, file in enumerate(files) if position < mix.files * request.generosity or file.path in needed
    ]
    listed += (RankedFile(path, 0, {}, []) for path in sorted(needed.difference(order)))
    items: list[Item] = []
    for file in listed:
        own = [each.item for each in quoted if each.item.path == file.path] + map_items(
            view, file, worth, wanted, spans
        )
        items += explained(own, file) if explain and file.entries else own
    source_tokens = sum(len(each.item.forms[-1].text) for each in quoted) // 4
    return Draft(
        head=describe_missing(view, identifiers, request.where),
        items=items,
        opening=lambda shown: _flow(request, features, quoted, shown) if query.is_question else "",
        ending=lambda shown: [_further_lines(identifiers, shown), ""],
        reserve=12 * len(identifiers),
        ceiling=request.budget if explain else source_tokens + int(mix.map_tokens * request.generosity),
    )


def _lines_to_show(identifier: Identifier, order: Mapping[str, int], lines: Sequence[Line]) -> dict[Line, float]:
    """Give values to an identifier's lines in the best files. Those of a common one are worth less."""
    first_of_file = {line.path: line for line in reversed(lines)}
    ranked = sorted(lines, key=lambda line: (first_of_file[line.path] != line, order.get(line.path, len(order))))
    value = 0.9 if len(identifier.lines) <= 3 * _LINES_OF_AN_IDENTIFIER else 0.3
    return {line: value * 0.8**position for position, line in enumerate(ranked[:_LINES_OF_AN_IDENTIFIER])}


def _flow(request: Request, features: Features, quoted: Sequence[Quoted], shown: Shown) -> str:
    entries = [each.entry for each in quoted if each.item in shown]
    return flow_line(request, features, entries) if entries else ""


def _further_lines(identifiers: Sequence[Identifier], shown: Shown) -> str:
    """Count the lines of each identifier that are not shown, and give the search that lists them."""
    spans = [span for form in shown.values() for span in form.spans]
    counts: list[str] = []
    for identifier in identifiers:
        left = sum(not is_shown(spans, *line) for line in identifier.lines)
        if left or (identifier.exists and not identifier.is_complete):
            counts.append(f"{left}{'' if identifier.is_complete else '+'} for grep:{identifier.pattern}")
        elif identifier.exists and not identifier.lines:
            counts.append(f"outside the product's code for grep:{identifier.pattern}")
    return join_lines("\nmore lines: " + ", ".join(counts)) if counts else ""
