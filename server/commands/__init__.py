"""The subcommands: flags in, text out. The work is done elsewhere."""
