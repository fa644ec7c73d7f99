"""Find the definition behind a name that only an import or export makes, as in `export { day as today }`.

Invariant: a definition is returned only if the graph binds that very import to it.
"""

import re

from ...indexer.facts import Symbol
from ..request import Request

_MOST_FILES = 200  # of those that mention the name


def find_renamed(request: Request, name: str) -> list[Symbol]:
    """Return the definitions that some file imports or exports `as` this name."""
    if not name.isidentifier():
        return []
    renaming = re.compile(rf"([\w$]+)\s+as\s+{re.escape(name)}(?![\w$])")
    found: list[Symbol] = []
    for path in request.view.mentioning(name)[:_MOST_FILES]:
        text = request.view.text(path)
        for written in renaming.finditer(text):
            line = text.count("\n", 0, written.start()) + 1
            targets = [edge.target for edge in request.graph.imports(path) if edge.line == line]
            is_sole_default = written[1] == "default" and len(targets) == 1
            found += [target for target in targets if target.name == written[1] or is_sole_default]
    return [symbol for symbol in dict.fromkeys(found) if symbol.kind != "file"]
