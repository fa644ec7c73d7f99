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
from mcp.types import ListRootsResult, TextContent

from ..indexer.config import load_config
from ..indexer.errors import DaypackError
from ..indexer.git import git, locate, refusal
from ..indexer.home import make_private
from ..indexer.languages import NAMES
from ..indexer.parsing.parse import extract
from ..indexer.sync.discover import all_folders, discover
from .install import jsonc
from .install.clients import (
    Client,
    clients,
    command_of,
    is_this_program,
    open_settings,
    path_of,
    read_in_scope,
    this_program,
)
from .install.items import Hook
from .install.plan import plans_for
from .install.settings import BYTE_ORDER_MARK, Settings, lookup
from .log import log_path

TIMEOUT = 45
TOOLS = {"context", "explore", "detect_changes"}
OLDEST_GIT = (2, 31)  # for `rev-parse --path-format`
WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
_LAUNCH_FIELDS = ("env", "environment", "env_vars", "envFile", "cwd", "url")


class Finding(NamedTuple):
    """A finding is the outcome of one check. It is a fault if it has a remedy."""

    subject: str
    text: str
    remedy: str = ""


class Launch(NamedTuple):
    """A launch says how a client would start the server."""

    command: tuple[str, ...]
    folder: Path
    variables: tuple[tuple[str, str], ...] = ()
    client_root: Path | None = None  # what the client names as its root, if it sends roots
    path: str | None = ""  # the `path` of the one call; None if there is no project to ask about


class StartResult(NamedTuple):
    """This is the outcome of starting the server and asking it one question."""

    fault: str  # empty if the server answered
    seconds: float
    has_answered: bool = False  # no call is made without a project


class Registration(NamedTuple):
    """A registration is daypack's entry in one of a client's settings files."""

    client: Client
    scope: str  # the scope of the file
    label: str  # the same, or "local" for an entry that the user's file holds for this project alone
    settings: Settings
    entry: object


def examine(root: Path, *, is_project: bool = True) -> Iterator[Finding]:
    """Yield the findings about this machine, and then those about each client that has an entry for daypack."""
    yield from check_machine(root, is_project=is_project)
    if not is_project:
        yield Finding("project", f"{root} is none, so no index is checked and no call is made")

    @cache  # several clients often start the same command
    def start_once(launch: Launch) -> StartResult:
        return start(launch if is_project else launch._replace(path=None))

    found = False
    for client in clients().values():
        for scope in client.scopes:
            for finding in check_client(client, scope, root, start_once):
                found = True
                yield finding
            yield from check_hooks(client, scope, root)
    if not found:
        yield Finding("clients", "daypack is registered with none", "Run `daypack install`.")


def check_machine(root: Path, *, is_project: bool = True) -> Iterator[Finding]:
    """Yield one finding for each check of the machine. Each check returns its text and its remedy, or ""."""
    checks = {"git": _git, "grammars": _grammars, "log": _log}
    if is_project:
        checks |= {"watching": _watches, "index": _index}
    for subject, check in checks.items():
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
    if cause_and_remedy := refusal(root):
        cause, _, remedy = cause_and_remedy.partition(". ")
        return cause, remedy
    if not locate(root):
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


def check_client(client: Client, scope: str, root: Path, start: Callable[[Launch], StartResult]) -> Iterator[Finding]:
    """Yield a finding for each of daypack's entries in one of a client's settings files."""
    root_is_home = path_of(client, "project", root) == path_of(client, "user", root)
    if scope == "project" and root_is_home:
        return
    try:
        settings, keys = open_settings(client, scope, root)
    except (DaypackError, OSError) as error:
        yield Finding(f"{client.name} ({scope})", str(error), "Repair that file; the client cannot use it either.")
        return
    entries = {scope: lookup(settings.values, keys)}
    if client.name == "claude" and scope == "user":  # where `claude mcp add` puts a server by default
        entries["local"] = lookup(settings.values, ("projects", root.as_posix(), *keys))
    for label, entry in entries.items():
        if entry is not None:
            yield _check_registration(Registration(client, scope, label, settings, entry), root, start)


def _check_registration(registration: Registration, root: Path, start: Callable[[Launch], StartResult]) -> Finding:
    """Return the first fault of an entry. The server is started only if the entry is usable and safe to run."""
    client, scope, label, settings, entry = registration
    path = settings.path
    finding = partial(Finding, f"{client.name} ({label})")
    reinstall = f"Run `daypack install {client.name} --scope {scope}`."
    if label == "local":
        reinstall = f"Run `claude mcp remove daypack --scope local`. {reinstall}"
    launch = _launch(entry, root)
    if unreadable := _unreadable(client, settings):
        return finding(f"{client.name} cannot read {path}, which has {unreadable}", f"Save it without {unreadable}.")
    if _is_switched_off(client, entry, scope, root):
        return finding("the server is switched off", f"Switch it on in {client.name}, or in {path}.")
    if not launch.command:
        return finding(f"the entry in {path} names no command", reinstall)
    if scope == "project" and launch.command[0] == "daypack" and not is_this_program("daypack"):
        other = shutil.which("daypack")
        where = f"another install, {other}" if other else "not on PATH"
        remedy = f"Put {this_program().parent} first on PATH, or move the entry to `--scope user`."
        return finding(f"not run: {path} starts `daypack`, which is {where}", remedy)
    if scope == "project" and (risk := _risk(entry, launch, root)):
        return finding(f"not run, because {path} {risk}", f"Read that entry, and remove it. {reinstall}")
    launch = _as_the_client_would(launch, registration, root)
    result = start(launch)
    if result.fault:
        return finding(f"{shlex.join(launch.command)!r} {result.fault}", reinstall)
    done = "connected, listed the tools and answered a call" if result.has_answered else "listed the tools"
    notes = [f"{done} in {result.seconds:.1f} s", client.consent.get(label, "")]
    if launch.path != "":
        notes.append(f"it may start in {launch.folder}, and then calls need a git work tree's absolute `path`")
    return finding("; ".join(note for note in notes if note))


def _as_the_client_would(launch: Launch, registration: Registration, root: Path) -> Launch:
    """Return the launch with the folder and the roots that this client gives a server."""
    client = registration.client
    if client.sends_roots:
        launch = launch._replace(client_root=root)
    if registration.scope == "project" or client.starts_in is None or lookup(registration.entry, ["cwd"]):
        return launch
    launch = launch._replace(folder=client.starts_in)
    if client.sends_roots or any(argument.startswith("--root") for argument in launch.command):
        return launch
    return launch._replace(path=str(root) if locate(root) else None)


def check_hooks(client: Client, scope: str, root: Path) -> Iterator[Finding]:
    """Yield a fault if the client's hooks start another install of daypack. They fail in silence by design."""
    for file in plans_for(client, scope, root):
        hooks = [item for item in file.items if isinstance(item, Hook)]
        if not hooks or file.scope != scope:
            continue
        subject = f"{client.name} ({scope}) hooks"
        try:
            values = read_in_scope(file.path, scope, root).values
        except (DaypackError, OSError) as error:
            if not file.has_entry:  # or it was reported with the entry
                yield Finding(subject, str(error), "Repair that file; the client cannot use it either.")
            continue
        if any(hook.is_outdated(values) for hook in hooks):
            reinstall = f"Run `daypack install {client.name} --scope {scope}`."
            yield Finding(subject, f"{file.path} runs another install of daypack", reinstall)
        elif any(hook.places(values) for hook in hooks):
            yield Finding(subject, f"set up in {file.path}")


def _unreadable(client: Client, settings: Settings) -> str:
    """Name what the file has that makes this client ignore it, or return "" if the client can read it."""
    if settings.encoding != "utf-8":
        return "UTF-16 encoding"
    found = jsonc.liberties(settings.text)
    if settings.mark:
        found = found | {BYTE_ORDER_MARK}
    return " and ".join(sorted(found & client.rejects))


def _is_switched_off(client: Client, entry: object, scope: str, root: Path) -> bool:
    if client.name == "claude":
        try:
            user_settings, _ = open_settings(client, "user", root)
        except (DaypackError, OSError):  # reported with the user's scope
            return False
        project = lookup(user_settings.values, ("projects", root.as_posix()))
        disabled_lists = [lookup(project, ["disabledMcpServers"])]
        if scope == "project":
            disabled_lists.append(lookup(project, ["disabledMcpjsonServers"]))
        return any(isinstance(names, list) and "daypack" in names for names in disabled_lists)
    return lookup(entry, ["enabled"]) is False or lookup(entry, ["disabled"]) is True


def _launch(entry: object, root: Path) -> Launch:
    """Return how an entry starts the server, with `${NAME}` and `${NAME:-default}` filled in as clients do."""
    known = {"workspaceFolder": str(root), "userHome": str(Path.home())}

    def expand(text: object) -> str:
        def value(match: re.Match[str]) -> str:
            name, default = match.groups()
            return known.get(name) or os.environ.get(name) or default or ""

        return re.sub(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}", value, str(text)).replace("\0", "")

    own: Any = lookup(entry, ["env"]) or lookup(entry, ["environment"])
    variables = tuple((name, expand(own[name])) for name in own) if hasattr(own, "items") else ()
    command = tuple(expand(part) for part in command_of(entry))
    return Launch(command, root / expand(lookup(entry, ["cwd"]) or ""), variables)


def _risk(entry: object, launch: Launch, root: Path) -> str:
    """Say why a project's entry is not safe to run, or return "" if it only starts this daypack on this root."""
    program, *arguments = launch.command
    if fields := [name for name in _LAUNCH_FIELDS if lookup(entry, [name])]:
        return f"sets {' and '.join(fields)}"
    # A relative path would be checked from here, but run from the root.
    is_relative_path = bool(os.path.dirname(program)) and not os.path.isabs(program)
    written_program, *written_arguments = command_of(entry)
    if is_relative_path or not is_this_program(program):
        return f"starts {written_program!r}, which is not {this_program()}"
    match [argument for argument in arguments if argument != "--mcp"]:
        case ["serve"]:
            return ""
        case ["serve", "--root", folder] if Path(os.path.realpath(root / folder)).is_relative_to(root):
            return ""
        case _:
            return f"passes {written_arguments}"


def start(launch: Launch) -> StartResult:
    """Start the server, list its tools and make one call. Return what went wrong, and how long it took."""
    variables = dict(os.environ) | dict(launch.variables)
    program = shutil.which(launch.command[0], path=variables.get("PATH"))
    if not program:
        return StartResult("names a program that does not exist", 0)
    server = mcp.StdioServerParameters(
        command=os.path.abspath(program), args=list(launch.command[1:]), env=variables, cwd=launch.folder
    )

    async def list_roots(context: Any) -> ListRootsResult:
        return ListRootsResult.model_validate({"roots": [{"uri": (launch.client_root or launch.folder).as_uri()}]})

    async def list_and_call(errors: Any) -> str:
        roots = list_roots if launch.client_root else None
        with anyio.fail_after(TIMEOUT):
            async with mcp.Client(stdio_client(server, errlog=errors), list_roots_callback=roots) as client:
                if missing := TOOLS - {tool.name for tool in (await client.list_tools()).tools}:
                    return f"does not list {', '.join(sorted(missing))}"
                if launch.path is None:
                    return ""
                arguments = {"target": ".", "show": "outline", "budget": 100, "path": launch.path}
                reply = await client.call_tool("explore", arguments)
                text = " ".join(block.text for block in reply.content if isinstance(block, TextContent))
                return f"failed a call: {text}" if reply.is_error or not text else ""

    began = time.monotonic()
    with tempfile.TemporaryFile() as errors:
        try:
            fault = anyio.run(list_and_call, errors)
            return StartResult(fault, time.monotonic() - began, has_answered=launch.path is not None)
        except TimeoutError:
            return StartResult(f"gave no answer in {TIMEOUT} s", TIMEOUT)
        except (OSError, ExceptionGroup, mcp.MCPError) as error:
            errors.seek(0)
            fallback = str(error) if isinstance(error, OSError) else "it gave no reason"
            said = _last_line(errors.read()) or fallback
            return StartResult(f"did not connect: {said}", 0)


def _last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().split("\n")[-1]
