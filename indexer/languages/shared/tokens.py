"""Read the short texts that rows keep (expressions, types, parameter lists, patterns) as trees of tokens.

Invariant: any text gives a result, and no tree is deeper than `DEEPEST`, so code that walks one may recurse.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple, Protocol, TypeGuard

DEEPEST = 8

ParameterStyle = Literal["name: type", "type name", "name type"]
Rewording = tuple[str, str | Callable[[re.Match[str]], str]]  # a pattern and its replacement, as `re.sub` takes them


class Notation(Protocol):
    """The settings of a `Language` that decide how its text is read. That class explains them."""

    line_comments: tuple[str, ...]
    rewordings: tuple[Rewording, ...]
    angle_generics: bool
    parameter_style: ParameterStyle

    def __hash__(self) -> int: ...


class Group(NamedTuple):
    """The tokens between a pair of brackets."""

    bracket: str  # the opening one
    items: "Tokens"


Token = str | Group
Tokens = tuple[Token, ...]

_OPENING_BRACKET = {")": "(", "]": "[", "}": "{"}
_TOKEN = r"""
    \b[rbfuRBFU]{1,2}(?=["'])                   # the prefix of a string, which is dropped
    | ( "(?:\\.|[^"\\])*" | `[^`]*`             # a string
    | (?<![&<])'(?:\\.|[^'\\\n])*'(?!\w)        # a string in single quotes
    | '\w+                                      # a lifetime
    | [§¶]\d+                                   # a call or literal that is named by its offset
    | (?<!\.)\d+\.\d\w*                         # a number with a fraction
    | [#@]?[\w$]+                               # a word
    | \.\.\. | [=-]> | :: | \?[.?] | \|\| | && | \*\* | [=!]==? | <[-=]
    | \S )"""


class _OpenGroup(NamedTuple):
    """A group whose closing bracket has not come yet."""

    bracket: str
    items: list[Token]


@lru_cache(maxsize=8192)
def tokenize(text: str, rules: Notation) -> Tokens:
    """Return the tokens of a text, without its comments. What stands in brackets becomes one `Group`."""
    if text.isidentifier():
        return (text,)
    for pattern, replacement in rules.rewordings:
        text = re.sub(pattern, replacement, text)
    return _group_brackets(_scanner(rules.line_comments).findall(text), rules.angle_generics)


@lru_cache
def _scanner(comment_markers: tuple[str, ...]) -> re.Pattern[str]:
    """Return a pattern whose one group is the next token, or is empty for text that is dropped."""
    comments = [re.escape(marker) + r"[^\n]*" for marker in comment_markers]
    if "//" in comment_markers:
        comments.append(r"/\*.*?\*/")
    return re.compile("|".join([*comments, _TOKEN]), re.VERBOSE | re.DOTALL)


def _group_brackets(tokens: list[str], angle_generics: bool) -> Tokens:
    """Nest tokens by their brackets. A stray closing bracket is dropped, and a missing one is assumed at the end."""
    outermost = _OpenGroup("", [])
    stack = [outermost]
    for token in tokens:
        if token in ("(", "[", "{") or (token == "<" and angle_generics):
            stack.append(_OpenGroup(token, []))
        elif token == ">" and stack[-1].bracket == "<":
            _close_group(stack)
        elif token in _OPENING_BRACKET:
            _undo_angle_groups(stack)
            if stack[-1].bracket == _OPENING_BRACKET[token]:
                _close_group(stack)
        elif token:
            stack[-1].items.append(token)
    _undo_angle_groups(stack)
    while len(stack) > 1:
        _close_group(stack)
        _undo_angle_groups(stack)
    return tuple(outermost.items)


def _close_group(stack: list[_OpenGroup]) -> None:
    """Make the innermost open group a token of the one around it. If it lies too deep, it holds only `?`."""
    bracket, items = stack.pop()
    stack[-1].items.append(Group(bracket, tuple(items) if len(stack) < DEEPEST else ("?",)))


def _undo_angle_groups(stack: list[_OpenGroup]) -> None:
    """Turn each innermost `<` that was never closed back into a plain token, since it was a comparison."""
    while stack[-1].bracket == "<":
        comparison = stack.pop()
        stack[-1].items.extend(("<", *comparison.items))


def is_name(token: Token | None) -> TypeGuard[str]:
    """Return whether a token is an identifier, which may hold `$` and start with `#` or `@`."""
    return isinstance(token, str) and token.lstrip("#@").replace("$", "_").isidentifier()


def is_group(token: Token | None, brackets: str) -> TypeGuard[Group]:
    """Return whether a token is a group that opens with one of these brackets."""
    return isinstance(token, Group) and token.bracket in brackets


def is_string(token: Token) -> TypeGuard[str]:
    """Return whether a token is a quoted string."""
    return isinstance(token, str) and len(token) > 1 and token[0] in "\"'`" and token[-1] == token[0]


def split(tokens: Tokens, *separators: str) -> list[Tokens]:
    """Return the parts between separators, leaving out empty ones."""
    positions = [position for position, token in enumerate(tokens) if token in separators]
    bounds = pairwise([-1, *positions, len(tokens)])
    return [tokens[before + 1 : after] for before, after in bounds if after > before + 1]


def cut(tokens: Tokens, *separators: str) -> tuple[Tokens, Tokens]:
    """Return what stands before and after the first separator. Without a separator, all stands before it."""
    for position, token in enumerate(tokens):
        if token in separators:
            return tokens[:position], tokens[position + 1 :]
    return tokens, ()


# Parameter lists


class Parameter(NamedTuple):
    """One parameter of a function."""

    pattern: Tokens  # its name, or a pattern that takes the argument apart
    type: Tokens
    optional: bool = False
    rest: str = ""  # "*" if it takes the remaining arguments, "**" the remaining named ones
    by_name_only: bool = False

    @property
    def name(self) -> str:
        """Its name, or "" if it has none."""
        return self.pattern[-1] if self.pattern and is_name(self.pattern[-1]) else ""


_WORDS_THAT_START_TYPES = ("func", "map", "chan", "struct", "interface")


def parameters(tokens: Tokens, rules: Notation) -> tuple[Parameter, ...]:
    """Return the parameters in a list, which may stand in parentheses or between bars."""
    if len(tokens) == 1 and is_group(tokens[0], "("):
        tokens = tokens[0].items
    elif tokens and tokens[0] in ("|", "||"):
        tokens = tokens[1:-1]
    pieces = [piece for written in split(tokens, ",") if (piece := _without_annotations(written))]
    if rules.parameter_style == "name type":
        return _parameters_sharing_types(pieces)
    found: list[Parameter] = []
    by_name_only = False
    for piece in pieces:
        parameter = _parameter(piece, rules.parameter_style, by_name_only)
        is_separator = piece in (("*",), ("/",))
        if not is_separator:
            found.append(parameter)
        if parameter.rest == "*":
            by_name_only = True
    return tuple(found)


def _parameter(piece: Tokens, style: ParameterStyle, by_name_only: bool) -> Parameter:
    """Read one parameter of the form `type name = default` or `name: type = default`."""
    head, default = cut(piece, "=")
    rest = ""
    if style == "type name":
        pattern, declared_type = head[-1:], head[:-1]
        if "..." in head:
            rest = "*"
    else:
        pattern, declared_type = cut(head, ":")
        if "**" in pattern:
            rest = "**"
        elif "*" in pattern or "..." in pattern:
            rest = "*"
    optional = bool(default) or "?" in pattern
    pattern = tuple(token for token in pattern if token not in ("*", "**", "...", "?"))
    if pattern and is_name(pattern[-1]):
        pattern = pattern[-1:]  # the words before a name are modifiers
    return Parameter(pattern, declared_type, optional, rest, by_name_only)


def _without_annotations(tokens: Tokens) -> Tokens:
    """Return a parameter without the `@Name(…)`, `#[…]` and `final` in front of it."""
    while len(tokens) > 1:
        first = tokens[0]
        if not isinstance(first, str) or not (first.startswith("@") or first in ("#", "final")):
            break
        has_arguments = is_group(tokens[1], "([")
        tokens = tokens[2:] if has_arguments else tokens[1:]
    return tokens


def _parameters_sharing_types(pieces: list[Tokens]) -> tuple[Parameter, ...]:
    """Read a list like `a, b int`, where a name alone has the next type. If none is named, each piece is a type."""
    are_named = any(_is_name_and_type(piece) for piece in pieces)
    found: list[Parameter] = []
    declared_type: Tokens = ()
    for piece in reversed(pieces):
        if are_named:
            pattern, declared_type = piece[:1], piece[1:] or declared_type
        else:
            pattern, declared_type = (), piece
        found.append(Parameter(pattern, declared_type, rest="*" if "..." in declared_type[:1] else ""))
    return tuple(reversed(found))


def _is_name_and_type(piece: Tokens) -> bool:
    """Return whether a piece is like `a int`, and not a type alone such as `chan int`, `io.Reader` or `List[T]`."""
    if len(piece) < 2:
        return False
    first, second, *others = piece
    is_generic_type = not others and is_group(second, "[")
    return is_name(first) and first not in _WORDS_THAT_START_TYPES and second != "." and not is_generic_type


# Patterns

# From a value to the part that a pattern names: a position, a field, a variant such as `Some`, or None for "the rest".
Step = int | str | Tokens | None
Binding = tuple[str, tuple[Step, ...]]


def bindings(pattern: Tokens, steps: tuple[Step, ...] = ()) -> Iterator[Binding]:
    """Yield the names that a pattern declares, each with the steps from the whole value to that name's part."""
    if "," in pattern:
        for position, part in enumerate(split(pattern, ",")):
            yield from bindings(part, (*steps, position))
        return
    pattern, _default_or_alternatives = cut(pattern, "=", "|")
    pattern = tuple(token for token in pattern if token not in ("mut", "ref", "&"))
    if not pattern:
        return
    prefix, last = pattern[:-1], pattern[-1]
    if isinstance(last, Group):
        yield from _group_bindings(prefix, last, steps)
    elif is_name(last) and not prefix:
        yield last, steps
    elif is_name(last) and prefix in (("...",), ("*",)):
        yield last, (*steps, None)


def _group_bindings(variant: Tokens, group: Group, steps: tuple[Step, ...]) -> Iterator[Binding]:
    """Yield the names in a pattern like `{ a: b }`, `[a, b]` or `(a)`, or with a variant in front, like `Some(a)`."""
    if variant:
        steps = (*steps, variant)
    if group.bracket == "{":
        for part in split(group.items, ","):
            part, _default = cut(part, "=")
            key, inner = cut(part, ":")
            field = key[-1] if key and is_name(key[-1]) and "..." not in key else None
            yield from bindings(inner or key[-1:], (*steps, field))
    elif group.bracket == "(" and not variant:
        yield from bindings(group.items, steps)
    elif group.bracket == "(" or (group.bracket == "[" and not variant):
        # The added comma makes even a single item a position in a sequence.
        yield from bindings((*group.items, ","), steps)
