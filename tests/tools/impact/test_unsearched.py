"""A reply says which files it could not search, and is silent about those that cannot matter."""

import os

import pytest
from daypack.indexer.text.read import MAX_FILE_BYTES

CODE = {"app/a.py": "def pay_out(): ...\n"}


def notice(project, show="callers", **arguments):
    reply = project.explore("pay_out", show=show, **arguments)
    return "".join(line for line in reply.split("\n") if line.startswith("Not searched"))


def test_dependencies_build_output_secrets_and_media_get_no_notice(make_project):
    ignored = ["node_modules/x/i.js", "dist/a.js", "py/pyvenv.cfg", "py/lib/a.py", ".env", "uploads/a.png"]
    rules = "node_modules/\ndist/\npy/\n.env\nuploads/\n"
    project = make_project(CODE | dict.fromkeys(ignored, "pay_out()\n") | {".gitignore": rules, "a.png": b"\0" * 99})
    project.write({"gone.py": "pay_out()\n"}).commit()
    project.write({"gone.py": None})
    assert notice(project) == ""


def test_a_file_that_is_too_large_is_named_by_every_list_whose_path_covers_it(make_project):
    project = make_project(CODE | {"big/table.py": b"#" * (MAX_FILE_BYTES + 1)})
    for show in ("callers", "references", "impact", "tests"):
        assert notice(project, show) == "Not searched: big/table.py (larger than 16 MB)"
    assert notice(project, path="app") == ""


def test_ignored_source_is_counted_but_not_named(make_project):
    project = make_project(CODE | {".gitignore": "local.py\ngen/\nplugin/\n", "local.py": "", "gen/api/client.ts": ""})
    make_project({"b.py": "pay_out()\n"}, root=project.root / "plugin")
    assert notice(project) == "Not searched: 1 ignored source folder; 1 ignored source file; 1 ignored nested clone"


def test_files_outside_a_sparse_checkout_and_an_empty_submodule_are_named(make_project):
    project = make_project(CODE | {"web/b.py": "pay_out()\n", "web/c.py": "", "web/logo.png": b"\0"})
    commit = project.commit()
    project.git("sparse-checkout", "set", "app")
    project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},app/engine")
    expected = "app/engine (submodule not checked out); web/b.py and 1 more (outside the sparse checkout)"
    assert notice(project) == f"Not searched: {expected}"


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() == 0, reason="needs file permissions that apply")
def test_an_unreadable_file_is_named(make_project):
    project = make_project(CODE | {"b.py": "pay_out()\n"})
    (project.root / "b.py").chmod(0)
    assert notice(project) == "Not searched: b.py (cannot be read)"
