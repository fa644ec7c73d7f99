"""Load YAML as a tree of text that knows its lines.

Invariant: nothing is constructed or converted, so no tag runs code and `007`, `1.10` and `no` stay as written.
Depth and the size after alias expansion are bounded, so the tree can be walked by recursion.
"""

import json
import re
from typing import Any, NamedTuple

import yaml

from ...indexer.errors import DaypackError

MAX_DEPTH = 50
MAX_VALUES = 2_000_000
MAX_CHARACTERS = 2**25
_NULLS = frozenset({"~", "null", "Null", "NULL"})
_ESCAPED_PAIR = re.compile(r"(?<!\\)\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})")


class YamlNode(NamedTuple):
    line: int
    value: "str | list[YamlNode]"  # of a map: each key, then its value
    is_map: bool = False

    def pairs(self) -> "list[tuple[YamlNode, YamlNode]]":
        return list(zip(self.value[::2], self.value[1::2], strict=True)) if isinstance(self.value, list) else []

    def text(self) -> str:
        """An unquoted `Returns: 404` is a map to YAML, and a sentence to its author."""
        if isinstance(self.value, str):
            return self.value
        if self.is_map:
            return "; ".join(f"{key.text()}: {value.text()}".rstrip() for key, value in self.pairs())
        return "; ".join(node.text() for node in self.value)


def load(path: str, text: str) -> list[YamlNode]:
    """The file's documents."""
    if path.lower().endswith(".json"):  # how JSON escapes an emoji is the one thing in it that YAML forbids
        text = _ESCAPED_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)
    try:
        return _build(path, text)
    except yaml.MarkedYAMLError as error:
        found, began = (mark.line + 1 if mark else 0 for mark in (error.problem_mark, error.context_mark))
        context = f" {error.context} from line {began}" if 0 < began < found else ""
        raise DaypackError(f"{path}:{found} is not valid YAML: {error.problem}{context}. Correct it.") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(int(error.character)))) + 1
        raise DaypackError(f"{path}:{line} is not valid YAML: it has a control character. Remove it.") from None


def _build(path: str, text: str) -> list[YamlNode]:
    levels: list[list[YamlNode]] = [[]]
    opened: list[tuple[str | None, int, int]] = []  # each open collection's anchor, and the sizes when it began
    heights = [0]  # of what each level holds so far
    anchors: dict[str | None, tuple[YamlNode, int, int, int]] = {}  # with values, characters and height
    values = characters = 0
    library: Any = yaml  # its events have no types
    for event in library.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        line = event.start_mark.line + 1
        if isinstance(event, library.ScalarEvent):
            node = YamlNode(line, "" if event.value in _NULLS and not event.style else event.value.strip())
            anchors[event.anchor] = node, 1, len(node.value), 0
            levels[-1].append(node)
            values, characters = values + 1, characters + len(node.value)
        elif isinstance(event, library.CollectionStartEvent):
            children: list[YamlNode] = []
            levels[-1].append(YamlNode(line, children, isinstance(event, library.MappingStartEvent)))
            levels.append(children)
            opened.append((event.anchor, values, characters))
            heights.append(0)
            values += 1
        elif isinstance(event, library.CollectionEndEvent):
            levels.pop()
            (anchor, earlier_values, earlier_characters), height = opened.pop(), heights.pop() + 1
            anchors[anchor] = levels[-1][-1], values - earlier_values, characters - earlier_characters, height
            heights[-1] = max(heights[-1], height)
        elif isinstance(event, library.AliasEvent):
            if event.anchor not in anchors:
                raise DaypackError(f"{path}:{line} has an alias of nothing that is defined above it. Quote the text.")
            node, more_values, more_characters, height = anchors[event.anchor]
            levels[-1].append(node._replace(line=line))
            values, characters = values + more_values, characters + more_characters
            heights[-1] = max(heights[-1], height)
        if len(opened) + heights[-1] > MAX_DEPTH:
            raise DaypackError(f"{path}:{line} is nested more than {MAX_DEPTH} deep. Flatten it.")
        if values > MAX_VALUES or characters > MAX_CHARACTERS:
            limit = f"{MAX_VALUES:,} values or {MAX_CHARACTERS >> 20} MB"
            raise DaypackError(f"{path}:{line} expands past {limit}. Use fewer aliases, or archive finished work.")
    return levels[0]
