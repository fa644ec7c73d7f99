"""Blank what a preprocessor would remove, so that a grammar can read the declarations around it.

Invariant: bytes are only overwritten one for one, so every offset and line end stays where it is.
"""

import re
from typing import NamedTuple

from ...text.repair import blank

_COMMENT_OR_STRING = re.compile(
    rb"""//[^\n]*+|/\*.*?(?:\*/|\Z)|\bR"(\w*)\(.*?(?:\)\1"|\Z)|"(?:\\.|[^"\\\n])*+"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'""",
    re.DOTALL,
)
_DIRECTIVE = re.compile(
    rb"^[ \t]*+#[ \t]*+(?P<word>if|ifn?def|el[a-z]++|endif|define|undef|include|pragma|error|warning)\b"
    rb"(?P<argument>(?:\\\n|[^\n])*+)",
    re.MULTILINE,
)
_STRINGS = re.compile(rb'(?:[ \t]*+"(?:\\.|[^"\\\n])*+")++')
# The end of code that stands in the middle of an argument list, an enum or an initializer.
_IN_LIST = re.compile(rb"(?:[,(]|(?:\benum\b[\w :]*|=)\s*\{)\Z")

# These words stand for their patterns in `_MACROS`.
_PARTS = {
    "MACRO": r"\b(?:_*[A-Z][A-Z0-9_]{2,}+|__[a-z]++)\b",
    "ARGS": r"\((?:[^();{}]|\((?:[^();{}]|\([^();{}]*+\))*+\))*+\)",
    "OPENER": r"(?:auto|void|bool|char|int|long|unsigned|double|static|inline|extern|explicit|virtual|constexpr|friend"
    r"|template|class|struct|enum|namespace|using|typedef|operator|public|private|protected)\b",
    "TYPED": r"(?:const\s++)?+[\w:]++(?:<[^;{}()]{0,200}>)?[\s*&]++[\w:~]",
}


def _compile_with_parts(pattern: str) -> re.Pattern[bytes]:
    """Compile a pattern in which the keys of `_PARTS` stand for their values."""
    expanded = re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], pattern)
    return re.compile(expanded.encode(), re.MULTILINE)


# Uses of macros, recognized by their capitals and their place. The groups of each pattern are blanked.
_MACROS = [
    _compile_with_parts(pattern)
    for pattern in (
        r"(,\s*+MACROARGS)(?=\s*+>\s*+[A-Za-z])",  # template <class T, ENABLE_IF(…)>
        r"\b(?:class|struct)\s++(MACRO(?:ARGS)?)(?=\s++\w++\s*+(?:[:{]|final\b))",  # class API Name {
        r"^[ \t]*+(?:static[ \t]++)?MACRO(\([^();{}\n]*+\))(?=[ \t*]++\w++[ \t]*+[;=])",  # LIST_ENTRY(node) link;
        r"(?:\b(?:void|int|char) |\*) *+(\w++\(\d[\d, ]*+\))(?=\s++\w++\()",  # void printflike(1, 2) f()
        r"(MACRO(?:ARGS)?)(?=\s++(?:OPENER|TYPED|~\w))",  # API void f(), and BEGIN_NAMESPACE before a declaration
        r"^[ \t]*+(MACRO\()[^();{}\n]++(\))(?=\s++(?!MACRO)\w++\s*+\()",  # EXPORT(int) f()
        r"(?:\b(?:void|int|char|long|bool)\s|\w ?\*)\s*+(MACRO)(?=\s++\w++\s*+\()",  # int WINAPI f()
        # f() PURE;
        r"\b(?!(?:if|for|while|return)\b)\w++ ?ARGS(?:\s*+const)?((?:\s++MACRO(?:ARGS)?){1,4}+)(?=\s*+[{;])",
        r"[\w>*&] (?!(?:return|throw|else|new)\b)[a-z]\w*+\s++(MACROARGS)(?=\s*+[;=])",  # int n GUARDED_BY(lock);
        r"\b(unsigned)(?=\()",  # no macro, but a cast that the grammar takes for a declaration
        r"\bif\s++(MACRO)(?=\s*+\()",  # if CONSTEXPR (…)
        r"(?:\A|[;{}])((?:\s*+MACRO(?: *+ARGS)?[ \t]*+$)++)(?!\s*+(?:[^\w}]|\w++\s*+\())",  # END_NAMESPACE
        r"[{,]((?:\s*+MACRO ?ARGS[ \t]*+$)++)(?=\s*+\w)",  # enum { LIST(X) LAST }
    )
]
_LOOP_MACRO = _compile_with_parts(r"(?<=[ \t])(?=\w*?(?:FOR_?EACH|for_?each))\w++ ?ARGS(?=\s++[{\w])\n?[ \t]")
_MACRO_BEFORE_FUNCTION = _compile_with_parts(r"(?P<macro>MACRO)\s++(?P<function>\w++)\(")
_CLASS_NAME = re.compile(rb"\b(?:class|struct)\s++(\w++)\s*+[:{<f]")
_QT_WORDS = re.compile(
    rb"^[ \t]*+(?:signals|Q_SIGNALS) ?:(?!:)| (?:slots|Q_SLOTS)(?= ?:\s)|\b(?:emit|Q_EMIT)(?= \w)|Q_UNUSED\(\w++\)$",
    re.MULTILINE,
)
_ENUM = re.compile(rb"\benum\b[\w :]*+\s*+\{[^{};]*+\}")
_MACRO_IN_ENUM = re.compile(rb"(?<=[{,])\s*+\w++\([^()]*+\)\s*+,")  # enum { KEYS(a), LAST }


class _Draft:
    """A source that is being rewritten, in two copies with the same offsets."""

    def __init__(self, source: bytes) -> None:
        self.result = bytearray(source)
        # Patterns are searched for in this copy, which has no comments and strings.
        self.code = bytearray(_COMMENT_OR_STRING.sub(_blank_match, source))

    def find(self, pattern: re.Pattern[bytes]) -> list[re.Match[bytes]]:
        """Return the matches of a pattern in the code as it is now."""
        return list(pattern.finditer(bytes(self.code)))

    def code_before(self, offset: int) -> bytearray:
        """Return the last few lines of code before an offset, without the white space at their end."""
        return self.code[max(0, offset - 400) : offset].rstrip()

    def blank(self, start: int, end: int) -> None:
        """Blank a range in both copies."""
        self.result[start:end] = blank(self.result[start:end])
        self.code[start:end] = blank(self.code[start:end])


class _OpenBranch(NamedTuple):
    """A branch of an `#if` whose end has not come yet."""

    start: int
    is_dropped: bool


def hide(pattern: bytes, source: bytes) -> bytes:
    """Return a source in which every match of a pattern is blanked, to hide what a grammar cannot read."""
    return re.sub(pattern, _blank_match, source)


def preprocess(source: bytes, macros: bool = False) -> bytes:
    """Return a source without its directives and, if asked, without the macros that would confuse a grammar.

    Every branch of an `#if` is kept, except for `#if 0` and one that follows a branch that stops inside a construct.
    """
    draft = _Draft(source)
    open_branches: list[_OpenBranch] = []
    for directive in draft.find(_DIRECTIVE):
        _blank_directive(draft, directive, source)
        _follow_branches(draft, directive, open_branches)
    if macros:
        _blank_qt_words(draft)
        _end_loop_macros(draft)
        _blank_macros_in_enums(draft)
        _blank_macros_in_declarations(draft)
        _blank_macros_before_constructors(draft)
    return bytes(draft.result)


def _blank_match(found: re.Match[bytes]) -> bytes:
    """Return a match as spaces. A backslash at the end of a line stays, since it continues a directive."""
    return b"\\\n".join(blank(line) for line in found[0].split(b"\\\n"))


def _blank_directive(draft: _Draft, directive: re.Match[bytes], source: bytes) -> None:
    """Blank a directive. An `#include` or `#define` stays in the result, unless it stands inside a list."""
    start = directive.start()
    draft.code[start : directive.end()] = blank(draft.code[start : directive.end()])
    end = start + len(directive[0].rstrip())  # a comment after it stays, since it may go on below
    if strings := _STRINGS.match(source, end):
        end = strings.end()
    if directive["word"] not in (b"define", b"include") or _IN_LIST.search(draft.code_before(start)[-80:]):
        draft.result[start:end] = blank(draft.result[start:end])
    elif directive["word"] == b"define":  # the grammars end a macro at its first comment
        draft.result[start:end] = draft.result[start:end].replace(b"/", b" ")


def _follow_branches(draft: _Draft, directive: re.Match[bytes], open_branches: list[_OpenBranch]) -> None:
    """Open or close a branch at a conditional directive, and blank a closed branch if it is dropped."""
    word = directive["word"]
    if word.startswith(b"if"):
        open_branches.append(_OpenBranch(directive.end(), is_dropped=directive["argument"].strip() == b"0"))
    elif word.startswith((b"el", b"endif")) and open_branches:
        closed = open_branches.pop()
        if closed.is_dropped:
            draft.blank(closed.start, directive.start())
        if word != b"endif":
            closed_code = draft.code[closed.start : directive.start()]
            open_branches.append(_OpenBranch(directive.end(), is_dropped=_is_unfinished(closed_code)))


def _is_unfinished(code: bytearray) -> bool:
    """Return whether code stops in the middle of a construct. Empty code does not."""
    if code.count(b"{") != code.count(b"}") or code.count(b"(") != code.count(b")"):
        return True
    code = code.rstrip()
    return bool(code) and not code.endswith((b";", b"}", b","))


def _blank_qt_words(draft: _Draft) -> None:
    """Blank the keywords that Qt adds to C++."""
    if b"Q_" in draft.code or b"emit " in draft.code:
        for found in draft.find(_QT_WORDS):
            draft.blank(*found.span())


def _end_loop_macros(draft: _Draft) -> None:
    """Put a `;` after a statement like `LIST_FOREACH(a, b)`, so that it reads as a call followed by a block."""
    if b"EACH" not in draft.code and b"each" not in draft.code:
        return
    for found in draft.find(_LOOP_MACRO):
        starts_statement = draft.code_before(found.start()).endswith((b";", b"{", b"}", b")", b":"))
        if starts_statement:
            space = found.end() - 1
            draft.result[space] = draft.code[space] = ord(";")


def _blank_macros_in_enums(draft: _Draft) -> None:
    """Blank the entries of enums that are calls of macros."""
    for enum in draft.find(_ENUM):
        for entry in _MACRO_IN_ENUM.finditer(enum[0]):
            draft.blank(enum.start() + entry.start(), enum.start() + entry.end())


def _blank_macros_in_declarations(draft: _Draft) -> None:
    """Blank the groups of each pattern in `_MACROS`. A later pattern sees what the earlier ones have left."""
    for pattern in _MACROS:
        for found in draft.find(pattern):
            for group in range(1, pattern.groups + 1):
                draft.blank(*found.span(group))


def _blank_macros_before_constructors(draft: _Draft) -> None:
    """Blank `API` in `API Widget(…)` if `Widget` is a class, since a constructor has no type before it."""
    classes = set(_CLASS_NAME.findall(draft.code))
    for found in draft.find(_MACRO_BEFORE_FUNCTION):
        if found["function"] in classes:
            draft.blank(*found.span("macro"))
