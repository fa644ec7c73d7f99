"""Define the flags that several commands share."""

import click

root_option = click.option(
    "--root", metavar="DIR", help="The project's top folder. Default: the enclosing git work tree, else this folder."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
