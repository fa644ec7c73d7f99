"""Choose the names under which some definitions and files can be used, and find the lines that spell them.

Invariant: a definition that is asked about by itself is always sought. One that only comes with its file is sought
where its name is distinctive, since all the plain words of a file would match most lines of a project.
"""

import posixpath
from collections import Counter
from collections.abc import Callable, Sequence

from ...indexer.facts import Snapshot, Symbol
from ...indexer.graph.graph import Graph
from ...indexer.languages import is_code
from ...indexer.storage.view import View
from .spellings import Spelling, has_several_words, unbound_lines
from .uses import name_in_calls

MOST_NAMES = 200
_KINDS_WITHOUT_USES = ("impl", "test")
_OUTLINE_KINDS = ("key", "section")


def names_sought(snapshot: Snapshot, symbols: Sequence[Symbol]) -> dict[str, Symbol]:
    """Returns the texts that may stand for the definitions and files, each with the first that it stands for."""
    whole_files = {symbol.path for symbol in symbols if symbol.kind == "file"}
    file_names = Counter(posixpath.basename(path) for path in snapshot.paths) if whole_files else Counter[str]()
    names: dict[str, Symbol] = {}
    for symbol in symbols:
        if symbol.kind == "file":
            own_names = _names_of_file(symbol.path, file_names)
        elif symbol.kind in _KINDS_WITHOUT_USES:
            own_names = []
        elif symbol.path in whole_files:
            is_sought = has_several_words(symbol.name) and symbol.kind not in _OUTLINE_KINDS
            own_names = [symbol.name] if is_sought else []
        else:
            own_names = [symbol.qualified, symbol.name] if symbol.kind == "key" else [name_in_calls(symbol)]
        for name in own_names:
            names.setdefault(name, symbol)
    return names


def lines_spelling(
    view: View, snapshot: Snapshot, graph: Graph, symbols: Sequence[Symbol], within: Callable[[str], bool]
) -> list[Spelling]:
    """Returns each line that may use the definitions or files and is bound to no other, once, the likeliest first."""
    names = dict(list(names_sought(snapshot, symbols).items())[:MOST_NAMES])
    whole_files = {symbol.path for symbol in symbols if symbol.kind == "file"}
    definitions = [symbol for symbol in symbols if symbol.kind != "file"]
    defining_lines = {
        (symbol.path, symbol.line) for symbol in definitions if not is_code(snapshot.language(symbol.path))
    }
    by_line: dict[tuple[str, int], Spelling] = {}
    for spelling in unbound_lines(view, snapshot, graph, names, definitions=definitions, within=within):
        named = names[spelling.name]
        is_inside_own_file = named.path in whole_files and spelling.path == named.path
        # Code names another file of code in an import, which has an edge.
        is_import = named.kind == "file" and all(
            is_code(snapshot.language(path)) for path in (named.path, spelling.path)
        )
        if not is_inside_own_file and not is_import and (spelling.path, spelling.line) not in defining_lines:
            by_line.setdefault((spelling.path, spelling.line), spelling)
    return list(by_line.values())


def _names_of_file(path: str, file_names: Counter[str]) -> list[str]:
    """Returns a file's name if no other file has it, and the end of its path as an import or include writes it."""
    folder, file_name = posixpath.split(path)
    stem, _ = posixpath.splitext(file_name)
    names = [f"{posixpath.basename(folder)}/{stem}"] if folder else []
    if not folder or file_names[file_name] <= 1:
        names.append(file_name)
    return names
