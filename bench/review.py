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
_STAMP = re.compile(rb"""version\w*(?: +string)?[ "']*[:=>][ "']*v?\d+\.\d+\.(?P<patch>\d+)""", re.IGNORECASE)
_MOST_STAMPS = 3


@dataclass(frozen=True)
class Change:
    """A change is one file's edit. It names the functions that the edit touches, and all those of the file."""

    path: str
    content: bytes
    touched_functions: Set[str]
    all_functions: Set[str]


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
            first_tool_records = results[tools[0]]
            totals = report(workload, results, measures)
            missed = misses(cases, first_tool_records)
            full += [totals, missed]
            brief.append(totals)
            if len(rows) == 1:  # for a single task, the reply itself is printed too
                brief += [missed, first_tool_records[0].text]
    (folder / "report.md").write_text("\n\n".join(full) + "\n", encoding="utf-8")
    click.echo("\n\n".join([*brief, f"The report with the misses, and every reply: {folder}"]))


def first_function(text: str, path: str, names: Set[str]) -> str | None:
    """Return the first of `names` in the text.

    Of `Type.name` only the last part counts, since a constructor is `Type`.
    """
    words = re.findall(r"(?<![\w$#/])[\w$#]+(?![\w$#/]|\.[\w$#])", text.replace(path, " "))
    return next((word for word in words if word in names), None)


def _commit_cases(repos: Path, row: Mapping[str, Any]) -> dict[str, Case]:
    """Return the cases that one commit gives, by workload."""
    clone = find_clone(repos, row["repo"])
    path = row["apply"]
    commit = resolve(clone, row["commit"])
    parent = Snapshot(clone, resolve(clone, f"{commit}^"))
    paths = parent.paths()
    content = git(clone, "cat-file", "blob", f"{commit}:{path}")
    before = git(clone, "cat-file", "blob", f"{parent.rev}:{path}") if path in paths else b""
    old_functions, new_functions = _functions(path, before), _functions(path, content)
    touched: list[Definition] = []
    for old_lines, new_lines in hunks(clone, parent.rev, commit, path):
        touched += _overlapping(old_functions, old_lines) + _overlapping(new_functions, new_lines)
    change = Change(
        path,
        content,
        touched_functions={function.name for function in touched},
        all_functions={function.name for function in old_functions + new_functions},
    )
    gold = {measure: set(row[measure]) for measure in MEASURES[HIDDEN] if row.get(measure)}
    judge = partial(_judge_hidden, paths, path, gold)
    hidden = Case(
        id=commit[:12],
        repo=row["repo"],
        source=parent,
        request=Request(changed=[path]),
        judge=judge,
        edit=partial(_applied, {path: content}),
        truth=digest(row),
    )
    cases = {HIDDEN: hidden}
    if "companion" not in gold:
        stamps = {name: git(clone, "cat-file", "blob", f"{parent.rev}:{name}") for name in _stamp_files(paths)}
        cases |= _matched_cases(commit[:12], row["repo"], parent, paths, change, stamps)
    return cases


def _kubernetes_cases(tree: Path | None) -> Iterator[dict[str, Case]]:
    """Yield the cases for three made-up edits, each of which adds a statement to a file's longest function."""
    if not tree:
        return
    paths = {file.relative_to(tree).as_posix() for file in tree.rglob("*") if file.is_file()}
    if missing := set(KUBERNETES_FILES) - paths:
        raise DaypackError(f"{tree} has no {min(missing)}. Pass --kubernetes the top of a Kubernetes tree.")
    stamps = {name: (tree / name).read_bytes() for name in _stamp_files(paths)}
    for path in KUBERNETES_FILES:
        source = (tree / path).read_bytes()
        found = _functions(path, source)
        lines = source.split(b"\n")
        longest = max(found, key=lambda function: function.end - function.start)
        lines.insert(longest.end - 1, b'\tklog.V(5).Info("done")')
        change = Change(path, b"\n".join(lines), {longest.name}, {function.name for function in found})
        yield _matched_cases(Path(path).name, "kubernetes", tree, paths, change, stamps)


def _matched_cases(
    name: str, repo: str, source: Snapshot | Path, paths: Set[str], change: Change, stamps: Mapping[str, bytes]
) -> dict[str, Case]:
    """Return the matched diff's cases: the change alone, and the change with the noise of a release.

    That noise is up to three raised version numbers, and a `VERSION` file.
    """
    bumped: list[tuple[str, bytes]] = []
    for path, data in stamps.items():
        if found := _STAMP.search(data):
            start, end = found.span("patch")
            bumped.append((path, data[:start] + b"%d" % (int(found["patch"]) + 1) + data[end:]))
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
    """Return up to 20 files that may hold a version number, those nearest to the top first."""
    return sorted(filter(_STAMP_FILE.search, paths), key=lambda path: (path.count("/"), path))[:20]


def _functions(path: str, source: bytes) -> list[Definition]:
    return [found for found in definitions(path, source) if found.is_function]


def _overlapping(found: Sequence[Definition], lines: range) -> list[Definition]:
    return [function for function in found if lines and function.start < lines.stop and lines.start <= function.end]


@contextmanager
def _applied(edits: Mapping[str, bytes], root: Path) -> Generator[None]:
    """Write the edits into the checkout for the time of the block, and then restore it."""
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
    is_of_kind = {"tests": is_test, "companion": is_source}
    record.scores = {}
    record.missed = []
    for measure, wanted in gold.items():
        candidates = [path for path in record.files if is_of_kind[measure](path) or path in wanted]
        record.scores[measure] = hit(candidates, wanted, 3)
        if not record.scores[measure]:
            record.missed.append(f"{measure} of {applied}: {', '.join(sorted(wanted))}")


def _judge_matched(paths: Set[str], change: Change, record: Record) -> None:
    record.files = named_files(record.text, paths)
    record.scores = {"file first": hit(record.files, [change.path], 1), "in three": hit(record.files, [change.path], 3)}
    if change.touched_functions:  # else the edit is outside every function
        named = first_function(record.text, change.path, change.all_functions)
        record.scores["function first"] = 1.0 if named in change.touched_functions else 0.0
    wanted = f"{change.path} {', '.join(sorted(change.touched_functions))}"
    record.missed = [f"{measure}: {wanted}" for measure, score in record.scores.items() if not score]
