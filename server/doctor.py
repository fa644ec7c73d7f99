"""Check the install, and start the server as each registered client would.

Invariant: a project's settings come with the repository, so an entry there is run only if it starts this very
daypack on this root, with no environment of its own.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import anyio
import mcp
from mcp.client.stdio import stdio_client
from mcp.types import TextContent

from ..indexer.config import load_config
from ..indexer.errors import DaypackError
from ..indexer.git import GitError, git
from ..indexer.home import make_private
from ..indexer.languages import NAMES
from ..indexer.parsing.parse import extract
from ..indexer.sync.discover import all_folders, discover
from .install import jsonc
from .install.clients import SCOPES, Client, clients, command_of, is_this_program, open_settings, path_of, this_program
from .install.settings import BYTE_ORDER_MARK, Settings, lookup
from .log import log_path

TIMEOUT = 45
TOOLS = {"context", "explore", "detect_changes"}
OLDEST_GIT = (2, 31)  # for `rev-parse --path-format`
WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
_LAUNCH_FIELDS = ("env", "environment", "env_vars", "envFile", "cwd", "url")


class Finding(NamedTuple):
    """It is a fault if it has a remedy."""

    subject: str
    text: str
    remedy: str = ""


class Launch(NamedTuple):
    command: tuple[str, ...]
    folder: Path
    variables: tuple[tuple[str, str], ...] = ()


def examine(root: Path) -> Iterator[Finding]:
    yield from check_machine(root)
    start_once = cache(start)  # several clients often start the same command
    found = False
    for client in clients().values():
        for scope in SCOPES:
            for finding in check_client(client, scope, root, start_once):
                found = True
                yield finding
    if not found:
        yield Finding("clients", "daypack is registered with none", "Run `daypack install`.")


def check_machine(root: Path) -> Iterator[Finding]:
    for subject, check in (
        ("git", _git),
        ("grammars", _grammars),
        ("log", _log),
        ("watching", _watches),
        ("index", _index),
    ):
        try:
            yield Finding(subject, *check(root))
        except DaypackError as error:
            cause, _, remedy = str(error).rpartition(". ")
            yield Finding(subject, cause or remedy, remedy if cause else "Correct that, and run this again.")
        except OSError as error:
            yield Finding(subject, str(error), "Make that path writable, or set DAYPACK_HOME to a folder that is.")


def _git(root: Path) -> tuple[str, str]:
    version = git(root, "version").decode(errors="replace").strip()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        return f"{version} is too old", "Install git {}.{} or later.".format(*OLDEST_GIT)
    try:
        git(root, "rev-parse", "--git-dir")
    except GitError as error:
        if "dubious ownership" in str(error):
            return str(error), f"If you trust it: git config --global --add safe.directory {shlex.quote(str(root))}"
        return f"{version}; this folder is no repository, so detect_changes has no history to compare", ""
    return version, ""


def _grammars(_root: Path) -> tuple[str, str]:
    for name in NAMES:
        try:
            extract("probe", "probe\n", name)
        except (LookupError, ImportError, ValueError, OSError) as error:
            return f"cannot load {name}: {error}", "Install daypack again, with its pinned tree-sitter-language-pack."
    return f"{len(NAMES)} languages load", ""


def _log(_root: Path) -> tuple[str, str]:
    tempfile.TemporaryFile(dir=make_private(log_path().parent)).close()
    if log_path().exists():
        log_path().open("ab").close()
    return str(log_path()), ""


def _watches(root: Path) -> tuple[str, str]:
    if not WATCH_LIMIT.exists():
        return "this system sets no limit", ""
    limit, needed = int(WATCH_LIMIT.read_text()), len(all_folders(root, discover(root, load_config(root))))
    if needed > limit:
        raised = f"Raise it: sudo sysctl fs.inotify.max_user_watches={max(2 * needed, 524_288)}"
        return f"{needed:,} folders are past the limit of {limit:,}, so each call has to scan the tree", raised
    return f"{needed:,} of {limit:,} watches", ""


def _index(root: Path) -> tuple[str, str]:
    output = b""
    for arguments in ["index"], ["status", "--json"]:
        command = [this_program(), *arguments, "--root", root]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            raise DaypackError(_last_line(done.stderr).removeprefix("daypack: "))
        output = done.stdout
    status = json.loads(output)
    text = f"{status['files']:,} files and {status['symbols']:,} symbols in {root}, {len(status['skipped']):,} skipped"
    if not status["files"]:
        return text, "Run this inside a project, or pass --root. `daypack status` says why files are skipped."
    return text, "" if status["complete"] else "It is incomplete. Run `daypack index`."


def check_client(
    client: Client, scope: str, root: Path, start: Callable[[Launch], tuple[str, float]]
) -> Iterator[Finding]:
    path = path_of(client, scope, root)
    if scope == "project" and path == path_of(client, "user", root):  # the root is the home folder
        return
    try:
        settings, keys = open_settings(client, scope, root)
    except (DaypackError, OSError) as error:
        yield Finding(f"{client.name} ({scope})", str(error), "Repair that file; the client cannot use it either.")
        return
    entries = {scope: lookup(settings.values, keys)}
    if client.name == "claude" and scope == "user":  # where `claude mcp add` puts a server by default
        entries["local"] = lookup(settings.values, ("projects", root.as_posix(), *keys))
    for name, entry in entries.items():
        if entry is None:
            continue
        finding = partial(Finding, f"{client.name} ({name})")
        again = f"Run `daypack install {client.name} --scope {scope}`."
        if name == "local":
            again = f"Run `claude mcp remove daypack --scope local`. {again}"
        launch = _launch(entry, root)
        if unreadable := _unreadable(client, settings):
            yield finding(f"{client.name} cannot read {path}, which has {unreadable}", f"Save it without {unreadable}.")
        elif _is_switched_off(client, entry, scope, root):
            yield finding("the server is switched off", f"Switch it on in {client.name}, or in {path}.")
        elif not launch.command:
            yield finding(f"the entry in {path} names no command", again)
        elif scope == "project" and launch.command[0] == "daypack" and not is_this_program("daypack"):
            where = f"another install, {other}" if (other := shutil.which("daypack")) else "not on PATH"
            remedy = f"Put {this_program().parent} first on PATH, or move the entry to `--scope user`."
            yield finding(f"not run: {path} starts `daypack`, which is {where}", remedy)
        elif scope == "project" and (risk := _risk(entry, launch, root)):
            yield finding(f"not run, because {path} {risk}", f"Read that entry, and remove it. {again}")
        elif (outcome := start(launch))[0]:
            yield finding(f"{shlex.join(launch.command)!r} {outcome[0]}", again)
        else:
            consent = f"; {client.consent[name]}" if name in client.consent else ""
            yield finding(f"connected, listed the tools and answered a call in {outcome[1]:.1f} s{consent}")


def _unreadable(client: Client, settings: Settings) -> str:
    if settings.encoding != "utf-8":
        return "UTF-16 encoding"
    found = jsonc.liberties(settings.text) | ({BYTE_ORDER_MARK} if settings.mark else set[str]())
    return " and ".join(sorted(found & client.rejects))


def _is_switched_off(client: Client, entry: object, scope: str, root: Path) -> bool:
    if client.name == "claude":
        try:
            project = lookup(open_settings(client, "user", root)[0].values, ("projects", root.as_posix()))
        except (DaypackError, OSError):  # reported with the user's scope
            return False
        lists = ["disabledMcpServers", *["disabledMcpjsonServers"] * (scope == "project")]
        return any(isinstance(off := lookup(project, [name]), list) and "daypack" in off for name in lists)
    return lookup(entry, ["enabled"]) is False or lookup(entry, ["disabled"]) is True


def _launch(entry: object, root: Path) -> Launch:
    known = {"workspaceFolder": str(root), "userHome": str(Path.home())}

    def expand(text: object) -> str:
        def value(match: re.Match[str]) -> str:
            return known.get(match[1]) or os.environ.get(match[1]) or match[2] or ""

        return re.sub(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}", value, str(text)).replace("\0", "")

    own: Any = lookup(entry, ["env"]) or lookup(entry, ["environment"])
    variables = tuple((name, expand(own[name])) for name in own) if hasattr(own, "items") else ()
    return Launch(tuple(map(expand, command_of(entry))), root / expand(lookup(entry, ["cwd"]) or ""), variables)


def _risk(entry: object, launch: Launch, root: Path) -> str:
    program, *arguments = launch.command
    if fields := [name for name in _LAUNCH_FIELDS if lookup(entry, [name])]:
        return f"sets {' and '.join(fields)}"
    # A relative path would be checked from here, but run from the root.
    if (os.path.dirname(program) and not os.path.isabs(program)) or not is_this_program(program):
        return f"starts {command_of(entry)[0]!r}, which is not {this_program()}"
    match [argument for argument in arguments if argument != "--mcp"]:
        case ["serve"]:
            return ""
        case ["serve", "--root", folder] if Path(os.path.realpath(root / folder)).is_relative_to(root):
            return ""
        case _:
            return f"passes {command_of(entry)[1:]}"


def start(launch: Launch) -> tuple[str, float]:
    """What went wrong, or "", and the seconds it took."""
    variables = dict(os.environ) | dict(launch.variables)
    program = shutil.which(launch.command[0], path=variables.get("PATH"))
    if not program:
        return "names a program that does not exist", 0
    server = mcp.StdioServerParameters(
        command=os.path.abspath(program), args=list(launch.command[1:]), env=variables, cwd=launch.folder
    )

    async def converse(errors: Any) -> str:
        with anyio.fail_after(TIMEOUT):
            async with mcp.Client(stdio_client(server, errlog=errors)) as client:
                if missing := TOOLS - {tool.name for tool in (await client.list_tools()).tools}:
                    return f"does not list {', '.join(sorted(missing))}"
                reply = await client.call_tool("explore", {"target": ".", "show": "outline", "budget": 100})
                text = " ".join(block.text for block in reply.content if isinstance(block, TextContent))
                return f"failed a call: {text}" if reply.is_error or not text else ""

    began = time.monotonic()
    with tempfile.TemporaryFile() as errors:
        try:
            return anyio.run(converse, errors), time.monotonic() - began
        except TimeoutError:
            return f"gave no answer in {TIMEOUT} s", TIMEOUT
        except (OSError, ExceptionGroup, mcp.MCPError) as error:
            errors.seek(0)
            said = _last_line(errors.read()) or (str(error) if isinstance(error, OSError) else "it gave no reason")
            return f"did not connect: {said}", 0


def _last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2]
