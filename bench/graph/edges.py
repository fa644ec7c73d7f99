"""Read each tool's call edges as (calling file, callee's name, defining file), with paths from the checkout's top."""

import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from ...indexer.errors import DaypackError
from ...indexer.git import git, split_paths
from ...indexer.text.decode import decode
from ..checkouts import copy_tree
from ..peers import PEERS, environment, run_peer
from .score import Edge

# Each peer's database and the calls in it. Where a peer tells constructing from calling, both count.
# A call that a peer stores as a bare name, tied to no definition, is no edge.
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
TOOLS = ("daypack", *_PEER_CALLS)


def run_tool(tool: str, checkout: Path, under: str) -> set[Edge]:
    """Index a throw-away copy of `under` and of the files beside it and above it, such as `tsconfig.json`."""
    scored = checkout / under
    with tempfile.TemporaryDirectory(prefix="daypack-graph-") as temporary:
        work = Path(temporary).resolve()
        for path in split_paths(git(checkout, "ls-files", "-z")):
            file, copy = checkout / path, work / "files" / path
            if file.is_file() and (file.is_relative_to(scored) or scored.is_relative_to(file.parent)):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        root = copy_tree(work / "files", work / "checkout")
        if tool == "daypack":
            return _export(root, work)
        run_peer(tool, PEERS[tool].index, root, work)
        return _read_peer(tool, root)


def _export(root: Path, work: Path) -> set[Edge]:
    command = [sys.executable, "-P", "-c", "from daypack.server.cli import main; main()", "export", "--format", "jsonl"]
    done = subprocess.run(command, cwd=root, env=environment(work), input=b"", capture_output=True)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().split("\n")[-1]
        raise DaypackError(f"daypack export failed ({reason}). Run it in the checkout to see more.")
    return parse_export(done.stdout, "the export")


def parse_export(data: bytes, origin: str) -> set[Edge]:
    """Return the certain calls in the output of `daypack export --format jsonl`. A compiler knows no links."""
    edges: set[Edge] = set()
    text = decode(data)
    if text is None:
        raise DaypackError(f"{origin} is not text. Pass the output of `daypack export --format jsonl`.")
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            if row["kind"] == "calls" and row["certain"] and "link" not in row:
                edges.add(Edge(row["from_path"], row["to_name"], row["to_path"]))
        except (ValueError, KeyError, TypeError):
            raise DaypackError(
                f"Line {number} of {origin} is no symbol or edge. Pass the output of `daypack export --format jsonl`."
            ) from None
    return edges


def _read_peer(name: str, folder: Path) -> set[Edge]:
    """Return the calls in the database that a peer has built in `folder`."""

    def relative(path: str) -> str:
        return (folder / path).relative_to(folder).as_posix()

    database, query = _PEER_CALLS[name]
    try:
        with closing(sqlite3.connect(folder / database)) as connection:
            rows = connection.execute(query).fetchall()
    except sqlite3.Error as error:
        raise DaypackError(f"Cannot read {name}'s graph ({error}). Install the version named in the docs.") from None
    return {Edge(relative(path), callee, relative(target)) for path, callee, target in rows}
