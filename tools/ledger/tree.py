"""Load YAML as a tree of text that knows its lines.

Invariant: nothing is constructed or converted, so no tag runs code and `007`, `1.10` and `no` stay as written.
Depth and the size after alias expansion are bounded, so the tree can be walked by recursion.
"""

import json
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from ...indexer.errors import DaypackError

MAX_DEPTH = 50
MAX_VALUES = 2_000_000
MAX_CHARACTERS = 2**25
_NULLS = frozenset({"~", "null", "Null", "NULL"})
_ESCAPED_PAIR = re.compile(r"(?<!\\)\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})")


class YamlNode(NamedTuple):
    """A text, a list or a map, with the line on which it starts."""

    line: int
    value: "str | list[YamlNode]"  # of a map: each key, then its value
    is_map: bool = False

    def pairs(self) -> "list[tuple[YamlNode, YamlNode]]":
        """Return the keys of a map with their values. A text or a list has none."""
        if not self.is_map or isinstance(self.value, str):
            return []
        return list(zip(self.value[::2], self.value[1::2], strict=True))

    def members(self) -> "list[YamlNode]":
        """Return the members of a list. A text or a map counts as a list of itself."""
        return [self] if self.is_map or isinstance(self.value, str) else self.value

    def text(self) -> str:
        """Return any node as one text, because an unquoted `Returns: 404` is a map to YAML but not to its author."""
        if isinstance(self.value, str):
            return self.value
        if self.is_map:
            return "; ".join(f"{key.text()}: {value.text()}".rstrip() for key, value in self.pairs())
        return "; ".join(node.text() for node in self.value)


def load(path: str, text: str) -> list[YamlNode]:
    """Return the documents of a file, or raise a `DaypackError` that names the line at fault."""
    if path.lower().endswith(".json"):  # how JSON escapes an emoji is the one thing in it that YAML forbids
        text = _ESCAPED_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)
    try:
        return _TreeBuilder(path).build(text)
    except yaml.MarkedYAMLError as error:
        found = error.problem_mark.line + 1 if error.problem_mark else 0
        began = error.context_mark.line + 1 if error.context_mark else 0
        context = f" {error.context} from line {began}" if 0 < began < found else ""
        raise DaypackError(f"{path}:{found} is not valid YAML: {error.problem}{context}. Correct it.") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(int(error.character)))) + 1
        raise DaypackError(f"{path}:{line} is not valid YAML: it has a control character. Remove it.") from None


class _Anchored(NamedTuple):
    """A node that an alias can repeat, with its size once the aliases inside it are expanded."""

    node: YamlNode
    values: int
    characters: int
    height: int  # how many collections deep it is; 0 for a text


@dataclass
class _OpenCollection:
    """A list or a map whose end has not been read yet."""

    children: list[YamlNode]
    anchor: str | None = None
    values_before: int = 0  # the size of the tree when it began
    characters_before: int = 0
    tallest_child: int = 0


class _TreeBuilder:
    """Builds the tree from the parser's events, and counts the size that it would have with its aliases expanded."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._open = [_OpenCollection([])]  # the first holds the documents
        self._anchors: dict[str, _Anchored] = {}
        self._values = 0
        self._characters = 0

    def build(self, text: str) -> list[YamlNode]:
        """Return the documents of a text."""
        library: Any = yaml  # its events have no types
        for event in library.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            line = event.start_mark.line + 1
            if isinstance(event, library.ScalarEvent):
                is_null = event.value in _NULLS and not event.style
                self._add_text(YamlNode(line, "" if is_null else event.value.strip()), event.anchor)
            elif isinstance(event, library.CollectionStartEvent):
                self._start_collection(line, event.anchor, is_map=isinstance(event, library.MappingStartEvent))
            elif isinstance(event, library.CollectionEndEvent):
                self._end_collection()
            elif isinstance(event, library.AliasEvent):
                self._add_alias(line, event.anchor)
            self._check_limits(line)
        return self._open[0].children

    def _add_text(self, node: YamlNode, anchor: str | None) -> None:
        if anchor:
            self._anchors[anchor] = _Anchored(node, values=1, characters=len(node.value), height=0)
        self._open[-1].children.append(node)
        self._values += 1
        self._characters += len(node.value)

    def _start_collection(self, line: int, anchor: str | None, *, is_map: bool) -> None:
        children: list[YamlNode] = []
        self._open[-1].children.append(YamlNode(line, children, is_map))
        self._open.append(_OpenCollection(children, anchor, self._values, self._characters))
        self._values += 1

    def _end_collection(self) -> None:
        closed = self._open.pop()
        parent = self._open[-1]
        height = closed.tallest_child + 1
        parent.tallest_child = max(parent.tallest_child, height)
        if closed.anchor:
            self._anchors[closed.anchor] = _Anchored(
                node=parent.children[-1],
                values=self._values - closed.values_before,
                characters=self._characters - closed.characters_before,
                height=height,
            )

    def _add_alias(self, line: int, anchor: str) -> None:
        anchored = self._anchors.get(anchor)
        if anchored is None:
            raise DaypackError(f"{self._path}:{line} has an alias of nothing that is defined above it. Quote the text.")
        parent = self._open[-1]
        parent.children.append(anchored.node._replace(line=line))
        parent.tallest_child = max(parent.tallest_child, anchored.height)
        self._values += anchored.values
        self._characters += anchored.characters

    def _check_limits(self, line: int) -> None:
        depth = len(self._open) - 1 + self._open[-1].tallest_child
        if depth > MAX_DEPTH:
            raise DaypackError(f"{self._path}:{line} is nested more than {MAX_DEPTH} deep. Flatten it.")
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            limit = f"{MAX_VALUES:,} values or {MAX_CHARACTERS >> 20} MB"
            raise DaypackError(
                f"{self._path}:{line} expands past {limit}. Use fewer aliases, or archive finished work."
            )
