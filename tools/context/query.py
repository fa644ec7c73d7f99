"""Read a query: its words and their weights, the names and messages in it, and what kind of answer it wants."""

import math
import re
from collections import Counter
from typing import NamedTuple

from ...indexer.text.words import STOP_WORDS, terms
from .frames import Frame, find_frames
from .messages import words_of
from .vocabulary import EVERYDAY, join_phrases

MAX_QUERY = 2_000_000  # characters
_READ = 20_000  # of a long log, this much of each end is searched for
_BODY_WEIGHT = 0.3  # of a word in a report's body, against one in its first line
_EVERYDAY_WEIGHT = 0.3
_MAX_TERMS = 300
_MAX_NAMES = 40
_SHORT_PROMPT = 600  # characters; all its lines count as its title

# What issue templates and reporters add that says nothing about the code.
_NOISE = re.compile(
    r"<!--.{0,2000}?-->|https?://\S+|^[ \t]*[-*] \[[ xX]\].*?$|^[ \t]*[\w.-]+(==|[ \t]+)v?\d+\.\d[\w.+-]*[ \t]*$"
    r"|^#+ [^\n]{0,40}$|\(#\d+\)",
    re.M | re.S,
)
_COMMIT_PREFIX = re.compile(r"(?:fix|feat|perf|refactor|chore|style|build|ci|bug)(?:\(([^)]{1,60})\))?!?:\s*", re.I)
_SCOPE = re.compile(r"\[([\w ./-]{2,40})\]\s|([\w./-]{2,40}):\s")
_FILLER = frozenset(terms("fix bug issue please want need also just like up out happen work mean code way thing"))
# How people frame a question. These words are about the asking, not about the code.
_FRAMING = re.compile(
    r"(?i)\b(walk me through|(which|what) (places|files|parts)|(do i|must i|i) (have to |need to )?(touch|edit|change)"
    r"|ends? up|what decides|i'd like|how come)\b|n['’]t\b|['’](ll|re|ve)\b"
)
_NAME = re.compile(r"[^\W\d][\w]*(?:(?:\.|::|#)[^\W\d]\w*)*")
_COMPOUND = re.compile(r"[^\W_]_+[^\W_]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_QUOTED = re.compile(r'"([^"\n]{8,400})"|“([^”\n]{8,400})”|`([^`\n]{8,400})`|(?<!\w)\'([^\n]{8,400}?)\'(?!\w)')
_ERROR_LINE = re.compile(
    r"^(?:E +)?(?:[\w.$]*(?:Error|Exception|Warning)|panic|error|fatal)(?:\[\w+\])?: +(.{8,400})", re.M
)
_QUESTION = re.compile(r"\W*(how|why|what|where|when|which|explain|describe|walk|trace|does|is|are|can)\b", re.I)
_ORDER = re.compile(r"(fix|add|allow|avoid|change|make|move|prevent|remove|rename|replace|support|update|use)\b", re.I)
# A kind of file is wished for only by a phrase. "workflow" or "docs" alone may be a feature of the product.
_WISHES = {
    "test": r"^(the |a |unit |integration )*tests? (for|of|that|cover)|\b(which|what|add|write|find|show|any|missing)"
    r"( \w+){0,2} tests?\b"
    r"|\bwhere (is|are) the( \w+){0,2} tests\b|\btested\b|^tests?(\(.*\))?:",
    "docs": r"\b(docs|documentation|guide|tutorial) (on|about|says?)\b|\bin the (docs|documentation)\b"
    r"|\b(documented|readme|the changelog)\b|^docs?(\(.*\))?:",
    "example": r"\b(an example|examples? (of|for)|the examples|the benchmarks?)\b",
    "config": r"\b((config|configuration|settings|ya?ml|toml) files?|(ci|github) (workflows?|jobs?|actions?)|in ci"
    r"|dockerfile|makefile)\b|^ci(\(.*\))?:",
}


class Query(NamedTuple):
    title: str  # the first line
    weights: dict[str, float]  # stemmed term to its weight
    phrase: list[str]  # the title's terms in order
    scope: list[str]  # the terms of `fix(client):` or `[client]`
    names: dict[str, float]  # words that are written as identifiers are, with their weights
    identifiers: list[str]  # those of the title that join several words, and so cannot be English
    messages: list[str]  # text that may stand in the source as it is
    frames: list[Frame]
    wishes: frozenset[str]  # the kinds of file that it asks for
    word_count: int
    is_name: bool  # it is one name and nothing else
    has_quotation: bool
    style: str  # "report" for a task, bug report or traceback; "speech" for a person's sentences; else "keywords"
    is_question: bool
    is_order: bool  # it asks for a change


def read_query(text: str, mode: str = "") -> Query:
    """The modes `implement` and `debug` make any query a report."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ").strip()
    if len(text) > 2 * _READ:
        text = f"{text[:_READ]}\n{text[-_READ:]}"
    frames, errors = find_frames(text), _ERROR_LINE.findall(text)
    is_short_prompt = mode == "map" and len(text) < _SHORT_PROMPT and not frames
    title, scope, body = _split_report(text.replace("\n", " ") if is_short_prompt else text, errors)
    searched = join_phrases(_FRAMING.sub(" ", title))
    phrase = [term for term in terms(searched) if term not in _FILLER] or terms(title)
    quoted = [words for groups in _QUOTED.findall(text) if " " in (words := "".join(groups))]  # else it is a name
    asks = _QUESTION.match(title) is not None or title.endswith("?")
    is_question = asks and len(body) < 400 and not frames and mode not in ("implement", "debug")
    is_order = bool(_COMMIT_PREFIX.match(text) or _ORDER.match(title))
    is_commit_subject = _COMMIT_PREFIX.match(text) or (is_order and not _is_list_of_words(title))
    looks_like_report = is_commit_subject or scope or frames or errors or body.strip()
    is_report = not is_question and bool(looks_like_report or mode in ("implement", "debug"))
    if mode == "map":  # a prompt is often an order of several lines, and yet in a person's own words
        is_report = bool(frames or errors or scope)
    names = _names(title)
    return Query(
        title=title,
        weights=_weigh_terms(phrase, body),
        phrase=phrase,
        scope=terms(scope),
        names=dict.fromkeys(_names(body), 2 * _BODY_WEIGHT) | dict.fromkeys(names, 1.0),
        identifiers=_identifiers(names),
        messages=list(dict.fromkeys([*errors[-3:], *quoted[:6], _outermost_quotation(title) if asks else title])),
        frames=frames,
        wishes=frozenset(kind for kind, pattern in _WISHES.items() if re.search(pattern, title, re.I)),
        word_count=len(words_of(text)),
        is_name=_NAME.fullmatch(text.strip("`() ")) is not None,
        has_quotation=bool(quoted or errors),
        style="report" if is_report else _style_of_topic(text),
        is_question=is_question,
        is_order=is_order,
    )


def _is_list_of_words(text: str) -> bool:
    """Tell an agent's string of key words from a sentence, which has articles and prepositions."""
    words = words_of(text)
    return len(words) >= 9 and sum(word in STOP_WORDS for word in words) < len(words) / 8


def _style_of_topic(text: str) -> str:
    words = words_of(text)
    is_speech = len(words) >= 10 and sum(word in STOP_WORDS for word in words) >= len(words) / 4
    return "speech" if is_speech else "keywords"


def _split_report(text: str, errors: list[str]) -> tuple[str, str, str]:
    """Return the title, the scope that it opens with, and the body. A traceback's title is its error."""
    title, _, body = text.partition("\n")
    if errors and (title.startswith(("Traceback", "=", "_")) or find_frames(title)):
        title = errors[-1]
    title, body = title[:1000], _NOISE.sub(" ", f"{title[1000:]}\n{body}")
    prefix = _COMMIT_PREFIX.match(title) or _SCOPE.match(title)
    scope = "".join(prefix.groups("")) if prefix else ""
    if prefix:
        title = f"{scope} {title[prefix.end() :]}".strip()
    return _NOISE.sub(" ", title).strip() or title, scope, body


def _weigh_terms(phrase: list[str], body: str) -> dict[str, float]:
    counts = Counter(term for term in terms(body) if term not in _FILLER)
    weights = {term: _BODY_WEIGHT * (1 + math.log(count) / 2) for term, count in counts.most_common(_MAX_TERMS)}
    return weights | {term: (_EVERYDAY_WEIGHT if term in EVERYDAY else 1) + weights.get(term, 0) for term in phrase}


def _names(text: str) -> list[str]:
    if alone := _NAME.fullmatch(text.strip("`() ")):
        return [alone[0]]
    names = (found[0] for found in _NAME.finditer(text) if _is_written_as_code(found))
    return list(dict.fromkeys(names))[:_MAX_NAMES]


def _is_written_as_code(found: re.Match[str]) -> bool:
    word, before = found[0], found.string[max(0, found.start() - 3) : found.start()]
    opens_sentence = not before or before.rstrip().endswith((".", "?", "!"))
    is_capitalised = word[0].isupper() and not word.isupper() and not opens_sentence
    is_called = found.string.startswith("(", found.end())
    return (
        bool(re.search(r"[_.:#]|[a-z][A-Z]|[A-Z]{2}[a-z]", word))
        or before.endswith(("`", "@"))
        or is_called
        or is_capitalised
    )


def _identifiers(names: list[str]) -> list[str]:
    parts = (part for name in names for part in re.split(r"\.|::|#", name))
    return list(dict.fromkeys(part for part in parts if _COMPOUND.search(part)))


def _outermost_quotation(title: str) -> str:
    """Return the text from the first quotation mark to the last, since a message may hold some of its own."""
    found = re.search(r"""(?<!\w)(["'`“])(.{8,})["'`”](?!\w)""", title)
    return found[2] if found else ""
