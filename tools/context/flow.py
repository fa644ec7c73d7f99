"""Choose the functions that answer "how does this work".

Words find the first functions. Their likelihood then spreads along calls and shared names, a few steps far, and is
weighed against each function's own words again.
"""

import heapq
import math
import operator
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ...indexer.facts import CALLABLE_KINDS, TYPE_KINDS, Symbol
from ..request import Request
from .evidence import Evidence
from .rank import Ranking, parts_of, scaled
from .search import score_chunks
from .web import Ties, Web, WebNode

# These add up to the logarithm of a definition's odds.
WEIGHTS = {
    "words": 1.5,
    "clause": 1.0,  # how well it matches one part of the question
    "named": 1.0,
    "name said": 0.5,
    "its type": 1.0,  # how well the type that it belongs to matches
    "file": 0.5,
    "whole file": 1.0,
    "branches": 0.5,
    "declaration": -2.0,  # a type, a constant or a signature with no body
    "constructor": -1.0,
    "tied": 0.7,
}
TIE_WEIGHTS = {"calls": 1.0, "uses": 1.0, "used by": 2.0, "shares": 0.5}
_STEPS = ((1.0, 24), (0.2, 16), (0.05, 8))  # each step's weight, and from how many definitions it is taken
_SEED_FOCUS = 1.3  # the walk starts from fewer functions than it may show
_FILES, _MOST = 14, 22


class Step(NamedTuple):
    symbol: Symbol
    likelihood: float  # all add up to 1
    signals: dict[str, float]
    code: list[int]
    ties: Ties


def walk(request: Request, evidence: Evidence, ranking: Ranking) -> list[Step]:
    """The likeliest first."""
    best = max(evidence.priors.values())
    web = Web(request, [path for path in ranking.files if evidence.priors[path] == best][:_FILES])
    signals = _own_signals(request, evidence, ranking, web.nodes)
    scores = {symbol: _score(own) for symbol, own in signals.items()}
    ties: dict[Symbol, Ties] = {}

    def follow(amounts: Mapping[Symbol, float], count: int) -> list[Symbol]:
        top = heapq.nlargest(count, amounts, key=amounts.__getitem__)
        # Binding is the dear part, so only the likelier half gets it.
        ties.update(web.with_names({s: web.calls(s) if s in top[: count // 2] else [] for s in top if s not in ties}))
        return top

    wave = _likelihoods(scores, _SEED_FOCUS)
    mass: dict[Symbol, float] = defaultdict(float)
    for weight, breadth in _STEPS:
        follow(wave, breadth)
        wave = _spread(wave, ties)
        for symbol, amount in wave.items():
            mass[symbol] += weight * amount
    for symbol, amount in mass.items():
        own = signals[symbol] = signals.get(symbol) or _shape(symbol, web.nodes[symbol])
        own["tied"] = math.log(1 + 300 * amount)
        scores[symbol] = _score(own)
    likely = _likelihoods(scores, 1)
    return [
        Step(s, likely[s], {name: WEIGHTS[name] * x for name, x in signals[s].items() if x}, web.code(s), ties[s])
        for s in follow(likely, _MOST)
    ]


def _spread(amounts: Mapping[Symbol, float], ties: Mapping[Symbol, Ties]) -> dict[Symbol, float]:
    """Each kind of tie passes on a share of its own, so who has many of a kind gives less to each."""
    passed: dict[Symbol, float] = defaultdict(float)
    for symbol in filter(amounts.__contains__, ties):
        for kind, others in ties[symbol].strengths.items():
            share = amounts[symbol] * TIE_WEIGHTS[kind] / max(1, sum(others.values()))
            for other, strength in others.items():
                passed[other] += share * strength
    return passed


def _score(signals: Mapping[str, float]) -> float:
    return sum(map(operator.mul, map(WEIGHTS.__getitem__, signals), signals.values()))


def _likelihoods(scores: Mapping[Symbol, float], focus: float) -> dict[Symbol, float]:
    odds = {symbol: math.exp(focus * score) for symbol, score in scores.items()}
    total = sum(odds.values())
    return {symbol: value / total for symbol, value in odds.items()}


def _own_signals(
    request: Request, evidence: Evidence, ranking: Ranking, nodes: Mapping[Symbol, WebNode]
) -> dict[Symbol, dict[str, float]]:
    matches = evidence.matches
    words = scaled({symbol: max(matches.chunks[chunk] for chunk in node.chunks) for symbol, node in nodes.items()})
    matching = {symbol: node for symbol, node in nodes.items() if words[symbol]}
    chunks = [chunk for node in matching.values() for chunk in node.chunks]
    clauses = [[matches.terms[word] for word in each if word in matches.terms] for each in evidence.query.clauses]
    by_clause = [scaled(score_chunks(request.view, chunks, clause)) for clause in clauses]
    types = {(symbol.path, symbol.qualified): words[symbol] for symbol in nodes if symbol.kind in TYPE_KINDS}
    files, whole = scaled({path: scored.score for path, scored in ranking.files.items()}), scaled(matches.files)
    signals: dict[Symbol, dict[str, float]] = {}
    for symbol, node in nodes.items():
        signals[symbol] = _shape(symbol, node) | {
            "its type": types.get((symbol.path, symbol.qualified.rpartition(".")[0]), 0),
            "file": files[symbol.path],
            "whole file": whole[symbol.path],
        }
    for symbol, node in matching.items():
        parts = parts_of(symbol.name)
        signals[symbol] |= {
            "words": words[symbol],
            "clause": max((clause[chunk] for clause in by_clause for chunk in node.chunks), default=words[symbol]),
            "named": evidence.named.get(symbol, 0),
            "name said": sum(word in matches.rarity for word in parts) / max(1, len(parts)),
        }
    return signals


def _shape(symbol: Symbol, node: WebNode) -> dict[str, float]:
    return {
        "branches": math.log(1 + min(10, node.branches)),
        "declaration": symbol.kind not in CALLABLE_KINDS or symbol.abstract,
        "constructor": symbol.kind == "constructor",
    }
