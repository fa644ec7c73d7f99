"""Works out what an expression gives, as far as declarations tell.

Invariant: what cannot be read or is not declared is None, never a guess.
"""

from collections.abc import Hashable, Iterator, Sequence

from ...facts import CALLABLE_KINDS, VALUE_KINDS
from ...languages.shared.base import words
from ...languages.shared.scopes import FUNCTIONS, TYPES, CallSite, Scope, ScopedFile
from ...languages.shared.tokens import Group, Step, Token, Tokens, cut, is_group, is_name, is_string, split
from . import library
from .meanings import NULL, Bound, Either, Foreign, Instance, Module, Named, Signature, Unbound, Value, either, options
from .memo import settled
from .names import Want, marked
from .overloads import choose
from .types import SEPARATORS, Types

_PREFIXES = words("& * mut await <- try")
_WANTS: dict[str, Want] = {"new": "type", "macro": "macro"}


def is_accessor(scope: Scope) -> bool:
    return "accessor" in scope.marks or marked(scope, scope.file.rules.accessor_marks)


class Expressions(Types):
    def expression(self, text: str, file: ScopedFile, at: int, want: Want = "value") -> Value:
        return self.evaluate(file.tokens(text), file.scope_at(at), at, want)

    @settled
    def callee(self, file: ScopedFile, call: CallSite) -> Value:
        """What the name in a call means."""
        want = _WANTS.get(call.role, "call")
        if call.receiver:
            receiver = self.expression(call.receiver, file, call.start)
            if want != "macro" or not isinstance(receiver, Module):  # an exported macro is in no module
                found = self.member(receiver, call.name, want)
                extensible = file.rules.extension_word and not isinstance(found, Named)
                return (self._extension(self.held(receiver), file, call) or found) if extensible else found
        found = self.lookup(call.name, file.scope_at(call.start), call.start, want)
        if isinstance(found, Instance) and call.role == "new":  # `super(…)` and `this(…)`
            found = next(self.bases(found), (None, None))[1] if found.inherited else found
            return Named((found.type,)) if isinstance(found, Instance) else None
        return found

    def _extension(self, receiver: Value, file: ScopedFile, call: CallSite) -> Value:
        """The extension methods that are in sight and declared for the receiver's type."""
        offered = [s for other in self.defining(call.name) for s in other.by_name.get(call.name, ()) if s.is_extension]
        types = self.lineage(receiver) if isinstance(receiver, Instance) else [receiver]
        for kind in filter(None, map(_type_key, types if offered else ())):
            fitting = [
                scope
                for scope in offered
                if scope.parent and _type_key(self.type_of(scope.parameters[0].type[1:], scope)) == kind
                if isinstance(self.lookup(scope.parent.name, file.scope_at(call.start), call.start, "type"), Named)
            ]
            if fitting:
                return Named(tuple(fitting), receiver)
        return Unbound(call.name, True) if offered and not isinstance(receiver, Named | Module) else None

    def arguments(self, file: ScopedFile, call: CallSite) -> list[Value] | None:
        if call.arguments is None:
            return None
        values = [self.held(self.expression(text, file, call.start)) for text in call.arguments]
        callee = self.callee(file, call) if file.rules.extension_word and call.receiver else None
        extends = isinstance(callee, Named) and callee.scopes[0].is_extension and not isinstance(callee.receiver, Named)
        return [None, *values] if extends else values

    def evaluate(self, tokens: Tokens, scope: Scope, at: int, want: Want = "value") -> Value:
        if len(tokens) > 2:
            if "," in tokens:
                return Foreign("tuple", tuple(self.held(self.evaluate(p, scope, at)) for p in split(tokens, ",")))
            if "=>" in tokens or tokens[0] in ("lambda", "func", "|", "match", "if"):
                return None
            if "?" in tokens and ":" in tokens:
                return self._any_of(split(cut(tokens, "?")[1], ":"), scope, at)
            if "if" in tokens and "else" in tokens:
                return self._any_of([cut(part, "if")[0] for part in split(tokens, "else")], scope, at)
            if len(parts := split(tokens, "??", "||", "or")) > 1:
                return self._any_of(parts, scope, at)
            if len(parts := split(tokens, "as")) > 1 and parts[-1] != ("const",):
                return self.type_of(parts[-1], scope)
            if "+" in tokens and any(map(is_string, tokens)):
                return library.STRING
            tokens = cut(tokens, "as", "satisfies")[0]
        start = next((place for place, token in enumerate(tokens) if token not in _PREFIXES), None)
        if start is None:
            return None
        value = self._chain(tokens[start:], scope, at, want)
        if "<-" in tokens[:start]:
            return self.element(value)
        return self._awaited(value) if "await" in tokens[:start] else value

    def _awaited(self, value: Value) -> Value:
        """The result of an `async` function is taken for its value already. A project's own future gives anything."""
        value = self.held(value)
        names = ("then", "__await__", "poll", "into_future") if isinstance(value, Instance) else ()
        if any(isinstance(self.member(value, name, "call"), Named) for name in names):
            return None
        return either(map(library.unwrapped, options(value)))

    def _any_of(self, parts: list[Tokens], scope: Scope, at: int) -> Value:
        return either(self.held(self.evaluate(part, scope, at)) for part in parts if "?" not in part[1:-1])

    def _chain(self, tokens: Tokens, scope: Scope, at: int, want: Want) -> Value:
        """A name or literal, and the members, calls and indexes after it."""
        first = tokens[0]
        if first == "new" and len(tokens) > 1 and not is_group(tokens[1], "("):
            place = next((place for place, token in enumerate(tokens) if is_group(token, "({")), len(tokens))
            value, place = self.type_of(tokens[1:place], scope), place + 1
            place += any(is_group(body, "{") or body in scope.file.literals for body in tokens[place : place + 1])
        elif len(tokens) > 1 and is_group(first, "(") and (is_name(tokens[1]) or str(tokens[1])[0] == "§"):
            return self.type_of(first.items, scope)  # a cast
        elif place := _literal_body(tokens):
            value, place = self.type_of(tokens[:place], scope), place + 1
        else:
            value, place = self._primary(first, scope, at, _wanted(tokens, 1, want)), 1
        while place < len(tokens):
            token, after = tokens[place], tokens[place + 1] if place + 1 < len(tokens) else None
            place += 1
            if token in SEPARATORS and isinstance(after, str):
                place += 1
                awaits = after == "await"
                value = self._awaited(value) if awaits else self.member(value, after, _wanted(tokens, place, want))
            elif token == "." and is_group(after, "("):
                value, place = self.type_of(after.items, scope), place + 1
            elif is_group(token, "("):
                value = self._apply(value, split(token.items, ","), scope, at)
            elif is_group(token, "["):
                value = self._index(self.held(value), token.items, scope)
            elif token == "?":
                value = library.unwrapped(self.held(value))
            elif not (token == "!" or token in SEPARATORS or is_group(token, "<")):
                return None
        return value

    def _primary(self, token: Token, scope: Scope, at: int, want: Want) -> Value:
        file = scope.file
        if isinstance(token, Group):
            if token.bracket == "(":
                return self.evaluate(token.items, scope, at)
            if token.bracket == "<":
                return self.type_of(cut(token.items, "as")[0], scope)
            if token.bracket == "[":
                return library.listing(self.held(self.evaluate(cut(token.items, ",", "for", ";")[0], scope, at)))
            return None if file.rules.functions_rebind_self else Foreign("dict", (None, None))
        if token in library.NULLS:
            return NULL
        if token in ("true", "false", "True", "False"):
            return Foreign("boolean")
        if is_name(token):
            return self.lookup(token, scope, at, want)
        if token[0] == "§" and token[1:].isdigit() and int(token[1:]) in file.calls:
            return self._result(file, file.calls[int(token[1:])])
        if token in file.literals:
            literal = file.literals[token]
            return Instance(literal) if literal.kind == "object" else Named((literal,))
        return library.STRING if is_string(token) else Foreign("int") if token[0].isdigit() else None

    @settled
    def _result(self, file: ScopedFile, call: CallSite) -> Value:
        return self.returned(self.callee(file, call), self.arguments(file, call))

    def _apply(self, function: Value, written: list[Tokens], scope: Scope, at: int) -> Value:
        if isinstance(function, Instance) and function.inherited:
            return function  # `super()`
        if isinstance(function, Foreign) and written:
            name, holder = library.base_name(function), function.receiver
            if name in ("cast", "make") or function.name == "new":
                return self.type_of(written[0], scope)
            wraps = isinstance(holder, Foreign) and library.base_name(holder) in scope.file.rules.transparent
            if wraps or library.passes_on(function):
                return self.held(self.evaluate(written[0], scope, at))
            if function.name == "type":
                return self.member(self.evaluate(written[0], scope, at), "__class__", "value")
            if name in ("enumerate", "next"):
                item = self.element(self.evaluate(written[0], scope, at), each=True)
                return item if name == "next" else library.listing(Foreign("tuple", (None, item)))
        generic = isinstance(function, Named) and (function.scopes[0].generics or len(function.scopes) > 1)
        return self.returned(function, [self.held(self.evaluate(p, scope, at)) for p in written] if generic else None)

    def _index(self, value: Value, index: Tokens, scope: Scope) -> Value:
        if isinstance(value, Named):  # type arguments
            return value
        number = "".join(map(str, index))
        if number.isdecimal() and isinstance(value, Foreign):
            return self._step(value, int(number[:9]), scope)
        return value if ":" in index else self.element(value)

    def element(self, value: Value, each: bool = False) -> Value:
        """What indexing gives, or with `each` a loop."""
        value = self.underlying(self.held(value))
        if isinstance(value, Either):
            return either(self.element(option, each) for option in value.options)
        if isinstance(value, Instance):
            method = self.member(value, "__iter__" if each else "__getitem__", "call")
            if isinstance(method, Named):
                result = self.returned(method, None)
                return library.element(result) if each and isinstance(result, Foreign) else None if each else result
            value = next((base for base in self.lineage(value) if isinstance(base, Foreign) and base.arguments), None)
        if not isinstance(value, Foreign):
            return None
        return value.arguments[0] if each and library.is_mapping(value) else library.element(value)

    def held(self, value: Value) -> Value:
        """What a variable, field or accessor holds. Any other value is itself."""
        if isinstance(value, Either):
            return either(map(self.held, value.options))
        if isinstance(value, Named) and (value.scopes[0].kind in VALUE_KINDS or is_accessor(value.scopes[0])):
            return self._held(value)
        return value

    @settled
    def _held(self, value: Named) -> Value:
        scope = value.scopes[0]
        if scope.kind not in VALUE_KINDS:
            return self._returns(scope, value, None)
        typed = next((other for other in value.scopes if other.type), None)
        declared = self.declared(typed, value.bound) if typed else None
        if typed and declared not in (Foreign("typing.Final"), Foreign("typing.TypeAlias")):
            return declared
        if scope.parent and scope.parent.kind == "enum":
            return Instance(scope.parent)
        values = [self.held(self.expression(s.value, s.file, s.named)) for s in value.scopes[:8] if s.value]
        if isinstance(value.receiver, Instance):
            return either(values) or self.attribute(value.receiver, scope.name)
        return either(values) or self._assigned(scope.file, scope.file.assigned.get(scope.name, []))

    def returned(self, function: Value, arguments: Sequence[Value] | None) -> Value:
        function = self.held(function)
        if isinstance(function, Either):
            return either(self.returned(option, arguments) for option in function.options)
        if isinstance(function, Foreign):
            return library.returned(function)
        if isinstance(function, Module):
            if not function.file.rules.default_export:
                return Foreign("")
            whole = self.held(self.exported(function, function.file.rules.default_export, "call"))
            return self.returned(whole, arguments) if isinstance(whole, Named) else None
        if isinstance(function, Named):
            if function.scopes[0].kind in TYPES:
                return self.instance(function)
            return self._returns(choose(self, function.scopes, arguments)[0], function, arguments)
        if isinstance(function, Instance) and function.type.kind == "enum":
            return function  # a variant with its data
        first = next(self.signatures(function), None)
        return self.type_of(first.returns, first.scope, first.bound) if first else None

    def _returns(self, scope: Scope, function: Named, arguments: Sequence[Value] | None) -> Value:
        if scope.type and scope.function is not scope:
            first = next(self.signatures(self.declared(scope, function.bound)), None)
            return self.type_of(first.returns, first.scope, first.bound) if first else None
        scope = scope.function
        if not scope.type:
            return self._inferred(scope)
        receiver = function.receiver
        receiver = receiver._replace(inherited=False) if isinstance(receiver, Instance) else receiver
        bound = function.bound + _type_arguments(scope, arguments or ())
        own = self.instance(receiver) if isinstance(receiver, Named) else receiver
        return self.declared(scope, (*bound, ("Self", own)) if "Self" in scope.type or "this" in scope.type else bound)

    @settled
    def _inferred(self, function: Scope) -> Value:
        yields = function.having("yield")
        value = self._assigned(function.file, yields or function.having("return"))
        return Foreign("Generator", (value,)) if yields else value

    def signatures(self, value: Value) -> Iterator[Signature]:
        """The ways in which a value can be called."""
        for option in options(self.underlying(self.held(value))):
            if isinstance(option, Signature):
                yield option
            elif isinstance(option, Named):
                for scope in option.scopes:
                    if scope.type and scope.function is not scope:
                        declared = self.declared(scope, option.bound)
                        yield from () if isinstance(declared, Named) else self.signatures(declared)
                    elif scope.kind in FUNCTIONS:
                        yield _signature(scope.function, option.bound)
            elif isinstance(option, Instance):
                for base in self.lineage(option):
                    if isinstance(base, Instance):
                        inner = [s for s in base.type.children if s.kind == "signature" or s.name == "__call__"]
                        if base.type.kind == "interface" and base.type.file.rules.separate_methods:
                            inner = [s for s in base.type.children if s.origin.abstract]  # a lambda can stand for it
                        yield from (_signature(scope, self.bound(base)) for scope in inner)

    def _step(self, value: Value, step: Step, scope: Scope) -> Value:
        if isinstance(step, str):
            if isinstance(value, Named) and value.scopes[0].kind == "constant":  # a variant's named field
                return None
            return self.held(self.member(value, step, "value"))
        if isinstance(step, tuple):
            if step[-1] in ("Some", "Ok"):
                return Foreign("tuple", (library.unwrapped(value),))
            found = self.evaluate(step, scope, scope.start, "type")
            if not isinstance(found, Named) or not (found.scopes[0].params or "").startswith("("):
                return self.instance(found) if isinstance(found, Named) and found.scopes[0].kind in TYPES else None
            return self.type_of(found.scopes[0].file.tokens(found.scopes[0].params or ""), found.scopes[0])
        if step is None:
            return None
        if isinstance(value, Foreign) and library.base_name(value).lower() == "tuple":
            return value.arguments[step] if step < len(value.arguments) else None
        if scope.file.rules.parameter_style == "name type" or not isinstance(value, Foreign):
            return value if step == 0 or value == Foreign("") else None  # `value, ok := …`
        return self.element(value)


def takes_receiver(function: Scope) -> bool:
    """Whether its first parameter is the object that it is called on."""
    rules, first = function.file.rules, function.parameters[:1]
    if function.kind not in CALLABLE_KINDS or not first or first[0].rest:
        return False
    is_method = function.kind != "function" and not marked(function, rules.static_marks)
    return first[0].name in rules.self_words or (rules.receiver_parameter and is_method)


def _type_key(value: Value) -> Hashable:
    if isinstance(value, Foreign) and not value.receiver:
        return library.base_name(value).lower()
    return value.type.identity if isinstance(value, Instance) else None


def _signature(scope: Scope, bound: Bound) -> Signature:
    return Signature(scope.parameters, scope.file.tokens(scope.type), scope, bound)


def _type_arguments(function: Scope, arguments: Sequence[Value]) -> Bound:
    """The type parameters that arguments settle: `T` for `item: T`, and for `Class<T> kind`."""
    found: list[tuple[str, Value]] = []
    for parameter, value in zip(function.parameters[takes_receiver(function) :], arguments, strict=False):
        last = parameter.type[-1] if parameter.type else None
        if (
            is_group(last, "<[")
            and isinstance(value, Foreign | Instance)
            and len(last.items) == 1 == len(value.arguments)
        ):
            last, value = last.items[0], value.arguments[0]
        if is_name(last) and last in function.generics and not isinstance(value, Unbound) and value != NULL:
            found.append((last, value))
    return tuple(found)


def _wanted(tokens: Tokens, after: int, last: Want) -> Want:
    """What a name must be, given the token after it."""
    if after >= len(tokens):
        return last
    return "call" if is_group(tokens[after], "(<") else "type" if tokens[after] == "::" else "value"


def _literal_body(tokens: Tokens) -> int:
    """Where the braces of `Type{…}` stand; 0 if the tokens start otherwise."""
    for place, token in enumerate(tokens):
        if is_group(token, "{(") and tokens[place - 1] not in ("struct", "interface"):
            return place if token.bracket == "{" else 0
    return 0
