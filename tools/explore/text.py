"""`text:WORDS`: every line that holds these exact characters."""

import re
from collections.abc import Iterator

from ...indexer.errors import DaypackError
from ...indexer.text.decode import decode
from ...indexer.text.roles import role_of
from ..packing.pack import Draft, Item, echo, listing, plural
from ..packing.quote import owner_of, site
from ..request import Request


def find_text(request: Request, needle: str, offset: int) -> Draft:
    if not needle.strip():
        raise DaypackError("`text:` needs the words to look for, such as text:connection refused.")
    unquoted = needle.strip()
    if len(unquoted) > 2 and unquoted[0] == unquoted[-1] in "\"'`":
        unquoted = unquoted[1:-1]
    attempts = dict.fromkeys([(needle, False), (unquoted, False), (unquoted, True)])
    for words, any_case in attempts:
        if places := list(occurrences(request, words, any_case=any_case)):
            head = (
                f"{plural(len(places), 'line')} in {plural(len({path for path, _ in places}), 'file')}{request.where}"
            )

            def render(place: tuple[str, int], words: str = words) -> Item:
                return Item([site(request.view, *place, owner_of(request.view, *place), about=words)], path=place[0])

            return listing(f"{head}, in another case" if any_case else head, places, offset, render=render)
    searched = plural(sum(map(request.covers, request.view.paths)), "file")
    return Draft(
        f"No line holds {echo(needle)!r} in {searched}{request.where}. "
        "`context` also finds a message that is split or has run-time values in it."
    )


def occurrences(request: Request, needle: str, *, any_case: bool = False) -> Iterator[tuple[str, int]]:
    """Path and line, source files first."""
    view = request.view
    # The first and last word may be parts of longer ones; any other can be looked up.
    inner = re.findall(r"(?<=\W)\w+(?=\W)", needle) if needle.isascii() else []
    paths = {*view.mentioning(" ".join(inner[:20])), *view.notes} if inner else view.paths
    needle = needle.lower() if any_case else needle
    for path in sorted(paths, key=lambda path: (role_of(path) != "source", path)):
        if not (path in view.paths and request.covers(path) and view.check_deadline()):
            continue
        text = decode(view.data(path)) or ""
        if needle not in (text.lower() if any_case else text):
            continue
        text = view.text(path).lower() if any_case else view.text(path)  # masked, so that a secret cannot be guessed
        line, done = 1, 0
        while (at := text.find(needle, done)) >= 0:
            line += text.count("\n", done, at)
            yield path, line
            line_end = text.find("\n", at)
            done = len(text) if line_end == -1 else line_end
            if needle[0] == "\n":
                line, done = line + 1, done + 1
