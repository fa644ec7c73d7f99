"""Run a language's query over one file, group the matches by role, and give the captured nodes as short text.

A *role* is the leading capture of a pattern, such as `@call` or `@local`; docs/call-graph.md lists them.
Invariant: the text of an expression or declaration has a bounded length, however long its node is.
"""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from ..languages.shared.base import Captures, Language, Match
from ..languages.shared.rows import CALL_SIGN, LITERAL_SIGN
from ..languages.shared.stand_ins import numbered
from . import syntax

if TYPE_CHECKING:
    from tree_sitter import Node

CALL_ROLES = ("call", "new", "macro", "loose", "indirect", "implied", "inherited", "injected", "annotation")
LITERAL_ROLES = ("closure", "lambda", "signature", "object")  # anonymous functions and objects
SCOPE_ROLES = ("scope", "branch", *LITERAL_ROLES)
LOCAL_ROLES = (
    "local",
    "hoisted",
    "assigned",
    "attribute",
    "return",
    "yield",
    "generics",
    "extends",
    "implements",
    "embeds",
)
_ROLES = frozenset({*CALL_ROLES, *SCOPE_ROLES, *LOCAL_ROLES, "decorator", "import", "package"})

# Up to these lengths in bytes, text is kept as it is written.
LONGEST_EXPRESSION = 100
_LONGEST_TYPE = 1000
_LONGEST_DECLARATION = 4000

# A longer expression is shortened part by part, unless it is deeper or has more parts than this.
_DEEPEST_SHORTENED = 6
_MOST_SHORTENED_PARTS = 7
_EMPTIED_BRACKETS = {b"(": "(?)", b"[": "[?]", b"{": "{}"}
_QUOTES = (b'"', b"'", b"`")


class MatchedFile:
    """One parsed file with the matches of its language's query."""

    def __init__(self, path: str, text: str, rules: Language) -> None:
        self.path = path
        self.rules = rules
        self.lines = text.split("\n")
        self.source, root = syntax.parse(text, rules)
        # The matches of each role. All definitions are under "def", and all kinds of calls under "call".
        matches = rules.refine(syntax.matches(root, rules)) + numbered(rules.further_matches(path, text))
        self.matches = _group_by_role(matches)
        self.decorators = sorted(self.nodes("decorator"), key=start_of)
        # The calls, by the offset at which their arguments end.
        self.call_ending_at = {call["args"][0].end_byte: call for call in self.matches["call"] if "args" in call}
        self._literal_ids = {node.id for role in LITERAL_ROLES for node in self.nodes(role)}

    def nodes(self, role: str) -> list[Node]:
        """Return the node that each match of a role captures under that role's name."""
        return [captures[role][0] for captures in self.matches[role]]

    def text(self, node: Node) -> str:
        """Return the whole text of a node."""
        start, end = node.byte_range
        return self.source[start:end].decode(errors="replace")

    def declaration(self, captures: Captures, name: str) -> str:
        """Return a captured type, pattern or parameter list: "" if the match has none, and `?` if it is too long."""
        if name not in captures:
            return ""
        start, end = captures[name][0].byte_range
        if end - start > _LONGEST_DECLARATION:
            return "?"
        return self.source[start:end].decode(errors="replace")

    def value(self, captures: Captures, name: str) -> str:
        """Return a captured value. In `var a, b = pair` each variable gets its own part: `(pair)[1]` for `b`."""
        value = self.expression(captures[name][0])
        if "key" in captures:  # `{ key: name } = value`
            return f"({value}).{self.text(captures['key'][0])}"
        if "def.variable" not in captures:
            return value
        declaration = captures["def.variable"][0]
        name_end = captures["name"][0].end_byte
        if not name_end or b"," not in self.source[declaration.start_byte : name_end + 1]:
            return value
        names = declaration.children_by_field_name("name")
        if len(names) <= 1:
            return value
        earlier = [other for other in names if other.is_named and other.end_byte < name_end]
        return f"({value})[{len(earlier)}]"

    def expression(self, node: Node, depth: int = 0) -> str:
        """Return an expression as short text that still tells its type. `?` stands for what is left out."""
        start, end = node.byte_range
        if node.id in self._literal_ids:
            return f"{LITERAL_SIGN}{start}"
        length = end - start
        if length <= LONGEST_EXPRESSION or (length <= _LONGEST_TYPE and node.type.endswith("_type")):
            return self.source[start:end].decode(errors="replace")
        if placeholder := self._placeholder(node):
            return placeholder
        if depth > _DEEPEST_SHORTENED or not 0 < node.child_count <= _MOST_SHORTENED_PARTS:
            return "?"
        return " ".join(self.expression(child, depth + 1) for child in node.children if not child.is_extra)

    def _placeholder(self, node: Node) -> str | None:
        """Return the short text that stands for a long call, bracketed list or string, or None for any other node."""
        start, end = node.byte_range
        call = self.call_ending_at.get(end)
        if call and "call" in call and call.get("receiver", call["call"])[0].start_byte == start:
            return f"{CALL_SIGN}{call['call'][0].start_byte}"
        first = self.source[start : start + 1]
        if first in _EMPTIED_BRACKETS and node.child_count:
            is_parenthesized_expression = first == b"(" and node.child_count == 3
            if not is_parenthesized_expression and node.children[0].end_byte == start + 1:
                return _EMPTIED_BRACKETS[first]
        if first in _QUOTES and self.source[end - 1 : end] == first and "string" in node.type:
            return '""'
        return None


def start_of(node: Node) -> int:
    """Return the offset at which a node starts, as a key to sort and search by."""
    return node.start_byte


def call_role(captures: Captures) -> str:
    """Return which of `CALL_ROLES` the match of a call has."""
    if "call" in captures:  # by far the most common
        return "call"
    return next(role for role in CALL_ROLES if role in captures)


def _group_by_role(matches: list[Match]) -> dict[str, list[Captures]]:
    """Return the matches of each role, in the order of their patterns in the query."""
    by_pattern: defaultdict[int, list[Captures]] = defaultdict(list)
    for pattern, captures in matches:
        by_pattern[pattern].append(captures)
    by_role: dict[str, list[Captures]] = {role: [] for role in (*_ROLES, "def")}
    for _, group in sorted(by_pattern.items()):
        for role in _roles_of(group[0]):  # all matches of a pattern have the same roles
            by_role[role] += group
    return by_role


def _roles_of(captures: Captures) -> list[str]:
    """Return the roles under which a match is listed."""
    if "name" in captures:
        return ["def"]
    if not captures.keys().isdisjoint(CALL_ROLES):
        return ["call"]
    return [name for name in captures if name in _ROLES]
