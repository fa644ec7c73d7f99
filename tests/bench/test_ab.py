"""The A/B's judgement of a run, its statistics, and the simulation's arithmetic."""

import json

import pytest
from daypack.bench.ab.replay import Script, Search, break_even
from daypack.bench.ab.report import as_document, margin
from daypack.bench.ab.runs import Experiment, Question, Run, judge
from daypack.server.cost.prices import load_prices

QUESTION = Question("q", "narrow", "Where?", ["shop.py", "total"])
USAGE = {"inputTokens": 1, "outputTokens": 2, "cacheCreationInputTokens": 3, "cacheReadInputTokens": 4}


def init(status="connected"):
    return {"type": "system", "subtype": "init", "session_id": "s", "mcp_servers": [{"name": "x", "status": status}]}


def result(**changes):
    usual = {"type": "result", "subtype": "success", "is_error": False, "result": "In SHOP.py", "duration_ms": 500}
    return usual | {"total_cost_usd": 0.5, "modelUsage": {"a": USAGE, "b": USAGE}, "permission_denials": []} | changes


def judged(tmp_path, *events):
    (stream := tmp_path / "stream").write_text("".join(json.dumps(event) + "\n" for event in events) + '{"torn')
    return judge(Run("q", "arm", 1), QUESTION, {"x": {}}, stream, "ended early")


def test_a_run_takes_its_totals_from_the_last_result(tmp_path):
    commands = {"1": "cd src && rg total", "2": "cat grep.py"}
    blocks = [{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": run}} for id, run in commands.items()]
    messages = [{"type": "assistant", "message": {"id": "m", "content": [block]}} for block in blocks]
    run = judged(tmp_path, init(), *messages, result(total_cost_usd=0.2), init(), result())
    assert (run.invalid, run.usd, run.turns, run.correct, run.missing) == ("", 0.5, 1, False, ["total"])
    assert run.calls == {"Bash search": 1, "Bash": 1} and run.tokens["cache_read"] == 8


@pytest.mark.parametrize(
    ("events", "why", "final"),
    [
        ([init("pending"), result()], "server x did not connect (pending)", True),
        ([init(), result(permission_denials=[{"tool_name": "mcp__x__y"}])], "calls denied: mcp__x__y", True),
        ([init(), result(is_error=True, result="401")], "API error: 401", False),
        ([init(), result(is_error=True, subtype="error_max_turns")], "error_max_turns", True),
        ([init(), result(modelUsage={"a": USAGE | {"costBasis": "unknown"}})], "no price for the model", True),
        ([init()], "ended early", True),
    ],
)
def test_a_run_that_cannot_be_trusted_says_why(tmp_path, events, why, final):
    run = judged(tmp_path, *events)
    assert run.invalid.endswith(why) and run.is_final == final


def test_intervals_are_students_and_welchs():
    assert margin([1, 2, 3, 4]) == pytest.approx(2.054, abs=0.005)
    assert margin([1, 2, 3, 4], [11, 12, 13, 14]) == pytest.approx(2.234, abs=0.005)
    assert margin([1], [1, 2]) is None and margin([2, 2]) == 0


def test_invalid_runs_are_listed_and_enter_no_mean():
    tokens = dict.fromkeys(("input", "output", "cache_write", "cache_read"), 0)
    costs = ("none", 1.0, ""), ("none", 3.0, ""), ("x", 1.5, ""), ("x", 90.0, "calls denied")
    runs = [Run("q", arm, 1, invalid, usd, tokens=tokens) for arm, usd, invalid in costs]
    document = as_document(Experiment("", "", "", "m", [], [QUESTION], {"none": {}, "x": {"x": {}}}), runs, 0)
    tables = {part.title: part.rows for part in document.parts}
    assert [figure for figure, _ in document.figures] == ["-25.0%", "3 of 4", "$95.50"]
    assert tables["Invalid runs"] == [("x", "q #1", "calls denied", "$90.00")]
    assert tables["Worst runs"][0][2] == "$3.0000" and "never called" in document.notes[-1]


def test_the_simulation_by_hand():
    price, search = load_prices().require("claude-opus-5-6"), Script([400, 400])
    # Two calls of 100 tokens: each reads the context, and is written with its result; the first is read once more.
    assert search.usd(price, 10_000, 0) == pytest.approx((2 * (2000 + 2000) + 2 * 500 * 5 + 500 * 0.2) / 1e6)
    recorded = Search(calls=4, tokens=800, facts=3, file_tokens={"a.py": 5000, "b.py": 70})
    assert recorded.ranged_reads([]) == recorded.whole_files([]) == []
    assert recorded.ranged_reads(["a.py"]) == [200, 200] and recorded.whole_files(["a.py", "a.py"]) == [200, 5000]
    verdicts = [break_even(*savings) for savings in ((10, 7), (10, 11), (-10, -7), (-10, -11))]
    assert verdicts == ["cheaper for 3 turns", "always cheaper", "cheaper after 4 turns", "never cheaper"]


def test_the_simulation_searches_only_for_what_a_reply_lacks(make_project, tmp_path):
    project = make_project({"shop.py": "def cart_total(cart):\n    return sum(cart)\n", "far.py": "UNRELATED = 1\n"})
    task = {"repo": project.root.name, "rev": project.commit(), "query": "cart total", "rg_tokens": 90, "rg_calls": 3}
    facts = {"found": ("shop.py", "return sum(cart)"), "missed": ("far.py", "UNRELATED = 1")}
    rows = [task | {"id": kind, "kind": kind, "facts": [{"path": p, "line": n}]} for kind, (p, n) in facts.items()]
    (tasks := tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))
    output = project.cli("bench", "replay", tasks, "--repos", tmp_path, "--work", tmp_path / "work").stdout
    cells = [[cell.strip() for cell in line.split("|")[1:5]] for line in output.splitlines() if "| daypack" in line]
    assert output.startswith("SIMULATION") and [row[3] for row in cells[2:]] == ["1.0", "1.0", "4.0", "3.0"]
