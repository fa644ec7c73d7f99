"""`context`: what do I need to read for this?

query → search → evidence → rank → one of the answers. Only `rank` and `flow` weigh things, and only `answers` writes.
"""

import fnmatch
from collections.abc import Collection, Sequence

from ...indexer.errors import DaypackError
from ..pack import Draft
from ..request import Request, is_under
from . import answers
from .evidence import Evidence, follow_calls, gather
from .query import MAX_QUERY, read_query
from .rank import Ranking, rank


def context(request: Request, text: str, mode: str = "", *, explain: bool = False) -> Draft:
    if not text.strip():
        raise DaypackError("The query is empty. Give a question, a task or an error; or a `task` id; or mode handover.")
    if len(text) > MAX_QUERY:
        raise DaypackError(f"The query has over {MAX_QUERY:,} characters. Give the part of the log that fails.")
    evidence = gather(request, read_query(text, mode))
    return answers.choose(request, evidence, _ranked(request, evidence), explain)


def code_for(request: Request, text: str, *, paths: Sequence[str] = (), exclude: Collection[str] = ()) -> Draft:
    """The code that a task concerns, favouring `paths` (files, folders or globs). No items if none is relevant."""
    patterns = [path.replace("\\", "/").removeprefix("./").rstrip("/") for path in paths]
    favoured = {
        path
        for pattern in filter(None, patterns)
        for path in request.view.paths
        if is_under(path, pattern) or fnmatch.fnmatchcase(path, pattern)
    }
    evidence = gather(request, read_query(text, "implement"), favoured, exclude)
    ranking = _ranked(request, evidence)
    return (
        answers.places(request, evidence, ranking, explain=False) if evidence.is_relevant(ranking.values) else Draft()
    )


def _ranked(request: Request, evidence: Evidence) -> Ranking:
    if evidence.query.mode != "question":  # which follows calls in its own way
        follow_calls(request, evidence, rank(evidence).values)
    return rank(evidence)
