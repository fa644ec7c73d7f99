"""Read a query: its words and their weights, the names and messages in it, and what kind of answer it wants."""

import math
import re
from collections import Counter
from typing import NamedTuple

from ...indexer.text.words import terms
from .frames import Frame, find_frames
from .messages import words_of
from .vocabulary import EVERYDAY

MAX_QUERY = 2_000_000  # characters
_READ = 20_000  # of a long log, this much of each end is searched for
_BODY_WEIGHT = 0.3  # of a word in a report's body, against one in its first line
_EVERYDAY_WEIGHT = 0.3
_MAX_TERMS = 300

# What issue templates and reporters add that says nothing about the code.
_NOISE = re.compile(
    r"<!--.{0,2000}?-->|https?://\S+|^[ \t]*[-*] \[[ xX]\].*?$|^[ \t]*[\w.-]+(==|[ \t]+)v?\d+\.\d[\w.+-]*[ \t]*$"
    r"|^#+ [^\n]{0,40}$|\(#\d+\)",
    re.M | re.S,
)
_COMMIT_PREFIX = re.compile(r"(?:fix|feat|perf|refactor|chore|style|build|ci|bug)(?:\(([^)]{1,60})\))?!?:\s*", re.I)
_SCOPE = re.compile(r"\[([\w ./-]{2,40})\]\s|([\w./-]{2,40}):\s")
_FILLER = frozenset(terms("fix bug issue please want need also just like up out happen work mean code way thing"))
_NAME = re.compile(r"[^\W\d][\w]*(?:(?:\.|::|#)[^\W\d]\w*)*")
_QUOTED = re.compile(r'"([^"\n]{8,400})"|“([^”\n]{8,400})”|`([^`\n]{8,400})`|(?<!\w)\'([^\n]{8,400}?)\'(?!\w)')
_ERROR_LINE = re.compile(
    r"^(?:E +)?(?:[\w.$]*(?:Error|Exception|Warning)|panic|error|fatal)(?:\[\w+\])?: +(.{8,400})", re.M
)
_QUESTION = re.compile(r"\W*(how|why|what|where|when|which|explain|describe|walk|trace|does|is|are|can)\b", re.I)
_CLAUSE_END = re.compile(r"[,;?]|\b(?:and|but|when|then|so that|end up)\b")
_ORDER = re.compile(r"(fix|add|allow|avoid|change|make|move|prevent|remove|rename|replace|support|update|use)\b", re.I)
_FAILURE = re.compile(r"\b(error|exception|panic|crash|fail|traceback|bug|broken|regression)", re.I)
_WISHES = {
    "test": r"^(the |a |unit |integration )*tests? (for|of|that|cover)|\b(which|what|add|write|find|show|any|missing)"
    r"( \w+){0,2} tests?\b"
    r"|\bwhere (is|are) the( \w+){0,2} tests\b|\btested\b|^tests?(\(.*\))?:",
    "docs": r"\b(docs|documentation|documented|readme|changelog|guide|tutorial)\b",
    "example": r"\b(an example|examples? (of|for)|the examples?|the benchmarks?)\b",
    "config": r"\b((config|configuration|settings|ya?ml|toml) files?|ci|workflows?|dockerfile|makefile)\b",
}


class Query(NamedTuple):
    title: str  # the first line
    weights: dict[str, float]  # stemmed term to its weight
    phrase: list[str]  # the title's terms in order
    scope: list[str]  # the terms of `fix(client):` or `[client]`
    names: dict[str, float]  # words that are written as identifiers are
    messages: list[str]  # text that may stand in the source as it is
    frames: list[Frame]
    wishes: frozenset[str]  # the kinds of file that it asks for
    clauses: list[list[str]]  # the terms of each part of the title
    words: int
    is_name: bool
    has_quotation: bool
    is_order: bool  # it asks for a change
    is_topic: bool  # a subject to read about, not a change to make or a report
    mode: str  # implement, debug or question


def read_query(text: str, mode: str) -> Query:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ").strip()
    if len(text) > 2 * _READ:
        text = f"{text[:_READ]}\n{text[-_READ:]}"
    frames = find_frames(text)
    errors = _ERROR_LINE.findall(text)
    title, _, body = text.partition("\n")
    if errors and (title.startswith(("Traceback", "=", "_")) or find_frames(title)):
        title = errors[-1]
    title, body = title[:1000], _NOISE.sub(" ", f"{title[1000:]}\n{body}")
    prefix = _COMMIT_PREFIX.match(title) or _SCOPE.match(title)
    scope = "".join(prefix.groups("")) if prefix else ""
    if prefix:
        title = f"{scope} {title[prefix.end() :]}".strip()
    title = _NOISE.sub(" ", title).strip() or title
    phrase = [term for term in terms(title) if term not in _FILLER] or terms(title)
    counts = Counter(term for term in terms(body) if term not in _FILLER)
    weights = {term: _BODY_WEIGHT * (1 + math.log(count) / 2) for term, count in counts.most_common(_MAX_TERMS)}
    weights |= {term: (_EVERYDAY_WEIGHT if term in EVERYDAY else 1) + weights.get(term, 0) for term in phrase}
    quoted = [words for groups in _QUOTED.findall(text) if " " in (words := "".join(groups))]  # else it is a name
    is_order = bool(_COMMIT_PREFIX.match(text) or _ORDER.match(title))
    asking = _QUESTION.match(title) is not None or title.endswith("?")
    if not mode:
        failing = frames or (_FAILURE.search(text) and not asking)
        mode = "debug" if failing else "question" if asking and len(body) < 400 else "implement"
    return Query(
        title,
        weights,
        phrase,
        terms(scope),
        dict.fromkeys(_names(body)[:40], 2 * _BODY_WEIGHT) | dict.fromkeys(_names(title)[:40], 1.0),
        list(dict.fromkeys([*errors[-3:], *quoted[:6], _outermost(title) if asking else title])),
        frames,
        frozenset(kind for kind, pattern in _WISHES.items() if re.search(pattern, title, re.I)),
        [clause for part in _CLAUSE_END.split(title) if len(clause := [*dict.fromkeys(terms(part))]) > 1][:6],
        len(words_of(text)),
        _NAME.fullmatch(text.strip("`() ")) is not None,
        bool(quoted or errors),
        is_order,
        not (prefix or body.strip() or is_order),
        mode,
    )


def _names(text: str) -> list[str]:
    def looks_like_identifier(found: re.Match[str]) -> bool:
        word, before, after = found[0], text[found.start() - 1 : found.start()], text[found.end() : found.end() + 1]
        inner_capital = word[0].isupper() and found.start() > 0 and not word.isupper()
        return bool(
            re.search(r"[_.:#]|[a-z][A-Z]|[A-Z]{2}[a-z]", word) or before in ("`", "@") or after == "(" or inner_capital
        )

    alone = _NAME.fullmatch(text.strip("`() "))
    return (
        [alone[0]]
        if alone
        else list(dict.fromkeys(found[0] for found in _NAME.finditer(text) if looks_like_identifier(found)))
    )


def _outermost(title: str) -> str:
    """From the first quotation mark to the last, since a message may hold some of its own."""
    found = re.search(r"""(?<!\w)(["'`“])(.{8,})["'`”](?!\w)""", title)
    return found[2] if found else ""
