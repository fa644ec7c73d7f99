"""Find what a target names and show its source. Shared by the tools."""
