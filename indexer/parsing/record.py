"""Turn one file into everything that the store keeps about it.

Invariant: the result depends only on the path, the bytes and the language, and is ready to insert, so that the one
writer does as little as possible.
"""

import marshal
import zlib
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .. import languages
from ..facts import NO_FACTS, Facts, Symbol
from ..text.read import DOUBTFUL, Skipped, digest_of, read_bytes, settled_stamp, unmasked_text
from ..text.roles import is_template, role_of, says_generated
from ..text.secrets import MASK, mask
from ..text.words import blank_punctuation, index_words
from .chunks import NO_OWNER, cut_into_chunks

CHUNK_BITS = 14  # a search row's id is its file's id, then this many bits for the chunk; chunk 0 is the path
CHUNK_FIELDS = 4  # the numbers stored for each chunk: first line, last line, owner and count of words
MAX_DATA_BYTES = 2**20
_MINIFIED_LINE = 2000
_MINIFIED_STATEMENT = 200  # minified code has a `;` or a `(` at least once in this many characters
_PATH_ONLY = ": only its path is indexed"
_RECORDS = (".csv", ".tsv", ".jsonl", ".ndjson", ".log")
_MAX_RECORDS_LENGTH = 100_000  # characters
_CATALOGUES = (".po", ".pot", ".xlf", ".xliff", ".sum", ".svg", ".map")


class Job(NamedTuple):
    """A request for the record of a file on disk."""

    path: str
    language: str | None = None  # None to detect it, "" for plain text
    note: str = ""  # why it is to be read as plain text


class TextJob(NamedTuple):
    """A request for the facts of a text that is not on disk, such as a file of another revision."""

    path: str
    text: str
    language: str | None  # None to detect it


class Record(NamedTuple):
    """Everything that is stored about one file."""

    path: str
    stamp: int
    digest: int = 0  # 0 for a file whose text is not available
    note: str = ""  # why the file is skipped, wholly or in part
    language: str = ""
    generated: bool = False
    masked: bool = False  # it may hold a secret
    symbols: int = 0  # how many it has
    words: int = 0  # how many search words it has
    names: Sequence[str] = ()  # the names that it defines
    facts: bytes = b""  # `load_facts` reads them
    chunks: bytes = b""  # an array of `CHUNK_FIELDS` integers for each search row
    search_rows: Sequence[tuple[bytes, bytes]] = ()  # for each chunk, the words of its name and of its body
    mentions: bytes = b""  # every identifier in it, joined by spaces


class _SearchData(NamedTuple):
    """The parts of a record that serve text search."""

    chunks: bytes
    rows: list[tuple[bytes, bytes]]
    words: int
    mentions: bytes


def build_record(root: Path, job: Job) -> Record | None:
    """Read and parse a file, and return its record, or None if the file is gone."""
    path, stamp = job.path, DOUBTFUL
    try:
        stamp = settled_stamp(root, path)
        data = read_bytes(root, path)
        text = unmasked_text(path, data)
    except OSError:
        return None
    except Skipped as reason:
        return Record(path, stamp, note=str(reason))
    language = languages.language_of(path, text) if job.language is None else job.language
    bulk = _why_bulk(path, text, language)
    if bulk:
        text = ""
        facts, note = NO_FACTS, bulk + _PATH_ONLY
    else:
        text = mask(path, text)
        facts, note = facts_of(path, text, language)
    search = _search_data(path, text, facts.symbols)
    return Record(
        path=path,
        stamp=stamp,
        digest=digest_of(path, data),
        note=note or job.note,
        language=facts.language,
        generated=says_generated(text),
        masked=bool(bulk) or MASK in text,  # bulk was not searched for secrets
        symbols=len(facts.symbols),
        words=search.words,
        names=sorted(names_of(facts)),
        facts=_dump_facts(facts),
        chunks=search.chunks,
        search_rows=search.rows,
        mentions=search.mentions,
    )


def facts_of(path: str, text: str, language: str | None) -> tuple[Facts, str]:
    """Return a text's facts, and a note if something kept it from being parsed. A `language` of None is detected."""
    language = languages.language_of(path, text) if language is None else language
    if bulk := _why_bulk(path, text, language):
        return NO_FACTS, bulk + _PATH_ONLY
    from .parse import extract  # imported late, so that a process that only reads the index loads no parser

    try:
        return extract(path, text, language), ""
    except Exception as error:  # noqa: BLE001 - one odd file must not stop the index, and `status` shows the cause
        return NO_FACTS, f"searchable as text only: parsing failed with {type(error).__name__}: {error}"


def _dump_facts(facts: Facts) -> bytes:
    rows = [tuple(symbol) for symbol in facts.symbols]  # marshal takes only plain tuples
    return zlib.compress(marshal.dumps((rows, facts.binding, facts.keys, facts.links)), level=1)


def load_facts(language: str, blob: bytes) -> Facts:
    """Return the facts that a record's blob holds."""
    rows, binding, keys, links = marshal.loads(zlib.decompress(blob))
    return Facts(language, list(map(Symbol._make, rows)), binding, keys, links)


def names_of(facts: Facts) -> set[str]:
    """Return the names under which `Snapshot.defining` finds a file."""
    return {*(symbol.name for symbol in facts.symbols if symbol.kind != "test"), *facts.keys}


def _why_bulk(path: str, text: str, language: str) -> str:
    """Return the kind of machine-made bulk that a file is, or "". Bulk would slow the index and crowd out results."""
    if _is_minified(path, text, language):
        return "minified"
    if language and languages.is_code(language):
        return ""
    if path.lower().endswith(_CATALOGUES) or role_of(path) == "generated":
        return "translations, checksums or generated data"
    if len(text) > MAX_DATA_BYTES:
        return "data over 1 MB"
    return "records over 100 KB" if path.lower().endswith(_RECORDS) and len(text) > _MAX_RECORDS_LENGTH else ""


def _is_minified(path: str, text: str, language: str) -> bool:
    """Tell whether a program has squeezed a file into very long lines."""
    if len(text) <= 10 * _MINIFIED_LINE:
        return False
    if ".min." in path:
        return True
    line_count = text.count("\n") + 1
    if len(text) <= _MINIFIED_LINE * line_count or role_of(path) == "docs":
        return False
    if not (is_template(path) or (language and languages.is_code(language))):
        return True
    # Source may hold a font, an image or a table on one line. Unlike such data, minified code is full of statements.
    statements = text.count(";") + text.count("(")
    return len(text) < _MINIFIED_STATEMENT * statements


def _search_data(path: str, text: str, symbols: Sequence[Symbol]) -> _SearchData:
    """Cut a text into chunks, and return a search row for its path and for each chunk that has words."""
    lines = blank_punctuation(text).split(b"\n")
    rows = [(_name_words(path), b"")]
    chunks = array("i", (0, 0, NO_OWNER, 0))
    mentions: set[bytes] = set()
    total_words = 0
    for start, end, owner in cut_into_chunks(text.split("\n"), symbols):
        if len(rows) == 2**CHUNK_BITS - 1:  # the last row takes the rest of the file
            end, owner = len(lines), NO_OWNER
        identifiers = b" ".join(lines[start - 1 : end]).split()
        mentions.update(identifiers)
        if body := index_words(identifiers):
            name = b"" if owner == NO_OWNER else _name_words(symbols[owner].name)
            words = body.count(b" ")
            rows.append((name, body))
            chunks.extend((start, end, owner, words))
            total_words += words
        if end == len(lines):
            break
    return _SearchData(chunks=chunks.tobytes(), rows=rows, words=total_words, mentions=b" ".join(mentions))


def _name_words(name: str) -> bytes:
    return index_words(blank_punctuation(name).split())
