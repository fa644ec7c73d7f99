"""Decide which definitions a name may mean when no declaration binds it.

Invariant: a guess is never certain, and never crosses from one family of languages to another.
"""

from abc import abstractmethod
from collections.abc import Collection

from ...facts import Snapshot
from ...languages.shared.scopes import CallSite, Scope, ScopedFile
from .definitions import MEMBER_HOLDERS, UNNAMEABLE_KINDS, suitable
from .meanings import Named, Unbound, Value
from .targets import TargetFinder, Targets, takes_besides_receiver

# For a call with an unknown receiver, a longer list of candidates tells a reader nothing.
_MAX_GUESSES = 3
_MAX_GUESSED_FILES = 12


class Guesses(TargetFinder):
    """This layer finds the `possible` targets."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self._known_subtypes: dict[Scope, Collection[Scope]] = {}

    @abstractmethod
    def subtypes(self, type_: Scope) -> Collection[Scope]:
        """Return the subtypes of a type, at any distance."""

    def guessed_targets(self, file: ScopedFile, call: CallSite) -> Targets:
        """Return the definitions that an unbound call may run, or none if there are too many to be of use."""
        callee = self.callee(file, call)
        if not isinstance(callee, Unbound) or len(self.paths_defining(callee.name)) > _MAX_GUESSED_FILES:
            return {}
        found = [
            scope
            for scope in self.definitions_named(callee.name)
            if self.may_mean(callee, file, call.start, scope, call)
            if scope.kind != "field" and not self._is_prototype_with_body(scope)
        ]
        return dict.fromkeys(found, False) if len(found) <= _MAX_GUESSES else {}

    def _is_prototype_with_body(self, scope: Scope) -> bool:
        return scope.origin.abstract and bool(self.prototypes_or_bodies(scope))

    def may_mean(
        self, value: Value, file: ScopedFile, offset: int, target: Scope, call: CallSite | None = None
    ) -> bool:
        """Tell whether the name at an offset is unbound, and may mean `target`. Pass `call` if it is called there."""
        if call and isinstance(value, Named) and value.scopes[0].kind == "variable":
            value = self.contents(value)  # `export const { added } = slice.actions`
        if not isinstance(value, Unbound) or not self._has_name(target, value.name):
            return False
        return _is_within_reach(target, file, offset) and self._fits_place(value, file, offset, target, call)

    def _has_name(self, target: Scope, name: str) -> bool:
        """Tell whether a name may be a definition's. One that a convention gives to many methods tells nothing."""
        if name == target.name:
            return True
        is_rare = target.kind == "field" or len(self.paths_defining(target.name)) <= _MAX_GUESSES
        return is_rare and name in self.written_names(target)

    def _fits_place(self, value: Unbound, file: ScopedFile, offset: int, target: Scope, call: CallSite | None) -> bool:
        """Tell whether the way in which a name is written suits a definition of that name."""
        rules, target_rules = file.rules, target.file.rules
        if target.parent and not target.owner:
            if target.parent is target.file.root and not value.is_member:
                return target.file is not file and not target_rules.private(target)
            if target.parent.kind == "module" and target_rules.open_modules:
                if call and not rules.admits(target, call, file.scope_at(offset)):
                    return False
                return not target_rules.private(target) and (not value.is_member or rules.modules_are_values)
        may_have_receiver = value.is_member or (call is not None and rules.hidden_receivers)
        if not may_have_receiver or not _is_member(target):
            return False
        if call and not _may_run(call, file.scope_at(offset), target, value.name in self.written_names(target)):
            return False
        return value.lacking_type is None or self._subtype_may_have(value.lacking_type, target)

    def _subtype_may_have(self, type_: Scope, member: Scope) -> bool:
        """Tell whether some subtype of a type defines or inherits a member."""
        owner = self.owner_scope(member)
        if owner is None:
            return False
        if self.is_subtype(owner, type_):
            return True
        # A mixin counts on what the other bases of its subclasses define.
        if type_ not in self._known_subtypes:
            self._known_subtypes[type_] = self.subtypes(type_)
        return any(self.is_subtype(subtype, owner) for subtype in self._known_subtypes[type_])


def _is_within_reach(target: Scope, file: ScopedFile, offset: int) -> bool:
    """Tell whether the code at an offset could refer to a definition at all."""
    rules, other = file.rules, target.file
    if target.kind in UNNAMEABLE_KINDS or rules.namespace("") != other.rules.namespace(""):
        return False
    if not rules.reaches(file.path, other.path, target.name):
        return False
    is_test_code_elsewhere = target.origin.test and other is not file
    return not is_test_code_elsewhere or file.scope_at(offset).origin.test


def _is_member(scope: Scope) -> bool:
    return bool(scope.owner) or (scope.parent is not None and scope.parent.kind in MEMBER_HOLDERS)


def _may_run(call: CallSite, caller: Scope, member: Scope, is_generated: bool) -> bool:
    """Tell whether the form of a call suits a member. A method is never guessed to call itself."""
    if is_generated:  # its parameters are not those of the member
        return caller.file.rules.admits(member, call, caller)
    if not suitable([member], "call") or caller.origin == member.symbol:
        return False
    if call.arguments is not None and not takes_besides_receiver(member, len(call.arguments)):
        return False
    return caller.file.rules.admits(member, call, caller)
