"""What a review spends its budget on, and diffs and clones that are out of the ordinary."""

import pytest


def test_migrations_logic_and_dependencies_come_before_class_names(make_project):
    card = 'export function Card() {{\n  return <p className="{}">Hi</p>\n}}\n'
    manifest = '[package]\nversion = "1.0.0"\n\n[dependencies]\nserde = {{ version = "{}" }}\n'
    project = make_project({f"ui/Card{n}.tsx": card.format("m-1") for n in range(6)})
    project.write({"Cargo.toml": manifest.format("1.0.1"), "z.py": "def fee():\n    return 1\n"}).commit()
    project.write({f"ui/Card{n}.tsx": card.format("m-2 p-4") for n in range(6)})
    project.write({"Cargo.toml": manifest.format("2.0.0"), "z.py": "def fee():\n    return 2\n"})
    reply = project.write({"migrations/2.sql": "DELETE FROM loans;\n"}).changes(budget=260)
    assert [line.split()[0] for line in reply.split("\n")[1:4]] == ["migrations/2.sql", "z.py:", "Cargo.toml"]
    assert "+DELETE FROM loans;" in reply and "+    return 2" in reply and '+serde = { version = "2.0.0" }' in reply
    assert reply.count('+  return <p className="m-2') < 3


def test_a_short_new_file_is_one_block(make_project):
    project = make_project({"a.py": "x = 1\n"})
    project.commit()
    text = "import os\n\nLIMIT = 3\n\n\ndef home():\n    return os.sep\n"
    block = "".join(f"\n+{line}" for line in text.splitlines())
    assert f"\nb.py:1-7{block}\n" in project.write({"b.py": text}).changes()


def test_a_file_that_changes_with_everything_is_not_related(make_project):
    project = make_project({"a.txt": "start\n"})
    project.commit()
    for number in range(12):
        edited = ["fee.py", "fee.sql"] if number % 2 else ["other.py"]
        project.write(dict.fromkeys([*edited, "package.json"], f"x = {number}\n")).commit()
    reply = project.write({"fee.py": "x = 99\n"}).changes()
    assert "fee.sql (changed with it in 6 of 6 commits)" in reply and "package.json" not in reply


def test_a_central_module_stays_related_though_it_changes_with_others_too(make_project):
    project = make_project({"a.txt": "start\n"})
    project.commit()
    for number, edited in enumerate(["fee.py app.py"] * 4 + ["other.py app.py"] * 4 + ["other.py"] * 2):
        project.write(dict.fromkeys(edited.split(), f"x = {number}\n")).commit()
    assert "app.py (changed with it in 4 of 4 commits)" in project.write({"fee.py": "x = 99\n"}).changes()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("src/a.py.orig", "src/a.py"),
        ("src/a.py", "src/a.py.new"),
        ("ROOT/src/a.py", "ROOT/src/a.py"),
        ("ROOT/src/a.py.orig", "ROOT/src/a.py"),
        ("/backup/a.py", "ROOT/src/a.py"),
        ("aROOT/src/a.py", "bROOT/src/a.py"),
    ],
)
def test_two_names_of_one_file_are_an_edit(make_project, old, new):
    project = make_project({"src/a.py": "def f():\n    return 2\n"})
    diff = f"--- {old}\n+++ {new}\n@@ -1,2 +1,2 @@\n def f():\n-    return 1\n+    return 2\n"
    reply = project.changes(diff=diff.replace("ROOT", project.root.as_posix()))
    assert reply.startswith("changed (diff, applied):\nsrc/a.py: f\n")


def test_a_missing_blob_costs_only_its_own_file(make_project):
    project = make_project({"a.py": "def f():\n    return 1\n", "b.py": "def g():\n    return 1\n"})
    project.commit()
    blob = project.git("rev-parse", "HEAD:a.py")
    stored = project.root / ".git/objects" / blob[:2] / blob[2:]
    stored.chmod(0o600)  # Windows deletes no read-only file
    stored.unlink()
    reply = project.write({"a.py": "def f():\n    return 2\n", "b.py": "def g():\n    return 2\n"}).changes()
    assert "b.py: g\n" in reply and "a.py (not in this clone" in reply


def test_a_large_file_of_records_is_only_named(make_project):
    project = make_project({"a.py": "x = 1\n"})
    project.commit()
    assert project.write({"rows.csv": "1,ann\n" * 5000}).changes().endswith("\nrows.csv (new, data)")
