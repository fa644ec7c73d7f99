"""Reads the short texts that facts keep (expressions, types, parameter lists, patterns) as trees of tokens.

Invariant: any text gives a result, and no tree is deeper than `DEEPEST`, so code that walks one may recurse.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeGuard

from .base import Language, words

DEEPEST = 8


class Group(NamedTuple):
    bracket: str
    items: "Tokens"


Token = str | Group
Tokens = tuple[Token, ...]

_CLOSES = {")": "(", "]": "[", "}": "{", ">": "<"}
_TOKEN = r"""
    \b[rbfuRBFU]{1,2}(?=["']) | ( "(?:\\.|[^"\\])*" | `[^`]*` | (?<![&<])'(?:\\.|[^'\\\n])*'(?!\w) | '\w+
    | [§¶]\d+ | (?<!\.)\d+\.\d\w* | [#@]?[\w$]+
    | \.\.\. | [=-]> | :: | \?[.?] | \|\| | && | \*\* | [=!]==? | <[-=] | \S )"""


@lru_cache(maxsize=8192)
def tokenize(text: str, rules: Language) -> Tokens:
    if text.isidentifier():
        return (text,)
    for pattern, replacement in rules.rewordings:
        text = re.sub(pattern, replacement, text)
    stack: list[tuple[str, list[Token]]] = [("", [])]

    def close(real: bool) -> None:
        bracket, items = stack.pop()
        if bracket == "<" and not real:
            stack[-1][1].extend(("<", *items))
        else:
            stack[-1][1].append(Group(bracket, tuple(items) if len(stack) < DEEPEST else ("?",)))

    for token in _scanner(rules.line_comments).findall(text):
        if token in ("(", "[", "{") or (token == "<" and rules.angle_generics):
            stack.append((token, []))
        elif token == ">" and stack[-1][0] == "<":
            close(True)
        elif token in (")", "]", "}"):
            while stack[-1][0] == "<":
                close(False)
            if stack[-1][0] == _CLOSES[token]:
                close(True)
        elif token:
            stack[-1][1].append(token)
    while len(stack) > 1:
        close(False)
    return tuple(stack[0][1])


@lru_cache
def _scanner(comments: tuple[str, ...]) -> re.Pattern[str]:
    skipped = [re.escape(marker) + r"[^\n]*" for marker in comments] + [r"/\*.*?\*/"] * ("//" in comments)
    return re.compile("|".join([*skipped, _TOKEN]), re.VERBOSE | re.DOTALL)


def is_name(token: Token | None) -> TypeGuard[str]:
    return isinstance(token, str) and token.lstrip("#@").replace("$", "_").isidentifier()


def is_group(token: Token | None, brackets: str) -> TypeGuard[Group]:
    return isinstance(token, Group) and token.bracket in brackets


def is_string(token: Token) -> TypeGuard[str]:
    return isinstance(token, str) and len(token) > 1 and token[0] in "\"'`" and token[-1] == token[0]


def split(tokens: Tokens, *separators: str) -> list[Tokens]:
    """The parts between separators, empty ones left out."""
    cuts = [-1, *(place for place, token in enumerate(tokens) if token in separators), len(tokens)]
    return [tokens[a + 1 : b] for a, b in pairwise(cuts) if b > a + 1]


def cut(tokens: Tokens, *separators: str) -> tuple[Tokens, Tokens]:
    """What stands before and after the first separator."""
    place = next((place for place, token in enumerate(tokens) if token in separators), len(tokens))
    return tokens[:place], tokens[place + 1 :]


class Parameter(NamedTuple):
    pattern: Tokens
    type: Tokens
    optional: bool = False
    rest: str = ""  # "*" if it takes the remaining arguments, "**" the remaining named ones
    by_name_only: bool = False

    @property
    def name(self) -> str:
        return self.pattern[-1] if self.pattern and is_name(self.pattern[-1]) else ""


_TYPE_WORDS = words("func map chan struct interface")


def parameters(tokens: Tokens, rules: Language) -> tuple[Parameter, ...]:
    if len(tokens) == 1 and is_group(tokens[0], "("):
        tokens = tokens[0].items
    elif tokens and tokens[0] in ("|", "||"):
        tokens = tokens[1:-1]
    pieces = [piece for written in split(tokens, ",") if (piece := _unmarked(written))]
    if rules.parameter_style == "name type":
        return _names_then_types(pieces)
    found: list[Parameter] = []
    by_name_only = False
    for piece in pieces:
        head, default = cut(piece, "=")
        if rules.parameter_style == "type name":
            pattern, declared = head[-1:], head[:-1]
            rest = "*" if "..." in head else ""
        else:
            pattern, declared = cut(head, ":")
            rest = "**" if "**" in pattern else "*" if "*" in pattern or "..." in pattern else ""
        if piece not in (("*",), ("/",)):
            bare = tuple(token for token in pattern if token not in ("*", "**", "...", "?"))
            bare = bare[-1:] if bare and is_name(bare[-1]) else bare
            found.append(Parameter(bare, declared, bool(default) or "?" in pattern, rest, by_name_only))
        by_name_only = by_name_only or rest == "*"
    return tuple(found)


def _unmarked(tokens: Tokens) -> Tokens:
    """Without the annotations in front."""
    while len(tokens) > 1 and isinstance(tokens[0], str) and (tokens[0][0] == "@" or tokens[0] in ("#", "final")):
        tokens = tokens[2:] if is_group(tokens[1], "([") else tokens[1:]
    return tokens


def _names_then_types(pieces: list[Tokens]) -> tuple[Parameter, ...]:
    """`a, b int`: a name alone has the type that follows it, unless no parameter is named."""
    named = any(
        len(piece) > 1 and is_name(piece[0]) and piece[0] not in _TYPE_WORDS and piece[1] != "."
        for piece in pieces
        if not (len(piece) == 2 and is_group(piece[1], "["))
    )
    found: list[Parameter] = []
    declared: Tokens = ()
    for piece in reversed(pieces):
        declared = piece[1:] or declared if named else piece
        found.append(Parameter(piece[:1] if named else (), declared, rest="*" if "..." in declared[:1] else ""))
    return tuple(reversed(found))


# From a value to the part that a pattern names: a position, a field, a variant such as `Some`, or None for "the rest".
Step = int | str | Tokens | None


def bindings(pattern: Tokens, steps: tuple[Step, ...] = ()) -> Iterator[tuple[str, tuple[Step, ...]]]:
    """The names that a pattern declares, each with the way to its value."""
    if "," in pattern:
        for place, part in enumerate(split(pattern, ",")):
            yield from bindings(part, (*steps, place))
        return
    pattern = tuple(token for token in cut(pattern, "=", "|")[0] if token not in ("mut", "ref", "&"))
    if not pattern:
        return
    *front, last = pattern
    if is_name(last) and front in ([], ["..."], ["*"]):
        yield last, (*steps, None) if front else steps
    elif is_group(last, "{"):
        for part in split(last.items, ","):
            key, inner = cut(cut(part, "=")[0], ":")
            field = key[-1] if key and is_name(key[-1]) and "..." not in key else None
            yield from bindings(inner or key[-1:], (*steps, tuple(front), field) if front else (*steps, field))
    elif is_group(last, "(") or (is_group(last, "[") and not front):
        items = last.items if last.bracket == "(" and not front else (*last.items, ",")
        yield from bindings(items, (*steps, tuple(front)) if front else steps)
