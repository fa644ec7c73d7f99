"""Turn one file's text into its definitions and the unbound facts that name binding needs.

Invariant: the result depends only on the path, the text and the language. Expressions, types, patterns and
parameter lists are kept as short text, which binding reads only when asked. docs/call-graph.md lists the captures.
"""

from __future__ import annotations

import marshal
import re
from bisect import bisect_left
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .. import languages
from ..facts import CALLABLE_KINDS, NO_FACTS, TYPE_KINDS, VALUE_KINDS, Facts, Symbol
from ..languages.shared.base import Language, Outline
from . import syntax

if TYPE_CHECKING:
    from tree_sitter import Node

Captures = dict[str, list["Node"]]
Row = tuple[Any, ...]

# Longer expressions lose their bracketed parts, and name their calls and literals by offset: `§120`, `¶88`.
SHORT = 100
LONGEST_DECLARATION = 4000
LONGEST_NAME = 200

CALLS = ("call", "new", "macro", "loose")
SCOPES = ("scope", "branch", "closure", "lambda", "signature", "object")
LOCALS = ("local", "hoisted", "assigned", "attribute", "return", "yield", "generics", "extends", "implements", "embeds")
SOURCES = ("value", "each", "pairs", "entered", "guard")
_ROLES = (*CALLS, *SCOPES, *LOCALS, "decorator", "import", "package")
_HOLDS_METHODS = TYPE_KINDS | {"impl"}
_HOLDS_LOCALS = CALLABLE_KINDS | {"test", "closure", "lambda"}
_BEFORE_DEFINITION = re.compile(rb"(?:\s|export\b|default\b|(?://|#(?!\[))[^\n]*+|/\*.*?\*/)*+", re.DOTALL)
_TYPE_NAME = re.compile(r"(?:[&*(\[\s]|'\w+|(?:mut|dyn|const)\b|\w+(?:::|\.(?!prototype\b)))*+([\w$]+)")
_LOOSE_RECEIVER = re.compile(rb"((?:\w+(?:\(\))?(?:\.|::))*\w+(?:\(\))?)?\s*(?:\.|::|->)\s*$")


def extract(path: str, text: str, language: str) -> Facts:
    if not language:
        return NO_FACTS
    rules = languages.rules(language)
    if isinstance(rules, Outline):
        return Facts(language, _outline(path, text, rules), ())
    source, root = syntax.parse(text, rules)
    found = _by_role(rules.refine(syntax.matches(root, rules)))
    reader = _Reader(source, rules, found)
    symbols, scopes = reader.definitions(path, text.split("\n"))
    if not languages.is_code(language):
        return Facts(language, symbols, ())
    package = rules.package(path, "".join(reader.text(captures["package"][0]) for captures in found["package"][:1]))
    imports = [
        (item.local, item.module, item.name, item.node.start_byte, item.node.start_point[0] + 1, item.visible)
        for captures in found["import"]
        for item in rules.imports(captures["import"][0])
    ]
    binding = (package, imports), (scopes, *reader.blocks(), reader.locals()), reader.calls()
    keys = _keys(rules, package, symbols, scopes)
    for role in ("embeds", "extends") if rules.structural else ():
        keys |= {type_name(reader.declared(captures, role)) + "<" for captures in found[role]}
    return Facts(language, symbols, tuple(map(marshal.dumps, binding)), tuple(sorted(keys)))


def _outline(path: str, text: str, rules: Outline) -> list[Symbol]:
    symbols: list[Symbol] = []
    stack: list[Symbol] = []
    headings = rules.headings(text) if rules.outlines(path) else []
    lines = text.split("\n") if headings else []
    for written, kind, start, end in headings:
        while stack and stack[-1].end < start:
            stack.pop()
        name = written[:LONGEST_NAME]
        qualified = f"{stack[-1].qualified}.{name}" if stack and kind != "section" else name
        parent, comment = stack[-1].number if stack else -1, _comment(lines, start, rules.line_comments)
        stack.append(
            Symbol(path, len(symbols), name, qualified, kind, parent, comment, start, start, start, end, False, False)
        )
        symbols.append(stack[-1])
    return symbols


def type_name(text: str) -> str:
    """The bare name in a type as written: `Router` in `&mut web::Router<T>`."""
    found = _TYPE_NAME.match(text)
    return found[1] if found else text


def _keys(rules: Language, package: str | None, symbols: list[Symbol], scopes: list[Row]) -> set[str]:
    """Lead to the files of a namespace (`go:pkg`), to those that add members (`T.`) or bases (`T:`) to a type,
    and to interfaces that ask for a method (`Close()`). Those that embed a type get `T<`."""
    keys: set[str] = set()
    packages = set[str]() if package is None else {package}
    for symbol, scope in zip(symbols, scopes, strict=False):
        if owner := scope[7]:
            keys.add(type_name(owner) + ".")
        if symbol.kind == "impl":
            keys.add(symbol.name + ":")
        elif symbol.abstract and rules.structural:
            keys.add(symbol.name + "()")
        elif symbol.kind == "module" and rules.open_modules:
            packages.add(f"{package}.{symbol.qualified}" if package else symbol.qualified)
    if rules.nested_namespaces:
        packages |= {name[: dot.start()] for name in packages for dot in re.finditer(r"^|\.", name)}
    return keys | set(map(rules.namespace, packages))


def _by_role(matches: list[syntax.Match]) -> dict[str, list[Captures]]:
    """Sorts matches by their leading capture. Definitions come in the order of their patterns."""
    found: dict[str, list[Captures]] = {role: [] for role in _ROLES}
    by_pattern: dict[int, list[Captures]] = {}
    for pattern, captures in matches:
        if pattern in by_pattern:
            by_pattern[pattern].append(captures)
        else:
            by_pattern[pattern] = [captures]
    found["def"] = []
    for _, group in sorted(by_pattern.items()):
        roles = [role for role in _ROLES if role in group[0]]
        if "name" in group[0]:
            found["def"] += group
        elif roles and roles[0] in CALLS:
            found["call"] += group
        else:
            for role in roles:
                found[role] += group
    return found


class _Reader:
    """Turns one file's matches into plain rows, whose fields `binding/model.py` names."""

    def __init__(self, source: bytes, rules: Language, found: dict[str, list[Captures]]) -> None:
        self.source, self.rules, self.found = source, rules, found
        self.variables: list[Captures] = []  # definitions that turned out to be local
        self.literals = {c[role][0].id: c[role][0].start_byte for role in SCOPES[2:] for c in found[role]}
        self.marks = sorted((c["decorator"][0] for c in found["decorator"]), key=lambda node: node.start_byte)
        self.call_ending = {c["args"][0].end_byte: c for c in found["call"] if "args" in c}

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def declared(self, captures: Captures, name: str) -> str:
        """A type, pattern or parameter list in full; `?` if it is absurdly long."""
        if name not in captures:
            return ""
        start, end = captures[name][0].byte_range
        return self.source[start:end].decode(errors="replace") if end - start <= LONGEST_DECLARATION else "?"

    def expression(self, node: Node, depth: int = 0) -> str:
        start, end = node.byte_range
        if node.id in self.literals:
            return f"¶{start}"
        if end - start <= SHORT or (end - start <= 10 * SHORT and node.type.endswith("_type")):
            return self.source[start:end].decode(errors="replace")
        call = self.call_ending.get(end)
        if call and "call" in call and call.get("receiver", call["call"])[0].start_byte == start:
            return f"§{call['call'][0].start_byte}"
        count, first = node.child_count, self.source[start]
        if first in b"([{" and (first != ord("(") or count != 3) and count and node.children[0].end_byte == start + 1:
            return {"(": "(?)", "[": "[?]", "{": "{}"}[chr(first)]
        if first in b"\"'`" and self.source[end - 1] == first and node.type.count("string"):
            return '""'
        if depth > 6 or not 0 < count < 8:
            return "?"
        return " ".join(self.expression(child, depth + 1) for child in node.children if not child.is_extra)

    def value(self, captures: Captures, how: str) -> str:
        """In `var a, b = …` each name has its part of the value."""
        value = self.expression(captures[how][0])
        after = captures["name"][0].end_byte if "def.variable" in captures else 0
        if after and b"," in self.source[captures["def.variable"][0].start_byte : after + 1]:
            names = captures["def.variable"][0].children_by_field_name("name")
            return f"({value})[{sum(n.is_named and n.end_byte < after for n in names)}]" if len(names) > 1 else value
        return value

    def calls(self) -> list[Row]:
        source, overloads = self.source, self.rules.overloads
        rows: list[Row] = []
        for captures in self.found["call"]:
            if "loose" in captures and self.in_decorator(captures["loose"][0].start_byte):
                continue
            role = "call" if "call" in captures else next(role for role in CALLS if role in captures)
            name = captures[role][0]
            start, end = name.byte_range
            receiver = self.expression(captures["receiver"][0]) if "receiver" in captures else ""
            if role == "loose" and (before := _LOOSE_RECEIVER.search(source[max(0, start - SHORT) : start])):
                receiver = (before[1] or b"?").decode()
            arguments, opens, closes = None, 0, 0
            if "args" in captures:
                node = captures["args"][0]
                opens, closes = node.byte_range
                if overloads:
                    arguments = tuple(map(self.expression, self.rules.arguments(node)))
            called, line = source[start:end].decode(errors="replace"), name.start_point[0] + 1
            rows.append((start, called, line, receiver, role, opens, closes - opens, arguments))
        return rows

    def in_block(self, node: Node, around: str) -> bool:
        """Whether a variable outside any function is local all the same, as in a loop at the top level."""
        statement = node.parent if around == "file" else None
        return bool(statement and statement.parent and statement.parent.id in self.block_ids)

    @cached_property
    def block_ids(self) -> set[int]:
        return {captures["scope"][0].id for captures in self.found["scope"]}

    def in_decorator(self, offset: int) -> bool:
        place = bisect_left(self.marks, offset, key=lambda node: node.start_byte)
        return place > 0 and offset < self.marks[place - 1].end_byte

    def locals(self) -> list[Row]:
        rows: list[Row] = []
        groups = [(role, role, self.found[role]) for role in LOCALS] + [("local", "name", self.variables)]
        for role, capture, group in groups:
            for captures in group:
                node = captures[capture][0]
                if role in ("return", "yield"):
                    rows.append((node.start_byte, role, "", "", "value", self.expression(node), 0))
                    continue
                how, value, ready = "", "", node.end_byte
                for how in SOURCES:
                    if how in captures:
                        value, ready = self.value(captures, how), captures[how][0].end_byte
                        break
                start = node.start_byte
                if "within" in captures:
                    start = ready = captures["within"][0].start_byte
                pattern, declared = self.declared(captures, capture), self.declared(captures, "type")
                rows.append((start, role, pattern, declared, how, value, ready - start))
        return rows

    def blocks(self) -> tuple[list[int], list[int]]:
        """The offsets at which each block, and each branch that is no scope, starts and ends."""
        within = [c["within"][0] for c in self.found["local"] if "within" in c]
        blocks = [c["scope"][0] for c in self.found["scope"]] + ([] if self.found["branch"] else within)
        branches = [c["branch"][0] for c in self.found["branch"]]
        return [n for node in blocks for n in node.byte_range], [n for node in branches for n in node.byte_range]

    def scope(self, captures: Captures, node: Node, kind: str, named: int, marks: tuple[str, ...]) -> Row:
        value = self.value(captures, "value") if "value" in captures else ""
        if "underlying" in captures:
            marks = ("underlying",)
        elif "accessor" in captures:
            marks = (*marks, "accessor")
        elif kind in ("lambda", "closure") and (parent := node.parent) and parent.named_child_count < 20:
            # A grammar may wrap each argument in a node of its own.
            holders = [parent, parent.parent or parent] if parent.byte_range == node.byte_range else [parent]
            call = self.call_ending.get(holders[-1].end_byte)
            if call and call["args"][0] in holders:
                place = sum(other.end_byte <= node.start_byte for other in self.rules.arguments(call["args"][0]))
                value = f"{next(call[role][0] for role in CALLS if role in call).start_byte} {place}"
        declared, owner = self.declared(captures, "type") or self.declared(captures, "underlying"), ""
        if "owner" in captures:
            owner = self.declared(captures, "owner")
        params = self.declared(captures, "params") if "params" in captures else None
        return (*node.byte_range, kind, named, params, declared, value, owner, self.declared(captures, "self"), marks)

    def definitions(self, path: str, lines: list[str]) -> tuple[list[Symbol], list[Row]]:
        """The symbols, and a scope for each of them followed by those of the anonymous functions and objects."""
        rules = self.rules
        anonymous = [(c, c[role][0], role) for role in SCOPES[2:] for c in self.found[role]]
        entries = self.named() + [(n.start_byte, -n.end_byte, 1 << 60, role, n, c) for c, n, role in anonymous]
        imports = dict(captures["import"][0].byte_range for captures in self.found["import"])
        symbols: list[Symbol] = []
        scopes: list[Row] = []
        stack: list[tuple[int, int, str, Symbol | None]] = [(-1, 1 << 60, "file", None)]
        for start, negative_end, named, kind, node, captures in sorted(entries, key=lambda entry: entry[:3]):
            end = -negative_end
            while stack[-1][1] < end or (stack[-1][:2] == (start, end) and kind not in SCOPES):
                stack.pop()
            _, _, around, parent = stack[-1]
            if kind in SCOPES:
                stack.append((start, end, kind, parent))
                continue
            if kind == "variable" and "value" in captures and (value := captures["value"][0]).start_byte in imports:
                called = b"(" in self.source[imports[value.start_byte] : value.end_byte]  # `require("a").make()`
                if not called:
                    continue
            if kind in VALUE_KINDS and (around in _HOLDS_LOCALS or self.in_block(node, around)):
                if kind != "field":
                    self.variables.append(captures)
                continue
            name_node = captures["name"][0]
            name = self.name(name_node, kind)
            if not name or (name == "_" and not (kind == "function" and around in TYPE_KINDS)):
                continue
            marks = self.decorators(start, named) if self.marks else []
            written = tuple(self.text(mark)[:SHORT] for mark in marks)
            kind = self.kind(kind, name, around, "owner" in captures)
            owner = parent.qualified if parent and parent.kind != "test" and kind != "test" else ""
            if "owner" in captures and rules.prototypes:  # spelt out, so that it is named like its prototype
                owner = ".".join([owner, *map(type_name, self.text(captures["owner"][0]).split("::"))]).lstrip(".")
            elif "owner" in captures and kind != "impl":
                owner = type_name(self.text(captures["owner"][0]))
            line, last = name_node.start_point[0] + 1, _last_line(node)
            first = min(node.start_point[0], marks[0].start_point[0] if marks else line) + 1
            body = captures["body"][0] if "body" in captures else None
            bodiless = body is None and kind in CALLABLE_KINDS and kind != "macro"
            symbol = Symbol(
                path,
                len(symbols),
                name,
                f"{owner[-4 * LONGEST_NAME :]}.{name}" if owner else name,
                kind,
                parent.number if parent else -1,
                first if symbols and symbols[-1].start == first else _comment(lines, first, rules.line_comments),
                first,
                line,
                min(last, max(line, self.head(body))) if body else last if bodiless else line,
                last,
                bodiless or _marked(rules.abstract_marks, written),
                kind == "test" or bool(parent and parent.test) or _marked(rules.test_marks, written),
            )
            symbols.append(symbol)
            scopes.append(self.scope(captures, node, kind, named, written))
            stack.append((start, end, kind, symbol))
        return symbols, scopes + [self.scope(c, node, role, node.start_byte, ()) for c, node, role in anonymous]

    def named(self) -> list[tuple[int, int, int, str, Node, Captures]]:
        """One definition for each name. The first pattern wins, but a variable gives way to anything else."""
        entries: dict[int, tuple[int, int, int, str, Node, Captures]] = {}
        values: set[int] = set()
        for captures in self.found["def"]:
            capture = next(key for key in captures if key.startswith("def."))
            node, named = captures[capture][0], captures["name"][0].start_byte
            if named not in entries or (entries[named][3] == "variable" and capture != "def.variable"):
                # A function or class that is the value of a definition is that definition, whatever it calls itself.
                body = captures["body"][0].id if "body" in captures else None
                if body not in values:
                    entries[named] = (node.start_byte, -node.end_byte, named, capture[4:], node, captures)
                if body:
                    values.add(body)
        return list(entries.values())

    def name(self, node: Node, kind: str) -> str:
        name = self.text(node)
        if kind == "impl":
            return type_name(name)[:LONGEST_NAME]
        if kind == "module":
            name = re.sub(r"::|\\", ".", name)
        return name if name.isidentifier() else " ".join(name[:LONGEST_NAME].strip("\"'`").split())

    def kind(self, kind: str, name: str, around: str, owned: bool) -> str:
        if kind in ("function", "method") and (owned or around in _HOLDS_METHODS):
            return "constructor" if name in self.rules.constructors else "method"
        if kind == "variable":
            return "field" if around in _HOLDS_METHODS else "constant" if name.isupper() else kind
        return kind

    def decorators(self, start: int, named: int) -> list[Node]:
        """Those that stand in a definition before its name, or just before it."""
        decorators = self.marks
        first = last = bisect_left(decorators, named, key=lambda node: node.start_byte)
        while first:
            before = decorators[first - 1]
            if before.end_byte <= start and not _BEFORE_DEFINITION.fullmatch(self.source, before.end_byte, start):
                break
            first, start = first - 1, min(start, before.start_byte)
        return decorators[first:last]

    def head(self, body: Node) -> int:
        before = None if self.source[body.start_byte : body.start_byte + 1] == b"{" else body.prev_sibling
        while before and before.is_extra:
            before = before.prev_sibling
        return _last_line(before) if before else body.start_point[0] + 1


def _last_line(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column or row == node.start_point[0] else row


def _marked(pattern: str, decorators: tuple[str, ...]) -> bool:
    return bool(pattern and decorators) and any(re.match(pattern, decorator) for decorator in decorators)


def _comment(lines: list[str], start: int, markers: tuple[str, ...]) -> int:
    """The first line of the comment that ends just above line `start`."""
    while start > 1:
        above = lines[start - 2].strip()
        if above.startswith(markers) and not above.startswith(("#!", "//!")):
            start -= 1
        elif above.endswith("*/") and "//" in markers:
            opening = start - 1
            while opening > 1 and "/*" not in lines[opening - 1]:
                opening -= 1
            return opening if lines[opening - 1].lstrip().startswith("/*") else start
        else:
            break
    return start
