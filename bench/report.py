"""Put the tools' records side by side, as Markdown. A tool is shown only if it has a record for every case."""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

from .adapters import ADAPTERS
from .records import Case, Record, load
from .stats import interval, table

Results = Mapping[str, Sequence[Record]]


def gather(cases: Sequence[Case], folder: Path) -> Results:
    results: dict[str, list[Record]] = {}
    for tool in ADAPTERS:
        records, keys = load(folder, tool), [case.key(tool) for case in cases]
        if keys and all(key in records for key in keys):
            pairs = zip(cases, (records[key] for key in keys), strict=True)
            results[tool] = [record if record.truth == case.truth else case.judged(record) for case, record in pairs]
    return results


def report(title: str, results: Results, measures: Sequence[str]) -> str:
    """The totals with 95% intervals, a row for each repository and tool, and every failure."""
    header = [*measures, "tokens", "median ms", "failed"]
    totals = [[f"{tool} {rows[0].version}", *_cells(rows, measures, True)] for tool, rows in results.items()]
    repos = list(dict.fromkeys(record.repo for records in results.values() for record in records))
    rows = [
        [repo, tool, *_cells([record for record in records if record.repo == repo], measures, False)]
        for repo in repos
        for tool, records in results.items()
    ]
    failures = [f"- {r.tool} failed on {r.id}: {r.error[:200]}" for rs in results.values() for r in rs if r.error]
    parts = [f"## {title}", table(["tool", "tasks", *header], totals)]
    if len(repos) > 1:
        parts.append(table(["repository", "tool", "tasks", *header], rows))
    return "\n\n".join(filter(None, [*parts, "\n".join(failures)]))


def misses(cases: Sequence[Case], records: Sequence[Record]) -> str:
    rows = [
        f"- {record.id} {' '.join(case.request.query.split())[:110]}".rstrip()
        + f"\n  - named: {', '.join(record.files[:3]) or 'nothing'}"
        + "".join(f"\n  - missed: {item}" for item in record.missed)
        for case, record in zip(cases, records, strict=True)
        if record.missed
    ]
    return "\n".join([f"### Misses of {records[0].tool}: {len(rows)} of {len(records)} tasks", "", *rows])


def _cells(records: Sequence[Record], measures: Sequence[str], intervals: bool) -> list[str]:
    cells = [str(len(records))]
    for measure in measures:
        values = [record.scores[measure] for record in records if measure in record.scores]
        spread = " ({:.2f}–{:.2f})".format(*interval(values)) if intervals and values else ""
        cells.append(f"{statistics.fmean(values):.3f}{spread}" if values else "")
    tokens, ms = statistics.fmean(r.tokens for r in records), statistics.median(r.ms for r in records)
    return [*cells, f"{tokens:,.0f}", f"{ms:,.0f}", str(sum(bool(record.error) for record in records))]
