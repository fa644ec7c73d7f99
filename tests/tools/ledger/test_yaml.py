"""YAML ledgers: their values, and their refusals."""

import json

import pytest
from support.plans import CODE, refusal, tasks_of


def test_yaml_values_stay_as_written():
    first, second = tasks_of(
        "base: &base {status: ready, owner: no}\n"
        "work_items:\n"
        "  007: {<<: *base, title: 1.10, blocker: null, acceptance: [Returns: 404], evidence: [{locator: a.txt}]}\n"
        "  8: {<<: *base, status: Cancelled, dependencies: 007, deliverables: b.py, title: !unknown 'null'}\n",
        "work.yaml",
    )
    assert (first.id, first.title, first.status, first.owner, first.blocker) == ("007", "1.10", "ready", "no", "")
    assert (first.acceptance, first.evidence) == (("Returns: 404",), ("a.txt",))
    assert (second.status, second.needs, second.paths, second.title) == ("cancelled", ("007",), ("b.py",), "null")


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("ledger", "message"),
    [
        ("work_items:\n- id: A\n  title: a: b\n", "work-ledger.yaml:3 is not valid YAML"),
        ("work_items:\n- id: A\n\ttitle: a\n", "work-ledger.yaml:3 is not valid YAML"),
        ("work_items:\n- id: é\n- id: \x07\n", "work-ledger.yaml:3 is not valid YAML"),
        ("work_items:\n- id: A\n- id: B\n- id: A\n", "at work-ledger.yaml:2 and work-ledger.yaml:4"),
        ("work_items:\n  A: {}\n  A: {}\n", "at work-ledger.yaml:2 and work-ledger.yaml:3"),
        ("work_items:\n- id: A\n  status: ready\n  status: draft\n", "yaml:4 repeats 'status' of work-ledger.yaml:3"),
        ("work_items:\n- title: Nameless\n", "work-ledger.yaml:2 has a task with no `id`"),
        ("work_items:\n- A\n", "work-ledger.yaml:2 has 'A' for a record"),
        ("tasks: [A]\n", "has no `work_items`"),
        ("work_items: &a [*a]\n", "work-ledger.yaml:1 has an alias of nothing"),
        pytest.param(LAUGHS, "expands past", id="aliases"),
        pytest.param("a: " + "[" * 100_000, "work-ledger.yaml:1 ", id="brackets"),
        pytest.param("a: " + "[" * 60 + "]" * 60, "nested more than 50 deep", id="nesting"),
        pytest.param(b"#" * (2**24 + 1), "larger than 16 MB", id="size"),
    ],
)
def test_a_broken_ledger_names_its_place_and_stops_no_question_about_code(make_project, ledger, message):
    project = make_project(CODE | {"work-ledger.yaml": ledger})
    assert message in refusal(project, "A")
    assert "def render_banner" in project.context("render the banner")


def test_json_may_escape_an_emoji():
    ledger = json.dumps({"work_items": [{"id": 1, "title": "Ship 🚀"}]}, indent="\t")
    assert tasks_of(ledger, "work.json")[0].title == "Ship 🚀"
