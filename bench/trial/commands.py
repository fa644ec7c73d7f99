"""Tell which programs a recorded call ran."""

import re

_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.""", re.S)
_SHELL_TOOL = re.compile(
    r"(?:^|[;&|(\n`]|\b(?:do|then|xargs)\s)\s*(?:rg|grep|sed|cat|ls|find|git|head|tail|awk|wc|nl)\b"
)


def uses_shell(command: str) -> bool:
    """Tell whether the call searched or read with any of the shell's own tools, also at the end of a pipe."""
    return _SHELL_TOOL.search(_QUOTED.sub("_", command)) is not None
