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
    data: bytes
    result: Plan | str  # the plan, or why there is none


_parsed: dict[tuple[Path, Source], _Parsed] = {}
_parsing = threading.Lock()


class Plans(NamedTuple):
    plans: tuple[Plan, ...]
    files: set[str]  # every plan file, read or not
    problems: list[str]


def read_plans(request: Request, domains: Collection[str] = DOMAINS) -> Plans:
    root, problems = request.view.root, list[str]()
    listed = _manifest(root, problems)
    patterns: list[str] = [] if listed else list(WITHOUT_MANIFEST)
    if "ledger" in domains:
        patterns += CHECKLISTS
    patterns += request.config.ledger
    found = (path for pattern in patterns for path in _expand(root, pattern))
    sources = [*listed, *(Source(p, _DOMAIN_OF_NAME.get(posixpath.basename(p).lower(), "ledger")) for p in found)]
    plans: dict[tuple[str, str], Plan] = {}
    files = set[str](MANIFESTS if listed else ())
    for source in (source for source in sources if source.domain in domains):
        try:
            real = _resolve(root, source.path)
            if real not in files or source in listed:  # a manifest may give one file two domains
                files |= {source.path, real}
                kind = "" if real.lower().endswith(_YAML) else source.domain
                plans.setdefault((real, kind), _read(root, source._replace(path=real)))
        except DaypackError as error:
            problems.append(str(error))
        except (FileNotFoundError, Skipped) as error:
            reason = error if isinstance(error, Skipped) else "there is no such file"
            problems.append(f"{source.path} is not read: {reason}. Correct the file, or the setting that names it.")
    return Plans(tuple(plans.values()), files, problems)


def _resolve(root: Path, path: str) -> str:
    """A link is followed as long as it stays among the project's own files."""
    real = None if "\0" in path else Path(os.path.realpath(root / path))
    if real is None or not real.is_relative_to(root) or ".git" in real.relative_to(root).parts:
        raise Skipped("outside the root")
    return real.relative_to(root).as_posix()


def _read(root: Path, source: Source) -> Plan:
    if not source.path.lower().endswith(_YAML + _MARKDOWN):
        raise Skipped("neither YAML nor Markdown")
    data = read_bytes(root, source.path)
    with _parsing:
        kept = _parsed.get((root, source))
        if kept is None or kept.data != data:
            if len(_parsed) >= _KEPT_FILES:
                _parsed.clear()
            try:
                kept = _parsed[root, source] = _Parsed(data, parse(source, to_text(source.path, data)))
            except DaypackError as error:
                kept = _parsed[root, source] = _Parsed(data, str(error))
    if isinstance(kept.result, str):
        raise DaypackError(kept.result)
    return kept.result


def parse(source: Source, text: str) -> Plan:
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
    return Plan(tasks, [] if source.domain == "ledger" else read_aims(source, sections))


def _manifest(root: Path, problems: list[str]) -> list[Source]:
    for name in MANIFESTS:
        try:
            text = to_text(name, read_bytes(root, _resolve(root, name)))
            if "sources" not in text or "domain" not in text:  # other tools have a project.toml too
                continue
            import tomllib

            entries = tomllib.loads(text).get("sources")
        except FileNotFoundError:
            continue
        except (Skipped, ValueError, RecursionError) as error:
            problems.append(f"{name} is not read: {error}. Correct it.")
            continue
        tables = map(_table, cast("list[Any]", entries) if isinstance(entries, list) else [])
        if sources := [source for table in tables for source in _sources(root, table)]:
            odd = sorted({source.domain for source in sources} - {*DOMAINS, "decisions"})
            problems += (f"{name} has the unknown domain {d!r}. Use one of {', '.join(DOMAINS)}." for d in odd)
            return sources
    return []


def _sources(root: Path, table: dict[str, Any]) -> Iterator[Source]:
    domain, options = key_of(str(table.get("domain", ""))), _table(table.get("options"))
    path = str(table.get("path") or table.get("locator") or f"the {domain} source").replace("\\", "/")
    fields = tuple((theirs, ours) for ours, theirs in _pairs(options.get("field_map")))
    defaults = tuple((key, value) for key, value in _pairs(options) if key in ("severity", "scope", "value"))
    for file in (os.path.isdir(root / path) and _expand(root, path)) or [path]:
        yield Source(file, domain, defaults, fields, _pairs(options.get("status_map")))


def _table(value: object) -> dict[str, Any]:
    return cast("dict[str, Any]", value) if isinstance(value, dict) else {}


def _pairs(value: object) -> Pairs:
    return tuple((key, str(text)) for key, text in _table(value).items())


def _expand(root: Path, pattern: str) -> list[str]:
    """The plan files that a pattern names in any letter case, ignored or not. No linked folder is entered."""
    steps = normalize(pattern).lower().split("/")
    found: set[str] = set()
    pending, seen = [("", 0)], set[tuple[str, int]]()
    while pending:
        if (state := pending.pop()) in seen:
            continue
        seen.add(state)
        folder, at = state
        step = steps[at] if at < len(steps) else "**"  # a folder stands for all below it
        if step == "**" and at < len(steps):
            pending.append((folder, at + 1))
        for name, is_folder in _entries(root / folder):
            if step == "**" and is_folder:
                if not name.startswith(".") and name != "node_modules":
                    pending.append((f"{folder}{name}/", at))
            elif matches_name(step, name.lower()):
                if is_folder:
                    pending.append((f"{folder}{name}/", at + 1))
                elif at >= len(steps) - 1 and name.lower().endswith(_YAML + _MARKDOWN):
                    found.add(folder + name)
    return sorted(found)


def _entries(folder: Path) -> list[tuple[str, bool]]:
    try:
        with os.scandir(folder) as entries:
            return [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries]
    except OSError:  # `status` lists the folders that cannot be read
        return []
