"""Take one call from its arguments to a logged reply, in the same way for MCP and the command line."""

import os
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from ..indexer.config import MAX_BUDGET, MIN_BUDGET, Config
from ..indexer.errors import DaypackError, one_line
from ..indexer.git import is_top, locate
from ..indexer.index import Index, IndexState
from ..indexer.packages import PackageIndexes
from ..indexer.sync.update import Progress
from ..tools.answer import answer, default_budget
from ..tools.packing.pack import Reply
from ..tools.packing.tokens import count_tokens
from ..tools.scope import Scope, scope_of, split_parts
from . import log
from .roots import as_on_disk
from .schema import check_arguments


class Session:
    """A session holds the index of the root, and of each other work tree that a call has named."""

    def __init__(self, root: Path, *, watch: bool = False) -> None:
        self.root, self._watch = Path(root).resolve(), watch
        self._indexes: dict[Path, Index] = {}
        self._packages = PackageIndexes(is_server=watch)
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        for index in self._indexes.values():
            index.close()
        self._packages.close()

    def open(self, root: Path | None = None) -> Index:
        """Return the index of a work tree, by default the session's own, and open it on first use."""
        root = root or self.root
        with self._lock:
            if root not in self._indexes:
                for gone in [other for other in self._indexes if other != self.root and not other.is_dir()]:
                    self._indexes.pop(gone).close()
                self._indexes[root] = Index(root, watch=self._watch)
            return self._indexes[root]

    def index(self, report: Progress | None = None) -> IndexState:
        """Bring the root's index up to date, and return its state."""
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
        folder: Path | None = None,
    ) -> Reply:
        """Answer one call and log its reply. A failure is logged as one line, and raised again.

        `flags` are the options that only the command line has. `folder` is where the caller works: if that is in
        another work tree of the repository, the answer is for that work tree.

        `check_wanted` raises if the call was cancelled: no reply is sent then, so none is logged.
        """
        began = time.perf_counter()
        try:
            reply = self.answer(tool, arguments, flags or {}, report, folder)
            check_wanted()
        except Exception as error:
            text = one_line(error)
            asked = arguments.get("budget")
            budget = asked if type(asked) is int and MIN_BUDGET <= asked <= MAX_BUDGET else Config().budget
            failure = Reply(text, count_tokens(text), budget, complete=False, spans=[])
            self._record(tool, failure, began, tool_use_id, error=True)
            raise
        self._record(tool, reply, began, tool_use_id, error=False)
        return reply

    def map_for(self, prompt: str) -> Reply:
        """Return the map for a prompt that did not ask for one, without logging it. Its text may be empty."""
        return self.answer("context", {"query": prompt}, {"mode": "map", "unasked": True})

    def offer_map(self, prompt: str, prompt_id: str | None, before_logging: Callable[[], None]) -> str:
        """Return the map to send with a prompt that did not ask for one, or "". Only a map that is sent is logged."""
        began = time.perf_counter()
        reply = self.map_for(prompt)
        if not reply.text or not reply.complete:
            return ""
        before_logging()
        self._record(log.MAP, reply, began, prompt_id, error=False)
        return reply.text

    def answer(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        flags: Mapping[str, Any],
        report: Progress | None = None,
        folder: Path | None = None,
    ) -> Reply:
        """Return the reply to a call, without logging it."""
        checked = check_arguments(tool, arguments) | dict(flags)
        index, scope = self.place(checked.get("path", ""), folder)

        def question(project: IndexState) -> Reply:
            budget = checked.get("budget") or default_budget(project.config, checked)
            return answer(project, tool, budget, scope, checked, self._packages)

        return index.ask(question, report)

    def _record(self, tool: str, reply: Reply, began: float, tool_use_id: str | None, *, error: bool) -> None:
        log.record_or_warn(
            root=self.root,
            tool=tool[:40],
            budget=reply.budget,
            text=reply.text,
            tokens=reply.tokens,
            ms=(time.perf_counter() - began) * 1000,
            error=error,
            spans=[span._asdict() for span in reply.spans],
            tool_use_id=tool_use_id,
        )

    def place(self, path: str, folder: Path | None = None) -> tuple[Index, Scope]:
        """Return the index that a call's `path` and folder select, and that path's parts from the index's root."""
        if "\0" in path or len(path) > 4096:
            raise DaypackError("`path` is not a path. Give files, folders or globs of the project, joined by commas.")
        index = self._index_at(folder) if folder else self.open()
        parts = split_parts(index.root, path) if path else []
        if absolute := next((part.text for part in parts if os.path.isabs(part.text)), None):
            index = self._index_at(_full_path(index.root, absolute))
        return index, scope_of(part._replace(text=_from_root(index.root, part.text)) for part in parts)

    def _index_at(self, path: Path) -> Index:
        """Return the index of the repository's work tree that holds `path`, or else the session's own."""
        own = self.open()
        return self.open(self._root_in_other_work_tree(path, own.repository)) if own.repository else own

    def _root_in_other_work_tree(self, path: Path, repository: Path) -> Path | None:
        """If `path` is in another work tree of the repository, return the folder there that matches this root."""
        other_top = _enclosing_work_tree(path, repository)
        if not other_top or not (location := locate(self.root)):
            return None
        own_top, _ = location
        if own_top == other_top:
            return None
        root = other_top / self.root.relative_to(own_top)
        return root if root.resolve() == root else None  # a link could lead out of that work tree


def _full_path(root: Path, path: str) -> Path:
    exists_as_written = os.path.lexists(root / path)  # a backslash can be part of a real file's name
    return as_on_disk(root / (path if exists_as_written else path.replace("\\", "/")))


def _from_root(root: Path, path: str) -> str:
    """Return a path or glob as the index would write it. Raise `DaypackError` if it leads out of the root."""
    full = _full_path(root, path)
    if not full.is_relative_to(root):
        raise DaypackError(f"The path {path[:80]!r} is outside the root {root}. Give one inside it.")
    return "/".join(full.relative_to(root).parts)


def _enclosing_work_tree(path: Path, repository: Path) -> Path | None:
    """Return the top folder of the work tree of `repository` that holds `path`, if there is one."""
    # The nearest top may be a submodule's, so the search goes on upwards.
    for folder in (path, *path.parents):
        if is_top(folder) and (location := locate(folder)):
            top, its_repository = location
            if its_repository == repository:
                return top
    return None
