"""These are the baselines to beat: BM25 over windows of source, and for reviews the files with a similar path."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import apsw

from ..indexer.git import git, split_paths
from ..indexer.text.decode import decode
from ..tools.packing.tokens import count_tokens
from .paths import has_code_extension, is_source, is_test, similar_paths

WINDOW = 30
DEFAULT_BUDGET = 2000
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# The path weighs 3; tests, docs and examples are scaled by 0.3. A better score is more negative.
_SEARCH = "SELECT text FROM windows WHERE windows MATCH ? ORDER BY bm25(windows, 3, 1) * scale, rowid LIMIT 200"


def index_windows(root: Path) -> Any:
    """Return a database in memory that holds every code file, cut into windows of `WINDOW` lines."""
    db: Any = apsw.Connection(":memory:")  # apsw's stubs are incomplete before Python 3.12
    db.execute("CREATE VIRTUAL TABLE windows USING fts5(path, body, scale UNINDEXED, text UNINDEXED, tokenize=porter)")
    with db:
        for path in filter(has_code_extension, _files(root)):
            lines = [line.strip() for line in (decode((root / path).read_bytes()) or "").split("\n")]
            for start in range(0, len(lines), WINDOW):
                window = lines[start : start + WINDOW]
                body = "\n".join(filter(None, window))
                text = f"{path}:{start + 1}-{start + len(window)}\n{body}\n"
                scale = 1 if is_source(path) else 0.3
                row = " ".join(_terms(path)), " ".join(_terms(body)), scale, text
                db.execute("INSERT INTO windows VALUES (?, ?, ?, ?)", row)
    return db


def search_windows(db: Any, query: str, budget: int | None) -> str:
    """Return the text of the best windows, up to the first that does not fit the budget."""
    terms = " OR ".join(f'"{term}"' for term in dict.fromkeys(map(str.lower, _terms(query))))
    if not terms:
        return ""
    reply = ""
    room = budget or DEFAULT_BUDGET
    for (text,) in db.execute(_SEARCH, (terms,)).fetchall():
        room -= count_tokens(text)
        if room < 0:
            break
        reply += text
    return reply


def review_by_path(root: Path, changed: Sequence[str]) -> str:
    """List the changed files, then the three tests and three source files whose paths are most like the first."""
    similar = similar_paths(changed[0], set(_files(root)))
    tests = [path for path in similar if is_test(path)]
    sources = [path for path in similar if is_source(path)]
    return "\n".join([*changed, *tests[:3], *sources[:3]])


def _terms(text: str) -> list[str]:
    """Return the parts of each identifier, and also whole the identifiers that have several parts."""
    return _PART.findall(text) + [word for word in re.findall(r"[^\W_]+", text) if not _PART.fullmatch(word)]


def _files(root: Path) -> list[str]:
    return [path for path in split_paths(git(root, "ls-files", "-z")) if (root / path).is_file()]
