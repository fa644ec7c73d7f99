"""`context`: what do I need to read for this?

`query` reads the words, `candidates` finds files and chunks, `features` measures them, `ranking` orders them by
`weights`, and `reply` or `small` lays them out.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ...indexer.errors import DaypackError
from ...indexer.text import globs
from ..lookup.libraries import frame_targets
from ..lookup.names import near_names
from ..packing.pack import Draft, echo, join_lines, plural
from ..request import Request
from .candidates import find_candidates
from .features import measure
from .query import MAX_QUERY, Query, read_query
from .ranking import rank
from .reply import FOR_KEYWORDS, FOR_QUESTION, FOR_REPORT, MAP_ONLY, Mix, draft_reply
from .small import definition_reply, message_reply
from .strength import is_about_the_code, is_weak

_MAP_HEAD = "daypack map: the definitions that match these words best, by file, with their lines."
_WEAK_HEAD = "weak match: no place has most of these words, so the code may call this something else."


def context(request: Request, text: str, mode: str = "", *, explain: bool = False, unasked: bool = False) -> Draft:
    """Answer a query. A map that was `unasked` for is empty unless it is likely to be of use."""
    if not text.strip():
        raise DaypackError("The query is empty. Give a question, a task or an error; or a `task` id; or mode handover.")
    if len(text) > MAX_QUERY:
        raise DaypackError(f"The query has over {MAX_QUERY:,} characters. Give the part of the log that fails.")
    query = read_query(text, mode)
    found = find_candidates(request, query)
    features = measure(request, found, follow_calls=mode != "map")
    files = rank(features, query.style)
    in_libraries = frame_targets(request, [(frame.path, frame.line) for frame in query.frames]) if query.frames else []
    library_line = f"frames in libraries: {', '.join(in_libraries)}" if in_libraries else ""
    if not files:
        return Draft("" if unasked else join_lines(library_line, _nothing(request, query)))
    if mode != "map":
        small = definition_reply(request, found, files) or message_reply(request, found, features, files)
        if small:
            why = "why: the query is its name" if query.is_name else "why: the query's message is written here"
            return replace(small, head=join_lines(why if explain else "", small.head))
    if unasked and not is_about_the_code(request.view, found, files):
        return Draft()
    weak = not unasked and is_weak(request.view, found, files)
    draft = draft_reply(request, found, features, files, _mix(query, mode), explain=explain)
    return replace(
        draft, head=join_lines(_MAP_HEAD if mode == "map" else "", _WEAK_HEAD if weak else "", library_line, draft.head)
    )


def code_for(request: Request, text: str, *, paths: Sequence[str] = (), exclude: Collection[str] = ()) -> Draft:
    """Return the code that a task concerns, favouring `paths` (files, folders or globs), if any is relevant."""
    favoured = {path for pattern in paths if pattern for path in request.view.paths if globs.covers(pattern, path)}
    found = find_candidates(request, read_query(text, "implement"), favoured, exclude)
    features = measure(request, found, follow_calls=True)
    files = rank(features, "report")
    if not files or is_weak(request.view, found, files):
        return Draft()
    return draft_reply(request, found, features, files, FOR_REPORT, explain=False)


def _mix(query: Query, mode: str) -> Mix:
    if mode == "map":
        return MAP_ONLY
    if query.style == "report":
        return FOR_REPORT
    return FOR_QUESTION if query.is_question or query.style == "speech" else FOR_KEYWORDS


def _nothing(request: Request, query: Query) -> str:
    if not query.weights:
        return f"{echo(query.title)!r} has no word to search for. Say what the code does, or explore grep:REGEX."
    near = [name for word in list(query.names)[:3] for name in near_names(word, request.view.names())]
    searched = plural(sum(map(request.covers, request.view.paths)), "file") + request.where
    advice = f"Near names: {', '.join(near)}" if near else "Try the code's own words, or explore `.` for a map."
    return f"No word of {echo(query.title)!r} is in the names, paths or text of {searched}. {advice}"
