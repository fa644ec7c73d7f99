"""Vue and Svelte files. Their scripts are read as TypeScript, and their markup only as text."""

from .javascript import TypeScript
from .preprocessor import hide

_MARKUP = (
    rb"""(?s)(?:\A|</script\b)(?:<!--.*?(?:-->|\Z)|[^<]++|(?!<script\b)<)*+(?:<script(?:"[^"]*+"|'[^']*+'|[^>])*+>)?"""
)


class Component(TypeScript):
    checks_arity = False

    def prepare(self, source: bytes) -> bytes:
        return super().prepare(hide(_MARKUP, source))
