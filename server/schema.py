"""Describe the tools as a client sees them, and check a call's arguments against that description.

Every word here is paid for on every turn of every conversation: tools and instructions stay within 700 tokens.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from ..indexer.config import MAX_BUDGET, MIN_BUDGET
from ..indexer.errors import DaypackError

INSTRUCTIONS = (
    "Read and search code with explore, not rg, sed or cat: it costs fewer tokens. Turns and tokens both cost, so use "
    "one call, and ask for just the few definitions that decide the answer, by name rather than whole files or wide "
    "ranges, with a narrow grep: for what is still unknown. If the prompt came with a daypack map, go straight to "
    "explore; else start with context. Quoted source is current: don't read it again; if Edit demands a Read, limit=1 "
    "is enough. `… 49` resumes at line 49."
)
MODES = ("implement", "debug", "review", "handover", "map")
SHOWS = ("source", "callers", "callees", "references", "implementations", "tests", "impact", "outline")
_TEXT: dict[str, Any] = {"type": "string"}
_TEXTS: dict[str, Any] = {"anyOf": [_TEXT, {"type": "array", "items": _TEXT}]}
_SHARED = {"budget": {"type": "integer", "description": "Max tokens; best left out"}, "path": _TEXT}


class Tool(NamedTuple):
    description: str
    properties: dict[str, dict[str, Any]]
    required: tuple[str, ...] = ()

    @property
    def input_schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = {"type": "object", "properties": self.properties}
        if self.required:
            schema["required"] = list(self.required)
        return schema


TOOLS = {
    "context": Tool(
        "Find where to look: a ranked map of definitions, with the source of the sure ones. query: key words and "
        "guessed identifiers, an error or a traceback. task: a plan's id. path: files, folders or globs.",
        {"query": _TEXT, "mode": _TEXT | {"enum": list(MODES)}, "task": _TEXT} | _SHARED,
    ),
    "explore": Tool(
        "Read and search, many targets in one call: name or Type.name (best: the whole definition, its constants "
        "and callers), file (its bare name will do), folder, file:name, file:10-40,90-120, grep:REGEX (any case, "
        "all files; few hits come with context), text:exact words, a -> b (call path), route:GET /x, "
        "dep:PACKAGE:TARGET (a library). show gives relations instead.",
        {"target": _TEXTS, "show": _TEXT | {"enum": list(SHOWS)}, "offset": {"type": "integer"}} | _SHARED,
        ("target",),
    ),
    "detect_changes": Tool(
        "After editing or to review: what changed, broke or was left behind, and tests to run. "
        "Default: uncommitted work.",
        {"base": _TEXT, "head": _TEXT, "diff": _TEXT} | _SHARED,
    ),
}


def check_arguments(tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments that were given, each converted to its type, or raise an error that names the bad one.

    Null and "" count as not given, because clients send them for the arguments that they don't mean.
    """
    if tool not in TOOLS:
        raise DaypackError(f"There is no tool {tool[:40]!r}. Use one of: {', '.join(TOOLS)}.")
    properties = TOOLS[tool].properties
    checked: dict[str, Any] = {}
    for name, value in arguments.items():
        if name not in properties:
            raise DaypackError(f"{tool} has no argument {name[:40]!r}. It takes: {', '.join(properties)}.")
        if value not in (None, "", []):
            checked[name] = _check(name, value, properties[name])
    for name in TOOLS[tool].required:
        if name not in checked:
            raise DaypackError(f"{tool} needs `{name}`. Give a name, a file or a folder, for example.")
    if "budget" in checked:
        checked["budget"] = min(max(checked["budget"], MIN_BUDGET), MAX_BUDGET)
    if checked.get("offset", 0) < 0:
        raise DaypackError("The offset is negative. Give the one that the cut list named, or none.")
    return checked


def _check(name: str, value: Any, schema: Mapping[str, Any]) -> int | str | list[str]:
    """Return one argument's value as the type that its schema names, or raise an error if it does not fit."""
    shown = repr(value)[:40]
    if "anyOf" in schema:  # one string or a list of them
        values = cast(list[Any], value) if isinstance(value, list) else [value]
        return [str(_check(name, each, _TEXT)) for each in values]
    if schema["type"] == "integer":
        if not re.fullmatch(r"-?\d{1,12}(\.0)?", str(value)):
            raise DaypackError(f"`{name}` is {shown}. Give a whole number.")
        return int(float(value))
    if type(value) not in (str, int):
        raise DaypackError(f"`{name}` is {shown}. Give one string.")
    if "enum" in schema and value not in schema["enum"]:
        raise DaypackError(f"Unknown {name} {shown}. Use one of: {', '.join(schema['enum'])}.")
    return str(value).encode(errors="replace").decode()
