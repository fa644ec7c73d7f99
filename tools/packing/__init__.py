"""Fit a reply into its budget: items, quoting and token counts."""
