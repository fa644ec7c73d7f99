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
from ..text.roles import role_of, says_generated
from ..text.secrets import MASK, mask
from ..text.words import blank_punctuation, index_words
from .chunks import cut

CHUNK_BITS = 14  # a search row's id is its file's id, then this many bits for the chunk; chunk 0 is the path
MAX_DATA_BYTES = 2**20
_MINIFIED_LINE = 2000
_PATH_ONLY = ": only its path is indexed"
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
    path: str
    stamp: int
    digest: int = 0  # 0 for a file whose text is not available
    note: str = ""  # why the file is skipped, wholly or in part
    language: str = ""
    generated: bool = False
    masked: bool = False  # it may hold a secret
    symbols: int = 0
    names: Sequence[str] = ()
    facts: bytes = b""
    chunks: bytes = b""  # four numbers for each row: start, end, owner, count of words
    rows: Sequence[tuple[bytes, bytes]] = ()  # words of the name and of the body
    mentions: bytes = b""


def build_record(root: Path, job: Job) -> Record | None:
    """None if the file is gone."""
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
    text = "" if bulk else mask(path, text)
    facts, note = (NO_FACTS, bulk + _PATH_ONLY) if bulk else facts_of(path, text, language)
    chunks, rows, mentions = _search_rows(path, text, facts.symbols)
    return Record(
        path,
        stamp,
        digest_of(path, data),
        note or job.note,
        facts.language,
        says_generated(text),
        bool(bulk) or MASK in text,
        len(facts.symbols),
        sorted(names_of(facts)),
        zlib.compress(marshal.dumps(([*map(tuple, facts.symbols)], facts.binding, facts.keys)), 1),
        chunks,
        rows,
        b" ".join(mentions),
    )


def facts_of(path: str, text: str, language: str | None) -> tuple[Facts, str]:
    """The facts, and why there are none if that needs saying. A `language` of None is told by the file."""
    language = languages.language_of(path, text) if language is None else language
    if bulk := _why_bulk(path, text, language):
        return NO_FACTS, bulk + _PATH_ONLY
    if not language:
        return NO_FACTS, ""
    from .parse import extract

    try:
        return extract(path, text, language), ""
    except Exception as error:  # noqa: BLE001 - one odd file must not stop the index, and `status` shows the cause
        return NO_FACTS, f"searchable as text only: parsing failed with {type(error).__name__}: {error}"


def load_facts(language: str, blob: bytes) -> Facts:
    rows, binding, keys = marshal.loads(zlib.decompress(blob))
    return Facts(language, [*map(Symbol._make, rows)], binding, keys)


def names_of(facts: Facts) -> set[str]:
    return {*(symbol.name for symbol in facts.symbols if symbol.kind != "test"), *facts.keys}


def _why_bulk(path: str, text: str, language: str) -> str:
    """Machine-made bulk would slow the index and drown the search, so only its path is indexed."""
    if len(text) > 10 * _MINIFIED_LINE and (
        ".min." in path or (len(text) > _MINIFIED_LINE * (text.count("\n") + 1) and role_of(path) != "docs")
    ):
        return "minified"
    if language and languages.is_code(language):
        return ""
    if path.lower().endswith(_CATALOGUES) or role_of(path) == "generated":
        return "translations, checksums or generated data"
    return "data over 1 MB" if len(text) > MAX_DATA_BYTES else ""


def _search_rows(
    path: str, text: str, symbols: Sequence[Symbol]
) -> tuple[bytes, list[tuple[bytes, bytes]], set[bytes]]:
    """The table of chunks, their words, and every identifier."""
    lines, mentions = blank_punctuation(text).split(b"\n"), set[bytes]()
    rows = [(_name_words(path), b"")]
    table = array("i", (0, 0, -1, 0))
    for start, end, owner in cut(text.split("\n"), symbols):
        if len(rows) == 2**CHUNK_BITS - 1:  # the last row takes the rest
            end, owner = len(lines), -1
        mentions.update(identifiers := b" ".join(lines[start - 1 : end]).split())
        if body := index_words(identifiers):
            rows.append((_name_words(symbols[owner].name) if owner >= 0 else b"", body))
            table.extend((start, end, owner, body.count(b" ")))
        if end == len(lines):
            break
    return table.tobytes(), rows, mentions


def _name_words(name: str) -> bytes:
    return index_words(blank_punctuation(name).split())
