"""Turn text into search words, in the same way for the index and for queries.

`getUserName` and `get_user_name` both give `get user name getusername`. A run of CJK characters gives its pairs.
"""

import functools
import re
from collections.abc import Iterable

import apsw

TOKENIZER = "porter unicode61"
WHOLE_TOKENIZER = "unicode61 tokenchars _"
STOP_WORDS = frozenset(
    """a about am an and are as at be been being but by can could did do does doing for from had has have he how i if in
    into is it its me my of on or our she should so such than that the their them then there these they this those to
    too us very was we were what when where which while who why will with would you your""".split()  # noqa: SIM905
)
_MAX_WORD = 80
_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
_RUNS = rf"([{_CJK}]+)|([^\W{_CJK}]+)"  # slow to compile, so that waits for a word that is not ASCII
_ASCII_RUNS = re.compile(r"()(\w+)")
# The parts of an identifier: a plural acronym (`URLs`), an acronym, a word, or a number.
_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W_A-Z0-9])\d*|[A-Z]?[^\W_A-Z0-9]+\d*|\d+")
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b"_\n" else 32 for byte in range(256))


def blank_punctuation(text: str) -> bytes:
    """Return the text with only identifiers, spaces and line ends left."""
    return text.encode(errors="replace").translate(_SEPARATORS)


def distinct_ascii_words(text: str) -> bytes:
    """Return the runs of ASCII letters, digits and underscores in lower case, each once and between two line ends."""
    # A search in any case takes the Kelvin sign for a `k`, and the long s for an `s`.
    ascii_text = text.replace("\u212a", "k").replace("\u017f", "s").encode("ascii", "replace")
    distinct_lines = b" ".join(set(ascii_text.split(b"\n")))  # data repeats its lines, and splitting is the slow part
    return b"\n%b\n" % b"\n".join(set(distinct_lines.lower().translate(_SEPARATORS).split()))


def split_word(word: str) -> list[str]:
    """Return an identifier's parts in lower case, and also the parts joined if there are several."""
    words: list[str] = []
    for cjk, run in _ASCII_RUNS.findall(word) if word.isascii() else re.findall(_RUNS, word):
        if cjk:
            words += [cjk[at : at + 2] for at in range(max(1, len(cjk) - 1))]
        elif len(run) <= _MAX_WORD:
            parts: list[str] = [part.lower() for part in _PARTS.findall(run)]
            words += [part for part in parts if len(part) > 1 and part not in STOP_WORDS]
            if len(parts) > 1:
                words.append("".join(parts))
    return words


class _Expansions(dict[bytes, bytes]):
    """A cache from an identifier to its search words. Most identifiers repeat, and splitting them is slow."""

    def __missing__(self, word: bytes) -> bytes:
        if len(self) > 200_000:
            self.clear()
        expansion = "".join([part + " " for part in split_word(word.decode())]).encode()
        self[word] = expansion
        return expansion


_expansions = _Expansions()


def index_words(identifiers: Iterable[bytes]) -> bytes:
    """Return the search words of some identifiers as FTS5 is given them, each followed by one space."""
    return b"".join([_expansions[identifier] for identifier in identifiers])


def terms(text: str) -> list[str]:
    """Return the text's words as the index holds them: split and stemmed."""
    return [term for word in blank_punctuation(text).split() for term in _word_terms(word)]


@functools.lru_cache(maxsize=100_000)
def _word_terms(word: bytes) -> tuple[str, ...]:
    return _tokenize(TOKENIZER, _expansions[word])


def whole_words(text: str) -> tuple[str, ...]:
    """Return the text's identifiers, unsplit. SQLite is asked, because it and Python differ on what a letter is."""
    return _tokenize(WHOLE_TOKENIZER, blank_punctuation(text))


def _tokenize(settings: str, text: bytes) -> tuple[str, ...]:
    split = _tokenizer(settings)
    return tuple(split(text, apsw.FTS5_TOKENIZE_QUERY, None, include_offsets=False, include_colocated=False))  # pyright: ignore[reportReturnType]


@functools.cache
def _tokenizer(settings: str) -> apsw.FTS5Tokenizer:
    name, *arguments = settings.split()
    return apsw.Connection(":memory:").fts5_tokenizer(name, [*arguments])
