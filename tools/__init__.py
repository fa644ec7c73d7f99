"""The answers: plain values in, text out. Nothing here knows MCP or the command line."""
