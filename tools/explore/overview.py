"""A folder's map: its files, the most used first, each with its most used definitions."""

import math
from collections import Counter
from collections.abc import Sequence

from ...indexer.facts import Symbol
from ...indexer.languages import is_code
from ...indexer.text.roles import role_of
from ..packing.pack import Draft, Form, Item, listing, plural
from ..packing.quote import title
from ..request import Request, is_under

_SAMPLE = 60  # files whose uses are counted, inside the folder and again outside it
_NAMES = 5
_FILES_BY_NAME = 30


def overview(request: Request, folder: str, offset: int) -> Draft:
    """List a folder's most used files, then its subfolders, then its other files."""
    inside = sorted(path for path in request.view.paths if is_under(path, folder) and request.covers(path))
    items = _most_used(request, folder, inside)
    listed = {item.path for item in items}
    prefix = f"{folder}/" if folder else ""
    relative = {path: path.removeprefix(prefix) for path in inside}
    subfolders = Counter(name.partition("/")[0] for name in relative.values() if "/" in name)
    items += (Item([Form(f"{prefix}{name}/ ({count})")], "folders (files):") for name, count in subfolders.items())
    for path, name in relative.items():
        if "/" not in name and path not in listed:
            top = [s for s in request.view.facts(path).symbols if s.parent < 0] if _code(request, [path]) else []
            items.append(Item([Form(f"{path}: {_names(top)}" if top else path)], "other files:", path))
    return listing(f"{folder or '.'}: {plural(len(inside), 'file')}", items, offset)


def _most_used(request: Request, folder: str, inside: Sequence[str]) -> list[Item]:
    """Rank the files by how many other files use their definitions. In a large tree, the users are a sample."""
    own = set(inside)
    outside = [path for path in request.view.mentioning(folder.rpartition("/")[2]) if path not in own]
    users_inside, users_outside = _code(request, inside), _code(request, outside)
    sample = _sample(users_inside) + _sample(users_outside)
    uses = Counter[Symbol]()
    for path in sample:
        if request.view.check_deadline():
            targets = {edge.target for edge in request.graph.edges(path) if edge.certain}
            uses.update(s for s in targets if s.path != path and s.path in own and s.kind not in ("file", "field"))
    used: dict[str, list[Symbol]] = {}
    for symbol in sorted(uses, key=lambda symbol: (-uses[symbol], symbol)):
        used.setdefault(symbol.path, []).append(symbol)
    ranked = sorted(used, key=lambda path: -sum(uses[symbol] for symbol in used[path]))[:_FILES_BY_NAME]
    total = len(users_inside) + len(users_outside)
    heading = f"most used (uses counted in {len(sample)} of {total} files):" if len(sample) < total else "most used:"
    return [Item([Form(f"{path}: {_names(used[path])}")], heading, path) for path in ranked]


def _sample(paths: list[str]) -> list[str]:
    return paths[:: max(1, math.ceil(len(paths) / _SAMPLE))]


def _code(request: Request, paths: Sequence[str]) -> list[str]:
    """Return the paths that hold the product's own code, written by people."""
    code = [path for path in paths if is_code(request.view.files[path].language)]
    return [path for path in code if role_of(path) == "source" and not request.view.files[path].generated]


def _names(symbols: Sequence[Symbol]) -> str:
    """A member that follows its type or a sibling is written `.name`."""
    names, shown, owners = list(dict.fromkeys(map(title, symbols))), list[str](), list[str]()
    for name in names[:_NAMES]:
        owner, dot, last = name.rpartition(".")
        shown.append(dot + last if owner in owners else name)
        owners = [owner or name]
    if len(names) > _NAMES:
        shown.append(f"+{len(names) - _NAMES}")
    return ", ".join(shown)
