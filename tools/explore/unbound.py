"""Point to the places that spell a definition's name but have no edge to it.

Invariant: such a place is only mentioned in a note, and never counted as a use.
"""

import re
from collections.abc import Callable, Sequence

from ...indexer.facts import Symbol
from ...indexer.graph.graph import Edge
from ...indexer.languages import is_code, rules
from ...indexer.text.roles import role_of
from ..packing.pack import plural
from ..packing.quote import lines_of
from ..request import Request

_MOST_FILES_OF_RARE_NAME = 100
_MOST_PLACES_NAMED = 3
_STRING_OR_COMMENT = re.compile(r""""[^"]*+"|'[^']*+'|`[^`]*+`|(?://|/\*|#\s|^\s*+(?:\*|--)\s).*""")


def note_on_unbound_lines(
    request: Request, symbols: Sequence[Symbol], edges: Sequence[Edge], *, only_calls: bool
) -> str:
    """Names the lines of code that spell the name without an edge: a library's name, or a use that binding missed.

    There is a note only for a name in few files and with no other meaning in the project, since any other name has
    many such lines.
    """
    view, first = request.view, symbols[0]
    name = first.name
    paths = view.mentioning(name) if first.kind != "file" else ()
    if not 0 < len(paths) <= _MOST_FILES_OF_RARE_NAME:
        return ""
    definitions = [symbol for path in view.defining(name) for symbol in view.facts(path).symbols if symbol.name == name]
    if any(_is_another_meaning(definition, symbols) for definition in definitions):
        return ""

    explained = {(edge.origin.path, edge.line) for edge in edges}
    explained |= {(definition.path, definition.line) for definition in definitions}
    after_name = r" ?\(" if only_calls else r"(?!\w)"
    spelling = re.compile(rf"(?<![\w$]){re.escape(name)}{after_name}")
    places = [
        f"{path}:{number}"
        for path in _files_that_could_use(request, first, paths)
        for number, line in enumerate(lines_of(view, path), 1)
        if name in line and (path, number) not in explained and spelling.search(_STRING_OR_COMMENT.sub("", line))
    ]
    if not places:
        return ""
    note = f"Perhaps also (spelt alike, not bound): {', '.join(places[:_MOST_PLACES_NAMED])}"
    if len(places) > _MOST_PLACES_NAMED:
        note += f" and {len(places) - _MOST_PLACES_NAMED} more: text:{name}"
    return note


def _is_another_meaning(definition: Symbol, asked: Sequence[Symbol]) -> bool:
    return definition not in asked and not definition.abstract and definition.kind not in ("impl", "constructor")


def _files_that_could_use(request: Request, symbol: Symbol, paths: Sequence[str]) -> list[str]:
    """Returns the paths in scope whose language shares its names with the definition's, the product's own first."""
    files = request.view.files
    namespace = rules(files[symbol.path].language).namespace("")
    found: list[str] = []
    for path in paths:
        language = files[path].language
        if request.covers(path) and is_code(language) and rules(language).namespace("") == namespace:
            found.append(path)
    return sorted(found, key=lambda path: (role_of(path) != "source", path))


def note_on_other_files(request: Request, symbol: Symbol, noun: str, is_counted: Callable[[str], bool]) -> str:
    """Counts the files of one sort that have no edges and mention a definition's name, and so may yet use it."""
    if symbol.kind == "file":
        return ""
    mentioning = request.view.mentioning(symbol.name)
    paths = [path for path in mentioning if path != symbol.path and request.covers(path) and is_counted(path)]
    return f"The word is also in {plural(len(paths), noun)}: text:{symbol.name}" if paths else ""
