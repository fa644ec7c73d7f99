"""Time `grep:` through a warm server beside `rg -i`, which take turns on each pattern."""

import shutil
import statistics
import time
from collections.abc import Mapping, Sequence

from ..peers import environment
from .measures import SampledFunction, Trial, ms_since, words_of
from .processes import measure
from .starts import Samples

RIPGREP = "rg -i"
# A model wrote these, in the shapes that agents search for. They are about things that most large projects have.
_GENERAL_PATTERNS = (
    r"max_?retries|retry_?limit|backoff",
    r"rate.?limit",
    r"permission denied|not authorized",
    r"FIXME|XXX",
    r"(read|write|idle)_?timeout",
    r"content-length",
    r"(func|def|fn|function) \w*normalize\w*\(",
    r"cache.*(expire|invalidat)",
    r"already (exists|registered)",
    r"\bsha256\b",
)


def patterns_for(functions: Sequence[SampledFunction]) -> list[str]:
    """Return the general patterns, and as many that are made from the tree's own names."""
    names = [name.replace("$", r"\$") for _, name in functions]
    shapes = ("{0}", r"{0}\(", "{0}|{1}|{2}", r"(func|def|fn|function) .*{0}|\.{1}\(", "{loose}")
    own: list[str] = []
    for number in range(len(_GENERAL_PATTERNS)):
        three = [names[(3 * number + step) % len(names)] for step in range(3)]
        own.append(shapes[number % len(shapes)].format(*three, loose=words_of(three[0]).replace(" ", ".?")))
    return [*_GENERAL_PATTERNS, *own]


def grep(trials: Mapping[str, Trial]) -> Samples:
    """Yield each pattern's times. The slowest includes what the server loads for its first search."""
    trial, ripgrep = trials.get("daypack"), shutil.which("rg")
    if not trial:
        return
    times: dict[str, list[float]] = {"daypack": []}
    if not ripgrep:
        trial.notes.append("grep has no floor, because rg is not on PATH")
    with trial.noting_failure("grep"), trial.warm() as client:
        for pattern in patterns_for(trial.functions):
            began = time.perf_counter()
            trial.ask(client, "explore", f"grep:{pattern}")
            times["daypack"].append(ms_since(began))
            if ripgrep:
                command = [ripgrep, "-i", "-n", "-e", pattern, "."]
                measured = measure([command], trial.root, environment(trial.work), ok=(0, 1))
                times.setdefault(RIPGREP, []).append(1000 * measured.wall_seconds)
        for column, values in times.items():
            yield "grep p50, ms", column, statistics.median(values)
            yield "grep slowest, ms", column, max(values)
