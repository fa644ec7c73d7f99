"""Score the first reply without a model: which of the needed files it names, and when the hook stays silent."""

import os
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...server.calls import Session
from ..paths import named_files
from ..stats import table
from .tasks import Task, checkout_of

_SMALL_TALK = Path(__file__).with_name("small_talk.txt")
_MAP_BUDGET = 1200


class Score(NamedTuple):
    files_named: float
    tokens: int


def score_maps(tasks: Sequence[Task], repos: Path, work: Path) -> str:
    """Return the report. The prompts that are not about code are dealt out over the tasks' repositories."""
    os.environ.setdefault("DAYPACK_HOME", str(work / "home"))
    by_root: dict[Path, list[Task]] = defaultdict(list)
    for task in tasks:
        by_root[checkout_of(task, repos, work)].append(task)
    prompts = _SMALL_TALK.read_text(encoding="utf-8").splitlines()
    scores: dict[str, list[Score]] = defaultdict(list)
    silent_on_tasks = silent_on_talk = 0
    for position, (root, own) in enumerate(by_root.items()):
        with Session(root) as session:
            for task in own:
                score = _score(session, task, query=task.query, mode="map", budget=_MAP_BUDGET)
                scores["map, from the person's words"].append(score)
                scores[f"map, {task.kind or 'other'} questions"].append(score)
                if task.agent_query:
                    scores["context, from the agent's query"].append(_score(session, task, query=task.agent_query))
            silent_on_tasks += sum(_is_silent(session, task.query) for task in own)
            silent_on_talk += sum(_is_silent(session, prompt) for prompt in prompts[position :: len(by_root)])
    rows = [
        [
            name,
            str(len(each)),
            f"{statistics.fmean(score.files_named for score in each):.3f}",
            f"{statistics.fmean(score.tokens for score in each):,.0f}",
            f"{max(score.tokens for score in each):,}",
        ]
        for name, each in sorted(scores.items())
    ]
    return (
        f"{table(['reply', 'tasks', 'needed files named', 'mean tokens', 'most tokens'], rows)}\n\n"
        f"The hook is silent on {silent_on_tasks} of {len(tasks)} questions, "
        f"and on {silent_on_talk} of {len(prompts)} prompts that are not about code."
    )


def _score(session: Session, task: Task, **arguments: object) -> Score:
    reply = session.call("context", **arguments)
    needed = {fact.path for fact in task.facts}
    named = named_files(reply.text, frozenset(session.index().view.paths))
    return Score(len(needed.intersection(named)) / len(needed), reply.tokens)


def _is_silent(session: Session, prompt: str) -> bool:
    return not session.run("context", {"query": prompt, "mode": "map"}, flags={"unasked": True}).text
