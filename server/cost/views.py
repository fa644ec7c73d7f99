"""Lay out the cost report as a document and as spreadsheet rows."""

from dataclasses import astuple

from .carry import TOOL_LIST
from .document import Bars, Document, ReportTable, as_csv, dollars
from .report import Report, SessionTotal, add, is_ours

OURS, OTHERS, REST = "daypack", "other tools' results", "prompts, instructions and output"
CHART_ROWS = 15


def as_document(report: Report) -> Document:
    figures = [
        (f"{report.tokens:,}", f"tokens in {report.calls:,} {'reply' if report.calls == 1 else 'replies'}"),
        (dollars(report.daypack_usd), "to carry them and the tool list"),
    ]
    if report.billed_usd is not None:
        figures.append((dollars(report.billed_usd), "for the transcripts' whole usage"))
    if report.waste:
        figures.append((dollars(add(part.usd for part in report.waste)), "on source that the agent already had"))
    tools = [
        (
            total.name,
            "" if total.name == TOOL_LIST else f"{total.calls:,}",
            f"{total.tokens:,}",
            f"{total.carried_tokens / (total.tokens or 1):.1f}",
            dollars(total.usd),
        )
        for total in report.tools
    ]
    tool_bars = [
        (total.name, {OURS if is_ours(total) else OTHERS: total.usd}, dollars(total.usd))
        for total in report.tools[:CHART_ROWS]
        if total.usd
    ]
    waste = [
        (part.path, part.kind, part.tool, f"{part.lines:,}", f"{part.tokens:,}", dollars(part.usd))
        for part in report.waste
    ]
    billed = [session for session in report.sessions if session.billed_usd]
    parts = [
        Bars("Carried cost by tool" + _cut_note(len(report.tools), "most expensive"), (OURS, OTHERS), tool_bars),
        ReportTable("Tools", ("tool", "calls", "tokens", "turns carried", "carried cost"), tools),
        Bars(
            "Where each session's bill went" + _cut_note(len(billed), "latest"),
            (OURS, OTHERS, REST),
            [_session_bar(session) for session in billed[:CHART_ROWS]],
        ),
        ReportTable(
            "Sessions",
            ("session", "began (UTC)", "turns", "daypack tokens", "daypack", "other tools", "whole usage"),
            [_session_row(session) for session in report.sessions],
            labels=2,
        ),
        ReportTable("Waste", ("file", "what happened", "by", "lines", "tokens", "carried cost"), waste, labels=3),
    ]
    return Document("daypack cost", report.root, figures, parts, _notes(report))


def as_spreadsheet(report: Report) -> str:
    columns = "session", "time", "assumed", "tool", "calls", "tokens", "carried_tokens", "usd"
    rows = [(each.id, each.time, each.turns is None, *astuple(tool)) for each in report.sessions for tool in each.tools]
    return as_csv(columns, rows)


def _cut_note(count: int, which: str) -> str:
    return f" (the {CHART_ROWS} {which} of {count})" if count > CHART_ROWS else ""


def _shares(session: SessionTotal) -> tuple[float | None, float | None]:
    """Return the carried cost of daypack's results and of other tools'. The second needs a transcript."""
    ours = add(total.usd for total in session.tools if is_ours(total))
    others = add(total.usd for total in session.tools if not is_ours(total)) if session.turns else None
    return ours, others


def _session_row(session: SessionTotal) -> tuple[str, ...]:
    tokens = sum(total.tokens for total in session.tools if is_ours(total) and total.name != TOOL_LIST)
    amounts = map(dollars, (*_shares(session), session.billed_usd))
    began = session.time[: len("YYYY-MM-DDTHH:MM")].replace("T", " ")
    return session.id[:8], began, str(session.turns or "assumed"), f"{tokens:,}", *amounts


def _session_bar(session: SessionTotal) -> tuple[str, dict[str, float], str]:
    ours, others = (share or 0.0 for share in _shares(session))
    parts = {OURS: ours, OTHERS: others, REST: max(0.0, (session.billed_usd or 0.0) - ours - others)}
    month_and_day = session.time[5:10]
    return f"{month_and_day} {session.id[:8]}", parts, dollars(session.billed_usd)


def _notes(report: Report) -> list[str]:
    """Return the notes that say what the report assumed and what it had to leave out."""
    unjoined = report.calls - report.joined
    skipped = report.skipped_rows
    notes: list[str] = []
    if not report.calls:
        notes.append("No call is logged for this root yet. Ask one with `daypack context`, or pass --root.")
    if report.joined:
        notes.append(f"{report.joined:,} of {report.calls:,} logged calls were joined to a Claude Code transcript.")
    if unjoined:
        notes.append(
            f"No transcript for {unjoined:,} of the calls: assumed {report.assumed_turns} later turns each (--turns), "
            f"on {report.assumed_model} (--model)."
        )
    if report.unpriced_models:
        models = ", ".join(report.unpriced_models)
        notes.append(f"No price for {models}, so – stands for its cost. Give one with --prices.")
    if skipped["log"]:
        notes.append(f"Skipped {skipped['log']:,} torn or unknown rows of the log.")
    if skipped["transcripts_torn"] or skipped["transcripts_other"]:
        notes.append(
            f"Skipped {skipped['transcripts_torn']:,} torn rows of transcripts, and {skipped['transcripts_other']:,} "
            "that are not messages."
        )
    if report.tools:
        notes.append("Carried cost: a result is written to the cache once, then read on each turn until compaction.")
        notes.append(f"Sizes are o200k tokens; Claude counts more. List prices of {report.prices_dated}.")
    return notes
