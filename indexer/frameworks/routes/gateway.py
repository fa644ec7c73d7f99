"""Find the prefixes that Spring Cloud Gateway takes off a URL before it passes a request on to a service."""

import re
from collections.abc import Iterator

from ..rows import Offer
from ..source import Source
from ..terms import NOTHING, text

# A route's `Path=/api/shop/**`, and a `StripPrefix=2` that comes before the next route.
_STRIPPING_ROUTE = re.compile(rb"- Path=/([\w/-]+)/\*\*(?:(?!- id:|- Path=).){0,600}?- StripPrefix=(\d)", re.DOTALL)


def find(source: Source) -> Iterator[Offer]:
    """Yield each prefix under its first segment. The detail is the whole prefix, and then what is kept of it."""
    if source.language == "yaml" and b"StripPrefix=" in source.data:
        for found in _STRIPPING_ROUTE.finditer(source.data):
            segments = found[1].decode().split("/")
            if int(found[2]) <= len(segments):
                detail = f"{found[1].decode()} {'/'.join(segments[int(found[2]) :])}"
                yield Offer("gateway", text(segments[0]), source.line_at(found.start()), NOTHING, detail)
