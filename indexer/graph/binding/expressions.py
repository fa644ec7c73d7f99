"""Read expressions and calls, and work out their values as far as declarations tell.

In the text that the facts keep, `§OFFSET` stands for the call at that offset, and `¶OFFSET` for the anonymous function
or object there.

Invariant: what cannot be read or is not declared is None, never a guess.
"""

from collections.abc import Hashable

from ...languages.shared.base import words
from ...languages.shared.scopes import CallSite, Scope, ScopedFile
from ...languages.shared.tokens import Group, Token, Tokens, cut, is_group, is_name, is_string, split
from . import library
from .implicit_calls import ImplicitCalls
from .library_calls import WrittenArguments
from .meanings import NULL, Foreign, Instance, Module, Named, Store, Unbound, Value, Want, either
from .memo import memoized
from .types import SEPARATORS

_PREFIX_OPERATORS = words("& * mut await <- try")
_UNREAD_OPENINGS = ("lambda", "func", "|", "match", "if")  # these start a function or a branching expression
_WANT_BY_ROLE: dict[str, Want] = {"new": "type", "macro": "macro"}
_MAX_INDEX_DIGITS = 9


class Expressions(ImplicitCalls):
    """This layer knows the syntax of expressions."""

    def callee(self, file: ScopedFile, call: CallSite) -> Value:
        return self._callee(file, call)

    @memoized
    def _callee(self, file: ScopedFile, call: CallSite) -> Value:
        match call.role:
            case "implied":
                return self.implied_type(file, call)
            case "inherited":
                return self.inherited_method(file, call)
            case "injected":
                return self.provider(file.scope_at(call.start), call.name)
            case "annotation":
                return self.annotation_class(file, call)
            case "indirect":
                return self.function_or_nothing(self._named_callee(file, call))
            case _:
                return self._named_callee(file, call)

    def _named_callee(self, file: ScopedFile, call: CallSite) -> Value:
        """Return what the name in an ordinary call means."""
        want = _WANT_BY_ROLE.get(call.role, "call")
        if call.receiver:
            receiver = self.evaluate_text(call.receiver, file, call.start)
            is_exported_macro = want == "macro" and isinstance(receiver, Module)  # it belongs to no module
            if not is_exported_macro:
                found = self.member(receiver, call.name, want)
                if file.rules.extension_word and not isinstance(found, Named):
                    return self._extension_methods(self.contents(receiver), file, call) or found
                if file.rules.static_separator and not isinstance(found, Named):
                    return self.blanket_method(self.contents(receiver), file, call) or found
                return found
        found = self.lookup(call.name, file.scope_at(call.start), call.start, want)
        if isinstance(found, Instance) and call.role == "new":
            return self._delegated_type(found)
        return found

    def _delegated_type(self, this: Instance) -> Value:
        """Return the type whose constructor `this(…)` or `super(…)` runs."""
        if not this.is_super:
            return Named((this.type,))
        base = next(self.direct_bases(this), None)
        return Named((base.value.type,)) if base and isinstance(base.value, Instance) else None

    def _extension_methods(self, receiver: Value, file: ScopedFile, call: CallSite) -> Value:
        """Return the extension methods that a call can see, and that are declared for its receiver's type."""
        extensions = [scope for scope in self.definitions_named(call.name) if scope.is_extension]
        if not extensions:
            return None
        receiver_types = self.lookup_order(receiver) if isinstance(receiver, Instance) else [receiver]
        for type_ in receiver_types:
            if key := _type_key(type_):
                fitting = tuple(method for method in extensions if self._extension_applies(method, key, file, call))
                if fitting:
                    return Named(fitting, receiver)
        return None if isinstance(receiver, Named | Module) else Unbound(call.name, is_member=True)

    def _extension_applies(self, method: Scope, type_key: Hashable, file: ScopedFile, call: CallSite) -> bool:
        """Tell whether an extension method is declared for a type, and its class is visible from a call."""
        extended_type = method.parameters[0].type[1:]  # without the word that marks an extension
        if method.parent is None or _type_key(self.type_of(extended_type, method)) != type_key:
            return False
        return isinstance(self.lookup(method.parent.name, file.scope_at(call.start), call.start, "type"), Named)

    def argument_values(self, file: ScopedFile, call: CallSite) -> list[Value] | None:
        """Return the values of a call's arguments, or None if the facts do not keep them."""
        if call.arguments is None:
            return None
        values = [self.contents(self.evaluate_text(text, file, call.start)) for text in call.arguments]
        if file.rules.extension_word and call.receiver:
            callee = self.callee(file, call)
            if isinstance(callee, Named) and callee.scopes[0].is_extension and not isinstance(callee.receiver, Named):
                return [None, *values]  # the receiver is the first argument
        return values

    def evaluate(self, tokens: Tokens, scope: Scope, offset: int, want: Want = "value") -> Value:
        if len(tokens) <= 2:  # too few for an infix operator
            return self._evaluate_prefixed(tokens, scope, offset, want)
        if "," in tokens:
            return library.tuple_of(*[self._evaluate_contents(part, scope, offset) for part in split(tokens, ",")])
        if "=>" in tokens or tokens[0] in _UNREAD_OPENINGS:
            return None
        branches = _branches(tokens)
        if branches is not None:
            unnested = [branch for branch in branches if "?" not in branch[1:-1]]
            return either(self._evaluate_contents(branch, scope, offset) for branch in unnested)
        casts = split(tokens, "as")
        if len(casts) > 1 and casts[-1] != ("const",):
            return self.type_of(casts[-1], scope)
        if "+" in tokens and any(map(is_string, tokens)):
            return library.STRING
        operand, _ = cut(tokens, "as", "satisfies")
        return self._evaluate_prefixed(operand, scope, offset, want)

    def _evaluate_contents(self, tokens: Tokens, scope: Scope, offset: int) -> Value:
        """Return the value of an expression, or what it holds if it names a variable or field."""
        return self.contents(self.evaluate(tokens, scope, offset))

    def _evaluate_prefixed(self, tokens: Tokens, scope: Scope, offset: int, want: Want) -> Value:
        """Return the value of an expression that has no infix operator, but may start with `await` or the like."""
        start = 0
        while start < len(tokens) and tokens[start] in _PREFIX_OPERATORS:
            start += 1
        operators, operand = tokens[:start], tokens[start:]
        if not operand:
            return None
        value = self._evaluate_chain(operand, scope, offset, want)
        if "<-" in operators:  # it receives from a channel
            return self.element(value)
        return self.awaited(value) if "await" in operators else value

    def _evaluate_chain(self, tokens: Tokens, scope: Scope, offset: int, want: Want) -> Value:
        """Return the value of a name or literal with the members, calls and indexes that follow it."""
        value, position = self._evaluate_head(tokens, scope, offset, want)
        while position < len(tokens):
            token = tokens[position]
            position += 1
            following = tokens[position] if position < len(tokens) else None
            if token in SEPARATORS and isinstance(following, str):
                position += 1
                if following == "await":
                    value = self.awaited(value)
                else:
                    value = self.member(value, following, _want_before(tokens, position, want))
            elif token == "." and is_group(following, "("):  # a type assertion: `value.(Type)`
                position += 1
                value = self.type_of(following.items, scope)
            elif is_group(token, "("):
                before = tokens[position - 2]
                types = split(before.items, ",") if is_group(before, "<") and position > 2 else []
                value = self._evaluate_call(value, WrittenArguments(split(token.items, ","), types, scope, offset))
            elif is_group(token, "["):
                value = self._evaluate_index(self.contents(value), token.items, scope)
            elif token == "?":
                value = library.unwrapped(self.contents(value))
            elif not _keeps_value(token):
                return None
        return value

    def _evaluate_head(self, tokens: Tokens, scope: Scope, offset: int, want: Want) -> tuple[Value, int]:
        """Return the value that a chain starts with, and the number of tokens that spell it."""
        first = tokens[0]
        if len(tokens) > 1:
            second = tokens[1]
            if first == "new" and not is_group(second, "("):
                return self._evaluate_new(tokens, scope)
            if first in ("import", "require") and is_group(second, "(") and scope.file.rules.default_export:
                module = self.loaded_module(second, scope.file)
                return Foreign("Promise", (module,)) if first == "import" else module, 2
            if is_group(first, "(") and (is_name(second) or _is_call_reference(second)):  # a cast: `(Type) value`
                return self.type_of(first.items, scope), len(tokens)
            if braces := _struct_literal_braces(tokens):
                return self.type_of(tokens[:braces], scope), braces + 1
        if isinstance(first, Group):
            return self._evaluate_group(first, scope, offset), 1
        return self._evaluate_word(first, scope, offset, _want_before(tokens, 1, want)), 1

    def _evaluate_new(self, tokens: Tokens, scope: Scope) -> tuple[Value, int]:
        """Return the value of `new Type(…)`, and the number of tokens that spell it, with any body that follows."""
        type_end = next((position for position, token in enumerate(tokens) if is_group(token, "({")), len(tokens))
        length = type_end + 1
        if length < len(tokens) and (is_group(tokens[length], "{") or tokens[length] in scope.file.literals):
            length += 1
        return self.type_of(tokens[1:type_end], scope), length

    def _evaluate_group(self, group: Group, scope: Scope, offset: int) -> Value:
        """Return the value of an expression in brackets of any kind."""
        if group.bracket == "(":
            return self.evaluate(group.items, scope, offset)
        if group.bracket == "<":  # `<Type as Trait>::method`
            type_, _ = cut(group.items, "as")
            return self.type_of(type_, scope)
        if group.bracket == "[":
            first_item, _ = cut(group.items, ",", "for", ";")
            return library.list_of(self._evaluate_contents(first_item, scope, offset))
        braces_make_object = scope.file.rules.functions_rebind_self
        return None if braces_make_object else Foreign("dict", (None, None))

    def _evaluate_word(self, word: str, scope: Scope, offset: int, want: Want) -> Value:
        """Return the value of a single name, literal, or reference to a call."""
        file = scope.file
        if word in library.NULLS:
            return NULL
        if word in ("true", "false", "True", "False"):
            return Foreign("boolean")
        if is_name(word):
            return self.lookup(word, scope, offset, want)
        if _is_call_reference(word) and word[1:].isdigit() and (call := file.calls.get(int(word[1:]))):
            return self._call_site_result(file, call)
        if literal := file.literals.get(word):
            return Instance(literal) if literal.kind == "object" else Named((literal,))
        if is_string(word):
            return library.STRING
        return library.INTEGER if word[0].isdigit() else None

    @memoized
    def _call_site_result(self, file: ScopedFile, call: CallSite) -> Value:
        function = self.callee(file, call)
        has_type_arguments = call.opens - call.start - len(call.name.encode()) >= len("<T>")
        if isinstance(function, Foreign) and (has_type_arguments or library.depends_on_arguments(function)):
            return self.library_result(function, self.arguments_in_source(file, call))
        if isinstance(self.contents(function), Store):  # its argument is a selector
            return None
        return self.call_result(function, self.argument_values(file, call))

    def _evaluate_call(self, function: Value, arguments: WrittenArguments) -> Value:
        """Return the result of calling a value with the arguments that are written after it."""
        if isinstance(function, Instance) and function.is_super:
            return function  # `super()`
        if isinstance(function, Foreign):
            return self.library_result(function, arguments)
        if isinstance(function, Unbound) and function.is_member and function.name in library.LOCATORS:
            return self.located(arguments)  # `this.container.make(Cart)`
        if isinstance(held := self.contents(function), Store):
            return self.selected(held, arguments)
        if not isinstance(function, Named) or not (function.scopes[0].generics or len(function.scopes) > 1):
            return self.call_result(function, None)
        types = [self.type_of(written, arguments.scope) for written in arguments.types]
        given = tuple(zip(function.scopes[0].generics, types, strict=False))
        values = [self._evaluate_contents(part, arguments.scope, arguments.offset) for part in arguments.values]
        return self.call_result(function._replace(type_bindings=given + function.type_bindings), values)

    def _evaluate_index(self, value: Value, index: Tokens, scope: Scope) -> Value:
        """Return the value of `value[index]`."""
        if isinstance(value, Named):  # the brackets hold type arguments
            return value
        digits = "".join(map(str, index))
        if digits.isdecimal() and isinstance(value, Foreign):
            return self.unpack(value, int(digits[:_MAX_INDEX_DIGITS]), scope)
        is_slice = ":" in index
        return value if is_slice else self.element(value)


def _branches(tokens: Tokens) -> list[Tokens] | None:
    """Return the alternatives in `c ? a : b`, `a if c else b` or `a or b`, or None for any other expression."""
    if "?" in tokens and ":" in tokens:
        _, after_condition = cut(tokens, "?")
        return split(after_condition, ":")
    if "if" in tokens and "else" in tokens:
        with_conditions = [cut(part, "if") for part in split(tokens, "else")]
        return [branch for branch, _ in with_conditions]
    operands = split(tokens, "??", "||", "or")
    return operands if len(operands) > 1 else None


def _is_call_reference(token: Token) -> bool:
    return isinstance(token, str) and token.startswith("§")


def _keeps_value(token: Token) -> bool:
    """Tell whether a token in a chain leaves the value as it is, as `!` and type arguments do."""
    return token == "!" or token in SEPARATORS or is_group(token, "<")


def _type_key(value: Value) -> Hashable:
    """Return a key that is equal for values of the same type, or None if the type is unknown."""
    if isinstance(value, Foreign) and not value.receiver:
        return library.short_name(value).lower()
    return value.type.identity if isinstance(value, Instance) else None


def _want_before(tokens: Tokens, position: int, want_at_end: Want) -> Want:
    """Return what kind of definition a name must mean, given the position of the token that follows it."""
    if position >= len(tokens):
        return want_at_end
    if is_group(tokens[position], "(<"):
        return "call"
    return "type" if tokens[position] == "::" else "value"


def _struct_literal_braces(tokens: Tokens) -> int | None:
    """Return the position of the braces in `Type{…}`, or None if a call comes first or there are none."""
    for position, token in enumerate(tokens):
        if is_group(token, "{(") and tokens[position - 1] not in ("struct", "interface"):
            return position if token.bracket == "{" else None
    return None
