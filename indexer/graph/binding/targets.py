"""Decide which definitions a call, an import or another use of a name leads to, and how surely.

Invariant: a target is certain only if declarations lead to it and to no other definition.
"""

from collections.abc import Iterator, Sequence

from ...facts import CALLABLE_KINDS, VALUE_KINDS
from ...languages.shared.scopes import TYPES, CallSite, Imported, Scope, ScopedFile
from ...languages.shared.signatures import takes
from . import library
from .definitions import first_call, in_several_files, is_accessor
from .hierarchy import Hierarchy
from .meanings import Foreign, Instance, Module, Named, Unbound, Value, Want, options
from .occurrences import UNREADABLE, Occurrence, occurrences, word_spans
from .overloads import choose_overloads

Targets = dict[Scope, bool]  # each definition, with whether it is certain


class TargetFinder(Hierarchy):
    """This layer turns the meanings of names into definitions."""

    def call_targets(self, file: ScopedFile, call: CallSite) -> Targets:
        """Return the definitions that a call runs, also through a variable, a wrapper or a callable object."""
        callee = self.callee(file, call)
        targets = self._named_targets(file, call)
        if isinstance(callee, Named) and self._is_one_of_many_impls(callee):
            return dict.fromkeys(targets, False)
        if file.rules.call_methods and call.role == "call":
            targets |= self._targets_among(self.object_call_methods(callee))
        if isinstance(callee, Named) and file.rules.hoists:
            variable = callee.scopes[0]
            targets = dict.fromkeys(self.wrapped_in(variable), False) | targets
            if targets and variable.name == call.name and _holds_known_wrapper(variable):
                targets[variable] = True  # `Row = memo(Inner)` is called as well as `Inner`
        return targets

    def _is_one_of_many_impls(self, method: Named) -> bool:
        """Tell whether a method is of `impl From<A> for Vec<u8>` or the like, which the library has more of."""
        block = method.scopes[0].parent
        if not isinstance(method.receiver, Foreign) or block is None or block.kind != "impl":
            return False
        traits = [self.written_base(block, base) for base in block.having("implements")]
        return any(isinstance(trait, Foreign) for trait in traits)

    def wrapped_in(self, variable: Scope) -> tuple[Scope, ...]:
        """Return the function that a variable's value may wrap, as in `Page = withUser(Form)`."""
        if variable.kind not in ("variable", "constant") or not variable.value:
            return ()
        return self.wrapped_functions(variable.value, variable.file, variable.named)

    def _named_targets(self, file: ScopedFile, call: CallSite) -> Targets:
        """Return the definitions that a call names, looking through any variable that only renames one."""
        groups: list[Sequence[Scope]] = []
        for callee in options(self.callee(file, call)):
            if isinstance(callee, Module) and file.rules.default_export:
                callee = self.exported(callee, file.rules.default_export, "call")
            if not isinstance(callee, Named):
                continue
            scopes = self._callable_definitions(callee, file, call)
            if callee.receiver is None:
                visible = file.rules.visible(self.project, file.path, scopes)
                if scopes and not visible:
                    return dict.fromkeys(self._targets_among([scopes]), False)
                scopes = visible
            if scopes and not self._may_be_library_overload(callee, file, call):
                arguments = self.argument_values(file, call) if len(scopes) > 1 else None
                groups.append(choose_overloads(self, scopes, arguments))
        return self._targets_among(groups)

    def _callable_definitions(self, callee: Named, file: ScopedFile, call: CallSite) -> list[Scope]:
        """Return the definitions behind a called name, without those that the form of the call rules out."""
        scopes = callee.scopes
        held = self.contents(callee)
        if isinstance(held, Named) and held.scopes[0].symbol and not is_accessor(callee.scopes[0]):
            scopes = held.scopes  # a variable that renames a definition
        caller = file.scope_at(call.start)
        admitted = [scope for scope in scopes if file.rules.admits(scope, call, caller)]
        if isinstance(callee.receiver, Foreign):
            # A method that is added to a library's type calls the library's method of that name, not itself.
            return [scope for scope in admitted if scope.symbol != caller.origin]
        return admitted

    def _may_be_library_overload(self, callee: Named, file: ScopedFile, call: CallSite) -> bool:
        """Tell whether none of a method's overloads fits a call, while a base from a library may have one that does."""
        if call.arguments is None or callee.scopes[0].kind != "method":
            return False
        count = len(call.arguments)
        if any(takes_besides_receiver(scope, count) or takes(scope, count) for scope in callee.scopes):
            return False
        receivers = [callee.receiver]
        if not call.receiver:
            receivers += [Instance(around) for around in file.scope_at(call.start).outwards() if around.kind in TYPES]
        bases = [base for value in receivers if isinstance(value, Instance) for base in self.lookup_order(value)]
        return call.name in file.rules.given_methods or any(isinstance(base, Foreign) for base in bases)

    def _targets_among(self, groups: Sequence[Sequence[Scope]]) -> Targets:
        """Turn groups of definitions into targets. Each group holds those of one name in one module or type."""
        found: Targets = {}
        for group in groups:
            found |= self._targets_in_group(group)
        groups_differ = len(groups) > 1 and len({tuple(group) for group in groups}) > 1
        return dict.fromkeys(found, False) if groups_differ else found

    def _targets_in_group(self, group: Sequence[Scope]) -> Targets:
        """Return definitions of one name as targets. Overloads, and rivals in other files, make them uncertain."""
        if len(group) == 1:
            return {scope: True for scope in group if scope.symbol}
        scopes = _representatives(group)
        likely = scopes
        if in_several_files(scopes):
            likely = [scope for scope in scopes if not scope.file.rules.optional(self.project, scope.file.path)]
        are_overloads = any(scope.file.rules.overloads and scope.kind != "macro" for scope in likely)
        is_ambiguous = len(likely) > 1 and (are_overloads or in_several_files(likely))
        return {scope: scope in likely and not is_ambiguous for scope in scopes}

    def import_targets(self, file: ScopedFile, item: Imported) -> Targets:
        """Return the definitions that an import brings in. An imported name brings all its overloads."""
        value = self.imported(file, item, "value")
        if not isinstance(value, Named) and file.rules.separate_methods:
            value = self.imported(file, item, "call")
        if not isinstance(value, Named):
            return {}
        return dict.fromkeys(value.scopes, True) if file.rules.overloads else self._targets_among([value.scopes])

    def use_targets(self, use: Occurrence, value: Value) -> Targets:
        """Return the definitions that a use with this meaning refers to. A quoted name is never certain."""
        groups = [option.scopes for option in options(value) if isinstance(option, Named)]
        # A module counts as used only under its own name.
        groups = [scopes for scopes in groups if scopes[0].kind != "module" or scopes[0].name == use.name]
        targets = self._targets_among(groups)
        return dict.fromkeys(targets, False) if use.is_quoted else targets

    def uses(
        self, file: ScopedFile, names: set[str], within: Scope | None = None
    ) -> Iterator[tuple[Occurrence, Value]]:
        """Yield the occurrences of some names that are not calls, definitions or imports, each with its meaning."""
        source = self.source(file)
        start, end = (within.start, within.end) if within else (0, len(source))
        spans = [(first, last) for first, last in word_spans(source, names, start, end) if first not in file.explained]
        if spans:
            for use in occurrences(source, self.parsed(file).root, file.rules, spans):
                yield use, self._meaning(file, use)

    def _meaning(self, file: ScopedFile, use: Occurrence) -> Value:
        if use.is_quoted and (quoted := self._quoted_meaning(file, use)):
            return quoted
        want = "type" if use.is_type or use.is_quoted else "value"
        if use.is_label:
            return self._label_meaning(file, use, want)
        if not use.receiver:
            return self._bare_name_meaning(file, use, want)
        receiver = self.evaluate_text(use.receiver, file, use.start)
        if file.rules.properties_call_accessors and (accessor := self._accessor(receiver, file, use)):
            return accessor
        found = self.member(receiver, use.name, want)
        if file.rules.separate_methods and not isinstance(found, Named):  # `Type::method`
            return self.member(receiver, use.name, "call")
        return found

    def _accessor(self, receiver: Value, file: ScopedFile, use: Occurrence) -> Value:
        """Return the getter or setter of another language that reading or assigning a property calls."""
        capitalised = use.name[:1].upper() + use.name[1:]
        name = ("set" if use.is_assigned else "get") + capitalised
        found = self.member(receiver, name, "call")
        if isinstance(found, Named) and found.scopes[0].name == name and found.scopes[0].file.rules is not file.rules:
            return found
        return None

    def _quoted_meaning(self, file: ScopedFile, use: Occurrence) -> Value:
        """Return what a name in a string means as part of a path, or as a function that is named by a string."""
        if file.rules.quoted_types:
            return self._meaning_in_import_path(file, use) if use.quoted_path else None
        if use.quoted_path:
            holder = self.evaluate_text(use.quoted_path, file, use.start, "type")
            if isinstance(holder, Foreign) and holder.name == "Class":
                holder = library.element(holder)
            found = self.member(holder, use.name, "call")
        else:
            found = self.lookup(use.name, file.scope_at(use.start), use.start, "call")
        is_function = isinstance(found, Named) and found.scopes[0].kind in CALLABLE_KINDS
        return found if is_function else Foreign(use.name)

    def _meaning_in_import_path(self, file: ScopedFile, use: Occurrence) -> Value:
        """Return what a name means in a string such as "shop.models.Cart.total", which starts with a module."""
        first, *names = use.quoted_path.split(".")
        value = self.module(file, first) if first else None
        for name in (*names, use.name):
            if not isinstance(value, Module | Named):
                return None
            value = self.member(value, name, "value")
        return value if isinstance(value, Named) else None

    def _label_meaning(self, file: ScopedFile, use: Occurrence, want: Want) -> Value:
        """Return what the name in `Type(name=value)` or `Type{name: value}` means."""
        constructed = None
        if use.receiver != UNREADABLE:
            constructed = self.evaluate_text(use.receiver, file, use.start, "type")
        if isinstance(constructed, Named) and constructed.scopes[0].kind in TYPES:
            return self.member(constructed, use.name, "value")
        if file.rules.structural:  # the key in a map literal looks like a label, but is an expression
            key = self.lookup(use.name, file.scope_at(use.start), use.start, want)
            if isinstance(key, Named):
                return key
        return None if constructed else Unbound(use.name, is_member=True)

    def _bare_name_meaning(self, file: ScopedFile, use: Occurrence, want: Want) -> Value:
        scope = file.scope_at(use.start)
        unknown_field = Unbound(use.name, is_member=True) if use.is_shorthand else None
        for around in scope.outwards():
            for variable in around.variables.get(use.name, ()):
                local = variable.local
                is_being_declared = local.start <= use.start < local.start + len(local.pattern)
                if is_being_declared:
                    # In `const { name } = module`, the name also refers to the member that it is taken from.
                    whole = self.evaluate_text(local.value, file, local.start - 1)
                    takes_member = variable.steps == (use.name,) and local.how == "value"
                    return self.member(whole, use.name, "value") if takes_member else unknown_field
        found = self.lookup(use.name, scope, use.start, want)
        return unknown_field if use.is_shorthand and not isinstance(found, Named) else found


def _holds_known_wrapper(variable: Scope) -> bool:
    """Tell whether a definition is a variable whose value starts with a call such as `memo(…)`."""
    maker = first_call(variable) if variable.kind in VALUE_KINDS else None
    return maker is not None and maker.name in library.FUNCTION_WRAPPERS


def takes_besides_receiver(function: Scope, count: int) -> bool:
    """Tell whether a function takes this many arguments, not counting the receiver of an extension method."""
    return takes(function, count + 1 if function.is_extension else count)


def _representatives(group: Sequence[Scope]) -> list[Scope]:
    """Reduce the definitions of one name to those that an edge should point at."""
    # Of the blocks that make up one type, the one with the shortest path stands for it.
    ordered = sorted(group, key=lambda scope: 0 if scope.identity is scope else len(scope.file.path))
    first_blocks = {scope.identity: scope for scope in reversed(ordered)}
    scopes = [scope for scope in ordered if scope.symbol and first_blocks[scope.identity] is scope]
    if len(scopes) <= 1 or all(scope.file.rules.overloads for scope in scopes):
        return scopes
    bodies = [scope for scope in scopes if not scope.origin.abstract] or scopes[:1]
    if bodies[0].kind in CALLABLE_KINDS or in_several_files(bodies):
        return bodies
    return bodies[:1]  # the others only assign to the name again
