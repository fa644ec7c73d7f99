"""Show a Jupyter notebook as a script of its cells, so that every tool and revision sees the same lines.

Invariant: only the source of cells is kept. Outputs, attachments and counts of executions never reach the text.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, cast

CELL_MARKER = "# %%"
_TITLE = "# Jupyter notebook ({kernel}), shown as its cells. Line numbers are not those of the JSON."
_KERNEL_IN_TITLE = re.compile(r"# Jupyter notebook \((.*?)\)")
_INLINE_IMAGE = re.compile(r"(?<=;base64,)[\w+/=]{100,}")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def is_notebook(path: str) -> bool:
    """Tell by its path whether a file is a notebook."""
    return path[-6:].lower() == ".ipynb"


def as_script(text: str) -> str:
    """Return a notebook's cells, each below a `# %%` line. Raise ValueError if the text is no notebook."""
    if not text.strip():
        return ""
    try:
        notebook = _table(json.loads(text, strict=False))
    except RecursionError:
        raise ValueError("its JSON nests too deep") from None
    lines = [_TITLE.format(kernel=_kernel(notebook))]
    for cell in _cells(notebook):
        lines += _cell_lines(_table(cell))
    return _LONE_SURROGATE.sub("?", "\n".join(lines) + "\n")


def kernel_of(script: str) -> str:
    """Return the language, in lower case, that the first line of a notebook's script names."""
    title = _KERNEL_IN_TITLE.match(script)
    return title[1] if title else ""


def cell_starts(lines: Sequence[str]) -> list[int]:
    """Return the number of the line on which each cell of a script starts."""
    return [number for number, line in enumerate(lines, 1) if line.startswith(CELL_MARKER)]


def _table(value: Any) -> dict[str, Any]:
    return cast(dict[str, Any], value) if isinstance(value, dict) else {}


def _items(value: Any) -> list[Any]:
    return cast(list[Any], value) if isinstance(value, list) else [value]


def _kernel(notebook: dict[str, Any]) -> str:
    metadata = _table(notebook.get("metadata"))
    name = _table(metadata.get("kernelspec")).get("language") or _table(metadata.get("language_info")).get("name")
    word = re.match(r"[a-z#+]{1,20}", str(name or "").lower())
    return word[0] if word else "python"


def _cells(notebook: dict[str, Any]) -> list[Any]:
    """Return the cells. Before version 4 of the format, they stood in worksheets."""
    sheets = [notebook] if "cells" in notebook else [_table(sheet) for sheet in _items(notebook.get("worksheets"))]
    if not all(isinstance(sheet.get("cells"), list) for sheet in sheets):
        raise ValueError("it has no list of cells")
    return [cell for sheet in sheets for cell in sheet["cells"]]


def _cell_lines(cell: dict[str, Any]) -> list[str]:
    """Return a cell's marker and lines. Prose becomes comments, and no line of the cell looks like a marker."""
    pieces = _items(cell.get("source", cell.get("input")))
    source = "".join(piece for piece in pieces if isinstance(piece, str))
    is_code = cell.get("cell_type") == "code"
    lines = re.split(r"\r\n?|\n", source.rstrip("\r\n")) if source.strip() else []
    if not is_code:
        lines = [f"# {_INLINE_IMAGE.sub('…', line)}".rstrip() for line in lines]
    lines = [f"#{line}" if line.startswith(CELL_MARKER) else line for line in lines]
    return [CELL_MARKER if is_code else f"{CELL_MARKER} [markdown]", *lines]
