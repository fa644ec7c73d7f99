"""Find the imports of a name that a file no longer exports, although its definition may still exist.

Invariant: a line is reported only if the module that it names offered the name in the old revision, and does not now.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from ....indexer import languages
from ....indexer.facts import Snapshot, file_symbol
from ....indexer.graph.graph import Graph
from ....indexer.languages.shared.scopes import Imported
from ...impact.uses import is_common
from ..model import ChangedFile
from .edits import Break, Edits
from .removals import PACKAGE_ENTRY, adds_unwritten_names

# What can export a name that binding does not see: a hook for missing names, CommonJS, a macro at the top level.
_EXPORTS_UNSEEN_NAMES = re.compile(r"^def __getattr__|globals\(\)|sys\.modules|\bexports\b|^export =|^[\w:]+!", re.M)
_DEFAULT_EXPORT = re.compile(r"^\s*export\s+default\b|\bas default\b|\bexports\b|^export =", re.M)


def imports_of_lost_exports(edits: Edits, file: ChangedFile) -> Iterator[Break]:
    """Yields the lines that still take a name from a file, or through it, which the file has stopped exporting."""
    path = file.path
    if file.pair.old != path or not languages.is_code(edits.new.language(path)):
        return
    for name in _lost_exports(edits, path):
        what = f"no longer exports {name}"
        for user in _possible_importers(edits, path, name):
            if not edits.new.check_deadline():
                return
            for use in edits.new_graph.missing_members(user, name):
                module = use.holder.path
                if use.holder.kind == "file" and path in _old_route(edits, module, name):
                    sure = not any(_may_still_export(edits, exporter, name) for exporter in {path, module})
                    kind = "imports" if use.is_import else "uses"
                    yield edits.break_at(user, use.line, file_symbol(path), what, sure=sure, kind=kind)


def _lost_exports(edits: Edits, path: str) -> list[str]:
    """Returns the names that a file has stopped exporting. Those whose definition it lost are removals instead."""
    kept = {(item.local, item.module, item.name) for item in _exports(edits.new, edits.new_graph, path)}
    names: set[str] = set()
    for item in _exports(edits.old, edits.old_graph, path):
        if (item.local, item.module, item.name) in kept:
            continue
        if item.local != "*":
            names.add(item.local)
            continue
        for place in _starred_places(edits.old, edits.old_graph, path):
            names |= _top_level_names(edits.old, place or "")
            names |= {other.local for other in _exports(edits.old, edits.old_graph, place or "")}
    names -= _top_level_names(edits.old, path) - _top_level_names(edits.new, path)
    default = languages.rules(edits.new.language(path)).default_export
    if _DEFAULT_EXPORT.search(edits.new.text(path)):  # binding does not see every kind of default export
        names.discard(default)
    return [
        name
        for name in sorted(names - {"", "*"})
        if not edits.new_graph.offers(path, name) and edits.old_graph.offers(path, name)
    ]


def _exports(snapshot: Snapshot, graph: Graph, path: str) -> list[Imported]:
    """Returns the imports and exports of a file that its importers can see."""
    written = graph.written_imports(path)
    exports_all = bool(written) and languages.rules(snapshot.language(path)).exports == "all"
    return [item for item in written if exports_all or not item.visible]


def _old_route(edits: Edits, module: str, name: str) -> list[str]:
    """Returns the files through which a module offered a name in the old revision, starting with its own."""
    graph = edits.old_graph
    route = [module] if graph.offers(module, name) else []
    for path in route:
        for item in graph.written_imports(path):
            place = graph.imported_place(path, item) if item.local in (name, "*") else None
            if place and place not in route and graph.offers(place, name):
                route.append(place)
    return route


def _top_level_names(snapshot: Snapshot, path: str) -> set[str]:
    return {symbol.name for symbol in snapshot.facts(path).symbols if symbol.parent < 0}


def _starred_places(snapshot: Snapshot, graph: Graph, path: str) -> list[str | None]:
    """Returns a file and the places whose names it passes on with a star, at any distance. None is a missing one."""
    places: list[str | None] = [path]
    for place in places:
        if place and place in snapshot.paths:
            stars = [item for item in _exports(snapshot, graph, place) if item.local == "*"]
            starred = dict.fromkeys(graph.imported_place(place, star) for star in stars)
            places += [other for other in starred if other not in places]
    return places


def _possible_importers(edits: Edits, path: str, name: str) -> Sequence[str]:
    """Returns the files that may take a name from a file."""
    rules = languages.rules(edits.new.language(path))
    if name == rules.default_export:
        return sorted({edge.origin.path for edge in edits.new_graph.importers(path)})
    if is_common(edits.new, file_symbol(path)._replace(name=name)):
        return []
    users = edits.new.mentioning(name)
    if rules.exports == "listed" or PACKAGE_ENTRY.search(path):
        return users
    # Here any dropped import is a lost export, so the search is kept to the files that name the module.
    stem, _ = posixpath.splitext(posixpath.basename(path))
    return sorted(set(users) & set(edits.new.mentioning(stem)))


def _may_still_export(edits: Edits, path: str, name: str) -> bool:
    """Tells whether a file might export a name in a way that binding does not see."""
    places = _starred_places(edits.new, edits.new_graph, path)
    if any(
        place not in edits.new.paths or _EXPORTS_UNSEEN_NAMES.search(edits.new.text(place or "")) for place in places
    ):
        return True
    spelling = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
    definitions = {symbol.line for symbol in edits.new.facts(path).symbols if symbol.name == name}
    added = [line.text for line in edits.added_to(path) if line.number not in definitions]
    if languages.rules(edits.new.language(path)).exports == "listed":
        # A statement that binding read has no need of guessing, but `export const { a } = b` may not be read.
        return any(spelling.search(text) and re.search(r"\bexport (const|let|var|declare)\b", text) for text in added)
    return any(spelling.search(text) for text in added) or adds_unwritten_names(edits, path)
