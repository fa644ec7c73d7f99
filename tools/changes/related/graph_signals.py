"""The signals for related files that come from the graph: uses, imports and implementations.

Invariant: each function only adds signals. `search` weighs them.
"""

import posixpath
import re
from collections.abc import Sequence
from functools import cache

from ....indexer import languages
from ....indexer.facts import CALLABLE_KINDS, VALUE_KINDS, Snapshot, Symbol
from ....indexer.graph.graph import Edge
from ....indexer.text.roles import role_of
from ...impact.leads import Leads, Signal
from ...impact.uses import by_file, is_common, is_test
from ...packing.quote import lines_of, title
from ..model import Change, ChangedFile, Comparison
from ..words import changed_code, is_compound

# How likely the user of a definition is to need an edit, by what happened to the definition.
_URGENCY = {"signature": 1.0, "renamed": 1.0, "added": 0.8}
_USUAL_URGENCY = 0.5
_NOT_CALLABLE_FACTOR, _NOT_SOURCE_FACTOR = 0.7, 0.3
_WORD = re.compile(r"[\w$]+")
_MODULE_AND_MEMBER = re.compile(r"\b(\w+)(?:\.|::)(?=(\w+))")
_MOST_MEMBERS_CHECKED = 200
_MOST_DEFINING_FILES = 20  # that are searched for definitions with the same name
_MOST_WITH_SAME_NAME = 3
_MOST_WORTH_NAMING = 6  # subtypes or parallel definitions


def add_users(leads: Leads, files: Sequence[ChangedFile], uses: Sequence[Edge]) -> None:
    """Adds the files that use a changed definition. The more there are, the less each counts."""
    for change in (change for file in files for change in file.real_changes):
        users = by_file(edge for edge in uses if edge.target == change.new and not is_test(edge.origin))
        urgency = _URGENCY.get(change.what, _USUAL_URGENCY)
        if change.symbol.kind not in CALLABLE_KINDS:
            urgency *= _NOT_CALLABLE_FACTOR
        for path, edges in users.items():
            name = "users" if any(edge.certain or edge.via for edge in edges) else "possible"
            strength = urgency / len(users) ** 0.25
            if role_of(path) != "source":
                strength *= _NOT_SOURCE_FACTOR
            leads.add(path, name, Signal(strength, f"uses {change.symbol.name}"), edges)


def add_dependencies(leads: Leads, sides: Comparison, file: ChangedFile, file_name: str) -> None:
    """Adds the files that a changed file uses, above all on its changed lines. Reasons call it `file_name`."""
    added_lines = {line.number for line in file.lines("+")}
    changed_functions = [change for change in file.real_changes if change.symbol.kind in CALLABLE_KINDS]
    lines_of_changed_functions = {line.number for change in changed_functions for line in change.lines}
    old_words = set(_WORD.findall(sides.old.text(file.pair.old or "")))
    removed_words = {word for line in file.lines("-") for word in _WORD.findall(line.text)}
    incomplete_modules = _modules_lacking_a_member(sides.new, file)

    @cache
    def old_dependencies() -> set[str]:
        return {edge.target.path for edge in sides.old_graph.edges(file.pair.old)} if file.pair.old else set()

    for edge in sides.graph.edges(file.path, with_guesses=False):
        if not edge.certain:
            continue
        target = edge.target
        if edge.line in added_lines and target.kind == "file":
            is_new = target.path not in old_dependencies()
            leads.add(target.path, "used", Signal(0.8, f"{file_name} now imports this") if is_new else Signal(0.0))
        elif edge.line in added_lines and target.name not in removed_words and target.kind != "field":
            strength = 0.6 if target.name in old_words else 1.0
            leads.add(target.path, "used", Signal(strength, f"defines {target.name}, which {file_name} now uses"))
        elif edge.kind == "imports" and _imported_name(target) in incomplete_modules:
            leads.add(target.path, "used", Signal(0.6, f"a changed line uses {_imported_name(target)}"))
        elif edge.line in lines_of_changed_functions:
            leads.add(target.path, "near", Signal(1.0))
        leads.add(target.path, "imported", Signal(1.0))


def _modules_lacking_a_member(new: Snapshot, file: ChangedFile) -> set[str]:
    """Returns the modules of which an added line uses a member that nothing defines.

    `codec.Fresh` cannot be bound before `Fresh` is written, but it tells where `Fresh` would be.
    """
    uses = sorted(set(_MODULE_AND_MEMBER.findall(changed_code(file, "+"))))
    return {module for module, member in uses[:_MOST_MEMBERS_CHECKED] if not new.defining(member)}


def _imported_name(target: Symbol) -> str:
    if target.kind != "file":
        return target.name
    stem, _, _ = posixpath.basename(target.path).partition(".")
    return stem


def add_importers(leads: Leads, sides: Comparison, file: ChangedFile, file_name: str) -> None:
    """Adds the files that import a changed file, above all those that only export from it and lack a new name."""
    new = sides.new
    added = [change.symbol for change in file.real_changes if change.what == "added"]
    new_export = next((symbol.name for symbol in added if _is_exported(new, symbol)), None)
    for path in {edge.origin.path for edge in sides.graph.importers(file.path)}:
        leads.add(path, "imports", Signal(1.0, f"imports {file_name}"))
        if new_export and _defines_only_values(new, path) and new_export not in new.text(path):
            leads.add(path, "exports", Signal(1.0, f"exports from {file_name}, but not {new_export}"))


def _defines_only_values(snapshot: Snapshot, path: str) -> bool:
    return all(symbol.kind in VALUE_KINDS for symbol in snapshot.facts(path).symbols)


def _is_exported(snapshot: Snapshot, symbol: Symbol) -> bool:
    """Tells whether other modules can import a definition."""
    if "." in symbol.qualified or symbol.kind == "file" or symbol.name.startswith("_"):
        return False
    is_marked = lines_of(snapshot, symbol.path)[symbol.line - 1].startswith(("export ", "pub "))
    return is_marked or languages.rules(snapshot.facts(symbol.path).language).exports == "all"


def add_parallel_definitions(leads: Leads, sides: Comparison, change: Change) -> None:
    """Adds other bodies of the same method: overriders, siblings under one interface, and ports to other platforms."""
    symbol = change.new
    if not symbol or symbol.kind not in ("method", "function") or is_common(sides.new, symbol):
        return
    if change.what == "added" and symbol.kind == "method" and symbol.parent >= 0:
        _add_subtypes(leads, sides, symbol)
    bases = [edge.target for edge in sides.graph.bases(symbol)]
    parallels = {edge.origin for base in [symbol, *bases] for edge in sides.graph.implementations(base)}
    parallels |= {base for base in bases if change.what == "signature" or not base.abstract}
    parallels |= _same_definition_elsewhere(sides.new, symbol)
    # One that calls the changed definition is a wrapper, and is already listed as a user.
    callers = {edge.origin for lead in leads.found.values() for edge in lead.edges if edge.target == symbol}
    others = sorted(other for other in parallels - callers if other.path != symbol.path and not is_test(other))
    for other in others:
        reason = f"{title(other)} is parallel to it" if len(others) <= _MOST_WORTH_NAMING else ""
        leads.add(other.path, "parallel", Signal(1 / len(others) ** 0.5, reason, other.line))


def _same_definition_elsewhere(snapshot: Snapshot, symbol: Symbol) -> set[Symbol]:
    """Returns the definitions with the same qualified name, if that name is too distinctive to be a coincidence."""
    if not is_compound(symbol.name):
        return set()
    paths = snapshot.defining(symbol.name)[:_MOST_DEFINING_FILES]
    same_name = [other for path in paths for other in snapshot.facts(path).symbols if other.name == symbol.name]
    if len(same_name) > _MOST_WITH_SAME_NAME:
        return set()
    return {other for other in same_name if other.qualified == symbol.qualified}


def _add_subtypes(leads: Leads, sides: Comparison, new_method: Symbol) -> None:
    owner = sides.new.facts(new_method.path).symbols[new_method.parent]
    subtypes = [edge.origin for edge in sides.graph.implementations(owner) if not is_test(edge.origin)]
    if len(subtypes) > _MOST_WORTH_NAMING:
        return
    for subtype in subtypes:
        reason = f"{title(subtype)} inherits {new_method.name}"
        leads.add(subtype.path, "subtype", Signal(len(subtypes) ** -0.5, reason, subtype.line))
