"""Find the uses of a definition or file that was removed, renamed or moved.

Invariant: a use is reported only if the old revision certainly bound it to what is gone, and the new one binds it to
nothing that fits.
"""

import builtins
import re
from collections.abc import Iterator

from ....indexer.facts import CALLABLE_KINDS, Symbol, file_symbol
from ....indexer.graph.graph import Edge
from ....indexer.languages.shared.base import words
from ...impact.uses import is_common
from ...packing.quote import owner_of
from .edits import Break, Edits, Place, text_of_line
from .members import has_no_outside_substitute

# What can define a name without writing it: a star import, a hook for missing names, a macro, generated code.
_DEFINES_UNWRITTEN_NAMES = re.compile(
    r"(import|export) \*|::\*|__getattr__|setattr\(|globals\(\)|\w! ?[({]|go:generate|lombok"
)
# A package's entry file may now export a library's definition in place of the removed one.
PACKAGE_ENTRY = re.compile(r"(^|/)(__init__|index|mod|lib)\.\w+$")
# A project's own version of these is often removed once the language has one.
BUILT_IN = frozenset(dir(builtins)) | words("""append cap clear comparable copy delete panic atob btoa crypto fetch
    performance structuredClone AbortController Blob Error File FormData Headers Map Promise Request Response Set URL
    WebSocket Awaited NoInfer Omit Partial Pick Record Box Default Option Result String Vec matches size_of""")


def uses_of_moved_file(edits: Edits, old_path: str, new_path: str | None) -> Iterator[Break]:
    """Yields the imports of a file that was moved or deleted, and for a moved one the uses of its definitions."""
    what = f"moved to {new_path}" if new_path else "deleted"
    yield from uses_of_removed(edits, file_symbol(old_path), what, new_path)
    if new_path:  # the definitions of a deleted file are changes of their own
        for symbol in edits.old.facts(old_path).symbols:
            if symbol.parent < 0 and "." not in symbol.qualified:
                yield from uses_of_removed(edits, symbol, what, new_path)


def uses_of_removed(edits: Edits, gone: Symbol, what: str, new_path: str | None) -> Iterator[Break]:
    """Yields the uses of a name that no longer means anything. `new_path` is where its file is now."""
    if gone.kind == "constructor" or (gone.kind != "file" and is_common(edits.old, gone)):
        return
    removal = _Removal(edits, gone, new_path)
    for edge in edits.old_graph.references(gone):
        if not edge.certain or edge.kind == "overrides":
            continue
        for place in edits.places_now(edge, removal.name_pattern):
            if edge.link and any(new_edge.link == edge.link for new_edge in edits.new_edges_on(place)):
                continue  # a request or message is still answered, whatever its handler is called
            bindings = removal.new_bindings(place)
            if not any(removal.is_replaced_by(binding) for binding in bindings):
                sure = removal.surely_breaks(edge, place, is_bound=bool(bindings))
                yield Break(gone, what, place.path, place.line, sure, edge)


class _Removal:
    """Judges the lines that used one definition or file which is gone."""

    def __init__(self, edits: Edits, gone: Symbol, new_path: str | None) -> None:
        self._edits = edits
        self._gone = gone
        self._new_path = new_path
        self._has_overloads_left = any(
            symbol.qualified == gone.qualified for symbol in edits.new.facts(gone.path).symbols
        )
        self._has_no_outside_substitute = has_no_outside_substitute(edits, gone)
        self._package_entries = [path for path in edits.added if PACKAGE_ENTRY.search(path)]
        self.name_pattern = re.compile(rf"(?<![\w$]){re.escape(gone.name)}(?![\w$])")

    def new_bindings(self, place: Place) -> list[Edge]:
        """Returns the edges on a line of the new revision that may have taken the place of the old one."""
        edges = [edge for edge in self._edits.new_edges_on(place) if edge.certain or edge.kind == "imports"]
        if self._gone.kind == "file":
            return edges
        if self._uses_alias(place):
            return [edge for edge in edges if edge.target.kind != "file"]
        return [edge for edge in edges if edge.target.name == self._gone.name]

    def is_replaced_by(self, binding: Edge) -> bool:
        """Tells whether a new binding makes the line work. An overload that refuses the arguments does not."""
        return not self._has_overloads_left or self._edits.new_graph.fits(binding) is not False

    def surely_breaks(self, old_edge: Edge, place: Place, *, is_bound: bool) -> bool:
        """Tells whether nothing in sight could explain why a line still uses the name."""
        may_use_other_overload = self._has_overloads_left and not is_bound
        return (
            place.unchanged
            and self._has_no_outside_substitute
            and not may_use_other_overload
            and not self._uses_alias(place)
            and not self._may_be_defined_anew(place.path)
            and not self._may_mean_built_in(old_edge, place)
            and not self._edits.expects_failure(place.path, place.line)
            and not self._edits.receiver_may_have_changed(self._gone, place.path)
        )

    def _text(self, place: Place) -> str:
        return text_of_line(self._edits.new, place.path, place.line)

    def _uses_alias(self, place: Place) -> bool:
        return self._gone.kind != "file" and not self.name_pattern.search(self._text(place))

    def _may_mean_built_in(self, old_edge: Edge, place: Place) -> bool:
        name = self._gone.name
        return name in BUILT_IN and old_edge.kind != "imports" and f".{name}" not in self._text(place)

    def _may_be_defined_anew(self, user_path: str) -> bool:
        """Tells whether the added lines might give the name a meaning that binding does not see."""
        paths = {self._new_path, user_path, *self._package_entries}
        if any(self.name_pattern.search(line.text) for path in paths for line in self._edits.added_to(path)):
            return True
        return any(adds_unwritten_names(self._edits, path) for path in (self._new_path, user_path) if path)


def adds_unwritten_names(edits: Edits, path: str) -> bool:
    """Tells whether a line that was added outside any function might define names without spelling them."""
    for line in edits.added_to(path):
        if _DEFINES_UNWRITTEN_NAMES.search(line.text):
            owner = owner_of(edits.new, path, line.number)
            if not owner or owner.kind not in CALLABLE_KINDS or owner.name == "__getattr__":
                return True
    return False
