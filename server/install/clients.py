"""Describe where each coding agent keeps its MCP servers and hooks, and what it expects of an entry."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import platformdirs

from ...indexer.errors import DaypackError
from .jsonc import COMMENTS, LAST_COMMAS
from .settings import BYTE_ORDER_MARK, Settings, SettingsTable, lookup, read

SCOPES = ("project", "user")


@dataclass(frozen=True)
class Hooks:
    """This says where a client keeps its hooks, and which of its events daypack answers."""

    project: str
    user: Path
    events: Mapping[str, str]  # each with its matcher, or ""
    consent: str = ""  # what the client asks of the user before it runs a hook
    takes_arguments: bool = False  # a handler may give a program and `args` in place of a shell command


@dataclass(frozen=True)
class Client:
    """A client is a coding agent that daypack can be registered with."""

    name: str
    program: str
    project: str  # the project's settings file, from the root; "" if it has none
    user: Path  # the user's settings file
    table: str = "mcpServers"
    fields: Mapping[str, object] = field(default_factory=dict[str, object])
    arguments: tuple[str, ...] = ("serve", "--mcp")
    command_is_list: bool = False
    # For each scope, what the client asks of the user before it starts a server.
    consent: Mapping[str, str] = field(default_factory=dict[str, str])
    # What makes it ignore the whole file.
    rejects: frozenset[str] = frozenset()
    # Where it starts a server from the user's settings, if not in the project, and whether it then names the project.
    starts_in: Path | None = None
    sends_roots: bool = False
    hooks: Hooks | None = None
    # For each scope, the file for the rule without which it asks before every call. A project's is from the root.
    permissions: Mapping[str, Path] = field(default_factory=dict[str, Path])

    @property
    def scopes(self) -> tuple[str, ...]:
        return SCOPES if self.project else ("user",)


def clients() -> dict[str, Client]:
    """Return the known clients by name, with their paths as the environment now gives them."""

    def folder(variable: str, default: Path) -> Path:
        return Path(os.environ.get(variable) or default)

    home = Path.home()
    drive = Path(home.anchor)
    config = folder("XDG_CONFIG_HOME", home / ".config")
    applications = platformdirs.user_config_path(roaming=True)  # where desktop programs keep their settings
    claude = folder("CLAUDE_CONFIG_DIR", home / ".claude") / "settings.json"
    codex = folder("CODEX_HOME", home / ".codex")
    gemini = folder("GEMINI_CLI_HOME", home) / ".gemini/settings.json"
    stdio = {"type": "stdio"}
    known = [
        Client(
            name="claude",
            program="claude",
            project=".mcp.json",
            user=folder("CLAUDE_CONFIG_DIR", home) / ".claude.json",
            fields=stdio | {"alwaysLoad": True},  # or a headless run starts without waiting for the server
            consent={"project": "approve the server when Claude Code asks"},
            rejects=frozenset({COMMENTS, LAST_COMMAS}),
            hooks=Hooks(
                project=".claude/settings.json",
                user=claude,
                events={"UserPromptSubmit": "", "SubagentStart": "", "PreToolUse": "mcp__daypack__.*"},
                takes_arguments=True,
            ),
            sends_roots=True,
            # It ignores an allow rule in the project's shared file until the folder is trusted.
            permissions={"project": Path(".claude/settings.local.json"), "user": claude},
        ),
        Client(
            name="cursor",
            program="cursor",
            project=".cursor/mcp.json",
            user=home / ".cursor/mcp.json",
            fields=stdio,
            arguments=("serve", "--mcp", "--root", "${workspaceFolder}"),
            starts_in=home,
        ),
        Client(
            name="vscode",
            program="code",
            project=".vscode/mcp.json",
            user=applications / "Code/User/mcp.json",
            table="servers",
            fields=stdio,
            starts_in=home,
            sends_roots=True,
        ),
        Client(
            name="codex",
            program="codex",
            project=".codex/config.toml",
            user=codex / "config.toml",
            table="mcp_servers",
            consent={"project": "trust this project in Codex"},
            starts_in=drive,  # the desktop app does
            hooks=Hooks(
                project=".codex/hooks.json",
                user=codex / "hooks.json",
                events={"UserPromptSubmit": ""},
                consent="review and trust the hook in Codex",
            ),
        ),
        Client(
            name="gemini",
            program="gemini",
            project=".gemini/settings.json",
            user=gemini,
            consent=dict.fromkeys(SCOPES, "trust this folder in Gemini CLI"),
            rejects=frozenset({BYTE_ORDER_MARK, LAST_COMMAS}),
            hooks=Hooks(project=".gemini/settings.json", user=gemini, events={"BeforeAgent": ""}),
        ),
        Client(
            name="opencode",
            program="opencode",
            project="opencode.json",
            user=config / "opencode/opencode.json",
            table="mcp",
            fields={"type": "local"},
            command_is_list=True,
            sends_roots=True,
        ),
        Client(
            name="windsurf",
            program="windsurf",
            project="",
            user=home / ".codeium/windsurf/mcp_config.json",
            starts_in=drive,
        ),
        Client(
            name="zed",
            program="zed",
            project=".zed/settings.json",
            user=applications / "Zed/settings.json" if os.name == "nt" else config / "zed/settings.json",
            table="context_servers",
        ),
        Client(
            name="claude-desktop",
            program="claude-desktop",
            project="",
            user=applications / "Claude/claude_desktop_config.json",
            rejects=frozenset({COMMENTS, LAST_COMMAS}),
            starts_in=drive,
        ),
    ]
    return {client.name: client for client in known}


def is_present(client: Client, root: Path) -> bool:
    """Say whether the client has a settings folder, a program on PATH or a settings file on this machine."""
    has_own_folder = client.user.parent != Path.home() and client.user.parent.is_dir()
    if has_own_folder or shutil.which(client.program):
        return True
    return any(path_of(client, scope, root).exists() for scope in client.scopes)


def path_of(client: Client, scope: str, root: Path) -> Path:
    path = root / client.project if scope == "project" else client.user
    commented = path.with_suffix(".jsonc")
    return commented if client.name == "opencode" and commented.exists() else path


def hooks_path_of(client: Client, scope: str, root: Path) -> Path | None:
    if client.hooks is None:
        return None
    return root / client.hooks.project if scope == "project" else client.hooks.user


def read_in_scope(path: Path, scope: str, root: Path) -> Settings:
    """Read a settings file. A project's file comes with the repository, so it may not lead out of it."""
    if scope == "project" and not Path(os.path.realpath(path)).is_relative_to(root):
        raise DaypackError(f"{path} is a link that leads out of the project.")
    return read(path)


def open_settings(client: Client, scope: str, root: Path) -> tuple[Settings, tuple[str, ...]]:
    """Return a client's settings, and the keys at which daypack's entry belongs."""
    settings = read_in_scope(path_of(client, scope, root), scope, root)
    return settings, entry_keys(client, settings.values)


def entry_keys(client: Client, values: SettingsTable) -> tuple[str, ...]:
    # OpenCode 2 nests its servers one level deeper, and reads both forms.
    nested = lookup(values, (client.table, "servers"))
    if client.name == "opencode" and isinstance(nested, dict) and "type" not in nested:
        return client.table, "servers", "daypack"
    return client.table, "daypack"


def entry_for(client: Client, scope: str, old: object = None) -> SettingsTable:
    """Return daypack's entry. The user's own fields in an old one stay, and so do their flags to `serve`."""
    program = "daypack" if scope == "project" else str(this_program())
    arguments = list(client.arguments)
    old_arguments = command_of(old)[1:]
    if "serve" in old_arguments:  # also behind a launcher, as in `uv run daypack serve`
        arguments = old_arguments[old_arguments.index("serve") :]
    launch = {"command": [program, *arguments]} if client.command_is_list else {"command": program, "args": arguments}
    old_fields = cast("SettingsTable", old) if isinstance(old, dict) else {}
    return dict(client.fields) | old_fields | launch


def command_of(entry: object) -> list[str]:
    """Return the program and arguments that an entry starts, or an empty list if it names none."""
    parts: list[Any] = []
    for part in lookup(entry, ["command"]), lookup(entry, ["args"]) or list[str]():
        parts += cast("list[Any]", part) if isinstance(part, list) else [part]
    return parts if all(isinstance(part, str) for part in parts) else []


def this_program() -> Path:
    """Return the path of the `daypack` script of the running install."""
    started = Path(sys.argv[0]).absolute()
    folders = [Path(sysconfig.get_path("scripts"))]
    if started.stem == "daypack":
        folders.insert(0, started.parent)
    for folder in folders:
        script = folder / ("daypack.exe" if os.name == "nt" else "daypack")
        if script.is_file():
            return script
    raise DaypackError("Cannot find the `daypack` script of this install. Install daypack again with pip or uv.")


def is_this_program(command: str) -> bool:
    found = shutil.which(command)
    return found is not None and os.path.samefile(found, this_program())
