"""The `daypack` command finds a subcommand, and turns every failure into one line."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Mapping
from typing import Any

import click

from ..indexer.errors import one_line

# Each is imported only when it runs, so that a query never pays for the MCP SDK or a plotting library.
COMMANDS = {
    "context": ".commands.query:context",
    "explore": ".commands.query:explore",
    "detect-changes": ".commands.query:detect_changes",
    "serve": ".commands.serve:serve",
    "index": ".commands.index:index",
    "status": ".commands.index:status",
    "clean": ".commands.index:clean",
    "export": ".commands.export:export",
    "install": ".commands.setup:install",
    "uninstall": ".commands.setup:uninstall",
    "doctor": ".commands.setup:doctor",
    "hook": ".commands.hook:hook",
    "cost": ".commands.cost:cost",
    "bench": "..bench.cli:bench",
}


class LazyGroup(click.Group):
    """This group imports a command only when it is asked for. `table` gives each as `module:name` in `package`."""

    def __init__(self, *args: Any, package: str, table: Mapping[str, str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.package, self.table = package, table

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.table)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.table:
            return None
        module, _, name = self.table[cmd_name].partition(":")
        return getattr(importlib.import_module(module, self.package), name)


@click.group(
    cls=LazyGroup, package=__package__, table=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="daypack", message="daypack %(version)s")
def daypack() -> None:
    """Answer questions about a repository with packs that fit a token budget.

    \b
    daypack context "how are requests routed?"
    daypack explore Router.match --show callers
    daypack detect-changes --base main
    daypack install claude
    """


def _restart_in_utf8_mode() -> None:
    """Replace this process if the locale has another encoding for file names, which git and the index keep as UTF-8."""
    if sys.getfilesystemencoding() != "utf-8":
        os.environ["PYTHONUTF8"] = "1"  # for the parser processes
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def main() -> None:
    _restart_in_utf8_mode()
    gc.set_threshold(700_000, 2, 2)  # facts are many small, long-lived objects, and little else is left in cycles
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"  # or Windows would run a `git.exe` that the repository holds
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        # On Windows click would put file names for a query's `*` and `?`, and values for its `$name`.
        status = daypack.main(prog_name="daypack", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        status = 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "daypack"
        status = _fail(f"{error.format_message()} See `{command} --help`.")
    except click.ClickException as error:
        status = _fail(str(error))
    except click.Abort:
        status = 130
    except BrokenPipeError:
        os._exit(0)
    except Exception as error:  # noqa: BLE001 - never a traceback
        status = _fail(one_line(error))
    gc.freeze()  # the collections that Python makes as it ends would be a seventh of a look-up's time
    sys.exit(status if isinstance(status, int) else 0)


def _fail(message: str) -> int:
    """Print the message to stderr as one line, and return the exit status of a failure."""
    click.echo("daypack: " + " ".join(message.split()), err=True)
    return 2
