"""Find the places where a file uses a name that leads nowhere.

Invariant: a gap says only that binding sees no declaration. The language or a library may still supply the name.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...facts import Symbol, file_symbol
from ...languages.shared.scopes import TYPES, Imported, Scope, ScopedFile
from .meanings import Foreign, Instance, Module, Named, Unbound, Value
from .targets import TargetFinder

# The fields of a syntax node that hold a name which is declared there, not used.
_DECLARING_FIELDS = ("name", "pattern", "key", "alias", "label", "parameter", "field", "property")
# In these nodes, the name is that of something which is declared elsewhere.
_USES_BY_NAME = ("generic_type", "annotation", "marker_annotation", "struct_expression")


class UndeclaredUse(NamedTuple):
    """This is a bare name that no scope around it declares or imports."""

    line: int
    may_be_supplied: bool  # a star import or a library's base class may bring names into its scope


class MissingMember(NamedTuple):
    """This is a use or import of a name that a type or a module of the project does not have."""

    line: int
    holder: Symbol  # the type, or the module's file
    is_import: bool = False
    may_be_inherited: bool = False  # the type has a base from a library


def undeclared_uses(binder: TargetFinder, file: ScopedFile, name: str) -> Iterator[UndeclaredUse]:
    """Yield the places where a file uses a bare name that nothing in the project gives it."""
    places = [(call.start, call.line) for call in file.calls_of([name]) if not call.receiver]
    for use, _ in binder.uses(file, {name}):
        is_bare = not (use.receiver or use.is_label or use.is_quoted or use.is_assigned)
        if is_bare and not _is_declaration(binder, file, use.start, name):
            places.append((use.start, use.line))
    for offset, line in places:
        scopes = list(file.scope_at(offset).outwards())
        if any(_declares(scope, name) for scope in scopes) or _is_in_macro(binder, file, offset):
            continue
        values = [binder.lookup(name, scopes[0], offset, want) for want in ("value", "call", "type")]
        if not any(_is_in_project(binder, value) for value in values):
            yield UndeclaredUse(line, any(_gains_unseen_names(binder, scope) for scope in scopes))


def _is_in_macro(binder: TargetFinder, file: ScopedFile, offset: int) -> bool:
    """Tell whether a name is among the tokens given to a macro, which may declare it or read it as it likes."""
    node = binder.parsed(file).root.descendant_for_byte_range(offset, offset + 1)
    return node is not None and node.parent is not None and node.parent.type == "token_tree"


def _gains_unseen_names(binder: TargetFinder, scope: Scope) -> bool:
    if any(item.visible for item in scope.imported.get("*", ())):
        return True
    return scope.kind in TYPES and scope.file.rules.implicit_self and _has_library_base(binder, Instance(scope))


def _has_library_base(binder: TargetFinder, instance: Instance) -> bool:
    return any(not isinstance(base, Instance) for base in binder.lookup_order(instance))


def _is_declaration(binder: TargetFinder, file: ScopedFile, offset: int, name: str) -> bool:
    """Tell whether the syntax shows that a name is declared at an offset, or is no identifier of the code."""
    node = binder.parsed(file).root.descendant_for_byte_range(offset, offset + len(name.encode(errors="replace")))
    if node is None or node.parent is None or node.type in ("property_identifier", "field_identifier"):
        return True
    if "import" in node.parent.type or node.parent.type in ("dotted_name", "package_clause"):
        return True
    if node.parent.type in _USES_BY_NAME:
        return False
    return any(node in node.parent.children_by_field_name(field) for field in _DECLARING_FIELDS)


def _declares(scope: Scope, name: str) -> bool:
    is_imported = any(item.visible for item in scope.imported.get(name, ()))
    is_local = name in scope.variables or name in scope.parameter_names or name == scope.receiver
    return is_imported or is_local or name in scope.generics or name in scope.definitions


def _is_in_project(binder: TargetFinder, value: Value) -> bool:
    if isinstance(value, Module):  # some languages take any unknown name for a package
        return value.place in binder.project.paths or bool(binder.paths_defining(value.place))
    return value is not None and not isinstance(value, Foreign | Unbound)


def missing_members(binder: TargetFinder, file: ScopedFile, name: str) -> Iterator[MissingMember]:
    """Yield the places where a file asks a type or a module of the project for a name that it lacks."""
    for item in file.imports:
        if item.name.rpartition(".")[2] == name:
            module = module_of(binder, file, item)
            if isinstance(module, Module) and _module_lacks(binder, module, name):
                yield MissingMember(item.line, file_symbol(module.place), is_import=True)
    places = [(call.start, call.line, call.receiver) for call in file.calls_of([name])]
    for use, _ in binder.uses(file, {name}):
        is_read = not (use.is_label or use.is_quoted or use.is_assigned)
        if is_read and (use.receiver or not _is_declaration(binder, file, use.start, name)):
            places.append((use.start, use.line, use.receiver))
    for offset, line, written in places:
        receiver = _receiver(binder, file, name, offset, written)
        if isinstance(receiver, Module) and _module_lacks(binder, receiver, name):
            yield MissingMember(line, file_symbol(receiver.place))
        elif isinstance(receiver, Instance) and receiver.type.symbol:
            members = [binder.member(receiver, name, want) for want in ("value", "call")]
            if all(isinstance(member, Unbound | Foreign) for member in members):
                is_open = _has_library_base(binder, receiver)
                yield MissingMember(line, receiver.type.symbol, may_be_inherited=is_open)


def _receiver(binder: TargetFinder, file: ScopedFile, name: str, offset: int, written: str) -> Value:
    """Return the module or the instance whose member a name is, even if the language leaves `this` unwritten."""
    if written:
        value = binder.contents(binder.evaluate_text(written, file, offset))
        return binder.instance(value) if isinstance(value, Named) and value.scopes[0].kind in TYPES else value
    scope = file.scope_at(offset)
    if not file.rules.implicit_self or any(_declares(around, name) for around in scope.outwards()):
        return None
    is_found = any(_is_in_project(binder, binder.lookup(name, scope, offset, want)) for want in ("value", "call"))
    return None if is_found else binder.self_value(scope)


def module_of(binder: TargetFinder, file: ScopedFile, item: Imported) -> Value:
    """Return the module that an import names, or from which it takes a name."""
    module_name, _, _ = item.name.rpartition(".")
    if item.local == "*":
        return binder.imported(file, item, "type")
    return (
        binder.imported(file, item._replace(local="", name=module_name), "type") if item.module or module_name else None
    )


def _module_lacks(binder: TargetFinder, module: Module, name: str) -> bool:
    return module.place in binder.project.paths and not offers(binder, module, name)


def offers(binder: TargetFinder, module: Module, name: str) -> bool:
    """Tell whether a module has a name for its importers, wherever that name leads."""
    return any(binder.exported(module, name, want) is not None for want in ("value", "call", "type"))
