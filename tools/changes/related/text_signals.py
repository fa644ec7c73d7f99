"""The signals for related files that come from their text: documents, lists, and copies of a replaced line.

Invariant: each function only adds signals. `search` weighs them.
"""

import re
from collections.abc import Sequence

from ....indexer.facts import Snapshot, Symbol
from ....indexer.text.roles import role_of
from ...impact.leads import Leads, Signal
from ...packing.pack import echo
from ...packing.quote import lines_of
from ..lists import LeftBehind
from ..model import COSMETIC, Change, ChangedFile
from ..words import IDENTIFIER, is_compound, is_old_copy, longest_first

_RECORD_OF_THE_PAST = re.compile(r"change|history|news|release|migrat|upgrad", re.I)
_MOST_DOCUMENTS_READ = 30
_FEW_DOCUMENTS = 2

_IMPORT_OR_COMMENT = re.compile(r"(import|from|use)\b|[#*/]")
_MOST_LINES_SOUGHT = 20
_SHORTEST_LINE, _LONG_LINE, _LONGEST_LINE = 25, 50, 300  # characters
_MOST_WORDS_LOOKED_UP = 6
_MOST_FILES_READ, _MOST_FILES_READ_FOR_LONG_LINE = 12, 60
_MOST_COPIES = 4  # a line that more files have is an idiom


def add_documents(leads: Leads, change: Change) -> None:
    """Adds the documents that name a changed definition. If its interface is the same, they must be few."""
    symbol = change.old
    if not symbol or change.what == COSMETIC or symbol.kind == "file":
        return
    mentions = _mentions_in_documents(leads.snapshot, symbol)
    if not change.alters_interface and len(mentions) > _FEW_DOCUMENTS:
        return
    strength = 1.0 if change.alters_interface else 0.4
    for path, line in mentions.items():
        leads.add(path, "docs", Signal(strength, f"names {symbol.name}", line))


def _mentions_in_documents(snapshot: Snapshot, symbol: Symbol) -> dict[str, int]:
    """Returns the first line that names a definition in each document, leaving out changelogs and the like."""
    name = re.escape(symbol.name)
    if is_compound(symbol.name):
        mention = re.compile(rf"\b{name}\b")
    else:  # a plain word counts only where it is written as code
        mention = re.compile(rf"`{name}(\(.*)?`|\b{re.escape(symbol.qualified)}\(")
    documents = [
        path
        for path in snapshot.mentioning(symbol.name)
        if role_of(path) == "docs" and not _RECORD_OF_THE_PAST.search(path)
    ]
    first_lines: dict[str, int] = {}
    for path in documents[:_MOST_DOCUMENTS_READ]:
        for number, line in enumerate(lines_of(snapshot, path), 1):
            if mention.search(line):
                first_lines[path] = number
                break
    return first_lines


def add_similar_lists(leads: Leads, lists: Sequence[LeftBehind]) -> None:
    """Adds the files with a list that is like one which gained a member, but may have no need of it."""
    hints = [found for found in lists if not found.is_in_step]
    for found in hints:
        reason = f"also lists {echo(' and '.join(found.siblings[:2]))}"
        leads.add(found.path, "list", Signal(found.share / len(hints) ** 0.25, reason, found.start))


def add_replaced_lines(leads: Leads, files: Sequence[ChangedFile]) -> None:
    """Adds the files that still have a line which the change replaced, since it may be as wrong there."""
    added = {line.text.strip() for file in files for line in file.lines("+")}
    surviving = [change for file in files for change in file.real_changes if change.new]
    removed = {line.text.strip() for change in surviving for line in change.lines if line.sign == "-"}
    for text in longest_first(removed - added)[:_MOST_LINES_SOUGHT]:
        paths = _files_with_line(leads, text)
        if len(paths) > _MOST_COPIES:
            continue
        for path in paths:
            whole = leads.snapshot.text(path)
            number = whole.count("\n", 0, whole.index(text)) + 1
            leads.add(path, "line", Signal(1 / len(paths) ** 0.5, "still has a line that was replaced", number))


def _files_with_line(leads: Leads, text: str) -> list[str]:
    """Returns the files that hold a line's text, or none if the line is too ordinary to seek."""
    words = IDENTIFIER.findall(text)
    if not _SHORTEST_LINE <= len(text) <= _LONGEST_LINE or not words or _IMPORT_OR_COMMENT.match(text):
        return []
    with_rarest_word = min((leads.snapshot.mentioning(word) for word in words[:_MOST_WORDS_LOOKED_UP]), key=len)
    most_files = _MOST_FILES_READ_FOR_LONG_LINE if len(text) > _LONG_LINE else _MOST_FILES_READ
    if len(with_rarest_word) > most_files:
        return []
    paths = [path for path in with_rarest_word if leads.accepts(path) and not is_old_copy(path)]
    return [path for path in paths if text in leads.snapshot.text(path)]
