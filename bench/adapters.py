"""Give every tool one interface: open a checkout, then answer questions and review changes in it.

Invariant: an adapter passes on the task's words unchanged and returns the text that the tool emitted.
"""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from .baselines import index_windows, review_by_path, search_windows
from .checkouts import INDEX_FOLDERS, remove, write_git
from .peers import PEERS, Command, Peer, run_peer


@dataclass(frozen=True)
class Request:
    """A request is a question, or with `changed` a review of the work tree. No `budget` means the tool's default."""

    query: str = ""
    about_bug: bool = False
    changed: Sequence[str] = ()
    budget: int | None = None


Ask = Callable[[Request], tuple[str, str]]
"""Such a function returns the reply and what went to stderr."""


@dataclass(frozen=True)
class Adapter:
    open: Callable[[Path, Path], AbstractContextManager[Ask]]
    """This takes a checkout and the work folder, and indexes the checkout."""
    takes_budget: bool
    version: Callable[[Path], str] = lambda _work: version("daypack")


@contextmanager
def _open_daypack(root: Path, work: Path) -> Generator[Ask]:
    from ..server.calls import Session

    def ask(request: Request) -> tuple[str, str]:
        budget = {"budget": request.budget} if request.budget else {}
        if request.changed:
            return session.call("detect_changes", **budget).text, ""
        return session.call("context", query=request.query, **budget).text, ""

    os.environ.setdefault("DAYPACK_HOME", str(work / "home"))
    with Session(root) as session:
        session.index()
        yield ask


@contextmanager
def _open_bm25(root: Path, _work: Path) -> Generator[Ask]:
    with closing(index_windows(root)) as db:
        yield lambda request: (search_windows(db, request.query, request.budget), "")


@contextmanager
def _open_paths(root: Path, _work: Path) -> Generator[Ask]:
    yield lambda request: (review_by_path(root, request.changed), "")


@contextmanager
def _open_peer(peer: Peer, root: Path, work: Path) -> Generator[Ask]:
    def run(commands: Sequence[Command]) -> tuple[str, str]:
        return run_peer(peer.program, commands, root, work)

    def ask(request: Request) -> tuple[str, str]:
        budget = [peer.budget_flag, str(request.budget)] if peer.budget_flag and request.budget else []
        if request.changed:
            run(peer.update)
            if peer.compares_with_parent:
                write_git(root, "commit", "--quiet", "--allow-empty", "--message=Empty")
            commands = peer.review(request.changed)
        else:
            commands = [peer.ask(request.query, request.about_bug)]
        return run([[*command, *budget] for command in commands])

    indexed = root / ".git" / "indexed"
    if not indexed.exists():
        for name in INDEX_FOLDERS:  # an interrupted run leaves half an index, which a peer may take for whole
            remove(root / name)
        run(peer.index)
        indexed.touch()
    yield ask


def _peer_version(program: str, work: Path) -> str:
    output, _ = run_peer(program, [["--version"]], work, work)
    return output.removeprefix(program).strip()


ADAPTERS = {
    "daypack": Adapter(_open_daypack, takes_budget=True),
    "bm25": Adapter(_open_bm25, takes_budget=True),
    "paths": Adapter(_open_paths, takes_budget=False),
    **{
        name: Adapter(
            partial(_open_peer, peer), takes_budget=bool(peer.budget_flag), version=partial(_peer_version, name)
        )
        for name, peer in PEERS.items()
    },
}
