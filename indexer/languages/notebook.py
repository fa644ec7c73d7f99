"""The cells of a Jupyter notebook: Python with IPython's magic commands."""

import re

from ..text.notebook import CELL_MARKER
from .python import Python
from .shared.preprocessor import hide

_MARKER = CELL_MARKER.encode()
# A cell that starts with `%%bash` or the like is in another language, unless the command only measures or wraps it.
_FOREIGN_CELL = (
    rb"(?m)(?<=^" + _MARKER + rb"\n)\s*+%%(?!(?:time|timeit|capture|prun|debug|px)\b)(?:(?!" + _MARKER + rb").*+\n)*+"
)
_TIMED = re.compile(rb"^[ \t]*+%(?:time|timeit|prun)(?: +-[nr] ?\d+| +-\w+)* +(?=\w)", re.MULTILINE)
# A magic or shell command, perhaps with a variable for its result, or a request for help such as `name?`.
_COMMAND = re.compile(
    rb"^(?P<before>[ \t]*+(?:\w++ *+= *+)?)(?P<command>(?:%%?[a-zA-Z]|![^=\n]|\?)(?:\\\n|.)*+|[\w.]++\?\??$)",
    re.MULTILINE,
)


class Notebook(Python):
    def prepare(self, source: bytes) -> bytes:
        """Hide what is not Python. A command leaves a `0`, since it may be the only statement of a block."""
        source = hide(_FOREIGN_CELL, source)
        source = _TIMED.sub(_keep_timed_statement, source)
        return _COMMAND.sub(lambda found: found["before"] + b"0" + hide(rb".+", found["command"][1:]), source)


def _keep_timed_statement(command: re.Match[bytes]) -> bytes:
    """Replace `%time ` by `0;`, which keeps the indentation of the statement after it."""
    indent = command[0][: command[0].index(b"%")]
    return (indent + b"0;").ljust(len(command[0]))
