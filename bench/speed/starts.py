"""Time what starts a process: a server, a look-up and the hook.

Invariant: the tools take turns, so that a change in the machine's speed affects them all alike.
"""

import contextlib
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Mapping

from ..peers import DAYPACK, environment, locate
from . import measures
from .measures import BARE, Trial, ms_since, question_about
from .processes import measure, serve

HANDSHAKE = "handshake, ms"
MAP = "map for a prompt as a whole process, ms"
PROMPTS = 10
_BARE_SERVER = "from mcp.server import MCPServer; MCPServer('bare').run()"
_NO_HOOK_LIMIT = {"DAYPACK_HOOK_SECONDS": "120"}  # or a slow hook would give up, and look as fast as its limit

Samples = Iterator[tuple[str, str, float]]  # each is a label, a column and one measurement


def start(trials: Mapping[str, Trial]) -> Samples:
    """Time each server from its start to the handshake and to its first answer, beside a server with no tools."""
    any_trial = next(iter(trials.values()))
    for _ in range(measures.REPEATS):
        for column, trial in trials.items():
            began = time.perf_counter()
            with trial.noting_failure("start"), trial.serve() as client:
                yield HANDSHAKE, column, ms_since(began)
                trial.ask(client, "explore", trial.functions[0].name)
                yield "start to first answer, ms", column, ms_since(began)
        began = time.perf_counter()
        with serve([sys.executable, "-P", "-c", _BARE_SERVER], any_trial.root, environment(any_trial.work)):
            yield HANDSHAKE, BARE, ms_since(began)


def process(trials: Mapping[str, Trial]) -> Samples:
    """Time one look-up as a whole process, first with no server and then beside daypack's."""
    yield from _look_ups(trials, "look-up as a whole process, ms")
    with _daypack_server(trials):
        yield from _look_ups(trials, "look-up beside daypack's server, ms")


def hook(trials: Mapping[str, Trial]) -> Samples:
    """Time daypack's hook beside its warm server, and each peer's command for the same question."""
    maps = 0
    functions = next(iter(trials.values())).functions[-PROMPTS:]
    with _daypack_server(trials):
        for question in map(question_about, functions):
            for column, trial in trials.items():
                with trial.noting_failure("hook"):
                    if trial.tool is DAYPACK:
                        seconds, gave_map = _run_hook(trial, question)
                        maps += gave_map
                    else:
                        seconds = trial.run(trial.tool.ask(question, False)).wall_seconds
                    yield MAP, column, 1000 * seconds
    if "daypack" in trials:
        yield f"maps that the hook sent, for {len(functions)} prompts", "daypack", maps


IN_TURNS: dict[str, Callable[[Mapping[str, Trial]], Samples]] = {"start": start, "process": process, "hook": hook}


def medians(samples: Samples) -> Samples:
    """Yield one figure for each label and column."""
    grouped: dict[tuple[str, str], list[float]] = {}
    for label, column, value in samples:
        grouped.setdefault((label, column), []).append(value)
    return ((label, column, statistics.median(values)) for (label, column), values in grouped.items())


def _look_ups(trials: Mapping[str, Trial], label: str) -> Samples:
    for _, name in next(iter(trials.values())).functions[: measures.REPEATS]:
        for column, trial in trials.items():
            with trial.noting_failure("process"):
                yield label, column, 1000 * trial.run([*trial.tool.look_up, name]).wall_seconds


def _daypack_server(trials: Mapping[str, Trial]) -> contextlib.AbstractContextManager[object]:
    return trials["daypack"].warm() if "daypack" in trials else contextlib.nullcontext()


def _run_hook(trial: Trial, prompt: str) -> tuple[float, bool]:
    """Return the seconds that the hook takes for a prompt, and whether it sent a map."""
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(trial.root), "prompt": prompt})
    variables = environment(trial.work) | _NO_HOOK_LIMIT
    measured = measure([[locate(DAYPACK.program), "hook"]], trial.root, variables, stdin=event.encode())
    return measured.wall_seconds, "additionalContext" in measured.output
