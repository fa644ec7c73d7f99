"""Find the code that has lost an import: the import was dropped, or the code or its file moved away from it.

Invariant: a name is reported only if the old revision gave it to the code, and no scope in the new one declares it.
"""

import re
from collections.abc import Iterator, Sequence

from ....indexer import languages
from ....indexer.facts import Symbol, file_symbol
from ....indexer.languages.shared.base import LIBRARY
from ...packing.quote import lines_of
from ..model import ChangedFile
from .edits import Break, Edits
from .removals import BUILT_IN, adds_unwritten_names

_WORD = re.compile(r"[\w$]+")
# In other languages, a library's name may be in scope with no import: as a global, or through a prelude or a setting.
_IMPORTS_EVERY_LIBRARY_NAME = ("python", "go")
# The files of a bundler's plugin that imports the project's names unasked.
_AUTO_IMPORTS = ("defineNuxtConfig", "AutoImport")


def lost_imports(edits: Edits, compared: Sequence[ChangedFile], files: Sequence[ChangedFile]) -> Iterator[Break]:
    """Yields the lines of the `compared` files that lack an import. Their code may have come from any of `files`."""
    removed = {
        change.old.qualified: change.old
        for file in files
        for change in file.outermost_changes()
        if change.what == "removed" and change.old
    }
    for file in compared:
        if not edits.new.check_deadline() or not languages.is_code(edits.new.language(file.path)):
            continue
        if file.pair.old:
            yield from _uses_of_dropped_imports(edits, file.pair.old, file.path)
        if file.pair.old and file.pair.old != file.path:
            yield from _imports_of_moved_file(edits, file.pair.old, file.path)
        for change in file.outermost_changes():
            if change.what == "added" and change.new and (before := removed.get(change.new.qualified)):
                yield from _names_left_behind(edits, before, change.new)


def _imported_names(edits: Edits, old_path: str) -> dict[str, bool]:
    """Returns the names that a file imported in the old revision, each with whether it came from the project."""
    graph = edits.old_graph
    items = [item for item in graph.written_imports(old_path) if item.visible and item.local not in ("", "*")]
    return {item.local: graph.imported_place(old_path, item) not in (None, LIBRARY) for item in items}


def _uses_of_dropped_imports(edits: Edits, old_path: str, path: str) -> Iterator[Break]:
    before = {item.local for item in edits.old_graph.written_imports(old_path) if item.visible}
    dropped = before - {item.local for item in edits.new_graph.written_imports(path) if item.visible}
    still_written = dropped & set(_WORD.findall(edits.new.text(path))) if dropped else dropped
    if not still_written:
        return
    is_from_project = _imported_names(edits, old_path)
    for name in sorted(still_written):
        for line, sure in _unbound_lines(edits, old_path, path, name, is_from_project[name]):
            yield edits.break_at(path, line, file_symbol(path), f"no longer imports {name}", sure=sure)


def _names_left_behind(edits: Edits, before: Symbol, after: Symbol) -> Iterator[Break]:
    """Yields the lines of a moved definition that use a name which only its old file has."""
    language = edits.new.language(after.path)
    old_language = edits.old.language(before.path)
    if before.path == after.path or not languages.is_code(old_language):
        return
    rules = languages.rules(language)
    if rules.namespace("") != languages.rules(old_language).namespace(""):
        return
    is_from_project = _imported_names(edits, before.path)
    if rules.exports != "defined" and edits.old_graph.written_imports(before.path):  # each file is a module
        neighbours = [symbol for symbol in edits.old.facts(before.path).symbols if symbol.parent < 0]
        is_from_project |= {symbol.name: True for symbol in neighbours if symbol.name == symbol.qualified}
    old_words = set(_WORD.findall("\n".join(lines_of(edits.old, before.path)[before.start - 1 : before.end])))
    imported = {item.local for item in edits.new_graph.written_imports(after.path) if item.visible}
    for name in sorted((old_words - imported) & is_from_project.keys()):
        for line, sure in _unbound_lines(edits, before.path, after.path, name, is_from_project[name]):
            if after.start <= line <= after.end:
                yield edits.break_at(after.path, line, after, f"moved without an import of {name}", sure=sure)


def _unbound_lines(
    edits: Edits, old_path: str, path: str, name: str, is_from_project: bool
) -> Iterator[tuple[int, bool]]:
    """Yields the lines of a file that use a name which it lacks, each with whether nothing else could supply it."""
    if name in BUILT_IN:
        return
    uses = [use for use in edits.new_graph.undeclared_uses(path, name) if is_from_project or not use.may_be_supplied]
    if not uses or _may_be_package_name(edits, path, name) or edits.old_graph.undeclared_uses(old_path, name):
        return
    language = edits.new.language(path)
    rules = languages.rules(language)
    is_auto_imported = bool(rules.default_export) and any(edits.new.mentioning(word) for word in _AUTO_IMPORTS)
    sure = (
        (is_from_project or language in _IMPORTS_EVERY_LIBRARY_NAME)
        and not (rules.has_markup or is_auto_imported)
        and not adds_unwritten_names(edits, path)
        and not edits.has_syntax_error(path)
        and not _may_be_global(edits, name, is_module=rules.exports == "all" or rules.closed_packages)
    )
    for use in uses:
        yield use.line, sure and not use.may_be_supplied


def _may_be_package_name(edits: Edits, path: str, name: str) -> bool:
    """Tells whether an import's path holds a name, in a language where a package names itself as it likes."""
    if not languages.rules(edits.new.language(path)).closed_packages:
        return False
    added = {line.number for line in edits.added_to(path)}
    items = [item for item in edits.new_graph.written_imports(path) if item.line in added]
    return any(name in item.module.rpartition("/")[2] for item in items)


def _may_be_global(edits: Edits, name: str, *, is_module: bool) -> bool:
    """Tells whether the change makes a name known to every file, as `declare global` and `global using` do."""
    if is_module:
        return False
    texts = [edits.new.text(path) for path in edits.new.mentioning(name) if edits.added_to(path)]
    return any(re.search(r"\bglobal(This)?\b|\bdeclare\b|\bwindow\.", text) for text in texts)


def _imports_of_moved_file(edits: Edits, old_path: str, path: str) -> Iterator[Break]:
    """Yields the imports that led to a file from the old place of their own, and lead nowhere from the new one."""
    old_items = {(item.module, item.name): item for item in edits.old_graph.written_imports(old_path)}
    for item in edits.new_graph.written_imports(path):
        old_item = old_items.get((item.module, item.name))
        old_place = edits.old_graph.imported_place(old_path, old_item) if old_item else None
        if old_place is None or old_place not in edits.new.paths:
            continue
        what = f"moved to {path}, and its imports no longer lead to their files"
        if edits.new_graph.imported_place(path, item) is None:
            # An alias or a package's name depends on settings, which may be written in a way that is not read.
            sure = item.module.startswith(".")
            yield edits.break_at(path, item.line, file_symbol(old_path), what, sure=sure, kind="imports")
        elif edits.old_graph.offers(old_place, item.name) and any(
            use.line == item.line for use in edits.new_graph.missing_members(path, item.name)
        ):
            yield edits.break_at(path, item.line, file_symbol(old_path), what, sure=False, kind="imports")
