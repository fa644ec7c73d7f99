"""Each measure here takes one tool on its own copy of a tree, and yields figures. None knows which tool it has."""

import contextlib
import random
import re
import secrets
import statistics
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ...indexer.errors import DaypackError
from ..checkouts import INDEX_FOLDERS, write_git
from ..parsing import Definition, definitions, parsable_files
from ..paths import is_source, named_files
from ..peers import Command, Peer, environment, locate
from ..stats import percentile
from .processes import Client, Measurement, measure, sample, serve

REPEATS = 5
CALLS = 20
SWITCHED_FILES = 200
DEFINITIONS = 500
IDLE_SECONDS = 10
FRESH_SECONDS = 60
SETTLE_SECONDS = 1  # for what a server does after its first answer, such as starting to watch
BARE = "bare"  # the column of a floor: the least that the job could take
COLD_INDEX, SERVER_MEMORY, SOURCE = "cold index, s", "server's memory, MB", "product source answers, s"
SOURCE_SECONDS = 600
_SOURCE_IS_IN = "the product's source is done"
_PROBES = {
    ".py": "def {}():\n    return 1",
    ".go": "func {}() int {{ return 1 }}",
    ".rs": "fn {}() -> u8 {{ 1 }}",
    ".java": "class Of{0} {{ int {0}() {{ return 1; }} }}",
}
_SCRIPT_PROBE = "function {}() {{ return 1 }}"
Figures = Iterator[tuple[str, float]]


class SampledFunction(NamedTuple):
    path: str
    name: str


@dataclass(frozen=True)
class Trial:
    """A trial is a tool on its copy of a tree. `work` holds its home, and `functions` are those to ask about."""

    tool: Peer
    root: Path
    work: Path
    functions: Sequence[SampledFunction]
    notes: list[str] = field(default_factory=list[str])

    def run(self, *commands: Command) -> Measurement:
        full_commands = [[locate(self.tool.program), *command] for command in commands]
        return measure(full_commands, self.root, environment(self.work))

    def serve(self) -> contextlib.AbstractContextManager[Client]:
        return serve([locate(self.tool.program), *self.tool.serve], self.root, environment(self.work))

    @contextlib.contextmanager
    def warm(self) -> Generator[Client]:
        """Start the tool's server, and yield a client once it has answered a first call and settled."""
        with self.serve() as client:
            self.ask(client, "explore", self.functions[0].name)
            time.sleep(SETTLE_SECONDS)
            self.ask(client, "explore", self.functions[0].name)  # which waits for what is left of that
            yield client

    @contextlib.contextmanager
    def noting_failure(self, measure_name: str) -> Generator[None]:
        """Turn a failure into a note, so that the other measures are still taken."""
        try:
            yield
        except DaypackError as error:
            self.notes.append(f"{measure_name} failed: {' '.join(str(error).split())}")

    def ask(self, client: Client, kind: str, words: str = "") -> str:
        name, arguments = self.tool.calls[kind]
        return client.call(name, {key: value.format(words) for key, value in arguments.items()})


def pick_functions(root: Path) -> list[SampledFunction]:
    """Pick one function from each of some source files, the same on every run."""
    generator = random.Random(0)
    functions: list[SampledFunction] = []
    files = [path for path in parsable_files(root) if is_source(path)]
    for path in generator.sample(files, len(files)):
        if names := [d.name for d in definitions(path, (root / path).read_bytes()) if d.is_function]:
            functions.append(SampledFunction(path, generator.choice(names)))
        if len(functions) == SWITCHED_FILES:
            break
    if not functions:
        raise DaypackError(
            f"{root.name} has no function in Python, JavaScript, TypeScript, Go, Rust or Java to ask about."
        )
    return functions


def cold_index(trial: Trial) -> Figures:
    """Measure the first indexing of the tree, and the size of the index."""
    measured = trial.run(*trial.tool.index)
    yield COLD_INDEX, measured.wall_seconds
    yield "cold index, CPU s", measured.cpu_seconds
    yield "cold index, peak MB", measured.peak_megabytes
    folders = [trial.work / "home" / "cache", *(trial.root / name for name in INDEX_FOLDERS)]
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    yield "index on disk, MB", sum(file.stat().st_size for file in files) / 1e6


def product_source(trial: Trial) -> Figures:
    """Time a server with no index, from its start until a reply is complete or vouches for all product source."""
    began = time.perf_counter()
    with replace(trial, work=trial.work / "cold").serve() as client:
        while True:
            first_line, _, _ = trial.ask(client, "explore", trial.functions[0].name).partition("\n")
            seconds = time.perf_counter() - began
            if not first_line.startswith("incomplete") or _SOURCE_IS_IN in first_line:
                break
            if seconds > SOURCE_SECONDS:
                raise DaypackError(f"no answer for the product's source in {SOURCE_SECONDS} s")
    yield SOURCE, seconds


def calls(trial: Trial) -> Figures:
    """Time each kind of call on a warm server, and measure the server's memory after them."""
    functions = trial.functions[-CALLS:]
    questions = [question_about(function) for function in functions]
    asked = {"context": questions, "explore": [name for _, name in functions], "detect_changes": [""] * len(functions)}
    _append_probe(trial.root / trial.functions[0].path)  # so that there is a change to detect
    with trial.warm() as client:
        for kind in asked:
            if kind not in trial.tool.calls:
                continue
            times: list[float] = []
            for words in asked[kind]:
                began = time.perf_counter()
                trial.ask(client, kind, words)
                times.append(ms_since(began))
            yield f"{kind} p50, ms", percentile(times, 50)
            yield f"{kind} p95, ms", percentile(times, 95)
        yield SERVER_MEMORY, sample(client.process.pid).megabytes


def save(trial: Trial) -> Figures:
    """Time how long a saved function takes to appear in an answer."""
    with trial.warm() as client:
        times = [
            _ms_until_seen(trial, client, [_append_probe(trial.root / path)]) for path, _ in trial.functions[:REPEATS]
        ]
    yield "save to answer, ms", statistics.median(times)


def branch(trial: Trial) -> Figures:
    """Time how long a switch of branches takes to appear in an answer."""
    write_git(trial.root, "switch", "--quiet", "--create", "other")
    names = [_append_probe(trial.root / path) for path, _ in sorted(trial.functions)]
    write_git(trial.root, "commit", "--quiet", "--all", "--message=Other")
    write_git(trial.root, "switch", "--quiet", "main")
    with trial.warm() as client:
        write_git(trial.root, "switch", "--quiet", "other")
        yield f"switch of {len(names)} files to answer, ms", _ms_until_seen(trial, client, [names[0], names[-1]])


def idle(trial: Trial) -> Figures:
    """Measure the CPU that a warm server uses while nothing is asked of it."""
    with trial.warm() as client:
        time.sleep(2 * SETTLE_SECONDS)
        before = sample(client.process.pid).cpu_seconds
        time.sleep(IDLE_SECONDS)
        spent = sum(seconds - before.get(pid, 0) for pid, seconds in sample(client.process.pid).cpu_seconds.items())
    yield "idle, % of a core", 100 * spent / IDLE_SECONDS


def worktree(trial: Trial) -> Figures:
    """Time the indexing of a second work tree of the same repository."""
    second = trial.root.with_name("second")
    write_git(trial.root, "worktree", "add", "--quiet", "--detach", str(second))
    yield "second worktree, s", replace(trial, root=second).run(*trial.tool.index).wall_seconds


def find_definitions(trial: Trial) -> Figures:
    """Count the sampled definitions that are found: the reply names the file first, and shows the definition."""
    paths = parsable_files(trial.root)
    every = [(path, found) for path in paths for found in definitions(path, (trial.root / path).read_bytes())]
    name_counts = Counter(found.name for _, found in every)
    known = set(paths)
    hits: dict[str, list[bool]] = {"explore": [], "context": []}
    with trial.warm() as client:
        for path, found in random.Random(0).sample(every, min(DEFINITIONS, len(every))):
            asked = {"explore": f"{path}:{found.name}"}
            if name_counts[found.name] == 1:
                asked["context"] = found.name
            for kind, words in asked.items():
                text = trial.ask(client, kind, words)
                is_hit = _shows_definition(text, path, found) and named_files(text, known)[:1] == [path]
                hits[kind].append(is_hit)
                if not is_hit:
                    trial.notes.append(f"{kind} missed {path}:{found.start} {found.name}")
    yield f"found by explore, of {len(hits['explore'])} definitions", sum(hits["explore"])
    yield f"first in context, of {len(hits['context'])} unique names", sum(hits["context"])


MEASURES: dict[str, Callable[[Trial], Figures]] = {
    "index": cold_index,
    "source": product_source,
    "worktree": worktree,
    "definitions": find_definitions,
    "idle": idle,
    "calls": calls,
    "save": save,
    "branch": branch,
}
OF_DAYPACK_ALONE = (product_source, worktree, find_definitions)


def _shows_definition(text: str, path: str, definition: Definition) -> bool:
    """Say whether a reply quotes the line with the definition's name, gives its location, or lists it by line."""
    if definition.line[:80] in text or re.search(rf"{re.escape(path)}:{definition.start}\b", text):
        return True
    # A list under a file's name has rows such as `12 Type.name`.
    listed_lines = re.findall(rf"^(\d+) (?:\S+\.)?{re.escape(definition.name)}$", text, re.MULTILINE)
    return any(definition.start <= int(line) <= definition.end for line in listed_lines)


def _append_probe(file: Path) -> str:
    """Add a function whose name no index can hold yet, and return that name."""
    name = "probe" + secrets.token_hex(6).translate(str.maketrans("0123456789", "ghijklmnop"))
    with file.open("a", encoding="ascii") as out:
        out.write(f"\n\n{_PROBES.get(file.suffix, _SCRIPT_PROBE).format(name)}\n")
    return name


def _ms_until_seen(trial: Trial, client: Client, names: Sequence[str]) -> float:
    """Ask for each name until the reply defines it, and return the milliseconds that this took.

    A reply may echo the name that it was asked for, but only a definition has a bracket or a qualifier.
    """
    began = time.perf_counter()
    for name in names:
        while not re.search(rf"{name}\(|::{name}", trial.ask(client, "explore", name)):
            if time.perf_counter() - began > FRESH_SECONDS:
                raise DaypackError(f"no correct answer in {FRESH_SECONDS} s")
            time.sleep(0.02)
    return ms_since(began)


def ms_since(began: float) -> float:
    return (time.perf_counter() - began) * 1000


def question_about(function: SampledFunction) -> str:
    return f"how does {words_of(function.name)} work in {words_of(Path(function.path).stem)}"


def words_of(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower() or name
