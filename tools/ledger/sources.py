"""Find the plan files and read them.

Invariant: each call reads the bytes on disk, and none from outside the root; only their parsing is kept.
A file that cannot be read becomes a problem to report, never an exception.
"""

import os
import posixpath
import threading
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple, cast

from ...indexer.errors import DaypackError
from ...indexer.text.globs import matches_name, normalize
from ...indexer.text.read import Skipped, read_bytes, to_text
from ..request import Request
from .model import Pairs, Plan, Source, key_of

DOMAINS = ("ledger", "goal", "rules", "plan")
MANIFESTS = (".awr/project.toml", "project.toml")
WITHOUT_MANIFEST = ("work-ledger.yaml", "work-ledger.yml", "GOALS.md", "RULES.md")
CHECKLISTS = ("TODO.md", "TASKS.md", "PLAN.md", "specs/*/tasks.md")
_DOMAIN_OF_NAME = {"goals.md": "goal", "rules.md": "rules"}
_YAML, _MARKDOWN = (".yaml", ".yml", ".json"), (".md", ".markdown", ".txt")
MAX_MARKDOWN_LINES = 250_000
_KEPT_FILES = 2000


class _Parsed(NamedTuple):
    """The bytes of a file when it was last parsed, and what came of that."""

    data: bytes
    result: Plan | str  # the plan, or why there is none


_parsed: dict[tuple[Path, Source], _Parsed] = {}
_parsing = threading.Lock()


class Plans(NamedTuple):
    """The result of reading a project's plan files."""

    plans: tuple[Plan, ...]
    files: set[str]  # every plan file, read or not
    problems: list[str]  # a sentence for each file that could not be read


class _Manifest(NamedTuple):
    """The plan files that a project's manifest lists, and what is wrong with it."""

    sources: list[Source]
    problems: list[str]


def read_plans(request: Request, domains: Collection[str] = DOMAINS) -> Plans:
    """Read the project's plan files of the given domains."""
    root = request.view.root
    listed, problems = _read_manifest(root)
    sources = [*listed, *_unlisted_sources(request, domains, has_manifest=bool(listed))]
    plans: dict[tuple[str, str], Plan] = {}
    files = set[str](MANIFESTS if listed else ())
    for source in sources:
        if source.domain not in domains:
            continue
        try:
            real = _resolve(root, source.path)
            if real not in files or source in listed:  # a manifest may give one file two domains
                files |= {source.path, real}
                read_as = "" if real.lower().endswith(_YAML) else source.domain  # YAML is read alike in any domain
                plans.setdefault((real, read_as), _read(root, source._replace(path=real)))
        except DaypackError as error:
            problems.append(str(error))
        except (FileNotFoundError, Skipped) as error:
            reason = error if isinstance(error, Skipped) else "there is no such file"
            problems.append(f"{source.path} is not read: {reason}. Correct the file, or the setting that names it.")
    return Plans(tuple(plans.values()), files, problems)


def _unlisted_sources(request: Request, domains: Collection[str], *, has_manifest: bool) -> Iterator[Source]:
    """Yield the plan files that have one of the usual names, and those that the settings name."""
    patterns: list[str] = [] if has_manifest else list(WITHOUT_MANIFEST)
    if "ledger" in domains:
        patterns += CHECKLISTS
    for pattern in [*patterns, *request.config.ledger]:
        for path in _expand(request.view.root, pattern):
            yield Source(path, domain=_DOMAIN_OF_NAME.get(posixpath.basename(path).lower(), "ledger"))


def _resolve(root: Path, path: str) -> str:
    """Return a path with its links resolved. Raise `Skipped` if it leaves the project's own files."""
    real = None if "\0" in path else Path(os.path.realpath(root / path))
    if real is None or not real.is_relative_to(root) or ".git" in real.relative_to(root).parts:
        raise Skipped("outside the root")
    return real.relative_to(root).as_posix()


def _read(root: Path, source: Source) -> Plan:
    """Read a plan file, and parse it unless its bytes are the same as last time."""
    if not source.path.lower().endswith(_YAML + _MARKDOWN):
        raise Skipped("neither YAML nor Markdown")
    data = read_bytes(root, source.path)
    with _parsing:
        kept = _parsed.get((root, source))
        if kept is None or kept.data != data:
            if len(_parsed) >= _KEPT_FILES:
                _parsed.clear()
            try:
                kept = _Parsed(data, parse(source, to_text(source.path, data)))
            except DaypackError as error:
                kept = _Parsed(data, str(error))
            _parsed[root, source] = kept
    if isinstance(kept.result, str):
        raise DaypackError(kept.result)
    return kept.result


def parse(source: Source, text: str) -> Plan:
    """Return what the text of a plan file holds. Its extension gives the format, and its domain what is read."""
    # A reader is imported when it is needed: most calls find no plan file, and few need YAML.
    if source.path.lower().endswith(_YAML):
        from .awr import read_ledger

        return read_ledger(source, text)
    if text.count("\n") > MAX_MARKDOWN_LINES:
        raise DaypackError(f"{source.path} has over {MAX_MARKDOWN_LINES:,} lines. Archive finished work.")
    from .sections import read_aims, read_rules, read_sections

    sections = read_sections(text)
    if source.domain == "rules":
        return Plan(rules=read_rules(source, sections))
    from .checklist import read_checklist

    tasks = [] if source.domain == "goal" else read_checklist(source.path, sections)
    aims = [] if source.domain == "ledger" else read_aims(source, sections)
    return Plan(tasks=tasks, aims=aims)


def _read_manifest(root: Path) -> _Manifest:
    """Read the first manifest that lists plan files."""
    problems: list[str] = []
    for name in MANIFESTS:
        try:
            tables = _source_tables(root, name)
        except FileNotFoundError:
            continue
        except (Skipped, ValueError, RecursionError) as error:
            problems.append(f"{name} is not read: {error}. Correct it.")
            continue
        if sources := [source for table in tables for source in _sources(root, table)]:
            for domain in sorted({source.domain for source in sources} - {*DOMAINS, "decisions"}):
                problems.append(f"{name} has the unknown domain {domain!r}. Use one of {', '.join(DOMAINS)}.")
            return _Manifest(sources, problems)
    return _Manifest([], problems)


def _source_tables(root: Path, name: str) -> list[dict[str, Any]]:
    """Return the `[[sources]]` tables of a manifest."""
    text = to_text(name, read_bytes(root, _resolve(root, name)))
    if "sources" not in text or "domain" not in text:  # other tools have a project.toml too
        return []
    import tomllib

    entries = tomllib.loads(text).get("sources")
    return [_table(entry) for entry in cast("list[Any]", entries)] if isinstance(entries, list) else []


def _sources(root: Path, table: dict[str, Any]) -> Iterator[Source]:
    """Yield the file that one table of a manifest names, or each plan file of the folder that it names."""
    domain = key_of(str(table.get("domain", "")))
    path = str(table.get("path") or table.get("locator") or f"the {domain} source").replace("\\", "/")
    options = _table(table.get("options"))
    fields = tuple((theirs, ours) for ours, theirs in _pairs(options.get("field_map")))
    defaults = tuple((key, value) for key, value in _pairs(options) if key in ("severity", "scope", "value"))
    in_folder = _expand(root, path) if os.path.isdir(root / path) else []
    for file in in_folder or [path]:
        yield Source(file, domain, defaults=defaults, fields=fields, statuses=_pairs(options.get("status_map")))


def _table(value: object) -> dict[str, Any]:
    return cast("dict[str, Any]", value) if isinstance(value, dict) else {}


def _pairs(value: object) -> Pairs:
    return tuple((key, str(text)) for key, text in _table(value).items())


class _Position(NamedTuple):
    """How far the expansion of a pattern has come."""

    folder: str  # it ends with a slash, but the root is ""
    matched: int  # how many of the pattern's segments led to it


def _expand(root: Path, pattern: str) -> list[str]:
    """Return the plan files that a pattern names in any letter case, ignored or not. No linked folder is entered."""
    segments = normalize(pattern).lower().split("/")
    found: set[str] = set()
    pending = [_Position("", 0)]
    seen = set(pending)
    while pending:
        files, further = _expand_one_folder(root, segments, pending.pop())
        found.update(files)
        pending += further - seen
        seen |= further
    return sorted(found)


def _expand_one_folder(root: Path, segments: list[str], position: _Position) -> tuple[list[str], set[_Position]]:
    """Return the plan files that a pattern matches in one folder, and the positions from which it goes on."""
    folder, matched = position
    is_used_up = matched >= len(segments)
    segment = "**" if is_used_up else segments[matched]  # a folder stands for all below it
    files: list[str] = []
    further: set[_Position] = set()
    if segment == "**" and not is_used_up:  # it may match no folder at all
        further.add(_Position(folder, matched + 1))
    for name, is_folder in _entries(root / folder):
        if segment == "**" and is_folder:
            if not name.startswith(".") and name != "node_modules":
                further.add(_Position(f"{folder}{name}/", matched))
        elif matches_name(segment, name.lower()):
            if is_folder:
                further.add(_Position(f"{folder}{name}/", matched + 1))
            elif matched >= len(segments) - 1 and name.lower().endswith(_YAML + _MARKDOWN):
                files.append(folder + name)
    return files, further


def _entries(folder: Path) -> list[tuple[str, bool]]:
    """Return the name of each entry of a folder, and whether it is a folder itself."""
    try:
        with os.scandir(folder) as entries:
            return [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries]
    except OSError:  # `status` lists the folders that cannot be read
        return []
