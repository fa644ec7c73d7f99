"""Compute the keys, besides the names of its symbols, under which `Snapshot.defining` finds a file.

    go:pkg    the file belongs to this namespace
    T.        it adds members to the type `T`
    T:        it adds bases to `T`
    T<        it embeds or extends `T`, in a language where types implement interfaces without saying so
    Close()   it has an interface that asks for this method, in such a language

Invariant: a key is no identifier, so it is never taken for the name of a symbol.
"""

import re

from ..facts import Symbol
from ..languages.shared.base import Language
from .captures import MatchedFile
from .definitions import Definitions, type_name


def lookup_keys(file: MatchedFile, package: str | None, definitions: Definitions) -> tuple[str, ...]:
    """Return a file's keys, sorted."""
    rules = file.rules
    keys = {rules.namespace(name) for name in _packages(rules, package, definitions.symbols)}
    for symbol, scope in zip(definitions.symbols, definitions.scopes, strict=False):
        if scope.owner in rules.self_words:
            keys.add(symbol.qualified.removesuffix(symbol.name))
        elif scope.owner:
            keys.add(type_name(scope.owner) + ".")
        if symbol.kind == "impl":
            keys.add(symbol.name + ":")
        elif symbol.abstract and rules.structural:
            keys.add(symbol.name + "()")
    if rules.structural:
        for role in ("embeds", "extends"):
            keys.update(type_name(file.declaration(captures, role)) + "<" for captures in file.matches[role])
    return tuple(sorted(keys))


def _packages(rules: Language, package: str | None, symbols: list[Symbol]) -> set[str]:
    """Return the namespaces that a file adds to: its package, its module blocks, and perhaps those around them."""
    packages = set[str]() if package is None else {package}
    if rules.open_modules:
        prefix = f"{package}." if package else ""
        packages.update(prefix + symbol.qualified for symbol in symbols if symbol.kind == "module")
    if rules.nested_namespaces:
        # `a.b.c` also declares the global namespace, `a` and `a.b`.
        packages |= {name[: boundary.start()] for name in packages for boundary in re.finditer(r"^|\.", name)}
    return packages
