"""Find the routes and partial templates that Rails derives from a record, as in `redirect_to @book`.

Invariant: a record's class is guessed from the name of its variable, so no request that is found here is sure.
"""

import re
from collections.abc import Iterator

from .markup import template_use
from .requests import method_near
from .routes.common import plural, singular
from .rows import Request, Use
from .source import Source
from .terms import NOTHING

_END = rb"(?=,|\)| *-?%>| do\b| if\b| unless\b| *\}| *$)"
_RENDERED = re.compile(rb"\brender[ (]@?(?:\w+\.)*([a-z_]+)" + _END, re.MULTILINE)
_LINKED = re.compile(
    rb"""\b(?:redirect_to[ (]|(?:link|button)_to[ (](?:(?:"[^"\n]*"|'[^'\n]*'|[@\w.]+(?:\([^()\n]*\))?), )?)"""
    rb"@([a-z_]+)" + _END,
    re.MULTILINE,
)
_FORM = re.compile(rb"\b(?:form_with[ (]model: |(?:simple_)?form_for[ (])@?([a-z_]+)" + _END + rb"(?![^%]*\burl:)")
_COMMENT_START = re.compile(rb"^\s*#|<%#")


def find(source: Source) -> Iterator[Request | Use]:
    """Yield what a view or a controller of Rails asks for by naming a record."""
    if not source.path.endswith((".erb", ".haml", ".slim", "_controller.rb")) or source.is_test:
        return
    for _, name, line in _records(source, _RENDERED):
        yield template_use(f"{plural(singular(name))}/{singular(name)}", line)
    for found, name, line in _records(source, _LINKED):
        yield Request(line, method_near(source.data, found.start(1)), NOTHING, name, sure=False)
    for _, name, line in _records(source, _FORM):  # the form creates the record if it is new
        yield Request(line, "POST", NOTHING, plural(name), sure=False)
        yield Request(line, "PATCH", NOTHING, name, sure=False)


def _records(source: Source, pattern: re.Pattern[bytes]) -> Iterator[tuple[re.Match[bytes], str, int]]:
    """Yield each match outside comments, with its record's name and its line."""
    for found in pattern.finditer(source.data):
        line = source.line_at(found.start())
        if not _COMMENT_START.search(source.data[source.offset_of(line) : found.start()]):
            yield found, found[1].decode(), line
