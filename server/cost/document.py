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
class ReportTable:
    """In a table of a report, the first `labels` columns hold words and the rest hold numbers."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1


@dataclass(frozen=True)
class Bars:
    """A bar chart has a bar for each row. A row holds a label, its parts by series, and the figure beside it."""

    title: str
    series: Sequence[str]
    rows: Sequence[tuple[str, Mapping[str, float], str]]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    figures: Sequence[tuple[str, str]]  # the headline: a figure and what it is
    parts: Sequence[ReportTable | Bars]
    notes: Sequence[str]


def dollars(amount: float | None) -> str:
    if amount is None:
        return "–"
    sign = "-" if amount < 0 else ""
    decimals = 2 if abs(amount) >= 10 else 4
    return f"{sign}${abs(amount):,.{decimals}f}"


def as_text(document: Document, rest: str) -> str:
    """Return the document for a terminal, without its charts. Long tables are cut; `rest` says where the rest is."""
    headline = [f"{document.title}: {document.subtitle}"]
    headline += [f"  {figure} {meaning}" for figure, meaning in document.figures]
    tables = [_text_table(part, rest) for part in document.parts if isinstance(part, ReportTable) and part.rows]
    blocks = [headline, *tables, document.notes]
    return "\n\n".join("\n".join(map(_printable, block)) for block in blocks if block)


def _text_table(table: ReportTable, rest: str) -> list[str]:
    """Return the lines of a table, with words aligned left and numbers aligned right."""
    rows = [table.columns, *table.rows[:VISIBLE_ROWS]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [table.title]
    for row in rows:
        cells = [
            cell.ljust(widths[column]) if column < table.labels else cell.rjust(widths[column])
            for column, cell in enumerate(row)
        ]
        lines.append("  " + "  ".join(cells).rstrip())
    if len(table.rows) > VISIBLE_ROWS:
        lines.append(f"  and {len(table.rows) - VISIBLE_ROWS} more, {rest}")
    return lines


def as_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, str):
            looks_like_formula = value.lstrip().startswith(("=", "+", "-", "@"))
            return _printable("'" + value if looks_like_formula else value)
        return f"{value:.8f}".rstrip("0").rstrip(".") if isinstance(value, float) else value

    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(cell, row) for row in (columns, *rows))
    return out.getvalue()


def as_html(document: Document) -> str:
    figures = "".join(
        f"<div><b>{_escaped(figure)}</b>{_escaped(meaning)}</div>" for figure, meaning in document.figures
    )
    sections = "".join(_html_section(part) for part in document.parts if part.rows)
    notes = "".join(f"<li>{_escaped(note)}</li>" for note in document.notes)
    body = (
        f"<h1>{_escaped(document.title)}</h1><p class=sub>{_escaped(document.subtitle)}</p>\n"
        f"<div class=figures>{figures}</div>\n{sections}<ul class=notes>{notes}</ul>"
    )
    head, _, tail = Path(__file__).with_name("page.html").read_text("utf-8").partition("{body}")
    return head.replace("{title}", _escaped(document.title)) + body + tail


def _html_section(part: ReportTable | Bars) -> str:
    content = _html_table(part) if isinstance(part, ReportTable) else _html_bars(part)
    return f"<section><h2>{_escaped(part.title)}</h2>{content}</section>\n"


def _html_table(table: ReportTable) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        marked: list[str] = []
        for column, cell in enumerate(cells):
            attributes = " class=n" if column >= table.labels else ""
            marked.append(f"<{tag}{attributes}>{_escaped(cell)}</{tag}>")
        return f"<tr>{''.join(marked)}</tr>\n"

    rows = "".join(row("td", cells) for cells in table.rows)
    count = f"<p class=legend>{len(table.rows):,} rows</p>" if len(table.rows) > VISIBLE_ROWS else ""
    return f"{count}<div class=scroll><table><thead>{row('th', table.columns)}</thead>{rows}</table></div>"


def _html_bars(chart: Bars) -> str:
    longest = max(sum(parts.values()) for _, parts, _ in chart.rows) or 1
    colours = {name: f"c{at % 5}" for at, name in enumerate(chart.series)}
    legend = "".join(f"<span><i class={colour}></i>{_escaped(name)}</span>" for name, colour in colours.items())
    rows = ""
    for label, parts, figure in chart.rows:
        pieces = "".join(
            f'<i class={colours[name]} title="{_escaped(name)}" style="width:{100 * size / longest:.2f}%"></i>'
            for name, size in parts.items()
            if size > 0
        )
        rows += f"<span>{_escaped(label)}</span><div>{pieces}<small>{_escaped(figure)}</small></div>\n"
    return f"<p class=legend>{legend}</p><div class=bars>{rows}</div>"


def _escaped(text: str) -> str:
    return escape(_printable(text))


def _printable(text: str) -> str:
    """Replace control characters and lone surrogates, so that the text is safe to print."""
    return re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)
