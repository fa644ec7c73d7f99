"""Tell whether a call's arguments can construct a type, also where no constructor is written.

The parameters may stand in the type's head, as in a record, or be its fields, as in a dataclass.

Invariant: a call is `refused` only if every way to construct the type is known, and none takes the arguments.
"""

import re
from collections.abc import Sequence
from typing import Literal

from ...languages.shared.scopes import Scope, ScopedFile
from ...languages.shared.tokens import Parameter
from .arguments import is_mismatch, may_run_something_else, read_arguments
from .definitions import takes_receiver
from .meanings import Foreign, Instance, Named
from .targets import TargetFinder

Verdict = Literal["accepted", "refused", "doubtful", "unknown"]  # doubtful: refused by all that is known
Parameters = Sequence[Parameter]

_DATACLASS = re.compile(r"@(dataclasses\.)?dataclass\b")
_WITHOUT_INIT = re.compile(r"\binit\s*=\s*False")
_BY_NAME_ONLY = re.compile(r"\bkw_only\s*=\s*True")
_FIELD_OPTIONS = re.compile(r"=\s*(dataclasses\.)?field\(")
_DEFAULT = re.compile(r"\bdefault(_factory)?\s*=")
_BASES_WITHOUT_FIELDS = ("ABC", "Generic", "NamedTuple", "object")


def construction_verdict(binder: TargetFinder, file: ScopedFile, line: int, type_: Scope) -> Verdict:
    """Judge the calls of a type on one line. The worst verdict counts."""
    signatures = signatures_of(binder, type_)
    verdicts: set[Verdict] = set()
    for call in file.calls_on(line) if signatures else ():
        callee = binder.callee(file, call)
        if not isinstance(callee, Named) or type_ not in callee.scopes or may_run_something_else(callee, file, call):
            continue
        arguments = read_arguments(binder.parsed(file).root, call, file.rules)
        if arguments is None:
            continue
        if not all(is_mismatch(arguments, parameters) for parameters in signatures):
            verdicts.add("accepted")
        elif len(callee.scopes) == 1 and file.rules.checks_arity and _is_fully_known(binder, type_):
            verdicts.add("refused")
        else:
            verdicts.add("doubtful")
    for verdict in ("refused", "doubtful", "accepted"):
        if verdict in verdicts:
            return verdict
    return "unknown"


def signatures_of(binder: TargetFinder, type_: Scope) -> list[Parameters]:
    """Return the parameters of each way to construct a type, or nothing if they cannot be read."""
    rules, constructors = type_.file.rules, binder.constructors(type_)
    if rules.fields_construct and not any(constructor.parent is type_ for constructor in constructors):
        fields = _fields_as_parameters(binder, type_)
        if fields is not None:
            return [fields]
        if any(_is_dataclass(base) for base in binder.project_types(type_)):
            return []  # a generated constructor may hide the one that is inherited
    # A constructor without a list of parameters takes those of the type's head.
    written = [scope for scope in (*binder.partial_definitions(type_), *constructors) if scope.params]
    if any(scope.params == "?" for scope in written):
        return []
    signatures = [_parameters_of(scope) for scope in written]
    if rules.default_constructor:
        if not all(re.match(rules.harmless_marks, mark) for mark in type_.marks):
            return []  # an annotation adds constructors
        if not signatures or type_.kind == "struct":
            signatures.append(())
    return signatures


def _parameters_of(scope: Scope) -> Parameters:
    return scope.parameters[1:] if scope.kind == "constructor" and takes_receiver(scope) else scope.parameters


def _is_dataclass(type_: Scope) -> bool:
    return any(_DATACLASS.match(mark) and not _WITHOUT_INIT.search(mark) for mark in type_.marks)


def _is_named_tuple(type_: Scope) -> bool:
    return any(base.pattern.rpartition(".")[2] == "NamedTuple" for base in type_.having("extends"))


def _fields_as_parameters(binder: TargetFinder, type_: Scope) -> Parameters | None:
    """Return the fields of a dataclass or named tuple, those of its bases first. Return None for any other type."""
    if not _is_dataclass(type_) and not _is_named_tuple(type_):
        return None
    for base in binder.lookup_order(Instance(type_)):
        is_plain = isinstance(base, Foreign) and base.name.rpartition(".")[2] in _BASES_WITHOUT_FIELDS
        if not isinstance(base, Instance) and not is_plain:
            return None
    by_name: dict[str, Parameter | None] = {}
    for owner in reversed(binder.project_types(type_)):
        if not _is_dataclass(owner) and not _is_named_tuple(owner):
            continue
        by_name_only = any(_BY_NAME_ONLY.search(mark) for mark in owner.marks)
        for field in owner.children:
            if field.kind == "field" and field.type.endswith("KW_ONLY"):
                by_name_only = True
            elif field.kind == "field" and field.type:
                by_name[field.name] = _as_parameter(binder, field, by_name_only)
    return [parameter for parameter in by_name.values() if parameter]


def _as_parameter(binder: TargetFinder, field: Scope, by_name_only: bool) -> Parameter | None:
    """Return the parameter that a field makes, or None if the constructor leaves the field out."""
    written = binder.source(field.file)[field.start : field.end].decode(errors="replace")
    if "ClassVar" in field.type or _WITHOUT_INIT.search(written):
        return None
    if _FIELD_OPTIONS.search(written):
        has_default = bool(_DEFAULT.search(written))
    else:
        # An annotation without a value keeps the default that a base gave.
        owners = binder.project_types(field.parent) if field.parent else []
        has_default = any(other.value for owner in owners for other in owner.definitions.get(field.name, ()))
    if "kw_only" in written:
        by_name_only = bool(_BY_NAME_ONLY.search(written))
    return Parameter((field.name,), type=(), optional=has_default, by_name_only=by_name_only)


def _is_fully_known(binder: TargetFinder, type_: Scope) -> bool:
    """Tell whether nothing but what `signatures_of` reads decides which arguments a type takes."""
    rules = type_.file.rules
    types = binder.project_types(type_)
    marks = [mark for scope in (*types, *binder.constructors(type_)) for mark in scope.marks]
    if not all(re.match(rules.harmless_marks, mark) or _DATACLASS.match(mark) for mark in marks):
        return False
    headers = [binder.source(scope.file)[scope.start : scope.end].partition(b":\n")[0] for scope in types]
    has_metaclass = any(b"metaclass" in header for header in headers)
    return not has_metaclass and not any("__new__" in scope.definitions for scope in types)
