"""`daypack bench names`: is daypack ever worse than a search for the whole word?

Each sampled function is asked about twice: with `show=references`, and with `detect_changes` after its definition,
and nothing else, was renamed. A reply is complete if it shows every line that the search finds.
"""

import re
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from ...indexer.errors import DaypackError
from ...server.calls import Session
from ...tools.packing.pack import Reply, echo
from ..options import FILE, only_option, repos_option, work_option
from ..stats import interval, table
from ..work_trees import clone_option, work_trees
from .truth import Place, Sample, sample_names

FIRST_REPLY, ALL_PAGES, AFTER_RENAME = "references", "references with offsets", "detect_changes"
SEVERAL_WORDS, ONE_WORD = "several words", "one word"
_NAMES_FOR_EACH_PLAIN_ONE = 4
_NEXT_PAGE = re.compile(r"offset=(\d+)$", re.MULTILINE)


class Outcome(NamedTuple):
    """What one way of asking showed of the lines that spell one name."""

    repo: str
    group: str
    measure: str
    sample: Sample
    missed: list[Place]
    tokens: int


@click.command()
@click.argument("tasks", type=FILE, nargs=-1)
@clone_option
@repos_option
@work_option
@only_option
@click.option("--names", "count", type=click.IntRange(1), default=12, help="Names from each repository. Default: 12.")
@click.option("--seed", type=int, default=0, help="Chooses the sample. Default: 0.")
def names(
    tasks: Sequence[Path], clones: Sequence[Path], repos: Path, work: Path, only: str, count: int, seed: int
) -> None:
    """Compare references, and the review of a rename, with `rg -w`."""
    folder = work / "records" / "names"
    folder.mkdir(parents=True, exist_ok=True)
    outcomes: list[Outcome] = []
    for repo, root in work_trees(tasks, clones, repos, work, only):
        outcomes += measure_checkout(repo, root, count, seed)
        (folder / "report.md").write_text(f"{_totals(outcomes)}\n\n{_misses(outcomes)}\n", encoding="utf-8")
    if not outcomes:
        raise DaypackError("There is no function to ask about. Give a task file or --clone, or change --only.")
    click.echo(f"{_totals(outcomes)}\n\nThe report with the misses: {folder}")


def measure_checkout(repo: str, root: Path, count: int, seed: int) -> list[Outcome]:
    """Ask about a sample of a checkout's names. The checkout is edited, and then restored."""
    groups = {
        SEVERAL_WORDS: sample_names(root, count, seed, several_words=True),
        ONE_WORD: sample_names(root, count // _NAMES_FOR_EACH_PLAIN_ONE, seed, several_words=False),
    }
    outcomes: list[Outcome] = []
    with Session(root) as session:
        for group, samples in groups.items():
            for sample in samples:
                pages = list(_reference_pages(session, sample))
                asked = {FIRST_REPLY: pages[:1], ALL_PAGES: pages, AFTER_RENAME: [_review_of_rename(session, sample)]}
                for measure, replies in asked.items():
                    tokens = sum(reply.tokens for reply in replies)
                    outcomes.append(Outcome(repo, group, measure, sample, unshown(sample, replies), tokens))
    return outcomes


def _reference_pages(session: Session, sample: Sample) -> Iterator[Reply]:
    """Yield the references of a function, and each further page that a reply offers."""
    target, offset = f"{sample.definition.path}:{sample.name}", 0
    while True:
        reply = session.call("explore", target=target, show="references", offset=offset)
        yield reply
        offered = _NEXT_PAGE.search(reply.text)
        if not offered or int(offered[1]) <= offset:
            return
        offset = int(offered[1])


def _review_of_rename(session: Session, sample: Sample) -> Reply:
    file = session.root / sample.definition.path
    original = file.read_bytes()
    lines = original.split(b"\n")
    index = sample.definition.line - 1
    lines[index] = re.sub(rb"\b%s\b" % sample.name.encode(), rb"\g<0>Anew", lines[index], count=1)
    file.write_bytes(b"\n".join(lines))
    try:
        return session.call("detect_changes")
    finally:
        file.write_bytes(original)


def unshown(sample: Sample, replies: Sequence[Reply]) -> list[Place]:
    """Return the uses that no reply quotes or names as `path:LINE`."""

    def is_shown(place: Place, reply: Reply) -> bool:
        is_quoted = any(span.path == place.path and span.start <= place.line <= span.end for span in reply.spans)
        location = rf"(?<![\w/.-]){re.escape(place.path)}:{place.line}(?![\d-])"
        return is_quoted or re.search(location, reply.text) is not None

    return [place for place in sample.uses if not any(is_shown(place, reply) for reply in replies)]


def _totals(outcomes: Sequence[Outcome]) -> str:
    by_row: dict[tuple[str, str], list[Outcome]] = {}
    for outcome in outcomes:
        by_row.setdefault((outcome.group, outcome.measure), []).append(outcome)
    rows: list[list[str]] = []
    for (group, measure), own in by_row.items():
        complete = [0.0 if outcome.missed else 1.0 for outcome in own]
        low, high = interval(complete)
        lines = sum(len(outcome.sample.uses) for outcome in own)
        shown = lines - sum(len(outcome.missed) for outcome in own)
        share = f"{statistics.fmean(complete):.3f} ({low:.2f}–{high:.2f})"
        tokens = statistics.fmean(outcome.tokens for outcome in own)
        rows.append([group, measure, str(len(own)), share, f"{shown} of {lines}", f"{tokens:,.0f}"])
    return table(["name", "reply", "names", "complete", "lines shown", "tokens"], rows)


def _misses(outcomes: Sequence[Outcome]) -> str:
    rows = ["## Misses", ""]
    for outcome in outcomes:
        if outcome.missed:
            name, (path, line), uses = outcome.sample
            rows.append(f"- {outcome.measure}, {outcome.repo}: {name} at {path}:{line}")
            rows += [f"  - {place.path}:{place.line}: `{echo(uses[place], 120)}`" for place in outcome.missed]
    return "\n".join(rows)
