"""Reads declared types, and finds a type's bases and members.

Invariant: every walk over bases keeps a set of what it has seen, so inheritance cycles end.
"""

from abc import abstractmethod
from collections.abc import Iterator

from ...facts import CALLABLE_KINDS, VALUE_KINDS
from ...languages.shared.base import words
from ...languages.shared.scopes import BASES, TYPES, Local, Scope, ScopedFile, Variable, same_shape
from ...languages.shared.tokens import Group, Token, Tokens, cut, is_group, is_name, is_string, parameters, split
from . import library
from .meanings import NULL, Bound, Either, Foreign, Instance, Module, Named, Shape, Signature, Unbound, Value, either
from .memo import settled
from .names import Names, Want, suitable

SEPARATORS = (".", "::", "?.", "->", "\\")
_BEFORE_TYPE = words(": -> * & && ? | mut dyn impl readonly const final extends ... <- ~ struct")
_AFTER_TYPE = words("? ! * & ...")
_FUNCTION_TYPES = words("func fn Fn FnMut FnOnce new")


class Types(Names):
    @abstractmethod
    def evaluate(self, tokens: Tokens, scope: Scope, at: int, want: Want = "value") -> Value: ...

    @abstractmethod
    def held(self, value: Value) -> Value: ...

    def type_of(self, tokens: Tokens, scope: Scope, bound: Bound = ()) -> Value:
        """A value of the type that these tokens write."""
        return self._type(tokens, scope, bound) if tokens else None

    def declared(self, scope: Scope, bound: Bound = ()) -> Value:
        return self.type_of(scope.file.tokens(scope.type), scope, bound)

    @settled
    def _type(self, tokens: Tokens, scope: Scope, bound: Bound) -> Value:
        rules = scope.file.rules
        tokens = _bare(tokens)
        first, last = tokens[0], tokens[-1]
        opens = int(first in _FUNCTION_TYPES or is_group(first, "<"))
        if len(tokens) > opens and is_group(tokens[opens], "(") and (opens or tokens[1:2] in (("=>",), ("->",))):
            returns = tokens[opens + 1 :]
            return Signature(parameters(tokens[opens:][:1], rules), returns[returns[:1] == ("=>",) :], scope, bound)
        if "extends" in tokens or "is" in tokens or first == "keyof":
            return None
        if len(parts := split(tokens, "|", "&", "+")) > 1:
            return either(self.type_of(part, scope, bound) for part in parts)
        if first == "typeof":
            return self.held(self.evaluate(tokens[1:], scope, scope.end))
        if first == "map" and len(tokens) > 2 and is_group(tokens[1], "["):
            return Foreign("map", (self.type_of(tokens[1].items, scope, bound), self.type_of(tokens[2:], scope, bound)))
        if len(tokens) > 1 and (first == "chan" or is_group(first, "[")) and not is_group(last, "[") | (first == last):
            return Foreign("chan" if first == "chan" else "list", (self.type_of(tokens[1:], scope, bound),))
        if len(tokens) > 1 and last == Group("[", ()):
            return library.listing(self.type_of(tokens[:-1], scope, bound))
        if isinstance(first, Group):
            return self._bracketed(first, scope, bound) if len(tokens) == 1 else None
        if is_string(first):
            return self.type_of(scope.file.tokens(first[1:-1]), scope, bound) if rules.quoted_types else library.STRING
        return self._named_type(tokens, scope, bound)

    def _bracketed(self, group: Group, scope: Scope, bound: Bound) -> Value:
        if group.bracket == "{":
            return Shape(group.items, scope) if group.items else None
        rules = scope.file.rules
        if rules.parameter_style == "name type":
            parts = [parameter.type for parameter in parameters((group,), rules)]
        else:
            parts = split(cut(group.items, ";")[0], ",")
        values = tuple(self.type_of(part, scope, bound) for part in parts)
        return values[0] if len(values) == 1 and group.bracket == "(" else Foreign("tuple", values)

    def _named_type(self, tokens: Tokens, scope: Scope, bound: Bound) -> Value:
        rules, last = scope.file.rules, tokens[-1]
        written = split(last.items, ",") if is_group(last, "<[") else []
        path = [token for token in tokens if token not in SEPARATORS and not is_group(token, "<[")]
        names = [token for token in path if is_name(token)]
        if len(names) != len(path) or len(path) != sum(token in SEPARATORS for token in tokens[1:]) + 1:
            return None
        if len(names) == 1:
            for name, value in bound:
                if name == names[0] and value:
                    return value
            if names[0] in library.NULLS:
                return NULL
            if names[0] in rules.self_types or names[0] in rules.self_words:
                return dict(bound).get("Self") or self.own(scope)
        found = self.lookup(names[0], scope, scope.end, "type")
        for name in names[1:]:
            found = self.member(found, name, "type")
        if isinstance(found, Foreign) and found.arguments:
            return found
        arguments = tuple(self.type_of(part, scope, bound) for part in written if not all(map(_is_noise, part)))
        arguments = tuple(_shallow(argument) for argument in arguments)
        if isinstance(found, Foreign):
            return self._library_type(found, arguments, written, scope, bound)
        if isinstance(found, Named) and len(found.scopes) > 1 and rules.open_modules:  # rivals in one namespace
            rivals = rules.visible(self.project, scope.file.path, [*found.scopes]) or found.scopes
            rivals = [rival for rival in rivals if len(rival.generics) == len(arguments)] or rivals
            distinct = {rival.identity if rival.identity is not rival else rival.file: rival for rival in rivals[::-1]}
            return either(self.instance(Named((rival,)), arguments) for rival in distinct.values())
        return self.instance(found, arguments)

    def _library_type(
        self, found: Foreign, arguments: tuple[Value, ...], written: list[Tokens], scope: Scope, bound: Bound
    ) -> Value:
        name = library.base_name(found)
        if name in scope.file.rules.transparent or name == "Union":
            return either(arguments if name == "Union" else arguments[:1])
        if name in ("type", "Type") and arguments:
            return Named((arguments[0].type,)) if isinstance(arguments[0], Instance) else None
        if name == "Callable" and len(written) == 2:
            return Signature((), written[1], scope, bound)
        if name == "Self":
            return dict(bound).get("Self") or self.own(scope)
        return None if name in library.UNKNOWN_TYPES or len(found.name) == 1 else Foreign(found.name, arguments)

    def instance(self, value: Value, arguments: tuple[Value, ...] = ()) -> Value:
        """A value of the type that a name means, through any aliases."""
        if isinstance(value, Module) and value.file.rules.default_export:
            value = self.exported(value, value.file.rules.default_export, "type")
        if not isinstance(value, Named):
            return None if isinstance(value, Module | Unbound) else value
        scope = value.scopes[0]
        if scope.kind == "type" and scope.type and "underlying" not in scope.marks:
            return self.declared(scope, tuple(zip(scope.generics, arguments, strict=False)))
        if scope.kind in VALUE_KINDS:
            return self.type_of(scope.file.tokens(scope.value), scope)
        return Instance(scope, arguments) if scope.kind in TYPES or scope.kind == "function" else None

    def owner(self, scope: Scope) -> Value:
        """The type that a member belongs to."""
        holder = scope if scope.owner else scope.parent
        if holder and holder.owner and holder.parent and (holder is scope or holder.kind not in TYPES):
            tokens = holder.file.tokens(holder.owner.removesuffix(".prototype"))
            table = self.evaluate(tokens, holder.parent, holder.start) if holder.file.rules.hoists else None
            if isinstance(table, Named) and table.scopes[0].kind in VALUE_KINDS:  # `app.use = function () {}`
                return Instance(table.scopes[0])
            inside = holder.kind == "impl" and "Self" not in tokens and not holder.file.rules.implicit_self
            return self.type_of(tokens, holder if inside else holder.parent)
        return Instance(holder) if holder and holder.kind in TYPES else None

    def underlying(self, value: Value) -> Value:
        """What a type such as Go's `type Chain []Handler` is made of."""
        if isinstance(value, Instance) and "underlying" in value.type.marks:
            return self.declared(value.type, self.bound(value))
        return value

    def bound(self, value: Instance) -> Bound:
        if not value.arguments:
            return ()
        names = list(value.type.generics)
        for base in () if names else value.type.having("extends"):  # `class Box(Generic[T])`
            last = value.type.file.tokens(base.pattern)[-1:]
            names += [token for group in last if is_group(group, "[") for token in group.items if is_name(token)]
        return tuple(zip(dict.fromkeys(names), value.arguments, strict=False))

    @settled
    def parts(self, scope: Scope) -> list[Scope]:
        """The blocks elsewhere that add bases to a type."""
        blocks = [s for file in self.defining(scope.name + ":") for s in file.by_name.get(scope.name, ())]
        return [block for block in blocks if block.kind == "impl" and _type_scope(self.owner(block)) is scope]

    def twins(self, scope: Scope, *having: str) -> list[Scope]:
        """A type and the other blocks that make it up, as far as their files define these names."""
        if scope.identity is scope:
            return [scope]
        namesakes = [s for file in self.defining(scope.name, *having) for s in file.by_name.get(scope.name, ())]
        return [scope, *(other for other in namesakes if other is not scope and other.identity == scope.identity)]

    def base(self, holder: Scope, local: Local, bound: Bound = ()) -> Value:
        outside = holder.parent if holder.parent and holder.file.rules.implicit_self else holder
        hidden = tuple((name, None) for name in holder.generics)
        return self.type_of(holder.file.tokens(local.pattern), outside, bound or hidden)

    def bases(self, value: Instance) -> Iterator[tuple[str, Value]]:
        """The direct bases of a type, each with how it is tied to them."""
        scope = value.type
        if scope.kind in VALUE_KINDS:
            yield "embeds", self.held(Named((scope,)))
        if scope.kind == "object" and scope.parent:
            around = next(outer for outer in scope.parent.outwards() if outer.kind not in VALUE_KINDS)
            if scope.type or around.kind == "enum":
                yield "extends", self.type_of(scope.file.tokens(scope.type), around) if scope.type else Instance(around)
            elif scope.parent.type and scope.parent.value == f"¶{scope.start}":
                yield "implements", self.declared(scope.parent)
        for holder in [*self.twins(scope), *(self.parts(scope) or () if scope.name else ())]:
            for local in holder.having(*BASES):
                yield local.role, self.base(holder, local, self.bound(value))

    @settled
    def ancestors(self, value: Instance, embedded: bool) -> list[Value]:
        """All its bases in the order in which members are looked for: each before its own bases."""
        order: list[Value] = []
        seen = {value.type}
        stack: list[tuple[Value, bool]] = [(value, False)]
        while stack:
            current, done = stack.pop()
            if done or not isinstance(current, Instance):
                order.append(current)
            elif current is value or current.type not in seen:
                seen.add(current.type)
                stack.append((current, True))
                stack += [(base, False) for role, base in self.bases(current) if embedded or role != "embeds"]
        return order[-2::-1]

    def member(self, value: Value, name: str, want: Want) -> Value:
        if isinstance(value, Named) and value.scopes[0].kind in VALUE_KINDS and value.scopes[0].file.rules.hoists:
            added = self.own_members(value.scopes[0], name)
            if added:
                return Named(tuple(added), Instance(value.scopes[0]))
        value = self.held(value)
        if name == "__class__" and isinstance(value, Instance):
            return Named((value.type,))
        if name == "class":
            return Foreign("Class", (self.instance(value),))
        match value:
            case Module() | Named() if isinstance(value, Module) or value.scopes[0].kind == "module":
                return self.exported(value, name, want) or self._unexported(value, name, want)
            case Named():
                return self._static_member(value, name, want)
            case Instance():
                return self._member(value, name, want)
            case Either():
                found = [self.member(option, name, want) for option in value.options]
                return either([inner for inner in found if not isinstance(inner, Foreign)] or found)
            case Foreign() if value != NULL:
                return self._library_member(value, name)
            case Shape():
                return self.type_of(_member_type(value.members, name), value.scope) or Unbound(name, True)
            case Unbound(member=False, name=""):
                return Unbound(name, False)
            case _:
                return Unbound(name, True)

    def _unexported(self, module: Module | Named, name: str, want: Want) -> Value:
        if isinstance(module, Module) and module.file.rules.qualified_names and not self.is_defined(module.place):
            return Foreign(name)
        if isinstance(module, Module) and module.place == module.file.rules.namespace(""):
            return Foreign(name)  # the global namespace is the libraries' too
        default = module.file.rules.default_export if isinstance(module, Module) else ""
        if default and name == default:
            return module
        whole = self.exported(module, default, "value") if default else None
        found = self.member(whole, name, want) if whole and not isinstance(self.held(whole), Module) else None
        return found if isinstance(found, Named) else Unbound(name, False)

    def _static_member(self, value: Named, name: str, want: Want) -> Value:
        scope = value.scopes[0]
        own = self.instance(value) if scope.kind in TYPES else Instance(scope)
        if name in scope.file.rules.self_words or name == "prototype":
            return own
        found = self.member(own, name, want)
        if scope.kind not in TYPES and isinstance(found, Unbound):
            return Foreign(name)
        return found._replace(receiver=value) if isinstance(found, Named) else found

    def _library_member(self, value: Foreign, name: str) -> Value:
        short = library.base_name(value)
        if isinstance(value.receiver, Foreign) and value.receiver.arguments:  # a field of a container: `ref.current`
            held = library.element(value.receiver) if library.is_mapping(value.receiver) else None
            return self.member(held, name, "call")
        if name.isdigit() and short == "tuple" and int(name) < len(value.arguments):
            return value.arguments[int(name)]
        added = [s for s in self._added(short, name) if isinstance(self.owner(s), Foreign)] if short else []
        added = [scope for scope in added if scope.function is scope]  # an assignment patches it only for a while
        return (
            Named(tuple(added), value)
            if added
            else Foreign(f"{value.name[-80:]}.{name}", (), value._replace(receiver=None))
        )

    def _added(self, type_name: str, name: str, *keys: str) -> Iterator[Scope]:
        """Members of this name that are written outside a type of that name."""
        for file in self.defining(*keys, type_name + ".", name):
            for scope in file.by_name.get(name, ()):
                if scope.symbol and scope.symbol.qualified.endswith(f"{type_name}.{name}") and scope.kind != "impl":
                    yield scope

    def own_members(self, scope: Scope, name: str) -> list[Scope]:
        inner = [s for twin in self.twins(scope, name) for s in twin.definitions.get(name, ()) if twin.kind in TYPES]
        rules = scope.file.rules
        package = [rules.namespace(scope.file.package or "")] if rules.closed_packages else []
        added = self._added(scope.name, name, *package) if scope.name else ()
        found = inner + [s for s in added if s not in inner and _type_scope(self.owner(s)) in self.twins(scope)]
        # What a type defines itself comes before what it defines for a trait.
        return [
            s for s in found if not (s.parent and s.parent.kind == "impl" and s.parent.having("implements"))
        ] or found

    def lineage(self, value: Instance) -> Iterator[Value]:
        if not value.inherited:
            yield value
        yield from self.ancestors(value._replace(inherited=False), True) or ()

    @settled
    def _member(self, value: Instance, name: str, want: Want) -> Value:
        rules = value.type.file.rules
        found: list[Scope] = []
        bound: Bound = ()
        assigned: Value = None
        outside: list[Value] = []
        own_types = want == "type" and rules.implicit_self and not value.inherited
        if own_types and (inner := suitable(value.type.definitions.get(name, ()), want)):
            return Named(inner)
        for base in self.lineage(value):
            if not isinstance(base, Instance):
                outside.append(base)
                continue
            scopes = suitable(self.own_members(base.type, name), want)
            if scopes and not found:
                bound = self.bound(base)
            found += [scope for scope in scopes if not any(same_shape(nearer, scope) for nearer in found)]
            if found and not (rules.overloads and found[0].kind in CALLABLE_KINDS):
                break
            if name in base.type.attributes and want != "type":
                assigned = assigned or self.attribute(base, name) or Unbound(name, True)
                if any(local.type for local in base.type.attributes[name]):
                    break
            if base is not value and base.type.name == name and rules.structural:
                return base  # an embedded field is named after its type
        if found and not (assigned and not isinstance(assigned, Unbound) and not found[0].type):
            return Named(tuple(found), value, bound)
        return assigned or self._missing(value, name, want, outside)

    def _missing(self, value: Instance, name: str, want: Want, outside: list[Value]) -> Value:
        inner = self.underlying(value)
        if isinstance(inner, Instance) and inner is not value:
            return self._member(inner, name, want)
        if name.isdigit() and int(name) < len(value.type.parameters):
            field = value.type.parameters[int(name)]
            return self.type_of(field.pattern, value.type, self.bound(value))
        if value.type.kind == "object" or not all(isinstance(base, Foreign) for base in outside):
            return Unbound(name, True)
        if name in library.SAME or (outside and (value.inherited or value.type.file.rules.structural)):
            return Foreign(name, (), value)
        return Unbound(name, True, value.type)

    def attribute(self, value: Instance, name: str) -> Value:
        """A field that is only assigned to, as `self.name = …`. What the constructor says counts first."""
        file, everywhere = value.type.file, value.type.attributes.get(name, [])
        for local in everywhere:
            if local.type:
                return self.type_of(file.tokens(local.type), file.scope_at(local.start), self.bound(value))
        first = [local for local in everywhere if file.scope_at(local.start).origin.kind == "constructor"]
        return self._assigned(file, first) or self._assigned(file, everywhere)

    def _assigned(self, file: ScopedFile, assignments: list[Local]) -> Value:
        return either(self.variable(file, Variable(local, ())) for local in assignments[:8])


def _type_scope(value: Value) -> Scope | None:
    return value.type if isinstance(value, Instance) else None


def _bare(tokens: Tokens) -> Tokens:
    """Without the signs of pointers, references and the like."""
    start, end = 0, len(tokens)
    while end - start > 1 and (tokens[start] in _BEFORE_TYPE or _is_noise(tokens[start])):
        start += 1
    while end - start > 1 and tokens[end - 1] in _AFTER_TYPE:
        end -= 1
    return tokens[start:end]


def _is_noise(token: Token) -> bool:
    """Whether it is a lifetime or an annotation."""
    return isinstance(token, str) and token[0] in "'@" and not is_string(token)


def _shallow(value: Value, depth: int = 4) -> Value:
    """Cuts type arguments off below a depth, so that a type that grows with each use stays finite."""
    if isinstance(value, Instance | Foreign) and value.arguments:
        return value._replace(arguments=tuple(_shallow(inner, depth - 1) for inner in value.arguments) if depth else ())
    if isinstance(value, Signature) and value.bound:
        return value._replace(bound=tuple((name, _shallow(inner, depth - 1)) for name, inner in value.bound if depth))
    return either(_shallow(inner, depth) for inner in value.options) if isinstance(value, Either) else value


def _member_type(members: Tokens, name: str) -> Tokens:
    """A member may end at a line end, which tokens do not show: there a name follows a complete type."""
    rest = cut(members, name)[1]
    while rest[:1] == (",",):  # `a, b T`
        rest = rest[2:]
    rest = cut(rest[rest[:1] == ("?",) :], ";", ",")[0]
    for place in range(1, len(rest)):
        before = rest[place - 1]
        if is_name(rest[place]) and (is_group(before, "<{") or (is_name(before) and before not in _BEFORE_TYPE)):
            return rest[:place]
    return rest
