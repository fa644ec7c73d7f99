"""Documents with code inside: the scripts of an HTML page, and the imports, exports and components of MDX."""

import re
from collections.abc import Iterable
from itertools import accumulate

from ..text.repair import blank
from .components import scripts_of, with_uses
from .javascript import JavaScript
from .outlines import Markdown
from .shared.base import Captures
from .shared.preprocessor import hide
from .shared.stand_ins import Ranges

_TEMPLATE_VALUE = re.compile(rb"\{\{[^\n]{1,300}?\}\}|<%=.{1,300}?%>|<\?(?:php|=).{1,300}?\?>")
_TEMPLATE_STATEMENT = rb"\{%.{1,300}?%\}|\{# .{1,300}?#\}|<%.{1,300}?%>"
_COMMENT_OR_HANDLER = re.compile(rb"""<!--.*?(?:-->|\Z)|\son[a-z]{3,20}=(["'])(?P<code>[^\n]{1,500}?)\1""", re.DOTALL)

_FRONT_MATTER_OR_EXAMPLE = rb"(?ms)\A--- *+\n.*?^--- *+$|^[ \t]*+(`{3,}+|~{3,}+).*?(?:^[ \t]*+\1|\Z)"
# A statement ends at an empty line, unless what follows that is indented or closes a bracket.
_STATEMENTS = re.compile(
    rb"""^(?:import (?=[{*"']|\w++(?:,| from ))|export (?=const|let|var|function|async|default|class|[{*]))"""
    rb"(?:[^\n]++|\n(?![ \t]*+\n)|(?:\n[ \t]*+(?=\n))++(?=\n[ \t})\]]))*+",
    re.MULTILINE,
)


class Html(JavaScript):
    def prepare(self, source: bytes) -> bytes:
        """Keep the scripts, and the code of attributes such as `onclick`. A template's `{{ value }}` becomes `0`."""
        source = _TEMPLATE_VALUE.sub(lambda value: b"0" + blank(value[0][1:]), source)
        source = hide(_TEMPLATE_STATEMENT, source)
        code = bytearray(scripts_of(source))
        for found in _COMMENT_OR_HANDLER.finditer(source):
            start, end = found.span("code")
            if found["code"] and b"&quot;" not in found["code"] and not code[found.start() : found.end()].strip():
                code[start - 1 : end + 1] = b"{" + found["code"] + b"}"
        return bytes(code)


class Mdx(JavaScript):
    has_markup = True

    def prepare(self, source: bytes) -> bytes:
        """Keep the imports and exports, and the uses of their names. Code that is only an example is left out."""
        document = hide(_FRONT_MATTER_OR_EXAMPLE, source)
        code = bytearray(blank(document))
        for statements in _STATEMENTS.finditer(document):
            code[statements.start() : statements.end()] = statements[0]
        markup = hide(rb"`[^`\n]*+`", _STATEMENTS.sub(lambda statements: blank(statements[0]), document))
        return with_uses(bytes(code), markup, is_jsx=True)

    def further_matches(self, path: str, text: str) -> Iterable[Captures]:
        """Add the headings. A section stops before an export, which belongs to the whole file."""
        ranges = Ranges(text.encode(errors="replace"))
        line_starts = [0, *accumulate(len(line) + 1 for line in ranges.source.split(b"\n"))]
        document = hide(_FRONT_MATTER_OR_EXAMPLE, ranges.source)
        for heading in Markdown().headings(text):
            start, end = line_starts[heading.start - 1], line_starts[heading.end] - 1
            export = document.find(b"\nexport ", start, end)
            yield ranges.named("section", heading.name, start, end if export < 0 else export)
