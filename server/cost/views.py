"""What the cost report shows, as a document and as spreadsheet rows."""

from dataclasses import astuple

from .carry import TOOL_LIST
from .document import Bars, Document, Table, as_csv, dollars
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
        Bars("Carried cost by tool" + _cut(len(report.tools), "dearest"), (OURS, OTHERS), tool_bars),
        Table("Tools", ("tool", "calls", "tokens", "turns carried", "carried cost"), tools),
        Bars(
            "Where each session's bill went" + _cut(len(billed), "latest"),
            (OURS, OTHERS, REST),
            [_session_bar(session) for session in billed[:CHART_ROWS]],
        ),
        Table(
            "Sessions",
            ("session", "began (UTC)", "turns", "daypack tokens", "daypack", "other tools", "whole usage"),
            [_session_row(session) for session in report.sessions],
            labels=2,
        ),
        Table("Waste", ("file", "what happened", "by", "lines", "tokens", "carried cost"), waste, labels=3),
    ]
    return Document("daypack cost", report.root, figures, parts, _notes(report))


def as_spreadsheet(report: Report) -> str:
    columns = "session", "time", "assumed", "tool", "calls", "tokens", "carried_tokens", "usd"
    rows = [(each.id, each.time, each.turns is None, *astuple(tool)) for each in report.sessions for tool in each.tools]
    return as_csv(columns, rows)


def _cut(count: int, which: str) -> str:
    return f" (the {CHART_ROWS} {which} of {count})" if count > CHART_ROWS else ""


def _shares(session: SessionTotal) -> tuple[float | None, float | None]:
    ours = add(total.usd for total in session.tools if is_ours(total))
    return ours, add(total.usd for total in session.tools if not is_ours(total)) if session.turns else None


def _session_row(session: SessionTotal) -> tuple[str, ...]:
    tokens = sum(total.tokens for total in session.tools if is_ours(total) and total.name != TOOL_LIST)
    amounts = map(dollars, (*_shares(session), session.billed_usd))
    return session.id[:8], session.time[:16].replace("T", " "), str(session.turns or "assumed"), f"{tokens:,}", *amounts


def _session_bar(session: SessionTotal) -> tuple[str, dict[str, float], str]:
    ours, others = (share or 0.0 for share in _shares(session))
    parts = {OURS: ours, OTHERS: others, REST: max(0.0, (session.billed_usd or 0.0) - ours - others)}
    return f"{session.time[5:10]} {session.id[:8]}", parts, dollars(session.billed_usd)


def _notes(report: Report) -> list[str]:
    alone, skipped = report.calls - report.joined, report.skipped_rows
    notes = {
        "No call is logged for this root yet. Ask one with `daypack context`, or pass --root.": not report.calls,
        f"{report.joined:,} of {report.calls:,} logged calls were joined to a Claude Code transcript.": report.joined,
        f"No transcript for {alone:,} of the calls: assumed {report.assumed_turns} later turns each (--turns), "
        f"on {report.assumed_model} (--model).": alone,
        f"No price for {', '.join(report.unpriced_models)}, so – stands for its cost. "
        "Give one with --prices.": report.unpriced_models,
        f"Skipped {skipped['log']:,} torn or unknown rows of the log.": skipped["log"],
        f"Skipped {skipped['transcripts_torn']:,} torn rows of transcripts, and {skipped['transcripts_other']:,} "
        "that are not messages.": skipped["transcripts_torn"] or skipped["transcripts_other"],
        "Carried cost: a result is written to the cache once, then read on each turn until compaction.": report.tools,
        f"Sizes are o200k tokens; Claude counts more. List prices of {report.prices_dated}.": report.tools,
    }
    return [note for note, applies in notes.items() if applies]
