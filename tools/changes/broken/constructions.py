"""Find the calls that can no longer construct a type, because its fields, its head or its set of constructors changed.

Invariant: a call is blamed on the change only if the old revision did not refuse the same line.
"""

from collections.abc import Iterator

from ....indexer.facts import TYPE_KINDS, Symbol
from ...packing.quote import signature
from ..model import Change, ChangedFile
from .edits import Break, Edits, text_of_line

_UNFIT = ("refused", "doubtful")


def unfitting_constructions(edits: Edits, file: ChangedFile) -> Iterator[Break]:
    """Yields the calls of a file's changed types, and of their subtypes, whose arguments no longer fit."""
    for type_, what in _types_constructed_anew(edits, file).items():
        subtypes = [edge.origin for edge in edits.new_graph.implementations(type_)]
        for constructed in [type_, *subtypes]:
            if edits.new.check_deadline():
                yield from _newly_unfit_calls(edits, constructed, type_, what)


def _types_constructed_anew(edits: Edits, file: ChangedFile) -> dict[Symbol, str]:
    """Returns the types that may take other arguments now, each with what happened to it."""
    found: dict[Symbol, str] = {}
    symbols = edits.new.facts(file.path).symbols
    types = {symbol.qualified: symbol for symbol in symbols if symbol.kind in TYPE_KINDS}
    for change in file.real_changes:
        symbol = change.symbol
        if change.new and change.what == "signature" and symbol.kind in TYPE_KINDS:
            found[change.new] = f"is now {signature(edits.new, change.new)}"
        elif (owner := types.get(symbol.qualified.rpartition(".")[0])) and (
            what := _what_happened_to_owner(edits, change)
        ):
            found.setdefault(owner, what)
    return {type_: what for type_, what in found.items() if edits.type_before(type_)}


def _what_happened_to_owner(edits: Edits, change: Change) -> str:
    """Describes a change of a member that bears on how its type is constructed. It is "" for any other change."""
    if change.symbol.kind == "field":
        return "has other fields now"
    if change.symbol.kind == "constructor" and change.what == "added":
        return f"now has {signature(edits.new, change.symbol)}"
    if change.symbol.kind == "constructor" and change.what == "removed":
        return f"lost {signature(edits.old, change.symbol)}"
    return ""


def _newly_unfit_calls(edits: Edits, constructed: Symbol, cause: Symbol, what: str) -> Iterator[Break]:
    before = edits.type_before(constructed)
    if not before or edits.old_graph.ways_to_construct(before) == edits.new_graph.ways_to_construct(constructed):
        return
    unfit_before = {
        text_of_line(edits.old, edge.origin.path, edge.line)
        for edge in edits.old_graph.callers(before)
        if edits.old_graph.constructs(edge, before) in _UNFIT
    }
    for edge in edits.new_graph.callers(constructed):
        path = edge.origin.path
        verdict = edits.new_graph.constructs(edge, constructed)
        if verdict in _UNFIT and text_of_line(edits.new, path, edge.line) not in unfit_before:
            sure = verdict == "refused" and edge.certain and not edits.expects_failure(path, edge.line)
            yield Break(cause, what, path, edge.line, sure, edge)
