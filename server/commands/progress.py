"""Show a progress bar on a terminal, but only once indexing has kept the user waiting."""

import contextlib
import sys
from collections.abc import Generator
from typing import TYPE_CHECKING

from ...indexer.sync.update import Progress

if TYPE_CHECKING:
    import rich.progress


@contextlib.contextmanager
def progress_bar() -> Generator[Progress | None]:
    """Yield a function that draws the progress of indexing, or None if stderr is not a terminal."""
    bar: rich.progress.Progress | None = None
    with contextlib.ExitStack() as stack:

        def report(done: int, total: int) -> None:
            nonlocal bar
            if bar is None:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task("Indexing", total=None)
            bar.update(bar.task_ids[0], completed=done, total=total or None)

        yield report if sys.stderr.isatty() else None
