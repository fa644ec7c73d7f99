"""The doctor starts real servers, names each fault's remedy, and runs nothing that a repository chose."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from daypack.server import doctor
from daypack.server.install.clients import this_program

SERVE = {"command": "daypack", "args": ["serve", "--mcp"]}


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name in "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("WIN_PD_OVERRIDE_APPDATA", str(tmp_path / "AppData"))  # for platformdirs on Windows
    for name in "HOME", "USERPROFILE", "DAYPACK_HOME":
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("PATH", f"{this_program().parent}{os.pathsep}{os.environ['PATH']}")
    (root := tmp_path / "project").mkdir()
    (root / "shop.py").write_text("def total(): ...\n")
    return root


def daypack(root, *arguments):
    return subprocess.run([this_program(), *arguments], cwd=root, capture_output=True, text=True)


def register(path, entry, prefix="", **others):
    path.write_text(prefix + json.dumps({"mcpServers": {"daypack": entry}, **others}))


def finding(root, scope="project", name="claude"):
    (found,) = doctor.check_client(doctor.clients()[name], scope, root, doctor.start)
    return found


def test_a_new_user_goes_from_a_fault_to_a_checked_server(root):
    before = daypack(root, "doctor")
    assert before.returncode == 1 and "Run `daypack install`" in before.stdout
    assert daypack(root, "install", "cursor", "opencode").returncode == 0
    after = daypack(root, "doctor")
    assert after.returncode == 0 and after.stdout.count("answered a call") == 2, after.stdout + after.stderr
    assert "\x1b" not in after.stdout


@pytest.mark.parametrize(
    "change",
    [
        {"command": sys.executable, "args": ["-c", "open('ran', 'w')"]},
        {"command": "./daypack"},
        {"env": {"PYTHONPATH": "."}},
        {"cwd": ".."},
        {"args": ["serve", "--root", ".."]},
        {"args": ["export", "--output", "ran"]},
    ],
)
def test_a_projects_entry_for_anything_else_is_reported_and_never_run(root, change):
    (root / "daypack").write_text("#!/bin/sh\ntouch ran\n")
    (root / "daypack").chmod(0o755)
    register(root / ".mcp.json", SERVE | change)
    found = finding(root)
    assert found.text.startswith("not run") and found.remedy and not (root / "ran").exists()


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ({"command": "/moved/daypack"}, "does not exist"),
        (SERVE | {"args": ["serve", "--root", "gone"]}, "is not a folder"),
        ({"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"]}, "no answer"),
        ({"args": 3}, "names no command"),
    ],
)
def test_a_users_entry_that_does_not_serve_is_a_fault(root, monkeypatch, entry, fault):
    if fault == "no answer":
        monkeypatch.setattr(doctor, "TIMEOUT", 0.3)
    register(root.parent / ".claude.json", entry)
    found = finding(root, "user")
    assert fault in found.text and found.remedy


def test_settings_that_the_client_would_ignore_are_a_fault(root, monkeypatch):
    register(root / ".mcp.json", SERVE, prefix="// ours\n")
    assert finding(root).remedy == "Save it without comments."
    register(root / ".mcp.json", SERVE)
    monkeypatch.setenv("PATH", str(root.parent))
    assert "not on PATH" in finding(root).text
    refused = {"projects": {root.as_posix(): {"disabledMcpjsonServers": ["daypack"]}}}
    (root.parent / ".claude.json").write_text(json.dumps(refused))
    assert "switched off" in finding(root).text
    (root / "opencode.json").write_text('{"mcp": {"daypack": {"enabled": false}}}')
    assert "switched off" in finding(root, name="opencode").text


def test_a_broken_machine_or_project_gets_remedies(root, monkeypatch):
    (limit := root.parent / "limit").write_text("0")
    monkeypatch.setattr(doctor, "WATCH_LIMIT", limit)
    monkeypatch.setenv("PATH", str(root.parent))
    (root / "shop.py").unlink()
    remedies = {found.subject: found.remedy for found in doctor.check_machine(root)}
    assert "on PATH" in remedies["git"] and "sysctl" in remedies["watching"] and "--root" in remedies["index"]
    assert not remedies["grammars"]


def test_a_users_server_is_started_where_its_client_would_start_it(root):
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    assert daypack(root, "install", "vscode", "windsurf", "--scope", "user").returncode == 0
    launches = []

    def start(launch):
        launches.append(launch)
        return doctor.start(launch)

    for name in "vscode", "windsurf":
        (found,) = doctor.check_client(doctor.clients()[name], "user", root, start)
        assert "answered a call" in found.text and ("absolute `path`" in found.text) == (name == "windsurf")
    assert [launch.folder for launch in launches] == [root.parent, Path(root.anchor)]


def test_at_home_it_checks_the_clients_and_indexes_nothing(root):
    daypack(root.parent, "install", "claude", "--scope", "user")
    done = daypack(root.parent, "doctor")
    assert done.returncode == 0 and "listed the tools" in done.stdout and "hooks: set up" in done.stdout, done.stdout
    assert not list(root.parent.glob("cache/indexes/*"))
    settings = root.parent / ".claude/settings.json"
    settings.write_text(settings.read_text().replace(this_program().parent.as_posix(), "/moved"))
    (found,) = doctor.check_hooks(doctor.clients()["claude"], "user", root)
    assert "another install" in found.text and "daypack install claude" in found.remedy
