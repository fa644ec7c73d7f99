"""Find the implementations that did not follow a change to the method or type that they implement.

Invariant: these breaks are never sure, since it is for the compiler to say whether they are errors.
"""

from collections.abc import Iterator

from ....indexer.facts import Symbol
from ....indexer.graph.graph import Edge
from ...packing.quote import owner_of, signature
from ..model import Change
from .edits import Break, Edits, text_of_line
from .members import has_concrete_member, type_of_member
from .signatures import full_signature, shape_of


def outdated_implementations(edits: Edits, change: Change, method: Symbol) -> Iterator[Break]:
    """Yields the implementations that keep a method's old signature, or that lack a new abstract method."""
    if method.kind != "method":
        return
    if change.old and change.what in ("signature", "renamed"):
        edges = edits.old_graph.implementations(change.old)
        if change.what == "signature":
            edges = _concerned_by_signature(edits, edges, change.old, method)
        yield from _keeping_old_signature(edits, edges, method)
    elif change.what == "added" and method.abstract:
        yield from _lacking_new_method(edits, method)


def _concerned_by_signature(edits: Edits, edges: list[Edge], before: Symbol, after: Symbol) -> list[Edge]:
    """Returns the implementations that a new signature concerns.

    A new number of parameters concerns all. New types concern those that still declare the old types,
    unless the old ones were `Any`, or were left out as Python allows.
    """
    old_shape, new_shape = shape_of(edits.old, before), shape_of(edits.new, after)
    if old_shape.parameter_count != new_shape.parameter_count:
        return edges
    was_untyped = not old_shape.types and text_of_line(edits.old, before.path, before.head).endswith(":")
    if was_untyped or "Any" in old_shape.types or old_shape.types == new_shape.types:
        return []
    return [edge for edge in edges if shape_of(edits.old, edge.origin).types == old_shape.types]


def _keeping_old_signature(edits: Edits, implementations: list[Edge], method: Symbol) -> Iterator[Break]:
    what = f"is now {signature(edits.new, method)}; these implement the old one"
    for edge in implementations:
        for place in edits.places_now(edge):
            now = owner_of(edits.new, place.path, place.line)
            if now and full_signature(edits.new, now) == full_signature(edits.old, edge.origin):
                yield Break(method, what, place.path, place.line, sure=False, edge=edge)


def _lacking_new_method(edits: Edits, method: Symbol) -> Iterator[Break]:
    old_type = type_of_member(edits.old, method)
    if old_type is None:
        return
    what = f"is new: {signature(edits.new, method)}; these lack it"
    is_optional = f"{method.name}?" in what
    if is_optional or has_concrete_member(edits.old, edits.old_graph, old_type, method.name):
        return
    for edge in edits.old_graph.implementations(old_type):
        if edge.origin.kind in ("interface", "trait"):
            continue
        for place in edits.places_now(edge):
            subtype = owner_of(edits.new, place.path, place.line)
            if subtype and not has_concrete_member(edits.new, edits.new_graph, subtype, method.name):
                yield Break(method, what, place.path, place.line, sure=False, edge=edge)
