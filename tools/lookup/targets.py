"""Read what the user named: a file, a folder, a name, or a place in a file."""

import difflib
import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...indexer.errors import DaypackError
from ...indexer.facts import TYPE_KINDS, Symbol, file_symbol
from ..packing.pack import Span, echo, plural
from ..packing.quote import lines_of, locate, owner_of, title
from ..request import Request, is_under
from .libraries import library_note
from .names import QUALIFIER, TYPE_WORD, find_symbols, name_parts, near_names
from .paths import existing_path, files_ending_with, find_module, normal_path
from .renamed import find_renamed
from .selectors import find_by_selector

FORMS = (
    "a file, a folder, name, Type.name, path:name, path:LINE, path:START-END, a -> b, grep:REGEX, text:WORDS, "
    "route:GET /path or dep:PACKAGE:TARGET"
)
_LINES = re.compile(r"L?(?P<start>\d{1,9})(?:-L?(?P<end>\d{1,9})|:\d+)?(?::?\s.*|:)?", re.S)
_MOST_MENTIONED = 8  # with more definitions of a name than this, the exact one only leads a list of them


class Target(NamedTuple):
    """At most one of `symbols`, `lines`, `files` and `folder` is set; none if nothing was found."""

    text: str
    symbols: Sequence[Symbol] = ()  # the likeliest first
    lines: Span | None = None
    files: Sequence[str] = ()
    folder: str | None = None
    note: str = ""
    line: int = 0  # the one line by which the symbol or the lines around it were named
    whole: bool = False  # the symbol was named by its range, so its lines are wanted and not an outline


def resolve(request: Request, text: str) -> Target:
    """Find what one target names. An existing path wins over a name."""
    text = _bare(request, text.strip())
    if place := existing_path(request, text):
        also_named = find_symbols(request, text) if "/" not in text else []
        others = ", ".join(f"{symbol.path}:{symbol.qualified}" for symbol in also_named[:3])
        note = f"Read as a path. It is also a name: {others}" if others else ""
        return Target(text, files=place.files, folder=place.folder, note=note)
    if methods := find_by_selector(request, text):
        return Target(text, methods)
    if found := _as_part_of_path(request, text) or _as_name(request, text):
        return found
    if renamed := find_renamed(request, text):
        return Target(text, renamed, note=f"{echo(text)} is another name for {renamed[0].qualified}.")
    if re.match(r"[a-z]+:(?!:)", text):
        raise DaypackError(f"Cannot read the target {echo(text)!r}: no such file or form. Give {FORMS}.")
    return Target(text, note=_not_found(request, text))


def symbols_of(request: Request, target: Target) -> list[Symbol]:
    """Return the definitions that a target stands for: those of a file or folder, or those in a range of lines."""
    view = request.view
    if target.lines:
        path, start, end, _ = target.lines
        within = [symbol for symbol in view.facts(path).symbols if start <= symbol.line <= end]
        return within or [owner_of(view, path, start) or file_symbol(path)]
    paths = target.files if target.folder is None else sorted(p for p in view.paths if is_under(p, target.folder))
    symbols = list(target.symbols)
    for path in paths:
        symbols += [file_symbol(path), *(symbol for symbol in view.facts(path).symbols if symbol.kind != "field")]
    return symbols


def _bare(request: Request, text: str) -> str:
    """Drop quotation marks, and the `@` that Claude Code puts before a path, unless they belong to a path or name."""
    if existing_path(request, text.partition(":")[0]):
        return text
    text = text.strip("`\"'“”") or text
    is_mention = text.startswith("@") and not request.view.defining(text) and not files_ending_with(request, text)
    return text[1:] or text if is_mention else text


def _as_part_of_path(request: Request, text: str) -> Target | None:
    """Read `path:name`, `path:LINE` or `path:START-END`. `::` and `#` may stand for the colon after a file."""
    for separator in re.finditer(r"::?|#", text):
        path, rest = text[: separator.start()], text[separator.end() :].strip()
        place = existing_path(request, path)
        is_qualified_name = separator[0] == "::" and "." not in path
        if place and (place.files or separator[0] == ":") and not is_qualified_name:
            found = Target(path, files=place.files, folder=place.folder)
            return _within(request, text, found, rest) if rest else found
        if files := files_ending_with(request, path):
            return _within(request, text, Target(text, files=files), rest)
    return None


def _as_name(request: Request, text: str) -> Target | None:
    """Take the closest reading: `shop.text` is the function or module of `shop` before any method `text` in it."""
    symbols, parts = find_symbols(request, text), name_parts(text)
    if re.match(TYPE_WORD, text):
        symbols = [symbol for symbol in symbols if symbol.kind in TYPE_KINDS] or symbols
    if direct := [symbol for symbol in symbols if _is_direct(symbol, parts[:-1])]:
        return Target(text, direct)
    if not symbols and (files := files_ending_with(request, text)):
        return Target(text, files=files)
    steps = [step for part in parts for step in re.split(r"/|(?<=\w)\$", part) if step]
    if not symbols and len(steps) > 1:  # the start of an import path or a namespace need not be a folder
        direct = [s for s in find_symbols(request, ".".join(steps[-2:])) if _is_direct(s, steps[-2:-1])]
    if direct:
        return Target(text, direct)
    if module := find_module(request, steps):
        return Target(text, files=module.files, folder=module.folder)
    return Target(text, symbols) if symbols else None


def _is_direct(symbol: Symbol, owners: Sequence[str]) -> bool:
    """Whether no owner is left out between these and the name."""
    return (
        not owners or symbol.qualified == symbol.name or f".{symbol.qualified}".endswith(f".{owners[-1]}.{symbol.name}")
    )


def _within(request: Request, text: str, place: Target, rest: str) -> Target:
    numbers = _LINES.fullmatch(rest)
    if not numbers or place.folder is not None:
        return _name_within(request, text, place, rest)
    if len(place.files) > 1:
        return place
    return _lines_within(request, text, place.files[0], numbers)


def _name_within(request: Request, text: str, place: Target, name: str) -> Target:
    paths = place.files or sorted(path for path in request.view.paths if is_under(path, place.folder or ""))
    if symbols := find_symbols(request, name, paths):
        exact = [symbol for symbol in symbols if symbol.qualified == name]
        others = [locate(symbol) for symbol in symbols if symbol.qualified != name]
        if exact and 0 < len(others) <= _MOST_MENTIONED:
            return Target(text, exact, note=f"Also so named: {'; '.join(others)}")
        return Target(text, symbols)
    defined = {symbol.qualified for path in paths[:50] for symbol in request.view.facts(path).symbols}
    near = {each for each in defined if difflib.get_close_matches(name[:100], [each, each.rpartition(".")[2]])}
    advice = f"Near names: {', '.join(sorted(near)[:8])}" if near else "See what it defines with show=outline."
    return Target(text, note=f"Found no {echo(name)} in {paths[0] if len(paths) == 1 else place.text}. {advice}")


def _lines_within(request: Request, text: str, path: str, numbers: re.Match[str]) -> Target:
    """A range means those lines. One line means the definition that holds it, or else the lines around it."""
    start, end = int(numbers["start"]), int(numbers["end"] or numbers["start"])
    length = len(lines_of(request.view, path))
    if not 1 <= start <= min(end, length):
        raise DaypackError(f"{path} has no lines {start}-{end}. Give START-END between 1 and {length}.")
    if exact := [s for s in request.view.facts(path).symbols if (s.start, s.end) == (start, end)]:
        named = [symbol for symbol in exact if numbers[0].endswith(" " + symbol.qualified)]
        return Target(text, (named or exact)[:1], whole=True)
    owner = owner_of(request.view, path, start)
    if not numbers["end"]:
        if owner:
            return Target(text, [owner], line=start)
        return Target(text, lines=Span(path, max(1, start - 10), min(start + 10, length), ""), line=start)
    return Target(text, lines=Span(path, start, min(end, length), title(owner) if owner and owner.end >= end else ""))


def _is_on_disk(root: Path, path: str) -> bool:
    """Tell whether a path exists inside the root. Nothing is told of where a link leads."""
    is_path = ("/" in path or "." in path) and "\0" not in path
    return is_path and os.path.exists(root / path) and Path(os.path.realpath(root / path)).is_relative_to(root)


def _not_found(request: Request, text: str) -> str:
    view, path = request.view, normal_path(request, text.partition(":")[0] or text)
    if path in view.notes:
        return f"{path} is not indexed: {view.notes[path]}."
    if _is_on_disk(view.root, path):
        return f"{echo(path)} exists, but nothing of it is indexed: it is ignored or empty. Read it from the disk."
    if "/" in path:
        files = {posixpath.basename(known): known for known in sorted(view.paths, reverse=True)}
        near = [files[name] for name in near_names(posixpath.basename(path), files)]
        return f"No indexed file or folder {echo(path)}." + (f" Near: {', '.join(near)}" if near else "")
    last = QUALIFIER.split(text)[-1] or text
    if from_library := library_note(request, ".".join(name_parts(text))):
        return f"No definition here. {from_library}"
    near = [s.qualified for s in find_symbols(request, last)[:5]] if last != text else []
    near = list(dict.fromkeys(near)) or near_names(last, view.names())
    advice = f"Near names: {', '.join(near)}" if near else "Ask `context` with a description."
    if mentioning := view.mentioning(last):
        advice += f"\nThe word does occur: see grep:{echo(last)}"
    if unparsed := next((path for path in sorted(mentioning) if path in view.notes), None):
        advice += f"\nIt may be defined in {unparsed} ({view.notes[unparsed]})."
    return f"No definition or file {echo(text)} in {plural(len(view.paths), 'file')}. {advice}"
