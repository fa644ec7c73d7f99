"""Find the names that a file takes from libraries, each with the module that it comes from.

Invariant: a name is returned only if imports and declared types lead from it to a module outside the project.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ..languages.shared.scopes import Scope, ScopedFile
from .binding.meanings import Foreign, Value, options
from .binding.search import Binder


class LibraryName(NamedTuple):
    line: int
    dotted: str  # the module as it is imported, then the members: `flask.Flask.run`


def library_calls(binder: Binder, within: Scope) -> Iterator[LibraryName]:
    for call in within.file.calls_between(within.start, within.end):
        yield from _named(call.line, binder.contents(binder.callee(within.file, call)))


def library_meanings(binder: Binder, file: ScopedFile, name: str) -> Iterator[LibraryName]:
    """Yield what a name means where the file imports it, calls it or uses it in another way."""
    for item in file.imports:
        if name in (item.local, item.name):
            yield from _named(item.line, binder.imported(file, item, "value"))
    for call in file.calls_of([name]):
        yield from _named(call.line, binder.callee(file, call))
    for use, value in binder.uses(file, {name}):
        yield from _named(use.line, value)


def _named(line: int, value: Value) -> Iterator[LibraryName]:
    return (LibraryName(line, option.name) for option in options(value) if isinstance(option, Foreign) and option.name)
