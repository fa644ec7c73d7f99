"""Turn the rows of a task file into cases, each with the judge of its benchmark."""

import functools
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...tools.packing.tokens import count_tokens
from ..adapters import Request
from ..checkouts import Snapshot, find_clone, resolve
from ..paths import named_files
from ..records import Case, Record, digest
from .scoring import BUDGET, BUDGETS, Site, cut, edit_site, hit, ndcg, unseen


@dataclass(frozen=True)
class Benchmark:
    name: str
    measures: Sequence[str]
    found: str
    """This names the measure that the chart follows."""
    budget: int | None = BUDGET
    about_bugs: bool = False


FIXES = Benchmark("fixes", ("first", "in three", "shown"), "shown", about_bugs=True)
ISSUES = Benchmark("issues", ("first", "in three", "shown"), "shown", about_bugs=True)
QUESTIONS = Benchmark("questions", ("first", "in three", "NDCG@10"), "NDCG@10")
WALKTHROUGHS = Benchmark("walkthroughs", ("lines shown", "complete"), "lines shown", budget=None)

_resolve, _paths = functools.cache(resolve), functools.cache(Snapshot.paths)


def parse_case(benchmark: Benchmark, repos: Path, row: Mapping[str, Any]) -> Case:
    """Turn one row of a task file into a case whose judge knows that row's answer."""
    clone = find_clone(repos, row["repo"])
    snapshot = Snapshot(clone, _resolve(clone, row["rev"]), (row.get("root") or "").strip("/"))
    if benchmark is WALKTHROUGHS:
        sites = [Site(fact["path"], f"{fact['path']}: {fact['line']}", [fact["line"].strip()]) for fact in row["facts"]]
        gold = {site.path for site in sites}
    else:
        gold = set(row["gold"])
        ranges_by_path = row["gold"].items()
        sites = [] if benchmark is QUESTIONS else _edit_sites(snapshot, ranges_by_path)
    if not gold or not row["query"].strip():
        raise ValueError("its query or its answer is empty")
    judge = functools.partial(_judge, benchmark, _paths(snapshot), gold, sites)
    request = Request(row["query"], benchmark.about_bugs, budget=benchmark.budget)
    return Case(str(row["id"]), row["repo"], snapshot, request, judge, truth=digest(row))


def _edit_sites(snapshot: Snapshot, ranges_by_path: Iterable[tuple[str, Sequence[Sequence[int]]]]) -> list[Site]:
    """Return a site for each range of lines. A file with no ranges is one site as a whole."""
    sites: list[Site] = []
    for path, ranges in ranges_by_path:
        source = snapshot.text(path)
        whole_file = (1, source.count("\n") + 1)
        sites += [edit_site(path, source, start, end) for start, end in ranges or [whole_file]]
    return sites


def score(benchmark: Benchmark, files: Sequence[str], gold: Set[str], shown: float) -> dict[str, float]:
    """Return the benchmark's measures, from the files that a reply names and the share of sites that it shows."""
    ranks = {"first": hit(files, gold, 1), "in three": hit(files, gold, 3), "NDCG@10": ndcg(files, gold)}
    scores = ranks | {"shown": shown, "lines shown": shown, "complete": float(shown == 1)}
    return {measure: scores[measure] for measure in benchmark.measures}


def _judge(benchmark: Benchmark, paths: Set[str], gold: Set[str], sites: Sequence[Site], record: Record) -> None:
    def shown(text: str) -> float:
        return 1 - len(unseen(text, sites)) / len(sites) if sites else 0

    limit = record.budget or benchmark.budget
    text = cut(record.text, limit) if limit else record.text
    record.files = named_files(record.text, paths)
    record.scores = score(benchmark, record.files, gold, shown(text))
    record.missed = [site.label for site in unseen(text, sites)]
    if record.scores.get("first") == 0:
        record.missed.insert(0, f"first place for {' or '.join(sorted(gold))}")
    budgets = [record.budget] if record.budget else BUDGETS
    for budget in budgets:
        text = cut(record.text, budget)
        found = score(benchmark, named_files(text, paths), gold, shown(text))[benchmark.found]
        record.cuts[str(budget)] = [count_tokens(text), found]
