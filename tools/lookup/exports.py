"""Find the definition behind a name as a library's users write it, such as `requests.get` or `Flask.route`.

A library offers its names from the top, wherever they are defined, so the modules in such a name are only a hint.
"""

import re
from collections.abc import Sequence

from ...indexer.facts import TYPE_KINDS, Symbol
from ..packing.quote import header
from ..request import Request
from .names import find_symbols, is_product
from .paths import existing_path, find_module

_MOST_SHOWN = 3  # overloads, or a body beside its declaration


def find_export(request: Request, dotted: str) -> str:
    """Return a target for the likeliest meaning of a name, or "" if the package does not define it."""
    steps = re.split(r"\.|::", dotted)
    if existing_path(request, dotted) and not find_symbols(request, dotted):
        return dotted
    *qualifiers, bare = steps
    owners = [s for s in find_symbols(request, qualifiers[-1]) if s.kind in TYPE_KINDS] if qualifiers else []
    # A file's own exports come first: they also know the names that a definition is offered under.
    symbols = _members(request, _best(owners, qualifiers[:-1]), bare) or _exported(request, qualifiers, bare)
    symbols = symbols or [s for s in find_symbols(request, bare) if s.kind not in ("key", "section", "test")]
    if not symbols:
        return dotted if find_module(request, steps) else ""
    if len({symbol.qualified for symbol in _best(symbols, qualifiers, keep_ties=True)}) > 1:
        return bare  # a member of several types, of which the caller has to choose
    return ", ".join(header(s.path, s.start, s.end, s.qualified) for s in _best(symbols, qualifiers)[-_MOST_SHOWN:])


def _members(request: Request, owners: Sequence[Symbol], name: str) -> list[Symbol]:
    """Return a member of these types, or else of the nearest base that has it."""
    named = find_symbols(request, name)
    for owner in owners:
        for holder in owner, *(edge.target for edge in request.graph.bases(owner)):
            members = [symbol for symbol in named if f".{symbol.qualified}".endswith(f".{holder.name}.{name}")]
            if members:
                return [symbol for symbol in members if symbol.path == holder.path] or members
    return []


def _exported(request: Request, modules: Sequence[str], name: str) -> list[Symbol]:
    """Return what the module's entry file imports under this name."""
    folder = "/".join(modules)
    entries = (
        [f"{folder}/__init__.py", f"{folder}.py", f"src/{folder}/mod.rs", f"src/{folder}.rs"]
        if folder
        else ["src/lib.rs"]
    )
    edges = (edge for path in entries if path in request.view.paths for edge in request.graph.imports(path))
    return [edge.target for edge in edges if edge.certain and edge.target.name == name and edge.target.kind != "file"]


def _best(symbols: Sequence[Symbol], qualifiers: Sequence[str], *, keep_ties: bool = False) -> list[Symbol]:
    """Return the likeliest definition with its overloads, or with `keep_ties` all that are as likely as it."""

    def likelihood(symbol: Symbol) -> tuple[bool, bool, int, bool]:
        folders = re.split(r"[/.]", symbol.path.replace("-", "_"))
        hinted = sum(qualifier in folders or qualifier in symbol.qualified.split(".") for qualifier in qualifiers)
        is_member = symbol.kind in ("method", "field") or symbol.qualified != symbol.name
        return is_product(symbol), not is_member, hinted, symbol.kind != "variable"

    def tie_break(symbol: Symbol) -> tuple[int, bool, int]:
        return -symbol.path.count("/"), not symbol.abstract, -len(symbol.path)

    if not symbols:
        return []
    best = max(symbols, key=lambda symbol: (likelihood(symbol), tie_break(symbol)))
    if keep_ties:
        return [symbol for symbol in symbols if likelihood(symbol) == likelihood(best)]
    return [symbol for symbol in symbols if (symbol.path, symbol.qualified) == (best.path, best.qualified)]
