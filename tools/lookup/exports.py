"""Find the definition behind a name as a library's users write it, such as `requests.get` or `Flask.route`.

The name is first followed from the package's entry files, as an import would. If that leads nowhere, as in bundled
or generated code, the likeliest definition of that name is taken.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...indexer.dependencies.package import Package
from ...indexer.facts import TYPE_KINDS, Symbol
from ..packing.quote import LINE_WIDTH, header, lines_of
from ..request import Request
from .names import find_symbols, is_product
from .paths import existing_path, find_module

_MOST_SHOWN = 3  # overloads
_DEFAULT_EXPORT = "default"


def find_export(request: Request, package: Package, dotted: str) -> str:
    """Return a target for the likeliest meaning of a name, or "" if the package does not define it."""
    steps = re.split(r"\.|::", dotted)
    *qualifiers, bare = steps
    entries = [(module, path) for module, path in package.entries if path in request.view.paths]
    if symbols := _from_entries(request, entries, steps):
        return _as_target(symbols)
    if dotted == _DEFAULT_EXPORT and entries:
        return entries[0][1]
    owners = [s for s in find_symbols(request, qualifiers[-1]) if s.kind in TYPE_KINDS] if qualifiers else []
    symbols = _members(request, _likeliest(request, owners, qualifiers[:-1])[:1], bare)
    symbols = symbols or [s for s in find_symbols(request, bare) if s.kind not in ("key", "section", "test")]
    if not symbols:
        return dotted if existing_path(request, dotted) or find_module(request, steps) else ""
    best = _likeliest(request, symbols, qualifiers, package.name)
    if len({_owner_name(symbol) for symbol in best}) > 1:
        return bare  # a member of several types, of which the caller has to choose
    return _as_target([symbol for symbol in best if symbol.path == best[0].path])


def _as_target(symbols: Sequence[Symbol]) -> str:
    bodies = [symbol for symbol in symbols if not symbol.abstract] or symbols
    return ", ".join(header(s.path, s.start, s.end, s.qualified) for s in bodies[:_MOST_SHOWN])


def _from_entries(request: Request, entries: Sequence[tuple[str, str]], steps: Sequence[str]) -> list[Symbol]:
    for module, path in entries:
        prefix = module.split(".") if module else []
        names = steps[len(prefix) :] if steps[: len(prefix)] == prefix else steps
        symbols = [symbol for symbol in request.graph.exported(path, names) if _is_readable(request, symbol)]
        if symbols:
            return symbols
    return []


def _members(request: Request, owners: Sequence[Symbol], name: str) -> list[Symbol]:
    """Return a member of these types, or else of the nearest base that has it."""
    named = find_symbols(request, name)
    for owner in owners:
        for holder in owner, *(edge.target for edge in request.graph.bases(owner)):
            members = [symbol for symbol in named if f".{symbol.qualified}".endswith(f".{holder.name}.{name}")]
            if members:
                return [symbol for symbol in members if symbol.path == holder.path] or members
    return []


class _Fit(NamedTuple):
    """How well a definition suits a name that was asked for. An earlier field outweighs all later ones."""

    is_product: bool
    is_readable: bool
    is_top_level: bool
    matching_qualifiers: int
    owner_is_named_like_package: bool
    is_no_variable: bool


def _likeliest(
    request: Request, symbols: Sequence[Symbol], qualifiers: Sequence[str], package: str = ""
) -> list[Symbol]:
    """Return the definitions that fit best, those with a body and a short path first."""

    def fit(symbol: Symbol) -> _Fit:
        *owners, _ = symbol.qualified.split(".")
        folders = re.split(r"[/.]", symbol.path.replace("-", "_"))
        return _Fit(
            is_product=is_product(symbol),
            is_readable=_is_readable(request, symbol),
            is_top_level=not owners,
            matching_qualifiers=sum(qualifier in folders or qualifier in owners for qualifier in qualifiers),
            owner_is_named_like_package=_owner_name(symbol) == package.lower(),
            is_no_variable=symbol.kind != "variable",
        )

    best = max(map(fit, symbols), default=None)
    fitting = [symbol for symbol in symbols if fit(symbol) == best]
    return sorted(fitting, key=lambda symbol: (symbol.abstract, symbol.path.count("/"), len(symbol.path)))


def _owner_name(symbol: Symbol) -> str:
    """Return the name of what a definition is a member of. A declared module such as `dayjs/esm` counts as `dayjs`."""
    return symbol.qualified.rpartition(".")[0].rpartition(".")[2].partition("/")[0].lower()


def _is_readable(request: Request, symbol: Symbol) -> bool:
    """Tell a definition as people wrote it from one in minified code."""
    return len("".join(lines_of(request.view, symbol.path)[symbol.line - 1 : symbol.line])) <= LINE_WIDTH
