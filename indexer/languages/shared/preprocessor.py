"""Blanks what a preprocessor would remove, so that a grammar can read the declarations around it.

Invariant: only spaces are written, so every offset and line end stays where it is.
"""

import re

from ...text.repair import blank

_NO_CODE = re.compile(
    rb"""//[^\n]*+|/\*.*?(?:\*/|\Z)|\bR"(\w*)\(.*?(?:\)\1"|\Z)|"(?:\\.|[^"\\\n])*+"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'""",
    re.DOTALL,
)
_DIRECTIVE = re.compile(
    rb"^[ \t]*+#[ \t]*+(if|ifn?def|el[a-z]++|endif|define|undef|include|pragma|error|warning)\b((?:\\\n|[^\n])*+)",
    re.MULTILINE,
)
_STRINGS = re.compile(rb'(?:[ \t]*+"(?:\\.|[^"\\\n])*+")++')
_IN_LIST = re.compile(rb"(?:[,(]|(?:\benum\b[\w :]*|=)\s*\{)\Z")

_PARTS = {
    "MACRO": r"\b(?:_*[A-Z][A-Z0-9_]{2,}+|__[a-z]++)\b",
    "ARGS": r"\((?:[^();{}]|\((?:[^();{}]|\([^();{}]*+\))*+\))*+\)",
    "OPENER": r"(?:auto|void|bool|char|int|long|unsigned|double|static|inline|extern|explicit|virtual|constexpr|friend"
    r"|template|class|struct|enum|namespace|using|typedef|operator|public|private|protected)\b",
    "TYPED": r"(?:const\s++)?+[\w:]++(?:<[^;{}()]{0,200}>)?[\s*&]++[\w:~]",
}
# Macros, told by their capitals and their place. The groups are blanked.
_MACROS = [
    re.compile(re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], pattern).encode(), re.MULTILINE)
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
_LOOP = re.compile(rb"(?<=[ \t])(?=\w*?(?:FOR_?EACH|for_?each))\w++ ?%b(?=\s++[{\w])\n?[ \t]" % _PARTS["ARGS"].encode())
_QT_WORDS = re.compile(
    rb"^[ \t]*+(?:signals|Q_SIGNALS) ?:(?!:)| (?:slots|Q_SLOTS)(?= ?:\s)|\b(?:emit|Q_EMIT)(?= \w)|Q_UNUSED\(\w++\)$",
    re.MULTILINE,
)
_ENUM = re.compile(rb"\benum\b[\w :]*+\s*+\{[^{};]*+\}")


def _blanked(found: re.Match[bytes]) -> bytes:
    return b"\\\n".join(map(blank, found[0].split(b"\\\n")))


def hide(pattern: bytes, source: bytes) -> bytes:
    """Blanks what a grammar cannot read."""
    return re.sub(pattern, _blanked, source)


def _blank(start: int, end: int, *buffers: bytearray) -> None:
    for buffer in buffers:
        buffer[start:end] = blank(buffer[start:end])


def preprocess(source: bytes, macros: bool = False) -> bytes:
    """Keeps every branch of an `#if`, or only the first where that one stops in the middle of a construct."""
    text, code = bytearray(source), bytearray(_NO_CODE.sub(_blanked, source))
    branches: list[tuple[int, bool]] = []  # where each open branch starts, and whether it is dropped
    for found in _DIRECTIVE.finditer(bytes(code)):
        word = found[1]
        _blank(*found.span(), code)
        end = found.start() + len(found[0].rstrip())  # a comment may go on below it
        strings = _STRINGS.match(source, end)
        written = slice(found.start(), strings.end() if strings else end)
        before = code[max(0, found.start() - 400) : found.start()].rstrip()
        if word not in (b"define", b"include") or _IN_LIST.search(before[-80:]):
            _blank(written.start, written.stop, text)
        elif word == b"define":  # the grammars end a macro at its first comment
            text[written] = text[written].replace(b"/", b" ")
        if word.startswith(b"if"):
            branches.append((found.end(), found[2].strip() == b"0"))
        elif word.startswith((b"el", b"endif")) and branches:
            start, dropped = branches.pop()
            if dropped:
                _blank(start, found.start(), text, code)
            if word != b"endif":
                branches.append((found.end(), _is_unfinished(code[start : found.start()])))
    if macros:
        for found in _QT_WORDS.finditer(bytes(code)) if b"Q_" in code or b"emit " in code else ():
            _blank(*found.span(), text, code)
        for found in _LOOP.finditer(bytes(code)) if b"EACH" in code or b"each" in code else ():
            # As a statement, `LIST_FOREACH(a, b) {` becomes a call and a block.
            if code[max(0, found.start() - 400) : found.start()].rstrip().endswith((b";", b"{", b"}", b")", b":")):
                text[found.end() - 1] = code[found.end() - 1] = ord(";")
        for found in _ENUM.finditer(bytes(code)):
            for entry in re.finditer(rb"(?<=[{,])\s*+\w++\([^()]*+\)\s*+,", found[0]):  # enum { KEYS(a), LAST }
                _blank(found.start() + entry.start(), found.start() + entry.end(), text, code)
        for pattern in _MACROS:
            for found in pattern.finditer(bytes(code)):
                for group in range(1, pattern.groups + 1):
                    _blank(*found.span(group), text, code)
        classes = set(re.findall(rb"\b(?:class|struct)\s++(\w++)\s*+[:{<f]", code))
        for found in re.finditer(rb"(%b)\s++(\w++)\(" % _PARTS["MACRO"].encode(), bytes(code)):
            if found[2] in classes:  # a constructor has no type before it
                _blank(*found.span(1), text, code)
    return bytes(text)


def _is_unfinished(code: bytearray) -> bool:
    unbalanced = code.count(b"{") != code.count(b"}") or code.count(b"(") != code.count(b")")
    return unbalanced or code.rstrip()[-1:] not in b";},"
