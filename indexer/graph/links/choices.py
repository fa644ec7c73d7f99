"""Choose among the offers that have a use's key, and say whether the choice is certain. Each space has its own rule.

Invariant: a choice is certain only if the key can mean nothing else.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...facts import VALUE_KINDS, Symbol, file_symbol
from ...frameworks.rows import Offer, Use
from ...frameworks.terms import Term
from ...languages.shared.base import words
from ...text.roles import role_of
from ..names import Found, Names, nearest

_MOST_POSSIBLE = 4
# Browsers, streams and sockets send these themselves.
_PLATFORM_EVENTS = words(
    "abort blur change click close connect connection data disconnect drop end error exit finish focus input keydown"
    " keyup keypress load message mousedown mousemove mouseup open paste pointerdown pointerup ready resize scroll"
    " submit timeout SIGINT SIGTERM DOMContentLoaded connect_error unhandledRejection uncaughtException"
)
_SOCKET = re.compile(r"(?i)socket|\bio\b|ipc|SubscribeMessage")
_BROKER = re.compile(r"(?i)kafka|rabbit|jms|sqs|nats|queue|worker|processor|process$")


class Candidate(NamedTuple):
    """This is an offer with its file, and whether it is certainly what a use means."""

    path: str
    offer: Offer
    certain: bool = True


def is_distinctive(name: str) -> bool:
    """Tell whether a name has several words, so that two unrelated things hardly share it."""
    return re.search(r"[A-Za-z\d][_.:/-]+[A-Za-z]|[a-z\d][A-Z]", name) is not None


def share_a_channel(use: Use, offer: Offer) -> bool:
    """Tell whether a message is sent and awaited on a socket, or on a broker. An application seldom has two kinds."""
    return any(channel.search(use.detail) and channel.search(offer.detail) for channel in (_SOCKET, _BROKER))


def with_string(key: str, path: str, candidate: Candidate, is_declared: bool) -> Candidate | None:
    """Judge an offer that has the same string as a use. A single word may be used by several unrelated senders."""
    if key in _PLATFORM_EVENTS:
        return candidate._replace(certain=False) if path == candidate.path else None
    return candidate._replace(certain=is_declared or is_distinctive(key))


def choose(names: Names, path: str, use: Use, candidates: list[Candidate]) -> list[Candidate]:
    """Return the offers that a use leads to."""
    match use.space:
        case "message":
            return _listeners(path, use, _across_the_wire(path, use, candidates))
        case "signal":
            return _same_signal(names, path, use, candidates)
        case "component" | "output":  # a listener of Vue or Svelte says which file it imports, if it does
            return [found for found in candidates if use.space == "output" or found.offer.detail in path]
        case "template":
            return _only(_templates(path, use, candidates) or _templates_elsewhere(path, use, candidates))
        case "named template" | "page":  # each set of templates has its own `header`
            return _only(_nearest(path, _pages(use, candidates) if use.space == "page" else candidates))
        case "operation":  # one operation is offered once for each of its fields
            is_one = len({candidate.path for candidate in candidates}) == 1
            return [candidate._replace(certain=is_one) for candidate in candidates]
        case "setting" | "environment":  # each declaration is one of the same key
            return _declarations(path, candidates)
        case "procedure":
            return _only(_procedures(use, candidates))
        case "service":
            return _only(_service_methods(names, use.key.text, candidates))
        case _:
            may_be_variable = use.detail == "bare" and not is_distinctive(use.key.text)
            return _only([found._replace(certain=found.certain and not may_be_variable) for found in candidates])


def _listeners(path: str, use: Use, candidates: list[Candidate]) -> list[Candidate]:
    """Return the listeners of a message. A test seldom sets up all the components that listen to one string."""
    kept = [found for found in candidates if found.certain or len(candidates) <= _MOST_POSSIBLE]
    if role_of(path) == "test" and use.key.literal and len({found.path for found in kept}) > 1:
        return [found._replace(certain=False) for found in kept]
    return kept


def _procedures(use: Use, candidates: list[Candidate]) -> list[Candidate]:
    """Return the procedures of the router that a use names. A dot before that name means that it may be no router."""
    router = use.detail.lower().lstrip(".").removesuffix("s")
    named = [found for found in candidates if router in f"{found.path} {found.offer.detail}".lower()]
    # A nested router, such as `bookReviewsRouter`, has the name of its parent in its own name or in its path.
    own_name = re.compile(rf"{re.escape(router)}s?(router)?(\.|$)")
    named = [found for found in named if own_name.search(found.offer.detail.lower())] or named
    return named if named or use.detail.startswith(".") else candidates


def _service_methods(names: Names, method: str, candidates: list[Candidate]) -> list[Candidate]:
    """Return the methods of gRPC that a `.proto` file declares. A Connect handler hides the one that it calls."""
    if not any(path.endswith(".proto") for path in names.snapshot.defining(method[:1].upper() + method[1:])):
        return []
    entries = [candidate for candidate in candidates if candidate.offer.detail == "connect"] or candidates
    return [entry._replace(certain=is_distinctive(method)) for entry in entries]


def _declarations(path: str, candidates: list[Candidate]) -> list[Candidate]:
    """Return the nearest declarations of a setting. One in a file of containers may be meant for another program."""
    if role_of(path) != "example":
        candidates = [candidate for candidate in candidates if role_of(candidate.path) != "example"]
    own = [candidate for candidate in candidates if candidate.offer.detail != "container"]
    if not own:
        return _only([candidate._replace(certain=False) for candidate in candidates])
    near = nearest(path, [candidate.path for candidate in own])
    is_one_program = len({other.rpartition("/")[0] for other in near}) == 1
    return [
        candidate._replace(certain=is_one_program or path.startswith(candidate.path.rpartition("/")[0]))
        for candidate in own
        if candidate.path in near
    ]


def _only(candidates: list[Candidate]) -> list[Candidate]:
    """Return the one candidate, or a few as possible ones, or none of many."""
    if len(candidates) == 1:
        return candidates
    return [candidate._replace(certain=False) for candidate in candidates] if len(candidates) <= _MOST_POSSIBLE else []


def _across_the_wire(path: str, use: Use, candidates: list[Candidate]) -> list[Candidate]:
    """Leave out the listeners on the sender's own side of a socket, if the other side has any."""
    if not _SOCKET.search(use.detail):
        return candidates
    near = nearest(path, [candidate.path for candidate in candidates])
    return [candidate for candidate in candidates if candidate.path not in near] or candidates


def _same_signal(names: Names, path: str, use: Use, candidates: list[Candidate]) -> list[Candidate]:
    """Keep the offers that are made on the object that a use fires, or that may be."""
    fired = _signal(names, path, use.key)
    same: list[Candidate] = []
    unknown: list[Candidate] = []
    for candidate in candidates:
        connected = _signal(names, candidate.path, candidate.offer.key)
        if fired and connected and fired.certain and connected.certain:
            if _is_same_field(fired.symbol, connected.symbol):
                same.append(candidate)
        elif path == candidate.path and use.key.text == candidate.offer.key.text:
            same.append(candidate._replace(certain=is_distinctive(use.key.last_name)))
        elif not names.is_foreign(candidate.path, candidate.offer.key) and (fired or connected):
            unknown.append(candidate._replace(certain=False))
    return same + (unknown if len(unknown) <= _MOST_POSSIBLE and is_distinctive(use.key.last_name) else [])


def _signal(names: Names, path: str, key: Term) -> Found | None:
    found = names.definition(path, key)
    return found if found and found.symbol.kind in (*VALUE_KINDS, "method") else None


def _is_same_field(first: Symbol, second: Symbol) -> bool:
    """Tell whether two fields are one, or a private one and its public view, like `_saved` and `saved`."""
    return (first.path, first.parent, first.name.strip("_$")) == (second.path, second.parent, second.name.strip("_$"))


def _templates(path: str, use: Use, candidates: list[Candidate]) -> list[Candidate]:
    """Return the templates whose path ends as a use spells it. Of several, those in the usual places come first."""
    is_action = use.detail.startswith("/")
    folder, _, name = use.detail.strip("@/").rpartition("/")
    ending = re.escape(name.lstrip("_"))
    tail = rf"{re.escape(folder + '/') if folder else ''}{'' if is_action else '_?'}{ending}(\.[\w.]+)?$"
    found = [candidate for candidate in candidates if re.search(rf"(^|/){tail}", candidate.path)]
    own_folder = path.rpartition("/")[0]
    preferences: list[Callable[[str], object]] = [
        lambda other: role_of(other) == role_of(path),
        lambda other: re.search(rf"(^|/)(templates|views|Views/Shared|Pages/Shared)/{tail}", other),
        lambda other: other.rpartition("/")[0] == own_folder,
        lambda other: other in nearest(path, [candidate.path for candidate in found]),
        lambda other: other.rpartition("/")[2].count(".") == 1,
        lambda other: ".html" in other,
    ]
    for is_preferred in preferences:
        found = [candidate for candidate in found if is_preferred(candidate.path)] or found
    is_bare_word = not folder and "." not in name
    is_placed = all(preferences[1](candidate.path) or preferences[2](candidate.path) for candidate in found)
    return [candidate._replace(certain=is_placed or not is_bare_word) for candidate in found]


def _pages(use: Use, candidates: list[Candidate]) -> list[Candidate]:
    """Return the pages of Inertia whose path below a folder of pages is what a use spells."""
    ending = re.compile(rf"(^|/)[pP]ages/{re.escape(use.detail)}\.\w+$")
    return [candidate for candidate in candidates if ending.search(candidate.path)]


def _nearest(path: str, candidates: list[Candidate]) -> list[Candidate]:
    near = nearest(path, [candidate.path for candidate in candidates])
    return [candidate for candidate in candidates if candidate.path in near]


def _templates_elsewhere(path: str, use: Use, candidates: list[Candidate]) -> list[Candidate]:
    """Return the templates that a use finds by a search path: ASP.NET's `Shared`, or Twig's `@namespace/`."""
    _, _, rest = use.detail.partition("/")
    if rest and path.endswith(".cs"):
        return _templates(path, use._replace(detail=f"Shared/{rest}"), candidates)
    if "/" in rest and use.detail.startswith("@"):  # the namespace may be a library's
        return [found._replace(certain=False) for found in _templates(path, use._replace(detail=rest), candidates)]
    return []


def named_in_markup(names: Names, path: str, use: Use, renderers: Callable[[str], list[str]]) -> Iterator[Found]:
    """Yield the method that a template names: one of its own component, or any that has this rare name."""
    name = use.key.text
    defining = [other for other in names.snapshot.defining(name) if role_of(other) == "source"]
    if use.space == "attribute":
        paths = defining if len(defining) <= 2 else []
    elif use.detail:
        paths = [other for other in defining if use.detail in other.replace("-", "_")]
    else:
        paths = (
            [path]
            if path in defining
            else [other for other in renderers(path) if other in defining]
            if defining
            else []
        )
    for other in paths:
        symbol = names.own_member(file_symbol(other), name)
        if symbol and (symbol.kind == "method" or (symbol.kind == "function" and other == path)):
            yield Found(symbol, certain=use.space == "member" and len(paths) == 1)
