"""What differs between operating systems and between clones either works, or says why not."""

import os
import queue
import shlex
import subprocess
import sys
import time

import psutil
import pytest
from daypack.indexer.errors import DaypackError
from daypack.indexer.sync import watch
from daypack.server import doctor
from support.servers import HANG, Server

SHOP = {"src/cart.py": "def total(): return 1\n"}
needs_inotify = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


def test_one_recursive_watch_reports_only_the_listed_folders_and_blocks_no_rename(make_project, monkeypatch):
    monkeypatch.setattr(watch, "WATCHES_EACH_FOLDER", False)
    project, heard = make_project(SHOP | {"src/deep/a.py": ""}), queue.SimpleQueue()
    watcher = watch.Watcher(project.root, {"", "src/", "src/deep/", "new/"}, lambda: heard.put(None), step_ms=14)
    changed, deadline = set(), time.monotonic() + HANG
    # The first file shows that the watch has begun. Wine reports only the subfolders that are made after that.
    for awaited, files in ("top.py", ["top.py"]), ("new/a.py", ["build/b.py", "new/a.py"]):
        while awaited not in changed and time.monotonic() < deadline:
            project.write(dict.fromkeys(files, "a = 1"))
            time.sleep(0.1)
            changed |= watcher.take_changes()
    (project.root / "src").rename(project.root / "lib")
    watcher.close()
    assert "new/a.py" in changed and not heard.empty() and not [path for path in changed if "build/" in path]


@needs_inotify
def test_many_folders_are_watched_by_a_process_that_misses_nothing_and_ends(make_project, monkeypatch):
    def watching():
        return [child for child in psutil.Process().children() if "daypack.indexer.sync.events" in child.cmdline()]

    monkeypatch.setattr(watch, "MANY_FOLDERS", 0)
    project = make_project(SHOP)
    watcher = watch.Watcher(project.root, {"", "src/"}, lambda: None, step_ms=14)
    monkeypatch.setattr(watch, "_FIRST_MARKER_SECONDS", 1)
    monkeypatch.setattr(watch, "_MARKER_SECONDS", HANG)
    while not watcher.catch_up():
        assert watcher.alive
    project.write({"src/größe.py": ""})
    assert watcher.catch_up() and watcher.take_changes() == {"src/größe.py"}
    (process,) = watching()
    watcher.close()
    process.wait(HANG)


def test_clean_beside_a_running_server_works_or_says_why_not(make_project):
    project = make_project(SHOP)
    with Server(project.root) as server:
        assert "def total" in server.call("explore", target="total")
        done = project.cli("clean")
        assert "a running server has it open" in done.stderr if os.name == "nt" else "Removed" in done.stdout
        project.write({"src/cart.py": "def total(): return 2\n"})
        assert "return 2" in server.call("explore", target="total")
    assert "Removed" in project.cli("clean").stdout


def test_a_treeless_clone_gets_a_remedy_that_works(make_project, tmp_path, monkeypatch):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    origin = make_project(SHOP)
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.commit()
    origin.write({"src/cart.py": "def total(items): return 2\n"}).commit()
    origin.git("clone", "-q", "--filter=tree:0", origin.root.as_uri(), str(tmp_path / "clone"))
    clone = make_project(git=False, root=tmp_path / "clone")
    with pytest.raises(DaypackError, match="Run `git diff` on the same range"):
        clone.changes(base="HEAD~1")
    clone.git("diff", "HEAD~1")
    assert "total" in clone.changes(base="HEAD~1")


def test_a_repository_of_another_user_gets_a_remedy_that_works(make_project, tmp_path, monkeypatch):
    project = make_project(SHOP, root=tmp_path / "a shop")
    project.commit()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in next(doctor.check_machine(project.root)).remedy
    _, remedy = project.cli("detect-changes").stderr.split("If you trust it, run: ")
    subprocess.run(shlex.split(remedy), check=True)
    assert project.cli("detect-changes").returncode == 0
