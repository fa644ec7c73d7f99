"""Write the answer that fits the question: a definition, the source of a message, a flow, or the places to work on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ...indexer.view import Chunk
from ...indexer.words import terms
from ..explore.targets import near_names
from ..pack import Draft, Form, Item, Shown, Span, echo, plural
from ..quote import header, lines_of, quote, span_of
from ..request import Request
from .evidence import Evidence
from .rank import Ranking
from .slices import code_lines, in_context, signature_lines

_FALL_OFF = 0.1  # of the best value; what is worth less is at most named
_MOST_ITEMS = 80
_ALSO = 5


def choose(request: Request, evidence: Evidence, ranking: Ranking, explain: bool) -> Draft:
    if not ranking.values:
        return _nothing(request, evidence)
    return places(request, evidence, ranking, explain)


def places(request: Request, evidence: Evidence, ranking: Ranking, explain: bool) -> Draft:
    view = request.view
    groups: dict[Span, list[Chunk]] = defaultdict(list)
    for chunk in list(ranking.values)[:_MOST_ITEMS]:
        groups[_whole(evidence, chunk)].append(chunk)
    items: dict[Span, Item] = {}
    for whole, chunks in groups.items():
        owner = evidence.owners.get(chunks[0])
        keep = set(signature_lines(owner))
        forms: list[Form] = []
        for chunk in chunks:
            value, code = ranking.values[chunk], code_lines(view, chunk, owner)
            if value >= _FALL_OFF and (code or owner):
                if not forms and (telling := _telling(request, evidence, chunk.path, code)):
                    forms.append(quote(view, whole, in_context(lines_of(view, whole.path), telling, owner), value))
                keep.update(code)
                forms.append(quote(view, whole, keep, value))
        items[whole] = Item(_explained(forms, ranking, chunks[0]) if explain else forms, path=whole.path)
    return _draft(items, ranking)


def _whole(evidence: Evidence, chunk: Chunk) -> Span:
    owner = evidence.owners.get(chunk)
    return span_of(owner) if owner else Span(chunk.path, chunk.start, chunk.end, "")


def _telling(request: Request, evidence: Evidence, path: str, numbers: Sequence[int], most: int = 2) -> list[int]:
    """The lines with the rarest of the query's words."""
    lines, rarity = lines_of(request.view, path), evidence.matches.rarity
    worth = {n: sum(rarity.get(word, 0) for word in sorted(set(terms(lines[n - 1][:400])))) for n in numbers}
    return sorted((number for number in numbers if worth[number]), key=lambda number: -worth[number])[:most]


def _draft(items: Mapping[Span, Item], ranking: Ranking, head: str = "") -> Draft:
    """`items` are the best first. They are shown file by file, and the best of those not shown are named."""
    order = {path: place for place, path in enumerate(ranking.files)}

    def ending(shown: Shown) -> list[str]:
        left = [header(*whole) for whole, item in items.items() if item not in shown]
        wordings = [
            f"\nalso (explore to see): {'; '.join(left[:count])}" for count in range(min(_ALSO, len(left)), 0, -1)
        ]
        return [*wordings, ""]

    ordered = sorted(items, key=lambda whole: (order.get(whole.path, len(order)), whole.path, whole.start))
    return Draft(head, [items[whole] for whole in ordered], ending, reserve=40)


def _explained(forms: Iterable[Form], ranking: Ranking, chunk: Chunk) -> list[Form]:
    def listed(signals: Mapping[str, float]) -> str:
        return ", ".join(f"{name} {value:.2f}" for name, value in signals.items())

    why = f"file: {listed(ranking.files[chunk.path].signals)}; here: {listed(ranking.chunks[chunk].signals)}"
    return [form._replace(text=f"\nwhy {form.value:.2f}: {why}{form.text}") for form in forms]


def _nothing(request: Request, evidence: Evidence) -> Draft:
    query = evidence.query
    if not query.weights:
        return Draft(
            f"{echo(query.title)!r} has no word to search for. Name what the code does, or try explore with text:."
        )
    near = [name for word in list(query.names)[:3] for name in near_names(word, request.view.names())]
    searched = plural(sum(map(request.covers, request.view.paths)), "file")
    advice = (
        f"Near names: {', '.join(near)}" if near else "Try the words that the code would use, or explore `.` for a map."
    )
    return Draft(
        f"No word of {echo(query.title)!r} is in the names, paths or text of {searched}{request.where}. {advice}"
    )
