"""Find the names that a file takes from libraries, and inside a library the definitions behind such names.

Invariant: a name is returned only if imports and declared types lead from it to a module outside the project.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..facts import Symbol
from ..languages.shared.scopes import Scope, ScopedFile
from .binding.meanings import Foreign, Module, Named, Value, options
from .binding.search import Binder

# In `Node.parent.close`, nothing shows the type of `parent`, and so whose `close` is meant.
_MEMBER_OF_A_MEMBER = re.compile(r"\.[A-Z]\w*\.[a-z_]\w*\.\w+(\.\w+)*$")


class LibraryName(NamedTuple):
    line: int
    dotted: str  # the module as it is imported, then the members: `flask.Flask.run`


def library_calls(binder: Binder, within: Scope) -> Iterator[LibraryName]:
    for call in within.file.calls_between(within.start, within.end):
        default = within.file.rules.default_export
        modules = {item.module for item in within.file.imports}
        for called in _named(call.line, binder.contents(binder.callee(within.file, call))):
            # To call a module is to call its default export.
            yield (
                called._replace(dotted=f"{called.dotted}.{default}") if default and called.dotted in modules else called
            )


def exported(binder: Binder, file: ScopedFile, names: Sequence[str]) -> list[Symbol]:
    """Return the definitions that an importer of a file reaches through these names, one a member of the other."""
    module = Module(file.path, file)
    default = binder.member(module, file.rules.default_export, "value") if file.rules.default_export else None
    for value in module, binder.contents(default):
        for position, name in enumerate(names, 1):
            owner = binder.contents(value) or value
            if position == len(names):
                value = binder.member(owner, name, "call")
            else:
                value = binder.member(owner, name, "type")
                value = value if isinstance(value, Module | Named) else binder.member(owner, name, "value")
        value = binder.contents(value) or value
        if isinstance(value, Module) and file.rules.default_export:
            value = binder.contents(binder.member(value, file.rules.default_export, "call"))
        if isinstance(value, Named):
            return [scope.origin for scope in value.scopes if scope.symbol]
    return []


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
    for option in options(value):
        if isinstance(option, Foreign) and option.name and not _MEMBER_OF_A_MEMBER.search(option.name):
            yield LibraryName(line, option.name)
