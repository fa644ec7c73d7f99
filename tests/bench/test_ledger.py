"""The ledger benchmark: its projects, its oracle, and the targets that do not depend on time."""

import re

from daypack.bench.ledger import projects
from daypack.bench.ledger.command import measure_projects
from daypack.bench.ledger.oracle import Oracle


def test_the_small_project_has_the_published_shape():
    project = projects.small()
    status = {item.id: item.status for item in project.items}
    waiting = [item for item in project.active if status[item.depends_on[0]] != "completed"]
    blocked = [item for item in project.active if item.blocker]
    assert list(map(len, (project.items, project.active, waiting, blocked, project.rules))) == [150, 39, 13, 13, 2]


def test_the_oracle_sees_a_lost_fact_a_wrong_status_and_a_stray(make_project):
    project = projects.small()
    item, other = project.items[113], project.items[112]
    text, oracle = make_project(projects.files(project)).context(task=item.id), Oracle(project)
    assert oracle.judge(item, text) == (9, [], [])
    assert oracle.judge(item, text.replace(item.acceptance[1], "")).missing == [item.acceptance[1]]
    assert oracle.judge(item, text.replace(f"{other.id} [", "LIB-1 [")) == (
        9,
        [f"{other.id} {other.status}"],
        ["LIB-1"],
    )
    assert oracle.judge(item, text + other.acceptance[0]).strays == [other.acceptance[0]]


def test_every_fact_is_kept_through_a_real_server(tmp_path, monkeypatch):
    for name, count in ("_WARM_UPS", 0), ("_CALLS", 1), ("_ROUNDS", 2):
        monkeypatch.setattr(f"daypack.bench.ledger.command.{name}", count)
    report = measure_projects([projects.small(), projects.large(200)], tmp_path, None)
    rows = {name: cells for line in report.split("\n") for name, *cells in [re.split(r" *\| *", line)[1:-1]]}
    for cell in rows["budget 400: facts kept"][0], *rows["budget 5,000: facts kept"]:
        assert re.fullmatch(r"([1-9][\d,]+) of \1", cell)
    for budget in "400", "5,000":
        assert rows[f"budget {budget}: stray facts"] == rows[f"budget {budget}: packs cut silently"] == ["0", "0"]
    assert int(rows["largest pack, tokens"][0]) <= 500 and int(rows["the same as JSON"][0]) <= 1000
