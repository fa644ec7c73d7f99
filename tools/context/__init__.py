"""`context`: what do I need to read for this?"""

from ...indexer.chunks import prose_lines
from ...indexer.errors import DaypackError
from ...indexer.languages import is_code
from ..pack import Draft, Item, Span, echo
from ..quote import lines_of, quote, span_of
from ..request import Request
from .evidence import gather
from .query import MAX_QUERY, read_query
from .rank import rank


def context(request: Request, text: str, mode: str = "", *, explain: bool = False) -> Draft:
    if not text.strip():
        raise DaypackError("The query is empty. Give a question, a task or an error; or a `task` id; or mode handover.")
    if len(text) > MAX_QUERY:
        raise DaypackError(f"The query has over {MAX_QUERY:,} characters. Give the part of the log that fails.")
    view = request.view
    evidence = gather(request, read_query(text, mode))
    ranking = rank(evidence)
    order = {path: place for place, path in enumerate(ranking.files)}
    chunks = [chunk for chunk, value in ranking.values.items() if value > 0.1][:60]
    items: list[Item] = []
    for chunk in sorted(chunks, key=lambda chunk: (order[chunk.path], chunk.start)):
        owner = evidence.owners.get(chunk)
        whole = span_of(owner) if owner else Span(chunk.path, chunk.start, chunk.end, "")
        lines = lines_of(view, chunk.path)[chunk.start - 1 : chunk.end]
        prose = prose_lines(lines) if is_code(view.files[chunk.path].language) else [False] * len(lines)
        keep = [number for number, hidden in enumerate(prose, chunk.start) if not hidden]
        items.append(Item([quote(view, whole, keep, ranking.values[chunk])], path=chunk.path))
    return Draft("" if items else f"Nothing matches {echo(text)!r}.", items)
