"""The trial, with a script in the agent's place."""

import json
import os
import re
import shutil
import subprocess

import pytest
from daypack.bench.trial.bill import LONG, Turn, bill
from daypack.bench.trial.commands import uses_shell

CODE = {"loans.py": "def loan_period(book):\n    return 21 if book.is_new else 28\n"}


def test_the_bill_of_one_turn():
    # The turn reads 20,000, emits 120 and writes 1,120. The answer reads 21,120 and emits 300.
    assert bill([Turn(20, 1000)], 0, 0) == pytest.approx(2000 + 600 + 1400 + 2112 + 1500)
    assert bill([], 500, 1000) == pytest.approx(1250 + 2150 + 1500)
    assert bill([], 500, 1000, LONG) == pytest.approx(1250 + 6150 + 1500 + 20 * 150)


def test_a_call_uses_the_shell_only_if_it_runs_one_of_its_tools():
    assert not uses_shell("daypack explore 'grep:cat|find' \"text:a; ls\" grep:rg")
    assert all(map(uses_shell, ["rg x", "daypack explore a\nsed -n 1p b", "daypack explore a | head", "cd a && cat b"]))


@pytest.mark.skipif(os.name == "nt" or not shutil.which("rg"), reason="needs a POSIX shell and ripgrep")
def test_a_trial_from_its_briefs_to_its_report(make_project, tmp_path):
    project = make_project(CODE, root=tmp_path / "repos" / "library")
    task = {
        "id": "loans",
        "repo": "library",
        "rev": project.commit(),
        "query": "How long is the loan period for a new book?",
        "agent_query": "loan period days",
        "facts": [{"path": "loans.py", "line": "return 21 if book.is_new else 28"}],
        "points": ["21 days"],
    }
    (tmp_path / "tasks.jsonl").write_text(json.dumps(task))
    trial = tmp_path / "work" / "trials" / "tasks"

    def bench(command, *arguments):
        done = project.cli("bench", "trial", command, tmp_path / "tasks.jsonl", "--work", tmp_path / "work", *arguments)
        return done.stdout + done.stderr

    def agent(arm, action, text=""):
        return subprocess.run([trial / arm / "run-1", action], input=text, capture_output=True, text=True).stdout

    repos = "--repos", tmp_path / "repos"
    shell_brief, hook_brief = bench("prepare", *repos, "--arm", "shell", "--arm", "hook").split("=====")[1:]
    assert "MCP server" not in shell_brief and "grep:REGEX" in hook_brief
    assert "loans.py" not in agent("shell", "question") and "1-2 loan_period" in agent("hook", "question")
    assert "not found" in agent("shell", "shell", "daypack explore loan_period")
    agent("shell", "shell", "cat loans.py")
    assert "return 21" in agent("hook", "shell", "daypack explore loan_period")
    assert (
        agent("shell", "answer", "Four weeks.")
        == agent("hook", "answer", "21 days.")
        == "All questions are answered.\n"
    )
    assert "already holds runs" in bench("prepare", *repos, "--arm", "shell")

    bench("grade")
    grading = (trial / "grading.txt").read_text()
    answers = re.findall(r"^Answer (\w+):\n(.*)", grading, re.M)
    assert "hook" not in grading and len(answers) == 2
    verdicts = (json.dumps({"answer": label, "points": ["21" in text]}) for label, text in answers)
    (trial / "verdicts.jsonl").write_text("\n".join(verdicts))
    shell, hook = ([cell.strip() for cell in row.split("|")[1:-1]] for row in bench("report").split("\n")[2:4])
    assert (shell[2], shell[4][:4], shell[6], shell[-1]) == ("2.00", "1.00", "50%", "0 of 1")
    assert (hook[2], hook[6], hook[-1]) == ("1.00", "0%", "1 of 1") and 0.6 < float(hook[4][:4]) < 0.8

    recorded, now = (row.split("|")[2:] for row in bench("replay", *repos).split("\n")[2:4])
    assert recorded == now and now[2].strip() == "1.00"
    assert re.search(r"person's words +\| 1 +\| 1.000.*silent on 0 of 1 questions", bench("maps", *repos), re.S)
