"""The subcommands read their flags and print text. The work is done elsewhere."""
