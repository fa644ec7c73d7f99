"""Join uses with the offers of the same key: messages, signals, jobs, remote calls, templates, helpers and settings.

Invariant: the links into a definition are found by resolving each possible use forwards, so both directions
agree. A key with too many uses or offers is counted, not joined.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...facts import CALLABLE_KINDS, TYPE_KINDS, VALUE_KINDS, Symbol, file_symbol
from ...frameworks.jobs import RUN_METHODS, may_be_job
from ...frameworks.rows import (
    ANY_CONSTANT,
    NAMED_TEMPLATE,
    Offer,
    Use,
    file_stem,
    offer_key,
    spelling,
    target_key,
    target_names,
    use_key,
)
from ...frameworks.terms import NOTHING, Term, member, text
from ..binding.edges import Edge, Link
from ..names import UNKNOWN, Found, Names
from ..routes import spellings_of
from . import choices
from .choices import Candidate

MOST_USING_FILES = 200
MOST_OFFERS = 100
_MOST_FILES_WITH_CONSTANTS = 40
# What stands before a value that is given to a name, up to the first character of that value.
_GIVEN_TO = re.compile(r"""(\w+)(?::\s*[\w&]+)?\s*[:=]\s*(?:["']|(?:new )?\w*Queue(?:<.*>)?\(\s*(?:["']|\w+\.)?)$""")
_SPACES_WITH_CONSTANTS = ("message", "tag")
_SPACES_OF_NAMES = ("member", "attribute", "member of global")  # their uses name a definition, and nothing is offered


class Crowded(NamedTuple):
    """This is a key that is not joined, with the number of files that use it and of its offers."""

    key: str
    using_files: int
    offers: int


class Keyed:
    """This joins the uses and offers of one snapshot."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._snapshot = names.snapshot
        self._edges: dict[tuple[str, Use], list[Edge]] = {}
        self._offers: dict[tuple[str, str], list[Candidate]] = {}
        self._constants: dict[str, set[str]] = {}

    def out_of(self, path: str, lines: range) -> Iterator[Edge]:
        """Yield the links of the uses on some lines of a file."""
        for use in self._names.rows(path).uses:
            if use.line in lines:
                yield from self._edges_of(path, use)

    def into(self, symbol: Symbol) -> Iterator[Edge]:
        """Yield the links from the uses that lead to a definition. The caller drops any that lead elsewhere."""
        keys = {key for offer in self._offers_of(symbol) for key in self._keys_of(offer)}
        keys |= {(space, symbol.name.strip("_$")) for space in ("message", *_SPACES_OF_NAMES)}
        if symbol.name in RUN_METHODS and (owner := self._names.owner(symbol)):
            keys.add(("message", owner.name.strip("_$")))
        return self._using(keys)

    def asking_for(self, path: str, offers: Iterable[Offer]) -> Iterator[Edge]:
        """Yield the links from the uses of the keys that a file offers. Some may lead to other files."""
        return self._using({key for offer in offers for key in self._keys_of(Candidate(path, offer))})

    def crowded(self, symbol: Symbol) -> list[Crowded]:
        """Return the keys of a definition that have too many uses or offers to be joined."""
        keys = {(offer.space, spelling(offer.key)) for _, offer, _ in self._offers_of(symbol)}
        return [crowded for space, word in sorted(keys) if (crowded := self._crowded(space, word))]

    def strings_leading_to(self, symbol: Symbol) -> set[str]:
        """Return the names of the messages that a definition listens to."""
        return {
            offer.key.text for _, offer, _ in self._offers_of(symbol) if offer.space == "message" and offer.key.literal
        }

    def listening_to(self, path: str, message: str) -> list[Found]:
        """Return the definitions that listen to a message."""
        return list(self._targets(path, Use("message", text(message), 0, "rpc")))

    # From a definition to the candidates among the uses

    def _offers_of(self, symbol: Symbol) -> list[Candidate]:
        owner = self._names.owner(symbol)
        names = spellings_of(symbol)
        if owner and symbol.name in RUN_METHODS:
            names.add(owner.name)
        paths = {symbol.path, *(path for name in names for path in self._snapshot.defining(target_key(name)))}
        return [
            Candidate(path, offer)
            for path in sorted(paths)
            for offer in self._names.rows(path).offers
            if self._may_lead_to(path, offer, symbol, names)
        ]

    def _may_lead_to(self, path: str, offer: Offer, symbol: Symbol, names: set[str]) -> bool:
        if offer.target.kind in ("name", "call", "member") or offer.target.text:
            return not names.isdisjoint(target_names(offer.target))
        return path == symbol.path and (symbol.kind == "file" or symbol.start <= offer.line <= symbol.end)

    def _keys_of(self, candidate: Candidate) -> Iterator[tuple[str, str]]:
        """Yield the space and the word of each way in which a use can spell an offer's key."""
        path, offer, _ = candidate
        yield from ((offer.space, word) for word in self._spellings(path, offer.space, offer.key))
        if offer.space == NAMED_TEMPLATE:
            yield offer.space, ANY_CONSTANT
        if offer.space == "graphql":
            for other in self._snapshot.defining(target_key(offer.key.text)):
                operations = [found for found in self._names.rows(other).offers if found.target == offer.key]
                yield from ((operation.space, operation.key.text) for operation in operations)

    def _using(self, keys: set[tuple[str, str]]) -> Iterator[Edge]:
        for space, word in sorted(keys):
            paths = self._snapshot.defining(use_key(space, word))
            for path in paths if len(paths) <= MOST_USING_FILES else ():
                for use in self._names.rows(path).uses if self._snapshot.check_deadline() else ():
                    if use.space == space and word in (spelling(use.key), ANY_CONSTANT):
                        yield from self._edges_of(path, use)

    # Keys

    def _string(self, path: str, key: Term) -> str:
        """Return the string that a key is or that its constant holds, or ""."""
        made = self._names.value(path, key) if key.kind == "name" else None
        if made and made.term.kind == "call" and made.term.text.endswith("Queue"):
            path, key = made.path, made.term.at(0)
        spelt = self._names.string(path, key)
        return "" if UNKNOWN in spelt else spelt

    def _spellings(self, path: str, space: str, key: Term) -> set[str]:
        """Return a key's own word, its string, and the names of the constants that hold this string."""
        if space == NAMED_TEMPLATE:
            return {self._string(path, key)}
        words = {spelling(key)}
        if space in _SPACES_WITH_CONSTANTS and self._names.binds and (string := self._string(path, key)):
            constants = self._constants_holding(string)
            words |= {string, *constants, *(queue for name in constants for queue in self._constants_holding(name))}
        return words

    def _constants_holding(self, spelt: str) -> set[str]:
        """Return the names that are given a string or a constant, alone or as the name of a queue."""
        if spelt not in self._constants:
            mentions = [set(self._snapshot.mentioning(word)) for word in re.findall(r"\w+", spelt)]
            paths = set[str].intersection(*mentions) if mentions else set[str]()
            value = re.compile(rf"""["'.(]{re.escape(spelt)}["',)]""")
            names = self._constants[spelt] = set()
            for path in paths if len(paths) <= _MOST_FILES_WITH_CONSTANTS else ():
                content = self._snapshot.text(path) if self._snapshot.language(path) else ""
                for found in value.finditer(content):
                    if given := _GIVEN_TO.search(content, max(0, found.start() - 100), found.start() + 1):
                        names.add(given[1].strip("_"))
        return self._constants[spelt]

    def offers_for(self, space: str, word: str) -> list[Candidate]:
        """Return the offers of all files whose key is spelt so."""
        if (space, word) not in self._offers:
            self._offers[space, word] = [
                Candidate(path, offer)
                for path in self._snapshot.defining(offer_key(space, word))
                for offer in self._names.rows(path).offers
                if offer.space == space and spelling(offer.key) == word
            ]
        return self._offers[space, word]

    def _crowded(self, space: str, word: str) -> Crowded | None:
        crowded = Crowded(word, len(self._snapshot.defining(use_key(space, word))), len(self.offers_for(space, word)))
        return crowded if crowded.using_files > MOST_USING_FILES or crowded.offers > MOST_OFFERS else None

    # From a use to its targets

    def _edges_of(self, path: str, use: Use) -> list[Edge]:
        if (path, use) not in self._edges:
            targets = list(self._targets(path, use))
            origin = self._names.symbol_on(path, use.line) if targets else file_symbol(path)
            link = Link(use.kind, _label(use))
            self._edges[path, use] = [
                Edge("calls", origin, use.line, symbol, certain, link=link._replace(line=line))
                for symbol, certain, line in targets
                if symbol != origin
            ]
        return self._edges[path, use]

    def _targets(self, path: str, use: Use) -> Iterator[Found]:
        if len(self._snapshot.defining(use_key(use.space, spelling(use.key)))) > MOST_USING_FILES:
            return
        if use.space == "member of global":
            yield from self._member_of_global(use)
            return
        if use.space in _SPACES_OF_NAMES:
            yield from choices.named_in_markup(self._names, path, use, self._renderers)
            return
        if use.space == "message" and use.key.kind in ("name", "member"):
            yield from self._job(path, use)
        words = sorted(self._spellings(path, use.space, use.key))
        candidates = [found for word in words for found in self.offers_for(use.space, word)]
        if not candidates or len(candidates) > MOST_OFFERS:
            return
        if use.space in _SPACES_WITH_CONSTANTS:
            candidates = [same for candidate in candidates if (same := self._with_same_key(path, use, candidate))]
        if use.space == "graphql":  # a resolver is often offered twice: where it is typed, and where it is listed
            candidates = list({tuple(self._offered(candidate)): candidate for candidate in candidates}.values())
        targets = [
            found._replace(certain=found.certain and candidate.certain)
            for candidate in choices.choose(self._names, path, use, candidates)
            for found in self._offered(candidate)
        ]
        # A test that calls a listener such as `publishSaved(event)` itself sends nothing.
        if not any(use.detail.endswith(f".{target.symbol.name}") for target in targets):
            yield from targets

    def _member_of_global(self, use: Use) -> Iterator[Found]:
        """Yield the function that a component of Vue calls as `this.$api.save()`."""
        givers = self.offers_for("global", use.detail)
        for path, offer, _ in givers:
            found = self._names.definition(path, member(offer.target, use.key.text))
            if found and found.certain:
                yield found._replace(certain=len(givers) == 1)

    def _with_same_key(self, path: str, use: Use, candidate: Candidate) -> Candidate | None:
        """Return an offer whose key has the same value or definition as a use's, with how sure that is."""
        key = candidate.offer.key
        own, other = self._string(path, use.key), self._string(candidate.path, key)
        if own and other:
            is_declared = candidate.offer.detail == "command" or use.key.kind == key.kind == "name"
            is_declared = is_declared or choices.share_a_channel(use, candidate.offer)
            return choices.with_string(own, path, candidate, is_declared) if own == other else None
        if use.key.kind != key.kind:
            return None
        sent, awaited = self._names.definition(path, use.key), self._names.definition(candidate.path, key)
        if sent and awaited:
            is_alias = "type" in (sent.symbol.kind, awaited.symbol.kind) and sent.symbol.name == awaited.symbol.name
            is_same = sent.symbol == awaited.symbol or is_alias
            if is_same:
                return candidate._replace(certain=sent.certain and awaited.certain)
            # Services that talk over a broker each have their own copy of an event's type.
            is_copy = sent.symbol.name == awaited.symbol.name and sent.symbol.name.endswith(("Event", "Message"))
            return candidate._replace(certain=False) if is_copy and sent.symbol.kind in TYPE_KINDS else None
        return (
            candidate._replace(certain=False) if candidate.offer.detail != "type" and use.key.text == key.text else None
        )

    def _job(self, path: str, use: Use) -> Iterator[Found]:
        """Yield the function that a use hands to a queue, or the method that runs the object that it hands over."""
        found = self._names.definition(path, use.key) if self._snapshot.defining(use.key.last_name) else None
        if found and found.symbol.kind in CALLABLE_KINDS and use.detail == "runs":
            yield found
        elif found and (runner := self._runner(found.symbol)) and may_be_job(found.symbol, runner):
            yield Found(runner, found.certain)

    def _runner(self, owner: Symbol) -> Symbol | None:
        if owner.kind not in TYPE_KINDS and owner.kind not in VALUE_KINDS:
            return None
        members = (symbol for symbol in self._snapshot.facts(owner.path).symbols if symbol.parent == owner.number)
        return next((symbol for symbol in members if symbol.name in RUN_METHODS and symbol.kind == "method"), None)

    def _offered(self, candidate: Candidate) -> Iterator[Found]:
        """Yield the definitions that an offer leads to."""
        path, offer, _ = candidate
        if offer.target == NOTHING:
            yield Found(self._names.symbol_on(path, offer.line), line=offer.line)
        elif offer.target.kind == "text":
            yield from self._targets(path, Use(offer.detail, offer.target, offer.line, "rpc"))
        else:
            for found in self._names.handlers(path, offer.target):
                runner = self._runner(found.symbol) if offer.space == "message" else None
                is_data = found.symbol.kind in VALUE_KINDS and offer.space in ("message", "signal", "context")
                if runner or not is_data or "handle" in found.symbol.name.lower():
                    yield found._replace(symbol=runner or found.symbol)

    def _renderers(self, template: str) -> list[str]:
        """Return the files of code that render a template."""
        edges = self._using({("template", file_stem(template))})
        return sorted({edge.origin.path for edge in edges if edge.target.path == template and edge.certain})


def _label(use: Use) -> str:
    """Return the key that a link shows. A constant such as `Saved::NAME` says nothing without its owner."""
    if use.space in ("template", "page"):
        return use.detail.strip("@/")
    return use.key.text if use.key.last_name in ("NAME", "TYPE", "KEY") else use.key.literal or use.key.last_name
