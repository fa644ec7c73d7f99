"""`daypack bench` finds each benchmark in the table here, and imports it only when it runs."""

import click

from ..server.cli import LazyGroup

BENCHMARKS = {
    "fixes": ".retrieval.command:fixes",
    "questions": ".retrieval.command:questions",
    "issues": ".retrieval.command:issues",
    "walkthroughs": ".retrieval.command:walkthroughs",
    "review": ".review:review",
    "names": ".names.command:names",
    "fuzz": ".fuzz:fuzz",
    "lists": ".lists.command:lists",
    "graph": ".graph.command:graph",
    "links": ".links:links",
    "ledger": ".ledger.command:ledger",
    "speed": ".speed.command:speed",
    "trial": ".trial.command:trial",
    "ab": ".ab.command:ab",
    "replay": ".ab.replay:replay",
}


@click.group(cls=LazyGroup, package=__package__, table=BENCHMARKS)
def bench() -> None:
    """Measure daypack beside its peers."""
