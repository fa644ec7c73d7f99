"""The index is fresh, equals a fresh build, and mends itself."""

import marshal
import mmap
import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest
from daypack.indexer import index
from daypack.indexer.errors import DaypackError
from daypack.indexer.parsing import pool
from daypack.indexer.parsing.record import CHUNK_BITS, Job, TextJob
from daypack.indexer.storage import cache
from daypack.indexer.storage.store import Store, writer_lock
from daypack.indexer.sync import scan
from daypack.server.calls import Session
from daypack.tools.export import json_lines
from daypack.tools.request import Request
from hypothesis import given, settings
from hypothesis import strategies as st
from support.projects import Project, fresh_session
from support.servers import Server, command

SHOP = {"cart.py": "def total(): return 1\n"}
TOTAL = "cart.py:1 total\ndef total(): return 1"


def unpacked(facts):
    """Equal rows need not be marshalled to equal bytes."""
    return facts._replace(binding=[*map(marshal.loads, facts.binding)])


def contents(session):
    """All that the index holds and says, with paths in place of row ids."""

    def read(project):
        view, run = project.view, project.view._store.run
        paths = dict(run("SELECT id, path FROM files"))
        return {
            "files": sorted((path, *rest) for path, _, _, *rest in run("SELECT * FROM files")),
            "facts": {paths[file]: unpacked(view.facts(paths[file])) for (file,) in run("SELECT file FROM facts")},
            "chunks": {paths[file]: data for file, data in run("SELECT * FROM chunks")},
            "names": sorted((name, paths[file]) for name, file in run("SELECT * FROM names")),
            "postings": sorted(
                (term, paths[row >> CHUNK_BITS], row % 2**CHUNK_BITS, *rest)
                for term, row, *rest in run("SELECT * FROM postings")
            ),
            "vocabulary": run("SELECT * FROM vocabulary"),
            "mentions": [view.mentioning(word) for word in WORDS],
            "export": list(json_lines(Request(view, project.graph, project.config, 0))),
        }

    replies = [session.call("context", query=query).text for query in (*WORDS, "pay for the cart total")]
    return session.open().ask(read) | {"replies": replies}


WORDS = ["total", "pay", "Cart"]
PATH = st.sampled_from(["a.py", "b.py", "p/__init__.py", "p/a.py", "q/a.py", "test_a.py", "a.md", "b.ts"])
LINES = [
    *(f"from {module} import {name}" for module in ("a", "b", "p", "p.a") for name in WORDS),
    "def total(): return pay()",
    "def pay(): return total() + Cart().total()",
    "class Cart:\n    def total(self): return 1",
    "# the cart total",
    "def broken(",
    "\0\0\0\0\0",
]
STEP = st.one_of(
    st.tuples(st.just("write"), PATH, st.lists(st.sampled_from(LINES + LINES[-6:-2] * 3), max_size=5).map("\n".join)),
    st.tuples(st.just("write"), st.just(".gitignore"), st.sampled_from(["", "a.py", "p/"])),
    st.tuples(st.just("rename"), PATH, PATH),
    st.tuples(st.just("rename"), st.sampled_from("pq"), st.sampled_from("pq")),
    st.tuples(st.just("delete"), PATH, st.none()),
)


@settings(max_examples=settings().max_examples // 3)
@given(st.lists(st.lists(STEP, min_size=1, max_size=4), min_size=2, max_size=6), st.booleans())
def test_fuzz_an_updated_index_equals_a_fresh_build(rounds, watch):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(scan, "SMALL_TREE", 0)
        project = Project(Path(folder)).write({"a.py": LINES[-6], "p/a.py": LINES[-5], "b.py": LINES[-4]})
        with Session(project.root, watch=watch) as session:
            for steps in rounds:
                session.call("context", query="total")
                for verb, path, other in steps:
                    here = project.root / path
                    if verb == "write" or (verb == "delete" and here.exists()):
                        project.write({path: other})
                    elif here.exists() and not (project.root / other).is_dir():
                        (project.root / other).parent.mkdir(parents=True, exist_ok=True)
                        here.replace(project.root / other)  # a plain rename cannot overwrite on Windows
            updated = contents(session)
        with fresh_session(project.root) as fresh:
            assert updated == contents(fresh)


@pytest.mark.parametrize("watch", [False, True], ids=["scanned", "watched"])
def test_every_kind_of_change_is_seen_at_once(make_project, monkeypatch, watch):
    monkeypatch.setattr(scan, "SMALL_TREE", 0)
    project = make_project(SHOP | {"lib/use.py": "from cart import total\ndef use(): total()\n"})
    project.commit()
    file = project.root / "cart.py"
    with Session(project.root, watch=watch) as project.session:
        time.sleep(0.1)  # so that the stamps are trusted
        assert project.explore("total").startswith(TOTAL)
        before = file.stat()
        file.write_text("def tally(): return 1\n")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert "def tally" in project.explore("tally")
        project.git("checkout", "-q", "-b", "side")
        project.commit()
        project.git("checkout", "-q", "main")
        assert "lib/use.py:2" in project.explore("total", show="callers")
        (project.root / "lib").rename(project.root / "app")
        assert "app/use.py:2" in project.explore("total", show="callers")
        project.write({"app/use.py": None})
        assert "use.py" not in project.explore("total", show="callers")


def test_an_answer_begun_before_the_look_at_the_disk_is_dropped_if_that_finds_a_change(make_project, monkeypatch):
    project, answers = make_project(SHOP), []
    monkeypatch.setattr("watchfiles.watch", lambda *_, **__: iter(()))
    with Session(project.root, watch=True) as session:
        session.index()
        project.write({"tax.py": ""})
        asked, discover = threading.Event(), scan.discover
        monkeypatch.setattr(scan, "discover", lambda *arguments: asked.wait(60) and discover(*arguments))

        def question(state):
            answers.append(sorted(state.view.paths))
            asked.set()
            return answers[-1]

        assert session.open().ask(question) == ["cart.py", "tax.py"]
    assert answers[0] == ["cart.py"]


def test_what_is_kept_about_files_outlives_other_files_changes_but_not_the_limit(make_project, monkeypatch):
    project = make_project(SHOP)
    time.sleep(0.1)

    def facts():
        return project.session.open().ask(lambda state: state.view.facts("cart.py"))

    first = facts()
    project.write({"tax.py": ""})
    assert facts() is first
    monkeypatch.setattr(index, "_KEPT_WORDS", 0)
    assert facts() is not first and facts() == first


def test_a_write_that_leaves_the_stamp_alone_is_seen_when_the_file_is_quoted(make_project):
    project = make_project(SHOP)
    with open(project.root / "cart.py", "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[-2:-1] = b"1"
        time.sleep(0.1)
        assert project.explore("total") == TOTAL
        mapped[-2:-1] = b"2"
        assert project.explore("total").endswith("return 2")


@pytest.mark.parametrize("rebuild", [False, True], ids=["from an older look", "a rebuild begun"])
def test_a_late_write_by_another_process_is_not_believed(make_project, monkeypatch, rebuild):
    project = make_project(SHOP)
    time.sleep(0.1)
    project.paths()
    project.write({"tax.py": ""} if rebuild else {})
    opened, late = project.session.open(), [["cart.py"]]
    wait, other = opened.updater.wait, Store(opened.path)
    other.connect()

    def wait_then_interfere(*arguments, **options):
        fresh = wait(*arguments, **options)
        if late:
            if rebuild:
                other.create(None)
            other.write(removed=late.pop())
        return fresh

    monkeypatch.setattr(opened.updater, "wait", wait_then_interfere)
    assert project.explore("total") == TOTAL


def test_no_watches_left_costs_only_speed(make_project, monkeypatch):
    def refuse(*_, **__):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("watchfiles.watch", refuse)
    monkeypatch.setattr(scan, "SMALL_TREE", 0)
    project = make_project(SHOP)
    with Session(project.root, watch=True) as project.session:
        for n in range(3):
            assert f"return {n}" in project.write({"cart.py": f"def total(): return {n}\n"}).explore("total")


DAMAGES = {
    "halved": lambda file: os.truncate(file, file.stat().st_size // 2),
    "emptied": lambda file: os.truncate(file, 0),
    "junk": lambda file: file.write_bytes(b"junk" * 20_000),
    "junk after the first page": lambda file: file.write_bytes(
        file.read_bytes()[:4096].ljust(file.stat().st_size, b"\xff")
    ),
    "junk in every file": lambda file: [each.write_bytes(b"junk" * 2000) for each in file.parent.iterdir()],
    "deleted": os.unlink,
    "folder deleted": lambda file: shutil.rmtree(file.parent),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_index_is_rebuilt_unasked(make_project, damage):
    project = make_project(SHOP, git=False)
    with Session(project.root) as earlier:
        earlier.index()
    DAMAGES[damage](earlier.open().path)
    assert project.explore("total") == TOTAL


@pytest.mark.parametrize("suffix", ["", "-shm", "-wal"])
def test_a_database_that_was_read_only_when_it_was_opened_is_written_later(make_project, suffix):
    project = make_project(SHOP)
    time.sleep(0.1)
    project.paths()
    file = Path(f"{project.session.open().path}{suffix}")
    file.chmod(0o400)
    with Server(project.root) as server:
        assert server.call("explore", target="total") == TOTAL
        file.chmod(0o600)
        project.write({"tax.py": "def tax(): pass\n"})
        assert "def tax" in server.call("explore", target="tax")


def test_readers_answer_while_a_writer_works_and_a_dead_writer_holds_nothing(make_project):
    project = make_project(SHOP)
    time.sleep(0.1)
    project.paths()
    hold = (
        "import apsw, sys\nheld = [apsw.Connection(path) for path in sys.argv[1:]]\n"
        "for db in held: db.execute('BEGIN IMMEDIATE')\n"
        "held[0].execute('DELETE FROM files')\nprint(flush=True); input()"
    )
    path = project.session.open().path
    arguments = [sys.executable, "-c", hold, path, path.with_suffix(".lock")]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        assert project.explore("total") == TOTAL
        writer.kill()
    assert "def tax" in project.write({"tax.py": "def tax(): pass\n"}).explore("tax")


def test_a_long_read_does_not_stop_a_writer(make_project):
    project = make_project(SHOP)
    project.paths()
    reader = Store(project.session.open().path)
    reader.connect()
    with reader.transaction():
        assert list(reader.table().files) == ["cart.py"]
        assert project.write({"tax.py": ""}).paths() == ["cart.py", "tax.py"]


def test_a_first_call_in_a_slow_tree_says_incomplete(make_project, monkeypatch):
    listed, discover = threading.Event(), scan.discover
    monkeypatch.setattr(scan, "discover", lambda *arguments: listed.wait(60) and discover(*arguments))
    with Session(make_project(SHOP).root, watch=True) as session:
        while not session.open().path.exists():
            time.sleep(0.01)
        with monkeypatch.context() as hurried:
            hurried.setattr(index, "WAIT_SECONDS", 0.1)
            reply = session.call("explore", target="total")
        assert reply.text.startswith("incomplete: indexing, 0% done") and not reply.complete
        listed.set()
        assert session.call("explore", target="total").text == TOTAL


def test_a_first_call_says_incomplete_while_another_process_makes_the_database(make_project, monkeypatch):
    monkeypatch.setattr(index, "WAIT_SECONDS", 0.1)
    project = make_project(SHOP, git=False)
    path = cache.index_path(project.root, None)
    cache.claim(path, project.root)
    with writer_lock(path, lambda: True), Session(project.root, watch=True) as session:
        assert session.call("explore", target="total").text.startswith("incomplete: indexing, 0% done")


def test_a_file_that_keeps_stopping_workers_is_read_as_text(make_project, monkeypatch):
    project, send, stopped = make_project(SHOP), pool._Worker.send, []

    def stop_then_send(worker, jobs, exit_after):
        if not jobs[0].note:
            stopped.append(worker.process.send_signal(signal.SIGKILL if stopped else signal.SIGSTOP))
        send(worker, jobs, exit_after)
        if not jobs[0].note:
            worker.last_heard -= pool.FILE_SECONDS

    monkeypatch.setattr(pool._Worker, "send", stop_then_send)
    assert "text only" in project.session.index().view.notes["cart.py"] and len(stopped) == 2
    assert "It may be defined in cart.py (searchable as text only" in project.explore("total")
    assert "cart.py:1" in project.explore("text:return 1")


def test_a_text_larger_than_a_pipe_holds_is_parsed_although_its_worker_was_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "TEXT_SECONDS", 4)
    workers = pool.Pool(tmp_path)
    workers.warm_up()
    workers._workers[0].process.send_signal(signal.SIGSTOP)
    facts = workers.parse_text(TextJob("cart.py", SHOP["cart.py"] + ("# " + "x" * 998 + "\n") * 200, "python"))
    workers.close()
    assert [symbol.name for symbol in facts.symbols] == ["total"]


def test_an_idle_worker_that_died_is_replaced(make_project):
    project = make_project(SHOP)
    workers = pool.Pool(project.root)
    for _ in range(2):
        assert [record.symbols for _, record in workers.run([Job("cart.py")])] == [1]
        worker = psutil.Process(workers._workers[0].process.pid)
        worker.kill()
        while worker.is_running():
            time.sleep(0.01)


def test_a_new_work_tree_parses_only_what_differs_from_its_sibling(make_project, tmp_path, monkeypatch):
    project = make_project(SHOP | {"tax.py": "def tax(): return 1\n"})
    project.commit()
    project.write({"draft.py": "def draft(): total()\n"}).paths()
    project.git("worktree", "add", "-q", "--detach", str(tmp_path / "second"))
    second = make_project({"tax.py": "def tax(): return 2\n"}, root=tmp_path / "second", git=False)
    parsed, run = set(), pool.Pool.run
    monkeypatch.setattr(pool.Pool, "run", lambda self, jobs: parsed.update(j.path for j in jobs) or run(self, jobs))
    copied = contents(second.session)
    assert parsed == {"tax.py"}
    with fresh_session(second.root) as fresh:
        assert copied == contents(fresh)


def test_indexes_that_are_orphaned_unused_or_of_an_old_release_are_pruned(make_project):
    paths = {}
    for name in "gone", "unused", "kept":
        project = make_project(git=False)
        project.paths()
        paths[name] = project.session.open().path
        if name == "gone":
            project.root.rmdir()
            with pytest.raises(DaypackError, match="is gone"):
                project.paths()
        project.session.__exit__(None, None, None)  # Windows deletes no index that is open
    old, recent = (paths["kept"].with_name(f"index-{version}.db") for version in ("old", "recent"))
    for file in old, recent, old.with_suffix(".lock"), recent.with_suffix(".lock"):
        file.write_bytes(b"another format")
    for file in paths["unused"].with_name("root"), old.with_suffix(".lock"):
        os.utime(file, (0, time.time() - 31 * 24 * 3600))
    make_project(git=False).paths()
    assert [file for file in (*paths.values(), old, recent) if file.exists()] == [paths["kept"], recent]


def test_only_the_user_can_read_what_is_stored_and_the_repository_is_untouched(make_project, private_home):
    project = make_project(SHOP)
    project.commit()
    before = {file: file.stat().st_mtime_ns for file in project.root.rglob("*")}
    assert project.cli("detect-changes", umask=0).returncode == 0
    private = [*private_home.iterdir(), *private_home.rglob("index-*.db"), *private_home.rglob("*.jsonl")]
    assert len(private) == 4 and not any(stat.S_IMODE(file.stat().st_mode) & 0o077 for file in private)
    assert before == {file: file.stat().st_mtime_ns for file in project.root.rglob("*")}


@pytest.mark.parametrize("options", ["size=40k", "ro"], ids=["full", "read-only"])
def test_a_cache_on_a_full_or_read_only_disk_is_one_line(make_project, private_home, options):
    (private_home / "cache").mkdir()
    mount = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o {options} none "$DAYPACK_HOME/cache" && "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*mount, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    done = subprocess.run([*mount, *command(), "explore", "total"], cwd=make_project(SHOP).root, capture_output=True)
    assert done.returncode == 2 and done.stderr.count(b"\n") == 1 and b"set DAYPACK_HOME" in done.stderr


def test_a_damaged_database_that_another_process_put_in_place_is_rebuilt(make_project):
    project = make_project(SHOP)
    assert project.explore("total") == TOTAL
    opened = project.session.open()
    opened.updater.report_damage()
    junk = opened.path.with_suffix(".junk")
    junk.write_bytes(b"no database" * 1000)
    junk.replace(opened.path)
    assert project.explore("total") == TOTAL
