"""Render source lines under their location.

Invariant: a quoted line is the line on disk, unless it is visibly clipped, masked, or marked as imitating our own.
"""

import functools
import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...indexer.facts import Snapshot, Symbol
from ...indexer.text.notebook import cell_starts, is_notebook
from .pack import Form, Span, echo

LINE_WIDTH = 400
_IMITATION = re.compile(r"…|¦|(incomplete|flow):|also \(|[^\s:]*[./][^\s:]*:\d+(-\d+)?( |$)|[^\s:]+:\d+-\d+( |$)")


class _Run(NamedTuple):
    first: int
    last: int


def lines_of(view: Snapshot, path: str) -> Sequence[str]:
    return _split(view.text(path))


@functools.lru_cache(maxsize=64)
def _split(text: str) -> Sequence[str]:
    return text.removesuffix("\n").split("\n") if text else []


def owner_of(view: Snapshot, path: str, line: int) -> Symbol | None:
    """The innermost definition that holds a line."""
    return next((s for s in reversed(view.facts(path).symbols) if s.comment <= line <= s.end), None)


def holder_of(view: Snapshot, path: str, line: int) -> Symbol | None:
    """Return the definition to list a line under. A short field or key is listed under what holds it."""
    owner = owner_of(view, path, line)
    while owner and owner.kind in ("field", "key") and owner.end - owner.start <= 3:
        owner = view.facts(path).symbols[owner.parent] if owner.parent >= 0 else None
    return owner


def title(symbol: Symbol | None) -> str:
    return "" if symbol is None or (symbol.kind == "file" and symbol.name == symbol.path) else echo(symbol.qualified)


def header(path: str, start: int, end: int, name: str = "") -> str:
    return f"{path}:{line_range(start, end)} {name}".rstrip()


def line_range(start: int, end: int) -> str:
    return f"{start}-{end}" if end != start else str(start)


def is_shown(spans: Iterable[Span], path: str, line: int) -> bool:
    return any(span.path == path and span.start <= line <= span.end for span in spans)


def locate(symbol: Symbol) -> str:
    return symbol.path if symbol.kind == "file" else header(symbol.path, symbol.start, symbol.end, title(symbol))


def subject_of(symbols: Sequence[Symbol]) -> str:
    """Return what a reply calls the definitions that were asked about: a folder, a file, or the first by name."""
    first = symbols[0]
    if first.kind == "file":
        files = {symbol.path for symbol in symbols if symbol.kind == "file"}
        return first.path if len(files) == 1 else f"{posixpath.commonpath(files) or '.'}/ ({len(files)} files)"
    overloads = [symbol for symbol in symbols[1:] if (symbol.path, symbol.qualified) == (first.path, first.qualified)]
    also = len([overload for overload in overloads if not overload.abstract and not first.abstract])
    name = f"{title(first)} ({first.path}:{first.line}{f' and {also} more of that name' if also else ''})"
    others = len({symbol.qualified for symbol in symbols}) - 1
    return f"{name} and {others} more" if others else name


def clip(line: str, width: int = LINE_WIDTH) -> str:
    return line if len(line) <= width else f"{line[:width]}…[+{len(line) - width} chars]"


def guard(line: str) -> str:
    """Mark a line of the user's text that could be taken for one of a pack's own."""
    return "¦" + line if _IMITATION.match(line) else line


def quote(
    view: Snapshot,
    whole: Span,
    keep: Iterable[int] | None = None,
    value: float = 1.0,
    width: int = LINE_WIDTH,
    label: str = "",
) -> Form:
    """The lines `keep` of a range, or all of it. `… 49` resumes at line 49; a bare `…` leaves out the rest.

    A `label` stands in the header in place of the range's name.
    """
    path, start, end, name = whole
    lines = lines_of(view, path)
    runs = _runs(lines, whole, range(start, end + 1) if keep is None else sorted(set(keep)))
    text = ["", header(path, start, end, label or name)]
    if is_notebook(path) and (cell := bisect_right(cell_starts(lines), start)):
        text[-1] += f" (cell {cell})"
    for first, last in runs:
        if first != start:
            text.append(f"… {first}")
        text += (clip(guard(line), width) for line in lines[first - 1 : last])
    if not runs or runs[-1].last < min(end, len(lines)):
        text.append("…")
    return Form("\n".join(text), value, tuple(Span(path, first, last, name) for first, last in runs))


def _runs(lines: Sequence[str], whole: Span, wanted: Iterable[int]) -> list[_Run]:
    """Group sorted line numbers into unbroken runs. A gap is closed if a mark for it would cost as much."""
    end = min(whole.end, len(lines))
    runs: list[_Run] = []
    for number in wanted:
        if not whole.start <= number <= end:
            continue
        if runs and _is_cheap(lines[runs[-1].last : number - 1]):
            runs[-1] = _Run(runs[-1].first, number)
        else:
            runs.append(_Run(number, number))
    if runs and _is_cheap(lines[runs[-1].last : end]):
        runs[-1] = _Run(runs[-1].first, end)
    return runs


def _is_cheap(gap: Sequence[str]) -> bool:
    """Whether these lines cost no more than the mark that would stand for them."""
    return len(gap) <= 2 and sum(len(line.strip()) for line in gap) <= 6


def span_of(symbol: Symbol) -> Span:
    return Span(symbol.path, symbol.start, symbol.end, title(symbol))


def site(view: Snapshot, path: str, line: int, owner: Symbol | None, value: float = 1.0, about: str = "") -> Form:
    """Render one line of source after its place: `path:88 App.handle: route = …`."""
    name = title(owner)
    text = f"{header(path, line, line, name)}: {excerpt(view, path, line, about)}"
    return Form(text, value, (Span(path, line, line, name),))


def excerpt(view: Snapshot, path: str, line: int, about: str = "", width: int = 160) -> str:
    """Return a line without its indentation. A long one is clipped to the part around `about`."""
    text = "".join(lines_of(view, path)[line - 1 : line]).strip()
    if (at := text.find(about)) > width * 3 // 4:
        text = "…" + text[at - width * 3 // 8 :]
    return clip(text, width)


def signature(view: Snapshot, symbol: Symbol, width: int = 160) -> str:
    """A definition's opening, on one line."""
    text = " ".join(" ".join(lines_of(view, symbol.path)[symbol.line - 1 : min(symbol.head, symbol.line + 20)]).split())
    text = text.replace("( ", "(").replace(", )", ")").replace(" )", ")").rstrip("{: ")
    return text if len(text) <= width else text[: width - 1] + "…"
