"""Real projects on disk, each with a daypack session."""

import contextlib
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest
from daypack.indexer.parsing.pool import Pool
from daypack.indexer.parsing.record import build_record
from daypack.server.calls import Session

CHECKOUT = Path(__file__).parents[2]
DAYPACK = [sys.executable, "-P", "-c", "from daypack.server.cli import main; main()"]


@contextlib.contextmanager
def fresh_session(root):
    """A session on an index built from nothing, and for speed without worker processes."""
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DAYPACK_HOME", home)
        patch.setattr(Pool, "run", lambda pool, jobs: ((job.path, build_record(pool._root, job)) for job in jobs))
        with Session(root) as session:
            yield session


class Project:
    """A folder of files with a daypack session on it."""

    def __init__(self, root):
        self.root = root.resolve()
        self.root.mkdir(parents=True, exist_ok=True)
        self.session = Session(self.root)

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                data = textwrap.dedent(content).removeprefix("\n").encode() if isinstance(content, str) else content
                path.write_bytes(data)
        return self

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self, message="change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def context(self, query="", **arguments):
        return self.session.call("context", query=query, **arguments).text

    def explore(self, target, **arguments):
        return self.session.call("explore", target=target, **arguments).text

    def changes(self, **arguments):
        return self.session.call("detect_changes", **arguments).text

    def paths(self):
        return sorted(self.session.index().view.paths)

    def cli(self, *arguments, **options):
        return subprocess.run(
            [*DAYPACK, *arguments], cwd=self.root, capture_output=True, encoding="utf-8", timeout=120, **options
        )
