"""Add a marked block about daypack to AGENTS.md, or take it out.

Invariant: text outside the two marks stays as it is.
"""

import re

from ..schema import INSTRUCTIONS
from .receipts import Edit

FILE_NAME = "AGENTS.md"
_START, _END = "<!-- daypack:start -->", "<!-- daypack:end -->"
BLOCK = f"""{_START}
## Finding code

The `daypack` MCP server has a current index of this repository. Its `context` tool finds the code for a question or
a task, `explore` reads definitions and lists their callers, and `detect_changes` says what an edit can break.
{INSTRUCTIONS}
{_END}
"""
# A start mark whose end mark is lost matches nothing, so the text below it is safe.
_MARKED = re.compile(rf"^{_START}(?:(?!{_START}).)*?^{_END}\r?\n?", re.MULTILINE | re.DOTALL)


def has_block(text: str) -> bool:
    return _MARKED.search(text) is not None


def is_current(text: str) -> bool:
    return BLOCK in text.replace("\r\n", "\n")


def with_block(text: str) -> str:
    """Return the text with the block at its end, after an empty line."""
    if not text:
        return BLOCK
    return text + ("\n" if text.endswith(("\n", "\r")) else "\n\n") + BLOCK


def without_block(text: str, added_by: Edit) -> str:
    """Return the text without the block. If the edit that added it still fits, its empty line goes too."""
    is_at_the_end = text.endswith(added_by.new)
    undone = added_by.undo(text) if is_at_the_end else None
    return _MARKED.sub("", text if undone is None else undone)
