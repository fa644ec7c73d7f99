"""Write a report's tables and charts for a terminal, a spreadsheet or a browser.

Invariant: whatever a cell holds stays text. It is never a terminal escape, a formula or markup.
"""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

VISIBLE_ROWS = 12


@dataclass(frozen=True)
class Table:
    """The first `labels` columns are words, and the rest numbers."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1


@dataclass(frozen=True)
class Bars:
    """A bar for each row: its label, its parts by series, and the figure written beside it."""

    title: str
    series: Sequence[str]
    rows: Sequence[tuple[str, Mapping[str, float], str]]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    figures: Sequence[tuple[str, str]]  # the headline: a figure and what it is
    parts: Sequence[Table | Bars]
    notes: Sequence[str]


def dollars(amount: float | None) -> str:
    if amount is None:
        return "–"
    return f"{'-' * (amount < 0)}${abs(amount):,.{2 if abs(amount) >= 10 else 4}f}"


def as_text(document: Document, rest: str) -> str:
    """Long tables are cut; `rest` says where the other rows are."""
    blocks = [[f"{document.title}: {document.subtitle}", *(f"  {big} {what}" for big, what in document.figures)]]
    for table in (part for part in document.parts if isinstance(part, Table) and part.rows):
        rows = [table.columns, *table.rows[:VISIBLE_ROWS]]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        formats = "  ".join(f"{{:{'<' if at < table.labels else '>'}{width}}}" for at, width in enumerate(widths))
        left = len(table.rows) - VISIBLE_ROWS
        cut = [f"  and {left} more, {rest}"] if left > 0 else []
        blocks.append([table.title, *("  " + formats.format(*row).rstrip() for row in rows), *cut])
    return "\n\n".join("\n".join(map(_printable, block)) for block in (*blocks, document.notes) if block)


def as_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, str):
            return _printable("'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value)
        return f"{value:.8f}".rstrip("0").rstrip(".") if isinstance(value, float) else value

    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(cell, row) for row in (columns, *rows))
    return out.getvalue()


def as_html(document: Document) -> str:
    figures = "".join(f"<div><b>{_text(big)}</b>{_text(what)}</div>" for big, what in document.figures)
    sections = "".join(
        f"<section><h2>{_text(part.title)}</h2>{_table(part) if isinstance(part, Table) else _bars(part)}</section>\n"
        for part in document.parts
        if part.rows
    )
    notes = "".join(f"<li>{_text(note)}</li>" for note in document.notes)
    body = (
        f"<h1>{_text(document.title)}</h1><p class=sub>{_text(document.subtitle)}</p>\n"
        f"<div class=figures>{figures}</div>\n{sections}<ul class=notes>{notes}</ul>"
    )
    head, _, tail = Path(__file__).with_name("page.html").read_text("utf-8").partition("{body}")
    return head.replace("{title}", _text(document.title)) + body + tail


def _table(table: Table) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        marked = (f"<{tag}{' class=n' * (at >= table.labels)}>{_text(cell)}</{tag}>" for at, cell in enumerate(cells))
        return f"<tr>{''.join(marked)}</tr>\n"

    rows = "".join(row("td", cells) for cells in table.rows)
    count = f"<p class=legend>{len(table.rows):,} rows</p>" * (len(table.rows) > VISIBLE_ROWS)
    return f"{count}<div class=scroll><table><thead>{row('th', table.columns)}</thead>{rows}</table></div>"


def _bars(chart: Bars) -> str:
    longest = max(sum(parts.values()) for _, parts, _ in chart.rows) or 1
    colours = {name: f"c{at % 5}" for at, name in enumerate(chart.series)}
    legend = "".join(f"<span><i class={colour}></i>{_text(name)}</span>" for name, colour in colours.items())
    rows = ""
    for label, parts, figure in chart.rows:
        pieces = "".join(
            f'<i class={colours[name]} title="{_text(name)}" style="width:{100 * size / longest:.2f}%"></i>'
            for name, size in parts.items()
            if size > 0
        )
        rows += f"<span>{_text(label)}</span><div>{pieces}<small>{_text(figure)}</small></div>\n"
    return f"<p class=legend>{legend}</p><div class=bars>{rows}</div>"


def _text(text: str) -> str:
    return escape(_printable(text))


def _printable(text: str) -> str:
    return re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)
