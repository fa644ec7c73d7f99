"""Installing changes one entry, and uninstalling gives back the old bytes."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from daypack.indexer.errors import DaypackError
from daypack.server.commands.setup import install, uninstall
from daypack.server.install import jsonc, settings
from daypack.server.install.clients import clients, command_of, hooks_path_of, open_settings, path_of, this_program
from daypack.server.log import log_path
from hypothesis import given, seed
from hypothesis import strategies as st
from support.mock_api import CLAUDE, needs_claude

NAMES = list(clients())
JSON_FILES = [
    "",
    "{}",
    "{\n}\n",
    "// only a comment",
    '{"TABLE":{}}',
    '{\n\t"TABLE": {\n\t}\n}',
    '{"theme":"dark","TABLE":{"x":{"command":"x"}}}',
    '// mine\n{\n    "url": "http://a//b /* c */",  // größe\n    /* "TABLE": {} */\n}\n',
    '{\n  "TABLE": {\n    "x": {"args": ["a,]", "\\"",],} // last\n    // "y": {}\n  },\n  "z": 1.50\n}',
    '{ "TABLE": { // none yet\n} }',
    '{"TABLE": {"x": {}}, "TABLE": {"y": {}}}',
]
TOML_FILES = [
    "",
    'model = "o3"  # größe',
    '# mine\n[mcp_servers.x]\ncommand   = "x"\n\n\n[profiles.fast]\nmodel = "y"\n# the end\n',
    "[mcp_servers]\n",
    'mcp_servers = { x = { command = "x" } }\n',
    'mcp_servers.x.command = "x"\n[other]\n',
    'note = """\n[mcp_servers.daypack]\n"""\n',
]
SAVED_AS = {
    "utf-8": str.encode,
    "crlf with a mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name in "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("WIN_PD_OVERRIDE_APPDATA", str(tmp_path / "home/AppData"))  # for platformdirs on Windows
    for name, folder in ("HOME", "home"), ("USERPROFILE", "home"), ("DAYPACK_HOME", "own"), ("PATH", "bin"):
        monkeypatch.setenv(name, str(tmp_path / folder))
    (tmp_path / "home").mkdir()
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


def run(command, root, *arguments, status=0):
    done = CliRunner().invoke(command, [*arguments, "--root", str(root)], catch_exceptions=False, standalone_mode=False)
    assert done.return_value == status, done.output
    return done.output


def write(name, root, data, scope="project"):
    path = path_of(clients()[name], scope, root)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def entry(name, root, scope="project"):
    found, keys = open_settings(clients()[name], scope, root)
    return settings.lookup(found.values, keys)


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("name", NAMES)
def test_install_twice_then_uninstall_restores_every_byte(root, name, saved_as):
    for at, text in enumerate(TOML_FILES if name == "codex" else JSON_FILES):
        scope = clients()[name].scopes[-(at % 2)]
        before = SAVED_AS[saved_as](text.replace("TABLE", clients()[name].table))
        path = write(name, root, before, scope)
        run(install, root, name, "--scope", scope)
        program = "daypack" if scope == "project" else str(this_program())
        assert command_of(entry(name, root, scope))[:3] == [program, "serve", "--mcp"]
        installed = path.read_bytes()
        if "\r\n" in (edited := settings.read(path).text):
            assert edited.count("\n") == edited.count("\r\n")
        assert "already" in run(install, root, name, "--scope", scope)
        assert path.read_bytes() == installed
        run(uninstall, root, name, "--scope", scope)
        assert path.read_bytes() == before


def test_each_client_gets_its_own_shape_and_nothing_is_left_behind(root):
    run(install, root, *NAMES[1:])
    run(install, root, "claude")
    serve = {"command": "daypack", "args": ["serve", "--mcp"]}
    hook = [{"hooks": [{"type": "command", "command": "daypack hook" if os.name == "nt" else "daypack hook || true"}]}]
    expected = {
        ".mcp.json": {"mcpServers": {"daypack": serve | {"type": "stdio", "alwaysLoad": True}}},
        ".vscode/mcp.json": {"servers": {"daypack": serve | {"type": "stdio"}}},
        ".gemini/settings.json": {"mcpServers": {"daypack": serve}, "hooks": {"BeforeAgent": hook}},
        ".codex/hooks.json": {"hooks": {"UserPromptSubmit": hook}},
        ".claude/settings.local.json": {"permissions": {"allow": ["mcp__daypack"]}},
        ".zed/settings.json": {"context_servers": {"daypack": serve}},
        "opencode.json": {"mcp": {"daypack": {"type": "local", "command": ["daypack", "serve", "--mcp"]}}},
    }
    assert {file: json.loads((root / file).read_text()) for file in expected} == expected
    assert tomllib.loads((root / ".codex/config.toml").read_text()) == {"mcp_servers": {"daypack": serve}}
    assert entry("cursor", root)["args"][2:] == ["--root", "${workspaceFolder}"]
    assert (
        entry("windsurf", root, "user")
        == entry("claude-desktop", root, "user")
        == serve | {"command": str(this_program())}
    )
    run(uninstall, root)
    run(uninstall, root, "windsurf", "claude-desktop")
    assert not any(root.iterdir()) and not any(Path.home().iterdir())


def test_vscode_is_not_given_the_server_twice(root):
    assert "VS Code reads" in run(install, root, "vscode", "claude")
    assert sorted(os.listdir(root)) == [".claude", ".mcp.json"]


def test_clients_are_detected(root):
    with pytest.raises(DaypackError, match="Found no coding agent"):
        run(install, root)
    (root.parent / "home/.codex").mkdir()
    assert "not on it" in run(install, root)
    assert os.listdir(root) == [".codex"]


def test_dry_run_and_print_write_nothing_and_show_no_other_entry(root):
    path = write("claude", root, before := b'{"mcpServers": {\n  "x": {\n    "env": {"KEY": "hidden"}\n  }\n}}')
    shown = run(install, root, "claude", "--dry-run")
    assert '+  "daypack": {' in shown and "hidden" not in shown
    assert json.loads(run(install, root, "--print"))["mcpServers"]["daypack"]["command"] == str(this_program())
    assert path.read_bytes() == before


@pytest.mark.parametrize("data", [b'{"a": ', b"[]", b'{"mcpServers": []}', b"{} /* open", b"\xff\xfe{", b"[" * 10**5])
def test_a_file_that_cannot_be_parsed_is_left_alone(root, data):
    path = write("claude", root, data)
    assert '"daypack": {' in run(install, root, "claude", "gemini", status=1)
    assert path.read_bytes() == data and entry("gemini", root)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("claude", '{"mcpServers": {"daypack": {"command": "/old", "args": ["serve"], "env": {"A": "1"}}}}'),
        ("codex", '[mcp_servers.daypack]\ncommand = "/old"\nargs = ["serve"]\n[mcp_servers.daypack.env]\nA = "1"\n'),
    ],
)
def test_an_old_entry_is_repaired_and_keeps_the_users_fields(root, name, text):
    write(name, root, text.encode())
    run(install, root, name)
    assert command_of(entry(name, root)) == ["daypack", "serve"] and entry(name, root)["env"] == {"A": "1"}
    run(uninstall, root, name)
    assert entry(name, root) is None


def test_edits_made_after_installing_survive(root):
    run(install, root, "claude")
    path = root / ".mcp.json"
    path.write_text(path.read_text().replace('"daypack": {', '"x": {}, // new\n    "daypack": {'))
    run(uninstall, root, "claude")
    assert jsonc.load(path.read_text()) == {"mcpServers": {"x": {}}} and "// new" in path.read_text()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_removing_a_table_keeps_the_comments_below_it(root, line_end):
    ours = '[mcp_servers.daypack]\n# ours\nargs = [\n  "serve",\n]\n[mcp_servers."daypack".env]\nA = "1"\n'
    others = "\n# [mcp_servers.old]\n# token = 'mine'\n[profiles.fast]\nmodel = 'y'\n"
    path = write("codex", root, ("a = 1\n" + ours + others).replace("\n", line_end).encode())
    run(uninstall, root, "codex")
    assert path.read_bytes() == ("a = 1\n" + others).replace("\n", line_end).encode()


def test_flags_to_serve_stay_when_a_launcher_is_replaced(root):
    old = {"command": "uv", "args": ["run", "daypack", "serve", "--root", "src"]}
    write("claude", root, json.dumps({"mcpServers": {"daypack": old}}).encode())
    run(install, root, "claude")
    assert command_of(entry("claude", root)) == ["daypack", "serve", "--root", "src"]


def test_in_the_home_folder_the_users_file_keeps_its_full_path(root):
    run(install, root, "gemini", "--scope", "user")
    assert "already" in run(install, root.parent / "home", "gemini")


def test_the_folder_of_the_payload_log_is_private_also_if_install_makes_it(root):
    run(install, root, "claude")
    assert log_path().parent.stat().st_mode & 0o777 == 0o700


def test_a_teammate_with_no_receipt_gets_the_old_bytes_too(root):
    path = write("gemini", root, before := JSON_FILES[8].replace("TABLE", "mcpServers").encode())
    run(install, root, "gemini")
    shutil.rmtree(root.parent / "own")
    run(uninstall, root, "gemini")
    assert path.read_bytes() == before


def test_opencode_keeps_its_commented_file_and_nested_layout(root):
    (root / "opencode.jsonc").write_text('{"mcp": {"servers": {}}}')
    run(install, root, "opencode")
    assert "daypack" in json.loads((root / "opencode.jsonc").read_text())["mcp"]["servers"]


def test_a_users_link_and_mode_stay_but_a_project_cannot_link_outside(root):
    target = root.parent / "dotfile.json"
    target.write_text("{}")
    target.chmod(0o600)
    (root / ".mcp.json").symlink_to(target)
    assert "leads out of the project" in run(install, root, "claude", status=1)
    assert target.read_text() == "{}"
    clients()["claude"].user.symlink_to(target)
    run(install, root, "claude", "--scope", "user")
    assert "daypack" in target.read_text() and target.stat().st_mode & 0o777 == 0o600


def test_a_file_saved_by_another_program_meanwhile_is_not_overwritten(root):
    opened = settings.read(write("claude", root, b"{}"))
    opened.path.write_text('{"a": 1}')
    with pytest.raises(DaypackError, match="another program"):
        settings.save(opened, '{"b": 1}')
    assert os.listdir(root) == [".mcp.json"] and opened.path.read_text() == '{"a": 1}'


HOOK_FILES = [
    "",
    "{}",
    '{"hooks":{},"permissions":{"allow":[]}}',
    '{\n  "permissions": {\n    "allow": [\n      "mcp__daypack"\n    ]\n  },\n  "model": "größe"\n}\n',
    '{\n\t"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "mine"}]}]},\n\t"env": {}\n}',
    '{\n  "permissions": {\n    "allow": ["Read", "Bash(ls)"], // mine\n    "deny": [\n    ],\n  },\n}',
]


def write_hooks(root, text, scope="project"):
    path = hooks_path_of(clients()["claude"], scope, root)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def hook_commands(path, event="UserPromptSubmit"):
    groups = settings.lookup(settings.read(path).values, ("hooks", event)) or []
    return [" ".join(command_of(handler)) for group in groups for handler in group["hooks"]]


def tree(folder):
    files = [path for path in folder.rglob("*") if not path.is_relative_to(folder / "own")]
    return {path: path.is_file() and path.read_bytes() for path in files}


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_claude_gets_hooks_and_an_allow_rule_and_every_byte_back(root, saved_as):
    scope = "user"
    for text in HOOK_FILES:
        path = write_hooks(root, SAVED_AS[saved_as](text), scope)
        before = tree(root.parent)
        run(install, root, "claude", "--scope", scope)
        assert settings.read(path).values["permissions"]["allow"].count("mcp__daypack") == 1
        assert ("mine" in hook_commands(path)) == ('"mine"' in text) and " hook" in hook_commands(path)[-1]
        installed = tree(root.parent)
        run(install, root, "claude", "--scope", scope)
        assert tree(root.parent) == installed
        run(uninstall, root, "claude", "--scope", scope)
        assert tree(root.parent) == before


def test_no_hooks_declines_them_and_takes_out_earlier_ones(root):
    path = root / ".claude/settings.json"
    for flags in ["--no-hooks"], [], ["--no-hooks"], []:
        run(install, root, "claude", *flags)
        assert path.exists() != bool(flags) and path.with_suffix(".local.json").exists()
    run(uninstall, root)
    assert not any(root.iterdir())


@pytest.mark.parametrize("rule", ["mcp__daypack", "mcp__daypack__*", "mcp__*"])
def test_a_deny_rule_gets_no_allow_rule_beside_it(root, rule):
    write_hooks(root, json.dumps({"permissions": {"deny": [rule]}}), "user")
    assert "denies daypack's tools" in run(install, root, "claude")
    assert os.listdir(root / ".claude") == ["settings.json"]


def test_hooks_are_found_after_the_client_and_the_user_have_rewritten_the_file(root):
    run(install, root, "claude")
    path = root / ".claude/settings.json"
    values = json.loads(path.read_text()) | {"model": "x"}
    mine = {"type": "command", "command": "notdaypack hook"}
    values["hooks"]["UserPromptSubmit"] = [{"hooks": [mine, {"command": "DAYPACK_HOOK_SECONDS=3 daypack hook"}]}]
    path.write_text(rewritten := json.dumps(values, sort_keys=True))
    run(install, root, "claude")
    assert path.read_text() == rewritten
    run(uninstall, root, "claude")
    assert json.loads(path.read_text()) == {"model": "x", "hooks": {"UserPromptSubmit": [{"hooks": [mine]}]}}


@pytest.mark.parametrize("name", ["claude", "gemini", "codex"])
def test_an_install_that_has_moved_is_repaired_and_still_leaves_nothing(root, name, monkeypatch):
    with monkeypatch.context() as moved:
        moved.setattr(sys, "argv", [str(root / "old place" / this_program().name)])
        (root / "old place").mkdir()
        Path(sys.argv[0]).touch()
        before = tree(root.parent)
        run(install, root, name, "--scope", "user")
    assert any(b"old place" in data for data in tree(root.parent / "home").values() if data)
    run(install, root, name, "--scope", "user")
    assert not any(b"old place" in data for data in tree(root.parent / "home").values() if data)
    run(uninstall, root, name, "--scope", "user")
    assert tree(root.parent) == before


@pytest.mark.parametrize("upgraded", [False, True])
def test_an_install_made_by_the_first_release_is_undone_exactly(root, upgraded):
    """The file and the receipt are as that release wrote them for a file that held `{}`."""
    added = '\n  "mcpServers": {\n    "daypack": {\n      "command": "daypack",\n      "args": [\n        "serve",'
    added += '\n        "--mcp"\n      ]\n    }\n  }\n'
    path = write("gemini", root, ("{" + added + "}").encode())
    receipt = root.parent / "own/state/installs" / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}.json"
    receipt.parent.mkdir(parents=True)
    receipt.write_text(json.dumps({"v": 1, "old": "", "new": added, "created": []}))
    if upgraded:
        run(install, root, "gemini")
    run(uninstall, root, "gemini")
    assert path.read_bytes() == b"{}" and not receipt.exists()


@pytest.mark.parametrize("text", ['{"hooks": []}', '{"hooks": {"SubagentStart": {}}}', '{"permissions": null}'])
def test_hooks_of_an_unknown_shape_are_left_alone(root, text):
    path = write_hooks(root, text, "user")
    assert '"UserPromptSubmit": [' in run(install, root, "claude", "--scope", "user", status=1)
    assert path.read_text() == text and entry("claude", root, "user")


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("text", [None, "", "# Größe", "# Rules\n\nBe kind.\n", "<!-- daypack:start -->\nmine\n"])
def test_instructions_are_added_once_and_removed_with_the_last_client(root, text, saved_as):
    path = root / "AGENTS.md"
    if text is not None:
        path.write_bytes(SAVED_AS[saved_as](text))
    before = tree(root)
    for _ in range(2):
        run(install, root, "codex", "cursor", "--instructions")
    run(uninstall, root, "codex")
    assert settings.read(path).text.count("`explore`") == 1
    run(uninstall, root, "cursor")
    assert {file: data for file, data in tree(root).items() if data is not False} == before


def test_text_written_below_the_instructions_stays(root):
    (path := root / "AGENTS.md").write_bytes(b"# Above")
    run(install, root, "codex", "--instructions")
    path.write_bytes(path.read_bytes() + b"# Below\n")
    run(uninstall, root)
    assert path.read_bytes() == b"# Above\n\n# Below\n"


def test_the_shell_completes_a_clients_name():
    asked = {"_DAYPACK_COMPLETE": "bash_complete", "COMP_WORDS": "daypack install co", "COMP_CWORD": "2"}
    assert subprocess.check_output([this_program()], env=os.environ | asked).split() == [b"plain,codex"]


@needs_claude
def test_claude_code_reads_the_users_entry(root):
    run(install, root, "claude", "--scope", "user")
    variables = {"HOME": os.environ["HOME"], "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    subprocess.run([CLAUDE, "mcp", "remove", "daypack", "--scope", "user"], cwd=root, env=variables, check=True)
    assert entry("claude", root, "user") is None


GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", ' // a "b, }\n', "/* {,\n */"])
WORDS = st.sampled_from(["mcpServers", "daypack", "x", "//", "/*", ",}", '"\\']).map(json.dumps)


def objects(values):
    member = st.tuples(GAPS, WORDS, GAPS, st.just(":"), GAPS, values, GAPS).map("".join)
    return st.builds(
        lambda members, comma, gap: "{" + ",".join(members) + ("," if comma and members else "") + gap + "}",
        *(st.lists(member, max_size=3), st.booleans(), GAPS),
    )


@seed(7)
@given(objects(objects(WORDS | st.sampled_from(["1", "[1,]", "{}"]))))
def test_fuzz_an_edit_changes_one_member_and_no_comment(text):
    keys, before = ("mcpServers", "daypack"), jsonc.load(text)
    others = {key: value for key, value in before.get(keys[0], {}).items() if key != keys[1]}
    added = jsonc.put(text, keys, {"command": "é"})
    assert jsonc.load(added) == before | {keys[0]: others | {keys[1]: {"command": "é"}}}
    removed = jsonc.drop(added, keys)
    assert jsonc.load(removed) == before | {keys[0]: others}
    if "daypack" not in text:
        assert [removed.count(mark) for mark in ("// a", "/* {")] == [text.count(mark) for mark in ("// a", "/* {")]


@seed(7)
@given(
    sample=st.sampled_from([(".json", text) for text in JSON_FILES] + [(".toml", text) for text in TOML_FILES]),
    at=st.integers(0, 100),
    cut=st.integers(0, 3),
    noise=st.binary(max_size=3) | st.text('{}[],:"/*\\\n\r =.#a', max_size=4).map(str.encode),
)
def test_fuzz_a_damaged_file_is_edited_rightly_or_refused(tmp_path_factory, sample, at, cut, noise):
    data, keys = sample[1].replace("TABLE", "mcp_servers").encode(), ("mcp_servers", "daypack")
    path = tmp_path_factory.getbasetemp() / f"fuzzed{sample[0]}"
    path.write_bytes(data[:at] + noise + data[at + cut :])
    try:
        before = settings.read(path)
        settings.save(before, settings.with_entry(before, keys, {"command": "x"}))
    except DaypackError as error:
        assert str(path) in str(error)
    else:
        after = settings.read(path).values
        assert after == before.values | {keys[0]: before.values.get(keys[0], {}) | {keys[1]: {"command": "x"}}}
