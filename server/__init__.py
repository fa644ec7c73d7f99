"""This package holds the command line, the MCP server, the installers, the payload log and the cost report."""
