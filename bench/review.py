"""`daypack bench review`: give each tool a parent tree with one file changed, and score what it names.

The truth comes from git and from a bare parse, never from daypack's index.
"""

import re
from collections.abc import Generator, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..indexer.errors import DaypackError
from ..indexer.git import git
from .adapters import Request
from .checkouts import Snapshot, find_clone, hunks, resolve, write_git
from .options import FILE, FOLDER, only_option, read_tasks, repos_option, tool_option, work_option
from .parsing import Definition, definitions
from .paths import is_source, is_test, named_files
from .peers import PEERS
from .records import Case, Record, digest, run
from .report import gather, misses, report
from .retrieval.scoring import hit

MATCHED_BUDGET = 130
HIDDEN, MATCHED, NOISY = "hidden half", "matched diff", "matched diff with version stamps"
_MATCHED_MEASURES = ("file first", "function first", "in three")
MEASURES = {HIDDEN: ("tests", "companion"), MATCHED: _MATCHED_MEASURES, NOISY: _MATCHED_MEASURES}
KUBERNETES_FILES = (
    "pkg/kubelet/status/status_manager.go",
    "staging/src/k8s.io/client-go/tools/clientcmd/loader.go",
    "pkg/proxy/winkernel/proxier.go",
)
_CAVEAT = "The diff gives the answer away: the matched diff shows what it costs to be told, and whether noise misleads."
_STAMP_FILE = re.compile(
    r"(^|/)(package\.json|jsr\.json|pom\.xml|Cargo\.toml|pyproject\.toml|version(\.\w+|/base\.go))$"
)
_STAMP = re.compile(rb"""version\w*(?: +string)?[ "']*[:=>][ "']*v?\d+\.\d+\.(\d+)""", re.IGNORECASE)
_MOST_STAMPS = 3


@dataclass(frozen=True)
class Change:
    """One file's edit. `inside` names the functions that it touches, `among` all of the file's."""

    path: str
    content: bytes
    inside: Set[str]
    among: Set[str]


@click.command()
@click.argument("tasks", type=FILE)
@repos_option
@work_option
@tool_option(["daypack", "paths", *PEERS], "daypack", "paths")
@only_option
@click.option("--kubernetes", type=FOLDER, help="A Kubernetes tree. Adds three made-up edits to the matched diff.")
def review(tasks: Path, repos: Path, work: Path, tools: Sequence[str], only: str, kubernetes: Path | None) -> None:
    """From one changed file, name the change, its tests and its companions."""
    rows = [*read_tasks(tasks, partial(_commit_cases, repos)), *_kubernetes_cases(kubernetes)]
    rows = [row for row in rows if any(only in case.id or only in case.repo for case in row.values())]
    if not rows:
        raise DaypackError(f"No task has {only!r} in its id or repository. Change --only.")
    folder = work / "records" / "review"
    for tool in tools:
        run([case for row in rows for case in row.values()], tool, work, folder)
    brief, full = [_CAVEAT], [_CAVEAT]
    for workload, measures in MEASURES.items():
        if cases := [row[workload] for row in rows if workload in row]:
            results = gather(cases, folder)
            parts = [report(workload, results, measures), misses(cases, results[tools[0]])]
            brief += [*parts, results[tools[0]][0].text] if len(rows) == 1 else parts[:1]
            full += parts
    (folder / "report.md").write_text("\n\n".join(full) + "\n", encoding="utf-8")
    click.echo("\n\n".join([*brief, f"The report with the misses, and every reply: {folder}"]))


def first_function(text: str, path: str, names: Set[str]) -> str | None:
    """The first of `names` in the text. Of `Type.name` only the last part counts, since a constructor is `Type`."""
    words = re.findall(r"(?<![\w$#/])[\w$#]+(?![\w$#/]|\.[\w$#])", text.replace(path, " "))
    return next((word for word in words if word in names), None)


def _commit_cases(repos: Path, row: Mapping[str, Any]) -> dict[str, Case]:
    clone, path = find_clone(repos, row["repo"]), row["apply"]
    commit = resolve(clone, row["commit"])
    parent = Snapshot(clone, resolve(clone, f"{commit}^"))
    paths = parent.paths()
    content = git(clone, "cat-file", "blob", f"{commit}:{path}")
    before = git(clone, "cat-file", "blob", f"{parent.rev}:{path}") if path in paths else b""
    changed = hunks(clone, parent.rev, commit, path)
    sides = _functions(path, before), _functions(path, content)
    inside = {f.name for hunk in changed for side, lines in zip(sides, hunk, strict=True) for f in _around(side, lines)}
    change = Change(path, content, inside, {function.name for side in sides for function in side})
    gold = {measure: set(row[measure]) for measure in MEASURES[HIDDEN] if row.get(measure)}
    judge = partial(_judge_hidden, paths, path, gold)
    request, edit = Request(changed=[path]), partial(_applied, {path: content})
    cases = {HIDDEN: Case(commit[:12], row["repo"], parent, request, judge, edit, digest(row))}
    if "companion" not in gold:
        stamps = {name: git(clone, "cat-file", "blob", f"{parent.rev}:{name}") for name in _stamp_files(paths)}
        cases |= _matched_cases(commit[:12], row["repo"], parent, paths, change, stamps)
    return cases


def _kubernetes_cases(tree: Path | None) -> Iterator[dict[str, Case]]:
    """Each edit adds a statement to the end of the file's longest function."""
    if not tree:
        return
    paths = {file.relative_to(tree).as_posix() for file in tree.rglob("*") if file.is_file()}
    if missing := set(KUBERNETES_FILES) - paths:
        raise DaypackError(f"{tree} has no {min(missing)}. Pass --kubernetes the top of a Kubernetes tree.")
    stamps = {name: (tree / name).read_bytes() for name in _stamp_files(paths)}
    for path in KUBERNETES_FILES:
        source = (tree / path).read_bytes()
        found, lines = _functions(path, source), source.split(b"\n")
        longest = max(found, key=lambda function: function.end - function.start)
        lines.insert(longest.end - 1, b'\tklog.V(5).Info("done")')
        change = Change(path, b"\n".join(lines), {longest.name}, {function.name for function in found})
        yield _matched_cases(Path(path).name, "kubernetes", tree, paths, change, stamps)


def _matched_cases(
    name: str, repo: str, source: Snapshot | Path, paths: Set[str], change: Change, stamps: Mapping[str, bytes]
) -> dict[str, Case]:
    """The noise is a release's: up to three version numbers raised, and a `VERSION` file."""
    bumped = [
        (path, data[: found.start(1)] + b"%d" % (int(found[1]) + 1) + data[found.end(1) :])
        for path, data in stamps.items()
        if (found := _STAMP.search(data))
    ]
    plain = {change.path: change.content}
    noisy = {"VERSION": b"99.0.1\n", **dict(bumped[:_MOST_STAMPS]), **plain}
    judge = partial(_judge_matched, {*paths, *noisy}, change)
    return {
        workload: Case(
            f"{name} {label}",
            repo,
            source,
            Request(changed=sorted(edits), budget=MATCHED_BUDGET),
            judge,
            partial(_applied, edits),
        )
        for workload, label, edits in ((MATCHED, "matched", plain), (NOISY, "noisy", noisy))
    }


def _stamp_files(paths: Set[str]) -> list[str]:
    """Nearest to the top first."""
    return sorted(filter(_STAMP_FILE.search, paths), key=lambda path: (path.count("/"), path))[:20]


def _functions(path: str, source: bytes) -> list[Definition]:
    return [found for found in definitions(path, source) if found.is_function]


def _around(found: Sequence[Definition], lines: range) -> list[Definition]:
    return [function for function in found if lines and function.start < lines.stop and lines.start <= function.end]


@contextmanager
def _applied(edits: Mapping[str, bytes], root: Path) -> Generator[None]:
    write_git(root, "reset", "--quiet", "--hard")  # an interrupted run leaves its edit behind
    for path, content in edits.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content)
    write_git(root, "add", "--force", "--intent-to-add", "--", *edits)
    try:
        yield
    finally:
        write_git(root, "reset", "--quiet", "--hard")


def _judge_hidden(paths: Set[str], applied: str, gold: Mapping[str, Set[str]], record: Record) -> None:
    record.files = [path for path in named_files(record.text, paths) if path != applied]
    kinds = {"tests": is_test, "companion": is_source}
    record.scores = {
        measure: hit([path for path in record.files if kinds[measure](path) or path in wanted], wanted, 3)
        for measure, wanted in gold.items()
    }
    record.missed = [f"{m} of {applied}: {', '.join(sorted(gold[m]))}" for m in gold if not record.scores[m]]


def _judge_matched(paths: Set[str], change: Change, record: Record) -> None:
    record.files = named_files(record.text, paths)
    record.scores = {"file first": hit(record.files, [change.path], 1), "in three": hit(record.files, [change.path], 3)}
    if change.inside:  # else the edit is outside every function
        record.scores["function first"] = float(first_function(record.text, change.path, change.among) in change.inside)
    wanted = f"{change.path} {', '.join(sorted(change.inside))}"
    record.missed = [f"{measure}: {wanted}" for measure, score in record.scores.items() if not score]
