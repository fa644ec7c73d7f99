"""Vue and Svelte files. Their scripts are read as TypeScript. Of the markup, only uses of the scripts' names stay."""

import re

from .javascript import TypeScript
from .shared.preprocessor import hide

_MARKUP = (
    rb"(?s)(?:\A|</script\b)(?:<!--.*?(?:-->|\Z)|[^<]++|(?!<script\b)<)*+"
    rb"""(?:<script(?:"[^"]*+"|'[^']*+'|[^>])*+>)?"""
)
_NO_MARKUP = rb"(?s)<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)"
_EXPRESSION = re.compile(rb"""\s(?:@|:|v-)[\w:.-]*+="[^"]*+"|\{[^{}]*+|<[A-Z]\w*+""")
_NAME = re.compile(rb"""(?<![\w$.:@#/'-])([A-Za-z_$][\w$]*+)(?![=:-])(\([^\n]{2})?""")
_KEYWORDS = set(
    b"as async await case catch class const default delete do else enum export extends finally for function if import"
    b" in instanceof interface let new of return static switch throw try type typeof var void while with yield".split()
)


class Component(TypeScript):
    checks_arity = False

    def prepare(self, source: bytes) -> bytes:
        """A name in the markup's expressions becomes the statement `name;`, and a call `name();`."""
        script, markup = bytearray(hide(_MARKUP, source)), hide(_NO_MARKUP, source)
        known = set(re.findall(rb"[\w$]+", bytes(script))) - _KEYWORDS
        for expression in _EXPRESSION.finditer(markup):
            for name in _NAME.finditer(markup, expression.start(), expression.end() + 2):
                statement = name[1] + (b"();" if name[2] else b";")
                place = slice(name.start(), name.start() + len(statement))
                if name[1] in known and name.end(1) <= expression.end() and script[place].count(b" ") == len(statement):
                    script[place] = statement
        return super().prepare(bytes(script))
