"""Which files are listed, under which root, by which settings; and what an untrusted repository cannot do."""

import operator
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from daypack.indexer.config import Config, load_config
from daypack.indexer.errors import DaypackError
from daypack.indexer.git import GitError, find_root, git
from daypack.indexer.sync import discover as discovery
from daypack.indexer.sync.discover import all_folders, discover
from hypothesis import example, given
from hypothesis import strategies as st
from support.projects import CHECKOUT, Project

with_and_without_git = pytest.mark.parametrize("git", [True, False], ids=["git", "no git"])


def listed(project):
    return sorted(discover(project.root, load_config(project.root)).stamps)


def root_from(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return find_root(None)


@with_and_without_git
def test_nested_ignore_files_and_clones_in_an_ignored_folder(make_project, git):
    files = {".gitignore": b"\xef\xbb\xbf*.py\r\nclones/\r\n", "src/.gitignore": "!keep.py\n"}
    project = make_project(files | dict.fromkeys(["a.py", "a.go", "src/keep.py", "src/drop.py"], ""), git=git)
    make_project({"b.go": ""}, root=project.root / "clones/other")
    assert listed(project) == [".gitignore", "a.go", "src/.gitignore", "src/keep.py"]


NAMES = ["a", "b", "a.py", "b c"]
PATTERN = st.builds(
    lambda *parts: "".join(parts),
    st.sampled_from(["", "", "!", "/", "!/", "#"]),
    st.lists(st.sampled_from([*NAMES, "*", "**", "*.py", "?", "[ab]"]), min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "", "/", " "]),
)
TREE = [f"{folder}{name}" for folder in ("", "a/", "b/", "a/a/", "a/b/", "b/a/") for name in NAMES[2:]] + [
    "b/b",
    "a/a/a",
]


@given(st.lists(PATTERN, max_size=4), st.lists(PATTERN, max_size=2))
@example(["a/**", "!a/a.py"], [])
@example(["b/"], ["!b/"])
@example(["*", "!*/", "!*.py"], [])
def test_fuzz_ignore_rules_without_git_agree_with_git(top, nested):
    with tempfile.TemporaryDirectory() as folder:
        rules = {".gitignore": "\n".join(top).encode(), "a/.gitignore": "\n".join(nested).encode()}
        project = Project(Path(folder)).write(dict.fromkeys(TREE, "") | rules)
        alone = listed(project)
        project.git("init", "-q", "--template=")
        assert alone == listed(project)


def test_installed_packages_stay_out_without_git_and_tracked_files_come_in_with_it(make_project):
    files = dict.fromkeys(["a.js", "node_modules/x/i.js", "env/pyvenv.cfg", "build/gen.py"], "")
    plain = make_project(files, git=False)
    assert listed(plain) == ["a.js", "build/gen.py"]
    assert set(discover(plain.root, Config()).skipped) == {"node_modules/", "env/"}
    project = make_project(files | {".gitignore": "build/\nnode_modules/\nenv/\n", "build/out.py": ""})
    project.git("add", "-f", "build/gen.py")
    assert listed(project) == [".gitignore", "a.js", "build/gen.py"]


@with_and_without_git
def test_ignored_folders_are_neither_entered_nor_watched(make_project, git):
    project = make_project({".gitignore": "out/\n", "src/a.py": ""} | {f"out/{n}/x": "" for n in range(50)}, git=git)
    (project.root / "empty/deep").mkdir(parents=True)
    assert all_folders(project.root, discover(project.root, Config())) == {"", "src/", "empty/", "empty/deep/"}


def test_the_root_is_the_enclosing_work_tree_or_else_the_folder(make_project, monkeypatch):
    project, plain = make_project({"src/deep/a.py": "", "b.py": ""}), make_project({"src/a.py": ""}, git=False)
    (project.root / "src/.git").mkdir()
    assert root_from(project.root / "src/deep", monkeypatch) == project.root  # which has no commits yet
    assert root_from(plain.root / "src", monkeypatch) == plain.root / "src"
    assert listed(Project(project.root / "src")) == ["deep/a.py"]
    project.write({".gitignore": "src/\n"})
    assert listed(Project(project.root / "src")) == ["deep/a.py"]


def test_a_folder_of_repositories_is_one_root_and_each_keeps_its_rules(make_project):
    folder = make_project({"notes.md": ""}, git=False)
    for name in "api", "group/web":
        make_project({"a.py": "", "local.py": "", ".git/info/exclude": "local.py\n"}, root=folder.root / name)
    assert listed(folder) == ["api/a.py", "group/web/a.py", "notes.md"]


def test_submodules_come_in_and_an_absolute_path_selects_a_work_tree(make_project, tmp_path):
    library, project = make_project({"lib.py": "def helper(): pass\n"}), make_project({"a.py": "def place(): 'main'\n"})
    library.commit()
    project.git("submodule", "add", "-q", str(library.root), "lib")
    project.commit()
    for folder in project.root / "trees/inner", tmp_path / "outer":
        project.git("worktree", "add", "-q", "--detach", str(folder))
        tree = Project(folder).write({"a.py": f"def place(): '{folder.name}'\n"})
        for path in folder, folder / "a.py":
            assert project.explore("place", path=str(path)) == f"a.py:1 place\ndef place(): '{folder.name}'"
    tree.git("submodule", "update", "-q", "--init")
    assert "def helper" in project.explore("helper", path=str(tree.root / "lib"))
    assert listed(project) == [".gitmodules", "a.py", "lib/lib.py"]
    assert discover(project.root, Config()).skipped == {"trees/inner/": "another work tree"}
    assert "'main'" in project.explore("place", path=str(project.root))
    with pytest.raises(DaypackError, match="outside the root"):
        project.explore("helper", path=str(library.root))


def test_files_are_listed_when_git_is_missing_and_that_is_said(make_project, monkeypatch):
    project = make_project({".gitignore": "b.py\n", "a.py": "", "b.py": ""})
    monkeypatch.setenv("PATH", str(project.root / "nowhere"))
    listing = discover(project.root, Config())
    assert sorted(listing.stamps) == [".gitignore", "a.py"] and "without git" in listing.skipped[".git"]


def test_daypacks_own_folders_are_not_indexed(make_project, monkeypatch, tmp_path):
    project = make_project({"a.py": ""})
    (tmp_path / "alias").symlink_to(project.root)
    monkeypatch.setenv("DAYPACK_HOME", str(tmp_path / "alias/home"))
    project.explore("a.py")
    assert listed(project) == ["a.py"]


def test_too_many_files_are_refused(make_project, monkeypatch):
    monkeypatch.setattr(discovery, "MAX_FILES", 2)
    with pytest.raises(DaypackError, match="more than 2 files"):
        listed(make_project(dict.fromkeys("abc", ""), git=False))


@with_and_without_git
def test_settings_take_effect_at_the_next_call(make_project, git):
    files = {".gitignore": "gen/\n", "gen/api.py": "", "gen/api.txt": "", "old/a.py": "", "b.pyx": "def fast(): pass\n"}
    project = make_project(files, git=git)
    assert project.paths() == [".gitignore", "b.pyx", "old/a.py"]
    settings = 'v = 1\ninclude = "gen/*.py"\nexclude = [".\\\\old"]\nbudget = 500\nlanguages = {"*.PYX" = "Python"}\n'
    project.write({"daypack.toml": settings})
    assert project.paths() == [".gitignore", "b.pyx", "daypack.toml", "gen/api.py"]
    reply = project.session.call("explore", target="fast")
    assert (reply.budget, reply.text) == (500, "b.pyx:1 fast\ndef fast(): pass")
    project.write({"daypack.toml": 'languages = {pyx = "text"}'})
    assert project.session.index().view.files["b.pyx"].symbols == 0


@pytest.mark.parametrize(
    ("files", "budget"),
    [
        ({"daypack.toml": "budget = 500\r\n".encode("utf-16")}, 500),
        ({"daypack.toml": b"\xef\xbb\xbf# gr\xf6\xdfe\rbudget = 500"}, 500),
        ({"daypack.toml": "[tool.daypack]\nbudget = 500"}, 500),
        ({"daypack.toml": "", "pyproject.toml": "[tool.daypack]\nbudget = 500"}, 3000),
        ({"pyproject.toml": "[tool.daypack]\nbudget = 500"}, 500),
        ({"pyproject.toml": '[ tool."daypack" ]\nbudget = 500'}, 500),
        ({"pyproject.toml": "[tool]\ndaypack.budget = 500"}, 500),
        ({"pyproject.toml": '[project\ndependencies = [\n  "daypack",\n'}, 3000),
    ],
)
def test_where_settings_are_read(tmp_path, files, budget):
    assert load_config(Project(tmp_path).write(files).root).budget == budget


def test_the_example_in_the_docs_sets_everything(tmp_path):
    example = (CHECKOUT / "docs/indexing.md").read_text().split("```toml")[1].split("```")[0]
    assert all(map(operator.ne, load_config(Project(tmp_path).write({"daypack.toml": example}).root), Config()))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("budget = ", "not valid TOML"),
        ("budget = " + "9" * 5000, "not valid TOML"),
        ("include = " + "[" * 5000, "not valid TOML"),
        ("budget = true", "whole number"),
        ("exlude = []", "nearest is 'exclude'"),
        ("include = [1]", "list of path patterns"),
        ('include = ["a/../../*"]', "not inside the root"),
        ('languages = {x = "pyton"}', "nearest is 'python'"),
        ("v = 2", "later release"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_settings_are_refused_with_a_remedy(tmp_path, text, complaint):
    with pytest.raises(DaypackError, match=complaint):
        load_config(Project(tmp_path).write({"daypack.toml": text}).root)


def test_settings_and_links_lead_nowhere_outside(make_project):
    outside = make_project({"a.py": "", "daypack.toml": "budget = 500"}, git=False)
    project = make_project({"was/a.py": "", "daypack.toml": f'include = ["link/**", ".git/**", "{outside.root}/*"]'})
    project.commit()
    shutil.rmtree(project.root / "was")
    for name in "was", "link":
        (project.root / name).symlink_to(outside.root)
    assert project.paths() == ["daypack.toml"]
    with pytest.raises(DaypackError, match="outside the root"):
        project.explore("a.py", path="link")
    (project.root / "daypack.toml").unlink()
    (project.root / "daypack.toml").symlink_to(outside.root / "daypack.toml")
    with pytest.raises(DaypackError, match="symbolic link"):
        project.paths()


def test_git_settings_cannot_move_the_root(make_project, monkeypatch, tmp_path):
    project = make_project({"a.py": ""})
    project.git("config", "core.worktree", str(tmp_path))
    assert root_from(project.root, monkeypatch) == project.root
    assert listed(project) == ["a.py"]


def test_nothing_that_the_repository_holds_or_names_is_run(make_project, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    script, module = f"#!/bin/sh\necho $0 >> {ran}\ncat\n", f"open({str(ran)!r}, 'a')\n"
    project = make_project({"a.py": "def f(): pass\n", ".gitattributes": "* filter=x diff=x\n", "git": script})
    project.write(dict.fromkeys(["pickle.py", "apsw.py", "sitecustomize.py", "daypack/__init__.py"], module)).commit()
    (project.root / "git").chmod(0o755)
    for key in "core.fsmonitor core.pager filter.x.clean diff.x.textconv diff.external gpg.program".split():  # noqa: SIM905
        project.git("config", key, str(project.root / "git"))
    project.write({"a.py": "def f(x): pass\n"})
    monkeypatch.setenv("PATH", "." + os.pathsep + os.environ["PATH"])
    monkeypatch.chdir(project.root)
    assert "a.py" in project.changes() and "a.py" in project.context(mode="handover") and "a.py" in project.context("f")
    assert not ran.exists()


def test_a_git_that_hangs_is_stopped(make_project, monkeypatch):
    project = make_project()
    os.mkfifo(project.root / ".git/index")
    monkeypatch.setattr("daypack.indexer.git.TIMEOUT", 0.2)
    with pytest.raises(GitError, match="took more than"):
        git(project.root, "ls-files")
