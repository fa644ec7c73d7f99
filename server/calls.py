"""One call from arguments to logged reply, alike for MCP and the command line."""

import os
import sys
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from ..indexer.config import Config
from ..indexer.errors import DaypackError, one_line
from ..indexer.git import is_top, locate
from ..indexer.index import Index, IndexState
from ..indexer.sync.update import Progress
from ..tools.answer import answer
from ..tools.packing.pack import Reply
from ..tools.packing.tokens import count_tokens
from . import log
from .schema import check_arguments


class Session:
    """Holds the index of the root, and of each other work tree that a call has named."""

    def __init__(self, root: Path, *, watch: bool = False) -> None:
        self.root, self._watch = Path(root).resolve(), watch
        self._indexes: dict[Path, Index] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        for index in self._indexes.values():
            index.close()

    def open(self, root: Path | None = None) -> Index:
        root = root or self.root
        with self._lock:
            if root not in self._indexes:
                for gone in [other for other in self._indexes if other != self.root and not other.is_dir()]:
                    self._indexes.pop(gone).close()
                self._indexes[root] = Index(root, watch=self._watch)
            return self._indexes[root]

    def index(self, report: Progress | None = None) -> IndexState:
        return self.open().ask(lambda project: project, report)

    def call(self, tool: str, **arguments: Any) -> Reply:
        return self.run(tool, arguments)

    def run(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        *,
        flags: Mapping[str, Any] | None = None,
        report: Progress | None = None,
        tool_use_id: str | None = None,
        check_wanted: Callable[[], None] = lambda: None,
    ) -> Reply:
        """`flags` are the options that only the command line has. A failure is logged too, as `one_line` puts it.

        `check_wanted` raises if the call was cancelled: no reply is sent then, so none is logged.
        """
        began, budget = time.perf_counter(), Config().budget

        def record(reply: Reply, error: bool) -> None:
            spans, ms = [span._asdict() for span in reply.spans], (time.perf_counter() - began) * 1000
            try:
                log.record(self.root, tool[:40], reply.budget, reply.text, reply.tokens, ms, error, spans, tool_use_id)
            except OSError as cause:
                print(f"daypack: this call is missing from the payload log: {cause}", file=sys.stderr)

        try:
            checked = check_arguments(tool, arguments) | dict(flags or {})
            budget = checked.get("budget", budget)
            index, scope = self.place(checked.get("path", ""))

            def question(project: IndexState) -> Reply:
                return answer(project, tool, checked.get("budget", project.config.budget), scope, checked)

            reply = index.ask(question, report)
            check_wanted()
        except Exception as error:
            text = one_line(error)
            record(Reply(text, count_tokens(text), budget, False, []), error=True)
            raise
        record(reply, error=False)
        return reply

    def place(self, path: str) -> tuple[Index, str]:
        """The index that `path` selects, and the path from its root."""
        index = self.open()
        if "\0" in path or len(path) > 4096:
            raise DaypackError("`path` is not a path. Give a file or folder of the project.")
        literal = os.path.lexists(self.root / path)
        full = Path(os.path.realpath(self.root / (path if literal else path.replace("\\", "/"))))
        if os.path.isabs(path) and index.repository:
            # The nearest top may be a submodule's, so the search goes on upwards.
            tops = (locate(folder) for folder in (full, *full.parents) if is_top(folder))
            there = next((top[0] for top in tops if top and top[1] == index.repository), None)
            if there and (here := locate(self.root)) and here[0] != there:
                root = there / self.root.relative_to(here[0])
                index = self.open(root) if root.resolve() == root else index
        if not full.is_relative_to(index.root):
            raise DaypackError(f"The path {path[:80]!r} is outside the root {self.root}. Give one inside it.")
        return index, "/".join(full.relative_to(index.root).parts)
