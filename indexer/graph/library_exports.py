"""Inside a library, follow the steps of a name as its users write it: `Builder.new.build.parse`.

Each step is a member of the one before, or of what that one holds or returns.

Invariant: a step leads to a definition only through exports and types, never by its name alone.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..facts import Symbol
from .binding.meanings import Foreign, Instance, Module, Named, Value, Want, options
from .library_trails import CALL_MARK, Tracer

_DEEPEST = 4  # how often a value is called or unwrapped in search of a member
_OVERLOADS_READ = 4


class Followed(NamedTuple):
    """Where the steps of a name have led."""

    symbols: Sequence[Symbol] = ()  # the definitions behind the last step
    elsewhere: str = ""  # the name in another library that it stands for, if it is re-exported or inherited from one
    last_known: Symbol | None = None  # if the steps broke off, the last definition on the way


def follow_from_file(tracer: Tracer, path: str, steps: Sequence[str]) -> Followed:
    """Follow steps from a file, as its importer would."""
    file = tracer.file(path)
    if file is None:
        return Followed()
    followed = _follow(tracer, Module(path, file), steps)
    if followed != Followed():
        return followed
    stars = (tracer.imported(file, star, "type") for star in file.root.imported.get("*", ()))
    passed_on = next(filter(tracer.is_traced, stars), None)
    return Followed(elsewhere=".".join([passed_on.name, *steps])) if passed_on else followed


def follow_from_symbol(tracer: Tracer, symbol: Symbol, steps: Sequence[str]) -> Followed:
    """Follow steps from a definition."""
    file = tracer.file(symbol.path)
    return _follow(tracer, Named((file.definitions[symbol.number],)), steps) if file else Followed()


def library_used_by(tracer: Tracer, symbol: Symbol) -> str:
    """Return the first other library that a definition spells, by its own name or the one it is imported as, or ""."""
    file = tracer.file(symbol.path)
    lines = tracer.snapshot.text(symbol.path).split("\n")[symbol.start - 1 : symbol.end]
    spelled = set(re.findall(r"[\w$]+", " ".join(lines)))
    for item in file.imports if file else ():
        if not spelled.isdisjoint((item.local, item.module)) and tracer.is_traced(Foreign(item.module)):
            return item.module
    return ""


def _follow(tracer: Tracer, value: Value, steps: Sequence[str]) -> Followed:
    last_known = None
    for position, step in enumerate(steps, 1):
        last_known = next(iter(_symbols(value)), last_known)
        value = _member(tracer, value, step, is_last=position == len(steps))
        if value is None:
            return Followed(last_known=last_known)
    held = tracer.contents(value)
    if isinstance(held, Module) and (default := held.file.rules.default_export):
        held = tracer.contents(tracer.member(held, default, "call"))
    if tracer.is_traced(held) and not (isinstance(value, Named) and held.name.endswith(CALL_MARK)):
        return Followed(elsewhere=held.name.replace(CALL_MARK, ""), last_known=last_known)
    renamed = _symbols(held) if isinstance(held, Named) else []
    return Followed(renamed or _symbols(value), last_known=last_known)


def _member(tracer: Tracer, value: Value, name: str, *, is_last: bool) -> Value:
    """Return the first member of that name that this library defines, or else one in another library."""
    elsewhere = None
    for holder in _holders(tracer, value, _DEEPEST):
        leads_on = isinstance(holder, Module) and not is_last  # to a submodule sooner than to a function of its name
        wants: Sequence[Want] = ("type", "call", "value") if leads_on else ("call", "value")
        for want in wants:
            for found in options(tracer.member(holder, name, want)):
                if isinstance(found, Named | Module | Instance):
                    return found
                if elsewhere is None and tracer.is_traced(found):
                    elsewhere = found
    return elsewhere


def _holders(tracer: Tracer, value: Value, depth: int) -> Iterator[Value]:
    """Yield a value, and then what a user may have made of it: its result, or the content of a `Result` or list."""
    for option in options(value) if value and depth else ():
        yield option
        for held in options(tracer.contents(option)):
            if tracer.is_traced(held):
                continue
            if isinstance(held, Foreign):
                inner = held.arguments
            elif isinstance(held, Named) and len(held.scopes) > 1:
                overloads = (held._replace(scopes=(scope,)) for scope in held.scopes[:_OVERLOADS_READ])
                inner = [tracer.call_result(overload, None) for overload in overloads]
            elif isinstance(held, Module) and held.file.rules.default_export:
                inner = [tracer.exported(held, held.file.rules.default_export, "call")]
            else:
                inner = [tracer.call_result(held, None)]
            if isinstance(held, Instance):
                inner = [*inner, *held.arguments[:1]]  # the library's own `Result<T>` or the like
            for each in inner:
                yield from _holders(tracer, each, depth - 1)


def _symbols(value: Value) -> list[Symbol]:
    if isinstance(value, Instance):
        return [value.type.symbol] if value.type.symbol else []
    return [scope.symbol for scope in value.scopes if scope.symbol] if isinstance(value, Named) else []
