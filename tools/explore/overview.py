"""A folder's map: its files, the most used first, each with its most used definitions."""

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
    view = request.view
    inside = sorted(path for path in view.paths if is_under(path, folder) and request.covers(path))
    own = set(inside)
    outside = [path for path in view.mentioning(folder.rpartition("/")[2]) if path not in own]
    users = [_code(request, inside), _code(request, outside)]
    sample = [path for paths in users for path in paths[:: -(-len(paths) // _SAMPLE) or 1]]
    uses = Counter(
        target
        for path in sample
        if view.check_deadline()
        for target in {edge.target for edge in request.graph.edges(path) if edge.certain}
        if target.path != path and target.path in own and target.kind not in ("file", "field")
    )
    used: dict[str, list[Symbol]] = {}
    for symbol in sorted(uses, key=lambda symbol: (-uses[symbol], symbol)):
        used.setdefault(symbol.path, []).append(symbol)
    ranked = sorted(used, key=lambda path: -sum(uses[symbol] for symbol in used[path]))[:_FILES_BY_NAME]
    counted = f" (uses counted in {len(sample)} of {sum(map(len, users))} files)" * (len(sample) < sum(map(len, users)))
    items = [Item([Form(f"{path}: {_names(used[path])}")], f"most used{counted}:", path) for path in ranked]
    prefix = folder and folder + "/"
    below = Counter(path[len(prefix) :].partition("/")[0] for path in inside if "/" in path[len(prefix) :])
    items += (Item([Form(f"{prefix}{name}/ ({count})")], "folders (files):") for name, count in below.items())
    for path in inside:
        if "/" not in path[len(prefix) :] and path not in ranked:
            top = [s for s in view.facts(path).symbols if s.parent < 0] if _code(request, [path]) else []
            items.append(Item([Form(f"{path}: {_names(top)}" if top else path)], "other files:", path))
    return listing(f"{folder or '.'}: {plural(len(inside), 'file')}", items, offset)


def _code(request: Request, paths: Sequence[str]) -> list[str]:
    code = [path for path in paths if is_code(request.view.files[path].language)]
    return [path for path in code if role_of(path) == "source" and not request.view.files[path].generated]


def _names(symbols: Sequence[Symbol]) -> str:
    """A member that follows its type or a sibling is written `.name`."""
    names, shown, owners = list(dict.fromkeys(map(title, symbols))), list[str](), list[str]()
    for name in names[:_NAMES]:
        owner, dot, last = name.rpartition(".")
        shown.append(dot + last if owner in owners else name)
        owners = [owner or name]
    return ", ".join(shown) + f", +{len(names) - _NAMES}" * (len(names) > _NAMES)
