"""`daypack cost` prints what the replies cost, as text, JSON, CSV or a page."""

import dataclasses
import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click

from ...indexer.errors import DaypackError
from ..roots import find_folder
from .options import json_option, root_option

prices_option = click.option(
    "--prices",
    "prices_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file that adds or overrides models' prices.",
)


@click.command()
@click.option("--since", metavar="WHEN", help="From a date or time (2026-12-01), or an age (30m, 12h, 7d, 2w).")
@click.option("--session", default="", metavar="ID", help="Only the session whose id starts so.")
@click.option("--model", metavar="NAME", help="Price everything as this model. Default: each transcript's own.")
@click.option(
    "--turns", type=click.IntRange(0, 100_000), default=20, show_default=True, help="Later turns, with no transcript."
)
@prices_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print a row for each session and tool.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write one offline page with charts.")
@root_option
def cost(
    since: str | None,
    session: str,
    model: str | None,
    turns: int,
    prices_file: Path | None,
    as_json: bool,
    as_csv: bool,
    html: Path | None,
    root: str | None,
) -> None:
    """Show what replies cost, beside Read, Grep and other tools.

    A reply is paid for on every later turn. Claude Code's transcripts, where there are any, give the real turns.
    """
    from ..cost import document, views
    from ..cost.prices import load_prices
    from ..cost.report import ALL_TIME, build_report, tool_list_tokens

    formats = [chosen for chosen in (as_json, as_csv, html) if chosen]
    if len(formats) > 1:
        raise DaypackError("--json, --csv and --html are alternatives. Give one.")
    top = find_folder(root)
    start = _parse_since(since) if since else ALL_TIME
    prices = load_prices(prices_file)
    report = build_report(top, prices, tool_list_tokens(), model=model, turns=turns, since=start, session=session)
    if as_json:
        click.echo(json.dumps(dataclasses.asdict(report)))
    elif as_csv:
        click.echo(views.as_spreadsheet(report), nl=False)
    elif html:
        html.write_text(document.as_html(views.as_document(report)), "utf-8")
        click.echo(f"Wrote {html}")
    else:
        click.echo(document.as_text(views.as_document(report), "which --html and --json show"))


def _parse_since(text: str) -> datetime:
    """Return the time that `--since` names, which is a date or an age such as `7d`."""
    try:
        if age := re.fullmatch(r"(\d+) ?([mhdw])", text.strip()):
            amount, letter = age.groups()
            unit = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}[letter]
            return datetime.now(UTC) - timedelta(**{unit: int(amount)})
        return datetime.fromisoformat(text.strip()).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        raise DaypackError(
            f"--since {text!r} is no time. Give a date such as 2026-12-01, or an age such as 7d."
        ) from None
