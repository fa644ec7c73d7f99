"""Ask rust-analyzer where each Rust call goes.

It sees the workspace's crates with all their features, and the standard library. No other crate is fetched, and no
build script or procedural macro is run, so a call whose receiver comes from one of those is undecided.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlparse
from urllib.request import url2pathname

from tree_sitter import Node, Parser, Query, QueryCursor
from tree_sitter_language_pack import get_language

STANDARD_CRATES = ("core", "alloc", "std")  # each depends on those before it
GRAMMAR = get_language("rust")
CALLED_NAMES = Query(
    GRAMMAR,
    """
    (call_expression function: [(identifier) @name (field_expression field: (field_identifier) @name)
                                (scoped_identifier name: (_) @name)])
    (generic_function function: [(identifier) @name (field_expression field: (_) @name)
                                 (scoped_identifier name: (_) @name)])
    (token_tree (identifier) @name . (token_tree . "("))
    """,
)


class Place(NamedTuple):
    """This is where a name starts. Rows and columns count from 0, and columns count units of UTF-16."""

    file: Path
    row: int
    column: int


def output_of(*command: str) -> str:
    """Run a command and return what it prints."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        sys.exit(f"Error from {command[0]}: {' '.join(done.stderr.split())[-300:]}")
    return done.stdout


def describe_workspace() -> dict[str, Any]:
    """Return the workspace in the form of `rust-project.json`, with only the dependencies among its own crates."""
    metadata = json.loads(output_of("cargo", "metadata", "--no-deps", "--offline", "--format-version", "1"))
    targets = [(package, target) for package in metadata["packages"] for target in package["targets"]]
    libraries = {package["name"]: number for number, (package, target) in enumerate(targets) if is_library(target)}
    crates: list[dict[str, Any]] = []
    for package, target in targets:
        needed = {
            dependency["rename"] or dependency["name"]: dependency["name"]
            for dependency in package["dependencies"]
            if dependency["kind"] is None or not is_library(target)  # a library's tests may close a cycle
        }
        if not is_library(target):
            needed[package["name"]] = package["name"]
        dependencies = [
            {"crate": libraries[name], "name": alias.replace("-", "_")}
            for alias, name in needed.items()
            if name in libraries
        ]
        features = [f'feature="{feature}"' for feature in package["features"]]
        crates.append(
            {
                "root_module": target["src_path"],
                "edition": target["edition"],
                "deps": dependencies + standard_dependencies(len(targets)),
                "cfg": ["test", *features],
                "is_workspace_member": True,
            }
        )
    return {"crates": crates + standard_crates(first_number=len(crates))}


def standard_crates(first_number: int) -> list[dict[str, Any]]:
    """Describe the standard library by hand, since rust-analyzer would fetch its dependencies to read its manifests."""
    sysroot = output_of("rustc", "--print", "sysroot").strip()
    folder = Path(os.environ.get("RUST_SRC_PATH", f"{sysroot}/lib/rustlib/src/rust/library"))
    if not folder.is_dir():
        sys.exit(f"Error: the standard library's source is not in {folder}")
    return [
        {
            "display_name": name,
            "root_module": str(folder / name / "src" / "lib.rs"),
            "edition": tomllib.loads((folder / name / "Cargo.toml").read_text(encoding="utf-8"))["package"]["edition"],
            "deps": standard_dependencies(first_number)[:position],
            "is_workspace_member": False,
            "source": {"include_dirs": [str(folder)], "exclude_dirs": []},
        }
        for position, name in enumerate(STANDARD_CRATES)
    ]


def standard_dependencies(first_number: int) -> list[dict[str, Any]]:
    """Return a dependency on each crate of the standard library, given the number of the first."""
    return [{"crate": number, "name": name} for number, name in enumerate(STANDARD_CRATES, first_number)]


def is_library(target: dict[str, Any]) -> bool:
    """Tell whether a Cargo target is the one that other crates can use."""
    return any(kind.endswith("lib") or kind == "proc-macro" for kind in target["kind"])


def read_definitions(lsif: str) -> dict[Place, Place]:
    """Return the definition of each name that an LSIF dump resolves."""
    rows = [json.loads(line) for line in lsif.splitlines() if line.startswith("{")]
    by_id = {row["id"]: row for row in rows}
    places: dict[int, Place] = {}
    for row in rows:
        if row["label"] == "contains" and "uri" in by_id[row["outV"]]:
            file = Path(url2pathname(urlparse(str(by_id[row["outV"]]["uri"])).path))
            for range_id in row["inVs"]:
                start = by_id[range_id]["start"]
                places[range_id] = Place(file, start["line"], start["character"])
    result_sets = {row["outV"]: row["inV"] for row in rows if row["label"] == "next"}
    results = {row["outV"]: row["inV"] for row in rows if row["label"] == "textDocument/definition"}
    ranges = {row["outV"]: row["inVs"][0] for row in rows if row["label"] == "item"}
    defining = {range_id: ranges.get(results.get(result_set)) for range_id, result_set in result_sets.items()}
    return {places[use]: places[found] for use, found in defining.items() if found is not None and found in places}


@cache
def lines_of(file: Path) -> list[str]:
    """Return the lines of a file."""
    return file.read_bytes().decode(errors="replace").split("\n")


def called_names(file: Path) -> Iterator[tuple[Place, str]]:
    """Yield each name that is called in a file, also among the tokens that a macro is given."""
    root = Parser(GRAMMAR).parse("\n".join(lines_of(file)).encode()).root_node
    for node in QueryCursor(CALLED_NAMES).captures(root).get("name", []):
        row, byte_column = node.start_point
        before = lines_of(file)[row].encode()[:byte_column].decode()
        after = lines_of(file)[row].encode()[byte_column + node.end_byte - node.start_byte :]
        if after.startswith((b"(", b"::<")) and not before.endswith("fn ") and not is_in_attribute(node):
            yield Place(file, row, len(before.encode("utf-16-le")) // 2), (node.text or b"").decode()


def is_in_attribute(node: Node) -> bool:
    """Tell whether a name stands among the tokens of an attribute, as `all` does in `#[cfg(all(…))]`."""
    parent = node.parent
    while parent and parent.type == "token_tree":
        parent = parent.parent
    return parent is not None and parent.type == "attribute"


def verdict(written: str, definition: Place, root: Path) -> tuple[str, str]:
    """Return the callee's name and the file of its body. A variable, variant or required method decides nothing."""
    first_line, *following = lines_of(definition.file)[definition.row :]
    before, after = first_line[: definition.column], first_line[definition.column :]
    name = re.match(r"\w+", after)
    head_end = re.search(r"\{|;\s*$", "\n".join([after, *following]), re.MULTILINE)
    has_body = before.endswith("fn ") and head_end is not None and head_end[0] == "{"
    if not definition.file.is_relative_to(root):
        return written, "-" if has_body or not before.endswith("fn ") else "?"
    if name and (has_body or before.endswith("struct ")):
        return name[0], definition.file.relative_to(root).as_posix()
    return written, "?"


def main() -> None:
    root = Path.cwd()
    files = [root / line.rstrip("\n") for line in sys.stdin]
    print(output_of("rust-analyzer", "--version").strip())
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder) / "rust-project.json"
        project.write_text(json.dumps(describe_workspace()), encoding="utf-8")
        definitions = read_definitions(output_of("rust-analyzer", "lsif", str(project)))
    for file in files:
        for place, written in called_names(file):
            name, target = verdict(written, definitions[place], root) if place in definitions else (written, "?")
            print(file.relative_to(root).as_posix(), place.row + 1, name, target, sep="\t")


if __name__ == "__main__":
    main()
