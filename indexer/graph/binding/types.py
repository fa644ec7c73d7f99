"""Read the types that are written in declarations.

Invariant: a type that cannot be read gives None, and type arguments nest only to a fixed depth.
"""

from ...facts import VALUE_KINDS
from ...languages.shared.base import words
from ...languages.shared.scopes import TYPES, Scope
from ...languages.shared.tokens import Group, Token, Tokens, cut, is_group, is_name, is_string, parameters, split
from . import library
from .meanings import (
    NULL,
    Either,
    Foreign,
    Instance,
    Module,
    Named,
    Shape,
    Signature,
    TypeBindings,
    Unbound,
    Value,
    either,
)
from .memo import memoized
from .names import ScopeLookup

SEPARATORS = (".", "::", "?.", "->", "\\")  # these stand between a value or module and its member
_TYPE_PREFIXES = words(": -> * & && ? | mut dyn impl readonly const final extends ... <- ~ struct")
_TYPE_SUFFIXES = words("? ! * & ...")
_FUNCTION_TYPE_WORDS = words("func fn Fn FnMut FnOnce new")
_EMPTY_BRACKETS = Group("[", ())
_MAX_NESTING = 4  # of type arguments


class Types(ScopeLookup):
    """This layer turns written types into values."""

    def type_of(self, tokens: Tokens, scope: Scope, type_bindings: TypeBindings = ()) -> Value:
        return self._read_type(tokens, scope, type_bindings) if tokens else None

    def declared_type(self, scope: Scope, type_bindings: TypeBindings = ()) -> Value:
        """Return a value of the type that a variable is declared with, or that a function is declared to return."""
        return self.type_of(scope.file.tokens(scope.type), scope, type_bindings)

    @memoized
    def _read_type(self, tokens: Tokens, scope: Scope, type_bindings: TypeBindings) -> Value:
        tokens = _without_modifiers(tokens)
        first = tokens[0]
        if signature := _function_type(tokens, scope, type_bindings):
            return signature
        if "extends" in tokens or "is" in tokens or first == "keyof":  # conditional types, guards and key types
            return None
        alternatives = split(tokens, "|", "&", "+")
        if len(alternatives) > 1:
            return either(self.type_of(part, scope, type_bindings) for part in alternatives)
        if first == "typeof":
            return self.contents(self.evaluate(tokens[1:], scope, scope.end))
        if len(tokens) > 1 and (container := self._container_type(tokens, scope, type_bindings)):
            return container
        if isinstance(first, Group):
            return self._bracketed_type(first, scope, type_bindings) if len(tokens) == 1 else None
        if not is_string(first):
            return self._named_type(tokens, scope, type_bindings)
        if scope.file.rules.quoted_types:
            return self.type_of(scope.file.tokens(first[1:-1]), scope, type_bindings)
        return library.STRING

    def _container_type(self, tokens: Tokens, scope: Scope, type_bindings: TypeBindings) -> Foreign | None:
        """Read `map[K]V`, `chan T`, `[]T` or `T[]`. Return None if the tokens spell something else."""
        first, second, last = tokens[0], tokens[1], tokens[-1]
        if first == "map" and len(tokens) > 2 and is_group(second, "["):
            key = self.type_of(second.items, scope, type_bindings)
            return Foreign("map", (key, self.type_of(tokens[2:], scope, type_bindings)))
        element_type_follows = not is_group(last, "[") and first != last
        if element_type_follows and (first == "chan" or is_group(first, "[")):
            name = "chan" if first == "chan" else "list"
            return Foreign(name, (self.type_of(tokens[1:], scope, type_bindings),))
        if last == _EMPTY_BRACKETS:
            return library.list_of(self.type_of(tokens[:-1], scope, type_bindings))
        return None

    def _bracketed_type(self, group: Group, scope: Scope, type_bindings: TypeBindings) -> Value:
        """Read an object type, a tuple, an array, or a type in parentheses."""
        if group.bracket == "{":
            return Shape(group.items, scope) if group.items else None
        rules = scope.file.rules
        if rules.parameter_style == "name type":  # the results of a function may have names
            parts = [parameter.type for parameter in parameters((group,), rules)]
        else:
            without_length, _ = cut(group.items, ";")  # `[T; 4]`
            parts = split(without_length, ",")
        values = [self.type_of(part, scope, type_bindings) for part in parts]
        if len(values) == 1 and group.bracket == "(":
            return values[0]
        return library.tuple_of(*values)

    def _named_type(self, tokens: Tokens, scope: Scope, type_bindings: TypeBindings) -> Value:
        """Read a type such as `Name` or `module.Name<Argument>`."""
        names = _dotted_names(tokens)
        if not names:
            return None
        first, *members = names
        if not members:
            rules = scope.file.rules
            for name, value in type_bindings:
                if name == first and value:
                    return value
            if first in library.NULLS:
                return NULL
            if first in rules.self_types or first in rules.self_words:
                return self._self_type(scope, type_bindings)
        found = self.lookup(first, scope, scope.end, "type")
        for name in members:
            found = self.member(found, name, "type")
        last = tokens[-1]
        written_arguments = split(last.items, ",") if is_group(last, "<[") else []
        return self._with_arguments(found, written_arguments, scope, type_bindings)

    def _self_type(self, scope: Scope, type_bindings: TypeBindings) -> Value:
        """Return a value of the type `Self`: the receiver if that is known, else the enclosing type."""
        return dict(type_bindings).get("Self") or self.self_value(scope)

    def _with_arguments(self, type_: Value, written: list[Tokens], scope: Scope, type_bindings: TypeBindings) -> Value:
        """Return a value of the type that a name means, given the type arguments written after the name."""
        if isinstance(type_, Foreign) and type_.arguments:
            return type_
        parts = [part for part in written if not all(map(_is_lifetime_or_annotation, part))]
        arguments = tuple(_limit_nesting(self.type_of(part, scope, type_bindings)) for part in parts)
        if isinstance(type_, Foreign):
            return self._library_type(type_, arguments, written, scope, type_bindings)
        if isinstance(type_, Named) and len(type_.scopes) > 1 and scope.file.rules.open_modules:
            return self._one_of_types(type_, arguments, scope)
        return self.instance(type_, arguments)

    def _one_of_types(self, types: Named, arguments: tuple[Value, ...], scope: Scope) -> Value:
        """Return a value of any of several types that have the same name in one namespace."""
        candidates = scope.file.rules.visible(self.project, scope.file.path, list(types.scopes)) or types.scopes
        candidates = [type_ for type_ in candidates if len(type_.generics) == len(arguments)] or candidates
        # The first block stands for a type that has several, and the first type for the others in its file.
        distinct = {type_.file if type_.identity is type_ else type_.identity: type_ for type_ in reversed(candidates)}
        return either(self.instance(Named((type_,)), arguments) for type_ in distinct.values())

    def _library_type(
        self,
        type_: Foreign,
        arguments: tuple[Value, ...],
        written: list[Tokens],
        scope: Scope,
        type_bindings: TypeBindings,
    ) -> Value:
        """Return a value of a library's type. Some, such as `Union[A, B]`, only describe their arguments."""
        name = library.short_name(type_)
        if name == "Union":
            return either(arguments)
        if name in scope.file.rules.transparent:
            return either(arguments[:1])
        if name in ("type", "Type") and arguments:
            return Named((arguments[0].type,)) if isinstance(arguments[0], Instance) else None
        if name == "Callable" and len(written) == 2:
            _, returns = written
            return Signature((), returns, scope, type_bindings)
        if name == "Self":
            return self._self_type(scope, type_bindings)
        is_type_parameter = len(type_.name) == 1
        if is_type_parameter or name in library.UNKNOWN_TYPES:
            return None
        return Foreign(type_.name, arguments)

    def instance(self, value: Value, arguments: tuple[Value, ...] = ()) -> Value:
        """Return a value of the type that a name means, following any aliases."""
        if isinstance(value, Module) and value.file.rules.default_export:
            value = self.exported(value, value.file.rules.default_export, "type")
        if not isinstance(value, Named):
            return None if isinstance(value, Module | Unbound) else value
        scope = value.scopes[0]
        is_alias = scope.kind == "type" and scope.type and "underlying" not in scope.marks
        if is_alias:
            return self.declared_type(scope, tuple(zip(scope.generics, arguments, strict=False)))
        if scope.kind in VALUE_KINDS:  # an alias that is written as an assignment
            return self.type_of(scope.file.tokens(scope.value), scope)
        return Instance(scope, arguments) if scope.kind in TYPES or scope.kind == "function" else None

    def owner(self, scope: Scope) -> Value:
        holder = scope if scope.owner else scope.parent
        if holder is None:
            return None
        if holder.owner and holder.parent and (holder is scope or holder.kind not in TYPES):
            return self._written_owner(holder, holder.parent)
        return Instance(holder) if holder.kind in TYPES else None

    def _written_owner(self, holder: Scope, around: Scope) -> Value:
        """Return a value of the type that a method or block names as its owner, from outside that type's body."""
        rules = holder.file.rules
        if holder.owner in rules.self_words and around.kind == "function":  # `this.name = () => {}`
            return Instance(around)
        tokens = holder.file.tokens(holder.owner.removesuffix(".prototype"))
        if rules.hoists:
            value = self.evaluate(tokens, around, holder.start)
            if isinstance(value, Named) and value.scopes[0].kind in VALUE_KINDS:  # `app.use = function () {}`
                return Instance(value.scopes[0])
        sees_own_generics = holder.kind == "impl" and "Self" not in tokens and not rules.implicit_self
        return self.type_of(tokens, holder if sees_own_generics else around)

    def underlying(self, value: Value) -> Value:
        """Return what a type such as Go's `type Chain []Handler` is made of. Any other value is returned as it is."""
        if isinstance(value, Instance) and "underlying" in value.type.marks:
            return self.declared_type(value.type, type_bindings_of(value))
        return value


def type_bindings_of(value: Instance) -> TypeBindings:
    """Pair the type parameters of a value's type with its type arguments."""
    if not value.arguments:
        return ()
    names = list(value.type.generics)
    if not names:  # they may be declared through a base, as in `class Box(Generic[T])`
        for base in value.type.having("extends"):
            tokens = value.type.file.tokens(base.pattern)
            if tokens and is_group(last := tokens[-1], "["):
                names += [token for token in last.items if is_name(token)]
    return tuple(zip(dict.fromkeys(names), value.arguments, strict=False))


def shape_member_type(shape: Shape, name: str) -> Tokens:
    """Return the type that is written for a member of an object type, or no tokens if it has no such member."""
    _, rest = cut(shape.members, name)
    while rest[:1] == (",",):  # `a, b T`
        rest = rest[2:]
    if rest[:1] == ("?",):
        rest = rest[1:]
    rest, _ = cut(rest, ";", ",")
    # A member may also end at a line end, which tokens do not show. There a name follows a complete type.
    for position in range(1, len(rest)):
        before = rest[position - 1]
        ends_type = is_group(before, "<{") or (is_name(before) and before not in _TYPE_PREFIXES)
        if ends_type and is_name(rest[position]):
            return rest[:position]
    return rest


def _function_type(tokens: Tokens, scope: Scope, type_bindings: TypeBindings) -> Signature | None:
    """Read `func(A) B`, `<T>(a: T) => B` or `(a: A) => B`. Return None if the tokens spell something else."""
    if tokens[0] in _FUNCTION_TYPE_WORDS or is_group(tokens[0], "<"):
        tokens = tokens[1:]
    elif len(tokens) < 2 or tokens[1] not in ("=>", "->"):
        return None
    if not tokens or not is_group(tokens[0], "("):
        return None
    parameter_list, returns = tokens[:1], tokens[1:]
    if returns[:1] == ("=>",):
        returns = returns[1:]
    return Signature(parameters(parameter_list, scope.file.rules), returns, scope, type_bindings)


def _dotted_names(tokens: Tokens) -> list[str]:
    """Return the names in a type such as `a.b.Name<T>`, or none if the tokens have another form."""
    parts = [token for token in tokens if token not in SEPARATORS and not is_group(token, "<[")]
    names = [token for token in parts if is_name(token)]
    separators = [token for token in tokens[1:] if token in SEPARATORS]
    return names if len(names) == len(parts) == len(separators) + 1 else []


def _without_modifiers(tokens: Tokens) -> Tokens:
    """Strip the signs of pointers, references and the like from both ends of a type, leaving at least one token."""
    start, end = 0, len(tokens)
    while end - start > 1 and (tokens[start] in _TYPE_PREFIXES or _is_lifetime_or_annotation(tokens[start])):
        start += 1
    while end - start > 1 and tokens[end - 1] in _TYPE_SUFFIXES:
        end -= 1
    return tokens[start:end]


def _is_lifetime_or_annotation(token: Token) -> bool:
    return isinstance(token, str) and token.startswith(("'", "@")) and not is_string(token)


def _limit_nesting(value: Value, depth: int = _MAX_NESTING) -> Value:
    """Drop the type arguments below a depth, so that a type that grows with each use stays finite."""
    if isinstance(value, Instance | Foreign) and value.arguments:
        kept = value.arguments if depth > 0 else ()
        return value._replace(arguments=tuple(_limit_nesting(inner, depth - 1) for inner in kept))
    if isinstance(value, Signature) and value.type_bindings:
        pairs = value.type_bindings if depth > 0 else ()
        return value._replace(type_bindings=tuple((name, _limit_nesting(inner, depth - 1)) for name, inner in pairs))
    if isinstance(value, Either):
        return either(_limit_nesting(option, depth) for option in value.options)
    return value
