"""Markdown checklists."""

import pytest
from daypack.tools.ledger.model import Plan
from daypack.tools.ledger.work import Work
from support.plans import CHECKLIST, CODE, RULES, refusal, tasks_of


def test_a_checklist_task(make_project):
    text = make_project(CODE | {"todo.md": CHECKLIST, "RULES.md": RULES}).context(task="T002")
    assert text.startswith(
        "task T002 [planned] Refund part of an invoice in shop/billing/invoice.py (depends on T001, T003)\n"
        "next: ask finance\ndone when:\n- [x] never above the total\n- rounded down\n"
        "hard rule logs: Logs\nNever log a card number.\n"
        "hard rule money (shop/billing/**): Money\nAmounts are whole cents.\n"
        "waits on: T003 [planned]\nmilestone: Billing\nfrom todo.md:3\n"
    )
    assert "def refund_invoice" in text and text.count("whole cents") == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- [ ] T012 [P] [US1] Add it", ["T012|planned|[P] [US1] Add it"]),
        ("+ [X] **T1**: Add it", ["T1|completed|Add it"]),
        ("- [] **T1 Add it** now", ["T1|planned|Add it now"]),
        ("1. [~] [API-7] - Add it", ["API-7|in_progress|Add it"]),
        ("- [ ] PROJ-123 Add it", ["PROJ-123|planned|Add it"]),
        ("-[-] #12 Add it", ["12|unknown: [-]|Add it"]),
        ("- [ ] 1.1 One\n - [ ] 1.2 Two", ["1.1|planned|One", "1.2|planned|Two"]),
        ("- [ ] S3 upload\n- [ ] S3 upload", ["s3-upload|planned|S3 upload", "s3-upload-2|planned|S3 upload"]),
        ("- [ ] Make the cart load faster", ["make-the-cart-load|planned|Make the cart load faster"]),
        ("- [ ] 修复登录", ["修复登录|planned|修复登录"]),
        ("- Group\n\t- [ ] T1 Inner\n- [x](link.md)\n- [P] a label\n- [ ]", ["T1|planned|Inner"]),
        ("In Progress\n---\n- [ ] T1 a\n# Blocked #\n- [ ] T2 b", ["T1|in_progress|a", "T2|blocked|b"]),
        ("```\n- [ ] T1 a\n```\n<!--\n- [ ] T2 b\n-->\n- [ ] T3 c\n---\n- [ ] T4 d", ["T3|planned|c", "T4|planned|d"]),
    ],
)
def test_checklist_lines(text, expected):
    assert [f"{task.id}|{task.status}|{task.title}" for task in tasks_of(text)] == expected


def test_each_feature_may_count_from_one_again(make_project):
    files = {
        f"specs/{name}/tasks.md": f"- [{x}] T001 {name}\n- [ ] T002 Go (depends on T001)\n" for name, x in ("ax", "b ")
    }
    project = make_project(files)
    assert "at specs/a/tasks.md:2 and specs/b/tasks.md:2. Ask for one, such as a#T002" in refusal(project, "T002")
    assert "waits on" not in project.context(task="a#T002")
    for arguments in {"task": "b#T002"}, {"task": "specs/b/tasks.md:2"}, {"task": "T002", "path": "specs/b"}:
        assert "waits on: b#T001 [planned]" in project.context(**arguments)


def test_a_word_with_a_digit_is_a_dependency_only_if_a_task_has_that_id(make_project):
    checklist = """
        - [ ] T1 Upload (depends on S3, M1, T9 and #4)
        - [ ] T2 Update dependencies: 5 are old
    """
    project = make_project({"TODO.md": checklist, "work-ledger.yaml": "work_items: {M1: {status: ready}}"})
    assert "waits on: T9 [missing], 4 [missing], M1 [ready]\n" in project.context(task="T1")
    assert "waits on" not in project.context(task="T2")


def test_a_checklist_past_the_limit_is_refused(make_project):
    project = make_project({"TODO.md": b"\n" * 250_001})
    assert "TODO.md has over 250,000 lines" in refusal(project, "T1")


def test_long_runs_of_markup_are_read():
    text = "`" * 10**6 + "x`\n" + ("# " + "{#" * 990 + "\n# {#a " + "b" * 1900 + "}\n") * 500 + "- [ ] T1 Go"
    assert [task.id for task in tasks_of(text)] == ["T1"]


@pytest.mark.parametrize(
    ("remark", "expected"),
    [
        ("(depends on `T01` and **T03**)", "T01 T03"),
        ("**Depends on:** [T01](#t01), [T02]", "T01 T02"),
        ("depends_on: [T01, T02]", "T01 T02"),
        ("(depends on task T01 (the schema) + T02)", "T01 T02"),
        ("(depends on T01-T03)", "T01 T02 T03"),
        ("(blocked by T01–03)", "T01 T02 T03"),
        ("(depends on `T02` through `T09`)", "T02 T03 T09"),
        ("(after T02; requires T03, ISO-9001 and T77)", "T02 T03"),
        ("does not depend on T01, and needs 2 reviewers", ""),
    ],
)
def test_dependencies_as_people_write_them(remark, expected):
    tasks = tasks_of(f"- [ ] T01 a\n- [ ] T02 b\n- [ ] T03 c\n- [ ] #2 d\n- [ ] T10 Ship {remark}")
    work = Work([Plan(tasks)])
    assert sorted(need.id for need in work.needs[tasks[-1]]) == expected.split()


def test_a_heading_may_say_why_its_tasks_are_held():
    expected = {
        "Blocked (waiting for legal)": "blocked",
        "⛔ Blocked: no keys yet": "blocked",
        "Blocked on the vendor": "blocked",
        "In progress — this week": "in_progress",
        "Blocked users page": "planned",
    }
    assert {heading: tasks_of(f"## {heading}\n- [ ] T1 a")[0].status for heading in expected} == expected
