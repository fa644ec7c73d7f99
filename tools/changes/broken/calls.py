"""Find the calls that no longer fit a function whose signature changed.

Invariant: a call that the old signature refused too is not blamed on the change.
"""

from collections.abc import Iterator

from ....indexer import languages
from ....indexer.facts import Symbol
from ....indexer.graph.graph import Edge, Graph
from ...impact.spellings import has_several_words
from ...packing.quote import signature
from .edits import Break, Edits, text_of_line
from .members import has_no_outside_substitute
from .signatures import decorators, parameters_required, shape_of

_LONGEST_TOP_LEVEL_CALL = 20  # lines


def unfitting_calls(edits: Edits, before: Symbol, after: Symbol) -> Iterator[Break]:
    """Yields the calls that fitted the function `before` and do not, or may not, fit the function `after`."""
    what = f"is now {signature(edits.new, after)}"
    has_overloading = languages.rules(edits.new.facts(after.path).language).overloads
    # Where arguments choose among overloads, a library's base class may have one that fits.
    has_no_substitute = not has_overloading or after.kind == "constructor" or has_no_outside_substitute(edits, before)
    for edge in _newly_refused_calls(edits, before, after):
        sure = has_no_substitute and not edits.expects_failure(edge.origin.path, edge.line)
        yield Break(after, what, edge.origin.path, edge.line, sure, edge)
    if not has_overloading:
        for edge in [*_calls_lacking_new_parameter(edits, before, after), *_untyped_calls(edits, before, after)]:
            yield Break(after, what, edge.origin.path, edge.line, sure=False, edge=edge)
    elif after.kind == "method":
        yield from _calls_left_unbound(edits, before, after, what, has_no_substitute)


def _refused_calls(graph: Graph, function: Symbol) -> list[Edge]:
    return [edge for edge in graph.callers(function) if edge.certain and graph.fits(edge) is False]


def _newly_refused_calls(edits: Edits, before: Symbol, after: Symbol) -> list[Edge]:
    refused = _refused_calls(edits.new_graph, after)
    if not refused:
        return []
    refused_before = {
        text_of_line(edits.old, edge.origin.path, edge.line) for edge in _refused_calls(edits.old_graph, before)
    }
    return [edge for edge in refused if text_of_line(edits.new, edge.origin.path, edge.line) not in refused_before]


def _calls_lacking_new_parameter(edits: Edits, before: Symbol, after: Symbol) -> Iterator[Edge]:
    """Yields the untouched calls of a function that gained a required parameter, even though they seem to fit.

    Such a call cannot give the new parameter, but a decorator, a spread or a shift of the arguments may hide that.
    """
    old_required, new_required = parameters_required(edits.old, before), parameters_required(edits.new, after)
    if len(new_required) <= len(old_required) or new_required.count(True) <= old_required.count(True):
        return
    # A decorator that came with the parameter may well supply it.
    same_decorators = decorators(edits.old, before) == decorators(edits.new, after)
    for edge in edits.new_graph.callers(after):
        if not edge.certain or edge.link:  # a request or message passes no arguments of its own
            continue
        fits = edits.new_graph.fits(edge)  # None if it cannot be told
        is_suspect = fits or (fits is None and same_decorators)
        if is_suspect and _caller_is_untouched(edits, edge):
            yield edge


def _untyped_calls(edits: Edits, before: Symbol, after: Symbol) -> Iterator[Edge]:
    """Yields the untouched calls on a receiver of unknown type, if a function gained or lost a required parameter.

    Only a name of several words that nothing else defines makes it likely that such a call means the function.
    """
    old, new = parameters_required(edits.old, before), parameters_required(edits.new, after)
    gained = len(new) > len(old) and new.count(True) > old.count(True)
    lost = len(new) < old.count(True) and all(new)
    if not (gained or lost) or decorators(edits.old, before) != decorators(edits.new, after):
        return
    if not has_several_words(after.name) or len(edits.new.defining(after.name)) > 1:
        return
    for edge in edits.new_graph.callers(after):
        if not edge.certain and not edge.link and _caller_is_untouched(edits, edge):
            yield edge


def _caller_is_untouched(edits: Edits, call: Edge) -> bool:
    caller = call.origin
    if caller.kind == "file":
        lines = range(call.line, call.line + _LONGEST_TOP_LEVEL_CALL)
    else:
        lines = range(caller.start, caller.end + 1)
    return caller.path in edits.old.paths and not any(line.number in lines for line in edits.added_to(caller.path))


def _calls_left_unbound(
    edits: Edits, before: Symbol, after: Symbol, what: str, has_no_substitute: bool
) -> Iterator[Break]:
    """Yields the old calls of a method with a new number of parameters that are now bound to nothing.

    The graph leaves a call that fits no overload unbound, if the type has any base from a library.
    """
    if shape_of(edits.old, before).parameter_count == shape_of(edits.new, after).parameter_count:
        return
    for edge in edits.old_graph.callers(before):
        if not edge.certain or edge.link:
            continue
        for place in edits.places_now(edge):
            if not any(new_edge.target.name == after.name for new_edge in edits.new_edges_on(place)):
                sure = place.unchanged and has_no_substitute and not edits.receiver_may_have_changed(after, place.path)
                yield Break(after, what, place.path, place.line, sure, edge)
