"""The measures. Each takes one tool on its own copy of a tree, and yields figures; none knows which tool it has."""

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

from ...indexer.errors import DaypackError
from ..checkouts import INDEX_FOLDERS, write_git
from ..parsing import definitions, parsable_files
from ..paths import is_source, named_files
from ..peers import Command, Peer, environment, locate
from ..stats import percentile
from .processes import Client, measure, sample, serve

REPEATS = 5
CALLS = 20
SWITCHED_FILES = 200
DEFINITIONS = 500
IDLE_SECONDS = 10
FRESH_SECONDS = 60
SETTLE_SECONDS = 1  # for what a server does after its first answer, such as starting to watch
COLD_INDEX, SERVER_MEMORY, HANDSHAKE = "cold index, s", "server's memory, MB", "handshake, ms"
_PROBES = {
    ".py": "def {}():\n    return 1",
    ".go": "func {}() int {{ return 1 }}",
    ".rs": "fn {}() -> u8 {{ 1 }}",
    ".java": "class Of{0} {{ int {0}() {{ return 1; }} }}",
}
_SCRIPT_PROBE = "function {}() {{ return 1 }}"
Figures = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Trial:
    """A tool on its copy of a tree. `work` holds its home, and `places` the (file, function) pairs to ask about."""

    tool: Peer
    root: Path
    work: Path
    places: Sequence[tuple[str, str]]
    notes: list[str] = field(default_factory=list[str])

    def run(self, *commands: Command) -> tuple[float, float, float]:
        return measure([[locate(self.tool.program), *c] for c in commands], self.root, environment(self.work))

    def serve(self) -> contextlib.AbstractContextManager[Client]:
        return serve([locate(self.tool.program), *self.tool.serve], self.root, environment(self.work))

    @contextlib.contextmanager
    def warm(self) -> Generator[Client]:
        with self.serve() as client:
            self.ask(client, "explore", self.places[0][1])
            time.sleep(SETTLE_SECONDS)
            yield client

    def ask(self, client: Client, kind: str, words: str = "") -> str:
        name, arguments = self.tool.calls[kind]
        return client.call(name, {key: value.format(words) for key, value in arguments.items()})


def pick_places(root: Path) -> list[tuple[str, str]]:
    """One function from each of some source files, the same on every run."""
    draw, places = random.Random(0), list[tuple[str, str]]()
    files = [path for path in parsable_files(root) if is_source(path)]
    for path in draw.sample(files, len(files)):
        if names := [d.name for d in definitions(path, (root / path).read_bytes()) if d.is_function]:
            places.append((path, draw.choice(names)))
        if len(places) == SWITCHED_FILES:
            break
    if not places:
        raise DaypackError(
            f"{root.name} has no function in Python, JavaScript, TypeScript, Go, Rust or Java to ask about."
        )
    return places


def cold_index(trial: Trial) -> Figures:
    figures = trial.run(*trial.tool.index)
    yield from zip((COLD_INDEX, "cold index, CPU s", "cold index, peak MB"), figures, strict=True)
    folders = [trial.work / "home" / "cache", *(trial.root / name for name in INDEX_FOLDERS)]
    yield "index on disk, MB", sum(f.stat().st_size for d in folders for f in d.rglob("*") if f.is_file()) / 1e6


def start(trial: Trial) -> Figures:
    handshakes, answers = list[float](), list[float]()
    for _ in range(REPEATS):
        began = time.perf_counter()
        with trial.serve() as client:
            handshakes.append(_ms_since(began))
            trial.ask(client, "explore", trial.places[0][1])
            answers.append(_ms_since(began))
    yield HANDSHAKE, statistics.median(handshakes)
    yield "start to first answer, ms", statistics.median(answers)


def calls(trial: Trial) -> Figures:
    places = trial.places[-CALLS:]
    questions = [f"how does {_words(name)} work in {_words(Path(path).stem)}" for path, name in places]
    asked = {"context": questions, "explore": [name for _, name in places], "detect_changes": [""] * len(places)}
    _append_probe(trial.root / trial.places[0][0])  # so that there is a change to detect
    with trial.warm() as client:
        for kind in filter(trial.tool.calls.__contains__, asked):
            times: list[float] = []
            for words in asked[kind]:
                began = time.perf_counter()
                trial.ask(client, kind, words)
                times.append(_ms_since(began))
            yield f"{kind} p50, ms", percentile(times, 50)
            yield f"{kind} p95, ms", percentile(times, 95)
        yield SERVER_MEMORY, sample(client.process.pid)[0]


def save(trial: Trial) -> Figures:
    with trial.warm() as client:
        times = [_ms_until_seen(trial, client, [_append_probe(trial.root / p)]) for p, _ in trial.places[:REPEATS]]
    yield "save to answer, ms", statistics.median(times)


def branch(trial: Trial) -> Figures:
    write_git(trial.root, "switch", "--quiet", "--create", "other")
    names = [_append_probe(trial.root / path) for path, _ in sorted(trial.places)]
    write_git(trial.root, "commit", "--quiet", "--all", "--message=Other")
    write_git(trial.root, "switch", "--quiet", "main")
    with trial.warm() as client:
        write_git(trial.root, "switch", "--quiet", "other")
        yield f"switch of {len(names)} files to answer, ms", _ms_until_seen(trial, client, [names[0], names[-1]])


def idle(trial: Trial) -> Figures:
    with trial.warm() as client:
        time.sleep(2 * SETTLE_SECONDS)
        before = sample(client.process.pid)[1]
        time.sleep(IDLE_SECONDS)
        spent = sum(seconds - before.get(pid, 0) for pid, seconds in sample(client.process.pid)[1].items())
    yield "idle, % of a core", 100 * spent / IDLE_SECONDS


def process(trial: Trial) -> Figures:
    times = [trial.run([*trial.tool.look_up, name])[0] for _, name in trial.places[:REPEATS]]
    yield "look-up as a whole process, ms", 1000 * statistics.median(times)


def worktree(trial: Trial) -> Figures:
    second = trial.root.with_name("second")
    write_git(trial.root, "worktree", "add", "--quiet", "--detach", str(second))
    yield "second worktree, s", replace(trial, root=second).run(*trial.tool.index)[0]


def find_definitions(trial: Trial) -> Figures:
    """A definition is found if the reply names its file first and gives its place or the line with its name."""
    paths = parsable_files(trial.root)
    every = [(path, found) for path in paths for found in definitions(path, (trial.root / path).read_bytes())]
    uses, known = Counter(found.name for _, found in every), set(paths)
    hits: dict[str, list[bool]] = {"explore": [], "context": []}
    with trial.warm() as client:
        for path, found in random.Random(0).sample(every, min(DEFINITIONS, len(every))):
            asked = {"explore": f"{path}:{found.name}"} | ({"context": found.name} if uses[found.name] == 1 else {})
            for kind, words in asked.items():
                text = trial.ask(client, kind, words)
                rows = re.findall(rf"^(\d+) (?:\S+\.)?{re.escape(found.name)}$", text, re.M)  # under its file's name
                shown = found.line[:80] in text or re.search(rf"{re.escape(path)}:{found.start}\b", text) is not None
                shown = shown or any(found.start <= int(line) <= found.end for line in rows)
                hits[kind].append(shown and named_files(text, known)[:1] == [path])
                if not hits[kind][-1]:
                    trial.notes.append(f"{kind} missed {path}:{found.start} {found.name}")
    yield f"found by explore, of {len(hits['explore'])} definitions", sum(hits["explore"])
    yield f"first in context, of {len(hits['context'])} unique names", sum(hits["context"])


MEASURES: dict[str, Callable[[Trial], Figures]] = {
    "index": cold_index,
    "start": start,
    "process": process,
    "worktree": worktree,
    "definitions": find_definitions,
    "idle": idle,
    "calls": calls,
    "save": save,
    "branch": branch,
}
OF_DAYPACK_ALONE = (worktree, find_definitions)


def _append_probe(file: Path) -> str:
    """Adds a function whose name no index can hold yet."""
    name = "probe" + secrets.token_hex(6).translate(str.maketrans("0123456789", "ghijklmnop"))
    with file.open("a", encoding="ascii") as out:
        out.write(f"\n\n{_PROBES.get(file.suffix, _SCRIPT_PROBE).format(name)}\n")
    return name


def _ms_until_seen(trial: Trial, client: Client, names: Sequence[str]) -> float:
    """A reply may echo the name that it was asked for, but only a definition has a bracket or a qualifier."""
    began = time.perf_counter()
    for name in names:
        while not re.search(rf"{name}\(|::{name}", trial.ask(client, "explore", name)):
            if time.perf_counter() - began > FRESH_SECONDS:
                raise DaypackError(f"no correct answer in {FRESH_SECONDS} s")
            time.sleep(0.02)
    return _ms_since(began)


def _ms_since(began: float) -> float:
    return (time.perf_counter() - began) * 1000


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower() or name
