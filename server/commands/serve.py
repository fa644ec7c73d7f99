"""`daypack serve` starts the MCP server."""

import click

from ..roots import Roots
from .options import root_option


@click.command()
@click.option("--mcp", is_flag=True, expose_value=False, help="Speak MCP over stdio, which is also the default.")
@root_option
def serve(root: str | None) -> None:
    """Run the MCP server. An agent starts this, not you."""
    roots = Roots(root)
    from ..mcp import serve

    serve(roots)
