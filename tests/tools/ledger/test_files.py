"""Finding plan files, and reading them as people save them."""

import codecs
import os
import re
import subprocess
import sys

import pytest
from support.plans import CHECKLIST, CODE, LEDGER, PLAN, REQUIRED, refusal


def test_an_edit_is_seen_at_once_also_in_an_ignored_file(make_project):
    project = make_project(PLAN | {".gitignore": "work-ledger.yaml\n"})
    file = project.root / "work-ledger.yaml"
    assert "[ready]" in project.context(task="W-5")
    before = file.stat()
    project.write({"work-ledger.yaml": LEDGER.replace("ready", "draft")})
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "[draft]" in project.context(task="W-5")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "  \n").encode(),
        lambda text: ("# Our plan\n\n" + text).encode(),
        lambda text: text.replace("in_progress", "In Progress").replace("[x]", "[X]").encode(),
        lambda text: text.replace("in_progress", "in-progress").replace("- [", "* [").encode(),
        lambda text: text.replace("next_action", "Next Action").replace("depends_on", "dependencies").encode(),
    ],
)
def test_files_as_people_save_them_give_the_same_pack(make_project, save):
    def packs():
        return [re.sub(r"(yaml|md):\d+", "", project.context(task=task)) for task in ("W-1", "T002")]

    files = PLAN | {"TODO.md": CHECKLIST}
    project = make_project(files)
    expected = packs()
    project.write({name: save(text) for name, text in files.items()})
    assert packs() == expected


def test_a_manifest_names_the_files_and_their_vocabulary(make_project):
    manifest = """
        [[sources]]
        domain = "ledger"
        path = 'plans\\work.yaml'
        options = { field_map = { title = "name" }, status_map = { wip = "in_progress" } }
        [[sources]]
        domain = "rules"
        path = "plans/rules"
        options = { severity = "hard", scope = "project", value = "*" }
        [[sources]]
        domain = "plan"
        path = "plans/road.md"
        options = { key_prefix = "road" }
    """
    files = {
        ".awr/project.toml": manifest,
        "plans/work.yaml": "work_items: [{external_key: 1, name: Ship, status: WIP, milestone: 'road#beta'}]",
        "plans/rules/a.md": "# Tests\nKeep them green.\n",
        "plans/road.md": "# Public beta {#beta}\nBy spring.\n",
    }
    assert make_project(PLAN | files).context(task=1) == (
        "task 1 [in_progress] Ship\nhard rule tests: Tests\nKeep them green.\n"
        "milestone: Public beta\nBy spring.\nfrom plans/work.yaml:1"
    )


def test_another_tools_project_toml_is_no_manifest(make_project):
    project = make_project(PLAN | {"project.toml": '[sources]\nlib = { domain = "x" }\n'})
    assert project.context(task="W-1").startswith(REQUIRED)


def test_a_misspelt_domain_is_told(make_project):
    project = make_project(PLAN | {"project.toml": "[[sources]]\ndomain = 'leger'\npath = 'work-ledger.yaml'\n"})
    assert "project.toml has the unknown domain 'leger'" in refusal(project, "W-1")


def test_nothing_is_read_from_outside_the_root(make_project, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "tasks.md").write_text("- [ ] T001 Elsewhere\n")
    project = make_project({"docs/list.md": "- [ ] T002 Here\n", "specs/.keep": ""})
    (project.root / "TODO.md").symlink_to(outside / "tasks.md")
    (project.root / "specs/one").symlink_to(outside)
    (project.root / "PLAN.md").symlink_to("docs/list.md")
    assert "TODO.md is not read: outside the root" in refusal(project, "T001")
    assert "task T002 [planned] Here" in project.context(task="T002")
    for path in "../outside/tasks.md", outside / "tasks.md", "specs/one/tasks.md":
        project.write({"project.toml": f"[[sources]]\ndomain = 'ledger'\npath = '{path}'\n"})
        assert f"{path} is not read: outside the root" in refusal(project, "T001")


@pytest.mark.parametrize("pattern", ["notes/deep/work.md", "notes", "notes/**", "**/work.md", "notes/*/*.md"])
def test_more_plan_files_by_config(make_project, pattern):
    project = make_project({"daypack.toml": f"ledger = ['{pattern}']", "notes/deep/work.md": CHECKLIST})
    assert project.context(task="T003").startswith("task T003 [planned] Print a receipt")


def test_a_question_about_code_loads_no_ledger_reader(make_project):
    project = make_project(CODE | {"work-ledger.yaml": LEDGER})
    script = (
        "import sys; from daypack.server.calls import Session\n"
        "with Session('.') as session: assert session.call('context', query='render_banner').spans\n"
        "assert not {'yaml', 'tomllib', 'daypack.tools.ledger.sections'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-P", "-c", script], cwd=project.root, check=True)
