"""What a reader of some source would ask for next: the values that it uses, what calls it, and what it only wraps."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, TYPE_KINDS, VALUE_KINDS, Symbol
from ...indexer.parsing.chunks import prose_lines
from ..packing.pack import Form, Item, Span
from ..packing.quote import clip, header, is_shown, lines_of, site, span_of, title
from ..request import Request
from .imports import is_import
from .kinds import PRODUCT_KINDS, kind_of
from .names import is_product

_MOST_VALUES = 12
_LONGEST_VALUE = 12  # lines
_CALLERS = 2  # for each definition
_COMMON_NAME = 40  # files that mention it; the callers of such a name are slow to find, and too many to help
_WRAPPER_LINES = 3  # of code, below the signature
_LONGEST_WRAPPED = 60  # lines
_CONSTANT_NAME = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")
_LITERAL = re.compile(r"""["'`]|(?<![\w.])\d|\b([Tt]rue|[Ff]alse)\b""")
_LABEL = re.compile(r"""(\w{3,}) ?[:=] ?["']([\w.:-]+)["']""")  # as in `PAID = "paid"`
_SETTINGS = re.compile(r"setting|config|option|default|policy|limits|constants", re.I)


class _Value(NamedTuple):
    symbol: Symbol
    certain: bool


def wrapped_function(request: Request, symbol: Symbol) -> Symbol | None:
    """Return the one function of the project to which a short function hands its work."""
    if symbol.kind not in CALLABLE_KINDS or symbol.abstract or symbol.end - symbol.head > 40:
        return None
    body = lines_of(request.view, symbol.path)[symbol.head : symbol.end]
    code = [line for line, prose in zip(body, prose_lines(body), strict=True) if not prose and re.search(r"\w", line)]
    if len(code) > _WRAPPER_LINES:
        return None
    called = {edge.target for edge in request.graph.certain_callees(symbol) if edge.line >= symbol.line}
    if len(called) != 1 or not any(
        _hands_over(line, next(iter(called))) for line in [*code, _last_line(request, symbol)]
    ):
        return None
    (inner,) = called
    if inner.abstract:
        bodies = [edge.origin for edge in request.graph.implementations(inner) if is_product(edge.origin)]
        inner = bodies[0] if len(bodies) == 1 else inner
    is_short_function = inner.kind in CALLABLE_KINDS and inner.end - inner.start < _LONGEST_WRAPPED
    return inner if is_short_function and not inner.abstract and inner != symbol else None


def _hands_over(line: str, callee: Symbol) -> bool:
    """Tell whether the call is the line's statement, and not one operand among others."""
    opening = r"^\s*|\breturn\s+|=>?\s*|\{\s*"
    return re.search(rf"({opening})(await\s+)?[\w.:$>-]*\b{re.escape(callee.name)}\b\s*[(<]", line) is not None


def _last_line(request: Request, symbol: Symbol) -> str:
    return "".join(lines_of(request.view, symbol.path)[symbol.end - 1 : symbol.end])


def value_items(request: Request, quoted: Sequence[Span], shown: Sequence[Span]) -> list[Item]:
    """Give a line to each constant and setting that the quoted lines use, and to those that their values use."""
    found = _values_used(request, quoted, shown)
    for symbol, value in _values_used(request, [span_of(symbol) for symbol in found], shown).items():
        found.setdefault(symbol, value)
    items: list[Item] = []
    for symbol, certain in list(found.values())[:_MOST_VALUES]:
        label = "values" if certain else "possible value"
        text = f"{label}: {header(symbol.path, symbol.line, symbol.end)} {clip(_declaration(request, symbol), 240)}"
        items.append(Item([Form(text)], path=symbol.path))
    return items


def _values_used(request: Request, spans: Sequence[Span], shown: Sequence[Span]) -> dict[Symbol, _Value]:
    found: dict[Symbol, _Value] = {}
    for span in spans:
        bound = list(_bound_values(request, span))
        names = {symbol.name for symbol in bound}
        text = "\n".join(lines_of(request.view, span.path)[span.start - 1 : span.end])
        guessed = (
            symbol
            for name in list(dict.fromkeys(_CONSTANT_NAME.findall(text)))[:30]
            if name not in names
            for symbol in _only_definition(request, name)
        )
        for value in [*(_Value(symbol, True) for symbol in bound), *(_Value(symbol, False) for symbol in guessed)]:
            if not is_shown(shown, value.symbol.path, value.symbol.line) and _tells_something(request, value.symbol):
                found.setdefault(value.symbol, value)
    return found


def _bound_values(request: Request, span: Span) -> Iterator[Symbol]:
    symbols = request.view.facts(span.path).symbols
    overlapping = [symbol for symbol in symbols if symbol.start <= span.end and span.start <= symbol.end]
    around = [symbol for symbol in overlapping if symbol.start <= span.start and span.end <= symbol.end]
    for owner in around[-1:] or [symbol for symbol in overlapping if symbol.parent < 0][:20]:
        for edge in request.graph.uses(owner):
            if edge.certain and span.start <= edge.line <= span.end and edge.target.kind in VALUE_KINDS:
                yield edge.target


def _only_definition(request: Request, name: str) -> list[Symbol]:
    """Find a setting that is reached through an object or a string, if only one place defines that name."""
    view = request.view
    paths = [path for path in view.defining(name)[:10] if kind_of(view, path) in PRODUCT_KINDS]
    symbols = [symbol for path in paths for symbol in view.facts(path).symbols if symbol.name == name]
    return symbols if len(symbols) == 1 and symbols[0].kind in (*VALUE_KINDS, "key") else []


def _tells_something(request: Request, symbol: Symbol) -> bool:
    """Keep the short constants and settings, but not loggers and other objects, nor labels that repeat their names."""
    if symbol.end - symbol.line >= _LONGEST_VALUE or kind_of(request.view, symbol.path) == "generated":
        return False
    value = _declaration(request, symbol).partition(symbol.name)[2]
    if any(_letters(name).lower() in _letters(text).lower() for name, text in _LABEL.findall(symbol.name + value)):
        return False
    if symbol.name.isupper():
        return bool(_LITERAL.search(value) or _CONSTANT_NAME.search(value))
    is_setting = _SETTINGS.search(f"{symbol.path} {symbol.qualified}") is not None
    return (
        bool(_LITERAL.search(value)) and "=" in value and (is_setting or (symbol.kind != "field" and "(" not in value))
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def _declaration(request: Request, symbol: Symbol) -> str:
    return " ".join(" ".join(lines_of(request.view, symbol.path)[symbol.line - 1 : symbol.end]).split())


def caller_items(request: Request, symbols: Sequence[Symbol], shown: Sequence[Span]) -> list[Item]:
    """Give each definition the first lines of the product that call or register it, and count the others."""
    view = request.view
    items: dict[tuple[str, int], Item] = {}
    for symbol in symbols:
        if symbol.kind not in CALLABLE_KINDS | TYPE_KINDS or len(view.mentioning(symbol.name)) > _COMMON_NAME:
            continue
        edges = {
            (edge.origin.path, edge.line): edge
            for edge in (*request.graph.references(symbol), *request.graph.callers(symbol))
            if edge.kind != "imports" and (edge.certain or edge.via) and is_product(edge.origin)
            if not is_shown(shown, edge.origin.path, edge.line)
            if not is_import("".join(lines_of(view, edge.origin.path)[edge.line - 1 : edge.line]))
        }
        if symbol.kind in TYPE_KINDS and len(edges) > 2 * _CALLERS:  # a type's many uses say nothing of its wiring
            continue
        for position, (place, edge) in enumerate(list(edges.items())[:_CALLERS], 1):
            line = site(view, *place, edge.origin, 0.5 / position, symbol.name)
            verb = "called" if edge.kind == "calls" else "used"
            label = f"{verb} from" if edge.certain else f"possibly {verb} from"
            text = f"{label}: {line.text}"
            if position == _CALLERS < len(edges):
                text += f" (+{len(edges) - _CALLERS} more of {title(symbol)}: show=references)"
            items.setdefault(place, Item([line._replace(text=text)], path=edge.origin.path))
    return list(items.values())
