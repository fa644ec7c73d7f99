"""Run a language's oracle on a checkout and keep its verdicts in a file.

Invariant: a stored truth is used only for the very sources that it was made from.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...indexer.errors import DaypackError
from ...indexer.git import git, split_paths
from ...indexer.home import cache_folder, make_private

LIBRARY, UNDECIDED = "-", "?"
_PROGRAMS = Path(__file__).parent / "oracles"


class Oracle(NamedTuple):
    """An oracle is a program that asks one language's compiler where each call goes."""

    suffixes: tuple[str, ...]
    runner: tuple[str, ...]
    program: str
    remedy: str


ORACLES = (
    Oracle((".py",), (sys.executable, "-P"), "python.py", "Install jedi beside daypack: it is in the `bench` extra"),
    Oracle(
        (".ts", ".tsx", ".mts", ".cts"), ("node",), "typescript.cjs", "Put Node on PATH and typescript@5 on NODE_PATH"
    ),
    Oracle((".go",), ("go", "run"), "golang.go", "Put Go 1.24 or later on PATH"),
    Oracle((".java",), ("java",), "Calls.java", "Put a JDK, 17 or later, on PATH"),
    Oracle(
        (".rs",),
        (sys.executable, "-P"),
        "rust.py",
        "Put cargo and rust-analyzer on PATH, and add the component rust-src or set RUST_SRC_PATH",
    ),
)
# Without these, `go run` and cargo would fetch the checkout's dependencies and toolchain.
_OFFLINE = {
    "GO111MODULE": "off",
    "GOTOOLCHAIN": "local",
    "CARGO_NET_OFFLINE": "true",
    "RUSTUP_AUTO_INSTALL": "0",
    "PYTHONUTF8": "1",
}


class CompilerCall(NamedTuple):
    """This is one call in the source, with the compiler's verdict on where it goes."""

    path: str
    line: int
    name: str
    target: str  # The file that holds the body, LIBRARY or UNDECIDED.


@dataclass(frozen=True)
class Truth:
    compiler: str
    sources: str  # A hash of the files' names and text.
    files: list[str]
    calls: list[CompilerCall]


def find_truth(checkout: Path, under: str = ".", file: Path | None = None) -> Truth:
    """Return the truth for the commonest language below `under`.

    It is read from `file`, or with none from the cache. If it is not there yet, it is made and stored there.
    """
    listed = split_paths(git(checkout, "ls-files", "-z", "--", under))
    counts = Counter(oracle for path in listed for oracle in ORACLES if path.endswith(oracle.suffixes))
    if not counts:
        raise DaypackError(
            f"git tracks no Python, TypeScript, Go, Java or Rust file in {checkout / under}. Check the path."
        )
    [(oracle, _)] = counts.most_common(1)
    files = [path for path in listed if path.endswith(oracle.suffixes) and (checkout / path).is_file()]
    digest = hashlib.sha256()
    for path in files:
        digest.update(os.fsencode(path) + b"\0" + (checkout / path).read_bytes() + b"\0")
    sources = digest.hexdigest()
    if file is None:
        digest.update((_PROGRAMS / oracle.program).read_bytes())
        file = make_private(cache_folder() / "bench") / f"truth-{digest.hexdigest()[:16]}.json"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        compiler, calls = _run_oracle(oracle, checkout, files)
        record = {"v": 1, "compiler": compiler, "sources": sources, "files": files, "calls": calls}
        part = file.with_name(f"{file.name}.{os.getpid()}.part")
        part.write_text(json.dumps(record), encoding="utf-8")
        part.replace(file)
    truth = load_truth(file)
    if truth.sources != sources:
        raise DaypackError(f"{file} was made from other sources. Check the revision and --under, or name a new file.")
    return truth


def load_truth(file: Path) -> Truth:
    try:
        record = json.loads(file.read_bytes())
        if record["v"] != 1:
            raise DaypackError(f"{file} has version {record['v']}, and this release reads 1. Upgrade daypack.")
        return Truth(
            record["compiler"], record["sources"], record["files"], [CompilerCall(*call) for call in record["calls"]]
        )
    except (ValueError, KeyError, TypeError):
        raise DaypackError(f"{file} is no truth file, or is damaged. Delete it or name a new file.") from None


def _run_oracle(oracle: Oracle, checkout: Path, files: list[str]) -> tuple[str, list[CompilerCall]]:
    """Run the oracle on the files, and return its compiler's version and the calls that it found."""
    name, *arguments = oracle.runner
    runner = shutil.which(name)
    if runner is None:
        raise DaypackError(f"The truth for {oracle.suffixes[0]} files needs `{name}`. {oracle.remedy}.")
    done = subprocess.run(
        [runner, *arguments, str(_PROGRAMS / oracle.program)],
        cwd=checkout.resolve(),
        env=os.environ | _OFFLINE,
        input="".join(f"{path}\n" for path in files).encode(errors="surrogateescape"),
        capture_output=True,
    )
    if done.returncode:
        error_lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"status {done.returncode}"]
        reason = next((line for line in error_lines if "Error" in line), error_lines[-1]).strip()
        raise DaypackError(f"The oracle {oracle.program} failed ({reason}). {oracle.remedy}.")
    compiler, *rows = done.stdout.decode(errors="surrogateescape").replace("\r\n", "\n").rstrip("\n").split("\n")
    fields = (row.rsplit("\t", 3) for row in rows)
    return compiler, sorted({CompilerCall(path, int(line), name, target) for path, line, name, target in fields})
