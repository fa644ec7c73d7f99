"""Each tool's call edges, as (calling file, callee's name, defining file) with paths from the checkout's top."""

import json
from contextlib import closing
from pathlib import Path

import apsw

from ...indexer.decode import decode
from ...indexer.errors import DaypackError
from .score import Edge

# Each peer's database and the calls in it. Where a peer tells constructing from calling, both count.
_PEER_CALLS = {
    "codegraph": (
        ".codegraph/codegraph.db",
        """SELECT caller.file_path, callee.name, callee.file_path FROM edges
           JOIN nodes caller ON caller.id = source JOIN nodes callee ON callee.id = target
           WHERE edges.kind IN ('calls', 'instantiates')""",
    ),
    "code-review-graph": (
        ".code-review-graph/graph.db",
        """SELECT edges.file_path, callee.name, callee.file_path FROM edges
           JOIN nodes callee ON callee.qualified_name = target_qualified WHERE edges.kind = 'CALLS'""",
    ),
}


def parse_export(data: bytes, origin: str) -> set[Edge]:
    """The certain calls in the output of `daypack export --format jsonl`."""
    edges: set[Edge] = set()
    text = decode(data)
    if text is None:
        raise DaypackError(f"{origin} is not text. Pass the output of `daypack export --format jsonl`.")
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip() and (row := json.loads(line))["kind"] == "calls" and row["certain"]:
                edges.add(Edge(row["from_path"], row["to_name"], row["to_path"]))
        except (ValueError, KeyError, TypeError):
            raise DaypackError(
                f"Line {number} of {origin} is no symbol or edge. Pass the output of `daypack export --format jsonl`."
            ) from None
    return edges


def read_peer(name: str, folder: Path) -> set[Edge]:
    """The calls in the database that a peer has built in `folder`."""

    def relative(path: str) -> str:
        return (folder / path).relative_to(folder).as_posix()

    database, query = _PEER_CALLS[name]
    try:
        with closing(apsw.Connection(str(folder / database), apsw.SQLITE_OPEN_READONLY)) as connection:
            rows = connection.execute(query).fetchall()
    except apsw.Error as error:
        raise DaypackError(f"Cannot read {name}'s graph ({error}). Install the version named in the docs.") from None
    return {Edge(relative(str(path)), str(callee), relative(str(target))) for path, callee, target in rows}
