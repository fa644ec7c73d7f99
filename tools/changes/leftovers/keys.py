"""Read the keys of settings and translations from the layout of their lines, in any format that has one on a line.

Invariant: what stands inside a function or a class is no key.
"""

import re

from ....indexer.facts import CALLABLE_KINDS, TYPE_KINDS, Snapshot
from ....indexer.languages import is_code
from ....indexer.text.roles import is_template
from ...packing.quote import lines_of
from ..words import STYLE_SHEETS

_KEY = re.compile(
    r"""
    \s* (?: export \s+ | - \s+ )? ["']? (?P<key> [A-Za-z_][\w.-]* ) ["']? \s* (?: => | = | :(?!:) ) (?P<value> .* )
    | \s* < (?:string|data|plurals) \s name=" (?P<resource> [\w.-]+ ) " (?P<text> .* )      # Android and .NET
    """,
    re.VERBOSE,
)


def key_on(line: str) -> str:
    """Returns the key that a line starts with, or ""."""
    found = _KEY.match(line)
    return (found["key"] or found["resource"]) if found else ""


def keys_by_path(snapshot: Snapshot, path: str) -> dict[tuple[str, ...], str]:
    """Returns the value of each key of a file, by the keys that lead to it. Indentation tells what is inside what."""
    facts = snapshot.facts(path)
    holds_logic = any(symbol.kind in CALLABLE_KINDS | TYPE_KINDS for symbol in facts.symbols)
    if (is_code(facts.language) and holds_logic) or is_template(path) or path.endswith(STYLE_SHEETS):
        return {}
    values: dict[tuple[str, ...], str] = {}
    open_keys: dict[int, str] = {}  # by indentation
    for line in lines_of(snapshot, path):
        if found := _KEY.match(line):
            indent = len(line) - len(line.lstrip())
            open_keys = {outer: key for outer, key in open_keys.items() if outer < indent}
            open_keys[indent] = key_on(line)
            values[tuple(open_keys.values())] = (found["value"] or found["text"] or "").strip(" ,")
    return values
