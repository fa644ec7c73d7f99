"""`daypack hook` sends a map with a question, and otherwise prints nothing and exits with 0."""

import contextlib
import json
import os
import subprocess

import apsw
import pytest
from daypack.indexer.home import cache_folder
from daypack.server.hook import CALLER_FOLDER, MAX_PROMPT_CHARACTERS, respond
from daypack.server.log import log_path
from daypack.tools.packing.pack import Reply
from support.projects import DAYPACK
from support.servers import HANG

QUESTION = "How does cart_total compute the total of a cart?"
FILES = {"shop/cart.py": "def cart_total(cart):\n    return sum(cart)\n", "shop/mail.py": "def send(): ...\n"}


@pytest.fixture
def project(make_project):
    project = make_project(FILES)
    project.session.index()
    return project


def event(project, name="UserPromptSubmit", **fields):
    return {"hook_event_name": name, "cwd": str(project.root / "shop"), "prompt": QUESTION, **fields}


def hook(given, seconds="170"):
    data = given if isinstance(given, bytes) else json.dumps(given).encode()
    variables = os.environ | {"DAYPACK_HOOK_SECONDS": seconds}
    done = subprocess.run([*DAYPACK, "hook"], input=data, env=variables, capture_output=True, timeout=HANG)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else None


def output(given):
    reply = respond(given, lambda: None)
    return reply and reply["hookSpecificOutput"]


def logged():
    return [json.loads(line) for line in log_path().read_text().splitlines()] if log_path().exists() else []


def test_a_question_gets_a_current_map_which_is_logged(project):
    project.write({"shop/cart.py": None, "shop/basket.py": FILES["shop/cart.py"]})
    reply = hook(event(project, prompt_id="p1"))
    text = reply["additionalContext"]
    assert reply["hookEventName"] == "UserPromptSubmit" and "shop/basket.py" in text and "cart.py" not in text
    (row,) = logged()
    assert (row["tool"], row["tool_use_id"], row["bytes"]) == ("map", "p1", len(text.encode()))
    assert row["root"] == str(project.root)
    assert project.cli("context", "--mode", "map", QUESTION).stdout.strip() == text
    assert json.loads(project.cli("cost", "--json").stdout)["tokens"] == 2 * row["tokens"]


def test_commands_notifications_and_huge_prompts_get_no_map(project):
    starts = ["/review ", " /plugin:fix\n", "!grep ", "<task-notification>\n", "<bash-input>", "<command-name>"]
    prompts = [start + QUESTION for start in [*starts, "x" * MAX_PROMPT_CHARACTERS]]
    for prompt in [*prompts, " \n", None, 3]:
        assert output(event(project, prompt=prompt)) is None
    assert not logged()
    for start in "/shop/cart fails. ", "<Cart> is empty. ":
        assert output(event(project, prompt=start + QUESTION))


@pytest.mark.parametrize(("text", "complete"), [("", True), ("incomplete: indexing", False)])
def test_a_withheld_or_incomplete_map_is_neither_sent_nor_logged(project, monkeypatch, text, complete):
    monkeypatch.setattr("daypack.server.calls.answer", lambda *_: Reply(text, 3, 1000, complete, []))
    assert output(event(project)) is None and not logged()


def test_bad_input_and_a_broken_project_are_silent(project):
    for given in b"", b"\xff{", b"[]", event(project, "Stop"), event(project, cwd=3), event(project, more="x" * 2**21):
        assert hook(given) is None
    project.write({"daypack.toml": "budget = ["})
    assert hook(event(project)) is None and not logged()


def test_with_no_finished_index_it_is_silent_and_builds_none(make_project):
    project = make_project(FILES)
    assert output(event(project)) is None and not cache_folder().exists()
    project.cli("index")
    assert "shop/cart.py" in str(output(event(project)))
    (path,) = cache_folder().glob("indexes/*/*.db")
    with contextlib.closing(apsw.Connection(str(path))) as database:
        database.execute("UPDATE state SET whole = 0")
    assert output(event(project)) is None


def test_past_its_time_it_prints_and_logs_nothing(project):
    assert hook(event(project), seconds="0.001") is None and not logged()


def test_it_does_not_wait_for_a_client_that_never_closes_stdin():
    with subprocess.Popen([*DAYPACK, "hook"], stdin=subprocess.PIPE) as process:
        assert process.wait(HANG) == 0


def test_a_subagent_gets_a_note_and_a_map_if_the_event_holds_its_task(project):
    note = output(event(project, "SubagentStart", prompt=None))["additionalContext"]
    assert "`explore`" in note and "cart.py" not in note
    with_map = output(event(project, "SubagentStart"))["additionalContext"]
    assert with_map.startswith(note) and "cart.py" in with_map


def test_only_daypacks_calls_from_a_linked_work_tree_are_changed(project, tmp_path):
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "other"))
    call = event(project, "PreToolUse", tool_name="mcp__daypack__explore", tool_input={"target": "a"})
    assert output(call) is None
    call["cwd"] = str(tmp_path / "other/shop")
    assert output(call) == {"hookEventName": "PreToolUse", "updatedInput": {"target": "a", CALLER_FOLDER: call["cwd"]}}
    assert output(call | {"tool_name": "Bash"}) is None
