"""Read a text as entries of lists: words that have the same position on their lines, or that a line joins by commas.

Invariant: nothing here knows a language, and `maxSize`, `MAX_SIZE` and `max-size` have the same key.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ....indexer.languages.shared.base import words
from ..words import is_comment

WORD = re.compile(r"(?<!_)_*[^\W\d_]\w*(?:-[^\W\d]\w*)*")
_SEPARATOR = re.compile(r"""\W*[,|]\W*""")
_SPACES_AND_DIGITS = re.compile(r"[\s\d]+")
_IMPORT = re.compile(r"\s*(import|from|use|using)\s|\t(\w+ )?\"[\w./-]+\"$")
_LONGEST_LINE = 600  # characters
_MOST_WORDS = 8  # of one line
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_IN_SENTENCE = re.compile(r"""(?<!\w)["'>][^\W\d][^"'<>]* $""")
# These start statements in many languages, and lines that start alike are not yet a list.
_KEYWORDS = words("""async await bool boolean break case catch class const continue def defer elif else end except
    export false final finally fn for func function if int let new nil None null private protected pub public raise
    return self static str string switch this throw true try val var void when while with yield""")


class Entry(NamedTuple):
    """A word, with what it has in common with the other members of its list."""

    word: str
    key: str
    indent: int
    opening: str  # the text before it on its line
    shape: str  # the opening with `w` for each word


def key_of(word: str) -> str:
    return word.replace("_", "").replace("-", "").lower()


def parts_of(word: str) -> list[str]:
    """Returns the words that a name joins, as it spells them."""
    return _PART.findall(word) if word.isascii() else [word]


def spellings_of(word: str) -> set[str]:
    """Returns the ways in which other files may write a word, apart from case."""
    return {word.lower(), *(joint.join(parts_of(word)).lower() for joint in ("", "_", "-"))}


def keys_in(text: str) -> set[str]:
    return {key_of(word) for word in set(WORD.findall(text))}


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


@lru_cache(maxsize=4096)
def entries_of(line: str) -> Sequence[Entry]:
    """Returns the first words of a line, each of which may be a member of a list that has one line for each."""
    if not _may_hold_entries(line):
        return []
    indent = indent_of(line)
    entries: list[Entry] = []
    for found in islice(WORD.finditer(line), _MOST_WORDS):
        opening = line[indent : found.start()]
        if _IN_SENTENCE.search(opening) or found[0] in _KEYWORDS:
            continue
        shape = _SPACES_AND_DIGITS.sub("", WORD.sub("w", opening)).replace("'", '"')
        entries.append(Entry(found[0], key_of(found[0]), indent, opening, shape))
    return entries


def inline_lists(line: str) -> list[list[str]]:
    """Returns the lists that stand within one line. Their members may share an owner, as in `Kind.A | Kind.B`."""
    if not _may_hold_entries(line):
        return []
    lists: list[list[str]] = [[]]
    previous_end = 0
    for found in re.finditer(rf"(?:\w+(?:\.|::))*({WORD.pattern})", line):
        if not _SEPARATOR.fullmatch(line, previous_end, found.start()):
            lists.append([])
        lists[-1].append(found[1])
        previous_end = found.end()
    return [members for members in lists if len(members) > 1]


def _may_hold_entries(line: str) -> bool:
    return len(line) <= _LONGEST_LINE and not is_comment(line) and not _IMPORT.match(line)
