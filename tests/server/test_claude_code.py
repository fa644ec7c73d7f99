"""The real Claude Code, against a mock of the API: what it is given, what it needs before an edit, and the A/B."""

import csv
import json
import os
import subprocess
from pathlib import Path

import pytest
from daypack.server.hook import PLUGIN_PREFIX, SUBAGENT_NOTE
from daypack.server.install.clients import this_program
from support.mock_api import CLAUDE, blocks_of, mock_api, needs_claude, steps, tool_results
from support.projects import CHECKOUT, Project

pytestmark = needs_claude
CONTEXT = "mcp__daypack__context", {"query": "how is the total of a cart computed?"}


@pytest.fixture
def root(tmp_path):
    (root := tmp_path / "project").mkdir()
    (root / "shop.py").write_text("RATE = 1\n\n\ndef cart_total(cart):\n    return sum(cart) * RATE\n")
    (tmp_path / "questions.jsonl").write_text('{"id": "total", "query": "Total?", "facts": ["SUM(cart)"]}')
    return root


def run(root, variables, *command):
    homes = dict.fromkeys(("HOME", "USERPROFILE", "DAYPACK_HOME"), str(root.parent))
    return subprocess.run(
        command, cwd=root, env=homes | variables, input="", capture_output=True, text=True, timeout=300
    )


def ab(root, variables, *options):
    files = "--questions", root.parent / "questions.jsonl", "--work", root.parent / "work", "--claude", CLAUDE
    done = run(root, variables, this_program(), "bench", "ab", root, *files, *options)
    table = next(root.parent.glob("work/ab/*/runs.csv"), None)
    return done, table and list(csv.DictReader(table.read_text().splitlines())), table and table.parent


def agent(request):
    served = any(tool["name"] == CONTEXT[0] for tool in request["tools"])
    return steps(CONTEXT if served else ("Grep", {"pattern": "sum", "output_mode": "content"}))(request)


def test_it_lists_the_tools_up_front_gets_a_pack_and_edits_after_reading_one_line(root):
    file = {"file_path": str(root / "shop.py")}
    edit = "Edit", file | {"old_string": "sum(cart) * RATE", "new_string": "sum(cart)"}
    with mock_api(steps(CONTEXT, edit, ("Read", file | {"limit": 1}), edit)) as (variables, requests):
        assert run(root, variables, this_program(), "install", "claude", "--scope", "user").returncode == 0
        # Newer models may edit with no Read at all.
        run(root, variables, CLAUDE, "-p", "go", "--model=claude-sonnet-4-5", "--allowedTools=mcp__daypack,Edit")
    listed = {tool["name"] for tool in requests[0]["tools"] if not tool.get("defer_loading")}
    assert {f"mcp__daypack__{name}" for name in ("context", "explore", "detect_changes")} <= listed
    assert "def cart_total(cart):\n    return sum(cart) * RATE" in tool_results(requests[-1])[0]
    assert [bool(block.get("is_error")) for block in blocks_of(requests[-1], "tool_result")] == [0, 1, 0, 0]
    assert (root / "shop.py").read_text().endswith("return sum(cart)\n")


def test_the_map_is_in_the_first_request_and_in_the_cost_report(root):
    with mock_api(steps()) as (variables, requests):
        variables["DAYPACK_HOOK_SECONDS"] = "25"
        run(root, variables, this_program(), "install", "claude", "--scope", "user")
        run(root, variables, this_program(), "index")
        run(root, variables, CLAUDE, "-p", "How does cart_total compute the total of a cart?")
    assert "shop.py" in json.dumps(requests[0]["messages"])
    cost = json.loads(run(root, variables, this_program(), "cost", "--json").stdout)
    assert cost["joined"] == cost["calls"] == 1 and "daypack map" in [tool["name"] for tool in cost["tools"]]


@pytest.fixture(params=["project", "user", "plugin"])
def claude(request, root):
    """Return a function that runs a script through Claude Code in its default permission mode, after one set-up."""
    Project(root).git("init", "-q", "-b", "main")
    Project(root).commit()

    def run_script(script, deny=()):
        with mock_api(script) as (variables, requests):
            variables["PATH"] = f"{this_program().parent}{os.pathsep}{variables['PATH']}"
            variables["DAYPACK_HOOK_SECONDS"] = "25"
            if request.param == "plugin":
                set_up = [
                    (CLAUDE, "plugin", "marketplace", "add", CHECKOUT),
                    (CLAUDE, "plugin", "install", "daypack@daypack"),
                ]
            else:
                set_up = [(this_program(), "install", "claude", "--scope", request.param)]
            for command in set_up:
                done = run(root, variables, *command)
                assert done.returncode == 0, done.stdout + done.stderr
            run(root, variables, CLAUDE, "-p", "go", "--settings", json.dumps({"permissions": {"deny": deny}}))
        return requests

    run_script.prefix = PLUGIN_PREFIX if request.param == "plugin" else "mcp__daypack__"
    return run_script


def test_calls_run_unasked_and_follow_each_agent_into_its_work_tree(root, claude):
    """The denied tool shows that a user's rule wins."""
    explore = claude.prefix + "explore", {"target": "shop.py", "path": "shop.py"}

    def edit(folder, marker):
        """Edit a file for the agent, since its own edits would need permission."""
        (folder / "shop.py").write_text(f"{marker} = 1\n")

    def script(request):
        if "SUBTASK" in json.dumps(request["messages"][0]):
            edit(next(root.glob(".claude/worktrees/agent-*")), "IN_SUBAGENT")
            return steps(explore)(request)
        if len(tool_results(request)) == 4:
            edit(root / ".claude/worktrees/side", "IN_SIDE")
        task = {"description": "x", "prompt": "SUBTASK", "isolation": "worktree", "run_in_background": False}
        denied = claude.prefix + "detect_changes", {}
        return steps(explore, denied, ("Agent", task), ("EnterWorktree", {"name": "side"}), explore)(request)

    requests = claude(script, deny=[claude.prefix + "detect_changes"])
    first, denied, from_subagent, _, in_side = tool_results(requests[-1])
    assert "sum(cart)" in first and "IN_SUBAGENT = 1" in from_subagent and "IN_SIDE = 1" in in_side
    assert blocks_of(requests[-1], "tool_result")[1].get("is_error"), denied
    subagent_start = next(each for each in requests if "SUBTASK" in json.dumps(each["messages"][0]))
    assert SUBAGENT_NOTE in json.dumps(subagent_start["messages"])


def test_an_ab_asks_first_keeps_to_its_cap_resumes_and_agrees_with_the_transcripts(root):
    with mock_api(agent) as (variables, requests):
        done, _, _ = ab(root, variables, "--repeats=1")
        assert "spend up to $20.00?" in done.stderr and done.returncode and not requests
        done, rows, folder = ab(root, variables, "--repeats=1", "--yes", "--max-usd=0.001")
        assert "Raise --max-usd" in done.stderr and [row["invalid"] for row in rows] == ["error_max_budget_usd"]
        (folder / "run-002.jsonl").write_text('{"type": "sys')  # as a kill in mid-run leaves it
        done, rows, _ = ab(root, variables, "--repeats=1", "--yes")
    assert [row["invalid"] for row in rows] == ["error_max_budget_usd", "interrupted", "", ""]
    assert (
        all(row["correct"] == "True" for row in rows[2:]) and "2 of 4 runs valid" in done.stdout and not done.returncode
    )
    kept = {"CLAUDE_CONFIG_DIR": str(folder / "home/.claude"), "DAYPACK_HOME": str(folder / "home")}
    cost = json.loads(run(folder / "copy", variables | kept, this_program(), "cost", "--json").stdout)
    assert cost["joined"] == cost["calls"] >= 1
    billed = {session["id"]: session["billed_usd"] for session in cost["sessions"]}
    assert [billed[row["session"]] for row in rows[2:]] == pytest.approx([float(row["usd"]) for row in rows[2:]])


def test_a_server_that_never_starts_and_a_denied_call_are_each_invalid(root):
    (config := root.parent / "broken.json").write_text('{"mcpServers": {"x": {"command": "no-such-program"}}}')
    with mock_api(steps(("Read", {"file_path": str(config)}))) as (variables, _):
        done, rows, folder = ab(root, variables, "--repeats=1", "--yes", "--arm=none", f"--arm=broken={config}")
    assert done.returncode == 1 and {row["arm"]: row["invalid"] for row in rows} == {
        "none": "calls denied: Read",
        "broken": "server x did not connect (failed); calls denied: Read",
    }
    assert "did not connect" in Path(folder, "report.html").read_text()
