"""Find the definitions that a name can mean, however it is written, and the names that are spelt nearly like it."""

import difflib
import re
from collections.abc import Iterable, Sequence

from ...indexer import languages
from ...indexer.facts import TYPE_KINDS, Symbol
from ...indexer.text.roles import role_of
from ..request import Request
from .kinds import kind_of

QUALIFIER = re.compile(r"::\$?|->|[.\\]|(?<=\w)#")
TYPE_WORD = r"^(?:class|struct|enum|interface|trait|type) +"
# What is written around a name: `struct window`, `self.match`, `request(_:method:)`, `(*Engine).Run`, `Bag<T>`, `<A />`
_AROUND_NAME = re.compile(
    rf"{TYPE_WORD}|^(?:def|fn|func|function) +|^(?:self|this)\.|\([^()]*\)$|[()*]|(?<=\w)<\w+>|^<(?=\w)| ?/>$"
)
# Among the index's names, but no definition's: see `indexer/parsing/keys.py`.
_INDEX_KEY = re.compile(r"^[a-z]+:|([.:<]|\(\))$")
_OUTLINE_KINDS = ("section", "key")


def name_parts(name: str) -> list[str]:
    """Split `Type.name` or `Type::name()` into its owners and its bare name."""
    return [part for part in QUALIFIER.split(_AROUND_NAME.sub("", name)) if part] or [name]


def find_symbols(request: Request, name: str, paths: Iterable[str] | None = None) -> list[Symbol]:
    """Return the definitions that `name`, `Type.name` or `module.Type.name` can mean, the likeliest first."""
    view = request.view
    *owners, bare = name_parts(name)
    if paths is None:
        everywhere = {*view.defining(name), *view.defining(bare)}
        paths = sorted(filter(request.covers, everywhere)) or sorted(everywhere)
    found = [
        symbol
        for path in paths
        for symbol in view.facts(path).symbols
        if name in (symbol.name, symbol.qualified) or (symbol.name == bare and _has_owners(symbol, owners))
    ]
    found = _declared_by_schema(request, name, found) or found
    # Code comes before a heading or a key of its name, but a schema's field that is named with its model counts too.
    in_schema = [s for s in found if owners and s.qualified == name and languages.is_schema(view.language(s.path))]
    found = _without_repeats(request, [s for s in found if s.kind not in _OUTLINE_KINDS or s in in_schema] or found)
    return sorted(found, key=lambda s: (not is_product(s), s.kind == "field", s.qualified != name, s.path, s.start))


def _declared_by_schema(request: Request, name: str, symbols: list[Symbol]) -> list[Symbol]:
    """Return what a schema defines under exactly this name, unless code that people wrote does so too."""
    exact = [
        symbol for symbol in symbols if symbol.qualified == name and kind_of(request.view, symbol.path) != "generated"
    ]
    is_declared = all(
        languages.is_schema(request.view.language(symbol.path)) or symbol.path.endswith("schema.rb") for symbol in exact
    )
    is_precise = "." in name or any(symbol.kind in TYPE_KINDS for symbol in exact)
    return [symbol for symbol in exact if symbol.kind != "function"] if is_declared and is_precise else []


def _without_repeats(request: Request, symbols: list[Symbol]) -> list[Symbol]:
    """Drop what only repeats a name: a type's constructors and `impl` blocks, and a function's prototype."""
    if any(symbol.kind in TYPE_KINDS for symbol in symbols):
        symbols = [symbol for symbol in symbols if symbol.kind not in ("impl", "constructor")]
    if len(symbols) < 2:
        return symbols
    bodies = {_declaration(request, symbol) for symbol in symbols if not symbol.abstract}
    return [symbol for symbol in symbols if not symbol.abstract or _declaration(request, symbol) not in bodies]


def _declaration(request: Request, symbol: Symbol) -> tuple[str, str]:
    """What a signature has in common with its body."""
    anywhere = languages.rules(request.view.facts(symbol.path).language).prototypes
    return "" if anywhere else symbol.path, symbol.qualified


def is_product(symbol: Symbol) -> bool:
    """Tell whether a definition is the product's own code, and not a test, an example or generated."""
    return not symbol.test and role_of(symbol.path) == "source"


def _has_owners(symbol: Symbol, owners: Sequence[str]) -> bool:
    """Whether these stand, in order, in the symbol's path and qualified name."""
    known = iter([*re.split(r"[/.]", symbol.path.replace("-", "_")), *QUALIFIER.split(symbol.qualified)[:-1]])
    return all(owner in known for owner in owners if owner != "crate")


def near_names(word: str, names: Iterable[str]) -> list[str]:
    """Return up to five names that are spelt nearly like the word, or that hold it."""
    word = word[:100].lower()
    letters = set(word)
    # difflib is slow, so it gets only names of about the same length and letters.
    alike: dict[str, str] = {}
    holding: list[str] = []
    for name in names:
        lower = name.lower()
        if abs(len(name) - len(word)) <= 3 and len(letters.symmetric_difference(lower)) <= 3:
            alike.setdefault(lower, name)
        elif len(word) > 3 and word in lower:
            holding.append(name)
    close = [alike[lower] for lower in difflib.get_close_matches(word, alike, 10, 0.7)]
    return [name for name in [*close, *sorted(holding, key=len)] if not _INDEX_KEY.search(name)][:5]
