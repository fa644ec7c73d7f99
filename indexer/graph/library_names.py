"""Find the names that a file takes from libraries.

Invariant: a name is returned only if imports and declared types lead from it to a module outside the project.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..frameworks.handlers import is_inline_handler
from ..languages.shared.scopes import CallSite, Scope, ScopedFile
from .binding.meanings import Foreign, Instance, Named, Value, options
from .binding.search import Binder

# In `Node.parent.close`, nothing shows the type of `parent`, and so whose `close` is meant.
_MEMBER_OF_A_MEMBER = re.compile(r"\.[A-Z]\w*\.[a-z_]\w*\.\w+(\.\w+)*$")


class LibraryName(NamedTuple):
    line: int
    dotted: str  # the module as it is imported, then the members: `flask.Flask.run`


class LibraryCalls(NamedTuple):
    """The calls in one definition that do not lead to the project."""

    named: list[LibraryName]
    others: list[CallSite]  # imports and declared types do not tell where these lead


def library_calls(binder: Binder, within: Scope, built_in_methods: Collection[str]) -> LibraryCalls:
    file, found = within.file, LibraryCalls([], [])
    default, modules = file.rules.default_export, {item.module for item in file.imports}
    # Decorators, and the call that registers a handler, lie outside the scope but on the definition's own lines.
    definition = within.origin
    lines = range(definition.start, definition.line + (1 if is_inline_handler(definition) else 0))
    leading = [call for line in lines for call in file.calls_on(line)]
    for call in dict.fromkeys([*leading, *file.calls_between(within.start, within.end)]):
        callee = binder.contents(binder.callee(file, call))
        may_be_built_in = call.name in built_in_methods and _is_on_new_value(callee)
        # The member that `super()` or an embedded type supplies has a name, but not that of its library.
        is_inherited = isinstance(callee, Foreign) and isinstance(callee.receiver, Instance)
        names = [] if may_be_built_in or is_inherited else list(_named(call.line, callee))
        for name in names:  # to call a module is to call its default export
            found.named.append(
                name._replace(dotted=f"{name.dotted}.{default}") if default and name.dotted in modules else name
            )
        if not names and not isinstance(callee, Named):
            found.others.append(call)
    return found


def _is_on_new_value(method: Value) -> bool:
    """Tell whether a method is called on what `Type::new()` gave, which may be a `Result` and not a `Type`."""
    receiver = method.receiver if isinstance(method, Foreign) else None
    return isinstance(receiver, Foreign) and receiver.arguments == (None,)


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
        if not isinstance(option, Foreign) or _MEMBER_OF_A_MEMBER.search(option.name):
            continue
        if option.name.partition(".")[0]:  # it is empty for the result of a library's function
            yield LibraryName(line, option.name)
