"""Put the tools' records side by side, as Markdown. A tool is shown only if it has a record for every case."""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

from .adapters import ADAPTERS
from .records import Case, Record, load
from .stats import interval, table

Results = Mapping[str, Sequence[Record]]


def gather(cases: Sequence[Case], folder: Path) -> Results:
    """Return the records of each tool that has one for every case, in the order of the cases."""
    results: dict[str, list[Record]] = {}
    for tool in ADAPTERS:
        records = load(folder, tool)
        keys = [case.key(tool) for case in cases]
        if keys and all(key in records for key in keys):
            pairs = zip(cases, (records[key] for key in keys), strict=True)
            results[tool] = [record if record.truth == case.truth else case.judged(record) for case, record in pairs]
    return results


def report(title: str, results: Results, measures: Sequence[str]) -> str:
    """Return the totals with 95% intervals, a row for each repository and tool, and every failure."""
    header = [*measures, "tokens", "median ms", "failed"]
    totals = [
        [f"{tool} {rows[0].version}", *_cells(rows, measures, with_intervals=True)] for tool, rows in results.items()
    ]
    repos = list(dict.fromkeys(record.repo for records in results.values() for record in records))
    rows = [
        [repo, tool, *_cells([record for record in records if record.repo == repo], measures, with_intervals=False)]
        for repo in repos
        for tool, records in results.items()
    ]
    failures = [
        f"- {record.tool} failed on {record.id}: {record.error[:200]}"
        for records in results.values()
        for record in records
        if record.error
    ]
    parts = [f"## {title}", table(["tool", "tasks", *header], totals)]
    if len(repos) > 1:
        parts.append(table(["repository", "tool", "tasks", *header], rows))
    return "\n\n".join(filter(None, [*parts, "\n".join(failures)]))


def misses(cases: Sequence[Case], records: Sequence[Record]) -> str:
    """List each task in which one tool missed something, with what it named and what it missed."""
    rows = [
        f"- {record.id} {' '.join(case.request.query.split())[:110]}".rstrip()
        + f"\n  - named: {', '.join(record.files[:3]) or 'nothing'}"
        + "".join(f"\n  - missed: {item}" for item in record.missed)
        for case, record in zip(cases, records, strict=True)
        if record.missed
    ]
    return "\n".join([f"### Misses of {records[0].tool}: {len(rows)} of {len(records)} tasks", "", *rows])


def _cells(records: Sequence[Record], measures: Sequence[str], *, with_intervals: bool) -> list[str]:
    cells = [str(len(records))]
    for measure in measures:
        values = [record.scores[measure] for record in records if measure in record.scores]
        if not values:
            cells.append("")
        elif with_intervals:
            low, high = interval(values)
            cells.append(f"{statistics.fmean(values):.3f} ({low:.2f}–{high:.2f})")
        else:
            cells.append(f"{statistics.fmean(values):.3f}")
    tokens = statistics.fmean(record.tokens for record in records)
    ms = statistics.median(record.ms for record in records)
    failed = [record for record in records if record.error]
    return [*cells, f"{tokens:,.0f}", f"{ms:,.0f}", str(len(failed))]
