"""Tell what happened to each definition of a changed file.

Invariant: definitions are paired and then compared, so a line belongs to the definition that holds it in its own
revision. A change is called cosmetic only if the syntax trees agree.
"""

import re
from collections.abc import Sequence

from ...indexer.facts import CALLABLE_KINDS, TYPE_KINDS, VALUE_KINDS, Snapshot, Symbol
from ...indexer.text.notebook import is_notebook
from ...indexer.text.roles import role_of, says_generated
from ..impact.code_files import is_code_file
from ..request import Request
from .code import Token, signature_tokens, tokens
from .file_version import FileVersion
from .importance import is_version_of_dependency
from .line_diff import diff_lines
from .model import COSMETIC, Change, ChangedFile, Comparison, Pair
from .nested import nested_changes
from .pairing import pair_definitions
from .wrapping import added_lines_by_name, is_still_written

VERSION_ONLY = "version"
_VERSION_NUMBER = re.compile(r"\d+(\.\d+)+[\w.+-]*")
_MOST_VERSION_LINES = 10
_MOST_PATCHED_LINES = 20  # of a vendored file that is still compared
_MOST_COMPARED_BY_SYNTAX = 500  # changed definitions of one file; the rest are compared as text
_CONFLICT_START, _CONFLICT_END = re.compile(r"^<{7} ", re.M), re.compile(r"^>{7} ", re.M)
_DATA_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".log", ".geojson")
_LARGEST_DATA = 20_000  # characters of a file of records that is still compared
_MOST_LINES = 200_000  # in the changed definitions that one call keeps, which bounds its memory
_KINDS_WITH_SIGNATURE = (CALLABLE_KINDS | TYPE_KINDS) - {"type"}


def read_files(request: Request, sides: Comparison, pairs: Sequence[Pair]) -> list[ChangedFile]:
    """Returns what changed in each of the files, as far as it gets within the limits of time and size."""
    sides.old.load(pair.old for pair in pairs if pair.old and not pair.note)
    sides.new.load(pair.new for pair in pairs if pair.new and not pair.note)
    files: list[ChangedFile] = []
    lines_kept = 0
    for pair in pairs:
        if lines_kept > _MOST_LINES or not request.view.check_deadline():
            break
        files.append(_read_file(request, sides, pair))
        lines_kept += sum(len(change.lines) for change in files[-1].changes)
    return files


def _read_file(request: Request, sides: Comparison, pair: Pair) -> ChangedFile:
    if reason := _why_unreadable(request, sides, pair) or _why_not_compared(sides, pair):
        return ChangedFile(pair, minor=reason)
    old_path, new_path = pair.old or "", pair.new or ""
    # If one side did not parse, the definitions of the other would all seem added or removed.
    unparsed = _failed_to_parse(request, sides.old, old_path) or _failed_to_parse(request, sides.new, new_path)
    conflict = _first_conflict(sides.new.text(new_path)) if not _first_conflict(sides.old.text(old_path)) else 0
    old = FileVersion(sides.old, old_path, as_text=unparsed or conflict > 0)
    new = FileVersion(sides.new, new_path, as_text=unparsed or conflict > 0)
    changes = _compare_definitions(sides, old, new)
    if request.view.timed_out:
        return ChangedFile(pair, minor="not read in time")
    file = ChangedFile(pair, changes, unparsed=unparsed, conflict=conflict)
    file.nested_changes = list(nested_changes(sides, old, new, file.real_changes))
    if old.language and new.language and any(change.what == "removed" for change in changes):
        file.syntax_error = new.syntax_root.has_error and not old.syntax_root.has_error
    if pair.old == pair.new and not file.real_changes:
        file.minor = COSMETIC if changes else "definitions reordered"
    elif _changes_only_versions(file) and not _changes_a_dependency(file, new):
        file.minor = VERSION_ONLY
    return file


def _first_conflict(text: str) -> int:
    """Returns the line at which the first merge conflict of a text starts, or 0."""
    start = _CONFLICT_START.search(text)
    if not start or not _CONFLICT_END.search(text, start.end()):
        return 0
    return text.count("\n", 0, start.start()) + 1


def _compare_definitions(sides: Comparison, old: FileVersion, new: FileVersion) -> list[Change]:
    """Returns what happened to each definition. One that the parser merely lost sight of has a changed body."""
    changes: list[Change] = []
    for before, after in pair_definitions(old, new):
        by_syntax = len(changes) < _MOST_COMPARED_BY_SYNTAX
        if sides.new.check_deadline() and (change := _compare(old, new, before, after, by_syntax=by_syntax)):
            changes.append(change)
    added = added_lines_by_name(changes)
    for index, change in enumerate(changes):
        is_gone = change.what == "removed" and sides.new.check_deadline()
        if is_gone and is_still_written(old, new, change.symbol, added):
            changes[index] = change._replace(what="body")
    return changes


def _why_unreadable(request: Request, sides: Comparison, pair: Pair) -> str:
    """Returns the reason why a file's text is not available, or "" if it is."""
    if note := pair.note or sides.new.notes.get(pair.path) or sides.old.notes.get(pair.old or ""):
        return note
    if pair.new and pair.new not in sides.new.paths:
        return request.view.notes.get(pair.new, "not indexed")
    return ""


def _why_not_compared(sides: Comparison, pair: Pair) -> str:
    """Returns the reason why a readable file is not worth comparing, or "" if it is."""
    old_text, new_text = sides.old.text(pair.old or ""), sides.new.text(pair.new or "")
    role = role_of(pair.path)
    if role == "vendored" and not _is_patch_by_hand(sides, old_text, new_text):
        return "vendored"
    if role == "generated" or says_generated(new_text or old_text):
        return "lock file" if "lock" in pair.path else "generated"
    if pair.path.endswith(_DATA_SUFFIXES) and max(len(old_text), len(new_text)) > _LARGEST_DATA:
        return "data"
    if old_text == new_text and pair.old == pair.new:
        return "only outputs or metadata" if is_notebook(pair.path) else "line ends, encoding or a masked value"
    return ""


def _is_patch_by_hand(sides: Comparison, old_text: str, new_text: str) -> bool:
    """Tells an edit of a few lines in one vendored file from the update of a library."""
    is_alone = len([pair for pair in sides.pairs if role_of(pair.path) == "vendored"]) == 1
    if not (is_alone and old_text and new_text):
        return False
    return len(set(old_text.split("\n")) ^ set(new_text.split("\n"))) <= _MOST_PATCHED_LINES


def _failed_to_parse(request: Request, snapshot: Snapshot, path: str) -> bool:
    if path.lower().endswith((".html", ".htm")):  # a page is code only in the revisions in which it has a script
        return False
    return is_code_file(request, path) and bool(snapshot.text(path)) and not snapshot.facts(path).language


def _changes_a_dependency(file: ChangedFile, new: FileVersion) -> bool:
    return any(is_version_of_dependency(file.path, new.lines, line.number) for line in file.lines("+"))


def _changes_only_versions(file: ChangedFile) -> bool:
    """Tells whether only version numbers differ, each on a line or in a file whose text or name says "version"."""
    removed = [line.text for line in file.lines("-")]
    added = [line.text for line in file.lines("+")]
    changes_a_function = any(change.symbol.kind in CALLABLE_KINDS for change in file.real_changes)
    if changes_a_function or not 0 < len(added) <= _MOST_VERSION_LINES:
        return False
    if not all(_VERSION_NUMBER.search(line) and "version" in (file.path + line).lower() for line in added):
        return False
    added_without_numbers = [_VERSION_NUMBER.sub("", line) for line in added]
    if not removed:
        return "".join(added_without_numbers).strip() in ("", "v")
    return added_without_numbers == [_VERSION_NUMBER.sub("", line) for line in removed]


def _compare(
    old: FileVersion, new: FileVersion, before: Symbol | None, after: Symbol | None, *, by_syntax: bool
) -> Change | None:
    """Returns what happened between a definition's two revisions, or None if nothing did."""
    old_lines = old.own_lines(before) if before else []
    new_lines = new.own_lines(after) if after else []
    if old_lines == new_lines:
        return None
    lines = diff_lines(old_lines, new_lines, new.line_numbers[after] if after else [])
    if not before or not after:
        return Change("added" if after else "removed", before, after, lines)
    if after is new.top_level and not any(line.text.strip() for line in lines if line.sign != " "):
        # Blank lines that come or go with a definition or a file are no change of their own.
        stands_alone = len(old.definitions) == len(new.definitions) and old.path == new.path
        return Change(COSMETIC, before, after, lines) if stands_alone else None
    what = _kind_of_change(old, new, before, after, by_syntax=by_syntax)
    return Change(what, old=before if old.path else None, new=after if new.path else None, lines=lines)


def _kind_of_change(old: FileVersion, new: FileVersion, before: Symbol, after: Symbol, *, by_syntax: bool) -> str:
    if before.name != after.name and after is not new.top_level:
        return "renamed"
    ordinary = "value" if after.kind in VALUE_KINDS else "body"
    if not (old.language and new.language):
        same_text = _without_blanks(old.own_lines(before)) == _without_blanks(new.own_lines(after))
        return COSMETIC if same_text else ordinary
    if by_syntax and _code_of(old, before) == _code_of(new, after):
        return COSMETIC
    same_opening = old.lines[before.start - 1 : before.head] == new.lines[after.start - 1 : after.head]
    if after.kind not in _KINDS_WITH_SIGNATURE or same_opening:
        return ordinary
    if not by_syntax:
        return "signature"
    same_signature = signature_tokens(old.syntax_root, before) == signature_tokens(new.syntax_root, after)
    return ordinary if same_signature else "signature"


def _code_of(version: FileVersion, symbol: Symbol) -> tuple[list[Token], bytes]:
    return tokens(version.syntax_root, version.line_numbers[symbol]), version.unparsed_text(symbol)


def _without_blanks(lines: list[str]) -> list[str]:
    return [line.rstrip() for line in lines if line.strip()]
