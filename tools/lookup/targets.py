"""Read what the user named: a file, a folder, a name, or a place in a file."""

import difflib
import posixpath
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from ...indexer import languages
from ...indexer.errors import DaypackError
from ...indexer.facts import TYPE_KINDS, Symbol
from ...indexer.text.roles import role_of
from ..packing.pack import Span, echo
from ..packing.quote import lines_of, locate, owner_of, title
from ..request import Request, is_under

FORMS = "a file, a folder, name, Type.name, path:name, path:LINE, path:START-END, a -> b, text:WORDS or route:GET /path"
_LINES = re.compile(r"L?(\d{1,9})(?:-L?(\d{1,9})|:\d+)?(?::?\s.*|:)?", re.S)
_QUALIFIER = re.compile(r"::\$?|->|[.\\]|(?<=\w)#")
_TYPE_WORD = r"^(?:class|struct|enum|interface|trait|type) +"
# What is written around a name: `struct window`, `self.match`, `request(_:method:)`, `(*Engine).Run`, `Bag<T>`, `<A />`
_AROUND_NAME = re.compile(
    rf"{_TYPE_WORD}|^(?:def|fn|func|function) +|^(?:self|this)\.|\([^()]*\)$|[()*]|(?<=\w)<\w+>|^<(?=\w)| ?/>$"
)
_INDEX_KEY = re.compile(r"^[a-z]+:|([.:<]|\(\))$")  # among the index's names, but no definition's: see `parse._keys`
_MENTIONED = 8  # with more namesakes than this, the one that is spelt in full is only the first of a list
_OUTLINE_KINDS = ("section", "key")


class Target(NamedTuple):
    """At most one of `symbols`, `lines`, `files` and `folder` is set; none if nothing was found."""

    text: str
    symbols: Sequence[Symbol] = ()  # the likeliest first
    lines: Span | None = None
    files: Sequence[str] = ()
    folder: str | None = None
    note: str = ""
    line: int = 0  # the line by which the symbol was named
    whole: bool = False  # the symbol was named by its range, so its lines are wanted and not an outline


def split_targets(request: Request, text: str) -> list[str]:
    path = text.partition(":")[0]
    if _as_path(request, text) or (re.search("[,;]", path) and _as_path(request, path)):
        return [text]
    parts = [part.strip() for part in re.split(r"[,;\n]", text) if part.strip()]
    if not parts:
        raise DaypackError(f"The target is empty. Give {FORMS}.")
    return list(dict.fromkeys(parts))


def resolve(request: Request, text: str) -> Target:
    text = text.strip().strip("`")
    if found := _as_path(request, text):
        others = find_symbols(request, text) if "/" not in text else []
        also = ", ".join(f"{symbol.path}:{symbol.qualified}" for symbol in others[:3])
        return found._replace(note=f"Read as a path. It is also a name: {also}") if others else found
    for colon in re.finditer(r"::?|#", text):
        place, rest = _as_path(request, text[: colon.start()]), text[colon.end() :].strip()
        if place and (place.files or colon[0] == ":") and not (colon[0] == "::" and "." not in text[: colon.start()]):
            return _within(request, text, place, rest) if rest else place
        if files := _ending_with(request, text[: colon.start()]):
            return _within(request, text, Target(text, files=files), rest)
    if found := _as_name(request, text):
        return found
    if re.match(r"[a-z]+:(?!:)", text):
        raise DaypackError(f"Cannot read the target {echo(text)!r}: no such file or form. Give {FORMS}.")
    return Target(text, note=_not_found(request, text))


def _as_name(request: Request, text: str) -> Target | None:
    """The closest reading wins: `shop.text` is the function or module of `shop` before any method `text` in it."""
    symbols, parts = find_symbols(request, text), _parts(text)
    if re.match(_TYPE_WORD, text):
        symbols = [symbol for symbol in symbols if symbol.kind in TYPE_KINDS] or symbols
    if direct := [symbol for symbol in symbols if _is_direct(symbol, parts[:-1])]:
        return Target(text, direct)
    if not symbols and (files := _ending_with(request, text)):
        return Target(text, files=files)
    steps = [step for part in parts for step in re.split(r"/|(?<=\w)\$", part) if step]
    if not symbols and len(steps) > 1:  # the start of an import path or a namespace need not be a folder
        direct = [s for s in find_symbols(request, ".".join(steps[-2:])) if _is_direct(s, steps[-2:-1])]
    module = None if direct else _as_module(request, text, steps)
    return module or (Target(text, direct or symbols) if direct or symbols else None)


def _parts(name: str) -> list[str]:
    return [part for part in _QUALIFIER.split(_AROUND_NAME.sub("", name)) if part] or [name]


def _is_direct(symbol: Symbol, owners: Sequence[str]) -> bool:
    """Whether no owner is left out between these and the name."""
    return (
        not owners or symbol.qualified == symbol.name or f".{symbol.qualified}".endswith(f".{owners[-1]}.{symbol.name}")
    )


def _as_module(request: Request, text: str, steps: Sequence[str]) -> Target | None:
    """The code file or folder whose path ends with the most of these steps: with two at least, if there are two."""
    wanted = _steps("/".join(steps))
    found: dict[str, int] = {}
    for path, file in request.view.files.items() if wanted else ():
        if wanted[-1] in path.lower().replace("-", "_") and languages.is_code(file.language) and request.covers(path):
            for place, stem in (path, posixpath.splitext(path)[0]), (posixpath.dirname(path),) * 2:
                found[place] = sum(takewhile(bool, map(eq, reversed(_steps(stem)), reversed(wanted))))
    most = max(found.values(), default=0)
    if most < min(2, len(wanted) or 1):
        return None
    best = sorted((place for place in found if found[place] == most), key=lambda p: (role_of(p + "/") != "source", p))
    files = [place for place in best if place in request.view.paths]
    return Target(text, files=files) if files else Target(text, folder=best[0])


def _steps(path: str) -> list[str]:
    return [step for step in re.split(r"[/.]", path.lower().replace("-", "_")) if step not in ("", "src", "crate")]


def find_symbols(request: Request, name: str, paths: Iterable[str] | None = None) -> list[Symbol]:
    """The definitions that `name`, `Type.name` or `module.Type.name` can mean."""
    view, parts = request.view, _parts(name)
    if paths is None:
        everywhere = {*view.defining(name), *view.defining(parts[-1])}
        paths = sorted(filter(request.covers, everywhere)) or sorted(everywhere)
    found = [
        symbol
        for path in paths
        for symbol in view.facts(path).symbols
        if name in (symbol.name, symbol.qualified) or (symbol.name == parts[-1] and _has_owners(symbol, parts[:-1]))
    ]
    found = [symbol for symbol in found if symbol.kind not in _OUTLINE_KINDS] or found
    # A type's name means the type, and a function's name its body, not what only repeats the name.
    if any(symbol.kind in TYPE_KINDS for symbol in found):
        found = [symbol for symbol in found if symbol.kind not in ("impl", "constructor")]
    bodies = {_declaration(request, symbol) for symbol in found if not symbol.abstract and len(found) > 1}
    found = [
        symbol for symbol in found if not (symbol.abstract and bodies) or _declaration(request, symbol) not in bodies
    ]
    return sorted(found, key=lambda s: (not is_product(s), s.kind == "field", s.qualified != name, s.path, s.start))


def _declaration(request: Request, symbol: Symbol) -> tuple[str, str]:
    """What a signature has in common with its body."""
    anywhere = languages.rules(request.view.facts(symbol.path).language).prototypes
    return "" if anywhere else symbol.path, symbol.qualified


def is_product(symbol: Symbol) -> bool:
    return not symbol.test and role_of(symbol.path) == "source"


def _has_owners(symbol: Symbol, owners: Sequence[str]) -> bool:
    """Whether these stand, in order, in the symbol's path and qualified name."""
    known = iter([*re.split(r"[/.]", symbol.path.replace("-", "_")), *_QUALIFIER.split(symbol.qualified)[:-1]])
    return all(owner in known for owner in owners if owner != "crate")


def _within(request: Request, text: str, place: Target, rest: str) -> Target:
    numbers = _LINES.fullmatch(rest)
    if not numbers or place.folder is not None:
        paths = place.files or sorted(path for path in request.view.paths if is_under(path, place.folder or ""))
        if symbols := find_symbols(request, rest, paths):
            exact = [symbol for symbol in symbols if symbol.qualified == rest]
            others = [locate(symbol) for symbol in symbols if symbol.qualified != rest]
            if exact and 0 < len(others) <= _MENTIONED:
                return Target(text, exact, note=f"Also so named: {'; '.join(others)}")
            return Target(text, symbols)
        names = {symbol.qualified for path in paths[:50] for symbol in request.view.facts(path).symbols}
        near = {name for name in names if difflib.get_close_matches(rest[:100], [name, name.rpartition(".")[2]])}
        advice = f"Near names: {', '.join(sorted(near)[:8])}" if near else "See what it defines with show=outline."
        return Target(text, note=f"Found no {echo(rest)} in {paths[0] if len(paths) == 1 else place.text}. {advice}")
    if len(place.files) > 1:
        return place
    path, start = place.files[0], int(numbers[1])
    end, length = int(numbers[2] or start), len(lines_of(request.view, path))
    if not 1 <= start <= min(end, length):
        raise DaypackError(f"{path} has no lines {start}-{end}. Give START-END between 1 and {length}.")
    exact = [s for s in request.view.facts(path).symbols if (s.start, s.end) == (start, end)]
    owner = owner_of(request.view, path, start)
    if exact:
        return Target(text, [max(exact, key=lambda symbol: rest.endswith(" " + symbol.qualified))], whole=True)
    if owner and not numbers[2]:
        return Target(text, [owner], line=start)
    if not numbers[2]:
        start, end = max(1, start - 10), start + 10
    return Target(text, lines=Span(path, start, min(end, length), title(owner) if owner and owner.end >= end else ""))


def _normal(request: Request, text: str) -> str:
    path = posixpath.normpath(text.replace("\\", "/"))
    root = request.view.root.as_posix()
    return "." if path == root else path.removeprefix(root + "/")


def _as_path(request: Request, text: str) -> Target | None:
    if not text:
        return None
    paths, path = request.view.paths, _normal(request, text)
    for candidate in dict.fromkeys([text, path, posixpath.normpath(posixpath.join(request.scope, path))]):
        if candidate in paths:
            return Target(text, files=[candidate])
        if candidate == ".":
            return Target(text, folder="")
        if any(known.startswith(candidate + "/") for known in paths):
            return Target(text, folder=candidate)
    return None


def _ending_with(request: Request, text: str) -> list[str]:
    """Files named by the end of their path, in any case."""
    tail = "/" + _normal(request, text).lower()
    if "." not in text and "/" not in tail[1:]:
        return []
    return sorted(path for path in request.view.paths if f"/{path.lower()}".endswith(tail) and request.covers(path))


def _not_found(request: Request, text: str) -> str:
    view, path = request.view, _normal(request, text.partition(":")[0] or text)
    if path in view.notes:
        return f"{path} is not indexed: {view.notes[path]}."
    if "/" in path:
        files = {posixpath.basename(known): known for known in sorted(view.paths, reverse=True)}
        near = [files[name] for name in near_names(posixpath.basename(path), files)]
        return f"No indexed file or folder {echo(path)}." + (f" Near: {', '.join(near)}" if near else "")
    last = _QUALIFIER.split(text)[-1] or text
    near = [s.qualified for s in find_symbols(request, last)[:5]] if last != text else []
    near = list(dict.fromkeys(near)) or near_names(last, view.names())
    advice = f"Near names: {', '.join(near)}" if near else "Ask `context` with a description."
    if view.mentioning(last):
        advice += f"\nThe word does occur: see text:{echo(last)}"
    return f"No definition or file {echo(text)} in {len(view.paths)} files. {advice}"


def near_names(word: str, names: Iterable[str]) -> list[str]:
    word = word[:100].lower()
    letters = set(word)
    # difflib is slow, so it gets only names of about the same length and letters.
    alike: dict[str, str] = {}
    holding: list[str] = []
    for name in names:
        lower = name.lower()
        if abs(len(name) - len(word)) <= 3 and len(letters.symmetric_difference(lower)) <= 3:
            alike.setdefault(lower, name)
        elif len(word) > 3 and word in lower:
            holding.append(name)
    close = [alike[lower] for lower in difflib.get_close_matches(word, alike, 10, 0.7)]
    return [name for name in [*close, *sorted(holding, key=len)] if not _INDEX_KEY.search(name)][:5]
