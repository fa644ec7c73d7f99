"""Read a GraphQL document in one pass: its definitions, and the types, fragments and fields that it names.

Invariant: any text gives a result, in a time that is linear in its length.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_TOKEN = re.compile(r'"""(?s:.*?)(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"|#.*|\$\{[^{}]*+\}|(\.\.\.|[@$]?\w++|[{}():=|&])')
_OPERATIONS = ("query", "mutation", "subscription")
# A fragment or an operation is a `function`, so that it is never taken for a type of the same name.
_KINDS = {
    "type": "struct",
    "input": "struct",
    "interface": "interface",
    "enum": "enum",
    "union": "type",
    "scalar": "type",
    "schema": "",
    **dict.fromkeys(("fragment", "directive", *_OPERATIONS), "function"),
}
_BEFORE_A_NAME = ("|", "&", "=", "on", "implements", *_KINDS)
_DEEPEST = 30  # selections that nest deeper are not followed


@dataclass
class Definition:
    """A type, operation or fragment, or a member of a type. Places are offsets."""

    name: str
    kind: str
    start: int
    end: int
    type: str = ""  # of a field
    members: list["Definition"] = field(default_factory=list["Definition"])


class Use(NamedTuple):
    """A name that refers to a definition."""

    offset: int
    name: str
    within: tuple[str, ...] = ()  # for a selected field, the type that the selection starts at and the fields after it
    is_fragment: bool = False


class _Token(NamedTuple):
    text: str
    offset: int


class Document:
    """The definitions and uses in one text."""

    def __init__(self, text: str) -> None:
        self.definitions: list[Definition] = []
        self.uses: list[Use] = []
        self._keyword = ""  # that of the definition which is being read
        self._selections: list[tuple[str, ...]] = []  # one for each open brace
        self._next_selection: tuple[str, ...] = ()
        self._open_brackets = 0
        tokens = [_Token(found[1], found.start()) for found in _TOKEN.finditer(text) if found[1]]
        texts = ["", *(token.text for token in tokens), ""]
        for before, token, after in zip(texts, tokens, texts[2:], strict=False):
            self._read(before, token, after)

    def _read(self, before: str, token: _Token, after: str) -> None:
        is_outermost = not self._selections and not self._open_brackets
        if is_outermost and before not in _BEFORE_A_NAME and (token.text in _KINDS or token.text == "extend"):
            self._open(before, token, after)
        elif token.text == "{" and not self._open_brackets:
            self._selections.append(self._next_selection[:_DEEPEST])
        elif token.text == "}" and not self._open_brackets:
            del self._selections[-1:]
        elif token.text in ("(", ")"):
            self._open_brackets = max(0, self._open_brackets + (1 if token.text == "(" else -1))
        elif token.text.isidentifier() and self.definitions:
            self._read_name(before, token, after)
        if self.definitions and token.text != "extend":
            self.definitions[-1].end = token.offset
            if self._selections and self.definitions[-1].members:
                self.definitions[-1].members[-1].end = token.offset

    def _open(self, before: str, keyword: _Token, name: str) -> None:
        if keyword.text == "extend":
            return
        self._keyword = keyword.text
        self._next_selection = (keyword.text.capitalize(),)
        name = name.lstrip("@") if name.lstrip("@").isidentifier() else ""
        kind = "impl" if before == "extend" else _KINDS[keyword.text]
        self.definitions.append(Definition(name, kind, keyword.offset, keyword.offset))

    def _read_name(self, before: str, token: _Token, after: str) -> None:
        name, offset = token
        members = self.definitions[-1].members
        is_executable = self._keyword in (*_OPERATIONS, "fragment")
        if self._open_brackets:  # these hold declarations, or in a selection only values
            if before == ":" and not (is_executable and self._selections):
                self.uses.append(Use(offset, name))
        elif before == "on":
            self.uses.append(Use(offset, name))
            self._next_selection = (name,)
        elif not self._selections:
            if before not in _KINDS and name not in ("on", "implements"):
                self.uses.append(Use(offset, name))
        elif is_executable:
            self._read_selected(before, token, after)
        elif before == ":":
            self.uses.append(Use(offset, name))
            if members:
                members[-1].type = name
        elif self._keyword == "enum" or after in (":", "("):
            members.append(Definition(name, "key", offset, offset))

    def _read_selected(self, before: str, token: _Token, after: str) -> None:
        name, offset = token
        if before == "..." and name != "on":
            self.uses.append(Use(offset, name, is_fragment=True))
        elif before != "..." and after != ":":  # before a colon stands an alias
            self.uses.append(Use(offset, name, within=self._selections[-1]))
            self._next_selection = (*self._selections[-1], name)
