"""The `path` argument: lists, globs, exclusions and typos, in every tool."""

import re

import pytest
from daypack.indexer.errors import DaypackError

CALLER = "from shop.price import total\n\ndef use():\n    return total([])\n"
CALLERS = ["shop/cart.py", "shop/deep/till.py", "web/[id].py", "web/i.py", "web/a,b.py", "web/deep/page.py"]
FILES = {"shop/price.py": "def total(items):\n    return sum(items)\n"} | dict.fromkeys(CALLERS, CALLER)


def test_lists_globs_and_exclusions_narrow_the_answer(make_project):
    project = make_project(FILES)
    expected = {
        "shop/*.py": ["shop/cart.py"],
        "shop/cart.py, web/deep/": ["shop/cart.py", "web/deep/page.py"],
        "{shop,web}/deep/*.py": ["shop/deep/till.py", "web/deep/page.py"],
        "*ll.py": ["shop/deep/till.py"],
        "web/[id].py": ["web/[id].py"],
        "web/a,b.py": ["web/a,b.py"],
        "shop,!*ll.py": ["shop/cart.py"],
        "!web,!deep": ["shop/cart.py"],
        f"{project.root}/shop/**/t*.py,.\\web\\i.py": ["shop/deep/till.py", "web/i.py"],
        ".": CALLERS,
    }
    for path, files in expected.items():
        reply = project.explore("total", show="callers", path=path)
        assert sorted(re.findall(r"^(\S+):4 use", reply, re.M)) == sorted(files), path
        assert "`path`" not in reply


def test_a_path_that_matches_nothing_is_named_with_near_ones(make_project):
    project = make_project(FILES | {".gitignore": "out/\n", "out/made.py": CALLER})
    expected = {
        "shoop": "'shoop' matches no file. Near: shop.",
        "cart.py": "Near: shop/cart.py.",
        "shoop/*.py": "Near: shop/*.py.",
        "shop/t*.py": "Near: shop/**/t*.py.",
        "*.go": "'*.go' matches no file. Nothing",
        "out": "'out' has no indexed file: it is empty, ignored",
        "shop,!*.py": "leaves out every file",
    }
    for path, notice in expected.items():
        for reply in project.explore("total", show="callers", path=path), project.context("total", path=path):
            assert notice in reply and "Nothing was searched" in reply
    partly = project.explore("total", show="callers", path="shop,webb")
    assert partly.startswith("`path` 'webb' matches no file. Near: web.\n") and "shop/cart.py:4" in partly
    with pytest.raises(DaypackError, match="outside the root"):
        project.explore("total", path="shop,../*.py")


def test_a_review_may_be_narrowed_to_a_file_that_is_gone(make_project):
    project = make_project(FILES)
    project.git("init", "-q")
    project.commit("Start the shop")
    project.write({"old/notes.py": "def note(): ...\n"}).commit("Take notes")
    project.write({"old/notes.py": None})
    for arguments in {"path": "old"}, {"path": "old/*.py", "base": "HEAD~1", "head": "HEAD"}:
        reply = project.changes(**arguments)
        assert "old/notes.py" in reply and "`path`" not in reply
    assert project.changes(path="olde").startswith("`path` 'olde' matches no file. Near: old.")
    with pytest.raises(DaypackError, match="matches no file"):
        project.session.run("detect_changes", {"path": "olde"}, flags={"tests_only": True})


def test_a_handover_lists_the_commits_and_tasks_of_a_glob(make_project):
    project = make_project(FILES | {"TODO.md": "- [ ] T1 Tidy shop/\n- [ ] T2 Style web/i.py\n"})
    project.git("init", "-q")
    project.commit("Start the shop")
    project.write({"web/i.py": ""}).commit("Empty the page")
    for path in "shop/*.py", "shop,!web", "shop/deep,shop/cart.py":
        reply = project.context(mode="handover", path=path)
        assert "Start the shop" in reply and "T1" in reply
        assert "Empty the page" not in reply and "T2" not in reply
