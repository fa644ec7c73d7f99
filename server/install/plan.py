"""Work out what daypack puts into each of a client's files, and bring a file in line with that.

Invariant: nothing here writes. The edits are made in an `Editor`, which the caller saves or shows.
"""

import contextlib
import fnmatch
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...indexer.errors import DaypackError
from .clients import Client, entry_for, entry_keys, hooks_path_of, path_of, this_program
from .editor import Editor
from .items import Hook, Item
from .settings import lookup, read

SERVER = "the server"
ALLOW_RULE = Item("a rule that allows its read-only tools", ("permissions", "allow"), "mcp__daypack")


@dataclass(frozen=True)
class FilePlan:
    """A plan lists what belongs in one file, in the order in which it is added."""

    client: Client
    scope: str
    path: Path
    has_entry: bool
    items: Sequence[Item]

    @property
    def consent(self) -> str:
        """What the client asks of the user before it uses this file, or ""."""
        if self.has_entry:
            return self.client.consent.get(self.scope, "")
        return self.client.hooks.consent if self.client.hooks else ""


def plans_for(client: Client, scope: str, root: Path) -> list[FilePlan]:
    """Return a plan for each file of a client in which daypack can have something."""
    entry_path, hooks_path = path_of(client, scope, root), hooks_path_of(client, scope, root)
    # In the home folder, a project's file can be the user's own.
    user_files = path_of(client, "user", root), hooks_path_of(client, "user", root)

    def scope_of(path: Path) -> str:
        return "user" if path in user_files else scope

    items: dict[Path, list[Item]] = {entry_path: []}
    if scope in client.permissions:
        items.setdefault(root / client.permissions[scope], []).append(ALLOW_RULE)
    if hooks_path:
        items.setdefault(hooks_path, []).extend(hooks_for(client, scope_of(hooks_path)))
    return [FilePlan(client, scope_of(path), path, has_entry=path == entry_path, items=items[path]) for path in items]


def hooks_for(client: Client, scope: str) -> list[Hook]:
    """Return the client's hooks. A project's file is shared, so its hooks start `daypack` from PATH."""
    if client.hooks is None:
        return []
    program = "daypack" if scope == "project" else this_program().as_posix()
    if os.name == "nt" and client.hooks.takes_arguments:
        launch = {"command": program, "args": ["hook"]}
    elif os.name == "nt":
        program = "daypack" if " " in program else program  # cmd and PowerShell quote a path differently
        launch = {"command": f"{program} hook"}
    else:
        program = shlex.quote(program)
        # A missing daypack must not disturb a prompt. An older one has no `hook`, and its exit status would block it.
        launch = {"command": f"{program} hook || true"}
    hooks: list[Hook] = []
    for event, matcher in client.hooks.events.items():
        group = ({"matcher": matcher} if matcher else {}) | {"hooks": [{"type": "command", **launch}]}
        hooks.append(Hook("hooks", ("hooks", event), group, program))
    return hooks


def denying_file(client: Client, root: Path) -> Path | None:
    """Return a settings file of the client with a rule that denies all of daypack's tools, if there is one."""
    paths = [root / path for path in client.permissions.values()]
    for path in filter(None, [*paths, hooks_path_of(client, "project", root)]):
        with contextlib.suppress(DaypackError, OSError, TypeError):  # the client cannot use such a file either
            rules: list[str] = lookup(read(path).values, ("permissions", "deny")) or []
            if any(rule == ALLOW_RULE.value or fnmatch.fnmatchcase("mcp__daypack__any", rule) for rule in rules):
                return path
    return None


def install(editor: Editor, plan: FilePlan, declined: Sequence[Item]) -> list[str]:
    """Bring the file in line with the plan, but without the `declined` items. Return what it then holds."""
    values = editor.settings.values
    keys = entry_keys(plan.client, values)
    old_entry = lookup(values, keys)
    entry = entry_for(plan.client, plan.scope, old_entry)
    wanted = [item for item in plan.items if item not in declined]
    unwanted = [item for item in _ours(editor, plan) if item in declined or item.is_outdated(values)]
    entry_differs = plan.has_entry and entry != old_entry
    if entry_differs or unwanted or not all(item.places(values) for item in wanted):
        for item in reversed(plan.items):
            if item in unwanted or editor.is_untouched(item):
                editor.remove_item(item)
        if entry_differs:
            editor.put_entry(keys, entry)
        for item in wanted:
            if not item.places(editor.settings.values):
                editor.add_item(item)
    return _labels(plan.has_entry, wanted)


def uninstall(editor: Editor, plan: FilePlan) -> list[str]:
    """Take daypack out of the file, and return what was removed."""
    items = _ours(editor, plan)
    for item in reversed(items):
        editor.remove_item(item)
    keys = entry_keys(plan.client, editor.settings.values)
    has_entry = plan.has_entry and lookup(editor.settings.values, keys) is not None
    if has_entry:
        editor.remove_entry(keys)
    return _labels(has_entry, items)


def _ours(editor: Editor, plan: FilePlan) -> list[Item]:
    """Return the plan's items that the file holds, except for an allow rule that the user wrote."""
    present = [item for item in plan.items if item.places(editor.settings.values)]
    return [item for item in present if isinstance(item, Hook) or editor.was_added(item)]


def _labels(has_entry: bool, items: Sequence[Item]) -> list[str]:
    # The allow rule comes last, or "a rule that allows its read-only tools and hooks" would be misread.
    labels = list(dict.fromkeys(item.label for item in reversed(items)))
    return [SERVER, *labels] if has_entry else labels
