"""Find the definition behind a name as a library's users write it, such as `requests.get` or `Flask.route`.

The name is followed from the package's entry files, as an import would, or else from the first of its steps that the
package defines. If that breaks off, as in untyped code, the likeliest definition of its last step is taken.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from ...indexer.dependencies.go import is_for_another_system
from ...indexer.dependencies.installed import Installed, Located
from ...indexer.dependencies.package import Package
from ...indexer.facts import TYPE_KINDS, VALUE_KINDS, Symbol
from ...indexer.graph.library_exports import Followed, follow_from_file, follow_from_symbol, library_used_by
from ...indexer.graph.library_trails import Tracer
from ..packing.quote import LINE_WIDTH, header, lines_of
from ..request import Request
from .libraries import tracing
from .names import find_symbols, is_product
from .paths import existing_path, find_module

_MOST_SHOWN = 3  # overloads
_DEFAULT_EXPORT = "default"


class Sureness(IntEnum):
    """How well a definition is known to be the one that a name means."""

    MISSING = 0
    ON_THE_WAY = 1  # it is what an earlier step of the name means
    BY_NAME = 2  # only the last step is known to match
    SURE = 3


class Export(NamedTuple):
    """What a name means in one package."""

    target: str  # inside the package
    sureness: Sureness = Sureness.SURE
    elsewhere: Located | None = None  # where the name leads in another package


def find_export(request: Request, installed: Installed, package: Package, dotted: str) -> Export:
    """Return the likeliest meaning of a name."""
    steps = re.split(r"\.|::", dotted)
    language = installed.language_of(package)
    elsewhere = last_known = None
    with tracing(request, installed, language) as tracer:
        for followed in _attempts(request, tracer, package, steps):
            if symbols := [symbol for symbol in followed.symbols if _is_readable(request, symbol)]:
                return Export(_as_target(_with_bodies(request, symbols)))
            other = installed.imported(language, followed.elsewhere, package.folder)
            elsewhere = elsewhere or (other if other and other.package != package else None)
            last_known = last_known or followed.last_known
        export = _by_name(request, package, steps, last_known)
        if last_known and not elsewhere and export.sureness == Sureness.ON_THE_WAY:
            wrapped = installed.imported(language, library_used_by(tracer, last_known), package.folder)
            elsewhere = wrapped._replace(inner=".".join(steps[-2:])) if wrapped else None
    return export._replace(elsewhere=elsewhere)


def _attempts(request: Request, tracer: Tracer, package: Package, steps: Sequence[str]) -> Iterator[Followed]:
    """Follow the steps from each place where they may start, the surest first."""
    for path, rest in _entry_files(request, package, steps):
        yield follow_from_file(tracer, path, rest)
    modules = _module_names(request)
    first = next((position for position, step in enumerate(steps) if step not in modules), len(steps) - 1)
    top_level = [symbol for symbol in _definitions(request, steps[first]) if symbol.qualified == symbol.name]
    likeliest = _likeliest(request, [symbol for symbol in top_level if is_product(symbol)], steps[:first])
    rest = steps[first + 1 :]
    if likeliest and not rest:
        yield Followed([symbol for symbol in likeliest if symbol.path == likeliest[0].path])
    for symbol in likeliest[:_MOST_SHOWN] if rest else ():
        yield follow_from_symbol(tracer, symbol, rest)


def _module_names(request: Request) -> set[str]:
    """Return the steps that may stand for a file or folder, and so for no definition."""
    return {part for path in request.view.paths for part in re.split(r"[/.]", path)} | {_DEFAULT_EXPORT}


def _entry_files(request: Request, package: Package, steps: Sequence[str]) -> list[tuple[str, Sequence[str]]]:
    """Return the files that an import may load, each with the steps that are left. The longest module comes first."""
    found: dict[str, Sequence[str]] = {}
    for module, path in package.entries:
        prefix = module.split(".") if module else []
        if path in request.view.paths and steps[: len(prefix)] == prefix:
            found.setdefault(path, steps[len(prefix) :])
        elif path in request.view.paths and package.parts:  # Python's module can be left out
            found.setdefault(path, steps)
    for count in range(1, len(steps)):  # a file can be imported by its path: `lodash/get`
        for path in ("/".join(steps[:count]) + ending for ending in (".js", "/index.js", ".d.ts")):
            if path in request.view.paths:
                found.setdefault(path, steps[count:])
    return sorted(found.items(), key=lambda entry: len(entry[1]))


def _by_name(request: Request, package: Package, steps: Sequence[str], last_known: Symbol | None) -> Export:
    """Return the definition of the last step that suits the other steps best."""
    *qualifiers, bare = steps
    if bare == _DEFAULT_EXPORT and (entries := _entry_files(request, package, steps)):
        return Export(entries[0][0])
    # Steps that break off were made from a call, so they do not mean a field.
    symbols = [symbol for symbol in _definitions(request, bare) if not last_known or symbol.kind != "field"]
    if not symbols:
        dotted = ".".join(steps)
        if existing_path(request, dotted) or find_module(request, steps):
            return Export(dotted)
        return Export(_as_target([last_known]), Sureness.ON_THE_WAY) if last_known else Export(dotted, Sureness.MISSING)
    sureness = Sureness.BY_NAME if qualifiers else Sureness.SURE
    best = _likeliest(request, symbols, qualifiers, package.name, last_known)
    if len(set(map(_owner_name, best))) > _MOST_SHOWN:  # one method may stand for all that override it
        best = [
            symbol for symbol in best if not any(edge.target in best for edge in request.graph.bases(symbol))
        ] or best
    owners = list(dict.fromkeys(map(_owner_name, best)))
    if len(owners) > _MOST_SHOWN:
        return Export(bare, sureness)  # a member of many types, of which the caller has to choose
    first_of_each = [next(symbol for symbol in best if _owner_name(symbol) == owner) for owner in owners]
    return Export(_as_target(_with_bodies(request, first_of_each)), sureness)


def _definitions(request: Request, name: str) -> list[Symbol]:
    return [symbol for symbol in find_symbols(request, name) if symbol.kind not in ("key", "section", "test")]


def _with_bodies(request: Request, symbols: Sequence[Symbol]) -> Sequence[Symbol]:
    """Replace type declarations with the code that they declare, if the package has that in a readable form."""
    if not all(map(_is_declaration, symbols)):
        return symbols
    code = [
        symbol
        for symbol in find_symbols(request, symbols[0].name)
        if symbol.qualified == symbols[0].qualified and not _is_declaration(symbol) and _is_readable(request, symbol)
    ]
    return _likeliest(request, code, re.split(r"[/.]", symbols[0].path))[:1] or symbols


def _is_declaration(symbol: Symbol) -> bool:
    return symbol.path.endswith((".d.ts", ".d.mts", ".d.cts", ".pyi"))


def _as_target(symbols: Sequence[Symbol]) -> str:
    bodies = [symbol for symbol in symbols if not symbol.abstract] or symbols
    return ", ".join(header(s.path, s.start, s.end, s.qualified) for s in bodies[:_MOST_SHOWN])


class _Fit(NamedTuple):
    """How well a definition suits a name that was asked for. An earlier field outweighs all later ones."""

    is_product: bool
    is_readable: bool
    is_for_this_system: bool
    owner_is_named: bool  # by a step, in any letter case: `Client.post` for `client.post`
    has_expected_place: bool  # it is a member if it follows a definition, and at the top level if it follows a module
    is_callable: bool
    matching_qualifiers: int
    owner_is_named_like_package: bool
    is_beside_last_known: bool
    is_in_type: bool  # unlike `dayjs.unix = function`


def _likeliest(
    request: Request,
    symbols: Sequence[Symbol],
    qualifiers: Sequence[str],
    package: str = "",
    last_known: Symbol | None = None,
) -> list[Symbol]:
    """Return the definitions that fit best, those with a body and a short path first."""
    named = {qualifier.lower().replace("_", "") for qualifier in qualifiers}
    follows_definition = bool(last_known or (qualifiers and qualifiers[-1] not in _module_names(request)))

    def fit(symbol: Symbol) -> _Fit:
        owner = _owner_name(symbol)
        folders = re.split(r"[/.]", symbol.path.replace("-", "_"))
        return _Fit(
            is_product=is_product(symbol) or "test" in qualifiers,  # as in `django.test`
            is_readable=_is_readable(request, symbol),
            is_for_this_system=not is_for_another_system(symbol.path),
            owner_is_named=owner in named,
            has_expected_place=bool(owner) == follows_definition,
            is_callable=symbol.kind not in VALUE_KINDS,
            matching_qualifiers=sum(qualifier.replace("-", "_") in folders for qualifier in qualifiers),
            owner_is_named_like_package=owner == package.lower(),
            is_beside_last_known=last_known is not None and symbol.path == last_known.path,
            is_in_type=symbol.parent >= 0 and request.view.facts(symbol.path).symbols[symbol.parent].kind in TYPE_KINDS,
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
