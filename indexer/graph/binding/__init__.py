"""Binds names to definitions, on demand. docs/call-graph.md tells how the parts fit."""
