"""`daypack install`, `uninstall` and `doctor`."""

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
    known, top = clients(), find_root(root)
    if only_print:
        for client in [known[name] for name in names] or [Client("", "", "mcp.json", Path("mcp.json"))]:
            click.echo(_snippet(client, scope or "user"), nl=False)
        return 0
    scope = scope or "project"
    chosen = [client for name, client in known.items() if (name in names if names else is_present(client, top))]
    if not chosen:
        raise DaypackError(f"Found no coding agent. Name one ({', '.join(known)}), or use --print for any other.")
    shared = scope == "project" and _is_registered(known["claude"], scope, top)
    status = 0
    for client in chosen:
        if client.name == "vscode" and shared and not _is_registered(client, scope, top):
            _say(client, f"nothing to do, since VS Code reads {top / '.mcp.json'} too")
            continue
        try:
            _install(client, scope, top, dry_run)
            shared |= scope == "project" and client.name == "claude"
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


def _install(client: Client, scope: str, root: Path, dry_run: bool) -> None:
    if path_of(client, scope, root) == path_of(client, "user", root):  # the root is the home folder
        scope = "user"
    settings, keys = open_settings(client, scope, root)
    old = files.lookup(settings.values, keys)
    entry = entry_for(client, scope, old)
    if entry == old:
        return _say(client, f"already in {settings.path}")
    text = files.with_entry(settings, keys, entry)
    if dry_run:
        return _show_change(client, settings, text)
    (files.save_added if old is None else files.save)(settings, text)
    consent = f"; {client.consent[scope]}" if scope in client.consent else ""
    _say(client, f"{'added to' if old is None else 'updated in'} {settings.path}{consent}")


@click.command()
@names_argument
@scope_option
@dry_run_option
@root_option
def uninstall(names: tuple[str, ...], scope: str | None, dry_run: bool, root: str | None) -> int:
    """Remove daypack's entry from coding agents' settings; by default from all of them."""
    top, scope, status, found = find_root(root), scope or "project", 0, False
    other = "user" if scope == "project" else "project"
    for client in [client for name, client in clients().items() if not names or name in names]:
        try:
            settings, keys = open_settings(client, scope, top)
            if files.lookup(settings.values, keys) is not None:
                found, text = True, files.without_entry(settings, keys)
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

    faults = 0
    for finding in examine(find_root(root)):
        label = click.style("FAULT", fg="red", bold=True) if finding.remedy else click.style("ok   ", fg="green")
        click.echo(f"{label} {finding.subject}: {finding.text}" + f"\n      {finding.remedy}" * bool(finding.remedy))
        faults += bool(finding.remedy)
    return 1 if faults else 0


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
    for line in list(difflib.unified_diff(settings.text.splitlines(), text.splitlines(), n=0, lineterm=""))[2:]:
        click.secho(line, fg={"+": "green", "-": "red"}.get(line[0]))


def _say(client: Client, message: str, failed: bool = False) -> None:
    click.echo(f"{click.style(client.name, bold=True, fg='red' if failed else None)}: {message}", err=failed)
