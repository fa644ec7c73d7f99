"""The size of what daypack adds to every request, called or not."""

import json
from pathlib import Path

import anyio

from ...tools.tokens import count_tokens
from ..mcp import INSTRUCTIONS, build_server


def tool_list_tokens(root: Path) -> int:
    """The instructions, and each tool as Claude Code passes it to the model."""
    tools = [
        {"name": f"mcp__daypack__{tool.name}", "description": tool.description, "input_schema": tool.input_schema}
        for tool in anyio.run(build_server(root).list_tools)
    ]
    return count_tokens(INSTRUCTIONS) + count_tokens(json.dumps(tools, ensure_ascii=False, separators=(",", ":")))
