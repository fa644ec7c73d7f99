"""`daypack install`, `uninstall` and `doctor` add, remove and check daypack's entry in agents' settings."""

import difflib
from pathlib import Path

import click

from ...indexer.errors import DaypackError
from ...indexer.git import find_root
from ..install import settings as files
from ..install.clients import SCOPES, Client, clients, entry_for, is_present, is_this_program, open_settings, path_of
from .options import root_option

names_argument = click.argument("names", metavar="[CLIENT]...", nargs=-1, type=click.Choice(list(clients())))
scope_option = click.option(
    "--scope",
    type=click.Choice(SCOPES),
    help="project (default): a file in the repository, to share. user: your own settings, for every project.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the change and write nothing.")


@click.command()
@names_argument
@scope_option
@dry_run_option
@click.option("--print", "only_print", is_flag=True, help="Print the entry, to paste into any MCP client.")
@root_option
def install(names: tuple[str, ...], scope: str | None, dry_run: bool, only_print: bool, root: str | None) -> int:
    """Register daypack with coding agents.

    CLIENT is claude, cursor, vscode, codex, gemini or opencode; by default, those found on this machine.
    Only daypack's entry is changed, and it is safe to repeat.
    """
    known = clients()
    top = find_root(root)
    if only_print:
        any_client = Client(name="", program="", project="mcp.json", user=Path("mcp.json"))
        for client in [known[name] for name in names] or [any_client]:
            click.echo(_snippet(client, scope or "user"), nl=False)
        return 0
    scope = scope or "project"
    # VS Code also reads the file in which Claude Code keeps a project's servers.
    in_shared_file = scope == "project" and _is_registered(known["claude"], scope, top)
    status = 0
    for client in _choose_clients(names, top):
        if client.name == "vscode" and in_shared_file and not _is_registered(client, scope, top):
            _say(client, f"nothing to do, since VS Code reads {top / '.mcp.json'} too")
            continue
        try:
            _install(client, scope, top, dry_run)
            if scope == "project" and client.name == "claude":
                in_shared_file = True
        except (DaypackError, OSError) as error:
            _say(client, f"{error} It is unchanged. Add this to {path_of(client, scope, top)} by hand:", failed=True)
            click.echo(_snippet(client, scope), nl=False)
            status = 1
    if scope == "project" and not is_this_program("daypack"):
        click.secho(
            "A project's entry starts `daypack` from PATH, and this one is not on it. "
            "Put it there, or use `--scope user`, which registers its full path.",
            fg="yellow",
            err=True,
        )
    if not (status or dry_run):
        click.echo("Restart the agent. `daypack doctor` checks the set-up.")
    return status


def _choose_clients(names: tuple[str, ...], root: Path) -> list[Client]:
    """Return the named clients, or with no names those that are found on this machine."""
    known = clients()
    if names:
        return [client for name, client in known.items() if name in names]
    present = [client for client in known.values() if is_present(client, root)]
    if not present:
        raise DaypackError(f"Found no coding agent. Name one ({', '.join(known)}), or use --print for any other.")
    return present


def _install(client: Client, scope: str, root: Path, dry_run: bool) -> None:
    """Add or update daypack's entry in one client's settings, and say what was done."""
    if path_of(client, scope, root) == path_of(client, "user", root):  # the root is the home folder
        scope = "user"
    settings, keys = open_settings(client, scope, root)
    old = files.lookup(settings.values, keys)
    entry = entry_for(client, scope, old)
    if entry == old:
        _say(client, f"already in {settings.path}")
        return
    text = files.with_entry(settings, keys, entry)
    if dry_run:
        _show_change(client, settings, text)
        return
    consent = f"; {client.consent[scope]}" if scope in client.consent else ""
    if old is None:
        files.save_added(settings, text)
        _say(client, f"added to {settings.path}{consent}")
    else:
        files.save(settings, text)
        _say(client, f"updated in {settings.path}{consent}")


@click.command()
@names_argument
@scope_option
@dry_run_option
@root_option
def uninstall(names: tuple[str, ...], scope: str | None, dry_run: bool, root: str | None) -> int:
    """Remove daypack's entry from coding agents' settings; by default from all of them."""
    top = find_root(root)
    scope = scope or "project"
    status = 0
    found = False
    other = "user" if scope == "project" else "project"
    for client in [client for name, client in clients().items() if not names or name in names]:
        try:
            settings, keys = open_settings(client, scope, top)
            if files.lookup(settings.values, keys) is not None:
                found = True
                text = files.without_entry(settings, keys)
                if dry_run:
                    _show_change(client, settings, text)
                    continue
                files.save_removed(settings, text)
                _say(client, f"removed from {settings.path}")
        except (DaypackError, OSError) as error:
            _say(client, f"{error} It is unchanged. Remove any `daypack` entry by hand.", failed=True)
            status = 1
        if _is_registered(client, other, top):
            _say(client, f"still in {path_of(client, other, top)}; `--scope {other}` removes that")
    if not (found or status):
        click.echo(f"No {scope} settings hold a daypack entry.")
    return status


@click.command()
@root_option
def doctor(root: str | None) -> int:
    """Check the install, and start the server as each agent would.

    Each fault comes with its remedy, and makes the exit status 1.
    """
    from ..doctor import examine

    status = 0
    for finding in examine(find_root(root)):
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


def _show_change(client: Client, settings: files.Settings, text: str) -> None:
    _say(client, f"would change {settings.path}")
    # No context lines: the neighbours may hold other servers' keys.
    diff = list(difflib.unified_diff(settings.text.splitlines(), text.splitlines(), n=0, lineterm=""))
    for line in diff[2:]:  # the first two lines would name the files
        click.secho(line, fg={"+": "green", "-": "red"}.get(line[0]))


def _say(client: Client, message: str, failed: bool = False) -> None:
    click.echo(f"{click.style(client.name, bold=True, fg='red' if failed else None)}: {message}", err=failed)
