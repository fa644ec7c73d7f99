"""Find the files that may refer to a definition, and the names that it has in each.

Invariant: files come in a fixed order, the nearest first, so a search that the deadline cuts keeps its best part.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ... import languages
from ...facts import VALUE_KINDS
from ...languages.shared.project import shared_folders
from ...languages.shared.scopes import Imported, Scope, ScopedFile
from .definitions import MEMBER_HOLDERS
from .edges import Edges
from .meanings import Named, Store, Value

_FEW_FILES = 20  # reading this many files is quicker than narrowing them down
_WRAPPABLE_KINDS = ("function", "method", "class")
_REACHABLE_HOLDERS = VALUE_KINDS | {"module", "file"}  # other files can name what is defined inside these


class Mention(NamedTuple):
    """This is a file that may refer to a definition, with the names that the definition can have there."""

    file: ScopedFile
    names: set[str]


class Mentions(Edges):
    """This layer chooses the files that a search has to read."""

    def files_nearest_first(self, paths: Iterable[str], home: ScopedFile | None) -> Iterator[ScopedFile]:
        """Yield the files in the same family of languages as `home`, the nearest to it first, until the deadline."""
        home_path = home.path if home else ""
        for path in sorted(paths, key=lambda path: (-shared_folders(path, home_path), path)):
            if not self.snapshot.check_deadline():
                return
            language = self.snapshot.language(path)
            if not language:
                continue
            is_related = home is None or languages.rules(language).namespace("") == home.rules.namespace("")
            if is_related and (file := self.file(path)):
                yield file

    def paths_mentioning(self, phrases: Iterable[str]) -> set[str]:
        """Return the paths of the files that hold all the words of at least one of the phrases."""
        found: set[str] = set()
        for phrase in phrases:
            paths_by_word = [set(self.snapshot.mentioning(word)) for word in phrase.lstrip("#").split()]
            if paths_by_word:
                first, *others = paths_by_word
                found |= first.intersection(*others)
        return found

    def mentions(self, scope: Scope) -> Iterator[Mention]:
        """Yield the files that may refer to a definition. A file comes again for each new name that is exported."""
        home, equivalents = scope.file, self.equivalents(scope)
        if _is_local(scope) and not self._is_in_store(scope):
            aliases = self._aliases(home, scope.name, equivalents)
            if not any(aliases.values()):  # no object hands it out
                yield Mention(home, {scope.name, *aliases})
                return
        names = [scope.name, *sorted(set(self.written_names(scope)) - {scope.name})]
        queue = [(name, home) for name in names]
        seen = {_search_key(name, home, home) for name in names}
        for name, exporter in queue:
            for file in self.files_nearest_first(self._paths_that_may_use(scope, name, exporter), home):
                aliases = self._aliases(file, name, equivalents)
                yield Mention(file, {name, *aliases, *(names if name in names else ())})
                for alias, is_exported in aliases.items():
                    key = _search_key(alias, file, home)
                    if is_exported and key not in seen:
                        seen.add(key)
                        queue.append((alias, file))

    def _is_in_store(self, scope: Scope) -> bool:
        """Tell whether a function is written in the definition of a store, which hands it out."""
        number = scope.origin.parent
        return number >= 0 and isinstance(self.contents(Named((scope.file.definitions[number],))), Store)

    def _paths_that_may_use(self, scope: Scope, name: str, exporter: ScopedFile) -> set[str]:
        """Return the paths of the files that may use a definition under a name that one file exports."""
        rules = scope.file.rules
        module_names = exporter.rules.spellings(self.project, exporter.path)
        paths = self.paths_mentioning(module_names if name == rules.default_export else [name]) | {exporter.path}
        is_top_level = scope.parent is scope.file.root and not scope.owner
        if rules.closed_packages and is_top_level and len(paths) > _FEW_FILES:
            in_package = self.paths_defining(rules.namespace(exporter.package or ""))
            paths &= self.paths_mentioning(module_names) | in_package
        return {path for path in paths if rules.reaches(path, exporter.path, name)}

    def _aliases(self, file: ScopedFile, name: str, equivalents: set[Scope]) -> dict[str, bool]:
        """Return the other names that a file gives to a definition, each with whether its importers can see it."""
        default = file.rules.default_export
        aliases: dict[str, bool] = {}
        for item in file.imports:
            if _may_rename(item, name, default):
                value = self.imported(file, item, "call")
                if name == default and not item.name:  # the whole module is imported
                    value = self.member(value, default, "call")
                if _means_any(value, equivalents) or self._wraps_any(value, equivalents):
                    aliases[item.local] = not item.visible or file.rules.exports == "all"
        for alias, expression, offset, is_exported in file.renamings(name):
            if _means_any(self.contents(self.evaluate_text(expression, file, offset)), equivalents):
                aliases[alias] = is_exported
        if file.rules.hoists and any(scope.kind in _WRAPPABLE_KINDS for scope in equivalents):
            aliases |= self._wrapper_names(file, name, equivalents)
        return aliases

    def _wrapper_names(self, file: ScopedFile, name: str, equivalents: set[Scope]) -> dict[str, bool]:
        """Return the variables of a file that wrap a function, each with whether its importers can see it."""
        names: dict[str, bool] = {}
        for alias, expression, offset, is_exported in file.wrappings(name):
            is_wrapped = is_exported and not equivalents.isdisjoint(self.wrapped_functions(expression, file, offset))
            if is_wrapped or _means_any(self.contents(self.evaluate_text(expression, file, offset)), equivalents):
                names[alias] = is_exported
        return names

    def _wraps_any(self, value: Value, equivalents: set[Scope]) -> bool:
        """Tell whether a value is a variable that holds or wraps one of these definitions."""
        if not isinstance(value, Named):
            return False
        return _means_any(self.contents(value), equivalents) or not equivalents.isdisjoint(
            self.wrapped_in(value.scopes[0])
        )


def _search_key(name: str, exporter: ScopedFile, home: ScopedFile) -> tuple[str, ScopedFile | None]:
    """Return what tells one search from another. A name is searched for once, but a default export once per file."""
    return name, exporter if name == home.rules.default_export else None


def _may_rename(item: Imported, name: str, default_export: str) -> bool:
    """Tell whether an import may give another name to something that is exported as `name`."""
    if item.local in ("", "*"):
        return False
    if name == default_export and item.name in ("", default_export):
        return True
    _, _, imported_name = item.name.rpartition(".")
    return imported_name == name and item.local != name


def _means_any(value: Value, scopes: set[Scope]) -> bool:
    return isinstance(value, Named) and not scopes.isdisjoint(value.scopes)


def _is_local(scope: Scope) -> bool:
    """Tell whether a definition lies in a function or block, so that other files cannot reach it by name."""
    if scope.parent is None or scope.owner:
        return False
    for around in scope.parent.outwards():
        if around.kind in MEMBER_HOLDERS:
            return False
        if around.kind not in _REACHABLE_HOLDERS:
            return True
    return False
