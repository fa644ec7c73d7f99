"""Run each check for broken uses over the changed definitions.

Invariant: a line is reported once for each cause, by its surest break.
"""

from collections.abc import Collection, Iterator, Sequence

from ....indexer.facts import CALLABLE_KINDS, Symbol
from ...impact.uses import is_common
from ..model import KINDS_WITHOUT_USERS, ChangedFile, Comparison
from .attributes import uses_of_lost_attributes
from .calls import unfitting_calls
from .constructions import unfitting_constructions
from .constructors import outdated_base_calls
from .edits import Break, Edits
from .exports import imports_of_lost_exports
from .implementations import outdated_implementations
from .imports import lost_imports
from .inheritance import lost_inheritance
from .labels import calls_with_lost_name
from .links import unanswered_links
from .removals import uses_of_moved_file, uses_of_removed

MOST_CHECKED = 1000  # definitions that were removed or renamed, or have a new signature


def find_breaks(sides: Comparison, files: Sequence[ChangedFile]) -> list[Break]:
    """Returns the lines that the changes in `files` break, or may break."""
    edits = Edits(sides, files)
    found: list[Break] = []
    altered = [change for file in files for change in file.real_changes if change.alters_interface]
    unchecked = {change.symbol for change in altered[MOST_CHECKED:]}
    for file in files:
        if not file.minor:
            breaks = list(_broken_by_file(edits, file, unchecked))
            explained = {(broken.path, broken.line) for broken in breaks if broken.cause.kind == "constructor"}
            breaks += [new for new in unfitting_constructions(edits, file) if (new.path, new.line) not in explained]
            # What a half-written file seems to lack may only be hidden from the parser.
            found += [broken._replace(sure=False) for broken in breaks] if file.syntax_error else breaks
    found += _lost_bindings(edits, files, found)
    # The sure ones come last, and so replace the possible ones.
    by_cause = {_line_and_cause(broken): broken for broken in sorted(found, key=lambda broken: broken.sure)}
    # A definition that was renamed together with its file breaks a line only once.
    by_definition: dict[tuple[str, int, Symbol], Break] = {}
    for broken in sorted(by_cause.values(), key=lambda broken: not broken.sure):
        by_definition.setdefault((broken.path, broken.line, broken.cause), broken)
    return list(by_definition.values())


def _lost_bindings(edits: Edits, files: Sequence[ChangedFile], known: Sequence[Break]) -> list[Break]:
    """Returns the lines that no longer reach a definition which still exists, unless they are known to be broken."""
    compared = [file for file in files if file.pair.new and not (file.minor or file.unparsed or file.conflict)]
    found = list(lost_imports(edits, compared, files))
    for file in compared:
        if file.pair.old and edits.new.check_deadline():
            breaks = [*imports_of_lost_exports(edits, file), *lost_inheritance(edits, file)]
            is_half_written = bool(breaks) and edits.has_syntax_error(file.path)
            found += [broken._replace(sure=False) for broken in breaks] if is_half_written else breaks
    reported = {(broken.path, broken.line) for broken in known}
    return [broken for broken in found if (broken.path, broken.line) not in reported]


def _line_and_cause(broken: Break) -> tuple[str, int, str, str]:
    """Tells breaks apart. However many names an import takes from one file, it is one break."""
    name = "" if broken.edge.kind == "imports" and not broken.what.startswith("renamed") else broken.cause.qualified
    return broken.path, broken.line, broken.cause.path, name


def _broken_by_file(edits: Edits, file: ChangedFile, unchecked: Collection[Symbol]) -> Iterator[Break]:
    for change in file.real_changes + file.nested_changes:
        if not edits.new.check_deadline() or change.symbol.kind in KINDS_WITHOUT_USERS or change.symbol in unchecked:
            continue
        if change.old and change.what in ("removed", "renamed"):
            yield from uses_of_removed(edits, change.old, change.fate, file.pair.new)
        may_bind_others = change.alters_interface or change.symbol.abstract
        if (
            may_bind_others
            and change.new
            and change.new.kind in CALLABLE_KINDS
            and not is_common(edits.new, change.new)
        ):
            if change.old and change.what == "signature":
                yield from unfitting_calls(edits, change.old, change.new)
                yield from calls_with_lost_name(edits, change.old, change.new)
                yield from outdated_base_calls(edits, change.old, change.new)
            yield from outdated_implementations(edits, change, change.new)
    yield from uses_of_lost_attributes(edits, file)
    yield from unanswered_links(edits, file)
    if file.pair.old and file.pair.old != file.pair.new:
        yield from uses_of_moved_file(edits, file.pair.old, file.pair.new)
