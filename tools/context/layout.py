"""Lay out a `context` reply: its items file by file, why each is there, and what to look at next."""

from collections.abc import Iterable, Mapping, Sequence

from ...indexer.storage.view import Chunk, View
from ..packing.pack import Draft, Form, Item, Shown, Span
from ..packing.quote import header, lines_of, span_of
from .evidence import Evidence
from .rank import Ranking

_ALSO = 5
_ALSO_TOKENS = 40


def range_of(view: View, evidence: Evidence, chunk: Chunk) -> Span:
    """For a chunk's header: its definition's range, else its own without the blank lines around it."""
    if owner := evidence.owners.get(chunk):
        return span_of(owner)
    lines = lines_of(view, chunk.path)[chunk.start - 1 : chunk.end]
    filled = [number for number, line in enumerate(lines, chunk.start) if line.strip()] or [chunk.start]
    return Span(chunk.path, filled[0], filled[-1], "")


def by_file(items: Mapping[Span, Item], files: Iterable[str], first: Sequence[Span] = ()) -> Draft:
    """`items` and `files` are the best first. Within a file, those of `first` lead and the rest go by line."""
    order = {path: place for place, path in enumerate(dict.fromkeys([*files, *(span.path for span in items)]))}

    def in_order(spans: Iterable[Span]) -> list[Span]:
        return sorted(spans, key=lambda span: order[span.path])

    def ending(shown: Shown) -> list[str]:
        left = [span for span, item in items.items() if item not in shown]
        # The best of a file that is not shown at all comes before more of one that is.
        seen = {item.path for item in shown}
        unseen = {span.path: span for span in reversed(left) if span.path not in seen}
        return also(list(dict.fromkeys([*left[:1], *in_order(unseen.values())[:3], *left])))

    spans = in_order(dict.fromkeys([*first, *sorted(items)]))
    return Draft("", [items[span] for span in spans], ending, reserve=_ALSO_TOKENS)


def also(spans: Sequence[Span], rest: str = "") -> list[str]:
    """Wordings of the closing line, the fullest first. A list of facts, not of guesses, says where the rest is."""
    wordings: list[str] = []
    for count in range(min(_ALSO, len(spans)), -1, -1):
        targets = [header(*span) for span in spans[:count]]
        targets += [f"{len(spans) - count} more: {rest}"] if rest and count < len(spans) else []
        wordings.append(f"\nalso (explore to see): {'; '.join(targets)}" if targets else "")
    return wordings


def listed(signals: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:.2f}" for name, value in signals.items())


def reasons(ranking: Ranking, chunk: Chunk) -> str:
    return f"file: {listed(ranking.files[chunk.path].signals)}; here: {listed(ranking.chunks[chunk].signals)}"


def explained(forms: Iterable[Form], why: str) -> list[Form]:
    return [form._replace(text=f"\nwhy: {why}{form.text}") if why else form for form in forms]
