"""The edge: command line, MCP, agent installers, payload log and cost report."""
