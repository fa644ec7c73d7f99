"""Tell what the terms in link rows mean: the definition that a handler names, and the string that a constant holds.

Invariant: nothing is parsed, and every walk is bounded.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from ..facts import CALLABLE_KINDS, TYPE_KINDS, VALUE_KINDS, Snapshot, Symbol, file_symbol
from ..frameworks.handlers import is_inline_handler
from ..frameworks.rows import LinkRows, file_stem, offer_key, unpack
from ..frameworks.terms import NOTHING, Term, completed_path
from ..languages.shared.rows import CALL_SIGN, PackedRows, ScopeRow
from ..languages.shared.scopes import Scope
from ..text.roles import role_of
from .binding.meanings import Foreign, Instance, Module, Named, Value
from .binding.search import Binder

if TYPE_CHECKING:
    from ..frameworks.source import Source

UNKNOWN = "{*"  # opens the placeholder for a part of a string that cannot be read
_MOST_STEPS = 48
_MOST_FILES_TO_GUESS_FROM = 8
_OWN_OBJECT = ("$this", "this", "self")
_CLASS_SUFFIX = re.compile(r"::class(\.java)?$|\.class$")


class Written(NamedTuple):
    """This is a term with the file in which it stands."""

    path: str
    term: Term


class Found(NamedTuple):
    """This is a definition that a term leads to."""

    symbol: Symbol
    certain: bool = True
    line: int = 0  # where a key is declared inside it, if the key has no definition of its own


class Names:
    """This reads link rows, and resolves their terms by name alone. `BoundNames` asks the binder instead."""

    binds = False

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._rows: dict[str, LinkRows] = {}
        self._sources: dict[str, Source] = {}

    def __del__(self) -> None:
        for source in self._sources.values():
            source.release()

    def rows(self, path: str) -> LinkRows:
        """Return a file's link rows."""
        if path not in self._rows:
            self._rows[path] = unpack(self.snapshot.facts(path).links)
        return self._rows[path]

    def source(self, path: str) -> Source:
        """Return the reader of a file's terms."""
        if path not in self._sources:
            from ..frameworks.source import Source  # imported late, because most questions read no term

            self._sources[path] = Source(path, self.snapshot.text(path), self.snapshot.facts(path))
        return self._sources[path]

    def symbol_on(self, path: str, line: int) -> Symbol:
        """Return the innermost definition around a line, or the file."""
        around = [symbol for symbol in self.snapshot.facts(path).symbols if symbol.start <= line <= symbol.end]
        return around[-1] if around else file_symbol(path)

    def owner(self, symbol: Symbol) -> Symbol | None:
        """Return the definition in whose text another stands."""
        return self.snapshot.facts(symbol.path).symbols[symbol.parent] if symbol.parent >= 0 else None

    def own_member(self, owner: Symbol, name: str) -> Symbol | None:
        """Return a member that stands in the text of a definition, or anywhere in a file."""
        symbols = self.snapshot.facts(owner.path).symbols
        named = (symbol for symbol in symbols if symbol.name == name)
        return next((symbol for symbol in named if owner.number in (-1, symbol.parent)), None)

    # Definitions

    def definition(self, path: str, term: Term) -> Found | None:
        """Return the definition that a name refers to, that a call runs, or that a place or function is."""
        if term.kind in ("place", "function"):
            return self._placed(path, term)
        if term.kind == "module":
            return self._template(path, term.text)
        if term.kind == "member" and term.parts and term.parts[0].kind == "module":
            return self._action(path, term.parts[0].text, term.text)
        owner = self.definition(path, term.parts[0]) if term.kind == "member" and term.parts else None
        if owner and owner.symbol.kind in TYPE_KINDS:
            member = self.member(owner.symbol, term.text)
            return Found(member, owner.certain) if member else None
        return self._named(path, term) if term.kind in ("name", "call", "member") else None

    def member(self, owner: Symbol, name: str) -> Symbol | None:
        """Return a member of a type."""
        return self.own_member(owner, name)

    def _placed(self, path: str, term: Term) -> Found | None:
        facts = self.snapshot.facts(path)
        if term.start < 0:
            return Found(file_symbol(path))
        offsets = PackedRows(ScopeRow, facts.binding).select("start", "named")
        for symbol, (start, named) in zip(facts.symbols, offsets, strict=False):
            if term.kind == "place":
                is_meant = named == term.start
            else:
                is_meant = term.start == (start + 1 if is_inline_handler(symbol) else start)
            if is_meant:
                return Found(symbol)
        return None

    def _template(self, path: str, ending: str) -> Found | None:
        """Return the template whose path ends so."""
        stem = file_stem(ending)
        paths = [other for other in self.snapshot.defining(offer_key("template", stem)) if other.endswith(ending)]
        return Found(file_symbol(nearest(path, paths)[0])) if paths else None

    def _action(self, path: str, ending: str, name: str) -> Found | None:
        """Return an action of the Rails controller whose path ends so. It may be inherited, or be only a view."""
        class_name = file_stem(ending).title().replace("_", "")
        candidates = {*self.snapshot.defining(name), *self.snapshot.defining(class_name)}
        paths = sorted(other for other in candidates if f"/{other}".endswith(f"/{ending}"))
        if not paths:
            return None
        file = file_symbol(nearest(path, paths)[0])
        controller = self.own_member(file, class_name)
        action = self.own_member(file, name) or (self.member(controller, name) if controller else None)
        if action and action.name == name:
            return Found(action)
        folder = ending.removeprefix("controllers/").removesuffix("_controller.rb")
        return self._template(path, f"views/{folder}/{name}.html.erb")

    def _named(self, path: str, term: Term) -> Found | None:
        """Guess by the last name: it means a definition of this file, or the only one in the product."""
        name = term.last_name
        paths = self.snapshot.defining(name)
        if len(paths) > _MOST_FILES_TO_GUESS_FROM and path not in paths:
            return None
        for group in ([path], [other for other in paths if role_of(other) == "source"]):
            symbols = [
                symbol for other in group for symbol in self.snapshot.facts(other).symbols if symbol.name == name
            ]
            symbols = [symbol for symbol in symbols if not symbol.abstract and symbol.kind not in ("impl", "key")]
            if len(symbols) == 1:
                return Found(symbols[0], certain=False)
        return None

    def is_foreign(self, path: str, term: Term) -> bool:
        """Tell whether a name is known to mean something that the project does not declare."""
        return False

    def handlers(self, path: str, term: Term) -> list[Found]:
        """Return the definitions that an argument passes, also as `guarded(show)`, `make(db)` or `View.as_view()`."""
        if term.kind == "call":
            found = self.wrapped(path, term) or self._maker(path, term)
        else:
            found = self.definition(path, term)
        return self._implemented(found) if found else []

    def wrapped(self, path: str, term: Term) -> Found | None:
        """Return the function inside wrappers, as in `logged(guarded(show, "admin"))` or `show.bind(this)`."""
        if term.kind != "call":
            found = self.definition(path, term)
            return found if found and found.symbol.kind in CALLABLE_KINDS else None
        inner = [term.receiver] if term.text == "bind" else term.positional[::-1]
        functions = [found for part in inner if (found := self.wrapped(path, part))]
        return max(functions, key=lambda found: found.certain, default=None)

    def _maker(self, path: str, call: Term) -> Found | None:
        """Return the function or class that makes a handler, as in `make(db)` and `cached(View.as_view())`."""
        if call.text == "bind":
            return None
        last = call.at(-1)
        if last.kind == "call" and last.text == "as_view":
            return self._maker(path, last)
        for part in (call.receiver,) if call.text == "as_view" else (call, call.receiver):
            is_named = part is call or (part.kind != "call" and part.last_name not in _OWN_OBJECT)
            found = self.definition(path, part) if is_named else None
            if found and found.symbol.kind in (*CALLABLE_KINDS, "class"):
                may_wrap = any(self._may_be_function(path, argument) for argument in call.positional)
                return found._replace(certain=found.certain and not may_wrap)
        return self._maker(path, last) if last.kind == "call" else None

    def _may_be_function(self, path: str, argument: Term) -> bool:
        """Tell whether an argument such as `users.show` cannot be bound, but is named like a function."""
        name = argument.last_name
        if argument.kind != "name" or name == argument.text or self.definition(path, argument):
            return False
        paths = self.snapshot.defining(name)[:_MOST_FILES_TO_GUESS_FROM]
        symbols = (symbol for other in paths for symbol in self.snapshot.facts(other).symbols)
        return any(symbol.name == name and symbol.kind in CALLABLE_KINDS for symbol in symbols)

    def _implemented(self, found: Found) -> list[Found]:
        """Return the definitions that run when a method without a body is called."""
        return [found]

    # Strings

    def value(self, path: str, term: Term) -> Written | None:
        """Return the expression that a name or a call stands for, one step back."""
        return None

    def string(self, path: str, term: Term) -> str:
        """Return the text of a literal, template, sum or constant. A part that cannot be read is written `{*name}`."""
        return "".join(self._pieces(Written(path, term), list(range(_MOST_STEPS))))

    def _pieces(self, written: Written, steps_left: list[int]) -> Iterator[str]:
        path, term = written
        if term.kind == "text":
            yield term.text
            return
        if completed := completed_path(term):
            yield UNKNOWN + term.text + "}"
            yield from self._pieces(Written(path, completed), steps_left)
            return
        if term.kind == "join":
            for part in term.parts:
                yield from self._pieces(Written(path, part), steps_left)
            return
        value = None
        if steps_left:
            steps_left.pop()
            # Of `configured ?? "/api"`, only the default can be read.
            is_choice = term.kind == "choice" and term.parts and term.parts[0].kind not in ("text", "join")
            value = Written(path, term.parts[-1]) if is_choice else self.value(path, term)
        spelt = "".join(self._pieces(value, steps_left)) if value else UNKNOWN
        is_unread = spelt.startswith(UNKNOWN) and "/" not in spelt
        yield UNKNOWN + re.sub(r"[^\w.]+", "", term.text[-40:]) + "}" if is_unread else spelt


class BoundNames(Names):
    """This resolves terms as the binder does for any other name."""

    binds = True

    def __init__(self, binder: Binder) -> None:
        super().__init__(binder.snapshot)
        self.binder = binder

    def meaning(self, path: str, term: Term) -> Value:
        """Return the binder's value of a name, a member or a module, or of the name that a call runs."""
        file = self.binder.file(path)
        if file is None:
            return None
        if term.kind == "module":
            return self.binder.module(file, term.text)
        if term.kind == "member" and term.parts:
            owner = term.parts[0]
            is_result = owner.kind == "call"
            value = self.binder.evaluate_text(f"{CALL_SIGN}{owner.start}", file, owner.start) if is_result else None
            return self.binder.member(value or self.meaning(path, owner), term.text, "value")
        if term.kind == "call":
            site = file.calls.get(term.start)
            return self.binder.callee(file, site) if site else None
        if term.kind != "name":
            return None
        name = _CLASS_SUFFIX.sub("", term.text)
        value = self.binder.evaluate_text(name, file, term.start)
        if isinstance(value, Named | Module | Instance):
            return value
        others = (self.binder.evaluate_text(name, file, term.start, want) for want in ("type", "call"))
        return next((other for other in others if isinstance(other, Named)), value)

    def scope(self, symbol: Symbol) -> Scope | None:
        """Return the scope of a definition."""
        file = self.binder.file(symbol.path)
        return file.definitions[symbol.number] if file and symbol.number >= 0 else None

    def _named(self, path: str, term: Term) -> Found | None:
        value = self.meaning(path, term)
        if isinstance(value, Module) and value.file.rules.default_export:
            value = self.binder.exported(value, value.file.rules.default_export, "value")
        if isinstance(value, Named) and value.scopes[-1].symbol:
            return Found(value.scopes[-1].symbol)
        if isinstance(value, Instance) and term.text in _OWN_OBJECT and value.type.symbol:
            return Found(value.type.symbol)
        is_qualified = term.kind == "member" or (term.kind == "name" and term.text != term.last_name)
        if term.text == f"this.{term.last_name}" and not isinstance(
            value, Foreign | Instance
        ):  # Vue merges `methods` into `this`
            method = self.own_member(file_symbol(path), term.last_name)
            if method and method.kind == "method":
                return Found(method)
        if term.last_name.endswith("Controller"):  # a string names it without its namespace
            guess = super()._named(path, term)
            return guess._replace(certain=True) if guess else None
        is_extension = term.kind == "call" and term.receiver == NOTHING  # its receiver may be implied by a block
        may_be_guessed = (is_qualified or is_extension) and not isinstance(value, Foreign | Instance)
        return super()._named(path, term) if may_be_guessed else None

    def member(self, owner: Symbol, name: str) -> Symbol | None:
        scope = self.scope(owner)
        value = self.binder.member(Instance(scope), name, "call") if scope and owner.kind in TYPE_KINDS else None
        return value.scopes[-1].symbol if isinstance(value, Named) else self.own_member(owner, name)

    def is_foreign(self, path: str, term: Term) -> bool:
        return isinstance(self.meaning(path, term), Foreign)

    def _implemented(self, found: Found) -> list[Found]:
        scope = self.scope(found.symbol) if found.symbol.abstract else None
        overriders = {edge.origin for edge in self.binder.implementations(scope)} if scope else set[Symbol]()
        bodies = sorted(symbol for symbol in overriders if not symbol.abstract and role_of(symbol.path) != "test")
        return [Found(symbol, found.certain and len(bodies) == 1) for symbol in bodies] or [found]

    def value(self, path: str, term: Term) -> Written | None:
        if term.kind not in ("name", "call") or not self.snapshot.facts(path).binding:
            return None
        if term.kind == "name" and (local := self.source(path).value_of(term)):
            return Written(path, local)
        found = self.definition(path, term)
        scope = self.scope(found.symbol) if found and found.certain else None
        if scope is None:
            return self._table_entry(path, term)
        source = self.source(scope.file.path)
        if term.kind == "call":
            value = source.returned(scope)
        else:
            value = source.value_at(scope.named) if scope.kind in VALUE_KINDS else None
        return Written(source.path, value) if value else None

    def field_value(self, path: str, name: Term) -> Written | None:
        """Return what a class assigns to the field in a name such as `this.api.router`."""
        owner, dot, field = name.text.rpartition(".")
        instance = self.meaning(path, name._replace(text=owner)) if dot else None
        if not isinstance(instance, Instance):
            return None
        source = self.source(instance.type.file.path)
        value = source.value_of(Term("name", f"this.{field}", instance.type.end - 1))
        return Written(source.path, value) if value else None

    def _table_entry(self, path: str, term: Term) -> Written | None:
        """Return the value of `routes.user`, where `routes` is an object of another file."""
        first, *labels = term.text.split(".")
        table = self.value(path, term._replace(text=first)) if labels and term.kind == "name" else None
        entry = table.term if table else NOTHING
        for label in labels:
            entry = entry.option(label) or NOTHING
        return Written(table.path, entry) if table and entry != NOTHING else None


def nearest(path: str, others: list[str]) -> list[str]:
    """Return those of some paths that share the most leading folders with one path."""

    def shared(other: str) -> int:
        pairs = zip(path.split("/")[:-1], other.split("/")[:-1], strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    most = max(map(shared, others), default=0)
    return [other for other in others if shared(other) == most]
