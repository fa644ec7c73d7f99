"""Vue, Svelte and Astro. Their scripts are read as TypeScript. Of the markup, only uses of the scripts' names stay."""

import re
from collections.abc import Iterator

from ..text.repair import blank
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
_NAME = re.compile(rb"""(?<![\w$.:@#/'-])(?P<chain>(?P<name>[A-Za-z_$][\w$]*+)(?:\??\.[A-Za-z_$][\w$]*+)*+)(?![=:-])""")
_PLAIN_ARGUMENTS = re.compile(rb"\([A-Za-z_$][\w$.]*+(?:, ?[A-Za-z_$][\w$.]*+)*+\)")
_FRONT_MATTER = re.compile(rb"\s*+---.*?(?:^---|\Z)", re.DOTALL | re.MULTILINE)
_JSX_PIECE = re.compile(
    rb"""<(?P<tag>[A-Z][\w.]*+)|</?[a-z][\w-]*+|"[^"{}\n]*+"|'[^'{}\n]*+'|/\*[^{}]*?\*/|[{}]"""
    rb"""|(?<=[^=\s]>)[^<>{}()]*+(?=[<{])"""  # the text of an element
    rb"""|(?P<code>[\w$?.]++)"""
)
# A script of data or of markup, such as `type="application/json"`.
_DATA_SCRIPT = (
    rb"""(?s)<script\b[^<>]{0,300}?\stype=["']?+(?!module|\w++/(?:x-)?(?:java|ecma)script).*?(?:</script\s*>|\Z)"""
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
        return with_uses(hide(_MARKUP, source), hide(_COMMENT_SCRIPT_OR_STYLE, source))


class Astro(TypeScript):
    checks_arity = False
    has_markup = True

    def prepare(self, source: bytes) -> bytes:
        """Keep the code between the `---` lines, the scripts, and the uses of their names in the markup."""
        front = _FRONT_MATTER.match(source)
        head = source[: front.end()] if front else b""
        page = hide(rb"<script\b[^<>]*/>", source[len(head) :])
        script = hide(rb"(?m)\A\s*---|^---\Z", head) + scripts_of(page)
        return with_uses(script, blank(head) + hide(_COMMENT_SCRIPT_OR_STYLE, page), is_jsx=True)


def scripts_of(page: bytes) -> bytes:
    """Return a page in which all but its scripts is blanked."""
    return hide(_MARKUP, hide(_DATA_SCRIPT, page))


def with_uses(scripts: bytes, markup: bytes, *, is_jsx: bool = False) -> bytes:
    """Add each use of a script's name in the markup to the scripts, as a statement: `name;` or `name.member();`.

    In JSX an expression may hold further braces, and a tag is a call of its component.
    """
    code = bytearray(scripts)
    known_names = set(re.findall(rb"[\w$]+", scripts)) - _KEYWORDS
    for start, end in _jsx_expressions(markup) if is_jsx else (found.span() for found in _EXPRESSION.finditer(markup)):
        for use in _NAME.finditer(markup, start, end + 1):
            if use["name"] not in known_names or use.end("chain") > end:
                continue
            is_called = markup.startswith(b"(", use.end()) or (is_jsx and markup.endswith(b"<", 0, use.start()))
            arguments = _PLAIN_ARGUMENTS.match(markup, use.end())
            endings = [arguments[0] + b";"] if arguments else []
            endings += [b"();", b";"] if is_called else [b";"]
            if markup.startswith(b"\n", use.end()):
                endings.append(b"")
            for statement in (use["chain"] + ending for ending in endings):
                room = slice(use.start(), use.start() + len(statement))
                if bytes(code[room]) == b" " * len(statement):
                    code[room] = statement
                    break
    return bytes(code)


def _jsx_expressions(markup: bytes) -> Iterator[tuple[int, int]]:
    """Yield the ranges of code in JSX: the names of tags, and what stands in braces but in no tag or string there."""
    depth = 0
    for found in _JSX_PIECE.finditer(markup):
        depth = max(0, depth + (found[0] == b"{") - (found[0] == b"}"))
        if found["tag"] or (depth and found["code"]):
            yield found.span("tag" if found["tag"] else "code")
