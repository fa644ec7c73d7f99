"""Read JSON that has comments and trailing commas, such as `tsconfig.json` and editors' settings.

Invariant: what strict JSON forbids is replaced by spaces, so every position, also in an error, is that of the original.
"""

import json
import re
from typing import Any

_STRING = r'"(?:[^"\\]|\\.)*+"?'
_STRING_OR_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_STRING_OR_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[}\]])", re.DOTALL)


def parse_jsonc(text: str) -> Any:
    """Return the value that the text holds, or `{}` if it holds none. Raises ValueError if it is malformed."""
    strict = to_strict_json(text)
    return json.loads(strict) if strict.strip() else {}


def to_strict_json(text: str) -> str:
    """Return the text with spaces in place of its comments and trailing commas."""
    return _STRING_OR_TRAILING_COMMA.sub(_blank_unless_string, without_comments(text))


def without_comments(text: str) -> str:
    """Return the text with spaces in place of its comments."""
    return _STRING_OR_COMMENT.sub(_blank_unless_string, text)


def _blank_unless_string(match: re.Match[str]) -> str:
    token = match[0]
    if token.startswith('"'):
        return token
    if token.startswith("/*") and not token.endswith("*/", 2):
        return token  # a comment that is never closed stays, so that the parser reports it
    return re.sub(r"[^\r\n]", " ", token)
