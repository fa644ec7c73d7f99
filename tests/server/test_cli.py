"""The public contract. Programs are written against it, so nothing here may be changed or taken away."""

import contextlib
import json
import os
import subprocess
import sys

import click
import pytest
from daypack.indexer.storage.store import writer_lock
from daypack.server import cli
from daypack.server.log import log_path
from daypack.server.schema import TOOLS
from daypack.tools.packing.tokens import count_tokens
from support.projects import DAYPACK

SHOP = {"cart.py": "def total(): return 1\ndef pay(): return total()\n", "logo.png": b"\0" * 9}


@pytest.fixture
def run(make_project, monkeypatch, capsys):
    """Runs the command in this process, in a small project: exit status, stdout and stderr."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["daypack", *arguments])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, *capsys.readouterr()

    run.project = make_project(SHOP)
    monkeypatch.chdir(run.project.root)
    return run


def test_commands_and_flags():
    query = "--budget --path --json --root"
    context = click.Context(cli.daypack)
    commands = {name: cli.daypack.get_command(context, name) for name in cli.COMMANDS}
    assert {name: " ".join(flag for p in command.params for flag in p.opts) for name, command in commands.items()} == {
        "context": f"query --mode --task --pre-fix --explain {query}",
        "explore": f"target --show --offset {query}",
        "detect-changes": f"--base --head --diff --tests-only {query}",
        "serve": "--mcp --root",
        "index": "--root",
        "status": "--json --root",
        "clean": "--root",
        "export": "target --format --path --root",
        "install": "names --scope --dry-run --print --no-hooks --instructions --root",
        "uninstall": "names --scope --dry-run --root",
        "doctor": "--root",
        "cost": "--since --session --model --turns --prices --json --csv --html --root",
        "hook": "",
        "bench": "",
    }


def test_tool_schemas():
    def shape(schema):
        kinds = {
            name: value.get("enum") or value.get("anyOf") or value["type"]
            for name, value in schema["properties"].items()
        }
        return kinds, schema.get("required", [])

    text, shared = "string", {"budget": "integer", "path": "string"}
    texts = [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]
    shows = ["source", "callers", "callees", "references", "implementations", "tests", "impact", "outline"]
    assert {name: shape(tool.input_schema) for name, tool in TOOLS.items()} == {
        "context": (
            {"query": text, "mode": ["implement", "debug", "review", "handover", "map"], "task": text} | shared,
            [],
        ),
        "explore": ({"target": texts, "show": shows, "offset": "integer"} | shared, ["target"]),
        "detect_changes": ({"base": text, "head": text, "diff": text} | shared, []),
    }


def test_a_reply_as_text_as_json_and_in_the_log(run):
    text = "cart.py:1 total\ndef total(): return 1\n\ncalled from: cart.py:2 pay: def pay(): return total()"
    spans = [
        {"path": "cart.py", "start": line, "end": line, "name": name} for line, name in enumerate(["total", "pay"], 1)
    ]
    assert run("explore", "total") == (0, text + "\n", "")
    sizes = {"tokens": count_tokens(text), "budget": 3000, "spans": spans}
    assert json.loads(run("explore", "total", "--json")[1]) == sizes | {"text": text, "complete": True}
    row, other = map(json.loads, log_path().read_text().splitlines())
    assert row.pop("time").endswith("Z") and row.pop("ms") > 0 and row.pop("session") == other["session"]
    call = {"v": 1, "root": str(run.project.root), "tool_use_id": None, "tool": "explore", "error": False}
    assert row == call | sizes | {"bytes": len(text)}
    assert run("explore", "nothing_like_it")[::2] == (0, "")


def test_export_rows(run):
    assert list(map(json.loads, run("export", "--format", "jsonl")[1].splitlines()))[1:] == [
        {"kind": "symbol", "type": "function", "path": "cart.py", "name": "pay", "qualified": "pay"}
        | {"start": 2, "end": 2},
        {"kind": "calls", "from_path": "cart.py", "from_name": "pay", "line": 2}
        | {"to_path": "cart.py", "to_name": "total", "to_line": 1, "certain": True},
    ]


def test_status_index_and_clean(run):
    assert run("index")[1].startswith("1 files, 2 symbols")
    status = json.loads(run("status", "--json")[1])
    path = status.pop("index_path")
    assert status == {"root": str(run.project.root), "log_path": str(log_path()), "files": 1, "symbols": 2} | {
        "complete": True,
        "skipped": [{"path": "logo.png", "reason": "binary"}],
    }
    run("explore", "total")
    assert os.path.exists(path) and run("clean")[1].startswith("Removed") and not os.path.exists(path)
    assert run("clean")[1].startswith("There is no index") and log_path().exists()
    run.project.write({".gitignore": "*"})
    assert "Nothing is indexed" in run("status")[1]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("frobnicate", "daypack --help"),
        ("explore", "Missing argument"),
        ("explore total --shwo x", "--show"),
        ("explore total --offset -1", "negative"),
        ("explore total --budget many", "not a valid integer"),
        ("explore total --path /", "outside the root"),
        ("context", "query is empty"),
        ("context x --mode fix", "implement, debug"),
        ("status --root missing", "not a folder"),
        ("serve --mcp --root cart.py", "not a folder"),
        ("detect-changes --base=--output=x", "--output=x"),
        ("detect-changes --diff missing.patch", "missing.patch"),
        ("export --format mermaid", "TARGET"),
    ],
)
def test_bad_arguments_are_one_line_and_exit_2(run, arguments, complaint):
    status, out, err = run(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and complaint in err


def test_input_past_a_limit_is_refused(run):
    for arguments, complaint in [
        (["context", "x" * 2_000_001], "over 2,000,000"),
        (["explore", "x" * 4001], "over 4000"),
        (["explore", "total", "--path", "x" * 4097], "not a path"),
        (["detect-changes", "--diff", "big.patch"], "over 20,000,000"),
    ]:
        if "big.patch" in arguments:
            run.project.write({"big.patch": b"+x\n" * 7_000_000})
        status, _, err = run(*arguments)
        assert status == 2 and complaint in err and len(err) < 300


def test_a_fault_of_our_own_is_one_line_and_is_logged(run, monkeypatch):
    monkeypatch.setattr("daypack.server.calls.answer", lambda *_: 1 / 0)
    status, _, err = run("explore", "total")
    assert (status, err.count("\n")) == (2, 1) and "Internal error, ZeroDivisionError" in err
    assert json.loads(log_path().read_text())["error"]


def test_a_progress_bar_is_drawn_on_a_terminal_only(make_project):
    project = make_project()
    project.paths()
    project.write(SHOP)
    screen, terminal = os.openpty()
    options = {"cwd": project.root, "env": os.environ | {"TERM": "xterm"}, "stdout": subprocess.PIPE}
    with contextlib.ExitStack() as stack:
        with writer_lock(project.session.open().path, lambda: True):
            piped, shown = (
                stack.enter_context(subprocess.Popen([*DAYPACK, "index"], stderr=stream, **options))
                for stream in (subprocess.PIPE, terminal)
            )
            os.close(terminal)
            drawn = b""
            while drawn.count(b"Indexing") < 5:
                drawn += os.read(screen, 4096)
        assert piped.communicate()[1] == b"" and shown.communicate()[0].startswith(b"1 files")
