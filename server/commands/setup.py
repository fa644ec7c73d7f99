"""`daypack install`, `uninstall` and `doctor` add, remove and check daypack in agents' settings."""

import difflib
import enum
from pathlib import Path

import click

from ...indexer.errors import DaypackError
from ..install import instructions, plan
from ..install import settings as files
from ..install.clients import (
    SCOPES,
    Client,
    clients,
    entry_for,
    is_present,
    is_this_program,
    open_settings,
    path_of,
    read_in_scope,
)
from ..install.editor import Editor
from ..install.items import Hook, Item
from ..roots import find_folder, is_too_broad
from .options import root_option

names_argument = click.argument("names", metavar="[CLIENT]...", nargs=-1, type=click.Choice(list(clients())))
scope_option = click.option(
    "--scope",
    type=click.Choice(SCOPES),
    help="project (default): a file in the repository, to share. user: your own settings, for every project.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the change and write nothing.")


class Outcome(enum.Enum):
    """This says what `uninstall` did to one file."""

    ABSENT = enum.auto()
    REMOVED = enum.auto()
    FAILED = enum.auto()


@click.command()
@names_argument
@scope_option
@dry_run_option
@click.option("--print", "only_print", is_flag=True, help="Print the entry, to paste into any MCP client.")
@click.option("--no-hooks", is_flag=True, help="Leave out the hooks, which send a map of the code with each prompt.")
@click.option("--instructions", "with_instructions", is_flag=True, help="Add a few lines about daypack to AGENTS.md.")
@root_option
def install(
    names: tuple[str, ...],
    scope: str | None,
    dry_run: bool,
    only_print: bool,
    no_hooks: bool,
    with_instructions: bool,
    root: str | None,
) -> int:
    """Register daypack with coding agents.

    CLIENT is claude, cursor, vscode, codex, gemini, opencode, windsurf, zed or claude-desktop;
    by default, those found on this machine.
    Only daypack's own settings are changed, and it is safe to repeat.
    """
    known = clients()
    top = find_folder(root)
    if only_print:
        any_client = Client(name="", program="", project="mcp.json", user=Path("mcp.json"))
        for client in [known[name] for name in names] or [any_client]:
            click.echo(_snippet(client, scope or "user"), nl=False)
        return 0
    chosen = _with_scopes(_choose_clients(names, top), scope, are_named=bool(names))
    succeeded = _install_clients(chosen, top, no_hooks=no_hooks, dry_run=dry_run)
    if with_instructions:
        succeeded &= _install_instructions(top, dry_run)
    if any(own_scope == "project" for _, own_scope in chosen) and not is_this_program("daypack"):
        click.secho(
            "A project's entry starts `daypack` from PATH, and this one is not on it. "
            "Put it there, or use `--scope user`, which registers its full path.",
            fg="yellow",
            err=True,
        )
    if succeeded and not dry_run:
        click.echo("Restart the agent. `daypack doctor` checks the set-up.")
    return 0 if succeeded else 1


def _choose_clients(names: tuple[str, ...], root: Path) -> list[Client]:
    """Return the named clients, or with no names those that are found on this machine."""
    known = clients()
    if names:
        return [client for name, client in known.items() if name in names]
    present = [client for client in known.values() if is_present(client, root)]
    if not present:
        raise DaypackError(f"Found no coding agent. Name one ({', '.join(known)}), or use --print for any other.")
    return present


def _with_scopes(chosen: list[Client], scope: str | None, *, are_named: bool) -> list[tuple[Client, str]]:
    """Pair each client with its scope. One with no project settings gets the user's, but only if it was named."""
    pairs: list[tuple[Client, str]] = []
    for client in chosen:
        if scope == "user" or client.project:
            pairs.append((client, scope or "project"))
        elif are_named and scope is None:
            pairs.append((client, "user"))
        elif are_named:
            raise DaypackError(f"{client.name} has no settings for one project. Use `--scope user`.")
        elif client.user.parent.is_dir():
            _say(client.name, "left as it is, since it has no settings for one project; `--scope user` covers it")
    return pairs


def _install_clients(chosen: list[tuple[Client, str]], root: Path, *, no_hooks: bool, dry_run: bool) -> bool:
    """Install into each file of each client, and say whether all of that succeeded."""
    # VS Code also reads the file in which Claude Code keeps a project's servers.
    in_shared_file = _is_registered(clients()["claude"], "project", root)
    succeeded = True
    for client, scope in chosen:
        if (client.name, scope) == ("vscode", "project") and in_shared_file and not _is_registered(client, scope, root):
            _say(client.name, f"nothing to do, since VS Code reads {root / '.mcp.json'} too")
            continue
        for file in plan.plans_for(client, scope, root):
            if not _install_file(file, root, _declined(file, root, no_hooks), dry_run):
                succeeded = False
                break
            in_shared_file |= scope == "project" and client.name == "claude"
    return succeeded


def _declined(file: plan.FilePlan, root: Path, no_hooks: bool) -> list[Item]:
    """Return the items of a plan that the user does not want."""
    declined: list[Item] = [item for item in file.items if no_hooks and isinstance(item, Hook)]
    if plan.ALLOW_RULE in file.items and (denying := plan.denying_file(file.client, root)):
        _say(file.client.name, f"{denying} denies daypack's tools, so no allow rule is added")
        declined.append(plan.ALLOW_RULE)
    return declined


def _install_file(file: plan.FilePlan, root: Path, declined: list[Item], dry_run: bool) -> bool:
    """Add or update daypack in one settings file, say what was done, and return whether that succeeded."""
    client = file.client
    try:
        editor = Editor(read_in_scope(file.path, file.scope, root))
        held = " and ".join(plan.install(editor, file, declined))
        consent = f"; {file.consent}" if file.consent else ""
        if editor.is_changed:
            done = f"put {held} in {file.path}{consent}" if held else f"removed hooks from {file.path}"
            _save(client.name, editor, done, dry_run)
        elif held:
            _say(client.name, f"{file.path} already has {held}")
    except (DaypackError, OSError) as error:
        _say(client.name, f"{error} It is unchanged. Add this to {file.path} by hand:", failed=True)
        empty = Editor(files.Settings(path=file.path, saved=b"", encoding="utf-8", mark="", text="", values={}))
        plan.install(empty, file, declined)
        click.echo(empty.settings.text, nl=False)
        return False
    return True


def _install_instructions(root: Path, dry_run: bool) -> bool:
    path = root / instructions.FILE_NAME
    try:
        editor = Editor(read_in_scope(path, "project", root))
        if instructions.is_current(editor.settings.text):
            _say("instructions", f"already in {path}")
        else:
            editor.put_block()
            _save("instructions", editor, f"added to {path}", dry_run)
    except (DaypackError, OSError) as error:
        _say("instructions", f"{error} It is unchanged. Add this to {path} by hand:", failed=True)
        click.echo(instructions.BLOCK, nl=False)
        return False
    return True


@click.command()
@names_argument
@scope_option
@dry_run_option
@root_option
def uninstall(names: tuple[str, ...], scope: str | None, dry_run: bool, root: str | None) -> int:
    """Remove daypack from coding agents' settings; by default from all of them."""
    top = find_folder(root)
    known = clients()
    named = [client for name, client in known.items() if not names or name in names]
    outcomes: list[Outcome] = []
    # In reverse, since the first file that was made in a folder is the one whose receipt names that folder.
    for client, own_scope in reversed(_with_scopes(named, scope, are_named=bool(names))):
        outcomes += [_uninstall_file(file, top, dry_run) for file in reversed(plan.plans_for(client, own_scope, top))]
        for other in client.scopes:
            if other != own_scope and _is_registered(client, other, top):
                _say(client.name, f"still in {path_of(client, other, top)}; `--scope {other}` removes that")
    others = [client for client in known.values() if client not in named]
    if not any(_is_registered(client, each, top) for client in others for each in client.scopes):
        outcomes.append(_uninstall_instructions(top, dry_run))
    if set(outcomes) == {Outcome.ABSENT}:
        click.echo(f"No {scope or 'project'} settings hold a daypack entry.")
    return 1 if Outcome.FAILED in outcomes else 0


def _uninstall_file(file: plan.FilePlan, root: Path, dry_run: bool) -> Outcome:
    name = file.client.name
    try:
        editor = Editor(read_in_scope(file.path, file.scope, root))
        removed = " and ".join(plan.uninstall(editor, file))
        if removed:
            _save(name, editor, f"removed {removed} from {file.path}", dry_run)
    except (DaypackError, OSError) as error:
        _say(name, f"{error} It is unchanged. Remove any `daypack` entry by hand.", failed=True)
        return Outcome.FAILED
    if plan.ALLOW_RULE in file.items and plan.ALLOW_RULE.places(editor.settings.values):
        _say(name, f"the allow rule in {file.path} stays, since `install` did not add it on this machine")
    return Outcome.REMOVED if removed else Outcome.ABSENT


def _uninstall_instructions(root: Path, dry_run: bool) -> Outcome:
    path = root / instructions.FILE_NAME
    try:
        editor = Editor(read_in_scope(path, "project", root))
    except (DaypackError, OSError):  # `install` cannot have written to such a file
        return Outcome.ABSENT
    if not instructions.has_block(editor.settings.text):
        return Outcome.ABSENT
    editor.remove_block()
    _save("instructions", editor, f"removed from {path}", dry_run)
    return Outcome.REMOVED


@click.command()
@root_option
def doctor(root: str | None) -> int:
    """Check the install, and start the server as each agent would.

    Each fault comes with its remedy, and makes the exit status 1.
    """
    from ..doctor import examine

    folder = find_folder(root)
    status = 0
    for finding in examine(folder, is_project=root is not None or not is_too_broad(folder)):
        label = click.style("FAULT", fg="red", bold=True) if finding.remedy else click.style("ok   ", fg="green")
        click.echo(f"{label} {finding.subject}: {finding.text}")
        if finding.remedy:
            click.echo(f"      {finding.remedy}")
            status = 1
    return status


def _is_registered(client: Client, scope: str, root: Path) -> bool:
    try:
        settings, keys = open_settings(client, scope, root)
    except (DaypackError, OSError):  # reported when that file is the one to edit
        return False
    return files.lookup(settings.values, keys) is not None


def _snippet(client: Client, scope: str) -> str:
    return files.snippet(client.user, (client.table, "daypack"), entry_for(client, scope))


def _save(subject: str, editor: Editor, message: str, dry_run: bool) -> None:
    """Save an edited file and print the message, or on a dry run show the change."""
    if not dry_run:
        editor.save()
        _say(subject, message)
        return
    _say(subject, f"would change {editor.original.path}")
    before, after = editor.original.text.splitlines(), editor.settings.text.splitlines()
    # No context lines: the neighbours may hold other servers' keys.
    diff = list(difflib.unified_diff(before, after, n=0, lineterm=""))
    for line in diff[2:]:  # the first two lines would name the files
        click.secho(line, fg={"+": "green", "-": "red"}.get(line[0]))


def _say(subject: str, message: str, failed: bool = False) -> None:
    click.echo(f"{click.style(subject, bold=True, fg='red' if failed else None)}: {message}", err=failed)
