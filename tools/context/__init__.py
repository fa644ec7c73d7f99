"""`context`: what do I need to read for this?

query → search → evidence → rank → one of the answers. `narrow`, `story` and `places` each write one kind.
"""

import fnmatch
from collections.abc import Collection, Sequence

from ...indexer.errors import DaypackError
from ..lookup.names import near_names
from ..packing.pack import Draft, echo, plural
from ..request import Request, is_under
from .evidence import Evidence, follow_calls, gather
from .narrow import definition, message
from .places import places
from .query import MAX_QUERY, Query, read_query
from .rank import Ranking, rank
from .story import story


def context(request: Request, text: str, mode: str = "", *, explain: bool = False) -> Draft:
    if not text.strip():
        raise DaypackError("The query is empty. Give a question, a task or an error; or a `task` id; or mode handover.")
    if len(text) > MAX_QUERY:
        raise DaypackError(f"The query has over {MAX_QUERY:,} characters. Give the part of the log that fails.")
    evidence = gather(request, read_query(text, mode))
    ranking = _ranked(request, evidence)
    if not ranking.values:
        return _nothing(request, evidence.query)
    given = request, evidence, ranking, explain
    asks_how = evidence.query.mode == "question" and not evidence.query.wishes
    return definition(*given) or message(*given) or (asks_how and story(*given)) or places(*given)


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
    return places(request, evidence, ranking, explain=False) if evidence.is_relevant(ranking.values) else Draft()


def _ranked(request: Request, evidence: Evidence) -> Ranking:
    if evidence.query.mode != "question":  # which follows calls in its own way
        follow_calls(request, evidence, rank(evidence).values)
    return rank(evidence)


def _nothing(request: Request, query: Query) -> Draft:
    if not query.weights:
        return Draft(f"{echo(query.title)!r} has no word to search for. Say what the code does, or explore text:WORDS.")
    near = [name for word in list(query.names)[:3] for name in near_names(word, request.view.names())]
    searched = plural(sum(map(request.covers, request.view.paths)), "file") + request.where
    advice = f"Near names: {', '.join(near)}" if near else "Try the code's own words, or explore `.` for a map."
    return Draft(f"No word of {echo(query.title)!r} is in the names, paths or text of {searched}. {advice}")
