"""Vue and Svelte files. Their scripts are read as TypeScript. Of the markup, only uses of the scripts' names stay."""

import re

from .javascript import TypeScript
from .shared.preprocessor import hide
from .shared.project import Project

# All that lies outside the scripts, the `<script>` tags included.
_MARKUP = (
    rb"(?s)(?:\A|</script\b)(?:<!--.*?(?:-->|\Z)|[^<]++|(?!<script\b)<)*+"
    rb"""(?:<script(?:"[^"]*+"|'[^']*+'|[^>])*+>)?"""
)
_COMMENT_SCRIPT_OR_STYLE = rb"(?s)<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)"
# A directive's value, an interpolation in braces, or a component's tag.
_EXPRESSION = re.compile(rb"""\s(?:@|:|v-)[\w:.-]*+="[^"]*+"|\{[^{}]*+|<[A-Z]\w*+""")
_NAME = re.compile(
    rb"""(?<![\w$.:@#/'-])(?P<chain>(?P<name>[A-Za-z_$][\w$]*+)(?:\??\.[A-Za-z_$][\w$]*+)*+)(?![=:-])"""
    rb"""(?=(?P<call>\([^\n]{2})?)"""
)
# Nuxt imports what these folders export without being asked.
_AUTO_IMPORTED = re.compile(r"(^|/)(composables|stores|utils)/[^/]+\.[jt]s$")
_KEYWORDS = set(
    b"as async await case catch class const default delete do else enum export extends finally for function if import"
    b" in instanceof interface let new of return static switch throw try type typeof var void while with yield".split()
)


class Component(TypeScript):
    checks_arity = False
    has_markup = True

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """Leave a name open if a file that is imported automatically defines it."""
        if any(_AUTO_IMPORTED.search(other) for other in project.snapshot.defining(name)):
            return None
        return super().undeclared(project, path, name)

    def prepare(self, source: bytes) -> bytes:
        """Blank the markup, but keep each use of a script's name in it as a statement: `name;` or `name.member();`."""
        script = bytearray(hide(_MARKUP, source))
        markup = hide(_COMMENT_SCRIPT_OR_STYLE, source)
        known_names = set(re.findall(rb"[\w$]+", bytes(script))) - _KEYWORDS
        for expression in _EXPRESSION.finditer(markup):
            # The search goes two bytes further, since `();` may need the room after the expression.
            for use in _NAME.finditer(markup, expression.start(), expression.end() + 2):
                if use["name"] not in known_names or use.end("chain") > expression.end():
                    continue
                statement = use["chain"] + (b"();" if use["call"] else b";")
                room = slice(use.start(), use.start() + len(statement))
                if bytes(script[room]) == b" " * len(statement):
                    script[room] = statement
        return super().prepare(bytes(script))
